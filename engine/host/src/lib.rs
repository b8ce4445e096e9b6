//! Reads a running Linux host: sysfs, `/proc` and perf events. It never changes the host.

pub mod agent;
pub mod allowance;
pub mod calibration;
mod diagnosis;
pub mod doctor;
pub mod draft;
pub mod events;
pub mod examination;
pub mod file;
mod history;
pub mod interrupt;
mod kernel;
mod metrics;
pub mod monitor;
pub mod names;
mod nodes;
mod plain_fills;
mod rates;
pub mod recorder;
mod refine;
pub mod root;
pub mod sampler;
mod tenants;
pub mod trial;
pub mod views;
mod waits;
pub mod watch;

pub use kernel::ask_to_end;
pub use nodes::{Nodes, device_files};
pub use tenants::presence;
pub use tenants::process::start_time;
