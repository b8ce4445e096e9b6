//! How copies differ from the latest values. Most do not, so a copy keeps only the words that are stale in it.

use super::{LINE_WORDS, Line, Word};
use std::ops::Range;

/// What is stale in one copy of a line.
#[derive(Debug, Clone, Copy, Default)]
pub struct Lag {
    /// A bit for each word.
    pub words: u8,
    /// Where their old values are, while there are any.
    slot: u32,
}

/// Stores to neighbouring words, one after another, as the other copies of their line see them.
pub struct Stores<'a> {
    pub first: usize,
    pub replaced: &'a [u64],
    pub values: &'a [u64],
    pub began_ns: f64,
    pub step_ns: f64,
}

#[derive(Debug, Clone, Default)]
pub struct OldValues {
    slots: Vec<Line>,
    free: Vec<u32>,
}

impl OldValues {
    #[inline]
    pub fn get(&self, lag: Lag, word: usize) -> Option<Word> {
        (lag.words >> word & 1 == 1).then(|| self.slots[lag.slot as usize][word])
    }

    /// The copy stays as it is, which makes each word stale unless it happens to hold the new value.
    #[inline(always)]
    pub fn witness(&mut self, lag: &mut Lag, stores: &Stores) {
        if lag.words == 0 {
            lag.slot = self.take_slot();
        }
        let (slot, mut words, mut time_ns) = (&mut self.slots[lag.slot as usize], lag.words, stores.began_ns);
        for (word, (&replaced, &value)) in (stores.first..).zip(stores.replaced.iter().zip(stores.values)) {
            time_ns += stores.step_ns;
            let old = &mut slot[word];
            if words >> word & 1 == 0 {
                *old = Word { value: replaced, superseded_ns: time_ns };
                words |= u8::from(replaced != value) << word;
            } else if old.value == value {
                words &= !(1 << word);
            } else if time_ns < old.superseded_ns {
                old.superseded_ns = time_ns;
            }
        }
        lag.words = words;
        if words == 0 {
            self.free.push(lag.slot);
        }
    }

    /// The copy now has the latest values of these words.
    #[inline]
    pub fn refresh(&mut self, lag: &mut Lag, words: Range<usize>) {
        let left = lag.words & !((1u32 << words.end) - (1 << words.start)) as u8;
        if lag.words != 0 && left == 0 {
            self.free.push(lag.slot);
        }
        lag.words = left;
    }

    /// For a new copy of the same contents.
    #[inline]
    pub fn duplicate(&mut self, lag: Lag) -> Lag {
        if lag.words == 0 {
            return lag;
        }
        let slot = self.take_slot();
        self.slots[slot as usize] = self.slots[lag.slot as usize];
        Lag { slot, ..lag }
    }

    /// The copy is gone.
    #[inline]
    pub fn release(&mut self, lag: Lag) {
        if lag.words != 0 {
            self.free.push(lag.slot);
        }
    }

    pub fn size_bytes(&self) -> usize {
        size_of_val(&self.slots[..]) + size_of_val(&self.free[..])
    }

    fn take_slot(&mut self) -> u32 {
        self.free.pop().unwrap_or_else(|| {
            self.slots.push([Word::current(0); LINE_WORDS as usize]);
            self.slots.len() as u32 - 1
        })
    }
}
