//! One process's address space, as far as decoding and unwinding need it.

use super::callers::{Callers, Rules, Stack};
use super::images::Image;
use crate::kernel;
use numalab_base::Ranges;
use numalab_decoder::{Architecture, Decoder, Found, Memory, Missing, Registers, Walk};
use std::collections::BTreeSet;
use std::fs::File;
use std::ops::Range;
use std::sync::Arc;

#[derive(Clone)]
pub enum Content {
    /// `start` is the address of the file's first byte.
    Binary {
        image: Arc<Image>,
        start: u64,
    },
    Plain,
    /// Reading a device's memory may act on the device.
    Device,
}

pub struct Space {
    pid: u32,
    architecture: Architecture,
    areas: Ranges<Content>,
    /// The areas that the kernel has reported, and not just `/proc`. Some may be gone.
    pub announced: Ranges<()>,
    pub decoder: Decoder,
    callers: Callers,
    /// The starts of the areas whose tables `callers` has.
    unwindable: BTreeSet<u64>,
    /// Opened on first use. Yama lets only an ancestor read it, so it may be out of reach.
    memory: Option<Option<File>>,
    /// Code has been read that no file holds, and that may be rewritten.
    pub has_generated_code: bool,
}

impl Space {
    pub fn new(pid: u32, architecture: Architecture) -> Self {
        Self {
            pid,
            architecture,
            areas: Ranges::default(),
            announced: Ranges::default(),
            decoder: Decoder::new(architecture),
            callers: Callers::new(architecture),
            unwindable: BTreeSet::new(),
            memory: None,
            has_generated_code: false,
        }
    }

    pub fn forked(&self, pid: u32) -> Self {
        Self {
            areas: self.areas.clone(),
            announced: self.announced.clone(),
            ..Self::new(pid, self.architecture)
        }
    }

    pub fn map(&mut self, range: Range<u64>, content: Content) {
        if matches!(content, Content::Binary { .. }) {
            self.decoder.forget();
            self.unwindable.remove(&range.start);
        }
        self.areas.insert(range, content);
    }

    pub fn holds(&self, address: u64) -> bool {
        self.areas.get(address).is_some()
    }

    /// With the walks of its loop.
    pub fn accesses(
        &mut self,
        registers: &Registers,
        stack: Stack,
        chance: u64,
    ) -> Result<(Found, Vec<Walk>), Missing> {
        let Self { pid, areas, memory, has_generated_code, .. } = self;
        let sampled = &mut Sampled { pid: *pid, areas, memory, has_generated_code, stack };
        Ok((self.decoder.accesses(registers, sampled)?, self.decoder.walks(registers, sampled, chance)))
    }

    /// The return addresses.
    pub fn callers(&mut self, registers: &Registers, stack: Stack, rules: &mut Rules) -> Vec<u64> {
        self.prepare_unwinding(registers.next);
        loop {
            let mut found = self.callers.find(registers, stack, rules);
            // A frame in a binary whose tables were missing may have led astray.
            if !found.iter().any(|&address| self.prepare_unwinding(address)) {
                found.truncate(found.iter().take_while(|&&address| self.holds(address)).count());
                return found;
            }
        }
    }

    /// Says whether that added tables.
    fn prepare_unwinding(&mut self, address: u64) -> bool {
        let Some((range, Content::Binary { image, start })) = self.areas.get(address) else { return false };
        let tables = self.unwindable.insert(range.start).then(|| image.tables()).flatten();
        let shift = tables.and_then(|tables| {
            Some(address.wrapping_sub(tables.segments.address_of(address.wrapping_sub(*start))?))
        });
        tables.zip(shift).map(|(tables, shift)| self.callers.add(range, shift, tables)).is_some()
    }
}

struct Sampled<'a> {
    pid: u32,
    areas: &'a Ranges<Content>,
    memory: &'a mut Option<Option<File>>,
    has_generated_code: &'a mut bool,
    stack: Stack<'a>,
}

impl Sampled<'_> {
    fn read_process(&mut self, address: u64, bytes: &mut [u8]) -> usize {
        let memory = self.memory.get_or_insert_with(|| File::open(format!("/proc/{}/mem", self.pid)).ok());
        memory.as_ref().map_or(0, |file| kernel::read_at(file, address, bytes))
    }
}

impl Memory for Sampled<'_> {
    fn code(&mut self, address: u64, bytes: &mut [u8]) -> usize {
        match self.areas.get(address) {
            Some((_, Content::Binary { image, start })) => {
                kernel::read_at(&image.file, address.wrapping_sub(*start), bytes)
            }
            Some((_, Content::Plain)) => {
                *self.has_generated_code = true;
                self.read_process(address, bytes)
            }
            _ => 0,
        }
    }

    fn stack(&mut self, address: u64, bytes: u8) -> Option<u64> {
        self.stack.read(address, bytes)
    }

    fn data(&mut self, address: u64, length: u8) -> Option<u64> {
        self.areas.get(address).filter(|(_, content)| !matches!(content, Content::Device))?;
        let mut bytes = [0; 8];
        let wanted = bytes.get_mut(..length.into())?;
        (self.read_process(address, wanted) == wanted.len()).then(|| u64::from_le_bytes(bytes))
    }
}
