//! A machine as a hypervisor sees it. Cores are numbered node by node, and memory is counted in MiB.

use crate::spec::CacheSpec;
use crate::views::Isolation;
use numalab_base::{Order, Problem, Result, prose};
use numalab_model::machine::{LINE_BYTES, Machine};
use std::ops::Range;

pub const MIB: f64 = (1 << 20) as f64;

#[derive(Debug, Clone)]
pub struct Host {
    pub machine: Machine,
    /// By node.
    pub cores: Vec<Range<usize>>,
    pub capacity_mib: Vec<u64>,
    pub server_of: Vec<usize>,
    /// By core.
    pub node_of: Vec<usize>,
    /// The nodes of each.
    pub servers: Vec<Vec<usize>>,
    cache_lines_per_core: f64,
}

impl Host {
    pub fn new(machine: Machine, cache: &CacheSpec) -> Self {
        let (mut cores, mut node_of) = (Vec::new(), Vec::new());
        let (mut ids, mut server_of, mut servers) = (Vec::new(), Vec::new(), Vec::new());
        for (index, node) in machine.nodes.iter().enumerate() {
            cores.push(node_of.len()..node_of.len() + node.cpus.len());
            node_of.extend(node.cpus.iter().map(|_| index));
            if !ids.contains(&node.server) {
                ids.push(node.server);
                servers.push(Vec::new());
            }
            server_of.extend(ids.iter().position(|&id| id == node.server));
            servers[server_of[index]].push(index);
        }
        let capacity_mib =
            machine.nodes.iter().map(|node| (node.memory_bytes - node.reserved_bytes) >> 20).collect();
        let cache_lines_per_core = cache.mib_per_core * MIB / LINE_BYTES;
        Self { machine, cores, capacity_mib, server_of, node_of, servers, cache_lines_per_core }
    }

    pub fn nodes(&self) -> Range<usize> {
        0..self.cores.len()
    }

    pub fn cache_lines(&self, node: usize) -> f64 {
        self.cache_lines_per_core * self.cores[node].len() as f64
    }

    pub fn distance(&self, from: usize, to: usize) -> u32 {
        self.machine.distances[from][to]
    }

    /// All nodes, from this one outwards.
    pub fn around(&self, node: usize) -> Vec<usize> {
        let mut nodes: Vec<usize> = self.nodes().collect();
        nodes.order_by_key(|&other| (other != node, self.distance(node, other)));
        nodes
    }

    /// The smallest part of the machine that holds both nodes; none if they are on different servers.
    pub fn shared_by(&self, one: usize, other: usize) -> Option<Isolation> {
        let socket = |node: usize| self.machine.nodes[node].socket;
        match self.server_of[one] == self.server_of[other] {
            false => None,
            true if one == other => Some(Isolation::Node),
            true if socket(one) == socket(other) => Some(Isolation::Socket),
            true => Some(Isolation::Server),
        }
    }

    /// The number by which the operating system knows a core.
    pub fn cpu(&self, core: usize) -> u32 {
        let node = self.node_of[core];
        self.machine.nodes[node].cpus[core - self.cores[node].start]
    }

    pub fn node_with_cores(&self, id: u32) -> Result<usize> {
        let node = self.machine.index_of(id)?;
        if self.cores[node].is_empty() {
            Err(Problem::new(format!("node {id} has no CPUs")))
        } else {
            Ok(node)
        }
    }

    /// `node 3`, or `nodes 6 and 7`.
    pub fn in_words(&self, nodes: impl IntoIterator<Item = usize>) -> String {
        prose::nodes(&self.machine.ids(nodes))
    }
}
