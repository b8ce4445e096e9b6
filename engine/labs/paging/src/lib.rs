//! Remote paging and RAID: Camelot, with real bytes and real failures.

pub mod caveats;
mod close_up;
mod cores;
mod experiment;
mod file_scenario;
mod frame;
mod headline;
mod jobs;
mod journal;
mod lab;
mod labels;
mod limits;
mod metrics;
mod outcome;
mod overview;
mod pager;
pub mod plan;
pub mod rack;
pub mod replacement;
pub mod run;
pub mod spec;
mod stories;
mod studies;
pub mod views;
pub mod work;

pub use lab::Paging;
