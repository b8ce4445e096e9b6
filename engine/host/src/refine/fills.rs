//! Follows plain fills from a few of their faults, so that the kernel need not sample them all.
//!
//! Sampling a fault costs nearly as much as the fault. One in [`FAULTS_PER_DEEP_STACK`] is always sampled: a sparse
//! fault. If two of those lie exactly so many pages apart, the same loop has touched the pages between them. Each CPU
//! counts for itself, so a step in which a thread loses or changes its CPU is shorter or longer.
//!
//! The event for every fault is switched one CPU and one thread at a time, and the recorder may be held up in between.
//! So each loop's own samples tell whether it was on: a sparse fault then comes twice.

use super::runs::Place;
use crate::events::catalog::FAULTS_PER_DEEP_STACK;
use numalab_readers::perf::sample::RawSample;
use rustc_hash::FxHashMap;

const MOST_PLACES: usize = 1 << 16;
const FILLING_NS: u64 = 2_000_000;
/// So many uneven steps in a row are believed after a plain one. Before one, they may add up to the second.
const UNEVEN_STEPS: u8 = 3;
const LONGEST_STEP_PAGES: u64 = 4 * FAULTS_PER_DEEP_STACK;
/// A leap costs a look at the process's mappings, which a loop earns by filling pages in order. It can save up for a few.
const PAGES_PER_LEAP: u64 = 256;
const MOST_SAVED_PAGES: u64 = 16 * PAGES_PER_LEAP;

/// What is known of the loop at one place.
#[derive(Clone, Copy, Default)]
struct Progress {
    /// Of its latest fault.
    address: u64,
    /// Which events have given the latest fault.
    by_sparse: bool,
    by_every: bool,
    /// The address and the time of the fault after which pages may be missing.
    known: (u64, Option<u64>),
    /// How many more uneven steps are believed.
    trust: u8,
    saved_pages: u64,
}

/// What a fault adds.
pub struct Step {
    /// The fault, with the pages before it whose own faults were not sampled.
    pub touch: RawSample,
    /// A loop that was filling in order goes on elsewhere, so `realloc` may have moved its array.
    pub is_leap: bool,
}

#[derive(Default)]
pub struct Fills {
    places: FxHashMap<Place, Progress>,
    /// By thread: the time of its latest sparse fault.
    faulted_ns: FxHashMap<u32, u64>,
}

impl Fills {
    /// `fault` has the address of its page, and that page's size. Gives `None` if the other event has given it already.
    pub fn step(&mut self, place: Place, fault: &RawSample, is_sparse: bool) -> Option<Step> {
        if self.places.len() >= MOST_PLACES {
            *self = Self::default();
        }
        let own = self.places.entry(place).or_default();
        let pages_from = |address: u64| fault.address.wrapping_sub(address) / fault.page_bytes;
        if is_sparse {
            self.faulted_ns.extend(fault.time_ns.map(|ns| (fault.tid, ns)));
        }
        let (pages, unknown_pages) = (pages_from(own.address), pages_from(own.known.0));
        if pages == 0 && !(if is_sparse { own.by_sparse } else { own.by_every }) {
            (own.by_sparse, own.by_every) = (true, true);
            return None;
        }
        let is_near = (1..=LONGEST_STEP_PAGES).contains(&pages);
        // The first step after the event for every fault is switched off cannot be told from a gap in the fill.
        let may_have_missed = own.by_sparse && !own.by_every && is_near;
        let is_plain = if may_have_missed { is_sparse && pages == FAULTS_PER_DEEP_STACK } else { pages == 1 };
        let goes_on = is_plain || may_have_missed && own.trust > 0;
        let is_leap = !is_near && own.saved_pages >= PAGES_PER_LEAP;
        let mut touch = RawSample { period: Some(1), ..*fault };
        if goes_on && may_have_missed {
            // The earlier time puts the touch before any use of these pages.
            (touch.address, touch.time_ns) = (own.known.0 + fault.page_bytes, own.known.1);
            touch.period = Some(unknown_pages);
        }
        if goes_on || !may_have_missed || unknown_pages > LONGEST_STEP_PAGES {
            own.known = (fault.address, fault.time_ns);
        }
        own.trust = if is_plain { UNEVEN_STEPS } else { own.trust.saturating_sub(1) * u8::from(is_near) };
        own.saved_pages = match goes_on {
            true => (own.saved_pages + pages).min(MOST_SAVED_PAGES),
            false => own.saved_pages - if is_leap { PAGES_PER_LEAP } else { 0 },
        };
        (own.address, own.by_sparse, own.by_every) = (fault.address, is_sparse, !is_sparse);
        Some(Step { touch, is_leap })
    }

