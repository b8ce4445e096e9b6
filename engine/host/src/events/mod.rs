//! perf events: found through sysfs, counted or sampled, and written as perf writes them.

pub mod attributes;
pub mod catalog;
pub(crate) mod counters;
mod pmu;
pub mod recording;
pub mod refusal;
pub(crate) mod registers;
pub(crate) mod rings;
pub(crate) mod stream;
