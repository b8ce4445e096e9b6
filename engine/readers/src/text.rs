//! Text however it was saved: packed or not, UTF-8 or UTF-16, with any line ends and a terminal's colours.

use crate::file::{File, Queue};
use crate::unpack::Unpacker;
use anstream::adapter::StripBytes;
use encoding_rs::{Decoder, UTF_8};
use memchr::memchr;
use numalab_base::{Problem, Result, limits};
use std::borrow::Cow;

const ESC: u8 = 0x1b;

pub struct Text {
    unpacker: Unpacker,
    decoder: Decoder,
    decoded: Queue,
    after_cr: bool,
    /// Set once the current line has shown an escape. A terminal's control sequence may span two slices.
    escapes: Option<StripBytes>,
    /// The last line has no line end.
    pub ends_in_mid_line: bool,
    /// Of the line last given.
    pub line_number: u32,
}

impl Text {
    pub fn new(file: &mut File) -> Result<Self> {
        Ok(Self {
            unpacker: Unpacker::new(file)?,
            // It follows a byte order mark to UTF-16.
            decoder: UTF_8.new_decoder(),
            decoded: Queue::default(),
            after_cr: false,
            escapes: None,
            ends_in_mid_line: false,
            line_number: 0,
        })
    }

    /// The first lines, and whether they are the whole text and within the limit.
    pub fn start(mut self, file: &mut File) -> Result<(String, bool)> {
        while !self.ended() && self.decoded.waiting().len() <= limits::TEXT_BYTES {
            self.fill(file)?;
        }
        let bytes = self.decoded.waiting();
        let whole = self.ended() && !self.cut_off() && bytes.len() <= limits::TEXT_BYTES;
        let last_line_end = bytes.iter().rposition(|&byte| byte == b'\n').filter(|_| !whole);
        Ok((String::from_utf8_lossy(&bytes[..last_line_end.unwrap_or(bytes.len())]).into_owned(), whole))
    }

    /// All of it, for a format that is read in one piece.
    pub fn whole(mut self, file: &mut File, what: &str, limit_bytes: usize) -> Result<String> {
        while !self.ended() {
            self.fill(file)?;
            if self.decoded.waiting().len() > limit_bytes {
                return Err(Problem::new(format!("{what} may be at most {} MiB", limit_bytes >> 20)));
            }
        }
        Ok(String::from_utf8_lossy(self.decoded.waiting()).into_owned())
    }

    /// The share of the file that has been decoded.
    pub fn progress(&self, file: &File) -> f64 {
        self.unpacker.progress(file)
    }

    /// Whether there is nothing left for [`Text::fill`] to add.
    pub fn ended(&self) -> bool {
        self.unpacker.ended
    }

    /// Whether the packed stream broke off, so that the last line may be a part of one.
    pub fn cut_off(&self) -> bool {
        self.unpacker.cut_off
    }

    /// Decodes one more slice.
    pub fn fill(&mut self, file: &mut File) -> Result<()> {
        let unpacked = self.unpacker.slice(file)?;
        let mut text =
            String::with_capacity(self.decoder.max_utf8_buffer_length(unpacked.len()).unwrap_or(0));
        _ = self.decoder.decode_to_string(&unpacked, &mut text, false);
        let mut bytes = text.into_bytes();
        if self.after_cr || memchr(b'\r', &bytes).is_some() {
            bytes.retain_mut(|byte| {
                let second_of_crlf = std::mem::replace(&mut self.after_cr, *byte == b'\r') && *byte == b'\n';
                *byte = if self.after_cr { b'\n' } else { *byte };
                !second_of_crlf
            });
        }
        if self.escapes.is_some() || memchr(ESC, &bytes).is_some() {
            bytes = self.without_escapes(&bytes);
        }
        self.decoded.push(&bytes);
        Ok(())
    }

    /// A control sequence that is never closed ends with its line, so that it cannot swallow the rest of the file.
    fn without_escapes(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut kept = Vec::with_capacity(bytes.len());
        for (index, part) in bytes.split(|&byte| byte == b'\n').enumerate() {
            if index > 0 {
                kept.push(b'\n');
                self.escapes = None;
            }
            if self.escapes.is_some() || memchr(ESC, part).is_some() {
                kept.extend(self.escapes.get_or_insert_default().strip_next(part).flatten());
            } else {
                kept.extend(part);
            }
        }
        kept
    }

    /// The next whole line among the slices decoded so far.
    pub fn line(&mut self) -> Result<Option<Cow<'_, str>>> {
        Ok(self.line_bytes()?.map(String::from_utf8_lossy))
    }

    /// The same, for a format that is ASCII.
    #[inline]
    pub fn line_bytes(&mut self) -> Result<Option<&[u8]>> {
        let waiting = self.decoded.waiting();
        let end = memchr(b'\n', waiting);
        let length = end.unwrap_or(waiting.len());
        if length > limits::TEXT_BYTES {
            return Err(line_too_long(self.line_number.saturating_add(1)));
        }
        if end.is_none() && (!self.ended() || self.cut_off() || length == 0) {
            return Ok(None);
        }
        self.ends_in_mid_line = end.is_none();
        self.line_number = self.line_number.saturating_add(1);
        Ok(Some(&self.decoded.take(length + 1)[..length]))
    }
}

pub fn not_utf8(line: u32) -> Problem {
    Problem::at_line(line, "this line is not UTF-8")
        .hint("Save the file as UTF-8. In Excel, choose “CSV UTF-8”.")
}

pub fn line_too_long(line: u32) -> Problem {
    Problem::at_line(line, format!("a line may be at most {} MiB", limits::TEXT_BYTES >> 20))
}
