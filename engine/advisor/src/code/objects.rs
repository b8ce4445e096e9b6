//! Gives each sample its site in the code and its object, and sums up how each object is used.

use numalab_base::ratio;
use numalab_model::machine::{BASE_SHIFT, HUGE_SHIFT, Machine};
use numalab_model::trace::code::Fill;
use numalab_model::trace::site::Site;
use numalab_model::trace::{Backing, Sample, Source};
use numalab_model::workload::recording::{Recording, Role};
use numalab_placement::node_resolver::NodeResolver;
use numalab_placement::spec::TraceSpec;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

const SAMPLES_PER_SLICE: usize = 50_000;
const CHAINS_PER_SLICE: usize = 5_000;
/// A run of faults has the time of its first, and its thread may wait this long for a CPU before its last.
const FILLING_NS: u64 = 100_000_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A position among the code's variables.
    Variable(usize),
    /// Heap memory, by the site that first touched it. Large allocations are kept apart.
    Filled { pid: u32, site: u32, allocation: Option<usize> },
    /// Nothing more is known than its region of the layout.
    Region(usize),
}

pub struct Object {
    pub kind: Kind,
    /// Of the layout. Other objects may lie between.
    pub pages: Range<usize>,
    /// Counts the arrays that one site fills, from 1.
    pub ordinal: u32,
    /// Of its pages that were touched first in the recording.
    pub filled_bytes: u64,
    pub usage: Usage,
}

/// Sums of traffic over the whole trace. Threads go by their seats, so that a successor counts as the same thread.
#[derive(Default, Clone)]
pub struct Usage {
    pub samples: u32,
    pub by_user: BTreeMap<u32, f64>,
    pub by_site: BTreeMap<u32, f64>,
    /// By the thread and the site that first touched the page.
    pub by_toucher: BTreeMap<(u32, Option<u32>), f64>,
    /// The traffic to pages that their user first touched.
    pub own: f64,
    /// The traffic after the fill whose page's node is known or modelled, and the remote part of it.
    pub located: f64,
    pub remote: f64,
}

#[derive(Clone, Copy)]
struct Touch {
    seat: u32,
    site: Option<u32>,
    node: usize,
    time_ns: u64,
}

pub struct CodeMap {
    pub recording: Rc<Recording>,
    pub sites: Vec<Site>,
    /// The layout's regions come first, in their order.
    pub objects: Vec<Object>,
    pub machine: Rc<Machine>,
    pub machine_is_built_in: bool,
    pub(super) spec: TraceSpec,
    pub(super) resolver: NodeResolver,
    site_numbers: BTreeMap<Site, u32>,
    site_of_chain: Vec<u32>,
    object_numbers: FxHashMap<Kind, u32>,
    arrays_by_site: FxHashMap<u32, u32>,
    /// By process and site: the bytes that it filled in each allocation.
    fills: FxHashMap<(u32, u32), BTreeMap<Option<usize>, u64>>,
    /// Empty for a trace without code, whose objects are its regions.
    object_of_sample: Vec<u32>,
    /// The samples that caught a thread as it first filled a page.
    fillings: FxHashSet<usize>,
    /// By page and, within a huge one, base page: the latest first touch.
    touches: FxHashMap<(u32, u16), Touch>,
}

/// The key with the largest sum, and its share of all.
fn largest<K: Copy + Ord>(sums: impl Iterator<Item = (K, f64)>) -> Option<(K, f64)> {
    let mut joined = BTreeMap::new();
    sums.for_each(|(key, sum)| *joined.entry(key).or_insert(0.0) += sum);
    let (&key, &most) = joined.iter().rev().max_by(|a, b| a.1.total_cmp(b.1))?;
    Some((key, ratio(most, joined.values().sum())?))
}

impl Usage {
    pub fn traffic(&self) -> f64 {
        self.by_user.values().sum()
    }

    pub fn main_site(&self) -> Option<u32> {
        largest(self.by_site.iter().map(|(site, sum)| (*site, *sum))).map(|(site, _)| site)
    }

    /// The site that first touched most of what is used.
    pub fn filling_site(&self) -> Option<u32> {
        largest(self.by_toucher.iter().map(|((_, site), sum)| (*site, *sum)))?.0
    }

    /// The thread that first touched most of what is used, and that share of the traffic.
    pub fn main_toucher(&self) -> Option<(u32, f64)> {
        let (seat, share) = largest(self.by_toucher.iter().map(|((seat, _), sum)| (*seat, *sum)))?;
        Some((seat, share * ratio(self.by_toucher.values().sum(), self.traffic())?))
    }

    pub fn touchers(&self) -> usize {
        Vec::from_iter(self.by_toucher.keys().map(|(seat, _)| seat)).chunk_by(|a, b| a == b).count()
    }

    /// How many equally busy threads would share it as evenly. A thread that hardly uses it hardly counts.
    pub fn even_users(&self) -> f64 {
        ratio(self.traffic() * self.traffic(), self.by_user.values().map(|own| own * own).sum())
            .unwrap_or(0.0)
    }

