//! Studies: many runs around one variant, as it starts.

mod fault_curves;
mod ledger;
mod threads;
mod tradeoff;

pub use ledger::Ledger;

use super::plan::Plan;
use super::run::Run;
use crate::api::paging_views::{Study, StudyKind};
use crate::input::Step;
use crate::labs::Task;
use crate::playback::Simulation;
use crate::problem::Result;
use ledger::Figures;
use std::rc::Rc;

pub fn start(plan: &Rc<Plan>, kind: StudyKind, ledger: Ledger) -> Result<Task<Study>> {
    match kind {
        StudyKind::FaultCurves => fault_curves::start(plan.clone(), ledger),
        StudyKind::Threads => Ok(threads::start(plan.clone(), ledger)),
        StudyKind::Tradeoff => tradeoff::start(plan, ledger),
    }
}

/// Does `count` parts in turn, each begun by `begin`, and gives their results to `conclude`.
fn in_turn(
    count: usize,
    mut begin: impl FnMut(usize) -> Result<Task<Figures>> + 'static,
    conclude: impl Fn(&[Figures]) -> Study + 'static,
) -> Task<Study> {
    let (mut results, mut current) = (Vec::new(), None);
    Box::new(move || {
        let mut part = current.take().map_or_else(|| begin(results.len()), Ok)?;
        let share = match part()? {
            Step::Done(result) => {
                results.push(result);
                0.0
            }
            Step::Working(share) => {
                current = Some(part);
                share
            }
        };
        Ok(match results.len() == count {
            true => Step::Done(conclude(&results)),
            false => Step::Working((results.len() as f64 + share) / count as f64),
        })
    })
}

/// Runs a plan to its end for one metric.
fn measure(ledger: &Ledger, plan: Rc<Plan>, key: &'static str) -> Task<Figures> {
    ledger.part(&format!("{} {key}", plan.id), move || {
        let mut run = Run::new(plan.clone());
        Box::new(move || {
            run.step();
            Ok(match run.is_over() {
                true => Step::Done(vec![super::metrics::of_run(&run)[key]]),
                false => Step::Working(run.progress()),
            })
        })
    })
}
