//! The memory controller lab.

mod checker;
mod mechanisms;
mod rings;
mod support;
mod timing;
