//! One moment of a run in detail, and the story of one page.

use super::coherence_views::CoherenceCloseUp;
use super::paging_views::PagingCloseUp;
use super::persistence_views::PersistenceCloseUp;
use super::views::{Basis, RunEvent, Span};
use super::vm_views::VmCloseUp;
use serde::Serialize;

/// A run in detail, at the end of the epoch that holds the requested time. On a fault trace, the
/// figures of the threads and the matrix are averages over the run so far.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct CloseUp {
    pub time_s: f64,
    pub phase: Option<String>,
    pub threads: Vec<ThreadView>,
    /// Requests (or faults) a second. Row: the node that asks. Column: the node that holds the page.
    pub matrix: Span,
    pub regions: Vec<RegionView>,
    /// The policy's inner state, such as Carrefour's switches.
    pub readings: Vec<Reading>,
    pub paging: Option<Box<PagingCloseUp>>,
    pub coherence: Option<Box<CoherenceCloseUp>>,
    pub vm: Option<Box<VmCloseUp>>,
    pub persistence: Option<Box<PersistenceCloseUp>>,
}

impl CloseUp {
    /// For a lab to add its own part to.
    pub fn bare(time_s: f64, floats: &mut Vec<f32>) -> Self {
        let (threads, regions, readings) = Default::default();
        let matrix = Span::push(floats, []);
        Self {
            time_s,
            phase: None,
            threads,
            matrix,
            regions,
            readings,
            paging: None,
            coherence: None,
            vm: None,
            persistence: None,
        }
    }
}

#[derive(Debug, Clone, Default, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ThreadView {
    pub name: String,
    /// Unknown until a trace first shows the thread.
    pub node: Option<u32>,
    /// Share of the time spent computing rather than waiting.
    pub computing_pct: Option<f64>,
    pub kernel_pct: Option<f64>,
    pub ipc: Option<f64>,
    pub latency_ns: Option<f64>,
    pub local_pct: Option<f64>,
    pub requests_per_s: f64,
}

/// A region as at most a few hundred cells in address order, each a page picked from its stretch.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RegionView {
    pub name: String,
    pub bytes: f64,
    pub page_bytes: f64,
    /// Per cell: its node, -1 if not allocated, NaN if unknown.
    pub homes: Span,
    /// Per cell: the one node that uses it, -1 if none does, -2 if several do.
    pub users: Span,
    /// Pairs of cell and node, for each copy besides the page at its home.
    pub copies: Span,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Reading {
    pub label: String,
    pub detail: String,
    pub on: Option<bool>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PageStory {
    pub title: String,
    /// Where it is now, and who uses it.
    pub summary: String,
    pub basis: Basis,
    /// Oldest first. Of a long history, the first step and the latest ones.
    pub steps: Vec<RunEvent>,
    pub steps_left_out: u32,
}
