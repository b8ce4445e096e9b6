//! A run's totals at one time. Rates come from the difference between two frames.

use crate::rack::network::Carried;
use crate::views::{ServerState, SpanKind};
use numalab_lab::history::EVENTS_PER_SOURCE;
use numalab_lab::{RunEvent, playback};

#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    pub references: f64,
    pub faults: f64,
    pub write_backs: f64,
    /// Summed over faults.
    pub fault_us: f64,
    /// The threads' time, by [`SpanKind`].
    pub spent_us: [f64; SpanKind::Repair as usize + 1],
}

#[derive(Debug, Clone, Default)]
pub struct Frame {
    pub time_us: f64,
    pub counts: Counts,
    pub repairs: f64,
    pub timeouts: f64,
    pub pages_lost: f64,
    pub local_bytes: f64,
    pub servers: Vec<ServerFrame>,
    pub links: Vec<Carried>,
    /// Since the frame before.
    pub events: Vec<RunEvent>,
}

#[derive(Debug, Clone, Copy)]
pub struct ServerFrame {
    pub state: ServerState,
    pub stored_bytes: f64,
    pub rebuilt_pct: Option<f64>,
}

impl playback::Frame for Frame {
    fn merge(&mut self, later: &Self) {
        let mut events = std::mem::take(&mut self.events);
        events.extend(later.events.iter().take(EVENTS_PER_SOURCE.saturating_sub(events.len())).cloned());
        *self = Self { events, ..later.clone() };
    }

    fn value_count(&self) -> usize {
        20 + 4 * self.servers.len() + 6 * self.links.len()
    }
}
