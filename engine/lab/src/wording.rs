//! A scenario's keys and values in the words that its forms use, for labels and events.

use crate::LabKeys;
use serde_json::Value;

/// Without the last digits that arithmetic leaves, as in 3.3000000000000003.
pub fn number_in_words(number: f64) -> String {
    format!("{number:.9e}").parse().unwrap_or(number).to_string()
}

fn value_in_words(value: &Value, unit: &str) -> String {
    match value {
        Value::Number(number) => {
            let space = if unit.is_empty() || unit.starts_with(['%', '×']) { "" } else { " " };
            format!("{}{space}{unit}", number_in_words(number.as_f64().unwrap_or(f64::NAN)))
        }
        Value::String(text) => format!("“{text}”"),
        Value::Array(items) if items.is_empty() => "none".into(),
        Value::Array(items) => Vec::from_iter(items.iter().map(|item| value_in_words(item, unit))).join(", "),
        _ => "other values".into(),
    }
}

/// `Timeout set to 50 µs`.
pub fn change_in_words(title: &str, value: &Value, unit: &str) -> String {
    match value.as_bool() {
        Some(on) => format!("{title} switched {}", if on { "on" } else { "off" }),
        None => format!("{title} set to {}", value_in_words(value, unit)),
    }
}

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
