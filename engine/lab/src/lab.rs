//! What a lab gives the API and the command line. They do the rest alike for all labs.

use crate::period::Settings;
use crate::scenario::claims;
use crate::scenario::file_keys::File;
use crate::variant::{self, Experiment, Labeller, Plan, Plans};
use crate::{
    ClaimResult, CloseUp, Document, Exported, Headline, InputStore, LabKeys, MetricInfo, Metrics, PageStory,
    Playback, PolicyInfo, RunResult, Scenario, ScenarioView, Simulation,
};
use numalab_base::{KeepGoing, Problem, Progress, Result, Task};
use serde::de::DeserializeOwned;
use std::rc::Rc;

/// Finds a plan's finished run by its id.
pub type Finished<'f, 'a, Run> = &'f dyn Fn(&str) -> &'a Run;

/// A scenario of the lab `L`, checked and resolved into plans.
pub type ExperimentOf<L> = Experiment<<L as Lab>::Settings, <L as Lab>::Base>;

/// An instance keeps what the lab has prepared for recent scenarios.
pub trait Lab: Default + 'static {
    /// The value of a scenario's key `lab`.
    const ID: &str = Self::Keys::LAB;
    const NAME: &str;
    /// Ids and texts, in the order of the menu.
    const SCENARIOS: &[(&str, &str)];
    const METRICS: &[MetricInfo];
    type Keys: LabKeys;
    type Settings: Settings<Keys = Self::Keys>;
    type Run: Simulation<Plan = Plan<Self::Settings>>;
    /// What an experiment keeps of its scenario before any variant changes that, such as its machine.
    type Base;
    /// What the app is told of a finished run, beyond [`RunResult`].
    type Outcome: Exported;
    /// What the app is told of one moment of a run, beyond [`CloseUp`].
    type Moment: Exported;
    /// Names one of the lab's studies: a sweep or a search around a run.
    type StudyKind: DeserializeOwned;
    type Study: Exported;

    fn policies() -> Vec<PolicyInfo>;
    /// The name and hash of the trace or graph that a scenario runs on.
    fn file(_keys: &Self::Keys) -> Option<(&str, &str)> {
        None
    }

    /// Does in slices the long work that [`Self::experiment`] would otherwise do at once.
    fn prepare(
        &mut self,
        _scenario: &Scenario<Self::Keys>,
        _inputs: &InputStore,
        _keep_going: KeepGoing,
    ) -> Result<Progress<()>> {
        Ok(Progress::Done(()))
    }

    fn experiment(
        &mut self,
        scenario: Scenario<Self::Keys>,
        inputs: &InputStore,
    ) -> Result<ExperimentOf<Self>>;
    fn view(experiment: &ExperimentOf<Self>, inputs: &InputStore) -> ScenarioView;

    /// Before a scenario's machine is replaced: removes whatever names the old machine's nodes.
    fn forget_machine(_document: &mut Document) -> Result<()> {
        Ok(())
    }

    /// Before a key is removed from a scenario: removes whatever refers to it.
    fn forget_key(_document: &mut Document, _key: &str) -> Result<()> {
        Ok(())
    }

    /// The scenario for an opened file of a kind that the lab has a key for. It may keep parts of the one on screen.
    fn on_file(
        _file: &File,
        _on_screen: Option<&Scenario<Self::Keys>>,
        _inputs: &InputStore,
        _keep_going: KeepGoing,
    ) -> Result<Progress<Document>> {
        Err(Problem::new("this lab runs no traces"))
    }

    /// Roughly what a plan keeps alive beside its run's own state.
    fn workload_bytes(_plan: &Plan<Self::Settings>) -> usize {
        0
    }

    fn metrics(run: &Self::Run) -> Metrics;
    fn result(playback: &Playback<Self::Run>, floats: &mut Vec<f32>) -> RunResult;
    fn outcome(finished: &Self::Run) -> Self::Outcome;
    /// `run` has finished the step that holds the time.
    fn close_up(run: &Self::Run, time_s: f64, floats: &mut Vec<f32>) -> (CloseUp, Self::Moment);
    /// What a policy should lower, such as the run time. Unknown for a run that cannot be ranked.
    fn cost(run: &Self::Run, metrics: &Metrics) -> Option<f64>;
    /// Who wins on stage, and why.
    fn headline(shown: &[Pair<Self::Run>]) -> Headline;

    /// Whether two runs did the same work, so that their costs can be set against each other.
    fn are_comparable(_one: &Self::Run, _other: &Self::Run) -> bool {
        true
    }

    /// Where the run's memory is at its end.
    fn bytes_per_node(_finished: &Contender<Self::Run>) -> Vec<Option<f64>> {
        Vec::new()
    }

    /// The keys of the figures that a claim may ask for beyond the metrics.
    fn claim_keys(_plan: &Plan<Self::Settings>) -> Vec<String> {
        Vec::new()
    }

    /// By variant, the figures that its claims ask for beyond the metrics. They may take further runs.
    fn claim_figures(
        &mut self,
        _experiment: &ExperimentOf<Self>,
        _finished: Finished<Self::Run>,
        _keep_going: KeepGoing,
    ) -> Result<Progress<Vec<claims::Further>>> {
        Ok(Progress::Done(Vec::new()))
    }

    /// The run at its start, set to write down what happens to the page in a cell of its close-up.
    fn watching(_start: &Self::Run, _region: u32, _cell: u32) -> Result<Self::Run> {
        Err(Problem::new("this lab has no pages"))
    }

    fn story(_watching: &Self::Run) -> Option<PageStory> {
        None
    }

    fn study(&self, _plan: &Rc<Plan<Self::Settings>>, _kind: Self::StudyKind) -> Result<Task<Self::Study>> {
        Err(Problem::new("this lab has no studies"))
    }
}

