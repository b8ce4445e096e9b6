//! Joins what the parts of a session say into one host. The order of the parts matters only for before and after.

use crate::Content;
use crate::evidence::{Evidence, Process, Section};
use crate::machines::{lscpu, sysfs};
use crate::snapshot::{ByNode, NodeMemory};
use numalab_base::{Order, Ordered, Problem, Result, limits};
use numalab_model::machine::device::Device;
use numalab_model::machine::topology::{Topology, TopologyNode};
use std::collections::{BTreeMap, BTreeSet};

/// The most exact first. Later ones only fill gaps.
const LISTINGS: [&str; 8] =
    ["numactl", "sysfs", "hwloc", "virsh", "likwid-topology", "lscpu", "lstopo", "mlc"];

#[derive(Default)]
pub struct Facts {
    /// Until the parts are joined, it has no topology, and a process comes once for each thing that is said of it.
    pub told: Evidence,
    /// Each with its rank in [`LISTINGS`] and its section.
    listings: Vec<(usize, usize, Topology)>,
    sockets: usize,
    /// From sysfs, which may list them without any node.
    devices: Vec<Device>,
    /// From `nvidia-smi`, each with its CPUs.
    pub gpus: Vec<(Device, Option<Vec<u32>>)>,
    pub cpu_names: Vec<String>,
    /// Huge pages of every size, where `meminfo` has only one.
    pub pools: ByNode<NodeMemory>,
}

impl Facts {
    /// `pid` is the process that the command named.
    pub fn add(&mut self, section: usize, format: &str, pid: Option<u32>, content: Content) -> Result<()> {
        self.told.speeds = self.told.speeds.take().or(content.speeds().cloned());
        let topology = match content {
            Content::Machine(topology) | Content::Measured(topology, _) => Some(topology),
            Content::Counters(counters) => {
                for holding in &counters.holdings {
                    let (pid, name, holdings) =
                        (holding.pid.or(pid), holding.name.clone(), vec![holding.clone()]);
                    self.told.processes.push(Process { pid, name, holdings, ..Process::default() });
                }
                self.told.memory.extend(counters.memory.iter().cloned());
                self.told.logs.push(*counters);
                None
            }
            Content::Unusable(problem, _) => return Err(problem),
            _ => return Err(Problem::new("this file does not describe a host")),
        };
        let rank = LISTINGS.iter().position(|id| *id == format).unwrap_or(LISTINGS.len());
        self.listings.extend(topology.map(|topology| (rank, section, topology)));
        Ok(())
    }

    /// Says whether it named the CPU, which it may do without listing a node.
    pub fn add_lscpu(&mut self, text: &str) -> bool {
        let (names, sockets) = lscpu::names_and_sockets(text);
        (self.sockets, self.told.is_guest) = (sockets, self.told.is_guest || text.lines().any(shows_a_guest));
        self.cpu_names.extend(names.iter().cloned());
        !names.is_empty()
    }

    pub fn add_sysfs(&mut self, section: usize, text: &str) -> Result<()> {
        let tree = sysfs::Tree::of_listing(text);
        self.devices = tree.devices();
        match tree.lists_cpus() {
            true => self.add(section, sysfs::FORMAT.id, None, Content::Machine(tree.topology()?)),
            false => Ok(()),
        }
    }

    pub fn join(mut self, mut sections: Vec<Section>) -> Evidence {
        for (id, pool) in std::mem::take(&mut self.pools) {
            let node = self.told.memory.last_mut().and_then(|nodes| nodes.get_mut(&id));
            node.into_iter()
                .for_each(|node| (node.huge_total, node.huge_free) = (pool.huge_total, pool.huge_free));
        }
        let processes = joined(std::mem::take(&mut self.told.processes));
        let listed = self.listed(&mut sections);
        let lists_every_node = listed.is_some() || !self.told.memory.is_empty();
        let topology = listed.or_else(|| self.mentioned(&processes)).map(|topology| self.completed(topology));
        let unplaced = self.gpus.iter().filter(|_| topology.is_none()).map(|(device, _)| device.clone());
        let unplaced_devices = unplaced.collect();
        let device_cpus =
            self.gpus.into_iter().filter_map(|(device, cpus)| Some((device.name, cpus?))).collect();
        Evidence {
            sections,
            topology,
            lists_every_node,
            unplaced_devices,
            device_cpus,
            processes,
            ..self.told
        }
    }

