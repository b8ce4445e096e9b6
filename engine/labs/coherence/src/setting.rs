//! The rack and the scheme that are in force at one time.

use crate::memory::{Costs, LINE_BYTES};
use crate::schemes::Scheme;
use crate::spec::{CoherenceKeys, RuntimeSpec, Safeguards};
use numalab_base::{Problem, Result};

#[derive(Debug, Clone, Copy)]
pub struct Setting {
    pub scheme: &'static Scheme,
    pub sockets: usize,
    pub cores: u32,
    pub cache_lines: usize,
    /// A bit for each socket.
    pub stalled: u32,
    pub costs: Costs,
    pub runtime: RuntimeSpec,
    pub safeguards: Safeguards,
}

impl Setting {
    pub fn new(keys: &CoherenceKeys, scheme: &'static Scheme) -> Result<Self> {
        let CoherenceKeys { rack, costs, runtime, safeguards, .. } = keys;
        if rack.stalled.iter().any(|&socket| socket >= rack.sockets) {
            let message = format!("the sockets are numbered 0 to {}", rack.sockets - 1);
            return Err(Problem::at_key("rack.stalled", message));
        }
        Ok(Self {
            scheme,
            sockets: rack.sockets as usize,
            cores: rack.cores,
            cache_lines: (rack.cache_kib * 1024.0) as usize / LINE_BYTES,
            stalled: rack.stalled.iter().fold(0, |bits, socket| bits | 1 << socket),
            costs: *costs,
            runtime: *runtime,
            safeguards: *safeguards,
        })
    }

    pub fn period_ns(&self) -> f64 {
        1e3 * self.runtime.period_us
    }

    pub fn is_stalled(&self, socket: usize) -> bool {
        self.stalled >> socket & 1 == 1
    }

    /// How far the socket's clock is ahead of socket 0's.
    pub fn skew_ticks(&self, socket: usize) -> f64 {
        self.runtime.skew_ticks * socket as f64 / (self.sockets - 1).max(1) as f64
    }
}
