//! A machine as replies describe it.

use crate::machine::device::Device;
use crate::machine::figures::{Origins, SpeedFigure};
use crate::machine::origin::Origin;
use crate::machine::{Machine, cpu_list};

use serde::Serialize;

/// A field called `node` in any view is an index into [`MachineView::nodes`].
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct MachineView {
    pub name: String,
    pub clock_ghz: f64,
    pub nodes: Vec<NodeView>,
    /// Directed; each has its reverse in the list.
    pub links: Vec<LinkView>,
    pub links_inferred: bool,
    pub distances: Vec<Vec<u32>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub cpu: Option<String>,
    /// The speeds that belong to no single node or link.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub constants: Option<Vec<SpeedFigure>>,
    /// Their nodes are ids, not indexes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub devices: Option<Vec<Device>>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct NodeView {
    pub id: u32,
    pub cpu_count: u32,
    pub cpu_list: String,
    pub memory_bytes: f64,
    pub socket: u32,
    pub server: u32,
    /// Memory without CPUs, such as CXL.
    pub slow_tier: bool,
    pub latency_ns: f64,
    pub bandwidth_gbps: f64,
    /// The scenario key that sets `bandwidth_gbps`.
    pub bandwidth_key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub origins: Option<Origins>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct LinkView {
    pub from: u32,
    pub to: u32,
    pub latency_ns: f64,
    pub bandwidth_gbps: f64,
    /// The scenario key that sets `bandwidth_gbps`; an inferred link has none of its own.
    pub bandwidth_key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[ts(optional)]
    pub origins: Option<Origins>,
}

impl MachineView {
    /// A host of which little is known, as from a log of counters.
    pub fn sketch(name: String, nodes: Vec<NodeView>, links: Vec<LinkView>) -> Self {
        Self {
            name,
            clock_ghz: f64::NAN,
            nodes,
            links,
            links_inferred: false,
            distances: Vec::new(),
            cpu: None,
            constants: None,
            devices: None,
        }
    }
}

impl NodeView {
    /// Without CPUs, and of unknown size and speed.
    pub fn unknown(id: u32) -> Self {
        Self {
            id,
            cpu_count: 0,
            cpu_list: String::new(),
            memory_bytes: f64::NAN,
            socket: id,
            server: 0,
            slow_tier: false,
            latency_ns: f64::NAN,
            bandwidth_gbps: f64::NAN,
            bandwidth_key: String::new(),
            origins: None,
        }
    }
}

impl LinkView {
    pub fn unknown((from, to): (u32, u32)) -> Self {
        Self { from, to, latency_ns: f64::NAN, bandwidth_gbps: f64::NAN, bandwidth_key: None, origins: None }
    }
}

pub fn inference_warning(machine: &Machine) -> Option<String> {
    machine.links_inferred.then(|| match machine.spec.distances {
        Some(_) if machine.spec.origin("interconnect.bandwidth_gbps") == Origin::LookedUp => "Links are inferred from the distances, and their speeds are those of the CPU's family.".into(),
        Some(_) => "Links are inferred from the distances, and their speeds are assumed.".into(),
        None => "The machine gives no distances or links, so all sockets are assumed one hop apart. Its `numactl -H` output has the distances.".into(),
    })
}

pub fn machine_view(machine: &Machine) -> MachineView {
    let nodes = machine.nodes.iter().enumerate().map(|(index, node)| NodeView {
        id: node.id,
        cpu_count: node.cpus.len() as u32,
        cpu_list: cpu_list::format(&node.cpus),
        memory_bytes: node.memory_bytes as f64,
        socket: node.socket,
        server: node.server,
        slow_tier: node.is_slow_tier(),
        latency_ns: node.latency_ns,
        bandwidth_gbps: node.bandwidth_gbps,
        bandwidth_key: format!("machine.nodes.{}.bandwidth_gbps", node.spec_index),
        origins: Some(machine.node_origins(index)),
    });
    let links = machine.links.iter().enumerate().map(|(index, link)| LinkView {
        from: link.from as u32,
        to: link.to as u32,
        latency_ns: link.latency_ns,
        bandwidth_gbps: link.bandwidth_gbps,
        bandwidth_key: (!machine.links_inferred).then(|| {
            format!(
                "machine.links.{}.{}bandwidth_gbps",
                index / 2,
                if index % 2 == 0 { "" } else { "return_" }
            )
        }),
        origins: Some(machine.link_origins(index)),
    });
    MachineView {
        name: machine.spec.name.clone(),
        clock_ghz: machine.spec.clock_ghz,
        nodes: nodes.collect(),
        links: links.collect(),
        links_inferred: machine.links_inferred,
        distances: machine.distances.clone(),
        cpu: machine.spec.cpu.clone(),
        constants: Some(machine.constants()),
        devices: Some(machine.spec.devices.clone()).filter(|devices| !devices.is_empty()),
    }
}