    fn listed(&mut self, sections: &mut [Section]) -> Option<Topology> {
        // Of two listings by one tool, the later tells what is free now.
        self.listings.order_by_key(|&(rank, section, _)| (rank, std::cmp::Reverse(section)));
        let mut listings = std::mem::take(&mut self.listings).into_iter();
        let (_, main, mut topology) = listings.next()?;
        for (rank, section, other) in listings {
            if fill(&mut topology, other) {
                continue;
            }
            let line = sections[main].first_line;
            sections[section].problem = Some(format!(
                "its nodes differ from those at line {line}, so it seems to be from another host and is left out"
            ));
            sections[section].is_missed = true;
            self.told.speeds.take_if(|_| LISTINGS.get(rank) == Some(&"mlc"));
        }
        Some(topology)
    }

    /// Without a listing, the nodes that anything names.
    fn mentioned(&self, processes: &[Process]) -> Option<Topology> {
        let held = processes.iter().flat_map(|process| &process.holdings).flat_map(|own| own.bytes.keys());
        let devices =
            self.gpus.iter().map(|(device, _)| device).chain(&self.devices).flat_map(|own| &own.node);
        let ids = BTreeSet::from_iter(
            self.told.memory.iter().flat_map(|nodes| nodes.keys()).chain(held).chain(devices),
        );
        let nodes = ids.into_iter().take(limits::READ_NODES).map(|&id| TopologyNode::unknown(id));
        Some(Topology::new(nodes.collect(), None)).filter(|topology| !topology.nodes.is_empty())
    }

    fn completed(&mut self, mut topology: Topology) -> Topology {
        for node in &mut topology.nodes {
            let memory =
                self.told.memory.last().and_then(|nodes| nodes.get(&node.id)).copied().unwrap_or_default();
            node.memory_bytes = node.memory_bytes.or(memory.total.map(|bytes| bytes as u64));
            node.free_bytes = memory.free.map(|bytes| bytes as u64).or(node.free_bytes);
            let near = self.gpus.iter().find(|(device, cpus)| device.node == Some(node.id) && cpus.is_some());
            node.cpus = node.cpus.take().or(near.and_then(|(_, cpus)| cpus.clone()));
        }
        // An old driver gives only the CPUs.
        for (device, cpus) in self.gpus.iter_mut().filter(|(device, _)| device.node.is_none()) {
            let has_all = |node: &&TopologyNode| {
                cpus.as_ref()
                    .zip(node.cpus.as_ref())
                    .is_some_and(|(near, own)| near.iter().all(|cpu| own.binary_search(cpu).is_ok()))
            };
            device.node = topology.nodes.iter().find(has_all).map(|node| node.id);
        }
        let devices = self.merged_devices(std::mem::take(&mut topology.devices));
        let by_socket = self.told.logs.iter().filter(|log| log.place == "Socket");
        let counted =
            by_socket.map(|log| log.places().iter().flatten().count()).max().filter(|&count| count > 1);
        let sockets = topology.sockets.map_or(self.sockets.max(counted.unwrap_or(0)), |own| own as usize);
        let names = Vec::from_iter(topology.cpu.clone().into_iter().chain(self.cpu_names.iter().cloned()));
        topology.with_cpu(names.iter().map(String::as_str), sockets).with_devices(devices)
    }

    /// The same card has other names in other tools, so each kind comes from one of them.
    fn merged_devices(&self, of_listing: Vec<Device>) -> Vec<Device> {
        let listed = if of_listing.is_empty() { &self.devices } else { &of_listing };
        let told = || self.gpus.iter().map(|(device, _)| device);
        let places_all = |kind| {
            let mut alike = told().filter(|device| device.kind == kind).peekable();
            alike.peek().is_some() && alike.all(|device| device.node.is_some())
                || listed.iter().all(|device| device.kind != kind)
        };
        let others = listed.iter().filter(|own| !places_all(own.kind));
        told()
            .filter(|own| places_all(own.kind))
            .chain(others)
            .cloned()
            .ordered_by_key(|own| own.kind)
            .collect()
    }
}

