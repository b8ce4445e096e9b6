//! The explorer's tables as text, for the report and the command line alike.

use crate::advice::{Fit, Prediction, Standing};
use crate::explore::views::{ContrastRow, Row, Sharing, SourceRow};
use numalab_base::{Basis, prose};

pub const PREDICTION_HEADS: [&str; 4] = ["Policy", "Latency", "Local", "Gain (range)"];
pub const SOURCE_HEADS: [&str; 6] = ["Served by", "Samples", "Share", "Mean", "Median", "95th percentile"];
pub const CONTRAST_HEADS: [&str; 4] = ["", "Before", "Predicted", "After"];

pub const STALL_KEY: &str = "Memory stall is the time that threads spend waiting for memory.";
pub const BASIS_KEY: &str = "A measured figure is read from the trace, an inferred one is worked out from it, and a modelled one comes from numalab's model of the machine.";

/// Explains the columns of [`row`].
pub fn row_key(faults: bool) -> String {
    let counted = counted(faults);
    format!(
        "{counted} is a row's share of the whole trace. Remote is the part of it that another node served. Served by is the node that served most of it. Sharing is how threads use its pages: private (one thread), read-shared (several only read), write-shared (several use it and some write) or contended (often served by another node's cache)."
    )
}

/// Explains the columns of [`prediction`]. `cost` is what a gain reduces.
pub fn prediction_key(cost: &str) -> String {
    format!(
        "Each policy is replayed on the trace. Local is the share of accesses that stay on their thread's node. Gain is the fall in {cost}; the program's run time improves by less. {STALL_KEY}"
    )
}

/// Says where the figures of a list come from once, and marks only those that differ.
pub struct CommonBasis {
    common: &'static str,
    is_mixed: bool,
    simulated: bool,
}

impl CommonBasis {
    pub fn of(bases: impl Iterator<Item = Basis>, simulated: bool) -> Self {
        let all = Vec::from_iter(bases.filter(|own| *own != Basis::Unknown).map(|own| basis(own, simulated)));
        let count = |word: &&str| all.iter().filter(|other| *other == word).count();
        // In a tie the last wins, so that the less certain figures are the marked ones.
        let common = ["modelled", "inferred", "measured"].into_iter().max_by_key(count).unwrap_or_default();
        Self { common, is_mixed: count(&common) < all.len(), simulated }
    }

    /// Such as `measured, unless marked`.
    pub fn note(&self) -> String {
        format!("{}{}", self.common, if self.is_mixed { ", unless marked" } else { "" })
    }

    pub fn marked(&self, text: &str, own: Basis) -> String {
        match basis(own, self.simulated) {
            word if word == self.common || own == Basis::Unknown => text.into(),
            word => format!("{text} ({word})"),
        }
    }
}

/// What a trace's samples count. Faults are not traffic: they say nothing of bandwidth.
pub fn counted(faults: bool) -> &'static str {
    if faults { "Faults" } else { "Traffic" }
}

pub fn row_heads(faults: bool) -> [&'static str; 7] {
    ["", "", counted(faults), "Remote", "Latency", "Served by", "Sharing"]
}

pub fn amount(value: Option<f64>, unit: &str) -> String {
    match (value, unit) {
        (None, _) => "unknown".into(),
        (Some(pct), "%") if pct > 0.0 && pct < 0.01 => "<0.01%".into(),
        (Some(pct), "%") => prose::percent(pct),
        (Some(bytes), "bytes") => prose::bytes(bytes),
        (Some(value), _) if value < 100.0 && value.fract() != 0.0 && unit != "ns" => {
            format!("{value:.2} {unit}").trim().into()
        }
        (Some(value), _) if value >= 1e7 => {
            format!("{} million {unit}", prose::whole(value / 1e6)).trim().into()
        }
        (Some(value), _) => format!("{} {unit}", prose::whole(value)).trim().into(),
    }
}

pub fn basis(basis: Basis, simulated: bool) -> &'static str {
    match basis {
        Basis::Measured | Basis::Inferred if simulated => "modelled",
        Basis::Measured => "measured",
        Basis::Inferred => "inferred",
        Basis::Modelled => "modelled",
        Basis::Unknown => "unknown",
    }
}

pub fn row(row: &Row) -> Vec<String> {
    let mostly = |what: String, pct: f64| if pct >= 99.5 { what } else { format!("{what} ({pct:.0}%)") };
    vec![
        row.name.clone(),
        row.detail.clone(),
        amount(row.share_pct, "%"),
        amount(row.remote_pct, "%"),
        amount(row.latency_ns, "ns"),
        row.home.map_or("unknown".into(), |(id, pct)| mostly(format!("node {id}"), pct)),
        row.sharing
            .map_or("unknown".into(), |(sharing, pct)| mostly(Sharing::ALL[sharing as usize].1.into(), pct)),
    ]
}

pub fn prediction(prediction: &Prediction) -> Vec<String> {
    let gain = match (prediction.standing, prediction.fit, prediction.gain) {
        (Standing::Today, ..) => "baseline".into(),
        (_, Fit::DoesNotFit, _) => "does not fit".into(),
        (.., Some(gain)) => {
            let [pct, low, high] = [gain.pct, gain.low_pct, gain.high_pct].map(|pct| pct.round() as i64);
            format!("{pct:+}% ({low:+} to {high:+})")
        }
        _ if prediction.is_far_worse => "far worse".into(),
        _ => "unknown".into(),
    };
    vec![
        prediction.label.clone(),
        amount(prediction.latency_ns, "ns"),
        amount(prediction.local_pct, "%"),
        gain,
    ]
}

pub fn source(source: &SourceRow) -> Vec<String> {
    let latencies = [source.mean_ns, source.spread_ns.map(|ns| ns[2]), source.spread_ns.map(|ns| ns[4])];
    let counts = [source.label.into(), prose::whole(source.samples.into()), amount(source.share_pct, "%")];
    counts.into_iter().chain(latencies.map(|ns| amount(ns, "ns"))).collect()
}

pub fn contrast(row: &ContrastRow) -> Vec<String> {
    let predicted = row.predicted.map_or("–".into(), |value| amount(Some(value), row.unit));
    vec![row.label.into(), amount(row.before, row.unit), predicted, amount(row.after, row.unit)]
}
