//! The placement lab: which node holds each page, under Linux's policies and Carrefour.

mod anchor;
pub mod close_up;
pub mod comparison;
pub mod fidelity;
pub mod frame;
mod generated;
pub mod headline;
pub mod held;
pub mod kernel;
mod lab;
pub mod memory;
pub mod metrics;
pub mod outcome;
pub mod overview;
pub mod plan;
pub mod policies;
mod replayed;
pub mod run;
pub mod sampler;
pub mod trace_scenario;
mod typed;
pub(crate) mod witness;

pub use lab::Placement;
