//! One moment of a run in detail, as the app is sent it.

use numalab_base::Span;
use serde::Serialize;

/// On a fault trace, the figures of the threads and the matrix are averages over the run so far.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PlacementCloseUp {
    pub threads: Vec<ThreadView>,
    /// Requests (or faults) a second. Row: the node that asks. Column: the node that holds the page.
    pub matrix: Span,
    pub regions: Vec<RegionView>,
}

#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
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
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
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
