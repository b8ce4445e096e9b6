//! Merging two neighbouring sorted runs into the other array, or any stretch of that merge.

use crate::work::layout::Array;
use crate::work::program::{Memory, Stopped};
use std::ops::Range;

#[derive(Clone)]
pub struct Merge {
    from: Array,
    to: Array,
    /// What is left of each run, and of the stretch to fill.
    runs: [Range<usize>; 2],
    output: Range<usize>,
    /// Each run's first key, once read, so that no key is read twice.
    heads: [Option<u32>; 2],
    /// While searching: bounds on how many keys of the left run precede the stretch.
    search: Option<Range<usize>>,
}

impl Merge {
    /// The runs are `pair`'s first `width` keys and the rest. `output` lies within `pair`.
    pub fn new([from, to]: [Array; 2], pair: Range<usize>, width: usize, output: Range<usize>) -> Self {
        let middle = pair.end.min(pair.start + width);
        let runs = [pair.start..middle, middle..pair.end];
        let before = output.start - pair.start;
        let search = (before > 0).then(|| before.saturating_sub(runs[1].len())..before.min(runs[0].len()));
        Self { from, to, runs, output, heads: [None; 2], search }
    }

    pub fn is_done(&self) -> bool {
        self.output.is_empty()
    }

    #[inline]
    pub fn step(&mut self, memory: &mut impl Memory) -> Result<(), Stopped> {
        if let Some(bounds) = self.search.take() {
            return self.narrow(memory, bounds);
        }
        let (side, key) = match (self.head(memory, 0)?, self.head(memory, 1)?) {
            (Some(left), Some(right)) if right < left => (1, right),
            (Some(left), _) => (0, left),
            (None, right) => (1, right.expect("the runs are as long as the output")),
        };
        self.to.write(memory, self.output.start, key)?;
        self.output.start += 1;
        self.runs[side].start += 1;
        self.heads[side] = None;
        Ok(())
    }

    #[inline]
    fn head(&mut self, memory: &mut impl Memory, side: usize) -> Result<Option<u32>, Stopped> {
        if self.heads[side].is_none() && !self.runs[side].is_empty() {
            self.heads[side] = Some(self.from.read(memory, self.runs[side].start)?);
        }
        Ok(self.heads[side])
    }

    /// One probe of the binary search for where the stretch starts in both runs.
    fn narrow(&mut self, memory: &mut impl Memory, bounds: Range<usize>) -> Result<(), Stopped> {
        let [left, right] = &mut self.runs;
        let before = self.output.start - left.start;
        if bounds.is_empty() {
            left.start += bounds.start;
            right.start += before - bounds.start;
            return Ok(());
        }
        let taken = bounds.start.midpoint(bounds.end);
        let next_left = self.from.read(memory, left.start + taken)?;
        let last_right = self.from.read(memory, right.start + before - taken - 1)?;
        self.search = Some(if next_left <= last_right { taken + 1..bounds.end } else { bounds.start..taken });
        Ok(())
    }
}
