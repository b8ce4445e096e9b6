use crate::{fixture, open, refusal, savings, text_fixture};
use numalab_model::machine::topology::Topology;
use numalab_readers::Content;

fn machine(bytes: impl Into<Vec<u8>>) -> (Topology, String) {
    let opened = open(bytes).unwrap();
    let Content::Machine(topology) = opened.content else { panic!("read as {}", opened.inspection.format) };
    (topology, crate::warnings_of(&opened.inspection))
}

#[test]
fn reads_a_quoted_mail_with_sparse_ids_and_an_elided_list() {
    let (topology, warnings) = machine(fixture("numactl/mail.txt"));
    let nodes: Vec<_> =
        topology.nodes.into_iter().map(|n| (n.id, n.cpus, n.memory_bytes, n.free_bytes)).collect();
    let expected = [
        (0, Some((0..28).collect()), Some(4000 << 20), Some(12 << 20)),
        (8, None, Some(0), Some(0)),
        (252, Some(vec![]), Some(16384 << 20), Some(16380 << 20)),
    ];
    assert_eq!(nodes, expected);
    assert_eq!(topology.distances.unwrap(), [[10, 40, 80], [41, 10, 82], [83, 84, 10]]);
    assert_eq!(warnings, "The list of CPUs is missing or shortened for node 8.");
}

#[test]
fn reads_the_same_however_it_was_pasted() {
    let text = text_fixture("numactl/four-nodes.txt");
    let expected = machine(text.clone());
    assert_eq!(expected.0.nodes[1].cpus, Some(vec![1, 5]));
    assert_eq!(expected.0.distances.as_ref().unwrap()[1], [16, 10, 32, 22]);
    let prefixed = |prefix: &dyn Fn(usize) -> String| -> String {
        text.lines().enumerate().map(|(n, line)| format!("{}{line}\n", prefix(n))).collect()
    };
    let forms = [
        ("prompts", format!("[me@db ~]$ numactl -H\n{text}[me@db ~]$ \n")),
        ("quoted", prefixed(&|_| ">> ".into())),
        ("journal", prefixed(&|n| format!("Dec 25 09:00:{n:02} db sh[7]: "))),
        ("numbered", prefixed(&|n| format!("{n}\t"))),
        ("report", prefixed(&|n| format!("notes_{n} = "))),
        ("HTML", format!("<pre>{}</pre>", text.replace(' ', "&nbsp;").replace('\n', "<br/>"))),
        ("one line", text.replace('\n', " ")),
        ("one word a line", text.replace(' ', "\n")),
        ("compressed lists", text.replace("cpus: 1 5", "cpus: 1, 5-5 (2)")),
        ("upper case", text.to_uppercase()),
    ];
    for (form, bytes) in forms.into_iter().map(|(form, text)| (form, text.into())).chain(savings(&text)) {
        assert_eq!(machine(bytes), expected, "{form}");
    }
    assert!(machine(text.repeat(2)).1.contains("second listing"));
}

#[test]
fn a_paste_cut_off_anywhere_leaves_parts_unknown_but_never_wrong() {
    let text = text_fixture("numactl/four-nodes.txt");
    let whole = machine(text.clone()).0;
    for length in text.find('\n').unwrap()..text.trim_end().len() {
        let (cut, warnings) = machine(&text[..length]);
        assert!(cut.distances.is_none() && !warnings.is_empty(), "at {length}");
        assert_eq!(cut.nodes.len(), 4, "at {length}");
        for (cut, whole) in cut.nodes.iter().zip(&whole.nodes) {
            assert!(cut.cpus.is_none() || cut.cpus == whole.cpus, "at {length}");
            assert!(cut.memory_bytes.is_none() || cut.memory_bytes == whole.memory_bytes, "at {length}");
        }
    }
}

#[test]
fn refuses_contradictions_and_what_is_beyond_the_limits() {
    let text = text_fixture("numactl/four-nodes.txt");
    let problem = refusal(text.replace("cpus: 1 5", "cpus: 1 4"));
    assert_eq!(
        (problem.line, problem.message.as_str()),
        (Some(5), "CPU 4 is listed for both node 0 and node 1")
    );
    assert!(refusal(text.replace("cpus: 1 5", "cpus: 9000")).message.contains("8192"));
    assert_eq!(machine("available: 1024 nodes (0-1023)").0.nodes.len(), 1024);
    assert!(refusal("available: 1025 nodes (0-1024)").message.contains("1024"));
}
