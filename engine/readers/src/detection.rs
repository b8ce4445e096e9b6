//! How a file finds its reader.

use crate::registry::{Format, Head};
use crate::{FORMATS, csv, record_hint};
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
