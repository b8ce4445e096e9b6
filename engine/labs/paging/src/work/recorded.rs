//! A trace dealt out to the client's threads: its own threads go to them in turn.

use super::{PAGE_BYTES, SLICE};
use numalab_model::trace::references::{Numbering, References};
use numalab_model::trace::{Sample, Trace};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Numbers the trace's pages in slices.
pub(super) struct Recorded {
    trace: Rc<Trace>,
    threads: usize,
    /// By thread of the trace. Client threads share no pages, so each has its own copy of a process.
    spaces: Vec<u32>,
    numbering: Numbering,
}

/// The numbered references, and who makes each.
pub(super) struct Dealt {
    trace: Rc<Trace>,
    threads: usize,
    pub references: References,
}

impl Recorded {
    pub fn new(trace: Rc<Trace>, threads: usize) -> Self {
        let mut known = BTreeMap::new();
        let space = |thread: usize| {
            let unused = known.len() as u32;
            *known.entry((thread % threads, trace.threads[thread].pid)).or_insert(unused)
        };
        let spaces = (0..trace.threads.len()).map(space).collect();
        Self { trace, threads, spaces, numbering: Numbering::default() }
    }

    pub fn advance(&mut self) -> Option<Dealt> {
        let left = &self.trace.samples[self.numbering.count()..];
        let space = |sample: &Sample| self.spaces[sample.thread as usize];
        for run in left[..left.len().min(SLICE)].chunk_by(|a, b| space(a) == space(b)) {
            let accesses = run.iter().map(|sample| (sample.address / PAGE_BYTES as u64, sample.op));
            self.numbering.push(space(&run[0]), accesses);
        }
        (left.len() <= SLICE).then(|| Dealt {
            trace: self.trace.clone(),
            threads: self.threads,
            references: std::mem::take(&mut self.numbering).finish(),
        })
    }
}

impl Dealt {
    pub fn thread_at(&self, position: usize) -> usize {
        self.trace.samples[position].thread as usize % self.threads
    }

    /// By page: where it starts in the trace.
    pub fn addresses(&self) -> Vec<u64> {
        self.references.pages.iter().map(|(_, number)| number * PAGE_BYTES as u64).collect()
    }
}
