//! `numastat`: allocations since boot, the nodes' memory (`-m`), or that of processes (`-p`).

use super::{Lines, cut_short, id_after, number, read};
use crate::counter_log::{CounterRow, CounterTable, Counters};
use crate::prompt;
use crate::registry::{Format, Open};
use crate::snapshot::{ByNode, Holding, NodeMemory};
use itertools::Itertools;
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
    open: Open::AtOnce(|file, _| {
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
        && header(&line.split_whitespace().join(" ")).is_some_and(|(ids, has_total)| {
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
        let ((pid, name), bytes) = (named.unzip(), table.by_node(&row.label).unwrap_or_default());
        Holding { pid, name: name.flatten(), bytes, ..Holding::default() }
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

/// A table while it is read. A wide one is folded into blocks of columns.
struct Draft {
    table: CounterTable,
    /// All tables are in MiB, but for the counts since boot.
    in_mib: bool,
    /// Whether a total follows the nodes of the latest block.
    has_total: bool,
    /// The first column of the block whose rows come next.
    open_block: Option<usize>,
}

impl Draft {
    fn new(title: &str, in_mib: bool) -> Self {
        let table = CounterTable { title: title.into(), columns: Vec::new(), rows: Vec::new() };
        Self { table, in_mib, has_total: false, open_block: None }
    }

    /// Passes over a line that is no row of the open block.
    fn add_row(&mut self, line: u32, text: &str, warnings: &mut Vec<Warning>) {
        let Some(first) = self.open_block else { return };
        let (words, nodes) = (Vec::from_iter(text.split_whitespace()), self.table.columns.len() - first);
        let figures =
            |words: &[&str]| words.iter().map(|word| number(word, true)).collect::<Option<Vec<f64>>>();
        let Some(split @ 1..) = words.len().checked_sub(nodes + usize::from(self.has_total)) else {
            let is_row = words.len() > 1 && is_label(words[0]) && figures(&words[1..]).is_some();
            return warnings.extend(is_row.then(|| cut_short(line)));
        };
        let (label, rows) = (words[..split].join(" "), &mut self.table.rows);
        let Some(values) = figures(&words[split..]).filter(|_| is_label(&label)) else { return };
        self.open_block.take_if(|_| label.eq_ignore_ascii_case("total"));
        let (unit, scale) = if self.in_mib { ("bytes", MIB) } else { ("", 1.0) };
        let at = rows.iter().position(|row| row.label == label).unwrap_or_else(|| {
            rows.push(CounterRow { label, unit: unit.into(), values: Vec::new() });
            rows.len() - 1
        });
        rows[at].values.resize(first, None);
        rows[at].values.extend(values[..nodes].iter().map(|value| Some(value * scale)));
    }

    fn finish(self, counters: &mut Counters, warnings: &mut Vec<Warning>) {
        let mut table = self.table;
        table.rows.iter_mut().for_each(|row| row.values.resize(table.columns.len(), None));
        let of_processes = table.title.to_lowercase().contains("process")
            || table.row("private").is_some()
            || table.rows.iter().any(|row| process(&row.label).is_some());
        let has_gaps = table.rows.iter().any(|row| row.values.contains(&None));
        if self.in_mib && !self.has_total || has_gaps || of_processes && table.row("total").is_none() {
            warnings.push(Warning::damage("A table is cut off, so it may lack nodes or rows."));
        } else if of_processes {
            counters.holdings.extend(holdings(&table));
        } else {
            counters.memory.extend(node_memory(&table));
        }
        counters.tables.extend(Some(table).filter(|table| !table.rows.is_empty()));
    }
}

fn parse(lines: Lines, counters: &mut Counters, warnings: &mut Vec<Warning>) -> Result<()> {
    let mut drafts: Vec<Draft> = Vec::new();
    for &(line, text) in lines {
        if prompt::command(text).is_some() {
            drafts.last_mut().into_iter().for_each(|draft| draft.open_block = None);
        } else if text.to_lowercase().starts_with("per-node") {
            let title = text.trim_end_matches(':').split_whitespace().join(" ");
            drafts.push(Draft::new(&title.replace(" (in MBs)", ""), true));
        } else if let Some((ids, has_total)) = header(text) {
            let names = Vec::from_iter(ids.iter().map(|id| format!("Node {id}")));
            // A node that comes again starts a new table.
            let same = drafts.pop_if(|last| names.iter().all(|name| !last.table.columns.contains(name)));
            // Only the counts since boot have no title and no total. Other titles may have been cut away.
            let mut draft = same.unwrap_or_else(|| match has_total || text.contains("Node ") {
                true => Draft::new("Memory", true),
                false => Draft::new("Page allocations since boot", false),
            });
            (draft.open_block, draft.has_total) = (Some(draft.table.columns.len()), has_total);
            draft.table.columns.extend(names);
            drafts.push(draft);
        } else if let Some(draft) = drafts.last_mut() {
            draft.add_row(line, text, warnings);
        }
        let is_too_large = |Draft { table, .. }: &Draft| {
            table.rows.len() > limits::COUNTERS || table.columns.len() > limits::READ_NODES
        };
        if drafts.len() > limits::COUNTERS / 16 || drafts.last().is_some_and(is_too_large) {
            return Err(Problem::at_line(line, "there are too many tables, rows or nodes")
                .hint("Open one snapshot at a time."));
        }
    }
    drafts.into_iter().for_each(|draft| draft.finish(counters, warnings));
    Ok(())
}
