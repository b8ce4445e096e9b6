//! The file system: pages chained through a table, and one word for a file's first page and length. A sync
//! writes that word last, so a file is whole up to its length. Every call costs processor time.

use super::stream::Stream;
use super::{INODES, word_at};
use crate::nvm::{Address, Area, Damage, Nvm, PAGE, Site};

/// One call moves no more than this.
const CALL_BYTES: usize = 64 << 10;

#[derive(Debug, Clone)]
pub struct File {
    pub inode: usize,
    pub content: Stream,
}

pub fn charge_read(nvm: &mut Nvm, area: Area, bytes: usize) {
    nvm.work(area.duty(), bytes.div_ceil(CALL_BYTES) as f64 * nvm.setting.costs.call_ns);
}

pub fn charge_write(nvm: &mut Nvm, area: Area, bytes: usize) {
    charge_read(nvm, area, bytes);
    nvm.work(area.duty(), bytes as f64 / 1024.0 * nvm.setting.costs.write_kib_ns);
}

pub fn charge_sync(nvm: &mut Nvm, area: Area) {
    nvm.work(area.duty(), nvm.setting.costs.sync_ns);
}

/// Where the file table says which page follows this one.
fn link_of(page: Address) -> Address {
    PAGE + 4 * (page / PAGE)
}

impl File {
    /// Whatever has this inode now is replaced at the first sync.
    pub fn create(inode: usize, area: Area) -> Self {
        Self { inode, content: Stream::new(area) }
    }

    /// Empty if there is no such file.
    pub fn open(nvm: &mut Nvm, inode: usize, area: Area) -> Result<Self, Damage> {
        let (word, mut file) = (nvm.word(INODES + 8 * inode), Self::create(inode, area));
        let (mut page, length) = (word >> 32, word as u32 as usize);
        for _ in 0..length.div_ceil(PAGE) {
            let address = nvm.heap.claim_once(page * PAGE as u64, area, PAGE)?;
            file.content.pages.push(address);
            page = word_at(&[nvm.bytes(link_of(address), 4), vec![0; 4]].concat(), 0);
        }
        file.content.length = length;
        file.content.show(nvm);
        Ok(file)
    }

    fn site(&self) -> Site {
        if self.content.area == Area::Wal { Site::Log } else { Site::Data }
    }

    pub fn append(&mut self, nvm: &mut Nvm, bytes: &[u8]) {
        let (linked, site) = (self.content.pages.len().saturating_sub(1), self.site());
        charge_write(nvm, self.content.area, bytes.len());
        self.content.append(nvm, bytes, Some(site));
        let pairs = || self.content.pages[linked..].windows(2);
        pairs().for_each(|pair| nvm.write(link_of(pair[0]), &((pair[1] / PAGE) as u32).to_le_bytes()));
        pairs().for_each(|pair| nvm.flush(site, link_of(pair[0]), 4));
    }

    pub fn sync(&self, nvm: &mut Nvm) {
        charge_sync(nvm, self.content.area);
        nvm.why = "A sync first waits for the file's bytes.";
        nvm.fence(self.site());
        nvm.why = "Then it writes the file's new length, which makes those bytes count.";
        let first = self.content.pages.first().map_or(0, |page| page / PAGE);
        nvm.publish(Site::Commit, INODES + 8 * self.inode, (first as u64) << 32 | self.content.length as u64);
    }

    pub fn read(&self, nvm: &mut Nvm, offset: usize, length: usize) -> Vec<u8> {
        charge_read(nvm, self.content.area, length.min(self.content.length));
        self.content.read(nvm, offset, length)
    }

    /// Leaves it empty.
    pub fn clear(&mut self, nvm: &mut Nvm) {
        charge_sync(nvm, self.content.area);
        nvm.publish(Site::Commit, INODES + 8 * self.inode, 0);
        self.content.truncate(nvm, 0);
    }
}
