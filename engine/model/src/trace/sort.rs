//! Sorting samples by time, in place and in slices: a quicksort that can stop in mid-partition.

use super::Sample;
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use std::ops::Range;

/// A range this short is sorted in one go, in a millisecond or two.
const LEAF: usize = 1 << 15;
/// One this short can be checked for order in that time.
const ORDERED_LEAF: usize = 1 << 20;
/// Samples looked at in one slice of partitioning.
const STRIDE: usize = 1 << 18;

pub struct Sorter {
    /// Unsorted ranges, the leftmost last.
    ranges: Vec<Range<usize>>,
    partition: Option<Partition>,
    random: SplitMix64,
}

struct Partition {
    whole: Range<usize>,
    /// Keys left of this are below the pivot; keys right of it are not.
    open: Range<usize>,
    pivot: (u64, u32),
}

/// Unique, because `mapping` still holds the sample's place in the file.
fn key(sample: &Sample) -> (u64, u32) {
    (sample.time_ns, sample.mapping)
}

impl Sorter {
    pub fn new(length: usize) -> Self {
        let ranges = std::iter::once(0..length).collect();
        Self { ranges, partition: None, random: SplitMix64::seed_from_u64(0) }
    }

    /// Does one slice, and says how many samples at the front are in their final places.
    pub fn advance(&mut self, samples: &mut [Sample]) -> usize {
        if let Some(mut partition) = self.partition.take() {
            partition.advance(samples);
            if partition.open.is_empty() {
                let Partition { whole, open, .. } = partition;
                self.ranges.extend([open.start..whole.end, whole.start..open.start]);
            } else {
                self.partition = Some(partition);
            }
        } else if let Some(range) = self.ranges.pop() {
            // Many files come in order, and then need no partitioning.
            if range.len() <= LEAF
                || range.len() <= ORDERED_LEAF && samples[range.clone()].is_sorted_by_key(key)
            {
                samples[range].sort_unstable_by_key(key);
            } else {
                let mut draw = || range.start + (self.random.next_u64() % range.len() as u64) as usize;
                let mut keys: [_; 9] = std::array::from_fn(|_| key(&samples[draw()]));
                keys.sort_unstable();
                self.partition = Some(Partition { whole: range.clone(), open: range, pivot: keys[4] });
            }
        }
        let unsorted = self.partition.as_ref().map(|partition| &partition.whole).or(self.ranges.last());
        unsorted.map_or(samples.len(), |range| range.start)
    }
}

impl Partition {
    fn advance(&mut self, samples: &mut [Sample]) {
        let Range { start, end } = &mut self.open;
        for _ in 0..STRIDE {
            if start == end {
                break;
            } else if key(&samples[*start]) < self.pivot {
                *start += 1;
            } else if key(&samples[*end - 1]) >= self.pivot {
                *end -= 1;
            } else {
                samples.swap(*start, *end - 1);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn agrees_with_a_stable_sort_and_never_moves_what_it_called_final() {
        let mut random = SplitMix64::seed_from_u64(7);
        let shapes: [&mut dyn FnMut(u32) -> u64; 4] =
            [&mut |_| random.next_u64() % 1000, &mut |n| n.into(), &mut |n| (!n).into(), &mut |_| 5];
        for time in shapes {
            let mut samples: Vec<Sample> =
                (0..300_000).map(|n| Sample { mapping: n, ..Sample::new(time(n), 1) }).collect();
            let mut expected = samples.clone();
            expected.sort_by_key(|sample| sample.time_ns);
            let (mut sorter, mut checked) = (Sorter::new(samples.len()), 0);
            while checked < samples.len() {
                let settled = sorter.advance(&mut samples);
                assert!(samples[checked..settled] == expected[checked..settled]);
                checked = settled;
            }
        }
    }
}
