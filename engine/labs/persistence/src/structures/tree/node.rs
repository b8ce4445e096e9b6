//! A node of a B+tree as it lies on the device: a header, then keys in order, each with its value. A durable
//! leaf may end in a tail of keys that were appended out of order.

use crate::nvm::{Address, Area, Nvm};
use crate::structures::word_at;
use numalab_base::Order;

pub const HEADER: usize = 8;
const MARK: u64 = 0x6e6f_6465 << 32;

#[derive(Debug, Clone, Copy)]
pub struct Shape {
    pub node_bytes: usize,
    /// In a leaf. A branch's values are addresses.
    pub value_bytes: usize,
    /// Of leaves and of branches.
    pub areas: [Area; 2],
}

impl Shape {
    pub fn entry_bytes(&self, level: u8) -> usize {
        8 + if level == 0 { self.value_bytes } else { 8 }
    }

    pub fn capacity(&self, level: u8) -> usize {
        (self.node_bytes - HEADER) / self.entry_bytes(level)
    }

    /// Where an entry's key lies. Its value follows.
    pub fn entry(&self, node: Address, level: u8, index: usize) -> Address {
        node + HEADER + index * self.entry_bytes(level)
    }

    /// The level and the number of entries, if the word is a header.
    pub fn header(&self, word: u64) -> Option<(u8, usize)> {
        let (level, count) = ((word >> 16) as u8, usize::from(word as u16));
        (word >> 32 == MARK >> 32
            && tail(word) <= count
            && count <= self.capacity(level)
            && (level == 0 || count > 0))
            .then_some((level, count))
    }
}

/// How many of a node's entries are out of order.
pub fn tail(header: u64) -> usize {
    usize::from((header >> 24) as u8)
}

/// The header once another entry has joined the tail.
pub fn with_one_more(header: u64) -> u64 {
    header + 1 + (1 << 24)
}

/// A copy to work on, in order.
#[derive(Debug, Clone)]
pub struct Node {
    pub level: u8,
    pub entries: Vec<u8>,
}

impl Node {
    pub fn load(nvm: &mut Nvm, shape: &Shape, address: Address) -> Self {
        let header = nvm.memory.word(address);
        let (level, count) = shape.header(header).unwrap_or_default();
        let mut entries = nvm.bytes(address, HEADER + count * shape.entry_bytes(level)).split_off(HEADER);
        if tail(header) > 0 {
            let mut each: Vec<&[u8]> = entries.chunks(shape.entry_bytes(level)).collect();
            each.order_by_key(|entry| word_at(entry, 0));
            entries = each.concat();
        }
        Self { level, entries }
    }

    pub fn count(&self, shape: &Shape) -> usize {
        self.entries.len() / shape.entry_bytes(self.level)
    }

    pub fn header(&self, shape: &Shape) -> [u8; HEADER] {
        (MARK | u64::from(self.level) << 16 | self.count(shape) as u64).to_le_bytes()
    }

    pub fn encode(&self, shape: &Shape) -> Vec<u8> {
        [&self.header(shape)[..], &self.entries].concat()
    }

    pub fn first_key(&self) -> u64 {
        word_at(&self.entries, 0)
    }
}
