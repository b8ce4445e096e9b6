//! The lab's stated limits. A scenario beyond one is refused before any long work starts.

/// Lines that one engine of the persistence lab may touch.
pub const DEVICE_ACCESSES: f64 = 5e8;
