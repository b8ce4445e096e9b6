//! Log-structured, as for DRAM and a disk: changes gather in a volatile memtable behind a write-ahead log, and
//! go to files in sorted runs.

use super::in_place::HEAP_INDEX;
use super::merging::{self, MEMTABLE, MOST_RUNS};
use super::sorted_run::SortedRun;
use super::{Chore, Engine, Entry, GROUP, Opened, has_room};
use crate::nvm::{Area, Duty, Nvm};
use crate::structures::MOST_FILES;
use crate::structures::patch::{HEADER_BYTES, Patch};
use crate::structures::tree::{Mode, Tree};
use crate::structures::wal::Wal;
use numalab_base::prose;
use numalab_lab::{Parameters, PolicyInfo};
use std::collections::BTreeMap;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(
        ["log", "Log"],
        false,
        &[GROUP, MEMTABLE, MOST_RUNS],
        "Log-structured. It collects changes in a table in memory (the memtable), protected by a write-ahead log. Full memtables are written to sorted files, which are merged later.",
    ),
    structures: &[Area::HeapIndex, Area::Memtable, Area::LogBuffer, Area::Wal, Area::Runs],
    load,
    recover,
};

/// A higher inode is a newer run.
const FIRST_RUN: usize = 1;

#[derive(Clone)]
struct Log {
    memtable: Tree,
    keys: usize,
    wal: Wal,
    /// Oldest first.
    runs: Vec<SortedRun>,
}

fn empty(nvm: &mut Nvm) -> Tree {
    Tree::build(nvm, HEAP_INDEX, Mode::Volatile, &[])
}

fn load(nvm: &mut Nvm, tuples: &[Patch]) -> Opened {
    let runs = vec![SortedRun::write(nvm, FIRST_RUN, tuples)];
    Ok(Box::new(Log { memtable: empty(nvm), keys: 0, wal: Wal::open(nvm)?.0, runs }))
}

fn recover(nvm: &mut Nvm) -> Opened {
    let runs = (FIRST_RUN..MOST_FILES)
        .filter_map(|inode| SortedRun::open(nvm, inode).transpose())
        .collect::<Result<Vec<_>, _>>()?;
    let (wal, changes) = Wal::open(nvm)?;
    nvm.tell("The runs are whole. The memtable was never flushed, so it is built anew from the log.", || {
        format!(
            "Finds {}, and {} in the log",
            prose::counted(runs.len() as f64, "run"),
            prose::counted(changes.len() as f64, "change")
        )
    });
    let mut engine = Log { memtable: empty(nvm), keys: 0, wal, runs };
    for change in changes {
        let before = engine.recent(nvm, change.key);
        engine.set(nvm, change.key, Some(change.over(before)));
    }
    Ok(Box::new(engine))
}

impl Log {
    fn recent(&self, nvm: &mut Nvm, key: u64) -> Option<Patch> {
        self.memtable.pointer(nvm, key).and_then(|entry| Patch::load(nvm, entry))
    }

    fn set(&mut self, nvm: &mut Nvm, key: u64, patch: Option<Patch>) {
        let old = self.memtable.pointer(nvm, key).inspect(|&old| nvm.heap.release(old));
        let new = patch.map(|patch| {
            let entry = nvm.allocate(Area::Memtable, patch.size());
            nvm.write(entry, &patch.encode());
            entry
        });
        self.memtable.point(nvm, key, new);
        self.keys = self.keys + usize::from(new.is_some()) - usize::from(old.is_some());
    }

    fn flush(&mut self, nvm: &mut Nvm, inode: usize) -> Chore {
        nvm.why = "The memtable is written to a file as a sorted run, with an index and a Bloom filter.";
        let (nodes, entries) = self.memtable.scan(nvm);
        let patches: Vec<Patch> = entries.iter().filter_map(|&(_, entry)| Patch::load(nvm, entry)).collect();
        self.runs.push(SortedRun::write(nvm, inode, &patches));
        self.wal.clear(nvm);
        nodes
            .into_iter()
            .chain(entries.into_iter().map(|(_, entry)| entry))
            .for_each(|block| nvm.heap.release(block));
        nvm.why = "A new memtable begins.";
        (self.memtable, self.keys) = (empty(nvm), 0);
        (
            "Memtable flushed",
            format!(
                "Its {} become a sorted run, and the log is emptied.",
                prose::counted(patches.len() as f64, "key")
            ),
        )
    }

