//! A request-by-request simulator of the same machine, which checks the epoch model.
//!
//! It shares no equation with it. A controller is a set of banks, each a first-come queue with
//! exponential service. A link sends one flit of each waiting message in turn, and its trackers take turns likewise.

use super::{Client, in_flight};
use crate::machine::{LINE_BYTES, Machine};
use numalab_base::Random;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

const FLIT_BYTES: f64 = 4.0;
const WIRE: usize = 0;
const TRACKERS: usize = 1;
/// A link makes up for a lull with at most so many snoops.
const SNOOP_BURST: f64 = 8.0;

#[derive(Debug, Clone, PartialEq)]
pub struct Observed {
    pub requests_per_ns: f64,
    pub latency_ns: f64,
    /// Since the start, warm-up included.
    pub issued: u64,
    pub completed: u64,
    pub in_flight: u64,
}

enum Leg {
    Wire {
        ns: f64,
    },
    /// `lane` is the link's wire, or its trackers.
    Link {
        link: usize,
        lane: usize,
        bytes: f64,
    },
    Bank {
        bank: usize,
        reads: f64,
    },
}

/// One of a thread's outstanding requests, which alternates between computing and travelling.
struct Slot {
    client: usize,
    /// Below 1 for the slot that makes up a fractional number of outstanding requests.
    duty: f64,
    legs: VecDeque<Leg>,
    issued_ns: Option<f64>,
}

struct Simulator<'a> {
    machine: &'a Machine,
    clients: &'a [Client],
    random: Random,
    slots: Vec<Slot>,
    /// Per node, its banks' indexes. Per bank, its mean service time and when it falls free.
    banks_of: Vec<std::ops::Range<usize>>,
    banks: Vec<(f64, f64)>,
    link_free_ns: Vec<[f64; 2]>,
    /// Per link, when it may send its next snoop.
    snoop_ns: Vec<f64>,
    in_flight: Vec<f64>,
}

/// Runs until `requests` have completed after a warm-up of a fifth as many.
pub fn simulate(machine: &Machine, clients: &[Client], requests: u64, seed: u64) -> Observed {
    let mut simulator = Simulator::new(machine, clients, seed);
    // Times are never negative, so their bits sort as they do.
    let mut agenda: BinaryHeap<_> = (0..simulator.slots.len()).map(|slot| Reverse((0u64, slot))).collect();
    let warm_up = requests / 5;
    let (mut issued, mut completed, mut latency_sum, mut start_ns, mut now) = (0, 0, 0.0, 0.0, 0.0);
    while completed < warm_up + requests
        && let Some(Reverse((time, slot))) = agenda.pop()
    {
        now = f64::from_bits(time);
        let next = match simulator.slots[slot].issued_ns {
            None => {
                issued += 1;
                simulator.issue(slot, now)
            }
            Some(issued_ns) => simulator.travel(slot, now).unwrap_or_else(|| {
                completed += 1;
                if completed <= warm_up {
                    start_ns = now;
                } else {
                    latency_sum += now - issued_ns;
                }
                now + simulator.rest(slot, now - issued_ns)
            }),
        };
        agenda.push(Reverse((next.to_bits(), slot)));
    }
    Observed {
        requests_per_ns: requests as f64 / (now - start_ns),
        latency_ns: latency_sum / requests as f64,
        issued,
        completed,
        in_flight: simulator.slots.iter().filter(|slot| slot.issued_ns.is_some()).count() as u64,
    }
}

impl<'a> Simulator<'a> {
    fn new(machine: &'a Machine, clients: &'a [Client], seed: u64) -> Self {
        let (mut slots, mut banks, mut banks_of) = (Vec::new(), Vec::new(), Vec::new());
        let in_flight = in_flight(machine, clients);
        for (index, most) in in_flight.iter().enumerate() {
            let duties = (0..most.ceil() as u32).map(|slot| (most - f64::from(slot)).min(1.0));
            slots.extend(duties.map(|duty| Slot {
                client: index,
                duty,
                legs: VecDeque::new(),
                issued_ns: None,
            }));
        }
        for node in &machine.nodes {
            let line_ns = LINE_BYTES / node.bandwidth_gbps;
            let count = (node.service_ns / line_ns).round();
            banks_of.push(banks.len()..banks.len() + count as usize);
            banks.resize(banks.len() + count as usize, (count * line_ns, 0.0));
        }
        // Awaited snoops queue like the requests at one more bank.
        banks.extend(machine.spec.interconnect.snoop_limit_gbps.map(|gbps| (LINE_BYTES / gbps, 0.0)));
        let (link_free_ns, snoop_ns) = (vec![[0.0; 2]; machine.links.len()], vec![0.0; machine.links.len()]);
        let random = Random::new(seed, "requests");
        Self { machine, clients, random, slots, banks_of, banks, link_free_ns, snoop_ns, in_flight }
    }

