//! How much of the measured latencies is waiting in a queue.

use super::observed::{Latency, Observed};

/// Latencies lie this share above their floor without any queue, unless a quiet controller shows otherwise.
const USUAL_SPREAD: f64 = 0.2;
/// A shorter wait, as a share of the floor, says only that a station is not saturated.
const TELLING_WAIT: f64 = 0.1;

/// A station's load, what requests waited there beyond the usual spread, and the least wait that tells.
pub struct Queue {
    pub load: f64,
    pub wait_ns: f64,
    telling_ns: f64,
}

impl Queue {
    pub fn is_telling(&self) -> bool {
        self.wait_ns > self.telling_ns
    }

    /// The wait, or else the longest that could have gone unnoticed.
    pub fn longest_wait_ns(&self) -> f64 {
        self.wait_ns.max(self.telling_ns)
    }
}

pub struct Waits<'a> {
    observed: &'a Observed,
    nodes: usize,
    /// Of the busiest controller.
    pub peak_load: f64,
    /// How far latencies lie above their floor at a controller with little load.
    quiet_spread_ns: Option<f64>,
}

fn spread_ns(latency: Latency) -> f64 {
    latency.mean_ns - latency.floor_ns
}

impl<'a> Waits<'a> {
    pub fn new(observed: &'a Observed, nodes: usize) -> Self {
        let peak_load = observed.loads[..nodes].iter().copied().fold(0.0, f64::max);
        let quiet = (0..nodes).filter(|&node| observed.loads[node] < peak_load / 3.0);
        let spreads = quiet.filter_map(|node| observed.latencies[node * nodes + node]).map(spread_ns);
        Self { observed, nodes, peak_load, quiet_spread_ns: spreads.reduce(f64::min) }
    }

    pub fn has_quiet_controller(&self) -> bool {
        self.quiet_spread_ns.is_some()
    }

    /// `before_ns` is what the same requests waited at an earlier station.
    pub fn queue(&self, load: f64, latency: Latency, before_ns: f64) -> Queue {
        let usual_ns = self.quiet_spread_ns.unwrap_or(USUAL_SPREAD * latency.floor_ns);
        Queue {
            load,
            wait_ns: (spread_ns(latency) - usual_ns - before_ns).max(0.0),
            telling_ns: TELLING_WAIT * latency.floor_ns,
        }
    }

    /// A controller's own wait is what its own node meets, with no link between.
    pub fn controller(&self, node: usize) -> Option<Queue> {
        Some(self.queue(self.observed.loads[node], self.observed.latencies[node * self.nodes + node]?, 0.0))
    }
}
