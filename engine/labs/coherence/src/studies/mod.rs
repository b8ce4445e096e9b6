//! Studies: many runs around one variant, as it starts.

mod period;
mod sockets;
mod working_set;

use crate::jobs::{self, Prepared};
use crate::metrics::{self, METRICS};
use crate::plan::{self, InForce, Period, Plan};
use crate::run::Run;
use crate::schemes::Scheme;
use crate::spec::CoherenceKeys;
use crate::views::{Study, StudyKind};
use numalab_base::{Problem, Progress, Result, Task};
use numalab_lab::Simulation;
use numalab_lab::study::{Figures, StudyCache, in_turn};
use serde_json::json;
use std::cell::RefCell;
use std::rc::Rc;

pub fn start(plan: &Rc<Plan>, kind: StudyKind, cache: &StudyCache) -> Result<Task<Study>> {
    let first = &plan.periods[0];
    let probe = Run::new(plan.clone()).work.findings();
    match kind {
        StudyKind::FindBug => {
            let mut search = plan.prepared.job.clone().search(first.setting)?;
            Ok(Box::new(move || Ok(search()?.map(Study::FindBug))))
        }
        _ if probe.untimed => Err(Problem::new("the list runs in slow motion, so it has no speed to sweep")),
        _ if probe.writes_unknown => Err(Problem::new("this trace does not show both reads and writes")),
        StudyKind::Period => Ok(period::start(plan, cache)),
        StudyKind::Sockets => sockets::start(plan, cache),
        StudyKind::WorkingSet => working_set::start(plan, cache),
    }
}

/// One run of a sweep.
type Point = (CoherenceKeys, &'static Scheme);

/// A run's metrics, all unknown if it cannot run to its end.
struct Measured<'a>(&'a Figures);

impl Measured<'_> {
    fn get(&self, key: &str) -> Option<f64> {
        *self.0.get(METRICS.iter().position(|metric| metric.key == key)?)?
    }

    fn cost(&self) -> Option<f64> {
        metrics::cost(|key| self.get(key))
    }

    /// How much more it costs than `other`, in percent.
    fn excess_pct(&self, other: &Self) -> Option<f64> {
        Some(100.0 * (self.cost()? / other.cost()? - 1.0))
    }
}

/// Runs each point in turn. Neighbours with the same work share its preparation.
fn sweep(
    plan: &Rc<Plan>,
    cache: &StudyCache,
    points: Vec<Point>,
    conclude: impl Fn(&[Measured]) -> Study + 'static,
) -> Task<Study> {
    let (latest, cache, count) = (Rc::new(RefCell::new(plan.prepared.clone())), cache.clone(), points.len());
    let begin = move |index: usize| {
        let (point, latest) = (points[index].clone(), latest.clone());
        let identity = json!([point.0, point.1.info.id, latest.borrow().seed]).to_string();
        Ok(cache.part(&identity, move || measure(point.clone(), latest.clone())))
    };
    in_turn(count, begin, move |results| conclude(&results.iter().map(Measured).collect::<Vec<_>>()))
}

fn measure((keys, scheme): Point, latest: Rc<RefCell<Rc<Prepared>>>) -> Task<Figures> {
    let (mut preparing, mut running) = (None, None::<Run>);
    let mut advance = move || -> Result<Progress<Figures>> {
        if let Some(run) = &mut running {
            run.step();
            if !run.is_over() {
                return Ok(Progress::Working(run.work.progress()));
            }
            let (found, finished) = (metrics::of_run(run), run.failure().is_none());
            return Ok(Progress::Done(
                METRICS.iter().map(|metric| found[metric.key].filter(|_| finished)).collect(),
            ));
        }
        let known = latest.borrow().clone();
        if known.identity == jobs::identity(&keys, known.seed) {
            let period = Period::first(InForce::new(&keys, scheme, &known)?);
            running = Some(Run::new(plan::new(known, vec![period])));
            return Ok(Progress::Working(0.0));
        }
        let mut task =
            preparing.take().map_or_else(|| jobs::prepare(&keys, known.input.clone(), known.seed), Ok)?;
        match task()? {
            Progress::Done(prepared) => *latest.borrow_mut() = prepared,
            Progress::Working(_) => preparing = Some(task),
        }
        Ok(Progress::Working(0.0))
    };
    // A point beyond a limit leaves a gap in its curve.
    Box::new(move || Ok(advance().unwrap_or(Progress::Done(Vec::new()))))
}
