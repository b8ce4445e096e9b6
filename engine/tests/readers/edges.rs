use crate::{fixture, open, refusal, savings, text_fixture};
use numalab_base::Result;
use numalab_model::graph::Graph;
use numalab_readers::{ByteSource, Content, Opener};

fn graph(bytes: impl Into<Vec<u8>>) -> (Graph, String) {
    let opened = open(bytes).unwrap();
    let Content::Graph(graph) = opened.content else { panic!("read as {}", opened.inspection.format) };
    (graph, crate::warnings_of(&opened.inspection))
}

#[test]
fn sparse_ids_become_vertices_in_ascending_order() {
    let expected = Graph {
        ids: vec![7, 30, 900, 5_000_000_000],
        edges: vec![(2, 1), (1, 3), (0, 1), (0, 0), (1, 2)],
        ..Graph::default()
    };
    assert_eq!(graph(fixture("edge-list/snap.txt")), (expected.clone(), String::new()));
    for (how, bytes) in savings(&text_fixture("edge-list/snap.txt")) {
        assert_eq!(graph(bytes).0, expected, "{how}");
    }
}

#[test]
fn other_separators_headers_and_columns_give_the_same_edges() {
    let expected = Graph { ids: vec![5, 8, 9], edges: vec![(0, 1), (1, 2)], ..Graph::default() };
    let cases = [
        ("5 8\n8   9\n", ""),
        ("5,8\n8,9\n", ""),
        ("5.0,8.0\n8.0,9.0\n", ""),
        ("# Links to pages from others\n5 8\n8 9\n", ""),
        ("weight,target,source\n1,8,5\n2,9,8\n", "Only two columns"),
        ("\"Source\";\"Target\"\n5;8\n8;9\n", ""),
        ("% sym\n5 8 0.5 1700000000\n8 9 -1 1700000001\n", "Only two columns"),
        ("src,dst,label\n5,8,friend\n8,9,foe\n", "Only two columns"),
        ("5 8 {}\n8 9 {'weight': 2}\n", "Only two columns"),
        ("5 8\n8 9\n5 8\n", "repeating an earlier one: 1"),
        ("# Undirected graph\n5 8\n8 9\n", "one way"),
        ("5 8\n8 9\n9", "cut off at line 3"),
    ];
    for (text, warning) in cases {
        let (graph, warnings) = graph(text);
        assert_eq!(graph, expected, "{text}");
        assert!(
            warnings.contains(warning) && warnings.is_empty() == warning.is_empty(),
            "{text}: {warnings}"
        );
    }
}

#[test]
fn a_graph_is_told_from_a_dinero_trace() {
    let hub: String = (1000..3000).map(|to| format!("0 {to}\n")).collect();
    let cases = [
        ("0 1\n1 2\n2 0\n", "edge-list", "--format dinero"),
        (&hub, "edge-list", "--format dinero"),
        ("# FromNodeId ToNodeId\n0 1000\n1 2000\n", "edge-list", ""),
        ("0 1000\n1 2000\n2 400000\n", "dinero", "--format edge-list"),
        ("0 1f\n1 20\n", "dinero", ""),
    ];
    for (text, format, remedy) in cases {
        let inspection = open(text).unwrap().inspection;
        let warnings = crate::warnings_of(&inspection);
        assert_eq!(inspection.format, format, "{text}");
        assert!(
            warnings.contains(remedy) && warnings.contains("--format") != remedy.is_empty(),
            "{warnings}"
        );
    }
}

#[test]
fn a_malformed_edge_is_named() {
    for (text, line) in
        [("5 x\n8 9\n9 5\n", 1), ("# c\n5 8\n8\n9 5\n", 3), ("5 8\n8 -9\n", 2), ("5 8\n6 7\n8 9 1\n", 3)]
    {
        let problem = refusal(text);
        assert!(problem.line == Some(line) && problem.message.contains("two vertex ids"), "{problem}");
    }
}

/// 4 GiB of edges, of which only the start may be read.
struct Endless;

impl ByteSource for Endless {
    fn size(&self) -> u64 {
        4 << 30
    }

    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        assert!(offset < 8 << 20, "still reading");
        buffer.iter_mut().zip(offset..).for_each(|(byte, at)| *byte = b"123 456\n"[at as usize % 8]);
        Ok(())
    }
}

#[test]
fn too_large_a_graph_is_refused_from_its_start() {
    let problem = Opener::new(Box::new(Endless), None).unwrap().finish().err().unwrap();
    assert!(problem.message.contains("about 537 million edges, and the limit is 20 million"), "{problem}");
}

