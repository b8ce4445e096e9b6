//! Intel Memory Latency Checker: its two matrices and its loaded latencies, from one run or several.

use super::{check_node_count, pasted};
use crate::Content;
use crate::registry::{Format, Open, Reading};
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result};
use numalab_model::machine::speeds::{Matrix, Speeds};
use numalab_model::machine::topology::{Topology, TopologyNode};
use std::collections::BTreeSet;

pub const FORMAT: Format = Format {
    id: "mlc",
    summary: "the output of Intel MLC",
    sniff: |head| {
        let text = head.whole_text("").unwrap_or_default().to_lowercase();
        let marks = ["memory latency checker", "mlc --latency_matrix", "mlc --bandwidth_matrix"];
        marks.iter().chain(TITLES.iter().map(|(title, _)| title)).any(|mark| {
            text.contains(mark) && text.lines().any(|line| line.contains(mark) && !line.starts_with('#'))
        })
    },
    open: Open::AtOnce(|_, head| read(head.whole_text("the output of Intel MLC")?)),
};

#[derive(Clone, Copy, PartialEq)]
enum Section {
    Latencies,
    Bandwidths,
    Loaded,
    Other,
}

const TITLES: [(&str, Section); 3] = [
    ("measuring idle latencies", Section::Latencies),
    ("measuring memory bandwidths between nodes", Section::Bandwidths),
    ("measuring loaded latencies", Section::Loaded),
];
/// Another socket's memory is at least a third slower.
const FLAT: f64 = 1.05;
const NUMA_IS_OFF: &str = "Every socket is equally far from all memory, and the rows are sockets: NUMA looks switched off (node interleaving), so placement cannot help.";
const HINT: &str = "Run MLC without options, and keep all that it prints: sudo ./mlc > mlc.txt";

fn read(text: &str) -> Result<Reading> {
    let (speeds, mut warnings) = speeds(text)?;
    let pairs = || speeds.latencies_ns.keys().chain(speeds.bandwidths_mbps.keys());
    let hosts: BTreeSet<u32> = pairs().map(|&(from, _)| from).collect();
    let ids: BTreeSet<u32> = pairs().flat_map(|&(from, home)| [from, home]).collect();
    check_node_count(ids.len())?;
    let lacking = [
        (speeds.latencies_ns.is_empty(), "idle latencies (--latency_matrix)"),
        (speeds.bandwidths_mbps.is_empty(), "bandwidths (--bandwidth_matrix)"),
        (speeds.loaded.is_empty(), "loaded latencies (--loaded_latency)"),
    ];
    if ids.is_empty() {
        let problem = Problem::new(
            "This is the output of Intel MLC, but it has neither the latency matrix nor the bandwidth matrix.",
        );
        return Ok((Content::Unusable(problem.hint(HINT), None), warnings));
    }
    let lacking: Vec<&str> = lacking.iter().filter(|(lacks, _)| *lacks).map(|(_, table)| *table).collect();
    if !lacking.is_empty() {
        warnings.push(Warning::note(format!("MLC's output has no {}.", lacking.join(" and no "))));
    }
    // MLC measures only from nodes with CPUs.
    let node =
        |&id: &u32| TopologyNode { cpus: (!hosts.contains(&id)).then(Vec::new), ..TopologyNode::unknown(id) };
    if let Some(latency_ns) = latency_without_numa(text, &speeds) {
        warnings.push(Warning::note(NUMA_IS_OFF));
        let topology = Topology::new(vec![TopologyNode::unknown(0)], None).with_cpu([], hosts.len());
        // A row has the cores of one socket, which say little of what all of them get.
        let speeds =
            Speeds { latencies_ns: [((0, 0), latency_ns)].into(), bandwidths_mbps: Matrix::new(), ..speeds };
        return Ok((Content::Measured(topology, speeds), warnings));
    }
    Ok((Content::Measured(Topology::new(ids.iter().map(node).collect(), None), speeds), warnings))
}

