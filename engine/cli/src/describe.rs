//! The commands that describe and compute nothing: `inspect`, `list` and `schema`.

use crate::failure::Outcome;
use crate::files::{self, ReadOptions};
use crate::output;
use numalab_advisor::counters::CountersView;
use numalab_advisor::explore::report::cells;
use numalab_lab::scenario::schema;
use numalab_lab::{ParameterKind, PolicyInfo};
use numalab_model::trace::Op;
use numalab_model::trace::references::count_pages;
use numalab_readers::Content;
use numalab_session::{catalog, labs};
use serde_json::json;

#[derive(clap::Args)]
pub struct FileArgs {
    /// The file to describe. `-` is standard input
    file: String,
    #[command(flatten)]
    read: ReadOptions,
}

/// What a trace or a graph holds, each with its JSON key and its label.
fn counts(content: &Content) -> Vec<(&'static str, &'static str, Option<usize>)> {
    match content {
        Content::Trace(trace) => {
            let writes = trace.samples.iter().filter(|sample| sample.op == Op::Write).count();
            vec![
                ("threads", "Threads", Some(trace.threads.len())),
                ("pages", "Pages of 4 KiB", Some(count_pages(trace))),
                ("writes", "Writes", trace.knows_writes().then_some(writes)),
                ("instruction_fetches", "Instruction fetches", Some(trace.fetches.len())),
            ]
        }
        Content::Graph(graph) => {
            vec![("vertices", "Vertices", Some(graph.ids.len())), ("edges", "Edges", Some(graph.edges.len()))]
        }
        _ => Vec::new(),
    }
}

pub fn inspect(args: &FileArgs, json: bool) -> Outcome<()> {
    let opened = files::open(&args.file, &args.read)?;
    let inspection = &opened.inspection;
    let counts = counts(&opened.content);
    let logs = match &opened.content {
        Content::Counters(counters) => std::slice::from_ref(&**counters),
        Content::Session(evidence) => &evidence.logs,
        _ => &[],
    };
    let counters =
        Vec::from_iter(logs.iter().map(|log| numalab_advisor::counters::view(log, &mut Vec::new())));
    if json {
        let mut document = json!(inspection);
        if let Content::Session(evidence) = &opened.content {
            document["sections"] = json!(evidence.sections);
        }
        if !counters.is_empty() {
            document["findings"] = json!(Vec::from_iter(counters.iter().flat_map(|view| &view.findings)));
            document["tables"] = json!(Vec::from_iter(counters.iter().flat_map(|view| &view.tables)));
        }
        counts.iter().for_each(|(key, _, count)| document[key] = json!(count));
        return output::json(&document);
    }
    let count = |count: Option<u64>| output::number(count.map(|count| count as f64));
    let mut rows = vec![("Format", inspection.format.clone())];
    if let Content::Session(evidence) = &opened.content {
        rows.push(("Parts", evidence.formats().join(", ")));
    }
    if inspection.samples.is_some() {
        rows.extend([
            ("Samples", count(inspection.samples)),
            ("Samples with an address", count(inspection.samples_with_address)),
        ]);
    }
    if let Content::Trace(trace) = &opened.content {
        let last = trace.samples.last().filter(|_| trace.timed);
        let caveat = if trace.capture.is_clock_assumed { ", at an assumed clock rate" } else { "" };
        let duration =
            last.map(|sample| format!("{} s{caveat}", output::number(Some(sample.time_ns as f64 / 1e9))));
        rows.extend([
            ("Kind", format!("{:?}", trace.kind).to_lowercase()),
            ("Duration", duration.unwrap_or("unknown".into())),
        ]);
    }
    rows.extend(counts.iter().map(|&(_, label, value)| (label, count(value.map(|value| value as u64)))));
    if !matches!(opened.content, Content::Graph(_)) {
        rows.push(("Nodes", count(opened.topology().map(|topology| topology.nodes.len() as u64))));
    }
    rows.push(("Can be replayed", if inspection.usable { "yes" } else { "no" }.into()));
    output::table(&rows.into_iter().map(|(label, value)| vec![label.into(), value]).collect::<Vec<_>>(), 2)?;
    output::warn(&inspection.warnings);
    counters.iter().try_for_each(print_counters)
}

fn print_counters(CountersView { findings, tables, .. }: &CountersView) -> Outcome<()> {
    for table in tables {
        let rows = table.rows.iter().map(|row| {
            [row.label.clone()]
                .into_iter()
                .chain(row.values.iter().map(|&value| cells::amount(value, &row.unit)))
                .collect()
        });
        let head = [vec![format!("{} (measured)", table.title)], table.columns.clone()].concat();
        output::table(&Vec::from_iter([Vec::new(), head].into_iter().chain(rows)), 1)?;
    }
    findings.iter().try_for_each(|finding| output::line(&format!("\n{finding}")))
}

pub fn list(json: bool) -> Outcome<()> {
    let catalog = catalog::catalog(labs::listed().iter().map(labs::Listing::schema))?;
    if json {
        return output::json(&catalog);
    }
    let mut rows = vec![vec!["Machines".to_owned()]];
    rows.extend(catalog.machines.iter().map(|machine| entry(&machine.id, &machine.summary)));
    rows.extend([vec![], vec!["CPUs".to_owned()]]);
    rows.extend(catalog.cpus.iter().map(|family| entry("--cpu", family)));
    for lab in &catalog.labs {
        rows.extend([vec![], vec![format!("Scenarios ({})", lab.id)]]);
        rows.extend(lab.scenarios.iter().map(|scenario| entry(&scenario.id, &scenario.question)));
        rows.extend([vec![], vec![format!("Policies ({})", lab.id)]]);
        rows.extend(lab.policies.iter().flat_map(policy_rows));
    }
    output::table(&rows, 2)
}

fn entry(name: &str, text: &str) -> Vec<String> {
    vec![format!("  {name}"), text.to_owned()]
}

fn policy_rows(policy: &PolicyInfo) -> Vec<Vec<String>> {
    let parameters = policy.parameters.iter().map(|parameter| {
        let default = match parameter.kind {
            ParameterKind::Number { default, unit, .. } => format!("{default} {unit}"),
            ParameterKind::Switch { default } => default.to_string(),
            ParameterKind::Text { default } => format!("{default:?}"),
            ParameterKind::Script { .. } => "a template".into(),
        };
        entry(
            &format!("  {}", parameter.name),
            &format!("{} ({default}). {}", parameter.label, parameter.help),
        )
    });
    let name = format!("{}{}", policy.id, if policy.takes_node { ":N" } else { "" });
    [entry(&name, policy.summary)].into_iter().chain(parameters).collect()
}

pub fn schema(lab: &str) -> Outcome<()> {
    output::json(&schema::for_files(labs::named(lab)?.schema()))
}
