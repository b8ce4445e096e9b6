//! What a persistence scenario adds to a report: its crashes, and the search for one that loses data.

use super::{Report, search_each};
use crate::failure::Outcome;
use crate::output;
use numalab_base::{progress, prose};
use numalab_lab::{ExperimentOf, Lab};
use numalab_persistence::views::{CrashSearch, PersistenceResult};
use numalab_persistence::{Persistence, find_crash};
use serde_json::json;

pub fn report(mut experiment: ExperimentOf<Persistence>, json: bool) -> Outcome<()> {
    let report = Report::<Persistence>::of_all(&mut experiment);
    if json {
        return output::json(&report.json(|variant| {
            let PersistenceResult { steps, statements, crashes, .. } =
                Persistence::outcome(report.run(variant));
            json!({ "steps": steps, "statements": statements, "crashes": crashes })
        }));
    }
    report.print(|_| true, Vec::new(), "Counts are those of the run. Times are modelled.")?;
    for (variant, name) in report.names.iter().enumerate() {
        let run = report.run(variant);
        for crash in run.crashes.iter().filter(|crash| crash.sound) {
            let when = if run.plan.is_stepped() {
                format!("after step {}", crash.time_s - 1.0)
            } else {
                format!("at {}", prose::duration(crash.time_s))
            };
            let text = if crash.recovery_s.is_some() {
                &crash.text
            } else {
                "The next crash cuts its recovery short."
            };
            output::line(&format!("{name}, crashed {when}: {text}"))?;
        }
    }
    Ok(())
}

pub fn search(experiment: &ExperimentOf<Persistence>, json: bool) -> Outcome<()> {
    // `--set` would replace the events that the search has kept.
    let has_events = !experiment.scenario.spec.events.is_empty();
    let print = |name: &str, CrashSearch { steps, crashes, exhaustive, found }| {
        let Some(found) = found else {
            let which = if exhaustive {
                "which are all the crashes possible before a recovery"
            } else {
                "which do not cover every combination of surviving cache lines"
            };
            return output::line(&format!(
                "{name}: no data is lost in {} crashes over {steps} steps, {which}.",
                prose::whole(crashes.into())
            ));
        };
        output::line(&format!(
            "{name}: data is lost after step {} ({}). {}",
            found.step, found.step_text, found.text
        ))?;
        let event = format!("{{at_s={}, crash={{lines={:?}}}}}", found.step, found.lines);
        output::line(&if has_events {
            format!("  To see it, make this the only crash among the events: {event}")
        } else {
            format!("  --set 'events=[{event}]'")
        })
    };
    search_each::<Persistence, _>(
        experiment,
        json,
        |variant| progress::complete(find_crash(&variant.plan)?),
        print,
    )
}
