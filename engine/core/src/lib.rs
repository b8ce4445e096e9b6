//! numalab's models and readers. No files, clocks or threads, so that the same code gives the same
//! bits natively and in WebAssembly.

pub mod advisor;
pub mod api;
pub mod counters;
pub mod explore;
pub mod graph;
pub mod input;
pub mod labs;
pub mod limits;
pub mod machine;
pub mod order;
pub mod parameters;
pub mod playback;
pub mod problem;
pub mod prose;
pub mod random;
mod registry;
pub mod scenario;
pub mod script;
pub mod trace;
pub mod traffic;
pub mod tuning;
pub mod warning;
pub mod workload;
