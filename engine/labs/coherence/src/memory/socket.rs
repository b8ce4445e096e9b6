//! One coherence domain: its cache, its clock and what it has done.

use super::Cache;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Counts {
    pub loads: u64,
    pub stores: u64,
    pub stale_reads: u64,
    /// Lines that came from memory.
    pub misses: u64,
    /// Lines that went to it.
    pub write_backs: u64,
    /// Instructions of all three kinds.
    pub flushes: u64,
    pub messages_out: u64,
    pub messages_in: u64,
    /// Of the socket's own time, what went to flushes, fences and queues.
    pub flushing_ns: f64,
}

#[derive(Debug, Clone)]
pub struct Socket {
    pub cache: Cache,
    pub now_ns: f64,
    /// The share of each cost that the socket's clock pays: 1/n while n operations overlap.
    pub pace: f64,
    pub counts: Counts,
}
