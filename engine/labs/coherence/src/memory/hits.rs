//! A run of loads that hit, with the socket's clock and count kept at hand. It is the same as so many of
//! [`Memory::load`], and several times as fast.

use super::cache::Tags;
use super::{Memory, split};

pub struct Hits<'a> {
    tags: Tags<'a>,
    latest: &'a [u64],
    hit_ns: f64,
    now_ns: f64,
    loads: u32,
}

impl Hits<'_> {
    /// Whether a load would hit a word that is up to date. It is made by [`Self::count`].
    #[inline(always)]
    pub fn reaches(&mut self, address: u32) -> bool {
        let (line, word) = split(address);
        self.tags.touch(line, word)
    }

    /// What such a load would return.
    #[inline(always)]
    pub fn find(&mut self, address: u32) -> Option<u64> {
        if self.reaches(address) { Some(self.latest[address as usize]) } else { None }
    }

    #[inline(always)]
    pub fn count(&mut self, loads: u32) {
        self.loads += loads;
        self.now_ns += f64::from(loads) * self.hit_ns;
    }

    /// How many rounds of so many hits begin before a time that is yet to come.
    #[inline(always)]
    pub fn rounds_until(&self, time_ns: f64, loads: u32) -> usize {
        ((time_ns - self.now_ns) / (f64::from(loads) * self.hit_ns)).ceil() as usize
    }
}

impl Memory {
    #[inline(always)]
    pub fn with_hits(&mut self, socket: usize, load: impl FnOnce(&mut Hits)) {
        let own = &mut self.sockets[socket];
        let (hit_ns, now_ns) = (own.pace * self.costs.hit_ns, own.now_ns);
        let mut hits = Hits { tags: own.cache.tags(), latest: &self.latest, hit_ns, now_ns, loads: 0 };
        load(&mut hits);
        own.now_ns = hits.now_ns;
        own.counts.loads += u64::from(hits.loads);
    }
}
