//! What replies carry for the coherence lab. All of it is modelled; values are the run's real ones.
//!
//! The [`Diagram`](numalab_lab::Diagram) has the sockets first, then global memory. Link `2s` leads
//! from socket `s` to it, and link `2s + 1` back.

use numalab_lab::study::Curve;
use numalab_model::graph::Label;
use serde::{Deserialize, Serialize};

/// A variant's rack, runtime and work from one time on.
#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct CoherenceSetup {
    pub from_s: f64,
    /// The key `workload.kind`, or `trace`.
    #[ts(type = r#""list" | "hash-table" | "loads" | "pagerank" | "trace""#)]
    pub kind: String,
    /// Such as "PageRank on 280,000 edges".
    pub workload: String,
    /// Whether the scheme has the BI runtime, so that its keys and safeguards matter.
    pub quiesces: bool,
    pub period_s: f64,
    pub stalled: Vec<u32>,
    /// Keys of the table `safeguards`.
    pub safeguards_off: Vec<String>,
}

#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
pub struct CoherenceResult {
    /// By time; the first is at 0.
    pub setups: Vec<CoherenceSetup>,
    /// Only the bins from the first that has reads to the last.
    pub ages: Vec<AgeBin>,
    /// The trace is sampled, so its counts and ages are lower bounds.
    pub lower_bounds: bool,
    /// The list's steps, in order. None if there are too many to follow.
    pub steps: Vec<StepView>,
    /// The first of each kind, by time.
    pub anomalies: Vec<Anomaly>,
    /// PageRank's ten highest: id or name, and rank.
    #[ts(type = "[number | string, number][]")]
    pub top_vertices: Vec<(Label, f64)>,
    pub iterations: Vec<IterationView>,
    /// PageRank's mean number of replicas for each vertex.
    pub replication_factor: Option<f64>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct AgeBin {
    pub from_s: f64,
    pub to_s: f64,
    pub reads: f64,
    /// Those of stalled sockets, which are not among `reads`.
    pub stalled_reads: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct StepView {
    /// A close-up at this time shows the state after the step.
    pub time_s: f64,
    /// As `workload.steps` writes it.
    pub token: String,
    /// "Writer", "Reader", "Clock".
    pub actor: String,
    /// What happened, in a sentence.
    pub text: String,
    /// The worst first.
    pub anomalies: Vec<AnomalyKind>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum AnomalyKind {
    TypeInconsistency,
    DanglingReference,
    LostUpdate,
    ResolutionFailure,
    /// A stale read that is older than the scheme's bound.
    BeyondBound,
    /// Allowed under BI.
    StaleRead,
}

#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct Anomaly {
    pub kind: AnomalyKind,
    pub time_s: f64,
    pub text: String,
}

#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct IterationView {
    /// When it ended.
    pub time_s: f64,
    /// The sum of the ranks' distances from the exact ones, which only the monitor knows.
    pub error: f64,
    /// The sum of their changes, which is what the program sees.
    pub change: f64,
    pub stale_reads: f64,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct CoherenceCloseUp {
    pub caches: Vec<CacheView>,
    /// Lines of shared data.
    pub lines: u32,
    /// Of the list, or of a few buckets of the hash table.
    pub board: Option<Board>,
    /// Under a scheme that quiesces or delays reuse.
    pub runtime: Option<RuntimeView>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct CacheView {
    pub capacity_lines: u32,
    pub held_lines: u32,
    pub stale_lines: u32,
    pub dirty_lines: u32,
    /// Up to 256 evenly spaced lines of the shared data, the same for every socket, a character each:
    /// `.` not cached, `c` clean, `d` dirty, `s` stale.
    pub cells: String,
}

/// Memory beside each socket's cached view of it. An object fills one line.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Board {
    /// In a fixed order for the whole of a list's run, so that nothing moves on screen.
    pub slots: Vec<Slot>,
    /// For the list.
    pub threads: Vec<CodeView>,
    /// What the user may pick next.
    pub moves: Vec<Move>,
    /// How many of the run's steps have been taken.
    pub steps_taken: u32,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Slot {
    /// "head", "A", "B": its address, as the steps' sentences name it.
    pub name: String,
    pub life: Life,
    pub in_memory: ObjectView,
    /// By socket.
    pub cached: Vec<Option<ObjectView>>,
}

/// What the allocator holds to be true.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Life {
    Live,
    /// Freed, and waiting to be fit for reuse.
    Waiting,
    Free,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct ObjectView {
    pub shape: Shape,
    /// An item's key, or a few characters for what another type holds.
    pub text: String,
    /// An index into the slots.
    pub next: Option<u32>,
    /// For how long this copy has been out of date.
    pub stale_s: Option<f64>,
    pub dirty: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Blank,
    Head,
    Item,
    /// Allocated as another type.
    Other,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct CodeView {
    /// The move that steps it.
    pub token: String,
    pub label: String,
    pub socket: u32,
    /// The one under way or next, such as "remove 30"; none once all are done.
    pub operation: Option<String>,
    /// Of that operation, as this scheme spells it.
    pub code: Vec<CodeLine>,
    /// The line that runs next.
    pub line: Option<u32>,
    pub in_section: bool,
    /// Its local variables, with the slots that they point to.
    pub pointers: Vec<(String, u32)>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct CodeLine {
    pub text: String,
    /// It does nothing under this scheme, or its safeguard is off.
    pub inert: bool,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Move {
    /// To append to `workload.steps`, after a space.
    pub token: String,
    pub label: String,
    /// Why it would do nothing now.
    pub blocked: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
pub struct RuntimeView {
    /// By socket; none under a scheme without logical clocks.
    pub clocks: Vec<ClockView>,
    pub margin: u32,
    /// Q: the least Qi, less the margin.
    pub horizon: Option<f64>,
    /// The oldest entries of the quiescence queues.
    pub waiting: Vec<WaitingObject>,
    pub waiting_count: u32,
    /// Ticks, and how many of all the waiting objects were freed at each. A long backlog has several ticks to an entry.
    pub freed_by_tick: Vec<(f64, u32)>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct ClockView {
    /// What the socket's counter reads.
    pub now: f64,
    /// Qi: what it read when the socket last quiesced.
    pub quiesced: f64,
    pub stalled: bool,
    pub readers_inside: u32,
    /// How many lines it will invalidate at its next quiescence.
    pub pending_lines: u32,
    /// The first of them by name, where lines have names.
    pub pending: Vec<String>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct WaitingObject {
    pub name: String,
    /// The socket that freed it, and its logical time then.
    pub socket: u32,
    pub freed_at: Option<f64>,
    pub reusable: bool,
    /// Why it cannot be reused yet, or that it can.
    pub why: String,
}

/// What a search of a small program's interleavings found.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Search {
    /// What was searched, in a sentence.
    pub method: String,
    pub states: u32,
    /// Whether those are all the states; otherwise it stopped at its limit.
    pub exhausted: bool,
    /// All interleavings of up to this many steps are covered.
    pub depth: u32,
    /// The shortest of each kind, the shortest first. A stale read within the bound is no failure.
    pub failures: Vec<Counterexample>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Counterexample {
    pub kind: AnomalyKind,
    pub text: String,
    /// A value for `workload.steps` whose last step fails.
    pub steps: String,
    pub length: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StudyKind {
    FindBug,
    Period,
    Sockets,
    WorkingSet,
}

/// Many runs around one variant, as it starts. `method` says in a sentence what was run.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
#[ts(rename = "CoherenceStudy")]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Study {
    FindBug(Search),
    Period(Sweep),
    Sockets(Sweep),
    WorkingSet(Sweep),
}

/// One key of the scenario takes a range of values.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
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

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct SweepChart {
    pub y: Axis,
    pub curves: Vec<Curve>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Axis {
    pub label: &'static str,
    pub unit: &'static str,
    pub logarithmic: bool,
}

/// The title of the event at which a read first breaks the staleness bound.
pub(crate) const FIRST_BEYOND_BOUND: &str = "First read beyond the bound";
