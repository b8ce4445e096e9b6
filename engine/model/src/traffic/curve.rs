//! The model's latency under rising load, with every node's CPUs reading their nearest memory.

use super::network::Network;
use super::{Client, Homes};
use crate::machine::spec::CoreSpec;
use crate::machine::{LINE_BYTES, Machine};
use serde::Serialize;

/// The requests in flight that a node may have, over those that fill its memory's bandwidth at idle latency.
const EAGERNESS: f64 = 8.0;

#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Point {
    /// Of the whole machine; a megabyte is a million bytes.
    pub bandwidth_mbps: f64,
    pub latency_ns: f64,
}

/// From an idle machine to the peak, with more points where the curve bends.
pub fn loaded_latency(machine: &Machine) -> Vec<Point> {
    // One reader stands for all of a node's cores, so one core's limit does not apply.
    let mut unlimited = machine.clone();
    unlimited.spec.cores = CoreSpec::default();
    let (machine, mut network) = (&unlimited, Network::new(machine));
    let percents = [0.1, 1.0, 2.5].into_iter().chain((1..=16).map(|step| f64::from(5 * step)));
    let percents = percents
        .chain((41..=49).map(|step| f64::from(2 * step)))
        .chain([100.0, 110.0, 125.0, 150.0, 200.0, 400.0]);
    let point = |percent: f64| {
        let clients: Vec<Client> =
            machine.cpu_nodes().map(|node| reader(machine, node, percent / 100.0)).collect();
        let solution = network.solve(machine, &clients, 1.0);
        let rate: f64 = solution.rates.iter().sum();
        let waited: f64 = solution.rates.iter().zip(&solution.latency_ns).map(|(rate, ns)| rate * ns).sum();
        Point { bandwidth_mbps: 1000.0 * LINE_BYTES * rate, latency_ns: waited / rate }
    };
    percents.map(point).collect()
}

/// It would take this share of its memory's bandwidth if nothing queued.
fn reader(machine: &Machine, node: usize, load: f64) -> Client {
    let nearest = |node| machine.nearest_memory(node);
    let home = nearest(node);
    let sharers = machine.cpu_nodes().filter(|&other| nearest(other) == home).count() as f64;
    let line_ns = sharers * LINE_BYTES / machine.nodes[home].bandwidth_gbps;
    let outstanding = EAGERNESS * machine.idle_ns(node, home) / line_ns;
    let compute_ns = line_ns * (1.0 / load - 1.0 / EAGERNESS);
    Client { node, compute_ns, outstanding, active: 1.0, write_share: 0.0, homes: Homes::on(home) }
}
