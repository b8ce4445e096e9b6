//! A scenario as its file writes it. Doc comments here become the labels and help of the forms.

use crate::machine::spec::MachineSpec;
use crate::workload::spec::{PageSize, WorkloadSpec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub const VERSION: u32 = 1;

/// # Scenario
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ScenarioSpec {
    /// # Format version
    #[schemars(range(min = 1))]
    pub version: u32,
    /// # Lab
    pub lab: Lab,
    /// # Title
    #[serde(default)]
    pub title: String,
    /// # Question
    #[serde(default)]
    pub question: String,
    /// # Note
    /// What the workload is and is not.
    #[serde(default)]
    pub note: String,
    /// # Seed
    /// With the scenario, it fixes every random choice.
    #[serde(default)]
    pub seed: u32,
    /// # Epoch
    /// The model's time step.
    #[serde(default = "default_epoch_ms")]
    #[schemars(range(min = 0.01, max = 1000), extend("x-unit" = "ms"))]
    pub epoch_ms: f64,
    /// # Page size
    /// 4K if left out; a trace then keeps its recorded sizes.
    pub page_size: Option<PageSize>,
    /// # On stage
    /// The variants shown side by side; the first is the baseline. The first four if left out.
    #[serde(default)]
    #[schemars(length(max = 4))]
    pub show: Vec<String>,
    pub machine: MachineSpec,
    pub workload: Option<WorkloadSpec>,
    pub trace: Option<TraceSpec>,
    /// # Events for all variants
    #[serde(default)]
    #[schemars(length(max = 256))]
    pub events: Vec<EventSpec>,
    /// # Variants
    #[schemars(length(min = 1, max = 16))]
    pub variants: Vec<VariantSpec>,
    /// # Published figures
    #[serde(default)]
    pub claims: Vec<ClaimSpec>,
}

fn default_epoch_ms() -> f64 {
    50.0
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Lab {
    Placement,
}

/// # Trace
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TraceSpec {
    /// # File name
    #[schemars(extend("readOnly" = true))]
    pub name: String,
    /// # Hash of the file
    #[schemars(extend("readOnly" = true))]
    pub hash: String,
    /// # Where threads run
    /// On the nodes of their recorded CPUs, or spread evenly over the machine.
    pub threads: TraceThreads,
    /// # Weight scale
    /// Multiplies what each sample stands for: the sampling period, if the file has none.
    #[schemars(range(min = 0.001, max = 1_000_000_000))]
    pub scale: f64,
    /// # Outstanding misses
    /// How many requests a thread is assumed to overlap.
    #[schemars(range(min = 1, max = 256))]
    pub outstanding_misses: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TraceThreads {
    Recorded,
    Spread,
}

impl Default for TraceSpec {
    fn default() -> Self {
        Self {
            name: String::new(),
            hash: String::new(),
            threads: TraceThreads::Recorded,
            scale: 1.0,
            outstanding_misses: 4.0,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VariantSpec {
    /// # Name
    pub name: String,
    /// # Label
    /// Shown on screen in place of the policy's name.
    pub label: Option<String>,
    /// # Policy
    /// As on the command line. The variant's name if left out.
    pub policy: Option<String>,
    /// # Policy parameters
    #[serde(default)]
    pub parameters: Map<String, Value>,
    /// # Overrides
    /// Values for `page_size` or for keys of the machine, workload or trace, in this variant alone.
    #[serde(default)]
    pub set: Map<String, Value>,
    /// # Events
    #[serde(default)]
    #[schemars(length(max = 256))]
    pub events: Vec<EventSpec>,
}

impl VariantSpec {
    pub fn policy(&self) -> &str {
        self.policy.as_deref().unwrap_or(&self.name)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EventSpec {
    /// # Time
    #[schemars(range(min = 0), extend("x-unit" = "s"))]
    pub at_s: f64,
    /// # New policy
    pub policy: Option<String>,
    /// # New policy parameters
    #[serde(default)]
    pub parameters: Map<String, Value>,
    /// # New values
    /// For keys of the machine, workload or trace that leave their shape alone.
    #[serde(default)]
    pub set: Map<String, Value>,
    pub move_thread: Option<ThreadMove>,
}

/// # Move a thread
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ThreadMove {
    /// # Thread
    pub thread: u32,
    /// # To node
    pub node: u32,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ClaimSpec {
    pub id: String,
    pub text: String,
    pub source: String,
    pub variant: String,
    /// A metric's key, or `gain_pct`: how much faster the variant is than `against`.
    pub metric: String,
    pub against: Option<String>,
    /// Left out when the source gives the finding in words only.
    pub published: Option<f64>,
    /// Either side of `published`, in the metric's unit.
    #[schemars(range(min = 0))]
    pub tolerance: Option<f64>,
    /// Either side of `published`, in percent of it.
    #[schemars(range(min = 0))]
    pub tolerance_pct: Option<f64>,
    pub at_least: Option<f64>,
    pub at_most: Option<f64>,
    pub role: ClaimRole,
    /// Why the model misses it.
    pub explanation: Option<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ClaimRole {
    Fitted,
    Predicted,
}
