//! In-place updates for NVM: the table and its index are what lasts, and the log only undoes.

use super::{Engine, Entry, Opened};
use crate::nvm::{Area, Heap, Nvm, Site};
use crate::structures::patch::Patch;
use crate::structures::table::{INDEX, Table};
use crate::structures::tree::{Mode, Tree};
use crate::structures::{MASTER_RECORD, words};
use numalab_lab::PolicyInfo;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(
        ["nvm-inp", "NVM-InP"],
        true,
        &[],
        "In-place updates, redesigned for NVM. It flushes each change where it is. Its undo log holds only old values, and is emptied at each commit.",
    ),
    structures: &[Area::Root, Area::Index, Area::Tuples, Area::Undo],
    load,
    recover,
};

#[derive(Clone)]
struct NvmInPlace(Table);

/// Stores and flushes the patches. Returns the entries of a tree that points to them.
pub fn store_all<'a>(nvm: &mut Nvm, area: Area, patches: impl IntoIterator<Item = &'a Patch>) -> Vec<u8> {
    words(patches.into_iter().flat_map(|patch| {
        let address = nvm.allocate(area, patch.size());
        nvm.write_and_flush(Site::Data, address, &patch.encode());
        [patch.key, address as u64]
    }))
}

fn load(nvm: &mut Nvm, tuples: &[Patch]) -> Opened {
    let entries = store_all(nvm, Area::Tuples, tuples);
    let tree = Tree::build(nvm, INDEX, Mode::Durable(MASTER_RECORD), &entries);
    nvm.publish(Site::Commit, MASTER_RECORD, tree.root as u64);
    Ok(Box::new(NvmInPlace(Table::new(tree, Area::Tuples))))
}

fn recover(nvm: &mut Nvm) -> Opened {
    let mut table = Table::claim(nvm, MASTER_RECORD, Area::Tuples)?.0;
    if table.recover(nvm)? {
        nvm.heap = Heap::new(nvm.heap.capacity_pages);
        table = Table::claim(nvm, MASTER_RECORD, Area::Tuples)?.0;
    }
    Ok(Box::new(NvmInPlace(table)))
}

impl Engine for NvmInPlace {
    fn read(&mut self, nvm: &mut Nvm, key: u64) -> Option<Patch> {
        self.0.tree.pointer(nvm, key).and_then(|tuple| Patch::load(nvm, tuple))
    }

    fn contains(&mut self, nvm: &mut Nvm, key: u64) -> bool {
        self.0.tree.find(nvm, key).is_some()
    }

    fn write(&mut self, nvm: &mut Nvm, change: Patch) {
        match self.0.tree.pointer(nvm, change.key).filter(|_| !change.is_final()) {
            Some(tuple) => {
                change.fields().for_each(|(field, value)| self.0.overwrite(nvm, tuple, field, value))
            }
            None => self.0.replace(nvm, change.key, Some(&change).filter(|change| change.is_tuple())),
        }
    }

    fn commit(&mut self, nvm: &mut Nvm) {
        self.0.commit(nvm);
    }

    fn abort(&mut self, nvm: &mut Nvm) {
        self.0.abort(nvm);
    }

    fn pages_needed(&self, _: &Nvm) -> usize {
        self.0.pages_needed()
    }
}
