//! Remote paging and RAID: Camelot, with real bytes and real failures.

pub mod caveats;
mod close_up;
mod comparison;
mod cores;
pub mod experiment;
pub mod file_scenario;
pub mod frame;
mod headline;
pub mod jobs;
pub mod journal;
mod lab;
mod labels;
pub mod loss;
pub mod metrics;
pub mod outcome;
pub mod overview;
pub mod pager;
pub mod plan;
pub mod rack;
pub mod replacement;
pub mod run;
pub mod spec;
mod stories;
mod studies;
pub mod work;

pub use lab::Paging;
