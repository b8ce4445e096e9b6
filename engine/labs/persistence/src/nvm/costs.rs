//! What work costs, and how much of it has been done.

use numalab_base::table;
use serde::Serialize;

table! {
    /// # Costs
    /// Processor time, the same for all engines. The device's latency comes on top.
    #[derive(Copy)]
    #[schemars(rename = "PersistenceCosts")]
    Costs {
        /// # A transaction
        /// What it costs apart from storage.
        #[schemars(range(min = 1, max = 100_000), extend("x-unit" = "ns"))]
        transaction_ns: f64 = 1000.0,
        /// # Touching a line
        /// Reading or writing one cache line that is in the cache.
        #[schemars(range(min = 0, max = 100), extend("x-unit" = "ns"))]
        line_ns: f64 = 1.0,
        /// # Flushing a line
        /// Issuing one flush instruction.
        #[schemars(range(min = 0, max = 1000), extend("x-unit" = "ns"))]
        flush_ns: f64 = 5.0,
        /// # A fence
        /// It also waits for the device, if a flush is under way.
        #[schemars(range(min = 0, max = 1000), extend("x-unit" = "ns"))]
        fence_ns: f64 = 10.0,
        /// # Allocator: a block
        /// Getting a block of the device from the memory allocator.
        #[schemars(range(min = 0, max = 10_000), extend("x-unit" = "ns"))]
        allocate_ns: f64 = 50.0,
        /// # File system: a call
        /// The fixed cost of one read or write of a file.
        #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
        call_ns: f64 = 1500.0,
        /// # File system: writing 1 KiB
        /// What a write to a file costs for each KiB, beyond the call.
        #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
        write_kib_ns: f64 = 5500.0,
        /// # File system: a sync
        /// The fixed cost of making a file durable.
        #[schemars(range(min = 0, max = 10_000_000), extend("x-unit" = "ns"))]
        sync_ns: f64 = 25_000.0,
    }
}

/// The device as the CPU meets it.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
pub struct Reach {
    pub device_ns: f64,
    /// What links add, and the least time in which they pass a line.
    pub links_ns: f64,
    pub least_line_ns: f64,
    /// Lines in flight during a sequential access.
    pub overlap: f64,
}

impl Reach {
    pub fn wait_ns(&self) -> f64 {
        self.device_ns + self.links_ns
    }

    pub fn stream_ns(&self) -> f64 {
        (self.wait_ns() / self.overlap).max(self.least_line_ns)
    }
}

/// Totals since the database was loaded.
#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    /// By [`super::Duty`].
    pub time_ns: [f64; 4],
    /// Lines, by [`super::Traffic`]: between CPU and cache, and between cache and device.
    pub cpu_loads: [f64; 3],
    pub cpu_stores: [f64; 3],
    pub loads: [f64; 3],
    pub stores: [f64; 3],
    pub flushes: f64,
    pub fences: f64,
    /// The time is that of the processor, plus these at the full latency, plus these at the streaming one.
    pub processor_ns: f64,
    pub waits: f64,
    pub streamed: f64,
    /// Commits asked for, and those of them that write.
    pub transactions: f64,
    pub commits: f64,
    /// Of those that write, how many the client has been told are durable.
    pub acknowledged: f64,
    /// Transactions aborted for want of room.
    pub refused: f64,
    /// The first chore that was due, and was left out for want of room.
    pub left_undone: Option<&'static str>,
}

impl Counts {
    pub fn now_ns(&self) -> f64 {
        self.time_ns.iter().sum()
    }

    pub fn touched_lines(&self) -> f64 {
        self.cpu_loads.iter().chain(&self.cpu_stores).sum()
    }

    /// The time that the same work takes on another device.
    pub fn time_at_ns(&self, reach: &Reach) -> f64 {
        self.processor_ns + self.waits * reach.wait_ns() + self.streamed * reach.stream_ns()
    }

    /// A share of the way from these counts to later ones. Transactions count once they are through.
    pub fn towards(&self, later: &Self, share: f64) -> Self {
        let one = |from: f64, to: f64| from + share * (to - from);
        let three = |from: [f64; 3], to: [f64; 3]| [0, 1, 2].map(|at| one(from[at], to[at]));
        Self {
            time_ns: [0, 1, 2, 3].map(|at| one(self.time_ns[at], later.time_ns[at])),
            cpu_loads: three(self.cpu_loads, later.cpu_loads),
            cpu_stores: three(self.cpu_stores, later.cpu_stores),
            loads: three(self.loads, later.loads),
            stores: three(self.stores, later.stores),
            flushes: one(self.flushes, later.flushes),
            fences: one(self.fences, later.fences),
            ..*self
        }
    }
}