/// MLC labels its rows as sockets where Linux shows one node, and old versions always do. So the figures must be alike too.
fn latency_without_numa(text: &str, speeds: &Speeds) -> Option<f64> {
    let has_nodes = pasted::lines(text).iter().any(|(_, line)| line.trim_start().starts_with("numa node"));
    let all = || speeds.latencies_ns.values().copied();
    let is_flat = all().count() >= 4 && all().reduce(f64::max)? <= FLAT * all().reduce(f64::min)?;
    all().next().filter(|_| is_flat && !has_nodes)
}

/// Of each table, the first for reads alone.
fn speeds(text: &str) -> Result<(Speeds, Vec<Warning>)> {
    let (mut speeds, mut warnings) = (Speeds::default(), Vec::new());
    let (mut section, mut columns) = (Section::Other, Vec::new());
    let lines = pasted::lines(text);
    let last_line = lines.iter().rfind(|(_, line)| !line.trim().is_empty()).map(|(number, _)| *number);
    speeds.read_over_mixed_peak = read_over_mixed_peak(&lines);
    for (number, line) in lines {
        let words: Vec<&str> = line.split_whitespace().collect();
        let line = words.join(" ");
        let figures = words.split_first().filter(|(first, _)| first.parse::<u32>().is_ok());
        if line.contains("measuring ") {
            let title = TITLES.iter().find(|(title, _)| line.contains(title));
            let is_new = |section: &Section| match section {
                Section::Latencies => speeds.latencies_ns.is_empty(),
                Section::Bandwidths => speeds.bandwidths_mbps.is_empty(),
                _ => speeds.loaded.is_empty(),
            };
            (section, columns) =
                (title.map(|(_, section)| *section).filter(is_new).unwrap_or(Section::Other), Vec::new());
        } else if section == Section::Other {
        } else if line.starts_with("using") && line.contains("traffic") && !line.contains("read-only") {
            warnings.push(Warning::note(format!(
                "The table after line {number} is left out, since its traffic has writes."
            )));
            section = Section::Other;
        } else if let Some(ids) = line.strip_prefix("numa node ").or(line.strip_prefix("socket ")) {
            columns = ids.split(' ').map_while(|id| id.parse::<u32>().ok()).collect();
            check_node_count(columns.len())?;
        } else if let Some((first, rest)) = figures {
            let width = if section == Section::Loaded { 2 } else { columns.len() };
            match (row(rest, width), section) {
                (Some(row), Section::Loaded) => speeds.loaded.extend(row[1].zip(row[0])),
                (Some(row), Section::Latencies) => add_row(&mut speeds.latencies_ns, first, &columns, &row),
                (Some(row), _) => add_row(&mut speeds.bandwidths_mbps, first, &columns, &row),
                (None, _) if Some(number) == last_line => warnings.push(crate::lines::cut_off(number)),
                (None, _) => {
                    return Err(Problem::at_line(
                        number,
                        format!("expected {width} figures above 0 after `{first}`"),
                    ));
                }
            }
        } else if !words.is_empty()
            && (!columns.is_empty() || section == Section::Loaded && !speeds.loaded.is_empty())
        {
            section = Section::Other;
        }
    }
    Ok((speeds, warnings))
}

/// From the first table of peaks.
fn read_over_mixed_peak(lines: &[(u32, String)]) -> Option<f64> {
    let peak = |label: &str| {
        let rest = lines.iter().find_map(|(_, line)| line.split_once(label))?.1;
        row(&Vec::from_iter(rest.split_once(':')?.1.split_whitespace()), 1)?[0]
    };
    Some(peak("all reads")? / peak("1:1 reads-writes")?)
}

/// MLC prints a dash where it cannot measure, and always a fraction, so a figure without one is cut short.
fn row(words: &[&str], width: usize) -> Option<Vec<Option<f64>>> {
    let figure = |word: &&str| match word.replace(',', ".") {
        word if word == "-" => Some(None),
        word if !word.contains('.') => None,
        word => word.parse().ok().filter(|figure| (0.01..1e9).contains(figure)).map(Some),
    };
    words.iter().map(figure).collect::<Option<Vec<_>>>().filter(|row| row.len() == width && width > 0)
}

fn add_row(matrix: &mut Matrix, from: &str, columns: &[u32], row: &[Option<f64>]) {
    let cells =
        columns.iter().zip(row).filter_map(|(&home, &figure)| Some(((from.parse().ok()?, home), figure?)));
    matrix.extend(cells);
}
