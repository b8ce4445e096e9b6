//! The placement lab: which node holds each page, under Linux's policies and Carrefour.

mod anchor;
pub mod close_up;
pub mod experiment;
pub mod fidelity;
mod frame;
mod generated;
mod headline;
pub mod held;
pub mod kernel;
mod lab;
pub mod memory;
pub mod metrics;
pub mod node_resolver;
mod outcome;
pub mod overview;
pub mod plan;
pub mod policies;
mod replayed;
pub mod run;
pub mod sampler;
pub mod score;
pub mod spec;
pub mod trace_scenario;
mod typed;
mod views;

pub use lab::Placement;
