//! A student's answer file, and its marks.

use super::{Question, sheet, student_key};
use crate::format::check_version;
use numalab_base::{Problem, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

const FORMAT: &str = "numalab-answers";

/// Saved as JSON. It holds its assignment, so that it can be marked and reopened alone.
#[derive(Debug, Clone, Serialize, Deserialize, ts_rs::TS)]
pub struct Answers {
    #[ts(type = "\"numalab-answers\"")]
    pub format: String,
    pub version: u32,
    pub student: String,
    pub name: String,
    /// By problem and question, as typed.
    pub answers: Vec<Vec<String>>,
    /// By problem.
    pub reasoning: Vec<String>,
    pub assignment: String,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Marks {
    pub assignment: String,
    pub fingerprint: String,
    pub score: u32,
    pub out_of: u32,
    /// By problem and question.
    pub problems: Vec<Vec<Mark>>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Mark {
    pub given: String,
    /// The number that `given` was taken for.
    pub read: Option<u32>,
    pub expected: u32,
    pub right: bool,
}

impl Answers {
    pub fn read(text: &str) -> Result<Self> {
        let json: Value = serde_json::from_str(text).map_err(|error| match error.is_eof() {
            true if text.trim().is_empty() => {
                Problem::new("the file is empty").hint("Ask the student to save it again.")
            }
            true => Problem::new("the file is cut off").hint("Ask the student to send it again."),
            false => Problem::new(format!("this is not an answer file: {error}")),
        })?;
        if json["format"] != FORMAT {
            return Err(Problem::new("this is JSON, but not an answer file"));
        }
        check_version(&json)?;
        serde_json::from_value(json)
            .map_err(|error| Problem::new(format!("a part is missing or wrong: {error}")))
    }
}

pub fn mark(answers: &Answers, practice: u32) -> Result<Marks> {
    check_version(&json!({ "version": answers.version }))?;
    if practice == 0 && student_key(&answers.student).is_empty() {
        return Err(Problem::new("the student's id is missing"));
    }
    let sheet = sheet(&answers.assignment, &answers.student, practice).map_err(|problem| {
        Problem::new(format!("its copy of the assignment cannot be read: {}", problem.message))
    })?;
    let problems = sheet.exercises.iter().enumerate().map(|(index, exercise)| {
        let marks = exercise.questions.iter().enumerate().map(|(at, question)| {
            let given =
                answers.answers.get(index).and_then(|typed| typed.get(at)).cloned().unwrap_or_default();
            let read = reading(&given, question);
            Mark { right: read == Some(question.answer), given, read, expected: question.answer }
        });
        marks.collect()
    });
    let problems: Vec<Vec<Mark>> = problems.collect();
    let all = problems.iter().flatten();
    let (score, out_of) = (all.clone().filter(|mark| mark.right).count() as u32, all.count() as u32);
    Ok(Marks { assignment: sheet.id, fingerprint: sheet.fingerprint, score, out_of, problems })
}

/// An answer may come with its unit or, if it has none, with words: `1280 ns`, `page 3`, `7th`, `3 (0011)`.
fn reading(typed: &str, question: &Question) -> Option<u32> {
    let lowered = typed.split('(').next()?.to_lowercase();
    let bare = match question.unit {
        "" => lowered.trim_matches(|c: char| c.is_alphabetic() || c.is_whitespace()),
        unit => lowered.trim().trim_end_matches(unit).trim_end(),
    };
    let bits = u32::from_str_radix(bare, 2).ok().filter(|_| question.bits == Some(bare.len()));
    bits.or_else(|| number(bare))
}

/// A whole number as people write one: `1280`, `1,280`, `1.280`, `1 280`, `7.0`.
fn number(bare: &str) -> Option<u32> {
    let bare = [".0", ",0", "."].iter().find_map(|end| bare.strip_suffix(end)).unwrap_or(bare);
    let groups: Vec<&str> = bare.split(|c: char| c.is_whitespace() || ",.'".contains(c)).collect();
    groups[1..].iter().all(|group| group.len() == 3).then(|| groups.concat().parse().ok())?
}
