//! Studies, which are done in parts.

use crate::Simulation;
use numalab_base::{Progress, Result, Task};
use serde::{Deserialize, Serialize};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

const KEPT_RESULTS: usize = 50_000;
/// Each may hold a whole run, and a study that nobody asks for again leaves one behind.
const KEPT_UNFINISHED: usize = 2 * numalab_base::limits::VARIANTS_ON_STAGE;

/// Unknown where a run gives none, as when it loses pages.
pub type Figures = Vec<Option<f64>>;

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Curve {
    /// Such as a policy's id, or a RAID level's.
    pub id: String,
    pub label: String,
    pub points: Vec<(f64, f64)>,
}

impl Curve {
    /// A point without a value leaves a gap.
    pub fn new(id: &str, label: &str, points: impl IntoIterator<Item = (f64, Option<f64>)>) -> Self {
        let points = points.into_iter().filter_map(|(x, y)| Some((x, y?))).collect();
        Self { id: id.into(), label: label.into(), points }
    }
}

/// The kinds and the results of studies, for a lab that has none.
#[derive(Serialize, Deserialize, ts_rs::TS)]
pub enum NoStudy {}

/// The parts of recent studies. Panes whose studies overlap share the work, and a later study repeats none.
#[derive(Clone, Default)]
pub struct StudyCache(Rc<RefCell<Parts>>);

#[derive(Default)]
struct Parts {
    done: BTreeMap<u64, Figures>,
    /// Latest last.
    unfinished: Vec<(u64, Task<Figures>)>,
}

impl StudyCache {
    /// `identity` holds all that the figures depend on.
    pub fn part(&self, identity: &str, begin: impl Fn() -> Task<Figures> + 'static) -> Task<Figures> {
        let (parts, key) = (self.0.clone(), xxhash_rust::xxh3::xxh3_64(identity.as_bytes()));
        Box::new(move || parts.borrow_mut().advance(key, &begin))
    }
}

impl Parts {
    fn advance(&mut self, key: u64, begin: impl Fn() -> Task<Figures>) -> Result<Progress<Figures>> {
        if let Some(figures) = self.done.get(&key) {
            return Ok(Progress::Done(figures.clone()));
        }
        let known = self.unfinished.iter().position(|(known, _)| *known == key);
        let mut task = known.map_or_else(begin, |index| self.unfinished.remove(index).1);
        let step = task()?;
        match &step {
            Progress::Working(_) => {
                self.unfinished.drain(..self.unfinished.len().saturating_sub(KEPT_UNFINISHED - 1));
                self.unfinished.push((key, task));
            }
            Progress::Done(figures) => {
                if self.done.len() == KEPT_RESULTS {
                    self.done.clear();
                }
                self.done.insert(key, figures.clone());
            }
        }
        Ok(step)
    }
}

/// Takes a run to its end, a step at each call, and reads figures from it.
pub fn to_the_end<S: Simulation + 'static>(
    mut run: S,
    read: impl Fn(&S) -> Figures + 'static,
) -> Task<Figures> {
    Box::new(move || {
        run.step();
        Ok(if run.is_over() { Progress::Done(read(&run)) } else { Progress::Working(run.progress()) })
    })
}

/// Does `count` parts in turn, each begun by `begin`, and gives their results to `conclude`.
pub fn in_turn<T>(
    count: usize,
    mut begin: impl FnMut(usize) -> Result<Task<Figures>> + 'static,
    conclude: impl Fn(&[Figures]) -> T + 'static,
) -> Task<T> {
    let (mut results, mut current) = (Vec::new(), None);
    Box::new(move || {
        let mut part = current.take().map_or_else(|| begin(results.len()), Ok)?;
        let share = match part()? {
            Progress::Done(result) => {
                results.push(result);
                0.0
            }
            Progress::Working(share) => {
                current = Some(part);
                share
            }
        };
        Ok(match results.len() == count {
            true => Progress::Done(conclude(&results)),
            false => Progress::Working((results.len() as f64 + share) / count as f64),
        })
    })
}
