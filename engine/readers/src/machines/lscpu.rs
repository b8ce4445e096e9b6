//! `lscpu` in any language, with `-J`, or as the tables of `-p` and `-e`. It gives CPUs, and no sizes or distances.

use super::{pasted, sorted};
use crate::Content;
use crate::registry::{Format, Head, Open, Reading};
use itertools::Itertools;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result, limits};
use numalab_model::machine::cpu_list;
use numalab_model::machine::topology::TopologyNode;
use serde_json::Value;
use std::collections::BTreeMap;

pub const FORMAT: Format = Format {
    id: "lscpu",
    summary: "the output of `lscpu`",
    sniff,
    open: Open::AtOnce(|_, head| read(head.whole_text("the output of `lscpu`")?)),
};

/// In bytes after the word NUMA. A longer one is prose that happens to name a node and a CPU.
const LONGEST_LABEL: usize = 64;
const MOST_NAMES: usize = 4;
/// `Socket(s)` in German, Japanese, Chinese and Russian.
const SOCKETS: [&str; 4] = ["sockel", "ソケット数", "座", "сокетов"];
const BETTER: &str = "`numactl -H` gives the nodes with their sizes and distances.";

fn sniff(head: &Head) -> bool {
    let Ok(text) = head.whole_text("") else { return false };
    let text = text.to_lowercase();
    let is_summary = text.contains("cpu(s):") && text.contains("architecture:");
    // A trace may describe its machine in comments.
    let stated = || text.lines().filter(|line| !line.starts_with('#')).join("\n");
    is_summary
        || text.contains("numa") && nodes(&lines(&stated())).iter().any(|node| node.cpus.is_some())
        || text.contains("node") && !table(&lines(&text), "node").is_empty()
}

fn read(text: &str) -> Result<Reading> {
    let lines = lines(text);
    let mut nodes = nodes(&lines);
    let online = lines.iter().find_map(|line| value_after(line, |label| label.contains("on-line cpu")));
    let online = online.and_then(|(_, list)| cpu_list::parse(list).ok()).map(|cpus| cpus.len());
    let listed: usize = nodes.iter().flat_map(|node| &node.cpus).map(Vec::len).sum();
    let (found, announced) =
        (nodes.len(), count(&lines, |label| label.contains("numa") && node_id(label).is_none()));
    let Some(last) = nodes.last_mut() else {
        let problem = Problem::new("This output of `lscpu` lists no NUMA nodes.").hint(BETTER);
        return Ok((Content::Unusable(problem, None), Vec::new()));
    };
    // A list that is cut within a number still looks whole.
    if online.is_some_and(|online| listed < online) && announced.is_none_or(|announced| announced == found) {
        last.cpus = None;
    }
    let mut warnings =
        vec![Warning::note(format!("`lscpu` does not give memory sizes or distances. {BETTER}"))];
    let cut = nodes.iter().filter(|node| node.cpus.is_none());
    warnings.extend(cut.map(|node| {
        Warning::damage(format!("The list of CPUs is cut short or damaged for node {}.", node.id))
    }));
    if let Some(announced) = announced.filter(|&announced| announced != found) {
        warnings.push(Warning::note(format!(
            "The output says that there are {announced} nodes, but lists {found}. The listed nodes are used."
        )));
    }
    let (names, sockets) = names_and_sockets(text);
    Ok((Content::Machine(sorted(nodes, None)?.with_cpu(names.iter().map(String::as_str), sockets)), warnings))
}

fn count(lines: &[String], is_label: fn(&str) -> bool) -> Option<usize> {
    lines.iter().find_map(|line| value_after(line, is_label)?.1.trim().parse().ok())
}

/// What the CPU may be called, and how many there are. That is 0 if it is unknown.
pub fn names_and_sockets(text: &str) -> (Vec<String>, usize) {
    let lines = lines(text);
    let sockets =
        count(&lines, |label| label.trim_end().ends_with("socket(s)") || SOCKETS.contains(&label.trim()));
    let names = cpu_names(text, &lines).into_iter().map(Into::into).collect();
    (names, sockets.unwrap_or_else(|| table(&lines, "socket").len()))
}

/// For a line in lower case, among other tools' lines.
pub fn is_about_nodes(line: &str) -> bool {
    line.starts_with("numa node(s):")
        || line.contains("numa") && nodes(&[line.replace('：', ":")]).iter().any(|node| node.cpus.is_some())
}

