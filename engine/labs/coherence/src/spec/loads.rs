//! Doc comments here become the labels and help of the forms.

use numalab_base::table;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

table! {
    flattened LoadsSpec {
        /// # Working set
        /// How much data the loads are spread over.
        #[schemars(range(min = 4, max = 262_144), extend("x-unit" = "KiB", "x-when" = {"kind": ["loads"]}))]
        working_set_kib: f64 = 1024.0,
        #[schemars(extend("x-when" = {"kind": ["loads"]}))]
        flusher: Flusher = Flusher::SameCore,
        /// # Loads in flight
        /// They do not depend on each other, so the core overlaps this many.
        #[schemars(range(min = 1, max = 64), extend("x-when" = {"kind": ["loads"]}))]
        loads_in_flight: u32 = 20,
    }
}

/// # Flusher
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Flusher {
    /// # On the same core
    /// The loads wait while it flushes.
    SameCore,
    /// # On another core
    /// The loads go on, and pay only for the misses.
    OtherCore,
}
