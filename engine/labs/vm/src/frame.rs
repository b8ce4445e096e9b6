//! What one epoch, or any run of epochs, adds up to.

use crate::account::Account;
use numalab_lab::playback;
use numalab_model::traffic::tally::Tally;

#[derive(Debug, Clone)]
pub struct Frame {
    pub traffic: Tally,
    pub total: Account,
    /// In which each running VM counts alike.
    pub mean: Account,
    /// The rest is as it stands at the frame's end.
    pub worst: Option<f64>,
    pub counts: Counts,
    pub used_mib: Vec<f64>,
    pub progress: f64,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Counts {
    pub running: f64,
    pub overbooked_cores: f64,
    pub clashes: f64,
    pub sliced: f64,
    /// These three since the start.
    pub remaps: f64,
    pub refused: f64,
    pub copied_mib: f64,
}

impl playback::Frame for Frame {
    fn merge(&mut self, later: &Self) {
        self.traffic.merge(&later.traffic);
        self.total.add(&later.total, 1.0);
        self.mean.add(&later.mean, 1.0);
        self.used_mib.clone_from(&later.used_mib);
        (self.worst, self.counts, self.progress) = (later.worst, later.counts, later.progress);
    }

    fn value_count(&self) -> usize {
        20 + 4 * self.traffic.stations.len() + self.used_mib.len()
    }
}
