//! A scenario's variants as every lab resolves them: a plan each, and the plan of its old future.

use super::{Finished, Lab};
use crate::api::coherence_views::CoherenceSetup;
use crate::api::paging_views::Setup;
use crate::api::views::{
    Comparison, ComparisonRow, Ghost, MachineView, Metrics, PolicyPeriod, ScenarioView, VariantView,
};
use crate::parameters::PolicyInfo;
use crate::scenario::Scenario;
use crate::scenario::spec::LabKeys;
use serde_json::{Map, Value, json};
use std::rc::Rc;

/// All that a run depends on.
pub trait Plan {
    /// Equal ids mean equal results.
    fn id(&self) -> &str;
    /// The modelled time of one step.
    fn epoch_s(&self) -> f64;
    /// From the start and from each event on: the policy in force, and what changed, in words.
    fn stages(&self) -> impl Iterator<Item = (PolicyPeriod, &str)>;

    fn setups(&self) -> Vec<Setup> {
        Vec::new()
    }

    fn coherence_setups(&self) -> Vec<CoherenceSetup> {
        Vec::new()
    }
}

pub struct Variant<P> {
    pub label: String,
    pub plan: Rc<P>,
    /// The plan without its latest change.
    pub ghost: Option<Rc<P>>,
    pub ghost_label: String,
}

impl<P> Variant<P> {
    /// Its own, and that of its old future.
    pub fn plans(&self) -> impl Iterator<Item = &Rc<P>> {
        [&self.plan].into_iter().chain(&self.ghost)
    }

    /// Appends itself, numbering its label if another has it.
    pub fn join(mut self, others: &mut Vec<Self>) {
        let numbered = (2..).map(|number| format!("{} ({number})", self.label));
        let mut labels = [self.label.clone()].into_iter().chain(numbered);
        self.label =
            labels.find(|label| others.iter().all(|other| other.label != *label)).unwrap_or_default();
        others.push(self);
    }

    /// `make` gets the label and the plan of the variant, then those of its old future.
    pub fn with_ghost<T>(&self, make: impl Fn(String, &P) -> T) -> (T, Option<T>) {
        let ghost = self.ghost.as_ref().map(|plan| make(format!("{}, unchanged", self.ghost_label), plan));
        (make(self.label.clone(), &self.plan), ghost)
    }
}

impl<P: Plan> Variant<P> {
    fn view(&self, name: &str) -> VariantView {
        let mut policies: Vec<PolicyPeriod> = self.plan.stages().map(|(period, _)| period).collect();
        policies
            .dedup_by(|later, before| later.policy == before.policy && later.parameters == before.parameters);
        let ghost = self.ghost.as_ref().zip(self.plan.stages().last());
        VariantView {
            name: name.into(),
            label: self.label.clone(),
            policies,
            run: self.plan.id().into(),
            ghost: ghost.map(|(plan, (period, change))| Ghost {
                run: plan.id().into(),
                from_s: period.from_s,
                change: change.into(),
            }),
            setups: self.plan.setups(),
            coherence: self.plan.coherence_setups(),
        }
    }
}

pub fn plan_id(identity: &Value) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(identity.to_string().as_bytes()))
}

/// Without a trace or warnings.
pub fn scenario_view<K: LabKeys, P: Plan>(
    scenario: &Scenario<K>,
    variants: &[Variant<P>],
    machine: MachineView,
) -> ScenarioView {
    let spec = &scenario.spec;
    ScenarioView {
        lab: K::LAB.id(),
        title: spec.title.clone(),
        question: spec.question.clone(),
        note: spec.note.clone(),
        document: json!(spec),
        machine_id: None,
        machine,
        page_size: None,
        variants: variants
            .iter()
            .zip(&spec.variants)
            .map(|(variant, spec)| variant.view(&spec.name))
            .collect(),
        shown: scenario.shown.iter().map(|&variant| variant as u32).collect(),
        trace: None,
        warnings: Vec::new(),
    }
}

/// Each variant's row, followed by that of its old future. `row` gets the index, and whether it is a ghost.
pub fn rows<T>(
    all: &[T],
    ghosts: &[Option<T>],
    row: impl Fn(usize, &T, bool) -> ComparisonRow,
) -> Vec<ComparisonRow> {
    let both = all.iter().zip(ghosts).enumerate().flat_map(|(index, (own, ghost))| {
        [Some(row(index, own, false)), ghost.as_ref().map(|ghost| row(index, ghost, true))]
    });
    both.flatten().collect()
}

/// A finished run under its label.
pub struct Contender<'a, R> {
    pub label: String,
    pub run: &'a R,
    pub metrics: Metrics,
}

/// A variant's run and its old future.
pub fn contenders<'a, L: Lab>(
    variant: &Variant<L::Plan>,
    finished: Finished<'_, 'a, L::Run>,
) -> (Contender<'a, L::Run>, Option<Contender<'a, L::Run>>) {
    variant.with_ghost(|label, plan| Contender {
        label,
        run: finished(plan.id()),
        metrics: L::metrics(finished(plan.id())),
    })
}

pub fn on_stage<'a, L: Lab>(
    experiment: &L::Experiment,
    finished: Finished<'_, 'a, L::Run>,
) -> Vec<Contender<'a, L::Run>> {
    let shown = L::scenario(experiment).shown.iter();
    shown.map(|&variant| contenders::<L>(&L::variants(experiment)[variant], finished).0).collect()
}

/// The table of all variants. `complete` gets a row with its label and metrics, its run, and the baseline's.
pub fn compare<L: Lab>(
    experiment: &L::Experiment,
    finished: Finished<L::Run>,
    complete: impl Fn(ComparisonRow, &Contender<L::Run>, &Contender<L::Run>) -> ComparisonRow,
) -> Comparison {
    let (all, ghosts): (Vec<_>, Vec<_>) =
        L::variants(experiment).iter().map(|variant| contenders::<L>(variant, finished)).unzip();
    let rows = rows(&all, &ghosts, |variant, own, ghost| {
        let (label, metrics) = (own.label.clone(), own.metrics.clone());
        let row = ComparisonRow {
            variant: variant as u32,
            ghost,
            label,
            metrics,
            speedup: None,
            bytes_per_node: Vec::new(),
            failure: None,
        };
        complete(row, own, &all[L::scenario(experiment).shown[0]])
    });
    let (headline, reason) = L::headline(experiment, finished);
    Comparison { headline, reason, rows }
}

pub fn parameters_in_words(policy: &PolicyInfo, values: &Map<String, Value>) -> Vec<String> {
    policy
        .parameters
        .iter()
        .filter_map(|info| Some(format!("{} set to {}", info.label, values.get(info.name)?)))
        .collect()
}
