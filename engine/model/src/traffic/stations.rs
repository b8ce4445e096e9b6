//! What a request costs each station that it passes. `docs/explanation/model.md` gives the evidence.
//!
//! The stations are the controllers, then the links' wires, then the links' trackers, and last the awaited snoops. A
//! tracker follows a request that has left its socket until it is done. Work is counted in the bytes that a plain read would move in the same time.

use super::Client;
use crate::machine::{LINE_BYTES, Machine};

/// Bytes of plain reads per nanosecond: of the controllers, then of the links.
pub fn capacities(machine: &Machine) -> impl Iterator<Item = f64> + '_ {
    let controllers = machine.nodes.iter().map(|node| node.bandwidth_gbps);
    controllers.chain(machine.links.iter().map(|link| link.bandwidth_gbps))
}

/// Of the one station at which all sockets' misses in their own memory wait for their snoops.
pub(super) fn snoop_capacity(machine: &Machine) -> f64 {
    machine.spec.interconnect.snoop_limit_gbps.unwrap_or(f64::INFINITY)
}

/// A client's mean request. Every miss fetches its line, and a store writes it back later.
#[derive(Clone, Copy)]
pub(super) struct Request {
    node: usize,
    stores: f64,
    /// On each wire towards the home. The line comes back.
    pub outward_bytes: f64,
    pub tracked_bytes: f64,
}

impl Request {
    pub fn of(machine: &Machine, client: &Client) -> Self {
        let (link, stores) = (&machine.spec.interconnect, client.write_share);
        Self {
            node: client.node,
            stores,
            outward_bytes: link.request_bytes + stores * LINE_BYTES,
            tracked_bytes: LINE_BYTES * (1.0 + stores * (link.store_hold - 1.0)),
        }
    }

    #[inline]
    fn writes(&self, machine: &Machine, home: usize) -> f64 {
        let is_noted = machine.has_directory && machine.crosses_sockets(self.node, home);
        self.stores * if is_noted { 2.0 } else { 1.0 }
    }

    /// How many reads would keep the home's controller as busy.
    #[inline]
    pub fn controller_reads(&self, machine: &Machine, home: usize) -> f64 {
        1.0 + self.writes(machine, home) * machine.nodes[home].write_cost
    }
}

/// What the stations have to do when each client makes its number of requests.
pub struct Loads {
    /// Of all stations.
    pub work: Vec<f64>,
    /// What really passes the controllers and the links.
    pub bytes: Vec<f64>,
    /// By controller.
    pub(super) misses: Vec<f64>,
    /// By link: the snoops that its socket would send if there were room.
    snoop_bytes: Vec<f64>,
}

impl Loads {
    pub fn new(machine: &Machine, clients: &[Client], requests: &[f64]) -> Self {
        let (count, links, spec) = (machine.nodes.len(), machine.links.len(), &machine.spec.interconnect);
        let (mut work, mut bytes) = (vec![0.0; count + 2 * links + 1], vec![0.0; count + links]);
        // By sender and receiver: on the wires, and in the trackers.
        let mut between = vec![[0.0; 2]; count * count];
        let (mut own_misses, mut by_home) = (vec![0.0; count], vec![0.0; count]);
        for (client, requests) in clients.iter().zip(requests) {
            let request = Request::of(machine, client);
            for (home, share) in client.used_homes() {
                let misses = requests * share;
                by_home[home] += misses;
                work[home] += misses * LINE_BYTES * request.controller_reads(machine, home);
                bytes[home] += misses * LINE_BYTES * (1.0 + request.writes(machine, home));
                between[client.node * count + home][0] += misses * request.outward_bytes;
                let [wire, tracker] = &mut between[home * count + client.node];
                (*wire, *tracker) = (*wire + misses * LINE_BYTES, *tracker + misses * request.tracked_bytes);
                if machine.nodes[home].package == machine.nodes[client.node].package {
                    own_misses[machine.nodes[home].package] += misses;
                }
            }
        }
        work[count..count + links].fill(spec.probe_bytes * requests.iter().sum::<f64>());
        for (pair, [wire, tracker]) in between.iter().enumerate().filter(|(_, [wire, _])| *wire > 0.0) {
            for link in machine.route(pair / count, pair % count) {
                work[count + link] += wire;
                work[count + links + link] += tracker;
            }
        }
        (0..links)
            .filter(|&link| !machine.is_tracked(link))
            .for_each(|link| work[count + links + link] = 0.0);
        work[count + 2 * links] = LINE_BYTES * own_misses.iter().sum::<f64>();
        bytes[count..].copy_from_slice(&work[count..count + links]);
        let snoops = machine.links.iter().map(|link| match machine.crosses_sockets(link.from, link.to) {
            true => spec.snoop_bytes * own_misses[machine.nodes[link.from].package],
            false => 0.0,
        });
        Self { work, bytes, misses: by_home, snoop_bytes: snoops.collect() }
    }

    /// The share of a station that snoops take, if the requests are made in so long a time.
    #[inline]
    pub fn snooping(&self, machine: &Machine, station: usize, span_ns: f64) -> f64 {
        let link = station.wrapping_sub(machine.nodes.len());
        self.snoop_bytes.get(link).map_or(0.0, |bytes| {
            (bytes / span_ns / machine.links[link].bandwidth_gbps)
                .min(machine.spec.interconnect.snoop_pct / 100.0)
        })
    }

    /// By controller and link: the bytes of plain reads that would keep it as busy. A link is as busy as its wire or its
    /// trackers, and has only the room that snoops leave.
    pub fn as_reads(&self, machine: &Machine, span_ns: f64) -> Vec<f64> {
        let of_station = |station: usize| {
            let tracked =
                self.work.get(station + machine.links.len()).filter(|_| station >= machine.nodes.len());
            (self.work[station] / (1.0 - self.snooping(machine, station, span_ns)))
                .max(*tracked.unwrap_or(&0.0))
        };
        (0..self.bytes.len()).map(of_station).collect()
    }
}
