//! Joins faults on neighbouring pages, so that filling a gibibyte takes a few hundred records and not 262,144.

use super::output::Refined;
use numalab_readers::perf::own::MOST_PAGES_PER_TOUCH;
use numalab_readers::perf::sample::RawSample;
use rustc_hash::FxHashMap;

const MOST_CONTEXTS: usize = 1 << 16;

/// The thread, the instruction and the stack pointer.
pub type Place = (u32, u64, u64);

struct Run {
    touch: Refined,
    /// The word on top of the stack, and the caller that this word alone showed.
    top: Option<u64>,
    caller: Option<u64>,
}

#[derive(Default)]
pub struct Runs {
    open: FxHashMap<Place, Run>,
    /// By place and nearest caller. Only some faults come with enough of the stack to find all their callers.
    callers: FxHashMap<(Place, Option<u64>), Vec<u64>>,
}

impl Run {
    fn extend(&mut self, fault: &RawSample) -> bool {
        let run = &mut self.touch.sample;
        let (pages, more) = (run.period.unwrap_or(1), fault.period.unwrap_or(1));
        let is_above = fault.address == run.address.wrapping_add(pages * run.page_bytes);
        let is_below = fault.address.wrapping_add(more * fault.page_bytes) == run.address;
        let joins = (is_above || is_below)
            && (fault.cpu, fault.page_bytes) == (run.cpu, run.page_bytes)
            && pages + more <= MOST_PAGES_PER_TOUCH;
        if joins {
            (run.address, run.period) = (run.address.min(fault.address), Some(pages + more));
        }
        joins
    }
}

impl Runs {
    pub fn note_callers(&mut self, place: Place, nearest: Option<u64>, callers: Vec<u64>) {
        if self.callers.len() >= MOST_CONTEXTS {
            self.callers.clear();
        }
        let run = self.open.get_mut(&place).filter(|run| run.caller == nearest);
        run.into_iter().for_each(|run| run.touch.callers.clone_from(&callers));
        self.callers.insert((place, nearest), callers);
    }

    /// Says whether the fault goes on where the last one left off. Most do, and that spares unwinding them.
    /// `fault` has the address and the size of its first page, and the number of its pages as its period.
    pub fn extend(&mut self, place: Place, top: Option<u64>, fault: &RawSample) -> bool {
        self.open.get_mut(&place).is_some_and(|run| run.top == top && run.extend(fault))
    }

    pub fn add(&mut self, place: Place, top: Option<u64>, mut touch: Refined, ended: &mut Vec<Refined>) {
        let caller = touch.callers.first().copied();
        if !self.open.get_mut(&place).is_some_and(|run| run.caller == caller && run.extend(&touch.sample)) {
            touch.callers = self.callers.get(&(place, caller)).cloned().unwrap_or(touch.callers);
            ended.extend(self.open.insert(place, Run { touch, top, caller }).map(|run| run.touch));
        }
    }

    pub fn end_all(&mut self, ended: &mut Vec<Refined>) {
        ended.extend(self.open.drain().map(|(_, run)| run.touch));
    }
}
