//! What replies carry for the paging lab. All of it is modelled; page contents are the run's real bytes.
//!
//! The rack's [`Diagram`](numalab_lab::Diagram) has the client as node 0, the switch as node 1
//! and server `s` as node `2 + s`. Links `2n` and `2n + 1` lead to the switch and back from it: from the
//! client for `n = 0`, and from server `s` for `n = 1 + s`.

use numalab_lab::study::Curve;
use serde::{Deserialize, Serialize};

/// A variant's client, rack and work from one time on.
#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct Setup {
    pub from_s: f64,
    /// Such as "PageRank on 20,000 vertices".
    pub workload: String,
    /// Pages of 4 KiB that the work touches.
    pub pages: u32,
    pub references: f64,
    pub threads: u32,
    pub cores: u32,
    /// Of all threads together.
    pub frames: u32,
    /// `every-access` or `faults-only`.
    pub seeing: String,
    /// The key `raid.level`: `none`, `raid0`, `raid1`, `raid4` or `raid5`.
    pub level: String,
    pub level_label: String,
    pub padded: bool,
    pub detector: bool,
    pub failures_survived: u32,
    /// Bytes stored for each byte of data.
    pub storage_factor: f64,
    pub regions: Vec<PageRegion>,
}

#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct PageRegion {
    pub name: String,
    pub first_page: u32,
    pub pages: u32,
}

/// `page` is what `explain_page` takes as its `cell`, in region 0.
#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct NamedPage {
    pub page: u32,
    /// As typed, or as the trace has it.
    pub name: String,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PagingResult {
    /// By time; the first is at 0.
    pub setups: Vec<Setup>,
    /// What PageRank or the sort gave, if it ran to its end.
    pub answer: Option<AnswerView>,
    /// The first of the lost pages; the metric `pages_lost` counts them all.
    pub lost: Vec<NamedPage>,
    /// For one thread with few references and few frames.
    pub table: Option<Vec<TableColumn>>,
    /// Every fault in order, if there are few; otherwise none, and close-ups have the latest.
    pub faults: Vec<FaultStory>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct AnswerView {
    pub summary: String,
    /// PageRank's best vertices and their ranks.
    pub top: Vec<(String, f64)>,
    /// Whether every word of the result is that of a run without paging.
    pub same_as_unpaged: bool,
}

/// One reference in the textbook's table.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct TableColumn {
    /// When the reference starts.
    pub time_s: f64,
    pub page: NamedPage,
    pub write: bool,
    pub fault: bool,
    /// The frame that holds the page afterwards.
    pub slot: u32,
    pub victim: Option<HeldPage>,
    /// Each frame afterwards.
    pub frames: Vec<Option<HeldPage>>,
}

#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct HeldPage {
    pub page: u32,
    pub name: String,
    pub dirty: bool,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PagingCloseUp {
    /// One for each thread.
    pub slices: Vec<SliceView>,
    pub servers: Vec<ServerView>,
    /// A few pages in address order: around the latest fault or, after a loss, around the first lost page.
    pub stripes: Vec<StripeRow>,
    /// The latest fault to have started.
    pub fault: Option<FaultStory>,
    /// The latest fault that repaired a stripe, passing over stripes of zeros.
    pub repair: Option<FaultStory>,
}

/// A thread's slice of the frame cache.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct SliceView {
    /// Over the run so far.
    pub faults_per_s: f64,
    pub core: u32,
    pub frames: u32,
    pub used: u32,
    pub dirty: u32,
    pub faults: f64,
    /// In the policy's order, the next victim first. Of a large slice, both ends.
    pub order: Vec<FrameView>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct FrameView {
    /// Place in the order, from 0. It skips where frames are left out.
    pub rank: u32,
    pub slot: u32,
    pub page: u32,
    pub name: String,
    pub dirty: bool,
    /// The policy's own state, such as "used 3×".
    pub note: Option<String>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct ServerView {
    pub state: ServerState,
    /// Added to each of its replies.
    pub delay_us: f64,
    /// The detector has marked it, so the client no longer waits for it.
    pub suspected: bool,
    pub stored_bytes: f64,
    /// While it is being rebuilt.
    pub rebuilt_pct: Option<f64>,
    /// The IPv6 prefix that the switch routes to it.
    pub route: String,
}

/// In frames, the node field `state` is the position in this list.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum ServerState {
    Up,
    Slow,
    Failed,
    /// Replaced by an empty one, which is being filled.
    Rebuilding,
}

