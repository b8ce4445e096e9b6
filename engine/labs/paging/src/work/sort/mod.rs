//! A merge sort of seeded keys between two arrays, all in the paged memory.
//!
//! Each thread sorts its own whole pages depth first, as a recursive merge sort does, so small merges
//! stay within memory. Then the threads merge their parts in rounds. In every round each fills its own
//! pages of the other array, and finds by binary search which keys belong there.

mod merge;

use super::PAGE_WORDS;
use super::layout::{Array, Layout};
use super::program::{Answer, Code, Digest, Memory, Program, Status, Stopped};
use merge::Merge;
use numalab_base::prose;
use std::ops::Range;
use xxhash_rust::xxh3::xxh3_64_with_seed;

/// How many references one thread makes. Several make a few more.
pub(super) fn references(items: u64) -> u64 {
    2 * items * (1 + u64::from(items.next_power_of_two().ilog2()))
}

pub(super) fn programs(items: usize, threads: usize, seed: u64) -> (Vec<Program>, Layout) {
    let mut layout = Layout::default();
    let arrays = ["keys", "merge buffer"].map(|name| layout.add_array(name, items));
    let part_items = items.div_ceil(threads).next_multiple_of(PAGE_WORDS).min(items);
    let program = |thread: usize| {
        let own = items.min(thread * part_items)..items.min((thread + 1) * part_items);
        let state = State::Filling { index: own.start };
        let (reports, digest) = (thread == 0, Digest::default());
        Program(Code::Sort(Sort { arrays, items, part_items, threads, seed, own, reports, state, digest }))
    };
    ((0..threads).map(program).collect(), layout)
}

#[derive(Clone)]
pub(super) struct Sort {
    /// After `n` levels of merging, a key is in array `n % 2`.
    arrays: [Array; 2],
    items: usize,
    /// The size of a thread's part. The last ones may have fewer, or none.
    part_items: usize,
    threads: usize,
    seed: u64,
    own: Range<usize>,
    /// Whether this thread reads the result back.
    reports: bool,
    state: State,
    pub digest: Digest,
}

#[derive(Clone)]
enum State {
    Filling {
        index: usize,
    },
    /// Making the run of 2^level keys that ends at `end`.
    Sorting {
        merge: Merge,
        level: u32,
        end: usize,
    },
    /// Filling this thread's pages of a run of 2^round parts.
    Joining {
        merge: Merge,
        round: u32,
    },
    Checking {
        array: Array,
        index: usize,
        previous: u32,
        in_order: bool,
    },
    Done {
        in_order: bool,
    },
}

impl Sort {
    #[inline]
    pub fn step(&mut self, memory: &mut impl Memory) -> Result<Status, Stopped> {
        match self.state {
            State::Sorting { ref mut merge, .. } | State::Joining { ref mut merge, .. }
                if !merge.is_done() =>
            {
                merge.step(memory)?;
            }
            State::Filling { index } if index < self.own.end => {
                let key = xxh3_64_with_seed(&(index as u64).to_le_bytes(), self.seed) as u32;
                self.arrays[0].write(memory, index, key)?;
                self.state = State::Filling { index: index + 1 };
            }
            State::Filling { .. } if self.own.is_empty() || self.levels() == 0 => return Ok(self.join(1)),
            State::Filling { .. } => self.sort_run(1, self.own.start + 2),
            State::Sorting { level, .. } if level == self.levels() => return Ok(self.join(1)),
            // A run that completes a pair, or the part, is merged at once. Otherwise its partner is next.
            State::Sorting { level, end, .. }
                if end == self.own.end || (end - self.own.start).trailing_zeros() > level =>
            {
                self.sort_run(level + 1, end);
            }
            State::Sorting { end, .. } => self.sort_run(1, end + 2),
            State::Joining { round, .. } => return Ok(self.join(round + 1)),
            State::Checking { array, index, previous, in_order } if index < self.items => {
                let key = array.read(memory, index)?;
                self.digest.add(key);
                let in_order = in_order && previous <= key;
                self.state = State::Checking { array, index: index + 1, previous: key, in_order };
            }
            State::Checking { in_order, .. } => self.state = State::Done { in_order },
            State::Done { .. } => return Ok(Status::Done),
        }
        Ok(Status::Working)
    }

    /// A short part goes through as many levels as a full one, so that all end in the same array.
    fn levels(&self) -> u32 {
        self.part_items.next_power_of_two().ilog2()
    }

    /// The array that a level reads, and the one that it writes.
    fn arrays_of(&self, level: u32) -> [Array; 2] {
        [self.arrays[(level as usize + 1) % 2], self.arrays[level as usize % 2]]
    }

    fn sort_run(&mut self, level: u32, end: usize) {
        let end = end.min(self.own.end);
        let start = self.own.start + ((end - 1 - self.own.start) >> level << level);
        let merge = Merge::new(self.arrays_of(level), start..end, 1 << (level - 1), start..end);
        self.state = State::Sorting { merge, level, end };
    }

    /// Waits for the other threads, and starts a round or, if one run is left, the check.
    fn join(&mut self, round: u32) -> Status {
        let (arrays, width) = (self.arrays_of(self.levels() + round), self.part_items << (round - 1));
        self.state = if width < self.items {
            let start = self.own.start / (2 * width) * (2 * width);
            let pair = start..self.items.min(start + 2 * width);
            State::Joining { merge: Merge::new(arrays, pair, width, self.own.clone()), round }
        } else if self.reports {
            State::Checking { array: arrays[0], index: 0, previous: 0, in_order: true }
        } else {
            State::Done { in_order: true }
        };
        Status::barrier_among(self.threads)
    }

    pub fn phase(&self) -> &'static str {
        match self.state {
            State::Filling { .. } => "Writing keys",
            State::Sorting { .. } => "Merging",
            State::Joining { .. } => "Merging across threads",
            State::Checking { .. } => "Checking the order",
            State::Done { .. } => "Done",
        }
    }

    pub fn answer(&self) -> Option<Answer> {
        let State::Done { in_order } = self.state else { return None };
        let verdict = if in_order { "in order" } else { "out of order" };
        let summary = format!("{} {verdict}", prose::counted(self.items as f64, "key"));
        self.reports.then(|| Answer { digest: self.digest.value(), summary, top: Vec::new() })
    }
}
