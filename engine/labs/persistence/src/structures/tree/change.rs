//! Changing a tree: in place where that is safe, and otherwise by copying nodes upwards until it is.

use super::node::{self, HEADER, Node};
use super::{Mode, Tree};
use crate::nvm::{Address, Nvm, Site};
use crate::structures::{word_at, words};

/// What becomes of a node: `removed` entries make way for these.
struct Splice {
    at: Position,
    removed: usize,
    entries: Vec<u8>,
}

enum Position {
    /// In a leaf, where the key is or belongs.
    Key(u64),
    Index(usize),
}

impl Tree {
    pub fn put(&mut self, nvm: &mut Nvm, key: u64, value: &[u8]) {
        let (path, found) = self.descend(nvm, key);
        let (leaf, index) = path[path.len() - 1];
        if found && self.may_set_value(leaf) {
            return self.set_value(nvm, self.shape.entry(leaf, 0, index) + 8, value);
        }
        let entries = [&key.to_le_bytes(), value].concat();
        if matches!(self.mode, Mode::Durable(_)) && index < self.shape.capacity(0) {
            nvm.write_and_flush(Site::Index, self.shape.entry(leaf, 0, index), &entries);
            nvm.fence(Site::Index);
            let header = node::with_one_more(nvm.word(leaf));
            return nvm.publish(Site::Index, leaf, header);
        }
        self.change(nvm, path, Splice { at: Position::Key(key), removed: found.into(), entries });
    }

    pub fn remove(&mut self, nvm: &mut Nvm, key: u64) {
        if let (path, true) = self.descend(nvm, key) {
            self.change(nvm, path, Splice { at: Position::Key(key), removed: 1, entries: Vec::new() });
        }
    }

    /// In a tree whose values are addresses.
    pub fn point(&mut self, nvm: &mut Nvm, key: u64, to: Option<Address>) {
        match to {
            Some(address) => self.put(nvm, key, &(address as u64).to_le_bytes()),
            None => self.remove(nvm, key),
        }
    }

    fn may_overwrite(&self, node: Address) -> bool {
        self.mode == Mode::Volatile || self.fresh.contains(&node)
    }

    /// A durable tree's values are single words, which cannot tear.
    fn may_set_value(&self, node: Address) -> bool {
        matches!(self.mode, Mode::Durable(_)) || self.may_overwrite(node)
    }

    fn set_value(&self, nvm: &mut Nvm, address: Address, value: &[u8]) {
        nvm.write(address, value);
        if let Mode::Durable(_) = self.mode {
            nvm.flush(Site::Index, address, value.len());
            nvm.fence(Site::Index);
        }
    }

    fn change(&mut self, nvm: &mut Nvm, mut path: Vec<(Address, usize)>, mut splice: Splice) {
        let mut replaced = Vec::new();
        while let Some((address, _)) = path.pop() {
            let (level, parts) = self.rewrite(nvm, address, splice);
            if !self.may_overwrite(address) {
                replaced.push(address);
            }
            let Some(&(parent, index)) = path.last() else {
                self.set_root(nvm, level, &parts);
                break;
            };
            let entry = self.shape.entry(parent, level + 1, index);
            match parts[..] {
                [(_, only)] if only == address => break,
                [(_, only)] if self.may_set_value(parent) => {
                    self.swing(nvm, entry + 8, only);
                    break;
                }
                _ => {
                    // The first part keeps the key that led to it, unless smaller ones have come.
                    let first_key = nvm.word(entry).min(if parts.len() > 1 { parts[0].0 } else { u64::MAX });
                    let rest = parts[1..].iter().flat_map(|&(key, node)| [key, node as u64]);
                    splice = Splice {
                        at: Position::Index(index),
                        removed: 1,
                        entries: words([first_key, parts[0].1 as u64].into_iter().chain(rest)),
                    };
                }
            }
        }
        match self.mode {
            Mode::Shadow(_) => self.retired.extend(replaced),
            _ => replaced.into_iter().for_each(|node| nvm.heap.release(node)),
        }
    }

    /// Returns the node's level, and the first key and the address of each of the one or two nodes that it becomes.
    fn rewrite(
        &mut self,
        nvm: &mut Nvm,
        address: Address,
        Splice { at, removed, entries }: Splice,
    ) -> (u8, Vec<(u64, Address)>) {
        let mut node = Node::load(nvm, &self.shape, address);
        let (size, capacity) = (self.shape.entry_bytes(node.level), self.shape.capacity(node.level));
        let index = match at {
            Position::Key(key) => {
                node.entries.chunks(size).take_while(|entry| word_at(entry, 0) < key).count()
            }
            Position::Index(index) => index,
        };
        let is_at_end = (index + removed) * size == node.entries.len();
        node.entries.splice(index * size..(index + removed) * size, entries);
        // Keys that come in order leave full nodes behind them.
        let kept = if is_at_end { capacity } else { capacity.div_ceil(2) };
        let right = (node.count(&self.shape) > capacity)
            .then(|| Node { level: node.level, entries: node.entries.split_off(kept * size) });
        let mut parts = vec![(node.first_key(), address)];
        if !self.may_overwrite(address) {
            parts[0].1 = self.add_node(nvm, &node);
        } else {
            if let Some(tail) = node.entries.get(index * size..).filter(|tail| !tail.is_empty()) {
                nvm.write(address + HEADER + index * size, tail);
            }
            nvm.write(address, &node.header(&self.shape));
        }
        parts.extend(right.map(|right| (right.first_key(), self.add_node(nvm, &right))));
        (node.level, parts)
    }

    fn add_node(&mut self, nvm: &mut Nvm, node: &Node) -> Address {
        let areas = if let Mode::Shadow(areas) = self.mode { areas } else { self.shape.areas };
        let (address, bytes) = (
            nvm.allocate(areas[usize::from(node.level > 0)], self.shape.node_bytes),
            node.encode(&self.shape),
        );
        nvm.write(address, &bytes);
        match self.mode {
            Mode::Volatile => {}
            Mode::Durable(_) => nvm.flush(Site::Index, address, bytes.len()),
            Mode::Shadow(_) => drop(self.fresh.insert(address)),
        }
        address
    }

    fn set_root(&mut self, nvm: &mut Nvm, level: u8, parts: &[(u64, Address)]) {
        self.root = match parts {
            [(_, only)] => *only,
            _ => {
                let entries = words(parts.iter().flat_map(|&(key, node)| [key, node as u64]));
                self.add_node(nvm, &Node { level: level + 1, entries })
            }
        };
        if let Mode::Durable(anchor) = self.mode {
            self.swing(nvm, anchor, self.root);
        }
    }

    /// The new nodes must be durable before the pointer to them can be.
    fn swing(&self, nvm: &mut Nvm, pointer: Address, to: Address) {
        if let Mode::Durable(_) = self.mode {
            nvm.fence(Site::Index);
        }
        self.set_value(nvm, pointer, &(to as u64).to_le_bytes());
    }
}
