//! Lessons, homework and scripted policies, on top of the engine's API. Like the labs, it has no files or clocks.

mod format;
pub mod homework;
pub mod lesson;
pub mod protocol;
mod results;
pub mod script;
