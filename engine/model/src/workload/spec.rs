//! A workload as a scenario writes it. Doc comments here become the labels and help of the forms.

use crate::trace::Backing;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// # Workload
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct WorkloadSpec {
    /// # Threads
    /// One per CPU if left out.
    #[schemars(range(min = 1, max = 8192))]
    pub threads: Option<u32>,
    /// # Thread placement
    /// Compact fills one node's CPUs before the next; spread deals threads out across the nodes.
    pub placement: ThreadPlacement,
    /// # Nodes to run on
    /// A list such as 0-1. All nodes with CPUs if left out.
    pub nodes: Option<String>,
    /// # Instructions are counted for
    /// Each thread, so that more threads do more work. Or each CPU of the machine: the threads then share a fixed total.
    #[serde(skip_serializing_if = "InstructionsFor::is_thread")]
    pub instructions_for: InstructionsFor,
    /// # Misses per 1,000 instructions
    /// The intensity: how often the last-level cache misses.
    #[schemars(range(min = 0.001, max = 1000))]
    pub mpki: f64,
    /// # Base CPI
    /// Cycles per instruction if memory cost nothing.
    #[schemars(range(min = 0.05, max = 100))]
    pub base_cpi: f64,
    /// # Outstanding misses
    /// How many requests a thread overlaps, on average.
    #[schemars(range(min = 1, max = 256))]
    pub outstanding_misses: f64,
    /// # Cache hits per miss
    /// To the same regions. They are no traffic, but hardware sampling sees them.
    #[schemars(range(min = 0, max = 10_000))]
    pub hits_per_miss: f64,
    /// # Work sharing
    /// Static gives each thread its own work, so the slowest ends a phase; dynamic pools it.
    pub balance: Balance,
    /// # Barriers
    /// At each, a thread waits for all the others.
    #[schemars(range(min = 0, max = 10_000_000), extend("x-unit" = "per billion instructions"))]
    pub barriers_per_billion: f64,
    /// # Pause at a barrier
    /// All threads stand still for this long at each, and memory is idle: for a serial step, or a GPU's turn.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0, max = 1_000_000), extend("x-unit" = "µs"))]
    pub barrier_pause_us: Option<f64>,
    /// # Shared writes
    /// Writes to a line that another thread wrote last, such as a lock or a counter.
    #[schemars(range(min = 0, max = 1000), extend("x-unit" = "per 1,000 instructions"))]
    pub shared_writes_pki: f64,
    /// # Shared lines
    /// How many lines those writes go to. Each moves to one thread at a time.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub shared_lines: u32,
    /// # Repeat the phases
    /// How often the program runs through all of its phases.
    #[schemars(range(min = 1, max = 10_000), extend("x-unit" = "times"))]
    pub repeat: u32,
    /// # Model pages per region
    /// In a larger region, each model page stands for several real ones.
    #[schemars(range(min = 16, max = 65_536))]
    pub pages_per_region: u32,
    /// # Requests
    /// Typed one by one in place of regions and phases: thread:page, with w for a write, as in 0:1w 1:1.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub requests: Option<String>,
    /// # Regions
    #[schemars(length(min = 1, max = 64))]
    pub regions: Vec<RegionSpec>,
    /// # Phases
    #[schemars(length(min = 1, max = 64))]
    pub phases: Vec<PhaseSpec>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ThreadPlacement {
    Compact,
    Spread,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum InstructionsFor {
    Thread,
    Cpu,
}

impl InstructionsFor {
    fn is_thread(&self) -> bool {
        *self == Self::Thread
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Balance {
    Static,
    Dynamic,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RegionSpec {
    /// # Name
    pub name: String,
    /// # Size
    /// How much memory the region takes.
    #[schemars(range(min = 0.003, max = 100_000_000), extend("x-unit" = "MiB"))]
    pub size_mib: f64,
    /// # First touched by
    /// The main thread, before the run starts, or the threads that use it, when they first do.
    #[serde(default)]
    pub first_touch: FirstTouch,
    /// # Backing
    #[serde(default)]
    pub backing: Backing,
    /// # Cached on node
    /// A file that was read before the run lies in the page cache there, whatever the policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub cached_on: Option<u32>,
    /// # Placed on nodes
    /// A list such as 0-1, whose nodes take its pages in turn. The program asks for that itself, whatever the policy.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub on_nodes: Option<String>,
    /// # Balancing skips it
    /// As it does pages that are pinned for a device, shared after a fork or by KSM, or dirty in a file.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unbalanced: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FirstTouch {
    Main,
    #[default]
    Users,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PhaseSpec {
    /// # Name
    pub name: String,
    /// # Instructions
    /// For each thread, or for each CPU if the workload says so.
    #[schemars(range(min = 0.001, max = 100_000), extend("x-unit" = "billion"))]
    pub instructions_billion: f64,
    /// # Misses per 1,000 instructions
    /// If it differs from the workload's.
    #[schemars(range(min = 0.001, max = 1000))]
    pub mpki: Option<f64>,
    /// # Renewed regions
    /// Freed and first touched again as the phase starts.
    #[serde(default)]
    pub renew: Vec<String>,
    /// # Uses
    /// A thread with no use sits the phase out.
    #[schemars(length(min = 1, max = 64))]
    pub uses: Vec<UseSpec>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct UseSpec {
    /// # Region
    pub region: String,
    /// # Weight
    /// A thread divides its misses among its uses in this proportion.
    #[schemars(range(min = 0.000001, max = 1_000_000))]
    pub weight: f64,
    /// # Pattern
    /// Shared: all threads use all of it. Sliced: a contiguous part each. Striped: stripes in turn.
    pub pattern: Pattern,
    /// # Reads
    /// The share of these accesses that read. The rest write.
    #[schemars(range(min = 0, max = 100), extend("x-unit" = "%"))]
    pub read_pct: f64,
    /// # Order
    /// Random order misses the TLB far more often.
    pub order: Order,
    /// # Threads
    /// A list such as 0-3. All if left out.
    pub threads: Option<String>,
    /// # From
    /// Where in the region the use starts; with `to_pct`, a hot part.
    #[schemars(range(min = 0, max = 100), extend("x-unit" = "%"))]
    pub from_pct: f64,
    /// # To
    /// Where the part of the region that is used ends.
    #[schemars(range(min = 0, max = 100), extend("x-unit" = "%"))]
    pub to_pct: f64,
    /// # Stripe
    /// How much of the region one thread gets before it is the next thread's turn.
    #[schemars(range(min = 0.0625, max = 1_048_576), extend("x-unit" = "KiB"))]
    pub stripe_kib: f64,
    /// # Hand on by
    /// Passes each slice or stripe to the thread this share of the way round the threads.
    #[schemars(range(min = 0, max = 100), extend("x-unit" = "%"))]
    pub rotate_pct: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Pattern {
    Shared,
    Sliced,
    Striped,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Order {
    Sequential,
    Random,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub enum PageSize {
    #[serde(rename = "4K")]
    Base,
    #[serde(rename = "2M")]
    Huge,
}

impl Default for WorkloadSpec {
    fn default() -> Self {
        Self {
            threads: None,
            placement: ThreadPlacement::Compact,
            nodes: None,
            instructions_for: InstructionsFor::Thread,
            mpki: 10.0,
            base_cpi: 1.0,
            outstanding_misses: 3.0,
            hits_per_miss: 15.0,
            balance: Balance::Static,
            barriers_per_billion: 0.0,
            barrier_pause_us: None,
            shared_writes_pki: 0.0,
            shared_lines: 16,
            repeat: 1,
            pages_per_region: 1024,
            requests: None,
            regions: Vec::new(),
            phases: Vec::new(),
        }
    }
}

impl Default for UseSpec {
    fn default() -> Self {
        Self {
            region: String::new(),
            weight: 1.0,
            pattern: Pattern::Shared,
            read_pct: 100.0,
            order: Order::Sequential,
            threads: None,
            from_pct: 0.0,
            to_pct: 100.0,
            stripe_kib: 64.0,
            rotate_pct: 0.0,
        }
    }
}
