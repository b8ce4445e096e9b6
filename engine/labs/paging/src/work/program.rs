//! One thread's program, as a state machine that can be cloned between steps.

use super::pagerank::PageRank;
use super::script::Script;
use super::sort::Sort;

/// Aligned 32-bit words. Each call is one reference.
pub trait Memory {
    fn read(&mut self, address: u64) -> Result<u32, Stopped>;
    fn write(&mut self, address: u64, value: u32) -> Result<(), Stopped>;
}

/// The memory cannot serve a reference. A program that meets this cannot go on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Stopped;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Status {
    Working,
    /// Every thread must get here, and see the others' writes, before any takes another step. Between
    /// two barriers, a page that one thread writes is touched by no other. A lone thread has no barriers.
    Barrier,
    Done,
}

impl Status {
    pub(super) fn barrier_among(threads: usize) -> Self {
        if threads > 1 { Self::Barrier } else { Self::Working }
    }
}

/// What a program computed. It is the same for any number of threads.
#[derive(Debug, Clone, PartialEq)]
pub struct Answer {
    /// Of every word of the result.
    pub digest: u64,
    pub summary: String,
    /// PageRank's ten best vertices, by their ids in the graph.
    pub top: Vec<(String, f64)>,
}

#[derive(Clone)]
pub struct Program(pub(super) Code);

#[derive(Clone)]
pub(super) enum Code {
    PageRank(PageRank),
    Sort(Sort),
    Script(Script),
}

impl Program {
    /// Makes at most four references, and perhaps none. Once done, it stays done.
    #[inline]
    pub fn step(&mut self, memory: &mut impl Memory) -> Result<Status, Stopped> {
        match &mut self.0 {
            Code::PageRank(program) => program.step(memory),
            Code::Sort(program) => program.step(memory),
            Code::Script(program) => program.step(memory),
        }
    }

    pub fn phase(&self) -> String {
        match &self.0 {
            Code::PageRank(program) => program.phase(),
            Code::Sort(program) => program.phase().into(),
            Code::Script(program) => program.phase().into(),
        }
    }

    /// The first thread of PageRank or sort has one when it is done.
    pub fn answer(&self) -> Option<Answer> {
        match &self.0 {
            Code::PageRank(program) => program.answer(),
            Code::Sort(program) => program.answer(),
            Code::Script(_) => None,
        }
    }

    /// Of the result read back so far; for a pattern, string or trace, of every word read.
    pub fn digest(&self) -> u64 {
        match &self.0 {
            Code::PageRank(program) => program.digest().value(),
            Code::Sort(program) => program.digest.value(),
            Code::Script(program) => program.digest.value(),
        }
    }
}

/// A running hash of words. Each round can be undone, so one wrong word always changes the result.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Digest(u64);

impl Digest {
    #[inline]
    pub fn add(&mut self, word: u32) {
        self.0 = (self.0.rotate_left(23) ^ u64::from(word)).wrapping_add(1).wrapping_mul(SCRAMBLE);
    }

    pub fn value(self) -> u64 {
        self.0
    }
}

/// 2^64 over the golden ratio. Multiplying by it spreads a number over the upper bits.
pub(super) const SCRAMBLE: u64 = 0x9e37_79b9_7f4a_7c15;
