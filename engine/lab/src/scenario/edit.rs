//! What users do on screen, as changes to the scenario's text.

use super::flatten;
use super::spec::{EventSpec, VariantSpec};
use crate::{Document, LabKeys, PolicyInfo, Scenario};
use numalab_base::{Problem, Result, limits};
use numalab_model::trace::part::Part;
use serde::Deserialize;
use serde_json::{Map, Value, json};

/// `variant` is an index into the scenario's variants. With `at_s` a change takes effect in mid-run,
/// and the run without it stays as the variant's ghost.
#[derive(Debug, Clone, Deserialize, ts_rs::TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Edit {
    /// Sets a dotted key for all variants. An index one past an array's end appends; `null` removes.
    /// A key inside a built-in machine first copies that machine into the scenario.
    Set {
        key: String,
        #[ts(type = "unknown")]
        value: Value,
    },
    /// Sets a machine or workload key from `at_s` on, in all variants. Fails for keys that change the
    /// shape of the run, such as a thread count or a region's size.
    SetFrom {
        key: String,
        #[ts(type = "unknown")]
        value: Value,
        at_s: f64,
    },
    /// Overrides a key in one variant, from the start or from `at_s` on. `null` removes the override.
    SetVariant {
        variant: u32,
        key: String,
        #[ts(type = "unknown")]
        value: Value,
        at_s: Option<f64>,
    },
    /// Adds an event to one variant, or to all. `action` has the keys that the lab adds to an event.
    AddEvent {
        variant: Option<u32>,
        #[ts(type = "import('./labs').LabAction")]
        action: Value,
        at_s: f64,
    },
    /// Starts a scenario of another lab on this one's trace, or on a part of it.
    MoveToLab {
        lab: String,
        #[serde(default)]
        #[ts(optional)]
        only: Option<Part>,
    },
    /// `policy` as typed on the command line: `interleave`, `bind:1`.
    SwapPolicy { variant: u32, policy: String, at_s: Option<f64> },
    SetParameter {
        variant: u32,
        name: String,
        #[ts(type = "number | boolean | string")]
        value: Value,
        at_s: Option<f64>,
    },
    /// Drops the variant's own mid-run changes.
    ClearChanges { variant: u32 },
    /// Puts a variant with this policy on stage, adding one if none is waiting off stage.
    /// It differs from the baseline in its policy alone.
    AddPolicy { policy: String },
    /// Chooses the one to four variants on stage. The first is the baseline.
    Show { variants: Vec<u32> },
}

pub fn apply<K: LabKeys>(document: &mut Document, edit: &Edit, policies: &[PolicyInfo]) -> Result<()> {
    // Plain settings need no valid scenario, so that several can pass through an invalid one.
    if let Edit::Set { key, value } = edit {
        return super::set::<K>(document, key, value);
    }
    let scenario = Scenario::<K>::read(document.clone())?;
    let mut editor = Editor { scenario: &scenario, document, policies };
    match edit {
        Edit::Set { .. } => Ok(()),
        Edit::MoveToLab { .. } => Err(Problem::new("moving to another lab takes an opened trace")),
        Edit::SetFrom { key, value, .. } | Edit::SetVariant { key, value, at_s: Some(_), .. }
            if value.is_null() =>
        {
            Err(Problem::at_key(key, "a value cannot be removed in mid-run"))
        }
        Edit::SetFrom { key, value, at_s } => editor.change_all(*at_s, json!({ "set": { key: value } })),
        Edit::SetVariant { variant, key, value, at_s: None } => editor.set_override(*variant, key, value),
        Edit::SetVariant { variant, key, value, at_s: Some(at_s) } => {
            editor.change(*variant, *at_s, json!({ "set": { key: value } }))
        }
        Edit::AddEvent { variant: Some(variant), action, at_s } => {
            editor.change(*variant, *at_s, action.clone())
        }
        Edit::AddEvent { variant: None, action, at_s } => editor.change_all(*at_s, action.clone()),
        Edit::SwapPolicy { variant, policy, at_s: None } => editor.swap(*variant, policy),
        Edit::SwapPolicy { variant, policy, at_s: Some(at_s) } => {
            editor.change(*variant, *at_s, json!({ "policy": policy }))
        }
        Edit::SetParameter { variant, name, value, at_s: None } => {
            editor.set_parameter(*variant, name, value)
        }
        Edit::SetParameter { variant, name, value, at_s: Some(at_s) } => {
            editor.change(*variant, *at_s, json!({ "parameters": { name: value } }))
        }
        Edit::ClearChanges { variant } => {
            // Once a variant has no changes of its own, what is left to clear are those of all.
            let own = !editor.variant(*variant)?.events.is_empty();
            editor
                .document
                .set(&if own { format!("variants.{variant}.events") } else { "events".into() }, &Value::Null)
        }
        Edit::AddPolicy { policy } => {
            let name = editor.variant_like(&scenario.spec.variants[scenario.shown[0]], policy)?;
            editor.show(editor.names_on_stage().into_iter().chain([name]).collect())
        }
        Edit::Show { variants } => {
            let names = variants.iter().map(|&variant| Ok(editor.variant(variant)?.name.clone()));
            editor.show(names.collect::<Result<_>>()?)
        }
    }
}

