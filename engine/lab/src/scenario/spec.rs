//! A scenario as its file writes it. Doc comments here become the labels and help of the forms.

use crate::Exported;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fmt::Debug;
use std::ops::Deref;

pub const VERSION: u32 = 1;

/// The top-level keys that a lab adds to those of every scenario.
pub trait LabKeys: Debug + Clone + Serialize + DeserializeOwned + JsonSchema {
    /// The value of a scenario's key `lab`.
    const LAB: &str;
    /// The keys that a variant or an event may set; one that ends in a dot stands for a table's keys.
    const SETTABLE: &[&str];
    /// Pairs of keys that say the same in two ways. Setting one removes the other.
    const RIVALS: &[[&str; 2]] = &[];
    /// Whether a policy swapped in from the start meets the variant's events.
    const SWAP_KEEPS_EVENTS: bool = false;
    /// Parameters that mean the same in every policy that has them. A policy that is swapped in or added keeps their values.
    const SHARED_PARAMETERS: &[&str] = &[];
    /// The keys that it adds to an event.
    type Action: Debug + Clone + PartialEq + Exported + DeserializeOwned + JsonSchema;

    /// Of the whole scenario.
    fn schema() -> &'static Value {
        super::schema::of::<Self>()
    }
}

/// # Scenario
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[serde(bound = "")]
#[schemars(deny_unknown_fields, bound = "K: LabKeys")]
pub struct ScenarioSpec<K: LabKeys> {
    /// # Format version
    #[schemars(range(min = 1))]
    pub version: u32,
    /// # Lab
    pub lab: String,
    /// # Title
    #[serde(default)]
    pub title: String,
    /// # Question
    #[serde(default)]
    pub question: String,
    /// # Note
    /// Shown beside the question. Say what the workload stands for, and what it leaves out.
    #[serde(default)]
    pub note: String,
    /// # Seed
    /// Starts the random numbers. The same scenario and seed always give the same run.
    #[serde(default)]
    pub seed: u32,
    /// # Variants shown
    /// The variants shown side by side; the first is the baseline. The first four if left out.
    #[serde(default)]
    #[schemars(length(max = 4))]
    pub show: Vec<String>,
    #[serde(flatten)]
    pub keys: K,
    /// # Events for all variants
    #[serde(default)]
    #[schemars(length(max = 256))]
    pub events: Vec<EventSpec<K::Action>>,
    /// # Variants
    #[schemars(length(min = 1, max = 16))]
    pub variants: Vec<VariantSpec<K::Action>>,
    /// # Published figures
    #[serde(default)]
    pub claims: Vec<ClaimSpec>,
}

impl<K: LabKeys> Deref for ScenarioSpec<K> {
    type Target = K;

    fn deref(&self) -> &K {
        &self.keys
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, bound(deserialize = "A: Deserialize<'de>"))]
#[schemars(bound = "A: JsonSchema + Serialize")]
pub struct VariantSpec<A> {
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
    /// Values for keys of the scenario's tables, or for `page_size`, in this variant alone.
    #[serde(default)]
    pub set: Map<String, Value>,
    /// # Events
    #[serde(default)]
    #[schemars(length(max = 256))]
    pub events: Vec<EventSpec<A>>,
}

impl<A> VariantSpec<A> {
    pub fn policy(&self) -> &str {
        self.policy.as_deref().unwrap_or(&self.name)
    }

    /// Its name, unless that only repeats the policy, as `lru` and `lru-2` do.
    pub(crate) fn given_name(&self) -> Option<&str> {
        let is_number = |rest: &str| rest.bytes().all(|byte| byte == b'-' || byte.is_ascii_digit());
        (!self.name.strip_prefix(self.policy()).is_some_and(is_number)).then_some(&self.name)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[schemars(deny_unknown_fields)]
pub struct EventSpec<A> {
    /// # Time
    /// When the change happens, counted from the start of the run.
    #[schemars(range(min = 0), extend("x-unit" = "s"))]
    pub at_s: f64,
    /// # New policy
    pub policy: Option<String>,
    /// # New policy parameters
    #[serde(default)]
    pub parameters: Map<String, Value>,
    /// # New values
    /// Settings that change at this time. Some, such as the number of threads, cannot.
    #[serde(default)]
    pub set: Map<String, Value>,
    #[serde(flatten)]
    pub action: A,
}

// For a lab that adds no keys to an event.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
pub struct NoAction {}

impl<A> Deref for EventSpec<A> {
    type Target = A;

    fn deref(&self) -> &A {
        &self.action
    }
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
    /// Sets the metric against that of `against`, instead of taking it as it is.
    pub compare: Option<ClaimComparison>,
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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum ClaimComparison {
    Ratio,
    ExcessPct,
}
