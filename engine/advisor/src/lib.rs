//! From evidence to advice: what a trace or a log of counters shows, and the verdict on what to change.

pub mod advice;
mod code;
pub mod counters;
pub mod diagnose;
pub mod explore;
mod labels;
pub mod plan;
mod traffic;
pub mod trial;
