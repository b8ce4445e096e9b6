//! The pieces of a `perf.data`, for whatever writes one.

use crate::machine::cpu_list;
use crate::machine::topology::TopologyNode;

pub const COMM: u32 = 3;
pub const SAMPLE: u32 = 9;
pub const MMAP2: u32 = 10;
pub const FINISHED_ROUND: u32 = 68;
pub const USER: u32 = 2;

/// perf has no place for distances, so their rows follow this in the free text that describes the CPU.
pub const DISTANCES_MARK: &str = "node distances:";

pub fn pair(low: u32, high: u32) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

pub fn words(words: &[u64]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

pub fn padded(text: &str) -> Vec<u8> {
    let mut bytes = Vec::from(&text.as_bytes()[..text.len().min(4000)]);
    bytes.resize((bytes.len() + 1).next_multiple_of(8), 0);
    bytes
}

pub fn counted(count: usize, items: impl IntoIterator<Item = Vec<u8>>) -> Vec<u8> {
    (count as u32).to_le_bytes().into_iter().chain(items.into_iter().flatten()).collect()
}

pub fn string(text: &str) -> Vec<u8> {
    counted(padded(text).len(), [padded(text)])
}

pub fn record(kind: u32, body: &[u8]) -> Vec<u8> {
    [&words(&[pair(kind, USER | (body.len() as u32 + 8) << 16)]), body].concat()
}

pub fn strings(texts: &[String]) -> Vec<u8> {
    counted(texts.len(), texts.iter().map(|text| string(text)))
}

pub fn nodes_section(nodes: &[TopologyNode]) -> Vec<u8> {
    let described = nodes.iter().map(|node| {
        let kib = [node.memory_bytes, node.free_bytes].map(|bytes| bytes.unwrap_or(0) >> 10);
        let cpus = cpu_list::format(node.cpus.as_deref().unwrap_or_default());
        [node.id.to_le_bytes().into(), words(&kib), string(&cpus)].concat()
    });
    counted(nodes.len(), described)
}

/// `blocks` has each node's id, and the numbers of its blocks of physical memory.
pub fn blocks_section(block_bytes: u64, blocks: &[(u32, Vec<u64>)]) -> Vec<u8> {
    let mut section = vec![1, block_bytes, blocks.len() as u64];
    for (id, own) in blocks {
        let bits = (own.iter().max().unwrap_or(&0) + 1).next_multiple_of(64);
        let mut bitmap = vec![0; bits as usize / 64];
        own.iter().for_each(|block| bitmap[*block as usize / 64] |= 1 << (block % 64));
        section.extend([u64::from(*id), bits, bits].into_iter().chain(bitmap));
    }
    words(&section)
}
