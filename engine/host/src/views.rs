//! What a monitor reports. Nodes go by their ids, times are Unix seconds, and what the host cannot tell is `null`.

use crate::rates::rounded;
use numalab_advisor::advice::Verdict;
use numalab_base::Basis;
use numalab_model::machine::Machine;
use numalab_model::machine::view::MachineView;
use numalab_tuning::Recipe;
use serde::Serialize;
use std::collections::BTreeMap;
use std::sync::Arc;

/// Of the lines that `live --json` prints.
pub const VERSION: u32 = 1;

pub use numalab_readers::snapshot::ByNode;

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Host {
    pub version: u32,
    pub name: String,
    pub kernel: String,
    /// A guest's nodes need not be its host's.
    pub is_guest: bool,
    pub interval_s: f64,
    pub machine: MachineView,
    pub sources: Vec<HostSource>,
    /// On a host with one node: the server on which the chosen process is modelled.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub modelled_machine: Option<MachineView>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct HostSource {
    pub id: &'static str,
    pub name: &'static str,
    pub available: bool,
    /// What it gives here, or why it is missing.
    pub detail: String,
    /// The smallest change that would make it available.
    pub fix: Option<String>,
}

#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
pub struct Tick {
    /// Counted from 1.
    pub sequence: u64,
    /// It stands for the time from `from_s` to `time_s`. Time between ticks is a gap.
    pub from_s: f64,
    pub time_s: f64,
    pub nodes: Vec<NodeTick>,
    pub balancing: Balancing,
    /// Empty without the counters of memory controllers or links.
    pub sockets: Vec<SocketTick>,
    pub process: Option<Watched>,
    /// Those with the most memory far from their threads come first.
    pub tenants: Arc<Vec<Tenant>>,
    pub findings: Arc<Vec<LiveFinding>>,
    /// What to do about the findings. Recordings made by the first release lack it.
    pub verdict: Option<Arc<Verdict>>,
    pub notes: Vec<String>,
    pub overhead: Overhead,
}

#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
pub struct NodeTick {
    pub id: u32,
    pub memory_bytes: Option<u64>,
    /// All that is not free, the page cache included.
    pub memory_used_bytes: Option<u64>,
    /// The page cache, without shared memory.
    pub file_bytes: Option<u64>,
    pub hugetlb_bytes: Option<u64>,
    pub hugetlb_free_bytes: Option<u64>,
    pub cpu_pct: Option<f64>,
    pub allocations_per_s: Option<f64>,
    /// Allocations that were meant for this node and went to another.
    pub misses_per_s: Option<f64>,
    pub promotions_per_s: Option<f64>,
    pub demotions_per_s: Option<f64>,
    /// Hardware counts of its CPUs, by perf's name of the event.
    pub events_per_s: BTreeMap<&'static str, f64>,
}

impl NodeTick {
    pub fn free_bytes(&self) -> Option<u64> {
        self.memory_bytes?.checked_sub(self.memory_used_bytes?)
    }
}

#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
pub struct Balancing {
    /// `kernel.numa_balancing`: 1 is between nodes, and 2 between tiers.
    pub mode: Option<u32>,
    pub hint_faults_per_s: Option<f64>,
    pub remote_hint_faults_per_s: Option<f64>,
    pub migrated_pages_per_s: Option<f64>,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, ts_rs::TS)]
