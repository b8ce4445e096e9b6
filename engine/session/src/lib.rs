//! The one engine API: typed requests and replies, whatever transport carries them.

pub mod catalog;
mod code_files;
mod explorer;
mod handler;
mod host_files;
pub mod labs;
mod open;
mod planning;
pub mod protocol;
mod runs;
mod session;

pub use session::{Answer, Session};
