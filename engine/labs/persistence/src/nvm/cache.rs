//! The CPU's cache: which lines it holds and, of those that the device may lack, what the device surely has.

use super::LINE;
use numalab_base::Order;

const WAYS: usize = 8;
const EMPTY: u32 = u32::MAX;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum State {
    Clean,
    Dirty,
    /// Flushed, and not yet fenced: it may or may not have arrived.
    Flushing,
}

/// A line that a crash may leave as it was.
#[derive(Debug, Clone)]
pub struct Unsafe {
    pub line: usize,
    pub state: State,
    pub old: [u8; LINE],
}

/// Eight ways to a set, LRU within each.
#[derive(Clone)]
pub struct Cache {
    /// These four by slot.
    lines: Vec<u32>,
    last_use: Vec<u64>,
    pub states: Vec<State>,
    pub old: Vec<[u8; LINE]>,
    clock: u64,
    /// Slots flushed since the last fence.
    pub unfenced: Vec<usize>,
}

impl Cache {
    pub fn new(bytes: usize) -> Self {
        let slots = (bytes / LINE / WAYS).max(1) * WAYS;
        let (lines, last_use, states) = (vec![EMPTY; slots], vec![0; slots], vec![State::Clean; slots]);
        Self { lines, last_use, states, old: vec![[0; LINE]; slots], clock: 0, unfenced: Vec::new() }
    }

    pub fn bytes(&self) -> usize {
        self.lines.len() * LINE
    }

    fn first_slot(&self, line: usize) -> usize {
        (line as u32 % (self.lines.len() / WAYS) as u32) as usize * WAYS
    }

    pub fn line_in(&self, slot: usize) -> usize {
        self.lines[slot] as usize
    }

    pub fn slot_of(&self, line: usize) -> Option<usize> {
        let first = self.first_slot(line);
        self.lines[first..first + WAYS].iter().position(|&held| held == line as u32).map(|way| first + way)
    }

    /// The line's slot, whether it had to be brought in, and any dirty line that this pushed out.
    pub fn touch(&mut self, line: usize) -> (usize, bool, Option<usize>) {
        self.clock += 1;
        if let Some(slot) = self.slot_of(line) {
            self.last_use[slot] = self.clock;
            return (slot, false, None);
        }
        let first = self.first_slot(line);
        let slot = (first..first + WAYS).min_by_key(|&slot| self.last_use[slot]).unwrap_or(first);
        let evicted = (self.states[slot] == State::Dirty).then_some(self.lines[slot] as usize);
        (self.lines[slot], self.last_use[slot], self.states[slot]) = (line as u32, self.clock, State::Clean);
        (slot, true, evicted)
    }

    /// By address.
    pub fn unsafe_lines(&self) -> Vec<Unsafe> {
        let slots = (0..self.lines.len()).filter(|&slot| self.states[slot] != State::Clean);
        let mut all: Vec<Unsafe> = slots
            .map(|slot| Unsafe { line: self.line_in(slot), state: self.states[slot], old: self.old[slot] })
            .collect();
        all.order_by_key(|one| one.line);
        all
    }
}