/// Where one page's bytes lie.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct StripeRow {
    pub page: NamedPage,
    /// In a frame of the client.
    pub local: bool,
    pub lost: bool,
    /// For each server.
    pub pieces: Vec<Option<PieceView>>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PieceView {
    pub kind: PieceKind,
    /// Which stripe or copy it is, from 0.
    pub index: u32,
    pub bytes: u32,
    /// With padding.
    pub stored_bytes: u32,
    /// Its server has failed, or has not got it back yet.
    pub missing: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum PieceKind {
    /// The page's only copy.
    Whole,
    Copy,
    Stripe,
    Parity,
}

/// One fault, from the trap to the thread's next instruction.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct FaultStory {
    /// From 1.
    pub number: f64,
    pub thread: u32,
    pub start_s: f64,
    pub duration_us: f64,
    pub page: NamedPage,
    pub write: bool,
    pub victim: Option<HeldPage>,
    /// The client's spans follow one another without gaps; a server's lie within them.
    pub spans: Vec<FaultSpan>,
    /// One for each server asked.
    pub pointers: Vec<PointerView>,
    pub repair: Option<RepairView>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct FaultSpan {
    pub kind: SpanKind,
    /// None for the client's own line.
    pub server: Option<u32>,
    /// Part of writing the dirty victim back, rather than of fetching.
    pub write_back: bool,
    /// From the fault's start.
    pub start_us: f64,
    pub end_us: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum SpanKind {
    /// Taking the fault and choosing a victim.
    Evict,
    /// Computing parity, or checking it.
    Parity,
    /// Preparing requests.
    Requests,
    /// On the client's line, waiting for replies; on a server's, its round trip with data.
    Network,
    /// A server's round trip with parity.
    ParityTrip,
    /// A request to which no reply came while the client waited.
    Unanswered,
    Timeout,
    Repair,
}

/// A 128-bit pointer, which is the IPv6 address that its request goes to.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PointerView {
    /// All eight groups, written out.
    pub text: String,
    pub server: u32,
    pub kind: PieceKind,
    /// From the highest bits down; they add up to 128.
    pub fields: Vec<PointerField>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PointerField {
    pub label: &'static str,
    pub bits: u32,
    pub hex: String,
    pub meaning: String,
}

/// A few bytes of a repair: the survivors' XOR is the missing stripe.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct RepairView {
    /// Where the bytes start within each stripe.
    pub offset: u32,
    pub survivors: Vec<ByteRow>,
    pub rebuilt: ByteRow,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct ByteRow {
    pub server: u32,
    pub kind: PieceKind,
    pub index: u32,
    pub bytes: Vec<u8>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct LevelCost {
    pub level: String,
    pub label: String,
    /// Run time over that of plain remote memory.
    pub slowdown: f64,
    /// The same with one server down from the start; none if that loses pages.
    pub degraded_slowdown: Option<f64>,
    /// Bytes stored for each byte of data.
    pub storage_factor: f64,
    pub failures_survived: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StudyKind {
    FaultCurves,
    Threads,
    Tradeoff,
}

/// Many runs around one variant, as it starts. `method` says in a sentence what was run.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
#[ts(rename = "PagingStudy")]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Study {
    /// Faults over frames, a curve for each policy. `here` is the variant's own frame count.
    FaultCurves {
        method: String,
        curves: Vec<Curve>,
        here: u32,
        pages: u32,
    },
    /// Gbit/s of pages over threads, a curve for plain remote memory and one for the variant's level.
    Threads {
        method: String,
        curves: Vec<Curve>,
        here: u32,
        cores: u32,
    },
    Tradeoff {
        method: String,
        levels: Vec<LevelCost>,
    },
}
