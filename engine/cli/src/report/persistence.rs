//! What a persistence scenario adds to a report: its crashes, and the search for one that loses data.

use super::{Report, compute, show_all};
use crate::failure::{Failure, Outcome};
use crate::output;
use numalab_base::{Result, progress, prose};
use numalab_lab::{Lab, contest};
use numalab_persistence::experiment::{Experiment, Variant};
use numalab_persistence::views::CrashSearch;
use numalab_persistence::{Persistence, outcome, studies};
use serde_json::json;

pub fn report(mut experiment: Experiment, names: &[String], json: bool) -> Outcome<()> {
    show_all(&mut experiment.scenario.shown, names.len());
    let runs = compute::<Persistence>(&experiment);
    let report = Report::new(contest::compare::<Persistence>(&experiment, &|id| &runs[id]), names);
    let run_of = |variant: usize| &runs[&experiment.variants[variant].plan.id];
    if json {
        return output::json(&report.json(|row| json!(outcome::findings(run_of(row.variant as usize)))));
    }
    report.print(
        Persistence::METRICS.iter(),
        Vec::new(),
        "Counts are those of the run. Times are modelled.",
    )?;
    for (variant, name) in names.iter().enumerate() {
        let run = run_of(variant);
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

pub fn search(experiment: &Experiment, names: &[String], json: bool) -> Outcome<()> {
    let searches = experiment.variants.iter().map(search_one).collect::<Result<Vec<_>>>();
    let searches = searches.map_err(|problem| Failure::of("--find-bug", &problem))?;
    if json {
        let variants =
            names.iter().zip(&searches).map(|(name, search)| json!({ "name": name, "search": search }));
        return output::json(&json!({ "variants": variants.collect::<Vec<_>>() }));
    }
    // `--set` would replace the events that the search has kept.
    let has_events = !experiment.scenario.spec.events.is_empty();
    for (name, CrashSearch { steps, crashes, exhaustive, found }) in names.iter().zip(searches) {
        let Some(found) = found else {
            let which = if exhaustive {
                "which are all the crashes possible before a recovery"
            } else {
                "which do not cover every combination of surviving cache lines"
            };
            output::line(&format!(
                "{name}: no data is lost in {} crashes over {steps} steps, {which}.",
                prose::whole(crashes.into())
            ))?;
            continue;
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
        })?;
    }
    Ok(())
}

fn search_one(variant: &Variant) -> Result<CrashSearch> {
    progress::complete(studies::search::start(&variant.plan)?)
}
