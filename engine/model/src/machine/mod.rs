//! Machines: as a host describes itself, as a scenario writes one, and as the model runs one.
//!
//! Inside the model a node is an index into [`Machine::nodes`]; ids are labels for people.

mod build;
mod calibrate;
pub mod cpu_list;
pub mod cpus;
pub mod device;
pub mod figures;
pub mod import;
mod infer;
pub mod origin;
mod routes;
pub mod spec;
pub mod speeds;
pub mod topology;
mod typical;
pub mod view;

use numalab_base::{Problem, Result};
use spec::MachineSpec;
use topology::{Topology, TopologyNode};

pub const LINE_BYTES: f64 = 64.0;
pub const BASE_SHIFT: u8 = 12;
pub const HUGE_SHIFT: u8 = 21;

#[derive(Debug, Clone)]
pub struct Machine {
    pub spec: MachineSpec,
    /// By ascending id.
    pub nodes: Vec<Node>,
    /// Directed. Links `2k` and `2k + 1` are each other's reverse.
    pub links: Vec<Link>,
    pub links_inferred: bool,
    /// Stores from other sockets are noted in memory.
    pub has_directory: bool,
    pub distances: Vec<Vec<u32>>,
    routes: Vec<Vec<u32>>,
    idle_ns: Vec<f64>,
    spill_orders: Vec<Vec<usize>>,
}

#[derive(Debug, Clone)]
pub struct Node {
    pub id: u32,
    /// Position in the spec's list, which need not be sorted.
    pub spec_index: usize,
    pub cpus: Vec<u32>,
    pub memory_bytes: u64,
    /// Held by others before the workload starts.
    pub reserved_bytes: u64,
    pub socket: u32,
    pub server: u32,
    /// The first node of its socket. A node without CPUs belongs to the socket that reaches it soonest.
    pub package: usize,
    pub latency_ns: f64,
    /// GB/s, which is also bytes per nanosecond.
    pub bandwidth_gbps: f64,
    /// How long one bank is busy with a request.
    pub service_ns: f64,
    /// In reads.
    pub write_cost: f64,
}

impl Node {
    pub fn is_slow_tier(&self) -> bool {
        self.cpus.is_empty() && self.memory_bytes > 0
    }
}

#[derive(Debug, Clone)]
pub struct Link {
    pub from: usize,
    pub to: usize,
    pub latency_ns: f64,
    pub bandwidth_gbps: f64,
}

impl Machine {
    /// The links that a message crosses, in order.
    #[inline]
    pub fn route(&self, from: usize, to: usize) -> impl Iterator<Item = usize> + '_ {
        self.routes[from * self.nodes.len() + to].iter().map(|&link| link as usize)
    }

    /// Latency of a request from a CPU on `from` to memory on `home`, with nothing else going on.
    pub fn idle_ns(&self, from: usize, home: usize) -> f64 {
        self.idle_ns[from * self.nodes.len() + home]
    }

    #[inline]
    pub fn crosses_sockets(&self, from: usize, to: usize) -> bool {
        self.nodes[from].package != self.nodes[to].package
    }

    /// Whether stores hold the link longer than their bytes take.
    #[inline]
    pub fn is_tracked(&self, link: usize) -> bool {
        self.spec.interconnect.store_hold > 1.0
            && self.crosses_sockets(self.links[link].from, self.links[link].to)
    }

    /// For each of so many threads that run on the node.
    pub fn most_in_flight(&self, node: usize, threads: f64) -> f64 {
        let cores = &self.spec.cores;
        let shared = cores.cluster_cpus.zip(cores.cluster_misses).map(|(cpus, misses)| {
            let clusters = (self.nodes[node].cpus.len() as f64 / f64::from(cpus)).max(1.0);
            (misses / (threads / clusters).max(1.0)).max(1.0)
        });
        cores.misses.into_iter().chain(shared).fold(f64::INFINITY, f64::min)
    }

    /// The nodes with memory, in the order that Linux tries them for an allocation meant for `node`.
    pub fn spill_order(&self, node: usize) -> &[usize] {
        &self.spill_orders[node]
    }

    /// The node itself, if it has memory.
    pub fn nearest_memory(&self, node: usize) -> usize {
        self.spill_orders[node][0]
    }

    pub fn index_of(&self, id: u32) -> Result<usize> {
        index_of(&self.nodes, id)
    }

    pub fn ids(&self, indexes: impl IntoIterator<Item = usize>) -> Vec<u32> {
        indexes.into_iter().map(|node| self.nodes[node].id).collect()
    }

    /// Their ids in Linux's notation, such as `0-2,8`.
    pub fn node_list(&self, indexes: &[usize]) -> String {
        cpu_list::format(&self.ids(indexes.iter().copied()))
    }

    pub fn memory_nodes(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..self.nodes.len()).filter(|&node| self.nodes[node].memory_bytes > 0)
    }

    pub fn cpu_nodes(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..self.nodes.len()).filter(|&node| !self.nodes[node].cpus.is_empty())
    }

    pub fn cpu_count(&self) -> usize {
        self.nodes.iter().map(|node| node.cpus.len()).sum()
    }

    pub fn topology(&self) -> Topology {
        let nodes = self.nodes.iter().map(|node| TopologyNode {
            id: node.id,
            cpus: Some(node.cpus.clone()),
            memory_bytes: Some(node.memory_bytes),
            free_bytes: Some(node.memory_bytes - node.reserved_bytes),
        });
        Topology {
            cpu: self.spec.cpu.clone(),
            devices: self.spec.devices.clone(),
            ..Topology::new(nodes.collect(), Some(self.distances.clone()))
        }
    }

    /// Whether the two differ in speeds and costs only.
    pub fn has_shape_of(&self, other: &Self) -> bool {
        let node = |node: &Node| (node.id, node.cpus.clone(), node.memory_bytes, node.reserved_bytes);
        let link = |link: &Link| (link.from, link.to);
        self.nodes.iter().map(node).eq(other.nodes.iter().map(node))
            && self.links.iter().map(link).eq(other.links.iter().map(link))
    }
}

#[inline]
fn index_of(nodes: &[Node], id: u32) -> Result<usize> {
    // Most hosts number their nodes without gaps, and a replay asks for every sample.
    if nodes.get(id as usize).is_some_and(|node| node.id == id) {
        return Ok(id as usize);
    }
    nodes.binary_search_by_key(&id, |node| node.id).map_err(|_| {
        let ids: Vec<u32> = nodes.iter().map(|node| node.id).collect();
        Problem::new(format!("the machine has no node {id}"))
            .hint(format!("Its nodes are {}.", cpu_list::format(&ids)))
    })
}
