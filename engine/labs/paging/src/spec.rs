//! The keys of a paging scenario. Doc comments here become the labels and help of the forms.

pub use numalab_lab::scenario::file_keys::{GraphSpec, TraceSpec};

use crate::replacement::Seeing;
use crate::work::WorkloadSpec;
use numalab_base::table;
use numalab_lab::LabKeys;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PagingKeys {
    #[serde(default)]
    pub client: ClientSpec,
    #[serde(default)]
    pub rack: RackSpec,
    #[serde(default)]
    pub raid: RaidSpec,
    pub workload: Option<WorkloadSpec>,
    pub trace: Option<TraceSpec>,
    pub graph: Option<GraphSpec>,
}

impl LabKeys for PagingKeys {
    const LAB: &str = "paging";
    const SETTABLE: &[&str] = &["client.", "rack.", "raid.", "workload.", "trace.instructions"];
    const RIVALS: &[[&str; 2]] = &[["client.frames", "client.local_pct"]];
    const SWAP_KEEPS_EVENTS: bool = true;
    type Action = ServerEvent;
}

table! {
    /// # Client
    ClientSpec {
        /// # Local memory
        /// The share of the work's pages that fits in the client's own memory. It is ignored if a number of frames is given.
        #[schemars(range(min = 0.01, max = 100), extend("x-unit" = "%"))]
        local_pct: f64 = 33.0,
        /// # Frames
        /// How many pages of 4 KiB fit in the client's own memory. The threads get equal shares.
        #[schemars(range(min = 1), extend("x-too-low" = "A page must be in a frame to be used, so the client needs at least one."))]
        frames: Option<u32> = None,
        seeing: Seeing = Seeing::EveryAccess,
        /// # Threads
        /// Each thread has its own share of the frames.
        #[schemars(range(min = 1, max = 64))]
        threads: u32 = 1,
        /// # Cores
        /// Threads are pinned to them in turn, and keep theirs while they wait for a reply.
        #[schemars(range(min = 1, max = 64))]
        cores: u32 = 8,
        /// # Time per reference
        /// The program's own work, when the page is local.
        #[schemars(range(min = 0.1, max = 1_000_000), extend("x-unit" = "ns"))]
        access_ns: f64 = 10.0,
        /// # Cost of a trap
        /// Taking a fault and mapping the page.
        #[schemars(range(min = 0, max = 10_000), extend("x-unit" = "µs"))]
        fault_us: f64 = 2.0,
        /// # Time slice
        /// How long a thread keeps a core that others want.
        #[schemars(range(min = 1, max = 1_000_000), extend("x-unit" = "µs"))]
        time_slice_us: f64 = 1000.0,
    }
}

table! {
    /// # Rack
    RackSpec {
        /// # Memory servers
        /// The machines that hold the pages for which the client has no room.
        #[schemars(range(min = 2, max = 16))]
        servers: u32 = 4,
        /// # Round trip
        /// From the client to a server and back, without the time that the bytes take on the wire.
        #[schemars(range(min = 0.1, max = 100_000), extend("x-unit" = "µs"))]
        round_trip_us: f64 = 55.0,
        /// # Cost of a request
        /// What the client's CPU spends on each one.
        #[schemars(range(min = 0, max = 10_000), extend("x-unit" = "µs"))]
        request_us: f64 = 15.0,
        /// # Link capacity
        /// Of every link, in each direction.
        #[schemars(range(min = 0.01, max = 1600), extend("x-unit" = "Gbit/s"))]
        link_gbps: f64 = 10.0,
    }
}

table! {
    /// # RAID
    RaidSpec {
        level: Level = Level::None,
        stripes: Stripes = Stripes::Ideal,
        /// # Cost of parity
        /// Computing it for one page, checking it, or repairing a stripe from it.
        #[schemars(range(min = 0, max = 10_000), extend("x-unit" = "µs"))]
        parity_us: f64 = 8.0,
        /// # Check parity on reads
        /// The client checks each page that it fetches against its parity.
        check_reads: bool = true,
        /// # Timeout
        /// How long the client waits for a missing reply when it already has enough to rebuild the page.
        #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "µs"))]
        timeout_us: f64 = 100.0,
        /// # Failure detector
        /// Once it has marked a server as failed or too slow, the client stops waiting for it.
        detector: bool = false,
        /// # Time to detect
        /// How long the detector needs to notice a failed or slow server.
        #[schemars(range(min = 0, max = 10_000_000), extend("x-unit" = "µs"))]
        detection_us: f64 = 1000.0,
        /// # Rebuild replaced servers
        /// In the background. Otherwise a new server gets only what is written back.
        rebuild: bool = true,
    }
}

/// # Level
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Level {
    /// # No RAID
    /// Each page is stored whole on one server.
    None,
    /// # RAID 0
    /// Each page is cut into stripes, one for each server. No server may fail.
    Raid0,
    /// # RAID 1
    /// Every server holds a whole copy of each page.
    Raid1,
    /// # RAID 4
    /// Each page is cut into stripes, and the last server holds their parity. One server may fail.
    Raid4,
    /// # RAID 5
    /// As RAID 4, but the servers take turns at holding the parity.
    Raid5,
}

/// # Stripes
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Stripes {
    /// # Ideal
    /// A stripe is sent and stored at its own size.
    Ideal,
    /// # Padded
    /// Every stripe takes a whole page, as in the Camelot system.
    Padded,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
pub struct ServerEvent {
    /// # Fail server
    /// It stops answering, and its memory is gone. Servers are numbered from 0.
    pub fail_server: Option<u32>,
    /// # Replace server
    /// An empty one takes its place.
    pub replace_server: Option<u32>,
    pub slow_server: Option<Slowdown>,
}

/// # Slow a server down
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
#[serde(deny_unknown_fields)]
pub struct Slowdown {
    /// # Server
    /// The number of the server, from 0.
    pub server: u32,
    /// # Delay
    /// Added to each reply; 0 brings the server back to speed.
    #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "µs"))]
    pub delay_us: f64,
}
