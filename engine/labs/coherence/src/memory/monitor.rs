//! Stands outside every protocol and sees what they cannot: which copies are out of date, and since when.

/// Ages are counted by half powers of two, from 1 ns to over a minute.
pub const AGE_BINS: usize = 72;

/// One copy of eight bytes.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Word {
    pub value: u64,
    /// When a store elsewhere made this copy wrong; infinite while it is right. Only the monitor may look.
    pub superseded_ns: f64,
}

impl Word {
    pub const fn current(value: u64) -> Self {
        Self { value, superseded_ns: f64::INFINITY }
    }

    #[inline]
    pub fn is_stale(&self) -> bool {
        self.superseded_ns < f64::INFINITY
    }
}

/// How long stale reads had been out of date.
#[derive(Debug, Clone, PartialEq)]
pub struct Ages {
    pub bins: [u32; AGE_BINS],
    pub max_ns: f64,
}

impl Default for Ages {
    fn default() -> Self {
        Self { bins: [0; AGE_BINS], max_ns: 0.0 }
    }
}

impl Ages {
    #[inline]
    pub fn add(&mut self, age_ns: f64) {
        // The exponent of the square counts half powers of two.
        let bin = ((age_ns * age_ns).max(1.0).to_bits() >> 52) as usize - 1023;
        self.bins[bin.min(AGE_BINS - 1)] += 1;
        self.max_ns = self.max_ns.max(age_ns);
    }

    /// Where a bin begins. The first also holds all younger ages.
    pub fn edge_ns(bin: usize) -> f64 {
        libm::exp2(bin as f64 / 2.0)
    }
}

#[derive(Debug, Clone, Default)]
pub struct Monitor {
    pub running: Ages,
    /// Of a socket from the time that it stalls until it next quiesces. No bound is promised for these.
    pub stalled: Ages,
    /// A bit for each such socket.
    pub excused: u32,
}

impl Monitor {
    #[inline]
    pub(super) fn stale_read(&mut self, socket: usize, age_ns: f64) {
        if self.excused >> socket & 1 == 1 { &mut self.stalled } else { &mut self.running }.add(age_ns);
    }
}
