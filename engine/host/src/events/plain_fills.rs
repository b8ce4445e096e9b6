//! Tells whether a program does nothing but fill memory in order, so that few of its faults need be sampled.
//!
//! It looks at the kernel's records as they are. Decoding them takes milliseconds, which the program would pay for.

use super::catalog::FAULTS_PER_DEEP_STACK;
use super::stream;
use crate::kernel::Handle;
use numalab_model::trace::export::perf_records::SAMPLE;
use rustc_hash::{FxHashMap, FxHashSet};
use std::time::{Duration, Instant};

const MOST_PLACES: usize = 1 << 16;
/// Of the sparse faults between two judgements, so many and such a share must belong to plain fills.
const FEWEST_STEPS: usize = 48;
const PLAIN_SHARE: f64 = 0.9;
/// The faults are judged so often, or as soon as there are twice the fewest steps.
pub const JUDGED_EVERY: Duration = Duration::from_millis(10);
/// On a host so crowded that a judgement comes later than this, the end of a fill would be noticed too late.
const LATEST_JUDGEMENT: Duration = Duration::from_millis(30);

/// Switches the sampling of every fault off during plain fills, and on again after them.
pub struct FaultSwitch {
    fills: PlainFills,
    /// Of the counters that sample every fault.
    handles: Vec<Handle>,
    judged_at: Instant,
    /// Of the last two judgements, the latest first.
    were_plain: [bool; 2],
}

impl FaultSwitch {
    pub fn new(fills: PlainFills, handles: Vec<Handle>) -> Self {
        Self { fills, handles, judged_at: Instant::now(), were_plain: [false; 2] }
    }

    /// If so, [`Self::follow`] is due every [`JUDGED_EVERY`], with or without records.
    pub fn is_sparing(&self) -> bool {
        self.were_plain[0]
    }

    pub fn follow(&mut self, records: &[u8]) {
        self.fills.add(records);
        let (since, earlier) = (self.judged_at.elapsed(), self.were_plain);
        if since < JUDGED_EVERY && (self.is_sparing() || self.fills.steps < 2 * FEWEST_STEPS) {
            return;
        }
        let are_plain = self.fills.judge() && since <= LATEST_JUDGEMENT;
        // A thread that starts during a change may inherit the state before it, so each is made twice.
        if earlier.contains(&!are_plain) {
            self.handles.iter_mut().for_each(|handle| handle.turn(!are_plain));
        }
        (self.were_plain, self.judged_at) = ([are_plain, earlier[0]], Instant::now());
    }
}

pub struct PlainFills {
    /// Of the counters that sample one fault in [`FAULTS_PER_DEEP_STACK`].
    ids: FxHashSet<u64>,
    page_bytes: u64,
    /// By thread and instruction: the page of the latest such fault, and whether the step to it was plain.
    latest: FxHashMap<(u64, u64), (u64, bool)>,
    /// Since the last judgement.
    steps: usize,
    plain_steps: usize,
}

impl PlainFills {
    pub fn new(ids: FxHashSet<u64>, page_bytes: u64) -> Self {
        Self { ids, page_bytes, latest: FxHashMap::default(), steps: 0, plain_steps: 0 }
    }

    fn add(&mut self, records: &[u8]) {
        if self.latest.len() >= MOST_PLACES {
            self.latest.clear();
        }
        let sparse = stream::records(records).filter(|record| {
            record.kind == SAMPLE && record.word(0).is_some_and(|id| self.ids.contains(&id))
        });
        for (place, address) in sparse.filter_map(|own| Some(((own.word(2)?, own.word(1)?), own.address()?)))
        {
            let page = address / self.page_bytes;
            let (before, was_plain) = self.latest.get(&place).copied().unwrap_or_default();
            let pages = page.wrapping_sub(before);
            let is_plain = pages == FAULTS_PER_DEEP_STACK;
            self.latest.insert(place, (page, is_plain));
            // The step in which a thread loses its CPU is shorter or longer, and says nothing.
            let is_interrupted = was_plain && !is_plain && pages < 2 * FAULTS_PER_DEEP_STACK;
            self.plain_steps += usize::from(is_plain);
            self.steps += usize::from(!is_interrupted);
        }
    }

    /// Whether the faults since the last judgement were all of plain fills.
    fn judge(&mut self) -> bool {
        let (steps, plain_steps) = (std::mem::take(&mut self.steps), std::mem::take(&mut self.plain_steps));
        plain_steps >= FEWEST_STEPS && plain_steps as f64 >= PLAIN_SHARE * steps as f64
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use numalab_model::trace::export::perf_records::{record, words};

    #[test]
    fn only_threads_that_fill_every_page_in_order_are_plain() {
        let are_plain = |threads: u64, stride: u64, id: u64| {
            let fault = |at: u64| {
                let (tid, page) = (at % threads, at / threads * stride * FAULTS_PER_DEEP_STACK);
                record(SAMPLE, &words(&[id, 0x40_1000, tid << 32, at, (tid << 40) + page * 4096 + 16]))
            };
            let mut fills = PlainFills::new(FxHashSet::from_iter([7]), 4096);
            fills.add(&Vec::from_iter((0..400).flat_map(fault)));
            fills.judge() && !fills.judge()
        };
        assert!(are_plain(1, 1, 7) && are_plain(16, 1, 7));
        assert!(!are_plain(1, 2, 7) && !are_plain(1, 1, 8));
    }

    #[test]
    fn a_fill_stays_plain_however_often_it_loses_its_cpu_but_not_if_it_leaps() {
        let are_plain = |extra_pages: u64| {
            let page = |at: u64| (1 << 20) + at * FAULTS_PER_DEEP_STACK + at / 4 * extra_pages;
            let fault = |at: u64| record(SAMPLE, &words(&[7, 0x40_1000, 0, at, page(at) * 4096]));
            let mut fills = PlainFills::new(FxHashSet::from_iter([7]), 4096);
            fills.add(&Vec::from_iter((0..400).flat_map(fault)));
            fills.judge()
        };
        assert!(are_plain(9) && !are_plain(1000));
    }
}
