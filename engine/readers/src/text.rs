//! Text however it was saved: packed or not, UTF-8 or UTF-16, with any line ends and a terminal's colours.

use crate::file::File;
use crate::unpack::Unpacker;
use anstream::adapter::StripBytes;
use encoding_rs::{Decoder, UTF_8};
use memchr::memchr;
use numalab_base::{Problem, Result, limits};

const ESC: u8 = 0x1b;

pub struct Text {
    unpacker: Unpacker,
    decoder: Decoder,
    decoded: String,
    /// So many bytes of it have been given as lines.
    taken: usize,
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
            decoded: String::new(),
            taken: 0,
            after_cr: false,
            escapes: None,
            ends_in_mid_line: false,
            line_number: 0,
        })
    }

    /// The first lines, and whether they are the whole text and within the limit.
    pub fn start(mut self, file: &mut File) -> Result<(String, bool)> {
        while !self.ended() && self.decoded.len() <= limits::TEXT_BYTES {
            self.fill(file)?;
        }
        let whole = self.ended() && !self.cut_off() && self.decoded.len() <= limits::TEXT_BYTES;
        if let Some(last_line_end) = self.decoded.rfind('\n').filter(|_| !whole) {
            self.decoded.truncate(last_line_end);
        }
        Ok((self.decoded, whole))
    }

    /// All of it, for a format that is read in one piece.
    pub fn whole(mut self, file: &mut File, what: &str, limit_bytes: usize) -> Result<String> {
        while !self.ended() {
            self.fill(file)?;
            if self.decoded.len() > limit_bytes {
                return Err(Problem::new(format!("{what} may be at most {} MiB", limit_bytes >> 20)));
            }
        }
        Ok(self.decoded)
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
        // A CR LF may span two slices, with an empty one between them.
        let ends_in_cr = text.bytes().last().map_or(self.after_cr, |last| last == b'\r');
        if std::mem::replace(&mut self.after_cr, ends_in_cr) && text.starts_with('\n') {
            text.remove(0);
        }
        if memchr(b'\r', text.as_bytes()).is_some() {
            text = text.replace("\r\n", "\n").replace('\r', "\n");
        }
        if self.escapes.is_some() || memchr(ESC, text.as_bytes()).is_some() {
            text = self.without_escapes(text.as_bytes());
        }
        self.decoded.drain(..std::mem::take(&mut self.taken));
        self.decoded += &text;
        Ok(())
    }

    /// A control sequence that is never closed ends with its line, so that it cannot swallow the rest of the file.
    fn without_escapes(&mut self, bytes: &[u8]) -> String {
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
        String::from_utf8_lossy(&kept).into_owned()
    }

    /// The next whole line among the slices decoded so far.
    #[inline]
    pub fn line(&mut self) -> Result<Option<&str>> {
        let waiting = &self.decoded[self.taken..];
        let end = memchr(b'\n', waiting.as_bytes());
        let length = end.unwrap_or(waiting.len());
        if length > limits::TEXT_BYTES {
            return Err(line_too_long(self.line_number.saturating_add(1)));
        }
        if end.is_none() && (!self.ended() || self.cut_off() || length == 0) {
            return Ok(None);
        }
        self.ends_in_mid_line = end.is_none();
        self.line_number = self.line_number.saturating_add(1);
        self.taken += length + usize::from(end.is_some());
        Ok(Some(&waiting[..length]))
    }
}

/// For names that must be told apart. Two that differ only in letters which could not be decoded would become one.
pub fn check_letters(names: &str, line: u32) -> Result<()> {
    if names.contains(char::REPLACEMENT_CHARACTER) { Err(not_utf8(line)) } else { Ok(()) }
}

pub fn not_utf8(line: u32) -> Problem {
    Problem::at_line(line, "this line is not UTF-8")
        .hint("Save the file as UTF-8. In Excel, choose “CSV UTF-8”.")
}

pub fn line_too_long(line: u32) -> Problem {
    Problem::at_line(line, format!("a line may be at most {} MiB", limits::TEXT_BYTES >> 20))
}
