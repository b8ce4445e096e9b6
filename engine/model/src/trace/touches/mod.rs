//! Joins page faults to the accesses that were sampled beside them.
//!
//! Every page faults once, and few pages are ever sampled. So the faults are replaced by one sample of
//! [`Source::FirstTouch`] for each page that is sampled later, and by sums of what each piece of code filled.

use super::code::{Allocation, Code, Fill};
use super::history::Processes;
use super::{Backing, Op, Sample, Source, Trace};
use crate::machine::BASE_SHIFT;
use numalab_base::Ranges;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

/// A read maps the zero page, and the write that follows places the page. Balancing never faults again so soon.
const WRITE_AFTER_READ_NS: u64 = 100_000_000;
/// Smaller pieces are a heap that grows, and not arrays of their own.
const LEAST_ALLOCATION_BYTES: u64 = 1 << 20;
/// A loop must have faulted in this share of a moved array to be taken for its filler.
const MOVED_SHARE: f64 = 0.8;
/// At so many places it is checked that other code has not filled such an array.
const PROBES: u64 = 16;
/// The recorder may miss so much of an ordered fill in one piece.
const UNSAMPLED_BYTES: u64 = 512 << 10;
/// And at most so much where two slices meet.
const SEAM_BYTES: u64 = 256 << 10;
const MOST_LOOKS: usize = 200_000;
/// Shared memory that starts empty. A file's pages may have been in the page cache before the program ran.
const FRESH_SEGMENTS: [&str; 5] = ["/dev/zero", "/SYSV", "/memfd:", "/anon_hugepage", "/dev/shm/"];

/// A process's own memory, or a segment.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Space {
    Process(u32),
    Segment(u64),
}

/// Neighbouring pages that one thread faulted in.
struct Touch {
    sample: Sample,
    chain: u32,
    /// In its space.
    start: u64,
    bytes: u64,
}

#[derive(Default)]
struct Loop {
    faulted_bytes: u64,
    /// The latest pages that it has filled in order, with those that `realloc` has moved below them.
    array: Range<u64>,
    /// That array was found moved. It may grow on into places that other mappings have had.
    is_grown: bool,
}

struct Growth {
    array_start: u64,
    /// From the first page that the fault stands for. Earlier touches there are out of date.
    replaces: Range<u64>,
    /// Where the array was before, if it has just moved.
    former: Range<u64>,
}

impl Loop {
    fn goes_on_at(&self, address: u64) -> bool {
        address.checked_sub(self.array.end).is_some_and(|gap| gap <= UNSAMPLED_BYTES)
    }
}

#[derive(Default)]
pub(super) struct Touches {
    all: Vec<Touch>,
    /// The latest touch of each page.
    held: BTreeMap<Space, Ranges<u32>>,
    /// Touches and addresses of the pages that were sampled.
    sampled: FxHashSet<(u32, u64)>,
    /// By thread and chain.
    loops: FxHashMap<(u32, u32), Loop>,
}

fn place(trace: &Trace, processes: &Processes, sample: &Sample) -> Option<(Space, u64)> {
    let mapping = processes.mappings().get(sample.mapping as usize)?;
    match mapping.segment {
        None if mapping.backing == Backing::ReadOnlyFile => None,
        None => Some((Space::Process(trace.threads[sample.thread as usize].pid), sample.address)),
        Some(segment) => FRESH_SEGMENTS.iter().any(|name| mapping.name.starts_with(name)).then(|| {
            (Space::Segment(segment.id), (sample.address - mapping.start).wrapping_add(segment.offset))
        }),
    }
}

impl Touches {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    fn holder(&self, space: Space, address: u64) -> Option<u32> {
        self.held.get(&space)?.get(address).map(|(_, touch)| *touch)
    }

    /// The bytes below a fault whose own faults were lost: those since the same loop was last seen in this allocation.
    fn gap_below(&self, fault: &Sample, chain: u32, pid: u32, processes: &Processes) -> Option<u64> {
        let (range, &earlier) = self.held.get(&Space::Process(pid))?.below(fault.address)?;
        let earlier = &self.all[earlier as usize];
        let is_same_loop = (earlier.sample.thread, earlier.chain) == (fault.thread, chain)
            && processes.allocation_around(pid, fault.address)?.start < range.end;
        fault.address.checked_sub(range.end).filter(|_| is_same_loop)
    }

