//! Traces that list every access in order, with no times or CPUs. Each format is a [`Scan`]. A [`Trace`]
//! is built from it, or its accesses go straight to a host that needs only their order.
//!
//! [`Trace`]: crate::trace::Trace

pub mod dinero;
mod ids;
pub mod lackey;
mod layout;
pub mod oracle;
pub mod pin;
pub mod plain;
mod reader;

pub use reader::TraceReader;

use super::Step;
use super::file::File;
use super::lines::{Grammar, Lines};
use crate::problem::{Problem, Result};
use crate::trace::Op;
use crate::warning::Warning;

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

    fn fetch(address: u64) -> Self {
        Self { is_fetch: true, ..Self::new(address, Op::Read) }
    }
}

pub trait Scan {
    /// Adds the accesses of one slice. Ends with the warnings.
    fn scan(&mut self, file: &mut File, accesses: &mut Vec<Access>) -> Result<Step<Vec<Warning>>>;

    /// Whether the file names pages, each of which is given an address 4 KiB from the next.
    fn names_pages(&self) -> bool {
        false
    }
}

impl<G: Grammar<Record = Access>> Scan for Lines<G> {
    fn scan(&mut self, file: &mut File, accesses: &mut Vec<Access>) -> Result<Step<Vec<Warning>>> {
        self.advance(file, accesses)
    }
}

/// A listing's accesses, a slice at a time and without the cost of keeping them.
pub struct Accesses {
    file: File,
    scan: Box<dyn Scan>,
}

impl Accesses {
    pub(super) fn new(file: File, scan: Box<dyn Scan>) -> Self {
        Self { file, scan }
    }

    /// Replaces `slice` with the next accesses, the last time too. Ends with the warnings.
    pub fn advance(&mut self, slice: &mut Vec<Access>) -> Result<Step<Vec<Warning>>> {
        slice.clear();
        self.scan.scan(&mut self.file, slice)
    }

    /// Whether the file names pages and not addresses. They are given as pages of 4 KiB.
    pub fn names_pages(&self) -> bool {
        self.scan.names_pages()
    }
}

/// Why a listing with no data access is of no use.
pub fn nothing_listed(fetches: u64) -> Problem {
    match fetches {
        0 => Problem::new("This file lists no access.")
            .hint("Record some with: valgrind --tool=lackey --trace-mem=yes --log-file=app.trace ./app"),
        _ => Problem::new("This file lists instruction fetches and no load or store.")
            .hint("`numalab page --instructions` counts them."),
    }
}
