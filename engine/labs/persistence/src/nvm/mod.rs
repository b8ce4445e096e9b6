//! Non-volatile memory behind a volatile cache. There is no DRAM: all that an engine keeps lies here.

mod area;
mod cache;
mod costs;
mod heap;
mod held;
mod memory;
mod moment;
mod safeguards;

pub use area::{Area, Duty, Traffic};
pub use cache::State;
pub use costs::{Costs, Counts, Reach};
pub use heap::{Damage, Heap};
pub use memory::Memory;
pub use moment::{Action, Moment};
pub use safeguards::{Safeguards, Site};

use cache::Cache;
use held::Held;
use std::ops::Range;
use std::rc::Rc;

pub type Address = usize;

pub(crate) const LINE: usize = 64;
pub const PAGE: usize = 4096;

/// What a scenario can change while the device runs.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Setting {
    pub costs: Costs,
    pub reach: Reach,
    pub safeguards: Safeguards,
}

/// Which moments are kept.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Watch {
    Nothing,
    EveryStep,
    /// The first at or after this time, in ns.
    From(f64),
}

#[derive(Clone)]
pub struct Nvm {
    pub setting: Setting,
    pub memory: Memory,
    cache: Cache,
    pub held: Held,
    pub heap: Heap,
    pub counts: Counts,
    pub peak_bytes: usize,
    /// Overrules that of the area.
    duty: Option<Duty>,
    /// What the next steps are for, in a sentence.
    pub why: &'static str,
    pub watch: Watch,
    pub moments: Vec<Rc<Moment>>,
}

fn lines(range: &Range<Address>) -> Range<usize> {
    range.start / LINE..range.end.div_ceil(LINE)
}

impl Nvm {
    pub fn new(setting: Setting, capacity_bytes: usize, cache_bytes: usize) -> Self {
        Self {
            setting,
            memory: Memory::default(),
            cache: Cache::new(cache_bytes),
            held: Held::default(),
            heap: Heap::new(capacity_bytes / PAGE),
            counts: Counts::default(),
            peak_bytes: 0,
            duty: None,
            why: "",
            watch: Watch::Nothing,
            moments: Vec::new(),
        }
    }

    /// The same machine after a crash: these bytes, an empty cache, and an allocator that knows nothing.
    pub(crate) fn restarted(&self, memory: Memory, counts: Counts) -> Self {
        let fresh = Self::new(self.setting, self.heap.capacity_pages * PAGE, self.cache.bytes());
        Self { memory, counts, peak_bytes: self.peak_bytes, watch: self.watch, ..fresh }
    }

    /// Writes everything back and starts counting from nothing.
    pub fn settle(&mut self) {
        self.memory.forget_wear();
        self.cache = Cache::new(self.cache.bytes());
        (self.counts, self.peak_bytes) = (Counts::default(), self.heap.footprint());
    }

    pub fn read(&mut self, address: Address, bytes: &mut [u8]) {
        let (area, mut streaming) = (self.heap.area_of(address), false);
        for line in lines(&(address..address + bytes.len())) {
            let (_, missed) = self.touch(line, area);
            self.counts.cpu_loads[area.traffic() as usize] += 1.0;
            if missed {
                self.counts.loads[area.traffic() as usize] += 1.0;
                if streaming { self.stream(area) } else { self.wait(area) }
            }
            streaming |= missed;
        }
        self.memory.read(address, bytes);
    }

    pub fn bytes(&mut self, address: Address, length: usize) -> Vec<u8> {
        let mut bytes = vec![0; length];
        self.read(address, &mut bytes);
        bytes
    }

    pub fn word(&mut self, address: Address) -> u64 {
        let mut bytes = [0; 8];
        self.read(address, &mut bytes);
        u64::from_le_bytes(bytes)
    }

    /// Within one page.
    pub fn write(&mut self, address: Address, bytes: &[u8]) {
        let (area, range) = (self.heap.area_of(address), address..address + bytes.len());
        for line in lines(&range) {
            let (slot, missed) = self.touch(line, area);
            let part = range.start.max(line * LINE)..range.end.min((line + 1) * LINE);
            self.counts.cpu_stores[area.traffic() as usize] += 1.0;
            // Only a line that is written in part has to be fetched first.
            if missed && part.len() < LINE {
                self.counts.loads[area.traffic() as usize] += 1.0;
                self.stream(area);
            }
            if self.held.is_holding {
                self.held.keep_version(&self.memory, line);
            } else if self.cache.states[slot] != State::Dirty {
                // A flush that is still under way is taken to arrive before this store.
                self.cache.states[slot] = State::Dirty;
                self.memory.read(line * LINE, &mut self.cache.old[slot]);
            }
            self.memory.write(part.start, &bytes[part.start - address..part.end - address]);
        }
        self.step(|| Action::Store(range));
    }

    /// Starts to write the range's dirty lines back, as `clwb` does.
    pub fn flush(&mut self, site: Site, address: Address, length: usize) {
        let (area, range) = (self.heap.area_of(address), address..address + length);
        if !self.setting.safeguards.flushes(site) {
            return self.step(|| Action::NoFlush(range));
        }
        for line in lines(&range) {
            self.counts.flushes += 1.0;
            self.work(area.duty(), self.setting.costs.flush_ns);
            if let Some(slot) =
                self.cache.slot_of(line).filter(|&slot| self.cache.states[slot] == State::Dirty)
            {
                self.cache.states[slot] = State::Flushing;
                self.cache.unfenced.push(slot);
                self.write_back(line, area);
            }
        }
        self.step(|| Action::Flush(range));
    }

