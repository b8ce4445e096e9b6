//! The memory controller lab as the API meets it.

use crate::plan::{Plan, Work};
use crate::run::Run;
use crate::spec::Keys;
use crate::views::{ControllerMoment, ControllerResult, Study, StudyKind};
use crate::{close_up, experiment, headline, load, metrics, schedulers};
use numalab_base::{Basis, KeepGoing, Progress, Result, Task};
use numalab_lab::contest::Pair;
use numalab_lab::scenario::{claims, file_keys};
use numalab_lab::variant::{self, Plan as _, Variant};
use numalab_lab::{
    CloseUp, Document, EventSource, Frames, Headline, InputStore, Lab, MetricInfo, Metrics, Playback,
    PolicyInfo, RunEvent, RunResult, Scenario, ScenarioView, built_in,
};
use numalab_model::machine::view::MachineView;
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
    type Plan = Plan;
    type Run = Run;
    type Experiment = (Scenario<Keys>, Vec<Variant<Plan>>);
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

    fn experiment(&mut self, scenario: Scenario<Keys>, inputs: &InputStore) -> Result<Self::Experiment> {
        let variants = experiment::variants(&scenario, inputs)?;
        claims::check(&scenario, Self::METRICS)?;
        Ok((scenario, variants))
    }

    fn scenario((scenario, _): &Self::Experiment) -> &Scenario<Keys> {
        scenario
    }

    fn variants((_, variants): &Self::Experiment) -> &[Variant<Plan>] {
        variants
    }

    fn view((scenario, variants): &Self::Experiment, inputs: &InputStore) -> ScenarioView {
        let trace = scenario.spec.trace.as_ref();
        ScenarioView {
            trace: trace
                .and_then(|spec| inputs.trace_view(spec, count_pages(&*inputs.selected(spec).ok()?) as u32)),
            warnings: experiment::warnings(&scenario.spec, inputs),
            ..variant::scenario_view(
                scenario,
                variants,
                MachineView::sketch("One channel".into(), Vec::new(), Vec::new()),
            )
        }
    }

    /// The hardware and the variants on screen stay.
    fn on_trace(
        name: &str,
        hash: &str,
        on_screen: Option<&Scenario<Keys>>,
        _: &InputStore,
        _: KeepGoing,
    ) -> Result<Progress<Document>> {
        let plain = || Document::parse(include_str!("../../../../scenarios/controller/ddr4-2400.toml"));
        let mut document = on_screen.map_or_else(plain, |scenario| Ok(scenario.document.clone()))?;
        document.set("title", &name.into())?;
        document.set("question", &"How fast can one channel serve this trace?".into())?;
        file_keys::run_on(&mut document, "trace", name, hash)?;
        Ok(Progress::Done(document))
    }

    fn start(plan: Rc<Plan>) -> Run {
        Run::new(plan)
    }

    fn plan(run: &Run) -> &Rc<Plan> {
        &run.plan
    }

    fn progress(run: &Run) -> f64 {
        run.progress()
    }

    fn metrics(run: &Run) -> Metrics {
        run.figures().keyed().collect()
    }

    fn result(playback: &Playback<Run>, floats: &mut Vec<f32>) -> (RunResult, ControllerResult) {
        let (run, all) = (playback.head(), playback.frames());
        let (plan, channel) = (&run.plan, run.system.channel());
        let frames = Frames::pack(
            plan.epoch_s() * playback.steps_per_frame() as f64,
            all.len(),
            floats,
            |writer, index| {
                // The first two are the time itself.
                writer.metrics(
                    all[index]
                        .keyed()
                        .skip(2)
                        .chain([("progress_pct", Some(100.0 * (index + 1) as f64 / all.len() as f64))]),
                );
            },
        );
        let events =
            plan.periods[1..].iter().filter(|period| period.at_s < run.time_s()).map(|period| RunEvent {
                time_s: period.at_s,
                source: EventSource::Scenario,
                title: period.change.clone(),
                reason: "The waiting requests are put in the new order.".into(),
            });
        let (duration_s, metrics, events) = (run.time_s(), Self::metrics(run), events.collect());
        let own = ControllerResult {
            names: plan.names.clone(),
            clock_ns: channel.timing.ns(1.0),
            groups: channel.geometry.groups,
            ranks: channel.geometry.ranks,
            is_typed: plan.is_typed(),
            command_clocks: run
                .commands
                .iter()
                .filter(|_| plan.is_typed())
                .map(|issued| issued.at as f64)
                .collect(),
            slowdowns: run.slowdowns(),
        };
        (RunResult { duration_s, failure: None, metrics, basis: Basis::Modelled, frames, events }, own)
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