    pub fn is_filling(&self, tick: &RawSample) -> bool {
        self.faulted_ns.get(&tick.tid).is_some_and(|&ns| tick.time_ns < Some(ns + FILLING_NS))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use numalab_base::Random;
    use std::collections::BTreeSet;

    const PAGE: u64 = 4096;
    const START: u64 = 1 << 20;

    /// The kernel's two events, and the pages that their samples add up to.
    #[derive(Default)]
    struct Host {
        fills: Fills,
        faults_by_cpu: [u64; 2],
        pages: BTreeSet<u64>,
        leaps: usize,
    }

    impl Host {
        fn fault(&mut self, tid: u32, cpu: usize, page: u64, samples_all: bool) {
            self.faults_by_cpu[cpu] += 1;
            let fault = RawSample { tid, address: page * PAGE, page_bytes: PAGE, ..RawSample::default() };
            let is_due = self.faults_by_cpu[cpu].is_multiple_of(FAULTS_PER_DEEP_STACK);
            // Either event may come first.
            for is_sparse in [cpu == 0, cpu != 0] {
                let is_sampled = if is_sparse { is_due } else { samples_all };
                let step = is_sampled.then(|| self.fills.step((tid, 0, 0), &fault, is_sparse)).flatten();
                let Some(Step { touch, is_leap }) = step else { continue };
                self.pages.extend((0..touch.period.unwrap()).map(|at| touch.address / PAGE + at));
                self.leaps += usize::from(is_leap);
            }
        }
    }

    #[test]
    fn slices_are_whole_but_for_their_ends_while_only_one_cpu_samples_every_fault() {
        const SLICE: u64 = 4096;
        for (seed, samples_all) in (0..20).zip([[false, false], [true, false], [false, true]].iter().cycle())
        {
            let (mut host, mut random, mut done) = (Host::default(), Random::new(seed, "turns"), [0; 16]);
            while done.iter().any(|&pages| pages < SLICE) {
                let (tid, turn) = (random.below(16), 100 + random.below(400) as u64);
                let end = SLICE.min(done[tid] + turn);
                let cpu = if samples_all.contains(&true) { tid % 2 } else { random.below(2) };
                (done[tid]..end).for_each(|at| {
                    host.fault(tid as u32, cpu, START + tid as u64 * SLICE + at, samples_all[cpu])
                });
                done[tid] = end;
            }
            let is_inner =
                |at: &u64| (FAULTS_PER_DEEP_STACK..SLICE - 2 * FAULTS_PER_DEEP_STACK).contains(&(at % SLICE));
            assert!(
                (0..16 * SLICE).filter(is_inner).all(|at| host.pages.contains(&(START + at))),
                "seed {seed}"
            );
            assert!(host.pages.iter().all(|page| (START..START + 16 * SLICE).contains(page)));
        }
    }

    #[test]
    fn switching_every_fault_on_again_loses_nothing() {
        let mut host = Host::default();
        (0..2000).for_each(|at| host.fault(1, 0, START + at, at >= 1000));
        assert!(host.pages.into_iter().eq(START + FAULTS_PER_DEEP_STACK - 1..START + 2000));
    }

    #[test]
    fn pages_that_a_loop_passes_over_are_not_given_to_it() {
        let strided: fn(u64) -> u64 = |at| 2 * at;
        let in_blocks: fn(u64) -> u64 = |at| at + at / 8 * 8;
        for (page_of, samples_all) in [(strided, true), (strided, false), (in_blocks, true)] {
            for cpu in [0, 1] {
                let (mut host, pages) = (Host::default(), (0..5000).map(|at| START + page_of(at)));
                pages.clone().for_each(|page| host.fault(1, cpu, page, samples_all));
                assert!(host.pages.is_subset(&pages.collect()));
                assert_eq!(host.pages.len() == 5000, samples_all);
            }
        }
    }

    #[test]
    fn leaps_are_reported_for_an_ordered_fill_and_seldom_for_a_scattered_one() {
        for samples_all in [true, false] {
            let mut host = Host::default();
            // The last two moves come in quick succession.
            let stretches = [(9 * START, 2000), (5 * START, 40), (7 * START, 2000)];
            let pages = stretches.into_iter().flat_map(|(start, pages)| start..start + pages);
            pages.for_each(|page| host.fault(1, 0, page, samples_all));
            assert_eq!(host.leaps, 2);
            (0..50_000).for_each(|at| host.fault(1, 0, START + at * 40_503 % START, samples_all));
            assert!(host.leaps <= 2 + 16);
        }
    }
}
