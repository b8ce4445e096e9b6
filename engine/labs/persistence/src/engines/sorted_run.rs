//! A sorted run in a file: its patches, then their keys and offsets, a Bloom filter, and their count.

use crate::nvm::{Area, Damage, Duty, Nvm};
use crate::structures::file::File;
use crate::structures::patch::Patch;
use crate::structures::{bloom, word_at, words};

const ENTRY_BYTES: usize = 16;

#[derive(Clone)]
pub struct SortedRun {
    pub file: File,
    keys: usize,
}

/// Where a patch lies in the file, and its size.
pub type Place = (usize, usize);

impl SortedRun {
    /// It takes the place of any run with this inode.
    pub fn write(nvm: &mut Nvm, inode: usize, patches: &[Patch]) -> Self {
        let (mut bytes, mut index) = (Vec::new(), Vec::new());
        for patch in patches {
            index.extend([patch.key, (bytes.len() as u64) << 32 | patch.size() as u64]);
            bytes.extend(patch.encode());
        }
        let filter = bloom::build(&patches.iter().map(|patch| patch.key).collect::<Vec<_>>());
        let mut file = File::create(inode, Area::Runs);
        file.append(nvm, &[bytes, words(index), filter, words([patches.len() as u64])].concat());
        file.sync(nvm);
        Self { file, keys: patches.len() }
    }

    pub fn open(nvm: &mut Nvm, inode: usize) -> Result<Option<Self>, Damage> {
        let file = File::open(nvm, inode, Area::Runs)?;
        let Some(last) = file.content.length.checked_sub(8) else { return Ok(None) };
        let keys = word_at(&file.read(nvm, last, 8), 0).min(last as u64 / ENTRY_BYTES as u64) as usize;
        match keys * ENTRY_BYTES + bloom::size(keys) <= last {
            true => Ok(Some(Self { file, keys })),
            false => Err(Damage(Area::Runs)),
        }
    }

    fn filter_at(&self) -> usize {
        self.file.content.length - 8 - bloom::size(self.keys)
    }

    /// The size of its patches, after which the index starts.
    pub fn bytes(&self) -> usize {
        self.filter_at() - self.keys * ENTRY_BYTES
    }

    /// The filter and the index are taken to be mapped, so this needs no call.
    pub fn find(&self, nvm: &mut Nvm, key: u64) -> Option<Place> {
        if !bloom::may_hold(nvm, &self.file.content, self.filter_at(), self.keys, key) {
            return None;
        }
        let (mut low, mut high) = (0, self.keys);
        while low < high {
            let middle = (low + high) / 2;
            let entry = nvm.as_duty(Duty::Index, |nvm| {
                self.file.content.read(nvm, self.bytes() + middle * ENTRY_BYTES, ENTRY_BYTES)
            });
            match word_at(&entry, 0) {
                other if other == key => {
                    return Some(((word_at(&entry, 8) >> 32) as usize, word_at(&entry, 8) as u16 as usize));
                }
                other if other < key => low = middle + 1,
                _ => high = middle,
            }
        }
        None
    }

    pub fn read(&self, nvm: &mut Nvm, key: u64) -> Option<Patch> {
        let (offset, size) = self.find(nvm, key)?;
        Patch::decode(&self.file.read(nvm, offset, size))
    }

    pub fn read_all(&self, nvm: &mut Nvm) -> Vec<Patch> {
        Patch::decode_all(&self.file.read(nvm, 0, self.bytes()))
    }
}
