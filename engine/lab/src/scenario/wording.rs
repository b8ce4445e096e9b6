//! A scenario's keys in the words that its forms use, for labels and events.

use crate::LabKeys;
use crate::wording::{change_in_words, value_in_words};
use serde_json::Value;

/// A key as a form shows it.
struct Field {
    title: String,
    unit: &'static str,
    /// A choice goes by its title.
    value: Value,
}

impl Field {
    fn of<K: LabKeys>(key: &str, value: &Value) -> Self {
        let inner = |outer: &'static Value, part| outer.get("items").unwrap_or(&outer["properties"][part]);
        let schema = key.split('.').fold(K::schema(), inner);
        let name = || key.rsplit('.').next().unwrap_or(key).replace('_', " ");
        let choice =
            schema["oneOf"].as_array().into_iter().flatten().find(|choice| choice["const"] == *value);
        Self {
            title: schema["title"].as_str().map_or_else(name, str::to_owned),
            unit: schema["x-unit"].as_str().unwrap_or_default(),
            value: choice.and_then(|choice| choice.get("title")).unwrap_or(value).clone(),
        }
    }
}

/// A change of a key in mid-run.
pub fn setting_in_words<K: LabKeys>(key: &str, value: &Value) -> String {
    let Field { title, unit, value } = Field::of::<K>(key, value);
    change_in_words(&title, &value, unit)
}

/// A variant's own value, to follow a comma in its label: `timeout 50 µs`.
pub fn override_in_words<K: LabKeys>(key: &str, value: &Value) -> String {
    const LONGEST_TEXT: usize = 20;
    let Field { title, unit, value } = Field::of::<K>(key, value);
    let title = title.to_lowercase();
    match &value {
        Value::Bool(on) => format!("{} “{title}”", if *on { "with" } else { "without" }),
        Value::String(text) if text.len() > LONGEST_TEXT => format!("own {title}"),
        _ => format!("{title} {}", value_in_words(&value, unit)),
    }
}
