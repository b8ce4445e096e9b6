//! How a variant's events divide its run into periods. A lab supplies only its settings, and how an event changes them.

use crate::scenario::flatten;
use crate::scenario::spec::{EventSpec, ScenarioSpec};
use crate::scenario::wording::setting_in_words;
use crate::{LabKeys, Parameters, PolicyInfo, PolicyPeriod, Scenario};
use numalab_base::{Problem, Result};
use serde_json::{Map, Value, json};
use std::ops::Deref;

/// The hint for a change that an event cannot make.
pub const FROM_THE_START: &str = "Make this change from the start instead.";

/// The stretch of a run from its start, or from an event, to the next event.
#[derive(Clone)]
pub struct Period<S> {
    pub at_s: f64,
    /// What differs from the period before, in words.
    pub change: String,
    /// The event that began it, for the plan's id.
    pub event: Value,
    pub settings: S,
}

impl<S> Deref for Period<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.settings
    }
}

/// A policy as the user chose it.
pub struct Chosen<'a> {
    pub info: &'a PolicyInfo,
    /// As typed, such as `bind:1`.
    pub typed: &'a str,
    pub label: &'a str,
    pub parameters: Option<&'a Parameters>,
}

impl<'a> Chosen<'a> {
    /// A policy that takes no nodes, and so goes by its id.
    pub fn plain(info: &'a PolicyInfo, parameters: Option<&'a Parameters>) -> Self {
        Self { info, typed: info.id, label: info.label, parameters }
    }

    pub fn is_tuned(&self) -> bool {
        self.parameters.is_some_and(|parameters| parameters.are_tuned(self.info))
    }
}

/// What is in force during one period. An event calls the last four methods in their order here.
pub trait Settings: Clone {
    type Keys: LabKeys;
    /// The part of a plan that holds for the whole run.
    type Fixed;
    /// What an event is checked against.
    type Context<'a>: Copy;
    /// The keys that an event may have, as a message lists them.
    const EVENT_KEYS: &str;

    fn chosen(&self) -> Chosen<'_>;

    /// What setting a key did, given the settings `before` the event.
    fn key_in_words(&self, _before: &Self, key: &str, value: &Value) -> String {
        setting_in_words::<Self::Keys>(key, value)
    }

    /// Takes the scenario's new values, and refuses those that would change the shape of the run.
    fn set_keys(
        &mut self,
        before: &Self::Keys,
        now: &ScenarioSpec<Self::Keys>,
        context: Self::Context<'_>,
    ) -> Result<()>;
    fn swap_policy(&mut self, typed: &str) -> Result<()>;
    fn set_parameters(&mut self, values: &Map<String, Value>) -> Result<()>;
    /// Takes the lab's own keys of an event in place of those of the event before, and says what they do.
    fn act(
        &mut self,
        _action: &<Self::Keys as LabKeys>::Action,
        _context: Self::Context<'_>,
    ) -> Result<Vec<String>> {
        Ok(Vec::new())
    }
}

impl<S> Period<S> {
    pub fn first(settings: S) -> Self {
        Self { at_s: 0.0, change: String::new(), event: Value::Null, settings }
    }
}

impl<S: Settings> Period<S> {
    /// The periods of a variant. `scenario` has its overrides applied, and `first` has its policy without parameters.
    pub fn all(
        scenario: &Scenario<S::Keys>,
        variant: usize,
        mut first: S,
        context: S::Context<'_>,
    ) -> Result<Vec<Self>> {
        let tuned = first.set_parameters(&scenario.spec.variants[variant].parameters);
        tuned.map_err(|problem| problem.under(&format!("variants.{variant}.parameters")))?;
        let (mut periods, mut current) = (vec![Self::first(first)], scenario.clone());
        for (place, event) in scenario.events_of(variant) {
            let next = periods[periods.len() - 1].after(event, &mut current, context);
            periods.push(next.map_err(|problem| problem.under(&place))?);
        }
        Ok(periods)
    }

    fn after(
        &self,
        event: &EventSpec<<S::Keys as LabKeys>::Action>,
        scenario: &mut Scenario<S::Keys>,
        context: S::Context<'_>,
    ) -> Result<Self> {
        let (mut settings, mut changes) = (self.settings.clone(), Vec::new());
        if !event.set.is_empty() {
            let changed = scenario.with(&event.set).map_err(|problem| problem.under("set"))?;
            settings
                .set_keys(&scenario.spec, &changed.spec, context)
                .map_err(|problem| problem.under("set"))?;
            *scenario = changed;
        }
        if let Some(typed) = &event.policy {
            settings.swap_policy(typed).map_err(|problem| problem.under("policy"))?;
            changes.push(format!("Swapped to {}", settings.chosen().label));
        }
        settings.set_parameters(&event.parameters).map_err(|problem| problem.under("parameters"))?;
        changes
            .extend(flatten(&event.set).iter().map(|(key, value)| settings.key_in_words(self, key, value)));
        let parameters = settings.chosen().info.parameters.iter();
        changes.extend(
            parameters.filter_map(|info| Some(info.change_in_words(event.parameters.get(info.name)?))),
        );
        changes.extend(settings.act(&event.action, context)?);
        if changes.is_empty() {
            return Err(Problem::new("the event changes nothing").hint(format!("Give it {}.", S::EVENT_KEYS)));
        }
        Ok(Self { at_s: event.at_s, change: changes.join("; "), event: json!(event), settings })
    }

    pub(crate) fn view(&self) -> PolicyPeriod {
        let Chosen { info, typed, label, parameters } = self.chosen();
        let parameters = parameters.map_or(json!({}), |parameters| json!(parameters));
        PolicyPeriod {
            from_s: self.at_s,
            policy: typed.into(),
            id: info.id.into(),
            label: label.into(),
            parameters,
        }
    }
}

/// Such as `First-touch → AutoNUMA (tuned)`. A variant's own label stands for the first policy.
pub(crate) fn policies_in_turn<S: Settings>(own_label: Option<&str>, periods: &[Period<S>]) -> String {
    let named = |(index, run): (usize, &[Period<S>])| match own_label.filter(|_| index == 0) {
        Some(own) => own.to_owned(),
        None if run.iter().any(|period| period.chosen().is_tuned()) => {
            format!("{} (tuned)", run[0].chosen().label)
        }
        None => run[0].chosen().label.to_owned(),
    };
    Vec::from_iter(periods.chunk_by(|a, b| a.chosen().typed == b.chosen().typed).enumerate().map(named))
        .join(" → ")
}
