//! zstd frames that arrive in pieces. The last may be left open: `perf record -z` never closes its only one.

use crate::file::{CHUNK_BYTES, Queue};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use std::io::Read;

/// What level 22 asks for.
const WINDOW_BYTES: u64 = 128 << 20;
const LONGEST_FRAME_HEADER: usize = 18;
/// An empty last block, and room for a checksum. It makes the decoder give up the window it holds back.
const CLOSING_BLOCK: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

pub struct Damaged;

#[derive(Default)]
pub struct Unpacker {
    packed: Queue,
    decoder: FrameDecoder,
    checksum_bytes: usize,
    closed: bool,
    left_open: bool,
    /// What is left of a skippable frame.
    skipped: usize,
}

impl Unpacker {
    pub fn push(&mut self, payload: &[u8]) {
        self.packed.push(payload);
    }

    /// Says that no more will be pushed; false if that was known.
    pub fn close(&mut self) -> bool {
        !std::mem::replace(&mut self.closed, true)
    }

    /// Whether bytes are left that make no whole block.
    pub fn has_leftovers(&self) -> bool {
        !self.packed.waiting().is_empty()
    }

    /// Whether the last frame had its own end.
    pub fn ended_whole(&self) -> bool {
        !self.left_open && !self.has_leftovers()
    }

    /// Takes one small step, which may add to `plain`; false when it needs more input.
    pub fn pull(&mut self, plain: &mut Queue) -> Result<bool, Damaged> {
        if self.decoder.can_collect() > 0 {
            let mut bytes = vec![0; self.decoder.can_collect().min(CHUNK_BYTES / 4)];
            let length = self.decoder.read(&mut bytes).map_err(|_| Damaged)?;
            plain.push(&bytes[..length]);
            return Ok(length > 0);
        }
        if self.decoder.is_finished() {
            return self.start_frame();
        }
        let block = match self.whole_block() {
            Some(length) => self.packed.take(length),
            None if self.closed => {
                self.left_open = true;
                &CLOSING_BLOCK
            }
            None => return Ok(false),
        };
        self.decoder.decode_blocks(block, BlockDecodingStrategy::UptoBlocks(1)).map_err(|_| Damaged)?;
        Ok(true)
    }

    fn start_frame(&mut self) -> Result<bool, Damaged> {
        self.skipped -= self.packed.take(self.skipped).len();
        let mut rest = self.packed.waiting();
        let before = rest.len();
        if before == 0 || (before < LONGEST_FRAME_HEADER && !self.closed) {
            return Ok(false);
        }
        if let &[0x50..=0x5f, 0x2a, 0x4d, 0x18, a, b, c, d, ..] = rest {
            self.skipped = (u32::from_le_bytes([a, b, c, d]) as usize).saturating_add(8);
            return Ok(true);
        }
        self.checksum_bytes = rest.get(4).map_or(0, |descriptor| usize::from(descriptor & 4));
        self.decoder.set_max_window_size(WINDOW_BYTES);
        self.decoder.reset(&mut rest).map_err(|_| Damaged)?;
        self.packed.take(before - rest.len());
        Ok(true)
    }

    /// The length of the next block, if all of it has arrived (RFC 8878, 3.1.1.2).
    fn whole_block(&self) -> Option<usize> {
        let &[low, middle, high] = self.packed.waiting().first_chunk()?;
        let header = u32::from_le_bytes([low, middle, high, 0]) as usize;
        let (last, run_of_one_byte) = (header & 1, header >> 1 & 3 == 1);
        let length = 3 + if run_of_one_byte { 1 } else { header >> 3 } + last * self.checksum_bytes;
        (length <= self.packed.waiting().len()).then_some(length)
    }
}
