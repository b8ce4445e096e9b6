//! `likwid-topology`, which calls a node a NUMA domain.

use super::{check_node_count, pasted, sorted, with_gaps};
use crate::registry::{Format, Open, Reading};
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result};
use numalab_model::machine::cpu_list;
use numalab_model::machine::topology::TopologyNode;

pub const FORMAT: Format = Format {
    id: "likwid-topology",
    summary: "the output of `likwid-topology`",
    sniff: |head| {
        head.mentions(&["numa domains:"]) || head.mentions(&["domain:", "processors:", "total memory:"])
    },
    open: Open::AtOnce(|_, head| read(head.whole_text("the output of `likwid-topology`")?)),
};

/// Its MB are MiB. Without the unit, the number may be cut short.
fn bytes(text: &str) -> Option<u64> {
    let mib: f64 = text.split_once("mb")?.0.trim().replace(',', ".").parse().ok()?;
    (0.0..1e12).contains(&mib).then(|| (mib * f64::from(1 << 20)).round() as u64)
}

fn read(text: &str) -> Result<Reading> {
    let (mut nodes, mut distances) = (Vec::<TopologyNode>::new(), Vec::new());
    let (mut announced, mut sockets, mut open_list) = (None, 0, None::<String>);
    let cut_line = Some(text.lines().count() as u32).filter(|_| !text.ends_with('\n'));
    for (number, line) in pasted::lines(text) {
        // A terminal wraps a long list of CPUs.
        let line = open_list.take().map_or(line.clone(), |start| start + &line);
        let Some((label, value)) = line.split_once(':').map(|(label, value)| (label.trim(), value.trim()))
        else {
            continue;
        };
        // Version 3 writes `Domain 0:`.
        let domain = label.strip_prefix("domain").and_then(|id| format!("{id}{value}").trim().parse().ok());
        nodes.extend(domain.map(TopologyNode::unknown));
        check_node_count(nodes.len())?;
        match (label, nodes.last_mut()) {
            ("numa domains", Some(_)) => break,
            ("numa domains", None) => announced = value.parse::<usize>().ok(),
            ("sockets", _) => sockets = value.parse().unwrap_or(0),
            ("processors", _) if value.starts_with('(') && !value.contains([')', ':', '-']) => {
                open_list = Some(line)
            }
            ("processors", _) if Some(number) == cut_line && !value.ends_with(')') => {}
            ("processors", Some(node))
                if !value.contains("..") && value.starts_with('(') == value.ends_with(')') =>
            {
                let cpus = cpu_list::parse(value.trim_matches(['(', ')']));
                node.cpus = Some(cpus.map_err(|problem| problem.on_line(number))?);
            }
            ("distances" | "relative distance to nodes", _) => {
                let distance = |word: &str| word.parse().ok().filter(|&distance| distance >= 10);
                distances.push(value.split_whitespace().map(distance).collect::<Option<Vec<u32>>>())
            }
            ("free memory", Some(node)) => node.free_bytes = bytes(value),
            ("total memory", Some(node)) => node.memory_bytes = bytes(value),
            ("memory", Some(node)) => {
                (node.free_bytes, node.memory_bytes) =
                    (bytes(value), value.split("total").nth(1).and_then(bytes))
            }
            _ => {}
        }
    }
    if nodes.is_empty() {
        return Err(
            Problem::new("this output of `likwid-topology` lists no NUMA domains").hint("Paste all of it.")
        );
    }
    let is_cut = announced.is_some_and(|announced| announced > nodes.len());
    let name = text.lines().find_map(|line| Some(line.split_once("CPU name:")?.1));
    let topology = sorted(nodes, distances.into_iter().collect())?.with_cpu(name, sockets);
    Ok(with_gaps(topology, is_cut.then(|| Warning::damage("The text is cut off, so there are more nodes."))))
}
