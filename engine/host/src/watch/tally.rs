//! Turns a tick's samples into flows between nodes.

use super::homes::Homes;
use crate::events::stream::{self, Described};
use crate::nodes::Nodes;
use crate::rates::rounded;
use crate::root::Root;
use crate::views::{SampleKind, Sampled, SampledFlow};
use numalab_model::machine::Machine;
use numalab_model::trace::Vendor;
use numalab_model::trace::export::perf_records::SAMPLE;
use numalab_readers::perf::event::Event;
use numalab_readers::perf::sample::{self, RawSample};
use numalab_readers::perf::source::{op, source};
use std::collections::BTreeMap;

const KERNEL_SPACE: u64 = 1 << 63;

pub struct Tally {
    pid: u32,
    /// All of a sampler's events have the same fields.
    layout: Option<Event>,
    /// Of the hardware that samples, if any does.
    vendor: Option<Vendor>,
    block_bytes: u64,
    node_of_block: BTreeMap<u64, u32>,
    pub homes: Homes,
    sums: Sampled,
    /// By the node that asks and the node that holds.
    weights: BTreeMap<(u32, u32), f64>,
}

fn nothing(kind: SampleKind) -> Sampled {
    Sampled {
        kind,
        count: 0,
        lost: 0,
        first_touches: 0,
        local: 0,
        remote: 0,
        migrated_pages: 0,
        flows: Vec::new(),
        links_per_s: Vec::new(),
    }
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
            vendor: events.iter().find_map(|event| Vendor::of_event(&event.attributes.name)),
            block_bytes,
            node_of_block: owners.into_iter().filter_map(|(block, owner)| Some((block, owner?))).collect(),
            homes: Homes::new(pid, nodes.topology.nodes.iter().map(|node| node.id).collect()),
            sums: nothing(kind),
            weights: BTreeMap::new(),
        }
    }

    /// Gives the number of samples. Only with `balances` can a fault have moved a page; else it made a new one.
    pub fn add(&mut self, nodes: &Nodes, records: &[u8], balances: bool) -> u64 {
        self.sums.lost += stream::records(records).map(|record| record.lost()).sum::<u64>();
        let samples = stream::records(records).filter(|record| record.kind == SAMPLE);
        let samples = samples.filter_map(|record| sample::decode(self.layout.as_ref()?, record.body()));
        let mut samples =
            Vec::from_iter(samples.filter(|sample| (1..KERNEL_SPACE).contains(&sample.address)));
        let count = samples.len() as u64;
        self.sums.count += count;
        samples.retain(|sample| is_traffic(sample, self.vendor));
        samples.sort_by_key(|sample| sample.time_ns);
        let is_unplaced = |sample: &RawSample| sample.pid == self.pid && self.physical_node(sample).is_none();
        let unplaced =
            Vec::from_iter(samples.iter().filter(|sample| is_unplaced(sample)).map(|sample| sample.address));
        let mut asked = self.homes.ask(&unplaced).into_iter();
        let placed = samples.iter().map(|sample| {
            if is_unplaced(sample) { asked.next().flatten() } else { self.physical_node(sample) }
        });
        for (sample, home) in samples.iter().zip(Vec::from_iter(placed)) {
            let node = sample.cpu.and_then(|cpu| nodes.of_cpu(cpu));
            node.zip(home).into_iter().for_each(|(node, home)| self.count(sample, node, home, balances));
        }
        count
    }

    fn physical_node(&self, sample: &RawSample) -> Option<u32> {
        self.node_of_block
            .get(&(sample.physical_address / self.block_bytes))
            .copied()
            .filter(|_| sample.physical_address != 0)
    }

    fn count(&mut self, sample: &RawSample, node: u32, home_after: u32, balances: bool) {
        let is_own = sample.pid == self.pid;
        let before = match self.sums.kind {
            SampleKind::Accesses => Some(home_after),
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
            sample.period.unwrap_or(1) as f64;
    }

    /// What was added since the last call.
    pub fn take(&mut self, machine: &Machine, span_s: f64) -> Sampled {
        let kind = self.sums.kind;
        let mut sums = std::mem::replace(&mut self.sums, nothing(kind));
        sums.links_per_s = vec![0.0; machine.links.len()];
        for ((node, home), weight) in std::mem::take(&mut self.weights) {
            let per_s = rounded(weight / span_s);
            if let (Ok(from), Ok(to)) = (machine.index_of(home), machine.index_of(node)) {
                machine.route(from, to).for_each(|link| sums.links_per_s[link] += per_s);
            }
            sums.flows.push(SampledFlow { node, home, per_s });
        }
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