    pub fn merge(&mut self, other: &Self) {
        fn add<K: Copy + Ord>(own: &mut BTreeMap<K, f64>, more: &BTreeMap<K, f64>) {
            more.iter().for_each(|(key, sum)| *own.entry(*key).or_default() += sum);
        }
        add(&mut self.by_user, &other.by_user);
        add(&mut self.by_site, &other.by_site);
        add(&mut self.by_toucher, &other.by_toucher);
        self.samples += other.samples;
        self.own += other.own;
        self.located += other.located;
        self.remote += other.remote;
    }
}

impl CodeMap {
    pub fn new(
        recording: Rc<Recording>,
        machine: Rc<Machine>,
        machine_is_built_in: bool,
        spec: TraceSpec,
    ) -> Self {
        let regions = recording.layout.regions.iter().enumerate();
        let object = |(at, pages)| Object {
            kind: Kind::Region(at),
            pages,
            ordinal: 0,
            filled_bytes: 0,
            usage: Usage::default(),
        };
        Self {
            objects: regions.map(|(at, region)| (at, region.pages.clone())).map(object).collect(),
            resolver: NodeResolver::new(&machine, &recording),
            sites: Vec::new(),
            site_numbers: BTreeMap::new(),
            site_of_chain: Vec::new(),
            object_numbers: FxHashMap::default(),
            arrays_by_site: FxHashMap::default(),
            fills: FxHashMap::default(),
            object_of_sample: Vec::new(),
            fillings: FxHashSet::default(),
            touches: FxHashMap::default(),
            recording,
            machine,
            machine_is_built_in,
            spec,
        }
    }

    /// Does a few milliseconds of work, and gives the share that is done.
    pub fn advance(&mut self) -> f64 {
        let recording = self.recording.clone();
        let (code, count) = (&recording.trace.code, recording.pages.len());
        if code.is_empty() || self.object_of_sample.len() == count {
            return 1.0;
        }
        for chain in (self.site_of_chain.len()..code.chains.len()).take(CHAINS_PER_SLICE) {
            let site = code.site(chain as u32).unwrap_or_default();
            let number = self.site_numbers.entry(site).or_insert_with_key(|site| {
                self.sites.push(site.clone());
                self.sites.len() as u32 - 1
            });
            self.site_of_chain.push(*number);
        }
        if self.site_of_chain.len() == code.chains.len() {
            if self.object_of_sample.is_empty() {
                self.sum_fills(&code.fills);
            }
            (self.object_of_sample.len()..count)
                .take(SAMPLES_PER_SLICE)
                .for_each(|at| self.add(&recording, at));
        }
        if self.object_of_sample.len() == count {
            self.touches = FxHashMap::default();
        }
        self.object_of_sample.len() as f64 / count as f64
    }

    #[inline]
    pub fn site_of(&self, sample: usize) -> Option<u32> {
        self.site_of_chain.get(self.recording.trace.chain_of(sample) as usize).copied()
    }

    #[inline]
    pub fn object_of(&self, sample: usize) -> u32 {
        let region = || self.recording.layout.pages[self.recording.pages[sample] as usize].region;
        self.object_of_sample.get(sample).copied().unwrap_or_else(region)
    }

    pub fn seat_of(&self, sample: &Sample) -> u32 {
        self.recording.trace.threads[sample.thread as usize].seat.unwrap_or(u32::MAX - sample.thread)
    }

    /// Whether the sample is a use of its page that placement bears on.
    pub(super) fn is_use(&self, at: usize) -> bool {
        let (recording, source) = (&self.recording, self.recording.trace.samples[at].source);
        source != Source::FirstTouch && (source.reaches_memory() || !recording.has_traffic)
    }

    pub fn is_filling(&self, sample: usize) -> bool {
        self.fillings.contains(&sample)
    }

