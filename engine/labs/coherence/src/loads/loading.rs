//! The load test under way, on socket 0.

use super::{Flusher, Loads};
use crate::memory::{Counts, Flush, LINE_WORDS};
use crate::rack::Rack;
use crate::schemes::Sharing;
use crate::setting::Setting;
use crate::spec::Invalidation;
use crate::work::{Ending, Findings, Work};
use numalab_base::Random;
use numalab_lab::RunEvent;
use std::rc::Rc;

const SOCKET: usize = 0;
/// The test ends here, should an event shorten the period by much.
const MOST_QUIESCENCES: u64 = 1000;

#[derive(Clone)]
pub struct Loading {
    job: Rc<Loads>,
    rack: Rack,
    random: Random,
    duration_ns: f64,
    reached_ns: f64,
    /// No flush starts before this.
    rested_ns: f64,
}

impl Loading {
    /// The cache starts warm, and a period starts with its flush.
    pub(super) fn new(job: Rc<Loads>, setting: Setting) -> Self {
        let mut rack = Rack::new(job.lines as usize, setting);
        for line in 0..job.lines {
            rack.read(SOCKET, line * LINE_WORDS);
        }
        rack.memory.directory_messages = 0;
        rack.quiescence.domains[SOCKET].quiesced = -1;
        let socket = &mut rack.memory.sockets[SOCKET];
        (socket.now_ns, socket.counts, socket.pace) = (0.0, Counts::default(), job.pace(&setting));
        let (random, duration_ns) = (Random::new(job.seed, "loads"), job.duration_ns(&setting));
        Self { job, rack, random, duration_ns, reached_ns: 0.0, rested_ns: 0.0 }
    }

    fn load_until(&mut self, until_ns: f64) {
        let (lines, setting) = (self.job.lines as usize, *self.rack.setting());
        loop {
            let socket = &mut self.rack.memory.sockets[SOCKET];
            if socket.now_ns >= until_ns {
                return;
            }
            // Once every line is cached, each load hits and changes nothing, so they need only be counted.
            if socket.cache.entries().len() == lines && setting.scheme.sharing != Sharing::Flushed {
                let hit_ns = socket.pace * setting.costs.hit_ns;
                let hits = ((until_ns - socket.now_ns) / hit_ns).ceil();
                socket.counts.loads += hits as u64;
                socket.now_ns += hits * hit_ns;
                return;
            }
            self.rack.read(SOCKET, self.random.below(lines) as u32 * LINE_WORDS);
        }
    }

    /// Nobody writes, so where only modified lines are to go, the test names them all as modified.
    fn flush(&mut self) {
        let (setting, lines) = (*self.rack.setting(), self.job.lines);
        let names_lines =
            setting.safeguards.flush_stale && setting.runtime.invalidate == Invalidation::Modified;
        let socket = &mut self.rack.memory.sockets[SOCKET];
        let (began_ns, pace) = (socket.now_ns, std::mem::replace(&mut socket.pace, 1.0));
        let took_ns = self.rack.quiesce_by_timer(SOCKET, |memory| {
            (0..lines).filter(|_| names_lines).for_each(|line| memory.flush(SOCKET, line, Flush::Clflushopt));
        });
        let socket = &mut self.rack.memory.sockets[SOCKET];
        socket.pace = pace;
        if self.job.spec.flusher == Flusher::OtherCore {
            socket.now_ns = began_ns;
        }
        self.rested_ns = socket.now_ns + took_ns;
    }
}

impl Work for Loading {
    fn rack(&self) -> &Rack {
        &self.rack
    }

    fn rack_mut(&mut self) -> &mut Rack {
        &mut self.rack
    }

    fn advance(&mut self, until_ns: f64, _: &mut Vec<RunEvent>) {
        // The last step, and the last tick, may miss the end by a rounding error.
        let end_ns = self.duration_ns * (1.0 - 1e-12);
        loop {
            let due_ns = self.rack.due_ns(SOCKET).max(self.rested_ns).max(self.reached_ns);
            self.reached_ns = due_ns.min(until_ns).min(self.duration_ns);
            self.load_until(self.reached_ns);
            if self.reached_ns >= end_ns
                || self.rack.quiescence.domains[SOCKET].quiescences == MOST_QUIESCENCES
            {
                self.duration_ns = self.reached_ns;
                return;
            }
            if due_ns >= until_ns {
                return;
            }
            self.flush();
        }
    }

    fn ending(&self) -> Option<Ending> {
        (self.reached_ns == self.duration_ns).then_some(Ending { time_ns: self.duration_ns, failure: None })
    }

    fn progress(&self) -> f64 {
        self.reached_ns / self.duration_ns
    }

    fn findings(&self) -> Findings {
        let cores = if self.job.spec.flusher == Flusher::OtherCore { 2.0 } else { 1.0 };
        Findings {
            operations: self.rack.memory.sockets[SOCKET].counts.loads as f64,
            busy_ns: Some(cores * self.reached_ns),
            ..Findings::default()
        }
    }

    fn size_bytes(&self) -> usize {
        size_of::<Self>()
    }
}
