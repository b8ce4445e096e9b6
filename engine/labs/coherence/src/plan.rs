//! All that one run depends on: its job, and its setting over time.

use crate::jobs::Prepared;
use crate::schemes::{Quiescing, Scheme};
use crate::setting::Setting;
use crate::spec::CoherenceKeys;
use crate::views::CoherenceSetup;
use numalab_base::Result;
use numalab_lab::{period, variant};
use serde_json::json;
use std::rc::Rc;

pub type Plan = variant::Plan<InForce>;
pub type Period = period::Period<InForce>;

pub struct Fixed {
    pub epoch_ns: f64,
    pub prepared: Rc<Prepared>,
    pub scheme: &'static Scheme,
}

#[derive(Clone)]
pub struct InForce {
    pub keys: CoherenceKeys,
    pub setting: Setting,
}

impl InForce {
    pub fn new(keys: &CoherenceKeys, scheme: &'static Scheme, prepared: &Prepared) -> Result<Self> {
        let setting = prepared.job.scale(Setting::new(keys, scheme)?);
        prepared.job.check(&setting)?;
        Ok(Self { keys: keys.clone(), setting })
    }

    pub fn safeguards_off(&self) -> Vec<String> {
        let all = json!(self.keys.safeguards);
        let off = all.as_object().into_iter().flatten().filter(|(_, on)| **on == false);
        off.map(|(key, _)| key.clone()).collect()
    }
}

pub fn new(prepared: Rc<Prepared>, periods: Vec<Period>) -> Rc<Plan> {
    let described =
        periods.iter().map(|Period { at_s, change, settings: InForce { keys, setting }, .. }| {
            json!([
                at_s,
                keys.rack,
                keys.costs,
                keys.runtime,
                keys.safeguards,
                setting.scheme.info.id,
                change
            ])
        });
    let identity = json!(["coherence", prepared.identity, described.collect::<Vec<_>>()]);
    let (epoch_ns, scheme) = (prepared.job.epoch_ns(&periods[0].setting), periods[0].setting.scheme);
    Plan::new(identity, epoch_ns / 1e9, Fixed { epoch_ns, prepared, scheme }, periods)
}

pub fn setups(plan: &Plan) -> Vec<CoherenceSetup> {
    let setup = |period: &Period| CoherenceSetup {
        from_s: period.at_s,
        kind: match period.keys.trace {
            Some(_) => "trace".into(),
            None => {
                let kind =
                    json!(period.keys.workload.as_ref().map(|workload| workload.kind).unwrap_or_default());
                kind.as_str().unwrap_or_default().into()
            }
        },
        workload: plan.prepared.job.label(),
        quiesces: plan.scheme.quiescing != Quiescing::Never,
        period_s: period.setting.period_ns() / 1e9,
        stalled: period.keys.rack.stalled.clone(),
        safeguards_off: period.safeguards_off(),
    };
    plan.periods.iter().map(setup).collect()
}
