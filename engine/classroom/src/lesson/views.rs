//! What replies about a lesson carry.

use super::formula::Figure;
use super::spec::Look;
use super::words::Words;
use serde::Serialize;

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct LessonView {
    pub title: String,
    pub summary: String,
    pub aims: Vec<String>,
    pub steps: Vec<StepOutline>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct StepOutline {
    pub title: String,
    /// A scenario's text.
    pub scene: String,
    pub look: Look,
    pub task: Option<Task>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Task {
    Prediction,
    /// `solution` is a scenario that meets it.
    Goal {
        solution: String,
    },
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct LessonStep {
    /// By paragraph.
    pub text: Vec<Vec<Words>>,
    pub prediction: Option<PredictionView>,
    /// Where the run contradicts the lesson.
    pub flaws: Vec<String>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PredictionView {
    pub question: String,
    pub choices: Vec<String>,
    /// The choices that the run bears out: one, unless the step has a flaw.
    pub right: Vec<u32>,
    pub after: Vec<Vec<Words>>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct GoalView {
    pub met: bool,
    pub needs: Vec<Need>,
    /// Why the attempt does not count, whatever its figures.
    pub objection: Option<String>,
    pub hint: Vec<Vec<Words>>,
    pub after: Vec<Vec<Words>>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Need {
    pub text: String,
    pub now: Figure,
    pub met: bool,
}
