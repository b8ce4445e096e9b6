//! Resolves a scenario's variants into plans: checked machines, workloads and policies over time.

use super::anchor::anchored;
use super::policies::Choice;
use super::typed;
use crate::api::views::PolicyPeriod;
use crate::labs::variant;
use crate::limits;
use crate::machine::Machine;
use crate::playback;
use crate::problem::{Problem, Result};
use crate::prose;
use crate::scenario::spec::{EventSpec, ScenarioSpec, TraceSpec, TraceThreads};
use crate::scenario::{Scenario, flatten};
use crate::trace::host_match;
use crate::workload::layout::Layout;
use crate::workload::program::Program;
use crate::workload::recording::Recording;
use crate::workload::spec::PageSize;
use serde_json::{Map, Value, json};
use std::rc::Rc;

/// A trace's epochs hold about this many samples, so that chance alone makes no hot spot.
const SAMPLES_PER_EPOCH: f64 = 400.0;

pub struct Plan {
    /// A hash of everything that the result depends on.
    pub id: String,
    pub seed: u64,
    pub epoch_s: f64,
    /// By time; the first is at 0.
    pub stages: Vec<Stage>,
}

#[derive(Clone)]
pub struct Stage {
    pub at_s: f64,
    pub machine: Rc<Machine>,
    pub work: Work,
    pub policy: Choice,
    pub thread_move: Option<(usize, usize)>,
    /// What differs from the stage before, in words.
    pub change: String,
}

#[derive(Clone)]
pub enum Work {
    Program(Rc<Program>),
    Recording(Rc<Recording>, TraceSpec),
}

/// Finds an opened trace and lays it out in pages.
pub type Recordings<'a> = &'a dyn Fn(&TraceSpec, Option<PageSize>) -> Result<Rc<Recording>>;

pub type Variant = variant::Variant<Plan>;

pub struct Experiment {
    pub scenario: Scenario,
    pub machine: Rc<Machine>,
    pub work: Work,
    pub variants: Vec<Variant>,
}

impl variant::Plan for Plan {
    fn id(&self) -> &str {
        &self.id
    }

    fn epoch_s(&self) -> f64 {
        self.epoch_s
    }

    fn stages(&self) -> impl Iterator<Item = (PolicyPeriod, &str)> {
        self.stages.iter().map(|Stage { at_s, policy, change, .. }| {
            let period = PolicyPeriod {
                from_s: *at_s,
                policy: policy.typed.clone(),
                id: policy.entry.info.id.into(),
                label: policy.label.clone(),
                parameters: json!(policy.settings.parameters),
            };
            (period, change.as_str())
        })
    }
}

impl Work {
    pub fn layout(&self) -> &Rc<Layout> {
        match self {
            Self::Program(program) => &program.layout,
            Self::Recording(recording, _) => &recording.layout,
        }
    }

    pub fn is_typed(&self) -> bool {
        matches!(self, Self::Program(program) if !program.requests.is_empty())
    }

    pub fn recording(&self) -> Option<&Recording> {
        match self {
            Self::Program(_) => None,
            Self::Recording(recording, _) => Some(recording),
        }
    }

    fn new(spec: &ScenarioSpec, machine: &Machine, recordings: Recordings) -> Result<Self> {
        match (&spec.workload, &spec.trace) {
            (Some(workload), None) => {
                let program =
                    Program::new(workload.clone(), machine, spec.page_size.unwrap_or(PageSize::Base));
                let program = program.map_err(|problem| problem.under("workload"))?;
                let instructions: f64 = program.phases.iter().map(|phase| phase.instructions).sum();
                let at_best_ms = instructions * f64::from(workload.repeat) * workload.base_cpi
                    / machine.spec.clock_ghz
                    / 1e6;
                if at_best_ms / spec.epoch_ms > limits::EPOCHS as f64 {
                    let message = format!(
                        "the work would take more than {} epochs",
                        prose::whole(limits::EPOCHS as f64)
                    );
                    return Err(Problem::at_key("workload.phases", message)
                        .hint("Raise `epoch_ms` or shorten the work."));
                }
                Ok(Self::Program(Rc::new(program)))
            }
            (None, Some(trace)) => {
                let recording = recordings(trace, spec.page_size)?;
                // On another machine than the trace's own, its CPU numbers would put threads on the wrong nodes.
                let is_foreign = host_match::contradiction(&recording.trace, &machine.topology()).is_some();
                let threads = if is_foreign { TraceThreads::Spread } else { trace.threads };
                Ok(Self::Recording(recording, TraceSpec { threads, ..trace.clone() }))
            }
            (None, None) => Err(Problem::at_key("workload", "a scenario needs a workload or a trace")),
            (Some(_), Some(_)) => {
                Err(Problem::at_key("trace", "a scenario has a workload or a trace, not both"))
            }
        }
    }

