//! A machine as a planner sees it: its sockets, its cores, and the memory that is free.

use numalab_base::{Result, prose};
use numalab_model::machine::Machine;
use numalab_model::machine::cpus::Cpu;
use numalab_model::machine::device::DeviceKind;
use numalab_model::machine::import::{CPUS_KEY, SIZES_KEY};
use numalab_model::machine::origin::Origin;
use numalab_model::machine::spec::{GIB, MachineSpec};

/// Where no file lists the CPUs, a node is taken to have a core for each so many GB/s: about what one core reads.
const GBPS_PER_ASSUMED_CORE: f64 = 5.0;

/// Memory without CPUs that is no CXL, by the distance that its maker's firmware gives it from the nearest CPUs:
/// Xeon Max, Optane, Xeon Phi, and NVIDIA's GPUs beside Grace or POWER9.
const OTHER_MEMORY: [(u32, &str); 4] = [
    (13, "high-bandwidth memory"),
    (17, "persistent memory"),
    (31, "high-bandwidth memory"),
    (80, "a GPU's memory"),
];

/// Nodes are indexes into the machine's.
pub struct Host {
    pub machine: Machine,
    /// By node.
    pub free_bytes: Vec<f64>,
    pub knows_sizes: bool,
    pub knows_cpus: bool,
    /// Which CPU is on which node. After a change in the firmware, only their count is known.
    pub knows_cpu_numbers: bool,
    pub has_hyperthreads: bool,
}

/// A part of the host that a program can be kept to: a node, a socket, or all of it.
#[derive(Clone)]
pub struct Domain {
    /// Those with CPUs.
    pub nodes: Vec<usize>,
    /// Its own memory, or else the nearest.
    pub memory: Vec<usize>,
}

/// What a program starts one thread for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Per {
    Core,
    Cpu,
}

impl Host {
    /// `needed_bytes` is the most that one node could be asked to hold.
    pub fn new(mut spec: MachineSpec, needed_bytes: f64, is_empty: bool) -> Result<Self> {
        let [knows_sizes, knows_cpus] = [SIZES_KEY, CPUS_KEY].map(|key| spec.origin(key) != Origin::Assumed);
        let mut next_cpu = 0;
        for node in &mut spec.nodes {
            if !knows_sizes {
                // An assumed size must rule no option out, and must not invent memory on an empty node.
                let has_memory = !node.cpus.is_empty() || node.bandwidth_gbps.is_some();
                let enough_gib = (1.25 * needed_bytes / GIB).ceil().clamp(64.0, 1e6);
                (node.memory_gib, node.free_gib) = (if has_memory { enough_gib } else { 0.0 }, None);
            }
            if !knows_cpus && !node.cpus.is_empty() {
                let cores =
                    (node.bandwidth_gbps.unwrap_or(0.0) / GBPS_PER_ASSUMED_CORE).clamp(16.0, 64.0) as u32;
                node.cpus = format!("{next_cpu}-{}", next_cpu + cores - 1);
                next_cpu += cores;
            }
            if is_empty {
                (node.used_gib, node.free_gib) = (None, None);
            }
        }
        let machine = Machine::new(spec)?;
        let has_hyperthreads = knows_cpus && is_numbered_in_pairs(&machine);
        let (free_bytes, knows_cpu_numbers) = (free_bytes(&machine), knows_cpus);
        Ok(Self { machine, free_bytes, knows_sizes, knows_cpus, knows_cpu_numbers, has_hyperthreads })
    }

    /// The same host after a change in its firmware.
    pub fn with_machine(&self, machine: Machine) -> Self {
        Self { free_bytes: free_bytes(&machine), machine, knows_cpu_numbers: false, ..*self }
    }

    fn domain(&self, nodes: Vec<usize>) -> Domain {
        let own = Vec::from_iter(nodes.iter().copied().filter(|&node| self.has_memory(node)));
        let memory = if own.is_empty() { vec![self.machine.nearest_memory(nodes[0])] } else { own };
        Domain { nodes, memory }
    }

    pub fn has_memory(&self, node: usize) -> bool {
        self.machine.nodes[node].memory_bytes > 0
    }

    /// Without the slow tier, unless there is no other memory.
    pub fn whole(&self) -> Domain {
        let whole = self.domain(self.machine.cpu_nodes().collect());
        match whole.nodes.iter().any(|&node| self.has_memory(node)) {
            true => whole,
            false => Domain { memory: self.machine.memory_nodes().collect(), ..whole },
        }
    }

    pub fn sockets(&self) -> Vec<Domain> {
        let package = |node: usize| self.machine.nodes[node].package;
        let firsts = self.machine.cpu_nodes().filter(|&node| package(node) == node);
        let members = |first| self.machine.cpu_nodes().filter(|&node| package(node) == first).collect();
        firsts.map(|first| self.domain(members(first))).collect()
    }

    /// Each node with CPUs.
    pub fn nodes(&self) -> Vec<Domain> {
        self.machine.cpu_nodes().map(|node| self.domain(vec![node])).collect()
    }

    /// Whether there are several, and each has memory of its own.
    pub fn can_divide_into(&self, domains: &[Domain]) -> bool {
        domains.len() > 1 && domains.iter().all(|domain| domain.nodes.contains(&domain.memory[0]))
    }

