//! What a placement scenario adds to a report: where the pages end up, and the verdict on a trace.

use super::{ALL_MODELLED, Report, warn};
use crate::failure::Outcome;
use crate::{advice, files, output, save};
use numalab_advisor::advice::Verdict;
use numalab_advisor::advice::trace::Consultation;
use numalab_base::{Progress, prose};
use numalab_host::draft::Existing;
use numalab_lab::{ComparisonRow, InputStore, script};
use numalab_placement::Placement;
use numalab_placement::experiment::Experiment;
use numalab_placement::run::Run;
use numalab_tuning::Launcher;
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::io::{self, Write};

pub fn report(
    mut experiment: Experiment,
    names: Vec<String>,
    inputs: &InputStore,
    pages_csv: Option<&str>,
    json: bool,
) -> Outcome<()> {
    warn::<Placement>(&experiment, inputs);
    let mut report = Report { names, ..Report::<Placement>::of_all(&mut experiment) };
    if let Some(path) = pages_csv {
        write_pages(report.run(0), path)?;
    }
    let ids = experiment.base.machine.ids(0..experiment.base.machine.nodes.len());
    let verdict = verdict(&experiment, std::mem::take(&mut report.runs), inputs)?;
    if !json {
        print(&report, &ids, verdict.is_some())?;
        return verdict.map_or(Ok(()), |verdict| advice::print(&verdict, Launcher::Shell));
    }
    let mut document = report
        .json(|variant| json!({ "bytes_by_node": bytes_by_node(&report.comparison.rows[variant], &ids) }));
    if let Some(verdict) = verdict {
        document["verdict"] = json!(verdict);
    }
    output::json(&document)
}

/// The explorer's verdict, with a row of predictions for each built-in policy that was replayed.
fn verdict(
    experiment: &Experiment,
    runs: BTreeMap<String, Run>,
    inputs: &InputStore,
) -> Outcome<Option<Verdict>> {
    let Some(trace) = &experiment.scenario.spec.trace else { return Ok(None) };
    let policies = experiment.scenario.spec.variants.iter().map(|variant| variant.policy());
    let rows = Vec::from_iter(policies.filter(|policy| *policy != script::POLICY).map(String::from));
    let mut consultation = Consultation::new(experiment.scenario.document.clone(), inputs, Some(&rows))?;
    consultation.reuse(runs);
    files::read(&trace.name, || {
        Ok(consultation.advance(&mut || false).map_or(Progress::Done(()), Progress::Working))
    })?;
    Ok(Some(consultation.verdict()))
}

fn bytes_by_node(row: &ComparisonRow, node_ids: &[u32]) -> Option<Value> {
    let bytes = node_ids
        .iter()
        .zip(&row.bytes_per_node)
        .map(|(id, &bytes)| Some((id.to_string(), json!(bytes? as u64))));
    bytes.collect::<Option<_>>().map(Value::Object)
}

fn print(report: &Report<Placement>, node_ids: &[u32], is_replay: bool) -> Outcome<()> {
    let all = &report.comparison.rows;
    let telling = |key: &str| {
        key != "latency_cycles"
            && (key != "known_home_pct"
                || all.iter().any(|row| row.metrics[key].is_some_and(|pct| pct < 100.0)))
    };
    let pages = node_ids.iter().enumerate().filter(|_| is_replay).map(|(node, id)| {
        report.line(format!("Pages on node {id}"), |row| {
            row.bytes_per_node[node].map_or("unknown".into(), prose::bytes)
        })
    });
    let basis = match report.names.iter().any(|name| name == "recorded") {
        true => "All figures are modelled, except that `recorded` uses the pages' real nodes.",
        false => ALL_MODELLED,
    };
    report.print(telling, pages.collect(), basis)
}

fn write_pages(run: &Run, path: &str) -> Outcome<()> {
    if let Some(problem) = &run.failure {
        output::warn(&[format!(
            "{path} holds only the pages placed before the run stopped. {}",
            problem.message
        )]);
    }
    save::with("--pages-csv", path, Existing::Replace, |out| write_page_rows(run, out))
}

fn write_page_rows(run: &Run, out: &mut impl Write) -> io::Result<()> {
    let layout = &run.kernel.layout;
    writeln!(out, "pid,address,node")?;
    for (index, page) in layout.pages.iter().enumerate() {
        let Some(node) = run.kernel.memory.home(index) else { continue };
        let (pid, id) = (layout.processes[layout.region_of(index).process].pid, run.kernel.id(node));
        (0..page.bytes())
            .step_by(4096)
            .try_for_each(|offset| writeln!(out, "{pid},{:#x},{id}", page.address + offset))?;
    }
    Ok(())
}
