//! The readers, through the door that hosts use.

mod code;
mod counters;
mod csv;
mod csv_ambiguity;
mod diagnosis;
mod edges;
mod exports;
mod hostile;
mod listings;
mod machines;
mod numactl;
mod opener;
mod packed;
mod perf;
mod perf_text;
mod perf_writer;
mod picks;
mod session;
mod spe;
mod tables;
mod timer;
mod vendor_tables;
mod vendors;

use numalab_base::{Problem, Result};
use numalab_model::trace::{Inspection, Trace};
use numalab_readers::{Content, Opened, Opener};
use std::io::Write;

fn repository_file(path: &str) -> Vec<u8> {
    std::fs::read(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).expect(path)
}

fn fixture(name: &str) -> Vec<u8> {
    repository_file(&format!("tests/fixtures/{name}"))
}

fn text_fixture(name: &str) -> String {
    String::from_utf8(fixture(name)).unwrap().replace("\r\n", "\n")
}

fn open(bytes: impl Into<Vec<u8>>) -> Result<Opened> {
    Opener::new(Box::new(bytes.into()), None)?.finish()
}

/// The trace and its warnings, joined.
fn read(bytes: impl Into<Vec<u8>>) -> (Trace, String) {
    let opened = open(bytes).unwrap();
    let warnings = warnings_of(&opened.inspection);
    let Content::Trace(trace) = opened.content else { panic!("no trace: {warnings}") };
    (trace, warnings)
}

fn refusal(bytes: impl Into<Vec<u8>>) -> Problem {
    open(bytes).err().expect("the file was accepted")
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// The same text in the encodings and line ends that people's tools save.
fn savings(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let utf16 = |mark: &str, unit: fn(u16) -> [u8; 2]| {
        format!("{mark}{text}").replace('\n', "\r\n").encode_utf16().flat_map(unit).collect()
    };
    vec![
        ("BOM", format!("\u{feff}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        (
            "colours",
            String::from_iter(text.lines().map(|line| format!("\x1b[1;32m{line}\x1b[m\x1b[K\n"))).into(),
        ),
        ("no last line end", text.trim_end().into()),
        ("UTF-16LE", utf16("\u{feff}", u16::to_le_bytes)),
        ("UTF-16BE", utf16("\u{feff}", u16::to_be_bytes)),
        ("gzip", gzip(text.as_bytes())),
        ("joined gzip", [gzip(&text.as_bytes()[..9]), gzip(&text.as_bytes()[9..])].concat()),
    ]
}

fn warnings_of(inspection: &Inspection) -> String {
    Vec::from_iter(inspection.warnings.iter().map(|warning| warning.text.as_str())).join("\n")
}
