//! numalab's models and readers. No files, clocks or threads, so that the same code gives the same
//! bits natively and in WebAssembly.

pub mod api;
pub mod input;
pub mod limits;
pub mod machine;
pub mod problem;
pub mod trace;
