//! The keys of a persistence scenario. Doc comments here become the labels and help of the forms.

use crate::nvm::{Costs, Safeguards};
use crate::ycsb::{Mix, Skew};
use numalab_base::table;
use numalab_lab::LabKeys;
use numalab_model::machine::spec::MachineSpec;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct PersistenceKeys {
    pub machine: MachineSpec,
    #[serde(default)]
    pub device: DeviceSpec,
    #[serde(default)]
    pub costs: Costs,
    #[serde(default)]
    pub safeguards: Safeguards,
    #[serde(default)]
    pub workload: WorkloadSpec,
}

impl LabKeys for PersistenceKeys {
    const LAB: &str = "persistence";
    const SETTABLE: &[&str] = &["machine.", "device.", "costs.", "safeguards.", "workload."];
    const SWAP_KEEPS_EVENTS: bool = true;
    const SHARED_PARAMETERS: &[&str] = &["group_commit"];
    type Action = PersistenceAction;
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
pub struct PersistenceAction {
    pub crash: Option<Crash>,
}

/// # Pull the power
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
#[serde(default, deny_unknown_fields)]
pub struct Crash {
    /// # Unsaved lines that survive
    /// How many of the cache lines that are not yet durable reach the device anyway.
    pub survivors: Survivors,
    /// # Further lines that survive
    /// By number, as a search gives them.
    #[schemars(length(max = 4096))]
    #[ts(as = "Option<Vec<u32>>", optional)]
    pub lines: Vec<u32>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema, ts_rs::TS)]
#[serde(rename_all = "kebab-case")]
pub enum Survivors {
    #[default]
    None,
    Some,
    All,
}

table! {
    /// # Device
    DeviceSpec {
        /// # Latency
        /// The time to read or write one cache line. Ordinary memory (DRAM) takes about 160 ns.
        #[schemars(range(min = 10, max = 100_000), extend("x-unit" = "ns"))]
        latency_ns: f64 = 320.0,
        /// # Node
        /// Where it is in the machine; if left out, beside the CPU, which is on the first node.
        #[schemars(range(max = 65_535))]
        node: Option<u32> = None,
        /// # Lines in flight
        /// How many cache lines can be on their way at once, for sequential reads and for all writes.
        #[schemars(range(min = 1, max = 64))]
        overlap: f64 = 4.0,
        /// # Capacity
        /// How much the device can hold.
        #[schemars(range(min = 0.0625, max = 512), extend("x-unit" = "MiB"))]
        capacity_mib: f64 = 64.0,
        /// # CPU cache
        /// The cache between the CPU and the device. A crash erases it.
        #[schemars(range(min = 0.5, max = 8192), extend("x-unit" = "KiB"))]
        cache_kib: f64 = 80.0,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    /// # YCSB
    /// A standard benchmark: each transaction reads or updates one tuple.
    Ycsb,
    /// # Typed
    /// Your own statements, step by step.
    Typed,
}

table! {
    /// # Workload
    WorkloadSpec {
        /// # Kind
        kind: Kind = Kind::Ycsb,
        /// # Tuples at the start
        /// Of 1 KB each. If left out, 8,000 for YCSB, and 6 for typed statements, which take up to 40.
        #[schemars(range(min = 1, max = 50_000))]
        tuples: Option<u32> = None,
        /// # Transactions
        /// How many the run makes. Each reads or updates one tuple.
        #[schemars(range(min = 1, max = 400_000), extend("x-when" = { "kind": "ycsb" }))]
        transactions: u32 = 32_000,
        /// # Mix
        #[schemars(extend("x-when" = { "kind": "ycsb" }))]
        mix: Mix = Mix::WriteHeavy,
        /// # Skew
        #[schemars(extend("x-when" = { "kind": "ycsb" }))]
        skew: Skew = Skew::Low,
        /// # Statements
        /// `read 2`, `insert 9 Ida`, `update 2 Bob`, `delete 2`, `commit`, `abort` and `checkpoint`, separated by semicolons.
        #[schemars(extend("x-when" = { "kind": "typed" }))]
        statements: String = "update 2 Bob; commit".into(),
    }
}
