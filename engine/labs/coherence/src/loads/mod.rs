//! The load-throughput test: one core makes random loads, while the whole working set is flushed each period.

mod loading;

pub use crate::spec::loads::{Flusher, LoadsSpec};

use crate::memory::{Flush, LINE_BYTES};
use crate::schemes::Sharing;
use crate::setting::Setting;
use crate::work::{Job, Work};
use loading::Loading;
use numalab_base::{Problem, Progress, Result, Task, prose};
use std::rc::Rc;

/// A larger working set is scaled down to this many or fewer.
const MOST_LINES: u32 = 4096;
const PERIODS: f64 = 8.0;
const STEPS: f64 = 400.0;
/// Of those that must be made one by one.
const MOST_LOADS: f64 = 1e8;

struct Loads {
    spec: LoadsSpec,
    seed: u64,
    /// What the working set, the cache and the period are divided by.
    divisor: u32,
    lines: u32,
}

pub fn prepare(spec: &LoadsSpec, seed: u64) -> Result<Task<Rc<dyn Job>>> {
    let whole = (spec.working_set_kib * 1024.0) as u32 / LINE_BYTES as u32;
    let divisor = whole.div_ceil(MOST_LINES).next_power_of_two();
    let job: Rc<dyn Job> = Rc::new(Loads { spec: spec.clone(), seed, divisor, lines: whole / divisor });
    Ok(Box::new(move || Ok(Progress::Done(job.clone()))))
}

impl Loads {
    /// The same under every scheme: whole periods, or whole flushes where they outlast a period.
    fn duration_ns(&self, setting: &Setting) -> f64 {
        let costs = &setting.costs;
        let flush_ns = f64::from(self.lines) * costs.flush_ns(Flush::Clflushopt, None) + costs.fence_ns;
        PERIODS * setting.period_ns().max(2.0 * flush_ns).max(costs.miss_ns)
    }

    /// A load cannot overlap the `clflush` before it, nor that the load before.
    fn pace(&self, setting: &Setting) -> f64 {
        if setting.scheme.sharing == Sharing::Flushed {
            1.0
        } else {
            1.0 / f64::from(self.spec.loads_in_flight)
        }
    }
}

impl Job for Loads {
    fn label(&self) -> String {
        format!("Random loads over {}", prose::bytes(1024.0 * self.spec.working_set_kib))
    }

    fn epoch_ns(&self, setting: &Setting) -> f64 {
        self.duration_ns(setting) / STEPS
    }

    fn start(self: Rc<Self>, setting: Setting) -> Box<dyn Work> {
        Box::new(Loading::new(self, setting))
    }

    fn size_bytes(&self) -> usize {
        size_of::<Self>()
    }

    fn scale(&self, mut setting: Setting) -> Setting {
        setting.cache_lines = (setting.cache_lines / self.divisor as usize).max(1);
        setting.runtime.period_us /= f64::from(self.divisor);
        setting
    }

    fn check(&self, setting: &Setting) -> Result<()> {
        let miss_share = match setting.scheme.sharing {
            Sharing::Flushed => 1.0,
            _ => 1.0 - setting.cache_lines as f64 / f64::from(self.lines),
        };
        let load_ns = self.pace(setting) * (setting.costs.hit_ns + miss_share * setting.costs.miss_ns);
        if miss_share > 0.0 && self.duration_ns(setting) / load_ns > MOST_LOADS {
            let message = format!("{PERIODS} periods hold more than {} loads", prose::whole(MOST_LOADS));
            return Err(Problem::at_key("runtime.period_us", message).hint("Shorten the period."));
        }
        Ok(())
    }

    fn warnings(&self) -> Vec<String> {
        let scaled = format!(
            "A working set above {} is scaled down, and the cache and the period with it. Throughput and shares stand for the full size; counts and times are those of the smaller run.",
            prose::bytes(f64::from(MOST_LINES) * LINE_BYTES as f64)
        );
        (self.divisor > 1).then_some(scaled).into_iter().collect()
    }
}
