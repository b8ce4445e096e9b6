//! The client's cores. Each has its own clock, and the threads pinned to it take turns.

use std::collections::VecDeque;

#[derive(Clone)]
pub struct Cores {
    cores: Vec<Core>,
    at_barrier: Vec<usize>,
}

#[derive(Clone, Default)]
struct Core {
    clock_us: f64,
    /// The first is running.
    ready: VecDeque<usize>,
    turn_began_us: f64,
}

/// The thread whose core is furthest behind.
pub struct Turn {
    pub thread: usize,
    pub clock_us: f64,
    /// From then on another thread comes first.
    pub until_us: f64,
}

impl Cores {
    pub fn new(cores: usize, threads: usize) -> Self {
        let mut all =
            Self { cores: vec![Core::default(); cores.min(threads)], at_barrier: (0..threads).collect() };
        all.release();
        all
    }

    pub fn core_of(&self, thread: usize) -> usize {
        thread % self.cores.len()
    }

    pub fn clock_us(&mut self, thread: usize) -> &mut f64 {
        &mut self.of(thread).clock_us
    }

    pub fn latest_us(&self) -> f64 {
        self.cores.iter().map(|core| core.clock_us).fold(0.0, f64::max)
    }

    pub fn has_finished(&self, thread: usize) -> bool {
        !self.at_barrier.contains(&thread) && !self.cores[self.core_of(thread)].ready.contains(&thread)
    }

    pub fn is_done(&self) -> bool {
        self.at_barrier.is_empty() && self.cores.iter().all(|core| core.ready.is_empty())
    }

    pub fn next_turn(&self, time_slice_us: f64) -> Option<Turn> {
        let busy = self.cores.iter().filter(|core| !core.ready.is_empty());
        let first = busy.clone().min_by(|a, b| a.clock_us.total_cmp(&b.clock_us))?;
        let others = busy.filter(|core| core.ready[0] != first.ready[0]).map(|core| core.clock_us);
        let turn_ends_us =
            if first.ready.len() > 1 { first.turn_began_us + time_slice_us } else { f64::INFINITY };
        Some(Turn {
            thread: first.ready[0],
            clock_us: first.clock_us,
            until_us: others.fold(turn_ends_us, f64::min),
        })
    }

    /// Lets the next thread have the core, if this one has had its time.
    pub fn share(&mut self, thread: usize, time_slice_us: f64) {
        let core = self.of(thread);
        if core.ready.len() > 1 && core.clock_us >= core.turn_began_us + time_slice_us {
            core.ready.rotate_left(1);
            core.turn_began_us = core.clock_us;
        }
    }

    pub fn finish(&mut self, thread: usize) {
        let core = self.of(thread);
        core.ready.pop_front();
        core.turn_began_us = core.clock_us;
    }

    /// Returns whether the thread was the last to arrive, so that all go on.
    pub fn wait_at_barrier(&mut self, thread: usize) -> bool {
        self.finish(thread);
        self.at_barrier.push(thread);
        let last = self.cores.iter().all(|core| core.ready.is_empty());
        if last {
            self.release();
        }
        last
    }

    fn release(&mut self) {
        let now_us = self.latest_us();
        self.cores.iter_mut().for_each(|core| (core.clock_us, core.turn_began_us) = (now_us, now_us));
        self.at_barrier.sort_unstable();
        for thread in std::mem::take(&mut self.at_barrier) {
            self.of(thread).ready.push_back(thread);
        }
    }

    fn of(&mut self, thread: usize) -> &mut Core {
        let core = self.core_of(thread);
        &mut self.cores[core]
    }
}