    pub fn write_and_flush(&mut self, site: Site, address: Address, bytes: &[u8]) {
        self.write(address, bytes);
        self.flush(site, address, bytes.len());
    }

    /// Waits until all flushed lines have arrived, as `sfence` does.
    pub fn fence(&mut self, site: Site) {
        if !self.setting.safeguards.fences(site) {
            return self.step(|| Action::NoFence);
        }
        let area = [Area::Tuples, Area::Undo, Area::Index, Area::Root][site as usize];
        self.counts.fences += 1.0;
        self.work(area.duty(), self.setting.costs.fence_ns);
        if !self.cache.unfenced.is_empty() {
            self.wait(area);
        }
        let mut arrived = Vec::new();
        for index in 0..self.cache.unfenced.len() {
            let slot = self.cache.unfenced[index];
            if self.cache.states[slot] == State::Flushing {
                self.cache.states[slot] = State::Clean;
                // Only a picture needs the list, and a long run fences millions of times.
                if self.watch == Watch::EveryStep {
                    arrived.push(self.changed_in(slot));
                }
            }
        }
        self.cache.unfenced.clear();
        self.step(|| Action::Fence(arrived));
    }

    /// From the first to the last byte in which a cached line differs from what the device had before.
    fn changed_in(&self, slot: usize) -> Range<Address> {
        let start = self.cache.line_in(slot) * LINE;
        let bytes = self.memory.bytes(start, LINE);
        let differs = |offset: &usize| bytes[*offset] != self.cache.old[slot][*offset];
        let (first, last) = ((0..LINE).find(differs), (0..LINE).rfind(differs));
        first.zip(last).map_or(0..0, |(first, last)| start + first..start + last + 1)
    }

    /// Has the memory controller write the range's flushed lines before any later store, while the CPU goes on.
    /// A crash from here on finds them arrived. One that does not is the same as a crash just before.
    pub(crate) fn keep_order(&mut self, site: Site, address: Address, length: usize) {
        if !self.setting.safeguards.fences(site) {
            return self.step(|| Action::NoFence);
        }
        for line in lines(&(address..address + length)) {
            if let Some(slot) =
                self.cache.slot_of(line).filter(|&slot| self.cache.states[slot] == State::Flushing)
            {
                self.cache.states[slot] = State::Clean;
            }
        }
        self.step(|| Action::Told("Lets the blocks arrive before their metadata".into()));
    }

    /// Makes one word durable. It cannot tear, so this is how anything larger takes effect at once.
    pub fn publish(&mut self, site: Site, address: Address, word: u64) {
        self.write_and_flush(site, address, &word.to_le_bytes());
        self.fence(site);
    }

    pub fn allocate(&mut self, area: Area, bytes: usize) -> Address {
        self.work(Duty::Storage, self.setting.costs.allocate_ns);
        self.reserve(area, bytes)
    }

    /// Takes a block without the allocator's time.
    pub(crate) fn reserve(&mut self, area: Area, bytes: usize) -> Address {
        let address = self.heap.allocate(area, bytes);
        self.held.allocated.extend(self.held.is_holding.then_some(address));
        self.peak_bytes = self.peak_bytes.max(self.heap.footprint());
        address
    }

    /// Processor time.
    pub fn work(&mut self, duty: Duty, ns: f64) {
        self.counts.processor_ns += ns;
        self.counts.time_ns[self.duty.unwrap_or(duty) as usize] += ns;
    }

    /// Books all the time of `act` on one duty.
    pub(crate) fn as_duty<T>(&mut self, duty: Duty, act: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.duty;
        self.duty = outer.or(Some(duty));
        let result = act(self);
        self.duty = outer;
        result
    }

    /// A step that stores nothing.
    pub fn tell(&mut self, why: &'static str, what: impl FnOnce() -> String) {
        self.why = why;
        self.step(|| Action::Told(what()));
    }

    pub fn moment(&self, action: Action) -> Moment {
        let (memory, heap) = (self.memory.clone(), self.heap.clone());
        Moment {
            action,
            why: self.why,
            counts: self.counts,
            memory,
            unsafe_lines: self.cache.unsafe_lines(),
            held: self.held.beneath.clone(),
            heap,
        }
    }

    fn step(&mut self, action: impl FnOnce() -> Action) {
        match self.watch {
            Watch::Nothing => {}
            Watch::From(time_ns) if !self.moments.is_empty() || self.counts.now_ns() < time_ns => {}
            _ => self.moments.push(Rc::new(self.moment(action()))),
        }
    }

    fn touch(&mut self, line: usize, area: Area) -> (usize, bool) {
        self.work(area.duty(), self.setting.costs.line_ns);
        let (slot, missed, evicted) = self.cache.touch(line);
        if let Some(line) = evicted {
            self.write_back(line, self.heap.area_of(line * LINE));
        }
        (slot, missed)
    }

    fn write_back(&mut self, line: usize, area: Area) {
        self.counts.stores[area.traffic() as usize] += 1.0;
        self.memory.wear(line);
        self.stream(area);
    }

    fn wait(&mut self, area: Area) {
        self.counts.waits += 1.0;
        self.counts.time_ns[self.duty.unwrap_or(area.duty()) as usize] += self.setting.reach.wait_ns();
    }

    fn stream(&mut self, area: Area) {
        self.counts.streamed += 1.0;
        self.counts.time_ns[self.duty.unwrap_or(area.duty()) as usize] += self.setting.reach.stream_ns();
    }
}
