//! A persistent table: a durable tree of pointers to patches, made transactional by a log that only undoes.

use super::patch::{FIELD_BYTES, Patch};
use super::tree::{Mode, Shape, Tree};
use super::{UNDO_HEAD, word_at, words};
use crate::nvm::{Address, Area, Damage, Nvm, PAGE, Site};

pub const INDEX: Shape = Shape { node_bytes: 512, value_bytes: 8, areas: [Area::Index; 2] };

/// A record has the record before it, a key or an offset, and a pointer. For a field, its old bytes follow.
pub const RECORD_BYTES: usize = 24;
/// In a record's second word, it tells an offset from a key.
pub const OF_A_FIELD: u64 = 1 << 63;

#[derive(Debug, Clone)]
pub struct Table {
    pub tree: Tree,
    area: Area,
    /// Of the open transaction: its records, oldest first, the patches that it made, and those that they replace.
    records: Vec<Address>,
    added: Vec<Address>,
    replaced: Vec<Address>,
}

/// The keys and bytes of a table.
pub type Extent = (usize, usize);

impl Table {
    pub fn new(tree: Tree, area: Area) -> Self {
        Self { tree, area, records: Vec::new(), added: Vec::new(), replaced: Vec::new() }
    }

    /// After a crash: claims the tree whose root the word at `anchor` names, and its patches.
    pub fn claim(nvm: &mut Nvm, anchor: Address, area: Area) -> Result<(Self, Extent), Damage> {
        let root = nvm.word(anchor);
        let (tree, entries) = Tree::claim(nvm, root, INDEX, Mode::Durable(anchor))?;
        let sizes = entries.iter().map(|&(_, value)| Patch::claim(nvm, nvm.memory.word(value), area));
        let bytes = sizes.sum::<Result<usize, Damage>>()?;
        Ok((Self::new(tree, area), (entries.len(), bytes)))
    }

    /// Rolls back what the log holds, and says whether it held anything. What that frees is not given back:
    /// a rollback may be the second attempt, so the caller claims everything afresh.
    pub fn recover(&mut self, nvm: &mut Nvm) -> Result<bool, Damage> {
        let mut next = nvm.word(UNDO_HEAD);
        while next != 0 {
            let bytes = nvm.memory.bytes((next as usize).min(1 << 31), RECORD_BYTES);
            let (second, pointer) = (word_at(&bytes, 8), word_at(&bytes, 16));
            let size = if pointer == 0 { 0 } else { Patch::claim(nvm, pointer, self.area)? };
            if second == 0
                || second & OF_A_FIELD != 0 && (second ^ OF_A_FIELD) + FIELD_BYTES as u64 > size as u64
            {
                return Err(Damage(Area::Undo));
            }
            self.records.insert(0, nvm.heap.claim_once(next, Area::Undo, record_size(second))?);
            next = word_at(&bytes, 0);
        }
        let count = self.records.len();
        nvm.tell(
            "All that had committed is already in place, so there is nothing to redo.",
            || match count {
                0 => "Finds the undo log empty".into(),
                _ => format!(
                    "Finds {} of an unfinished transaction",
                    numalab_base::prose::counted(count as f64, "undo record")
                ),
            },
        );
        self.abort(nvm);
        Ok(count > 0)
    }

    /// Points the key to a new patch, or to nothing.
    pub fn replace(&mut self, nvm: &mut Nvm, key: u64, patch: Option<&Patch>) {
        let old = self.tree.pointer(nvm, key);
        nvm.why = "The new bytes go to a block of their own, which nothing points to yet.";
        let new = patch.map(|patch| {
            let address = nvm.allocate(self.area, patch.size());
            nvm.write_and_flush(Site::Data, address, &patch.encode());
            address
        });
        nvm.why = "The undo log needs only the old pointer, since the old bytes stay where they are.";
        self.log(nvm, key, old.unwrap_or(0), &[]);
        nvm.why = "The index takes the change. Each step leaves it whole.";
        self.tree.point(nvm, key, new);
        self.added.extend(new);
        self.replaced.extend(old);
    }

    /// Changes one field of a stored tuple where it lies.
    pub fn overwrite(&mut self, nvm: &mut Nvm, tuple: Address, field: usize, value: &[u8]) {
        let offset = Patch::offset_of(field);
        let old = nvm.bytes(tuple + offset, FIELD_BYTES);
        nvm.why = "The old value must be durable in the undo log before the field is touched.";
        self.log(nvm, OF_A_FIELD | offset as u64, tuple, &old);
        nvm.why = "The new value is written once, in place. No redo record holds a second copy.";
        nvm.write_and_flush(Site::Data, tuple + offset, value);
    }

    fn log(&mut self, nvm: &mut Nvm, second: u64, pointer: Address, old: &[u8]) {
        let (before, record) =
            (self.records.last().copied().unwrap_or(0), nvm.allocate(Area::Undo, record_size(second)));
        nvm.write_and_flush(
            Site::Log,
            record,
            &[&words([before as u64, second, pointer as u64]), old].concat(),
        );
        nvm.fence(Site::Log);
        nvm.why = "The log's head points to the record only once that is whole.";
        nvm.publish(Site::Log, UNDO_HEAD, record as u64);
        self.records.push(record);
    }

    pub fn commit(&mut self, nvm: &mut Nvm) {
        self.end(nvm, "Emptying the undo log is the commit: from then on, nothing is rolled back.");
        self.added.clear();
        self.replaced.drain(..).for_each(|patch| nvm.heap.release(patch));
    }

    pub fn abort(&mut self, nvm: &mut Nvm) {
        nvm.why = "The undo log's records are applied, newest first.";
        for record in self.records.clone().into_iter().rev() {
            let bytes = nvm.bytes(record, record_size(nvm.memory.word(record + 8)));
            let (second, pointer) = (word_at(&bytes, 8), word_at(&bytes, 16) as usize);
            match second & OF_A_FIELD {
                0 => self.tree.point(nvm, second, Some(pointer).filter(|&pointer| pointer != 0)),
                _ => nvm.write_and_flush(
                    Site::Data,
                    pointer + (second ^ OF_A_FIELD) as usize,
                    &bytes[RECORD_BYTES..],
                ),
            }
        }
        self.end(nvm, "The old state is back, so the undo log is emptied.");
        self.replaced.clear();
        self.added.drain(..).for_each(|patch| nvm.heap.release(patch));
    }

    fn end(&mut self, nvm: &mut Nvm, why: &'static str) {
        if !self.records.is_empty() {
            nvm.why = "The changes must have arrived before the log forgets how to undo them.";
            nvm.fence(Site::Data);
            nvm.why = why;
            nvm.publish(Site::Commit, UNDO_HEAD, 0);
            self.records.drain(..).for_each(|record| nvm.heap.release(record));
        }
    }

    /// To roll back: each record may split nodes again.
    pub fn pages_needed(&self) -> usize {
        self.records.len() * 2 * INDEX.node_bytes / PAGE
    }
}

pub fn record_size(second: u64) -> usize {
    RECORD_BYTES + if second & OF_A_FIELD == 0 { 0 } else { FIELD_BYTES }
}