    fn has_shape_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Program(own), Self::Program(other)) => own.has_shape_of(other),
            (Self::Recording(own, _), Self::Recording(other, _)) => Rc::ptr_eq(own, other),
            _ => false,
        }
    }
}

impl Plan {
    /// The first epoch that starts at or after the time.
    pub fn step_at(&self, time_s: f64) -> u64 {
        (time_s / self.epoch_s - 1e-6).ceil().max(0.0) as u64
    }

    /// How many steps it takes to finish the epoch that holds the time.
    pub fn steps_through(&self, time_s: f64) -> u64 {
        playback::steps_through(time_s, self.epoch_s)
    }

    fn new(spec: &ScenarioSpec, stages: Vec<Stage>) -> Rc<Self> {
        let longest_s = if stages[0].work.is_typed() { typed::SLOT_S } else { spec.epoch_ms / 1e3 };
        let epoch_s = stages[0].work.recording().filter(|recording| recording.duration_s() > 0.0).map_or(
            longest_s,
            |recording| {
                let epochs = (recording.pages.len() as f64 / SAMPLES_PER_EPOCH).clamp(20.0, 1000.0).round();
                // A hair longer, so that the last sample does not start an epoch of its own.
                let duration_s = recording.duration_s() * (1.0 + 1e-6);
                duration_s / epochs.max((duration_s / longest_s).ceil()).min(limits::EPOCHS as f64 / 2.0)
            },
        );
        let described = stages.iter().map(|stage| {
            let work = match &stage.work {
                Work::Program(program) => json!(program.spec),
                Work::Recording(_, trace) => json!(trace),
            };
            json!([
                stage.at_s,
                stage.machine.spec,
                work,
                stage.policy.typed,
                stage.policy.settings.parameters,
                stage.thread_move,
                stage.change
            ])
        });
        let identity = json!([spec.seed, epoch_s, spec.page_size, described.collect::<Vec<_>>()]);
        Rc::new(Self { id: variant::plan_id(&identity), seed: spec.seed.into(), epoch_s, stages })
    }
}

impl Experiment {
    pub fn new(scenario: Scenario, recordings: Recordings) -> Result<Self> {
        let (machine, work) = setting(&scenario.spec, recordings)?;
        let mut experiment = Self { scenario, machine, work, variants: Vec::new() };
        for index in 0..experiment.scenario.spec.variants.len() {
            let variant = experiment.variant(index, recordings)?;
            variant.join(&mut experiment.variants);
        }
        crate::scenario::claims::check(&experiment.scenario, super::metrics::METRICS)?;
        Ok(experiment)
    }

    /// The scenario's machine and work under one policy throughout.
    pub fn plan_under(&self, policy: &Choice) -> Rc<Plan> {
        let (machine, work, policy) = (self.machine.clone(), self.work.clone(), policy.clone());
        let stage = Stage { at_s: 0.0, machine, work, policy, thread_move: None, change: String::new() };
        Plan::new(&self.scenario.spec, vec![stage])
    }

    fn variant(&self, index: usize, recordings: Recordings) -> Result<Variant> {
        let (spec, place) = (&self.scenario.spec.variants[index], format!("variants.{index}"));
        let (mut scenario, mut machine, mut work) =
            (self.scenario.clone(), self.machine.clone(), self.work.clone());
        if !spec.set.is_empty() {
            let here = |problem: Problem| problem.under(&format!("{place}.set"));
            scenario = scenario.of_variant(index)?;
            (machine, work) = setting(&scenario.spec, recordings).map_err(here)?;
            if !machine.has_shape_of(&self.machine) {
                return Err(here(Problem::new(
                    "variants share the machine's nodes, CPUs, memory sizes and links",
                )));
            }
        }
        if spec.policy() == "recorded" && scenario.spec.page_size.is_some() && scenario.spec.trace.is_some() {
            // What happened, happened with the pages that it had.
            scenario = scenario.with(&Map::from_iter([("page_size".into(), Value::Null)]))?;
            (machine, work) = setting(&scenario.spec, recordings)?;
        }
        let policy = Choice::new(spec.policy(), &machine, work.recording().is_some())
            .map_err(|problem| problem.under(&scenario.policy_key(index)))?;
        let policy = policy
            .with(&spec.parameters, &machine)
            .map_err(|problem| problem.under(&format!("{place}.parameters")))?;
        let mut stages =
            vec![Stage { at_s: 0.0, machine, work, policy, thread_move: None, change: String::new() }];
        let first = scenario.spec.clone();

        for (place, event) in self.scenario.events_of(index) {
            let next = next_stage(&stages[stages.len() - 1], event, &mut scenario, recordings);
            stages.push(next.map_err(|problem| problem.under(&place))?);
        }
        let earlier = &stages[..stages.len() - 1];
        Ok(Variant {
            label: label(spec.label.as_deref(), &stages),
            ghost_label: label(spec.label.as_deref(), earlier),
            ghost: (!earlier.is_empty()).then(|| Plan::new(&first, earlier.to_vec())),
            plan: Plan::new(&first, stages),
        })
    }
}

