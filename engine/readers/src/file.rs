//! The host's bytes, read in chunks and hashed as they go by.

use crate::ByteSource;
use numalab_base::Result;
use xxhash_rust::xxh3::Xxh3;

/// A browser pays for every read, so reads are large; a slice of work is about one of them.
pub const CHUNK_BYTES: usize = 1 << 20;

pub struct File {
    source: Box<dyn ByteSource>,
    hasher: Box<Xxh3>,
    /// Every byte before this offset is in the hash.
    hashed: u64,
}

impl File {
    pub fn new(source: Box<dyn ByteSource>) -> Self {
        Self { source, hasher: Box::default(), hashed: 0 }
    }

    pub fn into_source(self) -> Box<dyn ByteSource> {
        self.source
    }

    /// Call it before the first read.
    pub fn salt(&mut self, text: &str) {
        self.hasher.update(text.as_bytes());
    }

    pub fn size(&self) -> u64 {
        self.source.size()
    }

    /// Up to `length` bytes; fewer where the file ends.
    pub fn read(&mut self, offset: u64, length: usize) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.size().saturating_sub(offset).min(length as u64) as usize];
        self.fill(offset, &mut bytes).map(|()| bytes)
    }

    /// The same, onto the end of a queue.
    pub fn read_onto(&mut self, offset: u64, length: usize, queue: &mut Queue) -> Result<()> {
        queue.push(&[]);
        let start = queue.bytes.len();
        queue.bytes.resize(start + self.size().saturating_sub(offset).min(length as u64) as usize, 0);
        self.fill(offset, &mut queue.bytes[start..])
    }

    fn fill(&mut self, offset: u64, bytes: &mut [u8]) -> Result<()> {
        let length = bytes.len() as u64;
        if length > 0 {
            self.source.read_at(offset, bytes)?;
        }
        if (offset..offset + length).contains(&self.hashed) {
            self.hasher.update(&bytes[(self.hashed - offset) as usize..]);
            self.hashed = offset + length;
        }
        Ok(())
    }

    /// Hashes one more chunk, and gives the hash once it covers the whole file.
    pub fn hash(&mut self) -> Result<Option<String>> {
        self.read(self.hashed, CHUNK_BYTES)?;
        Ok((self.hashed >= self.size()).then(|| format!("{:016x}", self.hasher.digest())))
    }
}

/// Bytes that arrive in chunks and leave in records or lines.
#[derive(Default)]
pub struct Queue {
    bytes: Vec<u8>,
    taken: usize,
}

impl Queue {
    pub fn push(&mut self, bytes: &[u8]) {
        self.bytes.drain(..self.taken);
        self.taken = 0;
        self.bytes.extend_from_slice(bytes);
    }

    pub fn waiting(&self) -> &[u8] {
        &self.bytes[self.taken..]
    }

    /// Removes `length` bytes, or all if there are fewer.
    pub fn take(&mut self, length: usize) -> &[u8] {
        let start = self.taken;
        self.taken += length.min(self.bytes.len() - start);
        &self.bytes[start..self.taken]
    }
}
