//! Studies around a run: over seeds, and of its applications in pairs, at a distance and in a smaller cache.

mod applications;
pub mod seeds;

use crate::plan::Plan;
use crate::views::{Study, StudyKind};
use numalab_base::{Result, Task};
use numalab_lab::study::StudyCache;
use std::rc::Rc;

pub fn start(plan: &Rc<Plan>, kind: StudyKind, cache: &StudyCache) -> Result<Task<Study>> {
    match kind {
        StudyKind::Seeds => Ok(seeds::study(plan, cache)),
        StudyKind::CoLocation => applications::co_location(plan.clone()),
        StudyKind::Distance => applications::distance(plan.clone()),
        StudyKind::MissCurves => Ok(applications::miss_curves(plan.clone())),
    }
}
