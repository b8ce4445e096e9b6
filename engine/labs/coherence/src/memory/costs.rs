//! What each operation costs. Doc comments here become the labels and help of the forms.

use super::{Flush, LineState};
use numalab_base::table;

// The defaults are fitted to the paper's PageRank and load test, which give no absolute costs.
table! {
    /// # Costs
    #[derive(Copy)]
    Costs {
        /// # Cache hit
        /// A load or store whose line is already in the socket's cache.
        #[schemars(range(min = 0.1, max = 1000), extend("x-unit" = "ns"))]
        hit_ns: f64 = 4.0,
        /// # Cache miss
        /// Fetching a cache line from global memory.
        #[schemars(range(min = 1, max = 100_000), extend("x-unit" = "ns"))]
        miss_ns: f64 = 200.0,
        /// # clflush
        /// Dropping one unchanged line from the cache. Each waits for the one before.
        #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
        clflush_ns: f64 = 100.0,
        /// # clflushopt
        /// Dropping one unchanged line in a batch, which ends with a fence.
        #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
        clflushopt_ns: f64 = 2.0,
        /// # clwb
        /// Writing one unchanged line back in a batch. The line stays in the cache.
        #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
        clwb_ns: f64 = 1.8,
        /// # Flushing an invalid line
        /// Its cost as a multiple of that of a clean line. The socket's other cores must be asked.
        #[schemars(range(min = 0, max = 100), extend("x-unit" = "×"))]
        invalid_factor: f64 = 1.5,
        /// # Flushing a modified line
        /// Its cost as a multiple of that of a clean line. It must be written to memory.
        #[schemars(range(min = 0, max = 100), extend("x-unit" = "×"))]
        modified_factor: f64 = 2.5,
        /// # Fence
        /// Waiting until earlier flushes are complete.
        #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
        fence_ns: f64 = 30.0,
        /// # Queue entry
        /// Reporting a changed line to the other sockets, or reading such a report.
        #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
        queue_ns: f64 = 2.0,
        /// # Directory round
        /// What hardware coherence adds when it must reach another socket's cache.
        #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
        directory_ns: f64 = 300.0,
        /// # Message
        /// Sending one or receiving one, whatever it holds.
        #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
        message_ns: f64 = 500.0,
        /// # Record in a message
        /// Packing one or unpacking one.
        #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
        record_ns: f64 = 46.0,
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