/// For a line of `lscpu` or `/proc/cpuinfo`. No server with several sockets has had one core in each for years.
pub fn shows_a_guest(line: &str) -> bool {
    let lower = line.to_lowercase();
    ["hypervisor", "virtual cpu", "common kvm"].iter().any(|mark| lower.contains(mark))
        || super::split::plain(line) == "core(s) per socket: 1"
}

/// Fills the gaps of a listing from another. Says whether the two can be of one host.
fn fill(topology: &mut Topology, other: Topology) -> bool {
    // A tool in a container may see fewer CPUs and nodes, but never the same CPU on another node.
    let (own_homes, other_homes) = (topology.nodes_of_cpus(), other.nodes_of_cpus());
    let differs_in_size = |node: &TopologyNode| {
        let sizes = node.memory_bytes.zip(other.node(node.id).and_then(|other| other.memory_bytes));
        sizes.is_some_and(|(a, b)| a.min(b) > 0 && a.abs_diff(b) > (a.min(b) / 4).max(4 << 30))
    };
    if other_homes.iter().any(|(cpu, node)| own_homes.get(cpu).is_some_and(|own| own != node))
        || other.nodes.iter().any(|node| topology.node(node.id).is_none())
        || topology.nodes.iter().any(differs_in_size)
    {
        return false;
    }
    for node in &mut topology.nodes {
        let Some(other) = other.node(node.id) else { continue };
        node.cpus = node.cpus.take().or(other.cpus.clone());
        node.memory_bytes = node.memory_bytes.or(other.memory_bytes);
        node.free_bytes = node.free_bytes.or(other.free_bytes);
    }
    if other.nodes.len() == topology.nodes.len() {
        topology.distances = topology.distances.take().or(other.distances);
    }
    topology.cpu = topology.cpu.take().or(other.cpu);
    topology.sockets = topology.sockets.or(other.sockets);
    if topology.devices.is_empty() {
        topology.devices = other.devices;
    }
    true
}

/// What names no process belongs to the one of that name, or else to the only one there is.
fn joined(pieces: Vec<Process>) -> Vec<Process> {
    let pids = BTreeSet::from_iter(pieces.iter().filter_map(|piece| piece.pid));
    // Linux keeps 15 bytes of a program's name.
    let short = |name: &String| String::from_iter(name.chars().take(15));
    let mut by_name: BTreeMap<String, BTreeSet<u32>> = BTreeMap::new();
    for piece in &pieces {
        piece.name.iter().for_each(|name| by_name.entry(short(name)).or_default().extend(piece.pid));
    }
    let only = |pids: &BTreeSet<u32>| pids.first().copied().filter(|_| pids.len() == 1);
    let only_name = by_name.keys().next().filter(|_| by_name.len() == 1).cloned();
    let mut processes: BTreeMap<(Option<u32>, Option<String>), Process> = BTreeMap::new();
    for piece in pieces {
        let name = piece.name.as_ref().map(short);
        let by_own_name = name.as_ref().and_then(|name| only(&by_name[name]));
        let pid = piece.pid.or(by_own_name).or(only(&pids).filter(|_| by_name.len() <= 1 || name.is_none()));
        let process =
            processes.entry((pid, name.or(only_name.clone()).filter(|_| pid.is_none()))).or_default();
        process.pid = pid;
        // The kernel's name for it is better than that of a file which it maps.
        let is_guess = piece.holdings.iter().any(|holding| holding.kinds.is_some());
        process.name =
            if is_guess { process.name.take().or(piece.name) } else { piece.name.or(process.name.take()) };
        process.holdings.extend(piece.holdings);
        process.lists_threads |= piece.lists_threads;
        process.thread_count = piece.thread_count.or(process.thread_count);
        process.allowed_nodes = piece.allowed_nodes.or(process.allowed_nodes.take());
        for (tid, told) in piece.threads {
            let thread = process.threads.entry(if tid == 0 { pid.unwrap_or(0) } else { tid }).or_default();
            thread.allowed_cpus = told.allowed_cpus.or(thread.allowed_cpus.take());
            (thread.cpu, thread.busy_pct) = (told.cpu.or(thread.cpu), told.busy_pct.or(thread.busy_pct));
        }
    }
    processes.into_values().collect()
}