    fn add(&mut self, recording: &Recording, at: usize) {
        let (sample, page) = (&recording.trace.samples[at], recording.pages[at] as usize);
        let (seat, site, node) =
            (self.seat_of(sample), self.site_of(at), self.resolver.thread_node(sample, self.spec.threads));
        let is_split = recording.layout.pages[page].is_huge() && !recording.is_faults();
        let key = (
            page as u32,
            if is_split { ((sample.address % (1 << HUGE_SHIFT)) >> BASE_SHIFT) as u16 } else { 0 },
        );
        let is_first_fault = recording.is_faults() && recording.roles[at] == Role::First;
        if sample.source == Source::FirstTouch || is_first_fault {
            self.touches.insert(key, Touch { seat, site, node, time_ns: sample.time_ns });
        }
        let touch = if recording.is_faults() || recording.trace.has_first_touches() {
            self.touches.get(&key).copied()
        } else {
            None
        };
        let number = self.object_for(recording, sample, page, touch.and_then(|touch| touch.site));
        self.object_of_sample.push(number);
        let is_use = self.is_use(at);
        let is_filling = !recording.is_faults()
            && sample.source != Source::FirstTouch
            && touch.is_some_and(|touch| {
                (touch.seat, touch.site) == (seat, site) && sample.time_ns - touch.time_ns < FILLING_NS
            });
        self.fillings.extend(is_filling.then_some(at));
        let measured = sample.home().and_then(|id| self.machine.index_of(id.into()).ok());
        let Object { pages, usage, filled_bytes, .. } = &mut self.objects[number as usize];
        *pages = pages.start.min(page)..pages.end.max(page + 1);
        *filled_bytes += if is_first_fault { recording.layout.pages[page].bytes() } else { 0 };
        if !is_use {
            return;
        }
        let weight = recording.weight_of(sample, page);
        usage.samples += 1;
        usage.own += if touch.is_some_and(|touch| touch.seat == seat) { weight } else { 0.0 };
        *usage.by_user.entry(seat).or_default() += weight;
        site.into_iter().for_each(|site| *usage.by_site.entry(site).or_default() += weight);
        touch
            .into_iter()
            .for_each(|touch| *usage.by_toucher.entry((touch.seat, touch.site)).or_default() += weight);
        let home = measured.or(touch.map(|touch| self.machine.nearest_memory(touch.node)));
        if let Some(home) = home.filter(|_| !is_filling) {
            usage.located += weight;
            usage.remote += if home == self.machine.nearest_memory(node) { 0.0 } else { weight };
        }
    }

    fn object_for(
        &mut self,
        recording: &Recording,
        sample: &Sample,
        page: usize,
        filling_site: Option<u32>,
    ) -> u32 {
        let (trace, region) = (&recording.trace, recording.layout.pages[page].region);
        let pid = trace.threads[sample.thread as usize].pid;
        // Stacks and files have names of their own.
        let is_heap = || {
            let mapping = trace.mappings.get(sample.mapping as usize);
            mapping.is_none_or(|own| {
                own.segment.is_none()
                    && (own.backing == Backing::Hugetlb || ["", "[heap]"].contains(&&*own.name))
            })
        };
        let (kind, filled_bytes) = match (trace.code.variable_at(pid, sample.address), filling_site) {
            (Some(variable), _) => (Kind::Variable(variable), 0),
            (None, Some(site)) if is_heap() => {
                let (allocation, bytes) =
                    self.fill_of(pid, site, trace.code.allocation_at(pid, sample.address));
                (Kind::Filled { pid, site, allocation }, bytes)
            }
            _ => return region,
        };
        *self.object_numbers.entry(kind).or_insert_with(|| {
            let ordinal = match kind {
                Kind::Filled { site, allocation: Some(_), .. } => {
                    *self.arrays_by_site.entry(site).and_modify(|count| *count += 1).or_insert(1)
                }
                _ => 0,
            };
            self.objects.push(Object {
                kind,
                pages: page..page,
                ordinal,
                filled_bytes,
                usage: Usage::default(),
            });
            self.objects.len() as u32 - 1
        })
    }

    fn sum_fills(&mut self, fills: &[Fill]) {
        for fill in fills.iter().filter(|fill| fill.bytes > 0) {
            let Some(&site) = self.site_of_chain.get(fill.chain as usize) else { continue };
            let of_site = self.fills.entry((fill.pid, site)).or_default();
            let sum = of_site.entry(fill.allocation.map(|at| at as usize)).or_default();
            *sum = sum.saturating_add(fill.bytes);
        }
    }

    /// The allocation that a sample counts for, and the bytes that the site filled there.
    ///
    /// Nothing is left of a fill in a place that `realloc` has moved the array from. Its samples go to the site's
    /// largest array, so that one array is one row.
    fn fill_of(&self, pid: u32, site: u32, allocation: Option<usize>) -> (Option<usize>, u64) {
        let found = self.fills.get(&(pid, site)).and_then(|fills| {
            fills.get_key_value(&allocation).or_else(|| fills.iter().max_by_key(|(_, bytes)| **bytes))
        });
        found.map_or((allocation, 0), |(allocation, bytes)| (*allocation, *bytes))
    }

    /// Unknown for a region without a mapping.
    pub fn bytes(&self, object: &Object) -> Option<f64> {
        let (trace, layout) = (&self.recording.trace, &self.recording.layout);
        let bytes = match object.kind {
            Kind::Variable(at) => trace.code.variables[at].end - trace.code.variables[at].start,
            Kind::Region(at) => {
                trace.mappings.get(layout.regions[at].mapping?).map(|own| own.end - own.start)?
            }
            // Memory that is freed and filled again counts each time, which the allocation's size bounds.
            Kind::Filled { allocation, .. } => {
                let most = allocation
                    .map_or(u64::MAX, |at| trace.code.allocations[at].end - trace.code.allocations[at].start);
                Some(object.filled_bytes.min(most)).filter(|&bytes| bytes > 0)?
            }
        };
        Some(bytes as f64)
    }

    /// Of all objects together.
    pub fn usage(&self) -> Usage {
        let mut all = Usage::default();
        self.objects.iter().for_each(|object| all.merge(&object.usage));
        all
    }
}
