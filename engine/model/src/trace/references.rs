//! Accesses as a reference string: the pages that they touch, numbered in order of first use.

use super::page_set::PageSet;
use super::{Op, Trace};
use crate::machine::HUGE_SHIFT;
use std::collections::BTreeMap;
use std::ops::Range;

/// Accesses whose slots are fetched from memory together.
const BATCH: usize = 64;
/// Samples that stay in the cache between two passes.
const STRETCH: usize = 4096;

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct References {
    /// Each is `page << 1 | write`.
    pub list: Vec<u32>,
    /// By page: its process, and its address over the page size.
    pub pages: Vec<(u32, u64)>,
    /// Whether any access is known to be a read or a write. If not, none is marked as a write.
    pub knows_writes: bool,
}

impl References {
    pub fn of(trace: &Trace, page_shift: u8) -> Self {
        let mut numbering = Numbering::default();
        numbering.push_samples(trace, 0..trace.samples.len(), page_shift);
        numbering.finish()
    }
}

/// The different pages of 4 KiB. Numbering their blocks instead keeps the table within the processor's caches.
pub fn count_pages(trace: &Trace) -> usize {
    let (mut numbering, mut blocks) = (Numbering::default(), Vec::new());
    for start in (0..trace.samples.len()).step_by(STRETCH) {
        numbering.push_samples(trace, start..trace.samples.len().min(start + STRETCH), HUGE_SHIFT);
        blocks.resize(numbering.references.pages.len(), PageSet::default());
        for (reference, sample) in numbering.references.list.drain(..).zip(&trace.samples[start..]) {
            blocks[reference as usize >> 1].insert(sample.address);
        }
    }
    blocks.iter().map(PageSet::count).sum()
}

/// Makes [`References`] a slice at a time.
#[derive(Default)]
pub struct Numbering {
    references: References,
    processes: BTreeMap<u32, PageTable>,
}

impl Numbering {
    pub fn push_samples(&mut self, trace: &Trace, range: Range<usize>, page_shift: u8) {
        let pid = |thread: u32| trace.threads[thread as usize].pid;
        for run in trace.samples[range].chunk_by(|a, b| pid(a.thread) == pid(b.thread)) {
            self.push(pid(run[0].thread), run.iter().map(|sample| (sample.address >> page_shift, sample.op)));
        }
    }

    /// Adds accesses of one process, each with its address over the page size.
    pub fn push(&mut self, pid: u32, mut accesses: impl Iterator<Item = (u64, Op)>) {
        let table = self.processes.entry(pid).or_default();
        let References { list, pages, knows_writes } = &mut self.references;
        let mut batch = Vec::with_capacity(BATCH);
        loop {
            batch.extend(accesses.by_ref().take(BATCH));
            if batch.is_empty() {
                return;
            }
            table.warm(batch.iter().map(|(page, _)| *page));
            for (page, op) in batch.drain(..) {
                let number = table.get_or_insert(page, pages.len() as u32);
                if number as usize == pages.len() {
                    pages.push((pid, page));
                }
                *knows_writes |= op != Op::Unknown;
                list.push(number << 1 | u32::from(op == Op::Write));
            }
        }
    }

    pub fn count(&self) -> usize {
        self.references.list.len()
    }

    pub fn so_far(&self) -> &References {
        &self.references
    }

    pub fn finish(self) -> References {
        self.references
    }
}

/// From pages to their numbers. Looking them up is most of the cost of a replay, and the standard map
/// offers no way to fetch slots ahead.
struct PageTable {
    /// A power of two of them, at most half in use.
    slots: Vec<Slot>,
    used: usize,
}

#[derive(Clone, Copy)]
#[repr(Rust, packed(4))]
struct Slot {
    page: u64,
    number: u32,
}

const FREE: Slot = Slot { page: 0, number: u32::MAX };

impl Default for PageTable {
    fn default() -> Self {
        Self { slots: vec![FREE; 16], used: 0 }
    }
}

impl PageTable {
    #[inline]
    fn get_or_insert(&mut self, page: u64, next: u32) -> u32 {
        let place = self.place(page);
        if self.slots[place].number != FREE.number {
            return self.slots[place].number;
        }
        self.slots[place] = Slot { page, number: next };
        self.used += 1;
        if self.used * 2 > self.slots.len() {
            self.grow();
        }
        next
    }

    /// Loads that no branch waits for overlap their cache misses, where look-ups would take them in turn.
    #[inline]
    fn warm(&self, pages: impl Iterator<Item = u64>) {
        std::hint::black_box(pages.fold(0, |all, page| all ^ self.slots[self.home(page)].number));
    }

    #[inline]
    fn home(&self, page: u64) -> usize {
        // Two rounds, since one leaves pages at a regular stride in clusters.
        const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
        let mixed = page.wrapping_mul(GOLDEN);
        ((mixed ^ mixed >> 32).wrapping_mul(GOLDEN) >> (64 - self.slots.len().trailing_zeros())) as usize
    }

    /// The slot that holds the page, or the free one that would.
    #[inline]
    fn place(&self, page: u64) -> usize {
        let mut place = self.home(page);
        while self.slots[place].number != FREE.number && self.slots[place].page != page {
            place = (place + 1) & (self.slots.len() - 1);
        }
        place
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![FREE; self.slots.len() * 2];
        for slot in std::mem::replace(&mut self.slots, larger) {
            if slot.number != FREE.number {
                let place = self.place(slot.page);
                self.slots[place] = slot;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use rand_xoshiro::SplitMix64;
    use rand_xoshiro::rand_core::{Rng, SeedableRng};

    #[test]
    fn numbers_pages_as_a_plain_map_does_and_keeps_processes_apart() {
        let mut random = SplitMix64::seed_from_u64(1);
        let (mut numbering, mut numbers, mut expected) = (Numbering::default(), BTreeMap::new(), Vec::new());
        for _ in 0..50_000 {
            let (pid, page) = (random.next_u32() % 3, (random.next_u64() % 500) << (random.next_u32() % 56));
            let op = [Op::Unknown, Op::Read, Op::Write][random.next_u32() as usize % 3];
            numbering.push(pid, [(page, op)].into_iter());
            let next = numbers.len() as u32;
            expected.push(*numbers.entry((pid, page)).or_insert(next) * 2 + u32::from(op == Op::Write));
        }
        let References { list, pages, .. } = numbering.finish();
        assert!(list == expected && pages.len() == numbers.len());
        assert!(numbers.iter().all(|(key, &number)| pages[number as usize] == *key));
    }
}
