//! The persistence lab.

#[path = "../common/mod.rs"]
mod common;
mod device;
#[path = "../common/editing.rs"]
mod editing;
mod engines;
mod session;