/// On Arm the model name is the core's, and the BIOS's names the chip. In other languages the brand shows the line.
fn cpu_names<'a>(text: &'a str, lines: &'a [String]) -> Vec<&'a str> {
    let labelled = lines.iter().filter_map(|line| value_after(line, |label| label.contains("model name")));
    let branded = lines.iter().filter_map(|line| line.rsplit_once(':'));
    let branded = branded.filter(|(_, value)| value.contains("xeon") || value.contains("epyc"));
    let lower = text.to_ascii_lowercase();
    let as_written = |name: &'a str| {
        let start = lower.find(name)?;
        let end = start + name.len();
        text.get(start..end + usize::from(lower[end..].starts_with('+')))
    };
    labelled
        .chain(branded)
        .take(MOST_NAMES)
        .map(|(_, name)| as_written(name.trim()).unwrap_or(name))
        .collect()
}

/// With lists that the terminal has wrapped joined again.
fn lines(text: &str) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    if let Ok(json) = serde_json::from_str::<Value>(text) {
        add_fields(&json["lscpu"], &mut lines);
        return lines;
    }
    for (_, line) in pasted::lines(text) {
        let rest = line.trim();
        let continues = line.starts_with(' ') && rest.chars().all(|c| c.is_ascii_digit() || ",-".contains(c));
        match lines.last_mut() {
            Some(last) if continues && last.contains(':') => last.push_str(rest),
            _ => lines.push(line.trim_end().replace('：', ":")),
        }
    }
    lines
}

fn add_fields(fields: &Value, lines: &mut Vec<String>) {
    for field in fields.as_array().into_iter().flatten() {
        let text = |key: &str| field[key].as_str().unwrap_or_default().to_lowercase();
        lines.push(text("field") + &text("data"));
        add_fields(&field["children"], lines);
    }
}

/// The label and its value. A log's prefix may have colons of its own.
fn value_after(line: &str, is_label: fn(&str) -> bool) -> Option<(&str, &str)> {
    let mut pairs = std::iter::successors(line.split_once(':'), |(_, rest)| rest.split_once(':'));
    pairs.find(|(label, _)| is_label(label))
}

/// Translations keep the word NUMA, and put the number after it.
fn node_id(label: &str) -> Option<u32> {
    let rest = label.split_once("numa")?.1;
    let mut numbers = Some(rest)
        .filter(|rest| rest.trim_end().len() <= LONGEST_LABEL)?
        .split(|c: char| !c.is_ascii_digit());
    numbers.find(|number| !number.is_empty())?.parse().ok()
}

fn nodes(lines: &[String]) -> Vec<TopologyNode> {
    let is_node = |label: &str| {
        node_id(label).is_some() && ["cpu", "proc", "цп"].iter().any(|word| label.contains(word))
    };
    let has_masks = lines.iter().any(|line| line.contains("cpu(s) mask"));
    let mut nodes = BTreeMap::new();
    for (label, list) in lines.iter().filter_map(|line| value_after(line, is_node)) {
        let Some(id) = node_id(label) else { continue };
        // Of two listings, the first counts.
        nodes.entry(id).or_insert_with(|| {
            if has_masks { cpu_list::parse_long_mask(list) } else { cpu_list::parse(list) }.ok()
        });
    }
    if nodes.is_empty() {
        nodes = table(lines, "node").into_iter().map(|(id, cpus)| (id, Some(cpus))).collect();
    }
    nodes.into_iter().map(|(id, cpus)| TopologyNode { cpus, ..TopologyNode::unknown(id) }).collect()
}

/// The CPUs by their number in another column.
fn table(lines: &[String], column: &str) -> BTreeMap<u32, Vec<u32>> {
    let cells = |line: &'_ String| -> Vec<String> {
        match line.contains(',') {
            true => line.split(',').map(|cell| cell.trim().into()).collect(),
            false => line.split_whitespace().map(Into::into).collect(),
        }
    };
    let mut rows = lines.iter().map(cells).filter(|row| !row.is_empty());
    let header = rows.find_map(|names| {
        let place = |name: &str| names.iter().position(|cell| cell == name);
        place("cpu")
            .zip(place(column))
            .filter(|_| names.len() == 2 || place("socket").or(place("core")).is_some())
    });
    let mut nodes = BTreeMap::<u32, Vec<u32>>::new();
    let Some((cpu, node)) = header else { return nodes };
    let number = |row: &[String], place: usize| row.get(place)?.parse::<u32>().ok();
    let mut rows = rows
        .map_while(|row| Some((number(&row, cpu)?, number(&row, node))))
        .take(limits::CPUS)
        .collect::<Vec<_>>();
    rows.sort_unstable();
    rows.dedup_by_key(|(cpu, _)| *cpu);
    // An offline CPU has no node.
    for (cpu, node) in rows.into_iter().filter_map(|(cpu, node)| Some((cpu, node?))) {
        nodes.entry(node).or_default().push(cpu);
    }
    nodes
}
