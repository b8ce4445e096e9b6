//! Computes a scenario of any lab and prints its comparison, as a table or as JSON.

pub mod coherence;
pub mod paging;
pub mod persistence;
pub mod placement;
pub mod vm;

use crate::failure::Outcome;
use crate::output;
use crate::progress::ProgressLine;
use numalab_lab::variant::Plan;
use numalab_lab::{Comparison, ComparisonRow, Lab, MetricInfo, contest, playback};
use serde_json::{Value, json};
use std::collections::BTreeMap;

/// Runs each variant, and each old future, to its end. Keyed by the plan's id.
pub fn compute<L: Lab>(experiment: &L::Experiment) -> BTreeMap<String, L::Run> {
    let mut progress = ProgressLine::start();
    let mut runs = BTreeMap::new();
    for variant in L::variants(experiment) {
        for plan in variant.plans() {
            runs.entry(plan.id().to_owned()).or_insert_with(|| {
                let mut run = L::start(plan.clone());
                while !playback::advance(&mut run, u64::MAX, &mut || !progress.is_due()) {
                    progress.show(&format!("Running {}", variant.label), L::progress(&run));
                }
                run
            });
        }
    }
    runs
}

/// The metrics alone.
pub fn plain<L: Lab>(experiment: &L::Experiment, names: &[String], json: bool) -> Outcome<()> {
    let runs = compute::<L>(experiment);
    let report = Report::new(contest::compare::<L>(experiment, &|id| &runs[id]), names);
    match json {
        true => output::json(&report.json(|_| json!({}))),
        false => {
            let is_known = |metric: &&MetricInfo| {
                report.comparison.rows.iter().any(|row| row.metrics[metric.key].is_some())
            };
            report.print(L::METRICS.iter().filter(is_known), Vec::new(), "All figures are modelled.")
        }
    }
}

/// There is no stage here: the first `count` variants compete, and the scenario's baseline stays.
fn show_all(shown: &mut Vec<usize>, count: usize) {
    let baseline = shown[0];
    *shown = [baseline].into_iter().chain((0..count).filter(|&other| other != baseline)).collect();
}

/// A comparison with a row for each name, and none for old futures.
struct Report<'a> {
    comparison: Comparison,
    names: &'a [String],
}

impl<'a> Report<'a> {
    fn new(mut comparison: Comparison, names: &'a [String]) -> Self {
        comparison.rows.retain(|row| !row.ghost && (row.variant as usize) < names.len());
        Self { comparison, names }
    }

    /// `own` gives an object with the lab's further keys for a variant.
    fn json(&self, own: impl Fn(&ComparisonRow) -> Value) -> Value {
        let number = |value: f64| {
            if value == value.trunc() && value.abs() < 9e15 { json!(value as i64) } else { json!(value) }
        };
        let variants = self.comparison.rows.iter().zip(self.names).map(|(row, name)| {
            let metrics: BTreeMap<_, _> =
                row.metrics.iter().map(|(key, value)| (key, value.map(number))).collect();
            let mut variant = json!({ "name": name, "metrics": metrics, "speedup": row.speedup });
            own(row).as_object().into_iter().flatten().for_each(|(key, value)| variant[key] = value.clone());
            variant["failure"] = json!(row.failure);
            variant
        });
        let Comparison { headline, reason, .. } = &self.comparison;
        json!({ "variants": variants.collect::<Vec<_>>(), "headline": headline, "reason": reason })
    }

    fn line(&self, label: String, cell: impl Fn(&ComparisonRow) -> String) -> Vec<String> {
        [label].into_iter().chain(self.comparison.rows.iter().map(cell)).collect()
    }

    /// The headline, a table of the metrics and `more` lines, the `basis` of its figures, and any failures.
    fn print<'m>(
        &self,
        metrics: impl Iterator<Item = &'m MetricInfo>,
        more: Vec<Vec<String>>,
        basis: &str,
    ) -> Outcome<()> {
        let mut lines = vec![self.line(String::new(), |row| self.names[row.variant as usize].clone())];
        let mut meanings = Vec::new();
        for metric in metrics {
            meanings.push(output::wrapped(&format!("{}: {}", metric.label, metric.help), 2));
            let values = || self.comparison.rows.iter().filter_map(|row| row.metrics[metric.key]);
            let (scale, unit) = match metric.unit {
                "s" if values().any(|value| value > 0.0) && values().all(|value| value < 1e-3) => {
                    (1e6, " (µs)".into())
                }
                "s" if values().any(|value| value < 0.1) => (1e3, " (ms)".into()),
                "/s" => (1.0, " (per s)".into()),
                unit if unit.is_empty() || metric.label.to_lowercase().starts_with(unit) => {
                    (1.0, String::new())
                }
                unit => (1.0, format!(" ({unit})")),
            };
            let cell =
                |row: &ComparisonRow| output::number(row.metrics[metric.key].map(|value| scale * value));
            lines.push(self.line(format!("{}{unit}", metric.label), cell));
        }
        if self.comparison.rows.iter().any(|row| row.speedup.is_some()) {
            lines.push(self.line("Speed-up over the baseline (×)".into(), |row| output::number(row.speedup)));
        }
        lines.extend(more);
        output::line(&format!("{} {}\n", self.comparison.headline, self.comparison.reason))?;
        output::table(&lines, 1)?;
        output::line(&format!("\nWhat the rows mean:\n{}\n\n{basis}", meanings.join("\n")))?;
        let mut rows = self.names.iter().zip(&self.comparison.rows);
        rows.try_for_each(|(name, row)| {
            row.failure.iter().try_for_each(|failure| output::line(&format!("{name}: {failure}")))
        })
    }
}
