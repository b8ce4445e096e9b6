//! What replies carry for the persistence lab. Times are modelled; bytes and counts are the run's real ones.

use numalab_base::Span;
use numalab_lab::study::Curve;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PersistenceResult {
    /// Of typed transactions. Step `n` is on stage from second `n` on.
    pub steps: Vec<StepView>,
    pub statements: Vec<String>,
    pub crashes: Vec<CrashView>,
}

/// With the cache before it.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct DeviceView {
    pub cache_bytes: usize,
    pub capacity_bytes: usize,
    pub latency_ns: f64,
    /// The CPU reaches it across a link.
    pub is_remote: bool,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
#[ts(rename = "DeviceStep")]
pub struct StepView {
    pub kind: StepKind,
    /// None before the first, and from a crash to the end of its recovery.
    pub statement: Option<u32>,
    pub recovering: bool,
    pub text: String,
    pub why: &'static str,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "DeviceStepKind")]
pub enum StepKind {
    Store,
    Flush,
    Fence,
    LeftOut,
    Crash,
    Other,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct CrashView {
    pub time_s: f64,
    /// None if another crash cut the recovery short, or the bytes made no sense.
    pub recovery_s: Option<f64>,
    /// Whether it kept all that was acknowledged, and each other commit whole or not at all.
    pub sound: bool,
    pub text: String,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PersistenceCloseUp {
    pub device: DeviceView,
    /// Those in use.
    pub areas: Vec<AreaView>,
    /// Only for typed transactions. From the top of the picture down.
    pub structures: Vec<StructureRow>,
    pub dirty_lines: u32,
    pub flushing_lines: u32,
    /// The device in address order, as far as it has been used: for each cell, the most stores to one of its lines.
    pub wear: Span,
    pub cell_bytes: f64,
    /// For each cell, an index into `areas`, or -1.
    pub cell_areas: Span,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct AreaView {
    pub name: &'static str,
    #[ts(type = r#""data" | "log" | "index""#)]
    pub traffic: &'static str,
    /// How the engine reaches it. Recovery throws away what is `volatile`.
    #[ts(type = r#""volatile" | "file" | "allocator""#)]
    pub home: &'static str,
    pub bytes: f64,
    pub unsafe_lines: u32,
}

/// One level of a tree, one file, or the blocks of a table or of a log, from left to right.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct StructureRow {
    pub name: &'static str,
    #[ts(type = r#""data" | "log" | "index""#)]
    pub traffic: &'static str,
    /// The engine never flushes it, and recovery throws it away.
    pub volatile: bool,
    /// A file or a buffer: its cells follow one another, and none of them is a pointer.
    pub sequential: bool,
    pub blocks: Vec<BlockView>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct BlockView {
    /// By which pointers name it.
    pub address: u32,
    pub name: &'static str,
    pub cells: Vec<CellView>,
}

/// One tuple, key, record or pointer of a block.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
#[ts(rename = "StructureCell")]
pub struct CellView {
    /// What the CPU reads there. None if the bytes make no sense.
    pub seen: Option<CellContent>,
    /// What the device has there if no unsafe line arrives. None in a volatile row too.
    pub durable: Option<CellContent>,
    pub state: CellState,
    /// The device's own pointers lead to it from the root block, so recovery would find it.
    pub reachable: bool,
    /// The latest step stored it, flushed it, or waited for it.
    pub touched: bool,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct CellContent {
    pub text: String,
    /// The address that it points to. No block lies there if that has been freed.
    pub target: Option<u32>,
}

/// In order of distance from the device.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "StructureCellState")]
pub enum CellState {
    Safe,
    /// Flushed, and not yet fenced.
    Flushing,
    Dirty,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct CrashSearch {
    pub steps: u32,
    pub crashes: u32,
    /// Whether every subset of the unsafe lines was tried at every step.
    pub exhaustive: bool,
    pub found: Option<FoundCrash>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct FoundCrash {
    pub step: u32,
    pub step_text: String,
    /// The unsafe lines that have reached the device, and how many have not.
    pub lines: Vec<u32>,
    pub lost_lines: u32,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StudyKind {
    Mixes,
    Recovery,
    FindCrash,
}

/// Many runs around one variant, as it starts. `method` says in a sentence what was run.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
#[ts(rename = "PersistenceStudy")]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Study {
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
