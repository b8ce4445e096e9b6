//! Recorded memory accesses and page faults: the one model that every trace reader fills.

mod capture;
pub mod code;
pub mod collector;
mod elsewhere;
pub mod export;
pub mod finisher;
pub mod history;
pub mod host_match;
mod inspection;
pub mod names;
pub mod page_set;
pub mod part;
pub mod references;
mod seats;
pub mod site;
mod sort;
pub mod stacks;
pub mod stored;
pub mod timer;
mod touches;

pub use capture::{Capture, Vendor};

pub use inspection::Inspection;

use crate::machine::topology::Topology;
use code::{Code, NO_CHAIN};
use nonmax::NonMaxU16;
use numalab_base::Basis;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TraceKind {
    /// Loads and stores, usually sampled.
    Accesses,
    /// Page faults, which show placement and who touched what, but never bandwidth.
    Faults,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Trace {
    pub kind: TraceKind,
    /// In time order, never empty, each with a data address.
    pub samples: Vec<Sample>,
    /// Instruction fetches, which count only where [`Trace::with_fetches`] asks for them.
    pub fetches: Vec<Fetch>,
    /// Those that have a sample, by process and thread id.
    pub threads: Vec<Thread>,
    pub mappings: Vec<Mapping>,
    pub topology: Option<Topology>,
    /// Whether the file says how many events a sample stands for. If not, every weight is 1.
    pub weighted: bool,
    /// Whether the file has times. If not, the samples' times only keep their order.
    pub timed: bool,
    /// Whether a sampler wrote the file, whatever periods it gives.
    pub from_sampler: bool,
    /// Major and minor version of the recording kernel.
    pub kernel: Option<(u32, u32)>,
    pub command_line: Vec<String>,
    pub capture: Capture,
    pub code: Code,
    /// For each sample, its place among the code's chains. Empty if the file names no code.
    pub sample_chains: Vec<u32>,
    /// See [`Trace::elsewhere`].
    pub is_elsewhere: bool,
}

impl Trace {
    /// Between the samples of a file without times: about the pace of a thread that waits for memory each time.
    pub const ASSUMED_SPACING_NS: u64 = 100;

    /// What a table says served each sample of a trace of faults.
    pub const PAGE_FAULT: &str = "page-fault";

    /// The first word of a simulated trace's command line.
    pub const SIMULATOR: &str = "numalab-simulation";

    /// A trace yet to be filled.
    pub fn outline(kind: TraceKind) -> Self {
        Self {
            kind,
            samples: Vec::new(),
            fetches: Vec::new(),
            threads: Vec::new(),
            mappings: Vec::new(),
            topology: None,
            weighted: false,
            timed: true,
            from_sampler: false,
            kernel: None,
            command_line: Vec::new(),
            capture: Capture::default(),
            code: Code::default(),
            sample_chains: Vec::new(),
            is_elsewhere: false,
        }
    }

    /// Of the sample at this position.
    #[inline]
    pub fn chain_of(&self, sample: usize) -> u32 {
        self.sample_chains.get(sample).copied().unwrap_or(NO_CHAIN)
    }

    fn retain(&mut self, keeps: impl Fn(&Sample) -> bool) {
        let mut samples = self.samples.iter();
        self.sample_chains.retain(|_| samples.next().is_some_and(&keeps));
        self.samples.retain(keeps);
    }

    pub fn start_at_zero(&mut self) {
        let start_ns = self.samples.first().map_or(0, |first| first.time_ns);
        self.samples.iter_mut().for_each(|sample| sample.time_ns -= start_ns);
    }

    /// The option with which the recorded command had `numactl` set a memory policy.
    pub fn policy_option(&self) -> Option<&'static str> {
        let options = [
            "--interleave",
            "--membind",
            "--preferred",
            "--weighted-interleave",
            "-i",
            "-m",
            "-p",
            "-P",
            "-w",
        ];
        let mut after_numactl = self.command_line.iter().skip_while(|word| !word.ends_with("numactl"));
        after_numactl.find_map(|word| options.into_iter().find(|option| word.starts_with(option)))
    }

    /// How the samples' times were obtained.
    pub fn time_basis(&self) -> Basis {
        match (self.timed, self.capture.is_clock_assumed) {
            (false, _) => Basis::Modelled,
            (true, true) => Basis::Inferred,
            (true, false) => Basis::Measured,
        }
    }

    /// Whether numalab's own model wrote it.
    pub fn is_simulated(&self) -> bool {
        self.command_line.first().is_some_and(|program| program == Self::SIMULATOR)
    }

    /// Whether samples times their period is the number of accesses. The model counts exactly, whatever it imitates.
    pub fn counts_accesses(&self) -> bool {
        self.weighted && (!self.capture.relative_periods || self.is_simulated())
    }

    /// Whether it tells reads from writes.
    pub fn knows_writes(&self) -> bool {
        self.samples.iter().any(|sample| sample.op != Op::Unknown)
    }

    /// Whether it holds anything less than every access.
    pub fn is_sampled(&self) -> bool {
        self.from_sampler
            || self.kind == TraceKind::Faults
            || self.samples.iter().any(|sample| sample.weight > 1.0)
    }

    /// The same trace with its instruction fetches among the samples, as reads, in the file's order.
    pub fn with_fetches(&self) -> Trace {
        let mut samples = Vec::with_capacity(self.samples.len() + self.fetches.len());
        let mut copied = 0;
        for fetch in &self.fetches {
            samples.extend_from_slice(&self.samples[copied..fetch.after as usize]);
            copied = fetch.after as usize;
            // An instruction is fetched just before the access that it makes.
            let near = self.samples[copied.min(self.samples.len() - 1)];
            let (thread, weight) = (near.thread, near.weight);
            samples.push(Sample { thread, weight, op: Op::Read, ..Sample::new(near.time_ns, fetch.address) });
        }
        samples.extend_from_slice(&self.samples[copied..]);
        self.with_samples(samples)
    }

    pub fn drop_idle_threads(&mut self) {
        let mut is_busy = vec![false; self.threads.len()];
        self.samples.iter().for_each(|sample| is_busy[sample.thread as usize] = true);
        let numbers: Vec<u32> = is_busy
            .iter()
            .scan(0, |next, &busy| Some(std::mem::replace(next, *next + u32::from(busy))))
            .collect();
        self.samples.iter_mut().for_each(|sample| sample.thread = numbers[sample.thread as usize]);
        let mut is_busy = is_busy.into_iter();
        self.threads.retain(|_| is_busy.next() == Some(true));
    }

    /// The same recording with other samples, and neither fetches nor code.
    pub fn with_samples(&self, samples: Vec<Sample>) -> Trace {
        Trace {
            samples,
            fetches: Vec::new(),
            code: Code::default(),
            sample_chains: Vec::new(),
            capture: self.capture.clone(),
            threads: self.threads.clone(),
            mappings: self.mappings.clone(),
            topology: self.topology.clone(),
            command_line: self.command_line.clone(),
            ..*self
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Fetch {
    pub address: u64,
    /// How many of [`Trace::samples`] come before it.
    pub after: u32,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Sample {
    /// Since the first sample.
    pub time_ns: u64,
    pub address: u64,
    /// Index into [`Trace::threads`].
    pub thread: u32,
    /// Index into [`Trace::mappings`] of what held the address at that time, or [`Sample::NO_MAPPING`].
    pub mapping: u32,
    /// How many events the sample stands for: its period.
    pub weight: f32,
    pub cpu: Option<u16>,
    /// See [`Sample::home`]. Without a niche for `None`, a sample would take 48 bytes instead of 40.
    pub home: Option<NonMaxU16>,
    /// Measured latency; 0 when unknown.
    pub latency_cycles: u16,
    /// Base-2 logarithm of the page's size; 0 when unknown.
    pub page_shift: u8,
    pub op: Op,
    pub source: Source,
}

impl Sample {
    pub const NO_MAPPING: u32 = u32::MAX;

    /// Id of the node that held the page, where a physical address or the file says so.
    pub fn home(&self) -> Option<u16> {
        self.home.map(|id| id.get())
    }

    /// A sample that stands for itself alone, and of which nothing else is known.
    pub fn new(time_ns: u64, address: u64) -> Self {
        Self {
            time_ns,
            address,
            thread: 0,
            mapping: Self::NO_MAPPING,
            weight: 1.0,
            cpu: None,
            home: None,
            latency_cycles: 0,
            page_shift: 0,
            op: Op::Unknown,
            source: Source::Unknown,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Op {
    Unknown,
    Read,
    Write,
}

/// What served an access.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Source {
    Unknown,
    /// A cache of the CPU's own node.
    Cache,
    RemoteCache,
    LocalMemory,
    RemoteMemory,
    /// Another core of the CPU's own node, which had modified the line.
    PeerCache,
    /// A fill buffer, after a wait so long that its line came from memory. The node is not told.
    FillBuffer,
    /// A device, or memory that is not cached. No placement of pages moves it.
    Uncached,
    /// Most hardware does not say what served a store, and nearly all stores end in a cache. Such a sample
    /// shows who shares a page and where it lies, but is no memory traffic.
    UnsourcedStore,
    /// Inferred for a sample of time: its data is too large to stay in the cache.
    BeyondCache,
    /// The page fault that brought the page into being. It shows who placed the page, and is no traffic.
    FirstTouch,
}

impl Source {
    pub const NAMES: [(Self, &str); 10] = [
        (Self::Cache, "cache"),
        (Self::RemoteCache, "remote-cache"),
        (Self::LocalMemory, "local-memory"),
        (Self::RemoteMemory, "remote-memory"),
        (Self::PeerCache, "peer-cache"),
        (Self::FillBuffer, "fill-buffer"),
        (Self::Uncached, "uncached"),
        (Self::UnsourcedStore, "unsourced-store"),
        (Self::BeyondCache, "beyond-cache"),
        (Self::FirstTouch, "first-touch"),
    ];

    /// What this source means in a trace where other samples have one. Where none has, as in an address
    /// trace, every access counts as memory traffic.
    pub fn among_known(self, op: Op) -> Self {
        if (self, op) == (Self::Unknown, Op::Write) { Self::UnsourcedStore } else { self }
    }

    /// Whether the access counts as memory traffic. A hit in any cache does not.
    pub fn reaches_memory(self) -> bool {
        matches!(
            self,
            Self::Unknown | Self::LocalMemory | Self::RemoteMemory | Self::FillBuffer | Self::BeyondCache
        )
    }

    /// Whether the sample says anything of what served an access.
    pub fn is_told(self) -> bool {
        !matches!(self, Self::Unknown | Self::FirstTouch)
    }

    /// Whether the line came from another core's cache.
    pub fn is_transfer(self) -> bool {
        matches!(self, Self::PeerCache | Self::RemoteCache)
    }

    /// Whether the sample says which memory served it, and so times that memory.
    pub fn is_memory(self) -> bool {
        matches!(self, Self::LocalMemory | Self::RemoteMemory)
    }

    pub fn name(self) -> Option<&'static str> {
        Self::NAMES.iter().find(|(source, _)| *source == self).map(|(_, name)| *name)
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Thread {
    /// 0 when the file names no process.
    pub pid: u32,
    pub tid: u32,
    pub name: Option<String>,
    /// A thread that takes over from one that has ended has the same seat.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seat: Option<u32>,
}

#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mapping {
    pub start: u64,
    pub end: u64,
    /// A path, `[heap]`, `[stack]`, or empty for plain anonymous memory.
    pub name: String,
    pub backing: Backing,
    /// For a shared mapping, whose pages other processes may map too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub segment: Option<Segment>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Segment {
    /// The same for all mappings of one file or segment.
    pub id: u64,
    /// Where in it the mapping starts.
    pub offset: u64,
}

/// What lies behind a range of addresses, which decides what the kernel may do with its pages.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Backing {
    #[default]
    Anonymous,
    /// A writable file mapping or a shared segment.
    Shared,
    ReadOnlyFile,
    Hugetlb,
}
