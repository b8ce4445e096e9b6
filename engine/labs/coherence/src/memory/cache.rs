//! One socket's cache: fully associative, with a clock hand for its victims.

use super::LineState;
use super::lag::Lag;

/// A line's tag has a bit for each stale word, then one for a recent use, then the place of its entry. Most loads
/// need only the tag, and tags are small enough to stay in the host's own caches.
const USED: u32 = 1 << 8;
const PLACE_SHIFT: u32 = 9;
const ABSENT: u32 = u32::MAX;

#[derive(Debug, Clone)]
pub struct Entry {
    pub line: u32,
    pub state: LineState,
    pub(super) lag: Lag,
}

impl Entry {
    pub fn is_stale(&self) -> bool {
        self.lag.words != 0
    }
}

pub(super) struct Tags<'a>(&'a mut [u32]);

impl Tags<'_> {
    /// Counts a use of the line, and says whether it is here with this word up to date.
    #[inline(always)]
    pub fn touch(&mut self, line: u32, word: usize) -> bool {
        let tag = &mut self.0[line as usize];
        // A store here on every load would hold up the host's own loads behind it.
        if *tag & (USED | 1 << word) == USED {
            return true;
        }
        *tag |= USED;
        *tag >> word & 1 == 0
    }
}

#[derive(Debug, Clone)]
pub struct Cache {
    /// By line.
    tags: Vec<u32>,
    entries: Vec<Entry>,
    capacity: usize,
    hand: usize,
}

impl Cache {
    pub fn new(lines: usize, capacity: usize) -> Self {
        let capacity = capacity.max(1);
        assert!(lines.min(capacity) < (ABSENT >> PLACE_SHIFT) as usize, "a tag cannot hold so many places");
        Self { tags: vec![ABSENT; lines], entries: Vec::new(), capacity, hand: 0 }
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    #[inline]
    pub fn holds(&self, line: u32) -> bool {
        self.tags[line as usize] != ABSENT
    }

    #[inline]
    pub fn get(&self, line: u32) -> Option<&Entry> {
        self.entries.get((self.tags[line as usize] >> PLACE_SHIFT) as usize)
    }

    #[inline(always)]
    pub(super) fn tags(&mut self) -> Tags<'_> {
        Tags(&mut self.tags)
    }

    /// Of a line that is here.
    #[inline(always)]
    pub(super) fn change(&mut self, line: u32, change: impl FnOnce(&mut Entry)) {
        let tag = &mut self.tags[line as usize];
        let entry = &mut self.entries[(*tag >> PLACE_SHIFT) as usize];
        change(entry);
        *tag = *tag & !(USED - 1) | u32::from(entry.lag.words);
    }

    /// The line that must go before another fits.
    pub(super) fn victim(&mut self) -> Option<u32> {
        while self.entries.len() == self.capacity {
            self.hand = (self.hand + 1) % self.capacity;
            let line = self.entries[self.hand].line;
            let tag = &mut self.tags[line as usize];
            if *tag & USED == 0 {
                return Some(line);
            }
            *tag &= !USED;
        }
        None
    }

    pub(super) fn insert(&mut self, line: u32, state: LineState, lag: Lag) {
        self.tags[line as usize] = (self.entries.len() as u32) << PLACE_SHIFT | USED | u32::from(lag.words);
        self.entries.push(Entry { line, state, lag });
    }

    /// A line that is here.
    pub(super) fn remove(&mut self, line: u32) -> Entry {
        let place = std::mem::replace(&mut self.tags[line as usize], ABSENT) >> PLACE_SHIFT;
        let entry = self.entries.swap_remove(place as usize);
        if let Some(moved) = self.entries.get(place as usize) {
            let tag = &mut self.tags[moved.line as usize];
            *tag = place << PLACE_SHIFT | *tag & ((1 << PLACE_SHIFT) - 1);
        }
        entry
    }

    pub fn size_bytes(&self) -> usize {
        size_of_val(&self.tags[..]) + size_of_val(&self.entries[..])
    }
}
