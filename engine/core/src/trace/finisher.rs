//! The last stage of every trace reader: time order, then each sample's mapping and thread.

use super::Trace;
use super::history::{History, Processes};
use super::sort::Sorter;
use crate::input::Step;

/// Changes to address spaces that one slice applies.
const CHANGES: usize = 1 << 13;

pub struct Finisher {
    trace: Trace,
    /// From the numbers that threads had while reading to their places in the trace.
    renumbered: Vec<u32>,
    sorter: Sorter,
    processes: Processes,
    sorted: usize,
    finished: usize,
    start_ns: Option<u64>,
}

impl Finisher {
    pub(super) fn new(trace: Trace, renumbered: Vec<u32>, history: History) -> Self {
        let (sorter, processes) = (Sorter::new(trace.samples.len()), Processes::new(history));
        Self { trace, renumbered, sorter, processes, sorted: 0, finished: 0, start_ns: None }
    }

    pub fn advance(&mut self) -> Step<Trace> {
        let total = self.trace.samples.len();
        if self.finished < self.sorted {
            self.resolve();
        } else if self.sorted < total {
            self.sorted = self.sorter.advance(&mut self.trace.samples);
        } else {
            for thread in self.trace.threads.iter_mut().filter(|thread| thread.name.is_none()) {
                thread.name = self.processes.name(thread.pid, thread.tid);
            }
            self.trace.mappings = self.processes.take_mappings();
            self.trace.samples.shrink_to_fit();
            let spent = Trace::outline(self.trace.kind);
            return Step::Done(std::mem::replace(&mut self.trace, spent));
        }
        Step::Working(self.finished as f64 / total as f64)
    }

    fn resolve(&mut self) {
        let mut budget = CHANGES;
        for sample in &mut self.trace.samples[self.finished..self.sorted] {
            if !self.processes.catch_up(sample.time_ns, &mut budget) {
                return;
            }
            sample.thread = self.renumbered[sample.thread as usize];
            let pid = self.trace.threads[sample.thread as usize].pid;
            sample.mapping = self.processes.mapping(pid, sample.address);
            sample.time_ns -= *self.start_ns.get_or_insert(sample.time_ns);
            self.finished += 1;
        }
    }
}
