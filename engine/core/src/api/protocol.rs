//! Requests and replies. A reply has the `kind` of its request, or is `pending` or `failed`.

use super::explore_views::{Contrast, Exploration, Focus, Overview, TablePreview};
use super::study_views::{Study, StudyKind};
use super::views::*;
use crate::advisor::Verdict;
use crate::problem::Problem;
use crate::trace::part::Part;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
        #[cfg_attr(feature = "typescript", ts(optional))]
        columns: Option<BTreeMap<String, String>>,
    },
    /// The start of an attached file, if it is a table.
    Preview {
        file: u32,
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
    /// The published figures that a scenario lists, beside the model's.
    Claims {
        text: String,
    },
    /// Sweeps one thing around a run, or searches its interleavings.
    Study {
        run: String,
        study: StudyKind,
    },
}

/// `variant` is an index into the scenario's variants. With `at_s` a change takes effect in mid-run,
/// and the run without it stays as the variant's ghost.
#[derive(Debug, Clone, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Edit {
    /// Sets a dotted key for all variants. An index one past an array's end appends; `null` removes.
    /// A key inside a built-in machine first copies that machine into the scenario.
    Set {
        key: String,
        #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
        value: Value,
    },
    /// Sets a machine or workload key from `at_s` on, in all variants. Fails for keys that change the
    /// shape of the run, such as a thread count or a region's size.
    SetFrom {
        key: String,
        #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
        value: Value,
        at_s: f64,
    },
    /// Overrides a key in one variant, from the start or from `at_s` on. `null` removes the override.
    SetVariant {
        variant: u32,
        key: String,
        #[cfg_attr(feature = "typescript", ts(type = "unknown"))]
        value: Value,
        at_s: Option<f64>,
    },
    /// In one variant, or in all.
    Server { variant: Option<u32>, server: u32, action: ServerAction, at_s: f64 },
    /// Starts a scenario of another lab on this one's trace, or on a part of it.
    MoveToLab {
        lab: String,
        #[serde(default)]
        #[cfg_attr(feature = "typescript", ts(optional))]
        only: Option<Part>,
    },
    /// `policy` as typed on the command line: `interleave`, `bind:1`.
    SwapPolicy { variant: u32, policy: String, at_s: Option<f64> },
    SetParameter {
        variant: u32,
        name: String,
        #[cfg_attr(feature = "typescript", ts(type = "number | boolean | string"))]
        value: Value,
        at_s: Option<f64>,
    },
    /// `thread` is an index and `node` an id.
    MoveThread { variant: u32, thread: u32, node: u32, at_s: f64 },
    /// `vm` is a name and `node` an id.
    MoveVm { variant: u32, vm: String, node: u32, at_s: f64 },
    /// Drops the variant's own mid-run changes.
    ClearChanges { variant: u32 },
    /// Puts a variant with this policy on stage, adding one if none is waiting off stage.
    AddPolicy { policy: String },
    /// Chooses the one to four variants on stage. The first is the baseline.
    Show { variants: Vec<u32> },
}

#[derive(Debug, Clone, Copy, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ServerAction {
    Fail,
    /// With an empty server, which is then rebuilt.
    Replace,
    /// A delay of 0 brings it back to speed.
    Slow {
        delay_us: f64,
    },
}

#[derive(Debug, Clone, Serialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS))]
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
        result: RunResult,
    },
    Headline {
        headline: String,
        reason: String,
    },
    Compare {
        comparison: Comparison,
    },
    CloseUp {
        close_up: CloseUp,
    },
    ExplainPage {
        story: PageStory,
    },
    Open {
        opened: OpenedFile,
    },
    Preview {
        table: Option<TablePreview>,
    },
    Overview {
        overview: Overview,
    },
    Views {
        views: Box<Exploration>,
    },
    Verdict {
        verdict: Verdict,
    },
    Contrast {
        contrast: Contrast,
    },
    Report {
        html: String,
    },
    Claims {
        claims: Vec<ClaimResult>,
    },
    Study {
        study: Study,
    },
}
