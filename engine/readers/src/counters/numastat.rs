//! `numastat`: allocations since boot, the nodes' memory (`-m`), or that of processes (`-p`).

use super::{Lines, id_after, number, read};
use crate::counter_log::{CounterRow, CounterTable, Counters};
use crate::registry::{Format, Open};
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result, limits};

pub const FORMAT: Format = Format {
    id: "numastat",
    summary: "",
    sniff: |head| head.mentions(&["per-node", "(in mbs)"]) || head.mentions(&["numa_hit", "local_node"]),
    open: Open::Reader(|file, _, _| {
        read(file, "the output of `numastat`, which counts memory and allocations by node", parse)
    }),
};

const MIB: f64 = (1 << 20) as f64;

/// The ids in a line that names nodes, and whether it ends with their total.
fn header(line: &str) -> Option<(Vec<u32>, bool)> {
    let joined = line.to_lowercase().replace("node ", "node");
    let words: Vec<&str> = joined.split_whitespace().skip_while(|&word| word == "pid").collect();
    let nodes = words.strip_suffix(&["total"]);
    let ids = nodes
        .unwrap_or(&words)
        .iter()
        .map(|word| id_after(word, &["node"]).filter(|(_, rest)| rest.is_empty()).map(|(id, _)| id));
    Some((ids.collect::<Option<_>>()?, nodes.is_some())).filter(|_| !words.is_empty())
}

/// A table has one process, named in its title, or a row for each.
fn residents(table: &CounterTable, total: Option<&CounterRow>) -> Vec<(Option<u32>, f64)> {
    let pid = |text: &str| text.split_whitespace().next()?.parse().ok();
    let bytes = |row: &CounterRow| row.values.iter().flatten().sum();
    match table.title.to_lowercase().split_once(" pid ") {
        Some((_, named)) => Vec::from_iter(total.map(|total| (pid(named), bytes(total)))),
        None => table.rows.iter().filter_map(|row| Some((Some(pid(&row.label)?), bytes(row)))).collect(),
    }
}

fn parse(lines: Lines, counters: &mut Counters, warnings: &mut Vec<Warning>) -> Result<()> {
    let tables = &mut counters.tables;
    let new_table = |title: &str| CounterTable { title: title.into(), columns: Vec::new(), rows: Vec::new() };
    // The block's first column, its nodes, and whether a total follows them.
    let (mut block, mut totalled) = (None, Vec::new());
    for &(line, text) in lines {
        if text.to_lowercase().starts_with("per-node") {
            tables.push(new_table(&text.trim_end_matches(':').replace(" (in MBs)", "")));
            totalled.push(Some(false));
            block = None;
        } else if let Some((ids, has_total)) = header(text) {
            let names = ids.iter().map(|id| format!("Node {id}"));
            // A wide table is folded into blocks; a node that comes again starts a new table.
            if tables.last().is_none_or(|table| names.clone().any(|name| table.columns.contains(&name))) {
                tables.push(new_table("Page allocations since boot"));
                totalled.push(None);
            }
            let last = tables.len() - 1;
            block = Some((tables[last].columns.len(), ids.len(), has_total));
            totalled[last] = totalled[last].map(|_| has_total);
            tables[last].columns.extend(names);
        } else if let (Some((first, nodes, has_total)), Some(table)) = (block, tables.last_mut()) {
            let (words, in_mib) = (Vec::from_iter(text.split_whitespace()), totalled.last() != Some(&None));
            let Some(split) =
                words.len().checked_sub(nodes + usize::from(has_total)).filter(|&split| split > 0)
            else {
                let is_row = words.len() > 1 && number(words[words.len() - 1], true).is_some();
                warnings.extend(
                    is_row.then(|| Warning::damage(format!("Line {line} is cut short, and is left out."))),
                );
                continue;
            };
            let Some(values) =
                words[split..].iter().map(|word| number(word, true)).collect::<Option<Vec<f64>>>()
            else {
                continue;
            };
            let label = words[..split].join(" ");
            let at = table.rows.iter().position(|row| row.label == label).unwrap_or_else(|| {
                table.rows.push(CounterRow {
                    label,
                    unit: if in_mib { "bytes" } else { "" }.into(),
                    values: Vec::new(),
                });
                table.rows.len() - 1
            });
            table.rows[at].values.resize(first, None);
            table.rows[at]
                .values
                .extend(values[..nodes].iter().map(|value| Some(value * if in_mib { MIB } else { 1.0 })));
        }
        if tables.len() > limits::COUNTERS / 16
            || tables.last().is_some_and(|table| {
                table.rows.len() > limits::COUNTERS || table.columns.len() > limits::READ_NODES
            })
        {
            return Err(Problem::at_line(line, "there are too many tables, rows or nodes")
                .hint("Open one snapshot at a time."));
        }
    }
    for (table, totalled) in tables.iter_mut().zip(totalled) {
        table.rows.iter_mut().for_each(|row| row.values.resize(table.columns.len(), None));
        let of_processes = table.title.to_lowercase().contains("process");
        let total = table.rows.iter().find(|row| row.label.eq_ignore_ascii_case("total"));
        let has_gaps = table.rows.iter().any(|row| row.values.contains(&None));
        if totalled == Some(false) || has_gaps || of_processes && total.is_none() {
            warnings.push(Warning::damage("A table is cut off, so it may lack nodes or rows."));
        } else if of_processes {
            counters.residents = residents(table, total);
        }
    }
    tables.retain(|table| !table.rows.is_empty());
    Ok(())
}
