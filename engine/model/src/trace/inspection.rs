//! What a reader reports of a file.

use numalab_base::warning::Warning;
use serde::Serialize;

/// What a file is and whether it can be used.
#[derive(Debug, Clone, PartialEq, Serialize, ts_rs::TS)]
pub struct Inspection {
    pub format: String,
    #[ts(type = "number | null")]
    pub samples: Option<u64>,
    #[ts(type = "number | null")]
    pub samples_with_address: Option<u64>,
    /// Whether it can be replayed as a trace.
    pub usable: bool,
    #[ts(type = "string[]")]
    pub warnings: Vec<Warning>,
}
