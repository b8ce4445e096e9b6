//! What each reader must offer.

use crate::Content;
use crate::file::File;
use crate::lines::Glimpse;
use crate::scan::Scan;
use crate::text::Text;
use crate::unpack::Unpacker;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Progress, Result, limits};
use std::collections::BTreeMap;

/// Enough for many records of a binary format.
const UNPACKED_BYTES: usize = 4096;
/// Detection by a phrase needs no more than this.
const SNIFFED_BYTES: usize = 1 << 16;

/// The part of the progress bar that a trace reader spends on the file; the rest is for sorting.
pub const READING_SHARE: f64 = 0.8;

pub struct Format {
    pub id: &'static str,
    /// Completes "it is most like ...". It is empty for one that holds no accesses, machine or scenario.
    pub summary: &'static str,
    pub sniff: fn(&Head) -> bool,
    pub open: Open,
}

pub enum Open {
    Reader(OpenReader),
    /// A file so small that it is read in one piece.
    AtOnce(fn(&mut File, &Head) -> Result<Reading>),
    /// It reads the file's own bytes, in any order, so a packed file is unpacked for it.
    Seeking(OpenReader),
    /// A trace that is nothing but accesses in order.
    Listing(fn(&mut File, &Head) -> Result<Box<dyn Scan>>),
}

type OpenReader = fn(&mut File, &Head, keep_one_in: u32) -> Result<Box<dyn Reader>>;

/// What a file holds, and the warnings about it.
pub type Reading = (Content, Vec<Warning>);

pub trait Reader {
    /// Does a few milliseconds of work. Not called again after it is done or has failed.
    fn advance(&mut self, file: &mut File) -> Result<Progress<Findings>>;
}

pub struct Findings {
    pub content: Content,
    pub counts: Option<Counts>,
    pub warnings: Vec<Warning>,
}

/// Of the whole file, whatever is kept.
#[derive(Clone, Copy, Default)]
pub struct Counts {
    pub samples: u64,
    pub with_address: u64,
}

/// The reader of a file so small that opening it was all the work.
pub fn already_read(content: Content, warnings: Vec<Warning>) -> Box<dyn Reader> {
    Box::new(Some(Findings { content, counts: None, warnings }))
}

impl Reader for Option<Findings> {
    fn advance(&mut self, _: &mut File) -> Result<Progress<Findings>> {
        self.take().map(Progress::Done).ok_or_else(|| Problem::new("this file has been read already"))
    }
}

/// The start of a file, from which its format is told.
pub struct Head {
    /// The first few bytes, as they are.
    pub magic: Vec<u8>,
    pub is_packed: bool,
    /// The first bytes, unpacked.
    pub unpacked: Vec<u8>,
    /// Unpacked and decoded, with `\n` for line ends: whole lines, just beyond the limit for a text file.
    pub text: String,
    /// Whether `text` is the whole file, and within that limit.
    pub is_whole: bool,
    pub glimpse: Glimpse,
    /// The start of `text`, in lower case.
    pub lowered: Vec<u8>,
    /// Whether the user chose the format, and needs no warning that it is a guess.
    pub format_is_named: bool,
    pub picks: Picks,
}

impl Head {
    pub fn read(file: &mut File, format_is_named: bool) -> Result<Self> {
        let magic = file.read(0, 16)?;
        let (mut unpacker, mut unpacked) = (Unpacker::new(file)?, Vec::new());
        while unpacked.len() < UNPACKED_BYTES && !unpacker.ended {
            unpacked.extend(unpacker.slice(file)?);
        }
        unpacked.truncate(UNPACKED_BYTES);
        let (text, is_whole) = Text::new(file)?.start(file)?;
        Ok(Self {
            magic,
            is_packed: unpacker.is_packed(),
            unpacked,
            glimpse: Glimpse::new(&text),
            lowered: text.as_bytes()[..text.len().min(SNIFFED_BYTES)].to_ascii_lowercase(),
            text,
            is_whole,
            format_is_named,
            picks: Picks::new(),
        })
    }

    /// Whether its start has all these marks, which are in lower case.
    pub fn mentions(&self, marks: &[&str]) -> bool {
        marks.iter().all(|mark| memchr::memmem::find(&self.lowered, mark.as_bytes()).is_some())
    }

    /// The text of a format that is read in one piece.
    pub fn whole_text(&self, what: &str) -> Result<&str> {
        if self.is_whole {
            return Ok(&self.text);
        }
        Err(Problem::new(format!("{what} may be at most {} MiB", limits::TEXT_BYTES >> 20)))
    }
}

/// By role, the name of its column. An empty name says that none has the role.
pub type Picks = BTreeMap<String, String>;
