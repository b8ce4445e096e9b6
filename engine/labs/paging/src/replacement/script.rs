//! The policy that a user writes.

use super::{Entry, Policy, Table};
use numalab_base::{Problem, Random, Result};
use numalab_lab::{ParameterInfo, Parameters, script};
use std::collections::BTreeSet;

const SOURCE: ParameterInfo =
    script::source(include_str!("../../../../../scenarios/scripts/paging/fifo.rhai"));

pub const ENTRY: Entry = Entry::new(
    script::POLICY,
    script::LABEL,
    "Write a policy in a few lines. It learns of the same faults and uses as the others.",
    &[SOURCE],
    |setup| {
        Box::new(Scripted {
            replacer: compile(setup.parameters, setup.random.clone()),
            slots: BTreeSet::new(),
        })
    },
);

pub fn compile(parameters: &Parameters, random: Random) -> Result<Box<dyn Replacer>> {
    INTERPRETER.get()?(parameters.text(&SOURCE), random).map_err(|problem| problem.under(SOURCE.name))
}

/// After the script's first error it evicts any page, until its run notices and stops.
#[derive(Clone)]
struct Scripted {
    replacer: Result<Box<dyn Replacer>>,
    slots: BTreeSet<u32>,
}

fn attempt<T>(
    replacer: &mut Result<Box<dyn Replacer>>,
    call: impl FnOnce(&mut dyn Replacer) -> Result<T>,
) -> Option<T> {
    call(replacer.as_mut().ok()?.as_mut()).map_err(|problem| *replacer = Err(problem)).ok()
}

impl Policy for Scripted {
    fn loaded(&mut self, slot: u32, table: &Table) {
        self.slots.insert(slot);
        attempt(&mut self.replacer, |replacer| replacer.loaded(table.at(slot).page));
    }

    fn used(&mut self, slot: u32, write: bool, table: &Table) {
        attempt(&mut self.replacer, |replacer| replacer.used(table.at(slot).page, write));
    }

    fn evict(&mut self, table: &Table) -> u32 {
        let slot_of = |page| table.slot_of(page).filter(|slot| self.slots.contains(slot));
        let page = attempt(&mut self.replacer, |replacer| replacer.evict(&|page| slot_of(page).is_some()));
        let slot = page.and_then(slot_of).or(self.slots.first().copied()).expect("a frame is in use");
        self.slots.remove(&slot);
        slot
    }

    fn failure(&self) -> Option<&Problem> {
        self.replacer.as_ref().err()
    }

    fn size_bytes(&self) -> usize {
        64 * self.slots.len()
    }
}

/// A replacement policy that speaks of pages, and may fail.
pub trait Replacer: dyn_clone::DynClone {
    fn loaded(&mut self, page: u32) -> Result<()>;
    fn used(&mut self, page: u32, write: bool) -> Result<()>;
    fn evict(&mut self, is_resident: &dyn Fn(u32) -> bool) -> Result<u32>;
}

dyn_clone::clone_trait_object!(Replacer);

type Build = fn(&str, Random) -> Result<Box<dyn Replacer>>;
pub static INTERPRETER: script::Interpreter<Build> = script::Interpreter::missing();
