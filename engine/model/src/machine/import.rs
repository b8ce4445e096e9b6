//! Makes a machine that can be simulated from what one file says of a host, and from what earlier files said.

use super::calibrate::calibrate;
use super::cpus::Cpu;
use super::origin::Origin;
use super::spec::{GIB, MachineSpec, NodeSpec};
use super::speeds::Speeds;
use super::topology::{Topology, TopologyNode};
use super::{cpu_list, infer};
use numalab_base::{Problem, Result};
use serde_json::json;

/// The origin of each is `Assumed` if no file gave the nodes' CPUs, or their sizes.
pub const CPUS_KEY: &str = "nodes.cpus";
pub const SIZES_KEY: &str = "nodes.memory_gib";
const ASSUMED_CPUS: u32 = 16;
const ASSUMED_GIB: u64 = 64;

/// Where a machine's CPU numbers come from.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cpus {
    Given,
    Earlier,
    Assumed,
}

pub struct Imported {
    pub spec: MachineSpec,
    pub cpus: Cpus,
    /// What was assumed, kept or fitted.
    pub notes: Vec<String>,
}

impl MachineSpec {
    /// A host's own layout, with typical speeds, since no topology reports any.
    pub fn from_topology(name: &str, topology: &Topology) -> Result<Self> {
        if topology.nodes.len() > numalab_base::limits::SIMULATED_NODES {
            let (count, limit) = (topology.nodes.len(), numalab_base::limits::SIMULATED_NODES);
            return Err(Problem::new(format!(
                "the machine has {count} nodes; at most {limit} can be simulated"
            )));
        }
        let nodes = topology.nodes.iter().map(|node| match (&node.cpus, node.memory_bytes) {
            (Some(cpus), Some(bytes)) => Ok(NodeSpec {
                id: node.id,
                cpus: cpu_list::format(cpus),
                memory_gib: bytes as f64 / GIB,
                ..NodeSpec::default()
            }),
            (cpus, _) => {
                let lacking = if cpus.is_none() { "CPU list" } else { "memory size" };
                Err(Problem::new(format!("the {lacking} of node {} is missing or cut short", node.id))
                    .hint("A simulation needs the whole output of `numactl -H`."))
            }
        });
        let mut nodes: Vec<NodeSpec> = nodes.collect::<Result<_>>()?;
        let is_host = Vec::from_iter(nodes.iter().map(|node| !node.cpus.is_empty()));
        let by_distance = topology.distances.as_ref().map(|rows| infer::sockets_apart(&is_host, rows));
        if let Some(sockets) = topology.sockets.filter(|&counted| by_distance < Some(counted as usize)) {
            let hosts = Vec::from_iter(nodes.iter_mut().filter(|node| !node.cpus.is_empty()));
            let one_each =
                (by_distance.is_some() && hosts.len() == sockets as usize).then(|| (0..sockets).collect());
            let dealt = infer::dealt_out(hosts.len(), sockets as usize).or(one_each).into_iter().flatten();
            hosts.into_iter().zip(dealt).for_each(|(node, socket)| node.socket = Some(socket));
        }
        Self::from_json(json!({
            "name": name,
            "summary": "A host's own nodes, with typical latencies and bandwidths.",
            "cpu": topology.cpu.as_ref().filter(|name| Cpu::named(name).is_some()),
            "nodes": nodes,
            "distances": topology.distances,
            "devices": topology.devices,
        }))
    }
}

