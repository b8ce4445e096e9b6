//! All that is known of one host without a trace, whether it was pasted or read from the host.

use crate::counter_log::Counters;
use crate::snapshot::{ByNode, Holding, NodeMemory};
use itertools::Itertools;
use numalab_model::machine::device::Device;
use numalab_model::machine::speeds::Speeds;
use numalab_model::machine::topology::{Topology, TopologyNode};
use serde::Serialize;
use std::collections::BTreeMap;

#[derive(Debug, Clone, Default)]
pub struct Evidence {
    /// In the order of the text.
    pub sections: Vec<Section>,
    pub topology: Option<Topology>,
    /// `nvidia-smi` names only the nodes that have a GPU, and a process's tables only those that it uses.
    pub lists_every_node: bool,
    pub speeds: Option<Speeds>,
    pub is_guest: bool,
    /// Without any node, they have no topology to be in.
    pub unplaced_devices: Vec<Device>,
    /// By a device's name, the CPUs near it.
    pub device_cpus: BTreeMap<String, Vec<u32>>,
    /// The earliest first.
    pub memory: Vec<ByNode<NodeMemory>>,
    /// By ascending id.
    pub processes: Vec<Process>,
    pub launches: Vec<Launch>,
    pub kills: Vec<Kill>,
    /// The huge pages that count as free, but that a program has mapped and not yet touched.
    pub promised_huge_bytes: f64,
    /// `kernel.numa_balancing`
    pub balancing_mode: Option<u32>,
    pub uptime_s: Option<f64>,
    /// Each part that has counts or tables.
    pub logs: Vec<Counters>,
}

/// The output of one command.
#[derive(Debug, Clone, Default, PartialEq, Serialize, ts_rs::TS)]
pub struct Section {
    /// `null` if it was not understood.
    pub format: Option<&'static str>,
    /// Of several files, the one that it is in.
    pub file: Option<String>,
    pub command: Option<String>,
    pub first_line: u32,
    pub last_line: u32,
    /// Why it, or a part of it, is left out.
    pub problem: Option<String>,
    /// What is left out would have told something of the host.
    pub is_missed: bool,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Process {
    pub pid: Option<u32>,
    pub name: Option<String>,
    /// The earliest first.
    pub holdings: Vec<Holding>,
    /// By id. The main thread has that of the process, or 0 if that is unknown.
    pub threads: BTreeMap<u32, Thread>,
    pub thread_count: Option<u32>,
    /// A tool was asked for all threads. By default, each tells of the main one.
    pub lists_threads: bool,
    /// The nodes on which its cpuset allows memory.
    pub allowed_nodes: Option<Vec<u32>>,
}

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Thread {
    pub allowed_cpus: Option<Vec<u32>>,
    /// Where it last ran.
    pub cpu: Option<u32>,
    /// Of one CPU.
    pub busy_pct: Option<f64>,
}

/// How programs are started: a `numactl` or `taskset` line, or what `numactl --show` says of a shell.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Launch {
    /// `None` for a shell.
    pub program: Option<String>,
    /// A shell prints it for a job in the background.
    pub pid: Option<u32>,
    pub cpus: Option<Vec<u32>>,
    pub cpu_nodes: Option<Vec<u32>>,
    /// As `numa_maps` would show it, such as `bind:1`.
    pub policy: Option<String>,
}

/// The kernel ended a process for want of memory.
#[derive(Debug, Clone, PartialEq)]
pub struct Kill {
    pub victim: Option<String>,
    /// Those that the allocation was held to.
    pub nodes: Vec<u32>,
    pub cause: KillCause,
    /// Since boot.
    pub time_s: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum KillCause {
    Policy,
    Cpuset,
    CgroupLimit,
    WholeHost,
    /// Before Linux 5.0, every kill names its cpuset's nodes, which may be all that there are.
    Unnamed,
}

impl Evidence {
    /// None if there is no topology.
    pub fn nodes(&self) -> &[TopologyNode] {
        self.topology.as_ref().map_or(&[], |topology| &topology.nodes)
    }

    /// The latest holding of each process, with its id if that is known.
    pub fn residents(&self) -> Vec<(Option<u32>, f64)> {
        let resident =
            |own: &Process| Some((own.pid, crate::snapshot::total(&own.holdings.last()?.bytes) as f64));
        self.processes.iter().filter_map(resident).collect()
    }

    /// Each once, in the order of the text.
    pub fn formats(&self) -> Vec<&'static str> {
        self.sections.iter().filter_map(|section| section.format).unique().collect()
    }

    pub fn is_empty(&self) -> bool {
        self.topology.is_none() && self.unplaced_devices.is_empty() && !self.tells_of_programs()
    }

    fn tells_of_programs(&self) -> bool {
        !self.processes.is_empty()
            || !self.launches.is_empty()
            || !self.kills.is_empty()
            || !self.logs.is_empty()
    }

    /// Whether it describes the machine and nothing that runs on it.
    pub fn is_machine_alone(&self) -> bool {
        self.lists_every_node && !self.tells_of_programs() && self.device_cpus.is_empty()
    }
}
