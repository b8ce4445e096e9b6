//! A file's bytes in slices, unpacked if they are gzip, zstd or bzip2.

use crate::file::{CHUNK_BYTES, File, Queue};
use crate::zstd;
use flate2::write::MultiGzDecoder;
use numalab_base::Result;
use std::io::{self, Read, Write};

/// Parsing text costs more than decoding records, so a slice takes less of it. Every decoder stops at about this
/// much, so a tiny file cannot unpack to gigabytes at once.
const SLICE_BYTES: usize = CHUNK_BYTES / 4;

enum Decoder {
    Gzip(Box<MultiGzDecoder<Vec<u8>>>),
    Zstd(Box<zstd::Unpacker>),
    /// `None` between two streams.
    Bzip2(Option<bzip2::Decompress>),
}

pub struct Unpacker {
    offset: u64,
    raw: Queue,
    decoder: Option<Decoder>,
    /// The last slice has been given.
    pub ended: bool,
    /// The packed stream broke off.
    pub cut_off: bool,
}

impl Unpacker {
    pub fn new(file: &mut File) -> Result<Self> {
        let decoder = match file.read(0, 10)?[..] {
            [0x1f, 0x8b, ..] => Some(Decoder::Gzip(Box::new(MultiGzDecoder::new(Vec::new())))),
            [0x28, 0xb5, 0x2f, 0xfd, ..] | [0x50..=0x5f, 0x2a, 0x4d, 0x18, ..] => {
                Some(Decoder::Zstd(Box::default()))
            }
            [b'B', b'Z', b'h', b'1'..=b'9', b'1', b'A', b'Y', ..] => Some(Decoder::Bzip2(None)),
            _ => None,
        };
        Ok(Self { offset: 0, raw: Queue::default(), decoder, ended: false, cut_off: false })
    }

    pub fn is_packed(&self) -> bool {
        self.decoder.is_some()
    }

    /// The share of the file that has been unpacked.
    pub fn progress(&self, file: &File) -> f64 {
        (self.offset - self.raw.waiting().len() as u64) as f64 / file.size().max(1) as f64
    }

    /// It may be empty before the end.
    pub fn slice(&mut self, file: &mut File) -> Result<Vec<u8>> {
        if self.raw.waiting().is_empty() {
            self.raw.push(&file.read(self.offset, CHUNK_BYTES)?);
            self.offset += self.raw.waiting().len() as u64;
        }
        let (bytes, ending) = match &mut self.decoder {
            None if self.raw.waiting().is_empty() => (Vec::new(), Some(Ending::Whole)),
            None => (self.raw.take(SLICE_BYTES).to_vec(), None),
            Some(Decoder::Gzip(gzip)) => gunzip(gzip, &mut self.raw),
            Some(Decoder::Zstd(zstd)) => unzstd(zstd, &mut self.raw),
            Some(Decoder::Bzip2(stream)) => bunzip(stream, &mut self.raw),
        };
        self.ended |= ending.is_some();
        self.cut_off |= ending == Some(Ending::Broken);
        Ok(bytes)
    }
}

#[derive(PartialEq)]
enum Ending {
    Whole,
    Broken,
}

/// In these three, an empty `raw` means that the file has no more.
type Slice = (Vec<u8>, Option<Ending>);

fn gunzip(gzip: &mut MultiGzDecoder<Vec<u8>>, raw: &mut Queue) -> Slice {
    let mut ending = raw.waiting().is_empty().then_some(Ending::Whole);
    while !raw.waiting().is_empty() && gzip.get_ref().len() < SLICE_BYTES && ending.is_none() {
        match gzip.write(raw.waiting()) {
            Ok(used) if used > 0 => _ = raw.take(used),
            _ => ending = Some(Ending::Broken),
        }
    }
    if ending.is_some() && gzip.try_finish().is_err() {
        ending = Some(Ending::Broken);
    }
    (std::mem::take(gzip.get_mut()), ending)
}

fn unzstd(zstd: &mut zstd::Unpacker, raw: &mut Queue) -> Slice {
    let (mut plain, mut ending, is_last) = (Queue::default(), None, raw.waiting().is_empty());
    while plain.waiting().len() < SLICE_BYTES && ending.is_none() {
        match zstd.pull(&mut plain) {
            Ok(true) => {}
            Ok(false) if !raw.waiting().is_empty() => zstd.push(raw.take(SLICE_BYTES / 4)),
            Ok(false) if !is_last => break,
            Ok(false) if zstd.close() => {}
            Ok(false) if zstd.ended_whole() => ending = Some(Ending::Whole),
            _ => ending = Some(Ending::Broken),
        }
    }
    (plain.waiting().to_vec(), ending)
}

fn bunzip(stream: &mut Option<bzip2::Decompress>, raw: &mut Queue) -> Slice {
    let (mut plain, is_last) = (Vec::with_capacity(SLICE_BYTES), raw.waiting().is_empty());
    if is_last && stream.is_none() {
        return (plain, Some(Ending::Whole));
    }
    let decoder = stream.get_or_insert_with(|| bzip2::Decompress::new(false));
    let before = decoder.total_in();
    let status = decoder.decompress_vec(raw.waiting(), &mut plain);
    let used = raw.take((decoder.total_in() - before) as usize).len();
    match status {
        Ok(bzip2::Status::StreamEnd) => *stream = None,
        Ok(_) if used > 0 || !plain.is_empty() => {}
        _ => return (plain, Some(Ending::Broken)),
    }
    (plain, None)
}

/// The unpacked bytes, for a library that pulls them.
pub struct Stream<'a> {
    file: &'a mut File,
    unpacker: Unpacker,
    waiting: Queue,
}

impl<'a> Stream<'a> {
    pub fn new(file: &'a mut File) -> Result<Self> {
        Ok(Self { unpacker: Unpacker::new(file)?, file, waiting: Queue::default() })
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.waiting.waiting().is_empty() && !self.unpacker.ended {
            let slice =
                self.unpacker.slice(self.file).map_err(|problem| io::Error::other(problem.message))?;
            self.waiting.push(&slice);
        }
        self.waiting.take(buffer.len()).read(buffer)
    }
}
