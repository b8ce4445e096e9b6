//! `/proc/PID/numa_maps`: each mapping's policy, and its pages on each node.

use super::{Lines, id_after, read};
use crate::counter_log::{CounterRow, CounterTable, Counters};
use crate::registry::{Format, Open};
use numalab_base::warning::Warning;
use numalab_base::{Order, Problem, Result, limits};
use std::collections::BTreeMap;

pub const FORMAT: Format = Format {
    id: "numa-maps",
    summary: "",
    sniff: |head| {
        let is_mapping = |line: &str| {
            line.split_whitespace().any(|word| pages_on_node(word).is_some())
                && ["anon=", "mapped=", "dirty="].iter().any(|key| line.to_lowercase().contains(key))
        };
        head.text.lines().take(50).any(is_mapping)
    },
    open: Open::Reader(|file, _, _| {
        read(file, "a process's `numa_maps`, which counts the pages of each mapping by node", parse)
    }),
};

const ROWS: usize = 20;

type ByNode = BTreeMap<u32, f64>;

fn pages_on_node(word: &str) -> Option<(u32, f64)> {
    let (id, rest) = id_after(word, &["n"])?;
    Some((id, rest.strip_prefix('=')?.parse::<u64>().ok()? as f64))
}

fn value<'a>(words: &[&'a str], key: &str) -> Option<&'a str> {
    words.iter().find_map(|word| {
        word.split_once('=').filter(|(own, _)| own.eq_ignore_ascii_case(key)).map(|(_, value)| value)
    })
}

/// A mapping that has pages.
pub struct MapsLine {
    pub name: String,
    pub start: u64,
    pub policy: String,
    pub is_hugetlb: bool,
    /// A file or a shared segment, which other processes may map too.
    pub is_file: bool,
    page_kib: Option<u32>,
    pages: ByNode,
}

impl MapsLine {
    pub fn parse(text: &str) -> Option<Self> {
        let words: Vec<&str> = text.split_whitespace().collect();
        let pages: ByNode = words.iter().filter_map(|word| pages_on_node(word)).collect();
        if pages.is_empty() || words.len() < 3 {
            return None;
        }
        let is_kind = |word: &&&str| ["heap", "stack"].contains(&word.to_lowercase().as_str());
        let file = value(&words, "file").map(|path| path.replace("\\040", " ").replace("\\075", "="));
        Some(Self {
            is_file: file.is_some(),
            name: file
                .or(words.iter().find(is_kind).map(|kind| kind.to_string()))
                .unwrap_or("anonymous".into()),
            start: u64::from_str_radix(words[0], 16).ok()?,
            policy: Self::policy_in(text)?,
            is_hugetlb: words.contains(&"huge"),
            page_kib: value(&words, "kernelpagesize_kB").and_then(|kib| kib.parse().ok()),
            pages,
        })
    }

    /// A policy may have a space in it, and an `=`, as in `prefer (many):0` and `bind=balancing:0`.
    pub fn policy_in(text: &str) -> Option<String> {
        let mut words = text.split_whitespace().skip(1);
        let first = words.next()?;
        let second = words.next().filter(|second| second.starts_with('(') || first == "weighted");
        Some(second.map_or(first.into(), |second| format!("{first} {second}")))
    }

    /// By node id.
    pub fn bytes(&self) -> BTreeMap<u32, f64> {
        let kib = self.page_kib.unwrap_or(if self.is_hugetlb { 2048 } else { 4 });
        self.pages.iter().map(|(&id, pages)| (id, pages * f64::from(kib) * 1024.0)).collect()
    }
}

fn add(sum: &mut ByNode, more: &ByNode) {
    more.iter().for_each(|(id, bytes)| *sum.entry(*id).or_default() += bytes);
}

fn parse(lines: Lines, counters: &mut Counters, warnings: &mut Vec<Warning>) -> Result<()> {
    let (mut mappings, mut total, mut is_assumed) = (Vec::new(), ByNode::new(), false);
    for &(line, text) in lines {
        let Some(mapping) = MapsLine::parse(text) else { continue };
        let stated = mapping.page_kib;
        // A line that is cut off lacks its page size, or has a part of it.
        if stated.is_some_and(|kib| !kib.is_power_of_two() || kib < 4)
            || stated.is_none() && !is_assumed && !mappings.is_empty()
        {
            warnings.push(Warning::damage(format!("Line {line} is cut short, and is left out.")));
            continue;
        }
        is_assumed |= stated.is_none();
        let bytes = mapping.bytes();
        add(&mut total, &bytes);
        if total.len() > limits::READ_NODES {
            return Err(Problem::at_line(line, format!("there are more than {} nodes", limits::READ_NODES)));
        }
        let label = format!("{} at {:08x} ({})", mapping.name, mapping.start, mapping.policy);
        mappings.push((bytes.values().sum::<f64>(), label, bytes));
    }
    warnings.truncate(ROWS);
    warnings.extend(is_assumed.then(|| {
        "It gives no page sizes, so they are taken to be 4 KiB, or 2 MiB where a line says `huge`.".into()
    }));
    mappings.order_by(|a, b| b.0.total_cmp(&a.0));
    let mut rest = ByNode::new();
    mappings.iter().skip(ROWS).for_each(|(.., bytes)| add(&mut rest, bytes));
    let row = |label: String, bytes: &ByNode| CounterRow {
        label,
        unit: "bytes".into(),
        values: total.keys().map(|id| Some(bytes.get(id).copied().unwrap_or(0.0))).collect(),
    };
    let mut rows = vec![row("Total".into(), &total)];
    rows.extend(mappings.iter().take(ROWS).map(|(_, label, bytes)| row(label.clone(), bytes)));
    rows.extend(
        (mappings.len() > ROWS).then(|| row(format!("{} smaller mappings", mappings.len() - ROWS), &rest)),
    );
    if !mappings.is_empty() {
        let columns = total.keys().map(|id| format!("Node {id}")).collect();
        counters.tables.push(CounterTable { title: "Memory by mapping".into(), columns, rows });
        counters.residents.push((None, total.values().sum()));
    }
    Ok(())
}
