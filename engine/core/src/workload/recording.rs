//! A trace as a workload: its addresses grouped into pages and regions, and what each sample means.

use super::faults;
use super::layout::{BASE_SHIFT, HUGE_SHIFT, Layout, Page, Process, Region, Thread};
use super::spec::PageSize;
use crate::api::views::Basis;
use crate::trace::{Backing, Sample, Source, Trace, TraceKind};
use crate::traffic::tally::ratio;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// Without mappings, a gap this wide between touched pages starts a new region.
const REGION_GAP: u64 = 4 << 20;
/// Beyond this, a few scored samples would stand for bursts that never happened.
const MAX_SCORED_SCALE: f64 = 20.0;

#[derive(Debug)]
pub struct Recording {
    pub trace: Rc<Trace>,
    pub layout: Rc<Layout>,
    /// Per sample.
    pub pages: Vec<u32>,
    pub roles: Vec<Role>,
    /// Whether the size of some pages was guessed from the pattern of faults.
    pub inferred_huge_pages: bool,
    /// Whether a page's first fault shows its node: true of a fault trace under the default policy.
    pub placed_by_first_fault: bool,
    /// The CPUs that it mentions.
    pub cpus: BTreeSet<u16>,
    /// Whether any sample names its page's node.
    pub measured_homes: bool,
    /// Whether any sample says that local or remote memory served it.
    pub memory_sources: bool,
    /// Share of the memory traffic, by weight, that can be scored.
    pub scored_share: f64,
    /// What each scored sample is multiplied by to stand in for the others.
    pub scored_scale: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Brings the page into being, so no policy may be scored on it.
    First,
    /// A later access, or a hint fault.
    Repeat,
    /// Says nothing about placement: a read of the zero page, or the echo of another fault.
    Noise,
}

impl Recording {
    /// Without a `page_size`, pages keep the size that the trace shows.
    pub fn new(trace: Rc<Trace>, page_size: Option<PageSize>) -> Self {
        let guessed = if page_size.is_none() { faults::mappings_with_huge_pages(&trace) } else { Vec::new() };
        let is_huge = |sample: &Sample| {
            let mapping = trace.mappings.get(sample.mapping as usize);
            let block = sample.address >> HUGE_SHIFT << HUGE_SHIFT;
            let eligible = mapping.map_or(trace.mappings.is_empty(), |mapping| {
                mapping.backing == Backing::Anonymous
                    && mapping.start <= block
                    && mapping.end.saturating_sub(block) >= 1 << HUGE_SHIFT
            });
            mapping.is_some_and(|mapping| mapping.backing == Backing::Hugetlb)
                || match page_size {
                    Some(size) => size == PageSize::Huge && eligible,
                    None => {
                        sample.page_shift >= HUGE_SHIFT
                            || eligible && guessed.binary_search(&sample.mapping).is_ok()
                    }
                }
        };
        let block =
            |sample: &Sample| (trace.threads[sample.thread as usize].pid, sample.address >> HUGE_SHIFT);

        // Per 2 MiB block: whether it is one page, its mappings, and which of its small pages are used.
        let mut blocks: BTreeMap<(u32, u64), Block> = BTreeMap::new();
        for sample in &trace.samples {
            blocks.entry(block(sample)).or_default().touch(sample, is_huge(sample));
        }
        let layout = lay_out(&trace, &mut blocks);
        let pages: Vec<u32> =
            trace.samples.iter().map(|sample| blocks[&block(sample)].page_of(sample.address)).collect();
        let roles = match trace.kind {
            TraceKind::Faults => faults::roles(&trace, &layout, &pages),
            TraceKind::Accesses => {
                let mut seen = vec![false; layout.pages.len()];
                let role = |&page: &u32| {
                    if std::mem::replace(&mut seen[page as usize], true) { Role::Repeat } else { Role::First }
                };
                pages.iter().map(role).collect()
            }
        };
        let traffic = trace.samples.iter().zip(&roles).filter(|(sample, _)| reaches_memory(sample));
        let scored: f64 = traffic
            .clone()
            .filter(|(_, role)| **role == Role::Repeat)
            .map(|(sample, _)| f64::from(sample.weight))
            .sum();
        let scored_share =
            ratio(scored, traffic.map(|(sample, _)| f64::from(sample.weight)).sum()).unwrap_or(0.0);
        let faults = trace.kind == TraceKind::Faults;
        Self {
            layout: Rc::new(layout),
            pages,
            roles,
            inferred_huge_pages: !guessed.is_empty(),
            placed_by_first_fault: faults && !sets_memory_policy(&trace.command_line),
            measured_homes: trace.samples.iter().any(|sample| sample.home.is_some()),
            memory_sources: trace
                .samples
                .iter()
                .any(|sample| matches!(sample.source, Source::LocalMemory | Source::RemoteMemory)),
            scored_share,
            cpus: trace.samples.iter().fold(BTreeSet::new(), |mut cpus, sample| {
                cpus.extend(sample.cpu);
                cpus
            }),
            scored_scale: if faults { 1.0 } else { (1.0 / scored_share).min(MAX_SCORED_SCALE) },
            trace,
        }
    }

