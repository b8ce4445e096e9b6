//! How much memory the recorded programs hold. Samples miss cold pages, so the answer is a range.

use crate::trace::Trace;
use crate::workload::layout::{Layout, Region};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Footprint {
    /// The pages seen, and those that their counts suggest were missed.
    pub least_bytes: f64,
    /// The size of the mappings seen, or the memory in use on the host if that is less.
    pub most_bytes: Option<f64>,
}

impl Footprint {
    /// Of some regions. `counts` are each page's samples. A trace that is `complete` shows every page.
    pub(super) fn of(
        trace: &Trace,
        layout: &Layout,
        regions: &[Region],
        counts: &[u8],
        complete: bool,
    ) -> Self {
        let seen = |region: &Region| -> f64 {
            layout.pages[region.pages.clone()].iter().map(|page| page.bytes() as f64).sum()
        };
        if complete {
            let bytes = regions.iter().map(seen).sum();
            return Self { least_bytes: bytes, most_bytes: Some(bytes) };
        }
        let size = |region: &Region| {
            let mapping = &trace.mappings[region.mapping?];
            Some(((mapping.end - mapping.start) as f64).max(seen(region)))
        };
        // Chao's lower bound on the species in a population, from those seen once and twice.
        let estimate = |region: &Region| {
            let pages_seen =
                |times| counts[region.pages.clone()].iter().filter(|&&n| n == times).count() as f64;
            let (once, twice) = (pages_seen(1), pages_seen(2));
            let missed = once * (once - 1.0) / (2.0 * (twice + 1.0));
            let span = layout.pages[region.pages.end - 1].address - layout.pages[region.pages.start].address;
            let most = size(region).unwrap_or((span as f64).max(seen(region)));
            most.min(seen(region) * (1.0 + missed / region.pages.len() as f64))
        };
        let nodes = trace.topology.iter().flat_map(|topology| &topology.nodes);
        let used: Option<f64> =
            nodes.map(|node| Some(node.memory_bytes?.checked_sub(node.free_bytes?)? as f64)).sum();
        let least_bytes: f64 = regions.iter().map(estimate).sum();
        // A program that has ended by the time that perf notes the free memory is not in it.
        let used = used.filter(|&used| used >= least_bytes);
        let mapped = regions.iter().map(|region| size(region).unwrap_or(estimate(region))).sum();
        let mapped = Some(mapped).filter(|_| !trace.mappings.is_empty());
        Self { least_bytes, most_bytes: mapped.into_iter().chain(used).reduce(f64::min) }
    }
}
