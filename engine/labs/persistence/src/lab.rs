//! The persistence lab as the API meets it.

use crate::experiment::{self, Experiment};
use crate::plan::{InForce, Plan};
use crate::run::Run;
use crate::spec::PersistenceKeys;
use crate::views::{PersistenceCloseUp, PersistenceResult, Study, StudyKind};
use crate::{close_up, engines, headline, metrics, outcome, studies};
use numalab_base::{Result, Task, ratio};
use numalab_lab::contest::Pair;
use numalab_lab::scenario::edit;
use numalab_lab::{
    CloseUp, Diagram, Document, Headline, InputStore, Lab, MetricInfo, Metrics, Playback, PolicyInfo,
    RunResult, Scenario, ScenarioView, built_in,
};
use std::rc::Rc;

#[derive(Default)]
pub struct Persistence;

impl Lab for Persistence {
    const NAME: &str = "Persistence";
    const SCENARIOS: &[(&str, &str)] = built_in!("../../../../scenarios/persistence": "crash", "missing-flush", "ycsb-write-heavy", "ycsb-balanced", "ycsb-read-heavy", "ycsb-read-only", "recovery", "full-device", "loose-ordering");
    const METRICS: &[MetricInfo] = metrics::METRICS;
    type Keys = PersistenceKeys;
    type Settings = InForce;
    type Run = Run;
    type Base = ();
    type Outcome = PersistenceResult;
    type Moment = PersistenceCloseUp;
    type StudyKind = StudyKind;
    type Study = Study;

    fn policies() -> Vec<PolicyInfo> {
        numalab_lab::infos!(engines::REGISTRY)
    }

    fn experiment(&mut self, scenario: Scenario<PersistenceKeys>, _: &InputStore) -> Result<Experiment> {
        numalab_lab::resolve::<Self>(scenario, (), experiment::plans, experiment::label)
    }

    /// The nodes are the CPU, its cache and the device.
    fn view(experiment: &Experiment, _: &InputStore) -> ScenarioView {
        experiment.view(Diagram::new(3, [(0, 1), (1, 2)]))
    }

    /// The device goes back beside the CPU, since its node may not be there.
    fn forget_machine(document: &mut Document) -> Result<()> {
        edit::drop_events_of_machine::<PersistenceKeys>(document, |_| false)?;
        document.set("device.node", &serde_json::Value::Null)
    }

    fn metrics(run: &Run) -> Metrics {
        metrics::of_run(run)
    }

    fn result(playback: &Playback<Run>, floats: &mut Vec<f32>) -> RunResult {
        outcome::result(playback, floats)
    }

    fn outcome(run: &Run) -> Self::Outcome {
        outcome::findings(run)
    }

    fn close_up(run: &Run, _: f64, floats: &mut Vec<f32>) -> (CloseUp, Self::Moment) {
        close_up::close_up(run, floats)
    }

    fn headline(shown: &[Pair<Run>]) -> Headline {
        headline::headline(shown)
    }

    fn cost(run: &Run, metrics: &Metrics) -> Option<f64> {
        ratio(1.0, metrics["transactions_per_s"]?).filter(|_| run.counts.refused == 0.0)
    }

    fn study(&self, plan: &Rc<Plan>, kind: StudyKind) -> Result<Task<Study>> {
        studies::start(plan, kind)
    }
}
