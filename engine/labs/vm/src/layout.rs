//! Which VM has which cores, and how much memory on each node.

use crate::guest::Request;
use crate::host::{Host, MIB};
use numalab_base::{Order, prose};
use std::rc::Rc;

#[derive(Debug, Clone, PartialEq)]
pub struct Seat {
    /// By vCPU.
    pub cores: Vec<usize>,
    /// Each node that has some of those, in order, and how many.
    pub nodes: Vec<(usize, usize)>,
    /// By node.
    pub memory_mib: Vec<u64>,
    /// By vCPU: its node when the memory was laid out. A guest that knows NUMA still takes that for its place.
    pub first_nodes: Vec<usize>,
}

impl Seat {
    pub fn new(host: &Host, cores: Vec<usize>, memory_mib: Vec<u64>) -> Self {
        let first_nodes: Vec<usize> = cores.iter().map(|&core| host.node_of[core]).collect();
        Self { cores, nodes: counted(host, &first_nodes), memory_mib, first_nodes }
    }

    /// On other cores, with its memory where it is.
    pub(crate) fn repinned(&self, host: &Host, cores: Vec<usize>) -> Self {
        Self { first_nodes: self.first_nodes.clone(), ..Self::new(host, cores, self.memory_mib.clone()) }
    }

    pub fn core_nodes(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        self.nodes.iter().map(|(node, _)| *node)
    }

