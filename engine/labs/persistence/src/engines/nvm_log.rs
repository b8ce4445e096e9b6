//! Log-structured for NVM: the memtable itself lasts. A full one is frozen where it lies, and compaction mostly
//! moves pointers.

use super::merging::{self, MEMTABLE, MOST_RUNS};
use super::nvm_in_place::store_all;
use super::{Chore, Engine, Entry, Opened, has_room};
use crate::nvm::{Address, Area, Damage, Duty, Heap, Nvm, PAGE, Site};
use crate::structures::patch::{HEADER_BYTES, Patch};
use crate::structures::stream::Stream;
use crate::structures::table::{INDEX, Table};
use crate::structures::tree::{Mode, Tree};
use crate::structures::{MASTER_RECORD, bloom, words};
use numalab_base::prose;
use numalab_lab::{Parameters, PolicyInfo};
use std::collections::BTreeMap;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(
        ["nvm-log", "NVM-Log"],
        true,
        &[MEMTABLE, MOST_RUNS],
        "Log-structured, redesigned for NVM. Its memtables are durable, so a full one stays where it is. Its log holds only pointers, to undo changes.",
    ),
    structures: &[Area::Root, Area::Tables, Area::Index, Area::Entries, Area::Undo],
    load,
    recover,
};

/// A memtable's head has its root, then the pages of its filter. The manifest has the count of heads, then each.
const HEAD_BYTES: usize = 256;
const MANIFEST_BYTES: usize = 512;
const MOST_TABLES: usize = MANIFEST_BYTES / 8 - 1;

#[derive(Clone)]
struct Memtable {
    head: Address,
    table: Table,
    keys: usize,
    bytes: usize,
    /// Empty until it is frozen.
    filter: Stream,
}

#[derive(Clone)]
struct NvmLog {
    manifest: Option<Address>,
    /// Oldest first.
    frozen: Vec<Memtable>,
    open: Memtable,
}

impl Memtable {
    /// `entries` are keys and pointers, in order.
    fn new(nvm: &mut Nvm, entries: &[u8]) -> Self {
        let head = nvm.allocate(Area::Tables, HEAD_BYTES);
        let tree = Tree::build(nvm, INDEX, Mode::Durable(head), entries);
        nvm.write_and_flush(Site::Index, head, &words([tree.root as u64]));
        Self {
            head,
            table: Table::new(tree, Area::Entries),
            keys: 0,
            bytes: 0,
            filter: Stream::new(Area::Filters),
        }
    }

    fn claim(nvm: &mut Nvm, word: u64, is_frozen: bool) -> Result<Self, Damage> {
        let head = nvm.heap.claim_once(word, Area::Tables, HEAD_BYTES)?;
        let (table, (keys, bytes)) = Table::claim(nvm, head, Area::Entries)?;
        let mut filter =
            Stream { length: if is_frozen { bloom::size(keys) } else { 0 }, ..Stream::new(Area::Filters) };
        for page in 0..filter.length.div_ceil(PAGE) {
            let word = nvm.word(head + 8 + 8 * page);
            filter.pages.push(nvm.heap.claim_once(word, Area::Filters, PAGE)?);
        }
        filter.show(nvm);
        Ok(Self { head, table, keys, bytes, filter })
    }

    fn frozen(mut self, nvm: &mut Nvm) -> Self {
        let entries = self.table.tree.scan(nvm).1;
        let keys: Vec<u64> = entries.iter().map(|(key, _)| *key).collect();
        self.keys = keys.len();
        self.bytes =
            entries.iter().filter_map(|(_, entry)| Patch::size_from(nvm.memory.word(entry + 8))).sum();
        self.filter.append(nvm, &bloom::build(&keys), Some(Site::Index));
        nvm.write_and_flush(
            Site::Index,
            self.head + 8,
            &words(self.filter.pages.iter().map(|&page| page as u64)),
        );
        self
    }

    fn find(&self, nvm: &mut Nvm, key: u64) -> Option<Address> {
        let may_hold = self.filter.length == 0 || bloom::may_hold(nvm, &self.filter, 0, self.keys, key);
        may_hold.then(|| self.table.tree.pointer(nvm, key)).flatten()
    }
}

fn load(nvm: &mut Nvm, tuples: &[Patch]) -> Opened {
    let entries = store_all(nvm, Area::Entries, tuples);
    let frozen = vec![Memtable::new(nvm, &entries).frozen(nvm)];
    let mut engine = NvmLog { manifest: None, frozen, open: Memtable::new(nvm, &[]) };
    engine.publish(nvm);
    Ok(Box::new(engine))
}

fn claim(nvm: &mut Nvm) -> Result<NvmLog, Damage> {
    let word = nvm.word(MASTER_RECORD);
    let manifest = nvm.heap.claim_once(word, Area::Manifest, MANIFEST_BYTES)?;
    let count = nvm.word(manifest).min(MOST_TABLES as u64) as usize;
    let mut all = Vec::new();
    for index in 1..=count {
        let head = nvm.word(manifest + 8 * index);
        all.push(Memtable::claim(nvm, head, index < count)?);
    }
    Ok(NvmLog { manifest: Some(manifest), open: all.pop().ok_or(Damage(Area::Manifest))?, frozen: all })
}

fn recover(nvm: &mut Nvm) -> Opened {
    let mut engine = claim(nvm)?;
    if engine.open.table.recover(nvm)? {
        nvm.heap = Heap::new(nvm.heap.capacity_pages);
        engine = claim(nvm)?;
    }
    Ok(Box::new(engine))
}

