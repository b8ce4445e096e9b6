//! The paging lab.

#[path = "../common/mod.rs"]
mod common;
#[path = "../common/editing.rs"]
mod editing;
mod extremes;
mod failures;
mod replacement;
mod scenarios;
mod session;
mod store;
mod support;
mod timing;
mod twins;
mod work_programs;
mod work_references;
mod work_support;