    fn issue(&mut self, slot: usize, now: f64) -> f64 {
        let (machine, client) = (self.machine, &self.clients[self.slots[slot].client]);
        let drawn = self.random.weighted(client.homes.iter().map(|(_, share)| share));
        let home = drawn.and_then(|at| client.homes.iter().nth(at)).map_or(client.node, |(home, _)| home);
        let (spec, is_store) = (&machine.spec.interconnect, self.random.chance(client.write_share));
        let wire = |bytes| move |link| Leg::Link { link, lane: WIRE, bytes };
        let mut bank = |reads| Leg::Bank {
            bank: self.banks_of[home].start + self.random.below(self.banks_of[home].len()),
            reads,
        };
        let legs = &mut self.slots[slot].legs;
        let held = LINE_BYTES * if is_store { spec.store_hold } else { 1.0 };
        let tracked = machine.route(home, client.node).filter(|&link| machine.is_tracked(link));
        legs.extend(tracked.map(|link| Leg::Link { link, lane: TRACKERS, bytes: held }));
        legs.extend(machine.route(client.node, home).map(wire(spec.request_bytes)));
        legs.extend((0..machine.links.len()).filter(|_| spec.probe_bytes > 0.0).map(wire(spec.probe_bytes)));
        legs.push_back(bank(1.0));
        legs.extend(machine.route(home, client.node).map(wire(LINE_BYTES)));
        if is_store {
            legs.extend(machine.route(client.node, home).map(wire(LINE_BYTES)));
            legs.push_back(bank(machine.nodes[home].write_cost));
            let is_noted = machine.has_directory && machine.crosses_sockets(client.node, home);
            legs.extend(is_noted.then(|| bank(machine.nodes[home].write_cost)));
        }
        let is_in_own_socket = machine.nodes[home].package == machine.nodes[client.node].package;
        if is_in_own_socket && spec.snoop_limit_gbps.is_some() {
            legs.push_back(Leg::Bank { bank: self.banks.len() - 1, reads: 1.0 });
        }
        let serving_ns = legs.iter().map(|leg| match leg {
            Leg::Link { link, bytes, .. } => bytes / machine.links[*link].bandwidth_gbps,
            Leg::Bank { bank, reads } => reads * self.banks[*bank].0,
            Leg::Wire { .. } => 0.0,
        });
        legs.push_back(Leg::Wire {
            ns: (machine.idle_ns(client.node, home) - serving_ns.sum::<f64>()).max(0.0),
        });
        if is_in_own_socket {
            self.snoop(machine.nodes[home].package, now);
        }
        self.slots[slot].issued_ns = Some(now);
        now
    }

    /// Nobody waits for the answer, and a link that has sent its share drops the snoop.
    fn snoop(&mut self, package: usize, now: f64) {
        let (machine, spec) = (self.machine, &self.machine.spec.interconnect);
        for (at, link) in machine.links.iter().enumerate() {
            let leaves =
                machine.nodes[link.from].package == package && machine.crosses_sockets(link.from, link.to);
            if leaves && spec.snoop_pct > 0.0 && self.snoop_ns[at] <= now {
                let sending_ns = spec.snoop_bytes / link.bandwidth_gbps;
                let spacing_ns = 100.0 * sending_ns / spec.snoop_pct;
                self.snoop_ns[at] = self.snoop_ns[at].max(now - SNOOP_BURST * spacing_ns) + spacing_ns;
                self.link_free_ns[at][WIRE] = self.link_free_ns[at][WIRE].max(now) + sending_ns;
            }
        }
    }

    /// When the request's next move ends; none once it has arrived.
    fn travel(&mut self, slot: usize, now: f64) -> Option<f64> {
        let legs = &mut self.slots[slot].legs;
        Some(match legs.pop_front()? {
            Leg::Wire { ns } => now + ns,
            Leg::Bank { bank, reads } => {
                let (service_ns, free_ns) = &mut self.banks[bank];
                *free_ns = free_ns.max(now) + self.random.exponential(reads * *service_ns);
                *free_ns
            }
            Leg::Link { link, lane, bytes } => {
                if bytes > FLIT_BYTES {
                    legs.push_front(Leg::Link { link, lane, bytes: bytes - FLIT_BYTES });
                }
                let free_ns = &mut self.link_free_ns[link][lane];
                *free_ns = free_ns.max(now) + bytes.min(FLIT_BYTES) / self.machine.links[link].bandwidth_gbps;
                *free_ns
            }
        })
    }

    fn rest(&mut self, slot: usize, latency_ns: f64) -> f64 {
        let slot = &mut self.slots[slot];
        slot.issued_ns = None;
        let client = &self.clients[slot.client];
        let compute_ns = self.random.exponential(client.compute_ns * self.in_flight[slot.client]);
        compute_ns + (compute_ns + latency_ns) * (1.0 / slot.duty - 1.0)
    }
}