impl NvmLog {
    fn newest_first(&self) -> impl Iterator<Item = &Memtable> {
        [&self.open].into_iter().chain(self.frozen.iter().rev())
    }

    fn publish(&mut self, nvm: &mut Nvm) {
        nvm.why = "A new manifest lists the memtables, and the master record is switched to it.";
        let manifest = nvm.allocate(Area::Manifest, MANIFEST_BYTES);
        let heads = self.frozen.iter().chain([&self.open]).map(|memtable| memtable.head as u64);
        nvm.write_and_flush(
            Site::Index,
            manifest,
            &words([self.frozen.len() as u64 + 1].into_iter().chain(heads)),
        );
        nvm.fence(Site::Index);
        nvm.publish(Site::Commit, MASTER_RECORD, manifest as u64);
        self.manifest.replace(manifest).into_iter().for_each(|old| nvm.heap.release(old));
    }

    fn freeze(&mut self, nvm: &mut Nvm) -> Chore {
        nvm.why = "The memtable gets a Bloom filter and is frozen. None of its entries is copied.";
        let full = std::mem::replace(&mut self.open, Memtable::new(nvm, &[])).frozen(nvm);
        let reason = format!("Its {} stay where they are.", prose::counted(full.keys as f64, "key"));
        self.frozen.push(full);
        self.publish(nvm);
        ("Memtable frozen", reason)
    }

    fn compact(&mut self, nvm: &mut Nvm, first: usize) -> Chore {
        nvm.why = "Compaction builds one index. Only the entries of keys that are in several memtables are rewritten.";
        let (old, mut garbage, mut versions) =
            (self.frozen.split_off(first), Vec::new(), BTreeMap::<u64, Vec<Address>>::new());
        for memtable in &old {
            let (nodes, entries) = memtable.table.tree.scan(nvm);
            garbage.extend(
                nodes.into_iter().chain([memtable.head]).chain(memtable.filter.pages.iter().copied()),
            );
            entries.into_iter().for_each(|(key, entry)| versions.entry(key).or_default().push(entry));
        }
        let (mut entries, mut rewritten) = (Vec::new(), 0.0);
        for (key, versions) in versions {
            let is_dropped = |nvm: &mut Nvm| {
                first == 0
                    && Patch::size_from(nvm.word(versions[versions.len() - 1] + 8)) == Some(HEADER_BYTES)
            };
            match versions[..] {
                _ if is_dropped(nvm) => garbage.extend(versions),
                [only] => entries.extend(words([key, only as u64])),
                _ => {
                    let merged = versions
                        .iter()
                        .filter_map(|&entry| Patch::load(nvm, entry))
                        .fold(None, |older, patch| Some(patch.over(older)));
                    entries.extend(store_all(nvm, Area::Entries, &merged));
                    garbage.extend(versions);
                    rewritten += 1.0;
                }
            }
        }
        let merged = Memtable::new(nvm, &entries).frozen(nvm);
        let reason = format!(
            "{} memtables become one; {} of its {} are rewritten.",
            old.len(),
            prose::whole(rewritten),
            prose::counted(merged.keys as f64, "key")
        );
        self.frozen.push(merged);
        self.publish(nvm);
        garbage.into_iter().for_each(|block| nvm.heap.release(block));
        ("Compaction", reason)
    }
}

impl Engine for NvmLog {
    fn read(&mut self, nvm: &mut Nvm, key: u64) -> Option<Patch> {
        merging::coalesce(
            self.newest_first()
                .filter_map(|memtable| memtable.find(nvm, key).and_then(|entry| Patch::load(nvm, entry))),
        )
    }

    fn contains(&mut self, nvm: &mut Nvm, key: u64) -> bool {
        let entry = self.newest_first().find_map(|memtable| memtable.find(nvm, key));
        entry.is_some_and(|entry| Patch::size_from(nvm.word(entry + 8)) > Some(HEADER_BYTES))
    }

    fn write(&mut self, nvm: &mut Nvm, change: Patch) {
        let before = self.open.find(nvm, change.key).and_then(|entry| Patch::load(nvm, entry));
        // After an abort this is too high, which only freezes the memtable a little early.
        self.open.keys += usize::from(before.is_none());
        self.open.table.replace(nvm, change.key, Some(&change.over(before)));
    }

    fn commit(&mut self, nvm: &mut Nvm) {
        self.open.table.commit(nvm);
    }

    fn abort(&mut self, nvm: &mut Nvm) {
        self.open.table.abort(nvm);
    }

    fn tidy(&mut self, nvm: &mut Nvm, parameters: &Parameters, forced: bool) -> Vec<Chore> {
        let mut chores = Vec::new();
        if merging::is_full(self.open.keys, parameters, forced)
            && self.frozen.len() + 1 < MOST_TABLES
            && has_room(nvm, "a new memtable", bloom::size(self.open.keys))
        {
            chores.push(self.freeze(nvm));
        }
        let sizes: Vec<usize> = self.frozen.iter().map(|memtable| memtable.bytes).collect();
        // At worst, each key of the newer memtables is rewritten as a whole tuple; and there is a new index.
        let growth = |first: usize| {
            self.frozen[first + 1..].iter().map(|memtable| 1056 * memtable.keys).sum::<usize>()
                + 32 * self.frozen[first].keys
        };
        if let Some(first) = merging::first_to_merge(&sizes, parameters)
            .filter(|&first| has_room(nvm, "a compaction", growth(first)))
        {
            chores.push(nvm.as_duty(Duty::Other, |nvm| self.compact(nvm, first)));
        }
        chores
    }

    fn pages_needed(&self, _: &Nvm) -> usize {
        self.open.table.pages_needed()
    }
}
