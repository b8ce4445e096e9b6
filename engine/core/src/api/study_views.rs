//! What the request `study` asks for, and what it answers. Each kind belongs to one lab.

use super::coherence_views::Search;
use super::paging_views::LevelCost;
use super::persistence_views::CrashSearch;
use super::vm_views::{ApplicationView, SeedRow};
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum StudyKind {
    FaultCurves,
    Threads,
    Tradeoff,
    FindBug,
    Period,
    Sockets,
    WorkingSet,
    Seeds,
    CoLocation,
    Distance,
    MissCurves,
    Mixes,
    Recovery,
    FindCrash,
}

/// Many runs around one variant, as it starts. `method` says in a sentence what was run.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Study {
    /// Faults over frames, a curve for each policy. `here` is the variant's own frame count.
    FaultCurves {
        method: String,
        curves: Vec<Curve>,
        here: u32,
        pages: u32,
    },
    /// Gbit/s of pages over threads, a curve for plain remote memory and one for the variant's level.
    Threads {
        method: String,
        curves: Vec<Curve>,
        here: u32,
        cores: u32,
    },
    Tradeoff {
        method: String,
        levels: Vec<LevelCost>,
    },
    FindBug(Search),
    Period(Sweep),
    Sockets(Sweep),
    WorkingSet(Sweep),
    Seeds {
        method: String,
        vms: Vec<SeedRow>,
    },
    /// A row for each application: its speed beside each other one, over its speed alone.
    CoLocation {
        method: String,
        applications: Vec<ApplicationView>,
        performances: Vec<Vec<f64>>,
    },
    /// Percent of the speed on the nearest pair of nodes, over their distance; a curve for each application.
    Distance {
        method: String,
        curves: Vec<Curve>,
    },
    /// Misses per 1,000 instructions over MiB of cache.
    MissCurves {
        method: String,
        curves: Vec<Curve>,
    },
    /// Transactions a second over the percentage that update; a curve for each latency and skew.
    Mixes {
        method: String,
        curves: Vec<Curve>,
    },
    /// Seconds over the transactions before the crash.
    Recovery {
        method: String,
        curves: Vec<Curve>,
    },
    FindCrash(CrashSearch),
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Curve {
    /// Such as a policy's id, or a RAID level's.
    pub id: String,
    pub label: String,
    pub points: Vec<(f64, f64)>,
}

/// One key of the scenario takes a range of values.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Sweep {
    pub method: String,
    /// What the curves show, in a sentence.
    pub finding: String,
    /// Setting this key to a point's x gives that point's run.
    pub key: String,
    pub x: Axis,
    /// The variant's own x.
    pub here: f64,
    pub charts: Vec<SweepChart>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct SweepChart {
    pub y: Axis,
    pub curves: Vec<Curve>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Axis {
    pub label: &'static str,
    pub unit: &'static str,
    pub logarithmic: bool,
}
