//! Carrefour's parameters. Thresholds are the article's; what it leaves open is from the authors' code.

use numalab_lab::{ParameterInfo, Parameters};

const REPLICATION: ParameterInfo =
    ParameterInfo::switch("replication", "Replication", "Copies pages that several nodes only read.");
const COLLOCATION: ParameterInfo =
    ParameterInfo::switch("collocation", "Collocation", "Moves a page to the one remote node that uses it.");
const INTERLEAVING: ParameterInfo = ParameterInfo::switch(
    "interleaving",
    "Interleaving",
    "Moves pages that several nodes read and write to lightly loaded nodes.",
);
const ACTIVITY: ParameterInfo = ParameterInfo::number(
    "min_accesses_per_us",
    "Active from",
    [0.0, 50.0, 1e5],
    "accesses/µs",
    "With fewer memory accesses than this, Carrefour does nothing.",
);
const READS: ParameterInfo = ParameterInfo::number(
    "min_read_pct",
    "Replicate from",
    [0.0, 95.0, 100.0],
    "% reads",
    "It copies pages only if at least this share of accesses are reads, because a write removes the copies.",
);
const MEMORY: ParameterInfo = ParameterInfo::number(
    "max_memory_use_pct",
    "Replicate up to",
    [0.0, 25.0, 100.0],
    "% memory use",
    "It copies no pages when more of the memory than this is in use.",
);
const IMBALANCE: ParameterInfo = ParameterInfo::number(
    "min_imbalance_pct",
    "Interleave from",
    [0.0, 35.0, 1200.0],
    "% imbalance",
    "It spreads pages only if the memory controllers' load is at least this uneven.",
);
const LOCALITY: ParameterInfo = ParameterInfo::number(
    "max_local_pct",
    "Collocate below",
    [0.0, 80.0, 100.0],
    "% local",
    "It moves pages to their users only if fewer of the accesses than this are local.",
);
const ROUND: ParameterInfo = ParameterInfo::number(
    "round_s",
    "Round",
    [0.001, 1.0, 60.0],
    "s",
    "How long it gathers samples before it acts.",
);
const PERIOD: ParameterInfo = ParameterInfo::number(
    "sample_period_cycles",
    "Sampling period",
    [4096.0, 65_528.0, 1e8],
    "cycles",
    "The time between two samples on each core. It is four times as long after a round with little to do.",
);
const TABLE: ParameterInfo = ParameterInfo::number(
    "tracked_pages",
    "Pages tracked",
    [1.0, 30_000.0, 1e7],
    "pages",
    "How many pages it keeps samples of in one round. At the slow sampling rate it keeps a third as many.",
);
const RATE: ParameterInfo = ParameterInfo::number(
    "migration_rate_mbps",
    "Migration rate",
    [1.0, 500.0, 1e5],
    "MB/s",
    "How fast it moves and copies pages. What is not done by the next round is dropped.",
);
const COLLAPSES: ParameterInfo = ParameterInfo::number(
    "collapse_limit",
    "Collapse limit",
    [1.0, 5.0, 255.0],
    "collapses",
    "Once writes have removed a page's copies this often, the page is not copied again.",
);

pub const PARAMETERS: &[ParameterInfo] = &[
    REPLICATION,
    COLLOCATION,
    INTERLEAVING,
    RATE,
    ACTIVITY,
    READS,
    MEMORY,
    IMBALANCE,
    LOCALITY,
    ROUND,
    PERIOD,
    TABLE,
    COLLAPSES,
];

#[derive(Clone, Copy)]
pub struct Tuning {
    pub replication: bool,
    pub collocation: bool,
    pub interleaving: bool,
    pub min_accesses_per_us: f64,
    pub min_read_pct: f64,
    pub max_memory_use_pct: f64,
    pub min_imbalance_pct: f64,
    pub max_local_pct: f64,
    pub round_s: f64,
    pub sample_period_cycles: f64,
    pub tracked_pages: f64,
    pub bytes_per_s: f64,
    pub collapse_limit: u8,
}

impl Tuning {
    pub fn new(parameters: &Parameters) -> Self {
        Self {
            replication: parameters.switch(&REPLICATION),
            collocation: parameters.switch(&COLLOCATION),
            interleaving: parameters.switch(&INTERLEAVING),
            min_accesses_per_us: parameters.number(&ACTIVITY),
            min_read_pct: parameters.number(&READS),
            max_memory_use_pct: parameters.number(&MEMORY),
            min_imbalance_pct: parameters.number(&IMBALANCE),
            max_local_pct: parameters.number(&LOCALITY),
            round_s: parameters.number(&ROUND),
            sample_period_cycles: parameters.number(&PERIOD),
            tracked_pages: parameters.number(&TABLE),
            bytes_per_s: parameters.number(&RATE) * 1e6,
            collapse_limit: parameters.number(&COLLAPSES) as u8,
        }
    }
}
