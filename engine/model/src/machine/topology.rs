//! A machine as a host reports it. Whatever the report leaves out stays unknown.

use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Topology {
    /// By ascending id.
    pub nodes: Vec<TopologyNode>,
    /// Firmware distances in the order of `nodes`; 10 is local.
    pub distances: Option<Vec<Vec<u32>>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TopologyNode {
    pub id: u32,
    pub cpus: Option<Vec<u32>>,
    pub memory_bytes: Option<u64>,
    pub free_bytes: Option<u64>,
}

impl Topology {
    /// Whether it keeps the order and the shape that its fields promise.
    pub fn is_sound(&self) -> bool {
        let count = self.nodes.len();
        count > 0
            && self.nodes.is_sorted_by(|a, b| a.id < b.id)
            && self.nodes.iter().flat_map(|node| &node.cpus).all(|cpus| cpus.is_sorted())
            && self.distances.as_ref().is_none_or(|rows| is_square(rows, count))
    }
}

/// Whether a table has a row and a column for each of so many nodes.
pub fn is_square<T>(rows: &[Vec<T>], nodes: usize) -> bool {
    rows.len() == nodes && rows.iter().all(|row| row.len() == nodes)
}

impl TopologyNode {
    pub fn unknown(id: u32) -> Self {
        Self { id, cpus: None, memory_bytes: None, free_bytes: None }
    }
}
