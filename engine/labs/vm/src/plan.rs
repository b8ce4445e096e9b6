//! All that one run depends on: its VMs, and its machine and mapper over time.

use crate::applications::Application;
use crate::guest::{Guest, Request};
use crate::host::Host;
use crate::mappers::Entry;
use crate::spec::{BenefitMatrix, ClassMatrix};
use numalab_lab::{Parameters, period, playback, variant};
use serde_json::{Value, json};
use std::rc::Rc;

/// The VMs, and for how long they run.
pub struct Work {
    pub seed: u64,
    pub epoch_s: f64,
    pub epochs: u64,
    pub jitter: f64,
    pub numa_aware: bool,
    pub applications: Vec<Application>,
    pub guests: Vec<Guest>,
    pub requests: Vec<Request>,
    pub identity: Value,
}

pub type Plan = variant::Plan<InForce>;
pub type Period = period::Period<InForce>;

pub struct Fixed {
    pub work: Rc<Work>,
    /// As it is at the start.
    pub host: Rc<Host>,
}

#[derive(Clone)]
pub struct InForce {
    pub host: Rc<Host>,
    pub mapper: &'static Entry,
    pub parameters: Parameters,
    pub classes: ClassMatrix,
    pub benefit: BenefitMatrix,
    /// A VM and the node to which it is moved by hand.
    pub hand_move: Option<(usize, usize)>,
}

impl Work {
    /// The epoch that holds the time.
    pub fn epoch_at(&self, time_s: f64) -> u64 {
        playback::steps_through(time_s, self.epoch_s) - 1
    }
}

pub fn new(work: &Rc<Work>, periods: Vec<Period>) -> Rc<Plan> {
    let described =
        periods.iter().map(|period| json!([period.mapper.info.id, period.parameters, period.event]));
    let identity = json!(["vm", work.identity, described.collect::<Vec<_>>()]);
    Plan::new(identity, work.epoch_s, Fixed { work: work.clone(), host: periods[0].host.clone() }, periods)
}
