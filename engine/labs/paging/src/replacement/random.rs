//! Random replacement, the yardstick for the policies that keep books.

use super::{Entry, Policy, Table};
use numalab_base::Random;

pub const ENTRY: Entry = Entry::new("random", "Random", "Evicts any page, with equal odds.", &[], |setup| {
    Box::new(Lottery { slots: Vec::new(), random: setup.random.clone() })
});

#[derive(Clone)]
struct Lottery {
    slots: Vec<u32>,
    random: Random,
}

impl Policy for Lottery {
    #[inline]
    fn loaded(&mut self, slot: u32, _: &Table) {
        self.slots.push(slot);
    }

    #[inline]
    fn evict(&mut self, _: &Table) -> u32 {
        let drawn = self.random.below(self.slots.len());
        self.slots.swap_remove(drawn)
    }

    fn size_bytes(&self) -> usize {
        size_of_val(&self.slots[..])
    }
}
