//! Global memory and a write-back cache for each socket, with real values. A stale read returns the old one.

mod cache;
mod copies;
mod costs;
mod directory;
mod hits;
mod lag;
mod monitor;
mod socket;

pub use cache::{Cache, Entry};
pub use costs::Costs;
pub use hits::Hits;
pub use monitor::{AGE_BINS, Ages, Monitor, Word};
pub use socket::{Counts, Socket};

use lag::{Lag, OldValues, Stores};

pub const LINE_BYTES: usize = 64;
pub const LINE_WORDS: u32 = 8;

pub type Line = [Word; LINE_WORDS as usize];

/// Without a directory a clean line is always `Shared`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum LineState {
    Shared,
    Exclusive,
    Modified,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Flush {
    Clflush,
    Clflushopt,
    Clwb,
}

/// A line in global memory.
#[derive(Debug, Clone, Copy, Default)]
struct Home {
    lag: Lag,
    /// A bit for each socket that caches it. Only the directory and the monitor know this.
    holders: u32,
}

/// An address counts words, so its line is `address / LINE_WORDS`.
#[derive(Debug, Clone)]
pub struct Memory {
    pub sockets: Vec<Socket>,
    pub costs: Costs,
    pub monitor: Monitor,
    /// Those that the directory has sent.
    pub directory_messages: u64,
    global: Vec<Home>,
    /// By address: the value last stored, which every copy that is not stale has.
    latest: Vec<u64>,
    old: OldValues,
    coherent: bool,
}

/// The sockets among `bits`, but for one.
#[inline]
fn others(bits: u32, socket: usize) -> impl Iterator<Item = usize> {
    let mut left = bits & !(1 << socket);
    std::iter::from_fn(move || {
        let next = (left != 0).then(|| left.trailing_zeros() as usize);
        left &= left.wrapping_sub(1);
        next
    })
}

#[inline]
fn split(address: u32) -> (u32, usize) {
    (address / LINE_WORDS, (address % LINE_WORDS) as usize)
}

impl Memory {
    pub fn new(lines: usize, sockets: usize, cache_lines: usize, costs: Costs, coherent: bool) -> Self {
        let socket = Socket {
            cache: Cache::new(lines, cache_lines),
            now_ns: 0.0,
            pace: 1.0,
            counts: Counts::default(),
        };
        Self {
            sockets: vec![socket; sockets],
            costs,
            monitor: Monitor::default(),
            directory_messages: 0,
            global: vec![Home::default(); lines],
            latest: vec![0; lines * LINE_WORDS as usize],
            old: OldValues::default(),
            coherent,
        }
    }

    /// Gives a word its first value, before anything is cached.
    pub(crate) fn preset(&mut self, address: u32, value: u64) {
        self.latest[address as usize] = value;
    }

    #[inline]
    pub fn spend(&mut self, socket: usize, cost_ns: f64) {
        let socket = &mut self.sockets[socket];
        socket.now_ns += socket.pace * cost_ns;
    }

    /// For work that only keeps the caches right.
    #[inline]
    pub(crate) fn spend_flushing(&mut self, socket: usize, cost_ns: f64) {
        self.spend(socket, cost_ns);
        let socket = &mut self.sockets[socket];
        socket.counts.flushing_ns += socket.pace * cost_ns;
    }

    pub fn wait_until(&mut self, socket: usize, time_ns: f64) {
        let socket = &mut self.sockets[socket];
        socket.now_ns = socket.now_ns.max(time_ns);
    }

    #[inline(always)]
    pub fn load(&mut self, socket: usize, address: u32) -> u64 {
        let ((line, word), own) = (split(address), &mut self.sockets[socket]);
        if !own.cache.tags().touch(line, word) {
            return self.load_absent_or_stale(socket, address);
        }
        own.counts.loads += 1;
        own.now_ns += own.pace * self.costs.hit_ns;
        self.latest[address as usize]
    }

    #[inline]
    pub fn store(&mut self, socket: usize, address: u32, value: u64) {
        self.store_words(socket, address, &[value]);
    }

