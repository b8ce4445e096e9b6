//! The scenario's JSON Schema, and the check of a document against it. Ranges are declared once, on
//! the spec types, and serve the forms and this check alike.

use super::spec::ScenarioSpec;
use crate::LabKeys;
use numalab_base::{Problem, Result};
use numalab_model::machine::spec::MachineSpec;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::{LazyLock, Mutex};

pub(super) static MACHINE: LazyLock<Value> = LazyLock::new(inlined::<MachineSpec>);

fn inlined<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
    settings.into_generator().into_root_schema_for::<T>().to_value()
}

/// A static cannot be generic, so the labs' schemas share one, in which each is kept from its first use on.
pub(super) fn of<K: LabKeys>() -> &'static Value {
    static BY_LAB: Mutex<BTreeMap<&str, &Value>> = Mutex::new(BTreeMap::new());
    BY_LAB.lock().expect("writing a schema does not panic").entry(K::LAB).or_insert_with(|| {
        let mut schema = inlined::<ScenarioSpec<K>>();
        schema["properties"]["lab"]["enum"] = json!([K::LAB]);
        Box::leak(Box::new(schema))
    })
}

/// For editors: in a file, `machine` may also be the name of a built-in one.
pub fn for_files(schema: &Value) -> Value {
    let mut schema = schema.clone();
    let names: Vec<&str> = super::builtin::MACHINES.iter().map(|(id, _)| *id).collect();
    if let Some(machine) = schema["properties"].get_mut("machine") {
        *machine = json!({ "anyOf": [{ "enum": names }, machine] });
    }
    schema
}

pub fn check(value: &Value, schema: &Value) -> Result<()> {
    // An optional value is "this or null", and TOML has no null.
    if let Some(present) = schema["anyOf"].get(0) {
        return check(value, present);
    }
    let choices = choices(schema);
    if !choices.is_empty() {
        let typed = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        let refusal =
            || Problem::new(format!("`{typed}` is not one of the choices")).suggest(&typed, choices.clone());
        return if choices.contains(&typed.as_str()) { Ok(()) } else { Err(refusal()) };
    }
    let expected = schema["type"].as_str().or(schema["type"][0].as_str());
    match (expected, value) {
        (None, _) | (Some("string"), Value::String(_)) | (Some("boolean"), Value::Bool(_)) => Ok(()),
        (Some("object"), Value::Object(_)) => check_table(value, schema),
        (Some("array"), Value::Array(items)) => check_list(items, schema),
        (Some("number"), Value::Number(_)) => check_range(value, schema, f64::MAX),
        (Some("integer"), Value::Number(number)) if !number.is_f64() => {
            check_range(value, schema, u32::MAX.into())
        }
        (Some(expected), _) => {
            Err(Problem::new(format!("expected {}, found {}", describe(expected), found(value))))
        }
    }
}

fn choices(schema: &Value) -> Vec<&str> {
    let listed =
        schema["enum"].as_array().into_iter().flatten().chain([&schema["const"]]).filter_map(Value::as_str);
    listed.chain(schema["oneOf"].as_array().into_iter().flatten().flat_map(choices)).collect()
}

fn check_table(table: &Value, schema: &Value) -> Result<()> {
    let Some(known) = schema["properties"].as_object() else { return Ok(()) };
    for (key, value) in table.as_object().into_iter().flatten() {
        let schema = known.get(key).ok_or_else(|| {
            Problem::at_key(key, "unknown key").suggest(key, known.keys().map(String::as_str))
        })?;
        check(value, schema).map_err(|problem| problem.under(key))?;
    }
    let mut required = schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    required
        .find(|key| table.get(key).is_none())
        .map_or(Ok(()), |key| Err(Problem::at_key(key, "this key is missing")))
}

fn check_list(items: &[Value], schema: &Value) -> Result<()> {
    let (least, most) =
        (schema["minItems"].as_u64().unwrap_or(0), schema["maxItems"].as_u64().unwrap_or(u64::MAX));
    if !(least..=most).contains(&(items.len() as u64)) {
        return Err(Problem::new(format!("expected {least} to {most} entries, found {}", items.len())));
    }
    let check_item = |(index, item): (usize, _)| {
        check(item, &schema["items"]).map_err(|problem| problem.under(&index.to_string()))
    };
    items.iter().enumerate().try_for_each(check_item)
}

fn check_range(value: &Value, schema: &Value, widest: f64) -> Result<()> {
    let (min, max) =
        (schema["minimum"].as_f64().unwrap_or(-widest), schema["maximum"].as_f64().unwrap_or(widest));
    match value.as_f64() {
        Some(number) if number < min => {
            let hint = schema["x-too-low"].as_str().map(str::to_owned);
            Err(Problem { hint, ..Problem::new(format!("{value} is below the minimum of {min}")) })
        }
        Some(number) if number > max => Err(Problem::new(format!("{value} is above the maximum of {max}"))),
        _ => Ok(()),
    }
}

fn describe(json_type: &str) -> &'static str {
    match json_type {
        "object" => "a table",
        "array" => "a list",
        "integer" => "a whole number",
        "number" => "a number",
        "boolean" => "true or false",
        _ => "text in quotes",
    }
}

fn found(value: &Value) -> String {
    match value {
        Value::Object(_) => "a table".into(),
        Value::Array(_) => "a list".into(),
        Value::Null => "a value that is not finite".into(),
        other => other.to_string(),
    }
}
