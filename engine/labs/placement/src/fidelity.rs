//! What a replay can and cannot tell. Metrics, headlines, verdicts and warnings all go by this.

use crate::policies::Choice;
use crate::spec::TraceSpec;
use numalab_base::Basis;
use numalab_lab::scenario::file_keys::TraceThreads;
use numalab_model::workload::recording::Recording;

/// Fewer scored samples are an anecdote.
const ENOUGH_SAMPLES: usize = 100;
/// Balancing waits a second and needs a pass or two; Carrefour needs a few rounds.
const ENOUGH_SECONDS: f64 = 3.0;
/// Stacks, files and buffers that the kernel fills have no first touch in a recording.
const ENOUGH_TOUCHED_SHARE: f64 = 0.8;
/// Below this share of the traffic, the recorded placement cannot stand for the whole.
pub(crate) const ENOUGH_KNOWN_PCT: f64 = 90.0;

#[derive(Debug, Clone, Copy)]
pub struct Fidelity {
    /// How many accesses a sample stands for. Without it, a policy's costs cannot be set against its gain.
    pub load_known: bool,
    /// How well the load in bytes a second is known. It is inferred if `trace.scale` was set or fitted. It is
    /// unknown if periods only weigh samples against each other: the replayed load is then a rough guide, often too low.
    pub load_basis: Basis,
    /// Of a load that is estimated from samples of time: the factor by which it may be off.
    pub load_uncertainty: Option<f64>,
    /// Whether a page's first sample is its first touch, rather than a glimpse of its later user.
    pub first_touches_known: bool,
    pub threads_located: bool,
    /// The trace shows where its pages lay but not where its threads ran, so their locality would be invented.
    pub homes_without_threads: bool,
    /// The machine's speeds and the threads' pace come from the latencies that the trace measured.
    pub anchored: bool,
    /// No sample reached memory, so no placement can help.
    pub no_traffic: bool,
    pub too_sparse: bool,
    pub too_short: bool,
}

impl Fidelity {
    pub fn new(recording: &Recording, spec: &TraceSpec) -> Self {
        let threads_located = spec.threads == TraceThreads::Recorded && !recording.cpus.is_empty();
        let timer = recording.trace.capture.timer.as_ref();
        Self {
            load_uncertainty: timer.map(|timer| timer.uncertainty()),
            load_known: recording.trace.weighted || spec.scale != 1.0,
            load_basis: if spec.scale != 1.0 || timer.is_some() {
                Basis::Inferred
            } else if recording.trace.counts_accesses() {
                Basis::Measured
            } else {
                Basis::Unknown
            },
            first_touches_known: recording.is_faults()
                || recording.trace.weighted && recording.unsampled_first_touches
                || recording.first_touch_share >= ENOUGH_TOUCHED_SHARE,
            threads_located,
            homes_without_threads: !threads_located
                && (recording.memory_sources || !recording.measured_homes.is_empty()),
            anchored: spec.anchor && threads_located && recording.timed_samples >= 2 * ENOUGH_SAMPLES,
            no_traffic: !recording.has_traffic,
            too_sparse: recording.scored_samples < ENOUGH_SAMPLES,
            too_short: recording.duration_s() < ENOUGH_SECONDS,
        }
    }

    /// Whether a replay overestimates this policy.
    ///
    /// Samples usually miss the access that really placed a page. Replaying first-touch then gives the page to the
    /// first thread that was sampled on it, which is the best that could have happened.
    pub fn is_optimistic_for(&self, policy: &Choice) -> bool {
        policy.entry.info.id == "first-touch" && !self.first_touches_known
    }

    /// Whether other policies can be set against today's placement, which is recorded or else replayed.
    pub fn can_compare(&self, homes_located: bool) -> bool {
        !self.too_sparse && (homes_located || self.first_touches_known && !self.homes_without_threads)
    }

    /// The loads, relative to the recorded one, that give a prediction its range.
    pub(crate) fn load_range(&self) -> [f64; 2] {
        let usual = if self.anchored && self.load_basis != Basis::Unknown { 1.25 } else { 2.0 };
        let factor = self.load_uncertainty.unwrap_or(usual);
        [1.0 / factor, factor]
    }
}

/// The policy that stands for the host as it is, against which any advice is measured.
pub fn todays_policy(recording: &Recording) -> &'static str {
    match recording.home_basis() {
        Basis::Unknown if recording.shows_balancing() => "autonuma",
        Basis::Unknown => "first-touch",
        _ => "recorded",
    }
}
