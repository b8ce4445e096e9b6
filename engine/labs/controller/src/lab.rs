//! The memory controller lab as the API meets it.

use crate::experiment::{Experiment, Works};
use crate::plan::{Plan, Scheduling, Work};
use crate::run::Run;
use crate::spec::Keys;
use crate::views::{ControllerMoment, ControllerResult, Study, StudyKind};
use crate::{close_up, experiment, headline, load, metrics, schedulers};
use numalab_base::{KeepGoing, Progress, Result, Task};
use numalab_lab::contest::Pair;
use numalab_lab::scenario::file_keys::{self, File};
use numalab_lab::{
    CloseUp, Document, EventSource, Headline, InputStore, Lab, MetricInfo, Metrics, Playback, PolicyInfo,
    RunEvent, RunResult, Scenario, ScenarioView, Simulation, built_in,
};
use numalab_lab::{Diagram, variant};
use numalab_model::trace::references::count_pages;
use std::rc::Rc;

#[derive(Default)]
pub struct MemoryController;

impl Lab for MemoryController {
    const NAME: &str = "Memory controller";
    const SCENARIOS: &[(&str, &str)] = built_in!("../../../../scenarios/controller":
        "interference", "row-buffer", "ddr4-2400", "numa-node", "persistent-mix", "dirty-block-index", "mlc-pcm", "rings");
    const METRICS: &[MetricInfo] = metrics::METRICS;
    type Keys = Keys;
    type Settings = Scheduling;
    type Run = Run;
    type Base = ();
    type Outcome = ControllerResult;
    type Moment = ControllerMoment;
    type StudyKind = StudyKind;
    type Study = Study;

    fn policies() -> Vec<PolicyInfo> {
        numalab_lab::infos!(schedulers::REGISTRY)
    }

    fn file(keys: &Keys) -> Option<(&str, &str)> {
        file_keys::named(&keys.trace, &None)
    }

    fn experiment(&mut self, scenario: Scenario<Keys>, inputs: &InputStore) -> Result<Experiment> {
        let (usual, mut works) = (Scheduling::new(schedulers::USUAL).system(&scenario.spec)?, Works::new());
        let plans = |scenario: &Scenario<Keys>, _: &(), index| {
            experiment::plans(scenario, index, &usual, &mut works, inputs)
        };
        numalab_lab::resolve::<Self>(scenario, (), plans, variant::by_policies)
    }

    fn view(experiment: &Experiment, inputs: &InputStore) -> ScenarioView {
        let scenario = &experiment.scenario;
        let trace = scenario.spec.trace.as_ref();
        ScenarioView {
            trace: trace
                .and_then(|spec| inputs.trace_view(spec, count_pages(&*inputs.selected(spec).ok()?) as u32)),
            warnings: experiment::warnings(&scenario.spec, inputs),
            ..experiment.view(Diagram::default())
        }
    }

    /// The hardware and the variants on screen stay.
    fn on_file(
        file: &File,
        on_screen: Option<&Scenario<Keys>>,
        _: &InputStore,
        _: KeepGoing,
    ) -> Result<Progress<Document>> {
        let plain = || Document::parse(include_str!("../../../../scenarios/controller/ddr4-2400.toml"));
        let mut document = on_screen.map_or_else(plain, |scenario| Ok(scenario.document.clone()))?;
        document.set("title", &file.name.into())?;
        document.set("question", &"How fast can one channel serve this trace?".into())?;
        file.replace_work(&mut document)?;
        Ok(Progress::Done(document))
    }

    fn metrics(run: &Run) -> Metrics {
        run.figures().keyed().collect()
    }

    fn result(playback: &Playback<Run>, floats: &mut Vec<f32>) -> RunResult {
        let (run, frames) = (playback.head(), playback.frames());
        let begun = run.plan.periods[1..].iter().filter(|period| period.at_s < run.time_s());
        let events = begun.map(|period| RunEvent {
            time_s: period.at_s,
            source: EventSource::Scenario,
            title: period.change.clone(),
            reason: "The waiting requests are put in the new order.".into(),
        });
        playback.result(Self::metrics(run), events.collect(), floats, |writer, index| {
            let progress = ("progress_pct", Some(100.0 * (index + 1) as f64 / frames.len() as f64));
            // The first two are the time itself.
            writer.metrics(frames[index].keyed().skip(2).chain([progress]));
        })
    }

    fn outcome(run: &Run) -> ControllerResult {
        let (plan, channel) = (&run.plan, run.system.channel());
        let typed_commands = run.commands.iter().filter(|_| plan.is_typed());
        ControllerResult {
            names: plan.names.clone(),
            clock_ns: channel.timing.ns(1.0),
            groups: channel.geometry.groups,
            ranks: channel.geometry.ranks,
            is_typed: plan.is_typed(),
            command_clocks: typed_commands.map(|issued| issued.at as f64).collect(),
            slowdowns: run.slowdowns(),
        }
    }

    fn close_up(run: &Run, _: f64, _: &mut Vec<f32>) -> (CloseUp, ControllerMoment) {
        (CloseUp { time_s: run.time_s(), ..CloseUp::default() }, close_up::moment(run))
    }

    fn cost(run: &Run, metrics: &Metrics) -> Option<f64> {
        match run.plan.work {
            Work::Programs { .. } => metrics["mean_slowdown"],
            Work::List(_) => metrics["runtime_s"],
        }
    }

    fn are_comparable(one: &Run, other: &Run) -> bool {
        one.plan.work_id == other.plan.work_id
    }

    fn headline(shown: &[Pair<Run>]) -> Headline {
        headline::headline(shown)
    }

    fn study(&self, plan: &Rc<Plan>, StudyKind::LoadedLatency: StudyKind) -> Result<Task<Study>> {
        load::study(plan)
    }
}
