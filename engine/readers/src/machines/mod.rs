//! The readers of machines. Each leaves unknown whatever its file does not say.

pub mod hwloc;
pub mod likwid;
pub mod lscpu;
pub mod lstopo;
pub mod mlc;
pub mod numactl;
mod pasted;
pub mod sysfs;
pub mod virsh;
mod xml;

use crate::Content;
use crate::registry::Reading;
use numalab_base::warning::Warning;
use numalab_base::{Order, Problem, Result, limits};
use numalab_model::machine::cpu_list;
use numalab_model::machine::topology::{Topology, TopologyNode, is_square};

fn check_node_count(count: usize) -> Result<()> {
    if count > limits::READ_NODES {
        return Err(Problem::new(format!(
            "{count} nodes are listed, and the limit is {}",
            limits::READ_NODES
        )));
    }
    Ok(())
}

/// Sorts the nodes, and with them the distances, which come in the nodes' order. A table of another size is dropped.
fn sorted(nodes: Vec<TopologyNode>, distances: Option<Vec<Vec<u32>>>) -> Result<Topology> {
    let count = nodes.len();
    check_node_count(count)?;
    let mut order: Vec<usize> = (0..count).collect();
    order.order_by_key(|&at| nodes[at].id);
    if let Some(pair) = order.windows(2).find(|pair| nodes[pair[0]].id == nodes[pair[1]].id) {
        return Err(Problem::new(format!("node {} is listed twice", nodes[pair[0]].id)));
    }
    let rows = distances.filter(|rows| is_square(rows, count));
    Ok(Topology::new(
        order.iter().map(|&at| nodes[at].clone()).collect(),
        rows.map(|rows| order.iter().map(|&a| order.iter().map(|&b| rows[a][b]).collect()).collect()),
    ))
}

/// The machine, with warnings of its gaps before the `others`.
fn with_gaps(topology: Topology, others: impl IntoIterator<Item = Warning>) -> Reading {
    let warnings = gaps(&topology).into_iter().chain(others).collect();
    (Content::Machine(topology), warnings)
}

/// What a format that usually has all of these lacks.
fn gaps(topology: &Topology) -> Vec<Warning> {
    let gap = |what: &str, unknown: fn(&TopologyNode) -> bool| {
        let ids = topology.ids_where(unknown);
        (!ids.is_empty())
            .then(|| format!("The {what} is missing or shortened for node {}.", cpu_list::format(&ids)))
    };
    let distances = "The table of distances is missing or incomplete, so distances are unknown.";
    let gaps = [
        gap("list of CPUs", |node| node.cpus.is_none()),
        gap("memory size", |node| node.memory_bytes.is_none()),
        topology.distances.is_none().then(|| distances.into()),
    ];
    gaps.into_iter().flatten().map(Warning::note).collect()
}
