//! Computes a scenario and prints its comparison, as a table or as JSON.

use crate::failure::{Failure, Outcome};
use crate::output;
use crate::progress::Progress;
use numalab_core::api::views::{Comparison, ComparisonRow};
use numalab_core::labs::placement::plan::Experiment;
use numalab_core::labs::placement::run::Run;
use numalab_core::labs::placement::{comparison, metrics, overview};
use numalab_core::{playback, prose};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufWriter, Write};

/// Runs each variant, and each old future, to its end. Keyed by the plan's id.
pub fn compute(experiment: &Experiment) -> BTreeMap<String, Run> {
    let mut progress = Progress::start();
    let mut runs = BTreeMap::new();
    for variant in &experiment.variants {
        for plan in variant.plans() {
            let mut run = Run::new(plan.clone());
            while !playback::advance(&mut run, u64::MAX, &mut || !progress.is_due()) {
                progress.show(&format!("Running {}", variant.label), run.total.progress);
            }
            runs.insert(plan.id.clone(), run);
        }
    }
    runs
}

/// Variants beyond `names` serve the verdict alone.
pub fn report(
    mut experiment: Experiment,
    names: Vec<String>,
    pages_csv: Option<&str>,
    json: bool,
) -> Outcome<()> {
    output::warn(&overview::warnings(&experiment));
    // There is no stage here: all variants compete, and the scenario's baseline stays.
    let baseline = experiment.scenario.shown[0];
    experiment.scenario.shown =
        [baseline].into_iter().chain((0..names.len()).filter(|&other| other != baseline)).collect();
    let runs = compute(&experiment);
    let mut comparison = comparison::compare(&experiment, |id| &runs[id]);
    comparison.rows.retain(|row| !row.ghost && (row.variant as usize) < names.len());
    if let Some(path) = pages_csv {
        write_pages(&runs[&experiment.variants[0].plan.id], path)?;
    }
    let ids = experiment.machine.ids(0..experiment.machine.nodes.len());
    if !json {
        return print_table(&comparison, &names, &ids);
    }
    let variants = comparison.rows.iter().zip(&names).map(|(row, name)| variant_json(name, row, &ids));
    let mut document = json!({ "variants": variants.collect::<Vec<_>>(), "headline": comparison.headline, "reason": comparison.reason });
    if let Some(verdict) = &comparison.verdict {
        document["verdict"] = json!(verdict);
    }
    output::json(&document)
}

fn variant_json(name: &str, row: &ComparisonRow, node_ids: &[u32]) -> Value {
    let bytes = node_ids
        .iter()
        .zip(&row.bytes_per_node)
        .map(|(id, &bytes)| Some((id.to_string(), json!(bytes? as u64))));
    let bytes = bytes.collect::<Option<_>>().map(Value::Object);
    let number = |value: f64| {
        if value == value.trunc() && value.abs() < 9e15 { json!(value as i64) } else { json!(value) }
    };
    let metrics: BTreeMap<_, _> = row.metrics.iter().map(|(key, value)| (key, value.map(number))).collect();
    json!({ "name": name, "metrics": metrics, "speedup": row.speedup, "bytes_by_node": bytes, "failure": row.failure })
}

fn print_table(comparison: &Comparison, names: &[String], node_ids: &[u32]) -> Outcome<()> {
    let all = &comparison.rows;
    let row = |label: String, cells: Vec<String>| [label].into_iter().chain(cells).collect::<Vec<_>>();
    let mut rows = vec![row(String::new(), names.to_vec())];
    let telling = |key| {
        key != "latency_cycles"
            && (key != "known_home_pct"
                || all.iter().any(|row| row.metrics[key].is_some_and(|pct| pct < 100.0)))
    };
    for metric in metrics::METRICS.iter().filter(|metric| telling(metric.key)) {
        let label = if metric.unit.is_empty() {
            metric.label.into()
        } else {
            format!("{} ({})", metric.label, metric.unit)
        };
        rows.push(row(label, all.iter().map(|row| output::number(row.metrics[metric.key])).collect()));
    }
    rows.push(row(
        "Against the baseline (×)".into(),
        all.iter().map(|row| output::number(row.speedup)).collect(),
    ));
    if comparison.verdict.is_some() {
        for (node, id) in node_ids.iter().enumerate() {
            let held = all.iter().map(|row| row.bytes_per_node[node].map_or("unknown".into(), prose::bytes));
            rows.push(row(format!("Pages on node {id}"), held.collect()));
        }
    }
    output::line(&format!("{} {}\n", comparison.headline, comparison.reason))?;
    output::table(&rows, 1)?;
    let recorded = if names.iter().any(|name| name == "recorded") {
        ", but for the placement under `recorded`"
    } else {
        ""
    };
    output::line(&format!("\nAll figures are modelled{recorded}."))?;
    for (name, failure) in names.iter().zip(all).filter_map(|(name, row)| Some((name, row.failure.as_ref()?)))
    {
        output::line(&format!("{name}: {failure}"))?;
    }
    comparison.verdict.iter().try_for_each(|verdict| {
        output::line(&format!("\n{}", verdict.text))?;
        verdict.commands.iter().try_for_each(|command| output::line(&format!("  {command}")))
    })
}

fn write_pages(run: &Run, path: &str) -> Outcome<()> {
    if let Some(problem) = &run.failure {
        output::warn(&[format!(
            "{path} holds only the pages placed before the run stopped. {}",
            problem.message
        )]);
    }
    let file = File::create(path).map_err(|error| Failure::Input(format!("--pages-csv: {path}: {error}")))?;
    let (mut out, layout) = (BufWriter::new(file), &run.kernel.layout);
    writeln!(out, "pid,address,node")?;
    for (index, page) in layout.pages.iter().enumerate() {
        let Some(node) = run.kernel.memory.home(index) else { continue };
        let (pid, id) = (layout.processes[layout.region_of(index).process].pid, run.kernel.id(node));
        (0..page.bytes())
            .step_by(4096)
            .try_for_each(|offset| writeln!(out, "{pid},{:#x},{id}", page.address + offset))?;
    }
    Ok(out.flush()?)
}
