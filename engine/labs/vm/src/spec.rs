//! The keys of a VM mapping scenario. Doc comments here become the labels and help of the forms.

use crate::limits;
use crate::views::{Class, Isolation, Size};
use numalab_base::{Problem, Result, table};
use numalab_lab::LabKeys;
use numalab_model::machine::spec::MachineSpec;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct VmKeys {
    /// # Duration
    /// How long the machine is simulated.
    #[serde(default = "default_duration_s")]
    #[schemars(range(min = 0.01, max = 100_000), extend("x-unit" = "s"))]
    pub duration_s: f64,
    /// # Time step
    /// The model computes the machine's state once in each step, or epoch.
    #[serde(default = "default_epoch_ms")]
    #[schemars(range(min = 10, max = 60_000), extend("x-unit" = "ms"))]
    pub epoch_ms: f64,
    pub machine: MachineSpec,
    #[serde(default)]
    pub cache: CacheSpec,
    #[serde(default)]
    pub classes: ClassMatrix,
    #[serde(default)]
    pub benefit: BenefitMatrix,
    pub workload: WorkloadSpec,
}

impl LabKeys for VmKeys {
    const LAB: &str = "vm";
    const SETTABLE: &[&str] = &["machine.", "cache.", "classes.", "benefit.", "workload."];
    const SWAP_KEEPS_EVENTS: bool = true;
    type Action = VmAction;
}

fn default_duration_s() -> f64 {
    60.0
}