#[test]
fn pairs_that_are_not_ids_are_refused_at_their_line() {
    assert_eq!(crate::refusal("1 2\n2 3\nx y\nz w\nq r\n").line, Some(3));
    let problem = crate::refusal("ada tea\nbo milk\n");
    assert!(problem.line == Some(1) && problem.hint.unwrap().contains("`from to`"));
}

#[test]
fn a_line_of_counts_is_no_edge() {
    let (edges, weighted) = ("1 2\n2 3\n3 1\n3 4\n", "1 2 0.5\n2 3 1\n3 1 1\n3 4 2\n");
    let expected = graph(edges).0;
    let cases = [
        ("4 4", edges, "numbers of vertices and edges. If it is an edge, put the line `from to` above it."),
        ("# mine\n9,4", edges, "Line 2 is read as the numbers of vertices and edges"),
        ("9 4", edges, "having no edge: 5."),
        ("5", edges, "number of vertices"),
        ("4", edges, "number of edges"),
        ("5\n4", edges, "numbers of vertices and edges"),
        ("5 5 4", edges, "numbers of vertices and edges"),
        ("5 4", weighted, "numbers of vertices and edges"),
        ("5 5 4", weighted, "numbers of vertices and edges"),
        ("5 7", weighted, "announces 7 edges, but the file lists 4"),
    ];
    for (counts, edges, warning) in cases {
        let (graph, warnings) = graph(format!("{counts}\n{edges}"));
        assert!(graph == expected && warnings.contains(warning), "{counts}: {warnings}");
    }
    for first in ["from to\n4 4", "3 4", "4 5", "9 3"] {
        let (graph, warnings) = graph(format!("{first}\n1 2\n2 3\n3 1\n4 1\n"));
        assert_eq!((graph.edges.len(), warnings.as_str()), (5, ""), "{first}");
    }
    assert_eq!(refusal(format!("2\n{edges}")).line, Some(1));
}

#[test]
fn a_file_that_was_cut_under_its_counts_says_so() {
    let edges = String::from_iter((10..30).map(|from| format!("{from} {}\n", from + 1)));
    let (cut, warnings) = graph(format!("100 400\n{edges}"));
    assert!(cut == graph(edges).0 && warnings.contains("announces 400 edges, but the file lists 20"));
}

fn by_name(bytes: impl Into<Vec<u8>>) -> (String, String) {
    let (graph, warnings) = graph(bytes);
    let edge =
        |&(from, to): &(u32, u32)| format!("{}>{} ", graph.label(from as usize), graph.label(to as usize));
    (graph.edges.iter().map(edge).collect(), warnings)
}

#[test]
fn vertices_may_have_names() {
    let expected = "New York>Zürich Zürich>Paris, TX Paris, TX>New York 7>Zürich Zürich>New York ";
    for (how, bytes) in savings(&text_fixture("edge-list/named.csv")) {
        assert_eq!(by_name(bytes), (expected.into(), String::new()), "{how}");
    }
    let cases = [
        ("ada bo\nbo cy\n", ""),
        ("# friends\nada\tbo\n\nbo\tcy\n", ""),
        ("ada;bo;\nbo;cy;\n", ""),
        ("ada bo {}\nbo cy {'weight': 2}\n", ""),
        ("ada,bo,0.5\nbo,cy,2\n", "Only two columns"),
        ("Friends\nkind,target,source\nold,bo,ada\nnew,cy,bo\n", "Only two columns"),
        ("3 2\nada bo\nbo cy\n", "read as counts"),
        ("ada bo\nbo cy\nada bo\n", "repeating an earlier one: 1"),
        ("from,to\nada,bo\nfrom,to\nbo,cy\ncy", "cut off at line 5"),
    ];
    for (text, warning) in cases {
        let (edges, warnings) = by_name(text);
        assert_eq!(edges, "ada>bo bo>cy ", "{text}");
        assert!(
            warnings.contains(warning) && warnings.is_empty() == warning.is_empty(),
            "{text}: {warnings}"
        );
    }
    assert_eq!(graph("from,to\nNew York,a\na,New\u{a0}York\n").0.names, ["New York", "a"]);
    assert!(by_name("fan,idol\nada,bo\nbo,cy\n").1.contains("Line 1 is read as an edge"));
    assert_eq!(refusal("from to\nada bo\nbo cy\nNew York ada\n").line, Some(4));
    assert!(refusal(&b"from,to\nada,Z\xfcrich\n"[..]).message.contains("UTF-8"));
}