/// The policies in turn, with the variant's own label in place of the first.
fn label(own: Option<&str>, stages: &[Stage]) -> String {
    let named = |run: &[Stage]| {
        let is_tuned = |stage: &Stage| stage.policy.settings.parameters.are_tuned(&stage.policy.entry.info);
        format!("{}{}", run[0].policy.label, if run.iter().any(is_tuned) { " (tuned)" } else { "" })
    };
    let labels: Vec<String> = stages.chunk_by(|a, b| a.policy.typed == b.policy.typed).map(named).collect();
    own.map(str::to_owned)
        .into_iter()
        .chain(labels.into_iter().skip(own.iter().count()))
        .collect::<Vec<_>>()
        .join(" → ")
}

fn setting(spec: &ScenarioSpec, recordings: Recordings) -> Result<(Rc<Machine>, Work)> {
    let machine = Machine::new(spec.machine.clone()).map_err(|problem| problem.under("machine"))?;
    Ok(match Work::new(spec, &machine, recordings)? {
        Work::Recording(recording, trace) => {
            let (machine, scale) = anchored(machine, &recording, &trace)?;
            (Rc::new(machine), Work::Recording(recording, TraceSpec { scale, ..trace }))
        }
        program => (Rc::new(machine), program),
    })
}

fn next_stage(
    before: &Stage,
    event: &EventSpec,
    scenario: &mut Scenario,
    recordings: Recordings,
) -> Result<Stage> {
    let mut stage = Stage { at_s: event.at_s, thread_move: None, ..before.clone() };
    let mut changes = Vec::new();
    if !event.set.is_empty() {
        *scenario = scenario.with(&event.set).map_err(|problem| problem.under("set"))?;
        (stage.machine, stage.work) =
            setting(&scenario.spec, recordings).map_err(|problem| problem.under("set"))?;
        if !stage.machine.has_shape_of(&before.machine) || !stage.work.has_shape_of(&before.work) {
            let message = "nodes, links, threads, regions and page size cannot change in mid-run";
            return Err(Problem::at_key("set", message).hint("Make this change from the start instead."));
        }
    }
    if let Some(typed) = &event.policy {
        let choice = Choice::new(typed, &stage.machine, stage.work.recording().is_some());
        stage.policy = choice.map_err(|problem| problem.under("policy"))?;
        changes.push(format!("Swapped to {}", stage.policy.label));
    }
    stage.policy = stage
        .policy
        .with(&event.parameters, &stage.machine)
        .map_err(|problem| problem.under("parameters"))?;
    let values = flatten(&event.set).into_iter().chain(flatten(&event.parameters));
    changes.extend(values.map(|(key, value)| format!("Set {key} to {value}")));
    if let Some(order) = event.move_thread {
        let refuse = |key: &str, message: String| Problem::at_key(format!("move_thread.{key}"), message);
        let threads = &stage.work.layout().threads;
        let thread = threads.get(order.thread as usize);
        let thread = thread.ok_or_else(|| {
            refuse("thread", format!("the threads are numbered 0 to {}", threads.len() - 1))
        })?;
        let node = stage.machine.index_of(order.node).map_err(|problem| problem.under("move_thread.node"))?;
        if stage.machine.nodes[node].cpus.is_empty() {
            return Err(refuse("node", format!("node {} has no CPUs", order.node)));
        }
        changes.push(format!("{} moved to node {}", thread.name, order.node));
        stage.thread_move = Some((order.thread as usize, node));
    }
    if changes.is_empty() {
        return Err(Problem::new("the event changes nothing")
            .hint("Give it `policy`, `parameters`, `set` or `move_thread`."));
    }
    Ok(Stage { change: changes.join("; "), ..stage })
}
