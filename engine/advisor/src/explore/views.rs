//! What the trace explorer is sent: bounded aggregates, whatever the size of the trace.

use crate::traffic::Traffic;
use numalab_base::{Basis, Span};
use numalab_model::trace::Thread;
use numalab_model::trace::code::Frame;
use numalab_model::trace::part::Part;
use serde::{Deserialize, Serialize};

/// The one selection that all views share. Nodes are indexes into the machine's.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(default)]
#[ts(optional_fields)]
pub struct Focus {
    pub part: Part,
    /// The node that asks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub node: Option<u32>,
    /// The node that holds the page.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub home: Option<u32>,
    /// An index into [`Exploration::sources`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<u32>,
    /// As a [`CodeRow`] and an [`ObjectRow`] give them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub site: Option<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub object: Option<u32>,
}

impl Focus {
    pub(crate) fn between(node: Option<usize>, home: Option<usize>) -> Self {
        Self { node: node.map(|at| at as u32), home: home.map(|at| at as u32), ..Self::default() }
    }

    pub(crate) fn on_thread(&Thread { pid, tid, .. }: &Thread) -> Self {
        Self { part: Part { pid: Some(pid), tid: Some(tid), ..Part::default() }, ..Self::default() }
    }
}

/// What a whole trace can and cannot tell, and what it shows.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Overview {
    pub name: String,
    /// The model wrote the trace, so what reads as measured is modelled.
    pub simulated: bool,
    pub faults: bool,
    /// Set if it was sampled on a timer, so that its traffic is an estimate: the share of its time that gave an address.
    pub addressed_pct: Option<f64>,
    /// Whether its samples name their code.
    pub has_code: bool,
    pub duration_s: f64,
    pub time_basis: Basis,
    pub pages: u32,
    /// What the reader found cut off or damaged.
    pub damage: Vec<String>,
    pub facts: Vec<Fact>,
    pub abilities: Vec<Ability>,
    pub assumptions: Vec<String>,
    /// What would give the busiest code its lines, if it lacks them.
    pub unnamed_code: Option<String>,
    /// The weightiest first.
    pub findings: Vec<Finding>,
    /// What to say if there are none.
    pub no_findings: &'static str,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Fact {
    pub label: &'static str,
    pub value: String,
    pub basis: Basis,
    /// For a label that cannot say it all.
    pub meaning: Option<&'static str>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Ability {
    pub able: bool,
    pub text: &'static str,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Finding {
    pub kind: FindingKind,
    pub title: String,
    pub text: String,
    pub basis: Basis,
    /// The selection and the table that show it.
    pub evidence: Focus,
    pub table: Table,
    /// The place in the source that causes it, where that is known.
    #[serde(flatten)]
    pub place: Frame,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    SwampedController,
    SwampedLink,
    OneNodeServes,
    FullNode,
    OneFirstToucher,
    SerialFirstTouch,
    ThreadsAway,
    ContendedLines,
    SlowPeriod,
    BalancingChurn,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Table {
    Objects,
    Code,
    Processes,
    Threads,
    Mappings,
    Pages,
    Lines,
}