pub struct SocketTick {
    pub id: u32,
    /// The counters cover all of these together.
    pub nodes: Vec<u32>,
    pub read_bytes_per_s: Option<f64>,
    pub written_bytes_per_s: Option<f64>,
    pub sent_bytes_per_s: Option<f64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum TenantKind {
    #[default]
    Process,
    Container,
    Service,
    Vm,
    Cgroup,
}

/// A process, or a group of them.
#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
pub struct Tenant {
    pub kind: TenantKind,
    pub name: String,
    /// Of a group, its largest process.
    pub pid: u32,
    /// The path of the group, or of the one that the process is in.
    pub cgroup: Option<String>,
    pub processes: u32,
    pub bytes: u64,
    /// Of one core.
    pub cpu_pct: Option<f64>,
    pub cpu_pct_by_node: ByNode<f64>,
    pub threads_by_node: ByNode<u32>,
    pub bytes_by_node: Option<ByNode<u64>>,
    /// Why `bytes_by_node` is unknown.
    pub unread: Option<String>,
    pub file_bytes: Option<u64>,
    /// Of a group: page cache that no process maps, and so no `migratepages` moves.
    #[serde(skip)]
    pub unmapped_by_node: ByNode<u64>,
    pub hugetlb_bytes: u64,
    /// Inferred: what would have to move for memory to be spread as CPU time is.
    pub far_bytes: Option<u64>,
    pub allowed_cpus: String,
    pub allowed_nodes: String,
    pub threads_read_s: f64,
    pub memory_read_s: Option<f64>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Watched {
    #[serde(flatten)]
    pub tenant: Tenant,
    pub has_exited: bool,
    pub is_demo: bool,
    /// The largest.
    pub mappings: Arc<Vec<HeldMapping>>,
    /// Set if `numa_maps` is read only on request: about how long that stalls the process.
    pub stall_s: Option<f64>,
    pub samples: Option<Sampled>,
    /// Why there are no samples.
    pub silence: Option<String>,
    /// Why the samples say little of its largest mapping.
    pub unsampled: Option<String>,
    /// Those of the minute up to the latest sample, and that sample's time.
    pub window_samples: u64,
    pub window_to_s: Option<f64>,
    /// The size of the file that is being recorded.
    pub recorded_bytes: Option<u64>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct HeldMapping {
    pub name: String,
    pub policy: String,
    pub bytes_by_node: ByNode<u64>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum SampleKind {
    #[default]
    Faults,
    /// From the hardware.
    Accesses,
    /// Shares of time, whose addresses were worked out from the registers.
    Timer,
}

/// One tick's samples. Rates are of the events that they stand for, or for the timer, of its samples.
#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
pub struct Sampled {
    pub kind: SampleKind,
    pub count: u64,
    pub lost: u64,
    /// Faults on pages that were nowhere before, as far as is known.
    pub first_touches: u64,
    /// Samples of pages whose node was known beforehand.
    pub local: u64,
    pub remote: u64,
    /// Base pages that a fault left on another node than they were on.
    pub migrated_pages: u64,
    pub flows: Vec<SampledFlow>,
    /// In the order of the machine's links, in the direction of the data.
    pub links_per_s: Vec<f64>,
    /// Of the timer: nearly all samples were of data that fits in the cache. `local` and `remote` then count those, and
    /// there are no flows.
    #[ts(as = "Option<bool>", optional)]
    pub fits_in_cache: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub modelled: Option<Modelled>,
}

/// The same samples on [`Host::modelled_machine`].
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Modelled {
    /// By node: those that ran in this tick.
    pub threads: Vec<u32>,
    pub flows: Vec<SampledFlow>,
    pub links_per_s: Vec<f64>,
    pub outlook: Outlook,
    /// This and the next two are shares of the traffic of the last few seconds.
    pub remote_pct: Option<f64>,
    /// What would be remote if each page lay with the thread that uses its neighbour.
    pub remote_at_best_pct: Option<f64>,
    /// What goes to pages whose first touch was seen.
    pub first_touch_seen_pct: Option<f64>,
}

/// How the chosen process would fare on the modelled server.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Outlook {
    TooFewSamples,
    FitsInCache,
    OneThread,
    /// Its threads use the memory that they first touched.
    Local,
    /// Its threads use the same data, so much of it is remote wherever it lies.
    Shared,
    /// Its threads keep to their own parts, which others first touched.
    Misplaced,
    /// Its threads keep to their own parts, and it was not seen who first touched those.
    DependsOnFill,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct SampledFlow {
    pub node: u32,
    pub home: u32,
    pub per_s: f64,
}

impl SampledFlow {
    /// `counts` go by the node that asks and the node that holds.
    pub(crate) fn within(span_s: f64, counts: BTreeMap<(u32, u32), f64>) -> Vec<Self> {
        counts
            .into_iter()
            .map(|((node, home), count)| Self { node, home, per_s: rounded(count / span_s) })
            .collect()
    }

    pub(crate) fn over_links(flows: &[Self], machine: &Machine) -> Vec<f64> {
        let mut links = vec![0.0; machine.links.len()];
        for flow in flows {
            if let (Ok(from), Ok(to)) = (machine.index_of(flow.home), machine.index_of(flow.node)) {
                machine.route(from, to).for_each(|link| links[link] += flow.per_s);
            }
        }
        links
    }
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct LiveFinding {
    pub kind: numalab_advisor::explore::views::FindingKind,
    pub title: String,
    pub text: String,
    pub basis: Basis,
    pub pid: Option<u32>,
    pub cgroup: Option<String>,
    pub recipes: Vec<Recipe>,
}

#[derive(Debug, Clone, Default, Serialize, ts_rs::TS)]
pub struct Overhead {
    /// Of one core, over the last minute at most.
    pub cpu_pct: Option<f64>,
    pub memory_bytes: Option<u64>,
}
