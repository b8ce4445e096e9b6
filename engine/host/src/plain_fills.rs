//! Tells whether a program does nothing but fill memory in order, so that few of its faults need be sampled.
//!
//! It looks at the kernel's records as they are. Decoding them takes milliseconds, which the program would pay for.

use crate::events::catalog::FAULTS_PER_DEEP_STACK;
use crate::events::stream;
use numalab_model::trace::export::perf_records::SAMPLE;
use rustc_hash::{FxHashMap, FxHashSet};

const MOST_PLACES: usize = 1 << 16;
/// Of a batch's sparse faults, so many and such a share must belong to plain fills.
const FEWEST_STEPS: usize = 48;
const PLAIN_SHARE: f64 = 0.9;

pub struct PlainFills {
    /// Of the counters that sample one fault in [`FAULTS_PER_DEEP_STACK`].
    ids: FxHashSet<u64>,
    page_bytes: u64,
    /// More threads than CPUs would not leave the recorder time to notice that the fills have ended.
    cpus: usize,
    /// By thread and instruction: the page of the latest such fault.
    latest: FxHashMap<(u64, u64), u64>,
}

impl PlainFills {
    pub fn new(ids: FxHashSet<u64>, page_bytes: u64, cpus: usize) -> Self {
        Self { ids, page_bytes, cpus, latest: FxHashMap::default() }
    }

    pub fn are_all_of(&mut self, records: &[u8]) -> bool {
        if self.latest.len() >= MOST_PLACES {
            self.latest.clear();
        }
        let sparse = stream::records(records).filter(|record| {
            record.kind == SAMPLE && record.word(0).is_some_and(|id| self.ids.contains(&id))
        });
        let (mut steps, mut plain_steps, mut threads) = (0, 0, FxHashSet::default());
        for (place, address) in sparse.filter_map(|own| Some(((own.word(2)?, own.word(1)?), own.address()?)))
        {
            let page = address / self.page_bytes;
            let before = self.latest.insert(place, page);
            plain_steps += usize::from(before.is_some_and(|before| before + FAULTS_PER_DEEP_STACK == page));
            steps += 1;
            threads.insert(place.0);
        }
        plain_steps >= FEWEST_STEPS
            && plain_steps as f64 >= PLAIN_SHARE * steps as f64
            && threads.len() <= self.cpus
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use numalab_model::trace::export::perf_records::{record, words};

    #[test]
    fn only_a_few_threads_that_fill_every_page_in_order_are_plain() {
        let are_plain = |threads: u64, stride: u64, id: u64| {
            let fault = |at: u64| {
                let (tid, page) = (at % threads, at / threads * stride * FAULTS_PER_DEEP_STACK);
                record(SAMPLE, &words(&[id, 0x40_1000, tid << 32, at, (tid << 40) + page * 4096 + 16]))
            };
            let mut fills = PlainFills::new(FxHashSet::from_iter([7]), 4096, 2);
            fills.are_all_of(&Vec::from_iter((0..200).flat_map(fault))) && !fills.are_all_of(&[])
        };
        assert!(are_plain(1, 1, 7) && are_plain(2, 1, 7));
        assert!(!are_plain(3, 1, 7) && !are_plain(1, 2, 7) && !are_plain(1, 1, 8));
    }
}
