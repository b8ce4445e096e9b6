//! What the paper leaves open.

use numalab_lab::ParameterInfo;

pub const THRESHOLD: ParameterInfo = ParameterInfo::number(
    "threshold_pct",
    "Slowdown threshold",
    [0.1, 10.0, 1000.0],
    "%",
    "The mapper tries to move a VM that does this much worse than when it runs alone.",
);
pub const INTERVAL: ParameterInfo = ParameterInfo::number(
    "interval_s",
    "Decision interval",
    [0.01, 3.0, 3600.0],
    "s",
    "How often the mapper reads the VMs' performance counters.",
);
pub const MOST_MOVES: ParameterInfo = ParameterInfo::number(
    "most_moves",
    "Most VMs moved at once",
    [0.0, 3.0, 6.0],
    "VMs",
    "How many other VMs may be moved for the sake of one.",
);
pub const KEPT_MEMORY: ParameterInfo = ParameterInfo::number(
    "kept_gib_per_core",
    "Memory kept for small VMs",
    [0.0, 4.0, 1024.0],
    "GiB per core",
    "A memory-hungry VM must leave this much for each free core of a node, so that small VMs can still use those cores.",
);
pub const SENSITIVE_SHARE: ParameterInfo = ParameterInfo::number(
    "sensitive_share_pct",
    "Extra for sensitive VMs",
    [0.0, 50.0, 100.0],
    "%",
    "The share of the kept memory that a VM may still take if remote memory slows it badly.",
);
pub const LEAST_BENEFIT: ParameterInfo = ParameterInfo::number(
    "least_benefit",
    "Least benefit",
    [1.0, 2.0, 11.0],
    "",
    "A VM gets a node, socket or server of its own only if its class has at least this score in the benefit matrix.",
);
pub const LEARNING: ParameterInfo = ParameterInfo::number(
    "learning_pct",
    "Learning rate",
    [0.0, 30.0, 100.0],
    "%",
    "How strongly the result of the latest move changes the scores in the benefit matrix.",
);
pub const COPY_RATE: ParameterInfo = ParameterInfo::number(
    "copy_gbps",
    "Copy rate",
    [0.01, 4.0, 1000.0],
    "GB/s",
    "How fast memory is copied, for all VMs together. A copy also takes at most half of any link or controller.",
);

pub const COPYING: &[ParameterInfo] =
    &[THRESHOLD, INTERVAL, MOST_MOVES, KEPT_MEMORY, SENSITIVE_SHARE, LEAST_BENEFIT, LEARNING, COPY_RATE];
pub const PINNING: &[ParameterInfo] = COPYING.split_at(COPYING.len() - 1).0;
