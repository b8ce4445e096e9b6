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
    let expected =
        Graph { ids: vec![7, 30, 900, 5_000_000_000], edges: vec![(2, 1), (1, 3), (0, 1), (0, 0), (1, 2)] };
    assert_eq!(graph(fixture("edge-list/snap.txt")), (expected.clone(), String::new()));
    for (how, bytes) in savings(&text_fixture("edge-list/snap.txt")) {
        assert_eq!(graph(bytes).0, expected, "{how}");
    }
}

#[test]
fn other_separators_headers_and_columns_give_the_same_edges() {
    let expected = Graph { ids: vec![5, 8, 9], edges: vec![(0, 1), (1, 2)] };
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
    assert_eq!(crate::refusal("ada bo\nbo cy\n").line, Some(1));
}
