//! What `numalab record` adds to a `perf.data`. `docs/explanation/recording.md` describes it.

use numalab_model::trace::export::perf_records::record;
use numalab_model::trace::names::Names;
use serde::{Deserialize, Serialize};

/// A tick of the timer. Its address is 0 if none could be worked out. In a long, counted loop its weight is the bytes
/// that the address advances in each turn.
pub const TIMER: &str = "numalab/timer/";
/// Another access of the loop that the tick before it fell in.
pub const SAME_LOOP: &str = "numalab/same-loop/";
/// Page faults on neighbouring pages. The address is the lowest, and the period is their number.
pub const FIRST_TOUCH: &str = "numalab/first-touch/";
pub const MOST_PAGES_PER_TOUCH: u64 = 512;
/// In a sample's raw data, which is otherwise the id of its page's node.
pub const UNKNOWN_NODE: u32 = u32::MAX;

/// perf refuses a record of a kind that it does not know, but passes over this long-retired one.
pub(super) const NOTE: u32 = 65;
const HOST: &[u8] = b"numalab:host:v1\0";
const NAMES: &[u8] = b"numalab:name:v1\0";
const QUEUE: &[u8] = b"numalab:wait:v1\0";
const PIECE_BYTES: usize = 60 << 10;

#[derive(Serialize, Deserialize)]
pub struct HostNote {
    /// Of the last-level cache.
    pub cache_bytes: Option<u64>,
    /// Whether automatic balancing was on.
    pub balances: bool,
}

/// JSON, in as many records as it takes.
fn note(mark: &[u8], value: &impl Serialize) -> Vec<u8> {
    let mut json = serde_json::to_vec(value).unwrap_or_default();
    json.resize(json.len().next_multiple_of(8), b' ');
    json.chunks(PIECE_BYTES).flat_map(|piece| record(NOTE, &[mark, piece].concat())).collect()
}

pub fn host_note(host: &HostNote) -> Vec<u8> {
    note(HOST, host)
}

pub fn names_note(names: &Names) -> Vec<u8> {
    note(NAMES, names)
}

/// The threads' time in the queue for a CPU, over their time on one. The latest note counts.
pub fn queue_note(queued: f64) -> Vec<u8> {
    note(QUEUE, &queued)
}

#[derive(Default)]
pub(super) struct Notes {
    pub host: Option<HostNote>,
    pub queued: Option<f64>,
    names: Vec<u8>,
}

impl Notes {
    pub fn add(&mut self, body: &[u8]) {
        if let Some(json) = body.strip_prefix(HOST) {
            self.host = serde_json::from_slice(json).ok();
        }
        if let Some(json) = body.strip_prefix(QUEUE) {
            self.queued = serde_json::from_slice(json).ok();
        }
        self.names.extend(body.strip_prefix(NAMES).unwrap_or_default());
    }

    /// A recording that was killed or cut off has none.
    pub fn names(&self) -> Option<Names> {
        serde_json::from_slice(&self.names).ok()
    }
}
