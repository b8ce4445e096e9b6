//! A vertex cut, and where its data lies in the shared memory.
//!
//! A vertex has a replica on each socket that holds one of its edges. There the replica has a *source* word if
//! edges leave it, and a *sum* word if edges enter it. The master also has the vertex's rank, the total of its
//! sums, and its *share*: the rank over the out-degree. Each socket's part of each array starts on a new line.

use crate::memory::LINE_WORDS;
use crate::quiescence::LineSet;
use std::ops::Range;

#[derive(Debug, Clone, Copy, Default)]
pub struct Master {
    pub vertex: u32,
    pub out_degree: u32,
    /// A bit for each socket that has a source word of it.
    pub sources: u16,
    /// A bit for each socket that has a sum word of it.
    pub sums: u16,
    /// Where those sums begin in [`Cut::sums_by_master`].
    pub first_sum: u32,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Edge {
    /// The address of its source word, and which word of a line its sum is.
    packed: u32,
    /// What the source word holds where it is a reference. That never changes, and fetching it from the words of
    /// eight sockets would miss the host's own caches.
    pub share_address: u32,
}

impl Edge {
    pub fn new(source_address: u32, share_address: u32, sum: u32) -> Self {
        Self { packed: source_address * LINE_WORDS + sum % LINE_WORDS, share_address }
    }

    pub fn source_address(self) -> u32 {
        self.packed / LINE_WORDS
    }

    pub fn sum_word(self) -> usize {
        (self.packed % LINE_WORDS) as usize
    }
}

/// What one socket holds.
#[derive(Debug, Clone, Default)]
pub struct Part {
    pub masters: Range<u32>,
    pub sums: Range<u32>,
    pub sources: Range<u32>,
    pub edges: Range<u32>,
    /// Masters included.
    pub replicas: u32,
    /// How many sums its masters read.
    pub sums_read: u32,
    /// The lines of other sockets that it reads.
    pub foreign_shares: LineSet,
    pub foreign_sums: LineSet,
}

#[derive(Debug, Default)]
pub struct Cut {
    pub parts: Vec<Part>,
    pub masters: Vec<Master>,
    pub sums_by_master: Vec<u32>,
    /// By sum: the socket of its master, and where its edges end.
    pub sum_owners: Vec<u8>,
    pub edge_ends: Vec<u32>,
    /// In the order of their sums.
    pub edges: Vec<Edge>,
    /// By source.
    pub source_masters: Vec<u32>,
}

impl Cut {
    pub fn share_address(&self, master: u32) -> u32 {
        master
    }

    pub fn rank_address(&self, master: u32) -> u32 {
        self.masters.len() as u32 + master
    }

    pub fn total_address(&self, master: u32) -> u32 {
        2 * self.masters.len() as u32 + master
    }

    pub fn sum_address(&self, sum: u32) -> u32 {
        3 * self.masters.len() as u32 + sum
    }

    pub fn source_address(&self, source: u32) -> u32 {
        self.sum_address(self.edge_ends.len() as u32) + source
    }

    pub fn lines(&self) -> usize {
        (self.source_address(self.source_masters.len() as u32) / LINE_WORDS) as usize
    }

    /// Of shares and sums: those that one socket writes and others read.
    pub fn published_lines(&self) -> usize {
        (self.masters.len() + self.edge_ends.len()) / LINE_WORDS as usize
    }

    pub fn size_bytes(&self) -> usize {
        let words = [&self.sums_by_master, &self.edge_ends, &self.source_masters];
        size_of_val(&self.masters[..])
            + size_of_val(&self.edges[..])
            + words.iter().map(|words| size_of_val(&words[..])).sum::<usize>()
    }
}

/// The sockets that have a bit, in order.
pub fn sockets_in(mut bits: u16) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let next = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        next
    })
}
