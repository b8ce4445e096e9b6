//! Pulls the power after every step of typed statements, with each choice of the lines that have arrived.

use crate::nvm::Watch;
use crate::plan::Plan;
use crate::run::{Run, outcome_of};
use crate::views::{CrashSearch, FoundCrash};
use itertools::Itertools;
use numalab_base::{Problem, Progress, Result, Task};
use numalab_lab::Simulation;

/// Of more unsafe lines than this, it tries none, all, each alone and all but each.
const MOST_EXHAUSTED: usize = 8;

/// The fewest lines first.
fn choices(lines: &[usize]) -> Vec<Vec<usize>> {
    if lines.len() <= MOST_EXHAUSTED {
        return lines.iter().copied().powerset().collect();
    }
    [0, 1, lines.len() - 1, lines.len()]
        .into_iter()
        .flat_map(|count| lines.iter().copied().combinations(count))
        .collect()
}

pub fn start(plan: &Plan) -> Result<Task<CrashSearch>> {
    if !plan.is_stepped() {
        return Err(Problem::new("the search takes typed statements").hint("Open the scenario `crash`."));
    }
    let mut periods = plan.periods.clone();
    periods.iter_mut().for_each(|period| period.settings.crash = None);
    let (mut run, mut untried) = (Run::new(plan.fixed.plan(periods)), Vec::<Vec<usize>>::new());
    if let Some(failure) = &run.failure {
        return Err(Problem::new(failure.clone()));
    }
    let mut search = CrashSearch { steps: 0, crashes: 0, exhaustive: true, found: None };
    let mut unwatched = run.database.clone();
    unwatched.nvm.watch = Watch::Nothing;
    Ok(Box::new(move || {
        let Some(arrived) = untried.pop() else {
            if run.is_over() {
                return Ok(Progress::Done(search.clone()));
            }
            run.step();
            let lines = run.moment().lines_that_matter();
            (search.steps, search.exhaustive) =
                (search.steps + 1, search.exhaustive && lines.len() <= MOST_EXHAUSTED);
            untried = choices(&lines).into_iter().rev().collect();
            return Ok(Progress::Working(run.progress()));
        };
        let moment = run.moment();
        search.crashes += 1;
        let Err(text) = outcome_of(
            &unwatched,
            &run.history,
            moment.survivors(|line| arrived.contains(&line)),
            moment.counts,
        )
        .1
        else {
            return Ok(Progress::Working(run.progress()));
        };
        search.found = Some(FoundCrash {
            step: search.steps - 1,
            step_text: run.steps.last().map(|step| step.text.clone()).unwrap_or_default(),
            lost_lines: (moment.lines_that_matter().len() - arrived.len()) as u32,
            lines: arrived.into_iter().map(|line| line as u32).collect(),
            text,
        });
        Ok(Progress::Done(search.clone()))
    }))
}
