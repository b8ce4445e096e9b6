//! A machine as a scenario writes it. Doc comments here become the labels and help of the forms.

use super::device::Device;
use super::origin::Origin;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};

pub const GIB: f64 = (1u64 << 30) as f64;

/// # Machine
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
// `typical.rs` wraps the derived functions, to fill in the speeds that a file leaves out.
#[serde(default, deny_unknown_fields, remote = "Self")]
#[schemars(rename = "MachineSpec")]
pub struct MachineSpec {
    /// # Name
    pub name: String,
    /// # Summary
    pub summary: String,
    /// # CPU
    /// Its model name, such as AMD EPYC 9354, or its family. Speeds that are left out are looked up.
    pub cpu: Option<String>,
    /// # Clock
    /// The processor's speed, in billions of cycles a second.
    #[schemars(range(min = 0.1, max = 10), extend("x-unit" = "GHz"))]
    pub clock_ghz: f64,
    /// # TLB entries
    /// Per core. With the page size, this sets how much memory needs no page walk.
    #[schemars(range(min = 1, max = 1_000_000))]
    pub tlb_entries: u32,
    /// # Page walk
    /// The time to look an address up in the page tables, after a TLB miss.
    #[schemars(range(min = 0, max = 10_000), extend("x-unit" = "ns"))]
    pub page_walk_ns: f64,
    /// # Cores
    pub cores: CoreSpec,
    /// # Memory controllers
    /// For every node that sets no value of its own.
    pub memory: MemorySpec,
    /// # Interconnect
    /// For every link that sets no value of its own.
    pub interconnect: InterconnectSpec,
    /// # Nodes
    #[schemars(length(min = 1, max = 128))]
    pub nodes: Vec<NodeSpec>,
    /// # Links
    /// Each runs both ways. With none, links are inferred from the distances.
    #[schemars(length(max = 8128))]
    pub links: Vec<LinkSpec>,
    /// # Distances
    /// As `numactl -H` prints them, a row per node; 10 is local. Without links they set the latencies.
    pub distances: Option<Vec<Vec<u32>>>,
    /// # Measured latencies
    /// Idle, in ns: a row for each node that asks, a column for each memory. They overrule the nodes' and links' own; 0 does not.
    pub latencies_ns: Option<Vec<Vec<f64>>>,
    /// # GPUs and network cards
    /// They are drawn on their nodes, and change no result.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = 256))]
    pub devices: Vec<Device>,
    /// # Kernel costs
    /// Processor time for what policies do. Copies also load the controllers and links.
    pub kernel: KernelCosts,
    /// # Origins of speeds
    /// By key, such as `nodes.bandwidth_gbps`. numalab writes them when it takes measured speeds.
    pub origins: BTreeMap<String, Origin>,
    /// The keys of the speeds that were filled in.
    #[serde(skip)]
    pub left_out: BTreeSet<&'static str>,
}

