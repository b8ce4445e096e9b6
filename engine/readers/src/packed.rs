//! Random access to a packed file, for a `perf.data`, which describes its machine at the end.
//!
//! A first pass finds the size and keeps the end. Reading then unpacks the file again, so memory stays small.

use crate::ByteSource;
use crate::file::{CHUNK_BYTES, File, Queue};
use crate::unpack::Unpacker;
use numalab_base::{Problem, Result, limits};

/// More than the header features of a large host.
const TAIL_BYTES: usize = 16 << 20;
/// Readers step back a little, such as from the header to its attributes.
const BEHIND_BYTES: usize = 4 * CHUNK_BYTES;

/// The latest bytes of one pass over the file.
struct Window {
    unpacker: Unpacker,
    bytes: Queue,
    end: u64,
}

impl Window {
    fn new(file: &mut File) -> Result<Self> {
        Ok(Self { unpacker: Unpacker::new(file)?, bytes: Queue::default(), end: 0 })
    }

    fn start(&self) -> u64 {
        self.end - self.bytes.waiting().len() as u64
    }

    fn extend(&mut self, file: &mut File, kept: usize) -> Result<()> {
        // Dropping moves what is left, so it is done seldom.
        if self.bytes.waiting().len() > 2 * kept {
            self.bytes.take(self.bytes.waiting().len() - kept);
        }
        let slice = self.unpacker.slice(file)?;
        self.bytes.push(&slice);
        self.end += slice.len() as u64;
        Ok(())
    }

    fn get(&self, offset: u64, length: usize) -> Option<&[u8]> {
        self.bytes.waiting().get(usize::try_from(offset.checked_sub(self.start())?).ok()?..)?.get(..length)
    }
}

pub struct Packed {
    file: File,
    tail: Window,
    cursor: Window,
}

impl Packed {
    pub fn new(mut file: File) -> Result<Self> {
        Ok(Self { tail: Window::new(&mut file)?, cursor: Window::new(&mut file)?, file })
    }

    /// One step of the first pass. It gives the share done, or nothing once the file can be read.
    pub fn measure(&mut self) -> Result<Option<f64>> {
        self.tail.extend(&mut self.file, TAIL_BYTES)?;
        let share = self.tail.unpacker.progress(&self.file);
        if self.tail.end > limits::UNPACKED_BYTES {
            let limit = limits::UNPACKED_BYTES >> 30;
            return Err(
                Problem::new(format!("this file unpacks to more than {limit} GiB")).hint("Unpack it first.")
            );
        }
        Ok((!self.tail.unpacker.ended).then_some(share))
    }
}

impl ByteSource for Packed {
    fn size(&self) -> u64 {
        self.tail.end
    }

    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        let length = buffer.len();
        if self.tail.get(offset, length).is_none() {
            if offset < self.cursor.start() {
                self.cursor = Window::new(&mut self.file)?;
            }
            while self.cursor.end < offset + length as u64 && !self.cursor.unpacker.ended {
                self.cursor.extend(&mut self.file, length + BEHIND_BYTES)?;
            }
        }
        let bytes = self.tail.get(offset, length).or_else(|| self.cursor.get(offset, length));
        buffer.copy_from_slice(bytes.ok_or_else(|| Problem::new("the file changed while it was read"))?);
        Ok(())
    }
}
