//! Shared memory as a program meets it: loads and stores with what the scheme adds to them.

use crate::memory::{Flush, Hits, LINE_WORDS, Memory};
use crate::quiescence::Quiescence;
use crate::schemes::{Quiescing, Sharing};
use crate::setting::Setting;
use crate::spec::Invalidation;

#[derive(Debug, Clone)]
pub struct Rack {
    pub memory: Memory,
    pub quiescence: Quiescence,
    setting: Setting,
    /// Whether an access is more than a load or a store. It spares the inner loops two tests.
    intercepts: bool,
}

impl Rack {
    pub fn new(lines: usize, setting: Setting) -> Self {
        let coherent = setting.scheme.sharing == Sharing::Directory;
        let mut memory = Memory::new(lines, setting.sockets, setting.cache_lines, setting.costs, coherent);
        memory.monitor.excused = setting.stalled;
        let mut rack = Self { memory, quiescence: Quiescence::new(&setting), setting, intercepts: false };
        rack.intercepts = rack.flushes_always() || rack.tracks(Invalidation::Accessed);
        rack
    }

    pub fn setting(&self) -> &Setting {
        &self.setting
    }

    /// In mid-run. The scheme, the sockets, their caches and the lines to invalidate stay as they are.
    pub fn change(&mut self, setting: Setting, time_ns: f64) {
        self.quiescence.rebase(&self.setting, time_ns);
        self.memory.costs = setting.costs;
        self.memory.monitor.excused |= setting.stalled;
        self.setting = setting;
    }

    fn flushes_always(&self) -> bool {
        self.setting.scheme.sharing == Sharing::Flushed
    }

    fn tracks(&self, lines: Invalidation) -> bool {
        self.setting.scheme.quiescing != Quiescing::Never && self.setting.runtime.invalidate == lines
    }

    #[inline(always)]
    pub fn read(&mut self, socket: usize, address: u32) -> u64 {
        if self.intercepts {
            self.intercept(socket, address / LINE_WORDS);
        }
        self.memory.load(socket, address)
    }

    /// A faster way to read for as long as reads hit. It does nothing where a read is more than a load.
    #[inline(always)]
    pub fn read_hits(&mut self, socket: usize, read: impl FnOnce(&mut Hits)) {
        if !self.intercepts {
            self.memory.with_hits(socket, read);
        }
    }

    #[inline]
    pub fn write(&mut self, socket: usize, address: u32, value: u64) {
        if self.intercepts && !self.flushes_always() {
            self.intercept(socket, address / LINE_WORDS);
        }
        self.memory.store(socket, address, value);
        if self.flushes_always() {
            self.memory.flush(socket, address / LINE_WORDS, Flush::Clflush);
        }
    }

    /// The same as a write to each of these neighbouring words of one line.
    pub fn write_words(&mut self, socket: usize, address: u32, values: &[u64]) {
        match self.intercepts {
            true => (address..).zip(values).for_each(|(address, &value)| self.write(socket, address, value)),
            false => self.memory.store_words(socket, address, values),
        }
    }

    #[inline(never)]
    fn intercept(&mut self, socket: usize, line: u32) {
        match self.flushes_always() {
            true => self.memory.flush(socket, line, Flush::Clflush),
            false => self.quiescence.domains[socket].accessed.add(line),
        }
    }

    /// Sends a written line to memory, where the scheme leaves that to software.
    pub fn write_back(&mut self, socket: usize, line: u32) {
        if self.setting.scheme.sharing == Sharing::Cached {
            self.memory.flush(socket, line, Flush::Clwb);
        }
    }

    /// Puts a written line on the socket's modification queue, where the scheme keeps one.
    pub fn record(&mut self, socket: usize, line: u32) {
        if self.tracks(Invalidation::Modified) {
            self.memory.spend_flushing(socket, self.setting.costs.queue_ns);
            self.quiescence.record(socket, line);
        }
    }

    /// When the socket's timer next asks it to quiesce; never, unless the scheme is periodic.
    pub fn due_ns(&self, socket: usize) -> f64 {
        match self.setting.scheme.quiescing {
            Quiescing::Periodic => self.quiescence.due_ns(&self.setting, socket),
            _ => f64::INFINITY,
        }
    }

    /// A whole quiescence of one socket. `also` flushes what the program tracks itself, such as freed objects.
    pub fn quiesce(&mut self, socket: usize, also: impl FnOnce(&mut Memory)) {
        let began_ns = self.memory.sockets[socket].now_ns;
        also(&mut self.memory);
        self.drop_stale(socket);
        self.finish_quiescence(socket, began_ns);
    }

    pub fn drop_stale(&mut self, socket: usize) {
        self.quiescence.drop_stale(&mut self.memory, &self.setting, socket);
    }

    pub fn finish_quiescence(&mut self, socket: usize, began_ns: f64) {
        self.quiescence.finish(&mut self.memory, &self.setting, socket, began_ns);
    }

    /// As [`Self::quiesce`], for a timer that is due. It gives the time taken.
    pub fn quiesce_by_timer(&mut self, socket: usize, also: impl FnOnce(&mut Memory)) -> f64 {
        let (began_ns, tick) =
            (self.memory.sockets[socket].now_ns, self.quiescence.domains[socket].quiesced + 1);
        self.quiesce(socket, also);
        // After millions of ticks, rounding can leave the counter just short of the one that fired.
        let domain = &mut self.quiescence.domains[socket];
        domain.quiesced = domain.quiesced.max(tick);
        self.memory.sockets[socket].now_ns - began_ns
    }

    pub fn size_bytes(&self) -> usize {
        self.memory.size_bytes() + self.quiescence.size_bytes()
    }
}