/// `earlier` fills the gaps if it may be the same host.
pub fn import(
    name: &str,
    topology: &Topology,
    speeds: Option<&Speeds>,
    earlier: Option<&MachineSpec>,
) -> Result<Imported> {
    let ids = || topology.nodes.iter().map(|node| node.id);
    let has_ids = |earlier: &&MachineSpec| earlier.nodes.iter().map(|node| node.id).eq(ids());
    let other = earlier.filter(|earlier| !has_ids(earlier));
    let mut notes =
        Vec::from_iter(other.map(|other| format!("{name} replaces {}, which has other nodes.", other.name)));
    let (earlier, mut whole) = (earlier.filter(has_ids), topology.clone());
    let mut cpus =
        if topology.nodes.iter().all(|node| node.cpus.is_some()) { Cpus::Given } else { Cpus::Assumed };
    let shape = earlier
        .filter(|earlier| topology.nodes.iter().zip(&earlier.nodes).all(|(new, old)| agrees(new, old)));
    if let Some(earlier) = shape {
        fill_from(earlier, &mut whole);
        cpus = if cpus == Cpus::Given { cpus } else { Cpus::Earlier };
        notes.extend(
            (whole != *topology)
                .then(|| format!("What this file does not tell is taken from {}.", earlier.name)),
        );
    }
    let lacks = |key: &str, is_missing: fn(&TopologyNode) -> bool| {
        topology.nodes.iter().any(is_missing)
            && shape.is_none_or(|earlier| earlier.origin(key) == Origin::Assumed)
    };
    let gaps = [
        (CPUS_KEY, lacks(CPUS_KEY, |node| node.cpus.is_none())),
        (SIZES_KEY, lacks(SIZES_KEY, |node| node.memory_bytes.is_none())),
    ];
    let assumptions = assume_rest(&mut whole);
    let mut spec = MachineSpec::from_topology(name, &whole)?;
    for (node, listed) in spec.nodes.iter_mut().zip(&whole.nodes) {
        node.free_gib = listed.free_bytes.map(|bytes| bytes as f64 / GIB);
    }
    if let Some(earlier) = earlier.filter(|earlier| earlier.latencies_ns.is_some()) {
        spec = with_speeds_of(earlier, spec)?;
        notes.extend(speeds.is_none().then(|| format!("The measured speeds of {} are kept.", earlier.name)));
    }
    if let Some(speeds) = speeds {
        notes.extend(calibrate(&mut spec, speeds)?);
        // Latencies may have shown the sockets, which typical speeds depend on.
        spec = MachineSpec::from_json(spec.to_brief_json())?;
    }
    if speeds.is_some() || spec.latencies_ns.is_some() {
        spec.summary =
            "A host's own nodes, with inferred links, and its own speeds where they were measured.".into();
    }
    for (key, is_assumed) in gaps {
        match is_assumed {
            true => spec.set_origin(key, Origin::Assumed),
            false => drop(spec.origins.remove(key)),
        }
    }
    assumptions.iter().for_each(|assumption| spec.summary += &format!(" {assumption}"));
    notes.extend(assumptions);
    Ok(Imported { spec, cpus, notes })
}

fn agrees(new: &TopologyNode, old: &NodeSpec) -> bool {
    new.cpus.as_ref().is_none_or(|cpus| cpu_list::parse(&old.cpus).is_ok_and(|old| old == *cpus))
}

fn fill_from(earlier: &MachineSpec, topology: &mut Topology) {
    for (node, old) in topology.nodes.iter_mut().zip(&earlier.nodes) {
        node.cpus = node.cpus.take().or_else(|| cpu_list::parse(&old.cpus).ok());
        node.memory_bytes = node.memory_bytes.or(Some((old.memory_gib * GIB) as u64));
        node.free_bytes = node.free_bytes.or(old.free_gib.map(|gib| (gib * GIB) as u64));
    }
    if topology.cpu.as_deref().and_then(Cpu::named).is_none() {
        topology.cpu = earlier.cpu.clone().or(topology.cpu.take());
    }
    let hosts = earlier.nodes.iter().filter(|node| !node.cpus.is_empty());
    let sockets = hosts.filter_map(|node| node.socket).max().map(|last| last.saturating_add(1));
    topology.sockets = topology.sockets.or(sockets);
    if topology.devices.is_empty() {
        topology.devices.clone_from(&earlier.devices);
    }
    topology.distances = topology.distances.take().or_else(|| earlier.distances.clone());
}

fn assume_rest(topology: &mut Topology) -> Vec<String> {
    let mut next_cpu = topology
        .nodes
        .iter()
        .flat_map(|node| node.cpus.iter().flatten())
        .max()
        .map_or(0, |last| last.saturating_add(1));
    let (mut without_cpus, mut without_size) = (Vec::new(), Vec::new());
    for node in &mut topology.nodes {
        node.cpus.get_or_insert_with(|| {
            without_cpus.push(node.id);
            let first = next_cpu;
            next_cpu = first.saturating_add(ASSUMED_CPUS);
            (first..next_cpu).collect()
        });
        node.memory_bytes.get_or_insert_with(|| {
            without_size.push(node.id);
            ASSUMED_GIB << 30
        });
    }
    let gaps = [
        (without_cpus, format!("{ASSUMED_CPUS} CPUs are")),
        (without_size, format!("{ASSUMED_GIB} GiB are")),
    ];
    let gaps = gaps.into_iter().filter(|(ids, _)| !ids.is_empty());
    gaps.map(|(ids, amount)| {
        format!("{amount} assumed for node {}; `numactl -H` would tell.", cpu_list::format(&ids))
    })
    .collect()
}

fn with_speeds_of(earlier: &MachineSpec, mut spec: MachineSpec) -> Result<MachineSpec> {
    for (node, old) in spec.nodes.iter_mut().zip(&earlier.nodes) {
        (node.latency_ns, node.bandwidth_gbps, node.socket) =
            (old.latency_ns, old.bandwidth_gbps, old.socket);
    }
    let (mut json, old) = (spec.to_brief_json(), earlier.to_brief_json());
    for key in ["memory", "links", "cores", "interconnect", "latencies_ns", "origins"] {
        old.get(key).into_iter().for_each(|value| json[key] = value.clone());
    }
    MachineSpec::from_json(json)
}
