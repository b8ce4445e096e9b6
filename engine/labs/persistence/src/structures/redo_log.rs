//! A redo log of whole cache lines, called blocks. It is a chain of groups. A group has up to seven blocks, and
//! one line of metadata: a link to the next group, and a tag for each block.

use super::{REDO_HEAD, word_at, words};
use crate::nvm::{Address, Area, Damage, LINE, Nvm, PAGE, Site, Watch};

pub const MOST_TAGS: usize = 7;
/// Where a group's metadata lies.
pub const METADATA: usize = MOST_TAGS * LINE;
pub const GROUP_BYTES: usize = METADATA + LINE;
/// The numbers of transactions wrap. Only neighbours in the log need to differ.
const NUMBERS: usize = 1 << 14;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Record {
    /// The new bytes of the line with this number.
    Block {
        home: usize,
    },
    /// Blocks that are not in the log, because the transaction `later` places on has overwritten them.
    Overwritten {
        later: usize,
        blocks: usize,
    },
    Commit,
}

/// One word of metadata.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Tag {
    pub transaction: usize,
    /// Without a commit record, a transaction's last tag says how many blocks it has changed. Otherwise 0.
    pub total: usize,
    pub record: Record,
}

impl Tag {
    fn encode(&self) -> u64 {
        let (kind, rest) = match self.record {
            Record::Block { home } => (1, home),
            Record::Overwritten { later, blocks } => (2, later << 16 | blocks),
            Record::Commit => (3, 0),
        };
        kind << 62 | ((self.transaction % NUMBERS) as u64) << 48 | (self.total as u64) << 32 | rest as u64
    }

    fn decode(word: u64) -> Option<Self> {
        let rest = word as u32 as usize;
        let record = match word >> 62 {
            0 => return None,
            1 => Record::Block { home: rest },
            2 => Record::Overwritten { later: rest >> 16, blocks: rest & 0xffff },
            _ => Record::Commit,
        };
        Some(Self {
            transaction: (word >> 48) as usize % NUMBERS,
            total: ((word >> 32) as u16).into(),
            record,
        })
    }

    pub fn home(&self) -> Option<usize> {
        if let Record::Block { home } = self.record { Some(home) } else { None }
    }
}

/// The log's head, and the first word of each group's metadata.
#[derive(Debug, Clone, Copy)]
pub struct Link {
    /// It grows whenever the log is emptied, which tells a group from what an older log has left in its place.
    pub generation: u32,
    pub group: Address,
}

impl Link {
    pub fn decode(word: u64) -> Self {
        Self { generation: (word >> 32) as u32, group: word as u32 as Address }
    }

    fn encode(self) -> u64 {
        u64::from(self.generation) << 32 | self.group as u64
    }
}

/// The link and the tags of a line of metadata, if it belongs to this generation.
pub fn decode_metadata(bytes: &[u8], generation: u32) -> Option<(Link, Vec<Tag>)> {
    let link = Some(Link::decode(word_at(bytes, 0))).filter(|link| link.generation == generation)?;
    Some((link, (1..=MOST_TAGS).map_while(|index| Tag::decode(word_at(bytes, 8 * index))).collect()))
}

/// How many of the tags recovery redoes: those of the longest row of complete transactions, from the first on, that
/// needs no block of a transaction beyond it.
pub fn redone(tags: &[Tag]) -> usize {
    let (mut kept, mut end, mut last_needed) = (0, 0, 0);
    for (index, own) in tags.chunk_by(|a, b| a.transaction == b.transaction).enumerate() {
        let mut found = 0;
        for tag in own {
            match tag.record {
                Record::Block { .. } => found += 1,
                Record::Overwritten { later, blocks } => {
                    (found, last_needed) = (found + blocks, last_needed.max(index + later))
                }
                Record::Commit => {}
            }
        }
        if !own.last().is_some_and(|last| last.record == Record::Commit || last.total == found) {
            break;
        }
        end += own.len();
        if last_needed <= index {
            kept = end;
        }
    }
    kept
}

