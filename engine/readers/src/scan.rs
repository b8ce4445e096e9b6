//! What a format that lists every access in order must offer.

use crate::file::File;
use numalab_base::warning::Warning;
use numalab_base::{Progress, Result};
use numalab_model::trace::Op;

/// One line or record. It lies on the page of its first byte, however long it is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Access {
    pub address: u64,
    pub tid: u32,
    pub op: Op,
    pub is_fetch: bool,
}

impl Access {
    pub fn new(address: u64, op: Op) -> Self {
        Self { address, tid: 1, op, is_fetch: false }
    }

    pub fn fetch(address: u64) -> Self {
        Self { is_fetch: true, ..Self::new(address, Op::Read) }
    }
}

pub trait Scan {
    /// Adds the accesses of one slice. Ends with the warnings.
    fn scan(&mut self, file: &mut File, accesses: &mut Vec<Access>) -> Result<Progress<Vec<Warning>>>;

    /// Whether the file names pages, each of which is given an address 4 KiB from the next.
    fn names_pages(&self) -> bool {
        false
    }
}
