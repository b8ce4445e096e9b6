//! What sends requests: cores, which stall on their misses, or a list that is offered as fast as it is accepted.

use crate::programs::Requests;
use crate::request::{Clock, LINE_BYTES, NEVER, Request};
use numalab_model::trace::{Op, Trace};
use std::rc::Rc;

/// Ordinary writes that a core may have on their way to the cache or the controller.
const WRITE_BUFFER: u32 = 16;

#[derive(Clone)]
pub struct Core {
    requests: Requests,
    per_clock: f64,
    next: Request,
    /// When it reaches the next request's instruction, unless it is held up.
    ready: f64,
    /// The instruction of the last request that it sent.
    sent: u64,
    /// The instructions of the reads that it waits for, the oldest first.
    reads: Vec<u64>,
    writes: u32,
    log_writes: u32,
}

impl Core {
    pub fn new(mut requests: Requests, clock_ns: f64) -> Self {
        let (next, per_clock) = (requests.draw(), requests.program.core.speed * clock_ns);
        let ready = next.instruction as f64 / per_clock;
        Self { requests, per_clock, next, ready, sent: 0, reads: Vec::new(), writes: 0, log_writes: 0 }
    }

    /// The last instruction that fits in the window with this read.
    fn window_end(&self, read: u64) -> u64 {
        read + u64::from(self.requests.program.core.window)
    }

    /// The instruction at which it must stop until memory answers. Nothing after a log may start before the log is safe.
    fn stop(&self) -> u64 {
        match self.log_writes > 0 && !self.next.is_persistent {
            true => self.sent,
            false => self.reads.first().map_or(u64::MAX, |&oldest| self.window_end(oldest)),
        }
    }

    pub(crate) fn next_event(&self) -> Clock {
        let has_room = match self.next {
            Request { is_persistent: true, .. } => true,
            Request { is_write: true, .. } => self.writes < WRITE_BUFFER,
            _ => self.reads.len() < self.requests.program.core.reads as usize,
        };
        if has_room && self.next.instruction < self.stop() { self.ready as Clock } else { NEVER }
    }

    /// Call it no sooner than [`Self::next_event`].
    pub fn send(&mut self, now: Clock) -> Request {
        let request = std::mem::replace(&mut self.next, self.requests.draw());
        match request {
            Request { is_persistent: true, .. } => self.log_writes += 1,
            Request { is_write: true, .. } => self.writes += 1,
            _ => self.reads.push(request.instruction),
        }
        self.sent = request.instruction;
        self.ready = self.ready.max(now as f64) + (self.next.instruction - self.sent) as f64 / self.per_clock;
        request
    }

    pub fn complete(&mut self, request: &Request, now: Clock) {
        let stop = self.stop();
        match request {
            Request { is_persistent: true, .. } => self.log_writes -= 1,
            Request { is_write: true, .. } => self.writes -= 1,
            _ => drop(
                self.reads
                    .iter()
                    .position(|&read| read == request.instruction)
                    .map(|at| self.reads.remove(at)),
            ),
        }
        if let Some(beyond) = self.next.instruction.checked_sub(stop) {
            self.ready = self.ready.max(now as f64 + beyond as f64 / self.per_clock);
        }
    }

    pub fn instructions(&self, now: Clock) -> f64 {
        let to_go = (self.ready - now as f64).max(0.0) * self.per_clock;
        (self.next.instruction as f64 - to_go).min(self.stop() as f64).max(self.sent as f64)
    }
}

#[derive(Clone)]
pub enum List {
    /// Each with the first clock at which it may be offered.
    Timed(Rc<[(Clock, Request)]>),
    /// Its threads take turns at being this many sources.
    Trace(Rc<Trace>, usize),
}

impl List {
    pub fn count(&self) -> usize {
        match self {
            Self::Timed(requests) => requests.len(),
            Self::Trace(trace, _) => trace.samples.len(),
        }
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<(Clock, Request)> {
        match self {
            Self::Timed(requests) => requests.get(index).copied(),
            Self::Trace(trace, sources) => trace.samples.get(index).map(|sample| {
                // Processes may use the same address for different memory, so bits above any address tell them apart.
                let process = trace.threads[sample.thread as usize].pid ^ trace.threads[0].pid;
                let line = (sample.address / LINE_BYTES) ^ (u64::from(process % (1 << 16)) << 42);
                let source = (sample.thread % *sources as u32) as u8;
                (0, Request { line, source, is_write: sample.op == Op::Write, ..Request::default() })
            }),
        }
    }
}
