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

#[derive(Clone)]
pub struct Plan {
    pub id: String,
    /// A hash of the scenario's keys.
    pub keys_id: String,
    pub engine: &'static Entry,
    pub work: Work,
    pub seed: u64,
    pub tuples: u64,
    pub capacity_bytes: usize,
    pub cache_bytes: usize,
    /// By time; the first is at 0.
    pub periods: Vec<Period>,
}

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

pub type Period = period::Period<InForce>;

#[derive(Clone)]
pub struct InForce {
    /// The plan's, in every period.
    pub engine: &'static Entry,
    pub setting: Setting,
    pub parameters: Parameters,
    pub crash: Option<Crash>,
}

impl Plan {
    /// With just these periods.
    pub fn with(&self, periods: &[Period]) -> Rc<Self> {
        let described = periods.iter().map(|period| json!([period.parameters, period.event]));
        let id = variant::plan_id(&json!([
            "persistence",
            self.engine.info.id,
            self.seed,
            self.keys_id,
            described.collect::<Vec<_>>()
        ]));
        Rc::new(Self { id, periods: periods.to_vec(), ..self.clone() })
    }

    pub fn is_stepped(&self) -> bool {
        matches!(self.work, Work::Typed(_))
    }
}

impl variant::Plan for Plan {
    type Settings = InForce;

    fn id(&self) -> &str {
        &self.id
    }

    fn epoch_s(&self) -> f64 {
        match self.work {
            Work::Ycsb { transactions, .. } => transactions as f64 * USUAL_TRANSACTION_S / USUAL_EPOCHS,
            Work::Typed(_) => 1.0,
        }
    }

    fn periods(&self) -> &[Period] {
        &self.periods
    }
}
