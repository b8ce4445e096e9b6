//! A checked scenario as the app shows it before anything is computed.

use numalab_model::machine::view::MachineView;
use numalab_model::trace::Inspection;
use serde::Serialize;
use serde_json::Value;

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct ScenarioView {
    pub lab: &'static str,
    pub title: String,
    pub question: String,
    /// What the workload is and is not.
    pub note: String,
    /// The scenario as JSON, with defaults filled in and the machine written out, for forms.
    #[ts(type = "unknown")]
    pub document: Value,
    /// The built-in machine in use, if it is one.
    pub machine_id: Option<String>,
    /// Only in a lab whose runs are on a NUMA machine.
    pub machine: Option<MachineView>,
    pub diagram: Diagram,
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

/// The nodes and links that a run's frames have figures for. On a NUMA machine, they are that machine's.
#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
pub struct Diagram {
    pub nodes: u32,
    pub links: Vec<LinkEnds>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct LinkEnds {
    pub from: u32,
    pub to: u32,
}

impl Diagram {
    /// Each pair has a link from its first node to its second, and then one back.
    pub fn new(nodes: u32, pairs: impl IntoIterator<Item = (u32, u32)>) -> Self {
        let both_ways = |(from, to)| [LinkEnds { from, to }, LinkEnds { from: to, to: from }];
        Self { nodes, links: pairs.into_iter().flat_map(both_ways).collect() }
    }
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct VariantView {
    pub name: String,
    pub label: String,
    /// The policy in force from each time on; the first entry is at 0.
    pub policies: Vec<PolicyPeriod>,
    /// Names the run. Equal ids mean equal results, so they serve as cache keys.
    pub run: String,
    /// The same run without its latest mid-run change.
    pub ghost: Option<Ghost>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PolicyPeriod {
    pub from_s: f64,
    /// As typed: `bind:1`.
    pub policy: String,
    pub id: String,
    pub label: String,
    #[ts(type = "Record<string, number | boolean | string>")]
    pub parameters: Value,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Ghost {
    pub run: String,
    pub from_s: f64,
    /// The change that it lacks.
    pub change: String,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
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
