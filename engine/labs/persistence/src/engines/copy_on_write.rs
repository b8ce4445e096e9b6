//! Copy-on-write: committed pages are never changed, so there is no log. One master record names the root.

use super::nvm_in_place::store_all;
use super::{Engine, Entry, GROUP, Opened};
use crate::nvm::{Address, Area, Nvm, PAGE, Site};
use crate::structures::patch::{Patch, TUPLE_BYTES};
use crate::structures::tree::{Mode, Shape, Tree};
use crate::structures::{MASTER_RECORD, file};
use numalab_lab::{Parameters, PolicyInfo};

pub const IN_A_FILE: Entry = Entry {
    info: PolicyInfo::new(
        ["cow", "CoW"],
        false,
        &[GROUP],
        "Copy-on-write. It keeps its rows in a B+tree in a file. A change copies the pages on the path to the root, and then switches one pointer, the master record, to the copy.",
    ),
    structures: &[Area::DirtyBranches, Area::DirtyLeaves, Area::Root, Area::FileBranches, Area::FileLeaves],
    load: |nvm, tuples| load(nvm, tuples, Home::File),
    recover: |nvm| recover(nvm, Home::File),
};

pub const ON_THE_HEAP: Entry = Entry {
    info: PolicyInfo::new(
        ["nvm-cow", "NVM-CoW"],
        true,
        &[GROUP],
        "Copy-on-write, redesigned for NVM. Its tree holds pointers to rows, and it flushes its copies where they are instead of writing them to a file.",
    ),
    structures: &[Area::Root, Area::Directory, Area::Tuples],
    load: |nvm, tuples| load(nvm, tuples, Home::Heap),
    recover: |nvm| recover(nvm, Home::Heap),
};

pub const PAGES: Shape =
    Shape { node_bytes: PAGE, value_bytes: TUPLE_BYTES, areas: [Area::FileLeaves, Area::FileBranches] };
pub const DIRECTORY: Shape = Shape { node_bytes: PAGE, value_bytes: 8, areas: [Area::Directory; 2] };

#[derive(Clone, Copy, PartialEq)]
enum Home {
    File,
    Heap,
}

impl Home {
    fn tree(self) -> (Shape, Mode) {
        match self {
            Self::File => (PAGES, Mode::Shadow([Area::DirtyLeaves, Area::DirtyBranches])),
            Self::Heap => (DIRECTORY, Mode::Shadow(DIRECTORY.areas)),
        }
    }
}

#[derive(Clone)]
struct CopyOnWrite {
    home: Home,
    tree: Tree,
    /// What undoes each change of the open transaction. Earlier ones of its group share the copied pages.
    undo: Vec<Patch>,
}

fn load(nvm: &mut Nvm, tuples: &[Patch], home: Home) -> Opened {
    let entries = match home {
        Home::File => tuples
            .iter()
            .map(|tuple| [&tuple.key.to_le_bytes(), tuple.values()].concat())
            .collect::<Vec<_>>()
            .concat(),
        Home::Heap => store_all(nvm, Area::Tuples, tuples),
    };
    let tree = Tree::build(nvm, home.tree().0, home.tree().1, &entries);
    nvm.publish(Site::Commit, MASTER_RECORD, tree.root as u64);
    Ok(Box::new(CopyOnWrite { home, tree, undo: Vec::new() }))
}

fn recover(nvm: &mut Nvm, home: Home) -> Opened {
    let root = nvm.word(MASTER_RECORD);
    let (tree, entries) = Tree::claim(nvm, root, home.tree().0, home.tree().1)?;
    for (_, value) in entries.into_iter().filter(|_| home == Home::Heap) {
        Patch::claim(nvm, nvm.memory.word(value), Area::Tuples)?;
    }
    nvm.tell("It points to a complete tree, which nothing has changed since. Copies that it does not reach are free space.", || "Reads the master record".into());
    Ok(Box::new(CopyOnWrite { home, tree, undo: Vec::new() }))
}