/// Without a limit, a thread overlaps as many misses as its workload says.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct CoreSpec {
    /// # Misses in flight per core
    /// The most that one core keeps in flight, with its prefetchers.
    #[schemars(range(min = 1, max = 1000))]
    pub misses: Option<f64>,
    /// # CPUs in a cluster
    /// Those that share one way to memory, such as a chiplet's or one core's. Threads are spread over a node's clusters.
    #[schemars(range(min = 1, max = 8192))]
    pub cluster_cpus: Option<u32>,
    /// # Misses in flight per cluster
    /// The most that it keeps in flight.
    #[schemars(range(min = 1, max = 100_000))]
    pub cluster_misses: Option<f64>,
    /// # Cache line transfer
    /// Taking a written line from another core of the same node. Between nodes the distance is added.
    #[schemars(range(min = 1, max = 100_000), extend("x-unit" = "ns"))]
    pub transfer_ns: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct MemorySpec {
    /// # Idle latency
    /// The time of a request to local memory when nothing else is waiting.
    #[schemars(range(min = 1, max = 100_000), extend("x-unit" = "ns"))]
    pub latency_ns: f64,
    /// # Bandwidth
    /// Of each node. If left out, the nodes of a socket divide what is typical of that socket.
    #[schemars(range(min = 0.01, max = 100_000), extend("x-unit" = "GB/s"))]
    pub bandwidth_gbps: f64,
    /// # Bandwidth of a slow tier
    /// Of each node without CPUs, if it differs.
    #[schemars(range(min = 0.01, max = 100_000), extend("x-unit" = "GB/s"))]
    pub slow_bandwidth_gbps: Option<f64>,
    /// # Queueing at half load
    /// The k of the curve idle + k·ρ/(1−ρ): how long one bank is busy with a request.
    #[schemars(range(min = 0, max = 10_000), extend("x-unit" = "ns"))]
    pub queue_ns: f64,
    /// # Cost of a write
    /// How many reads keep a controller as busy as one write, which turns its bus around.
    #[schemars(range(min = 0, max = 20), extend("x-unit" = "reads"))]
    pub write_cost: f64,
    /// # Cost of a write to a slow tier
    /// CXL sends and receives at once, so a write among reads costs less.
    #[schemars(range(min = 0, max = 20), extend("x-unit" = "reads"))]
    pub slow_write_cost: f64,
    /// # Directory in memory
    /// A store from another socket costs a second write, which notes who holds the line. Without a CPU's name, it
    /// follows from the shape of the machine.
    pub directory: Option<bool>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct InterconnectSpec {
    /// # Latency per hop
    /// There and back.
    #[schemars(range(min = 0.1, max = 100_000), extend("x-unit" = "ns"))]
    pub latency_ns: f64,
    /// # Bandwidth
    /// What reads get, in one direction at a time.
    #[schemars(range(min = 0.01, max = 100_000), extend("x-unit" = "GB/s"))]
    pub bandwidth_gbps: f64,
    /// # Request size
    /// The message that asks for a 64-byte line.
    #[schemars(range(min = 0, max = 256), extend("x-unit" = "bytes"))]
    pub request_bytes: f64,
    /// # Probe size
    /// What each miss puts on every link, where coherence works by broadcast.
    #[schemars(range(min = 0, max = 256), extend("x-unit" = "bytes"))]
    pub probe_bytes: f64,
    /// # Cost of a store on a link
    /// How many reads take as much of a link between sockets as one store, which is tracked until it is written back.
    #[schemars(range(min = 1, max = 10), extend("x-unit" = "reads"))]
    pub store_hold: f64,
    /// # Snoop size
    /// What a miss in a socket's own memory sends to each neighbouring socket. Nobody waits for the answer.
    #[schemars(range(min = 0, max = 256), extend("x-unit" = "bytes"))]
    pub snoop_bytes: f64,
    /// # Most snoops
    /// The share of a link beyond which snoops are left out.
    #[schemars(range(min = 0, max = 40), extend("x-unit" = "%"))]
    pub snoop_pct: f64,
    /// # Limit of awaited snoops
    /// In snoop mode, a miss in a socket's own memory waits for the other sockets to answer. This is the most that such
    /// reads get on all sockets together. Leave it out for a host whose sockets do not slow each other.
    #[schemars(range(min = 0.01, max = 100_000), extend("x-unit" = "GB/s"))]
    pub snoop_limit_gbps: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NodeSpec {
    /// # Id
    /// The node's number, as Linux shows it.
    #[schemars(range(max = 65_535))]
    pub id: u32,
    /// # CPUs
    /// A list such as 0-3,8-11. A node without CPUs is a slow tier.
    #[serde(default)]
    pub cpus: String,
    /// # Memory
    /// How much memory the node has.
    #[schemars(range(min = 0, max = 1_000_000), extend("x-unit" = "GiB"))]
    pub memory_gib: f64,
    /// # Already in use
    /// Held by other programs or the page cache.
    #[schemars(range(min = 0, max = 1_000_000), extend("x-unit" = "GiB"))]
    pub used_gib: Option<f64>,
    /// # Free on the host
    /// What `numactl -H` showed as free. Advice never sends more than this to the node. Runs ignore it.
    #[schemars(range(min = 0, max = 1_000_000), extend("x-unit" = "GiB"))]
    pub free_gib: Option<f64>,
    /// # Socket
    /// The number of the processor chip that holds the node.
    pub socket: Option<u32>,
    /// # Server
    /// The number of the server that holds the node, in a machine made of several.
    pub server: Option<u32>,
    /// # Idle latency
    /// The time of a request to local memory when nothing else is waiting.
    #[schemars(range(min = 1, max = 100_000), extend("x-unit" = "ns"))]
    pub latency_ns: Option<f64>,
    /// # Bandwidth
    /// The most that it can carry each second.
    #[schemars(range(min = 0.01, max = 100_000), extend("x-unit" = "GB/s"))]
    pub bandwidth_gbps: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct LinkSpec {
    /// # From node
    /// The node at one end of the link.
    pub from: u32,
    /// # To node
    /// The node at its other end.
    pub to: u32,
    /// # Latency
    /// The time that the link adds to a request when it is idle.
    #[schemars(range(min = 0.1, max = 100_000), extend("x-unit" = "ns"))]
    pub latency_ns: Option<f64>,
    /// # Bandwidth
    /// The most that it can carry each second.
    #[schemars(range(min = 0.01, max = 100_000), extend("x-unit" = "GB/s"))]
    pub bandwidth_gbps: Option<f64>,
    /// # Bandwidth back
    /// If it differs from the way there.
    #[schemars(range(min = 0.01, max = 100_000), extend("x-unit" = "GB/s"))]
    pub return_bandwidth_gbps: Option<f64>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct KernelCosts {
    /// # Scanning a page
    /// The kernel's time to hide one page, so that its next use causes a hint fault.
    #[schemars(range(min = 0, max = 1000), extend("x-unit" = "µs"))]
    pub scan_us: f64,
    /// # Hint fault
    /// The time that a thread loses when it uses a hidden page.
    #[schemars(range(min = 0, max = 1000), extend("x-unit" = "µs"))]
    pub hint_fault_us: f64,
    /// # Moving one 4 KiB page
    /// The kernel's time to migrate a single page.
    #[schemars(range(min = 0, max = 1000), extend("x-unit" = "µs"))]
    pub migrate_us: f64,
    /// # Moving a 4 KiB page in a batch
    /// The kernel's time for each page when it migrates many at once.
    #[schemars(range(min = 0, max = 1000), extend("x-unit" = "µs"))]
    pub batched_migrate_us: f64,
    /// # Moving a 2 MiB page
    /// The kernel's time to migrate a huge page.
    #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "µs"))]
    pub huge_migrate_us: f64,
    /// # TLB shootdown
    /// What every other thread of a process loses when one of its pages, or a batch of them, moves.
    #[schemars(range(min = 0, max = 1000), extend("x-unit" = "µs"))]
    pub shootdown_us: f64,
    /// # Taking a sample
    /// The time that a thread loses when the processor records one of its accesses.
    #[schemars(range(min = 0, max = 100), extend("x-unit" = "µs"))]
    pub sample_us: f64,
    /// # Collapsing a page's copies
    /// The time to remove the other copies of a page when a thread writes to it.
    #[schemars(range(min = 0, max = 1000), extend("x-unit" = "µs"))]
    pub collapse_us: f64,
    /// # Moving a thread
    /// Mostly the time to warm its caches again.
    #[schemars(range(min = 0, max = 1_000_000), extend("x-unit" = "µs"))]
    pub thread_move_us: f64,
}

impl Default for MachineSpec {
    fn default() -> Self {
        Self {
            name: "Custom machine".into(),
            summary: String::new(),
            cpu: None,
            clock_ghz: 2.5,
            tlb_entries: 2048,
            page_walk_ns: 25.0,
            cores: CoreSpec::default(),
            memory: MemorySpec::default(),
            interconnect: InterconnectSpec::default(),
            nodes: Vec::new(),
            links: Vec::new(),
            distances: None,
            latencies_ns: None,
            devices: Vec::new(),
            kernel: KernelCosts::default(),
            origins: BTreeMap::new(),
            left_out: BTreeSet::new(),
        }
    }
}

impl Default for CoreSpec {
    fn default() -> Self {
        Self { misses: None, cluster_cpus: None, cluster_misses: None, transfer_ns: 55.0 }
    }
}

impl Default for MemorySpec {
    fn default() -> Self {
        Self {
            latency_ns: 90.0,
            bandwidth_gbps: 120.0,
            slow_bandwidth_gbps: None,
            queue_ns: 6.0,
            write_cost: 1.45,
            slow_write_cost: 0.8,
            directory: None,
        }
    }
}

impl Default for InterconnectSpec {
    fn default() -> Self {
        Self {
            latency_ns: 55.0,
            bandwidth_gbps: 55.0,
            request_bytes: 8.0,
            probe_bytes: 0.0,
            store_hold: 1.9,
            snoop_bytes: 24.0,
            snoop_pct: 20.0,
            snoop_limit_gbps: None,
        }
    }
}

impl Default for KernelCosts {
    fn default() -> Self {
        Self {
            scan_us: 0.03,
            hint_fault_us: 1.5,
            migrate_us: 12.0,
            batched_migrate_us: 4.0,
            huge_migrate_us: 100.0,
            shootdown_us: 0.5,
            sample_us: 1.0,
            collapse_us: 15.0,
            thread_move_us: 1000.0,
        }
    }
}