    /// Whether `realloc` has moved these pages here: a loop that was filling an array goes on in its new place.
    /// The place may have had pages before, most likely of the same array.
    fn were_moved(&self, pages: &Range<u64>, filler: (u32, u32), pid: u32) -> bool {
        let bytes = pages.end - pages.start;
        let probes =
            (0..PROBES).filter_map(|at| self.holder(Space::Process(pid), pages.start + bytes / PROBES * at));
        let of_others =
            probes.map(|at| &self.all[at as usize]).filter(|own| (own.sample.thread, own.chain) != filler);
        self.loops.get(&filler).is_some_and(|own| own.faulted_bytes as f64 >= MOVED_SHARE * bytes as f64)
            && of_others.count() as f64 <= (1.0 - MOVED_SHARE) * PROBES as f64
    }

    /// For a fault that adds to an array which `realloc` has grown: where the array starts, and the pages that are new.
    fn growth(
        &self,
        pages: &Range<u64>,
        filler: (u32, u32),
        pid: u32,
        processes: &mut Processes,
    ) -> Option<Growth> {
        let (found, own) = (processes.just_moved(pid, pages.start), self.loops.get(&filler)?);
        let (array, goes_on) = (own.array.clone(), own.goes_on_at(pages.start));
        // A new look at the mapping may show more of the array than was known.
        let is_known =
            |mapping: &Range<u64>| goes_on && array.start <= mapping.start.saturating_add(UNSAMPLED_BYTES);
        match found {
            Some(mapping) if !is_known(&mapping) => {
                let has_left = !goes_on && array.end - array.start <= pages.end - mapping.start;
                self.were_moved(&(mapping.start..pages.start), filler, pid).then(|| Growth {
                    array_start: mapping.start,
                    replaces: mapping.start..mapping.end.max(pages.end),
                    former: if has_left { array } else { 0..0 },
                })
            }
            _ => (goes_on && (own.is_grown || found.is_some())).then(|| Growth {
                array_start: found.map_or(array.start, |mapping| array.start.max(mapping.start)),
                replaces: array.end..pages.end,
                former: 0..0,
            }),
        }
    }

    /// The pages that lay there are gone, and are no part of any array's size.
    fn forget(&mut self, space: Space, pages: Range<u64>) {
        let held = self.held.entry(space).or_default();
        for (part, touch) in held.within(pages.clone()) {
            let bytes = &mut self.all[*touch as usize].bytes;
            *bytes = bytes.saturating_sub(part.end - part.start);
        }
        held.remove(pages);
    }

    /// `fault` stands for as many pages, from its own upwards, as its weight says.
    pub fn add(&mut self, fault: &Sample, chain: u32, trace: &Trace, processes: &mut Processes) {
        let shift = fault.page_shift.max(BASE_SHIFT);
        let fault = Sample { address: fault.address >> shift << shift, ..*fault };
        let bytes = (fault.weight as u64).saturating_mul(1 << shift);
        let lost = self.place_pages(&fault, bytes, chain, trace, processes);
        // Also without a mapping: the array may have moved on before the recorder looked.
        let faulted = &mut self.loops.entry((fault.thread, chain)).or_default().faulted_bytes;
        *faulted = faulted.saturating_add(bytes).saturating_add(lost.unwrap_or(0));
    }

    /// Gives the bytes before these whose faults were lost, if any.
    fn place_pages(
        &mut self,
        fault: &Sample,
        bytes: u64,
        chain: u32,
        trace: &Trace,
        processes: &mut Processes,
    ) -> Option<u64> {
        let (space, address) = place(trace, processes, fault)?;
        let (pid, shift) = (trace.threads[fault.thread as usize].pid, fault.page_shift.max(BASE_SHIFT));
        let (filler, is_own, start) =
            ((fault.thread, chain), space == Space::Process(pid), address >> shift << shift);
        let end = start.checked_add(bytes)?;
        let growth = is_own.then(|| self.growth(&(start..end), filler, pid, processes)).flatten();
        // Balancing makes placed pages fault again, and each process faults on a segment's pages just to map them.
        let is_repeat = self.holder(space, start).map_or(processes.was_running(pid), |earlier| {
            !is_own || fault.time_ns - self.all[earlier as usize].sample.time_ns > WRITE_AFTER_READ_NS
        });
        if is_repeat && (processes.may_balance || !is_own) && growth.is_none() {
            return None;
        }
        let array_start = growth.as_ref().map_or(start, |growth| growth.array_start);
        if is_own && (shift == BASE_SHIFT || growth.is_some()) {
            processes.join_allocations(pid, array_start, end);
        }
        let has_gaps = is_own && growth.is_none() && trace.capture.lost_samples.is_some_and(|lost| lost > 0);
        let lost = has_gaps.then(|| self.gap_below(fault, chain, pid, processes)).flatten();
        let gap = growth.as_ref().map_or(lost.unwrap_or(0), |growth| start - growth.replaces.start);
        let own = self.loops.entry(filler).or_default();
        own.array =
            if growth.is_none() && own.goes_on_at(start) { own.array.start } else { array_start }..end;
        own.is_grown = growth.is_some();
        for gone in growth.into_iter().flat_map(|growth| [growth.former, growth.replaces]) {
            self.forget(space, gone);
        }
        let (sample, start) = (Sample { address: fault.address - gap, ..*fault }, start - gap);
        self.held.entry(space).or_default().insert(start..end, self.all.len() as u32);
        self.all.push(Touch { sample, chain, start, bytes: end - start });
        lost
    }

