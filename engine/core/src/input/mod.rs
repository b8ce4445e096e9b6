//! Opening a user's file: detection by content, then reading in slices.

use crate::machine::topology::Topology;
use crate::problem::{Problem, Result};
use crate::trace::Trace;
use serde::Serialize;
use ts_rs::TS;

/// Random access to a file's bytes, supplied by the host.
pub trait ByteSource {
    fn size(&self) -> u64;
    /// Fills all of `buffer`; callers stay within [`ByteSource::size`].
    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()>;
}

/// The state of work that advances in slices.
pub enum Step<T> {
    /// The share done, from 0 to 1.
    Working(f64),
    Done(T),
}

/// What a file is and whether it can be used.
#[derive(Debug, Clone, PartialEq, Serialize, TS)]
pub struct Inspection {
    pub format: String,
    #[ts(type = "number | null")]
    pub samples: Option<u64>,
    #[ts(type = "number | null")]
    pub samples_with_address: Option<u64>,
    /// Whether it can be replayed as a trace.
    pub usable: bool,
    pub warnings: Vec<String>,
}

pub enum Content {
    Trace(Trace),
    Machine(Topology),
    /// A scenario or a machine file, not yet checked.
    Toml(String),
    /// Recognised, but of no use: the problem says why, and how to get a file that is.
    Unusable(Problem),
}

pub struct Opened {
    pub inspection: Inspection,
    /// Names the file's bytes in a scenario or a link.
    pub hash: String,
    pub content: Content,
}

pub struct Opener {}

impl Opener {
    /// `format` overrides detection.
    pub fn new(_source: Box<dyn ByteSource>, _format: Option<&str>) -> Result<Self> {
        Err(Problem::new("no reader recognises this file"))
    }

    /// Does a few milliseconds of work.
    pub fn advance(&mut self) -> Result<Step<Opened>> {
        Err(Problem::new("no reader recognises this file"))
    }
}
