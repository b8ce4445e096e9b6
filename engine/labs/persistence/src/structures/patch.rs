//! Tuples of ten fields of 100 bytes, and changes to them.

use super::{word_at, words};
use crate::nvm::{Address, Area, Damage, Nvm};

pub const FIELDS: usize = 10;
pub const FIELD_BYTES: usize = 100;
pub const TUPLE_BYTES: usize = FIELDS * FIELD_BYTES;
/// The key, and which fields follow.
pub const HEADER_BYTES: usize = 16;
const ALL: u64 = (1 << FIELDS) - 1;
/// Tells a header from whatever else memory may hold.
const MARK: u64 = 0x7061_7463_6800_0000;

/// Some fields of a tuple. With all of them it is the tuple, and with none its deletion.
#[derive(Debug, Clone, PartialEq)]
pub struct Patch {
    pub key: u64,
    mask: u64,
    fields: Vec<u8>,
}

impl Patch {
    pub fn tuple(key: u64, fields: Vec<u8>) -> Self {
        Self { key, mask: ALL, fields }
    }

    pub fn field(key: u64, field: usize, value: Vec<u8>) -> Self {
        Self { key, mask: 1 << field, fields: value }
    }

    pub fn deletion(key: u64) -> Self {
        Self { key, mask: 0, fields: Vec::new() }
    }

    pub fn is_tuple(&self) -> bool {
        self.mask == ALL
    }

    pub fn is_deletion(&self) -> bool {
        self.mask == 0
    }

    /// Nothing older matters.
    pub fn is_final(&self) -> bool {
        self.is_tuple() || self.is_deletion()
    }

    pub fn values(&self) -> &[u8] {
        &self.fields
    }

    pub fn fields(&self) -> impl Iterator<Item = (usize, &[u8])> {
        (0..FIELDS).filter(|field| self.mask >> field & 1 == 1).zip(self.fields.chunks(FIELD_BYTES))
    }

    /// What holds if this comes after `older`.
    pub fn over(self, older: Option<Self>) -> Self {
        let Some(older) = older.filter(|_| !self.is_final()) else { return self };
        let mut all: [&[u8]; FIELDS] = [&[]; FIELDS];
        older.fields().chain(self.fields()).for_each(|(field, value)| all[field] = value);
        Self { key: self.key, mask: self.mask | older.mask, fields: all.concat() }
    }

    pub fn size(&self) -> usize {
        HEADER_BYTES + self.fields.len()
    }

    pub fn encode(&self) -> Vec<u8> {
        [&words([self.key, MARK | self.mask])[..], &self.fields].concat()
    }

    /// The size of the patch whose header has this second word.
    pub fn size_from(word: u64) -> Option<usize> {
        (word & !ALL == MARK).then(|| HEADER_BYTES + (word & ALL).count_ones() as usize * FIELD_BYTES)
    }

    pub fn decode(bytes: &[u8]) -> Option<Self> {
        let fields = bytes.get(HEADER_BYTES..Self::size_from(word_at(bytes, 8))?)?.to_vec();
        Some(Self { key: word_at(bytes, 0), mask: word_at(bytes, 8) & ALL, fields })
    }

    /// Those that lie one after the other, up to the first thing that is none.
    pub fn decode_all(mut bytes: &[u8]) -> Vec<Self> {
        let next = || Self::decode(bytes).inspect(|patch| bytes = &bytes[patch.size()..]);
        std::iter::from_fn(next).collect()
    }

    /// All of `bytes` must be patches.
    pub fn decode_whole(bytes: &[u8], area: Area) -> Result<Vec<Self>, Damage> {
        let all = Self::decode_all(bytes);
        (all.iter().map(Self::size).sum::<usize>() == bytes.len()).then_some(all).ok_or(Damage(area))
    }

    /// Its header comes with the first line, so this is one sequential read.
    pub fn load(nvm: &mut Nvm, address: Address) -> Option<Self> {
        let size = Self::size_from(nvm.memory.word(address + 8))?;
        Self::decode(&nvm.bytes(address, size))
    }

    /// Claims the patch that a surviving pointer names, and returns its size.
    pub fn claim(nvm: &mut Nvm, word: u64, area: Area) -> Result<usize, Damage> {
        let address = u32::try_from(word).ok().filter(|address| *address < 1 << 31).ok_or(Damage(area))?;
        let size = Self::size_from(nvm.memory.word(address as usize + 8)).ok_or(Damage(area))?;
        nvm.heap.claim(word, area, size).map(|_| size)
    }

    /// Where a field lies in a stored tuple.
    pub fn offset_of(field: usize) -> usize {
        HEADER_BYTES + field * FIELD_BYTES
    }
}
