//! What replies carry. A field called `node` in a view is an index into [`MachineView::nodes`].

pub use super::close_up_views::{CloseUp, PageStory, Reading, RegionView, ThreadView};
use super::coherence_views::{CoherenceResult, CoherenceSetup};
use super::explore_views::CountersView;
use super::paging_views::{PagingResult, Setup};
use super::persistence_views::PersistenceResult;
use super::vm_views::VmResult;
use crate::input::Inspection;
use crate::parameters::PolicyInfo;
use serde::Serialize;
use serde_json::Value;

/// A stretch of the `Float32Array` that travels with a reply. NaN in it means unknown.
#[derive(Debug, Clone, Copy, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Span {
    pub offset: u32,
    pub length: u32,
}

impl Span {
    pub fn push(floats: &mut Vec<f32>, values: impl IntoIterator<Item = Option<f64>>) -> Self {
        let offset = floats.len();
        floats.extend(values.into_iter().map(|value| value.map_or(f32::NAN, |value| value as f32)));
        Self { offset: offset as u32, length: (floats.len() - offset) as u32 }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Measured,
    Inferred,
    Modelled,
    Unknown,
}

/// All but `labs` is the placement lab's.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Catalog {
    pub labs: Vec<LabEntry>,
    pub scenarios: Vec<ScenarioEntry>,
    pub machines: Vec<MachineEntry>,
    pub policies: Vec<PolicyInfo>,
    pub metrics: Vec<MetricInfo>,
    /// How to record a host of each kind.
    pub recording_commands: Vec<crate::input::RecordingCommand>,
    /// JSON Schema of a scenario, with every definition inlined. Forms are built from it.
    #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
    pub schema: Value,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LabEntry {
    /// A scenario's key `lab`.
    pub id: &'static str,
    pub name: &'static str,
    pub scenarios: Vec<ScenarioEntry>,
    pub policies: Vec<PolicyInfo>,
    pub metrics: Vec<MetricInfo>,
    /// JSON Schema of its scenarios. A key with `x-when` applies only while its siblings have those values.
    #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
    pub schema: Value,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ScenarioEntry {
    pub id: String,
    pub title: String,
    pub question: String,
    pub text: String,
}

/// Chosen by setting the key `machine` to `id`.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct MachineEntry {
    pub id: String,
    pub name: String,
    pub summary: String,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum Direction {
    Lower,
    Higher,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "status", rename_all = "snake_case")]
pub enum LoadOutcome {
    Ready {
        scenario: Box<ScenarioView>,
    },
    /// The scenario replays a file that has not been opened.
    NeedsTrace {
        name: String,
        hash: String,
    },
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ScenarioView {
    pub lab: &'static str,
    pub title: String,
    pub question: String,
    /// What the workload is and is not.
    pub note: String,
    /// The scenario as JSON, with defaults filled in and the machine written out, for forms.
    #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
    pub document: Value,
    /// The built-in machine in use, if it is one.
    pub machine_id: Option<String>,
    pub machine: MachineView,
    /// The key `page_size`: `4K` or `2M`. None if a trace keeps its recorded sizes, or if variants on
    /// stage set their own.
    pub page_size: Option<String>,
    pub variants: Vec<VariantView>,
    /// Indexes of the variants on stage. The first is the baseline.
    pub shown: Vec<u32>,
    pub trace: Option<TraceView>,
    /// Assumptions made and things that the input cannot tell.
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct MachineView {
    pub name: String,
    pub clock_ghz: f64,
    pub nodes: Vec<NodeView>,
    /// Directed; each has its reverse in the list.
    pub links: Vec<LinkView>,
    pub links_inferred: bool,
    pub distances: Vec<Vec<u32>>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct NodeView {
    pub id: u32,
    pub cpu_count: u32,
    pub cpu_list: String,
    pub memory_bytes: f64,
    pub socket: u32,
    pub server: u32,
    /// Memory without CPUs, such as CXL.
    pub slow_tier: bool,
    pub latency_ns: f64,
    pub bandwidth_gbps: f64,
    /// The scenario key that sets `bandwidth_gbps`.
    pub bandwidth_key: String,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct LinkView {
    pub from: u32,
    pub to: u32,
    pub latency_ns: f64,
    pub bandwidth_gbps: f64,
    /// The scenario key that sets `bandwidth_gbps`; an inferred link has none of its own.
    pub bandwidth_key: Option<String>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct VariantView {
    pub name: String,
    pub label: String,
    /// The policy in force from each time on; the first entry is at 0.
    pub policies: Vec<PolicyPeriod>,
    /// Names the run. Equal ids mean equal results, so they serve as cache keys.
    pub run: String,
    /// The same run without its latest mid-run change: the old future.
    pub ghost: Option<Ghost>,
    /// In the paging lab: by time, the first at 0.
    pub setups: Vec<Setup>,
    /// The same in the coherence lab.
    pub coherence: Vec<CoherenceSetup>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct PolicyPeriod {
    pub from_s: f64,
    /// As typed: `bind:1`.
    pub policy: String,
    pub id: String,
    pub label: String,
    #[cfg_attr(feature = "typescript", ts(type = "Record<string, number | boolean | string>"))]
    pub parameters: Value,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Ghost {
    pub run: String,
    pub from_s: f64,
    /// The change that it lacks.
    pub change: String,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct TraceView {
    pub name: String,
    pub hash: String,
    /// Page faults, not accesses: there is no bandwidth, load or latency to show.
    pub faults: bool,
    pub inspection: Inspection,
    /// Unknown for a file without times.
    pub duration_s: Option<f64>,
    pub threads: u32,
    pub pages: u32,
    /// Instruction fetches in the file, which count only if `trace.instructions` is set.
    pub fetches: f64,
    /// The model wrote it.
    pub simulated: bool,
    /// The one of the scenario's warnings that no reader of its figures may miss.
    pub caution: Option<String>,
}

/// Whole-run values by metric key; `null` is unknown.
pub type Metrics = std::collections::BTreeMap<&'static str, Option<f64>>;

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RunResult {
    pub duration_s: f64,
    /// Why the run stopped before its work was done.
    pub failure: Option<String>,
    pub metrics: Metrics,
    /// How the figures were obtained.
    pub basis: Basis,
    pub frames: Frames,
    pub events: Vec<RunEvent>,
    pub paging: Option<Box<PagingResult>>,
    pub coherence: Option<Box<CoherenceResult>>,
    pub vm: Option<Box<VmResult>>,
    pub persistence: Option<Box<PersistenceResult>>,
}

/// Frame `i` covers the time from `i * frame_s`. Its values are the metrics, then the fields of each
/// node in turn, then those of each link. The fields below are placement's; each other lab's `outcome`
/// lists its own.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Frames {
    pub frame_s: f64,
    pub count: u32,
    /// Metric keys, and `progress_pct`. `migrations` is the count so far; on a fault trace, so are
    /// `local_pct` and `share_pct`.
    pub metrics: Vec<&'static str>,
    /// `share_pct` of all requests (or faults), `busy_pct`, `wait_ns`, `bandwidth_gbps`, `memory_bytes`.
    pub node_fields: Vec<&'static str>,
    /// `events_per_s` (cache lines carried, or remote faults), `busy_pct`, `wait_ns`, `bandwidth_gbps`.
    pub link_fields: Vec<&'static str>,
    pub values: Span,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct RunEvent {
    pub time_s: f64,
    pub source: EventSource,
    pub title: String,
    pub reason: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum EventSource {
    Scenario,
    Workload,
    Policy,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct Comparison {
    /// Who wins.
    pub headline: String,
    /// Why.
    pub reason: String,
    pub rows: Vec<ComparisonRow>,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ComparisonRow {
    pub variant: u32,
    /// The row is the variant's old future.
    pub ghost: bool,
    pub label: String,
    pub metrics: Metrics,
    /// The baseline's run time (for a trace, its stall or else its latency) over this one's.
    pub speedup: Option<f64>,
    /// The final placement, per node.
    pub bytes_per_node: Vec<Option<f64>>,
    pub failure: Option<String>,
}

/// A file that is recognised but of no use gives a `failed` reply that says how to get a better one.
#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct OpenedFile {
    pub what: FileRole,
    /// The scenario to show next, or the lesson or assignment.
    pub text: String,
    pub warnings: Vec<String>,
    pub counters: Option<Box<CountersView>>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum FileRole {
    Scenario,
    Machine,
    Trace,
    Graph,
    Counters,
    Lesson,
    Assignment,
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
pub struct ClaimResult {
    pub id: String,
    pub text: String,
    pub source: String,
    pub unit: String,
    /// `null` for a finding that the source gives in words only.
    pub published: Option<f64>,
    pub model: Option<f64>,
    /// The values that count as holding; `null` is unbounded.
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// `fitted` or `predicted`.
    pub role: String,
    pub holds: bool,
    /// Why it is missed.
    pub explanation: Option<String>,
}
