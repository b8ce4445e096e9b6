//! What a table says of its whole trace: a recording's header, in a column of its own.
//!
//! Comments and extra rows would trouble pandas, DuckDB and spreadsheets, and would not outlast being saved
//! again. A column does. Each cell has the form's version and the mark of a simulated trace, so those
//! survive any filter. The first cells also have the header's JSON, in numbered pieces that survive sorting:
//!
//! ```text
//! v2 simulated 1/2 <{"kind":"accesses",>
//! v2 simulated 2/2 <"samples":3}>
//! v2 simulated
//! ```

use crate::trace::Trace;
use crate::trace::stored::Header;
use numalab_base::warning::Warning;
use std::fmt::Write;

pub const COLUMN: &str = "numalab";
/// Tables without the column are version 1.
pub const VERSION: u32 = 2;
const SIMULATED: &str = "simulated";
/// A spreadsheet's cell holds 32,767 characters.
const PIECE_BYTES: usize = 30_000;

/// The column's cells, for writing.
pub struct Description {
    /// Of the first rows.
    pub pieces: Vec<String>,
    /// Of all other rows.
    mark: String,
}

impl Description {
    pub fn of(trace: &Trace, warnings: &[Warning]) -> serde_json::Result<Self> {
        let json = in_safe_characters(&serde_json::to_string(&Header {
            fetches: 0,
            ..Header::of(trace, warnings)
        })?);
        let mark =
            if trace.is_simulated() { format!("v{VERSION} {SIMULATED}") } else { format!("v{VERSION}") };
        let count = json.len().div_ceil(PIECE_BYTES);
        let piece = |(number, bytes)| format!("{mark} {number}/{count} <{}>", String::from_utf8_lossy(bytes));
        Ok(Self { pieces: (1..).zip(json.as_bytes().chunks(PIECE_BYTES)).map(piece).collect(), mark })
    }

    pub fn cell(&self, row: usize) -> &str {
        self.pieces.get(row).unwrap_or(&self.mark)
    }
}

/// ASCII outlasts any encoding that a spreadsheet saves in. Without other delimiters than the comma, a wrong
/// choice of delimiter cannot start a cell, and so a formula, within a name. In JSON all these are in strings.
fn in_safe_characters(json: &str) -> String {
    let mut safe = String::with_capacity(json.len());
    for unit in json.encode_utf16() {
        match u8::try_from(unit) {
            Ok(byte) if byte.is_ascii() && !b";|".contains(&byte) => safe.push(byte.into()),
            _ => _ = write!(safe, "\\u{unit:04x}"),
        }
    }
    safe
}

/// One of the column's cells, as read.
pub struct Cell<'a> {
    pub version: u32,
    pub is_simulated: bool,
    pub piece: Option<Piece<'a>>,
}

pub struct Piece<'a> {
    /// From 1 to `count`.
    pub number: usize,
    pub count: usize,
    pub json: &'a str,
}

impl<'a> Cell<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        let (version, rest) = text.split_once(' ').unwrap_or((text, ""));
        let version = version.strip_prefix('v')?.parse().ok()?;
        let after_mark = rest.strip_prefix(SIMULATED);
        let rest = after_mark.unwrap_or(rest).trim_start();
        let piece = if rest.is_empty() || version != VERSION { None } else { Some(Piece::parse(rest)?) };
        Some(Self { version, is_simulated: after_mark.is_some(), piece })
    }
}

impl<'a> Piece<'a> {
    fn parse(text: &'a str) -> Option<Self> {
        let (place, json) = text.strip_suffix('>')?.split_once(" <")?;
        let (number, count) = place.split_once('/')?;
        let (number, count) = (number.parse().ok()?, count.parse().ok()?);
        (1..=count).contains(&number).then_some(Self { number, count, json })
    }
}
