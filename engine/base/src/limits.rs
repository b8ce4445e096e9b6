//! The stated limits. Input beyond one is refused before any long work starts.

pub const SIMULATED_NODES: usize = 128;
pub const READ_NODES: usize = 1024;
pub const CPUS: usize = 8192;
pub const SAMPLES: u64 = if cfg!(target_arch = "wasm32") { 30_000_000 } else { 100_000_000 };
/// For a whole scenario, and for one line of any text file.
pub const TEXT_BYTES: usize = 1 << 20;
/// Of a source file that is shown beside its samples.
pub const SOURCE_BYTES: u64 = 4 << 20;
/// Of a binary or a map of generated code that is handed to the app.
pub const BINARY_BYTES: u64 = 1 << 30;
/// Of hwloc's XML, or of a listing of sysfs.
pub const MACHINE_BYTES: usize = 16 << 20;
/// Of a log of counters, or a snapshot of placement.
pub const COUNTER_BYTES: usize = 64 << 20;
/// Different counters in such a log, and their values over all its intervals.
pub const COUNTERS: usize = 4096;
pub const COUNTER_VALUES: usize = 8 << 20;
/// The commands of a pasted session.
pub const SESSION_PARTS: usize = 4096;
/// Of a tar of sysfs, unpacked.
pub const ARCHIVE_BYTES: u64 = 256 << 20;
/// Of a packed `perf.data`.
pub const UNPACKED_BYTES: u64 = 64 << 30;
/// Of a recording's threads, mappings and nodes.
pub const RECORDING_HEADER_BYTES: usize = 256 << 20;
pub const VARIANTS: usize = 16;
pub const VARIANTS_ON_STAGE: usize = 4;
pub const EPOCHS: u64 = 200_000;
pub const MODEL_PAGES: usize = 1 << 20;
/// Pairs of a page and a flow that reaches it, over all phases of a workload.
pub const PAGE_USES: usize = 1 << 23;
pub const KEY_DEPTH: usize = 12;
/// Lines of an edge list.
pub const EDGES: u64 = if cfg!(target_arch = "wasm32") { 5_000_000 } else { 20_000_000 };

/// How many items a file holds, as soon as the share read so far shows that to be well beyond `limit`.
pub fn foreseen_excess(count: u64, limit: u64, share_read: f64) -> Option<f64> {
    let (count, limit) = (count as f64, limit as f64);
    let expected = count / share_read.max(1e-9);
    (count > limit || (count >= limit / 100.0 && expected >= limit * 1.25)).then_some(expected)
}
