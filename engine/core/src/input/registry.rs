//! What each reader must offer, and how a file finds its reader.

use super::file::File;
use super::lines::Glimpse;
use super::listing::Scan;
use super::text::Text;
use super::unpack::Unpacker;
use super::{Content, FORMATS, Step, csv, record_hint};
use crate::limits;
use crate::problem::{Problem, Result};
use crate::warning::Warning;

/// Enough for many records of a binary format.
const UNPACKED_BYTES: usize = 4096;
/// Detection by a phrase needs no more than this.
const SNIFFED_BYTES: usize = 1 << 16;

/// The part of the progress bar that a trace reader spends on the file; the rest is for sorting.
pub const READING_SHARE: f64 = 0.8;

pub struct Format {
    pub id: &'static str,
    /// Completes "numalab reads ...". It is empty for one that holds no accesses, machine or scenario.
    pub summary: &'static str,
    pub sniff: fn(&Head) -> bool,
    pub open: Open,
}

pub enum Open {
    Reader(OpenReader),
    /// It reads the file's own bytes, in any order, so a packed file is unpacked for it.
    Seeking(OpenReader),
    /// A trace that is nothing but accesses in order.
    Listing(fn(&mut File, &Head) -> Result<Box<dyn Scan>>),
}

type OpenReader = fn(&mut File, &Head, keep_one_in: u32) -> Result<Box<dyn Reader>>;

pub trait Reader {
    /// Does a few milliseconds of work. Not called again after it is done or has failed.
    fn advance(&mut self, file: &mut File) -> Result<Step<Findings>>;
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
    fn advance(&mut self, _: &mut File) -> Result<Step<Findings>> {
        self.take().map(Step::Done).ok_or_else(|| Problem::new("this file has been read already"))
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
    pub picks: csv::Picks,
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
            picks: csv::Picks::new(),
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

/// The ids that override detection.
pub fn formats() -> Vec<&'static str> {
    FORMATS.iter().map(|format| format.id).collect()
}

pub fn by_id(id: &str) -> Result<&'static Format> {
    let found = FORMATS.iter().find(|format| format.id.eq_ignore_ascii_case(id));
    found.ok_or_else(|| Problem::new(format!("there is no format `{id}`")).suggest(id, formats()))
}

pub fn detect(head: &Head) -> Result<&'static Format> {
    // A table of accesses may mention anything in its other columns.
    let is_outdone = |format: &Format| format.summary.is_empty() && csv::has_accesses(head);
    // One from `numalab convert` holds a whole command line, which may look like any format.
    if csv::is_described(head) {
        return Ok(&csv::FORMAT);
    }
    FORMATS.iter().find(|format| (format.sniff)(head) && !is_outdone(format)).ok_or_else(|| {
        let known: Vec<&str> =
            FORMATS.iter().map(|format| format.summary).filter(|summary| !summary.is_empty()).collect();
        let counters = "counters from perf stat, Intel PCM, numastat and numa_maps";
        let hint = csv::preview(&head.text)
            .map_or(record_hint(), |_| format!("{}\n{}", csv::PICK_HINT, record_hint()));
        Problem::new(format!("{}. numalab reads {}; {counters}", describe(head), known.join("; "))).hint(hint)
    })
}

/// Names the files that people are likely to try by mistake.
fn describe(head: &Head) -> &'static str {
    let starts = |magics: &[&[u8]]| magics.iter().any(|magic| head.magic.starts_with(magic));
    let mentions = |phrases: &[&str]| phrases.iter().any(|phrase| head.text.contains(phrase));
    if head.text.trim().is_empty() {
        "this file is empty"
    } else if starts(&[b"\x89PNG", b"\xff\xd8\xff", b"GIF8"]) {
        "this is an image, not a trace"
    } else if head.unpacked.starts_with(b"PAR1") {
        "this is Parquet, which only the command line reads, from an unpacked file: `numalab convert FILE trace.numalab` makes one that opens anywhere"
    } else if starts(&[b"PK\x03\x04", b"\xd0\xcf\x11\xe0"]) {
        "this is an archive or a workbook: unpack it, or save the sheet as CSV"
    } else if starts(&[b"\xfd7zXZ", b"\x04\x22\x4d\x18", b"7z\xbc\xaf"]) {
        "this file is packed with xz, lz4 or 7-Zip: unpack it first"
    } else if mentions(&["# Samples:", "# captured on", "Trace Event Information", "|OP ", "mem-loads"]) {
        "this is text printed by perf, in a form without samples: open the perf.data that it came from"
    } else {
        "this file is not a trace, a graph, a machine or a scenario"
    }
}
