//! A machine as a host reports it. Whatever the report leaves out stays unknown.

use super::cpus::{Cpu, LONGEST_NAME};
use super::device::Device;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Topology {
    /// By ascending id.
    pub nodes: Vec<TopologyNode>,
    /// Firmware distances in the order of `nodes`; 10 is local.
    pub distances: Option<Vec<Vec<u32>>>,
    /// The CPU's model name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cpu: Option<String>,
    /// How many there are. It matters only if the distances show fewer.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sockets: Option<u32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub devices: Vec<Device>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TopologyNode {
    pub id: u32,
    pub cpus: Option<Vec<u32>>,
    pub memory_bytes: Option<u64>,
    pub free_bytes: Option<u64>,
}

impl Topology {
    pub fn new(nodes: Vec<TopologyNode>, distances: Option<Vec<Vec<u32>>>) -> Self {
        Self { nodes, distances, cpu: None, sockets: None, devices: Vec::new() }
    }

    /// Adds what a file says of the CPUs. Of several names, one that the table of CPUs knows is preferred.
    pub fn with_cpu<'a>(self, names: impl IntoIterator<Item = &'a str>, sockets: usize) -> Self {
        let tidy = |name: &str| {
            let name = Vec::from_iter(name.split_whitespace()).join(" ");
            String::from_iter(name.chars().take(LONGEST_NAME))
        };
        let names =
            Vec::from_iter(names.into_iter().map(tidy).filter(|name| name.chars().any(char::is_alphabetic)));
        let cpu = names.iter().find(|name| Cpu::named(name).is_some()).or(names.first()).cloned();
        Self { cpu, sockets: u32::try_from(sockets).ok().filter(|&count| count > 0), ..self }
    }

    /// A device on a node that is not listed has an unknown node.
    pub fn with_devices(self, mut devices: Vec<Device>) -> Self {
        for device in &mut devices {
            device.node.take_if(|id| self.nodes.iter().all(|node| node.id != *id));
        }
        Self { devices, ..self }
    }

    pub fn node(&self, id: u32) -> Option<&TopologyNode> {
        self.nodes.iter().find(|node| node.id == id)
    }

    pub fn ids_where(&self, is_chosen: impl Fn(&TopologyNode) -> bool) -> Vec<u32> {
        self.nodes.iter().filter(|node| is_chosen(node)).map(|node| node.id).collect()
    }

    /// By CPU, the id of its node.
    pub fn nodes_of_cpus(&self) -> BTreeMap<u32, u32> {
        self.nodes.iter().flat_map(|node| node.known_cpus().iter().map(|&cpu| (cpu, node.id))).collect()
    }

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

    pub fn known_cpus(&self) -> &[u32] {
        self.cpus.as_deref().unwrap_or_default()
    }

    pub fn has_cpus(&self) -> bool {
        !self.known_cpus().is_empty()
    }

    pub fn may_have_cpus(&self) -> bool {
        self.cpus.is_none() || self.has_cpus()
    }

    pub fn may_have_memory(&self) -> bool {
        self.memory_bytes != Some(0)
    }
}
