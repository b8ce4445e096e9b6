//! The addresses of a trace, by 2 MiB block: each block is one huge page or some small ones.

use super::segments::{Place, Segments};
use crate::machine::{BASE_SHIFT, HUGE_SHIFT};
use crate::trace::page_set::PageSet;
use crate::trace::{Backing, Sample, Trace, TraceKind};
use crate::workload::layout::{Layout, Page, Process, Region, Thread};
use crate::workload::spec::PageSize;
use numalab_base::Order;
use rustc_hash::FxHashMap;
use std::collections::BTreeMap;

/// Without mappings, a gap this wide between touched pages starts a new region.
const REGION_GAP: u64 = 4 << 20;
/// Sampled accesses leave wide gaps within one large mapping too.
const SAMPLED_REGION_GAP: u64 = 256 << 20;

#[derive(Default)]
pub struct Blocks {
    /// By process and block number.
    blocks: FxHashMap<(u32, u64), Block>,
    segments: Segments,
}

#[derive(Default)]
struct Block {
    huge: bool,
    /// Whether it lies wholly within anonymous memory, as a transparent huge page must.
    eligible: bool,
    touched: PageSet,
    /// A page belongs to the mapping that it was first seen in: that of the block's first sample, but for these.
    mapping: u32,
    strays: BTreeMap<u64, u32>,
    first_page: u32,
}

fn key(place: Place) -> (u32, u64) {
    (place.pid, place.address >> HUGE_SHIFT)
}

impl Block {
    /// The offsets of the small pages in use, each with its mapping.
    fn pages(&self) -> impl Iterator<Item = (u64, u32)> {
        self.touched.offsets().map(|offset| (offset, *self.strays.get(&offset).unwrap_or(&self.mapping)))
    }
}

impl Blocks {
    fn in_order(&mut self) -> Vec<(&(u32, u64), &mut Block)> {
        let mut blocks = Vec::from_iter(&mut self.blocks);
        blocks.order_by_key(|(key, _)| **key);
        blocks
    }

    pub fn touch(&mut self, trace: &Trace, sample: &Sample, page_size: Option<PageSize>) {
        let place = self.segments.place(trace, sample);
        let (mapping, start) =
            (trace.mappings.get(place.mapping as usize), place.address >> HUGE_SHIFT << HUGE_SHIFT);
        let block = self
            .blocks
            .entry(key(place))
            .or_insert_with(|| Block { mapping: place.mapping, ..Block::default() });
        block.eligible |= mapping.map_or(trace.mappings.is_empty(), |mapping| {
            mapping.backing == Backing::Anonymous
                && mapping.start <= start
                && mapping.end.saturating_sub(start) >= 1 << HUGE_SHIFT
        });
        block.huge |= mapping.is_some_and(|mapping| mapping.backing == Backing::Hugetlb)
            || page_size
                .map_or(sample.page_shift >= HUGE_SHIFT, |size| size == PageSize::Huge && block.eligible);
        if block.touched.insert(place.address) && place.mapping != block.mapping {
            block.strays.insert((place.address - start) >> BASE_SHIFT << BASE_SHIFT, place.mapping);
        }
    }

    /// For a trace of every fault: where one or two faults brought in each of several adjacent blocks
    /// of a mapping, its pages are huge. Says whether any were.
    pub fn infer_huge_pages(&mut self) -> bool {
        let mut by_mapping: BTreeMap<(u32, u32), Vec<(u64, &mut Block)>> = BTreeMap::new();
        for (&(pid, number), block) in self.in_order().into_iter().filter(|(_, block)| block.eligible) {
            let mapping = block.pages().next().map_or(block.mapping, |(_, mapping)| mapping);
            by_mapping.entry((pid, mapping)).or_default().push((number, block));
        }
        by_mapping.retain(|(_, mapping), blocks| {
            let adjacent = blocks.windows(2).filter(|pair| pair[0].0 + 1 == pair[1].0).count();
            let faults: usize = blocks.iter().map(|(_, block)| block.touched.count()).sum();
            *mapping != Sample::NO_MAPPING && adjacent >= 3 && faults <= 2 * blocks.len()
        });
        by_mapping.values_mut().flatten().for_each(|(_, block)| block.huge = true);
        !by_mapping.is_empty()
    }

    /// After [`Self::lay_out`].
    pub fn page_of(&mut self, trace: &Trace, sample: &Sample) -> u32 {
        let place = self.segments.place(trace, sample);
        let block = &self.blocks[&key(place)];
        let within = if block.huge { 0 } else { block.touched.count_below(place.address) };
        block.first_page + within as u32
    }

    pub fn lay_out(&mut self, trace: &Trace) -> Layout {
        let mut layout = Layout::default();
        // Before Linux 6.7, interleaving cut the page number to 32 bits.
        let ordinal_mask =
            if trace.kernel.is_some_and(|version| version < (6, 7)) { u64::from(u32::MAX) } else { u64::MAX };
        let is_sparse = trace.kind == TraceKind::Accesses && trace.is_sampled();
        let (mut previous, gap) = (None, if is_sparse { SAMPLED_REGION_GAP } else { REGION_GAP });
        for (&(pid, number), block) in self.in_order() {
            block.first_page = layout.pages.len() as u32;
            let shift = if block.huge { HUGE_SHIFT } else { BASE_SHIFT };
            for (offset, index) in block.pages().take(if block.huge { 1 } else { usize::MAX }) {
                let address = ((number << HUGE_SHIFT) + offset) >> shift << shift;
                let (at, mapping) = (layout.pages.len(), trace.mappings.get(index as usize));
                if layout.processes.last().is_none_or(|process| process.pid != pid) {
                    layout.processes.push(Process { pid, pages: at..at });
                }
                // A heap that grows is announced again and again with the same start.
                let identity = (pid, mapping.map(|mapping| mapping.start));
                let joins =
                    |(other, before)| other == identity && (mapping.is_some() || address - before <= gap);
                if !previous.replace((identity, address)).is_some_and(joins) {
                    let name = mapping
                        .and_then(|mapping| mapping.name.rsplit('/').next())
                        .filter(|name| !name.is_empty());
                    layout.regions.push(Region {
                        is_unbalanced: false,
                        name: name.map_or_else(|| format!("{address:#x}"), str::to_owned),
                        backing: mapping.map_or(Backing::Anonymous, |mapping| mapping.backing),
                        process: layout.processes.len() - 1,
                        pages: at..at,
                        mapping: mapping.map(|_| index as usize),
                    });
                }
                let region = layout.regions.len() - 1;
                layout.pages.push(Page {
                    address,
                    ordinal: (address >> shift) & ordinal_mask,
                    region: region as u32,
                    count: 1,
                    shift,
                });
                layout.regions[region].pages.end = at + 1;
                layout.processes[layout.regions[region].process].pages.end = at + 1;
            }
        }
        layout.threads = threads(trace, &layout.processes);
        layout
    }
}

fn threads(trace: &Trace, processes: &[Process]) -> Vec<Thread> {
    let threads = trace.threads.iter().map(|thread| Thread {
        name: match &thread.name {
            Some(name) => format!("{name} ({})", thread.tid),
            None => format!("Thread {}", thread.tid),
        },
        process: processes.binary_search_by_key(&thread.pid, |process| process.pid).unwrap_or(0),
    });
    threads.collect()
}
