//! The persistence lab: storage engines on non-volatile memory. `docs/explanation/persistence.md` has the model.

mod close_up;
pub mod database;
pub mod engines;
mod experiment;
mod headline;
pub mod history;
mod lab;
mod limits;
mod metrics;
pub mod nvm;
mod outcome;
mod picture;
mod plan;
mod run;
pub mod spec;
pub mod statement;
pub mod structures;
mod studies;
pub mod views;
pub mod ycsb;

pub use lab::Persistence;
pub use studies::search::start as find_crash;
