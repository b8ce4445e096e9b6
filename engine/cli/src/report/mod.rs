//! Computes a scenario of any lab and prints its comparison, as a table or as JSON.

pub mod coherence;
pub mod paging;
pub mod persistence;
pub mod placement;
pub mod vm;

use crate::failure::{Failure, Outcome};
use crate::output;
use crate::progress::ProgressLine;
use numalab_base::Result;
use numalab_lab::period::Settings;
use numalab_lab::variant::Variant;
use numalab_lab::{
    Comparison, ComparisonRow, Experiment, ExperimentOf, InputStore, Lab, Simulation, contest, playback,
};
use serde::Serialize;
use serde_json::{Value, json};
use std::collections::BTreeMap;

const ALL_MODELLED: &str = "All figures are modelled.";

/// Runs each variant to its end, with and without its latest change. Keyed by the plan's id.
pub fn compute<L: Lab>(experiment: &ExperimentOf<L>) -> BTreeMap<String, L::Run> {
    let mut progress = ProgressLine::start();
    let mut runs = BTreeMap::new();
    for variant in &experiment.variants {
        for plan in variant.plans() {
            runs.entry(plan.id.clone()).or_insert_with(|| {
                let mut run = L::Run::new(plan.clone());
                while !playback::advance(&mut run, u64::MAX, &mut || !progress.is_due()) {
                    progress.show(&format!("Running {}", variant.label), run.progress());
                }
                run
            });
        }
    }
    runs
}

/// The metrics alone.
pub fn plain<L: Lab>(experiment: &ExperimentOf<L>, inputs: &InputStore, json: bool) -> Outcome<()> {
    warn::<L>(experiment, inputs);
    let report = Report::<L>::new(experiment);
    match json {
        true => output::json(&report.json(|_| json!({}))),
        false => report.print(|key| report.knows(key), Vec::new(), ALL_MODELLED),
    }
}

/// Prints what the app would show as the scenario's warnings.
pub fn warn<L: Lab>(experiment: &ExperimentOf<L>, inputs: &InputStore) {
    output::warn(&L::view(experiment, inputs).warnings);
}

pub fn names<S: Settings, B>(experiment: &Experiment<S, B>) -> Vec<String> {
    experiment.scenario.spec.variants.iter().map(|variant| variant.name.clone()).collect()
}

/// For `--find-bug`: searches each variant in turn, and prints the results as JSON or each with `print`.
fn search_each<L: Lab, S: Serialize>(
    experiment: &ExperimentOf<L>,
    json: bool,
    search: impl Fn(&Variant<L::Settings>) -> Result<S>,
    print: impl Fn(&str, S) -> Outcome<()>,
) -> Outcome<()> {
    let searches = experiment.variants.iter().map(search).collect::<Result<Vec<_>>>();
    let searches = searches.map_err(|problem| Failure::of("--find-bug", &problem))?;
    let mut named = names(experiment).into_iter().zip(searches);
    if json {
        let variants = named.map(|(name, search)| json!({ "name": name, "search": search }));
        return output::json(&json!({ "variants": variants.collect::<Vec<_>>() }));
    }
    named.try_for_each(|(name, search)| print(&name, search))
}

/// A comparison with a row for each variant, and none for its run without the latest change.
struct Report<L: Lab> {
    comparison: Comparison,
    /// By variant: its name, and the id of its run.
    names: Vec<String>,
    ids: Vec<String>,
    runs: BTreeMap<String, L::Run>,
}

impl<L: Lab> Report<L> {
    fn new(experiment: &ExperimentOf<L>) -> Self {
        let runs = compute::<L>(experiment);
        let mut comparison = contest::compare::<L>(experiment, &|id| &runs[id]);
        comparison.rows.retain(|row| !row.ghost);
        let ids = experiment.variants.iter().map(|variant| variant.plan.id.clone()).collect();
        Self { comparison, names: names(experiment), ids, runs }
    }

    /// There is no stage here: all variants compete, and the scenario's baseline stays.
    fn of_all(experiment: &mut ExperimentOf<L>) -> Self {
        let baseline = experiment.scenario.shown[0];
        let others = (0..experiment.variants.len()).filter(|&other| other != baseline);
        experiment.scenario.shown = [baseline].into_iter().chain(others).collect();
        Self::new(experiment)
    }

    fn run(&self, variant: usize) -> &L::Run {
        &self.runs[&self.ids[variant]]
    }

    /// By variant.
    fn outcomes(&self) -> Vec<L::Outcome> {
        (0..self.names.len()).map(|variant| L::outcome(self.run(variant))).collect()
    }

    fn knows(&self, key: &str) -> bool {
        self.comparison.rows.iter().any(|row| row.metrics[key].is_some())
    }

    /// `own` gives an object with the lab's further keys for a variant.
    fn json(&self, own: impl Fn(usize) -> Value) -> Value {
        let number = |value: f64| {
            if value == value.trunc() && value.abs() < 9e15 { json!(value as i64) } else { json!(value) }
        };
        let variants = self.comparison.rows.iter().zip(&self.names).map(|(row, name)| {
            let metrics: BTreeMap<_, _> =
                row.metrics.iter().map(|(key, value)| (key, value.map(number))).collect();
            let mut variant = json!({ "name": name, "metrics": metrics, "speedup": row.speedup });
            own(row.variant as usize)
                .as_object()
                .into_iter()
                .flatten()
                .for_each(|(key, value)| variant[key] = value.clone());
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
    fn print(&self, is_shown: impl Fn(&str) -> bool, more: Vec<Vec<String>>, basis: &str) -> Outcome<()> {
        let mut lines = vec![self.line(String::new(), |row| self.names[row.variant as usize].clone())];
        let mut meanings = Vec::new();
        for metric in L::METRICS.iter().filter(|metric| is_shown(metric.key)) {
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
