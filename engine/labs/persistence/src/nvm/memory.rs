//! The bytes as the CPU sees them, and how often each line has been written on the device. Clones share pages.

use super::{Address, LINE, PAGE};
use std::rc::Rc;

const LINES: usize = PAGE / LINE;

#[derive(Clone)]
struct Page {
    bytes: [u8; PAGE],
    wear: [u32; LINES],
}

#[derive(Clone, Default)]
pub struct Memory(Vec<Rc<Page>>);

impl Memory {
    /// What was never written reads as zeros.
    pub fn read(&self, mut address: Address, mut bytes: &mut [u8]) {
        while !bytes.is_empty() {
            let (offset, length) = (address % PAGE, bytes.len().min(PAGE - address % PAGE));
            let (part, rest) = bytes.split_at_mut(length);
            match self.0.get(address / PAGE) {
                Some(page) => part.copy_from_slice(&page.bytes[offset..offset + length]),
                None => part.fill(0),
            }
            (address, bytes) = (address + length, rest);
        }
    }

    pub fn bytes(&self, address: Address, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.read(address, &mut bytes);
        bytes
    }

    pub fn word(&self, address: Address) -> u64 {
        let mut bytes = [0; 8];
        self.read(address, &mut bytes);
        u64::from_le_bytes(bytes)
    }

    /// Within one page.
    pub fn write(&mut self, address: Address, bytes: &[u8]) {
        self.page(address / PAGE).bytes[address % PAGE..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn wear(&mut self, line: usize) {
        self.page(line / LINES).wear[line % LINES] += 1;
    }

    /// By page, the writes of each line.
    pub fn wear_by_page(&self) -> impl ExactSizeIterator<Item = &[u32; LINES]> {
        self.0.iter().map(|page| &page.wear)
    }

    pub fn forget_wear(&mut self) {
        let worn = self.0.iter_mut().filter(|page| page.wear != [0; LINES]);
        worn.for_each(|page| Rc::make_mut(page).wear = [0; LINES]);
    }

    pub fn size_bytes(&self) -> usize {
        self.0.len() * size_of::<Page>()
    }

    fn page(&mut self, index: usize) -> &mut Page {
        if index >= self.0.len() {
            self.0.resize(index + 1, Rc::new(Page { bytes: [0; PAGE], wear: [0; LINES] }));
        }
        Rc::make_mut(&mut self.0[index])
    }
}
