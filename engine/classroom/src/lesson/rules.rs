//! Whether a student has kept to what a goal lets them change.

use super::spec::GoalSpec;
use crate::results::Results;
use numalab_base::prose;
use numalab_lab::scenario::flatten;
use serde_json::{Map, Value, json};
use std::collections::{BTreeMap, BTreeSet};

/// Keys that change no result, or are looked at through the student's variant.
const LEFT_ASIDE: [&str; 8] =
    ["title", "question", "note", "show", "variants", "events", "claims", "version"];
const OF_THE_POLICY: [&str; 2] = ["policy", "parameters"];

/// What is wrong with the last variant on stage, in a sentence.
pub fn objection(goal: &GoalSpec, scene: &Results, own: &Results) -> Option<String> {
    let variant = own.last_on_stage();
    let is_allowed = |id: &String| goal.policies.is_empty() || goal.policies.contains(id);
    if let Some(period) =
        own.scenario.variants[variant].policies.iter().find(|period| !is_allowed(&period.id))
    {
        return Some(format!("{} does not count here. Choose another policy.", period.label));
    }
    let (before, after) = (setting(scene), setting(own));
    let is_free =
        |key: &str| goal.may_change.iter().any(|free| key == free || key.starts_with(&format!("{free}.")));
    let changed: BTreeSet<&String> = before
        .keys()
        .chain(after.keys())
        .filter(|key| before.get(*key) != after.get(*key) && !is_free(key))
        .collect();
    let named: Vec<String> = changed.into_iter().take(3).map(|key| format!("“{key}”")).collect();
    match named.is_empty() {
        true => own.row(variant).failure.clone(),
        false => Some(format!("You have changed {}, which this goal does not allow.", prose::and(&named))),
    }
}

/// Every key's value for the last variant on stage, followed by the values that events give it.
fn setting(results: &Results) -> BTreeMap<String, Vec<Value>> {
    let document = &results.scenario.document;
    let variant = &document["variants"][results.last_on_stage()];
    let without = |table: &Value, keys: &[&str]| {
        let mut table: Map<String, Value> = table.as_object().cloned().unwrap_or_default();
        table.retain(|key, value| !keys.contains(&key.as_str()) && !value.is_null());
        table
    };
    let (shared, own) = (without(document, &LEFT_ASIDE), without(&variant["set"], &[]));
    let present = flatten(&shared).into_iter().chain(flatten(&own)).filter(|(_, value)| !value.is_null());
    // A file may write 3 for 3.0.
    let mut setting: BTreeMap<String, Vec<Value>> = present
        .map(|(key, value)| (key, vec![value.as_f64().map_or_else(|| value.clone(), Value::from)]))
        .collect();
    for event in [&document["events"], &variant["events"]].into_iter().filter_map(Value::as_array).flatten() {
        let mut changes = without(event, &[&["at_s", "set"], &OF_THE_POLICY[..]].concat());
        changes.extend(without(&event["set"], &[]));
        for (key, value) in flatten(&changes) {
            setting.entry(key).or_default().push(json!([event["at_s"], value]));
        }
    }
    setting
}
