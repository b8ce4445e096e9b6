//! The traffic model that all labs share: threads that wait on controllers and links.

pub mod curve;
mod homes;
pub mod network;
pub mod requests;
mod routing;
pub mod stations;
pub mod tally;
pub mod teamwork;

pub use homes::{Homes, Shares};
pub use routing::Routing;

use crate::machine::Machine;

/// A thread as the memory system sees it.
#[derive(Debug, Clone, PartialEq)]
pub struct Client {
    pub node: usize,
    /// Time that it computes for each request it makes.
    pub compute_ns: f64,
    /// How many requests it overlaps.
    pub outstanding: f64,
    /// Share of the time that it runs at all.
    pub active: f64,
    /// Share of its misses that are stores.
    pub write_share: f64,
    pub homes: Homes,
}

/// By client: the requests that each of its threads really overlaps, within what its core and its cluster allow.
pub fn in_flight(machine: &Machine, clients: &[Client]) -> Vec<f64> {
    let mut running = vec![0.0; machine.nodes.len()];
    clients.iter().for_each(|client| running[client.node] += client.active);
    let most = Vec::from_iter(
        running.iter().enumerate().map(|(node, &threads)| machine.most_in_flight(node, threads)),
    );
    clients.iter().map(|client| client.outstanding.min(most[client.node])).collect()
}

/// Population standard deviation over the mean, in percent; none when there is no load.
pub fn imbalance_pct(loads: impl Iterator<Item = f64> + Clone) -> Option<f64> {
    let count = loads.clone().count() as f64;
    let mean = loads.clone().sum::<f64>() / count;
    let variance = loads.map(|load| (load - mean) * (load - mean)).sum::<f64>() / count;
    // Rounded, so that equal loads give 0 rather than the dust of their sums.
    (mean > 0.0).then(|| (1e11 * variance.sqrt() / mean).round() / 1e9)
}