/// A dirty page goes through the file system to a free page of the file.
fn write_to_file(nvm: &mut Nvm, buffer: Address, bytes: &[u8], area: Area) -> Address {
    let page = nvm.allocate(area, PAGE);
    file::charge_write(nvm, area, PAGE);
    nvm.write_and_flush(if area == Area::FileLeaves { Site::Data } else { Site::Index }, page, bytes);
    nvm.heap.release(buffer);
    page
}

fn flush_in_place(nvm: &mut Nvm, node: Address, bytes: &[u8], _: Area) -> Address {
    nvm.flush(Site::Index, node, bytes.len());
    node
}

impl CopyOnWrite {
    /// Puts a whole tuple, or deletes one.
    fn apply(&mut self, nvm: &mut Nvm, patch: &Patch) {
        let value = match self.home {
            Home::File => patch.values().to_vec(),
            Home::Heap => {
                let old = self.tree.pointer(nvm, patch.key);
                self.tree.retired.extend(old);
                nvm.why =
                    "The whole tuple is copied with its change, and flushed. The old one stays as it is.";
                store_all(nvm, Area::Tuples, Some(patch).filter(|patch| patch.is_tuple()))
                    .into_iter()
                    .skip(8)
                    .collect()
            }
        };
        nvm.why = "The pages on the way to the tuple are copied, unless they have been since the last sync.";
        if patch.is_deletion() {
            self.tree.remove(nvm, patch.key)
        } else {
            self.tree.put(nvm, patch.key, &value)
        }
    }
}

impl Engine for CopyOnWrite {
    fn read(&mut self, nvm: &mut Nvm, key: u64) -> Option<Patch> {
        let value = self.tree.find(nvm, key)?;
        if self.home == Home::Heap {
            let tuple = nvm.word(value) as usize;
            return Patch::load(nvm, tuple);
        }
        // Branches are taken to be mapped. A leaf that is not dirty comes through the file system, whole.
        if nvm.heap.area_of(value) == Area::FileLeaves {
            file::charge_read(nvm, Area::FileLeaves, PAGE);
            nvm.bytes(value - value % PAGE, PAGE);
        }
        Some(Patch::tuple(key, nvm.bytes(value, TUPLE_BYTES)))
    }

    fn contains(&mut self, nvm: &mut Nvm, key: u64) -> bool {
        self.tree.find(nvm, key).is_some()
    }

    fn write(&mut self, nvm: &mut Nvm, change: Patch) {
        let before = self.read(nvm, change.key);
        self.undo.push(before.clone().unwrap_or(Patch::deletion(change.key)));
        self.apply(nvm, &change.over(before));
    }

    fn commit(&mut self, _: &mut Nvm) {
        self.undo.clear();
    }

    fn abort(&mut self, nvm: &mut Nvm) {
        while let Some(before) = self.undo.pop() {
            self.apply(nvm, &before);
        }
    }

    fn sync(&mut self, nvm: &mut Nvm, _: &Parameters) {
        if self.home == Home::File {
            nvm.why = "Each dirty page is written to a free place in the file, leaves first.";
            self.tree.seal(nvm, &write_to_file);
            // The pages and the master record each take a sync.
            file::charge_sync(nvm, Area::FileLeaves);
            file::charge_write(nvm, Area::Root, 8);
            file::charge_sync(nvm, Area::Root);
        } else {
            nvm.why = "The copied pages are flushed where they are.";
            self.tree.seal(nvm, &flush_in_place);
        }
        nvm.why = "The whole new tree must have arrived before anything points to it.";
        nvm.fence(Site::Data);
        nvm.why = "The master record is switched to the new root. That one write is the commit.";
        nvm.publish(Site::Commit, MASTER_RECORD, self.tree.root as u64);
        self.tree.retired.drain(..).for_each(|old| nvm.heap.release(old));
    }

    fn pages_needed(&self, _: &Nvm) -> usize {
        self.undo.len()
    }
}
