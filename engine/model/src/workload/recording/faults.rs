//! What the pattern of a fault trace reveals. A fault does not say why it happened: a first touch, a
//! write after a read of the zero page, or a hint fault of automatic balancing.

use super::Role;
use crate::trace::{Backing, Trace};
use crate::workload::layout::Layout;
use std::collections::BTreeSet;

/// Balancing never marks a page twice within this time, so a closer fault is another thread's echo.
const SCAN_GAP_NS: u64 = 100_000_000;
/// A pass of balancing takes at least this long.
const SCAN_PASS_NS: u64 = 1_000_000_000;
/// Threads that fault on one page at once are closer together than this.
const SIMULTANEOUS_NS: u64 = 1_000_000;
/// Fewer repeats than this, or than one per hundred pages, are start-up accidents and prove nothing.
const MINIMUM_REPEATS: usize = 20;

pub fn roles(trace: &Trace, layout: &Layout, pages: &[u32]) -> Vec<Role> {
    let time = |index: usize| trace.samples[index].time_ns;
    let mut first: Vec<Option<usize>> = vec![None; layout.pages.len()];
    let mut second = first.clone();
    for (index, &page) in pages.iter().enumerate() {
        let page = page as usize;
        let start = *first[page].get_or_insert(index);
        if time(index) - time(start) > SIMULTANEOUS_NS {
            second[page].get_or_insert(index);
        }
    }
    // Where most pages fault again sooner than balancing could make them, the region was read before
    // it was written. The read only mapped the zero page, so the second fault places the page.
    let mut placing = first.clone();
    for region in layout.regions.iter().filter(|region| region.backing == Backing::Anonymous) {
        let soon = |&page: &usize| {
            first[page].zip(second[page]).is_some_and(|(a, b)| time(b) - time(a) < SCAN_PASS_NS)
        };
        if 2 * region.pages.clone().filter(soon).count() > region.pages.len() {
            region.pages.clone().for_each(|page| placing[page] = second[page].or(first[page]));
        }
    }

    let mut last_ns = vec![0; layout.pages.len()];
    let mut mappers = BTreeSet::new();
    let roles = pages.iter().enumerate().map(|(index, &page)| {
        let since = time(index) - std::mem::replace(&mut last_ns[page as usize], time(index));
        let sample = &trace.samples[index];
        // Each process faults once on a shared page, only to map it.
        let maps =
            trace.mappings.get(sample.mapping as usize).is_some_and(|mapping| mapping.segment.is_some())
                && mappers.insert((page, trace.threads[sample.thread as usize].pid));
        match placing[page as usize] {
            Some(placing) if index == placing => Role::First,
            _ if maps => Role::Noise,
            Some(placing) if index > placing && since >= SCAN_GAP_NS => Role::Repeat,
            _ => Role::Noise,
        }
    });
    let mut roles: Vec<Role> = roles.collect();
    if roles.iter().filter(|role| **role == Role::Repeat).count()
        < MINIMUM_REPEATS.max(layout.pages.len() / 100)
    {
        roles.iter_mut().filter(|role| **role == Role::Repeat).for_each(|role| *role = Role::Noise);
    }
    roles
}
