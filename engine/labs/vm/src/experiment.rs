//! Resolves a scenario's variants and their events into plans.

use crate::host::Host;
use crate::plan::{self, Fixed, InForce, Period, Work};
use crate::spec::{VmAction, VmKeys, VmMove};
use crate::{applications, guest, limits, mappers};
use numalab_base::{Problem, Result, prose};
use numalab_lab::period::{Chosen, Settings};
use numalab_lab::scenario::spec::ScenarioSpec;
use numalab_lab::{Parameters, Scenario, ScenarioView, variant};
use numalab_model::machine::Machine;
use numalab_model::machine::view::inference_warning;
use serde_json::{Map, Value, json};
use std::rc::Rc;

pub type Experiment = numalab_lab::Experiment<InForce, Rc<Host>>;

pub fn view(experiment: &Experiment) -> ScenarioView {
    ScenarioView { warnings: warnings(experiment), ..experiment.view_on(&experiment.base.machine) }
}

fn warnings(experiment: &Experiment) -> Vec<String> {
    let (spec, machine) = (&experiment.scenario.spec, &experiment.base.machine);
    let cache = format!(
        "Each CPU number counts as a core, even if it is a hyperthread, and is assumed to bring {} MiB of last-level cache to its node.",
        spec.cache.mib_per_core
    );
    let bare = machine.ids(machine.memory_nodes().filter(|&node| machine.nodes[node].is_slow_tier()));
    let bare = (!bare.is_empty()).then(|| {
            format!("VMs may get memory on {}, without CPUs. If that is a GPU's or otherwise not theirs, set its `memory_gib` to 0.", prose::nodes(&bare))
        });
    let late = spec.workload.vms.iter().find(|vm| vm.arrives_s >= spec.duration_s);
    let late = late.map(|vm| format!("{} arrives at {} s, after the run has ended.", vm.name, vm.arrives_s));
    [inference_warning(machine), machine.links_inferred.then_some(cache), bare, late]
        .into_iter()
        .flatten()
        .collect()
}

pub fn host_of(keys: &VmKeys) -> Result<Rc<Host>> {
    let machine = Machine::new(keys.machine.clone()).map_err(|problem| problem.under("machine"))?;
    Ok(Rc::new(Host::new(machine, &keys.cache)))
}

/// The host of `keys`, which may differ from that of `before` in speeds and caches only.
fn changed_host(keys: &VmKeys, before: &VmKeys, host: &Rc<Host>) -> Result<Rc<Host>> {
    if (&keys.machine, &keys.cache) == (&before.machine, &before.cache) {
        return Ok(host.clone());
    }
    let changed = host_of(keys)?;
    match changed.machine.has_shape_of(&host.machine) && changed.servers == host.servers {
        true => Ok(changed),
        false => Err(Problem::new(
            "the machine's nodes, servers and links hold for all variants and for the whole run",
        )),
    }
}

fn work(scenario: &Scenario<VmKeys>, host: &Host) -> Result<Work> {
    let (spec, workload) = (&scenario.spec, &scenario.spec.workload);
    let (epoch_s, most) = (spec.epoch_ms / 1e3, limits::VM_EPOCHS);
    let epochs = (spec.duration_s / epoch_s - 1e-6).ceil().max(1.0) as u64;
    if epochs > most {
        let problem = Problem::at_key(
            "duration_s",
            format!("that is {epochs} epochs; at most {most} can be simulated"),
        );
        return Err(problem.hint("Shorten the run, or raise `epoch_ms`."));
    }
    let applications = applications::resolve(&workload.applications)?;
    let guests = guest::resolve(workload, &applications, host)?;
    Ok(Work {
        seed: spec.seed.into(),
        epoch_s,
        epochs,
        jitter: workload.jitter_pct / 100.0,
        numa_aware: workload.numa_aware,
        requests: guests.iter().map(|guest| guest.request.clone()).collect(),
        identity: json!(variant::plan_id(&json!([spec.seed, spec.keys]))),
        applications,
        guests,
    })
}

pub fn plans(scenario: &Scenario<VmKeys>, host: &Rc<Host>, index: usize) -> Result<variant::Plans<InForce>> {
    let own = scenario.of_variant(index)?;
    let host = changed_host(&own.spec, &scenario.spec, host)
        .map_err(|problem| problem.under(&format!("variants.{index}.set")))?;
    let work = Rc::new(work(&own, &host)?);
    let mapper = mappers::named(own.spec.variants[index].policy())
        .map_err(|problem| problem.under(&own.policy_key(index)))?;
    let (classes, benefit, parameters) =
        (own.spec.classes, own.spec.benefit, Parameters::defaults(&mapper.info));
    let first = InForce { host, mapper, parameters, classes, benefit, hand_move: None };
    variant::plans(&Period::all(&own, index, first, &work)?, |periods| Ok(plan::new(&work, periods)))
}

impl Settings for InForce {
    type Keys = VmKeys;
    type Fixed = Fixed;
    type Context<'a> = &'a Work;
    const EVENT_KEYS: &str = "`move_vm`, `policy`, `parameters` or `set`";

    fn chosen(&self) -> Chosen<'_> {
        Chosen::plain(&self.mapper.info, Some(&self.parameters))
    }

    fn set_keys(&mut self, before: &VmKeys, now: &ScenarioSpec<VmKeys>, _: &Work) -> Result<()> {
        if now.workload != before.workload {
            let problem = Problem::new("the workload cannot change in mid-run");
            return Err(
                problem.hint("Give a VM `arrives_s` or `leaves_s`, or make this change from the start.")
            );
        }
        (self.host, self.classes, self.benefit) =
            (changed_host(now, before, &self.host)?, now.classes, now.benefit);
        Ok(())
    }

    fn swap_policy(&mut self, typed: &str) -> Result<()> {
        self.mapper = mappers::named(typed)?;
        self.parameters = Parameters::defaults(&self.mapper.info);
        Ok(())
    }

    fn set_parameters(&mut self, values: &Map<String, Value>) -> Result<()> {
        self.parameters.update(&self.mapper.info, values)
    }

    fn act(&mut self, action: &VmAction, work: &Work) -> Result<Vec<String>> {
        self.hand_move = None;
        let Some(VmMove { vm: name, node: id }) = &action.move_vm else { return Ok(Vec::new()) };
        let vm = guest::named(&work.guests, name).map_err(|problem| problem.under("move_vm.vm"))?;
        let node = self.host.node_with_cores(*id).map_err(|problem| problem.under("move_vm.node"))?;
        self.hand_move = Some((vm, node));
        Ok(vec![format!("{name} moved to node {id}")])
    }
}
