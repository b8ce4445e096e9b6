//! A frame cache under one policy, which can be looked into, resized and handed to another policy.

use super::table::{Outcome, Resident, Table, Victim};
use super::{Choice, Counts, Future, Policy, Seeing, Setup};
use numalab_base::{Problem, Random};
use std::rc::Rc;

#[derive(Clone)]
pub struct Cache {
    table: Table,
    policy: Box<dyn Policy>,
    seeing: Seeing,
    random: Random,
}

/// A resident page, as a view shows it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Ranked {
    pub slot: u32,
    pub page: u32,
    pub dirty: bool,
    /// The policy's own state for the page.
    pub note: Option<String>,
}

impl Cache {
    /// `frames` is at least 1. A policy that [needs the future](Choice::needs_future) must be given
    /// that of exactly the accesses that follow.
    pub fn new(
        choice: &Choice,
        frames: usize,
        pages: usize,
        seeing: Seeing,
        random: Random,
        future: Option<Rc<Future>>,
    ) -> Self {
        assert!(frames > 0, "a cache needs a frame");
        let mut table = Table::new(frames, pages);
        let policy = install(choice, &mut table, seeing, &random, future);
        Self { table, policy, seeing, random }
    }

    #[inline]
    pub fn access(&mut self, page: u32, write: bool) -> Outcome {
        self.policy.access(&mut self.table, page, write)
    }

    pub(super) fn access_all(&mut self, references: &[u32], counts: &mut Counts) {
        self.policy.access_all(&mut self.table, references, counts);
    }

    pub fn frames(&self) -> usize {
        self.table.frames
    }

    /// How many frames hold a page.
    pub fn occupied(&self) -> usize {
        self.table.occupied()
    }

    /// How many accesses it has served.
    pub fn accesses(&self) -> usize {
        self.table.now
    }

    #[inline]
    pub fn slot_of(&self, page: u32) -> Option<u32> {
        self.table.slot_of(page)
    }

    /// By ascending slot.
    pub fn resident(&self) -> impl Iterator<Item = Resident> + '_ {
        self.table.resident()
    }

    /// The slot's page was written back but stays, read-only again.
    pub fn clean(&mut self, slot: u32) {
        self.table.clean(slot);
    }

    /// The resident pages in the order in which they would be evicted, the next victim first.
    pub fn order(&self) -> Vec<Ranked> {
        let ranked = |slot| {
            let Resident { page, dirty, .. } = self.table.at(slot);
            Ranked { slot, page, dirty, note: self.policy.note(slot, &self.table) }
        };
        self.slots_in_order().into_iter().map(ranked).collect()
    }

    /// Evicts everything from a copy of the policy, so the order cannot differ from what it would do.
    fn slots_in_order(&self) -> Vec<u32> {
        let mut copy = self.policy.clone();
        (0..self.table.occupied()).map(|_| copy.evict(&self.table)).collect()
    }

    /// Returns the slots that shrinking empties, with their victims. The other pages keep their slots,
    /// which may then be sparse and lie beyond `frames`.
    pub fn resize(&mut self, frames: usize) -> Vec<(u32, Victim)> {
        assert!(frames > 0, "a cache needs a frame");
        self.table.resize(&mut *self.policy, frames)
    }

    /// Hands the resident pages to another policy, as if loaded in the present order of eviction.
    /// `future` covers the accesses since the cache was made.
    pub fn adopt(&mut self, choice: &Choice, future: Option<Rc<Future>>) {
        let slots = self.slots_in_order();
        self.policy = install(choice, &mut self.table, self.seeing, &self.random, future);
        self.policy.inherit(&slots, &self.table);
    }

    /// A script's error. What was counted since means nothing.
    pub fn failure(&self) -> Option<&Problem> {
        self.policy.failure()
    }

    /// What choosing one victim costs.
    pub fn search_ns(&self) -> f64 {
        self.policy.search_ns(&self.table)
    }

    /// Roughly what a clone occupies.
    pub fn size_bytes(&self) -> usize {
        self.table.size_bytes() + self.policy.size_bytes()
    }
}

fn install(
    choice: &Choice,
    table: &mut Table,
    seeing: Seeing,
    random: &Random,
    future: Option<Rc<Future>>,
) -> Box<dyn Policy> {
    table.tells_all = seeing == Seeing::EveryAccess || choice.needs_future();
    (choice.entry.build)(Setup { parameters: &choice.parameters, table, random, future })
}
