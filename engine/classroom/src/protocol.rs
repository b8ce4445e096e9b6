//! The whole API: the engine's requests, and the classroom's beside them.

use crate::homework::{self, Answers, Marks, Sheet};
use crate::lesson::{GoalView, Lesson, LessonStep, LessonView};
use numalab_base::problem::Part;
use numalab_base::{KeepGoing, Progress, Result};
use numalab_session::Session;
use numalab_session::protocol::{Reply, Request};
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// `lesson` and `assignment` are the texts of their files.
#[derive(Debug, Clone, Deserialize, ts_rs::TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ClassRequest {
    /// Its steps and their scenes. Computes nothing.
    Lesson {
        lesson: String,
    },
    /// A step's words, with the figures of its scene.
    LessonStep {
        lesson: String,
        step: u32,
    },
    /// Whether the scenario `text` meets the step's goal.
    LessonGoal {
        lesson: String,
        step: u32,
        text: String,
    },
    /// A student's problems; or, from 1 on, a set of `practice` problems.
    Sheet {
        assignment: String,
        student: String,
        practice: u32,
    },
    Mark {
        answers: Answers,
        practice: u32,
    },
}

const KINDS: [&str; 5] = ["lesson", "lesson_step", "lesson_goal", "sheet", "mark"];

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum ClassReply {
    Lesson { lesson: LessonView },
    LessonStep { step: LessonStep },
    LessonGoal { goal: GoalView },
    Sheet { sheet: Sheet },
    Mark { marks: Marks },
}

#[derive(Debug, Clone)]
pub enum AnyRequest {
    Engine(Request),
    Class(ClassRequest),
}

#[derive(Debug, Clone, Serialize)]
#[serde(untagged)]
pub enum AnyReply {
    Engine(Box<Reply>),
    Class(Box<ClassReply>),
}

impl AnyReply {
    pub fn missing_part(&self) -> Option<Part> {
        let Self::Engine(reply) = self else { return None };
        let Reply::Failed { problem } = &**reply else { return None };
        problem.missing_part
    }
}

impl AnyRequest {
    pub fn parse(json: &str) -> serde_json::Result<Self> {
        let request: Value = serde_json::from_str(json)?;
        match KINDS.iter().any(|kind| request["kind"] == *kind) {
            true => serde_json::from_value(request).map(Self::Class),
            false => serde_json::from_value(request).map(Self::Engine),
        }
    }

    /// The reply, and the floats that its spans point into.
    pub fn answer(&self, session: &mut Session, keep_going: KeepGoing) -> (AnyReply, Vec<f32>) {
        let (reply, floats) = match self {
            Self::Engine(request) => {
                let answer = session.handle(request, keep_going);
                (answer.reply, answer.floats)
            }
            Self::Class(request) => match answer(request, session, keep_going) {
                Ok(Progress::Done(reply)) => return (AnyReply::Class(Box::new(reply)), Vec::new()),
                Ok(Progress::Working(progress)) => (Reply::Pending { progress }, Vec::new()),
                Err(problem) => (Reply::Failed { problem }, Vec::new()),
            },
        };
        (AnyReply::Engine(Box::new(reply)), floats)
    }
}

fn answer(
    request: &ClassRequest,
    session: &mut Session,
    keep_going: KeepGoing,
) -> Result<Progress<ClassReply>> {
    Ok(match request {
        ClassRequest::Lesson { lesson } => {
            Progress::Done(ClassReply::Lesson { lesson: Lesson::read(lesson)?.view() })
        }
        ClassRequest::LessonStep { lesson, step } => Lesson::read(lesson)?
            .step(*step as usize, session, keep_going)?
            .map(|step| ClassReply::LessonStep { step }),
        ClassRequest::LessonGoal { lesson, step, text } => Lesson::read(lesson)?
            .goal(*step as usize, text, session, keep_going)?
            .map(|goal| ClassReply::LessonGoal { goal }),
        ClassRequest::Sheet { assignment, student, practice } => {
            Progress::Done(ClassReply::Sheet { sheet: homework::sheet(assignment, student, *practice)? })
        }
        ClassRequest::Mark { answers, practice } => {
            Progress::Done(ClassReply::Mark { marks: homework::mark(answers, *practice)? })
        }
    })
}
