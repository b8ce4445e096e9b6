//! `lesson`: runs every step of a lesson, and says where the engine contradicts it.

use crate::failure::{About, Failure, Outcome};
use crate::{files, output};
use numalab_base::Problem;
use numalab_base::progress::complete;
use numalab_classroom::lesson::{Lesson, Task};
use numalab_session::Session;
use numalab_session::protocol::{Reply, Request};
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    /// A lesson file
    file: String,
    /// A trace that one of its scenes replays. Repeat it for several
    #[arg(long, value_name = "FILE")]
    input: Vec<String>,
}

pub fn check(args: &Args, json: bool) -> Outcome<()> {
    let mut session = Session::default();
    for path in &args.input {
        session.attach(0, files::source(path)?);
        let request = Request::Open { file: 0, name: files::file_name(path), text: None, columns: None };
        if let Reply::Failed { problem } = session.handle(&request, &mut || true).reply {
            return Err(Failure::of(path, &problem));
        }
    }
    let text = files::text(&args.file)?;
    let lesson = Lesson::read(&text).about(&args.file)?;
    let (view, mut steps, mut count) = (lesson.view(), Vec::new(), 0);
    let mut rows = vec![vec!["Step".into(), view.title.clone(), "Right answer".into(), "Check".into()]];
    for (index, outline) in view.steps.iter().enumerate() {
        let step = complete(|| lesson.step(index, &mut session, &mut || true)).about(&args.file)?;
        let mut flaws = step.flaws.clone();
        if let Some(Task::Goal { solution }) = &outline.task {
            let mut judge =
                |text| complete(|| lesson.goal(index, text, &mut session, &mut || true)).about(&args.file);
            flaws.extend(judge(&outline.scene)?.met.then(|| "The goal is met at the start.".into()));
            let solved = judge(solution)?;
            let missed = solved.needs.iter().filter(|need| !need.met);
            let missed = missed.map(|need| format!("{} ({}).", need.text, output::number(need.now.value)));
            let reasons = solved.objection.iter().cloned().chain(missed);
            flaws.extend(reasons.map(|why| format!("The solution fails: {why}")));
        }
        let right = step.prediction.as_ref().and_then(|view| view.choices.get(*view.right.first()? as usize));
        let check = if flaws.is_empty() { "holds".into() } else { flaws.join(" ") };
        let (number, right) = ((index + 1).to_string(), right.cloned().unwrap_or_default());
        rows.push(vec![number, outline.title.clone(), right, check]);
        count += flaws.len();
        steps.push(json!({ "title": outline.title, "text": step.text, "prediction": step.prediction, "flaws": flaws }));
    }
    if json {
        output::json(&json!({ "title": view.title, "steps": steps }))
    } else {
        output::table(&rows, 4)
    }?;
    let contradicted =
        Problem::new("the lesson says something that the simulation contradicts. See the Check column.");
    if count == 0 { Ok(()) } else { Err(contradicted).about(&args.file) }
}
