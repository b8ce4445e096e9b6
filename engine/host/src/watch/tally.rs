//! Turns a tick's samples into flows between nodes.

use super::homes::Homes;
use super::modelled::Server;
use crate::events::stream::{self, Described};
use crate::nodes::Nodes;
use crate::root::Root;
use crate::views::{SampleKind, Sampled, SampledFlow};
use numalab_model::machine::Machine;
use numalab_model::trace::Vendor;
use numalab_model::trace::export::perf_records::SAMPLE;
use numalab_model::trace::timer::{ASSUMED_CACHE_BYTES, SampledCache};
use numalab_readers::perf::event::{Class, Event};
use numalab_readers::perf::sample::{self, RawSample};
use numalab_readers::perf::source::{op, source};
use std::collections::BTreeMap;

const KERNEL_SPACE: u64 = 1 << 63;
/// Few, so that the cache is warm within a fraction of the first tick.
const CACHE_LINES: usize = 64;
/// With fewer of a tick's samples beyond the cache, those are chance.
const UNCACHED_SHARE: f64 = 0.1;

pub struct Tally {
    pid: u32,
    /// All of a sampler's events have the same fields.
    layout: Option<Event>,
    /// By an event's id less one, for those that `numalab record` makes itself.
    classes: Vec<Option<Class>>,
    /// For samples of the timer.
    cache: Option<SampledCache>,
    /// Of those that hit it: the local and the remote ones.
    cached: [u64; 2],
    server: Option<Server>,
    /// Of the hardware that samples, if any does.
    vendor: Option<Vendor>,
    block_bytes: u64,
    node_of_block: BTreeMap<u64, u32>,
    pub homes: Homes,
    sums: Sampled,
    /// By the node that asks and the node that holds.
    weights: BTreeMap<(u32, u32), f64>,
}

/// As the readers of traces judge it. Faults and the demo have no sources, so all their samples count.
fn is_traffic(sample: &RawSample, vendor: Option<Vendor>) -> bool {
    vendor.is_none()
        || source(sample.data_src, sample.latency_cycles, vendor)
            .among_known(op(sample.data_src))
            .reaches_memory()
}

impl Tally {
    pub fn new(root: &Root, nodes: &Nodes, pid: u32, kind: SampleKind, events: &[Described]) -> Self {
        let (block_bytes, blocks) = nodes.blocks(root).unwrap_or((1, Vec::new()));
        let mut owners: BTreeMap<u64, Option<u32>> = BTreeMap::new();
        for (id, block) in blocks.iter().flat_map(|(id, own)| own.iter().map(move |block| (*id, *block))) {
            // A block that straddles two nodes proves nothing.
            owners.entry(block).and_modify(|owner| *owner = None).or_insert(Some(id));
        }
        Self {
            pid,
            layout: events.first().and_then(|event| Event::parse(&event.attributes.bytes())),
            classes: events.iter().map(|event| Class::own(&event.attributes.name)).collect(),
            cache: (kind == SampleKind::Timer).then(|| {
                SampledCache::new(nodes.cache_bytes(root).unwrap_or(ASSUMED_CACHE_BYTES), CACHE_LINES)
            }),
            cached: [0; 2],
            server: nodes.only().filter(|_| kind != SampleKind::Faults).and_then(|_| Server::new(pid).ok()),
            vendor: events.iter().find_map(|event| Vendor::of_event(&event.attributes.name)),
            block_bytes,
            node_of_block: owners.into_iter().filter_map(|(block, owner)| Some((block, owner?))).collect(),
            homes: Homes::new(pid, nodes.topology.nodes.iter().map(|node| node.id).collect()),
            sums: Sampled { kind, ..Sampled::default() },
            weights: BTreeMap::new(),
        }
    }

