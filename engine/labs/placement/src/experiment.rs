//! Resolves a scenario's variants and their events into plans.

use crate::anchor::anchored;
use crate::plan::{self, Fixed, InForce, Period, Plan, Work};
use crate::policies::Choice;
use crate::spec::{PlacementAction, PlacementKeys, Scenario, ScenarioSpec, TraceSpec};
use numalab_base::{Problem, Result};
use numalab_lab::period::{Chosen, FROM_THE_START, Settings};
use numalab_lab::{InputStore, variant};
use numalab_model::machine::Machine;
use serde_json::{Map, Value};
use std::rc::Rc;

pub type Experiment = numalab_lab::Experiment<InForce, Base>;

/// The scenario's own machine and work, which a variant may override.
#[derive(Clone)]
pub struct Base {
    pub machine: Rc<Machine>,
    pub work: Work,
}

impl Base {
    pub fn new(spec: &ScenarioSpec, inputs: &InputStore) -> Result<Self> {
        let machine = Machine::new(spec.machine.clone()).map_err(|problem| problem.under("machine"))?;
        let (machine, work) = match Work::new(spec, &machine, inputs)? {
            Work::Recording(recording, trace) => {
                let (machine, scale) = anchored(machine, &recording, &trace)?;
                (machine, Work::Recording(recording, TraceSpec { scale, ..trace }))
            }
            program => (machine, program),
        };
        Ok(Self { machine: Rc::new(machine), work })
    }

    fn under(self, policy: Choice) -> InForce {
        InForce { machine: self.machine, work: self.work, policy, thread_move: None }
    }
}

/// The scenario's machine and work under one policy throughout.
pub fn plan_under(experiment: &Experiment, policy: &Choice) -> Rc<Plan> {
    let first = experiment.base.clone().under(policy.clone());
    plan::new(&experiment.scenario.spec, vec![Period::first(first)])
}

pub fn plans(
    shared: &Scenario,
    base: &Base,
    index: usize,
    inputs: &InputStore,
) -> Result<variant::Plans<InForce>> {
    let (spec, mut scenario, mut own) = (&shared.spec.variants[index], shared.clone(), base.clone());
    if !spec.set.is_empty() {
        let here = |problem: Problem| problem.under(&format!("variants.{index}.set"));
        scenario = scenario.of_variant(index)?;
        own = Base::new(&scenario.spec, inputs).map_err(here)?;
        if !own.machine.has_shape_of(&base.machine) {
            return Err(here(Problem::new(
                "variants share the machine's nodes, CPUs, memory sizes and links",
            )));
        }
    }
    if spec.policy() == "recorded" && scenario.spec.page_size.is_some() && scenario.spec.trace.is_some() {
        // What happened, happened with the pages that it had.
        scenario = scenario.with(&Map::from_iter([("page_size".into(), Value::Null)]))?;
        own = Base::new(&scenario.spec, inputs)?;
    }
    let policy = Choice::new(spec.policy(), &own.machine, own.work.recording().is_some())
        .map_err(|problem| problem.under(&scenario.policy_key(index)))?;
    let periods = Period::all(&scenario, index, own.under(policy), inputs)?;
    variant::plans(&periods, |periods| Ok(plan::new(&scenario.spec, periods)))
}

impl Settings for InForce {
    type Keys = PlacementKeys;
    type Fixed = Fixed;
    type Context<'a> = &'a InputStore;
    const EVENT_KEYS: &str = "`policy`, `parameters`, `set` or `move_thread`";

    fn chosen(&self) -> Chosen<'_> {
        let Choice { entry, typed, label, settings, .. } = &self.policy;
        Chosen { info: &entry.info, typed, label, parameters: Some(&settings.parameters) }
    }

    fn set_keys(&mut self, _: &PlacementKeys, now: &ScenarioSpec, inputs: &InputStore) -> Result<()> {
        let Base { machine, work } = Base::new(now, inputs)?;
        if !machine.has_shape_of(&self.machine) || !work.has_shape_of(&self.work) {
            return Err(Problem::new(
                "nodes, links, threads, regions and page size cannot change in mid-run",
            )
            .hint(FROM_THE_START));
        }
        (self.machine, self.work) = (machine, work);
        Ok(())
    }

    fn swap_policy(&mut self, typed: &str) -> Result<()> {
        self.policy = Choice::new(typed, &self.machine, self.work.recording().is_some())?;
        Ok(())
    }

    fn set_parameters(&mut self, values: &Map<String, Value>) -> Result<()> {
        self.policy = self.policy.clone().with(values, &self.machine)?;
        Ok(())
    }

    fn act(&mut self, action: &PlacementAction, _: &InputStore) -> Result<Vec<String>> {
        self.thread_move = None;
        let Some(order) = action.move_thread else { return Ok(Vec::new()) };
        let threads = &self.work.layout().threads;
        let unknown = || {
            Problem::at_key(
                "move_thread.thread",
                format!("the threads are numbered 0 to {}", threads.len() - 1),
            )
        };
        let thread = threads.get(order.thread as usize).ok_or_else(unknown)?;
        let node = self.machine.index_of(order.node).map_err(|problem| problem.under("move_thread.node"))?;
        if self.machine.nodes[node].cpus.is_empty() {
            return Err(Problem::at_key("move_thread.node", format!("node {} has no CPUs", order.node)));
        }
        self.thread_move = Some((order.thread as usize, node));
        Ok(vec![format!("{} moved to node {}", thread.name, order.node)])
    }
}
