//! The BI runtime under the paper's names. Under another scheme the same calls do what that scheme has of
//! them: RCU's grace period, or nothing.

use super::heap::Heap;
use super::monitor::Monitor;
use super::rules::Rules;
use super::words::{Link, Pointer, link_address, pack_link, unpack_link};
use crate::memory::{Flush, LINE_BYTES, LINE_WORDS, Memory};
use crate::quiescence::LineSet;
use crate::rack::Rack;
use crate::schemes::Reuse;
use crate::views::Life;
use std::collections::VecDeque;

#[derive(Debug, Clone)]
pub struct Runtime {
    pub rack: Rack,
    pub heap: Heap,
    pub monitor: Monitor,
    /// By thread.
    pub sections: Vec<Option<Section>>,
    /// The quiescence queue of each socket, oldest first.
    pub queues: Vec<VecDeque<Freed>>,
    /// By socket: what anyone has freed since it last quiesced.
    pub unflushed: Vec<LineSet>,
    /// RCU's only clock.
    frees: i64,
}

#[derive(Debug, Clone, Copy)]
pub struct Section {
    pub socket: usize,
    /// How many objects had been freed when it began.
    pub frees_before: i64,
}

#[derive(Debug, Clone, Copy)]
pub struct Freed {
    pub line: u32,
    /// The socket's logical time; under RCU, how many were freed before it.
    pub at: i64,
}

impl Runtime {
    pub fn new(mut rack: Rack, heap: Heap, monitor: Monitor, threads: usize) -> Self {
        let sockets = rack.setting().sockets;
        rack.quiescence.lines_in_use = Some(heap.lines_in_use());
        let (queues, unflushed) = (vec![VecDeque::new(); sockets], vec![LineSet::default(); sockets]);
        Self { rack, heap, monitor, sections: vec![None; threads], queues, unflushed, frees: 0 }
    }

    pub fn rules(&self) -> Rules<'_> {
        Rules(self.rack.setting())
    }

    pub fn now_ns(&self, socket: usize) -> f64 {
        self.rack.memory.sockets[socket].now_ns
    }

    pub fn bi_enter(&mut self, thread: usize, socket: usize) {
        self.sections[thread] = Some(Section { socket, frees_before: self.frees });
    }

    pub fn bi_exit(&mut self, thread: usize) {
        self.sections[thread] = None;
    }

    pub fn readers_inside(&self, socket: usize) -> usize {
        self.sections.iter().flatten().filter(|section| section.socket == socket).count()
    }

    /// The link of a head or an item, as the socket's cache has it.
    pub fn bi_dereference(&mut self, socket: usize, line: u32) -> Link {
        unpack_link(self.load(socket, link_address(line)))
    }

    pub fn bi_assign_pointer(&mut self, socket: usize, line: u32, link: Link) {
        self.rack.write(socket, link_address(line), pack_link(link));
        self.monitor.linked(line, link);
        if self.rules().writes_back_pointer() {
            self.write_back(socket, line);
        }
        if self.heap.is_tracked(line) {
            self.rack.record(socket, line);
        }
    }

    /// Changes to an object that is not `tracked` go on no modification queue.
    pub fn bi_alloc(&mut self, socket: usize, tracked: bool) -> Option<Pointer> {
        if !self.heap.has_room() {
            (0..self.queues.len()).for_each(|owner| self.bi_reclaim(owner));
        }
        let line = self.heap.take(socket, tracked)?;
        self.rack.quiescence.lines_in_use = Some(self.heap.lines_in_use());
        Some(self.monitor.allocated(line))
    }

    pub fn can_alloc(&self) -> bool {
        self.heap.has_room() || (0..self.queues.len()).any(|socket| self.reusable(socket) > 0)
    }

    pub fn bi_free(&mut self, socket: usize, line: u32) {
        // A writer with a stale view may free what is not live. The allocator ignores that.
        if self.heap.life(line) != Life::Live {
            return;
        }
        let (setting, mut at) = (self.rack.setting(), self.frees);
        self.frees += 1;
        if self.rules().is_bi() {
            at = self.rack.quiescence.logical_time(setting, socket, self.now_ns(socket));
            self.rack.memory.spend_flushing(socket, setting.costs.queue_ns);
            self.unflushed.iter_mut().for_each(|lines| lines.add(line));
        }
        if self.rules().reuse() == Reuse::AtOnce {
            return self.give_back(socket, line);
        }
        self.heap.hold_back(line);
        self.queues[socket].push_back(Freed { line, at });
    }

    /// Frees at once an object that no other socket has been shown.
    pub fn free_private(&mut self, socket: usize, line: u32) {
        if self.rules().is_bi() {
            self.rack.memory.flush(socket, line, Flush::Clflush);
        }
        if self.heap.life(line) == Life::Live {
            self.give_back(socket, line);
        }
    }

    /// What was freed before this time may be reused. It never waits.
    pub fn synchronize_bi(&self) -> i64 {
        match self.rules().is_bi() {
            true => self.rack.quiescence.horizon(self.rack.setting()),
            false => {
                self.sections.iter().flatten().map(|section| section.frees_before).min().unwrap_or(i64::MAX)
            }
        }
    }

    /// How many at the front of the socket's queue have waited long enough.
    pub fn reusable(&self, socket: usize) -> usize {
        let horizon = self.synchronize_bi();
        self.queues[socket].partition_point(|freed| freed.at < horizon)
    }

    pub fn bi_reclaim(&mut self, socket: usize) {
        for _ in 0..self.reusable(socket) {
            if let Some(freed) = self.queues[socket].pop_front() {
                self.give_back(socket, freed.line);
            }
        }
    }

    pub fn held_back_bytes(&self) -> f64 {
        let held = |socket: usize| self.queues[socket].len() - self.reusable(socket);
        (LINE_BYTES * (0..self.queues.len()).map(held).sum::<usize>()) as f64
    }

    pub fn bi_free_object_quiescent(&mut self, socket: usize) {
        if self.rack.setting().safeguards.flush_freed {
            self.unflushed[socket].flush(&mut self.rack.memory, socket);
        }
        self.unflushed[socket].clear();
    }

    /// The callback flushes what the program tracks itself.
    pub fn bi_stale_object_quiescent(&mut self, socket: usize, callback: impl FnOnce(&mut Memory)) {
        self.rack.drop_stale(socket);
        if self.rack.setting().safeguards.flush_stale {
            callback(&mut self.rack.memory);
        }
    }

    pub fn load(&mut self, socket: usize, address: u32) -> u64 {
        let stale_before = self.rack.memory.sockets[socket].counts.stale_reads;
        let (began_ns, value) = (self.now_ns(socket), self.rack.read(socket, address));
        let (memory, line) = (&self.rack.memory, address / LINE_WORDS);
        if memory.sockets[socket].counts.stale_reads > stale_before {
            let age_ns = (began_ns - memory.copy_seen(socket, address).superseded_ns).max(0.0);
            self.monitor.read_stale(line, age_ns, memory.monitor.excused >> socket & 1 == 1);
        }
        value
    }

    pub fn write_back(&mut self, socket: usize, line: u32) {
        self.rack.write_back(socket, line);
        self.rack.memory.fence(socket);
    }

    fn give_back(&mut self, socket: usize, line: u32) {
        self.heap.give_back(socket, line);
        self.monitor.given_back(line);
    }
}
