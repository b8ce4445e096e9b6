//! The storage engines. Each has an [`Entry`], listed in [`REGISTRY`], and comes back from a crash with nothing
//! but the device.

mod copy_on_write;
mod in_place;
mod log;
mod merging;
mod nvm_in_place;
mod nvm_log;
mod redo;
mod sorted_run;

pub use copy_on_write::{DIRECTORY, PAGES};

use crate::nvm::{Area, Damage, Nvm, PAGE};
use crate::structures::patch::Patch;
use dyn_clone::DynClone;
use numalab_base::Result;
use numalab_lab::{ParameterInfo, Parameters, PolicyInfo, find_policy};

pub const REGISTRY: &[&Entry] = &[
    &in_place::ENTRY,
    &copy_on_write::IN_A_FILE,
    &log::ENTRY,
    &nvm_in_place::ENTRY,
    &copy_on_write::ON_THE_HEAP,
    &nvm_log::ENTRY,
    &redo::commit_record::ENTRY,
    &redo::eager_commit::ENTRY,
    &redo::speculative::ENTRY,
    &redo::no_log::ENTRY,
];

pub type Opened = std::result::Result<Box<dyn Engine>, Damage>;

pub struct Entry {
    pub info: PolicyInfo,
    /// Its structures, in the order in which a picture stacks them.
    pub structures: &'static [Area],
    /// Lays out a new database of these tuples, which are in order.
    pub load: fn(&mut Nvm, &[Patch]) -> Opened,
    pub recover: fn(&mut Nvm) -> Opened,
}

pub(crate) const GROUP: ParameterInfo = ParameterInfo::number(
    "group_commit",
    "Group commit",
    [1.0, 16.0, 1024.0],
    "transactions",
    "How many writing transactions are made durable together. The client hears that they have committed only then.",
);

pub fn named(id: &str) -> Result<&'static Entry> {
    find_policy("engine", id, REGISTRY.iter().copied(), |entry| &entry.info)
}

/// Work between transactions that is worth a mark on the timeline: its title and its reason.
pub type Chore = (&'static str, String);

pub trait Engine: DynClone {
    fn read(&mut self, nvm: &mut Nvm, key: u64) -> Option<Patch>;

    fn contains(&mut self, nvm: &mut Nvm, key: u64) -> bool;

    /// Inserts a tuple that is absent, or changes or deletes one that is there.
    fn write(&mut self, nvm: &mut Nvm, patch: Patch);

    fn commit(&mut self, nvm: &mut Nvm);

    fn abort(&mut self, nvm: &mut Nvm);

    /// Makes the commits so far durable, if they are not at once. No transaction is open.
    fn sync(&mut self, _nvm: &mut Nvm, _parameters: &Parameters) {}

    /// After a sync: takes a checkpoint, or flushes and merges memtables, if that is due or `forced` and there is room.
    fn tidy(&mut self, _nvm: &mut Nvm, _parameters: &Parameters, _forced: bool) -> Vec<Chore> {
        Vec::new()
    }

    /// The free pages that it needs to finish, to abort or to recover what it has begun.
    fn pages_needed(&self, nvm: &Nvm) -> usize;

    /// False for a baseline that does not try to survive a crash.
    fn is_durable(&self) -> bool {
        true
    }
}

dyn_clone::clone_trait_object!(Engine);

/// Enough for any one change, with the splits that it causes.
pub(crate) const SPARE_PAGES: usize = 16;

/// Whether `chore` can take so many bytes. Leaving it out makes an engine faster, so that is noted.
fn has_room(nvm: &mut Nvm, chore: &'static str, bytes: usize) -> bool {
    let fits = nvm.heap.free_pages() >= bytes / PAGE + SPARE_PAGES / 2;
    if !fits {
        nvm.counts.left_undone.get_or_insert(chore);
    }
    fits
}
