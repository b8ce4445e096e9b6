//! What a paging scenario adds to a report: the program's answer, and the pages that were lost.

use super::{Report, compute, show_all};
use crate::failure::Outcome;
use crate::output;
use numalab_lab::{ComparisonRow, InputStore, Lab, contest};
use numalab_paging::experiment::Experiment;
use numalab_paging::{Paging, outcome, overview};
use serde_json::json;

pub fn report(mut experiment: Experiment, names: &[String], inputs: &InputStore, json: bool) -> Outcome<()> {
    output::warn(&overview::warnings(&experiment, inputs));
    show_all(&mut experiment.scenario.shown, names.len());
    let runs = compute::<Paging>(&experiment);
    let report = Report::new(contest::compare::<Paging>(&experiment, &|id| &runs[id]), names);
    let run = |row: &ComparisonRow| &runs[&experiment.variants[row.variant as usize].plan.id];
    if json {
        return output::json(&report.json(|row| {
            let (run, work) = (run(row), &run(row).plan.job.work);
            let lost: Vec<_> =
                run.loss.iter().flat_map(|loss| &loss.pages).map(|&page| work.page_name(page)).collect();
            json!({ "frames": run.period().frames, "answer": outcome::answer(run), "lost_pages": lost })
        }));
    }
    let frames = report.line("Frames".into(), |row| output::number(Some(run(row).period().frames as f64)));
    let mut more = vec![frames];
    let answer = report.comparison.rows.iter().find_map(|row| outcome::answer(run(row)));
    if answer.is_some() {
        more.push(report.line("Same answer as without paging".into(), |row| {
            outcome::answer(run(row))
                .map_or("none", |answer| if answer.same_as_unpaged { "yes" } else { "NO" })
                .into()
        }));
    }
    report.print(Paging::METRICS.iter(), more, "All figures are modelled.")?;
    answer.map_or(Ok(()), |answer| output::line(&format!("Answer: {}", answer.summary)))
}
