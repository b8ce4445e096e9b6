//! Belady's optimum. Each resident page is a bit at the position of its next use, so the victim is the
//! highest bit. Pages that are never used again get positions past the end, the lowest slot highest.

use super::bit_tree::BitTree;
use super::{Entry, Future, Policy, Setup, Table, reach};
use numalab_base::prose;
use std::rc::Rc;

pub const ENTRY: Entry = Entry {
    aliases: &["optimal", "belady"],
    needs_future: true,
    ..Entry::new(
        "opt",
        "Optimum",
        "Belady's rule: evicts the page whose next use is furthest away. No real system can know that.",
        &[],
        build,
    )
};

fn build(setup: Setup) -> Box<dyn Policy> {
    let future = setup.future.expect("the optimum is given the future");
    let length = future.references().len();
    let bound = length + setup.table.pages();
    Box::new(Optimum { future, length, bound, awaited: BitTree::new(bound), positions: Vec::new() })
}

#[derive(Clone)]
struct Optimum {
    future: Rc<Future>,
    /// Of the reference string.
    length: usize,
    /// Past the last position that stands for never.
    bound: usize,
    awaited: BitTree,
    /// By slot: its bit in `awaited`.
    positions: Vec<u32>,
}

impl Optimum {
    #[inline]
    fn schedule(&mut self, slot: u32, next_use: Option<usize>) {
        let position = next_use.unwrap_or(self.bound - 1 - slot as usize);
        self.awaited.insert(position);
        *reach(&mut self.positions, slot) = position as u32;
    }

    #[inline]
    fn slot_used_at(&self, position: usize, table: &Table) -> Option<u32> {
        table.slot_of(self.future.references()[position] >> 1)
    }
}

impl Policy for Optimum {
    #[inline]
    fn loaded(&mut self, slot: u32, table: &Table) {
        self.schedule(slot, self.future.next_use(table.now));
    }

    #[inline]
    fn used(&mut self, slot: u32, _write: bool, table: &Table) {
        self.awaited.remove(self.positions[slot as usize] as usize);
        self.loaded(slot, table);
    }

    #[inline]
    fn evict(&mut self, table: &Table) -> u32 {
        let position = self.awaited.largest().expect("a page is resident");
        self.awaited.remove(position);
        if position >= self.length {
            return (self.bound - 1 - position) as u32;
        }
        self.slot_used_at(position, table).expect("the accesses are those of the future")
    }

    /// The cache does not record when a page was last used, so this looks ahead for each.
    fn inherit(&mut self, slots: &[u32], table: &Table) {
        let mut next_uses = vec![None; table.pages()];
        let mut missing = slots.len();
        for position in table.now..self.length {
            if missing == 0 {
                break;
            }
            if let Some(slot) = self.slot_used_at(position, table)
                && next_uses[slot as usize].is_none()
            {
                next_uses[slot as usize] = Some(position);
                missing -= 1;
            }
        }
        slots.iter().for_each(|&slot| self.schedule(slot, next_uses[slot as usize]));
    }

    fn note(&self, slot: u32, table: &Table) -> Option<String> {
        let position = self.positions[slot as usize] as usize;
        Some(if position >= self.length {
            "never again".into()
        } else {
            format!("next use in {}", prose::whole((position + 1).saturating_sub(table.now) as f64))
        })
    }

    fn size_bytes(&self) -> usize {
        self.awaited.size_bytes() + size_of_val(&self.positions[..])
    }
}
