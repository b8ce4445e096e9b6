//! The last stage of every trace reader: time order, and then each sample's mapping, thread and code.

use super::code::NO_CHAIN;
use super::history::{History, Processes};
use super::seats;
use super::sort::Sorter;
use super::stacks::Stacks;
use super::timer::Weigher;
use super::touches::{self, Touches};
use super::{Sample, Source, Thread, Trace, TraceKind};
use numalab_base::Progress;
use std::collections::BTreeMap;

/// Changes to address spaces that one slice applies.
const CHANGES: usize = 1 << 13;
/// Samples that one slice resolves.
const SAMPLES: usize = 1 << 15;

pub struct Finisher {
    trace: Trace,
    /// From the numbers that threads had while reading to their places in the trace.
    renumbered: Vec<u32>,
    sorter: Sorter,
    processes: Processes,
    /// Each sample's mapping, in the file's order, where the file gives it in place of a history.
    mapping_ids: Option<Vec<u32>>,
    /// Each sample's chain, in the file's order. With `stacks`, these are numbers of stacks instead.
    chain_ids: Vec<u32>,
    stacks: Option<Stacks>,
    /// Set if the file's first touches are faults, which are yet to be joined to the accesses.
    touches: Option<Touches>,
    /// Set if the samples come straight from the timer.
    weigher: Option<Weigher>,
    is_described: bool,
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
            chain_ids: Vec::new(),
            stacks: None,
            touches: None,
            weigher: None,
            is_described: false,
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

    pub(super) fn with_chains(self, chain_ids: Vec<u32>) -> Self {
        Self { chain_ids, ..self }
    }

    /// For a file of the kernel's own records, whose samples carry the numbers of stacks in place of chains.
    /// `build_ids` are by path, for the mappings that lack theirs.
    pub fn with_stacks(
        mut self,
        stacks: Stacks,
        build_ids: BTreeMap<String, String>,
        may_balance: bool,
    ) -> Self {
        (self.processes.build_ids, self.processes.may_balance) = (build_ids, may_balance);
        Self { stacks: Some(stacks), touches: Some(Touches::default()), ..self }
    }

    pub fn advance(&mut self) -> Progress<Trace> {
        let total = self.trace.samples.len();
        if self.finished < self.sorted {
            self.resolve();
        } else if self.sorted < total {
            self.sorted = self.sorter.advance(&mut self.trace.samples);
        } else if !std::mem::replace(&mut self.is_described, true) {
            self.describe();
        } else if self.weigher.as_mut().is_none_or(|weigher| weigher.advance(&mut self.trace)) {
            return Progress::Done(self.finish());
        }
        Progress::Working(self.finished as f64 / total as f64)
    }

    fn resolve(&mut self) {
        let mut budget = CHANGES;
        let end = self.sorted.min(self.finished + SAMPLES);
        while self.finished < end {
            let mut sample = self.trace.samples[self.finished];
            if !self.processes.catch_up(sample.time_ns, &mut budget) {
                return;
            }
            let place_in_file = sample.mapping as usize;
            sample.thread = self.renumbered[sample.thread as usize];
            sample.mapping = self.mapping_of(&sample, place_in_file);
            sample.time_ns -= *self.start_ns.get_or_insert(sample.time_ns);
            if self.has_sources {
                sample.source = sample.source.among_known(sample.op);
            }
            let chain = self.chain_of(place_in_file);
            self.trace.sample_chains.extend(chain);
            if let Some(touches) = self.touches.as_mut().filter(|_| sample.source == Source::FirstTouch) {
                touches.add(&sample, chain.unwrap_or(NO_CHAIN), &self.trace, &mut self.processes);
            } else if let Some(touches) = self.touches.as_mut().filter(|touches| !touches.is_empty()) {
                touches.note_access(&sample, &self.trace, &self.processes);
            }
            self.trace.samples[self.finished] = sample;
            self.finished += 1;
        }
    }

    fn mapping_of(&mut self, sample: &Sample, place_in_file: usize) -> u32 {
        let Some(ids) = &self.mapping_ids else {
            return self.processes.mapping(self.trace.threads[sample.thread as usize].pid, sample.address);
        };
        let mapping = self.trace.mappings.get(ids[place_in_file] as usize);
        let holds = mapping.is_some_and(|mapping| (mapping.start..mapping.end).contains(&sample.address));
        if holds { ids[place_in_file] } else { Sample::NO_MAPPING }
    }

    fn chain_of(&mut self, place_in_file: usize) -> Option<u32> {
        let id = *self.chain_ids.get(place_in_file)?;
        Some(match &mut self.stacks {
            Some(stacks) => stacks.chain(id, &self.processes),
            None if (id as usize) < self.trace.code.chains.len() => id,
            None => NO_CHAIN,
        })
    }

    /// Once all samples are resolved. Their code and their first touches need the whole trace.
    fn describe(&mut self) {
        let (trace, processes) = (&mut self.trace, &self.processes);
        for thread in trace.threads.iter_mut().filter(|thread| thread.name.is_none()) {
            thread.name = processes.name(thread.pid, thread.tid);
        }
        let Some(stacks) = self.stacks.take() else { return };
        trace.code = stacks.into_code();
        self.touches.take_if(|_| trace.samples.iter().all(|sample| sample.source != Source::FirstTouch));
        let is_portable = self.touches.is_some() || trace.capture.timer.is_some();
        if is_portable || trace.kind == TraceKind::Faults && !trace.code.chains.is_empty() {
            trace.code.allocations = touches::allocations(trace, processes);
        }
        if is_portable {
            let start_ns = self.start_ns.unwrap_or(0);
            seats::assign(trace, |pid, tid| processes.born_ns.get(&(pid, tid))?.checked_sub(start_ns));
        }
        self.weigher = trace.capture.timer.clone().map(|timer| Weigher::new(timer, trace));
    }

    fn finish(&mut self) -> Trace {
        let spent = Trace::outline(self.trace.kind);
        let mut trace = std::mem::replace(&mut self.trace, spent);
        if self.weigher.is_some() {
            trace.retain(|sample| sample.address != 0);
        }
        if let Some(touches) = &self.touches {
            trace.code.fills = touches.fills(&trace, &trace.code);
            touches.merge_into(&mut trace, &self.processes);
        }
        if self.weigher.is_some() || self.touches.is_some() {
            trace.drop_idle_threads();
            trace.start_at_zero();
        }
        if trace.code.chains.is_empty() {
            trace.sample_chains = Vec::new();
        }
        if self.mapping_ids.is_none() {
            trace.mappings = self.processes.take_mappings();
        }
        trace.samples.shrink_to_fit();
        trace
    }
}
