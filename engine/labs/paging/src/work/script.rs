//! The program that follows a list of references: a pattern, a typed string or a trace.

use super::program::{Digest, Memory, SCRAMBLE, Status, Stopped};
use super::{PAGE_BYTES, WORD_BYTES};
use std::rc::Rc;

/// References go to one of 2^4 words of a page: few enough that reads find what writes left, and
/// spread so that every stripe of the page has one.
const WORD_CHOICE_BITS: u32 = 4;
const WORD_SPACING_BYTES: u64 = (PAGE_BYTES >> WORD_CHOICE_BITS) as u64;
const _: () = assert!(WORD_SPACING_BYTES.is_multiple_of(WORD_BYTES as u64));

#[derive(Clone)]
pub(super) struct Script {
    references: Rc<[u32]>,
    position: usize,
    activity: &'static str,
    pub digest: Digest,
}

impl Script {
    pub fn new(references: Rc<[u32]>, activity: &'static str) -> Self {
        Self { references, position: 0, activity, digest: Digest::default() }
    }

    #[inline]
    pub fn step(&mut self, memory: &mut impl Memory) -> Result<Status, Stopped> {
        let Some(&reference) = self.references.get(self.position) else { return Ok(Status::Done) };
        let scrambled = (self.position as u64 + 1).wrapping_mul(SCRAMBLE);
        let word = scrambled >> (u64::BITS - WORD_CHOICE_BITS);
        let address = u64::from(reference >> 1) * PAGE_BYTES as u64 + word * WORD_SPACING_BYTES;
        if reference & 1 == 1 {
            // The lower half of the product differs for every position.
            memory.write(address, scrambled as u32)?;
        } else {
            self.digest.add(memory.read(address)?);
        }
        self.position += 1;
        Ok(Status::Working)
    }

    pub fn phase(&self) -> &'static str {
        if self.position < self.references.len() { self.activity } else { "Done" }
    }
}
