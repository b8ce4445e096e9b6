//! A trace as references to densely numbered pages. A page is a process and an address's upper bits.

use super::PAGE_BYTES;
use super::program::SCRAMBLE;
use crate::trace::{Op, Sample, Trace};
use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

pub struct Referenced {
    /// `page << 1 | write`, in the trace's order.
    pub references: Vec<u32>,
    /// By page, in order of appearance: where it starts.
    pub addresses: Vec<u64>,
}

/// `page_shift` is the base-2 logarithm of the page size; pages are 4 KiB without one.
pub fn references_of(trace: &Trace, page_shift: Option<u32>) -> Referenced {
    let mut numbering = Numbering::new(trace, 1, page_shift);
    let references = trace.samples.iter().map(|sample| numbering.refer(sample).1).collect();
    Referenced { references, addresses: numbering.addresses }
}

/// Deals a trace's threads to the client's in turn, and numbers pages as they appear.
pub(super) struct Numbering {
    /// By thread of the trace.
    seats: Vec<Seat>,
    /// By address space. They are only looked into, so their order cannot matter.
    spaces: Vec<HashMap<u64, u32, BuildHasherDefault<PageHasher>>>,
    shift: u32,
    pub addresses: Vec<u64>,
}

#[derive(Clone, Copy)]
struct Seat {
    client_thread: usize,
    /// Client threads share no pages, so each has its own copy of a process.
    space: usize,
}

impl Numbering {
    pub fn new(trace: &Trace, threads: usize, page_shift: Option<u32>) -> Self {
        let mut spaces = HashMap::new();
        let seat = |(index, thread): (usize, &crate::trace::Thread)| {
            let (client_thread, unused) = (index % threads, spaces.len());
            Seat { client_thread, space: *spaces.entry((client_thread, thread.pid)).or_insert(unused) }
        };
        Self {
            seats: trace.threads.iter().enumerate().map(seat).collect(),
            spaces: vec![HashMap::default(); spaces.len()],
            shift: page_shift.unwrap_or(PAGE_BYTES.ilog2()),
            addresses: Vec::new(),
        }
    }

    /// The client thread that makes the access, and its reference.
    #[inline]
    pub fn refer(&mut self, sample: &Sample) -> (usize, u32) {
        let Seat { client_thread, space } = self.seats[sample.thread as usize];
        let number = sample.address >> self.shift;
        let page = *self.spaces[space].entry(number).or_insert_with(|| {
            self.addresses.push(number << self.shift);
            self.addresses.len() as u32 - 1
        });
        (client_thread, page << 1 | u32::from(sample.op == Op::Write))
    }
}

/// The standard hasher would take longer than the replay itself.
#[derive(Default)]
struct PageHasher(u64);

impl Hasher for PageHasher {
    #[inline]
    fn write_u64(&mut self, number: u64) {
        // Folding twice keeps strided page numbers apart in the low bits, which choose the bucket.
        let once = (self.0 ^ number).wrapping_mul(SCRAMBLE);
        let twice = (once ^ once >> 32).wrapping_mul(SCRAMBLE);
        self.0 = twice ^ twice >> 32;
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    #[inline]
    fn finish(&self) -> u64 {
        self.0
    }
}
