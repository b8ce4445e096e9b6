//! Arrays that `realloc` moves or several threads fill, as the recorder reports them. Addresses are in MiB.

use crate::trace::collector::{Collector, ThreadKey};
use crate::trace::history::{Change, History, Holds};
use crate::trace::stacks::Stacks;
use crate::trace::{Backing, Mapping, Sample, Source, Trace, TraceKind};
use numalab_base::progress::complete;
use std::ops::Range;
use std::rc::Rc;

const MIB: u64 = 1 << 20;
const STEP_NS: u64 = 10_000_000;

struct Program {
    collector: Collector,
    stacks: Stacks,
    history: History,
    now_ns: u64,
}

impl Program {
    fn new() -> Self {
        Self { collector: Collector::new(1), stacks: Stacks::default(), history: History::new(), now_ns: 1 }
    }

    fn map(&mut self, Range { start, end }: Range<u64>, holds: Holds) {
        let (start, end) = (start * MIB, end * MIB);
        let mapping = Mapping { start, end, name: String::new(), backing: Backing::Anonymous, segment: None };
        self.history.push((self.now_ns, Change::Map { pid: 1, mapping: Rc::new(mapping), holds }));
    }

    fn add(&mut self, tid: u32, places: Range<u64>, source: Source) {
        for place in places {
            let sample = Sample { source, weight: 256.0, ..Sample::new(self.now_ns, place * MIB) };
            self.collector.push(1, ThreadKey::Id(tid), sample).unwrap();
            self.collector.set_chain(self.stacks.number(1, [u64::from(tid)].into_iter()));
            self.now_ns += STEP_NS;
        }
    }

    /// Thread 1 goes on filling its array, which is found in this mapping.
    fn grow(&mut self, mapping: Range<u64>, filled: Range<u64>) {
        self.map(mapping, Holds::MovedData);
        self.add(1, filled, Source::FirstTouch);
    }

    /// The MiB that were filled in the array's allocation, and how many of its MiB thread 1 touched first.
    fn sizes(mut self, array: Range<u64>, may_balance: bool) -> (u64, usize) {
        self.add(9, array.clone(), Source::LocalMemory);
        let finisher = self.collector.finish(Trace::outline(TraceKind::Accesses), self.history);
        let mut finisher = finisher.with_stacks(self.stacks, Default::default(), may_balance);
        let trace = complete(|| Ok(finisher.advance())).unwrap();
        let allocation = trace.code.allocation_at(1, array.start * MIB).map(|at| at as u32);
        let fills = trace.code.fills.iter().filter(|fill| fill.allocation == allocation);
        let touches = trace.samples.iter().filter(|own| own.source == Source::FirstTouch);
        let own = touches.filter(|own| trace.threads[own.thread as usize].tid == 1);
        (fills.map(|fill| fill.bytes).sum::<u64>() / MIB, own.count())
    }
}

#[test]
fn an_array_that_moves_onto_its_former_places_is_whole() {
    for may_balance in [false, true] {
        let mut program = Program::new();
        program.map(990..1000, Holds::Data);
        program.add(1, 990..1000, Source::FirstTouch);
        program.grow(979..993, 989..993);
        program.grow(979..1000, 993..1000);
        program.grow(957..1000, 978..1000);
        program.grow(913..957, 956..957);
        program.grow(940..1000, 984..995);
        assert_eq!(program.sizes(940..995, may_balance), (55, 55));
    }
}

#[test]
fn an_array_that_ends_within_a_former_place_does_not_count_the_rest_of_that() {
    let mut program = Program::new();
    program.map(980..1000, Holds::Data);
    program.add(1, 980..1000, Source::FirstTouch);
    program.grow(959..981, 979..985);
    assert_eq!(program.sizes(959..985, false), (26, 26));
}

#[test]
fn an_array_is_whole_though_the_recorder_found_none_of_its_earlier_places() {
    let mut program = Program::new();
    program.add(1, 900..950, Source::FirstTouch);
    program.grow(800..860, 850..860);
    assert_eq!(program.sizes(800..860, false), (60, 60));
}

#[test]
fn growing_an_array_does_not_make_a_loop_the_filler_of_what_others_filled() {
    let mut program = Program::new();
    program.add(1, 100..200, Source::FirstTouch);
    program.map(800..850, Holds::Data);
    program.add(2, 800..850, Source::FirstTouch);
    program.grow(800..860, 850..860);
    assert_eq!(program.sizes(800..860, false).1, 10);
}

#[test]
fn the_pages_that_were_missed_where_two_slices_meet_count_in_the_size() {
    for (missed_pages, expected) in [(60.0, 40), (128.0, 20)] {
        let mut program = Program::new();
        program.map(100..140, Holds::Data);
        for slice in 0..40 {
            let weight = if slice == 39 { 256.0 } else { 256.0 - missed_pages };
            let touch = Sample { source: Source::FirstTouch, weight, ..Sample::new(1, (100 + slice) * MIB) };
            program.collector.push(1, ThreadKey::Id(10 + slice as u32), touch).unwrap();
            program.collector.set_chain(program.stacks.number(1, [0x40].into_iter()));
        }
        assert_eq!(program.sizes(100..140, false).0, expected);
    }
}
