//! What processes did to their address spaces and names, replayed in time order beside the samples.

use super::{Mapping, Sample, Segment};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Areas copied for forked children, in all. Beyond it a child's inherited mappings are unknown, so
/// that many forks of a process with many mappings cannot exhaust memory.
const COPIED_AREAS: usize = 4 << 20;

/// Changes with their times, in any order.
pub type History = Vec<(u64, Change)>;

pub enum Change {
    /// Replaces whatever lay in its range, as `mmap` and `mprotect` do.
    Map {
        pid: u32,
        mapping: Rc<Mapping>,
    },
    Fork {
        pid: u32,
        tid: u32,
        parent_pid: u32,
        parent_tid: u32,
        inherits_mappings: bool,
    },
    Name {
        pid: u32,
        tid: u32,
        name: Rc<str>,
        exec: bool,
    },
}

/// What is left of a mapping after later ones took parts of it.
#[derive(Clone)]
struct Area {
    end: u64,
    origin: Rc<Mapping>,
}

/// By start address; areas never overlap.
type Space = BTreeMap<u64, Area>;

pub(super) struct Processes {
    /// The next change is the last.
    pending: History,
    spaces: BTreeMap<u32, Rc<Space>>,
    names: BTreeMap<(u32, u32), Rc<str>>,
    copied_areas: usize,
    /// Only those that a sample fell in, each once.
    mappings: Vec<Mapping>,
    by_bounds: BTreeMap<(u64, u64), Vec<u32>>,
    /// The process and the mapping of the previous sample, until the next change.
    recent: Option<(u32, u32)>,
}

impl Processes {
    pub fn new(mut history: History) -> Self {
        history.sort_by_key(|(time_ns, _)| *time_ns);
        history.reverse();
        Self {
            pending: history,
            spaces: BTreeMap::new(),
            names: BTreeMap::new(),
            copied_areas: 0,
            mappings: Vec::new(),
            by_bounds: BTreeMap::new(),
            recent: None,
        }
    }

    /// Applies the changes up to and including `time_ns`; false if `budget` ran out first.
    pub fn catch_up(&mut self, time_ns: u64, budget: &mut usize) -> bool {
        while *budget > 0 {
            let Some((_, change)) = self.pending.pop_if(|(due, _)| *due <= time_ns) else { return true };
            self.apply(change);
            *budget -= 1;
        }
        false
    }

    fn apply(&mut self, change: Change) {
        self.recent = None;
        match change {
            Change::Map { pid, mapping } => {
                let space = self.spaces.entry(pid).or_default();
                if Rc::strong_count(space) > 1 {
                    self.copied_areas = self.copied_areas.saturating_add(space.len());
                    if self.copied_areas > COPIED_AREAS {
                        *space = Rc::default();
                    }
                }
                overlay(Rc::make_mut(space), mapping);
            }
            Change::Fork { pid, tid, parent_pid, parent_tid, inherits_mappings } => {
                if let Some(name) = self.names.get(&(parent_pid, parent_tid)) {
                    self.names.insert((pid, tid), name.clone());
                }
                if pid != parent_pid && inherits_mappings {
                    self.spaces.insert(pid, self.spaces.get(&parent_pid).cloned().unwrap_or_default());
                }
            }
            Change::Name { pid, tid, name, exec } => {
                self.names.insert((pid, tid), name);
                if exec {
                    self.spaces.remove(&pid);
                }
            }
        }
    }

    /// The index of the mapping that now holds `address`.
    pub fn mapping(&mut self, pid: u32, address: u64) -> u32 {
        if let Some((_, index)) = self.recent.filter(|(recent_pid, _)| *recent_pid == pid) {
            let Mapping { start, end, .. } = self.mappings[index as usize];
            if (start..end).contains(&address) {
                return index;
            }
        }
        let found = self.spaces.get(&pid).and_then(|space| space.range(..=address).next_back());
        let Some((&start, Area { end, origin })) = found.filter(|(_, area)| address < area.end) else {
            return Sample::NO_MAPPING;
        };
        let segment = origin
            .segment
            .map(|whole| Segment { offset: whole.offset.wrapping_add(start - origin.start), ..whole });
        let alike = self.by_bounds.entry((start, *end)).or_default();
        let known = alike.iter().rev().take(16).copied().find(|&index| {
            let mapping = &self.mappings[index as usize];
            mapping.backing == origin.backing && mapping.name == origin.name && mapping.segment == segment
        });
        let index = known.unwrap_or_else(|| {
            alike.push(self.mappings.len() as u32);
            self.mappings.push(Mapping { start, end: *end, segment, ..Mapping::clone(origin) });
            self.mappings.len() as u32 - 1
        });
        self.recent = Some((pid, index));
        index
    }

    pub fn name(&self, pid: u32, tid: u32) -> Option<String> {
        self.names.get(&(pid, tid)).map(|name| name.to_string())
    }

    pub fn take_mappings(&mut self) -> Vec<Mapping> {
        self.recent = None;
        std::mem::take(&mut self.mappings)
    }
}

/// Trims or splits the areas under `mapping`, as the kernel does, since bounds decide where a huge
/// page fits.
fn overlay(space: &mut Space, mapping: Rc<Mapping>) {
    let (start, end) = (mapping.start, mapping.end);
    if start >= end {
        return;
    }
    while let Some((&old_start, old)) = space.range(..end).next_back().filter(|(_, old)| old.end > start) {
        let old = old.clone();
        space.remove(&old_start);
        if old_start < start {
            space.insert(old_start, Area { end: start, origin: old.origin.clone() });
        }
        if old.end > end {
            space.insert(end, old);
        }
    }
    space.insert(start, Area { end, origin: mapping });
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::trace::Backing;
    use rand_xoshiro::SplitMix64;
    use rand_xoshiro::rand_core::{Rng, SeedableRng};

    #[test]
    fn mappings_match_a_table_of_every_address() {
        for seed in 0..50 {
            let mut random = SplitMix64::seed_from_u64(seed);
            let mut processes = Processes::new(Vec::new());
            let mut owners = [None; 64];
            for id in 0..30 {
                let start = random.next_u64() % 64;
                let end = (start + random.next_u64() % 20).min(64);
                owners[start as usize..end as usize].fill(Some(id));
                let mapping =
                    Mapping { start, end, name: id.to_string(), backing: Backing::Anonymous, segment: None };
                processes.apply(Change::Map { pid: 1, mapping: Rc::new(mapping) });
                let mut start = 0;
                for run in owners.chunk_by(|a, b| a == b) {
                    let end = start + run.len() as u64;
                    for address in start..end {
                        let index = processes.mapping(1, address) as usize;
                        let found = processes.mappings.get(index).map(|m| (m.start, m.end, m.name.clone()));
                        assert_eq!(found, run[0].map(|id| (start, end, id.to_string())), "seed {seed}");
                    }
                    start = end;
                }
            }
        }
    }
}