/// Those that set a key of the machine, or whose action names a node.
pub fn drop_events_of_machine<K: LabKeys>(
    document: &mut Document,
    names_node: impl Fn(&K::Action) -> bool,
) -> Result<()> {
    drop_events::<K>(document, |event| {
        names_node(&event.action) || flatten(&event.set).iter().any(|(key, _)| key.starts_with("machine."))
    })
}

/// Of all variants and of each.
pub fn drop_events<K: LabKeys>(
    document: &mut Document,
    unwanted: impl Fn(&EventSpec<K::Action>) -> bool,
) -> Result<()> {
    let Ok(Scenario { spec, .. }) = Scenario::<K>::read(document.clone()) else { return Ok(()) };
    let own = spec
        .variants
        .iter()
        .enumerate()
        .map(|(index, variant)| (format!("variants.{index}.events"), &variant.events));
    for (list, events) in own.chain([("events".into(), &spec.events)]) {
        remove_events(document, &list, events, &unwanted)?;
    }
    Ok(())
}

/// Returns how many of the list's `events` are left.
fn remove_events<A>(
    document: &mut Document,
    list: &str,
    events: &[EventSpec<A>],
    unwanted: impl Fn(&EventSpec<A>) -> bool,
) -> Result<usize> {
    let mut left = events.len();
    for index in (0..events.len()).rev().filter(|&index| unwanted(&events[index])) {
        document.set(&format!("{list}.{index}"), &Value::Null)?;
        left -= 1;
    }
    Ok(left)
}

struct Editor<'a, K: LabKeys> {
    scenario: &'a Scenario<K>,
    document: &'a mut Document,
    policies: &'a [PolicyInfo],
}

fn is_plain<A>(variant: &VariantSpec<A>) -> bool {
    variant.events.is_empty() && variant.set.is_empty() && variant.parameters.is_empty()
}

