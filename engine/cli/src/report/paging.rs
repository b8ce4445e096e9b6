//! What a paging scenario adds to a report: the program's answer, and the pages that were lost.

use super::{ALL_MODELLED, Report, warn};
use crate::failure::Outcome;
use crate::output;
use numalab_lab::{ExperimentOf, InputStore};
use numalab_paging::Paging;
use serde_json::json;

pub fn report(mut experiment: ExperimentOf<Paging>, inputs: &InputStore, json: bool) -> Outcome<()> {
    warn::<Paging>(&experiment, inputs);
    let report = Report::<Paging>::of_all(&mut experiment);
    let answers = Vec::from_iter(report.outcomes().into_iter().map(|outcome| outcome.answer));
    let frames = |variant: usize| report.run(variant).period().frames;
    if json {
        return output::json(&report.json(|variant| {
            let run = report.run(variant);
            let lost = run.loss.iter().flat_map(|loss| &loss.pages);
            let lost = Vec::from_iter(lost.map(|&page| run.plan.job.work.page_name(page)));
            json!({ "frames": frames(variant), "answer": answers[variant], "lost_pages": lost })
        }));
    }
    let mut more =
        vec![report.line("Frames".into(), |row| output::number(Some(frames(row.variant as usize) as f64)))];
    let answer = answers.iter().flatten().next();
    if answer.is_some() {
        more.push(report.line("Same answer as without paging".into(), |row| {
            let own = answers[row.variant as usize].as_ref();
            own.map_or("none", |answer| if answer.same_as_unpaged { "yes" } else { "NO" }).into()
        }));
    }
    report.print(|_| true, more, ALL_MODELLED)?;
    answer.map_or(Ok(()), |answer| output::line(&format!("Answer: {}", answer.summary)))
}
