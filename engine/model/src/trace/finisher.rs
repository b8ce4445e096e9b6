//! The last stage of every trace reader: time order, then each sample's mapping and thread.

use super::history::{History, Processes};
use super::sort::Sorter;
use super::{Sample, Thread, Trace};
use numalab_base::Progress;
use std::collections::BTreeMap;

/// Changes to address spaces that one slice applies.
const CHANGES: usize = 1 << 13;

pub struct Finisher {
    trace: Trace,
    /// From the numbers that threads had while reading to their places in the trace.
    renumbered: Vec<u32>,
    sorter: Sorter,
    processes: Processes,
    /// Each sample's mapping, in the file's order, where the file gives it in place of a history.
    mapping_ids: Option<Vec<u32>>,
    sorted: usize,
    finished: usize,
    start_ns: Option<u64>,
    /// Whether any sample says what served it.
    has_sources: bool,
}

impl Finisher {
    pub(super) fn new(trace: Trace, renumbered: Vec<u32>, history: History, has_sources: bool) -> Self {
        let (sorter, processes) = (Sorter::new(trace.samples.len()), Processes::new(history));
        Self {
            trace,
            renumbered,
            sorter,
            processes,
            mapping_ids: None,
            sorted: 0,
            finished: 0,
            start_ns: None,
            has_sources,
        }
    }

    /// For a file that lists its threads, and gives each sample's place among the outline's mappings.
    pub fn with_known(mut self, threads: Vec<Thread>, mapping_ids: Vec<u32>) -> Self {
        let mut known =
            BTreeMap::from_iter(threads.into_iter().map(|thread| ((thread.pid, thread.tid), thread)));
        for thread in self.trace.threads.iter_mut().filter(|thread| thread.name.is_none()) {
            if let Some(known) = known.remove(&(thread.pid, thread.tid)) {
                *thread = known;
            }
        }
        Self { mapping_ids: Some(mapping_ids), ..self }
    }

    pub fn advance(&mut self) -> Progress<Trace> {
        let total = self.trace.samples.len();
        if self.finished < self.sorted {
            self.resolve();
        } else if self.sorted < total {
            self.sorted = self.sorter.advance(&mut self.trace.samples);
        } else {
            for thread in self.trace.threads.iter_mut().filter(|thread| thread.name.is_none()) {
                thread.name = self.processes.name(thread.pid, thread.tid);
            }
            if self.mapping_ids.is_none() {
                self.trace.mappings = self.processes.take_mappings();
            }
            self.trace.samples.shrink_to_fit();
            let spent = Trace::outline(self.trace.kind);
            return Progress::Done(std::mem::replace(&mut self.trace, spent));
        }
        Progress::Working(self.finished as f64 / total as f64)
    }

    fn resolve(&mut self) {
        let mut budget = CHANGES;
        for sample in &mut self.trace.samples[self.finished..self.sorted] {
            if !self.processes.catch_up(sample.time_ns, &mut budget) {
                return;
            }
            sample.thread = self.renumbered[sample.thread as usize];
            let pid = self.trace.threads[sample.thread as usize].pid;
            sample.mapping = match &self.mapping_ids {
                Some(ids) => {
                    let id = ids[sample.mapping as usize];
                    let mapping = self.trace.mappings.get(id as usize);
                    let holds =
                        mapping.is_some_and(|mapping| (mapping.start..mapping.end).contains(&sample.address));
                    if holds { id } else { Sample::NO_MAPPING }
                }
                None => self.processes.mapping(pid, sample.address),
            };
            sample.time_ns -= *self.start_ns.get_or_insert(sample.time_ns);
            if self.has_sources {
                sample.source = sample.source.among_known(sample.op);
            }
            self.finished += 1;
        }
    }
}
