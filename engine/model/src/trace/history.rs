//! What processes did to their address spaces and names, replayed in time order beside the samples.

use super::code::{Allocation, Binary};
use super::{Backing, Mapping, Sample, Segment};
use numalab_base::Ranges;
use rustc_hash::FxHashMap;
use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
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
        holds: Holds,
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

/// What a mapping is for.
#[derive(Clone)]
pub enum Holds {
    Data,
    /// Data that the kernel did not announce. That is how `mremap` leaves it, with its pages already in place.
    MovedData,
    /// Addresses that are only set aside.
    Nothing,
    /// `offset` is where in its file the mapping starts.
    Code {
        offset: u64,
        build_id: Option<Rc<str>>,
    },
}

#[derive(Clone)]
struct Area {
    origin: Rc<Mapping>,
    holds: Holds,
    /// Its position among the sampled mappings, unless it has been trimmed since.
    listed: Cell<Option<u32>>,
}

/// Mappings are trimmed and split as the kernel does it, since their bounds decide where a huge page fits.
type Space = Ranges<Area>;

pub(super) struct Processes {
    /// The next change is the last.
    pending: History,
    spaces: FxHashMap<u32, Rc<Space>>,
    names: BTreeMap<(u32, u32), Rc<str>>,
    copied_areas: usize,
    /// Only those that a sample fell in, each once.
    mappings: Vec<Mapping>,
    by_bounds: BTreeMap<(u64, u64), Vec<u32>>,
    /// The process and the mapping of the previous sample, until the next change.
    recent: Option<(u32, u32)>,
    /// By process: where mappings have started and ended. The kernel joins neighbours, but reports each as it comes.
    bounds: BTreeMap<u32, BTreeSet<u64>>,
    /// By process and start: the mappings that were found moved, until a page is faulted in there.
    just_moved: BTreeSet<(u32, u64)>,
    /// The processes that had their memory before the recording began.
    running: BTreeSet<u32>,
    /// By process and thread id.
    pub born_ns: BTreeMap<(u32, u32), u64>,
    /// Counts the changes after which an address may mean other code.
    pub code_changes: u64,
    /// By path.
    pub build_ids: BTreeMap<String, String>,
    /// The host may have had automatic balancing on, so that a fault need not be a first touch.
    pub may_balance: bool,
}

impl Processes {
    pub fn new(mut history: History) -> Self {
        history.sort_by_key(|(time_ns, _)| *time_ns);
        history.reverse();
        Self {
            pending: history,
            spaces: FxHashMap::default(),
            names: BTreeMap::new(),
            copied_areas: 0,
            mappings: Vec::new(),
            by_bounds: BTreeMap::new(),
            recent: None,
            bounds: BTreeMap::new(),
            just_moved: BTreeSet::new(),
            running: BTreeSet::new(),
            born_ns: BTreeMap::new(),
            code_changes: 0,
            build_ids: BTreeMap::new(),
            may_balance: false,
        }
    }

    /// Applies the changes up to and including `time_ns`; false if `budget` ran out first.
    pub fn catch_up(&mut self, time_ns: u64, budget: &mut usize) -> bool {
        while *budget > 0 {
            let Some((due_ns, change)) = self.pending.pop_if(|(due, _)| *due <= time_ns) else { return true };
            // The recorder makes up records for what was there before it, and gives them no time.
            match change {
                Change::Map { pid, .. } if due_ns == 0 => _ = self.running.insert(pid),
                Change::Fork { pid, tid, .. } => _ = self.born_ns.insert((pid, tid), due_ns),
                _ => {}
            }
            self.apply(change);
            *budget -= 1;
        }
        false
    }

