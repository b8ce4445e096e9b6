//! The VM mapping lab.

mod algorithm;
#[path = "../common/mod.rs"]
mod common;
#[path = "../common/editing.rs"]
mod editing;
mod model;
mod properties;
mod session;
mod support;
