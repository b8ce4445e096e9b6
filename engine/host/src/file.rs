//! A file on disk, as the engine reads it.

use numalab_base::{Problem, Result};
use numalab_readers::ByteSource;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};

/// With its size.
pub struct FileSource(pub File, pub u64);

impl ByteSource for FileSource {
    fn size(&self) -> u64 {
        self.1
    }

    fn read_at(&mut self, offset: u64, buffer: &mut [u8]) -> Result<()> {
        self.0
            .seek(SeekFrom::Start(offset))
            .and_then(|_| self.0.read_exact(buffer))
            .map_err(|error| Problem::new(error.to_string()))
    }
}
