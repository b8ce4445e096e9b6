//! Loading, editing and inventing scenarios of any lab.

use crate::common::ask;
use numalab_base::Random;
use numalab_lab::LabKeys;
use numalab_session::Session;
use serde_json::{Value, json};

pub fn load(session: &mut Session, text: &str) -> Value {
    let mut reply = ask(session, json!({ "kind": "load", "text": text }));
    assert_eq!(reply["outcome"]["status"], "ready", "{reply}");
    reply["outcome"]["scenario"].take()
}

pub fn edit(session: &mut Session, text: &str, edit: Value) -> String {
    let reply = ask(session, json!({ "kind": "edit", "text": text, "edits": [edit] }));
    reply["text"].as_str().unwrap_or_else(|| panic!("{reply}")).into()
}

pub fn compute(session: &mut Session, text: &str, variant: usize) -> (Value, Value) {
    let run = load(session, text)["variants"][variant]["run"].take();
    (ask(session, json!({ "kind": "compute", "run": run }))["result"].take(), run)
}

pub fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a Value> {
    list.as_array().unwrap().iter().map(|item| &item[key]).collect()
}

pub fn pick(random: &mut Random, choices: &[Value]) -> Value {
    choices[random.below(choices.len())].clone()
}

/// A table of the scenario with each key at an end of its range, or at its default.
pub fn table<K: LabKeys>(random: &mut Random, name: &str) -> Value {
    let keys = K::schema()["properties"][name]["properties"].as_object().unwrap();
    let values = keys.iter().map(|(key, schema)| {
        let choices: Vec<Value> = match schema["oneOf"].as_array() {
            Some(named) => named.iter().map(|choice| choice["const"].clone()).collect(),
            None if schema["type"] == "boolean" => vec![json!(true), json!(false)],
            None => ["minimum", "maximum", "default", "default"].map(|end| schema[end].clone()).into(),
        };
        (key.clone(), pick(random, &choices))
    });
    Value::Object(values.filter(|(_, value)| !value.is_null()).collect())
}
