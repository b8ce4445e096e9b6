//! Hardware counts of the whole host: by node for the cores, and by socket for controllers and links.

use super::catalog::{self, Direction};
use super::refusal::{Refusal, level};
use crate::kernel::{self, ATTRIBUTE_BYTES, Handle, Subject};
use crate::nodes::Nodes;
use crate::rates::Key;
use crate::root::Root;
use crate::views::{NodeTick, SocketTick};
use std::collections::{BTreeMap, BTreeSet};

struct Counter {
    handle: Handle,
    latest: [u64; 3],
    /// What one count is worth.
    scale: f64,
    total: f64,
}

impl Counter {
    fn growth(&mut self) -> Option<f64> {
        let now = self.handle.read().ok()?;
        let grown = self.scale * scaled(std::mem::replace(&mut self.latest, now), now)?;
        self.total += grown;
        Some(grown)
    }
}

/// Counters take turns when there are too few. One that had no turn tells nothing.
fn scaled(before: [u64; 3], now: [u64; 3]) -> Option<f64> {
    let [count, enabled, running] =
        [0, 1, 2].map(|at| now[at].checked_sub(before[at]).map(|grown| grown as f64));
    Some(count? * enabled? / running.filter(|&running| running > 0.0)?)
}

/// A sum with an unknown part is unknown. Every part is read, so that all stay in step.
fn rate(counters: &mut [Counter], span_s: f64) -> Option<f64> {
    let parts = Vec::from_iter(counters.iter_mut().map(Counter::growth));
    Some((parts.into_iter().sum::<Option<f64>>()? / span_s).round())
}

#[derive(Default)]
pub struct Counters {
    /// By node and event.
    cores: BTreeMap<(u32, &'static str), Vec<Counter>>,
    sockets: BTreeMap<(u32, Direction), Vec<Counter>>,
    nodes_of_socket: BTreeMap<u32, BTreeSet<u32>>,
    /// Of the first that failed, among the cores' and for each direction.
    refusals: BTreeMap<Option<Direction>, Refusal>,
}

impl Counters {
    pub fn open(root: &Root, nodes: &Nodes) -> Self {
        kernel::allow_many_files();
        let mut all = Self::default();
        let socket_of = |cpu| root.socket_of(cpu).unwrap_or(0);
        let mut open = |attributes: [u8; ATTRIBUTE_BYTES], cpu, scale, direction: Option<Direction>| {
            let opened = Handle::open(&attributes, Subject::Everyone, cpu, None).map_err(|error| {
                all.refusals.entry(direction).or_insert_with(|| {
                    Refusal::of_opening(root, &error, "hardware counters", level::WHOLE_HOST)
                });
            });
            opened.ok().map(|handle| Counter { handle, latest: [0; 3], scale, total: 0.0 })
        };
        for (name, event) in catalog::core_counts() {
            for node in &nodes.topology.nodes {
                let each = node.known_cpus().iter().map(|&cpu| open(event.bytes(), cpu, 1.0, None));
                let counters = each.collect::<Option<Vec<_>>>().filter(|counters| !counters.is_empty());
                all.cores.extend(counters.map(|counters| ((node.id, name), counters)));
            }
        }
        for meter in catalog::meters(root) {
            for &cpu in &meter.cpus {
                let counter = open(meter.event.bytes(), cpu, meter.bytes_per_count, Some(meter.direction));
                all.sockets.entry((socket_of(cpu), meter.direction)).or_default().extend(counter);
            }
        }
        // Some channels without the others would read as too little traffic.
        all.sockets.retain(|(_, direction), _| !all.refusals.contains_key(&Some(*direction)));
        for cpu in nodes.cpus().into_iter().filter(|_| !all.sockets.is_empty()) {
            all.nodes_of_socket.entry(socket_of(cpu)).or_default().extend(nodes.of_cpu(cpu));
        }
        all
    }

    /// The events of the cores that are counted, or why none is.
    pub fn core_events(&self) -> Result<BTreeSet<&'static str>, Option<&Refusal>> {
        Some(BTreeSet::from_iter(self.cores.keys().map(|(_, name)| *name)))
            .filter(|names| !names.is_empty())
            .ok_or(self.refusals.get(&None))
    }

    /// How many channels or links are counted. Without a refusal, sysfs lists none.
    pub fn meters(&self, direction: Direction) -> Result<usize, Option<&Refusal>> {
        let alike = self.sockets.iter().filter(|((_, own), _)| *own == direction);
        Some(alike.map(|(_, counters)| counters.len()).sum())
            .filter(|&count| count > 0)
            .ok_or(self.refusals.get(&Some(direction)))
    }

    /// Since they were opened.
    pub fn totals(&self) -> impl Iterator<Item = (Key, u64)> {
        let name = |direction| ["read_bytes", "written_bytes", "sent_bytes"][direction as usize];
        let cores = self.cores.iter().map(|(&(node, name), counters)| ((name, Some(node)), counters));
        let of_socket = move |(&(socket, direction), counters)| ((name(direction), Some(socket)), counters);
        let total =
            |counters: &Vec<Counter>| counters.iter().map(|counter| counter.total).sum::<f64>() as u64;
        cores.chain(self.sockets.iter().map(of_socket)).map(move |(key, counters)| (key, total(counters)))
    }

    pub fn read(&mut self, nodes: &mut [NodeTick], span_s: f64) -> Vec<SocketTick> {
        for ((id, name), counters) in &mut self.cores {
            if let Some((node, rate)) =
                nodes.iter_mut().find(|node| node.id == *id).zip(rate(counters, span_s))
            {
                node.events_per_s.insert(name, rate);
            }
        }
        let of_socket = |(&id, nodes): (&u32, &BTreeSet<u32>)| {
            let [read_bytes_per_s, written_bytes_per_s, sent_bytes_per_s] =
                [Direction::Read, Direction::Written, Direction::Sent]
                    .map(|direction| rate(self.sockets.get_mut(&(id, direction))?, span_s));
            let nodes = nodes.iter().copied().collect();
            SocketTick { id, nodes, read_bytes_per_s, written_bytes_per_s, sent_bytes_per_s }
        };
        self.nodes_of_socket.iter().map(of_socket).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::scaled;

    #[test]
    fn a_count_is_scaled_by_its_share_of_the_time() {
        assert_eq!(scaled([100, 1000, 1000], [400, 2000, 1250]), Some(1200.0));
        assert_eq!(scaled([100, 1000, 1000], [100, 2000, 1000]), None, "it never ran");
        assert_eq!(scaled([100, 1000, 1000], [5, 2000, 2000]), None, "it was reset");
    }
}
