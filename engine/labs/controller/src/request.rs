//! A request for one line, as it travels from a core to a bank.

/// A time, or a length of time, in clocks of the channel.
pub type Clock = u64;

pub const NEVER: Clock = Clock::MAX;
pub const LINE_BYTES: u64 = 64;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Request {
    /// The address over [`LINE_BYTES`].
    pub line: u64,
    /// How many instructions its program had run when it asked.
    pub instruction: u64,
    /// The index of its program.
    pub source: u8,
    pub is_write: bool,
    /// A write to a log, which passes the cache by. Its program waits until the device has it.
    pub is_persistent: bool,
}
