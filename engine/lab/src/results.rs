//! The results that every lab gives: metrics, frames, events and comparisons.

use crate::{Fact, Frames};
use numalab_base::Basis;
use serde::Serialize;

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct MetricInfo {
    pub key: &'static str,
    pub label: &'static str,
    pub short_label: &'static str,
    pub unit: &'static str,
    pub help: &'static str,
    pub better: Option<Direction>,
}

/// `labels` are the long one and the short one.
pub const fn metric(
    key: &'static str,
    labels: [&'static str; 2],
    unit: &'static str,
    better: Option<Direction>,
    help: &'static str,
) -> MetricInfo {
    MetricInfo { key, label: labels[0], short_label: labels[1], unit, help, better }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Lower,
    Higher,
}

/// Whole-run values by metric key; `null` is unknown.
pub type Metrics = std::collections::BTreeMap<&'static str, Option<f64>>;

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct RunResult {
    pub duration_s: f64,
    /// Why the run stopped before its work was done.
    pub failure: Option<String>,
    pub metrics: Metrics,
    /// How the figures were obtained.
    pub basis: Basis,
    pub frames: Frames,
    pub events: Vec<RunEvent>,
}

#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct RunEvent {
    pub time_s: f64,
    pub source: EventSource,
    pub title: String,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum EventSource {
    Scenario,
    Workload,
    Policy,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Comparison {
    /// Who wins.
    pub headline: String,
    /// Why.
    pub reason: String,
    /// What those two assert.
    pub facts: Vec<Fact>,
    pub rows: Vec<ComparisonRow>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct ComparisonRow {
    pub variant: u32,
    /// The row is the variant's run without its latest change.
    pub ghost: bool,
    pub label: String,
    pub metrics: Metrics,
    /// The baseline's run time (for a trace, its stall or else its latency) over this one's.
    pub speedup: Option<f64>,
    /// The final placement, per node.
    pub bytes_per_node: Vec<Option<f64>>,
    pub failure: Option<String>,
}

/// What the close-up of any lab has. It shows the end of the epoch that holds the requested time.
#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
pub struct CloseUp {
    pub time_s: f64,
    pub phase: Option<String>,
    /// The policy's inner state, such as a switch that it has turned on.
    pub readings: Vec<Reading>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Reading {
    pub label: String,
    pub detail: String,
    pub on: Option<bool>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PageStory {
    pub title: String,
    /// Where it is now, and who uses it.
    pub summary: String,
    pub basis: Basis,
    /// Oldest first. Of a long history, the first step and the latest ones.
    pub steps: Vec<RunEvent>,
    pub steps_left_out: u32,
}
