//! Homework: an assignment and a student's id fix a few small problems, which the engine solves.
//!
//! Saved answers are marked by drawing their problems again, so the draws of a format version never change.

mod marking;
mod parity;
mod placement;
mod replacement;

pub use marking::{Answers, Marks, mark};

use crate::format;
use numalab_base::{Problem, Random, Result};
use numalab_lab::scenario::document::locate;
use numalab_lab::variant::plan_id;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

#[derive(Deserialize, JsonSchema)]
struct AssignmentSpec {
    #[expect(dead_code, reason = "checked before the rest")]
    version: u32,
    #[expect(dead_code, reason = "checked before the rest")]
    kind: String,
    id: String,
    title: String,
    #[serde(default)]
    note: String,
    /// Whether the app shows a student's own worked answers once they have saved their file.
    #[serde(default)]
    reveal: bool,
    #[schemars(length(min = 1, max = 12))]
    problems: Vec<ProblemSpec>,
}

#[derive(Deserialize, JsonSchema)]
struct ProblemSpec {
    kind: Kind,
    policy: Option<String>,
    /// Requests or references.
    #[schemars(range(min = 8, max = 40))]
    length: Option<u32>,
    #[schemars(range(min = 2, max = 5))]
    frames: Option<u32>,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Placement,
    Replacement,
    Parity,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Sheet {
    pub id: String,
    pub title: String,
    pub note: String,
    pub reveal: bool,
    /// The same for all students of an assignment, and another once its problems are changed.
    pub fingerprint: String,
    pub exercises: Vec<Exercise>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Exercise {
    pub title: String,
    pub statement: String,
    /// The requests, references or pieces.
    pub given: Vec<String>,
    pub questions: Vec<Question>,
    /// A line for each step of the solution.
    pub worked: Vec<String>,
    /// The problem as a scenario, if a lab can play it.
    pub scenario: Option<String>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Question {
    pub text: String,
    pub unit: &'static str,
    pub answer: u32,
    /// The answer may be written as so many bits instead.
    #[serde(skip)]
    bits: Option<usize>,
}

impl Question {
    fn new(text: &str, unit: &'static str, answer: u32) -> Self {
        Self { text: text.into(), unit, answer, bits: None }
    }
}

/// Letter case and spacing do not make another student.
pub fn student_key(id: &str) -> String {
    id.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

pub fn sheet(assignment: &str, student: &str, practice: u32) -> Result<Sheet> {
    let spec: AssignmentSpec =
        format::read(assignment, "assignment").map_err(|problem| locate(problem, assignment))?;
    let exercises = spec.problems.iter().enumerate().map(|(index, problem)| {
        let stream = json!([spec.id, student_key(student), index]).to_string();
        exercise(problem, &mut Random::new(practice.into(), &stream))
            .map_err(|problem| locate(problem.under(&format!("problems.{index}")), assignment))
    });
    let exercises: Vec<Exercise> = exercises.collect::<Result<_>>()?;
    let shapes: Vec<_> =
        exercises.iter().map(|exercise| json!([exercise.title, exercise.given.len()])).collect();
    let fingerprint = plan_id(&json!([spec.id, shapes]))[..8].to_owned();
    Ok(Sheet { id: spec.id, title: spec.title, note: spec.note, reveal: spec.reveal, fingerprint, exercises })
}

fn exercise(spec: &ProblemSpec, random: &mut Random) -> Result<Exercise> {
    let policy = |offered: &[&'static str]| {
        let typed = spec.policy.as_deref().unwrap_or(offered[0]);
        let unknown = || {
            Problem::at_key("policy", format!("`{typed}` is not a policy for this kind of problem"))
                .hint(format!("Choose from: {}.", offered.join(", ")))
        };
        offered.iter().copied().find(|id| id.eq_ignore_ascii_case(typed)).ok_or_else(unknown)
    };
    let unused = |key: &str, is_set: bool| match is_set {
        true => Err(Problem::at_key(key, "this kind of problem has no such key")),
        false => Ok(()),
    };
    match spec.kind {
        Kind::Placement => {
            unused("frames", spec.frames.is_some())?;
            placement::exercise(policy(&placement::POLICIES)?, spec.length.unwrap_or(10), random)
        }
        Kind::Replacement => replacement::exercise(
            policy(&replacement::POLICIES)?,
            spec.length.unwrap_or(12),
            spec.frames.unwrap_or(3),
            random,
        ),
        Kind::Parity => {
            unused("policy", spec.policy.is_some())?;
            unused("length", spec.length.is_some())?;
            unused("frames", spec.frames.is_some())?;
            Ok(parity::exercise(random))
        }
    }
}
