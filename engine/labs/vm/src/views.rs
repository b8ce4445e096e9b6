//! What replies carry for the VM mapping lab. All of it is modelled. A core is counted node by node.

use numalab_lab::study::Curve;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, ts_rs::TS,
)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "VmClass")]
pub enum Class {
    Sheep,
    Rabbit,
    Devil,
}

impl Class {
    pub const ALL: [Self; 3] = [Self::Sheep, Self::Rabbit, Self::Devil];

    pub fn name(self) -> &'static str {
        ["Sheep", "Rabbit", "Devil"][self as usize]
    }
}

// A part of the machine that a VM may have for itself. Each holds the ones before it.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema, ts_rs::TS,
)]
#[serde(rename_all = "snake_case")]
pub enum Isolation {
    Node,
    Socket,
    Server,
}

impl Isolation {
    pub const ALL: [Self; 3] = [Self::Node, Self::Socket, Self::Server];

    pub fn name(self) -> &'static str {
        ["node", "socket", "server"][self as usize]
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
#[ts(rename = "VmSize")]
pub enum Size {
    /// # Small
    /// 4 vCPUs, 16 GiB
    #[default]
    Small,
    /// # Medium
    /// 8 vCPUs, 32 GiB
    Medium,
    /// # Large
    /// 16 vCPUs, 64 GiB
    Large,
    /// # Huge
    /// 72 vCPUs, 288 GiB
    Huge,
}

impl Size {
    pub const ALL: [Self; 4] = [Self::Small, Self::Medium, Self::Large, Self::Huge];

    pub fn name(self) -> &'static str {
        ["small", "medium", "large", "huge"][self as usize]
    }

    pub fn vcpus(self) -> u32 {
        [4, 8, 16, 72][self as usize]
    }

    pub fn memory_gib(self) -> f64 {
        4.0 * f64::from(self.vcpus())
    }
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct VmResult {
    /// In the scenario's order.
    pub vms: Vec<VmView>,
    /// The means of the VMs that ran each application, and of those of each size.
    pub applications: Vec<VmGroup>,
    pub sizes: Vec<VmGroup>,
    /// Every application that a VM could run.
    pub offered: Vec<ApplicationView>,
    pub decisions: Vec<Decision>,
    pub decisions_left_out: u32,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct VmView {
    pub name: String,
    pub application: String,
    pub class: Class,
    pub sensitive: bool,
    /// None unless it is of a standard size.
    pub size: Option<Size>,
    pub vcpus: u32,
    pub memory_bytes: f64,
    pub arrives_s: f64,
    pub leaves_s: Option<f64>,
    /// Why it was not admitted.
    pub refusal: Option<String>,
    /// Over its whole life.
    pub performance: Option<Performance>,
    pub solo_ipc: Option<f64>,
    pub solo_mpki: Option<f64>,
    pub remaps: u32,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct ApplicationView {
    pub name: String,
    pub class: Class,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct VmGroup {
    pub name: String,
    pub vms: u32,
    pub performance: Performance,
}

#[derive(Debug, Clone, Copy, Serialize, ts_rs::TS)]
#[ts(rename = "VmPerformance")]
pub struct Performance {
    /// Instructions, over those of a solo run. It is the product of the next three.
    pub relative: f64,
    /// What is left after sharing cores.
    pub overbooking: f64,
    /// What is left of that after the longer way to memory, with its queues at links.
    pub distance: f64,
    /// What is left of that after shared and cold caches, queues at controllers and page copies.
    pub interference: f64,
    pub ipc: f64,
    pub mpki: f64,
    pub latency_ns: f64,
    pub off_server_pct: f64,
}

#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
#[ts(rename = "VmDecision")]
pub struct Decision {
    pub time_s: f64,
    pub step: DecisionStep,
    pub vm: Option<u32>,
    pub title: String,
    pub reason: String,
}

/// From `map` to `learn` they are steps of the paper's Algorithm 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum DecisionStep {
    Map,
    Reshuffle,
    Affected,
    Remap,
    Stay,
    Learn,
    /// An arrival under another mapper.
    Place,
    Refuse,
    Leave,
    /// What the scenario did, not the mapper.
    ByHand,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct VmCloseUp {
    /// By VM; null for one that is not running.
    pub vms: Vec<Option<SeatView>>,
    /// Nodes shared by classes that the class matrix keeps apart.
    pub clashes: Vec<u32>,
    /// By class, in the order sheep, rabbit, devil: which may share a node.
    pub classes: [[bool; 3]; 3],
    /// By class, for a node, a socket and a server: as set, and as learned.
    pub benefit_set: [[f64; 3]; 3],
    pub benefit: [[f64; 3]; 3],
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct SeatView {
    /// By vCPU.
    pub cores: Vec<u32>,
    /// Nodes and bytes: of its memory, and of what it holds of each cache.
    pub memory: Vec<(u32, f64)>,
    pub cache: Vec<(u32, f64)>,
    /// Still to be copied.
    pub moving_bytes: f64,
    pub servers: u32,
    pub performance: Performance,
    /// As the mapper last measured it, if it measures.
    pub deviation_pct: Option<f64>,
    /// Elements for a libvirt domain.
    pub libvirt: String,
}

/// One VM over several seeds.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct SeedRow {
    pub name: String,
    pub class: Class,
    pub performances: Vec<f64>,
    /// Standard deviation over mean.
    pub spread: Option<f64>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StudyKind {
    Seeds,
    CoLocation,
    Distance,
    MissCurves,
}

/// Many runs around one variant, as it starts. `method` says in a sentence what was run.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
#[ts(rename = "VmStudy")]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Study {
    Seeds {
        method: String,
        vms: Vec<SeedRow>,
    },
    /// A row for each application: its speed beside each other one, over its speed alone.
    CoLocation {
        method: String,
        applications: Vec<ApplicationView>,
        performances: Vec<Vec<f64>>,
    },
    /// Percent of the speed on the nearest pair of nodes, over their distance; a curve for each application.
    Distance {
        method: String,
        curves: Vec<Curve>,
    },
    /// Misses per 1,000 instructions over MiB of cache.
    MissCurves {
        method: String,
        curves: Vec<Curve>,
    },
}
