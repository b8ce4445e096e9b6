//! Studies: many runs around one variant, as it starts.

mod fault_curves;
mod threads;
mod tradeoff;

use crate::metrics;
use crate::plan::Plan;
use crate::run::Run;
use crate::views::{Study, StudyKind};
use numalab_base::{Result, Task};
use numalab_lab::Simulation;
use numalab_lab::study::{Figures, StudyCache, to_the_end};
use std::rc::Rc;

pub fn start(plan: &Rc<Plan>, kind: StudyKind, cache: StudyCache) -> Result<Task<Study>> {
    match kind {
        StudyKind::FaultCurves => fault_curves::start(plan.clone(), cache),
        StudyKind::Threads => Ok(threads::start(plan.clone(), cache)),
        StudyKind::Tradeoff => tradeoff::start(plan, cache),
    }
}

/// Runs a plan to its end for one metric.
fn measure(cache: &StudyCache, plan: Rc<Plan>, key: &'static str) -> Task<Figures> {
    cache.part(&format!("{} {key}", plan.id), move || {
        to_the_end(Run::new(plan.clone()), move |run| vec![metrics::of_run(run)[key]])
    })
}
