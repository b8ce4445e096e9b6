//! Takes names, ids and addresses out of a trace, and leaves what placement depends on.

use crate::trace::Trace;
use std::collections::{BTreeMap, BTreeSet};

/// Huge pages must stay whole, so memory moves in units of at least their size.
const LEAST_SHIFT: u8 = 21;
const MOST_SHIFT: u8 = 34;
/// The kernel's own names, which say nothing of a program.
const PLAIN_NAMES: [&str; 3] = ["", "[heap]", "[stack]"];

pub fn strip(trace: &mut Trace) {
    let policy = trace.policy_option().into_iter().flat_map(|option| ["numactl", option]);
    trace.command_line =
        trace.is_simulated().then_some(Trace::SIMULATOR).into_iter().chain(policy).map(Into::into).collect();
    // A probe's event is named after its function.
    trace.capture.events.clear();
    renumber_threads(trace);
    let mut aliases = BTreeMap::new();
    for mapping in trace.mappings.iter_mut().filter(|mapping| !PLAIN_NAMES.contains(&&*mapping.name)) {
        let next = aliases.len() + 1;
        mapping.name =
            format!("mapping {}", aliases.entry(std::mem::take(&mut mapping.name)).or_insert(next));
    }
    let mut numbers = BTreeMap::new();
    for segment in trace.mappings.iter_mut().filter_map(|mapping| mapping.segment.as_mut()) {
        let next = numbers.len() as u64;
        segment.id = *numbers.entry(segment.id).or_insert(next);
    }
    move_addresses(trace);
}

/// In their order, and 0 stays 0.
fn renumber_threads(trace: &mut Trace) {
    let ids: BTreeSet<u32> =
        trace.threads.iter().flat_map(|thread| [thread.pid, thread.tid]).chain([0]).collect();
    let numbers: BTreeMap<u32, u32> = ids.into_iter().zip(0..).collect();
    for thread in &mut trace.threads {
        (thread.pid, thread.tid, thread.name) = (numbers[&thread.pid], numbers[&thread.tid], None);
    }
}

/// Closes the gaps between the stretches in use, to one unit each.
fn move_addresses(trace: &mut Trace) {
    let shift = trace
        .samples
        .iter()
        .map(|sample| sample.page_shift)
        .max()
        .unwrap_or(0)
        .clamp(LEAST_SHIFT, MOST_SHIFT);
    let addresses = trace
        .samples
        .iter()
        .map(|sample| sample.address)
        .chain(trace.fetches.iter().map(|fetch| fetch.address));
    let mut used: BTreeSet<(u64, u64)> =
        trace.mappings.iter().map(|mapping| (mapping.start >> shift, mapping.end >> shift)).collect();
    addresses.for_each(|address| _ = used.insert((address >> shift, address >> shift)));
    // By the first unit of each stretch: how far down it moves.
    let (mut drops, mut free, mut dropped) = (BTreeMap::new(), 0, 0);
    for (first, last) in used {
        if first > free + 1 {
            dropped += first - free - 1;
            drops.insert(first, dropped);
        }
        free = free.max(last + 1);
    }
    let moved = |address: &mut u64| {
        *address -= drops.range(..=*address >> shift).next_back().map_or(0, |(_, units)| units << shift)
    };
    trace.samples.iter_mut().for_each(|sample| moved(&mut sample.address));
    trace.fetches.iter_mut().for_each(|fetch| moved(&mut fetch.address));
    trace.mappings.iter_mut().flat_map(|mapping| [&mut mapping.start, &mut mapping.end]).for_each(moved);
}
