//! The flushes and fences that a scenario can leave out.

use numalab_base::table;

/// What a flush or a fence is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Site {
    Data,
    Log,
    Index,
    Commit,
}

table! {
    /// # Safeguards
    /// Switch one off, and search for the crash that then loses data.
    #[derive(Copy)]
    #[schemars(rename = "PersistenceSafeguards")]
    Safeguards {
        /// # Flush data
        /// Tuples, pages, checkpoints and runs.
        flush_data: bool = true,
        /// # Fence after data
        /// Waits until the flushed data has reached the device.
        fence_data: bool = true,
        /// # Flush the log
        /// Sends each log record to the device.
        flush_log: bool = true,
        /// # Fence after the log
        /// Waits until the flushed log has reached the device.
        fence_log: bool = true,
        /// # Flush the index
        /// Nodes of a persistent tree.
        flush_index: bool = true,
        /// # Fence after the index
        /// Waits until the flushed index has reached the device.
        fence_index: bool = true,
        /// # Flush the commit
        /// The one word that makes it count: a file's length, the master record, or the end of the undo log.
        flush_commit: bool = true,
        /// # Fence after the commit
        /// Waits until the commit has reached the device.
        fence_commit: bool = true,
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
