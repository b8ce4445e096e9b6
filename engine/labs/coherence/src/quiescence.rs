//! The half of the BI runtime that concerns caches: timers, logical clocks and what to invalidate.

use crate::memory::{Flush, Memory};
use crate::setting::Setting;
use crate::spec::Invalidation;

/// Lines in the order that they were first added, each once.
#[derive(Debug, Clone, Default)]
pub struct LineSet {
    order: Vec<u32>,
    bits: Vec<u64>,
}

impl LineSet {
    #[inline]
    pub fn add(&mut self, line: u32) {
        let (block, bit) = (line as usize / 64, 1 << (line % 64));
        if block >= self.bits.len() {
            self.bits.resize(block + 1, 0);
        }
        if self.bits[block] & bit == 0 {
            self.bits[block] |= bit;
            self.order.push(line);
        }
    }

    pub fn lines(&self) -> &[u32] {
        &self.order
    }

    /// Reads the list, and drops each of its lines from the socket's cache.
    pub fn flush(&self, memory: &mut Memory, socket: usize) {
        for &line in &self.order {
            memory.spend_flushing(socket, memory.costs.queue_ns);
            memory.flush(socket, line, Flush::Clflushopt);
        }
    }

    pub fn clear(&mut self) {
        self.order.drain(..).for_each(|line| self.bits[line as usize / 64] = 0);
    }
}

/// The runtime on one socket.
#[derive(Debug, Clone, Default)]
pub struct Domain {
    /// Qi: the socket's logical time when it last quiesced.
    pub quiesced: i64,
    pub quiescences: u64,
    /// What it has yet to take from the other sockets' modification queues.
    pub modified: LineSet,
    pub accessed: LineSet,
}

#[derive(Debug, Clone)]
pub struct Quiescence {
    pub domains: Vec<Domain>,
    /// Where the shared data ends, while a heap has yet to grow into the rest of memory.
    pub lines_in_use: Option<u32>,
    /// A change of period must not move the clocks: this many ticks had passed by this time.
    origin: (f64, f64),
}

impl Quiescence {
    pub fn new(setting: &Setting) -> Self {
        let domain = |socket| Domain { quiesced: setting.skew_ticks(socket) as i64, ..Domain::default() };
        Self { domains: (0..setting.sockets).map(domain).collect(), lines_in_use: None, origin: (0.0, 0.0) }
    }

    /// Before `setting` gives way to another.
    pub fn rebase(&mut self, setting: &Setting, time_ns: f64) {
        self.origin = (self.ticks(setting, time_ns), time_ns);
    }

    fn ticks(&self, setting: &Setting, time_ns: f64) -> f64 {
        self.origin.0 + (time_ns - self.origin.1) / setting.period_ns()
    }

    /// What the socket's own counter reads.
    pub fn logical_time(&self, setting: &Setting, socket: usize, time_ns: f64) -> i64 {
        (self.ticks(setting, time_ns) + setting.skew_ticks(socket) + 1e-9).floor() as i64
    }

    /// When the socket's counter reaches `tick`.
    pub fn time_of(&self, setting: &Setting, socket: usize, tick: i64) -> f64 {
        self.origin.1 + (tick as f64 - setting.skew_ticks(socket) - self.origin.0) * setting.period_ns()
    }

    /// When the socket should next quiesce, which may be in the past; never while it is stalled.
    pub fn due_ns(&self, setting: &Setting, socket: usize) -> f64 {
        match setting.is_stalled(socket) {
            true => f64::INFINITY,
            false => self.time_of(setting, socket, self.domains[socket].quiesced + 1),
        }
    }

    /// Q: every cache has been cleaned since this logical time.
    pub fn horizon(&self, setting: &Setting) -> i64 {
        let slowest = self.domains.iter().map(|domain| domain.quiesced).min().unwrap_or(0);
        slowest - i64::from(setting.runtime.margin_ticks)
    }

    /// Puts a line on the writer's modification queue.
    pub fn record(&mut self, writer: usize, line: u32) {
        let others = self.domains.iter_mut().enumerate().filter(|(socket, _)| *socket != writer);
        others.for_each(|(_, domain)| domain.modified.add(line));
    }

    /// `bi_stale_object_quiescent`, without its fence.
    pub fn drop_stale(&mut self, memory: &mut Memory, setting: &Setting, socket: usize) {
        let (domain, in_use) = (&mut self.domains[socket], self.lines_in_use);
        match setting.runtime.invalidate {
            _ if !setting.safeguards.flush_stale => {}
            Invalidation::All => sweep(memory, socket, in_use.map_or(memory.lines(), |lines| lines as usize)),
            Invalidation::Accessed => domain.accessed.flush(memory, socket),
            Invalidation::Modified => domain.modified.flush(memory, socket),
        }
        domain.accessed.clear();
        domain.modified.clear();
    }

    /// Ends a quiescence that began at `began_ns`, and publishes the socket's clock.
    pub fn finish(&mut self, memory: &mut Memory, setting: &Setting, socket: usize, began_ns: f64) {
        memory.fence(socket);
        memory.monitor.excused &= !(1 << socket);
        let now = self.logical_time(setting, socket, began_ns);
        let domain = &mut self.domains[socket];
        domain.quiesced = domain.quiesced.max(now);
        domain.quiescences += 1;
    }

    pub fn size_bytes(&self) -> usize {
        let sets = self.domains.iter().flat_map(|domain| [&domain.modified, &domain.accessed]);
        sets.map(|set| size_of_val(&set.order[..]) + size_of_val(&set.bits[..])).sum()
    }
}

/// Flushes each of so many lines. Those that are not cached all cost the same, and are charged at once.
fn sweep(memory: &mut Memory, socket: usize, lines: usize) {
    let absent = lines - memory.sockets[socket].cache.entries().len();
    while let Some(entry) = memory.sockets[socket].cache.entries().last() {
        memory.flush(socket, entry.line, Flush::Clflushopt);
    }
    memory.spend_flushing(socket, absent as f64 * memory.costs.flush_ns(Flush::Clflushopt, None));
    memory.sockets[socket].counts.flushes += absent as u64;
}
