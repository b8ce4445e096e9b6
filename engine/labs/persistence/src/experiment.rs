//! Resolves a scenario's variants and their events into plans.

use crate::nvm::{PAGE, Reach, Setting};
use crate::plan::{Fixed, InForce, Period, Plan, Work};
use crate::spec::{Kind, PersistenceAction, PersistenceKeys, WorkloadSpec};
use crate::{engines, statement};
use numalab_base::{Problem, Result, prose};
use numalab_lab::period::{Chosen, FROM_THE_START, Settings};
use numalab_lab::scenario::spec::ScenarioSpec;
use numalab_lab::{Parameters, Scenario, variant};
use numalab_model::machine::{LINE_BYTES, Machine};
use serde_json::{Map, Value, json};

const MOST_TYPED_TUPLES: u32 = 40;
const STORED_TUPLE_BYTES: usize = 1024;

pub type Experiment = numalab_lab::Experiment<InForce>;

fn setting(keys: &PersistenceKeys) -> Result<Setting> {
    let machine = Machine::new(keys.machine.clone()).map_err(|problem| problem.under("machine"))?;
    let cpu = machine.cpu_nodes().next().unwrap_or(0);
    let node = keys
        .device
        .node
        .map_or(Ok(cpu), |id| machine.index_of(id))
        .map_err(|problem| problem.under("device.node"))?;
    let links = || machine.route(cpu, node).chain(machine.route(node, cpu)).map(|link| &machine.links[link]);
    let reach = Reach {
        device_ns: keys.device.latency_ns,
        links_ns: if node == cpu {
            0.0
        } else {
            (machine.idle_ns(cpu, node) - machine.nodes[node].latency_ns).max(0.0)
        },
        least_line_ns: links().map(|link| LINE_BYTES / link.bandwidth_gbps).fold(0.0, f64::max),
        overlap: keys.device.overlap,
    };
    Ok(Setting { costs: keys.costs, reach, safeguards: keys.safeguards })
}

/// The work, and the tuples at its start.
fn work(spec: &WorkloadSpec, capacity_bytes: usize) -> Result<(Work, u32)> {
    let tuples = spec.tuples.unwrap_or(if spec.kind == Kind::Typed { 6 } else { 8000 });
    if tuples as usize * STORED_TUPLE_BYTES > capacity_bytes {
        let needed = prose::bytes(f64::from(tuples) * STORED_TUPLE_BYTES as f64);
        return Err(Problem::at_key("device.capacity_mib", format!("the tuples alone take {needed}")));
    }
    let work = match spec.kind {
        Kind::Ycsb => Work::Ycsb { transactions: spec.transactions.into(), mix: spec.mix, skew: spec.skew },
        Kind::Typed if tuples > MOST_TYPED_TUPLES => {
            return Err(Problem::at_key(
                "workload.tuples",
                format!("typed statements run on at most {MOST_TYPED_TUPLES} tuples"),
            ));
        }
        Kind::Typed => Work::Typed(
            statement::parse(&spec.statements)
                .map_err(|problem| problem.under("workload.statements"))?
                .into(),
        ),
    };
    Ok((work, tuples))
}

pub fn plans(scenario: &Scenario<PersistenceKeys>, _: &(), index: usize) -> Result<variant::Plans<InForce>> {
    let own = scenario.of_variant(index)?;
    let keys = &own.spec;
    if keys.workload.kind != scenario.spec.workload.kind {
        return Err(Problem::at_key("workload.kind", "variants share the kind of work"));
    }
    let engine = engines::named(keys.variants[index].policy())
        .map_err(|problem| problem.under(&own.policy_key(index)))?;
    let capacity_bytes = (keys.device.capacity_mib * 256.0) as usize * PAGE;
    let (work, tuples) = work(&keys.workload, capacity_bytes)?;
    let first = InForce {
        engine,
        setting: setting(keys)?,
        parameters: Parameters::defaults(&engine.info),
        crash: None,
    };
    let fixed = Fixed {
        keys_id: variant::plan_id(&json!(keys.keys)),
        engine,
        work,
        seed: keys.seed.into(),
        tuples: tuples.into(),
        capacity_bytes,
        cache_bytes: (keys.device.cache_kib * 1024.0) as usize,
    };
    variant::plans(&Period::all(&own, index, first, ())?, |periods| Ok(fixed.plan(periods)))
}

impl Settings for InForce {
    type Keys = PersistenceKeys;
    type Fixed = Fixed;
    type Context<'a> = ();
    const EVENT_KEYS: &str = "`crash`, `parameters` or `set`";

    fn chosen(&self) -> Chosen<'_> {
        Chosen::plain(&self.engine.info, Some(&self.parameters))
    }

    fn set_keys(
        &mut self,
        before: &PersistenceKeys,
        now: &ScenarioSpec<PersistenceKeys>,
        _: (),
    ) -> Result<()> {
        let shape =
            |keys: &PersistenceKeys| (keys.workload.clone(), keys.device.capacity_mib, keys.device.cache_kib);
        if shape(now) != shape(before) {
            return Err(Problem::new("the workload, the capacity and the cache cannot change in mid-run")
                .hint(FROM_THE_START));
        }
        self.setting = setting(now)?;
        Ok(())
    }

    fn swap_policy(&mut self, _: &str) -> Result<()> {
        let message = "the engine cannot change in mid-run, since each lays its data out in its own way";
        Err(Problem::new(message).hint(FROM_THE_START))
    }

    fn set_parameters(&mut self, values: &Map<String, Value>) -> Result<()> {
        self.parameters.update(&self.engine.info, values)
    }

    fn act(&mut self, action: &PersistenceAction, _: ()) -> Result<Vec<String>> {
        self.crash = action.crash.clone();
        Ok(self.crash.iter().map(|_| "The power fails".into()).collect())
    }
}

pub fn label(scenario: &Scenario<PersistenceKeys>, index: usize, plan: &Plan, _: &[&Plan]) -> String {
    let is_unsafe = plan.periods.iter().any(|period| period.setting.safeguards != Default::default());
    let is_tuned = !plan.is_stepped()
        && plan.periods.iter().any(|period| period.parameters.are_tuned(&plan.engine.info));
    let remark = if is_unsafe {
        " (safeguard off)"
    } else if is_tuned {
        " (tuned)"
    } else {
        ""
    };
    scenario.spec.variants[index]
        .label
        .clone()
        .unwrap_or_else(|| format!("{}{remark}", plan.engine.info.label))
}
