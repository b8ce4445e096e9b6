//! What `numalab try` writes: a command's timings under several placements. `docs/reference/measuring.md` lists the keys.

use crate::Content;
use crate::registry::{Format, Open};
use numalab_base::{Problem, Result};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

pub const NAME: &str = "numalab-try";
pub const VERSION: u32 = 1;

pub(crate) const FORMAT: Format = Format {
    id: NAME,
    summary: "",
    sniff: |head| head.text.trim_start().starts_with('{') && head.text.contains("\"numalab-try\""),
    open: Open::AtOnce(|_, head| {
        let trial = Trial::parse(head.whole_text("the output of `numalab try`")?)?;
        Ok((Content::Trial(Box::new(trial)), Vec::new()))
    }),
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct Trial {
    pub format: String,
    pub version: u32,
    /// As a shell reads it.
    pub command: String,
    /// The ids of the host's nodes.
    pub nodes: Vec<u32>,
    /// Without one, the time is judged.
    pub metric: Option<TrialMetric>,
    pub is_interrupted: bool,
    /// The first is the baseline.
    pub results: Vec<TrialResult>,
    pub winner: Option<String>,
    /// The outcome in a few words, and then in full.
    pub title: String,
    pub text: String,
    /// The line that starts the program as the winner did.
    pub commands: Vec<String>,
    /// What the predictions rest on.
    pub prediction_basis: Option<String>,
    pub warnings: Vec<TrialWarning>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct TrialMetric {
    pub pattern: String,
    pub higher_is_better: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct TrialResult {
    pub policy: String,
    /// What starts a command this way.
    pub numactl: Option<String>,
    pub rank: TrialRank,
    /// One for each round.
    pub times_s: Vec<f64>,
    pub median_s: Option<f64>,
    /// The metric's, if there is one.
    pub values: Option<Vec<f64>>,
    /// Of the metric, or else of the time.
    pub estimate: Option<MedianEstimate>,
    /// That median against the baseline's.
    pub change_pct: Option<f64>,
    pub failure: Option<String>,
    /// By node id, when the program held most.
    pub bytes_by_node: Option<BTreeMap<u32, u64>>,
    /// As `/proc` showed them for the program.
    pub kernel_policy: Option<String>,
    pub allowed_cpus: Option<String>,
    pub prediction: Option<TrialPrediction>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum TrialRank {
    Winner,
    /// It is not shown to be worse than any other.
    Contender,
    /// It is shown to be worse than the one with the best median.
    Behind,
    Failed,
}

/// A median with its confidence interval.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct MedianEstimate {
    pub median: f64,
    pub low: f64,
    pub high: f64,
    /// At least 95 from six runs on.
    pub confidence_pct: f64,
}

/// All of it is modelled.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct TrialPrediction {
    /// The cost of memory against the baseline's, and its range. It is not a change of the run time.
    pub change_pct: Option<f64>,
    pub low_pct: Option<f64>,
    pub high_pct: Option<f64>,
    /// It more than doubles the cost in the trace, and then has no percentages.
    pub is_far_worse: bool,
    pub latency_ns: Option<f64>,
    pub local_pct: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, ts_rs::TS)]
pub struct TrialWarning {
    pub kind: TrialWarningKind,
    pub text: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum TrialWarningKind {
    Failed,
    /// Much of the data was in the page cache, where no policy moves it.
    CachedFiles,
    /// Some runs read from storage what others found cached.
    ColdRuns,
    /// The memory did not go where the policy sends it.
    PolicyNotFollowed,
    MemoryUnseen,
}

impl Trial {
    fn parse(text: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: u32,
        }
        let damaged = |error: serde_json::Error| {
            Problem::new(format!("this output of `numalab try` is damaged: {error}"))
        };
        let Versioned { version } = serde_json::from_str(text).map_err(damaged)?;
        if version > VERSION {
            let message =
                format!("the file has format version {version}, and this numalab reads up to {VERSION}");
            return Err(Problem::new(message).hint("Open it in a newer numalab."));
        }
        serde_json::from_str(text).map_err(damaged)
    }
}
