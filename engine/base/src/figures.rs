//! Figures that may be unknown, where they come from, and how many of them travel together.

use serde::Serialize;

/// How a figure was obtained.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum Basis {
    Measured,
    Inferred,
    Modelled,
    Unknown,
}

/// Unknown, not zero, when there is nothing to divide by.
pub fn ratio(amount: f64, per: f64) -> Option<f64> {
    // An empty sum is -0.0, which adding zero turns into 0.
    (per > 0.0).then(|| amount / per + 0.0)
}

/// A stretch of the `Float32Array` that travels with a reply. NaN in it means unknown.
#[derive(Debug, Clone, Copy, Serialize, ts_rs::TS)]
pub struct Span {
    pub offset: u32,
    pub length: u32,
}

impl Span {
    pub fn push(floats: &mut Vec<f32>, values: impl IntoIterator<Item = Option<f64>>) -> Self {
        let offset = floats.len();
        floats.extend(values.into_iter().map(|value| value.map_or(f32::NAN, |value| value as f32)));
        Self { offset: offset as u32, length: (floats.len() - offset) as u32 }
    }
}
