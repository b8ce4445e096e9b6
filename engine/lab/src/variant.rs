//! A scenario's variants as every lab resolves them: a plan each, and the plan of its old future.

use crate::period::{Period, Settings, policies_in_turn};
use crate::{Ghost, LabKeys, PolicyPeriod, Scenario, ScenarioView, VariantView};
use numalab_base::Result;
use numalab_model::machine::view::MachineView;
use serde_json::{Value, json};
use std::rc::Rc;

/// All that a run depends on.
pub trait Plan {
    type Settings: Settings;
    /// Equal ids mean equal results.
    fn id(&self) -> &str;
    /// The modelled time of one step.
    fn epoch_s(&self) -> f64;
    /// By time; the first is at 0.
    fn periods(&self) -> &[Period<Self::Settings>];
}

/// A scenario, checked and resolved into plans.
pub struct Experiment<K: LabKeys, P, B = ()> {
    pub scenario: Scenario<K>,
    pub variants: Vec<Variant<P>>,
    /// See [`Lab::Base`](crate::Lab::Base).
    pub base: B,
}

impl<K: LabKeys, P, B> Experiment<K, P, B> {
    /// The baseline first.
    pub fn on_stage(&self) -> impl Iterator<Item = &Variant<P>> + Clone {
        self.scenario.shown.iter().map(|&index| &self.variants[index])
    }

    pub fn baseline(&self) -> &Rc<P> {
        &self.variants[self.scenario.shown[0]].plan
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
}

/// A variant's plan, and its plan without the latest event.
pub type Plans<P> = (Rc<P>, Option<Rc<P>>);

pub fn plans<S: Clone, P>(
    periods: &[Period<S>],
    plan: impl Fn(Vec<Period<S>>) -> Result<Rc<P>>,
) -> Result<Plans<P>> {
    let earlier = &periods[..periods.len() - 1];
    Ok((plan(periods.to_vec())?, (!earlier.is_empty()).then(|| plan(earlier.to_vec())).transpose()?))
}

/// Names a variant, given its index, one of its plans, and the plans of all variants.
pub type Labeller<K, P> = fn(&Scenario<K>, usize, &P, &[&P]) -> String;

/// A [`Labeller`] that goes by the policies alone.
pub fn by_policies<K: LabKeys, P: Plan>(scenario: &Scenario<K>, index: usize, plan: &P, _: &[&P]) -> String {
    policies_in_turn(scenario.spec.variants[index].label.as_deref(), plan.periods())
}

pub(crate) fn resolve<K: LabKeys, P>(
    scenario: &Scenario<K>,
    mut plans_of: impl FnMut(usize) -> Result<Plans<P>>,
    label: Labeller<K, P>,
) -> Result<Vec<Variant<P>>> {
    let indexes = 0..scenario.spec.variants.len();
    let resolved = Vec::from_iter(
        indexes.map(|index| plans_of(index).map_err(|problem| scenario.blame(index, problem))),
    );
    // Of several problems, the user can see the cause of one on stage.
    if let Some(problem) = scenario.shown.iter().find_map(|&index| resolved[index].as_ref().err()) {
        return Err(problem.clone());
    }
    let resolved = resolved.into_iter().collect::<Result<Vec<_>>>()?;
    let (all, mut variants) =
        (Vec::from_iter(resolved.iter().map(|(plan, _)| &**plan)), Vec::<Variant<P>>::new());
    let plain =
        Vec::from_iter(all.iter().enumerate().map(|(index, plan)| label(scenario, index, plan, &all)));
    for (index, (plan, ghost)) in resolved.iter().cloned().enumerate() {
        // Variants that would read alike are told apart by the names that their author gave them.
        let has_namesake = plain.iter().filter(|other| **other == plain[index]).count() > 1;
        let named = |label: String| match scenario.spec.variants[index].given_name() {
            Some(name) if has_namesake => format!("{label} ({name})"),
            _ => label,
        };
        let own = named(plain[index].clone());
        let mut labels = [own.clone()].into_iter().chain((2..).map(|number| format!("{own} ({number})")));
        let unique =
            labels.find(|label| variants.iter().all(|other| other.label != *label)).unwrap_or_default();
        let ghost_label =
            ghost.as_ref().map(|ghost| named(label(scenario, index, ghost, &all))).unwrap_or_default();
        variants.push(Variant { label: unique, ghost_label, plan, ghost });
    }
    Ok(variants)
}

impl<P: Plan> Variant<P> {
    fn view(&self, name: &str) -> VariantView {
        let mut policies: Vec<PolicyPeriod> = self.plan.periods().iter().map(Period::view).collect();
        policies
            .dedup_by(|later, before| later.policy == before.policy && later.parameters == before.parameters);
        let ghost = self.ghost.as_ref().zip(self.plan.periods().last());
        VariantView {
            name: name.into(),
            label: self.label.clone(),
            policies,
            run: self.plan.id().into(),
            ghost: ghost.map(|(plan, period)| Ghost {
                run: plan.id().into(),
                from_s: period.at_s,
                change: period.change.clone(),
            }),
        }
    }
}

pub fn plan_id(identity: &Value) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(identity.to_string().as_bytes()))
}

impl<K: LabKeys, P: Plan, B> Experiment<K, P, B> {
    /// Without a trace or warnings.
    pub fn view(&self, machine: MachineView) -> ScenarioView {
        let Self { scenario, variants, .. } = self;
        let spec = &scenario.spec;
        ScenarioView {
            lab: K::LAB,
            title: spec.title.clone(),
            question: spec.question.clone(),
            note: spec.note.clone(),
            document: json!(spec),
            machine_id: scenario.document.machine_id().map(str::to_owned),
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
}