    fn apply(&mut self, change: Change) {
        self.recent = None;
        match change {
            Change::Map { pid, mapping, holds } => {
                match holds {
                    Holds::Data | Holds::MovedData => {
                        self.bounds.entry(pid).or_default().extend([mapping.start, mapping.end])
                    }
                    Holds::Code { .. } => self.code_changes += 1,
                    Holds::Nothing => {}
                }
                self.just_moved.extend(matches!(holds, Holds::MovedData).then_some((pid, mapping.start)));
                let space = self.spaces.entry(pid).or_default();
                if Rc::strong_count(space) > 1 {
                    self.copied_areas = self.copied_areas.saturating_add(space.count());
                    if self.copied_areas > COPIED_AREAS {
                        *space = Rc::default();
                    }
                }
                Rc::make_mut(space).insert(
                    mapping.start..mapping.end,
                    Area { origin: mapping, holds, listed: Cell::new(None) },
                );
            }
            Change::Fork { pid, tid, parent_pid, parent_tid, inherits_mappings } => {
                if let Some(name) = self.names.get(&(parent_pid, parent_tid)) {
                    self.names.insert((pid, tid), name.clone());
                }
                if pid != parent_pid && inherits_mappings {
                    self.spaces.insert(pid, self.spaces.get(&parent_pid).cloned().unwrap_or_default());
                    self.code_changes += 1;
                }
            }
            Change::Name { pid, tid, name, exec } => {
                self.names.insert((pid, tid), name);
                if exec {
                    self.spaces.remove(&pid);
                    self.bounds.remove(&pid);
                    self.running.remove(&pid);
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
        let found = self.spaces.get(&pid).and_then(|space| space.get(address));
        let Some((Range { start, end }, Area { origin, listed, .. })) = found else {
            return Sample::NO_MAPPING;
        };
        let is_whole = |&index: &u32| {
            (self.mappings[index as usize].start, self.mappings[index as usize].end) == (start, end)
        };
        if let Some(index) = listed.get().filter(is_whole) {
            self.recent = Some((pid, index));
            return index;
        }
        let segment = origin
            .segment
            .map(|whole| Segment { offset: whole.offset.wrapping_add(start - origin.start), ..whole });
        let alike = self.by_bounds.entry((start, end)).or_default();
        let known = alike.iter().rev().take(16).copied().find(|&index| {
            let mapping = &self.mappings[index as usize];
            mapping.backing == origin.backing && mapping.name == origin.name && mapping.segment == segment
        });
        let index = known.unwrap_or_else(|| {
            alike.push(self.mappings.len() as u32);
            self.mappings.push(Mapping { start, end, segment, ..Mapping::clone(origin) });
            self.mappings.len() as u32 - 1
        });
        listed.set(Some(index));
        self.recent = Some((pid, index));
        index
    }

    /// The binary that now holds the instruction at `address`, and the offset in it.
    pub fn code_at(&self, pid: u32, address: u64) -> Option<(Binary, u64)> {
        let (_, area) = self.spaces.get(&pid)?.get(address)?;
        let Holds::Code { offset, build_id } = &area.holds else { return None };
        let Mapping { start, name, backing, .. } = &*area.origin;
        if *backing != Backing::ReadOnlyFile && !name.starts_with('/') || name.starts_with("/memfd:") {
            return Some((Binary { path: format!("/tmp/perf-{pid}.map"), ..Binary::default() }, address));
        }
        let build_id = build_id.as_deref().or(self.build_ids.get(name).map(String::as_str)).map(String::from);
        Some((
            Binary { path: name.clone(), build_id, is_resolved: false },
            (address - start).wrapping_add(*offset),
        ))
    }

    pub fn allocation_around(&self, pid: u32, address: u64) -> Option<Allocation> {
        let bounds = self.bounds.get(&pid)?;
        let end = *bounds.range(address.checked_add(1)?..).next()?;
        Some(Allocation { pid, start: *bounds.range(..=address).next_back()?, end })
    }

    /// The mapping at the address of a fault, if it was moved or has grown there, and has had no fault since.
    pub fn just_moved(&mut self, pid: u32, address: u64) -> Option<Range<u64>> {
        let (range, area) = self.spaces.get(&pid)?.get(address)?;
        let is_moved = matches!(area.holds, Holds::MovedData) && !self.running.contains(&pid);
        (is_moved && self.just_moved.remove(&(pid, area.origin.start))).then_some(range)
    }

    /// One loop has filled this range, so the bounds within it are left over from memory that was freed.
    pub fn join_allocations(&mut self, pid: u32, start: u64, end: u64) {
        let Some(bounds) = self.bounds.get_mut(&pid).filter(|_| start < end) else { return };
        while let Some(&stale) = bounds.range(start + 1..end).next() {
            bounds.remove(&stale);
        }
    }

    pub fn was_running(&self, pid: u32) -> bool {
        self.running.contains(&pid)
    }

    pub fn mappings(&self) -> &[Mapping] {
        &self.mappings
    }

    pub fn name(&self, pid: u32, tid: u32) -> Option<String> {
        self.names.get(&(pid, tid)).map(|name| name.to_string())
    }

    pub fn take_mappings(&mut self) -> Vec<Mapping> {
        self.recent = None;
        std::mem::take(&mut self.mappings)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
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
                processes.apply(Change::Map { pid: 1, mapping: Rc::new(mapping), holds: Holds::Data });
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
