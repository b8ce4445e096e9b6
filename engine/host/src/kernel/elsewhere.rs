use super::Subject;
use crate::kernel::ATTRIBUTE_BYTES;
use std::fs::{File, Metadata};
use std::io;
use std::path::Path;
use std::time::Duration;

pub enum Handle {}
pub enum Ring {}

impl Handle {
    pub fn open(_: &[u8; ATTRIBUTE_BYTES], _: Subject, _: u32, _: Option<&mut Handle>) -> io::Result<Self> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn turn(&mut self, _: bool) {}

    pub fn id(&self) -> u64 {
        match *self {}
    }

    pub fn read(&mut self) -> io::Result<[u64; 3]> {
        match *self {}
    }

    pub fn into_ring(self, _: usize) -> io::Result<Ring> {
        match self {}
    }

    pub fn write_to(&self, _: &Ring) -> io::Result<()> {
        match *self {}
    }
}

impl Ring {
    pub fn drain(&mut self, _: &mut Vec<u8>, _: usize) {
        match *self {}
    }
}

pub struct Alarm;

impl Alarm {
    pub fn of(_: &[Ring]) -> Self {
        Self
    }

    pub fn wait(&mut self, timeout: Duration) -> bool {
        std::thread::sleep(timeout);
        false
    }
}

pub fn page_nodes(_: u32, _: &[u64]) -> io::Result<Vec<Option<u32>>> {
    Err(io::ErrorKind::Unsupported.into())
}

pub fn open_without_waiting(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn read_at(_: &File, _: u64, _: &mut [u8]) -> usize {
    0
}

pub fn inode(_: &Metadata) -> u64 {
    0
}

pub fn allow_many_files() {}

pub fn is_ignored(_: i32) -> bool {
    false
}

pub fn ask_to_end(child: &mut std::process::Child) {
    let _ = child.kill();
}

pub fn whereabouts() -> (u32, u32) {
    (0, u32::MAX)
}

pub fn page_bytes() -> u64 {
    4096
}

pub fn cpu_time(_: bool) -> Option<Duration> {
    None
}

pub fn log(_: &Path) -> Vec<String> {
    Vec::new()
}
