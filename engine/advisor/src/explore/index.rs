//! One pass over a trace: how each page is shared, and where it lies.

use crate::code::CodeMap;
use crate::explore::views::Sharing;
use numalab_base::Basis;
use numalab_model::machine::{BASE_SHIFT, Machine};
use numalab_model::trace::{Op, Sample, Source};
use numalab_model::workload::recording::{Recording, Role};
use numalab_placement::fidelity::Fidelity;
use numalab_placement::node_resolver::NodeResolver;
use numalab_placement::spec::TraceSpec;
use std::rc::Rc;

const SAMPLES_PER_SLICE: usize = 100_000;
/// Fewer transfers between caches could be one hand-over.
const CONTENDED_SAMPLES: u16 = 3;
/// Two threads that share pages evenly take so many samples in a row only 3% of the time.
const POOLED_SAMPLES: u16 = 6;

#[derive(Clone, Copy, Default)]
struct PageUse {
    /// By its seat.
    thread: u32,
    samples: u16,
    /// Samples that another core's cache served.
    transfers: u16,
    /// The first that a sample shows; in a trace of faults, the latest.
    home: Option<u8>,
    several_threads: bool,
    written: bool,
}

/// The two ends of an access, as node indexes.
#[derive(Clone, Copy)]
pub struct Ends {
    pub node: Option<usize>,
    pub home: Option<usize>,
    pub remote: Option<bool>,
}

pub struct Index {
    pub recording: Rc<Recording>,
    pub machine: Rc<Machine>,
    pub code: Rc<CodeMap>,
    pub spec: TraceSpec,
    pub fidelity: Fidelity,
    /// How the ends of accesses are known.
    pub basis: Basis,
    pub has_huge_faults: bool,
    /// Without the first touches that stand beside accesses.
    pub samples: usize,
    pub with_cpu: usize,
    pub with_home: usize,
    pub knows_writes: bool,
    /// If no sample left its core's caches, all stand in for traffic, so that the views show something.
    pub has_traffic: bool,
    resolver: NodeResolver,
    pages: Vec<PageUse>,
    /// By fault: where it met its page. Its own physical address says where the page went.
    met_at: Vec<Option<u8>>,
    next: usize,
}

impl Index {
    pub fn new(code: Rc<CodeMap>, spec: TraceSpec) -> Self {
        let (recording, machine) = (code.recording.clone(), code.machine.clone());
        let fidelity = Fidelity::new(&recording, &spec);
        let by_first_touch = (fidelity.first_touches_known || recording.trace.is_elsewhere)
            && (!recording.is_faults() || recording.placed_by_first_fault);
        let basis = match (fidelity.threads_located, recording.home_basis()) {
            (true, Basis::Unknown) if by_first_touch => Basis::Inferred,
            (true, basis) => basis,
            (false, Basis::Unknown) if by_first_touch => Basis::Modelled,
            (false, _) => Basis::Unknown,
        };
        Self {
            resolver: NodeResolver::new(&machine, &recording),
            pages: vec![PageUse::default(); recording.layout.pages.len()],
            has_huge_faults: false,
            samples: 0,
            with_cpu: 0,
            with_home: 0,
            knows_writes: false,
            has_traffic: false,
            met_at: Vec::new(),
            next: 0,
            recording,
            machine,
            code,
            spec,
            fidelity,
            basis,
        }
    }

    /// Does a few milliseconds of work, and gives the share that is done.
    pub fn advance(&mut self) -> f64 {
        let (recording, start) = (self.recording.clone(), self.next);
        self.next = (start + SAMPLES_PER_SLICE).min(recording.pages.len());
        for at in start..self.next {
            let (sample, page) = (&recording.trace.samples[at], recording.pages[at] as usize);
            let is_first_touch = recording.is_first_touch(at);
            if self.pages[page].home.is_none() {
                let shown = recording.first_located_sample(page).and_then(|located| self.shown_home(located));
                let touched = || self.node(sample).map(|node| self.machine.nearest_memory(node));
                let infers = is_first_touch
                    && matches!(self.basis, Basis::Inferred | Basis::Modelled)
                    && !recording.memory_sources;
                self.pages[page].home = shown.or_else(|| touched().filter(|_| infers)).map(|home| home as u8);
            }
            if recording.is_faults() {
                self.has_huge_faults |=
                    sample.page_shift.max(recording.layout.pages[page].shift) > BASE_SHIFT;
                let before = self.pages[page].home;
                self.pages[page].home = self.shown_home(sample).map(|home| home as u8).or(before);
                self.met_at.push(if recording.roles[at] == Role::Repeat {
                    before
                } else {
                    self.pages[page].home
                });
            }
            if sample.source == Source::FirstTouch {
                continue;
            }
            self.samples += 1;
            self.with_cpu += usize::from(sample.cpu.is_some());
            self.with_home += usize::from(self.ends(at).home.is_some());
            self.knows_writes |= sample.op != Op::Unknown;
            // Who filled a page says nothing about who uses it.
            if !is_first_touch && !self.code.is_filling(at) {
                self.pages[page].add(sample, self.code.seat_of(sample));
            }
            self.has_traffic |= self.leaves_own_caches(sample, page);
        }
        if start < self.next && self.next == recording.pages.len() && recording.trace.capture.timer.is_some()
        {
            self.pool_neighbours();
        }
        self.next as f64 / recording.pages.len() as f64
    }

