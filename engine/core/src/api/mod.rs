//! The one engine API: typed requests and replies, whatever transport carries them.

pub mod protocol;
pub mod views;
