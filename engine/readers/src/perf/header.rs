//! The file header: where the records lie, and in file mode the events and features around them.

use super::bytes::Bytes;
use super::event::Event;
use super::features;
use super::recording::Recording;
use crate::file::File;
use crate::record_hint;
use numalab_base::{Problem, Result};
use std::ops::Range;

const PIPE_HEADER_BYTES: u64 = 16;
const FILE_HEADER_BYTES: usize = 104;
/// Far beyond any real list of events, list of ids or feature that we read.
const SECTION_BYTES: u64 = 8 << 20;

/// Fills in what `recording` needs before its first record, and gives the range of the records.
pub fn read(file: &mut File, recording: &mut Recording) -> Result<Range<u64>> {
    let header = file.read(0, FILE_HEADER_BYTES)?;
    check_magic(&header)?;
    let word = |index: u64| Bytes(&header).u64_at(index * 8).ok_or_else(damaged);
    if word(1)? == PIPE_HEADER_BYTES {
        return Ok(PIPE_HEADER_BYTES..file.size());
    }
    let (entry_bytes, data_start, data_bytes, feature_bits) = (word(2)?, word(5)?, word(6)?, word(9)?);
    let entries = section(file, word(3)?, word(4)?)?.ok_or_else(damaged)?;
    read_events(file, &entries, entry_bytes, recording)?;

    // perf writes the size of the data, and the features after it, only when it ends in good order.
    let data_end = data_start.saturating_add(data_bytes);
    if data_bytes == 0 || data_end > file.size() {
        recording.cut_off = true;
        return Ok(data_start.min(file.size())..file.size());
    }
    for feature in features::WANTED.into_iter().filter(|feature| feature_bits >> feature & 1 == 1) {
        let earlier = u64::from((feature_bits & ((1 << feature) - 1)).count_ones());
        let entry = file.read(data_end + earlier * 16, 16)?;
        let place = Bytes(&entry).u64_at(0).zip(Bytes(&entry).u64_at(8));
        match place.map_or(Ok(None), |(offset, length)| section(file, offset, length))? {
            Some(bytes) => recording.features.add(feature, Bytes(&bytes), &mut recording.events),
            None => recording.features.damaged = true,
        }
    }
    Ok(data_start..data_end)
}

fn check_magic(header: &[u8]) -> Result<()> {
    let message = match header.get(..8) {
        Some(b"PERFILE2") => return Ok(()),
        Some(b"2ELIFREP") => "this perf.data is from a big-endian machine, which numalab cannot read",
        Some(b"PERFFILE") => "this perf.data is in the first format, from before Linux 3.4",
        _ => "this is not a perf.data: it does not start with PERFILE2",
    };
    Err(Problem::new(message).hint(record_hint()))
}

/// Each entry is an attribute followed by the place of its ids.
fn read_events(file: &mut File, entries: &[u8], entry_bytes: u64, recording: &mut Recording) -> Result<()> {
    if !(64..=4096).contains(&entry_bytes) {
        return Err(damaged());
    }
    let mut id_bytes = 0;
    for entry in entries.chunks_exact(entry_bytes as usize) {
        let (attr, place) = entry.split_at(entry.len() - 16);
        let (offset, length) = Bytes(place).u64_at(0).zip(Bytes(place).u64_at(8)).ok_or_else(damaged)?;
        id_bytes = length.saturating_add(id_bytes);
        let ids = section(file, offset, length)?.filter(|_| id_bytes <= SECTION_BYTES).ok_or_else(damaged)?;
        recording.events.add(Event::parse(attr).ok_or_else(damaged)?, Bytes(&ids));
    }
    Ok(())
}

/// `None` unless it is all there.
fn section(file: &mut File, offset: u64, length: u64) -> Result<Option<Vec<u8>>> {
    if length > SECTION_BYTES || offset.saturating_add(length) > file.size() {
        return Ok(None);
    }
    file.read(offset, length as usize).map(Some)
}

fn damaged() -> Problem {
    Problem::new("the header of this perf.data is cut off or damaged")
        .hint(format!("Copy the file again, or make a new one. {}", record_hint()))
}