    /// One store after another, to neighbouring words of one line.
    #[inline(always)]
    pub fn store_words(&mut self, socket: usize, address: u32, values: &[u64]) {
        let (line, first) = split(address);
        if self.coherent && self.state(socket, line).is_none_or(|state| state == LineState::Shared) {
            self.own(socket, line);
        }
        if !self.sockets[socket].cache.holds(line) {
            self.fill(socket, line, LineState::Modified);
        }
        let own = &mut self.sockets[socket];
        let (latest, step_ns) =
            (&mut self.latest[address as usize..][..values.len()], own.pace * self.costs.hit_ns);
        let stores = Stores { first, replaced: latest, values, began_ns: own.now_ns, step_ns };
        own.now_ns += values.len() as f64 * step_ns;
        own.counts.stores += values.len() as u64;
        own.cache.tags().touch(line, first);
        own.cache.change(line, |entry| {
            entry.state = LineState::Modified;
            self.old.refresh(&mut entry.lag, first..first + values.len());
        });
        let home = &mut self.global[line as usize];
        self.old.witness(&mut home.lag, &stores);
        for other in others(home.holders, socket) {
            self.sockets[other].cache.change(line, |entry| self.old.witness(&mut entry.lag, &stores));
        }
        // Not `copy_from_slice`, which in WebAssembly is a call to the host.
        latest.iter_mut().zip(values).for_each(|(word, value)| *word = std::hint::black_box(*value));
    }

    #[inline]
    pub fn flush(&mut self, socket: usize, line: u32, instruction: Flush) {
        let state = self.state(socket, line);
        self.spend_flushing(socket, self.costs.flush_ns(instruction, state));
        self.sockets[socket].counts.flushes += 1;
        match (state, instruction) {
            (None, _) => {}
            (_, Flush::Clwb) => self.write_back(socket, line),
            _ => self.evict(socket, line),
        }
    }

    pub fn fence(&mut self, socket: usize) {
        self.spend_flushing(socket, self.costs.fence_ns);
    }

    /// What a cache may do to any line at any time, unasked.
    pub fn evict(&mut self, socket: usize, line: u32) {
        if self.coherent {
            self.tell_directory(socket);
        }
        self.drop_line(socket, line);
    }

    /// Counts messages of software. What they cost is the sender's and the receiver's to spend.
    pub(crate) fn count_messages(&mut self, from: usize, to: usize, messages: u64) {
        self.sockets[from].counts.messages_out += messages;
        self.sockets[to].counts.messages_in += messages;
    }

    pub fn size_bytes(&self) -> usize {
        let caches = self.sockets.iter().map(|socket| socket.cache.size_bytes()).sum::<usize>();
        let lines = size_of_val(&self.global[..]) + size_of_val(&self.latest[..]) + self.old.size_bytes();
        size_of::<Self>() + lines + caches
    }

    #[inline(never)]
    fn load_absent_or_stale(&mut self, socket: usize, address: u32) -> u64 {
        let line = address / LINE_WORDS;
        if !self.sockets[socket].cache.holds(line) {
            let state = if self.coherent { self.share(socket, line) } else { LineState::Shared };
            self.fill(socket, line, state);
        }
        let (word, own) = (self.copy_seen(socket, address), &mut self.sockets[socket]);
        own.counts.loads += 1;
        if word.is_stale() {
            own.counts.stale_reads += 1;
            // Sockets take turns, so the store may lie a little ahead of this one's clock.
            self.monitor.stale_read(socket, (own.now_ns - word.superseded_ns).max(0.0));
        }
        self.spend(socket, self.costs.hit_ns);
        word.value
    }

    fn fill(&mut self, socket: usize, line: u32, state: LineState) {
        if let Some(victim) = self.sockets[socket].cache.victim() {
            self.evict(socket, victim);
        }
        self.spend(socket, self.costs.miss_ns);
        let (own, home) = (&mut self.sockets[socket], &mut self.global[line as usize]);
        home.holders |= 1 << socket;
        own.counts.misses += 1;
        own.cache.insert(line, state, self.old.duplicate(home.lag));
    }

    /// The whole line goes, so words that are stale in it undo other sockets' stores.
    fn write_back(&mut self, socket: usize, line: u32) {
        if self.state(socket, line) == Some(LineState::Modified) {
            let (own, home) = (&mut self.sockets[socket], &mut self.global[line as usize]);
            own.counts.write_backs += 1;
            own.cache.change(line, |entry| {
                entry.state = if self.coherent { LineState::Exclusive } else { LineState::Shared };
                self.old.release(home.lag);
                home.lag = self.old.duplicate(entry.lag);
            });
        }
    }

    fn drop_line(&mut self, socket: usize, line: u32) {
        if self.sockets[socket].cache.holds(line) {
            self.write_back(socket, line);
            self.old.release(self.sockets[socket].cache.remove(line).lag);
            self.global[line as usize].holders &= !(1 << socket);
        }
    }
}
