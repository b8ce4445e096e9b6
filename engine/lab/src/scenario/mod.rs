//! Scenario files: reading, checking and editing them, and judging their claims.

pub mod builtin;
pub mod claims;
pub mod document;
pub mod edit;
pub mod file_keys;
pub mod own_machine;
pub mod schema;
pub mod spec;
pub(crate) mod view;
pub mod wording;

use document::Document;
use numalab_base::{Order, Problem, Result, limits, position_of};
use numalab_model::machine::Machine;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};
use spec::{EventSpec, LabKeys, ScenarioSpec, VERSION, VariantSpec};

/// A scenario whose keys, types and ranges are right. Its lab checks what they mean.
#[derive(Debug, Clone)]
pub struct Scenario<K: LabKeys> {
    pub document: Document,
    pub spec: ScenarioSpec<K>,
    /// Indexes of the variants on stage.
    pub shown: Vec<usize>,
}

impl<K: LabKeys> Scenario<K> {
    pub fn read(document: Document) -> Result<Self> {
        let mut json = document.to_json();
        check_version(&json)?;
        if json["lab"].as_str().is_some_and(|lab| lab != K::LAB) {
            return Err(Problem::at_key("lab", format!("this takes a scenario of the {} lab", K::LAB)));
        }
        if let Some(id) = document.machine_id() {
            json["machine"] = builtin::machine(id).map_err(|problem| problem.under("machine"))?;
        }
        schema::check(&json, K::schema())?;
        let mut scenario = Self { document, spec: typed(json)?, shown: Vec::new() };
        let variants = &scenario.spec.variants;
        if let Some(index) =
            (0..variants.len()).find(|&at| variants[..at].iter().any(|other| other.name == variants[at].name))
        {
            return Err(Problem::at_key(format!("variants.{index}.name"), "another variant has this name")
                .hint("Give each variant a name of its own."));
        }
        for name in &scenario.spec.show {
            let variant = scenario.variant_named(name).map_err(|problem| problem.under("show"))?;
            if scenario.shown.contains(&variant) {
                return Err(Problem::at_key("show", format!("`{name}` is listed twice")));
            }
            scenario.shown.push(variant);
        }
        if scenario.shown.is_empty() {
            scenario.shown = (0..variants.len().min(limits::VARIANTS_ON_STAGE)).collect();
        }
        Ok(scenario)
    }

    pub fn variant_named(&self, name: &str) -> Result<usize> {
        position_of("variant called", name, self.spec.variants.iter().map(|variant| variant.name.as_str()))
    }

    /// The scenario with a variant's or an event's `set` applied.
    pub fn with(&self, values: &Map<String, Value>) -> Result<Self> {
        let mut document = self.document.clone();
        for (key, value) in flatten(values) {
            if !K::SETTABLE.iter().any(|part| key == *part || part.ends_with('.') && key.starts_with(part)) {
                return Err(Problem::at_key(key, "this key holds for all variants and for the whole run")
                    .hint("Set it once, at the top of the scenario."));
            }
            set::<K>(&mut document, &key, value)?;
        }
        Self::read(document)
    }

    /// The scenario with a variant's `set` applied.
    pub fn of_variant(&self, index: usize) -> Result<Self> {
        let set = &self.spec.variants[index].set;
        if set.is_empty() {
            return Ok(self.clone());
        }
        self.with(set).map_err(|problem| problem.under(&format!("variants.{index}.set")))
    }

    /// Moves a problem to the variant's overrides, if they set its key.
    pub fn blame(&self, variant: usize, problem: Problem) -> Problem {
        let overrides = flatten(&self.spec.variants[variant].set);
        match overrides.iter().any(|(key, _)| Some(key) == problem.key.as_ref()) {
            true => problem.under(&format!("variants.{variant}.set")),
            false => problem,
        }
    }

    /// A variant's own events and those of all, by time, each with its key.
    pub fn events_of(&self, variant: usize) -> Vec<(String, &EventSpec<K::Action>)> {
        let shared = self.spec.events.iter().enumerate().map(|(at, event)| (format!("events.{at}"), event));
        let own = self.spec.variants[variant].events.iter().enumerate();
        let mut events: Vec<_> =
            shared.chain(own.map(|(at, event)| (format!("variants.{variant}.events.{at}"), event))).collect();
        events.order_by(|a, b| a.1.at_s.total_cmp(&b.1.at_s));
        events
    }

    /// The names of the variants that have a value of their own for a key.
    pub fn overriders(&self, key: &str) -> Vec<&str> {
        let is_same = |own: &str| own == key || Some(own) == rival::<K>(key);
        let overrides =
            |variant: &&VariantSpec<K::Action>| flatten(&variant.set).iter().any(|(own, _)| is_same(own));
        self.spec.variants.iter().filter(overrides).map(|variant| variant.name.as_str()).collect()
    }

    /// The key that names a variant's policy.
    pub fn policy_key(&self, variant: usize) -> String {
        format!(
            "variants.{variant}.{}",
            if self.spec.variants[variant].policy.is_some() { "policy" } else { "name" }
        )
    }
}

/// [`Document::set`], which also removes the key's rival.
pub fn set<K: LabKeys>(document: &mut Document, key: &str, value: &Value) -> Result<()> {
    document.set(key, value)?;
    rival::<K>(key).filter(|_| !value.is_null()).map_or(Ok(()), |rival| document.set(rival, &Value::Null))
}

fn rival<K: LabKeys>(key: &str) -> Option<&'static str> {
    K::RIVALS.iter().find(|pair| pair.contains(&key))?.iter().copied().find(|other| *other != key)
}

/// The id of the lab that must check the rest of a document, if it names one.
pub fn lab_of(document: &Document) -> Result<Option<String>> {
    let json = document.to_json();
    check_version(&json)?;
    Ok(json.get("lab").map(|lab| lab.as_str().map_or_else(|| lab.to_string(), str::to_owned)))
}

/// TOML reads `a.b = 1` as nested tables and `"a.b" = 1` as one key; both mean the same here.
pub fn flatten(values: &Map<String, Value>) -> Vec<(String, &Value)> {
    let flat = values.iter().flat_map(|(key, value)| match value {
        Value::Object(inner) => {
            flatten(inner).into_iter().map(|(rest, value)| (format!("{key}.{rest}"), value)).collect()
        }
        _ => vec![(key.clone(), value)],
    });
    flat.collect()
}

/// Whether a TOML file describes a machine alone.
pub fn is_machine_file(document: &Document) -> bool {
    let json = document.to_json();
    json.get("nodes").is_some() && json.get("lab").is_none()
}

/// The checked contents of a machine file, ready to be a scenario's `machine`.
pub fn machine_file(document: &Document) -> Result<Value> {
    let mut json = document.to_json();
    check_version(&json)?;
    json.as_object_mut().and_then(|fields| fields.shift_remove("version"));
    schema::check(&json, &schema::MACHINE)?;
    Machine::new(typed(json.clone())?)?;
    Ok(json)
}

pub fn typed<T: DeserializeOwned>(json: Value) -> Result<T> {
    serde_json::from_value(json).map_err(|error| Problem::new(error.to_string()))
}

fn check_version(json: &Value) -> Result<()> {
    match json["version"].as_u64() {
        Some(version) if version > VERSION.into() => {
            let message =
                format!("the file has format version {version}, and this numalab reads up to {VERSION}");
            Err(Problem::at_key("version", message).hint("Open it in a newer numalab."))
        }
        _ => Ok(()),
    }
}
