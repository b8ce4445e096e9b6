//! Joins processes into groups, pair by pair.

use std::collections::BTreeMap;

/// A union-find structure. A group goes by its lowest process id.
#[derive(Default)]
pub struct Groups {
    lower: BTreeMap<u32, u32>,
}

impl Groups {
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.lowest(a), self.lowest(b));
        if a != b {
            self.lower.insert(a.max(b), a.min(b));
        }
    }

    /// Each group keeps the order of `pids`.
    pub fn of(&mut self, pids: impl Iterator<Item = u32>) -> Vec<Vec<u32>> {
        let mut groups: BTreeMap<u32, Vec<u32>> = BTreeMap::new();
        pids.for_each(|pid| groups.entry(self.lowest(pid)).or_default().push(pid));
        groups.into_values().collect()
    }

    fn lowest(&mut self, mut pid: u32) -> u32 {
        while let Some(&lower) = self.lower.get(&pid) {
            // Halving the path keeps later look-ups short.
            let next = self.lower.get(&lower).copied().unwrap_or(lower);
            self.lower.insert(pid, next);
            pid = next;
        }
        pid
    }
}
