//! A lesson as its file writes it. `docs/reference/lessons.md` describes the keys.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::collections::BTreeMap;

#[derive(Deserialize, JsonSchema)]
pub struct LessonSpec {
    #[expect(dead_code, reason = "checked before the rest")]
    version: u32,
    #[expect(dead_code, reason = "checked before the rest")]
    kind: String,
    pub title: String,
    #[serde(default)]
    pub summary: String,
    /// What the student can do afterwards.
    #[serde(default)]
    pub aims: Vec<String>,
    #[serde(default)]
    pub terms: BTreeMap<String, String>,
    #[schemars(length(min = 1, max = 64))]
    pub steps: Vec<StepSpec>,
}

#[derive(Deserialize, JsonSchema)]
pub struct StepSpec {
    pub title: String,
    pub text: String,
    /// A built-in's id, or a whole scenario's text. Without it, the step goes on from the scene before.
    pub scenario: Option<String>,
    #[serde(flatten)]
    pub changes: Changes,
    #[serde(flatten)]
    pub look: Look,
    /// What the text asserts.
    #[serde(default)]
    pub holds: Vec<String>,
    pub predict: Option<PredictionSpec>,
    pub goal: Option<GoalSpec>,
}

#[derive(Deserialize, JsonSchema)]
pub struct Changes {
    #[serde(default)]
    pub set: Map<String, Value>,
    /// Each replaces the variant of its name, or is added.
    #[serde(default)]
    #[schemars(length(max = 16))]
    pub variants: Vec<Map<String, Value>>,
    pub show: Option<Vec<String>>,
}

/// How the scene is shown. `view`, `dock`, `metric` and `select` are as in a link.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
pub struct Look {
    pub page: Option<Page>,
    pub view: Option<String>,
    pub dock: Option<String>,
    pub metric: Option<String>,
    pub select: Option<String>,
    /// Pauses there. Without it the scene plays from its start.
    #[schemars(range(min = 0))]
    pub at_s: Option<f64>,
    pub point: Option<Target>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Page {
    Lab,
    Explore,
    Decide,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Target {
    Pages,
    Sentence,
    Headline,
    Views,
    FirstPane,
    LastPane,
    Policy,
    Figures,
    Player,
    Timeline,
    Inspector,
    Findings,
    Verdict,
}

#[derive(Deserialize, JsonSchema)]
pub struct PredictionSpec {
    pub question: String,
    #[schemars(length(min = 2, max = 6))]
    pub choices: Vec<Statement>,
    pub then: String,
}

/// Words, and the condition under which they are true.
#[derive(Deserialize, JsonSchema)]
pub struct Statement {
    pub text: String,
    pub when: String,
}

#[derive(Deserialize, JsonSchema)]
pub struct GoalSpec {
    #[schemars(length(min = 1, max = 8))]
    pub needs: Vec<Statement>,
    /// Keys that may differ from the scene's. Policies and their parameters always may.
    #[serde(default)]
    pub may_change: Vec<String>,
    /// If given, the only policies allowed.
    #[serde(default)]
    pub policies: Vec<String>,
    pub hint: String,
    pub solution: Changes,
    pub then: String,
}
