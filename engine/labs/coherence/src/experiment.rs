//! Resolves a scenario's variants and their events into plans.

use crate::jobs::Prepared;
use crate::plan::{self, Fixed, InForce, Period};
use crate::schemes;
use crate::spec::{CoherenceKeys, RuntimeSpec};
use numalab_base::{Problem, Result, prose};
use numalab_lab::period::{Chosen, FROM_THE_START, Settings};
use numalab_lab::scenario::spec::ScenarioSpec;
use numalab_lab::{Scenario, variant};
use serde_json::{Map, Value, json};
use std::rc::Rc;

pub type Experiment = numalab_lab::Experiment<InForce>;

/// A variant's scenario with its overrides applied, and its job.
pub type Own = (Scenario<CoherenceKeys>, Rc<Prepared>);

pub fn overridden(scenario: &Scenario<CoherenceKeys>, index: usize) -> Result<Scenario<CoherenceKeys>> {
    let own = scenario.of_variant(index)?;
    match own.spec.rack.sockets == scenario.spec.rack.sockets {
        true => Ok(own),
        false => Err(Problem::at_key("rack.sockets", "variants share the rack's sockets")
            .under(&format!("variants.{index}.set"))),
    }
}

pub fn plans((own, prepared): &Own, index: usize) -> Result<variant::Plans<InForce>> {
    let scheme = schemes::named(own.spec.variants[index].policy())
        .map_err(|problem| problem.under(&own.policy_key(index)))?;
    let periods = Period::all(own, index, InForce::new(&own.spec, scheme, prepared)?, prepared)?;
    variant::plans(&periods, |periods| Ok(plan::new(prepared.clone(), periods)))
}

impl Settings for InForce {
    type Keys = CoherenceKeys;
    type Fixed = Fixed;
    type Context<'a> = &'a Prepared;
    const EVENT_KEYS: &str = "`set`";

    fn chosen(&self) -> Chosen<'_> {
        Chosen::plain(&self.setting.scheme.info, None)
    }

    fn key_in_words(&self, before: &Self, key: &str, value: &Value) -> String {
        match key {
            "rack.stalled" => stall_in_words(&before.keys.rack.stalled, &self.keys.rack.stalled),
            _ => numalab_lab::scenario::wording::setting_in_words::<CoherenceKeys>(key, value),
        }
    }

    fn set_keys(
        &mut self,
        before: &CoherenceKeys,
        now: &ScenarioSpec<CoherenceKeys>,
        prepared: &Prepared,
    ) -> Result<()> {
        let shape = |CoherenceKeys { rack, runtime, workload, trace, .. }: &CoherenceKeys| {
            let RuntimeSpec { skew_ticks, invalidate, writers, .. } = runtime;
            json!([
                rack.sockets,
                rack.cores,
                rack.cache_kib,
                skew_ticks,
                invalidate,
                writers,
                workload,
                trace
            ])
        };
        if shape(now) != shape(before) {
            let message =
                "the work, sockets, cores, caches, skew, writers and lines to drop cannot change in mid-run";
            return Err(Problem::new(message).hint(FROM_THE_START));
        }
        *self = Self::new(now, self.setting.scheme, prepared)?;
        Ok(())
    }

    fn swap_policy(&mut self, _: &str) -> Result<()> {
        let message = "the scheme cannot change in mid-run, since each lays its data out in its own way";
        Err(Problem::new(message).hint(FROM_THE_START))
    }

    fn set_parameters(&mut self, values: &Map<String, Value>) -> Result<()> {
        let hint = "Use `set` with a key of the table `runtime` or `safeguards`.";
        if values.is_empty() { Ok(()) } else { Err(Problem::new("schemes have no parameters").hint(hint)) }
    }
}

fn stall_in_words(before: &[u32], after: &[u32]) -> String {
    let new = |among: &[u32], old: &[u32], verb: &str| {
        let sockets: Vec<u32> = among.iter().copied().filter(|socket| !old.contains(socket)).collect();
        let ending = if sockets.len() == 1 { "s" } else { "" };
        (!sockets.is_empty()).then(|| format!("{} {verb}{ending}", prose::listed("Socket", &sockets)))
    };
    let parts: Vec<String> =
        [new(after, before, "stall"), new(before, after, "resume")].into_iter().flatten().collect();
    if parts.is_empty() { "No socket stalls or resumes".into() } else { parts.join("; ") }
}
