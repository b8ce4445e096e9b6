//! The labs. Each builds on the shared modules and never on another lab.

pub mod paging;
pub mod placement;
