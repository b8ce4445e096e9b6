//! A cache that knows transactions, as hardware logging needs. It holds changed lines back from the device until
//! it is told to let them go, and keeps their older versions meanwhile.

use super::{Address, LINE, Memory, Nvm, State};
use std::collections::BTreeMap;

/// Bytes by the number of their line.
pub type Versions = BTreeMap<usize, [u8; LINE]>;

#[derive(Clone, Default)]
pub struct Held {
    pub(super) is_holding: bool,
    /// Each held line as it was before it was held. Only this version can reach the device.
    pub(super) beneath: Versions,
    /// Of the open transaction: its lines as it found them, and the blocks that it has allocated.
    found: Versions,
    pub(super) allocated: Vec<Address>,
}

impl Held {
    pub(super) fn keep_version(&mut self, memory: &Memory, line: usize) {
        let mut bytes = [0; LINE];
        memory.read(line * LINE, &mut bytes);
        self.beneath.entry(line).or_insert(bytes);
        self.found.entry(line).or_insert(bytes);
    }

    pub fn open_lines(&self) -> usize {
        self.found.len()
    }

    /// Ends the open transaction, and returns the lines that it has changed. They stay held.
    pub fn commit(&mut self) -> Vec<usize> {
        self.allocated.clear();
        std::mem::take(&mut self.found).into_keys().collect()
    }
}

impl Nvm {
    /// What `act` stores is held, and belongs to the open transaction.
    pub fn holding(&mut self, act: impl FnOnce(&mut Self)) {
        self.held.is_holding = true;
        act(self);
        self.held.is_holding = false;
    }

    /// Goes back to the versions that the open transaction found.
    pub fn abort_held(&mut self) {
        for (line, bytes) in std::mem::take(&mut self.held.found) {
            self.memory.write(line * LINE, &bytes);
            if self.held.beneath.get(&line) == Some(&bytes) {
                self.held.beneath.remove(&line);
            }
        }
        self.held.allocated.drain(..).for_each(|block| self.heap.release(block));
    }

    /// Between transactions: makes the held lines ordinary dirty ones, and returns them.
    pub fn let_go(&mut self) -> Vec<usize> {
        let held = std::mem::take(&mut self.held).beneath;
        for (&line, &beneath) in &held {
            let (slot, _) = self.touch(line, self.heap.area_of(line * LINE));
            if self.cache.states[slot] != State::Dirty {
                (self.cache.states[slot], self.cache.old[slot]) = (State::Dirty, beneath);
            }
        }
        held.into_keys().collect()
    }
}