    /// A timer sees most pages once at best. Such a page is taken to be used as its sampled neighbours are.
    fn pool_neighbours(&mut self) {
        let own = self.pages.clone();
        for region in &self.recording.layout.regions {
            for page in region.pages.clone().filter(|&page| own[page].samples < POOLED_SAMPLES) {
                let neighbours =
                    (1..usize::from(POOLED_SAMPLES)).flat_map(|away| [page.wrapping_sub(away), page + away]);
                let (pooled, mut written) = (&mut self.pages[page], 0);
                for other in neighbours.filter(|other| region.pages.contains(other)).map(|other| own[other]) {
                    if pooled.samples < POOLED_SAMPLES && other.samples > 0 {
                        pooled.several_threads |=
                            other.several_threads || pooled.samples > 0 && other.thread != pooled.thread;
                        pooled.thread = other.thread;
                        written += usize::from(other.written);
                        pooled.samples = pooled.samples.saturating_add(other.samples);
                    }
                }
                // A lone write is more likely from setting the data up.
                pooled.written |= written > 1;
            }
        }
    }

    fn node(&self, sample: &Sample) -> Option<usize> {
        match self.basis {
            Basis::Modelled => Some(self.resolver.thread_node(sample, self.spec.threads)),
            _ => self.resolver.cpu_node(sample, self.spec.threads),
        }
    }

    fn shown_home(&self, sample: &Sample) -> Option<usize> {
        let evidence = self.resolver.evidence(sample, self.spec.threads, &self.machine)?;
        let is_sound = evidence.basis == Basis::Measured
            || evidence.basis == Basis::Inferred && self.node(sample).is_some();
        is_sound.then_some(evidence.node)
    }

    #[inline]
    pub fn ends(&self, at: usize) -> Ends {
        let sample = &self.recording.trace.samples[at];
        let known = || self.pages[self.recording.pages[at] as usize].home.map(usize::from);
        let (node, home) = match self.met_at.get(at) {
            Some(met_at) => (self.node(sample), met_at.map(usize::from)),
            None => (self.node(sample), self.shown_home(sample).or_else(known)),
        };
        let remote = match sample.source {
            Source::RemoteCache => Some(true),
            // Where its page lies makes no difference to such an access.
            source if !source.reaches_memory() => None,
            source => node
                .zip(home)
                .map(|(node, home)| node != home)
                .or(source.is_memory().then_some(source == Source::RemoteMemory)),
        };
        Ends { node, home, remote }
    }

    #[inline]
    fn leaves_own_caches(&self, sample: &Sample, page: usize) -> bool {
        match sample.source {
            // AMD also marks a thread's own modified lines that return from L3.
            Source::PeerCache => self.pages[page].several_threads,
            source => source == Source::RemoteCache || source.reaches_memory(),
        }
    }

    #[inline]
    pub fn is_traffic(&self, sample: &Sample, page: usize) -> bool {
        self.leaves_own_caches(sample, page) || !self.has_traffic
    }

    /// The accesses that a sample stands for. A fault stands for the base pages that it maps.
    #[inline]
    pub fn weight(&self, sample: &Sample, page: usize) -> f64 {
        self.recording.weight_of(sample, page) * self.spec.scale
    }

    #[inline]
    pub fn sharing(&self, page: usize) -> Sharing {
        let page = self.pages[page];
        if page.samples < 2 {
            Sharing::SeenOnce
        } else if !page.several_threads {
            Sharing::Private
        } else if page.transfers >= CONTENDED_SAMPLES.max(page.samples / 4) {
            Sharing::Contended
        } else if !self.knows_writes {
            Sharing::Shared
        } else if page.written {
            Sharing::WriteShared
        } else {
            Sharing::ReadShared
        }
    }

    /// How well bytes a second follow from the samples' weights.
    pub fn bandwidth_basis(&self) -> Basis {
        let has_rates = !self.recording.is_faults() && self.recording.trace.timed && self.has_traffic;
        if has_rates { self.fidelity.load_basis } else { Basis::Unknown }
    }

    /// Whether bandwidth is measured, and not only inferred.
    pub fn knows_bandwidth(&self) -> bool {
        self.bandwidth_basis() == Basis::Measured
    }

    pub fn nanoseconds(&self, cycles: f64) -> f64 {
        cycles / self.machine.spec.clock_ghz
    }
}

impl PageUse {
    fn add(&mut self, sample: &Sample, seat: u32) {
        self.several_threads |= self.samples > 0 && self.thread != seat;
        self.thread = seat;
        self.written |= sample.op == Op::Write;
        if self.samples < u16::MAX {
            self.samples += 1;
            self.transfers += u16::from(sample.source.is_transfer());
        }
    }
}