impl<'a, K: LabKeys> Editor<'a, K> {
    fn variant(&self, index: u32) -> Result<&'a VariantSpec<K::Action>> {
        self.scenario
            .spec
            .variants
            .get(index as usize)
            .ok_or_else(|| Problem::new(format!("there is no variant {index}")))
    }

    fn names_on_stage(&self) -> Vec<String> {
        self.scenario.shown.iter().map(|&variant| self.scenario.spec.variants[variant].name.clone()).collect()
    }

    fn show(&mut self, names: Vec<String>) -> Result<()> {
        if !(1..=limits::VARIANTS_ON_STAGE).contains(&names.len()) {
            return Err(Problem::new(format!(
                "one to {} variants can be shown side by side",
                limits::VARIANTS_ON_STAGE
            )));
        }
        self.document.set("show", &json!(names))
    }

    /// The old variant leaves the stage but stays in the table, so a swap loses nothing.
    fn swap(&mut self, variant: u32, policy: &str) -> Result<()> {
        let old = self.variant(variant)?;
        let new = self.variant_like(old, policy)?;
        let names =
            self.names_on_stage().into_iter().map(|name| if name == old.name { new.clone() } else { name });
        self.show(names.collect())?;
        // A mere double of another variant, left by an earlier swap, has nothing to add to the table.
        let spec = &self.scenario.spec;
        let has_twin = spec.variants[..variant as usize]
            .iter()
            .any(|other| is_plain(other) && other.policy() == old.policy());
        let claimed = spec
            .claims
            .iter()
            .any(|claim| claim.variant == old.name || claim.against.as_ref() == Some(&old.name));
        if is_plain(old) && old.label.is_none() && has_twin && !claimed {
            self.document.set(&format!("variants.{variant}"), &Value::Null)?;
        }
        Ok(())
    }

    /// The values of the lab's shared parameters for `policy`. They are those of `model`; if its policy lacks
    /// one, it comes from the first variant that has it, and those on stage come first.
    fn shared_parameters(&self, model: &VariantSpec<K::Action>, policy: &str) -> Map<String, Value> {
        let has = |policy: &str, name: &str| {
            self.policies
                .iter()
                .any(|info| info.id == policy && info.parameters.iter().any(|own| own.name == name))
        };
        let variants = &self.scenario.spec.variants;
        let value = |name: &str| {
            let on_stage = self.scenario.shown.iter().map(|&index| &variants[index]);
            let source =
                [model].into_iter().chain(on_stage).chain(variants).find(|own| has(own.policy(), name))?;
            Some((name.to_owned(), source.parameters.get(name)?.clone()))
        };
        K::SHARED_PARAMETERS.iter().filter(|name| has(policy, name)).filter_map(|name| value(name)).collect()
    }

    /// The name of a variant off stage that is `model` under another policy. It is added if need be.
    fn variant_like(&mut self, model: &VariantSpec<K::Action>, policy: &str) -> Result<String> {
        // What befalls the machine befalls the new policy too; what tuned the old one goes with it.
        let is_kept = |event: &&EventSpec<K::Action>| {
            K::SWAP_KEEPS_EVENTS && event.policy.is_none() && event.parameters.is_empty()
        };
        let events = &Vec::from_iter(model.events.iter().filter(is_kept).cloned())[..];
        let (set, parameters) = (&model.set, self.shared_parameters(model, policy));
        let waiting = self.scenario.spec.variants.iter().enumerate().find(|(index, variant)| {
            (variant.policy(), flatten(&variant.set), &variant.events[..]) == (policy, flatten(set), events)
                && variant.parameters == parameters
                && !self.scenario.shown.contains(index)
        });
        if let Some((_, variant)) = waiting {
            return Ok(variant.name.clone());
        }
        let count = self.scenario.spec.variants.len();
        if count == limits::VARIANTS {
            return Err(Problem::new(format!("a scenario holds at most {count} variants"))
                .hint("Remove one from the scenario's text."));
        }
        let mut names =
            [policy.to_owned()].into_iter().chain((2..).map(|number| format!("{policy}-{number}")));
        let name = names.find(|name| self.scenario.variant_named(name).is_err()).unwrap_or_default();
        let variant = json!({ "name": name, "policy": (name != policy).then_some(policy) });
        self.document.set(&format!("variants.{count}"), &variant)?;
        self.document.set(&format!("variants.{count}.set"), &json!((!set.is_empty()).then_some(set)))?;
        for (name, value) in &parameters {
            self.document.set(&format!("variants.{count}.parameters.{name}"), value)?;
        }
        for (index, event) in events.iter().enumerate() {
            let mut event = json!(event);
            event
                .as_object_mut()
                .into_iter()
                .for_each(|keys| keys.retain(|_, value| !value.is_null() && *value != json!({})));
            self.document.set(&format!("variants.{count}.events.{index}"), &event)?;
        }
        Ok(name)
    }

    /// Changes the policy that ends the run, which is the one that the controls show.
    fn set_parameter(&mut self, variant: u32, name: &str, value: &Value) -> Result<()> {
        let events = self.variant(variant)?.events.iter().enumerate();
        let swap = events
            .clone()
            .filter(|(_, event)| event.policy.is_some())
            .max_by(|a, b| a.1.at_s.total_cmp(&b.1.at_s));
        let holder = swap
            .map_or(format!("variants.{variant}"), |(index, _)| format!("variants.{variant}.events.{index}"));
        self.document.set(&format!("{holder}.parameters.{name}"), value)
    }

    fn set_override(&mut self, variant: u32, key: &str, value: &Value) -> Result<()> {
        let old = flatten(&self.variant(variant)?.set).into_iter();
        let mut values: Map<String, Value> = old.map(|(key, value)| (key, value.clone())).collect();
        values.insert(key.into(), value.clone());
        values.retain(|known, value| !value.is_null() && Some(known.as_str()) != super::rival::<K>(key));
        self.document.set(&format!("variants.{variant}.set"), &json!((!values.is_empty()).then_some(values)))
    }

    fn change_all(&mut self, at_s: f64, change: Value) -> Result<()> {
        self.add_event("events", self.scenario.spec.events.len(), at_s, change)
    }

    fn change(&mut self, variant: u32, at_s: f64, change: Value) -> Result<()> {
        let (list, events) = (format!("variants.{variant}.events"), &self.variant(variant)?.events);
        // A new policy starts a new future: later settings belonged to the old one.
        let swaps = change.get("policy").is_some();
        let superseded = |event: &EventSpec<K::Action>| {
            swaps && event.at_s >= at_s && (event.policy.is_some() || !event.parameters.is_empty())
        };
        let length = remove_events(self.document, &list, events, superseded)?;
        self.add_event(&list, length, at_s, change)
    }

    fn add_event(&mut self, list: &str, length: usize, at_s: f64, change: Value) -> Result<()> {
        let mut event = json!({ "at_s": (at_s * 1e6).round() / 1e6 });
        change.as_object().into_iter().flatten().for_each(|(key, value)| event[key] = value.clone());
        self.document.set(&format!("{list}.{length}"), &event)
    }
}
