//! Sums over some samples, from which a row of any table follows.

use crate::explore::index::{Ends, Index};
use crate::explore::views::{Row, Sharing};
use numalab_base::ratio;
use numalab_model::trace::part::Part;
use numalab_model::trace::{Sample, Source};

/// A sample, with what the index knows of it.
pub struct Seen<'a> {
    pub sample: &'a Sample,
    pub page: usize,
    pub ends: Ends,
    /// See [`Index::weight`].
    pub weight: f64,
    /// Its weight, or 0 if it is no traffic.
    pub traffic: f64,
}

#[derive(Clone, Default)]
pub struct Tally {
    pub samples: u32,
    pub traffic: f64,
    pub from_remote_cache: f64,
    /// The traffic that is known to be local or remote, and the remote part of it.
    located: f64,
    remote: f64,
    /// The traffic that has a latency, and its cycles.
    timed: f64,
    cycles: f64,
    by_sharing: [f64; Sharing::ALL.len()],
    /// Empty until a home is known.
    pub by_home: Vec<f64>,
}

/// The position of the largest, and its percentage of the sum.
pub fn largest(amounts: &[f64]) -> Option<(usize, f64)> {
    let at = (0..amounts.len()).rev().max_by(|&a, &b| amounts[a].total_cmp(&amounts[b]))?;
    Some((at, ratio(100.0 * amounts[at], amounts.iter().sum())?))
}

impl Tally {
    #[inline]
    pub fn add(&mut self, &Seen { sample, ends, traffic, .. }: &Seen, sharing: Sharing) {
        self.samples += 1;
        self.traffic += traffic;
        self.by_sharing[sharing as usize] += traffic;
        if let Some(remote) = ends.remote {
            self.located += traffic;
            self.remote += if remote { traffic } else { 0.0 };
        }
        if sample.latency_cycles > 0 {
            self.timed += traffic;
            self.cycles += traffic * f64::from(sample.latency_cycles);
        }
        if sample.source == Source::RemoteCache {
            self.from_remote_cache += traffic;
        } else if let Some(home) = ends.home.filter(|_| !sample.source.is_transfer()) {
            if self.by_home.len() <= home {
                self.by_home.resize(home + 1, 0.0);
            }
            self.by_home[home] += traffic;
        }
    }

    pub fn merge(&mut self, other: &Self) {
        self.samples += other.samples;
        self.traffic += other.traffic;
        self.from_remote_cache += other.from_remote_cache;
        self.located += other.located;
        self.remote += other.remote;
        self.timed += other.timed;
        self.cycles += other.cycles;
        self.by_home.resize(self.by_home.len().max(other.by_home.len()), 0.0);
        self.by_home.iter_mut().zip(&other.by_home).for_each(|(own, more)| *own += more);
        self.by_sharing.iter_mut().zip(other.by_sharing).for_each(|(own, more)| *own += more);
    }

    pub fn remote_pct(&self) -> Option<f64> {
        ratio(100.0 * self.remote, self.located)
    }

    pub fn latency_ns(&self, index: &Index) -> Option<f64> {
        ratio(index.nanoseconds(self.cycles), self.timed)
    }

    pub fn sharing_pct(&self, sharing: Sharing) -> f64 {
        ratio(100.0 * self.by_sharing[sharing as usize], self.traffic).unwrap_or(0.0)
    }

    pub fn row(&self, [name, detail]: [String; 2], part: Part, total: &Self, index: &Index) -> Row {
        Row {
            name,
            detail,
            part,
            samples: self.samples,
            share_pct: ratio(100.0 * self.traffic, total.traffic),
            remote_pct: self.remote_pct(),
            latency_ns: self.latency_ns(index),
            sharing: largest(&self.by_sharing).map(|(at, pct)| (Sharing::ALL[at].0, pct)),
            home: largest(&self.by_home).map(|(home, pct)| (index.machine.nodes[home].id, pct)),
        }
    }
}
