//! The same arrivals under ten seeds: how much a VM's performance is a matter of luck.

use crate::plan::Plan;
use crate::run::Run;
use crate::views::{SeedRow, Study};
use numalab_base::Task;
use numalab_lab::study::{Figures, StudyCache, in_turn, to_the_end};
use numalab_model::traffic::imbalance_pct;
use std::rc::Rc;

const SEEDS: usize = 10;

/// Each VM's performance under one seed.
fn one_run(plan: &Rc<Plan>, seed: u64) -> Task<Figures> {
    let read = |run: &Run| run.vms.iter().map(|vm| Some(vm.total.performance()?.relative)).collect();
    to_the_end(Run::with_seed(seed, plan.clone()), read)
}

fn over_seeds<T>(
    plan: &Rc<Plan>,
    cache: &StudyCache,
    conclude: impl Fn(Vec<SeedRow>) -> T + 'static,
) -> Task<T> {
    let (plan, work, cache) = (plan.clone(), plan.work.clone(), cache.clone());
    let begin = move |index: usize| {
        let (seed, own) = (plan.work.seed + index as u64, plan.clone());
        Ok(cache.part(&format!("{} {seed}", plan.id), move || one_run(&own, seed)))
    };
    in_turn(SEEDS, begin, move |runs| {
        let rows = work.requests.iter().enumerate().map(|(vm, request)| {
            let performances: Vec<f64> = runs.iter().filter_map(|run| run[vm]).collect();
            let spread = imbalance_pct(performances.iter().copied()).map(|pct| pct / 100.0);
            SeedRow { name: request.name.clone(), class: request.class, performances, spread }
        });
        conclude(rows.collect())
    })
}

/// By VM.
pub fn spreads(plan: &Rc<Plan>, cache: &StudyCache) -> Task<Figures> {
    over_seeds(plan, cache, |rows| rows.iter().map(|row| row.spread).collect())
}

pub fn study(plan: &Rc<Plan>, cache: &StudyCache) -> Task<Study> {
    let (first, last) = (plan.work.seed, plan.work.seed + SEEDS as u64 - 1);
    over_seeds(plan, cache, move |vms| Study::Seeds {
        method: format!(
            "The same arrivals under seeds {first} to {last}. The spread is the standard deviation as a share of the mean."
        ),
        vms,
    })
}
