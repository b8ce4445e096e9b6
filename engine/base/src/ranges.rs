//! Values for ranges of addresses, where a later range replaces what lay under it, as `mmap` does.

use std::collections::BTreeMap;
use std::ops::Range;

/// By start: the end and the value. Ranges never overlap.
#[derive(Debug, Clone)]
pub struct Ranges<T>(BTreeMap<u64, (u64, T)>);

impl<T> Default for Ranges<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T: Clone> Ranges<T> {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// What is left of the range that holds the address, and its value.
    pub fn get(&self, address: u64) -> Option<(Range<u64>, &T)> {
        let (&start, (end, value)) = self.0.range(..=address).next_back()?;
        (address < *end).then_some((start..*end, value))
    }

    /// The nearest range that starts below an address.
    pub fn below(&self, address: u64) -> Option<(Range<u64>, &T)> {
        self.0.range(..address).next_back().map(|(&start, (end, value))| (start..*end, value))
    }

    /// The parts of a range that have a value, from the highest down.
    pub fn within(&self, Range { start, end }: Range<u64>) -> impl Iterator<Item = (Range<u64>, &T)> {
        let parts = self.0.range(..end).rev().take_while(move |(_, (to, _))| *to > start);
        parts.map(move |(&from, (to, value))| (from.max(start)..end.min(*to), value))
    }

    pub fn covers(&self, range: Range<u64>) -> bool {
        self.within(range.clone()).map(|(part, _)| part.end - part.start).sum::<u64>()
            == range.end - range.start
    }

    /// Trims or splits the ranges under it.
    pub fn insert(&mut self, range: Range<u64>, value: T) {
        self.remove(range.clone());
        if !range.is_empty() {
            self.0.insert(range.start, (range.end, value));
        }
    }

    pub fn remove(&mut self, Range { start, end }: Range<u64>) {
        if start >= end {
            return;
        }
        while let Some((&old_start, (old_end, old))) =
            self.0.range(..end).next_back().filter(|(_, old)| old.0 > start)
        {
            let rests = [(old_start, start), (end, *old_end)]
                .map(|(from, to)| (from < to).then(|| (from, (to, old.clone()))));
            self.0.remove(&old_start);
            self.0.extend(rests.into_iter().flatten());
        }
    }
}
