//! The flushes and fences that a scenario can leave out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What a flush or a fence is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Site {
    Data,
    Log,
    Index,
    Commit,
}

/// # Safeguards
/// Switch one off, and search for the crash that then loses data.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(rename = "PersistenceSafeguards")]
pub struct Safeguards {
    /// # Flush data
    /// Tuples, pages, checkpoints and runs.
    pub flush_data: bool,
    /// # Fence after data
    /// Waits until the flushed data has reached the device.
    pub fence_data: bool,
    /// # Flush the log
    /// Sends each log record to the device.
    pub flush_log: bool,
    /// # Fence after the log
    /// Waits until the flushed log has reached the device.
    pub fence_log: bool,
    /// # Flush the index
    /// Nodes of a persistent tree.
    pub flush_index: bool,
    /// # Fence after the index
    /// Waits until the flushed index has reached the device.
    pub fence_index: bool,
    /// # Flush the commit
    /// The one word that makes it count: a file's length, the master record, or the end of the undo log.
    pub flush_commit: bool,
    /// # Fence after the commit
    /// Waits until the commit has reached the device.
    pub fence_commit: bool,
}

impl Default for Safeguards {
    fn default() -> Self {
        Self {
            flush_data: true,
            fence_data: true,
            flush_log: true,
            fence_log: true,
            flush_index: true,
            fence_index: true,
            flush_commit: true,
            fence_commit: true,
        }
    }
}

impl Safeguards {
    pub fn flushes(&self, site: Site) -> bool {
        [self.flush_data, self.flush_log, self.flush_index, self.flush_commit][site as usize]
    }

    pub fn fences(&self, site: Site) -> bool {
        [self.fence_data, self.fence_log, self.fence_index, self.fence_commit][site as usize]
    }
}
