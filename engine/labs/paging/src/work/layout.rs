//! The address space: named arrays of words, each starting on a page of its own.

use super::program::{Memory, Stopped};
use super::{PAGE_BYTES, PAGE_WORDS, WORD_BYTES};
use std::ops::Range;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Region {
    pub name: String,
    pub pages: Range<u32>,
    /// The program relies on its starting as zeros. Any contents will do for the others.
    pub zeroed: bool,
}

#[derive(Default)]
pub(super) struct Layout {
    pub regions: Vec<Region>,
}

impl Layout {
    pub fn pages(&self) -> usize {
        self.regions.last().map_or(0, |region| region.pages.end as usize)
    }

    pub fn add_pages(&mut self, name: impl Into<String>, pages: usize) {
        let start = self.pages() as u32;
        if pages > 0 {
            self.regions.push(Region {
                name: name.into(),
                pages: start..start + pages as u32,
                zeroed: false,
            });
        }
    }

    /// Names the region after its thread, if there are several.
    pub fn add_private(&mut self, name: &str, pages: usize, thread: usize, threads: usize) {
        self.add_pages(if threads > 1 { format!("{name} of thread {thread}") } else { name.into() }, pages);
    }

    pub fn add_array(&mut self, name: &str, words: usize) -> Array {
        let array = Array((self.pages() * PAGE_BYTES) as u64);
        self.add_pages(name, words.div_ceil(PAGE_WORDS));
        array
    }

    /// `words` is at least 1.
    pub fn add_zeroed_array(&mut self, name: &str, words: usize) -> Array {
        let array = self.add_array(name, words);
        self.regions.last_mut().into_iter().for_each(|region| region.zeroed = true);
        array
    }
}

/// The address of an array's first word.
#[derive(Debug, Clone, Copy)]
pub(super) struct Array(u64);

impl Array {
    #[inline]
    pub fn read(self, memory: &mut impl Memory, index: usize) -> Result<u32, Stopped> {
        memory.read(self.address(index))
    }

    #[inline]
    pub fn write(self, memory: &mut impl Memory, index: usize, value: u32) -> Result<(), Stopped> {
        memory.write(self.address(index), value)
    }

    #[inline]
    fn address(self, index: usize) -> u64 {
        self.0 + index as u64 * WORD_BYTES as u64
    }
}
