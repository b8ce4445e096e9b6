//! Text however it was saved: packed or not, UTF-8, UTF-16 or Latin-1, with any line ends and a terminal's colours.

use super::file::{File, Queue};
use super::unpack::Unpacker;
use crate::limits;
use crate::problem::{Problem, Result};
use memchr::memchr;
use std::borrow::Cow;

pub struct Text {
    unpacker: Unpacker,
    /// Chosen when the first bytes are unpacked.
    encoding: Option<Encoding>,
    /// Half a UTF-16 unit, or half a pair, waiting for the next slice.
    undecoded: Vec<u8>,
    decoded: Queue,
    after_cr: bool,
    escape: Escape,
    /// The last line has no line end.
    pub ends_in_mid_line: bool,
    /// Of the line last given.
    pub line_number: u32,
}

#[derive(Clone, Copy)]
enum Encoding {
    Bytes,
    Utf16(fn([u8; 2]) -> u16),
}

const ESC: u8 = 0x1b;

/// How far one of a terminal's control sequences has got (ECMA-48, 5.4). It may span two slices.
#[derive(Clone, Copy, PartialEq)]
enum Escape {
    Outside,
    Begun,
    Parameters,
}

impl Escape {
    fn is_text(&mut self, byte: u8) -> bool {
        let is_text;
        (*self, is_text) = match (*self, byte) {
            (_, ESC) => (Self::Begun, false),
            (Self::Begun, b'[') | (Self::Parameters, 0x20..=0x3f) => (Self::Parameters, false),
            (Self::Parameters, 0x40..=0x7e) => (Self::Outside, false),
            _ => (Self::Outside, true),
        };
        is_text
    }
}

impl Text {
    pub fn new(file: &mut File) -> Result<Self> {
        Ok(Self {
            unpacker: Unpacker::new(file)?,
            encoding: None,
            undecoded: Vec::new(),
            decoded: Queue::default(),
            after_cr: false,
            escape: Escape::Outside,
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
        let lines = bytes[..last_line_end.unwrap_or(bytes.len())].split_inclusive(|&byte| byte == b'\n');
        Ok((lines.map(to_str).collect(), whole))
    }

    /// All of it, for a format that is read in one piece.
    pub fn whole(mut self, file: &mut File, what: &str, limit_bytes: usize) -> Result<String> {
        while !self.ended() {
            self.fill(file)?;
            if self.decoded.waiting().len() > limit_bytes {
                return Err(Problem::new(format!("{what} may be at most {} MiB", limit_bytes >> 20)));
            }
        }
        Ok(self.decoded.waiting().split_inclusive(|&byte| byte == b'\n').map(to_str).collect())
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
        let bytes = self.unpacker.slice(file)?;
        let mut bytes = self.decode(bytes);
        if self.escape != Escape::Outside || memchr(ESC, &bytes).is_some() {
            bytes.retain(|&byte| self.escape.is_text(byte));
        }
        if self.after_cr || memchr(b'\r', &bytes).is_some() {
            bytes.retain_mut(|byte| {
                let second_of_crlf = std::mem::replace(&mut self.after_cr, *byte == b'\r') && *byte == b'\n';
                *byte = if self.after_cr { b'\n' } else { *byte };
                !second_of_crlf
            });
        }
        self.decoded.push(&bytes);
        Ok(())
    }

    /// The next whole line among the slices decoded so far.
    pub fn line(&mut self) -> Result<Option<Cow<'_, str>>> {
        Ok(self.line_bytes()?.map(to_str))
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

    fn decode(&mut self, mut bytes: Vec<u8>) -> Vec<u8> {
        if self.encoding.is_none() && !bytes.is_empty() {
            let (encoding, mark) = match bytes[..] {
                [0xef, 0xbb, 0xbf, ..] => (Encoding::Bytes, 3),
                [0xff, 0xfe, ..] => (Encoding::Utf16(u16::from_le_bytes), 2),
                [0xfe, 0xff, ..] => (Encoding::Utf16(u16::from_be_bytes), 2),
                [1..=255, 0, 1..=255, 0, ..] => (Encoding::Utf16(u16::from_le_bytes), 0),
                [0, 1..=255, 0, 1..=255, ..] => (Encoding::Utf16(u16::from_be_bytes), 0),
                _ => (Encoding::Bytes, 0),
            };
            self.encoding = Some(encoding);
            bytes.drain(..mark);
        }
        let Some(Encoding::Utf16(unit)) = self.encoding else { return bytes };
        self.undecoded.append(&mut bytes);
        let mut units: Vec<u16> = self.undecoded.chunks_exact(2).map(|two| unit([two[0], two[1]])).collect();
        units.pop_if(|last| (0xd800..0xdc00).contains(last));
        self.undecoded.drain(..units.len() * 2);
        String::from_utf16_lossy(&units).into_bytes()
    }
}

pub fn line_too_long(line: u32) -> Problem {
    Problem::at_line(line, format!("a line may be at most {} MiB", limits::TEXT_BYTES >> 20))
}

/// What is not UTF-8 is most likely from a Western Windows.
pub fn to_str(line: &[u8]) -> Cow<'_, str> {
    str::from_utf8(line).map_or_else(|_| line.iter().copied().map(char::from).collect(), Cow::Borrowed)
}

/// A value from the file, short and printable enough to stand in a message.
pub fn excerpt(value: &str) -> String {
    let shown: String = value
        .chars()
        .take(40)
        .map(|c| {
            if c == '\t' {
                ' '
            } else if c.is_control() {
                '?'
            } else {
                c
            }
        })
        .collect();
    format!("`{shown}{}`", if value.chars().nth(40).is_some() { "..." } else { "" })
}
