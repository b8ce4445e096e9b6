//! In-place updates as for DRAM and a disk: the table is volatile, and a log and checkpoints are what lasts.

use super::{Chore, Engine, Entry, GROUP, Opened, has_room};
use crate::nvm::{Area, Nvm, PAGE};
use crate::structures::file::File;
use crate::structures::patch::{FIELD_BYTES, Patch};
use crate::structures::tree::{Mode, Shape, Tree};
use crate::structures::wal::Wal;
use crate::structures::words;
use numalab_base::prose;
use numalab_lab::{ParameterInfo, Parameters, PolicyInfo};

const INTERVAL: ParameterInfo = ParameterInfo::number(
    "checkpoint_every",
    "Checkpoint every",
    [1.0, 12_000.0, 1e9],
    "changes",
    "How often the whole table is copied to a file, so that the log can be emptied.",
);

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(
        ["inp", "InP"],
        false,
        &[GROUP, INTERVAL],
        "In-place updates, as on a disk. It overwrites rows, but recovers only from files: a write-ahead log of old and new values, and checkpoints.",
    ),
    structures: &[Area::HeapIndex, Area::HeapTuples, Area::LogBuffer, Area::Wal, Area::Checkpoint],
    load,
    recover,
};

pub const HEAP_INDEX: Shape = Shape { node_bytes: 512, value_bytes: 8, areas: [Area::HeapIndex; 2] };
const CHECKPOINT_INODE: usize = 1;

#[derive(Clone)]
struct InPlace {
    index: Tree,
    wal: Wal,
    checkpoint: File,
}

fn load(nvm: &mut Nvm, tuples: &[Patch]) -> Opened {
    let mut checkpoint = File::create(CHECKPOINT_INODE, Area::Checkpoint);
    checkpoint.append(nvm, &tuples.iter().map(Patch::encode).collect::<Vec<_>>().concat());
    checkpoint.sync(nvm);
    Ok(Box::new(InPlace { index: table_of(nvm, tuples), wal: Wal::open(nvm)?.0, checkpoint }))
}

fn recover(nvm: &mut Nvm) -> Opened {
    let checkpoint = File::open(nvm, CHECKPOINT_INODE, Area::Checkpoint)?;
    let (wal, changes) = Wal::open(nvm)?;
    let tuples = Patch::decode_whole(&checkpoint.read(nvm, 0, usize::MAX), Area::Checkpoint)?;
    nvm.tell(
        "The table and its index were never flushed, so they are built anew from the checkpoint.",
        || format!("Reads a checkpoint of {}", prose::counted(tuples.len() as f64, "tuple")),
    );
    let mut engine = InPlace { index: table_of(nvm, &tuples), wal, checkpoint };
    nvm.tell("What has committed since the checkpoint is done again.", || {
        format!("Reads {} from the log", prose::counted(changes.len() as f64, "change"))
    });
    changes.iter().for_each(|change| engine.apply(nvm, change));
    Ok(Box::new(engine))
}

fn store(nvm: &mut Nvm, tuple: &Patch) -> usize {
    let address = nvm.allocate(Area::HeapTuples, tuple.size());
    nvm.write(address, &tuple.encode());
    address
}

fn table_of(nvm: &mut Nvm, tuples: &[Patch]) -> Tree {
    let entries = words(tuples.iter().flat_map(|tuple| [tuple.key, store(nvm, tuple) as u64]));
    Tree::build(nvm, HEAP_INDEX, Mode::Volatile, &entries)
}

impl InPlace {
    /// A replay may meet a table that has the change already, so this takes the table as it finds it.
    fn apply(&mut self, nvm: &mut Nvm, change: &Patch) {
        match self.index.pointer(nvm, change.key) {
            Some(tuple) if change.is_deletion() => {
                self.index.remove(nvm, change.key);
                nvm.heap.release(tuple);
            }
            Some(tuple) if change.is_tuple() => nvm.write(tuple, &change.encode()),
            Some(tuple) => {
                change.fields().for_each(|(field, value)| nvm.write(tuple + Patch::offset_of(field), value))
            }
            None if change.is_tuple() => {
                let tuple = store(nvm, change);
                self.index.point(nvm, change.key, Some(tuple));
            }
            None => {}
        }
    }
}

impl Engine for InPlace {
    fn read(&mut self, nvm: &mut Nvm, key: u64) -> Option<Patch> {
        self.index.pointer(nvm, key).and_then(|tuple| Patch::load(nvm, tuple))
    }

    fn contains(&mut self, nvm: &mut Nvm, key: u64) -> bool {
        self.index.find(nvm, key).is_some()
    }

    fn write(&mut self, nvm: &mut Nvm, change: Patch) {
        let before = self.index.pointer(nvm, change.key).and_then(|tuple| match change.fields().next() {
            Some((field, _)) => {
                Some(Patch::field(change.key, field, nvm.bytes(tuple + Patch::offset_of(field), FIELD_BYTES)))
            }
            None => Patch::load(nvm, tuple),
        });
        self.wal.record(nvm, &change, before.as_ref());
        nvm.why = "The table is changed in place and not flushed. After a crash it will not be trusted.";
        self.apply(nvm, &change);
    }

    fn commit(&mut self, _: &mut Nvm) {
        self.wal.commit();
    }

    fn abort(&mut self, nvm: &mut Nvm) {
        nvm.why = "The old values come back from the log buffer.";
        for (key, before) in self.wal.abort(nvm) {
            self.apply(nvm, &before.unwrap_or(Patch::deletion(key)));
        }
    }

    fn sync(&mut self, nvm: &mut Nvm, _: &Parameters) {
        self.wal.sync(nvm);
    }

    fn tidy(&mut self, nvm: &mut Nvm, parameters: &Parameters, forced: bool) -> Vec<Chore> {
        let (records, bytes) = (self.wal.records, nvm.heap.bytes[Area::HeapTuples as usize]);
        let is_due = forced && records > 0 || records as f64 >= parameters.number(&INTERVAL);
        if !is_due || !has_room(nvm, "a checkpoint", bytes) {
            return Vec::new();
        }
        nvm.why = "A checkpoint copies every tuple to a new file.";
        let (mut next, tuples) = (File::create(CHECKPOINT_INODE, Area::Checkpoint), self.index.scan(nvm).1);
        nvm.as_duty(Area::Checkpoint.duty(), |nvm| {
            for batch in tuples.chunks(64) {
                let bytes: Vec<Vec<u8>> =
                    batch.iter().filter_map(|&(_, tuple)| Some(Patch::load(nvm, tuple)?.encode())).collect();
                next.append(nvm, &bytes.concat());
            }
        });
        next.sync(nvm);
        std::mem::replace(&mut self.checkpoint, next).content.truncate(nvm, 0);
        self.wal.clear(nvm);
        let (tuples, records) =
            (prose::counted(tuples.len() as f64, "tuple"), prose::counted(records as f64, "change"));
        vec![("Checkpoint", format!("It copies {tuples}, so that the log's {records} can go."))]
    }

    fn pages_needed(&self, nvm: &Nvm) -> usize {
        // A replay may split the full nodes of a rebuilt index.
        self.wal.pages_needed() + nvm.heap.bytes[Area::HeapIndex as usize] / PAGE
    }
}