/// What recovery reads from a log.
#[derive(Default)]
pub struct Contents {
    pub tags: Vec<Tag>,
    /// Where the bytes of each block lie, in the order of their tags.
    pub blocks: Vec<Address>,
}

#[derive(Debug, Clone, Default)]
pub struct RedoLog {
    generation: u32,
    /// The last is still empty. The one before it links to it already.
    groups: Vec<Address>,
    transactions: usize,
}

impl RedoLog {
    /// After a crash: follows the chain up to the first group whose metadata has not arrived.
    pub fn open(nvm: &mut Nvm) -> Result<(Self, Contents), Damage> {
        let mut link = Link::decode(nvm.word(REDO_HEAD));
        let (mut log, mut contents) =
            (Self { generation: link.generation, ..Self::default() }, Contents::default());
        loop {
            let group = nvm.heap.claim_once(link.group as u64, Area::Redo, GROUP_BYTES)?;
            log.groups.push(group);
            let Some((next, tags)) = decode_metadata(&nvm.bytes(group + METADATA, LINE), log.generation)
            else {
                log.show(nvm);
                return Ok((log, contents));
            };
            contents
                .blocks
                .extend((0..tags.iter().filter_map(Tag::home).count()).map(|at| group + at * LINE));
            contents.tags.extend(tags);
            link = next;
        }
    }

    pub fn written_groups(&self) -> usize {
        self.groups.len().saturating_sub(1)
    }

    /// The tags of the next transaction, with no total.
    pub fn tags(&mut self, records: impl IntoIterator<Item = Record>) -> Vec<Tag> {
        self.transactions += 1;
        records.into_iter().map(|record| Tag { transaction: self.transactions, total: 0, record }).collect()
    }

    /// Stores and flushes one group, with the blocks as the CPU sees them. `site` is what the metadata is for:
    /// if it can commit a transaction, it must not arrive before its blocks.
    pub fn append(&mut self, nvm: &mut Nvm, tags: &[Tag], site: Site, why: &'static str) {
        let group = self.groups[self.written_groups()];
        let next = self.add_group(nvm);
        let blocks: Vec<u8> =
            tags.iter().filter_map(Tag::home).flat_map(|home| nvm.memory.bytes(home * LINE, LINE)).collect();
        if !blocks.is_empty() {
            nvm.why = "The log gets a copy of each changed line, called a block, so that recovery can redo the change.";
            nvm.write_and_flush(Site::Log, group, &blocks);
            if site == Site::Commit {
                nvm.why = "The memory controller keeps this order by itself, so the CPU does not wait.";
                nvm.keep_order(Site::Log, group, blocks.len());
            }
        }
        let mut metadata = words([next.encode()].into_iter().chain(tags.iter().map(Tag::encode)));
        metadata.resize(LINE, 0);
        nvm.why = why;
        nvm.write_and_flush(site, group + METADATA, &metadata);
    }

    /// Starts a new generation, with no group written.
    pub fn clear(&mut self, nvm: &mut Nvm) {
        let old = std::mem::take(&mut self.groups);
        self.generation = self.generation.wrapping_add(1);
        let head = self.add_group(nvm);
        nvm.why = "The table on the device now has all that the log holds, so the log is emptied.";
        nvm.publish(Site::Commit, REDO_HEAD, head.encode());
        old.into_iter().for_each(|group| nvm.heap.release(group));
    }

    /// Hardware takes the log's space, so no time goes to the allocator.
    fn add_group(&mut self, nvm: &mut Nvm) -> Link {
        let group = nvm.reserve(Area::Redo, GROUP_BYTES);
        self.groups.push(group);
        self.show(nvm);
        Link { generation: self.generation, group }
    }

    /// Lets a picture of the device show it as one thing.
    fn show(&self, nvm: &mut Nvm) {
        if nvm.watch == Watch::EveryStep {
            nvm.heap
                .streams
                .insert(self.groups[0], (self.groups.clone(), self.written_groups() * GROUP_BYTES));
        }
    }
}

/// At worst, each tag has a group to itself.
pub fn pages_for(tags: usize) -> usize {
    tags * GROUP_BYTES / PAGE
}
