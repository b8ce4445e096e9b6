//! The hottest pages of a selection in detail, and their contended lines.

use super::tally::{Seen, Tally};
use crate::explore::index::Index;
use crate::explore::views::Sharing;
use numalab_model::machine::LINE_BYTES;
use numalab_model::trace::Op;
use std::collections::{BTreeMap, BTreeSet};

const PAGES: usize = 40;
const SIEVE_WORDS: usize = 64;
/// Without data sources, a line that threads write in turn must be seen this often to count as contended.
const WRITTEN_SAMPLES: u32 = 8;

#[derive(Default)]
pub struct Users {
    pub tally: Tally,
    pub threads: BTreeSet<u32>,
    pub nodes: BTreeSet<usize>,
    writes: u32,
    transfers: u32,
}

#[derive(Default)]
pub struct Hot {
    /// How many pages have any traffic.
    pub busy_pages: usize,
    pub pages: BTreeMap<usize, Users>,
    /// A bit for each of those pages, at its number's last twelve bits. Most samples are ruled out by it at once.
    sieve: Vec<u64>,
    /// By page and offset.
    lines: BTreeMap<(usize, u64), Users>,
}

impl Hot {
    /// `traffic` is that of each page from `first` on.
    pub fn new(traffic: &[f32], first: usize) -> Self {
        let (mut top, mut busy_pages) = (Vec::<(f32, usize)>::new(), 0);
        for (page, &own) in traffic.iter().enumerate().filter(|(_, own)| **own > 0.0) {
            busy_pages += 1;
            if top.get(PAGES - 1).is_none_or(|(least, _)| own > *least) {
                top.insert(top.partition_point(|(other, _)| *other >= own), (own, first + page));
                top.truncate(PAGES);
            }
        }
        let mut sieve = vec![0; SIEVE_WORDS];
        top.iter().for_each(|(_, page)| sieve[page / 64 % SIEVE_WORDS] |= 1 << (page % 64));
        Self {
            sieve,
            busy_pages,
            pages: top.into_iter().map(|(_, page)| (page, Users::default())).collect(),
            lines: BTreeMap::new(),
        }
    }

    #[inline]
    pub fn may_hold(&self, page: usize) -> bool {
        self.sieve[page / 64 % SIEVE_WORDS] >> (page % 64) & 1 == 1
    }

    pub fn add(&mut self, seen: &Seen, index: &Index) {
        let Some(page) = self.pages.get_mut(&seen.page) else { return };
        let sharing = index.sharing(seen.page);
        page.add(seen, sharing);
        // Sources tell contention by themselves, and a huge page has too many lines to keep all.
        let may_contend = if index.recording.memory_sources {
            sharing == Sharing::Contended || seen.sample.source.is_transfer()
        } else {
            sharing == Sharing::WriteShared || sharing == Sharing::Contended
        };
        if may_contend {
            let within = seen.sample.address % index.recording.layout.pages[seen.page].bytes();
            self.lines
                .entry((seen.page, within - within % LINE_BYTES as u64))
                .or_default()
                .add(seen, Sharing::Contended);
        }
    }

    pub fn contended_lines(&self) -> impl Iterator<Item = (&(usize, u64), &Users)> {
        self.lines.iter().filter(|(_, line)| {
            line.threads.len() > 1
                && (line.transfers > 1 || line.writes > 1 && line.tally.samples >= WRITTEN_SAMPLES)
        })
    }
}

impl Users {
    fn add(&mut self, seen: &Seen, sharing: Sharing) {
        self.tally.add(seen, sharing);
        self.threads.insert(seen.sample.thread);
        self.nodes.extend(seen.ends.node);
        self.writes += u32::from(seen.sample.op == Op::Write);
        self.transfers += u32::from(seen.sample.source.is_transfer());
    }
}
