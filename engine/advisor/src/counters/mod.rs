//! What a log of counters shows, as the app draws it.

mod findings;
mod stage;

use crate::traffic::Traffic;
use numalab_readers::counter_log::{CounterTable, Counters};
use serde::Serialize;

/// Counters or a snapshot of placement. All figures are measured.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct CountersView {
    pub tool: &'static str,
    pub findings: Vec<String>,
    /// Unknown if no counter is of memory traffic, or the file gives no times.
    pub traffic: Option<Traffic>,
    pub tables: Vec<CounterTable>,
}

pub fn view(counters: &Counters, floats: &mut Vec<f32>) -> CountersView {
    CountersView {
        tool: counters.tool,
        findings: findings::of(counters),
        traffic: stage::traffic(counters, floats),
        tables: counters.series_table().into_iter().chain(counters.tables.clone()).collect(),
    }
}
