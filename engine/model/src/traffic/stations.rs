//! What a request costs each station that it passes. `docs/explanation/model.md` gives the evidence.
//!
//! The stations are the controllers, then the links' wires, then the links' trackers, and last the awaited snoops. A
//! tracker follows a request that has left its socket until it is done. Work is counted in the bytes that a plain read
//! would move in the same time.

use super::routing::{AllAndStores, Routing};
use crate::machine::{LINE_BYTES, Machine};
use std::ops::Range;

pub(super) fn count(machine: &Machine) -> usize {
    machine.nodes.len() + 2 * machine.links.len() + 1
}

/// Bytes of plain reads per nanosecond: of the controllers, then of the links.
pub fn capacities(machine: &Machine) -> impl Iterator<Item = f64> + '_ {
    let controllers = machine.nodes.iter().map(|node| node.bandwidth_gbps);
    controllers.chain(machine.links.iter().map(|link| link.bandwidth_gbps))
}

/// The same for any one station.
pub(super) fn capacity(machine: &Machine, station: usize) -> f64 {
    match station.checked_sub(machine.nodes.len()) {
        None => machine.nodes[station].bandwidth_gbps,
        Some(link) if link < 2 * machine.links.len() => {
            machine.links[link % machine.links.len()].bandwidth_gbps
        }
        Some(_) => machine.spec.interconnect.snoop_limit_gbps.unwrap_or(f64::INFINITY),
    }
}

/// How long a station is busy with a byte of work. A controller has many banks, so each takes longer than its
/// bandwidth suggests.
pub(super) fn ns_per_byte(machine: &Machine, station: usize) -> f64 {
    machine
        .nodes
        .get(station)
        .map_or_else(|| 1.0 / capacity(machine, station), |node| node.service_ns / LINE_BYTES)
}

/// The wires on which every miss puts a probe.
pub(super) fn probed(machine: &Machine) -> Range<usize> {
    let links = if machine.spec.interconnect.probe_bytes > 0.0 { machine.links.len() } else { 0 };
    machine.nodes.len()..machine.nodes.len() + links
}

#[derive(Debug)]
pub(super) struct Visit {
    pub station: usize,
    /// What any request costs the station, and what a store adds.
    pub work: AllAndStores,
}

/// The writes to memory that a store causes. A directory notes that another socket holds the line.
fn writes(machine: &Machine, from: usize, home: usize) -> f64 {
    if machine.has_directory && machine.crosses_sockets(from, home) { 2.0 } else { 1.0 }
}

/// Every miss fetches its line, and a store writes it back later.
pub(super) fn add_visits(machine: &Machine, from: usize, home: usize, visits: &mut Vec<Visit>) {
    let (spec, wires, links) = (&machine.spec.interconnect, machine.nodes.len(), machine.links.len());
    let mut visit = |station, work| visits.push(Visit { station, work });
    visit(home, [LINE_BYTES, LINE_BYTES * writes(machine, from, home) * machine.nodes[home].write_cost]);
    machine.route(from, home).for_each(|link| visit(wires + link, [spec.request_bytes, LINE_BYTES]));
    for link in machine.route(home, from) {
        visit(wires + link, [LINE_BYTES, 0.0]);
        if machine.is_tracked(link) {
            visit(wires + links + link, [LINE_BYTES, LINE_BYTES * (spec.store_hold - 1.0)]);
        }
    }
    if spec.snoop_limit_gbps.is_some() && !machine.crosses_sockets(from, home) {
        visit(wires + 2 * links, [LINE_BYTES, 0.0]);
    }
}

/// What the stations have to do when each client makes its number of requests.
pub struct Loads {
    /// Of all stations.
    pub(super) work: Vec<f64>,
    /// By controller: the misses that it serves, and the lines that it writes.
    pub(super) misses: Vec<f64>,
    written: Vec<f64>,
    /// By the first node of a socket: the misses in that socket's own memory.
    own_misses: Vec<f64>,
}

impl Loads {
    pub fn new(machine: &Machine, routing: &Routing, requests: &[f64]) -> Self {
        let mut loads = Self::idle(machine);
        loads.set(machine, routing, requests);
        loads
    }

    pub(super) fn idle(machine: &Machine) -> Self {
        let [misses, written, own_misses] = [(); 3].map(|()| vec![0.0; machine.nodes.len()]);
        Self { work: vec![0.0; count(machine)], misses, written, own_misses }
    }

    /// In place of earlier loads of the same routing.
    pub(super) fn set(&mut self, machine: &Machine, routing: &Routing, requests: &[f64]) {
        routing.stations.iter().for_each(|&station| self.work[station] = 0.0);
        [&mut self.misses, &mut self.written, &mut self.own_misses]
            .into_iter()
            .for_each(|sums| sums.fill(0.0));
        for (pair, [misses, stores]) in routing.pairs.iter().zip(routing.requests_by_pair(requests)) {
            for Visit { station, work } in &routing.visits[pair.visits.clone()] {
                self.work[*station] += misses * work[0] + stores * work[1];
            }
            self.misses[pair.home] += misses;
            self.written[pair.home] += stores * writes(machine, pair.from, pair.home);
            if !machine.crosses_sockets(pair.from, pair.home) {
                self.own_misses[machine.nodes[pair.home].package] += misses;
            }
        }
        let probe_bytes = machine.spec.interconnect.probe_bytes * self.misses.iter().sum::<f64>();
        self.work[probed(machine)].iter_mut().for_each(|work| *work += probe_bytes);
    }

    /// What really passes a controller or a link.
    pub(super) fn bytes(&self, station: usize) -> f64 {
        self.misses
            .get(station)
            .map_or(self.work[station], |misses| LINE_BYTES * (misses + self.written[station]))
    }

    /// The share of a station that snoops take, if the requests are made in so long a time.
    #[inline]
    pub(super) fn snooping(&self, machine: &Machine, station: usize, span_ns: f64) -> f64 {
        let (spec, link) =
            (&machine.spec.interconnect, machine.links.get(station.wrapping_sub(machine.nodes.len())));
        link.filter(|link| machine.crosses_sockets(link.from, link.to)).map_or(0.0, |link| {
            let bytes = spec.snoop_bytes * self.own_misses[machine.nodes[link.from].package];
            (bytes / span_ns / link.bandwidth_gbps).min(spec.snoop_pct / 100.0)
        })
    }

    /// By controller and link: the bytes of plain reads that would keep it as busy. A link is as busy as its wire or its
    /// trackers, and has only the room that snoops leave.
    pub fn as_reads(&self, machine: &Machine, span_ns: f64) -> Vec<f64> {
        let (nodes, links) = (machine.nodes.len(), machine.links.len());
        let of_link = |wire: usize| match self.work[wire] {
            0.0 => 0.0,
            work => (work / (1.0 - self.snooping(machine, wire, span_ns))).max(self.work[wire + links]),
        };
        self.work[..nodes].iter().copied().chain((nodes..nodes + links).map(of_link)).collect()
    }
}