    /// Gives the number of samples. Only with `balances` can a fault have moved a page; else it made a new one.
    pub fn add(&mut self, nodes: &Nodes, records: &[u8], balances: bool) -> u64 {
        self.sums.lost += stream::records(records).map(|record| record.lost()).sum::<u64>();
        let decoded = |record: stream::Record| {
            let (sample, lists) = sample::decode(self.layout.as_ref()?, record.body())?;
            let class = *self.classes.get((record.word(0)? as usize).checked_sub(1)?)?;
            Some((class, RawSample { node: lists.own_node(), ..sample }))
        };
        let samples = stream::records(records).filter(|record| record.kind == SAMPLE).filter_map(decoded);
        let mut samples =
            Vec::from_iter(samples.filter(|(_, sample)| (1..KERNEL_SPACE).contains(&sample.address)));
        let count = samples.len() as u64;
        samples.sort_by_key(|(_, sample)| sample.time_ns);
        let is_unplaced = |sample: &RawSample| sample.pid == self.pid && self.known_node(sample).is_none();
        let unplaced = samples.iter().filter(|(class, sample)| class.is_none() && is_unplaced(sample));
        let mut asked =
            self.homes.ask(&Vec::from_iter(unplaced.map(|(_, sample)| sample.address))).into_iter();
        let home = |(class, sample): &(Option<Class>, RawSample)| {
            if class.is_none() && is_unplaced(sample) {
                asked.next().flatten()
            } else {
                self.known_node(sample)
            }
        };
        for ((class, sample), home) in samples.iter().zip(Vec::from_iter(samples.iter().map(home))) {
            match class {
                Some(Class::FirstTouch) => self.note_first_touches(sample),
                // The thread's time belongs to its tick's main access.
                Some(Class::SameLoop) => {}
                _ => {
                    self.sums.count += 1;
                    let ends = sample.cpu.and_then(|cpu| nodes.of_cpu(cpu)).zip(home);
                    if let Some((node, home)) = ends.filter(|_| is_traffic(sample, self.vendor)) {
                        self.count(sample, node, home, balances);
                    }
                }
            }
        }
        count
    }

    fn note_first_touches(&mut self, run: &RawSample) {
        let bytes = run.period.unwrap_or(1) * run.page_bytes.max(self.homes.page_bytes);
        if let Some(server) = self.server.as_mut().filter(|_| run.pid == self.pid) {
            server.touch(run.tid, run.address, bytes);
        }
    }

    fn known_node(&self, sample: &RawSample) -> Option<u32> {
        let block = (sample.physical_address != 0).then(|| sample.physical_address / self.block_bytes);
        sample.node.map(u32::from).or_else(|| self.node_of_block.get(&block?).copied())
    }

    fn count(&mut self, sample: &RawSample, node: u32, home_after: u32, balances: bool) {
        let is_own = sample.pid == self.pid;
        let is_cached = self.cache.as_mut().is_some_and(|cache| cache.hits(sample.pid, sample.address));
        if let Some(server) = self.server.as_mut().filter(|_| is_own) {
            server.access(sample.tid, sample.address, !is_cached);
        }
        if is_cached {
            self.cached[usize::from(node != home_after)] += 1;
            return;
        }
        let before = match self.sums.kind {
            SampleKind::Accesses | SampleKind::Timer => Some(home_after),
            SampleKind::Faults => self.homes.get(sample.address).filter(|_| balances && is_own),
        };
        match before {
            None => self.sums.first_touches += 1,
            Some(home) if home == node => self.sums.local += 1,
            Some(_) => self.sums.remote += 1,
        }
        if before.is_some_and(|home| home != home_after) {
            self.sums.migrated_pages += (sample.page_bytes / self.homes.page_bytes).max(1);
        }
        if is_own {
            self.homes.set(sample.address, sample.page_bytes, home_after);
        }
        *self.weights.entry((node, before.unwrap_or(home_after))).or_default() +=
            if self.sums.kind == SampleKind::Timer { 1.0 } else { sample.period.unwrap_or(1) as f64 };
    }

    /// What was added since the last call.
    pub fn take(&mut self, machine: &Machine, span_s: f64) -> Sampled {
        let kind = self.sums.kind;
        let mut sums = std::mem::replace(&mut self.sums, Sampled { kind, ..Sampled::default() });
        let ([local, remote], mut weights) =
            (std::mem::take(&mut self.cached), std::mem::take(&mut self.weights));
        sums.fits_in_cache = ((sums.local + sums.remote) as f64) < UNCACHED_SHARE * (local + remote) as f64;
        if sums.fits_in_cache {
            (sums.local, sums.remote) = (sums.local + local, sums.remote + remote);
            weights.clear();
        }
        sums.flows = SampledFlow::within(span_s, weights);
        sums.links_per_s = SampledFlow::over_links(&sums.flows, machine);
        sums.modelled = self.server.as_mut().map(|server| server.take(span_s, sums.fits_in_cache));
        sums
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_reached_memory_is_a_flow() {
        let cases = [
            ("local DRAM", 2 | 0x82 << 5, Some(Vendor::Amd), true),
            ("AMD's own L3 under Linux 6.1", 2 | 0x442 << 5, Some(Vendor::Amd), false),
            ("AMD's store beyond L2", 4 | 1 << 5, Some(Vendor::Amd), false),
            ("Intel's store that missed L1", 4 | 0xc << 5, Some(Vendor::Intel), false),
            ("uncached", 2 | 0x2002 << 5, Some(Vendor::Intel), false),
            ("the demo's store", 4 | 1 << 5, None, true),
        ];
        for (name, data_src, vendor, counts) in cases {
            assert_eq!(is_traffic(&RawSample { data_src, ..RawSample::default() }, vendor), counts, "{name}");
        }
    }
}
