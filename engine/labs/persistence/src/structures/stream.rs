//! A sequence of bytes in pages that need not be adjacent.

use crate::nvm::{Address, Area, Nvm, PAGE, Site, Watch};

#[derive(Debug, Clone)]
pub struct Stream {
    pub area: Area,
    pub pages: Vec<Address>,
    pub length: usize,
}

impl Stream {
    pub fn new(area: Area) -> Self {
        Self { area, pages: Vec::new(), length: 0 }
    }

    /// With a site, each piece is flushed too.
    pub fn append(&mut self, nvm: &mut Nvm, mut bytes: &[u8], site: Option<Site>) {
        while !bytes.is_empty() {
            if self.length == self.pages.len() * PAGE {
                self.pages.push(nvm.allocate(self.area, PAGE));
            }
            let address = self.pages[self.length / PAGE] + self.length % PAGE;
            let (piece, rest) = bytes.split_at(bytes.len().min(PAGE - self.length % PAGE));
            (self.length, bytes) = (self.length + piece.len(), rest);
            self.show(nvm);
            nvm.write(address, piece);
            if let Some(site) = site {
                nvm.flush(site, address, piece.len());
            }
        }
    }

    /// Cut short at the end of the stream.
    pub fn read(&self, nvm: &mut Nvm, mut offset: usize, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length.min(self.length.saturating_sub(offset))];
        let mut rest = &mut bytes[..];
        while !rest.is_empty() {
            let (piece, later) = rest.split_at_mut(rest.len().min(PAGE - offset % PAGE));
            nvm.read(self.pages[offset / PAGE] + offset % PAGE, piece);
            (offset, rest) = (offset + piece.len(), later);
        }
        bytes
    }

    /// Gives back the pages that are no longer needed.
    pub fn truncate(&mut self, nvm: &mut Nvm, length: usize) {
        self.pages.drain(length.div_ceil(PAGE)..).for_each(|page| nvm.heap.release(page));
        self.length = length;
        self.show(nvm);
    }

    /// Lets a picture of the device show it as one thing.
    pub fn show(&self, nvm: &mut Nvm) {
        if let (Watch::EveryStep, Some(&first)) = (nvm.watch, self.pages.first()) {
            nvm.heap.streams.insert(first, (self.pages.clone(), self.length));
        }
    }
}
