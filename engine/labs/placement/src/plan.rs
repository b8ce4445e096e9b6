//! All that one run depends on: its machine, its work and its policy over time.

use crate::fidelity::Fidelity;
use crate::policies::Choice;
use crate::spec::{ScenarioSpec, TraceSpec};
use crate::typed;
use numalab_base::{Problem, Result, limits, prose};
use numalab_lab::scenario::file_keys::TraceThreads;
use numalab_lab::{InputStore, period, variant};
use numalab_model::machine::Machine;
use numalab_model::trace::host_match;
use numalab_model::workload::layout::Layout;
use numalab_model::workload::program::Program;
use numalab_model::workload::recording::Recording;
use numalab_model::workload::spec::PageSize;
use serde_json::json;
use std::rc::Rc;

/// A trace's epochs hold at least so many samples, so that chance alone makes no hot spot and no busy thread.
const SAMPLES_PER_EPOCH: f64 = 400.0;
const SAMPLES_PER_NODE: f64 = 100.0;
const SAMPLES_PER_THREAD: f64 = 10.0;
/// With so many epochs a trace plays smoothly, and its epochs may be longer than `epoch_ms`.
const ENOUGH_EPOCHS: f64 = 200.0;
/// By default that is a second, which is how often Carrefour reads the counters.
const MOST_TICKS_PER_EPOCH: f64 = 20.0;

pub type Plan = variant::Plan<InForce>;
pub type Period = period::Period<InForce>;

pub struct Fixed {
    pub seed: u64,
    /// How often the policy acts in an epoch, which is at least every `epoch_ms`.
    pub ticks_per_epoch: u32,
}

#[derive(Clone)]
pub struct InForce {
    pub machine: Rc<Machine>,
    pub work: Work,
    pub policy: Choice,
    pub thread_move: Option<(usize, usize)>,
}

#[derive(Clone)]
pub enum Work {
    Program(Rc<Program>),
    Recording(Rc<Recording>, TraceSpec),
}

impl Work {
    pub fn layout(&self) -> &Rc<Layout> {
        match self {
            Self::Program(program) => &program.layout,
            Self::Recording(recording, _) => &recording.layout,
        }
    }

    pub fn fidelity(&self) -> Option<Fidelity> {
        match self {
            Self::Program(_) => None,
            Self::Recording(recording, spec) => Some(Fidelity::new(recording, spec)),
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

    pub(crate) fn new(spec: &ScenarioSpec, machine: &Machine, inputs: &InputStore) -> Result<Self> {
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
                let laid_out = |trace: &TraceSpec| inputs.laid_out(&trace.hash, trace.form(), spec.page_size);
                let recording = laid_out(trace)?;
                // On another machine than the trace's own, its CPU numbers would put threads on the wrong nodes.
                let is_foreign = host_match::contradiction(&recording.trace, &machine.topology()).is_some();
                let threads = if is_foreign { TraceThreads::Spread } else { trace.threads };
                let trace = TraceSpec { threads, ..trace.clone() };
                Ok(Self::Recording(if is_foreign { laid_out(&trace)? } else { recording }, trace))
            }
            (None, None) => Err(Problem::at_key("workload", "a scenario needs a workload or a trace")),
            (Some(_), Some(_)) => {
                Err(Problem::at_key("trace", "a scenario has a workload or a trace, not both"))
            }
        }
    }

    pub(crate) fn has_shape_of(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Program(own), Self::Program(other)) => own.has_shape_of(other),
            (Self::Recording(own, _), Self::Recording(other, _)) => Rc::ptr_eq(own, other),
            _ => false,
        }
    }
}

pub(crate) fn new(spec: &ScenarioSpec, periods: Vec<Period>) -> Rc<Plan> {
    let longest_s = if periods[0].work.is_typed() { typed::SLOT_S } else { spec.epoch_ms / 1e3 };
    let recording = periods[0].work.recording().filter(|recording| recording.duration_s() > 0.0);
    let epoch_s =
        recording.map_or(longest_s, |recording| epoch_of(recording, &periods[0].machine, longest_s));
    let ticks_per_epoch = (epoch_s / longest_s - 1e-6).ceil().clamp(1.0, MOST_TICKS_PER_EPOCH) as u32;
    let described = periods.iter().map(|period| {
        let work = match &period.work {
            Work::Program(program) => json!(program.spec),
            Work::Recording(_, trace) => json!(trace),
        };
        json!([
            period.at_s,
            period.machine.spec,
            work,
            period.policy.typed,
            period.policy.settings.parameters,
            period.thread_move,
            period.change
        ])
    });
    let identity =
        json!([spec.seed, epoch_s, ticks_per_epoch, spec.page_size, described.collect::<Vec<_>>()]);
    Plan::new(identity, epoch_s, Fixed { seed: spec.seed.into(), ticks_per_epoch }, periods)
}

fn epoch_of(recording: &Recording, machine: &Machine, tick_s: f64) -> f64 {
    // A hair longer, so that the last sample does not start an epoch of its own.
    let duration_s = recording.duration_s() * (1.0 + 1e-6);
    let samples_each = SAMPLES_PER_EPOCH
        .max(SAMPLES_PER_NODE * machine.nodes.len() as f64)
        .max(SAMPLES_PER_THREAD * recording.layout.threads.len() as f64);
    let by_samples = (recording.pages.len() as f64 / samples_each).clamp(20.0, 1000.0).round();
    let ticks = (duration_s / tick_s).ceil();
    let by_time = ticks.min(ENOUGH_EPOCHS).max((ticks / MOST_TICKS_PER_EPOCH).ceil());
    duration_s / by_samples.max(by_time).min(limits::EPOCHS as f64 / 2.0)
}
