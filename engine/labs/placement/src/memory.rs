//! Where each page and each copy of it lies, within the finite memory of each node.

use numalab_model::machine::Machine;
use numalab_model::workload::layout::Layout;
use std::rc::Rc;

/// Node indexes; at most 128 are simulated.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct NodeSet(u128);

impl NodeSet {
    pub const ALL: Self = Self(u128::MAX);

    pub fn contains(self, node: usize) -> bool {
        self.0 >> node & 1 == 1
    }

    pub fn insert(&mut self, node: usize) {
        self.0 |= 1 << node;
    }

    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    pub fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let node = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(node)
        })
    }
}

impl FromIterator<usize> for NodeSet {
    fn from_iter<I: IntoIterator<Item = usize>>(nodes: I) -> Self {
        Self(nodes.into_iter().fold(0, |set, node| set | 1 << node))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Home {
    Unallocated,
    /// The page exists, but the trace does not say where.
    Unknown,
    On(u8),
}

#[derive(Debug, Clone)]
pub struct Memory {
    layout: Rc<Layout>,
    homes: Vec<Home>,
    /// Copies besides the page at its home. Empty until the first is made.
    copies: Vec<NodeSet>,
    capacity: Vec<u64>,
    used: Vec<u64>,
    resident: Vec<u64>,
    version: u64,
}

impl Memory {
    pub fn new(machine: &Machine, layout: Rc<Layout>) -> Self {
        Self {
            homes: vec![Home::Unallocated; layout.pages.len()],
            copies: Vec::new(),
            capacity: machine.nodes.iter().map(|node| node.memory_bytes).collect(),
            used: machine.nodes.iter().map(|node| node.reserved_bytes).collect(),
            resident: vec![0; layout.processes.len()],
            version: 0,
            layout,
        }
    }

    pub fn state(&self, page: usize) -> Home {
        self.homes[page]
    }

    pub fn home(&self, page: usize) -> Option<usize> {
        match self.homes[page] {
            Home::On(node) => Some(node.into()),
            _ => None,
        }
    }

    pub fn copies(&self, page: usize) -> NodeSet {
        self.copies.get(page).copied().unwrap_or_default()
    }

    /// The node that serves a request for the page from `node`.
    pub fn server(&self, page: usize, node: usize) -> Option<usize> {
        if self.copies(page).contains(node) { Some(node) } else { self.home(page) }
    }

    pub(crate) fn may_have_copies(&self) -> bool {
        !self.copies.is_empty()
    }

    /// Other programs' memory included.
    pub fn used_bytes(&self, node: usize) -> u64 {
        self.used[node]
    }

    pub fn free_bytes(&self, node: usize) -> u64 {
        self.capacity[node].saturating_sub(self.used[node])
    }

    pub(crate) fn used_share(&self) -> f64 {
        self.used.iter().sum::<u64>() as f64 / self.capacity.iter().sum::<u64>() as f64
    }

    pub fn resident_bytes(&self, process: usize) -> u64 {
        self.resident[process]
    }

    pub fn has_room(&self, node: usize, page: usize) -> bool {
        self.free_bytes(node) >= self.layout.pages[page].bytes()
    }

    /// Grows with every change, so that what is derived from the placement can be cached.
    pub fn version(&self) -> u64 {
        self.version
    }

    /// Allocates, moves or frees a page, dropping its copies. The caller has checked for room.
    pub fn set(&mut self, page: usize, home: Home) {
        let (bytes, process) = (self.layout.pages[page].bytes(), self.layout.region_of(page).process);
        self.drop_copies(page);
        if let Some(node) = self.home(page) {
            self.used[node] -= bytes;
            self.resident[process] -= bytes;
        }
        self.homes[page] = home;
        if let Some(node) = self.home(page) {
            self.used[node] += bytes;
            self.resident[process] += bytes;
        }
    }

    pub(crate) fn add_copy(&mut self, page: usize, node: usize) {
        self.copies.resize(self.homes.len(), NodeSet::default());
        self.copies[page].insert(node);
        self.used[node] += self.layout.pages[page].bytes();
        self.version += 1;
    }

    pub(crate) fn drop_copies(&mut self, page: usize) {
        for node in self.copies.get_mut(page).map(std::mem::take).unwrap_or_default().iter() {
            self.used[node] -= self.layout.pages[page].bytes();
        }
        self.version += 1;
    }

    pub fn size_bytes(&self) -> usize {
        size_of_val(&self.homes[..]) + size_of_val(&self.copies[..])
    }
}
