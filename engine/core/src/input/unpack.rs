//! A file's bytes in slices, unpacked if they are gzip.

use super::file::{CHUNK_BYTES, File, Queue};
use crate::problem::Result;
use flate2::write::MultiGzDecoder;
use std::io::Write;

/// Parsing text costs more than decoding records, so a slice takes less of it.
const SLICE_BYTES: usize = CHUNK_BYTES / 4;

pub struct Unpacker {
    offset: u64,
    raw: Queue,
    gzip: Option<MultiGzDecoder<Vec<u8>>>,
    /// The last slice has been given.
    pub ended: bool,
    /// The gzip stream broke off.
    pub cut_off: bool,
}

impl Unpacker {
    pub fn new(file: &mut File) -> Result<Self> {
        let gzip = (file.read(0, 2)? == [0x1f, 0x8b]).then(|| MultiGzDecoder::new(Vec::new()));
        Ok(Self { offset: 0, raw: Queue::default(), gzip, ended: false, cut_off: false })
    }

    /// The share of the file that has been unpacked.
    pub fn progress(&self, file: &File) -> f64 {
        (self.offset - self.raw.waiting().len() as u64) as f64 / file.size().max(1) as f64
    }

    pub fn slice(&mut self, file: &mut File) -> Result<Vec<u8>> {
        if self.raw.waiting().is_empty() {
            self.raw.push(&file.read(self.offset, CHUNK_BYTES)?);
            self.offset += self.raw.waiting().len() as u64;
        }
        self.ended = self.raw.waiting().is_empty();
        let Some(gzip) = &mut self.gzip else { return Ok(self.raw.take(SLICE_BYTES).to_vec()) };
        // Each write yields a bounded amount, so a tiny file cannot unpack to gigabytes at once.
        while !self.raw.waiting().is_empty() && gzip.get_ref().len() < SLICE_BYTES && !self.ended {
            match gzip.write(self.raw.waiting()) {
                Ok(used) if used > 0 => _ = self.raw.take(used),
                _ => (self.ended, self.cut_off) = (true, true),
            }
        }
        self.cut_off |= self.ended && gzip.try_finish().is_err();
        Ok(std::mem::take(gzip.get_mut()))
    }
}
