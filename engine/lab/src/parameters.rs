//! How a policy of any lab describes itself. Its controls, help and checks follow from that.

use crate::wording::change_in_words;
use numalab_base::{Problem, Result};
use serde::Serialize;
use serde_json::{Map, Value};

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct PolicyInfo {
    pub id: &'static str,
    pub label: &'static str,
    pub summary: &'static str,
    /// Not in stock Linux.
    pub research: bool,
    /// Written `id:N`, with a node id.
    pub takes_node: bool,
    pub needs_trace: bool,
    pub parameters: &'static [ParameterInfo],
}

impl PolicyInfo {
    /// One that names no node and needs no trace.
    pub const fn new(
        [id, label]: [&'static str; 2],
        research: bool,
        parameters: &'static [ParameterInfo],
        summary: &'static str,
    ) -> Self {
        Self { id, label, summary, research, takes_node: false, needs_trace: false, parameters }
    }
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct ParameterInfo {
    pub name: &'static str,
    pub label: &'static str,
    pub help: &'static str,
    pub kind: ParameterKind,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ParameterKind {
    Number { default: f64, min: f64, max: f64, unit: &'static str },
    Switch { default: bool },
    Text { default: &'static str },
    Script { default: &'static str },
}

impl ParameterInfo {
    /// `range` is the minimum, the default and the maximum.
    pub const fn number(
        name: &'static str,
        label: &'static str,
        range: [f64; 3],
        unit: &'static str,
        help: &'static str,
    ) -> Self {
        let [min, default, max] = range;
        Self { name, label, help, kind: ParameterKind::Number { default, min, max, unit } }
    }

    /// A switch that starts on.
    pub const fn switch(name: &'static str, label: &'static str, help: &'static str) -> Self {
        Self { name, label, help, kind: ParameterKind::Switch { default: true } }
    }

    pub fn change_in_words(&self, value: &Value) -> String {
        match self.kind {
            ParameterKind::Number { unit, .. } => change_in_words(self.label, value, unit),
            ParameterKind::Script { .. } => "Script changed".into(),
            _ => change_in_words(self.label, value, ""),
        }
    }

    fn default_value(&self) -> Value {
        match self.kind {
            ParameterKind::Number { default, .. } => default.into(),
            ParameterKind::Switch { default } => default.into(),
            ParameterKind::Text { default } | ParameterKind::Script { default } => default.into(),
        }
    }

    fn check(&self, value: &Value) -> Result<()> {
        let (fits, expected) = match self.kind {
            ParameterKind::Number { min, max, .. } => (
                value.as_f64().is_some_and(|value| (min..=max).contains(&value)),
                format!("a number from {min} to {max}"),
            ),
            ParameterKind::Switch { .. } => (value.is_boolean(), "true or false".into()),
            ParameterKind::Text { .. } | ParameterKind::Script { .. } => {
                (value.is_string(), "text in quotes".into())
            }
        };
        if fits {
            Ok(())
        } else {
            Err(Problem::at_key(self.name, format!("expected {expected}, found {value}")))
        }
    }
}

/// A checked value for each of a policy's parameters.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Parameters(pub Map<String, Value>);

impl Parameters {
    pub fn defaults(policy: &PolicyInfo) -> Self {
        Self(policy.parameters.iter().map(|info| (info.name.to_owned(), info.default_value())).collect())
    }

    /// Writing a script is no tuning of it.
    pub fn are_tuned(&self, policy: &PolicyInfo) -> bool {
        let is_tuned = |info: &ParameterInfo| {
            !matches!(info.kind, ParameterKind::Script { .. }) && self.0[info.name] != info.default_value()
        };
        policy.parameters.iter().any(is_tuned)
    }

    pub fn update(&mut self, policy: &PolicyInfo, values: &Map<String, Value>) -> Result<()> {
        for (name, value) in values {
            let info = policy.parameters.iter().find(|info| info.name == name).ok_or_else(|| {
                Problem::at_key(name, format!("{} has no parameter `{name}`", policy.id))
                    .suggest(name, policy.parameters.iter().map(|info| info.name))
            })?;
            info.check(value)?;
            self.0.insert(name.clone(), value.as_f64().map_or_else(|| value.clone(), Value::from));
        }
        Ok(())
    }

    pub fn number(&self, info: &ParameterInfo) -> f64 {
        self.0[info.name].as_f64().expect("declared as a number")
    }

    pub fn switch(&self, info: &ParameterInfo) -> bool {
        self.0[info.name].as_bool().expect("declared as a switch")
    }

    pub fn text(&self, info: &ParameterInfo) -> &str {
        self.0[info.name].as_str().expect("declared as text")
    }
}
