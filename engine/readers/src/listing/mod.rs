//! Traces that list every access in order, with no times or CPUs. Each format is a [`Scan`]. A [`Trace`]
//! is built from it, or its accesses go straight to a host that needs only their order.
//!
//! [`Trace`]: numalab_model::trace::Trace

pub mod dinero;
mod ids;
pub mod lackey;
mod layout;
pub mod oracle;
pub mod pin;
pub mod plain;
mod reader;

pub use reader::TraceReader;

pub use crate::scan::{Access, Scan};

use crate::file::File;
use crate::lines::{Grammar, Lines};
use numalab_base::warning::Warning;
use numalab_base::{Problem, Progress, Result};

impl<G: Grammar<Record = Access>> Scan for Lines<G> {
    fn scan(&mut self, file: &mut File, accesses: &mut Vec<Access>) -> Result<Progress<Vec<Warning>>> {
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
    pub fn advance(&mut self, slice: &mut Vec<Access>) -> Result<Progress<Vec<Warning>>> {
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
