//! Names a variant by its scheme and its own settings, so that the name stays true through edits.

use crate::plan::Plan;
use crate::spec::CoherenceKeys;
use numalab_base::prose;
use numalab_lab::Scenario;
use numalab_lab::scenario::flatten;
use numalab_lab::scenario::wording::override_in_words;
use serde_json::{Value, json};

pub fn label(scenario: &Scenario<CoherenceKeys>, index: usize, plan: &Plan, _: &[&Plan]) -> String {
    let (spec, shared) = (&scenario.spec.variants[index], json!(scenario.spec.keys));
    if let Some(label) = &spec.label {
        return label.clone();
    }
    let differs = |(key, value): &(String, &Value)| {
        let common = at(&shared, key);
        common != *value && (common.as_f64().is_none() || common.as_f64() != value.as_f64())
    };
    let own = flatten(&spec.set).into_iter().filter(differs).map(|(key, value)| in_words(&key, value));
    let periods = scenario.events_of(index).into_iter().zip(&plan.periods[1..]);
    let stalls = periods
        .filter(|((place, _), _)| place.starts_with("variants."))
        .any(|(_, period)| period.setting.stalled & !plan.periods[0].setting.stalled != 0);
    let parts = [plan.scheme.info.label.to_owned()].into_iter().chain(own);
    parts.chain(stalls.then(|| "with a stall".into())).collect::<Vec<_>>().join(", ")
}

fn at<'a>(table: &'a Value, key: &str) -> &'a Value {
    key.split('.').fold(table, |table, key| &table[key])
}

fn in_words(key: &str, value: &Value) -> String {
    match (key, value) {
        ("runtime.period_us", _) => format!("every {}", prose::duration(value.as_f64().unwrap_or(0.0) / 1e6)),
        ("runtime.invalidate", Value::String(lines)) => format!("{lines} lines"),
        ("runtime.writers", Value::String(writers)) => format!("{writers} writers"),
        ("rack.stalled", Value::Array(sockets)) => {
            let ids: Vec<u32> = sockets.iter().filter_map(|id| Some(id.as_u64()? as u32)).collect();
            format!("{} stalled", prose::listed("socket", &ids))
        }
        ("workload.steps", _) => "own steps".into(),
        _ => override_in_words::<CoherenceKeys>(key, value),
    }
}
