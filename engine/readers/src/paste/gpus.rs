//! `nvidia-smi topo -m`: a matrix of the paths between GPUs and network cards, and each GPU's CPUs and node.
//! `rocm-smi --showtoponuma` gives only the nodes.

use super::join::Facts;
use super::split::{Part, plain};
use crate::prompt::unquoted;
use numalab_base::{Problem, Result};
use numalab_model::machine::cpu_list;
use numalab_model::machine::device::{Device, DeviceKind, MOST_DEVICES};
use std::collections::BTreeMap;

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

/// `columns` counts those after the paths.
fn row(line: &str, columns: usize) -> Option<Row> {
    let mut words =
        unquoted(line).split(|c: char| c.is_whitespace() || c == '|').filter(|word| !word.is_empty());
    let name = words.next()?.to_owned();
    let words = Vec::from_iter(words.map(str::to_ascii_lowercase));
    let (paths, rest) = words.split_at(words.iter().take_while(|word| is_path(word)).count());
    // In a container with none of a GPU's CPUs, their cell is empty. A row that is cut short starts with a range.
    let is_node = |word: &String| word.parse::<u32>().is_ok();
    let skipped = usize::from(rest.len() < columns && rest.first().is_some_and(is_node));
    let list =
        |at: usize| cpu_list::parse(rest.get(at.checked_sub(skipped)?)?).ok().filter(|ids| !ids.is_empty());
    let is_row = paths.iter().any(|path| path == "x");
    is_row.then(|| Row { name, paths: paths.into(), cpus: list(0), nodes: list(1).unwrap_or_default() })
}

pub fn read(part: &Part, facts: &mut Facts) -> Result<()> {
    let mut rows: Vec<Row> = Vec::new();
    let heading = part.lines.iter().map(|line| plain(line)).find(|line| is_heading(line)).unwrap_or_default();
    let columns =
        ["cpu affinity", "numa affinity", "gpu numa id"].iter().filter(|own| heading.contains(*own)).count();
    for row in part.lines.iter().filter_map(|line| row(line, columns)).take(MOST_DEVICES) {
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
        // A card has no columns of its own. It shares the node of the GPUs that it reaches without leaving it.
        let is_near = |(path, other): &(&String, &Row)| {
            WITHIN_NODE.contains(&path.as_str()) && (other.cpus.is_some() || !other.nodes.is_empty())
        };
        let near = Vec::from_iter(row.paths.iter().zip(&rows).filter(is_near).map(|(_, gpu)| gpu));
        let place = |gpu: &Row| node_of(gpu).ok_or(gpu.cpus.clone());
        let agreed = near.first().filter(|first| near.iter().all(|other| place(other) == place(first)));
        let like = if is_gpu { Some(row) } else { agreed.copied() };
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

pub const ROCM_NODE: &str = "(topology) numa node:";

/// `GPU[0] : (Topology) Numa Node: 1`, which is -1 where it is unknown.
pub fn read_rocm(part: &Part, facts: &mut Facts) -> Result<()> {
    let gpu = |line: String| {
        let index: u32 = line.split_once("gpu[")?.1.split_once(']')?.0.parse().ok()?;
        Some((index, line.split_once(ROCM_NODE)?.1.trim().parse().ok()))
    };
    let nodes = BTreeMap::from_iter(part.lines.iter().map(|line| plain(line)).filter_map(gpu));
    let device = |(index, node)| {
        (Device { name: format!("GPU{index}"), kind: DeviceKind::Gpu, node, address: None }, None)
    };
    facts.gpus = nodes.into_iter().take(MOST_DEVICES).map(device).collect();
    Ok(())
}
