//! `nvidia-smi topo -m`: a matrix of the paths between GPUs and network cards, and each GPU's CPUs and node.

use super::join::Facts;
use super::split::{Part, plain};
use crate::prompt::unquoted;
use numalab_base::{Problem, Result};
use numalab_model::machine::cpu_list;
use numalab_model::machine::device::{Device, DeviceKind, MOST_DEVICES};

/// The paths that stay within a node. `SYS` leaves it, and NVLink says nothing of nodes.
const WITHIN_NODE: [&str; 4] = ["pix", "pxb", "phb", "node"];

struct Row {
    name: String,
    paths: Vec<String>,
    cpus: Option<Vec<u32>>,
    nodes: Vec<u32>,
}

pub fn is_heading(line: &str) -> bool {
    line.trim_start_matches(['|', ' ']).starts_with("gpu0 ") && line.contains("cpu affinity")
}

fn is_path(word: &str) -> bool {
    ["x", "sys", "soc"].contains(&word) || WITHIN_NODE.contains(&word) || word.starts_with("nv")
}

fn row(line: &str) -> Option<Row> {
    let mut words =
        unquoted(line).split(|c: char| c.is_whitespace() || c == '|').filter(|word| !word.is_empty());
    let name = words.next()?.to_owned();
    let words = Vec::from_iter(words.map(str::to_ascii_lowercase));
    let (paths, rest) = words.split_at(words.iter().take_while(|word| is_path(word)).count());
    let list = |at: usize| cpu_list::parse(rest.get(at)?).ok().filter(|ids| !ids.is_empty());
    let is_row = paths.iter().any(|path| path == "x");
    is_row.then(|| Row { name, paths: paths.into(), cpus: list(0), nodes: list(1).unwrap_or_default() })
}

pub fn read(part: &Part, facts: &mut Facts) -> Result<()> {
    let mut rows: Vec<Row> = Vec::new();
    for row in part.lines.iter().filter_map(|line| row(line)).take(MOST_DEVICES) {
        rows.extend(rows.iter().all(|earlier| earlier.name != row.name).then_some(row));
    }
    if rows.is_empty() {
        return Err(Problem::new("the table of `nvidia-smi topo -m` has no rows"));
    }
    // A driver that does not know the node lists them all, the same for each GPU. Otherwise the first has the CPUs,
    // and the rest are the GPU's own memory.
    let is_vague = |row: &Row| {
        row.nodes.len() > 1 && rows.iter().all(|other| other.nodes.is_empty() || other.nodes == row.nodes)
    };
    let node_of = |row: &Row| row.nodes.first().copied().filter(|_| !is_vague(row));
    let legend = |name: &str| {
        let label = format!("{}: ", name.to_ascii_lowercase());
        part.lines.iter().find_map(|line| Some(plain(line).strip_prefix(&label)?.to_owned()))
    };
    facts.gpus.clear();
    for row in &rows {
        let is_gpu = row.name.to_ascii_lowercase().starts_with("gpu");
        // A card has no columns of its own. It shares the node of any GPU that it reaches without leaving it.
        let is_near =
            |(path, other): &(&String, &Row)| WITHIN_NODE.contains(&path.as_str()) && other.cpus.is_some();
        let like =
            if is_gpu { Some(row) } else { row.paths.iter().zip(&rows).find(is_near).map(|(_, gpu)| gpu) };
        let device = Device {
            name: legend(&row.name).unwrap_or(row.name.clone()),
            kind: if is_gpu { DeviceKind::Gpu } else { DeviceKind::Network },
            node: like.and_then(node_of),
            address: None,
        };
        facts.gpus.push((device, like.filter(|like| !is_vague(like)).and_then(|like| like.cpus.clone())));
    }
    Ok(())
}
