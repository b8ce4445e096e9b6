//! A scenario's variants as every lab resolves them: a plan each, and one without its latest change.

use crate::period::{Period, Settings, policies_in_turn};
use crate::{Diagram, Ghost, LabKeys, LinkEnds, PolicyPeriod, Scenario, ScenarioView, VariantView};
use numalab_base::Result;
use numalab_model::machine::Machine;
use numalab_model::machine::view::machine_view;
use serde_json::{Value, json};
use std::ops::Deref;
use std::rc::Rc;

/// All that a run depends on.
pub struct Plan<S: Settings> {
    /// Equal ids mean equal results.
    pub id: String,
    /// The modelled time of one step.
    pub epoch_s: f64,
    pub fixed: S::Fixed,
    /// By time; the first is at 0.
    pub periods: Vec<Period<S>>,
}

impl<S: Settings> Plan<S> {
    /// `identity` holds all that the result depends on.
    pub fn new(identity: Value, epoch_s: f64, fixed: S::Fixed, periods: Vec<Period<S>>) -> Rc<Self> {
        Rc::new(Self { id: plan_id(&identity), epoch_s, fixed, periods })
    }
}

impl<S: Settings> Deref for Plan<S> {
    type Target = S::Fixed;

    fn deref(&self) -> &S::Fixed {
        &self.fixed
    }
}

/// A scenario, checked and resolved into plans.
pub struct Experiment<S: Settings, B = ()> {
    pub scenario: Scenario<S::Keys>,
    pub variants: Vec<Variant<S>>,
    /// See [`Lab::Base`](crate::Lab::Base).
    pub base: B,
}

impl<S: Settings, B> Experiment<S, B> {
    /// The baseline first.
    pub fn on_stage(&self) -> impl Iterator<Item = &Variant<S>> + Clone {
        self.scenario.shown.iter().map(|&index| &self.variants[index])
    }

    pub fn baseline(&self) -> &Rc<Plan<S>> {
        &self.variants[self.scenario.shown[0]].plan
    }
}

pub struct Variant<S: Settings> {
    pub label: String,
    pub plan: Rc<Plan<S>>,
    /// The plan without its latest change.
    pub ghost: Option<Rc<Plan<S>>>,
    pub ghost_label: String,
}

impl<S: Settings> Variant<S> {
    /// Its own, and the one without its latest change.
    pub fn plans(&self) -> impl Iterator<Item = &Rc<Plan<S>>> {
        [&self.plan].into_iter().chain(&self.ghost)
    }
}

/// A variant's plan, and its plan without the latest event.
pub type Plans<S> = (Rc<Plan<S>>, Option<Rc<Plan<S>>>);

pub fn plans<S: Settings>(
    periods: &[Period<S>],
    plan: impl Fn(Vec<Period<S>>) -> Result<Rc<Plan<S>>>,
) -> Result<Plans<S>> {
    let earlier = &periods[..periods.len() - 1];
    Ok((plan(periods.to_vec())?, (!earlier.is_empty()).then(|| plan(earlier.to_vec())).transpose()?))
}

/// Names a variant, given its index, one of its plans, and the plans of all variants.
pub type Labeller<S> = fn(&Scenario<<S as Settings>::Keys>, usize, &Plan<S>, &[&Plan<S>]) -> String;

/// A [`Labeller`] that goes by the policies alone.
pub fn by_policies<S: Settings>(
    scenario: &Scenario<S::Keys>,
    index: usize,
    plan: &Plan<S>,
    _: &[&Plan<S>],
) -> String {
    policies_in_turn(scenario.spec.variants[index].label.as_deref(), &plan.periods)
}

pub(crate) fn resolve<S: Settings>(
    scenario: &Scenario<S::Keys>,
    mut plans_of: impl FnMut(usize) -> Result<Plans<S>>,
    label: Labeller<S>,
) -> Result<Vec<Variant<S>>> {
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
        (Vec::from_iter(resolved.iter().map(|(plan, _)| &**plan)), Vec::<Variant<S>>::new());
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

impl<S: Settings> Variant<S> {
    fn view(&self, name: &str) -> VariantView {
        let mut policies: Vec<PolicyPeriod> = self.plan.periods.iter().map(Period::view).collect();
        policies
            .dedup_by(|later, before| later.policy == before.policy && later.parameters == before.parameters);
        let ghost = self.ghost.as_ref().zip(self.plan.periods.last());
        VariantView {
            name: name.into(),
            label: self.label.clone(),
            policies,
            run: self.plan.id.clone(),
            ghost: ghost.map(|(plan, period)| Ghost {
                run: plan.id.clone(),
                from_s: period.at_s,
                change: period.change.clone(),
            }),
        }
    }
}

pub fn plan_id(identity: &Value) -> String {
    format!("{:016x}", xxhash_rust::xxh3::xxh3_64(identity.to_string().as_bytes()))
}

impl<S: Settings, B> Experiment<S, B> {
    /// [`Self::view`], in a lab that runs on a NUMA machine.
    pub fn view_on(&self, machine: &Machine) -> ScenarioView {
        let machine = machine_view(machine);
        let links = machine.links.iter().map(|link| LinkEnds { from: link.from, to: link.to }).collect();
        let diagram = Diagram { nodes: machine.nodes.len() as u32, links };
        ScenarioView { machine: Some(machine), ..self.view(diagram) }
    }

    /// Without a trace or warnings.
    pub fn view(&self, diagram: Diagram) -> ScenarioView {
        let Self { scenario, variants, .. } = self;
        let spec = &scenario.spec;
        ScenarioView {
            lab: S::Keys::LAB,
            title: spec.title.clone(),
            question: spec.question.clone(),
            note: spec.note.clone(),
            document: json!(spec),
            machine_id: scenario.document.machine_id().map(str::to_owned),
            machine: None,
            diagram,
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
