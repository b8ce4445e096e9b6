//! The paging lab as the API meets it.

use crate::experiment::{self, Experiment, Own};
use crate::jobs::{self, Rehearsed};
use crate::plan::{InForce, Plan};
use crate::run::Run;
use crate::spec::PagingKeys;
use crate::views::{PagingCloseUp, PagingResult, Study, StudyKind};
use crate::{
    close_up, file_scenario, headline, labels, metrics, outcome, overview, replacement, stories, studies,
};
use numalab_base::{KeepGoing, Problem, Progress, Result, Task, progress, ratio};
use numalab_lab::contest::{Contender, Pair};
use numalab_lab::scenario::file_keys::{self, File};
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
    fn resolve(
        &mut self,
        scenario: &Scenario<PagingKeys>,
        inputs: &InputStore,
        keep_going: KeepGoing,
    ) -> Result<Progress<Vec<Own>>> {
        let (count, mut all) = (scenario.spec.variants.len(), Vec::<Own>::new());
        for (index, own) in experiment::overridden(scenario)?.into_iter().enumerate() {
            let (keys, seed) = (&own.spec, own.spec.seed.into());
            let step =
                self.jobs.get(jobs::identity(keys, seed), || jobs::rehearse(keys, seed, inputs), keep_going);
            match step.map_err(|problem| scenario.blame(index, problem))? {
                Progress::Working(share) => {
                    return Ok(Progress::Working((index as f64 + share) / count as f64));
                }
                Progress::Done(job) => all.push((own, job)),
            }
            jobs::check_together(all.iter().map(|(_, job)| &**job))?;
        }
        self.jobs.hold_only(all.iter().map(|(_, job)| job.clone()));
        for (index, (own, job)) in all.iter().enumerate() {
            while experiment::needs_future(own, index) && !job.work.advance_listing() {
                if !keep_going() {
                    return Ok(Progress::Working(1.0));
                }
            }
        }
        Ok(Progress::Done(all))
    }
}

impl Lab for Paging {
    const NAME: &str = "Remote paging";
    const SCENARIOS: &[(&str, &str)] = built_in!("../../../../scenarios/paging": "policies", "raid", "rebuild", "belady", "threads", "sort", "scan", "scanning", "storage");
    const METRICS: &[MetricInfo] = metrics::METRICS;
    type Keys = PagingKeys;
    type Settings = InForce;
    type Run = Run;
    type Base = ();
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
        Ok(self.resolve(scenario, inputs, keep_going)?.map(drop))
    }

    fn experiment(&mut self, scenario: Scenario<PagingKeys>, inputs: &InputStore) -> Result<Experiment> {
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
        on_screen: Option<&Scenario<PagingKeys>>,
        _: &InputStore,
        _: KeepGoing,
    ) -> Result<Progress<Document>> {
        file_scenario::of_file(file, on_screen).map(Progress::Done)
    }

    fn workload_bytes(plan: &Plan) -> usize {
        plan.job.size_bytes()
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
