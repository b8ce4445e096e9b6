//! Least recently used.

use super::lists::Queue;
use super::{Entry, Policy, Table};

pub const ENTRY: Entry = Entry::new(
    "lru",
    "LRU",
    "Least recently used: evicts the page whose last known use was longest ago.",
    &[],
    |_| Box::<Lru>::default(),
);

#[derive(Clone, Default)]
struct Lru(Queue);

impl Policy for Lru {
    #[inline]
    fn loaded(&mut self, slot: u32, _: &Table) {
        self.0.push(slot);
    }

    #[inline]
    fn used(&mut self, slot: u32, _write: bool, _: &Table) {
        self.0.move_to_back(slot);
    }

    #[inline]
    fn evict(&mut self, _: &Table) -> u32 {
        self.0.pop()
    }

    fn size_bytes(&self) -> usize {
        self.0.size_bytes()
    }
}
