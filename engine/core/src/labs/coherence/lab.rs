//! The coherence lab as the API meets it.

use super::experiment::{self, Experiment, Own, Variant};
use super::jobs::{self, Input, Prepared};
use super::plan::Plan;
use super::run::Run;
use super::spec::CoherenceKeys;
use super::{close_up, comparison, file_scenario, headline, metrics, outcome, overview, schemes, studies};
use crate::api::library::Library;
use crate::api::study_views::{Study, StudyKind};
use crate::api::views::{CloseUp, Comparison, MetricInfo, Metrics, RunResult, ScenarioView};
use crate::input::Step;
use crate::labs::study::Ledger;
use crate::labs::{Finished, Lab, Preparations, Task};
use crate::parameters::PolicyInfo;
use crate::playback::{self, KeepGoing, Playback};
use crate::problem::Result;
use crate::scenario::document::Document;
use crate::scenario::{Scenario, builtin, file_keys};
use std::rc::Rc;

#[derive(Default)]
pub struct Coherence {
    jobs: Preparations<Prepared>,
    ledger: Ledger,
}

impl Coherence {
    fn resolve(
        &mut self,
        scenario: &Scenario<CoherenceKeys>,
        library: &Library,
        keep_going: KeepGoing,
    ) -> Result<Step<Vec<Own>>> {
        let (count, mut all) = (scenario.spec.variants.len(), Vec::<Own>::new());
        for index in 0..count {
            let own = experiment::overridden(scenario, index)?;
            let (keys, seed) = (&own.spec, own.spec.seed.into());
            let start = || jobs::prepare(keys, Input::of(keys, library)?, seed);
            let step = self.jobs.get(jobs::identity(keys, seed), start, keep_going);
            match step.map_err(|problem| scenario.blame(index, problem))? {
                Step::Working(share) => return Ok(Step::Working((index as f64 + share) / count as f64)),
                Step::Done(prepared) => all.push((own, prepared)),
            }
        }
        self.jobs.hold_only(all.iter().map(|(_, prepared)| prepared.clone()));
        Ok(Step::Done(all))
    }
}

impl Lab for Coherence {
    const NAME: &str = "Coherence";
    const SCENARIOS: &[(&str, &str)] = builtin::COHERENCE;
    const METRICS: &[MetricInfo] = metrics::METRICS;
    type Keys = CoherenceKeys;
    type Plan = Plan;
    type Run = Run;
    type Experiment = Experiment;

    fn policies() -> Vec<PolicyInfo> {
        schemes::REGISTRY.iter().map(|scheme| scheme.info.clone()).collect()
    }

    fn file(keys: &CoherenceKeys) -> Option<(&str, &str)> {
        file_keys::named(&keys.trace, &keys.graph)
    }

    fn prepare(
        &mut self,
        scenario: &Scenario<CoherenceKeys>,
        library: &Library,
        keep_going: KeepGoing,
    ) -> Result<Step<()>> {
        Ok(self.resolve(scenario, library, keep_going)?.map(drop))
    }

    fn experiment(&mut self, scenario: Scenario<CoherenceKeys>, library: &Library) -> Result<Experiment> {
        let own = playback::complete(|| self.resolve(&scenario, library, &mut || true))?;
        Experiment::new(scenario, own)
    }

    fn scenario(experiment: &Experiment) -> &Scenario<CoherenceKeys> {
        &experiment.scenario
    }

    fn variants(experiment: &Experiment) -> &[Variant] {
        &experiment.variants
    }

    fn view(experiment: &Experiment, library: &Library) -> ScenarioView {
        overview::view(experiment, library)
    }

    fn on_trace(
        name: &str,
        hash: &str,
        on_screen: Option<&Scenario<CoherenceKeys>>,
        _: &Library,
        _: KeepGoing,
    ) -> Result<Step<Document>> {
        file_scenario::of_trace(name, hash, on_screen).map(Step::Done)
    }

    fn workload_bytes(plan: &Plan) -> usize {
        plan.prepared.job.size_bytes()
    }

    fn start(plan: Rc<Plan>) -> Run {
        Run::new(plan)
    }

    fn plan(run: &Run) -> &Rc<Plan> {
        &run.plan
    }

    fn progress(run: &Run) -> f64 {
        run.work.progress()
    }

    fn metrics(run: &Run) -> Metrics {
        metrics::of_run(run)
    }

    fn result(playback: &Playback<Run>, floats: &mut Vec<f32>) -> RunResult {
        outcome::result(playback, floats)
    }

    fn close_up(run: &Run, _: f64, floats: &mut Vec<f32>) -> CloseUp {
        close_up::close_up(run, floats)
    }

    fn headline(experiment: &Experiment, finished: Finished<Run>) -> (String, String) {
        headline::headline(experiment, finished)
    }

    fn compare(experiment: &Experiment, finished: Finished<Run>) -> Comparison {
        comparison::compare(experiment, finished)
    }

    fn study(&self, plan: &Rc<Plan>, kind: StudyKind) -> Result<Task<Study>> {
        studies::start(plan, kind, &self.ledger)
    }
}
