//! Bounded Incoherence: caches that really go stale, and the schemes that cope with them.

mod close_up;
mod experiment;
mod file_scenario;
mod frame;
mod headline;
mod jobs;
mod lab;
mod labels;
mod limits;
mod loads;
pub mod memory;
mod metrics;
mod outcome;
mod overview;
mod pagerank;
mod plan;
mod quiescence;
mod rack;
mod replay;
pub mod run;
pub mod schemes;
mod setting;
pub mod spec;
mod structures;
mod studies;
pub mod views;
mod work;

pub use lab::Coherence;
