//! The VM mapping lab: virtual machines on the cores and memory of a NUMA machine. `docs/explanation/vm.md` has the model.

mod account;
mod applications;
pub mod cache;
mod claim_figures;
mod claim_keys;
mod close_up;
mod experiment;
mod frame;
mod guest;
mod headline;
mod host;
mod lab;
pub mod layout;
pub mod libvirt;
mod limits;
mod mappers;
pub mod metrics;
mod migration;
mod outcome;
mod performance;
mod plan;
pub mod run;
mod solo;
pub mod spec;
pub mod steady;
mod studies;
pub mod views;

pub use lab::VmMapping;
