//! Doc comments here become the labels and help of the forms.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct LoadsSpec {
    /// # Working set
    /// How much data the loads are spread over.
    #[schemars(range(min = 4, max = 262_144), extend("x-unit" = "KiB", "x-when" = {"kind": ["loads"]}))]
    pub working_set_kib: f64,
    #[schemars(extend("x-when" = {"kind": ["loads"]}))]
    pub flusher: Flusher,
    /// # Loads in flight
    /// They do not depend on each other, so the core overlaps this many.
    #[schemars(range(min = 1, max = 64), extend("x-when" = {"kind": ["loads"]}))]
    pub loads_in_flight: u32,
}

impl Default for LoadsSpec {
    fn default() -> Self {
        Self { working_set_kib: 1024.0, flusher: Flusher::SameCore, loads_in_flight: 20 }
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
