//! Where memory lay at one moment: a node's by its use, and a process's by node.

use std::collections::BTreeMap;

/// By node id.
pub type ByNode<T> = BTreeMap<u32, T>;

/// In bytes.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct NodeMemory {
    pub total: Option<f64>,
    pub free: Option<f64>,
    /// The page cache, in which Linux also counts `shmem`.
    pub files: Option<f64>,
    /// tmpfs and shared segments.
    pub shmem: Option<f64>,
    /// The pool of hugetlb pages.
    pub huge_total: Option<f64>,
    pub huge_free: Option<f64>,
}

impl NodeMemory {
    /// By its name in `meminfo`, in any case.
    pub(crate) fn field(&mut self, name: &str) -> Option<&mut Option<f64>> {
        Some(match name.to_ascii_lowercase().as_str() {
            "memtotal" => &mut self.total,
            "memfree" => &mut self.free,
            "filepages" => &mut self.files,
            "shmem" => &mut self.shmem,
            "hugepages_total" => &mut self.huge_total,
            "hugepages_free" => &mut self.huge_free,
            _ => return None,
        })
    }

    /// What Linux can drop when a program needs the room.
    pub fn cache(&self) -> Option<f64> {
        Some((self.files? - self.shmem.unwrap_or(0.0)).max(0.0))
    }
}

/// What one process held.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Holding {
    pub pid: Option<u32>,
    pub name: Option<String>,
    pub bytes: ByNode<u64>,
    pub hugetlb_bytes: u64,
    /// Only `numa_maps` tells these.
    pub kinds: Option<Kinds>,
}

/// A process's memory by the kind of its mappings.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Kinds {
    /// Anonymous memory, which is the process's own.
    pub private: ByNode<u64>,
    /// Large files and segments.
    pub shareable: ByNode<u64>,
    pub libraries: ByNode<u64>,
    /// The part of `shareable` that other processes map now.
    pub shared_bytes: u64,
    /// The size and the policy of the largest mapping.
    pub largest: (u64, String),
    /// The size and the path of the largest file that is on a disk.
    pub largest_file: (u64, String),
}

pub fn total(bytes: &ByNode<u64>) -> u64 {
    bytes.values().fold(0, |sum, &more| sum.saturating_add(more))
}

pub fn add(sum: &mut ByNode<u64>, more: &ByNode<u64>) {
    for (&node, &bytes) in more {
        let own = sum.entry(node).or_default();
        *own = own.saturating_add(bytes);
    }
}
