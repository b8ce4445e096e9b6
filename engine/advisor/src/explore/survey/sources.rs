//! Latency by what served the access.

use crate::explore::index::Index;
use crate::explore::views::SourceRow;
use numalab_base::ratio;
use numalab_model::trace::{Sample, Source};

/// A link's selection holds a position in this list, so it only ever grows at the end.
pub const SOURCES: [(Source, &str); 10] = [
    (Source::Cache, "Own cache"),
    (Source::RemoteCache, "Remote cache"),
    (Source::LocalMemory, "Local memory"),
    (Source::RemoteMemory, "Remote memory"),
    (Source::Unknown, "Unknown source"),
    (Source::PeerCache, "Nearby cache"),
    (Source::FillBuffer, "Pending miss"),
    (Source::Uncached, "Uncached or I/O"),
    (Source::UnsourcedStore, "Store, no source"),
    (Source::BeyondCache, "Memory (inferred)"),
];
/// A bin is a float's exponent and the first four bits after it, so it is at most 6.25% wide.
const DROPPED_BITS: u32 = 19;
const FIRST_BIN: u32 = 1.0f32.to_bits() >> DROPPED_BITS;
const BINS: usize = 16 * 16;

#[derive(Clone)]
struct Served {
    samples: u32,
    weight: f64,
    cycles: f64,
    bins: [f64; BINS],
}

pub struct Sources(Vec<Served>);

pub fn position(source: Source) -> usize {
    SOURCES.iter().position(|(known, _)| *known == source).unwrap_or(0)
}

impl Sources {
    pub fn new() -> Self {
        Self(vec![Served { samples: 0, weight: 0.0, cycles: 0.0, bins: [0.0; BINS] }; SOURCES.len()])
    }

    #[inline]
    pub fn add(&mut self, sample: &Sample, weight: f64) {
        let served = &mut self.0[position(sample.source)];
        served.samples += 1;
        served.weight += weight;
        if sample.latency_cycles > 0 {
            served.cycles += weight * f64::from(sample.latency_cycles);
            served.bins
                [((f32::from(sample.latency_cycles).to_bits() >> DROPPED_BITS) - FIRST_BIN) as usize] +=
                weight;
        }
    }

    /// The mean of local and remote memory.
    pub fn memory_cycles(&self) -> Option<f64> {
        let both = [Source::LocalMemory, Source::RemoteMemory].map(|source| &self.0[position(source)]);
        ratio(
            both.iter().map(|served| served.cycles).sum(),
            both.iter().flat_map(|served| &served.bins).sum(),
        )
    }

    pub fn rows(&self, index: &Index) -> Vec<SourceRow> {
        let total: f64 = self.0.iter().map(|served| served.weight).sum();
        let row = |(served, (_, label)): (&Served, (Source, &'static str))| {
            let timed: f64 = served.bins.iter().sum();
            let percentile = |share: f64| {
                let mut left = share * timed;
                let bin = served.bins.iter().position(|weight| {
                    left -= weight;
                    left <= 0.0
                });
                let middle =
                    (bin.unwrap_or(BINS - 1) as u32 + FIRST_BIN) << DROPPED_BITS | 1 << (DROPPED_BITS - 1);
                index.nanoseconds(f32::from_bits(middle).into())
            };
            SourceRow {
                label,
                samples: served.samples,
                share_pct: ratio(100.0 * served.weight, total),
                mean_ns: ratio(index.nanoseconds(served.cycles), timed),
                spread_ns: (timed > 0.0).then(|| [0.05, 0.25, 0.5, 0.75, 0.95].map(percentile)),
            }
        };
        self.0.iter().zip(SOURCES).map(row).collect()
    }
}
