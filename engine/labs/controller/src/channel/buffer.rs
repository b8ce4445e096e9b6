//! A bank's row buffer: what it holds, and what filling and emptying it takes in each kind of cell.

use super::timing::Constraint;
use crate::spec::{Device, Keys};
use numalab_base::{Problem, Result};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cells {
    Dram,
    /// Phase-change memory in which every line has both bits of its cells.
    Coupled,
    /// The first half of a row is its cells' high bits, and the second half their low bits.
    Decoupled,
    /// Decoupled, and each half of the buffer can hold any half-row.
    Split,
}

impl Cells {
    pub fn new(Keys { channel, pcm, .. }: &Keys) -> Result<Self> {
        if channel.device == Device::Dram {
            return Ok(Self::Dram);
        }
        let refusals = [
            (
                "split_buffer",
                pcm.split_buffer && !pcm.decoupled,
                "only decoupled bits form half-rows that can be buffered apart",
            ),
            (
                "read_high_ns",
                pcm.read_high_ns > pcm.read_both_ns,
                "reading one bit cannot take longer than reading both",
            ),
            (
                "write_low_ns",
                pcm.write_low_ns > pcm.write_both_ns,
                "writing one bit cannot take longer than writing both",
            ),
            (
                "map_pages",
                pcm.map_pages && !pcm.decoupled,
                "only decoupled bits give a page two kinds of place to choose from",
            ),
        ];
        match refusals.into_iter().find(|(_, applies, _)| *applies) {
            Some((key, _, reason)) => Err(Problem::at_key(format!("pcm.{key}"), reason)),
            None if pcm.split_buffer => Ok(Self::Split),
            None => Ok(if pcm.decoupled { Self::Decoupled } else { Self::Coupled }),
        }
    }

    pub fn has_halves(self) -> bool {
        matches!(self, Self::Decoupled | Self::Split)
    }
}

/// What a request needs in the buffer: twice its row, plus 1 for the low bits of a decoupled row.
pub type Part = u64;

const EMPTY: Part = Part::MAX;

#[derive(Debug, Clone, Copy)]
struct Slot {
    part: Part,
    is_dirty: bool,
}

const FREE: Slot = Slot { part: EMPTY, is_dirty: false };

/// The slot that was used last is the first.
#[derive(Debug, Clone, Copy)]
pub struct RowBuffer([Slot; 2]);

impl Default for RowBuffer {
    fn default() -> Self {
        Self([FREE; 2])
    }
}

impl RowBuffer {
    pub fn holds(&self, part: Part) -> bool {
        self.0[0].part == part || self.0[1].part == part
    }

    pub fn parts(&self) -> impl Iterator<Item = Part> {
        self.0.into_iter().map(|slot| slot.part).filter(|&part| part != EMPTY)
    }

    pub fn has_room(&self, cells: Cells) -> bool {
        self.0[usize::from(cells == Cells::Split)].part == EMPTY
    }

    /// Returns what the first access must wait for.
    pub fn fill(&mut self, part: Part, cells: Cells) -> Constraint {
        let is_low = part & 1 == 1;
        // Measuring a cell exactly enough for its low bit tells the high bit as well.
        let other =
            if cells == Cells::Decoupled && is_low { Slot { part: part - 1, ..FREE } } else { self.0[0] };
        self.0 = [Slot { part, ..FREE }, other];
        match cells {
            Cells::Dram => Constraint::Rcd,
            Cells::Decoupled | Cells::Split if !is_low => Constraint::SenseHigh,
            _ => Constraint::SenseBoth,
        }
    }

    pub fn access(&mut self, part: Part, is_write: bool) {
        if self.0[1].part == part {
            self.0.swap(0, 1);
        }
        self.0[0].is_dirty |= is_write;
    }

    /// Returns what the next activate must wait for. Phase-change cells are written now, and only if they changed.
    pub fn make_room(&mut self, cells: Cells) -> Constraint {
        let leaving = &mut self.0[usize::from(cells == Cells::Split)..];
        let dirty = |half: u64| leaving.iter().any(|slot| slot.is_dirty && slot.part & 1 == half);
        let constraint = match cells {
            Cells::Dram => Constraint::Rp,
            _ if dirty(0) => Constraint::ProgramBoth,
            _ if dirty(1) => Constraint::ProgramLow,
            _ => Constraint::Rp,
        };
        leaving.fill(FREE);
        constraint
    }
}
