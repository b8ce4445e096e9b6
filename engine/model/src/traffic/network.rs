//! The closed queueing network, solved to its fixed point by Bard–Schweitzer iteration.
//!
//! The unknown of each station is its slowdown ρ/(1−ρ): a visit
//! waits that many times its own service time. `docs/explanation/model.md` has the equations.

use super::stations::{Loads, Request, capacities, snoop_capacity};
use super::teamwork::Team;
use super::{Client, in_flight};
use crate::machine::{LINE_BYTES, Machine};
use numalab_base::ratio;

const MAX_ITERATIONS: usize = 400;
/// Stop once no station's wait moves by this share of itself plus one service time.
const TOLERANCE: f64 = 1e-4;
/// Page copies take at most this share of any station; the rest of them wait for the next epoch.
pub const COPY_SHARE: f64 = 0.5;

/// Keeps the last solution, from which the next one is found in a few steps.
#[derive(Debug, Clone)]
pub struct Network {
    slowdown: Vec<f64>,
    /// Bytes that each controller and link has yet to carry for page copies.
    backlog: Vec<f64>,
}

#[derive(Debug, Clone, Default)]
pub struct Solution {
    /// Per client, requests per nanosecond.
    pub rates: Vec<f64>,
    pub latency_ns: Vec<f64>,
    /// Per client, the requests that each of its threads overlaps.
    pub in_flight: Vec<f64>,
    /// Per client, the share of its active time in which it does not wait for its team.
    pub undisturbed: Vec<f64>,
    /// The part of the latency that is distance rather than queueing.
    pub idle_ns: Vec<f64>,
    /// Per controller and link, the share of its capacity that page copies take.
    pub copy_load: Vec<f64>,
    /// Per controller and link, how long a request waits there. At a link, that is the wait of a read.
    pub wait_ns: Vec<f64>,
}

impl Solution {
    /// Lets clients of one thread each stand still for so long a request. All do so at once, so no queue gets shorter.
    pub fn pause(&mut self, ns_per_request: f64) {
        for (rate, undisturbed) in self.rates.iter_mut().zip(&mut self.undisturbed) {
            let running = 1.0 / (1.0 + *rate * ns_per_request);
            (*rate, *undisturbed) = (*rate * running, *undisturbed * running);
        }
    }
}

impl Network {
    pub fn new(machine: &Machine) -> Self {
        let stations = machine.nodes.len() + machine.links.len();
        Self { slowdown: vec![0.0; stations + machine.links.len() + 1], backlog: vec![0.0; stations] }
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
        self.solve_teams(machine, clients, &[], span_ns)
    }

    pub fn solve_teams(
        &mut self,
        machine: &Machine,
        clients: &[Client],
        teams: &[Team],
        span_ns: f64,
    ) -> Solution {
        let trackers = machine.links.iter().map(|link| link.bandwidth_gbps);
        let capacity: Vec<f64> =
            capacities(machine).chain(trackers).chain([snoop_capacity(machine)]).collect();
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
            in_flight: in_flight(machine, clients),
            undisturbed: vec![1.0; clients.len()],
            ..Solution::default()
        };
        // A request never queues behind itself.
        let population: f64 =
            clients.iter().zip(&solution.in_flight).map(|(client, own)| own * client.active).sum();
        let others = 1.0 - 1.0 / population.max(1.0);
        let (mut excess, mut last_loads) = (1f64, None);
        for _ in 0..MAX_ITERATIONS {
            self.respond(machine, clients, &mut solution);
            teams.iter().for_each(|team| team.hold_back(clients, &mut solution));
            let (loads, mut change) = (Loads::new(machine, clients, &solution.rates), 0f64);
            excess = 1.0;
            for (station, slowdown) in self.slowdown.iter_mut().enumerate() {
                let taken =
                    solution.copy_load.get(station).unwrap_or(&0.0) + loads.snooping(machine, station, 1.0);
                let asked = loads.work[station] / capacity[station];
                let seen = others * asked + taken;
                change = change.max((seen - *slowdown / (1.0 + *slowdown)).abs());
                excess = excess.max(asked / (1.0 - taken));
                *slowdown = seen * (1.0 + *slowdown);
            }
            last_loads = Some(loads);
            if change < TOLERANCE {
                break;
            }
        }
        for (at, client) in clients.iter().enumerate() {
            // What the iteration leaves above capacity becomes waiting time.
            solution.latency_ns[at] +=
                (excess - 1.0) * (solution.latency_ns[at] + client.compute_ns * solution.in_flight[at]);
            solution.rates[at] /= excess;
        }
        let reads = |node: usize| {
            last_loads.as_ref().and_then(|loads| ratio(loads.work[node], LINE_BYTES * loads.misses[node]))
        };
        let controllers = machine
            .nodes
            .iter()
            .enumerate()
            .map(|(at, node)| node.service_ns * reads(at).unwrap_or(1.0) * self.slowdown[at]);
        let links = (0..machine.links.len())
            .map(|link| LINE_BYTES * self.waits_per_byte(machine, link).iter().sum::<f64>());
        solution.wait_ns = controllers.chain(links).collect();
        solution
    }

    /// On the link's wire, and for its trackers.
    fn waits_per_byte(&self, machine: &Machine, link: usize) -> [f64; 2] {
        let wire = machine.nodes.len() + link;
        [wire, wire + machine.links.len()]
            .map(|station| self.slowdown[station] / machine.links[link].bandwidth_gbps)
    }

    /// The latency that each client meets under the current slowdowns, and the rate that it allows.
    fn respond(&self, machine: &Machine, clients: &[Client], solution: &mut Solution) {
        let count = machine.nodes.len();
        let waits = Vec::from_iter((0..machine.links.len()).map(|link| self.waits_per_byte(machine, link)));
        let probes_ns =
            machine.spec.interconnect.probe_bytes * waits.iter().map(|[wire, _]| wire).sum::<f64>();
        let snoop_ns = self.slowdown[self.slowdown.len() - 1] * LINE_BYTES / snoop_capacity(machine);
        // Few pairs of a large machine are in use, so each is summed when it is first needed.
        let mut per_byte = vec![None; count * count];
        let mut on_route = |from: usize, to: usize| {
            *per_byte[from * count + to].get_or_insert_with(|| {
                let mut sums = [0.0; 2];
                for link in machine.route(from, to) {
                    sums = [sums[0] + waits[link][0], sums[1] + waits[link][1]];
                }
                sums
            })
        };
        solution.rates.clear();
        solution.latency_ns.clear();
        for (at, client) in clients.iter().enumerate() {
            let request = Request::of(machine, client);
            let mut latency = solution.idle_ns[at] + probes_ns;
            for (home, share) in client.used_homes() {
                let ([out, _], [back, tracker]) = (on_route(client.node, home), on_route(home, client.node));
                let links = request.outward_bytes * out + LINE_BYTES * back + request.tracked_bytes * tracker;
                let service_ns = machine.nodes[home].service_ns * request.controller_reads(machine, home);
                latency += share * (links + service_ns * self.slowdown[home]);
                if snoop_ns > 0.0 && machine.nodes[home].package == machine.nodes[client.node].package {
                    latency += share * snoop_ns;
                }
            }
            solution.latency_ns.push(latency);
            let running = client.active > 0.0;
            solution.rates.push(if running {
                client.active / (client.compute_ns + latency / solution.in_flight[at])
            } else {
                0.0
            });
        }
    }
}
