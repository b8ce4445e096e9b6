//! A hash table that every socket looks up and updates, at the speed that its costs allow.

mod board;
mod demand;
mod hoard;
mod run;
mod worker;

use super::StructureSpec;
use super::chains::Layout;
use super::rules::Rules;
use crate::memory::{Costs, Flush, LineState};
use crate::setting::Setting;
use crate::spec::Invalidation;
use crate::work::{Job, Work};
use numalab_base::{Problem, Result, prose};
use numalab_model::workload::power_law::PowerLaw;
use std::rc::Rc;

const LONGEST_CHAIN: u32 = 64;
const MOST_SPARE_OBJECTS: u32 = 65_536;
/// If every operation took no longer than the work before it.
const EPOCHS: f64 = 300.0;
/// Lines read in one epoch.
const EPOCH_LINES: f64 = 3e5;
/// If every operation took as long as it can, one after another.
const MOST_EPOCHS: f64 = 3e7;
/// A timer may be served before each thing that an operation does outside its section.
const MOST_QUIESCENCES_PER_OPERATION: f64 = 6.0;

pub struct Table {
    spec: StructureSpec,
    layout: Layout,
    popularity: PowerLaw,
    seed: u64,
}

impl Table {
    pub fn new(spec: &StructureSpec, sockets: usize, seed: u64) -> Result<Self> {
        let longest_chain = spec.keys.div_ceil(spec.buckets);
        if longest_chain > LONGEST_CHAIN {
            let message =
                format!("a bucket would hold {longest_chain} keys, and the limit is {LONGEST_CHAIN}");
            let hint = format!("Use at least {} buckets.", spec.keys.div_ceil(LONGEST_CHAIN));
            return Err(Problem::at_key("buckets", message).hint(hint));
        }
        // Generously, since which operations are updates is drawn at random.
        let updates = f64::from(spec.operations) * spec.update_pct / 100.0;
        let ample = ((updates + 6.0 * updates.sqrt()) as u32 + 16).min(MOST_SPARE_OBJECTS);
        let layout = Layout {
            chains: spec.buckets,
            objects: spec.keys + spec.spare_objects.unwrap_or(ample),
            greatest_key: spec.keys,
            longest_chain,
            threads: sockets,
            self_managed: spec.self_managed,
        };
        let mut popularity = PowerLaw::new(spec.keys as usize, spec.key_skew);
        while popularity.prepare() {}
        Ok(Self { spec: spec.clone(), layout, popularity, seed })
    }

    /// Two walks along the longest chain, and a few lines more for the lock and the stores.
    fn section_lines(&self) -> f64 {
        f64::from(2 * (self.layout.longest_chain + 2) + 4)
    }

    /// Each line is flushed, missed, written back and queued.
    fn longest_section_ns(&self, costs: &Costs) -> f64 {
        let flushes_ns = dearest_ns(costs, Flush::Clflush) + dearest_ns(costs, Flush::Clwb) + costs.fence_ns;
        self.section_lines() * (flushes_ns + costs.miss_ns + 2.0 * costs.hit_ns + costs.queue_ns)
    }

    /// Every line is on every list: as freed, as stale, and perhaps as the program's own.
    fn longest_flush_ns(&self, costs: &Costs) -> f64 {
        let lines = f64::from(self.layout.lines()) * if self.layout.self_managed { 3.0 } else { 2.0 };
        lines * (dearest_ns(costs, Flush::Clflushopt) + costs.queue_ns) + costs.fence_ns
    }

    fn longest_operation_ns(&self, setting: &Setting) -> f64 {
        let costs = &setting.costs;
        let flush_ns = dearest_ns(costs, Flush::Clflushopt);
        let own_ns =
            self.longest_section_ns(costs) + self.section_lines() * (flush_ns + 2.0 * costs.directory_ns);
        let sweeps = Rules(setting).is_bi() && setting.runtime.invalidate == Invalidation::All;
        let sweep_ns = if sweeps { f64::from(self.layout.lines()) * flush_ns } else { 0.0 };
        let messages_ns = 4.0 * (costs.message_ns + costs.record_ns);
        self.spec.work_ns + own_ns + messages_ns + MOST_QUIESCENCES_PER_OPERATION * sweep_ns
    }
}

fn dearest_ns(costs: &Costs, instruction: Flush) -> f64 {
    let states = [None, Some(LineState::Shared), Some(LineState::Modified)];
    states.into_iter().map(|state| costs.flush_ns(instruction, state)).fold(0.0, f64::max)
}

impl Job for Table {
    fn label(&self) -> String {
        let (keys, updates) = (prose::counted(self.spec.keys.into(), "key"), self.spec.update_pct);
        format!("A hash table of {keys} with {updates}% updates")
    }

    fn epoch_ns(&self, setting: &Setting) -> f64 {
        let affordable = EPOCH_LINES / self.section_lines();
        let operations = (f64::from(self.spec.operations) / EPOCHS).min(affordable).max(1.0);
        operations * self.spec.work_ns / setting.sockets as f64
    }

    fn start(self: Rc<Self>, setting: Setting) -> Box<dyn Work> {
        Box::new(run::TableRun::new(self, setting))
    }

    fn size_bytes(&self) -> usize {
        size_of::<Self>() + 8 * self.spec.keys as usize
    }

    fn check(&self, setting: &Setting) -> Result<()> {
        let slowest_ns = self.longest_operation_ns(setting);
        if f64::from(self.spec.operations) * slowest_ns / self.epoch_ns(setting) > MOST_EPOCHS {
            let slowest = prose::duration(slowest_ns / 1e9);
            let message = format!("this is too short next to an operation that may take {slowest}");
            return Err(Problem::at_key("workload.work_ns", message).hint("Raise it, or lower the costs."));
        }
        Ok(())
    }
}
