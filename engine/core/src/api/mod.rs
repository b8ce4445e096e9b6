//! The one engine API: typed requests and replies, whatever transport carries them.

mod catalog;
mod close_up_views;
pub mod coherence_views;
mod desk;
pub mod explore_views;
mod explorer;
pub mod library;
pub mod machine_view;
mod open;
pub mod paging_views;
pub mod persistence_views;
pub mod protocol;
mod runs;
mod session;
pub mod study_views;
pub mod views;
pub mod vm_views;

pub use catalog::catalog;
pub use session::{Answer, Session};
