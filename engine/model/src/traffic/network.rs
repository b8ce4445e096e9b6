//! The closed queueing network, solved to its fixed point by Bard–Schweitzer iteration.
//!
//! Stations are the controllers, then the links. The unknown of each is its slowdown ρ/(1−ρ): a visit
//! waits that many times its own service time. `docs/model.md` has the equations.

use super::Client;
use crate::machine::{LINE_BYTES, Machine};

const MAX_ITERATIONS: usize = 400;
/// Stop once no station's wait moves by this share of itself plus one service time.
const TOLERANCE: f64 = 1e-4;
/// Page copies take at most this share of any station; the rest of them wait for the next epoch.
pub const COPY_SHARE: f64 = 0.5;

/// Keeps the last solution, from which the next one is found in a few steps.
#[derive(Debug, Clone)]
pub struct Network {
    slowdown: Vec<f64>,
    /// Bytes that each station has yet to carry for page copies.
    backlog: Vec<f64>,
}

#[derive(Debug, Clone, Default)]
pub struct Solution {
    /// Per client, requests per nanosecond.
    pub rates: Vec<f64>,
    pub latency_ns: Vec<f64>,
    /// The part of the latency that is distance rather than queueing.
    pub idle_ns: Vec<f64>,
    /// Per station, the share of its capacity that page copies take.
    pub copy_load: Vec<f64>,
    /// Per station, how long a whole line waits.
    pub wait_ns: Vec<f64>,
}

impl Network {
    pub fn new(machine: &Machine) -> Self {
        let stations = machine.nodes.len() + machine.links.len();
        Self { slowdown: vec![0.0; stations], backlog: vec![0.0; stations] }
    }

    /// Queues the traffic of copying `bytes`: read at one controller, carried, written at another.
    pub fn copy(&mut self, machine: &Machine, from: usize, to: usize, bytes: f64) {
        let links = machine.route(from, to).map(|link| machine.nodes.len() + link);
        links.chain([from, to]).for_each(|station| self.backlog[station] += bytes);
    }

    /// Takes off the backlog what `solution` carried in the time that it held.
    pub fn elapse(&mut self, machine: &Machine, solution: &Solution, elapsed_ns: f64) {
        for ((backlog, load), capacity) in
            self.backlog.iter_mut().zip(&solution.copy_load).zip(capacities(machine))
        {
            *backlog = (*backlog - load * capacity * elapsed_ns).max(0.0);
        }
    }

    pub fn solve(&mut self, machine: &Machine, clients: &[Client], span_ns: f64) -> Solution {
        let capacity: Vec<f64> = capacities(machine).collect();
        let copy_load =
            self.backlog.iter().zip(&capacity).map(|(bytes, capacity)| bytes / span_ns / capacity);
        let idle = |client: &Client| {
            client
                .homes
                .iter()
                .enumerate()
                .map(|(home, share)| share * machine.idle_ns(client.node, home))
                .sum()
        };
        let mut solution = Solution {
            copy_load: copy_load.map(|load| load.min(COPY_SHARE)).collect(),
            idle_ns: clients.iter().map(idle).collect(),
            ..Solution::default()
        };
        // A request never queues behind itself.
        let population: f64 = clients.iter().map(|client| client.outstanding * client.active).sum();
        let others = 1.0 - 1.0 / population.max(1.0);
        let mut bytes = Vec::new();
        for _ in 0..MAX_ITERATIONS {
            self.respond(machine, clients, &mut solution);
            bytes = station_bytes(machine, clients, &solution.rates);
            let mut change: f64 = 0.0;
            for (station, slowdown) in self.slowdown.iter_mut().enumerate() {
                let seen = others * bytes[station] / capacity[station] + solution.copy_load[station];
                change = change.max((seen - *slowdown / (1.0 + *slowdown)).abs());
                *slowdown = seen * (1.0 + *slowdown);
            }
            if change < TOLERANCE {
                break;
            }
        }
        let room = |station: usize| capacity[station] * (1.0 - solution.copy_load[station]);
        let excess =
            bytes.iter().enumerate().map(|(station, bytes)| bytes / room(station)).fold(1.0, f64::max);
        for (client, (rate, latency)) in
            clients.iter().zip(solution.rates.iter_mut().zip(&mut solution.latency_ns))
        {
            // What the iteration leaves above capacity becomes waiting time.
            *latency += (excess - 1.0) * (*latency + client.compute_ns * client.outstanding);
            *rate /= excess;
        }
        let service = machine.nodes.iter().map(|node| node.service_ns);
        let service = service.chain(machine.links.iter().map(|link| LINE_BYTES / link.bandwidth_gbps));
        solution.wait_ns =
            service.zip(&self.slowdown).map(|(service, slowdown)| service * slowdown).collect();
        solution
    }

