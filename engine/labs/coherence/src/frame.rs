//! A run's totals at one time. Rates come from the difference between two frames.

use crate::memory::Counts;
use crate::work::Findings;
use numalab_lab::history::EVENTS_PER_SOURCE;
use numalab_lab::{RunEvent, playback};

#[derive(Debug, Clone, Default)]
pub struct Frame {
    pub time_ns: f64,
    pub progress: f64,
    pub sockets: Vec<Counts>,
    /// A bit for each socket.
    pub stalled: u32,
    /// Each once, whoever sent it.
    pub messages: f64,
    pub max_age_ns: f64,
    pub findings: Findings,
    /// Since the frame before.
    pub events: Vec<RunEvent>,
}

impl Frame {
    pub fn total(&self, count: impl Fn(&Counts) -> u64) -> f64 {
        self.sockets.iter().map(count).sum::<u64>() as f64
    }
}

impl playback::Frame for Frame {
    fn merge(&mut self, later: &Self) {
        let mut events = std::mem::take(&mut self.events);
        events.extend(later.events.iter().take(EVENTS_PER_SOURCE.saturating_sub(events.len())).cloned());
        *self = Self { events, ..later.clone() };
    }

    fn value_count(&self) -> usize {
        30 + 16 * self.sockets.len()
    }
}
