//! The lab's stated limits. A scenario beyond one is refused before any long work starts.

/// Of 64 bytes, in the coherence lab's memory. Each takes about 100, and 128 more for each stale copy.
pub const CACHE_LINES: usize = if cfg!(target_arch = "wasm32") { 1 << 21 } else { 1 << 22 };
