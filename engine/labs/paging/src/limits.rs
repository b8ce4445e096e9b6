//! The lab's stated limits. A scenario beyond one is refused before any long work starts.

/// Of a generated paging workload or of PageRank on a graph, over all threads.
pub const PAGING_REFERENCES: u64 = 60_000_000;
/// Of all the different workloads of a scenario's variants.
pub const SCENARIO_REFERENCES: u64 = 2 * PAGING_REFERENCES;
pub const PAGING_PAGES: u64 = 1 << 20;
/// Of PageRank or a sort, whose pages cannot be shortened.
pub const PROGRAM_PAGES: u64 = 1 << 15;
/// Pages times threads, since each thread has a page table.
pub const PAGE_TABLE_ENTRIES: u64 = 1 << 24;
/// The name of a page in a typed reference string.
pub const PAGE_NAME_CHARS: usize = 16;
