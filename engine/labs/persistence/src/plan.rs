//! All that one run depends on: its engine and work, and its setting and crashes over time.

use crate::engines::Entry;
use crate::nvm::Setting;
use crate::spec::Crash;
use crate::statement::Statement;
use crate::ycsb::{Mix, Skew};
use numalab_lab::{Parameters, period, variant};
use serde_json::json;
use std::rc::Rc;

/// YCSB has this many epochs if a transaction takes this long.
const USUAL_EPOCHS: f64 = 300.0;
const USUAL_TRANSACTION_S: f64 = 4e-6;

#[derive(Debug, Clone)]
pub enum Work {
    Ycsb {
        transactions: u64,
        mix: Mix,
        skew: Skew,
    },
    /// It runs in slow motion, a step a second.
    Typed(Rc<[Statement]>),
}

pub type Plan = variant::Plan<InForce>;
pub type Period = period::Period<InForce>;

#[derive(Clone)]
pub struct Fixed {
    /// A hash of the scenario's keys.
    pub keys_id: String,
    pub engine: &'static Entry,
    pub work: Work,
    pub seed: u64,
    pub tuples: u64,
    pub capacity_bytes: usize,
    pub cache_bytes: usize,
}

#[derive(Clone)]
pub struct InForce {
    /// The plan's, in every period.
    pub engine: &'static Entry,
    pub setting: Setting,
    pub parameters: Parameters,
    pub crash: Option<Crash>,
}

impl Fixed {
    pub fn plan(&self, periods: Vec<Period>) -> Rc<Plan> {
        let described = Vec::from_iter(periods.iter().map(|period| json!([period.parameters, period.event])));
        let identity = json!(["persistence", self.engine.info.id, self.seed, self.keys_id, described]);
        let epoch_s = match self.work {
            Work::Ycsb { transactions, .. } => transactions as f64 * USUAL_TRANSACTION_S / USUAL_EPOCHS,
            Work::Typed(_) => 1.0,
        };
        Plan::new(identity, epoch_s, self.clone(), periods)
    }

    pub fn is_stepped(&self) -> bool {
        matches!(self.work, Work::Typed(_))
    }
}