    /// What a node without CPUs holds, unless it may be CXL.
    pub fn other_memory(&self, node: usize) -> Option<&'static str> {
        let nearest = self.machine.cpu_nodes().map(|from| self.machine.distances[from][node]).min()?;
        let known = OTHER_MEMORY.iter().find(|(distance, _)| *distance == nearest);
        known
            .filter(|_| self.machine.nodes[node].is_slow_tier() && self.machine.spec.distances.is_some())
            .map(|(_, name)| *name)
    }

    /// The nodes of CXL that hang off the domain's sockets.
    pub fn slow_tier(&self, domain: &Domain) -> Vec<usize> {
        let is_near = |node: usize| domain.nodes.iter().any(|&own| !self.machine.crosses_sockets(own, node));
        let slow = self.machine.memory_nodes().filter(|&node| self.machine.nodes[node].is_slow_tier());
        slow.filter(|node| {
            is_near(*node) && self.other_memory(*node).is_none() && !domain.memory.contains(node)
        })
        .collect()
    }

    /// The nodes with CPUs that GPUs are known to be attached to.
    pub fn gpu_nodes(&self) -> Vec<usize> {
        let has_gpu = |id: u32| {
            self.machine.spec.devices.iter().any(|own| own.kind == DeviceKind::Gpu && own.node == Some(id))
        };
        self.machine.cpu_nodes().filter(|&node| has_gpu(self.machine.nodes[node].id)).collect()
    }

    pub fn free_in(&self, nodes: &[usize]) -> f64 {
        nodes.iter().map(|&node| self.free_bytes[node]).sum()
    }

    pub fn size_of(&self, nodes: &[usize]) -> f64 {
        nodes.iter().map(|&node| self.machine.nodes[node].memory_bytes as f64).sum()
    }

    pub fn gbps_of(&self, nodes: &[usize]) -> f64 {
        nodes.iter().map(|&node| self.machine.nodes[node].bandwidth_gbps).sum()
    }

    pub fn cpus_in(&self, nodes: &[usize], per: Per) -> u32 {
        let cpus: usize = nodes.iter().map(|&node| self.machine.nodes[node].cpus.len()).sum();
        (if per == Per::Core && self.has_hyperthreads { cpus / 2 } else { cpus }) as u32
    }

    /// Deals threads out to the nodes in turn, with at most one on a CPU. By default there is one for each core or CPU.
    pub fn seats(&self, nodes: &[usize], threads: Option<u32>, per: Per) -> Vec<(usize, u32)> {
        let per = if threads.is_some() { Per::Cpu } else { per };
        let mut left = threads.unwrap_or(u32::MAX).min(self.cpus_in(nodes, per));
        let mut seats = Vec::from_iter(nodes.iter().map(|&node| (node, 0)));
        while left > 0 {
            let open = seats.iter_mut().filter(|(node, taken)| *taken < self.cpus_in(&[*node], per));
            for (_, taken) in open.take(left as usize) {
                (*taken, left) = (*taken + 1, left - 1);
            }
        }
        seats.retain(|&(_, taken)| taken > 0);
        seats
    }

    /// The least trusted among those of the nodes beside CPUs.
    pub fn bandwidth_origin(&self) -> Origin {
        let origins = self.whole().memory.into_iter().map(|node| self.machine.node_origins(node).bandwidth);
        origins.min().unwrap_or(Origin::Assumed)
    }

    /// `node 1`, `nodes 0 and 1`, or `nodes 0-7`.
    pub fn named(&self, nodes: &[usize]) -> String {
        let ids = self.machine.ids(nodes.iter().copied());
        let is_run = ids.len() > 2 && ids.windows(2).all(|pair| pair[0] + 1 == pair[1]);
        if is_run { format!("nodes {}-{}", ids[0], ids[ids.len() - 1]) } else { prose::nodes(&ids) }
    }
}

fn free_bytes(machine: &Machine) -> Vec<f64> {
    let nodes = machine.nodes.iter().map(|node| {
        let unused = (node.memory_bytes - node.reserved_bytes) as f64;
        machine.spec.nodes[node.spec_index].free_gib.map_or(unused, |gib| unused.min(gib * GIB))
    });
    nodes.collect()
}

/// No listing of nodes counts cores. But on x86, Linux numbers one CPU of every core first, and then their siblings.
fn is_numbered_in_pairs(machine: &Machine) -> bool {
    let family = machine.spec.cpu.as_deref().and_then(Cpu::named).map(|cpu| cpu.family());
    let cores = (machine.cpu_count() / 2) as u32;
    let is_paired = |node: usize| {
        let cpus = &machine.nodes[node].cpus;
        let (firsts, seconds) = cpus.split_at(cpus.len() / 2);
        firsts.iter().map(|cpu| cpu.saturating_add(cores)).eq(seconds.iter().copied())
    };
    // One node's list has no gap to show it.
    family
        .map_or(machine.cpu_nodes().count() > 1, |name| name.starts_with("Xeon") || name.starts_with("EPYC"))
        && cores >= 4
        && machine.cpu_nodes().all(is_paired)
}
