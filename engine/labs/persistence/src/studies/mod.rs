//! Studies around a run, without its events: other mixes and latencies, recovery as work piles up, and the search.

pub mod search;

use crate::limits;
use crate::metrics::LATENCIES_NS;
use crate::nvm::Reach;
use crate::plan::{Fixed, Plan, Work};
use crate::run::Run;
use crate::views::{Study, StudyKind};
use crate::ycsb::{Mix, Skew};
use itertools::Itertools;
use numalab_base::{Problem, Progress, Result, Task, prose};
use numalab_lab::Simulation;
use numalab_lab::study::{Curve, Figures, in_turn};
use std::rc::Rc;

/// Statements between two looks at the clock.
const BATCH: usize = 64;
const RECOVERY_POINTS: u64 = 32;
const SKEWS: [(Skew, &str); 2] = [(Skew::Low, "low"), (Skew::High, "high")];

pub fn start(whole: &Plan, kind: StudyKind) -> Result<Task<Study>> {
    let plan = whole.fixed.plan(whole.periods[..1].to_vec());
    match (kind, &plan.work) {
        (StudyKind::FindCrash, _) => {
            let mut task = search::start(whole)?;
            Ok(Box::new(move || Ok(task()?.map(Study::FindCrash))))
        }
        (StudyKind::Mixes, &Work::Ycsb { transactions, .. }) => Ok(mixes(plan, transactions)),
        (StudyKind::Recovery, &Work::Ycsb { transactions, .. }) => Ok(recovery(plan, transactions)),
        (StudyKind::Mixes | StudyKind::Recovery, _) => {
            Err(Problem::new("this study needs YCSB, and these statements are typed"))
        }
    }
}

/// Executes up to a batch, stopping at `transactions`, and says whether it has got there.
fn advance(run: &mut Run, transactions: u64) -> Result<bool> {
    let is_there = |run: &Run| {
        run.database.nvm.counts.transactions + run.database.nvm.counts.refused >= transactions as f64
    };
    for _ in 0..BATCH {
        if let Some(failure) = &run.failure {
            return Err(Problem::new(failure.clone()));
        }
        if run.database.nvm.counts.touched_lines() > limits::DEVICE_ACCESSES {
            return Err(Problem::new("this would take too long to simulate"));
        }
        if is_there(run) || !run.execute_next() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// An engine does the same at any latency, so one run gives all three.
fn mixes(plan: Rc<Plan>, transactions: u64) -> Task<Study> {
    let cases = SKEWS.into_iter().cartesian_product(Mix::ALL).collect_vec();
    let count = cases.len();
    let begin = move |index: usize| -> Result<Task<Figures>> {
        let ((skew, _), mix) = cases[index];
        let fixed = Fixed { work: Work::Ycsb { transactions, mix, skew }, ..plan.fixed.clone() };
        let mut run = Run::new(fixed.plan(plan.periods.clone()));
        Ok(Box::new(move || {
            if !advance(&mut run, u64::MAX)? {
                return Ok(Progress::Working(run.progress()));
            }
            let (counts, reach) = (run.database.nvm.counts, run.database.nvm.setting.reach);
            Ok(Progress::Done(
                LATENCIES_NS
                    .map(|device_ns| {
                        Some(1e9 * counts.transactions / counts.time_at_ns(&Reach { device_ns, ..reach }))
                    })
                    .into(),
            ))
        }))
    };
    in_turn(count, begin, move |runs| {
        let by_skew = SKEWS.into_iter().zip(runs.chunks(Mix::ALL.len()));
        let pairs = LATENCIES_NS.into_iter().enumerate().cartesian_product(by_skew);
        let curves = pairs.map(|((latency, ns), ((_, skew), runs))| {
            let points = Mix::ALL.iter().zip(runs).map(|(mix, run)| (mix.update_pct(), run[latency]));
            Curve::new(&format!("{ns} {skew}"), &format!("{} ns, {skew}", prose::whole(ns)), points)
        });
        Study::Mixes {
            method: format!(
                "{} of each mix, at low and high skew.",
                prose::counted(transactions as f64, "transaction")
            ),
            curves: curves.collect(),
        }
    })
}

fn recovery(plan: Rc<Plan>, transactions: u64) -> Task<Study> {
    let (id, label) = (plan.engine.info.id, plan.engine.info.label);
    let (mut run, mut points, count) = (Run::new(plan), Vec::new(), RECOVERY_POINTS.min(transactions));
    let mut point = 0;
    Box::new(move || {
        let done = transactions * point / count;
        if advance(&mut run, done)? {
            points.extend(run.time_to_recover_s().map(|seconds| (done as f64, seconds)));
            point += 1;
        }
        Ok(match point > count {
            false => Progress::Working(run.progress()),
            true => Progress::Done(Study::Recovery {
                method: "At each point, the power fails in the middle of an update.".into(),
                curves: vec![Curve { id: id.into(), label: label.into(), points: points.clone() }],
            }),
        })
    })
}
