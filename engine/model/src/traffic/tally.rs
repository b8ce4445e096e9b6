//! Sums of traffic over a stretch of time. Every field adds up, so frames merge without error.

use super::network::Solution;
use super::routing::Pair;
use super::stations::{Loads, capacities};
use super::{Routing, imbalance_pct};
use crate::machine::Machine;
use numalab_base::ratio;

#[derive(Debug, Clone)]
pub struct Tally {
    pub time_s: f64,
    pub requests: f64,
    pub local_requests: f64,
    pub writes: f64,
    /// Summed over requests.
    pub latency_ns: f64,
    /// Controllers, then links.
    pub stations: Vec<StationTally>,
}

#[derive(Debug, Clone, Default)]
pub struct StationTally {
    /// Requests served, or those whose line crossed the link.
    pub requests: f64,
    pub bytes: f64,
    pub busy_s: f64,
    /// Summed over `requests`.
    pub wait_ns: f64,
}

impl Tally {
    pub fn new(machine: &Machine) -> Self {
        let stations = vec![StationTally::default(); machine.nodes.len() + machine.links.len()];
        Self { time_s: 0.0, requests: 0.0, local_requests: 0.0, writes: 0.0, latency_ns: 0.0, stations }
    }

    /// Counts who asked whom, with no claim about time or load. Returns the lines that each station
    /// passed and adds the requests to `matrix` (asking node by serving node).
    pub fn count(
        &mut self,
        machine: &Machine,
        routing: &Routing,
        requests: &[f64],
        matrix: &mut [f64],
    ) -> Vec<f64> {
        let count = machine.nodes.len();
        let mut passed = vec![0.0; self.stations.len()];
        for (&Pair { from, home, .. }, [all, stores]) in
            routing.pairs.iter().zip(routing.requests_by_pair(requests))
        {
            self.writes += stores;
            self.local_requests += if from == home { all } else { 0.0 };
            matrix[from * count + home] += all;
            passed[home] += all;
            machine.route(from, home).for_each(|link| passed[count + link] += stores);
            machine.route(home, from).for_each(|link| passed[count + link] += all);
        }
        self.requests += passed[..count].iter().sum::<f64>();
        self.stations.iter_mut().zip(&passed).for_each(|(station, passed)| station.requests += passed);
        passed
    }

    /// Adds what the `requests` waited, given the lines that [`Self::count`] found each station to pass.
    pub fn add_waits(&mut self, solution: &Solution, requests: &[f64], passed: &[f64]) {
        self.latency_ns +=
            requests.iter().zip(&solution.latency_ns).map(|(count, ns)| count * ns).sum::<f64>();
        for ((station, passed), wait_ns) in self.stations.iter_mut().zip(passed).zip(&solution.wait_ns) {
            station.wait_ns += passed * wait_ns;
        }
    }

    /// Adds the load of the `requests` and of the page copies that ran beside them for `span_s`.
    pub fn add_load(&mut self, machine: &Machine, solution: &Solution, requests: &[f64], span_s: f64) {
        let loads = Loads::new(machine, &solution.routing, requests);
        let as_reads = loads.as_reads(machine, span_s * 1e9);
        for (index, (station, capacity)) in self.stations.iter_mut().zip(capacities(machine)).enumerate() {
            let copied = solution.copy_load[index] * capacity * span_s * 1e9;
            if as_reads[index] + copied > 0.0 {
                station.bytes += loads.bytes(index) + copied;
                station.busy_s += ((as_reads[index] + copied) / capacity / 1e9).min(span_s);
            }
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.time_s += other.time_s;
        self.requests += other.requests;
        self.local_requests += other.local_requests;
        self.writes += other.writes;
        self.latency_ns += other.latency_ns;
        for (station, other) in self.stations.iter_mut().zip(&other.stations) {
            station.requests += other.requests;
            station.bytes += other.bytes;
            station.busy_s += other.busy_s;
            station.wait_ns += other.wait_ns;
        }
    }

    pub fn local_pct(&self) -> Option<f64> {
        ratio(100.0 * self.local_requests, self.requests)
    }

    pub fn mean_latency_ns(&self) -> Option<f64> {
        ratio(self.latency_ns, self.requests)
    }

    pub fn controller_imbalance_pct(&self, machine: &Machine) -> Option<f64> {
        imbalance_pct(machine.memory_nodes().map(|node| self.stations[node].requests))
    }

    pub fn link_usage_pct(&self, machine: &Machine) -> Option<f64> {
        ratio(100.0 * self.link_busy_s(machine).sum::<f64>(), self.time_s * machine.links.len() as f64)
    }

    /// Idle links are all equally idle, so they count as balanced.
    pub fn link_imbalance_pct(&self, machine: &Machine) -> Option<f64> {
        (!machine.links.is_empty()).then(|| imbalance_pct(self.link_busy_s(machine)).unwrap_or(0.0))
    }

    fn link_busy_s(&self, machine: &Machine) -> impl Iterator<Item = f64> + Clone + '_ {
        self.stations[machine.nodes.len()..].iter().map(|link| link.busy_s)
    }
}

impl StationTally {
    /// The figures that the stage shows of a controller or a link, by their names in a frame.
    pub fn load(&self, time_s: f64) -> [(&'static str, Option<f64>); 3] {
        [
            ("busy_pct", ratio(100.0 * self.busy_s, time_s)),
            ("wait_ns", ratio(self.wait_ns, self.requests).or(Some(0.0))),
            ("bandwidth_gbps", ratio(self.bytes / 1e9, time_s)),
        ]
    }
}
