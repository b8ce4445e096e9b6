//! A request-by-request simulator of the same machine, which checks the epoch model.
//!
//! It shares no equation with it. A controller is a set of banks, each a first-come queue with
//! exponential service. A link sends one flit of each waiting message in turn.

use super::Client;
use crate::machine::{LINE_BYTES, Machine};
use numalab_base::Random;
use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

const FLIT_BYTES: f64 = 4.0;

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
    Wire { ns: f64 },
    Link { link: usize, bytes: f64 },
    Bank { bank: usize },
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
    link_free_ns: Vec<f64>,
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
        for (index, client) in clients.iter().enumerate() {
            let duties = (0..client.outstanding.ceil() as u32)
                .map(|slot| (client.outstanding - f64::from(slot)).min(1.0));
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
        let link_free_ns = vec![0.0; machine.links.len()];
        Self { machine, clients, random: Random::new(seed, "requests"), slots, banks_of, banks, link_free_ns }
    }

    fn issue(&mut self, slot: usize, now: f64) -> f64 {
        let (machine, client) = (self.machine, &self.clients[self.slots[slot].client]);
        let home = self.random.weighted(client.homes.iter().copied()).unwrap_or(client.node);
        let (short, probe) = (machine.spec.interconnect.request_bytes, machine.spec.interconnect.probe_bytes);
        let (out, back) =
            if self.random.chance(client.write_share) { (LINE_BYTES, short) } else { (short, LINE_BYTES) };
        let bank = self.banks_of[home].start + self.random.below(self.banks_of[home].len());
        let legs = &mut self.slots[slot].legs;
        legs.extend(machine.route(client.node, home).map(|link| Leg::Link { link, bytes: out }));
        if probe > 0.0 {
            legs.extend((0..machine.links.len()).map(|link| Leg::Link { link, bytes: probe }));
        }
        legs.push_back(Leg::Bank { bank });
        legs.extend(machine.route(home, client.node).map(|link| Leg::Link { link, bytes: back }));
        let sending_ns = legs.iter().map(|leg| match leg {
            Leg::Link { link, bytes } => bytes / machine.links[*link].bandwidth_gbps,
            _ => 0.0,
        });
        let wire_ns = machine.idle_ns(client.node, home) - sending_ns.sum::<f64>() - self.banks[bank].0;
        legs.push_back(Leg::Wire { ns: wire_ns.max(0.0) });
        self.slots[slot].issued_ns = Some(now);
        now
    }

    /// When the request's next move ends; none once it has arrived.
    fn travel(&mut self, slot: usize, now: f64) -> Option<f64> {
        let legs = &mut self.slots[slot].legs;
        Some(match legs.pop_front()? {
            Leg::Wire { ns } => now + ns,
            Leg::Bank { bank } => {
                let (service_ns, free_ns) = &mut self.banks[bank];
                *free_ns = free_ns.max(now) + self.random.exponential(*service_ns);
                *free_ns
            }
            Leg::Link { link, bytes } => {
                if bytes > FLIT_BYTES {
                    legs.push_front(Leg::Link { link, bytes: bytes - FLIT_BYTES });
                }
                let free_ns = &mut self.link_free_ns[link];
                *free_ns = free_ns.max(now) + bytes.min(FLIT_BYTES) / self.machine.links[link].bandwidth_gbps;
                *free_ns
            }
        })
    }

    fn rest(&mut self, slot: usize, latency_ns: f64) -> f64 {
        let slot = &mut self.slots[slot];
        slot.issued_ns = None;
        let client = &self.clients[slot.client];
        let compute_ns = self.random.exponential(client.compute_ns * client.outstanding);
        compute_ns + (compute_ns + latency_ns) * (1.0 / slot.duty - 1.0)
    }
}
