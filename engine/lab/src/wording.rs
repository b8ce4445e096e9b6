//! The values of keys and parameters in words, with their units.

use serde_json::Value;

/// Without the last digits that arithmetic leaves, as in 3.3000000000000003.
pub fn number_in_words(number: f64) -> String {
    format!("{number:.9e}").parse().unwrap_or(number).to_string()
}

pub(crate) fn value_in_words(value: &Value, unit: &str) -> String {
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
pub(crate) fn change_in_words(title: &str, value: &Value, unit: &str) -> String {
    match value.as_bool() {
        Some(on) => format!("{title} switched {}", if on { "on" } else { "off" }),
        None => format!("{title} set to {}", value_in_words(value, unit)),
    }
}
