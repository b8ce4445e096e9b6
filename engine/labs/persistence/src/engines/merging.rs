//! What the two log-structured engines share: when a memtable is full, and which runs are merged.

use crate::structures::patch::Patch;
use numalab_lab::{ParameterInfo, Parameters};

pub const MEMTABLE: ParameterInfo = ParameterInfo::number(
    "memtable_keys",
    "Memtable size",
    [1.0, 400.0, 1e6],
    "keys",
    "How many keys the table of recent changes holds before a new one is started.",
);
pub const MOST_RUNS: ParameterInfo = ParameterInfo::number(
    "most_runs",
    "Most sorted runs",
    [1.0, 4.0, 16.0],
    "",
    "Each full memtable becomes a sorted run. With more runs than this, the newer ones are merged into one.",
);

/// A run joins a compaction unless it is this many times the size of all newer ones.
const SIZE_RATIO: usize = 3;

pub fn is_full(keys: usize, parameters: &Parameters, forced: bool) -> bool {
    forced && keys > 0 || keys as f64 >= parameters.number(&MEMTABLE)
}

/// Given the runs' bytes, oldest first: from which on they are to be merged, if there are too many.
pub fn first_to_merge(sizes: &[usize], parameters: &Parameters) -> Option<usize> {
    let joins = |&run: &usize| sizes[run] <= SIZE_RATIO * sizes[run + 1..].iter().sum::<usize>();
    let most = parameters.number(&MOST_RUNS) as usize;
    (sizes.len() > most).then(|| (0..most).find(joins).unwrap_or(most - 1))
}

/// A tuple from what the memtable and then each run, newest first, hold of it. It asks no more of them than it must.
pub fn coalesce(found: impl Iterator<Item = Patch>) -> Option<Patch> {
    let mut newer: Option<Patch> = None;
    for patch in found {
        let both = match newer {
            Some(newer) => newer.over(Some(patch)),
            None => patch,
        };
        if both.is_final() {
            return Some(both).filter(Patch::is_tuple);
        }
        newer = Some(both);
    }
    None
}
