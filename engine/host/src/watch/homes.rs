//! The node of each page of one process, as last seen. A fault's physical address is where its page ended up,
//! so only this can tell where the page was when it was touched.

use crate::events::stream;
use crate::kernel;
use crate::root::Root;
use std::collections::BTreeMap;
use std::ops::Range;
use std::time::{Duration, Instant};

const CHUNK_PAGES: u64 = 512;
/// 32 MiB, which cover 128 GiB in pages of 4 KiB.
const MOST_CHUNKS: usize = 1 << 16;
const UNKNOWN: u8 = u8::MAX;
/// Of each tick.
const SURVEY_TIME: Duration = Duration::from_millis(5);
const FIRST_SURVEY_TIME: Duration = Duration::from_millis(200);
const SURVEY_PAUSE: Duration = Duration::from_secs(10);

pub struct Homes {
    pid: u32,
    pub page_bytes: u64,
    /// Node ids, which the chunks name by their place here.
    ids: Vec<u32>,
    chunks: BTreeMap<u64, Box<[u8; CHUNK_PAGES as usize]>>,
    /// Pages that the survey has yet to ask about.
    unsurveyed: Vec<Range<u64>>,
    surveyed_at: Option<Instant>,
}

impl Homes {
    pub fn new(pid: u32, ids: Vec<u32>) -> Self {
        Self {
            pid,
            page_bytes: kernel::page_bytes(),
            ids,
            chunks: BTreeMap::new(),
            unsurveyed: Vec::new(),
            surveyed_at: None,
        }
    }

    pub fn get(&self, address: u64) -> Option<u32> {
        let page = address / self.page_bytes;
        let place = self.chunks.get(&(page / CHUNK_PAGES))?[(page % CHUNK_PAGES) as usize];
        self.ids.get(usize::from(place)).copied()
    }

    /// Of the whole page that holds `address`, which may be a huge one.
    pub fn set(&mut self, address: u64, page_bytes: u64, node: u32) {
        let Some(place) = self.ids.iter().position(|&id| id == node) else { return };
        let count = (page_bytes / self.page_bytes).clamp(1, CHUNK_PAGES);
        let first = address / self.page_bytes / count * count;
        if self.chunks.len() < MOST_CHUNKS || self.chunks.contains_key(&(first / CHUNK_PAGES)) {
            let unknown = || Box::new([UNKNOWN; CHUNK_PAGES as usize]);
            let chunk = self.chunks.entry(first / CHUNK_PAGES).or_insert_with(unknown);
            let pages = chunk.iter_mut().skip((first % CHUNK_PAGES) as usize).take(count as usize);
            pages.for_each(|own| *own = place as u8);
        }
    }

    /// Asks the kernel. Some cannot see a page that awaits a hint fault, so no answer is not taken for no page.
    pub fn ask(&self, addresses: &[u64]) -> Vec<Option<u32>> {
        match self.ids[..] {
            [only] => vec![Some(only); addresses.len()],
            _ => kernel::page_nodes(self.pid, addresses).unwrap_or_else(|_| vec![None; addresses.len()]),
        }
    }

    /// Goes on through the writable mappings for a moment. On one node, no page can move.
    pub fn survey(&mut self, root: &Root) {
        let (began, time) =
            (Instant::now(), if self.surveyed_at.is_some() { SURVEY_TIME } else { FIRST_SURVEY_TIME });
        if self.ids.len() > 1
            && self.unsurveyed.is_empty()
            && self.surveyed_at.is_none_or(|at| at.elapsed() > SURVEY_PAUSE)
        {
            let maps = root.text(&format!("proc/{}/maps", self.pid)).unwrap_or_default();
            let areas = stream::areas(&maps).filter(|area| area.is_writable());
            self.unsurveyed =
                areas.map(|area| area.start / self.page_bytes..area.end / self.page_bytes).collect();
            let is_mapped = |chunk: u64| {
                let after = self.unsurveyed.partition_point(|pages| pages.end <= chunk * CHUNK_PAGES);
                self.unsurveyed.get(after).is_some_and(|pages| pages.start < (chunk + 1) * CHUNK_PAGES)
            };
            self.chunks.retain(|&chunk, _| is_mapped(chunk));
        }
        while let Some(pages) = self.unsurveyed.last_mut().filter(|_| began.elapsed() < time) {
            let addresses =
                Vec::from_iter(pages.take(CHUNK_PAGES as usize).map(|page| page * self.page_bytes));
            self.unsurveyed.pop_if(|pages| pages.is_empty());
            for (address, node) in addresses.iter().zip(self.ask(&addresses)) {
                node.into_iter().for_each(|node| self.set(*address, 0, node));
            }
            self.surveyed_at = Some(Instant::now());
        }
    }
}
