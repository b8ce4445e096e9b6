//! What the engines are built from. All of it lives in the device's bytes.

pub mod bloom;
pub(crate) mod file;
pub(crate) mod patch;
pub(crate) mod redo_log;
pub mod stream;
pub(crate) mod table;
pub(crate) mod tree;
pub(crate) mod wal;

use crate::nvm::{Address, LINE};

/// The words of the root block, from which recovery finds everything else. Each has a line of its own.
pub(crate) const MASTER_RECORD: Address = 0;
pub(crate) const UNDO_HEAD: Address = LINE;
/// A word for each file.
pub(crate) const INODES: Address = 2 * LINE;
pub(crate) const MOST_FILES: usize = 64;
pub(crate) const REDO_HEAD: Address = INODES + 8 * MOST_FILES;

/// The little-endian word at `offset`; zero beyond the end.
pub(crate) fn word_at(bytes: &[u8], offset: usize) -> u64 {
    bytes.get(offset..).and_then(|rest| rest.first_chunk()).map_or(0, |word| u64::from_le_bytes(*word))
}

pub fn words(all: impl IntoIterator<Item = u64>) -> Vec<u8> {
    all.into_iter().flat_map(u64::to_le_bytes).collect()
}
