//! Least frequently used, in constant time as in Camelot: a list of buckets by rising count, each with
//! its pages in the order in which they reached that count.

use super::lists::{Links, List};
use super::{Entry, Policy, Table, reach};
use numalab_base::prose;

pub const ENTRY: Entry = Entry::new(
    "lfu",
    "LFU",
    "Least frequently used: evicts the page with the fewest uses since it was loaded. In a tie it evicts the oldest.",
    &[],
    |_| Box::<Lfu>::default(),
);

#[derive(Clone, Copy)]
struct Bucket {
    uses: u64,
    slots: List,
}

#[derive(Clone, Default)]
struct Lfu {
    buckets: Vec<Bucket>,
    /// The buckets that hold a page, by rising count. The others are spare.
    rising: List,
    spare: Vec<u32>,
    bucket_links: Links,
    slot_links: Links,
    /// By slot.
    bucket_of: Vec<u32>,
}

impl Lfu {
    /// The bucket for `uses`, whose place is right after `previous`. It is made if need be.
    #[inline]
    fn bucket_after(&mut self, previous: Option<u32>, uses: u64) -> u32 {
        let next = previous.map_or(self.rising.front(), |previous| self.bucket_links.next(previous));
        next.filter(|&next| self.buckets[next as usize].uses == uses).unwrap_or_else(|| {
            let bucket = self.spare.pop().unwrap_or_else(|| {
                self.buckets.push(Bucket { uses, slots: List::default() });
                self.buckets.len() as u32 - 1
            });
            self.buckets[bucket as usize].uses = uses;
            self.bucket_links.insert_after(&mut self.rising, previous, bucket);
            bucket
        })
    }

    #[inline]
    fn enter(&mut self, slot: u32, bucket: u32) {
        self.slot_links.push_back(&mut self.buckets[bucket as usize].slots, slot);
        *reach(&mut self.bucket_of, slot) = bucket;
    }

    #[inline]
    fn leave(&mut self, slot: u32, bucket: u32) {
        let slots = &mut self.buckets[bucket as usize].slots;
        self.slot_links.remove(slots, slot);
        if slots.front().is_none() {
            self.bucket_links.remove(&mut self.rising, bucket);
            self.spare.push(bucket);
        }
    }
}

impl Policy for Lfu {
    #[inline]
    fn loaded(&mut self, slot: u32, _: &Table) {
        let bucket = self.bucket_after(None, 0);
        self.enter(slot, bucket);
    }

    #[inline]
    fn used(&mut self, slot: u32, _write: bool, _: &Table) {
        let from = self.bucket_of[slot as usize];
        let to = self.bucket_after(Some(from), self.buckets[from as usize].uses + 1);
        self.leave(slot, from);
        self.enter(slot, to);
    }

    #[inline]
    fn evict(&mut self, _: &Table) -> u32 {
        let bucket = self.rising.front().expect("a page is resident");
        let slot = self.buckets[bucket as usize].slots.front().expect("listed buckets hold a page");
        self.leave(slot, bucket);
        slot
    }

    fn note(&self, slot: u32, _: &Table) -> Option<String> {
        let uses = self.buckets[self.bucket_of[slot as usize] as usize].uses;
        Some(format!("used {}×", prose::whole(uses as f64)))
    }

    fn size_bytes(&self) -> usize {
        let links = self.bucket_links.size_bytes() + self.slot_links.size_bytes();
        links + size_of_val(&self.buckets[..]) + size_of_val(&self.bucket_of[..])
    }
}
