//! The trace explorer: what a trace shows without any model, what follows from that, and a report of both.

mod case;
mod contrast;
mod findings;
mod index;
pub(crate) mod labels;
mod quality;
pub mod report;
mod survey;
pub(crate) mod traffic;

pub use case::Case;
pub use contrast::contrast;
