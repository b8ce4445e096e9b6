//! What a lab gives the API and the command line. They do the rest alike for all labs.

use super::variant::{Plan, Variant};
use crate::api::library::Library;
use crate::api::protocol::Edit;
use crate::api::study_views::{Study, StudyKind};
use crate::api::views::{
    ClaimResult, CloseUp, Comparison, MetricInfo, Metrics, PageStory, RunResult, ScenarioView,
};
use crate::input::Step;
use crate::parameters::PolicyInfo;
use crate::playback::{self, KeepGoing, Playback, Simulation};
use crate::problem::{Problem, Result};
use crate::scenario::document::Document;
use crate::scenario::spec::LabKeys;
use crate::scenario::{Scenario, claims, edit};
use std::rc::Rc;

/// Finds a plan's finished run by its id.
pub type Finished<'f, 'a, Run> = &'f dyn Fn(&str) -> &'a Run;

/// Long work that gives its result in the end, a few milliseconds at each call.
pub type Task<T> = Box<dyn FnMut() -> Result<Step<T>>>;

/// An instance keeps what the lab has prepared for recent scenarios.
pub trait Lab: Default + 'static {
    const NAME: &str;
    /// Ids and texts, in the order of the menu.
    const SCENARIOS: &[(&str, &str)];
    const METRICS: &[MetricInfo];
    type Keys: LabKeys;
    type Plan: Plan;
    type Run: Simulation;
    /// A scenario, checked and resolved into plans.
    type Experiment;

    fn policies() -> Vec<PolicyInfo>;
    /// The name and hash of the trace or graph that a scenario runs on.
    fn file(_keys: &Self::Keys) -> Option<(&str, &str)> {
        None
    }

    /// Does in slices the long work that [`Self::experiment`] would otherwise do at once.
    fn prepare(
        &mut self,
        _scenario: &Scenario<Self::Keys>,
        _library: &Library,
        _keep_going: KeepGoing,
    ) -> Result<Step<()>> {
        Ok(Step::Done(()))
    }

    fn experiment(&mut self, scenario: Scenario<Self::Keys>, library: &Library) -> Result<Self::Experiment>;
    fn scenario(experiment: &Self::Experiment) -> &Scenario<Self::Keys>;
    fn variants(experiment: &Self::Experiment) -> &[Variant<Self::Plan>];
    fn view(experiment: &Self::Experiment, library: &Library) -> ScenarioView;

    fn edit(document: &mut Document, edit: &Edit) -> Result<()> {
        edit::apply_in::<Self::Keys>(document, edit)
    }

    /// The scenario for an opened trace. It may keep parts of the one on screen.
    fn on_trace(
        _name: &str,
        _hash: &str,
        _on_screen: Option<&Scenario<Self::Keys>>,
        _library: &Library,
        _keep_going: KeepGoing,
    ) -> Result<Step<Document>> {
        Err(Problem::new("this lab runs no traces"))
    }

    /// Roughly what a plan keeps alive beside its run's own state.
    fn workload_bytes(_plan: &Self::Plan) -> usize {
        0
    }

    fn start(plan: Rc<Self::Plan>) -> Self::Run;
    fn plan(run: &Self::Run) -> &Rc<Self::Plan>;
    /// From 0 to 1.
    fn progress(run: &Self::Run) -> f64;
    fn metrics(run: &Self::Run) -> Metrics;
    fn result(playback: &Playback<Self::Run>, floats: &mut Vec<f32>) -> RunResult;
    /// `run` has finished the step that holds the time.
    fn close_up(run: &Self::Run, time_s: f64, floats: &mut Vec<f32>) -> CloseUp;
    /// Who wins on stage, and why. It needs only the variants on stage.
    fn headline(experiment: &Self::Experiment, finished: Finished<Self::Run>) -> (String, String);
    fn compare(experiment: &Self::Experiment, finished: Finished<Self::Run>) -> Comparison;

    /// By variant, the figures that its claims ask for beyond the metrics. They may take further runs.
    fn claim_figures(
        &mut self,
        _experiment: &Self::Experiment,
        _finished: Finished<Self::Run>,
        _keep_going: KeepGoing,
    ) -> Result<Step<Vec<claims::Further>>> {
        Ok(Step::Done(Vec::new()))
    }

    /// The run at its start, set to write down what happens to the page in a cell of its close-up.
    fn watching(_start: &Self::Run, _region: u32, _cell: u32) -> Result<Self::Run> {
        Err(Problem::new("this lab has no pages"))
    }

    fn story(_watching: &Self::Run) -> Option<PageStory> {
        None
    }

    fn study(&self, _plan: &Rc<Self::Plan>, _kind: StudyKind) -> Result<Task<Study>> {
        Err(Problem::new("this lab has no studies"))
    }
}

/// The scenario's published figures beside the model's.
pub fn judge_claims<L: Lab>(
    experiment: &L::Experiment,
    finished: Finished<L::Run>,
) -> Result<Vec<ClaimResult>> {
    let mut lab = L::default();
    playback::complete(|| judge_claims_in_slices(&mut lab, experiment, finished, &mut || true))
}

pub fn judge_claims_in_slices<L: Lab>(
    lab: &mut L,
    experiment: &L::Experiment,
    finished: Finished<L::Run>,
    keep_going: KeepGoing,
) -> Result<Step<Vec<ClaimResult>>> {
    let further = match lab.claim_figures(experiment, finished, keep_going)? {
        Step::Working(share) => return Ok(Step::Working(share)),
        Step::Done(further) => further,
    };
    let results: Vec<Metrics> =
        L::variants(experiment).iter().map(|variant| L::metrics(finished(variant.plan.id()))).collect();
    claims::judge_with(L::scenario(experiment), &results, L::METRICS, &further).map(Step::Done)
}