    /// How well the trace tells where its pages really were.
    pub fn home_basis(&self) -> Basis {
        match self {
            Self { measured_homes: true, .. } => Basis::Measured,
            Self { memory_sources: true, .. } | Self { placed_by_first_fault: true, .. } => Basis::Inferred,
            _ => Basis::Unknown,
        }
    }

    pub fn is_faults(&self) -> bool {
        self.trace.kind == TraceKind::Faults
    }

    pub fn duration_s(&self) -> f64 {
        self.trace.samples.last().map_or(0.0, |sample| sample.time_ns as f64 / 1e9)
    }
}

/// Cache hits, in a remote cache too, are not memory traffic.
pub fn reaches_memory(sample: &Sample) -> bool {
    !matches!(sample.source, Source::Cache | Source::RemoteCache)
}

fn sets_memory_policy(command_line: &[String]) -> bool {
    let options =
        ["--interleave", "--membind", "--preferred", "--weighted-interleave", "-i", "-m", "-p", "-P", "-w"];
    let after_numactl = command_line.iter().skip_while(|word| !word.ends_with("numactl"));
    after_numactl.into_iter().any(|word| options.iter().any(|option| word.starts_with(option)))
}

#[derive(Default)]
struct Block {
    huge: bool,
    /// The small pages in use, sorted, each with the mapping that it was first seen in.
    touched: Vec<(u16, u32)>,
    first_page: u32,
}

impl Block {
    fn slot(address: u64) -> u16 {
        (address >> BASE_SHIFT) as u16 % (1 << (HUGE_SHIFT - BASE_SHIFT))
    }

    fn touch(&mut self, sample: &Sample, huge: bool) {
        self.huge |= huge;
        let slot = Self::slot(sample.address);
        if let Err(position) = self.touched.binary_search_by_key(&slot, |(slot, _)| *slot) {
            self.touched.insert(position, (slot, sample.mapping));
        }
    }

    fn page_of(&self, address: u64) -> u32 {
        let within =
            if self.huge { 0 } else { self.touched.partition_point(|(slot, _)| *slot < Self::slot(address)) };
        self.first_page + within as u32
    }
}

fn lay_out(trace: &Trace, blocks: &mut BTreeMap<(u32, u64), Block>) -> Layout {
    let mut layout = Layout::default();
    // Before Linux 6.7, interleaving cut the page number to 32 bits.
    let ordinal_mask =
        if trace.kernel.is_some_and(|version| version < (6, 7)) { u64::from(u32::MAX) } else { u64::MAX };
    let mut previous = None;
    for (&(pid, number), block) in blocks {
        block.first_page = layout.pages.len() as u32;
        let shift = if block.huge { HUGE_SHIFT } else { BASE_SHIFT };
        for &(slot, mapping) in block.touched.iter().take(if block.huge { 1 } else { usize::MAX }) {
            let address = ((number << HUGE_SHIFT) + (u64::from(slot) << BASE_SHIFT)) >> shift << shift;
            let at = layout.pages.len();
            let mapping = trace.mappings.get(mapping as usize);
            // A heap that grows is announced again and again with the same start.
            let identity = (pid, mapping.map(|mapping| mapping.start));
            if layout.processes.last().is_none_or(|process| process.pid != pid) {
                layout.processes.push(Process { pid, pages: at..at });
            }
            let joins =
                |(other, before)| other == identity && (mapping.is_some() || address - before <= REGION_GAP);
            if !previous.is_some_and(joins) {
                let name = mapping
                    .and_then(|mapping| mapping.name.rsplit('/').next())
                    .filter(|name| !name.is_empty());
                layout.regions.push(Region {
                    name: name.map_or_else(|| format!("{address:#x}"), str::to_owned),
                    backing: mapping.map_or(Backing::Anonymous, |mapping| mapping.backing),
                    process: layout.processes.len() - 1,
                    pages: at..at,
                });
            }
            previous = Some((identity, address));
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
    let threads = trace.threads.iter().map(|thread| Thread {
        name: match &thread.name {
            Some(name) => format!("{name} ({})", thread.tid),
            None => format!("Thread {}", thread.tid),
        },
        process: layout.processes.binary_search_by_key(&thread.pid, |process| process.pid).unwrap_or(0),
    });
    layout.threads = threads.collect();
    layout
}
