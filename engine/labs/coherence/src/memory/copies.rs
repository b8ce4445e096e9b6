//! Looking at memory and the caches from outside, at no cost and with no effect.

use super::lag::Lag;
use super::{LINE_WORDS, Line, LineState, Memory, Word, split};

impl Memory {
    pub fn lines(&self) -> usize {
        self.global.len()
    }

    #[inline]
    pub fn state(&self, socket: usize, line: u32) -> Option<LineState> {
        self.sockets[socket].cache.get(line).map(|entry| entry.state)
    }

    pub fn in_memory(&self, line: u32) -> Line {
        self.contents(line, self.global[line as usize].lag)
    }

    pub fn cached(&self, socket: usize, line: u32) -> Option<Line> {
        self.sockets[socket].cache.get(line).map(|entry| self.contents(line, entry.lag))
    }

    /// What a load would find.
    pub fn copy_seen(&self, socket: usize, address: u32) -> Word {
        let (line, _) = split(address);
        let entry = self.sockets[socket].cache.get(line);
        self.word(address, entry.map_or_else(|| self.global[line as usize].lag, |entry| entry.lag))
    }

    /// How many words are right in memory and stale in the socket's copy, besides the one at the address.
    pub fn words_behind_memory(&self, socket: usize, address: u32) -> u32 {
        let (line, word) = split(address);
        let stale = self.sockets[socket].cache.get(line).map_or(0, |entry| entry.lag.words);
        (stale & !self.global[line as usize].lag.words & !(1 << word)).count_ones()
    }

    fn contents(&self, line: u32, lag: Lag) -> Line {
        std::array::from_fn(|word| self.word(line * LINE_WORDS + word as u32, lag))
    }

    fn word(&self, address: u32, lag: Lag) -> Word {
        self.old.get(lag, split(address).1).unwrap_or_else(|| Word::current(self.latest[address as usize]))
    }
}
