//! The paging lab as the API meets it.

use crate::experiment::{self, Experiment, Variant};
use crate::jobs::{self, Rehearsed};
use crate::plan::Plan;
use crate::run::Run;
use crate::spec::PagingKeys;
use crate::views::{PagingCloseUp, PagingResult, Study, StudyKind};
use crate::{
    close_up, file_scenario, headline, limits, metrics, outcome, overview, replacement, stories, studies,
};
use numalab_base::{KeepGoing, Problem, Progress, Result, Task, progress, prose, ratio};
use numalab_lab::contest::{Contender, Pair};
use numalab_lab::scenario::file_keys;
use numalab_lab::scenario::spec::ScenarioSpec;
use numalab_lab::study::StudyCache;
use numalab_lab::{
    CloseUp, Document, Headline, InputStore, Lab, MetricInfo, Metrics, PageStory, Playback, PolicyInfo,
    Preparations, RunResult, Scenario, ScenarioView, built_in,
};
use std::rc::Rc;

#[derive(Default)]
pub struct Paging {
    jobs: Preparations<Rehearsed>,
    cache: StudyCache,
}

impl Paging {
    fn job(
        &mut self,
        spec: &ScenarioSpec<PagingKeys>,
        inputs: &InputStore,
        keep_going: KeepGoing,
    ) -> Result<Progress<Rc<Rehearsed>>> {
        let seed = spec.seed.into();
        self.jobs.get(jobs::identity(spec, seed), || jobs::rehearse(spec, seed, inputs), keep_going)
    }
}

impl Lab for Paging {
    const NAME: &str = "Remote paging";
    const SCENARIOS: &[(&str, &str)] = built_in!("../../../../scenarios/paging": "policies", "raid", "rebuild", "belady", "threads", "sort", "scan", "scanning", "storage");
    const METRICS: &[MetricInfo] = metrics::METRICS;
    type Keys = PagingKeys;
    type Plan = Plan;
    type Run = Run;
    type Experiment = Experiment;
    type Outcome = PagingResult;
    type Moment = PagingCloseUp;
    type StudyKind = StudyKind;
    type Study = Study;

    fn policies() -> Vec<PolicyInfo> {
        replacement::offered_infos()
    }

    fn file(keys: &PagingKeys) -> Option<(&str, &str)> {
        file_keys::named(&keys.trace, &keys.graph)
    }

    fn prepare(
        &mut self,
        scenario: &Scenario<PagingKeys>,
        inputs: &InputStore,
        keep_going: KeepGoing,
    ) -> Result<Progress<()>> {
        let (variants, mut jobs) = (experiment::overridden(scenario)?, Vec::new());
        for (index, Scenario { spec, .. }) in variants.iter().enumerate() {
            let step = self.job(spec, inputs, keep_going);
            match step.map_err(|problem| scenario.blame(index, problem))? {
                Progress::Working(share) => {
                    return Ok(Progress::Working((index as f64 + share) / variants.len() as f64));
                }
                Progress::Done(job) if jobs.iter().any(|known| Rc::ptr_eq(known, &job)) => {}
                Progress::Done(job) => jobs.push(job),
            }
            if jobs.len() > 1
                && jobs.iter().map(|job| job.references()).sum::<f64>() > limits::SCENARIO_REFERENCES as f64
            {
                let limit = prose::whole(limits::SCENARIO_REFERENCES as f64);
                return Err(Problem::at_key(
                    "variants",
                    format!("their different workloads have more than {limit} references together"),
                ));
            }
        }
        self.jobs.hold_only(jobs);
        Ok(Progress::Done(()))
    }

    fn experiment(&mut self, scenario: Scenario<PagingKeys>, inputs: &InputStore) -> Result<Experiment> {
        self.prepare(&scenario, inputs, &mut || true)?;
        Experiment::new(scenario, &mut |spec| progress::complete(|| self.job(spec, inputs, &mut || true)))
    }

    fn scenario(experiment: &Experiment) -> &Scenario<PagingKeys> {
        &experiment.scenario
    }

    fn variants(experiment: &Experiment) -> &[Variant] {
        &experiment.variants
    }

    fn view(experiment: &Experiment, inputs: &InputStore) -> ScenarioView {
        overview::view(experiment, inputs)
    }

    fn on_trace(
        name: &str,
        hash: &str,
        on_screen: Option<&Scenario<PagingKeys>>,
        _: &InputStore,
        _: KeepGoing,
    ) -> Result<Progress<Document>> {
        file_scenario::of_trace(name, hash, on_screen).map(Progress::Done)
    }

    fn on_graph(name: &str, hash: &str, on_screen: Option<&Scenario<Self::Keys>>) -> Result<Document> {
        file_scenario::of_graph(name, hash, on_screen)
    }

    fn workload_bytes(plan: &Plan) -> usize {
        plan.job.size_bytes()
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
        metrics::of_run(run)
    }

    fn result(playback: &Playback<Run>, floats: &mut Vec<f32>) -> (RunResult, Self::Outcome) {
        (outcome::result(playback, floats), outcome::findings(playback.head()))
    }

    fn close_up(run: &Run, time_s: f64, _: &mut Vec<f32>) -> (CloseUp, Self::Moment) {
        // A class steps through a small case by reference, and one step can hold several.
        let exact = run.journal.table.is_some().then(|| Run::through(run.plan.clone(), time_s));
        close_up::close_up(exact.as_ref().unwrap_or(run))
    }

    fn headline(shown: &[Pair<Run>]) -> Headline {
        headline::headline(shown)
    }

    /// Microseconds for each reference, so that variants with more work to do compare fairly.
    fn cost(run: &Run, _: &Metrics) -> Option<f64> {
        ratio(run.time_us(), run.counts.references).filter(|_| run.loss.is_none())
    }

    fn failure(run: &Run) -> Option<String> {
        run.loss.as_ref().map(|loss| loss.message.clone())
    }

    fn bytes_per_node(finished: &Contender<Run>) -> Vec<Option<f64>> {
        let end = finished.run.frame();
        let servers = end.servers.iter().map(|server| Some(server.stored_bytes));
        [Some(end.local_bytes), None].into_iter().chain(servers).collect()
    }

    fn watching(start: &Run, region: u32, page: u32) -> Result<Run> {
        match region == 0 && page < start.rack.store.page_count() {
            true => Ok(start.watching(page)),
            false => Err(Problem::new("this run has no such page")),
        }
    }

    fn story(watching: &Run) -> Option<PageStory> {
        stories::page(watching)
    }

    fn study(&self, plan: &Rc<Plan>, kind: StudyKind) -> Result<Task<Study>> {
        studies::start(plan, kind, self.cache.clone())
    }
}
