//! CLOCK, or second chance. The ring is kept as a queue whose front is under the hand.

use super::{Entry, Policy, Table, reach};
use numalab_lab::ParameterInfo;
use std::collections::VecDeque;

pub const ENTRY: Entry = Entry::new(
    "clock",
    "CLOCK",
    "Each use of a page sets its bit. A pointer circles the frames, clears each bit that is set, and evicts the first page whose bit is clear.",
    &[SET_ON_LOAD],
    |setup| Box::new(Clock { set_on_load: setup.parameters.switch(&SET_ON_LOAD), ..Clock::default() }),
);

const SET_ON_LOAD: ParameterInfo = ParameterInfo::switch(
    "set_on_load",
    "Set the bit on loading",
    "Counts the access that faulted as a use, as hardware and most textbooks do. libCacheSim does not.",
);

#[derive(Clone, Default)]
struct Clock {
    ring: VecDeque<u32>,
    /// By slot.
    referenced: Vec<bool>,
    set_on_load: bool,
}

impl Policy for Clock {
    #[inline]
    fn loaded(&mut self, slot: u32, _: &Table) {
        self.ring.push_back(slot);
        *reach(&mut self.referenced, slot) = self.set_on_load;
    }

    #[inline]
    fn used(&mut self, slot: u32, _write: bool, _: &Table) {
        self.referenced[slot as usize] = true;
    }

    #[inline]
    fn evict(&mut self, _: &Table) -> u32 {
        loop {
            let slot = self.ring.pop_front().expect("a page is resident");
            if !std::mem::take(&mut self.referenced[slot as usize]) {
                return slot;
            }
            self.ring.push_back(slot);
        }
    }

    fn note(&self, slot: u32, _: &Table) -> Option<String> {
        Some(if self.referenced[slot as usize] { "bit set" } else { "bit clear" }.into())
    }

    fn size_bytes(&self) -> usize {
        self.ring.len() * size_of::<u32>() + self.referenced.len()
    }
}
