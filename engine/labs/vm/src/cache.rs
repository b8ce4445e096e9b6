//! A shared LRU cache, by Che's approximation: every line stays for the same time after its last use, and
//! that time is the one at which the cache is just full.

/// The vCPUs of one VM on one node. Rates are accesses per nanosecond.
#[derive(Debug, Clone, Copy)]
pub struct Tenant {
    /// Lines that it uses again, each as often as the others.
    pub working_set: f64,
    pub reuse_rate: f64,
    /// Of lines that it never uses again. Above zero.
    pub stream_rate: f64,
}

impl Tenant {
    /// The share of its working set that is not in the cache.
    fn absent(&self, stay_ns: f64) -> f64 {
        if self.working_set > 0.0 { libm::exp(-self.reuse_rate * stay_ns / self.working_set) } else { 0.0 }
    }

    /// The lines of its working set that are in the cache.
    pub(crate) fn useful_lines(&self, stay_ns: f64) -> f64 {
        self.working_set * (1.0 - self.absent(stay_ns))
    }

    pub fn lines(&self, stay_ns: f64) -> f64 {
        self.useful_lines(stay_ns) + self.stream_rate * stay_ns
    }

    pub fn miss_ratio(&self, stay_ns: f64) -> f64 {
        (self.stream_rate + self.reuse_rate * self.absent(stay_ns)) / (self.stream_rate + self.reuse_rate)
    }
}

/// How long a line stays. The lines held are concave in that time, so Newton's steps rise to it from zero.
pub fn stay_ns(tenants: &[Tenant], cache_lines: f64) -> f64 {
    let mut stay_ns = 0.0;
    for _ in 0..100 {
        let (mut lines, mut fill_rate) = (0.0, 0.0);
        for tenant in tenants {
            let absent = tenant.absent(stay_ns);
            lines += tenant.working_set * (1.0 - absent) + tenant.stream_rate * stay_ns;
            fill_rate += tenant.reuse_rate * absent + tenant.stream_rate;
        }
        if cache_lines - lines < 1e-6 * cache_lines {
            break;
        }
        stay_ns += (cache_lines - lines) / fill_rate;
    }
    stay_ns
}
