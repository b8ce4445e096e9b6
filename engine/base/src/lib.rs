//! What every other crate of the engine needs: errors, progress, provenance, seeded randomness and limits.

mod figures;
pub mod limits;
mod order;
pub mod problem;
pub mod progress;
pub mod prose;
mod random;
mod ranges;
mod table;
pub mod warning;

pub use figures::{Basis, Span, ratio};
pub use order::{Order, Ordered};
pub use problem::{Problem, Result, near_miss, position_of};
pub use progress::{KeepGoing, Progress, Task};
pub use random::Random;
pub use ranges::Ranges;
