//! The page table and the frames: what is resident where, whatever the policy.

use super::{NONE, Policy};
use numalab_base::Order;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Outcome {
    Hit {
        slot: u32,
        /// The page was clean until now.
        first_write: bool,
    },
    Fault {
        slot: u32,
        /// None while a frame is free.
        victim: Option<Victim>,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Victim {
    pub page: u32,
    pub dirty: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Resident {
    pub slot: u32,
    pub page: u32,
    pub dirty: bool,
}

#[derive(Clone)]
pub(super) struct Table {
    pub frames: usize,
    /// Whether the policy hears of every hit, or of first writes alone.
    pub tells_all: bool,
    /// How many accesses are complete, which is the position of the one under way.
    pub now: usize,
    /// By page.
    slots: Vec<u32>,
    /// By slot: what evicting it would yield. A vacant slot's page is `NONE`.
    contents: Vec<Victim>,
    /// The slots that shrinking emptied, the lowest last.
    vacant: Vec<u32>,
}

impl Table {
    pub fn new(frames: usize, pages: usize) -> Self {
        let slots = vec![NONE; pages];
        Self { frames, tells_all: true, now: 0, slots, contents: Vec::new(), vacant: Vec::new() }
    }

    #[inline(always)]
    pub fn access<P: Policy + ?Sized>(&mut self, policy: &mut P, page: u32, write: bool) -> Outcome {
        let slot = self.slots[page as usize];
        let outcome = if slot == NONE {
            self.fault(policy, page, write)
        } else {
            let dirty = &mut self.contents[slot as usize].dirty;
            let first_write = write & !*dirty;
            *dirty |= write;
            if self.tells_all || first_write {
                policy.used(slot, write, self);
            }
            Outcome::Hit { slot, first_write }
        };
        self.now += 1;
        outcome
    }

    #[inline(always)]
    fn fault<P: Policy + ?Sized>(&mut self, policy: &mut P, page: u32, write: bool) -> Outcome {
        let (slot, victim) = if self.occupied() < self.frames {
            (self.free_slot(), None)
        } else {
            let slot = policy.evict(self);
            (slot, Some(self.unmap(slot)))
        };
        self.slots[page as usize] = slot;
        self.contents[slot as usize] = Victim { page, dirty: write };
        policy.loaded(slot, self);
        // The page arrives read-only, so the write traps a second time.
        if write && !self.tells_all {
            policy.used(slot, true, self);
        }
        Outcome::Fault { slot, victim }
    }

    fn free_slot(&mut self) -> u32 {
        self.vacant.pop().unwrap_or_else(|| {
            self.contents.push(Victim { page: NONE, dirty: false });
            self.contents.len() as u32 - 1
        })
    }

    #[inline]
    fn unmap(&mut self, slot: u32) -> Victim {
        let victim = self.contents[slot as usize];
        self.slots[victim.page as usize] = NONE;
        victim
    }

    pub fn resize(&mut self, policy: &mut dyn Policy, frames: usize) -> Vec<(u32, Victim)> {
        let mut evicted = Vec::new();
        while self.occupied() > frames {
            let slot = policy.evict(self);
            evicted.push((slot, self.unmap(slot)));
            self.contents[slot as usize].page = NONE;
            self.vacant.push(slot);
        }
        self.vacant.order_by(|a, b| b.cmp(a));
        self.frames = frames;
        policy.resized(self);
        evicted
    }

    pub fn clean(&mut self, slot: u32) {
        self.contents[slot as usize].dirty = false;
    }

    #[inline]
    pub fn pages(&self) -> usize {
        self.slots.len()
    }

    #[inline]
    pub fn occupied(&self) -> usize {
        self.contents.len() - self.vacant.len()
    }

    #[inline]
    pub fn slot_of(&self, page: u32) -> Option<u32> {
        self.slots.get(page as usize).copied().filter(|&slot| slot != NONE)
    }

    #[inline]
    pub fn at(&self, slot: u32) -> Resident {
        let Victim { page, dirty } = self.contents[slot as usize];
        Resident { slot, page, dirty }
    }

    pub fn resident(&self) -> impl Iterator<Item = Resident> + '_ {
        (0..self.contents.len() as u32).map(|slot| self.at(slot)).filter(|resident| resident.page != NONE)
    }

    pub fn size_bytes(&self) -> usize {
        size_of_val(&self.slots[..]) + size_of_val(&self.contents[..]) + size_of_val(&self.vacant[..])
    }
}
