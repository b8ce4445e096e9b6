//! A thread's memory: its slice of the frame cache, and the faults that move real bytes in and out.

use crate::frame::Counts;
use crate::journal::{Fault, Journal};
use crate::rack::store::{Lost, Store};
use crate::rack::{Rack, Stopwatch};
use crate::replacement::{Cache, Outcome, Resident, Seeing, Victim};
use crate::spec::ClientSpec;
use crate::views::SpanKind;
use crate::work::{Memory, PAGE_BYTES, Stopped};
use std::ops::Range;

#[derive(Clone)]
pub struct Slice {
    pub cache: Cache,
    pub faults: f64,
    /// The frames' contents, by slot.
    bytes: Vec<u8>,
    copies: Vec<Provenance>,
}

/// What a frame knows of its page in remote memory.
#[derive(Clone, Copy)]
struct Provenance {
    version: u32,
    /// It must be fetched before it is used.
    stale: bool,
}

impl Slice {
    pub fn new(cache: Cache) -> Self {
        Self { cache, faults: 0.0, bytes: Vec::new(), copies: Vec::new() }
    }

    /// After a barrier: what other threads have written must be fetched anew.
    pub fn mark_stale(&mut self, store: &Store) {
        for Resident { slot, page, .. } in self.cache.resident() {
            let copy = &mut self.copies[slot as usize];
            copy.stale = copy.version != store.version(page);
        }
    }

    /// Whether a frame has the page's latest contents.
    pub fn has_latest(&self, Resident { slot, page, dirty }: Resident, store: &Store) -> bool {
        let copy = self.copies[slot as usize];
        !copy.stale && (dirty || copy.version == store.version(page))
    }

    pub fn size_bytes(&self) -> usize {
        self.cache.size_bytes() + self.bytes.len()
    }
}

pub struct Pager<'a> {
    pub thread: usize,
    pub client: &'a ClientSpec,
    /// That of the thread's core.
    pub clock_us: &'a mut f64,
    pub slice: &'a mut Slice,
    pub rack: &'a mut Rack,
    pub counts: &'a mut Counts,
    pub journal: &'a mut Journal,
}