    /// The merged run replaces the oldest. The others go oldest first, so what a crash leaves of them changes nothing.
    fn compact(&mut self, nvm: &mut Nvm, first: usize) -> Chore {
        nvm.why = "Compaction merges runs into one new file.";
        let (mut old, mut merged) = (self.runs.split_off(first), BTreeMap::new());
        for patch in old.iter().flat_map(|run| run.read_all(nvm)) {
            let older = merged.remove(&patch.key);
            merged.insert(patch.key, patch.over(older));
        }
        let patches: Vec<Patch> =
            merged.into_values().filter(|patch| first > 0 || !patch.is_deletion()).collect();
        let run = SortedRun::write(nvm, old[0].file.inode, &patches);
        old[0].file.content.truncate(nvm, 0);
        nvm.why = "The merged runs are deleted, oldest first.";
        old[1..].iter_mut().for_each(|run| run.file.clear(nvm));
        let reason =
            format!("{} runs are rewritten as one of {}.", old.len(), prose::bytes(run.bytes() as f64));
        self.runs.push(run);
        ("Compaction", reason)
    }
}

impl Engine for Log {
    fn read(&mut self, nvm: &mut Nvm, key: u64) -> Option<Patch> {
        merging::coalesce(
            self.recent(nvm, key)
                .into_iter()
                .chain(self.runs.iter().rev().filter_map(|run| run.read(nvm, key))),
        )
    }

    fn contains(&mut self, nvm: &mut Nvm, key: u64) -> bool {
        let size = self.recent(nvm, key).map(|patch| patch.size());
        size.or_else(|| self.runs.iter().rev().find_map(|run| Some(run.find(nvm, key)?.1)))
            .is_some_and(|size| size > HEADER_BYTES)
    }

    fn write(&mut self, nvm: &mut Nvm, change: Patch) {
        let before = self.recent(nvm, change.key);
        self.wal.record(nvm, &change, before.as_ref());
        nvm.why = "The memtable gets just the changed fields. It is not flushed, and will not be trusted after a crash.";
        self.set(nvm, change.key, Some(change.over(before)));
    }

    fn commit(&mut self, _: &mut Nvm) {
        self.wal.commit();
    }

    fn abort(&mut self, nvm: &mut Nvm) {
        nvm.why = "The memtable's old entries come back from the log buffer.";
        self.wal.abort(nvm).into_iter().for_each(|(key, before)| self.set(nvm, key, before));
    }

    fn sync(&mut self, nvm: &mut Nvm, _: &Parameters) {
        self.wal.sync(nvm);
    }

    fn tidy(&mut self, nvm: &mut Nvm, parameters: &Parameters, forced: bool) -> Vec<Chore> {
        let (inode, mut chores) = (self.runs.last().map_or(FIRST_RUN, |run| run.file.inode + 1), Vec::new());
        if merging::is_full(self.keys, parameters, forced)
            && inode < MOST_FILES
            && has_room(nvm, "a new run", 2 * nvm.heap.bytes[Area::Memtable as usize])
        {
            chores.push(self.flush(nvm, inode));
        }
        let sizes: Vec<usize> = self.runs.iter().map(|run| run.file.content.length).collect();
        if let Some(first) = merging::first_to_merge(&sizes, parameters)
            .filter(|&first| has_room(nvm, "a compaction", sizes[first..].iter().sum()))
        {
            chores.push(nvm.as_duty(Duty::Other, |nvm| self.compact(nvm, first)));
        }
        chores
    }

    fn pages_needed(&self, _: &Nvm) -> usize {
        self.wal.pages_needed()
    }
}
