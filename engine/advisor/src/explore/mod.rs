//! The trace explorer: what a trace shows without any model, what follows from that, and a report of both.

mod case;
mod contrast;
mod findings;
mod index;
mod quality;
pub mod report;
mod survey;
pub mod views;

pub use case::Case;
pub use contrast::contrast;
