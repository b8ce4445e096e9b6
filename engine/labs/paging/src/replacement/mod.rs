//! Page replacement. Each policy is one file and one line of [`REGISTRY`].
//!
//! Pages are numbered densely from 0, and a reference is `page << 1 | write`. A slot is a frame's
//! number, which a page keeps for as long as it is resident.

mod bit_tree;
mod cache;
mod curve;
mod future;
mod lists;
mod replay;
pub mod script;
mod table;

pub use cache::{Cache, Ranked};
pub use curve::LruCurve;
pub use future::{Foresight, Future};
pub use replay::{Counts, Replay, replay};
pub use table::{Outcome, Resident, Victim};

use numalab_base::{Problem, Random, Result};
use numalab_lab::{ParameterInfo, Parameters, PolicyInfo, find_policy};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use std::fmt;
use std::rc::Rc;
use table::Table;

numalab_lab::policies! {
    fifo,
    lru,
    lfu,
    random,
    scanning_fifo,
    clock,
    s3_fifo,
    opt,
}

/// The built-in policies, and the one that a user writes.
pub fn offered() -> impl Iterator<Item = &'static Entry> {
    REGISTRY.iter().copied().chain([&script::ENTRY])
}

pub(crate) fn offered_infos() -> Vec<PolicyInfo> {
    [numalab_lab::infos!(REGISTRY), numalab_lab::infos!([&script::ENTRY])].concat()
}

/// # What the policy sees
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Seeing {
    /// # Every access
    /// The policy learns of every read and write, as in a textbook.
    EveryAccess,
    /// # Faults only
    /// The policy learns only of a page's fault and its first write, as in the Camelot remote-memory system. It never sees a read that hits.
    FaultsOnly,
}

pub struct Entry {
    pub info: PolicyInfo,
    aliases: &'static [&'static str],
    /// Whether it is given the whole reference string, and so sees every access in any case.
    needs_future: bool,
    build: fn(Setup) -> Box<dyn Policy>,
}

impl Entry {
    const fn new(
        id: &'static str,
        label: &'static str,
        summary: &'static str,
        parameters: &'static [ParameterInfo],
        build: fn(Setup) -> Box<dyn Policy>,
    ) -> Self {
        let info = PolicyInfo::new([id, label], false, parameters, summary);
        Self { info, aliases: &[], needs_future: false, build }
    }
}

/// What a policy is built from.
struct Setup<'a> {
    parameters: &'a Parameters,
    table: &'a Table,
    random: &'a Random,
    future: Option<Rc<Future>>,
}

/// Keeps the slots in use in order. The [`Table`] calls it, and decides what it gets to hear.
trait Policy: dyn_clone::DynClone {
    /// A fault has brought a page into the slot.
    fn loaded(&mut self, slot: u32, table: &Table);

    /// The page in the slot was accessed.
    fn used(&mut self, _slot: u32, _write: bool, _table: &Table) {}

    /// Chooses a victim and forgets its slot. The choice may not depend on the page that wants in, so
    /// that the next victim can be shown beforehand.
    fn evict(&mut self, table: &Table) -> u32;

    /// Takes over another policy's slots, given with that one's next victim first.
    fn inherit(&mut self, slots: &[u32], table: &Table) {
        slots.iter().for_each(|&slot| self.loaded(slot, table));
    }

    /// The number of frames has changed, and the pages beyond it are evicted.
    fn resized(&mut self, _table: &Table) {}

    /// What it knows of the slot, in a few words.
    fn note(&self, _slot: u32, _table: &Table) -> Option<String> {
        None
    }

    fn search_ns(&self, _table: &Table) -> f64 {
        0.0
    }

    /// Why its choices are no longer its own.
    fn failure(&self) -> Option<&Problem> {
        None
    }

    /// Roughly what its state occupies.
    fn size_bytes(&self) -> usize;

    // No policy overrides these two. As provided methods they are compiled once for each policy, with
    // its calls inlined, so that a whole replay costs one dynamic call.

    fn access(&mut self, table: &mut Table, page: u32, write: bool) -> Outcome {
        table.access(self, page, write)
    }

    fn access_all(&mut self, table: &mut Table, references: &[u32], counts: &mut Counts) {
        for &reference in references {
            if let Outcome::Fault { victim, .. } = table.access(self, reference >> 1, reference & 1 == 1) {
                counts.faults += 1;
                counts.write_backs += u64::from(victim.is_some_and(|victim| victim.dirty));
            }
        }
    }
}

dyn_clone::clone_trait_object!(Policy);

/// A policy as a user chose it.
#[derive(Clone)]
pub struct Choice {
    pub entry: &'static Entry,
    pub parameters: Parameters,
}

impl Choice {
    pub fn new(typed: &str) -> Result<Self> {
        let id = typed.to_ascii_lowercase();
        let aliased = offered().find(|entry| entry.aliases.contains(&id.as_str()));
        let entry = aliased
            .map_or_else(|| find_policy("replacement policy", &id, offered(), |entry| &entry.info), Ok)?;
        Ok(Self { entry, parameters: Parameters::defaults(&entry.info) })
    }

    pub fn with(mut self, parameters: &Map<String, Value>) -> Result<Self> {
        self.parameters.update(&self.entry.info, parameters)?;
        if self.entry.info.id == script::ENTRY.info.id {
            script::compile(&self.parameters, Random::new(0, "check"))?;
        }
        Ok(self)
    }

    pub(crate) fn needs_future(&self) -> bool {
        self.entry.needs_future
    }
}

impl fmt::Debug for Choice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {:?}", self.entry.info.id, self.parameters.0)
    }
}

/// Stands for no slot, no page or no neighbour.
const NONE: u32 = u32::MAX;

/// The item at `index`, after growing the list to reach it. State grows with the slots in use, never
/// with the frames on offer.
#[inline]
fn reach<T: Clone + Default>(items: &mut Vec<T>, index: u32) -> &mut T {
    if index as usize >= items.len() {
        items.resize(index as usize + 1, T::default());
    }
    &mut items[index as usize]
}
