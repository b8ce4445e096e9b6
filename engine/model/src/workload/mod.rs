//! Workloads: a generated program or a recorded trace, both over one layout of pages and threads.

pub mod layout;
mod patterns;
pub mod power_law;
pub mod program;
pub mod recording;
pub mod requests;
pub mod spec;