    pub fn memory_nodes(&self) -> impl Iterator<Item = usize> + Clone + '_ {
        (0..self.memory_mib.len()).filter(|&node| self.memory_mib[node] > 0)
    }

    /// Those with any of its cores or memory, in order.
    pub fn servers(&self, host: &Host) -> Vec<usize> {
        let all = self
            .core_nodes()
            .chain(self.memory_nodes())
            .fold(0u128, |all, node| all | 1 << host.server_of[node]);
        (0..host.servers.len()).filter(|server| all >> server & 1 == 1).collect()
    }

    /// From a vCPU to a byte of its memory.
    pub(crate) fn mean_distance(&self, host: &Host) -> f64 {
        let from = |&(node, vcpus): &(usize, usize)| {
            let to = |home: usize| self.memory_mib[home] as f64 * f64::from(host.distance(node, home));
            vcpus as f64 * self.memory_nodes().map(to).sum::<f64>()
        };
        let pairs = self.cores.len() as f64 * self.memory_mib.iter().sum::<u64>() as f64;
        self.nodes.iter().map(from).sum::<f64>() / pairs.max(1.0)
    }

    pub(crate) fn is_where(&self, other: &Self) -> bool {
        (&self.cores, &self.memory_mib) == (&other.cores, &other.memory_mib)
    }

    /// How many vCPUs are on another core than they were.
    pub(crate) fn moved_from(&self, before: &Self) -> usize {
        self.cores.iter().zip(&before.cores).filter(|(now, then)| now != then).count()
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Layout {
    /// By VM.
    seats: Vec<Option<Rc<Seat>>>,
    /// vCPUs on each core.
    load: Vec<u32>,
    room_mib: Vec<u64>,
}

impl Layout {
    pub fn empty(host: &Host, vms: usize) -> Self {
        Self {
            seats: vec![None; vms],
            load: vec![0; host.node_of.len()],
            room_mib: host.capacity_mib.clone(),
        }
    }

    pub fn seat(&self, vm: usize) -> Option<&Seat> {
        self.seats[vm].as_deref()
    }

    pub fn seated(&self) -> impl Iterator<Item = (usize, &Seat)> + Clone {
        self.seats.iter().enumerate().filter_map(|(vm, seat)| Some((vm, seat.as_deref()?)))
    }

    /// Its memory must fit.
    pub fn set(&mut self, vm: usize, seat: Option<Seat>) {
        if let Some(old) = self.seats[vm].take() {
            old.cores.iter().for_each(|&core| self.load[core] -= 1);
            self.room_mib.iter_mut().zip(&old.memory_mib).for_each(|(room, freed)| *room += freed);
        }
        if let Some(new) = &seat {
            new.cores.iter().for_each(|&core| self.load[core] += 1);
            self.room_mib.iter_mut().zip(&new.memory_mib).for_each(|(room, taken)| *room -= taken);
        }
        self.seats[vm] = seat.map(Rc::new);
    }

    /// Gives a running VM other cores, and leaves its memory.
    pub(crate) fn repin(&mut self, host: &Host, vm: usize, cores: Vec<usize>) {
        self.set(vm, self.seat(vm).map(|seat| seat.repinned(host, cores)));
    }

    pub fn load(&self) -> &[u32] {
        &self.load
    }

    pub fn room_mib(&self) -> &[u64] {
        &self.room_mib
    }

    pub fn free_cores<'a>(&'a self, host: &Host, node: usize) -> impl Iterator<Item = usize> + use<'a> {
        host.cores[node].clone().filter(|&core| self.load[core] == 0)
    }

    pub fn overbooked_cores(&self) -> usize {
        self.load.iter().filter(|&&vcpus| vcpus > 1).count()
    }

    pub(crate) fn is_overbooked(&self, seat: &Seat) -> bool {
        seat.cores.iter().any(|&core| self.load[core] > 1)
    }

    /// Why a VM does not fit in what is free, if it does not.
    pub(crate) fn shortage(&self, request: &Request, may_overbook: bool) -> Option<String> {
        let (room, free) =
            (self.room_mib.iter().sum::<u64>(), self.load.iter().filter(|&&vcpus| vcpus == 0).count());
        let (cores, size) = (request.vcpus, |mib: u64| prose::bytes(mib as f64 * MIB));
        if cores > self.load.len() {
            Some(format!("It needs {cores} cores, and the whole machine has {}.", self.load.len()))
        } else if cores > free && !may_overbook {
            let verb = if free == 1 { "is" } else { "are" };
            Some(format!("It needs {}, and {free} {verb} free.", prose::counted(cores as f64, "core")))
        } else if request.memory_mib > room {
            let left = if room == 0 { "none is".into() } else { format!("{} are", size(room)) };
            Some(format!("It needs {} of memory, and {left} free.", size(request.memory_mib)))
        } else {
            None
        }
    }

    /// A seat on these cores whose memory lies as first touch leaves it: each vCPU fills an equal part, from
    /// its own node outwards. The memory must fit.
    pub fn touched_from(&self, host: &Host, cores: Vec<usize>, memory_mib: u64) -> Seat {
        let mut seat = Seat::new(host, cores, vec![0; self.room_mib.len()]);
        let mut wanted = shares(memory_mib, &seat.nodes);
        for reach in [1, usize::MAX] {
            for (&(node, _), wanted) in seat.nodes.iter().zip(&mut wanted) {
                for &home in host.machine.spill_order(node).iter().take(reach) {
                    let taken = (*wanted).min(self.room_mib[home] - seat.memory_mib[home]);
                    seat.memory_mib[home] += taken;
                    *wanted -= taken;
                }
            }
        }
        seat
    }

    /// The cores that `vcpus` get when they are pinned by hand: evenly over the nodes, the least loaded first,
    /// and around them where a node has too few.
    pub fn cores_by_hand(&self, host: &Host, nodes: &[usize], vcpus: usize) -> Vec<usize> {
        let mut cores = Vec::new();
        for (index, &node) in nodes.iter().enumerate() {
            let by_load = |node: usize| {
                let mut own: Vec<usize> = host.cores[node].clone().collect();
                own.order_by_key(|&core| self.load[core]);
                own
            };
            let nearest =
                host.around(node).into_iter().flat_map(by_load).filter(|core| !cores.contains(core));
            let more: Vec<usize> = nearest.take(vcpus * (index + 1) / nodes.len() - cores.len()).collect();
            cores.extend(more);
        }
        cores
    }
}

/// Each of the nodes once, in order, and how often it occurs.
pub fn counted(host: &Host, nodes: &[usize]) -> Vec<(usize, usize)> {
    let mut counts = vec![0; host.cores.len()];
    nodes.iter().for_each(|&node| counts[node] += 1);
    counts.into_iter().enumerate().filter(|(_, count)| *count > 0).collect()
}

/// `total`, split in proportion to the vCPUs on each node, with nothing lost to rounding.
pub fn shares(total: u64, nodes: &[(usize, usize)]) -> Vec<u64> {
    let all: u64 = nodes.iter().map(|(_, vcpus)| *vcpus as u64).sum();
    let parts = nodes.iter().scan(0, |before, (_, vcpus)| {
        let start = total * *before / all;
        *before += *vcpus as u64;
        Some(total * *before / all - start)
    });
    parts.collect()
}
