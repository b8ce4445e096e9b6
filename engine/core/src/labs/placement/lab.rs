//! The placement lab as the API meets it.

use super::plan::{Experiment, Plan, Variant};
use super::run::Run;
use super::{close_up, comparison, headline, metrics, outcome, overview, policies, trace_scenario};
use crate::api::library::Library;
use crate::api::protocol::Edit;
use crate::api::views::{CloseUp, Comparison, MetricInfo, Metrics, PageStory, RunResult, ScenarioView};
use crate::input::Step;
use crate::labs::{Finished, Lab};
use crate::parameters::PolicyInfo;
use crate::playback::{KeepGoing, Playback};
use crate::problem::Result;
use crate::scenario::document::Document;
use crate::scenario::spec::MachineKeys;
use crate::scenario::{Scenario, builtin, edit, own_machine};
use std::rc::Rc;

#[derive(Default)]
pub struct Placement;

impl Lab for Placement {
    const NAME: &str = "Page placement";
    const SCENARIOS: &[(&str, &str)] = builtin::SCENARIOS;
    const METRICS: &[MetricInfo] = metrics::METRICS;
    type Keys = MachineKeys;
    type Plan = Plan;
    type Run = Run;
    type Experiment = Experiment;

    fn policies() -> Vec<PolicyInfo> {
        policies::offered().map(|entry| entry.info.clone()).collect()
    }

    fn file(keys: &MachineKeys) -> Option<(&str, &str)> {
        keys.trace.as_ref().map(|trace| (trace.name.as_str(), trace.hash.as_str()))
    }

    fn prepare(&mut self, scenario: &Scenario, library: &Library, keep_going: KeepGoing) -> Result<Step<()>> {
        let Some(trace) = &scenario.spec.trace else { return Ok(Step::Done(())) };
        Ok(library.lay_out(&trace.hash, trace.instructions, scenario.spec.page_size, keep_going)?.map(drop))
    }

    fn experiment(&mut self, scenario: Scenario, library: &Library) -> Result<Experiment> {
        library.experiment(scenario)
    }

    fn scenario(experiment: &Experiment) -> &Scenario {
        &experiment.scenario
    }

    fn variants(experiment: &Experiment) -> &[Variant] {
        &experiment.variants
    }

    fn view(experiment: &Experiment, library: &Library) -> ScenarioView {
        let trace = experiment.scenario.spec.trace.as_ref();
        let mut view = overview::view(experiment, trace.and_then(|trace| library.inspection(&trace.hash)));
        // Once they are included, the replayed trace no longer has its fetches apart.
        if let Some(trace) = &mut view.trace {
            trace.fetches = library.trace(&trace.hash, false).map_or(0.0, |plain| plain.fetches.len() as f64);
        }
        view
    }

    fn edit(document: &mut Document, edit: &Edit) -> Result<()> {
        match edit {
            Edit::Set { key, value } if key == "machine" => {
                edit::drop_machine_events(document)?;
                own_machine::set_machine(document, value)
            }
            _ => edit::apply(document, edit),
        }
    }

    fn on_trace(
        name: &str,
        hash: &str,
        on_screen: Option<&Scenario>,
        library: &Library,
        keep_going: KeepGoing,
    ) -> Result<Step<Document>> {
        let recording = match library.prepare(hash, None, keep_going)? {
            Step::Working(share) => return Ok(Step::Working(share)),
            Step::Done(recording) => recording,
        };
        let mut document = trace_scenario::document(name, hash, &recording)?;
        if let Some(current) = on_screen.filter(|current| trace_scenario::is_its_host(current, &recording)) {
            own_machine::set_machine(&mut document, &current.spec.machine.to_brief_json())?;
        }
        Ok(Step::Done(document))
    }

    fn start(plan: Rc<Plan>) -> Run {
        Run::new(plan)
    }

    fn plan(run: &Run) -> &Rc<Plan> {
        &run.plan
    }

    fn progress(run: &Run) -> f64 {
        run.total.progress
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
        headline::headline(experiment, &finished)
    }

    fn compare(experiment: &Experiment, finished: Finished<Run>) -> Comparison {
        comparison::compare(experiment, finished)
    }

    fn watching(start: &Run, region: u32, cell: u32) -> Result<Run> {
        Ok(start.watching(close_up::page_in_cell(&start.kernel.layout, region, cell)?))
    }

    fn story(watching: &Run) -> Option<PageStory> {
        close_up::story(watching)
    }
}
