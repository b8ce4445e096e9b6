//! The paging lab as the API meets it.

use super::experiment::{self, Experiment, Variant};
use super::jobs::{self, Rehearsed};
use super::plan::Plan;
use super::run::Run;
use super::spec::PagingKeys;
use super::{
    close_up, comparison, file_scenario, headline, metrics, outcome, overview, replacement, stories, studies,
};
use crate::api::library::Library;
use crate::api::study_views::{Study, StudyKind};
use crate::api::views::{CloseUp, Comparison, MetricInfo, Metrics, PageStory, RunResult, ScenarioView};
use crate::input::Step;
use crate::labs::study::Ledger;
use crate::labs::{Finished, Lab, Preparations, Task};
use crate::limits;
use crate::parameters::PolicyInfo;
use crate::playback::{self, KeepGoing, Playback};
use crate::problem::{Problem, Result};
use crate::prose;
use crate::scenario::document::Document;
use crate::scenario::spec::ScenarioSpec;
use crate::scenario::{Scenario, builtin, file_keys};
use std::rc::Rc;

#[derive(Default)]
pub struct Paging {
    jobs: Preparations<Rehearsed>,
    ledger: Ledger,
}

impl Paging {
    fn job(
        &mut self,
        spec: &ScenarioSpec<PagingKeys>,
        library: &Library,
        keep_going: KeepGoing,
    ) -> Result<Step<Rc<Rehearsed>>> {
        let seed = spec.seed.into();
        self.jobs.get(jobs::identity(spec, seed), || jobs::rehearse(spec, seed, library), keep_going)
    }
}

impl Lab for Paging {
    const NAME: &str = "Remote paging";
    const SCENARIOS: &[(&str, &str)] = builtin::PAGING;
    const METRICS: &[MetricInfo] = metrics::METRICS;
    type Keys = PagingKeys;
    type Plan = Plan;
    type Run = Run;
    type Experiment = Experiment;

    fn policies() -> Vec<PolicyInfo> {
        replacement::offered_infos()
    }

    fn file(keys: &PagingKeys) -> Option<(&str, &str)> {
        file_keys::named(&keys.trace, &keys.graph)
    }

    fn prepare(
        &mut self,
        scenario: &Scenario<PagingKeys>,
        library: &Library,
        keep_going: KeepGoing,
    ) -> Result<Step<()>> {
        let (variants, mut jobs) = (experiment::overridden(scenario)?, Vec::new());
        for (index, Scenario { spec, .. }) in variants.iter().enumerate() {
            let step = self.job(spec, library, keep_going);
            match step.map_err(|problem| scenario.blame(index, problem))? {
                Step::Working(share) => {
                    return Ok(Step::Working((index as f64 + share) / variants.len() as f64));
                }
                Step::Done(job) if jobs.iter().any(|known| Rc::ptr_eq(known, &job)) => {}
                Step::Done(job) => jobs.push(job),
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
        Ok(Step::Done(()))
    }

    fn experiment(&mut self, scenario: Scenario<PagingKeys>, library: &Library) -> Result<Experiment> {
        self.prepare(&scenario, library, &mut || true)?;
        Experiment::new(scenario, &mut |spec| playback::complete(|| self.job(spec, library, &mut || true)))
    }

    fn scenario(experiment: &Experiment) -> &Scenario<PagingKeys> {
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
        on_screen: Option<&Scenario<PagingKeys>>,
        _: &Library,
        _: KeepGoing,
    ) -> Result<Step<Document>> {
        file_scenario::of_trace(name, hash, on_screen).map(Step::Done)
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

    fn result(playback: &Playback<Run>, floats: &mut Vec<f32>) -> RunResult {
        outcome::result(playback, floats)
    }

    fn close_up(run: &Run, time_s: f64, floats: &mut Vec<f32>) -> CloseUp {
        // A class steps through a small case by reference, and one step can hold several.
        let exact = run.journal.table.is_some().then(|| Run::through(run.plan.clone(), time_s));
        close_up::close_up(exact.as_ref().unwrap_or(run), floats)
    }

    fn headline(experiment: &Experiment, finished: Finished<Run>) -> (String, String) {
        headline::headline(experiment, finished)
    }

    fn compare(experiment: &Experiment, finished: Finished<Run>) -> Comparison {
        comparison::compare(experiment, finished)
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
        studies::start(plan, kind, self.ledger.clone())
    }
}