impl Pager<'_> {
    /// Before a barrier, so that the other threads can see what this one wrote.
    pub fn write_back_dirty(&mut self) -> Result<(), Lost> {
        let dirty = self.slice.cache.resident().filter(|resident| resident.dirty).collect();
        self.write_back_each(dirty, "has reached a barrier")
    }

    /// Once the rack can take them again: the pages that only this thread's frames still have.
    pub fn write_back_last_copies(&mut self) -> Result<(), Lost> {
        let is_rescued =
            |resident: &Resident| self.is_last_copy(*resident) && self.rack.can_store(resident.page);
        let last = self.slice.cache.resident().filter(is_rescued).collect();
        self.write_back_each(last, "had the last copy")
    }

    fn is_last_copy(&self, resident: Resident) -> bool {
        !self.rack.store.is_readable(resident.page) && self.slice.has_latest(resident, &self.rack.store)
    }

    fn write_back_each(&mut self, residents: Vec<Resident>, why: &str) -> Result<(), Lost> {
        residents.into_iter().try_for_each(|Resident { slot, page, .. }| {
            self.timed(|pager, watch| pager.write_back(slot, page, watch))?;
            self.journal
                .note(page, *self.clock_us, || ("Written back", format!("Thread {} {why}.", self.thread)));
            self.slice.cache.clean(slot);
            Ok(())
        })
    }

    pub fn resize(&mut self, frames: usize) -> Result<(), Lost> {
        let victims = self.slice.cache.resize(frames);
        victims.into_iter().try_for_each(|(slot, victim)| {
            self.timed(|pager, watch| pager.evict(slot, victim, watch)).map(drop)
        })
    }

    #[inline]
    fn word(&mut self, address: u64, write: bool) -> Result<&mut [u8; 4], Stopped> {
        let (page, start_us) = ((address / PAGE_BYTES as u64) as u32, *self.clock_us);
        let outcome = self.slice.cache.access(page, write);
        let slot = match outcome {
            Outcome::Hit { slot, first_write } if !self.slice.copies[slot as usize].stale => {
                // Pages load read-only, so that the first write traps and the policy hears of it.
                if first_write && self.client.seeing == Seeing::FaultsOnly {
                    *self.clock_us += self.client.fault_us;
                }
                slot
            }
            Outcome::Hit { slot, .. } => self.fault(page, write, slot, None)?,
            Outcome::Fault { slot, victim } => self.fault(page, write, slot, victim)?,
        };
        self.journal.reference(start_us, page, write, outcome, &self.slice.cache);
        self.counts.references += 1.0;
        *self.clock_us += self.client.access_ns / 1e3;
        // In a shortened page, neighbouring words fall together.
        let frame = self.frame(slot);
        let at = frame.start + (address % PAGE_BYTES as u64) as usize * frame.len() / PAGE_BYTES / 4 * 4;
        Ok(self.slice.bytes[at..].first_chunk_mut().expect("words are aligned"))
    }

    #[cold]
    fn fault(&mut self, page: u32, write: bool, slot: u32, victim: Option<Victim>) -> Result<u32, Stopped> {
        let frame = self.frame(slot);
        if frame.end > self.slice.bytes.len() {
            self.slice.bytes.resize(frame.end, 0);
            self.slice.copies.resize(slot as usize + 1, Provenance { version: 0, stale: true });
        }
        let served = self.timed(|pager, watch| {
            let search_us = victim.map_or(0.0, |_| pager.slice.cache.search_ns() / 1e3);
            watch.spend(SpanKind::Evict, pager.client.fault_us + search_us);
            let evicted = victim.map(|victim| pager.evict(slot, victim, watch)).transpose();
            pager.slice.copies[slot as usize].stale = true;
            let (victim, repair) = (evicted?, pager.rack.fetch(page, &mut pager.slice.bytes[frame], watch)?);
            pager.slice.copies[slot as usize] =
                Provenance { version: pager.rack.store.version(page), stale: false };
            Ok((victim, repair))
        });
        let ((victim, repair), watch) = served.map_err(|Lost| Stopped)?;
        self.slice.faults += 1.0;
        self.counts.faults += 1.0;
        self.counts.fault_us += watch.elapsed_us;
        self.journal.fault(Fault {
            number: self.counts.faults,
            thread: self.thread,
            page,
            write,
            victim,
            watch,
            repair,
        });
        Ok(slot)
    }

    /// Returns the victim as dirty if it was written back.
    fn evict(
        &mut self,
        slot: u32,
        Victim { page, dirty }: Victim,
        watch: &mut Stopwatch,
    ) -> Result<Victim, Lost> {
        let (dirty, thread) = (dirty || self.is_last_copy(Resident { slot, page, dirty }), self.thread);
        self.journal.note(page, watch.now_us(), || match dirty {
            true => ("Evicted and written back", format!("It was dirty in frame {slot} of thread {thread}.")),
            false => {
                ("Evicted", format!("It was clean in frame {slot} of thread {thread}, so nothing is sent."))
            }
        });
        if dirty {
            self.write_back(slot, page, watch)?;
        }
        Ok(Victim { page, dirty })
    }

    fn write_back(&mut self, slot: u32, page: u32, watch: &mut Stopwatch) -> Result<(), Lost> {
        let (frame, copy) = (self.frame(slot), &mut self.slice.copies[slot as usize]);
        // If it cannot be stored, the frame no longer counts as keeping the page safe.
        copy.stale = true;
        self.rack.store(page, &self.slice.bytes[frame], watch)?;
        *copy = Provenance { version: self.rack.store.version(page), stale: false };
        self.counts.write_backs += 1.0;
        Ok(())
    }

    /// Does work on the thread's own time.
    fn timed<T>(
        &mut self,
        work: impl FnOnce(&mut Self, &mut Stopwatch) -> Result<T, Lost>,
    ) -> Result<(T, Stopwatch), Lost> {
        let mut watch = Stopwatch::new(*self.clock_us);
        let result = work(self, &mut watch)?;
        *self.clock_us = watch.now_us();
        for span in watch.spans.iter().filter(|span| span.server.is_none()) {
            self.counts.spent_us[span.kind as usize] += span.end_us - span.start_us;
        }
        Ok((result, watch))
    }

    fn frame(&self, slot: u32) -> Range<usize> {
        let length = self.rack.store.page_length();
        slot as usize * length..(slot as usize + 1) * length
    }
}

impl Memory for Pager<'_> {
    #[inline]
    fn read(&mut self, address: u64) -> Result<u32, Stopped> {
        Ok(u32::from_le_bytes(*self.word(address, false)?))
    }

    #[inline]
    fn write(&mut self, address: u64, value: u32) -> Result<(), Stopped> {
        *self.word(address, true)? = value.to_le_bytes();
        Ok(())
    }
}
