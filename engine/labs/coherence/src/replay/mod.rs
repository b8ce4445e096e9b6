//! A trace's reads and writes, through the caches.

mod replaying;
mod survey;
mod warnings;

use crate::schemes::Quiescing;
use crate::setting::Setting;
use crate::spec::Invalidation;
use crate::work::{Job, Work};
use numalab_base::{Problem, Result, Task, limits, prose};
use numalab_model::trace::Trace;
use replaying::Replaying;
use std::rc::Rc;
use survey::{Survey, Surveyor};

const STEPS: f64 = 500.0;
/// More would overflow the count.
const MOST_FLUSHES: f64 = 1e18;

struct Replay {
    name: String,
    trace: Rc<Trace>,
    survey: Survey,
}

pub fn prepare(name: &str, trace: Rc<Trace>, sockets: usize) -> Result<Task<Rc<dyn Job>>> {
    let (name, mut surveyor) = (name.to_owned(), Surveyor::new(trace.clone(), sockets));
    Ok(Box::new(move || {
        let job =
            |survey| Rc::new(Replay { name: name.clone(), trace: trace.clone(), survey }) as Rc<dyn Job>;
        Ok(surveyor.advance()?.map(job))
    }))
}

impl Replay {
    fn duration_ns(&self) -> f64 {
        self.trace.samples.last().map_or(0.0, |last| last.time_ns as f64) + Trace::ASSUMED_SPACING_NS as f64
    }
}

impl Job for Replay {
    fn label(&self) -> String {
        format!("{} of {}", prose::counted(self.trace.samples.len() as f64, "sample"), self.name)
    }

    /// Short enough for the densest stretch, unless long gaps would then take too many steps.
    fn epoch_ns(&self, _: &Setting) -> f64 {
        let duration_ns = self.duration_ns();
        self.survey.densest_ns.clamp(duration_ns / limits::EPOCHS as f64, duration_ns / STEPS)
    }

    fn start(self: Rc<Self>, setting: Setting) -> Box<dyn Work> {
        Box::new(Replaying::new(self, setting))
    }

    fn size_bytes(&self) -> usize {
        size_of_val(&self.survey.references[..]) + self.survey.sockets.len() + self.survey.owners.len()
    }

    fn check(&self, setting: &Setting) -> Result<()> {
        let (ticks, lines) = (self.duration_ns() / setting.period_ns(), self.survey.owners.len() as f64);
        let sweeps = setting.scheme.quiescing == Quiescing::Periodic
            && setting.runtime.invalidate == Invalidation::All;
        if sweeps && setting.sockets as f64 * ticks * lines > MOST_FLUSHES {
            let message = format!(
                "flushing all {} lines at each quiescence is more than can be counted",
                prose::whole(lines)
            );
            return Err(Problem::at_key("runtime.invalidate", message)
                .hint("Drop only the accessed or the modified lines, or lengthen the period."));
        }
        Ok(())
    }

    fn pages(&self) -> u32 {
        self.survey.pages
    }

    /// A stale read takes a load and a store. With either kind missing, a count of none would be no finding.
    fn writes_unknown(&self) -> bool {
        self.survey.loads == 0 || self.survey.stores == 0
    }

    fn warnings(&self) -> Vec<String> {
        warnings::of(self)
    }
}
