//! What each operation costs. Doc comments here become the labels and help of the forms.

use super::{Flush, LineState};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// # Costs
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Costs {
    /// # Cache hit
    /// A load or store whose line is already in the socket's cache.
    #[schemars(range(min = 0.1, max = 1000), extend("x-unit" = "ns"))]
    pub hit_ns: f64,
    /// # Cache miss
    /// Fetching a cache line from global memory.
    #[schemars(range(min = 1, max = 100_000), extend("x-unit" = "ns"))]
    pub miss_ns: f64,
    /// # clflush
    /// Dropping one unchanged line from the cache. Each waits for the one before.
    #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
    pub clflush_ns: f64,
    /// # clflushopt
    /// Dropping one unchanged line in a batch, which ends with a fence.
    #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
    pub clflushopt_ns: f64,
    /// # clwb
    /// Writing one unchanged line back in a batch. The line stays in the cache.
    #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
    pub clwb_ns: f64,
    /// # Flushing an invalid line
    /// Its cost as a multiple of that of a clean line. The socket's other cores must be asked.
    #[schemars(range(min = 0, max = 100), extend("x-unit" = "×"))]
    pub invalid_factor: f64,
    /// # Flushing a modified line
    /// Its cost as a multiple of that of a clean line. It must be written to memory.
    #[schemars(range(min = 0, max = 100), extend("x-unit" = "×"))]
    pub modified_factor: f64,
    /// # Fence
    /// Waiting until earlier flushes are complete.
    #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
    pub fence_ns: f64,
    /// # Queue entry
    /// Reporting a changed line to the other sockets, or reading such a report.
    #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
    pub queue_ns: f64,
    /// # Directory round
    /// What hardware coherence adds when it must reach another socket's cache.
    #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
    pub directory_ns: f64,
    /// # Message
    /// Sending one or receiving one, whatever it holds.
    #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
    pub message_ns: f64,
    /// # Record in a message
    /// Packing one or unpacking one.
    #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
    pub record_ns: f64,
}

/// Fitted to the paper's PageRank and load test, which give no absolute costs.
impl Default for Costs {
    fn default() -> Self {
        Self {
            hit_ns: 4.0,
            miss_ns: 200.0,
            clflush_ns: 100.0,
            clflushopt_ns: 2.0,
            clwb_ns: 1.8,
            invalid_factor: 1.5,
            modified_factor: 2.5,
            fence_ns: 30.0,
            queue_ns: 2.0,
            directory_ns: 300.0,
            message_ns: 500.0,
            record_ns: 46.0,
        }
    }
}

impl Costs {
    pub fn flush_ns(&self, instruction: Flush, state: Option<LineState>) -> f64 {
        let clean_ns = match instruction {
            Flush::Clflush => self.clflush_ns,
            Flush::Clflushopt => self.clflushopt_ns,
            Flush::Clwb => self.clwb_ns,
        };
        match state {
            None => clean_ns * self.invalid_factor,
            Some(LineState::Modified) => clean_ns * self.modified_factor,
            Some(_) => clean_ns,
        }
    }
}