/// The views of one selection.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Exploration {
    /// Above 1, it was estimated from one sample in so many.
    pub stride: u32,
    pub total: Row,
    /// Over the whole trace's time, whatever time is selected.
    pub traffic: Traffic,
    /// Percent of the traffic whose ends are known. Row: the node that asks. Column: the node that holds the page.
    pub matrix: Vec<Vec<Option<f64>>>,
    pub heat: Heat,
    pub sources: Vec<SourceRow>,
    pub processes: Listing,
    pub threads: Listing,
    pub mappings: Listing,
    pub pages: Listing,
    /// Contended cache lines of the hot pages.
    pub lines: Listing,
    pub code: Listing<CodeRow>,
    pub objects: Listing<ObjectRow>,
    pub source: Vec<SourceFile>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Heat {
    pub from_s: f64,
    pub to_s: f64,
    pub from_page: u32,
    pub to_page: u32,
    pub columns: u32,
    pub rows: u32,
    /// Row by row from the lowest address: the traffic of one page, as a share of the hottest cell's.
    pub cells: Span,
    /// The mappings that are large enough to be named.
    pub bands: Vec<Band>,
    /// Of the first and the last page.
    pub addresses: [String; 2],
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Band {
    pub name: String,
    pub from_page: u32,
    pub to_page: u32,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct SourceRow {
    pub label: &'static str,
    pub samples: u32,
    /// Of all sampled accesses, by their periods.
    pub share_pct: Option<f64>,
    pub mean_ns: Option<f64>,
    /// The 5th, 25th, 50th, 75th and 95th percentile, each within 5%.
    pub spread_ns: Option<[f64; 5]>,
}

/// The busiest of `count`.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Listing<T = Row> {
    pub count: u32,
    pub rows: Vec<T>,
}

impl<T> Listing<T> {
    pub fn map<U>(self, change: impl FnMut(T) -> U) -> Listing<U> {
        Listing { count: self.count, rows: self.rows.into_iter().map(change).collect() }
    }
}

/// A line of the program's own code. What a library does for it counts too.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct CodeRow {
    #[serde(flatten)]
    pub row: Row,
    pub site: u32,
    #[serde(flatten)]
    pub frame: Frame,
}

/// A global variable, heap memory that one line first touched, or else a mapping. Its first touch and its users are
/// those of the whole trace.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct ObjectRow {
    #[serde(flatten)]
    pub row: Row,
    pub object: u32,
    pub bytes: Option<f64>,
    pub first_touch: Option<Frame>,
    pub first_touch_threads: Option<u32>,
    pub used_at: Option<Frame>,
    pub threads: Option<u32>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct SourceFile {
    pub path: String,
    pub is_at_hand: bool,
    /// Ascending, with gaps.
    pub lines: Vec<SourceLine>,
}

#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
pub struct SourceLine {
    pub number: u32,
    pub text: Option<String>,
    /// Of the selection's traffic: what the line makes, and what goes to memory that it first touched.
    pub share_pct: Option<f64>,
    pub fills_pct: Option<f64>,
    /// What selects it.
    pub site: Option<u32>,
}

/// Traffic is what the asking node's caches did not serve; in a trace of faults, each fault.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Row {
    pub name: String,
    pub detail: String,
    /// What selects it.
    pub part: Part,
    pub samples: u32,
    /// Of the selection's traffic.
    pub share_pct: Option<f64>,
    pub remote_pct: Option<f64>,
    /// Of its loads from memory or from another node's cache.
    pub latency_ns: Option<f64>,
    /// The kind of page that most of its traffic goes to, and that share.
    pub sharing: Option<(Sharing, f64)>,
    /// The id of the node that serves most of its traffic, and that share.
    pub home: Option<(u32, f64)>,
}

/// How a page is used over the whole trace.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Sharing {
    /// One sample cannot tell.
    SeenOnce,
    Private,
    ReadShared,
    WriteShared,
    /// By several threads, in a trace that does not tell reads from writes.
    Shared,
    /// A quarter of its samples or more were served by another node's cache.
    Contended,
}

impl Sharing {
    pub const ALL: [(Self, &str); 6] = [
        (Self::SeenOnce, "sampled once"),
        (Self::Private, "private"),
        (Self::ReadShared, "read-shared"),
        (Self::WriteShared, "write-shared"),
        (Self::Shared, "shared"),
        (Self::Contended, "contended"),
    ];
}

/// A trace from before a change, the prediction for it, and a trace from after.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Contrast {
    pub after_name: String,
    /// The model wrote the later trace.
    pub after_simulated: bool,
    /// Both ran on another machine than the one that they are judged for.
    pub is_modelled: bool,
    /// The label of the policy that was predicted.
    pub policy: Option<String>,
    pub text: String,
    pub rows: Vec<ContrastRow>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct ContrastRow {
    pub label: &'static str,
    pub unit: &'static str,
    pub before: Option<f64>,
    pub predicted: Option<f64>,
    pub after: Option<f64>,
}
