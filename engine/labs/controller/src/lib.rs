//! The memory controller lab: one channel, command by command, and what lies between it and the cores.
//! `docs/explanation/controller.md` has the model.

mod alone;
pub mod cache;
pub mod channel;
mod close_up;
pub mod controller;
pub mod cores;
mod experiment;
mod headline;
mod lab;
mod load;
mod metrics;
mod node;
mod pages;
mod plan;
mod programs;
mod queued;
pub mod request;
pub mod rings;
pub mod run;
mod schedulers;
pub mod spec;
pub mod system;
mod typed;
pub mod views;

pub use lab::MemoryController;
