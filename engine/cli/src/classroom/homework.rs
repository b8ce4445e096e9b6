//! `homework`: one student's problems, with the worked answers.

use crate::failure::{About, Outcome};
use crate::{files, output};
use numalab_classroom::homework::{self, Exercise};

#[derive(clap::Args)]
pub struct Args {
    /// An assignment file
    assignment: String,
    /// The student's id
    student: String,
}

pub fn print(args: &Args, json: bool) -> Outcome<()> {
    let sheet = homework::sheet(&files::text(&args.assignment)?, &args.student, 0).about(&args.assignment)?;
    if json {
        return output::json(&sheet);
    }
    output::line(&format!("{}, for {}", sheet.title, args.student))?;
    for (number, exercise) in (1..).zip(&sheet.exercises) {
        let Exercise { title, statement, given, .. } = exercise;
        output::line(&format!("\n{number}. {title}\n{statement}\n\n    {}\n", given.join("  ")))?;
        exercise.worked.iter().try_for_each(|line| output::line(&format!("    {line}")))?;
        output::line("")?;
        for question in &exercise.questions {
            output::line(format!("{} {} {}", question.text, question.answer, question.unit).trim_end())?;
        }
    }
    Ok(())
}
