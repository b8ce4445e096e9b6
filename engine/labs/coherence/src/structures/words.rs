//! How an object lies in its line: a key and a link. The first lines are the chains' heads.
//!
//! The program uses the lower half of each word. The upper half says which allocation of the line the word
//! was made for, and only the monitor looks at it.

use crate::memory::LINE_WORDS;

/// The key of a line that was never written.
pub const BLANK: u32 = 0;
/// What stands in the key's place in an object of the other type.
pub const TEXT: u32 = u32::from_le_bytes(*b"text");

pub fn key_address(line: u32) -> u32 {
    line * LINE_WORDS
}

pub fn link_address(line: u32) -> u32 {
    line * LINE_WORDS + 1
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Pointer {
    pub line: u32,
    pub generation: u32,
}

/// No link leads to a head, so line 0 can stand for null.
pub type Link = Option<Pointer>;

pub fn pack(value: u32, generation: u32) -> u64 {
    u64::from(generation) << 32 | u64::from(value)
}

pub fn unpack(word: u64) -> (u32, u32) {
    (word as u32, (word >> 32) as u32)
}

pub fn pack_link(link: Link) -> u64 {
    link.map_or(0, |pointer| pack(pointer.line, pointer.generation))
}

pub fn unpack_link(word: u64) -> Link {
    let (line, generation) = unpack(word);
    (line != 0).then_some(Pointer { line, generation })
}
