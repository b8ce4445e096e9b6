//! Gives each page of a phase-change memory its place when it is first touched.
//!
//! A page here is half a row. With decoupled bits, even places are high bits and odd places low bits.

use crate::request::Request;
use crate::spec::{MOST_PROGRAMS, PcmSpec};
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct PageMap {
    page_lines: u64,
    predicts: bool,
    most_lead: u64,
    /// By page: its place, and the site that first touched it.
    places: FxHashMap<u64, (u64, usize)>,
    /// The places given out in each half.
    used: [u64; 2],
    /// By site: the writes minus the reads of its pages. Our programs have no code, so a site is a program's
    /// reading or its writing, where hardware would use the address of the instruction.
    write_surplus: [i64; 2 * MOST_PROGRAMS],
}

impl PageMap {
    pub fn new(spec: &PcmSpec, row_lines: u64) -> Self {
        Self {
            page_lines: row_lines / 2,
            predicts: spec.map_pages,
            most_lead: spec.free_pages.into(),
            places: FxHashMap::default(),
            used: [0; 2],
            write_surplus: [0; 2 * MOST_PROGRAMS],
        }
    }

    pub fn size_bytes(&self) -> usize {
        self.places.capacity() * size_of::<(u64, (u64, usize))>()
    }

    pub fn translate(&mut self, request: &mut Request) {
        let (place, site) = *self.places.entry(request.line / self.page_lines).or_insert_with(|| {
            let site = 2 * usize::from(request.source) + usize::from(request.is_write);
            let wanted = usize::from(self.write_surplus[site] > 0);
            let is_free = self.used[wanted] < self.used[1 - wanted] + self.most_lead;
            let half =
                if self.predicts && is_free { wanted } else { usize::from(self.used[1] < self.used[0]) };
            self.used[half] += 1;
            (2 * (self.used[half] - 1) + half as u64, site)
        });
        self.write_surplus[site] += if request.is_write { 1 } else { -1 };
        request.line = place * self.page_lines + request.line % self.page_lines;
    }
}
