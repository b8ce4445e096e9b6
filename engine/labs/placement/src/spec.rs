//! The keys of a scenario that runs on a NUMA machine.

use numalab_base::table;
use numalab_lab::scenario::file_keys::TraceThreads;
use numalab_lab::scenario::spec;
use numalab_lab::{LabKeys, TraceForm};
use numalab_model::machine::spec::MachineSpec;
use numalab_model::workload::spec::{PageSize, WorkloadSpec};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub type Scenario = numalab_lab::Scenario<PlacementKeys>;
pub type ScenarioSpec = spec::ScenarioSpec<PlacementKeys>;

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PlacementKeys {
    /// # Time step
    /// The model computes the machine's state once in each step, or epoch.
    #[serde(default = "default_epoch_ms")]
    #[schemars(range(min = 0.01, max = 1000), extend("x-unit" = "ms"))]
    pub epoch_ms: f64,
    /// # Page size
    /// 4K if left out; a trace then keeps its recorded sizes.
    pub page_size: Option<PageSize>,
    pub machine: MachineSpec,
    pub workload: Option<WorkloadSpec>,
    pub trace: Option<TraceSpec>,
}

impl LabKeys for PlacementKeys {
    const LAB: &str = "placement";
    const SETTABLE: &[&str] = &["page_size", "machine.", "workload.", "trace."];
    type Action = PlacementAction;
}

fn default_epoch_ms() -> f64 {
    50.0
}

table! {
    /// # Trace
    TraceSpec {
        /// # File name
        #[schemars(extend("readOnly" = true))]
        name: String = String::new(),
        /// # Hash of the file
        #[schemars(extend("readOnly" = true))]
        hash: String = String::new(),
        /// # Where threads run
        /// On the nodes of their recorded CPUs, or spread evenly over the machine.
        threads: TraceThreads = TraceThreads::Recorded,
        /// # Weight scale
        /// How many accesses each sample represents. Set it to the sampling period if the file gives none.
        #[schemars(range(min = 0.001, max = 1_000_000_000))]
        scale: f64 = 1.0,
        /// # Outstanding misses
        /// How many memory requests a thread is assumed to have under way at once.
        #[schemars(range(min = 1, max = 256))]
        outstanding_misses: f64 = 4.0,
        /// # Anchor to measured latencies
        /// Adjusts the machine's latencies, and any assumed bandwidths, to match the latencies in the trace.
        anchor: bool = true,
        /// # Memory held
        /// The memory of all the recorded programs together. If left out, it is estimated from the samples and any snapshot.
        #[schemars(range(min = 0, max = 100_000_000), extend("x-unit" = "GiB"))]
        resident_gib: Option<f64> = None,
        snapshot: Option<Snapshot> = None,
        /// # Include instruction fetches
        /// For a trace that has them.
        instructions: bool = false,
    }
}

/// # Snapshot of memory
/// From `numastat -p` or `numa_maps`.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Snapshot {
    /// # Process ids
    /// Separated by spaces; empty if the snapshot names none.
    pub pids: String,
    /// # Size of each process
    /// In GiB, in the order of the ids.
    pub sizes_gib: String,
    /// # Largest process
    /// The memory that the largest process in the snapshot holds.
    #[schemars(range(min = 0), extend("x-unit" = "GiB"))]
    pub largest_gib: f64,
    /// # All processes
    /// What they share counts once for each.
    #[schemars(range(min = 0), extend("x-unit" = "GiB"))]
    pub total_gib: f64,
}

impl TraceSpec {
    pub fn form(&self) -> TraceForm {
        match self.threads {
            TraceThreads::Spread if !self.instructions => TraceForm::Elsewhere,
            _ => TraceForm::with_fetches_if(self.instructions),
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
pub struct PlacementAction {
    pub move_thread: Option<ThreadMove>,
}

/// # Move a thread
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
#[serde(deny_unknown_fields)]
pub struct ThreadMove {
    /// # Thread
    /// The number of the thread to move, from 0.
    pub thread: u32,
    /// # To node
    /// The node on which it runs from then on.
    pub node: u32,
}
