//! Requests and replies. A reply has the `kind` of its request, or is `pending` or `failed`.

use crate::catalog::Catalog;
pub use crate::planning::PlanHost;
use numalab_advisor::counters::CountersView;
use numalab_advisor::explore::views::Focus;
use numalab_advisor::plan::Form;
use numalab_base::{Problem, Progress};
use numalab_lab::{ClaimResult, CloseUp, Comparison, Edit, PageStory, RunResult, ScenarioView};
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Deserialize, ts_rs::TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Request {
    Catalog,
    /// Checks a scenario and names its runs. Computes nothing.
    Load {
        text: String,
    },
    /// Applies the edits together and checks the result. Comments and layout are kept.
    Edit {
        text: String,
        edits: Vec<Edit>,
    },
    Compute {
        run: String,
    },
    /// Who wins on stage, and why. It waits for no variant off stage.
    Headline {
        text: String,
    },
    /// The headline again, with the table of all variants.
    Compare {
        text: String,
    },
    CloseUp {
        run: String,
        time_s: f64,
    },
    /// `cell` counts within the region's cells in the close-up.
    ExplainPage {
        run: String,
        region: u32,
        cell: u32,
        time_s: f64,
    },
    /// Reads a file that the host has attached under the number `file`. `text` is the scenario on
    /// screen, which a machine or an awaited trace joins.
    Open {
        file: u32,
        name: String,
        text: Option<String>,
        /// For a table: the name of the column that has each role.
        #[serde(default)]
        #[ts(optional)]
        columns: Option<BTreeMap<String, String>>,
    },
    /// The start of an attached file, if it is a table.
    Preview {
        file: u32,
    },
    /// What the pasted output of some commands shows of a host.
    Diagnose {
        pasted: String,
    },
    /// What a trace can tell, and its findings. Here and below, `text` is a placement scenario with a trace.
    Overview {
        text: String,
    },
    /// A `rough` answer comes at once, from some of the samples.
    Views {
        text: String,
        focus: Focus,
        rough: bool,
    },
    /// Replays every policy, whatever the scenario's variants are.
    Verdict {
        text: String,
    },
    /// `after` is the scenario of a later trace, and `policy` what was changed; by default, what was advised.
    Contrast {
        text: String,
        after: String,
        policy: Option<String>,
    },
    Report {
        text: String,
        after: Option<String>,
        policy: Option<String>,
        anonymous: bool,
    },
    /// Ranks the ways to deploy a workload on a host.
    Plan {
        host: PlanHost,
        form: Box<Form>,
    },
    /// The placement scenario that runs these options of that plan side by side.
    PlanScenario {
        host: PlanHost,
        form: Box<Form>,
        options: Vec<String>,
    },
    /// The published figures that a scenario lists, beside the model's.
    Claims {
        text: String,
    },
    /// Sweeps one thing around a run, or searches its interleavings.
    Study {
        run: String,
        #[ts(type = "import('./labs').StudyKind")]
        study: String,
    },
}

/// What only the full build can answer is JSON already, so that the first download has no code to write it.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Reply {
    /// The slice ran out. Send the same request again to go on, or do not, to cancel.
    Pending {
        progress: f64,
    },
    Failed {
        problem: Problem,
    },
    Catalog {
        catalog: Catalog,
    },
    Load {
        outcome: LoadOutcome,
    },
    Edit {
        text: String,
    },
    Compute {
        #[ts(as = "RunResult")]
        result: WithOwn<RunResult>,
    },
    Headline {
        headline: String,
        reason: String,
    },
    Compare {
        comparison: Comparison,
    },
    CloseUp {
        #[ts(as = "CloseUp")]
        close_up: WithOwn<CloseUp>,
    },
    ExplainPage {
        story: PageStory,
    },
    Open {
        #[ts(as = "OpenedFile")]
        opened: Box<RawValue>,
    },
    Preview {
        #[ts(as = "Option<numalab_readers::TablePreview>")]
        table: Box<RawValue>,
    },
    Diagnose {
        #[ts(as = "numalab_advisor::diagnose::Diagnosis")]
        diagnosis: Box<RawValue>,
        /// Shell lines that print all that is worth pasting.
        snippet: &'static str,
    },
    Overview {
        #[ts(as = "numalab_advisor::explore::views::Overview")]
        overview: Box<RawValue>,
    },
    Views {
        #[ts(as = "numalab_advisor::explore::views::Exploration")]
        views: Box<RawValue>,
    },
    Verdict {
        #[ts(as = "numalab_advisor::advice::Verdict")]
        verdict: Box<RawValue>,
    },
    Contrast {
        #[ts(as = "numalab_advisor::explore::views::Contrast")]
        contrast: Box<RawValue>,
    },
    Report {
        html: String,
    },
    Plan {
        #[ts(as = "numalab_advisor::plan::Plan")]
        plan: Box<RawValue>,
    },
    PlanScenario {
        text: String,
    },
    Claims {
        claims: Vec<ClaimResult>,
    },
    Study {
        #[ts(type = "import('./labs').Study")]
        study: Box<RawValue>,
    },
}

impl From<Progress<Self>> for Reply {
    fn from(step: Progress<Self>) -> Self {
        match step {
            Progress::Working(progress) => Self::Pending { progress },
            Progress::Done(reply) => reply,
        }
    }
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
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

/// A file that is recognised but of no use gives a `failed` reply that says how to get a better one.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct OpenedFile {
    pub what: FileRole,
    /// The scenario to show next, or the lesson or assignment.
    pub text: String,
    pub warnings: Vec<String>,
    pub counters: Option<Box<CountersView>>,
    pub trial: Option<Box<numalab_readers::trial::Trial>>,
    /// The text of a file that describes a host, for `diagnose`.
    pub pasted: Option<String>,
}

impl OpenedFile {
    pub fn new(what: FileRole, text: String, warnings: Vec<String>) -> Self {
        Self { what, text, warnings, counters: None, trial: None, pasted: None }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum FileRole {
    Scenario,
    Machine,
    Trace,
    Graph,
    Counters,
    /// The output of commands, for `diagnose`.
    Pasted,
    /// The output of `numalab try`.
    Trial,
    Lesson,
    Assignment,
    /// A binary or a source file, for the trace on screen.
    Code,
}

/// The part of a reply that every lab has, and the lab's own part under the lab's id.
///
/// This is the one place where a lab's types are erased. The app gets them back from the generated `labs.ts`.
#[derive(Debug, Clone, Serialize)]
pub struct WithOwn<T> {
    #[serde(flatten)]
    pub shared: T,
    #[serde(flatten)]
    own: BTreeMap<&'static str, Box<RawValue>>,
}

impl<T> WithOwn<T> {
    pub(crate) fn new(lab: &'static str, (shared, own): (T, impl Serialize)) -> Self {
        Self { shared, own: [(lab, erased(&own))].into() }
    }
}

pub(crate) fn erased(own: &impl Serialize) -> Box<RawValue> {
    serde_json::value::to_raw_value(own).expect("the labs' types have text for keys")
}
