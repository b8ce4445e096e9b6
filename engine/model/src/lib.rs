//! The things that all labs model: machines, their traffic, workloads, graphs and recorded traces.

pub mod graph;
pub mod machine;
pub mod trace;
pub mod traffic;
pub mod workload;
