//! Resolves a scenario's variants and their events into plans.

use crate::jobs::Rehearsed;
use crate::plan::{self, Fixed, InForce, Period, server_changes};
use crate::replacement::Choice;
use crate::spec::{PagingKeys, ServerEvent};
use numalab_base::{Problem, Result};
use numalab_lab::period::{Chosen, FROM_THE_START, Settings};
use numalab_lab::scenario::spec::ScenarioSpec;
use numalab_lab::{Scenario, variant};
use serde_json::{Map, Value, json};
use std::rc::Rc;

pub type Experiment = numalab_lab::Experiment<InForce>;

/// A variant's scenario with its overrides applied, and its work.
pub type Own = (Scenario<PagingKeys>, Rc<Rehearsed>);

/// Each variant's scenario, with its overrides applied.
pub fn overridden(scenario: &Scenario<PagingKeys>) -> Result<Vec<Scenario<PagingKeys>>> {
    let own = (0..scenario.spec.variants.len()).map(|index| {
        let own = scenario.of_variant(index)?;
        match own.spec.rack.servers == scenario.spec.rack.servers {
            true => Ok(own),
            false => Err(Problem::at_key(
                format!("variants.{index}.set.rack.servers"),
                "variants share the rack's servers",
            )),
        }
    });
    own.collect()
}

pub fn plans((own, job): &Own, index: usize) -> Result<variant::Plans<InForce>> {
    let policy = Choice::new(own.spec.variants[index].policy())
        .map_err(|problem| problem.under(&own.policy_key(index)))?;
    let periods = Period::all(own, index, InForce::new(&own.spec, job, policy)?, job)?;
    variant::plans(&periods, |periods| plan::new(own.spec.seed.into(), job.clone(), periods))
}

impl Settings for InForce {
    type Keys = PagingKeys;
    type Fixed = Fixed;
    type Context<'a> = &'a Rehearsed;
    const EVENT_KEYS: &str =
        "`policy`, `parameters`, `set`, `fail_server`, `slow_server` or `replace_server`";

    fn chosen(&self) -> Chosen<'_> {
        Chosen::plain(&self.policy.entry.info, Some(&self.policy.parameters))
    }

    fn set_keys(
        &mut self,
        before: &PagingKeys,
        now: &ScenarioSpec<PagingKeys>,
        job: &Rehearsed,
    ) -> Result<()> {
        let shape = |PagingKeys { client, rack, raid, workload, trace, .. }: &PagingKeys| {
            json!([
                client.threads,
                client.cores,
                client.seeing,
                rack.servers,
                raid.level,
                raid.stripes,
                workload,
                trace
            ])
        };
        if shape(now) != shape(before) {
            let message = "the work, threads, cores, servers, RAID level, stripes and what the policy sees cannot change in mid-run";
            return Err(Problem::new(message).hint(FROM_THE_START));
        }
        *self = Self::new(now, job, self.policy.clone())?;
        Ok(())
    }

    fn swap_policy(&mut self, typed: &str) -> Result<()> {
        self.policy = Choice::new(typed)?;
        Ok(())
    }

    fn set_parameters(&mut self, values: &Map<String, Value>) -> Result<()> {
        self.policy = self.policy.clone().with(values)?;
        Ok(())
    }

    fn act(&mut self, action: &ServerEvent, _: &Rehearsed) -> Result<Vec<String>> {
        self.servers = action.clone();
        let in_words = |(key, server, what)| match server < self.rack.servers {
            true => Ok(format!("Server {server} {what}")),
            false => {
                Err(Problem::at_key(key, format!("the servers are numbered 0 to {}", self.rack.servers - 1)))
            }
        };
        server_changes(action).map(in_words).collect()
    }
}

/// Whether any policy that the variant names looks at the references to come.
pub fn needs_future(scenario: &Scenario<PagingKeys>, index: usize) -> bool {
    let variant = &scenario.spec.variants[index];
    let later =
        scenario.spec.events.iter().chain(&variant.events).filter_map(|event| event.policy.as_deref());
    later.chain([variant.policy()]).any(|typed| Choice::new(typed).is_ok_and(|choice| choice.needs_future()))
}
