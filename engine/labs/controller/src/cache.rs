//! The last-level cache, with its dirty bits in the tags or in a Dirty-Block Index.

use crate::channel::geometry::bits_of;
use crate::request::{LINE_BYTES, Request};
use crate::spec::{CacheSpec, DirtyBits};
use numalab_base::Result;
use std::collections::{BTreeMap, VecDeque};

/// Of the cache, and of the index.
const WAYS: usize = 16;

#[derive(Clone, Copy)]
struct Tag {
    line: u64,
    /// Who wrote it. With an index this stays empty.
    dirtied_by: Option<u8>,
}

/// The dirty lines of one stretch of a row.
#[derive(Clone, Copy)]
pub struct IndexEntry {
    pub stretch: u64,
    pub dirty: u128,
    pub source: u8,
}

#[derive(Clone)]
pub struct Cache {
    /// In each set, the latest used is last.
    sets: Vec<Vec<Tag>>,
    /// In each set, the latest written is last. There are no sets if the dirty bits are in the tags.
    index: Vec<Vec<IndexEntry>>,
    index_ways: usize,
    pub entry_lines: u64,
    is_aggressive: bool,
    pub accesses: u64,
    pub hits: u64,
    pub lookups: u64,
}

/// Where evictions send their writes.
type Writes<'a> = &'a mut VecDeque<Request>;

fn write(line: u64, source: u8) -> Request {
    Request { line, source, is_write: true, ..Request::default() }
}

impl Cache {
    pub fn new(spec: &CacheSpec) -> Result<Option<Self>> {
        let lines = spec.size_kib as usize * 1024 / LINE_BYTES as usize;
        let entry_lines = 1 << bits_of("cache.entry_lines", spec.entry_lines)?;
        let entries = (lines * spec.index_pct as usize / 100 / entry_lines).max(1);
        let index_sets = if spec.dirty_bits == DirtyBits::Index { entries.div_ceil(WAYS) } else { 0 };
        Ok((lines > 0).then(|| Self {
            sets: vec![Vec::new(); lines / WAYS],
            index: vec![Vec::new(); index_sets],
            index_ways: entries / index_sets.max(1),
            entry_lines: entry_lines as u64,
            is_aggressive: spec.aggressive,
            accesses: 0,
            hits: 0,
            lookups: 0,
        }))
    }

    pub fn size_bytes(&self) -> usize {
        self.sets.len() * WAYS * size_of::<Tag>()
    }

    pub fn has_index(&self) -> bool {
        !self.index.is_empty()
    }

    /// The dirty lines as an index would list them, wherever their bits are kept.
    pub fn dirty_stretches(&self) -> Vec<IndexEntry> {
        let mut of_tags = BTreeMap::new();
        for (line, source) in self.sets.iter().flatten().filter_map(|tag| Some((tag.line, tag.dirtied_by?))) {
            let stretch = line / self.entry_lines;
            of_tags.entry(stretch).or_insert(IndexEntry { stretch, dirty: 0, source }).dirty |=
                1 << (line % self.entry_lines);
        }
        of_tags.into_values().chain(self.index.iter().flatten().copied()).collect()
    }

    /// Returns whether the line was there. A write brings a whole line, so it never has to read one.
    pub fn access(&mut self, &Request { line, source, is_write, .. }: &Request, writes: Writes) -> bool {
        let has_index = self.has_index();
        let (set, way) = self.look_up(line);
        let mut tag = way.map_or(Tag { line, dirtied_by: None }, |way| set.remove(way));
        let victim = (set.len() == WAYS).then(|| set.remove(0));
        tag.dirtied_by = tag.dirtied_by.or((is_write && !has_index).then_some(source));
        set.push(tag);
        if let Some(victim) = victim {
            self.evict(victim, writes);
        }
        if is_write && has_index {
            self.mark(line, source, writes);
        }
        self.accesses += 1;
        self.hits += u64::from(way.is_some());
        way.is_some()
    }

    /// Evicts every line as later requests would: the oldest of each set in turn.
    pub fn flush(&mut self, writes: Writes) {
        for set in (0..self.sets.len()).cycle().take(WAYS * self.sets.len()) {
            if !self.sets[set].is_empty() {
                let victim = self.sets[set].remove(0);
                self.evict(victim, writes);
            }
        }
    }

    fn evict(&mut self, victim: Tag, writes: Writes) {
        match self.has_index() {
            true => self.evict_by_index(victim.line, writes),
            false => self.evict_by_tags(victim, writes),
        }
    }

    fn look_up(&mut self, line: u64) -> (&mut Vec<Tag>, Option<usize>) {
        self.lookups += 1;
        let sets = self.sets.len() as u64;
        let set = &mut self.sets[(line % sets) as usize];
        let way = set.iter().position(|tag| tag.line == line);
        (set, way)
    }

    fn evict_by_tags(&mut self, victim: Tag, writes: Writes) {
        let Some(source) = victim.dirtied_by else { return };
        writes.push_back(write(victim.line, source));
        // Only by looking up every neighbour can the tags tell which are dirty.
        let first = victim.line - victim.line % self.entry_lines;
        for line in (first..first + self.entry_lines * u64::from(self.is_aggressive))
            .filter(|&line| line != victim.line)
        {
            let (set, way) = self.look_up(line);
            writes.extend(way.and_then(|way| set[way].dirtied_by.take()).map(|source| write(line, source)));
        }
    }

    /// Takes a line's entry out of the index. Also gives the entry's set, and the place that it had there.
    fn take_entry(&mut self, line: u64) -> (usize, Option<(usize, IndexEntry)>) {
        let stretch = line / self.entry_lines;
        let set = (stretch % self.index.len() as u64) as usize;
        let way = self.index[set].iter().position(|entry| entry.stretch == stretch);
        (set, way.map(|way| (way, self.index[set].remove(way))))
    }

    fn evict_by_index(&mut self, line: u64, writes: Writes) {
        let (set, Some((way, mut entry))) = self.take_entry(line) else { return };
        let bit = 1 << (line % self.entry_lines);
        if entry.dirty & bit != 0 {
            writes.push_back(write(line, entry.source));
            entry.dirty &= !bit;
            if self.is_aggressive {
                return self.clean(entry, writes);
            }
        }
        if entry.dirty != 0 {
            self.index[set].insert(way, entry);
        }
    }

    fn mark(&mut self, line: u64, source: u8, writes: Writes) {
        let (set, known) = self.take_entry(line);
        if self.index[set].len() == self.index_ways {
            let oldest = self.index[set].remove(0);
            self.clean(oldest, writes);
        }
        let dirty = known.map_or(0, |(_, entry)| entry.dirty) | 1 << (line % self.entry_lines);
        self.index[set].push(IndexEntry { stretch: line / self.entry_lines, dirty, source });
    }

    /// Writes back the lines of an entry that has left the index. They stay in the cache, clean.
    fn clean(&mut self, entry: IndexEntry, writes: Writes) {
        let dirty = (0..self.entry_lines).filter(|offset| entry.dirty >> offset & 1 == 1);
        writes.extend(dirty.map(|offset| write(entry.stretch * self.entry_lines + offset, entry.source)));
        self.lookups += u64::from(entry.dirty.count_ones());
    }
}