fn default_epoch_ms() -> f64 {
    500.0
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
pub struct VmAction {
    pub move_vm: Option<VmMove>,
}

/// # Move a VM
/// Pins its vCPUs by hand. Its memory stays where it is.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
#[serde(deny_unknown_fields)]
pub struct VmMove {
    /// # VM
    pub vm: String,
    /// # To node
    /// The node on which its vCPUs run from then on.
    pub node: u32,
}

table! {
    /// # Last-level cache
    CacheSpec {
        /// # Size per core
        /// The cores of a node share the sum.
        #[schemars(range(min = 0.01, max = 1024), extend("x-unit" = "MiB"))]
        mib_per_core: f64 = 0.75,
    }
}

table! {
    /// # Class matrix
    /// Which classes of VM may share a node, and so its cache. Only the SM mappers use this.
    #[derive(Copy)]
    ClassMatrix {
        /// # Sheep with Sheep
        sheep_sheep: bool = true,
        /// # Sheep with Rabbit
        sheep_rabbit: bool = true,
        /// # Sheep with Devil
        sheep_devil: bool = true,
        /// # Rabbit with Rabbit
        rabbit_rabbit: bool = false,
        /// # Rabbit with Devil
        rabbit_devil: bool = false,
        /// # Devil with Devil
        /// The VM mapping paper's table allows this, but its text does not.
        devil_devil: bool = false,
    }
}

impl ClassMatrix {
    pub fn allows(&self, one: Class, other: Class) -> bool {
        match (one.min(other), one.max(other)) {
            (_, Class::Sheep) => self.sheep_sheep,
            (Class::Sheep, Class::Rabbit) => self.sheep_rabbit,
            (Class::Sheep, Class::Devil) => self.sheep_devil,
            (_, Class::Rabbit) => self.rabbit_rabbit,
            (Class::Rabbit, Class::Devil) => self.rabbit_devil,
            (Class::Devil, Class::Devil) => self.devil_devil,
        }
    }
}

table! {
    /// # Benefit matrix
    /// How much a class is thought to gain from a place of its own, from 1 to 10. The SM mappers start from these and learn.
    #[derive(Copy)]
    BenefitMatrix {
        /// # Sheep, own node
        #[schemars(range(min = 1, max = 10))]
        sheep_node: f64 = 1.0,
        /// # Sheep, own socket
        #[schemars(range(min = 1, max = 10))]
        sheep_socket: f64 = 1.0,
        /// # Sheep, own server
        #[schemars(range(min = 1, max = 10))]
        sheep_server: f64 = 1.0,
        /// # Rabbit, own node
        #[schemars(range(min = 1, max = 10))]
        rabbit_node: f64 = 5.0,
        /// # Rabbit, own socket
        #[schemars(range(min = 1, max = 10))]
        rabbit_socket: f64 = 4.0,
        /// # Rabbit, own server
        #[schemars(range(min = 1, max = 10))]
        rabbit_server: f64 = 6.0,
        /// # Devil, own node
        #[schemars(range(min = 1, max = 10))]
        devil_node: f64 = 8.0,
        /// # Devil, own socket
        #[schemars(range(min = 1, max = 10))]
        devil_socket: f64 = 7.0,
        /// # Devil, own server
        #[schemars(range(min = 1, max = 10))]
        devil_server: f64 = 9.0,
    }
}

/// By [`Class`], then by [`Isolation`].
pub type Scores = [[f64; 3]; 3];

impl BenefitMatrix {
    pub(crate) fn scores(&self) -> Scores {
        [
            [self.sheep_node, self.sheep_socket, self.sheep_server],
            [self.rabbit_node, self.rabbit_socket, self.rabbit_server],
            [self.devil_node, self.devil_socket, self.devil_server],
        ]
    }
}

table! {
    /// # Workload
    WorkloadSpec {
        /// # Guests know their NUMA layout
        /// Each vCPU then uses the nearest part of its VM's memory, not all parts alike.
        numa_aware: bool = false,
        /// # Jitter
        /// How far a VM's cache accesses stray from their mean, from epoch to epoch.
        #[schemars(range(min = 0, max = 50), extend("x-unit" = "%"))]
        jitter_pct: f64 = 5.0,
        /// # VMs
        #[schemars(length(max = 256))]
        vms: Vec<VmSpec> = Vec::new(),
        /// # Applications
        /// Changes to the built-in ones, and new ones.
        #[schemars(length(max = 16))]
        applications: Vec<ApplicationSpec> = Vec::new(),
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct VmSpec {
    /// # Name
    pub name: String,
    /// # Application
    /// neo4j, sockshop, derby, mpegaudio, sunflow, fft, sor, stream, or one of the scenario's own.
    #[serde(default = "default_application")]
    pub application: String,
    /// # Size
    #[serde(default)]
    pub size: Size,
    /// # vCPUs
    /// Instead of the size's.
    #[schemars(range(min = 1, max = 1024))]
    pub vcpus: Option<u32>,
    /// # Memory
    /// Instead of the size's.
    #[schemars(range(min = 0.125, max = 1_000_000), extend("x-unit" = "GiB"))]
    pub memory_gib: Option<f64>,
    /// # Arrives
    /// When the VM starts, counted from the start of the run.
    #[serde(default)]
    #[schemars(range(min = 0), extend("x-unit" = "s"))]
    pub arrives_s: f64,
    /// # Leaves
    /// When the VM shuts down. If left out, it runs to the end.
    #[schemars(range(min = 0), extend("x-unit" = "s"))]
    pub leaves_s: Option<f64>,
    /// # Affinity
    /// Asks the SM mappers for a node, socket or server that no other VM uses.
    pub affinity: Option<Isolation>,
    /// # Starts on nodes
    /// Pinned by hand on arrival, evenly over these. The mapper may move it later.
    #[serde(default)]
    #[schemars(length(max = 128))]
    pub nodes: Vec<u32>,
}

fn default_application() -> String {
    "sockshop".into()
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApplicationSpec {
    /// # Name
    pub name: String,
    /// # Like
    /// The application whose values it starts from; for a new name, sockshop if left out.
    pub like: Option<String>,
    /// # Class
    /// What the mappers are told. It does not change how the application behaves.
    pub class: Option<Class>,
    /// # Sensitive to remote memory
    /// Tells the mappers that remote memory slows it badly.
    pub sensitive: Option<bool>,
    /// # Base cycles per instruction
    /// Cycles per instruction when the last-level cache never misses.
    #[schemars(range(min = 0.1, max = 100))]
    pub base_cpi: Option<f64>,
    /// # Cache accesses
    /// How often it reaches the last-level cache.
    #[schemars(range(min = 0.01, max = 1000), extend("x-unit" = "per 1,000 instructions"))]
    pub accesses_pki: Option<f64>,
    /// # Working set
    /// What one vCPU uses again and again.
    #[schemars(range(min = 0, max = 100_000), extend("x-unit" = "MiB"))]
    pub working_set_mib: Option<f64>,
    /// # Streaming
    /// Accesses to lines that are never used again.
    #[schemars(range(min = 0.01, max = 100), extend("x-unit" = "%"))]
    pub streaming_pct: Option<f64>,
    /// # Outstanding misses
    /// How many memory requests a vCPU can have under way at once.
    #[schemars(range(min = 1, max = 64))]
    pub outstanding_misses: Option<f64>,
    /// # Writes
    /// The share of its accesses that write. The rest read.
    #[schemars(range(min = 0, max = 100), extend("x-unit" = "%"))]
    pub write_pct: Option<f64>,
    /// # Barriers
    /// At each, a vCPU waits for all the others of its VM.
    #[schemars(range(min = 0, max = 10_000_000), extend("x-unit" = "per billion instructions"))]
    pub barriers_per_billion: Option<f64>,
    /// # Shared writes
    /// Writes to a line that another vCPU wrote last, such as a lock.
    #[schemars(range(min = 0, max = 1000), extend("x-unit" = "per 1,000 instructions"))]
    pub shared_writes_pki: Option<f64>,
    /// # Shared lines
    /// How many lines those writes go to.
    #[schemars(range(min = 1, max = 1_000_000_000))]
    pub shared_lines: Option<u32>,
}

pub(crate) fn check_name<'a>(name: &str, mut earlier: impl Iterator<Item = &'a str>) -> Result<()> {
    let most = limits::VM_NAME_CHARS;
    if name.trim().is_empty() || name.chars().count() > most || name.chars().any(char::is_control) {
        return Err(Problem::new(format!("a name needs 1 to {most} characters, on one line")));
    }
    match earlier.any(|other| other == name) {
        true => Err(Problem::new(format!("the name `{name}` is taken"))),
        false => Ok(()),
    }
}
