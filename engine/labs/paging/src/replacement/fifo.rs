//! First in, first out.

use super::{Entry, Policy, Table};
use std::collections::VecDeque;

pub const ENTRY: Entry = Entry::new(
    "fifo",
    "FIFO",
    "First in, first out: evicts the page that was loaded longest ago.",
    &[],
    |_| Box::<Fifo>::default(),
);

#[derive(Clone, Default)]
struct Fifo(VecDeque<u32>);

impl Policy for Fifo {
    #[inline]
    fn loaded(&mut self, slot: u32, _: &Table) {
        self.0.push_back(slot);
    }

    #[inline]
    fn evict(&mut self, _: &Table) -> u32 {
        self.0.pop_front().expect("a page is resident")
    }

    fn size_bytes(&self) -> usize {
        self.0.len() * size_of::<u32>()
    }
}
