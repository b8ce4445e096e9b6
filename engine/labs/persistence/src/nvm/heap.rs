//! The allocator. Each page holds blocks of one area and one size. Its tables are volatile: after a crash, an
//! engine claims again what it can reach.

use super::area::Area;
use super::{Address, LINE, PAGE};
use std::collections::{BTreeMap, BTreeSet};

/// What recovery found that no sound engine leaves behind.
#[derive(Debug, Clone, PartialEq)]
pub struct Damage(pub Area);

#[derive(Debug, Clone, Copy)]
struct Slab {
    area: Area,
    block_bytes: u16,
    /// A bit for each block. A page with none is free.
    used: u64,
}

impl Slab {
    fn is_full(&self) -> bool {
        self.used.count_ones() as usize == PAGE / usize::from(self.block_bytes)
    }
}

#[derive(Clone)]
pub struct Heap {
    pub capacity_pages: usize,
    slabs: Vec<Slab>,
    free: BTreeSet<usize>,
    partial: BTreeSet<(Area, u16, usize)>,
    pub bytes: [usize; Area::COUNT],
    /// For pictures only: the pages and the length of each file or buffer, by its first address.
    pub streams: BTreeMap<Address, (Vec<Address>, usize)>,
}

impl Heap {
    /// The root block and the file table lie at the start. The table has room to spare.
    pub fn new(capacity_pages: usize) -> Self {
        let fixed = |area| Slab { area, block_bytes: PAGE as u16, used: 1 };
        let mut slabs = vec![fixed(Area::FileTable); 1 + (8 * capacity_pages).div_ceil(PAGE)];
        slabs[0] = fixed(Area::Root);
        let (free, partial, streams) = Default::default();
        Self { capacity_pages, slabs, free, partial, bytes: [0; Area::COUNT], streams }
    }

    pub fn area_of(&self, address: Address) -> Area {
        self.slabs.get(address / PAGE).map_or(Area::Root, |slab| slab.area)
    }

    pub fn area_in_use(&self, address: Address) -> Option<Area> {
        self.slabs.get(address / PAGE).filter(|slab| slab.used != 0).map(|slab| slab.area)
    }

    pub fn used_pages(&self) -> usize {
        self.slabs.len() - self.free.len()
    }

    pub fn free_pages(&self) -> usize {
        self.capacity_pages.saturating_sub(self.used_pages())
    }

    pub fn footprint(&self) -> usize {
        self.bytes.iter().sum()
    }

    /// The lowest block that is free. The caller has made sure of room.
    pub fn allocate(&mut self, area: Area, bytes: usize) -> Address {
        let size = block_bytes(bytes);
        let partial =
            self.partial.range((area, size, 0)..=(area, size, usize::MAX)).next().map(|(.., page)| *page);
        let page = partial.or(self.free.first().copied()).unwrap_or(self.slabs.len());
        let block = self.slabs.get(page).map_or(0, |slab| slab.used.trailing_ones() as usize);
        self.take(page, block, area, size);
        page * PAGE + block * usize::from(size)
    }

    /// Takes a block that a surviving pointer names. Says whether it was still unclaimed.
    pub fn claim(&mut self, word: u64, area: Area, bytes: usize) -> Result<bool, Damage> {
        if word >= (2 * self.capacity_pages * PAGE) as u64 || bytes > PAGE {
            return Err(Damage(area));
        }
        let (size, page, offset) = (block_bytes(bytes), word as usize / PAGE, word as usize % PAGE);
        let slab = self.slabs.get(page).copied().filter(|slab| slab.used != 0);
        let is_aligned = offset.is_multiple_of(size.into()) && offset + usize::from(size) <= PAGE;
        if !is_aligned || slab.is_some_and(|slab| (slab.area, slab.block_bytes) != (area, size)) {
            return Err(Damage(area));
        }
        let block = offset / usize::from(size);
        let is_new = slab.is_none_or(|slab| slab.used >> block & 1 == 0);
        if is_new {
            self.take(page, block, area, size);
        }
        Ok(is_new)
    }

    /// For a block that only one pointer may name.
    pub fn claim_once(&mut self, word: u64, area: Area, bytes: usize) -> Result<Address, Damage> {
        self.claim(word, area, bytes)?.then_some(word as usize).ok_or(Damage(area))
    }

    fn take(&mut self, page: usize, block: usize, area: Area, block_bytes: u16) {
        while self.slabs.len() <= page {
            self.free.insert(self.slabs.len());
            self.slabs.push(Slab { area, block_bytes, used: 0 });
        }
        let used = self.slabs[page].used;
        self.slabs[page] = Slab { area, block_bytes, used: used | 1 << block };
        self.bytes[area as usize] += usize::from(block_bytes);
        if used == 0 {
            self.free.remove(&page);
        }
        match (used == 0, self.slabs[page].is_full()) {
            (true, false) => self.partial.insert((area, block_bytes, page)),
            (false, true) => self.partial.remove(&(area, block_bytes, page)),
            _ => false,
        };
    }

    pub fn release(&mut self, address: Address) {
        let (page, slab) = (address / PAGE, &mut self.slabs[address / PAGE]);
        let (bit, key) =
            (1 << (address % PAGE / usize::from(slab.block_bytes)), (slab.area, slab.block_bytes, page));
        if slab.used & bit == 0 {
            return;
        }
        slab.used &= !bit;
        self.bytes[slab.area as usize] -= usize::from(slab.block_bytes);
        self.streams.remove(&address);
        if slab.used == 0 {
            self.partial.remove(&key);
            self.free.insert(page);
        } else {
            self.partial.insert(key);
        }
    }

    /// Each allocated block, by address, with its area and size.
    pub fn blocks(&self) -> impl Iterator<Item = (Address, Area, usize)> + '_ {
        self.slabs.iter().enumerate().flat_map(|(page, slab)| {
            let (size, used) =
                (usize::from(slab.block_bytes), (0..64).filter(|block| slab.used >> block & 1 == 1));
            used.map(move |block| (page * PAGE + block * size, slab.area, size))
        })
    }
}

fn block_bytes(bytes: usize) -> u16 {
    bytes.max(1).next_multiple_of(LINE) as u16
}
