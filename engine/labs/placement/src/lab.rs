//! The placement lab as the API meets it.

use crate::experiment::{self, Base, Experiment};
use crate::plan::InForce;
use crate::run::Run;
use crate::score::{self, Score};
use crate::spec::{PlacementKeys, Scenario};
use crate::views::PlacementCloseUp;
use crate::{close_up, headline, metrics, outcome, overview, policies, trace_scenario};
use numalab_base::{KeepGoing, Progress, Result};
use numalab_lab::contest::{Contender, Pair};
use numalab_lab::scenario::file_keys::File;
use numalab_lab::scenario::{edit, own_machine};
use numalab_lab::study::NoStudy;
use numalab_lab::{
    CloseUp, Document, Headline, InputStore, Lab, MetricInfo, Metrics, PageStory, Playback, PolicyInfo,
    RunResult, ScenarioView, built_in, variant,
};

#[derive(Default)]
pub struct Placement;

impl Lab for Placement {
    const NAME: &str = "Page placement";
    const SCENARIOS: &[(&str, &str)] = built_in!("../../../../scenarios/placement":
        "streamcluster",
        "pca",
        "facerec-long",
        "nas-mg",
        "nas-is",
        "swaptions",
        "eight-pages",
        "local-remote",
        "huge-page-false-sharing",
        "database-fills-node",
        "page-bouncing",
        "handoff",
        "cxl-tiering",
    );
    const METRICS: &[MetricInfo] = metrics::METRICS;
    type Keys = PlacementKeys;
    type Settings = InForce;
    type Run = Run;
    type Base = Base;
    type Outcome = ();
    type Moment = PlacementCloseUp;
    type StudyKind = NoStudy;
    type Study = NoStudy;

    fn policies() -> Vec<PolicyInfo> {
        policies::offered().map(|entry| entry.info.clone()).collect()
    }

    fn file(keys: &PlacementKeys) -> Option<(&str, &str)> {
        keys.trace.as_ref().map(|trace| (trace.name.as_str(), trace.hash.as_str()))
    }

    fn prepare(
        &mut self,
        scenario: &Scenario,
        inputs: &InputStore,
        keep_going: KeepGoing,
    ) -> Result<Progress<()>> {
        let Some(trace) = &scenario.spec.trace else { return Ok(Progress::Done(())) };
        Ok(inputs.lay_out(&trace.hash, trace.form(), scenario.spec.page_size, keep_going)?.map(drop))
    }

    fn experiment(&mut self, scenario: Scenario, inputs: &InputStore) -> Result<Experiment> {
        let base = Base::new(&scenario.spec, inputs)?;
        let plans =
            |scenario: &Scenario, base: &Base, index| experiment::plans(scenario, base, index, inputs);
        numalab_lab::resolve::<Self>(scenario, base, plans, variant::by_policies)
    }

    fn view(experiment: &Experiment, inputs: &InputStore) -> ScenarioView {
        overview::view(experiment, inputs)
    }

    fn forget_machine(document: &mut Document) -> Result<()> {
        edit::drop_events_of_machine::<PlacementKeys>(document, |action| action.move_thread.is_some())
    }

    fn on_file(
        &File { name, hash, .. }: &File,
        on_screen: Option<&Scenario>,
        inputs: &InputStore,
        keep_going: KeepGoing,
    ) -> Result<Progress<Document>> {
        let recording = match inputs.prepare(hash, None, keep_going)? {
            Progress::Working(share) => return Ok(Progress::Working(share)),
            Progress::Done(recording) => recording,
        };
        let mut document = trace_scenario::document(name, hash, &recording)?;
        if let Some(current) = on_screen.filter(|current| trace_scenario::is_its_host(current, &recording)) {
            own_machine::set_machine(&mut document, &current.spec.machine.to_brief_json())?;
        }
        Ok(Progress::Done(document))
    }

    fn metrics(run: &Run) -> Metrics {
        metrics::of_run(run)
    }

    fn result(playback: &Playback<Run>, floats: &mut Vec<f32>) -> RunResult {
        outcome::result(playback, floats)
    }

    fn outcome(_: &Run) {}

    fn close_up(run: &Run, _: f64, floats: &mut Vec<f32>) -> (CloseUp, Self::Moment) {
        close_up::close_up(run, floats)
    }

    fn headline(shown: &[Pair<Run>]) -> Headline {
        headline::headline(shown)
    }

    fn cost(run: &Run, metrics: &Metrics) -> Option<f64> {
        score::cost(run, metrics)
    }

    fn are_comparable(one: &Run, other: &Run) -> bool {
        score::do_same_work(one, other)
    }

    fn bytes_per_node(finished: &Contender<Run>) -> Vec<Option<f64>> {
        finished.bytes_per_node()
    }

    fn watching(start: &Run, region: u32, cell: u32) -> Result<Run> {
        Ok(start.watching(close_up::page_in_cell(&start.kernel.layout, region, cell)?))
    }

    fn story(watching: &Run) -> Option<PageStory> {
        close_up::story(watching)
    }
}
