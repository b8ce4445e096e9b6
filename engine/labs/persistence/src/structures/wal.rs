//! A write-ahead log: records gather in a buffer, and go to a file when a group of transactions commits.

use super::file::File;
use super::patch::Patch;
use super::stream::Stream;
use crate::nvm::{Area, Damage, Nvm, PAGE};

pub const INODE: usize = 0;

/// A record is two patches: a change, and what undoes it. If the second has no key, there was nothing before.
#[derive(Debug, Clone)]
pub struct Wal {
    buffer: Stream,
    /// How much of the buffer belongs to committed transactions.
    committed: usize,
    file: File,
    /// Since the file was last cleared.
    pub records: usize,
    deletions: usize,
}

impl Wal {
    /// With the changes that it holds, oldest first.
    pub fn open(nvm: &mut Nvm) -> Result<(Self, Vec<Patch>), Damage> {
        let file = File::open(nvm, INODE, Area::Wal)?;
        let patches = Patch::decode_whole(&file.read(nvm, 0, usize::MAX), Area::Wal)?;
        let changes: Vec<Patch> = patches.into_iter().step_by(2).collect();
        let (records, deletions) =
            (changes.len(), changes.iter().filter(|change| change.is_deletion()).count());
        Ok((Self { buffer: Stream::new(Area::LogBuffer), committed: 0, file, records, deletions }, changes))
    }

    pub fn record(&mut self, nvm: &mut Nvm, change: &Patch, before: Option<&Patch>) {
        nvm.why = "The log gets the new value, to redo the change, and the old one, to undo it.";
        let record = [change.encode(), before.unwrap_or(&Patch::deletion(0)).encode()].concat();
        self.buffer.append(nvm, &record, None);
        self.records += 1;
        self.deletions += usize::from(change.is_deletion());
    }

    pub fn commit(&mut self) {
        self.committed = self.buffer.length;
    }

    /// Drops the open transaction's records. Returns each one's key and what it replaced, newest first.
    pub fn abort(&mut self, nvm: &mut Nvm) -> Vec<(u64, Option<Patch>)> {
        let patches = Patch::decode_all(&self.buffer.read(nvm, self.committed, usize::MAX));
        self.buffer.truncate(nvm, self.committed);
        self.records -= patches.len() / 2;
        patches
            .rchunks(2)
            .map(|pair| (pair[0].key, Some(pair[1].clone()).filter(|before| before.key != 0)))
            .collect()
    }

    /// Between transactions.
    pub fn sync(&mut self, nvm: &mut Nvm) {
        nvm.why = "The file system copies the buffer to the end of the log's file.";
        let bytes = self.buffer.read(nvm, 0, self.committed);
        self.file.append(nvm, &bytes);
        self.file.sync(nvm);
        self.committed = 0;
        self.buffer.truncate(nvm, 0);
    }

    pub fn clear(&mut self, nvm: &mut Nvm) {
        nvm.why = "All that the log holds is now durable elsewhere, so it is emptied.";
        self.file.clear(nvm);
        (self.records, self.deletions) = (0, 0);
    }

    /// To sync the buffer, and to hold the tuples that a replay brings back before it deletes them again.
    pub fn pages_needed(&self) -> usize {
        self.buffer.length / PAGE + self.deletions
    }
}
