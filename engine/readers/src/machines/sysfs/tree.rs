//! The few files of sysfs that describe nodes (`Documentation/ABI/stable/sysfs-devices-node`).

use super::cpuinfo::CpuInfo;
use super::devices::{self, Devices};
use crate::machines::sorted;
use numalab_base::{Problem, Result};
use numalab_model::machine::cpu_list;
use numalab_model::machine::device::Device;
use numalab_model::machine::topology::{Topology, TopologyNode};
use std::collections::BTreeMap;

pub const HINT: &str =
    "Save the nodes with: grep -H '' /sys/devices/system/node/node*/{cpulist,distance,meminfo} > machine.txt";

const NODE_FILES: [&str; 4] = ["cpulist", "cpumap", "distance", "meminfo"];

enum Place {
    Node(u32, usize),
    OnlineCpus,
    CpuInfo,
}

/// Only the last two names count, since people copy the tree from any depth.
fn place(path: &str) -> Option<Place> {
    let mut names = path.trim().rsplit(['/', '\\']);
    match (names.next()?, names.next().unwrap_or_default()) {
        ("cpuinfo", _) => Some(Place::CpuInfo),
        ("online", "cpu") => Some(Place::OnlineCpus),
        (file, folder) => {
            let id = folder.strip_prefix("node")?.parse().ok()?;
            Some(Place::Node(id, NODE_FILES.iter().position(|name| *name == file)?))
        }
    }
}

pub fn is_wanted(path: &str) -> bool {
    place(path).is_some() || devices::place(path).is_some()
}

#[derive(Default)]
pub struct Tree {
    /// In the order of [`NODE_FILES`].
    nodes: BTreeMap<u32, [Option<String>; 4]>,
    online: Option<Vec<u32>>,
    cpu: CpuInfo,
    devices: Devices,
}

impl Tree {
    /// The whole of a file, or one more line of it.
    pub fn add(&mut self, path: &str, text: &str) {
        match place(path) {
            Some(Place::Node(id, file)) => {
                self.nodes.entry(id).or_default()[file].get_or_insert_default().extend([text, "\n"]);
            }
            Some(Place::OnlineCpus) => {
                self.online = cpu_list::parse(text).ok().filter(|cpus| !cpus.is_empty())
            }
            Some(Place::CpuInfo) => self.cpu.add(text),
            None => devices::place(path).into_iter().for_each(|place| self.devices.add(place, text)),
        }
    }

    pub fn devices(&self) -> Vec<Device> {
        self.devices.list()
    }

    pub fn lists_cpus(&self) -> bool {
        self.nodes.values().any(|[list, mask, ..]| list.is_some() || mask.is_some())
    }

    pub fn topology(&self) -> Result<Topology> {
        if self.nodes.is_empty() {
            return Err(Problem::new(
                "there is no folder such as `node0` here, with its `cpulist` or `meminfo`",
            )
            .hint(HINT));
        }
        let nodes = self.nodes.iter().map(|(&id, [list, mask, _, meminfo])| {
            let cpus =
                first_line(list).map(cpu_list::parse).or_else(|| first_line(mask).map(cpu_list::parse_mask));
            let mut cpus = cpus.and_then(Result::ok);
            // A node's list keeps the CPUs that went offline.
            if let (Some(cpus), Some(online)) = (&mut cpus, &self.online) {
                cpus.retain(|cpu| online.binary_search(cpu).is_ok());
            }
            let bytes = |name| meminfo.as_deref().and_then(|text| amount(text, name));
            TopologyNode { id, cpus, memory_bytes: bytes("MemTotal:"), free_bytes: bytes("MemFree:") }
        });
        let row = |[_, _, distance, _]: &[Option<String>; 4]| {
            first_line(distance)?
                .split_whitespace()
                .map(|word| word.parse().ok().filter(|&n| n >= 10))
                .collect()
        };
        let topology = sorted(nodes.collect(), self.nodes.values().map(row).collect())?;
        Ok(topology.with_cpu(self.cpu.name(), 0).with_devices(self.devices()))
    }
}

/// A copy that follows links has a node's files more than once.
fn first_line(file: &Option<String>) -> Option<&str> {
    file.as_deref()?.lines().next()
}

/// From `Node 0 MemTotal:   134182340 kB`.
fn amount(meminfo: &str, name: &str) -> Option<u64> {
    let value = meminfo.split_once(name)?.1.lines().next()?;
    value.trim().strip_suffix("kB")?.trim().parse::<u64>().ok()?.checked_mul(1024)
}
