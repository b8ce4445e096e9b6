//! The keys of a controller scenario. Doc comments here become the labels and help of the forms.

use numalab_base::table;
use numalab_lab::LabKeys;
use numalab_lab::scenario::file_keys::TraceSpec;
use numalab_lab::scenario::spec::NoAction;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub const MOST_PROGRAMS: usize = 16;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Keys {
    #[serde(default)]
    pub workload: WorkloadSpec,
    pub trace: Option<TraceSpec>,
    #[serde(default)]
    pub cores: CoreSpec,
    #[serde(default)]
    pub rings: RingSpec,
    #[serde(default)]
    pub cache: CacheSpec,
    #[serde(default)]
    pub queues: QueueSpec,
    #[serde(default)]
    pub channel: ChannelSpec,
    #[serde(default)]
    pub timing: TimingSpec,
    #[serde(default)]
    pub pcm: PcmSpec,
}

impl LabKeys for Keys {
    const LAB: &str = "controller";
    const SETTABLE: &[&str] =
        &["workload.", "cores.", "rings.", "cache.", "queues.", "channel.", "timing.", "pcm."];
    type Action = NoAction;
}

macro_rules! choice {
    ($name:ident { $($(#[$meta:meta])* $case:ident),* $(,)? }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
        #[serde(rename_all = "kebab-case")]
        pub enum $name { $($(#[$meta])* $case,)* }
    };
}

choice!(WorkKind { Programs, Typed, Node });
choice!(ProgramKind { Streaming, Random, Light, PersistentLog });
choice!(RingDesign { None, Single, Buffered, Hird });
choice!(DirtyBits { Tags, Index });
choice!(Device { Dram, Pcm });
choice!(Standard {
    #[serde(rename = "ddr4-2400")]
    Ddr4_2400,
    #[serde(rename = "ddr4-3200")]
    Ddr4_3200,
    #[serde(rename = "ddr5-4800")]
    Ddr5_4800,
});

table! {
    /// # Workload
    WorkloadSpec {
        /// # Kind
        kind: WorkKind = WorkKind::Programs,
        /// # Duration
        /// How long the controller is simulated.
        #[schemars(range(min = 1, max = 20_000), extend("x-unit" = "µs", "x-when" = { "kind": ["programs", "node"] }))]
        duration_us: u32 = 200,
        /// # Programs
        #[schemars(length(min = 1, max = 16), extend("x-when" = { "kind": "programs" }))]
        programs: Vec<ProgramSpec> = vec![ProgramSpec::default()],
        /// # Requests
        /// Such as `A read 0 5; B write 1 7`: a program's letter, a bank and a row.
        #[schemars(extend("x-when" = { "kind": "typed" }))]
        requests: String = "A read 0 1; B read 0 2; A read 0 1".into(),
        #[schemars(extend("x-when" = { "kind": "node" }))]
        node: NodeSpec = NodeSpec::default(),
    }
}

table! {
    /// # Program
    /// A key that is left out has the usual value for the kind.
    ProgramSpec {
        /// # Kind
        kind: ProgramKind = ProgramKind::Streaming,
        /// # Copies
        /// How many cores run this program.
        #[schemars(range(min = 1, max = 16))]
        copies: u32 = 1,
        /// # Requests per 1,000 instructions
        /// How often the program asks for a cache line.
        #[schemars(range(min = 0.01, max = 1000))]
        mpki: Option<f64> = None,
        /// # Writes
        /// The share of its requests that write. The rest read.
        #[schemars(range(min = 0, max = 100), extend("x-unit" = "%"))]
        write_pct: Option<f64> = None,
        /// # Lines in sequence
        /// How many it uses before it jumps to a random place.
        #[schemars(range(min = 1, max = 1_000_000))]
        run_lines: Option<u32> = None,
        /// # Data
        /// How much memory its requests are spread over.
        #[schemars(range(min = 8, max = 262_144), extend("x-unit" = "KiB"))]
        data_kib: u32 = 262_144,
        /// # Log lines per transaction
        /// How many cache lines each transaction adds to its log.
        #[schemars(range(min = 1, max = 512), extend("x-when" = { "kind": "persistent-log" }))]
        log_lines: u32 = 64,
    }
}

table! {
    /// # NUMA node
    /// A controller's traffic, as another lab has modelled it.
    NodeSpec {
        /// # Busy
        /// The share of the controller's capacity that is in use.
        #[schemars(range(min = 0.1, max = 100), extend("x-unit" = "%"))]
        busy_pct: f64 = 90.0,
        /// # Wait in queue
        /// How long a request waits there, on average.
        #[schemars(range(min = 0), extend("x-unit" = "ns"))]
        wait_ns: f64 = 100.0,
        /// # Bandwidth
        /// What it has beyond the requests' lines is taken for writes.
        #[schemars(range(min = 0), extend("x-unit" = "GB/s"))]
        bandwidth_gbps: f64 = 0.0,
        /// # Lines in sequence
        /// Assumed, since the other labs know nothing of rows.
        #[schemars(range(min = 1, max = 1_000_000))]
        run_lines: u32 = 8,
        /// # Sources
        #[schemars(length(min = 1, max = 1024))]
        sources: Vec<SourceSpec> = vec![SourceSpec::default()],
    }
}

table! {
    /// # Source
    SourceSpec {
        /// # Name
        name: String = "All nodes".into(),
        /// # Requests a second
        /// How many cache lines this source asks for each second.
        #[schemars(range(min = 1, max = 1e15))]
        requests_per_s: f64 = 1e8,
    }
}

table! {
    /// # Cores
    CoreSpec {
        /// # Top speed
        /// How fast a core runs when it never waits for memory.
        #[schemars(range(min = 0.1, max = 50), extend("x-unit" = "instructions/ns"))]
        speed: f64 = 9.0,
        /// # Instruction window
        /// How far a core can run ahead of a read that it still waits for.
        #[schemars(range(min = 1, max = 100_000))]
        window: u32 = 256,
        /// # Reads in flight
        /// How many reads a core can have under way at once.
        #[schemars(range(min = 1, max = 256))]
        reads: u32 = 16,
    }
}

table! {
    /// # Rings
    /// They join 16 nodes. Each has a core and a slice of the cache, and node 0 has the controller.
    RingSpec {
        /// # Design
        design: RingDesign = RingDesign::None,
        /// # Local hop
        /// The time from one stop to the next on a local ring.
        #[schemars(range(min = 1, max = 8), extend("x-unit" = "clocks"))]
        local_hop: u32 = 2,
        /// # Global hop
        /// The time from one stop to the next on the global ring.
        #[schemars(range(min = 1, max = 8), extend("x-unit" = "clocks"))]
        global_hop: u32 = 3,
        /// # Flits per line
        /// A cache line travels in this many pieces, called flits.
        #[schemars(range(min = 1, max = 16))]
        line_flits: u32 = 4,
        /// # Bridge queue, upward
        /// How many flits can wait to enter the global ring.
        #[schemars(range(min = 1, max = 64), extend("x-unit" = "flits"))]
        up_queue: u32 = 1,
        /// # Bridge queue, downward
        /// How many flits can wait to enter a local ring.
        #[schemars(range(min = 1, max = 64), extend("x-unit" = "flits"))]
        down_queue: u32 = 4,
        /// # Buffers at each stop
        /// How many flits a stop of the ring can hold.
        #[schemars(range(min = 2, max = 64), extend("x-unit" = "flits", "x-when" = { "design": "buffered" }))]
        buffer: u32 = 4,
        /// # Injection guarantee
        /// A sender that starves makes the others pause.
        injection_guarantee: bool = true,
        /// # Starving after
        /// A sender that cannot send for this long counts as starving.
        #[schemars(range(min = 1, max = 10_000), extend("x-unit" = "clocks"))]
        starving_clocks: u32 = 100,
        /// # Transfer guarantee
        /// A bridge keeps its next free place for a flit that it has often deflected.
        transfer_guarantee: bool = true,
        /// # Laps before a place is kept
        /// How often a flit is deflected before its bridge keeps a place for it.
        #[schemars(range(min = 1, max = 100))]
        laps: u32 = 4,
    }
}

table! {
    /// # Last-level cache
    CacheSpec {
        /// # Size
        /// With 0 there is no cache, and every request is a miss.
        #[schemars(range(min = 0, max = 8192), extend("x-unit" = "KiB"))]
        size_kib: u32 = 0,
        /// # Time of a hit
        /// How long a request takes when its line is in the cache.
        #[schemars(range(min = 1, max = 1000), extend("x-unit" = "ns"))]
        hit_ns: f64 = 8.0,
        /// # Dirty bits
        /// In each line's tag, or in a Dirty-Block Index with an entry for each row.
        dirty_bits: DirtyBits = DirtyBits::Tags,
        /// # Aggressive write-back
        /// When a dirty line leaves, the other dirty lines of its row are written too.
        aggressive: bool = false,
        /// # Lines that the index covers
        /// The share of the cache's lines that the index can mark as dirty.
        #[schemars(range(min = 1, max = 400), extend("x-unit" = "%", "x-when" = { "dirty_bits": "index" }))]
        index_pct: u32 = 25,
        /// # Lines per index entry
        /// How many neighbouring lines one entry of the index covers.
        #[schemars(range(min = 2, max = 128))]
        entry_lines: u32 = 64,
    }
}

table! {
    /// # Queues
    QueueSpec {
        /// # Read queue
        /// How many reads can wait in the controller.
        #[schemars(range(min = 1, max = 256))]
        reads: u32 = 32,
        /// # Write queue
        /// How many writes can wait in the controller.
        #[schemars(range(min = 1, max = 256))]
        writes: u32 = 32,
        /// # Drain writes above
        /// The controller turns to writes when their queue is fuller than this.
        #[schemars(range(min = 0, max = 99), extend("x-unit" = "%"))]
        drain_above_pct: u32 = 80,
        /// # Stop draining below
        /// It returns to reads when the write queue is emptier than this.
        #[schemars(range(min = 0, max = 99), extend("x-unit" = "%"))]
        drain_below_pct: u32 = 20,
        /// # Longest wait of a log write
        /// A program waits for its log, so a log write that has waited this long starts a drain. The default is assumed.
        #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "ns"))]
        log_wait_ns: f64 = 1000.0,
        /// # Hold rows for hits
        /// A row stays open while a hit that the scheduler prefers waits for the bus.
        hold_rows: bool = true,
    }
}

table! {
    /// # Channel
    ChannelSpec {
        /// # Standard
        standard: Standard = Standard::Ddr4_2400,
        /// # Device
        device: Device = Device::Dram,
        /// # Ranks
        /// Sets of memory chips that share the channel, each with its own banks.
        #[schemars(range(min = 1, max = 4))]
        ranks: u32 = 1,
        /// # Bank groups
        /// How many groups of banks each rank has.
        #[schemars(range(min = 1, max = 8))]
        bank_groups: Option<u32> = None,
        /// # Banks per group
        /// Each bank can have one row open at a time.
        #[schemars(range(min = 1, max = 8))]
        banks_per_group: u32 = 4,
        /// # Row
        /// How much data a bank opens at once.
        #[schemars(range(min = 512, max = 32_768), extend("x-unit" = "bytes"))]
        row_bytes: Option<u32> = None,
        /// # Rows together
        /// Consecutive addresses fill this many rows of a bank before they go on to the next bank.
        #[schemars(range(min = 1, max = 1024))]
        rows_together: u32 = 1,
        /// # Refresh
        /// DRAM must regularly rewrite its rows, and serves no request meanwhile.
        #[schemars(extend("x-when" = { "device": "dram" }))]
        refresh: bool = true,
    }
}

macro_rules! timings {
    ($($key:ident $title:literal $help:literal)*) => {
        table! {
            /// # Timing
            /// In clocks. A key that is left out has the standard's value.
            TimingSpec { $(#[schemars(title = $title, description = $help, range(min = 1, max = 100_000))] $key: Option<u32> = None,)* }
        }
    };
}

timings! {
    cl "CL" "From a read command to its data."
    cwl "CWL" "From a write command to its data."
    trcd "tRCD" "From opening a row to reading or writing it."
    trp "tRP" "From closing a row to opening the next in that bank."
    tras "tRAS" "The least time for which a row stays open."
    trc "tRC" "Between opening two rows in one bank."
    trtp "tRTP" "From a read to closing its row."
    twr "tWR" "From the end of a write to closing its row."
    tccd_s "tCCD_S" "Between two reads or two writes in different bank groups."
    tccd_l "tCCD_L" "Between two reads in one bank group."
    tccd_l_wr "tCCD_L_WR" "Between two writes in one bank group."
    trrd_s "tRRD_S" "Between opening two rows in different bank groups."
    trrd_l "tRRD_L" "Between opening two rows in one bank group."
    twtr_s "tWTR_S" "From the end of a write to a read in another bank group."
    twtr_l "tWTR_L" "From the end of a write to a read in the same bank group."
    tfaw "tFAW" "The time within which a rank may open at most four rows."
    trtrs "tRTRS" "The gap on the bus when it switches between ranks."
    trfc "tRFC" "How long a refresh takes."
    trefi "tREFI" "Between two refreshes."
}

table! {
    /// # Phase-change memory
    /// Each cell holds a high bit, which is fast to read, and a low bit, which is fast to write.
    PcmSpec {
        /// # Decoupled bits
        /// The high bits form one half of a row and the low bits the other. Otherwise each line has both.
        decoupled: bool = false,
        /// # Map pages by prediction
        /// Pages that are expected to be read go to the high bits, and those to be written to the low bits.
        map_pages: bool = false,
        /// # Split row buffer
        /// It holds any two half-rows.
        split_buffer: bool = false,
        /// # Free pages
        /// Memory is nearly full, so one half can get only this many pages more than the other.
        #[schemars(range(min = 1, max = 1_000_000))]
        free_pages: u32 = 256,
        /// # Read the high bit
        /// The time to read only the high bits of a row's cells.
        #[schemars(range(min = 1, max = 10_000), extend("x-unit" = "ns"))]
        read_high_ns: f64 = 125.0,
        /// # Read both bits
        /// The time to read both bits of a row's cells.
        #[schemars(range(min = 1, max = 10_000), extend("x-unit" = "ns"))]
        read_both_ns: f64 = 250.0,
        /// # Write the low bit
        /// The time to write only the low bits of a row's cells.
        #[schemars(range(min = 1, max = 10_000), extend("x-unit" = "ns"))]
        write_low_ns: f64 = 210.0,
        /// # Write both bits
        /// The time to write both bits of a row's cells.
        #[schemars(range(min = 1, max = 10_000), extend("x-unit" = "ns"))]
        write_both_ns: f64 = 250.0,
    }
}