/// Resolves each variant with `plans_of`, names it with `label`, and checks the scenario's claims.
pub fn resolve<L: Lab>(
    scenario: Scenario<L::Keys>,
    base: L::Base,
    mut plans_of: impl FnMut(&Scenario<L::Keys>, &L::Base, usize) -> Result<Plans<L::Settings>>,
    label: Labeller<L::Settings>,
) -> Result<ExperimentOf<L>> {
    let variants = variant::resolve(&scenario, |index| plans_of(&scenario, &base, index), label)?;
    let further = Vec::from_iter(variants.iter().flat_map(|variant| L::claim_keys(&variant.plan)));
    claims::check(&scenario, L::METRICS, &further)?;
    Ok(Experiment { scenario, variants, base })
}

/// The scenario's published figures beside the model's.
pub fn judge_claims<L: Lab>(
    lab: &mut L,
    experiment: &ExperimentOf<L>,
    finished: Finished<L::Run>,
    keep_going: KeepGoing,
) -> Result<Progress<Vec<ClaimResult>>> {
    let further = match lab.claim_figures(experiment, finished, keep_going)? {
        Progress::Working(share) => return Ok(Progress::Working(share)),
        Progress::Done(further) => further,
    };
    let results: Vec<Metrics> =
        experiment.variants.iter().map(|variant| L::metrics(finished(&variant.plan.id))).collect();
    claims::judge(&experiment.scenario, &results, L::METRICS, &further).map(Progress::Done)
}

/// A finished run under its label.
pub struct Contender<'a, R> {
    pub label: String,
    pub run: &'a R,
    pub metrics: Metrics,
    /// As [`Lab::cost`] gives it.
    pub cost: Option<f64>,
}

impl<'a, R> Contender<'a, R> {
    pub fn new<L: Lab<Run = R>>(label: String, run: &'a R) -> Self {
        let metrics = L::metrics(run);
        Self { label, run, cost: L::cost(run, &metrics), metrics }
    }

    pub fn metric(&self, key: &str) -> Option<f64> {
        self.metrics.get(key).copied().flatten()
    }

    /// For choosing what to say, where an unknown amount is as little news as none.
    pub fn amount(&self, key: &str) -> f64 {
        self.metrics[key].unwrap_or(0.0)
    }
}

/// A variant's run, and its run without the latest event.
pub type Pair<'a, R> = (Contender<'a, R>, Option<Contender<'a, R>>);
