//! The operations, in the order that the sockets take them up. It is the same under every scheme.

use super::Table;
use crate::structures::code::{Operation, Verb};
use numalab_base::Random;

/// Of the updates of a key that is there; the others replace it. So about five keys in six stay in the table.
const REMOVAL_SHARE: f64 = 0.2;

#[derive(Clone)]
pub struct Demand {
    random: Random,
    /// By rank, if the operations took effect in this order.
    is_removed: Vec<bool>,
    pub left: u32,
}

impl Demand {
    pub fn new(table: &Table) -> Self {
        let (random, is_removed) =
            (Random::new(table.seed, "operations"), vec![false; table.spec.keys as usize]);
        Self { random, is_removed, left: table.spec.operations }
    }

    pub fn next(&mut self, table: &Table) -> Option<Operation> {
        self.left = self.left.checked_sub(1)?;
        let (rank, random) = (table.popularity.draw(&mut self.random), &mut self.random);
        let verb = if !random.chance(table.spec.update_pct / 100.0) {
            Verb::Find
        } else if random.chance(table.spec.reuse_pct / 100.0) {
            Verb::Reuse
        } else if std::mem::take(&mut self.is_removed[rank]) {
            Verb::Insert
        } else if random.chance(REMOVAL_SHARE) {
            self.is_removed[rank] = true;
            Verb::Remove
        } else {
            Verb::Replace
        };
        Some(Operation { verb, key: rank as u32 + 1 })
    }
}
