//! `numastat`: allocations since boot, the nodes' memory (`-m`), or that of processes (`-p`).

use super::{Lines, id_after, number, read};
use crate::counter_log::{CounterRow, CounterTable, Counters};
use crate::prompt;
use crate::registry::{Format, Open};
use crate::snapshot::{ByNode, Holding, NodeMemory};
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result, limits};

pub const FORMAT: Format = Format {
    id: "numastat",
    summary: "",
    sniff: |head| {
        head.mentions(&["per-node", "(in mbs)"])
            || head.mentions(&["numa_hit", "local_node"])
            || (head.mentions(&["memfree"]) || head.mentions(&["private"]))
                && head.text.lines().take(20).any(is_heading)
    },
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

/// Whether the line can only be the heading of its table. `numactl` writes `node 0` too.
pub fn is_heading(line: &str) -> bool {
    line.len() < 20_000
        && header(&Vec::from_iter(line.split_whitespace()).join(" ")).is_some_and(|(ids, has_total)| {
            ids.len() > 1 || !ids.is_empty() && (has_total || !line.trim().contains(' '))
        })
}

/// `4120 (kvm)` as its id and name.
fn process(label: &str) -> Option<(u32, Option<String>)> {
    let (pid, name) = label.trim().split_once(' ').unwrap_or((label.trim(), ""));
    let name = name.strip_prefix('(').map(|name| name.strip_suffix(')').unwrap_or(name).to_owned());
    Some((pid.parse().ok()?, name))
}

/// Whether a row of the table can be called so. Other tools' output and prose may end in numbers too.
fn is_label(label: &str) -> bool {
    let is_name = label.starts_with(char::is_alphabetic)
        && label.chars().all(|c| c.is_alphanumeric() || "_()".contains(c));
    is_name || process(label).is_some_and(|(_, name)| name.is_some())
}

/// A table has a row for each process, or is of the one in its title.
fn holdings(table: &CounterTable) -> Vec<Holding> {
    let holding = |named: Option<(u32, Option<String>)>, row: &CounterRow| {
        let (pid, name) = named.unzip();
        Holding {
            pid,
            name: name.flatten(),
            bytes: table.by_node(&row.label).unwrap_or_default(),
            ..Holding::default()
        }
    };
    let each =
        Vec::from_iter(table.rows.iter().filter_map(|row| Some(holding(Some(process(&row.label)?), row))));
    let sums_several = table.rows.iter().any(|row| row.label.starts_with(char::is_numeric));
    let Some(total) = table.row("total").filter(|_| each.is_empty() && !sums_several) else { return each };
    let named = table.title.to_ascii_lowercase().find(" pid ").and_then(|at| process(&table.title[at + 5..]));
    let hugetlb_bytes = table.row("huge").map_or(0.0, |row| row.values.iter().flatten().sum()) as u64;
    vec![Holding { hugetlb_bytes, ..holding(named, total) }]
}

fn node_memory(table: &CounterTable) -> Option<ByNode<NodeMemory>> {
    let mut nodes = ByNode::<NodeMemory>::new();
    for row in table.rows.iter().filter(|row| NodeMemory::default().field(&row.label).is_some()) {
        for (id, bytes) in table.by_node(&row.label)? {
            *nodes.entry(id).or_default().field(&row.label)? = Some(bytes as f64);
        }
    }
    Some(nodes).filter(|nodes| !nodes.is_empty())
}

fn parse(lines: Lines, counters: &mut Counters, warnings: &mut Vec<Warning>) -> Result<()> {
    let tables = &mut counters.tables;
    let new_table = |title: &str| CounterTable { title: title.into(), columns: Vec::new(), rows: Vec::new() };
    // The block's first column, its nodes, and whether a total follows them.
    let (mut block, mut totalled) = (None, Vec::new());
    for &(line, text) in lines {
        if prompt::command(text).is_some() {
            block = None;
        } else if text.to_lowercase().starts_with("per-node") {
            tables.push(new_table(
                &Vec::from_iter(text.trim_end_matches(':').split_whitespace())
                    .join(" ")
                    .replace(" (in MBs)", ""),
            ));
            totalled.push(Some(false));
            block = None;
        } else if let Some((ids, has_total)) = header(text) {
            let names = ids.iter().map(|id| format!("Node {id}"));
            // A wide table is folded into blocks; a node that comes again starts a new table.
            if tables.last().is_none_or(|table| names.clone().any(|name| table.columns.contains(&name))) {
                // Only the counts since boot have no title and no total. Other titles may have been cut away.
                let is_folded = text.contains("Node ");
                tables.push(new_table(if has_total || is_folded {
                    "Memory"
                } else {
                    "Page allocations since boot"
                }));
                totalled.push((has_total || is_folded).then_some(false));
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
                let is_row = words.len() > 1
                    && is_label(words[0])
                    && words[1..].iter().all(|word| number(word, true).is_some());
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
            if !is_label(&label) {
                continue;
            }
            block = block.filter(|_| !label.eq_ignore_ascii_case("total"));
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
        let of_processes = table.title.to_lowercase().contains("process")
            || table.row("private").is_some()
            || table.rows.iter().any(|row| process(&row.label).is_some());
        let has_gaps = table.rows.iter().any(|row| row.values.contains(&None));
        if totalled == Some(false) || has_gaps || of_processes && table.row("total").is_none() {
            warnings.push(Warning::damage("A table is cut off, so it may lack nodes or rows."));
        } else if of_processes {
            counters.holdings.extend(holdings(table));
        } else {
            counters.memory.extend(node_memory(table));
        }
    }
    tables.retain(|table| !table.rows.is_empty());
    Ok(())
}
