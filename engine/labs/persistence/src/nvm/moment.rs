//! The machine just after one step, which is all that a crash there can leave behind.

use super::cache::{State, Unsafe};
use super::costs::Counts;
use super::heap::Heap;
use super::held::Versions;
use super::memory::Memory;
use super::{Address, LINE};
use std::ops::Range;

#[derive(Debug, Clone, PartialEq)]
pub enum Action {
    Store(Range<Address>),
    Flush(Range<Address>),
    /// For each line that it waited for, the bytes that have changed on the device. Only if every step is watched.
    Fence(Vec<Range<Address>>),
    /// A safeguard that is off.
    NoFlush(Range<Address>),
    NoFence,
    /// Anything else, in words.
    Told(String),
}

#[derive(Clone)]
pub struct Moment {
    pub action: Action,
    pub why: &'static str,
    pub counts: Counts,
    pub memory: Memory,
    pub unsafe_lines: Vec<Unsafe>,
    /// Lines that the cache holds back, each with the version that the device may get instead.
    pub held: Versions,
    pub heap: Heap,
}

impl Moment {
    /// The device's bytes if, of the unsafe lines, just those for which `arrived` holds have reached it.
    pub fn survivors(&self, mut arrived: impl FnMut(usize) -> bool) -> Memory {
        let mut memory = self.memory.clone();
        self.held.iter().for_each(|(line, beneath)| memory.write(line * LINE, beneath));
        for Unsafe { line, old, .. } in self.unsafe_lines.iter().filter(|one| !arrived(one.line)) {
            memory.write(line * LINE, old);
        }
        memory
    }

    /// Each line of which the device may lack the CPU's version. One that is held counts as dirty.
    pub fn unsaved_lines(&self) -> impl Iterator<Item = (usize, State)> + '_ {
        let free = self.unsafe_lines.iter().filter(|one| !self.held.contains_key(&one.line));
        free.map(|one| (one.line, one.state)).chain(self.held.keys().map(|&line| (line, State::Dirty)))
    }

    /// The unsafe lines that recovery could read.
    pub fn lines_that_matter(&self) -> Vec<usize> {
        let lines = self.unsafe_lines.iter().map(|one| one.line);
        lines.filter(|line| self.heap.area_of(line * LINE).is_trusted()).collect()
    }
}