    pub fn note_access(&mut self, sample: &Sample, trace: &Trace, processes: &Processes) {
        let Some((space, address)) = place(trace, processes, sample) else { return };
        if let Some(touch) = self.holder(space, address) {
            let Touch { sample: fault, start, .. } = &self.all[touch as usize];
            // Base pages even within a huge one, since two arrays may share that.
            self.sampled
                .insert((touch, fault.address.wrapping_add(address - start) >> BASE_SHIFT << BASE_SHIFT));
        }
    }

    /// Replaces the faults among the trace's samples.
    pub fn merge_into(&self, trace: &mut Trace, processes: &Processes) {
        let mut sampled = Vec::from_iter(self.sampled.iter().copied());
        sampled.sort_unstable();
        let first_touch = |(touch, address): (u32, u64)| {
            let Touch { sample, chain, .. } = self.all[touch as usize];
            let holds = processes
                .mappings()
                .get(sample.mapping as usize)
                .is_some_and(|own| (own.start..own.end).contains(&address));
            let mapping = if holds { sample.mapping } else { Sample::NO_MAPPING };
            (Sample { address, mapping, weight: 1.0, op: Op::Write, ..sample }, chain)
        };
        let mut first_touches = sampled.into_iter().map(first_touch).peekable();
        let mut merged: (Vec<Sample>, Vec<u32>) = Default::default();
        for at in (0..trace.samples.len()).filter(|&at| trace.samples[at].source != Source::FirstTouch) {
            let access = trace.samples[at];
            merged.extend(std::iter::from_fn(|| {
                first_touches.next_if(|(own, _)| own.time_ns <= access.time_ns)
            }));
            merged.extend([(access, trace.chain_of(at))]);
        }
        (trace.samples, trace.sample_chains) = merged;
    }

    /// While the recorder samples few faults, it misses the last pages of one thread's slice and the first of the next.
    /// Gives the touch below each such seam, with the seam's bytes.
    fn seams<'a>(&'a self, code: &'a Code) -> impl Iterator<Item = (&'a Touch, u64)> {
        // A team's leader runs the same loop under other callers.
        let instruction = |touch: &Touch| code.chains.get(touch.chain as usize).map(|chain| chain.0);
        self.held
            .values()
            .flat_map(|held| held.within(0..u64::MAX).zip(held.within(0..u64::MAX).skip(1)))
            .filter_map(move |((upper, above), (lower, below))| {
                let ([above, below], bytes) =
                    ([above, below].map(|&at| &self.all[at as usize]), upper.start - lower.end);
                let is_seam =
                    above.sample.thread != below.sample.thread && instruction(above) == instruction(below);
                (is_seam && bytes <= SEAM_BYTES).then_some((below, bytes))
            })
    }

    /// After [`allocations`].
    pub fn fills(&self, trace: &Trace, code: &Code) -> Vec<Fill> {
        let mut sums: BTreeMap<(u32, u32, Option<u32>), u64> = BTreeMap::new();
        let touched = self.all.iter().map(|touch| (touch, touch.bytes));
        for (Touch { sample, chain, bytes, .. }, more) in touched.chain(self.seams(code)) {
            let pid = trace.threads[sample.thread as usize].pid;
            let allocation =
                code.allocation_at(pid, sample.address.saturating_add(bytes / 2)).map(|at| at as u32);
            let sum = sums.entry((pid, *chain, allocation)).or_default();
            *sum = sum.saturating_add(more);
        }
        sums.into_iter()
            .map(|((pid, chain, allocation), bytes)| Fill { pid, chain, allocation, bytes })
            .collect()
    }
}

/// The large allocations that samples fell in.
pub(super) fn allocations(trace: &Trace, processes: &Processes) -> Vec<Allocation> {
    let samples = trace.samples.iter().step_by(trace.samples.len().div_ceil(MOST_LOOKS) | 1);
    let around = |sample: &Sample| {
        processes.allocation_around(trace.threads[sample.thread as usize].pid, sample.address)
    };
    let large = samples.filter_map(around).filter(|own| own.end - own.start >= LEAST_ALLOCATION_BYTES);
    BTreeSet::from_iter(large).into_iter().collect()
}

#[cfg(test)]
mod tests;
