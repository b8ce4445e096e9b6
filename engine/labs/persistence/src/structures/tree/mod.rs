//! One B+tree for all engines. They differ in when a node may be overwritten. Nodes are split, never merged.

mod change;
mod node;

pub use node::Shape;

use super::words;
use crate::nvm::{Address, Area, Damage, Nvm, Site};
use node::Node;
use std::collections::BTreeSet;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Mode {
    /// Changed in place, and lost in a crash.
    Volatile,
    /// Whole after any crash: a leaf is appended to, or else copied, and one durable word makes that count.
    /// The word at this address names the root.
    Durable(Address),
    /// Committed nodes are never changed. Their copies go to these areas.
    Shadow([Area; 2]),
}

#[derive(Debug, Clone)]
pub struct Tree {
    pub shape: Shape,
    mode: Mode,
    pub root: Address,
    /// Of a shadowed tree: the copies made since it was last sealed, and the nodes that they replace.
    pub fresh: BTreeSet<Address>,
    pub retired: Vec<Address>,
}

/// A key, and where its value lies.
pub type Entry = (u64, Address);

impl Tree {
    pub fn at(root: Address, shape: Shape, mode: Mode) -> Self {
        Self { shape, mode, root, fresh: BTreeSet::new(), retired: Vec::new() }
    }

    /// From keys and values in order, with full nodes. Its nodes are flushed if it is to last, but not fenced.
    pub fn build(nvm: &mut Nvm, shape: Shape, mode: Mode, entries: &[u8]) -> Self {
        let (mut level, mut entries) = (0, entries.to_vec());
        loop {
            let full = shape.capacity(level) * shape.entry_bytes(level);
            let mut parents = Vec::new();
            for part in entries.chunks(full).chain(entries.is_empty().then_some(&[][..])) {
                let (node, area) =
                    (Node { level, entries: part.to_vec() }, shape.areas[usize::from(level > 0)]);
                let (address, bytes) = (nvm.allocate(area, shape.node_bytes), node.encode(&shape));
                nvm.write(address, &bytes);
                if mode != Mode::Volatile {
                    nvm.flush(Site::Index, address, bytes.len());
                }
                parents.extend([node.first_key(), address as u64]);
            }
            if let [_, root] = parents[..] {
                return Self::at(root as usize, shape, mode);
            }
            (level, entries) = (level + 1, words(parents));
        }
    }

    /// After a crash: checks and claims its nodes, which is not timed, and lists its entries.
    pub fn claim(nvm: &mut Nvm, root: u64, shape: Shape, mode: Mode) -> Result<(Self, Vec<Entry>), Damage> {
        let (mut entries, mut nodes) = (Vec::new(), vec![(root, None)]);
        while let Some((word, expected)) = nodes.pop() {
            let header = (word < 1 << 31).then(|| shape.header(nvm.memory.word(word as usize))).flatten();
            let (level, count) = header
                .filter(|(level, _)| expected.is_none_or(|expected| expected == *level))
                .ok_or(Damage(shape.areas[0]))?;
            let node = nvm.heap.claim_once(word, shape.areas[usize::from(level > 0)], shape.node_bytes)?;
            let own = (0..count).map(|index| shape.entry(node, level, index));
            match level {
                0 => entries.extend(own.map(|entry| (nvm.memory.word(entry), entry + 8))),
                _ => nodes.extend(own.rev().map(|entry| (nvm.memory.word(entry + 8), Some(level - 1)))),
            }
        }
        Ok((Self::at(root as usize, shape, mode), entries))
    }

    /// From the root down, each node and the entry that leads on; in the leaf, where the key is, or else its end.
    fn descend(&self, nvm: &mut Nvm, key: u64) -> (Vec<(Address, usize)>, bool) {
        let (mut path, mut node) = (Vec::new(), self.root);
        loop {
            let header = nvm.word(node);
            let (level, count) = self.shape.header(header).unwrap_or_default();
            let sorted = count.saturating_sub(node::tail(header));
            let (mut low, mut high, mut found) = (0, sorted, false);
            while low < high && !found {
                let middle = (low + high) / 2;
                let other = nvm.word(self.shape.entry(node, level, middle));
                (low, high, found) =
                    if other <= key { (middle + 1, high, other == key) } else { (low, middle, false) };
            }
            if level == 0 {
                let in_tail =
                    || (sorted..count).find(|&index| nvm.word(self.shape.entry(node, 0, index)) == key);
                let index = found.then(|| low - 1).or_else(in_tail);
                path.push((node, index.unwrap_or(count)));
                return (path, index.is_some());
            }
            path.push((node, low.saturating_sub(1)));
            node = nvm.word(self.shape.entry(node, level, low.saturating_sub(1)) + 8) as usize;
        }
    }

    /// Where the key's value lies.
    pub fn find(&self, nvm: &mut Nvm, key: u64) -> Option<Address> {
        let (path, found) = self.descend(nvm, key);
        path.last().filter(|_| found).map(|&(leaf, index)| self.shape.entry(leaf, 0, index) + 8)
    }

    /// In a tree whose values are addresses.
    pub fn pointer(&self, nvm: &mut Nvm, key: u64) -> Option<Address> {
        self.find(nvm, key).map(|value| nvm.word(value) as usize)
    }

    /// Of such a tree: its nodes, and its keys in order with what they point to.
    pub fn scan(&self, nvm: &mut Nvm) -> (Vec<Address>, Vec<(u64, Address)>) {
        let (mut seen, mut pointers, mut nodes) = (Vec::new(), Vec::new(), vec![self.root]);
        while let Some(address) = nodes.pop() {
            let node = Node::load(nvm, &self.shape, address);
            let pairs = node
                .entries
                .chunks(16)
                .map(|entry| (super::word_at(entry, 0), super::word_at(entry, 8) as usize));
            match node.level {
                0 => pointers.extend(pairs),
                _ => nodes.extend(pairs.rev().map(|(_, child)| child)),
            }
            seen.push(address);
        }
        (seen, pointers)
    }

    /// Hands each fresh node, children first, to `keep`, which makes it last and says where it then lies.
    pub fn seal(&mut self, nvm: &mut Nvm, keep: &impl Fn(&mut Nvm, Address, &[u8], Area) -> Address) {
        self.root = self.seal_from(nvm, self.root, keep);
        self.fresh.clear();
    }

    fn seal_from(
        &self,
        nvm: &mut Nvm,
        address: Address,
        keep: &impl Fn(&mut Nvm, Address, &[u8], Area) -> Address,
    ) -> Address {
        if !self.fresh.contains(&address) {
            return address;
        }
        let mut node = Node::load(nvm, &self.shape, address);
        for entry in node.entries.chunks_mut(16).filter(|_| node.level > 0) {
            let child = self.seal_from(nvm, super::word_at(entry, 8) as usize, keep);
            entry[8..].copy_from_slice(&(child as u64).to_le_bytes());
        }
        keep(nvm, address, &node.encode(&self.shape), self.shape.areas[usize::from(node.level > 0)])
    }
}
