//! The closed queueing network, solved to its fixed point by Bard–Schweitzer iteration.
//!
//! The unknown of each station is its slowdown ρ/(1−ρ): a visit
//! waits that many times its own service time. `docs/explanation/model.md` has the equations.

use super::routing::Pair;
use super::stations::{self, Loads, Visit, capacities};
use super::teamwork::Team;
use super::{Client, Routing, in_flight};
use crate::machine::{LINE_BYTES, Machine};
use numalab_base::ratio;
use std::rc::Rc;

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
    pub routing: Rc<Routing>,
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
        let backlog = vec![0.0; machine.nodes.len() + machine.links.len()];
        Self { slowdown: vec![0.0; stations::count(machine)], backlog }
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
        self.solve_routed(machine, Rc::new(Routing::new(machine, clients)), clients, &[], span_ns)
    }

    /// `routing` is that of these clients, or of others with the same nodes, homes and stores.
    pub fn solve_routed(
        &mut self,
        machine: &Machine,
        routing: Rc<Routing>,
        clients: &[Client],
        teams: &[Team],
        span_ns: f64,
    ) -> Solution {
        let copy_load = |(&bytes, capacity): (&f64, f64)| match bytes {
            0.0 => 0.0,
            bytes => (bytes / span_ns / capacity).min(COPY_SHARE),
        };
        let mut solution = Solution {
            copy_load: self.backlog.iter().zip(capacities(machine)).map(copy_load).collect(),
            idle_ns: routing.means(|pair| [machine.idle_ns(pair.from, pair.home), 0.0]),
            in_flight: in_flight(machine, clients),
            undisturbed: vec![1.0; clients.len()],
            routing,
            ..Solution::default()
        };
        let (loads, excess) = self.iterate(machine, clients, teams, &mut solution);
        for (at, client) in clients.iter().enumerate() {
            // What the iteration leaves above capacity becomes waiting time.
            solution.latency_ns[at] +=
                (excess - 1.0) * (solution.latency_ns[at] + client.compute_ns * solution.in_flight[at]);
            solution.rates[at] /= excess;
        }
        solution.wait_ns = self.waits(machine, &solution.routing, &loads);
        solution
    }

    /// Gives the loads at the fixed point, and the most that any station is asked for over what it has.
    fn iterate(
        &mut self,
        machine: &Machine,
        clients: &[Client],
        teams: &[Team],
        solution: &mut Solution,
    ) -> (Loads, f64) {
        let routing = solution.routing.clone();
        let constants = Vec::from_iter(routing.stations.iter().map(|&station| Station {
            index: station,
            share_per_byte: 1.0 / stations::capacity(machine, station),
            ns_per_byte: stations::ns_per_byte(machine, station),
            copy_load: solution.copy_load.get(station).copied().unwrap_or(0.0),
        }));
        // A request never queues behind itself.
        let population: f64 =
            clients.iter().zip(&solution.in_flight).map(|(client, own)| own * client.active).sum();
        let others = 1.0 - 1.0 / population.max(1.0);
        let (mut loads, mut excess, mut wait_per_byte) =
            (Loads::idle(machine), 1f64, vec![0.0; self.slowdown.len()]);
        for _ in 0..MAX_ITERATIONS {
            for station in &constants {
                wait_per_byte[station.index] = station.ns_per_byte * self.slowdown[station.index];
            }
            respond(machine, &wait_per_byte, clients, solution);
            teams.iter().for_each(|team| team.hold_back(clients, solution));
            loads.set(machine, &routing, &solution.rates);
            let mut change = 0f64;
            excess = 1.0;
            for station in &constants {
                let slowdown = &mut self.slowdown[station.index];
                let taken = station.copy_load + loads.snooping(machine, station.index, 1.0);
                let asked = loads.work[station.index] * station.share_per_byte;
                let seen = others * asked + taken;
                change = change.max((seen - *slowdown / (1.0 + *slowdown)).abs());
                excess = excess.max(asked / (1.0 - taken));
                *slowdown = seen * (1.0 + *slowdown);
            }
            if change < TOLERANCE {
                break;
            }
        }
        (loads, excess)
    }

    /// By controller and link. A read waits on a link's wire, and for its trackers.
    fn waits(&self, machine: &Machine, routing: &Routing, loads: &Loads) -> Vec<f64> {
        let (nodes, links) = (machine.nodes.len(), machine.links.len());
        let mut wait_ns = vec![0.0; nodes + links];
        for &station in routing.stations.iter().filter(|&&station| station < nodes + 2 * links) {
            let mean_work = loads.misses.get(station).and_then(|&misses| ratio(loads.work[station], misses));
            wait_ns[if station < nodes + links { station } else { station - links }] += mean_work
                .unwrap_or(LINE_BYTES)
                * stations::ns_per_byte(machine, station)
                * self.slowdown[station];
        }
        wait_ns
    }
}

/// What stays the same of a visited station during one solution.
struct Station {
    index: usize,
    share_per_byte: f64,
    ns_per_byte: f64,
    copy_load: f64,
}

/// The latency that each client meets at these waits, and the rate that it allows.
fn respond(machine: &Machine, wait_per_byte: &[f64], clients: &[Client], solution: &mut Solution) {
    let Solution { routing, rates, latency_ns, idle_ns, in_flight, .. } = solution;
    let probes_ns =
        machine.spec.interconnect.probe_bytes * wait_per_byte[stations::probed(machine)].iter().sum::<f64>();
    *latency_ns = routing.means(|Pair { visits, .. }| {
        routing.visits[visits.clone()].iter().fold(
            [probes_ns, 0.0],
            |[all, stores], Visit { station, work }| {
                [all + work[0] * wait_per_byte[*station], stores + work[1] * wait_per_byte[*station]]
            },
        )
    });
    latency_ns.iter_mut().zip(idle_ns).for_each(|(latency, idle)| *latency += *idle);
    rates.clear();
    rates.extend(clients.iter().zip(latency_ns).zip(in_flight).map(|((client, latency), overlap)| {
        match client.active > 0.0 {
            true => client.active * *overlap / (client.compute_ns * *overlap + *latency),
            false => 0.0,
        }
    }));
}
