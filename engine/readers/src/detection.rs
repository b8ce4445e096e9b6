//! How a file finds its reader.

use crate::registry::{Format, Head};
use crate::{FORMATS, csv, guess};
use numalab_base::{Problem, Result};

/// The ids that override detection.
pub fn formats() -> Vec<&'static str> {
    FORMATS.iter().map(|format| format.id).collect()
}

pub fn by_id(id: &str) -> Result<&'static Format> {
    let found = FORMATS.iter().find(|format| format.id.eq_ignore_ascii_case(id));
    found.ok_or_else(|| Problem::new(format!("there is no format `{id}`")).suggest(id, formats()))
}

pub fn detect(head: &Head) -> Result<&'static Format> {
    let is_wide = |pair: &[u8]| matches!(pair, [0, b'\t'..=b'~'] | [b'\t'..=b'~', 0]);
    if head.unpacked.get(..16).is_some_and(|start| start.chunks(2).all(is_wide)) {
        return Err(
            Problem::new("this looks like UTF-16 without a byte order mark").hint("Save it as UTF-8.")
        );
    }
    // A table of accesses may mention anything in its other columns.
    let is_outdone = |format: &Format| format.summary.is_empty() && csv::has_accesses(head);
    // One from `numalab convert` holds a whole command line, which may look like any format.
    if csv::is_described(head) {
        return Ok(&csv::FORMAT);
    }
    let found = FORMATS.iter().find(|format| (format.sniff)(head) && !is_outdone(format));
    found.ok_or_else(|| guess::refusal(head, FORMATS))
}
