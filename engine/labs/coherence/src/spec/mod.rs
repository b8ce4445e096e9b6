//! The keys of a coherence scenario. Doc comments here become the labels and help of the forms.

pub(crate) mod loads;
pub(crate) mod pagerank;
pub(crate) mod structures;

use crate::memory::Costs;
use crate::spec::loads::LoadsSpec;
use crate::spec::pagerank::PagerankSpec;
use crate::spec::structures::StructureSpec;
use numalab_base::table;
use numalab_lab::LabKeys;
use numalab_lab::scenario::file_keys::{GraphSpec, TraceSpec};
use numalab_lab::scenario::spec::NoAction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct CoherenceKeys {
    #[serde(default)]
    pub rack: RackSpec,
    #[serde(default)]
    pub costs: Costs,
    #[serde(default)]
    pub runtime: RuntimeSpec,
    #[serde(default)]
    pub safeguards: Safeguards,
    pub workload: Option<WorkloadSpec>,
    pub trace: Option<TraceSpec>,
    pub graph: Option<GraphSpec>,
}

impl LabKeys for CoherenceKeys {
    const LAB: &str = "coherence";
    const SETTABLE: &[&str] =
        &["rack.", "costs.", "runtime.", "safeguards.", "workload.", "trace.instructions"];
    const SWAP_KEEPS_EVENTS: bool = true;
    type Action = NoAction;
}

table! {
    /// # Rack
    RackSpec {
        /// # Sockets
        /// Each has one cache. Its own cores see each other's writes; other sockets are not told.
        #[schemars(range(min = 1, max = 16))]
        sockets: u32 = 2,
        /// # Cores per socket
        /// They share PageRank's work.
        #[schemars(range(min = 1, max = 256))]
        cores: u32 = 28,
        /// # Cache per socket
        /// Lines are 64 bytes.
        #[schemars(range(min = 0.0625, max = 1_048_576), extend("x-unit" = "KiB"))]
        cache_kib: f64 = 39_424.0,
        /// # Stalled sockets
        /// Their threads go on, but they never drop stale data from their caches. Sockets are numbered from 0.
        #[schemars(length(max = 16))]
        stalled: Vec<u32> = Vec::new(),
    }
}

table! {
    /// # BI runtime
    #[derive(Copy)]
    RuntimeSpec {
        /// # Period
        /// How often each socket drops the stale data from its cache (quiesces). It is also one tick of the socket's clock.
        #[schemars(range(min = 0.1, max = 1_000_000), extend("x-unit" = "µs"))]
        period_us: f64 = 1000.0,
        /// # Clock skew
        /// How far the last socket's clock runs ahead of the first's. Bounded Incoherence assumes at most one tick.
        #[schemars(range(min = 0, max = 4), extend("x-unit" = "ticks"))]
        skew_ticks: f64 = 0.0,
        /// # Margin
        /// Extra ticks to wait before freed memory is reused, in case the sockets' clocks differ.
        #[schemars(range(min = 0, max = 16), extend("x-unit" = "ticks"))]
        margin_ticks: u32 = 2,
        invalidate: Invalidation = Invalidation::Modified,
        writers: Writers = Writers::Exclusive,
    }
}

/// # Lines to drop
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Invalidation {
    /// # All
    /// Every line of the shared data. It needs no tracking.
    All,
    /// # Accessed
    /// Those that the socket has fetched since it last quiesced.
    Accessed,
    /// # Modified
    /// Only those that other sockets have reported as changed.
    Modified,
}

/// # Writers
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Writers {
    /// # Exclusive
    /// Any socket writes, under a lock, and first drops its cached copy of what it is about to read.
    Exclusive,
    /// # Partitioned
    /// Each part has one socket that writes it. The others send it their updates.
    Partitioned,
}

table! {
    /// # Safeguards
    #[derive(Copy, Eq)]
    Safeguards {
        /// # Write back contents first
        /// A new object reaches memory before the pointer to it does.
        write_back_contents: bool = true,
        /// # Write back the pointer
        /// A changed pointer is sent to memory at once (bi_assign_pointer).
        write_back_pointer: bool = true,
        /// # Delay reuse
        /// A freed object is not reused until every socket has quiesced since it was freed.
        delay_reuse: bool = true,
        /// # Wait for readers
        /// A socket quiesces only while none of its readers is inside a critical section.
        wait_for_readers: bool = true,
        /// # Flush freed objects
        /// When a socket quiesces, it drops freed objects from its cache.
        flush_freed: bool = true,
        /// # Flush stale lines
        /// When a socket quiesces, it drops the cache lines that may have changed.
        flush_stale: bool = true,
        /// # Retry failed lookups
        /// A lookup that fails is tried again with fresh data from memory. This is also called lazy invalidation.
        lazy_invalidation: bool = true,
        /// # One writer at a time
        /// Writers take the lock, or keep to their partition.
        exclude_writers: bool = true,
        /// # Writers flush first
        /// An exclusive writer drops each line before it reads it, since another may have changed it.
        writers_invalidate: bool = true,
    }
}

/// # Workload
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct WorkloadSpec {
    /// # Kind
    #[serde(default)]
    pub kind: Kind,
    #[serde(flatten)]
    pub structure: StructureSpec,
    #[serde(flatten)]
    pub loads: LoadsSpec,
    #[serde(flatten)]
    pub pagerank: PagerankSpec,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// # Linked list
    /// Readers and writers, a line of code at a time.
    List,
    /// # Hash table
    /// Lookups and updates from every socket.
    HashTable,
    /// # Load throughput
    /// Random loads over a working set.
    Loads,
    /// # PageRank
    /// As PowerGraph runs it, on a generated graph or an edge list.
    #[default]
    Pagerank,
}
