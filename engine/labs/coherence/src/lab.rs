//! The coherence lab as the API meets it.

use crate::experiment::{self, Experiment, Own};
use crate::jobs::{self, Input, Prepared};
use crate::plan::{InForce, Plan};
use crate::run::Run;
use crate::spec::CoherenceKeys;
use crate::views::{CoherenceCloseUp, CoherenceResult, Study, StudyKind};
use crate::{close_up, file_scenario, headline, labels, metrics, outcome, overview, schemes, studies};
use numalab_base::{KeepGoing, Progress, Result, Task, progress};
use numalab_lab::contest::Pair;
use numalab_lab::scenario::file_keys::{self, File};
use numalab_lab::study::StudyCache;
use numalab_lab::{
    CloseUp, Document, Headline, InputStore, Lab, MetricInfo, Metrics, Playback, PolicyInfo, Preparations,
    RunResult, Scenario, ScenarioView, built_in,
};
use std::rc::Rc;

#[derive(Default)]
pub struct Coherence {
    jobs: Preparations<Prepared>,
    cache: StudyCache,
}

impl Coherence {
    fn resolve(
        &mut self,
        scenario: &Scenario<CoherenceKeys>,
        inputs: &InputStore,
        keep_going: KeepGoing,
    ) -> Result<Progress<Vec<Own>>> {
        let (count, mut all) = (scenario.spec.variants.len(), Vec::<Own>::new());
        for index in 0..count {
            let own = experiment::overridden(scenario, index)?;
            let (keys, seed) = (&own.spec, own.spec.seed.into());
            let start = || jobs::prepare(keys, Input::of(keys, inputs)?, seed);
            let step = self.jobs.get(jobs::identity(keys, seed), start, keep_going);
            match step.map_err(|problem| scenario.blame(index, problem))? {
                Progress::Working(share) => {
                    return Ok(Progress::Working((index as f64 + share) / count as f64));
                }
                Progress::Done(prepared) => all.push((own, prepared)),
            }
        }
        self.jobs.hold_only(all.iter().map(|(_, prepared)| prepared.clone()));
        Ok(Progress::Done(all))
    }
}

impl Lab for Coherence {
    const NAME: &str = "Coherence";
    const SCENARIOS: &[(&str, &str)] = built_in!("../../../../scenarios/coherence":
        "list",
        "two-writers",
        "hash-table",
        "stall",
        "flush-overhead",
        "pagerank-2",
        "pagerank-8",
        "stale-synchronous",
    );
    const METRICS: &[MetricInfo] = metrics::METRICS;
    type Keys = CoherenceKeys;
    type Settings = InForce;
    type Run = Run;
    type Base = ();
    type Outcome = CoherenceResult;
    type Moment = CoherenceCloseUp;
    type StudyKind = StudyKind;
    type Study = Study;

    fn policies() -> Vec<PolicyInfo> {
        schemes::REGISTRY.iter().map(|scheme| scheme.info.clone()).collect()
    }

    fn file(keys: &CoherenceKeys) -> Option<(&str, &str)> {
        file_keys::named(&keys.trace, &keys.graph)
    }

    fn prepare(
        &mut self,
        scenario: &Scenario<CoherenceKeys>,
        inputs: &InputStore,
        keep_going: KeepGoing,
    ) -> Result<Progress<()>> {
        Ok(self.resolve(scenario, inputs, keep_going)?.map(drop))
    }

    fn experiment(&mut self, scenario: Scenario<CoherenceKeys>, inputs: &InputStore) -> Result<Experiment> {
        let own = progress::complete(|| self.resolve(&scenario, inputs, &mut || true))?;
        numalab_lab::resolve::<Self>(
            scenario,
            (),
            |_, _, index| experiment::plans(&own[index], index),
            labels::label,
        )
    }

    fn view(experiment: &Experiment, inputs: &InputStore) -> ScenarioView {
        overview::view(experiment, inputs)
    }

    fn on_file(
        file: &File,
        on_screen: Option<&Scenario<CoherenceKeys>>,
        _: &InputStore,
        _: KeepGoing,
    ) -> Result<Progress<Document>> {
        file_scenario::of_file(file, on_screen).map(Progress::Done)
    }

    fn workload_bytes(plan: &Plan) -> usize {
        plan.prepared.job.size_bytes()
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

    fn close_up(run: &Run, _: f64, _: &mut Vec<f32>) -> (CloseUp, Self::Moment) {
        close_up::close_up(run)
    }

    fn headline(shown: &[Pair<Run>]) -> Headline {
        headline::headline(shown)
    }

    fn cost(_: &Run, metrics: &Metrics) -> Option<f64> {
        metrics::cost(|key| metrics[key])
    }

    fn study(&self, plan: &Rc<Plan>, kind: StudyKind) -> Result<Task<Study>> {
        studies::start(plan, kind, &self.cache)
    }
}