    /// The latency that each client meets under the current slowdowns, and the rate that it allows.
    fn respond(&self, machine: &Machine, clients: &[Client], solution: &mut Solution) {
        let count = machine.nodes.len();
        let (request_bytes, probe_bytes) =
            (machine.spec.interconnect.request_bytes, machine.spec.interconnect.probe_bytes);
        let link_wait = |link: usize| self.slowdown[count + link] / machine.links[link].bandwidth_gbps;
        let probes_ns = probe_bytes * (0..machine.links.len()).map(link_wait).sum::<f64>();
        let per_byte: Vec<f64> = (0..count * count)
            .map(|pair| machine.route(pair / count, pair % count).map(link_wait).sum())
            .collect();
        solution.rates.clear();
        solution.latency_ns.clear();
        for (client, idle_ns) in clients.iter().zip(&solution.idle_ns) {
            let (out, back) = message_bytes(client.write_share, request_bytes);
            let mut latency = idle_ns + probes_ns;
            for (home, share) in client.used_homes() {
                let links =
                    out * per_byte[client.node * count + home] + back * per_byte[home * count + client.node];
                latency += share * (links + machine.nodes[home].service_ns * self.slowdown[home]);
            }
            solution.latency_ns.push(latency);
            let running = client.active > 0.0;
            solution.rates.push(if running {
                client.active / (client.compute_ns + latency / client.outstanding)
            } else {
                0.0
            });
        }
    }
}

/// Bytes per nanosecond that each station can carry.
pub fn capacities(machine: &Machine) -> impl Iterator<Item = f64> + '_ {
    let controllers = machine.nodes.iter().map(|node| node.bandwidth_gbps);
    controllers.chain(machine.links.iter().map(|link| link.bandwidth_gbps))
}

/// Mean bytes towards the home and back: a read fetches a line, a write delivers one.
pub fn message_bytes(write_share: f64, request_bytes: f64) -> (f64, f64) {
    let mix = |line_share: f64| line_share * LINE_BYTES + (1.0 - line_share) * request_bytes;
    (mix(write_share), mix(1.0 - write_share))
}

/// Bytes that each station carries when each client makes its number of `requests`.
pub fn station_bytes(machine: &Machine, clients: &[Client], requests: &[f64]) -> Vec<f64> {
    let count = machine.nodes.len();
    let mut between = vec![0.0; count * count];
    let mut bytes = vec![0.0; count + machine.links.len()];
    for (client, requests) in clients.iter().zip(requests) {
        let (out, back) = message_bytes(client.write_share, machine.spec.interconnect.request_bytes);
        for (home, share) in client.used_homes() {
            bytes[home] += requests * share * LINE_BYTES;
            between[client.node * count + home] += requests * share * out;
            between[home * count + client.node] += requests * share * back;
        }
    }
    let probes = machine.spec.interconnect.probe_bytes * requests.iter().sum::<f64>();
    bytes[count..].fill(probes);
    for (pair, carried) in between.iter().enumerate().filter(|(_, carried)| **carried > 0.0) {
        machine.route(pair / count, pair % count).for_each(|link| bytes[count + link] += carried);
    }
    bytes
}
