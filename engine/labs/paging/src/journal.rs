//! What a run writes down for its close-ups. All of it is bounded, whatever the work.

use crate::rack::Stopwatch;
use crate::replacement::{Cache, Outcome, Resident, Victim};
use crate::views::RepairView;
use numalab_base::prose;
use numalab_lab::history::STORY_STEPS;
use numalab_lab::{EventSource, RunEvent};
use std::rc::Rc;

/// Up to this many faults, or references, are few enough to go through one by one.
pub const FEW: usize = 200;
pub const TABLE_FRAMES: usize = 16;

#[derive(Clone, Default)]
pub struct Journal {
    pub latest: Option<Rc<Fault>>,
    pub latest_repair: Option<Rc<Fault>>,
    /// Empty once there are more than a few.
    pub faults: Vec<Rc<Fault>>,
    /// Kept only for a small case.
    pub table: Option<Vec<Reference>>,
    pub watched: Option<Watched>,
}

pub struct Fault {
    pub number: f64,
    pub thread: usize,
    pub page: u32,
    pub write: bool,
    pub victim: Option<Victim>,
    pub watch: Stopwatch,
    pub repair: Option<RepairView>,
}

#[derive(Clone)]
pub struct Reference {
    pub start_us: f64,
    pub page: u32,
    pub write: bool,
    pub outcome: Outcome,
    /// Afterwards.
    pub resident: Vec<Resident>,
}

#[derive(Clone, Default)]
pub struct Watched {
    pub page: u32,
    pub steps: Vec<RunEvent>,
    /// Dropped from after the first.
    pub steps_dropped: u32,
}

impl Journal {
    pub fn fault(&mut self, fault: Fault) {
        self.note(fault.page, fault.watch.start_us, || {
            let (kind, took) =
                (if fault.write { "write" } else { "read" }, prose::duration(fault.watch.elapsed_us / 1e6));
            let cause = format!("A {kind} by thread {} faults, and waits {took}.", fault.thread);
            match &fault.repair {
                Some(repair) => (
                    "Fetched and repaired",
                    format!(
                        "{cause} The piece on server {} is missing, and is computed from parity.",
                        repair.rebuilt.server
                    ),
                ),
                None => ("Fetched", cause),
            }
        });
        let fault = Rc::new(fault);
        match fault.number as usize {
            ..=FEW => self.faults.push(fault.clone()),
            _ => self.faults.clear(),
        }
        // An XOR of zeros shows nothing, so it displaces no other.
        let is_telling = |repair: &RepairView| repair.rebuilt.bytes.iter().any(|byte| *byte != 0);
        if fault.repair.as_ref().is_some_and(|repair| is_telling(repair) || self.latest_repair.is_none()) {
            self.latest_repair = Some(fault.clone());
        }
        self.latest = Some(fault);
    }

    #[inline]
    pub fn reference(&mut self, start_us: f64, page: u32, write: bool, outcome: Outcome, cache: &Cache) {
        if let Some(table) = &mut self.table {
            table.push(Reference { start_us, page, write, outcome, resident: cache.resident().collect() });
        }
    }

    /// `step` gives a title and a reason, and is called only for the watched page.
    pub fn note(&mut self, page: u32, time_us: f64, step: impl FnOnce() -> (&'static str, String)) {
        let Some(watched) = self.watched.as_mut().filter(|watched| watched.page == page) else { return };
        let (title, reason) = step();
        watched.steps.push(RunEvent {
            time_s: time_us / 1e6,
            source: EventSource::Policy,
            title: title.into(),
            reason,
        });
        if watched.steps.len() > 2 * STORY_STEPS {
            watched.steps.drain(1..=STORY_STEPS);
            watched.steps_dropped += STORY_STEPS as u32;
        }
    }
}
