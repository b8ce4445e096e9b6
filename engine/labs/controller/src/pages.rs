//! Gives each page of a phase-change memory its place when it is first touched.
//!
//! A page here is half a row. Without prediction, two new pages fill a row. With it, they may want the same half, so new
//! pages go to the banks in turn. If each half ran through the banks by itself, the two could fall into step, and keep
//! meeting in different rows of one bank.

use crate::channel::geometry::Geometry;
use crate::request::Request;
use crate::spec::{MOST_PROGRAMS, PcmSpec};
use rustc_hash::FxHashMap;

#[derive(Clone)]
pub struct PageMap {
    geometry: Geometry,
    predicts: bool,
    most_lead: u64,
    /// By page: its first line in the channel, and the site that first touched it.
    places: FxHashMap<u64, (u64, usize)>,
    /// The places given out in each half.
    used: [u64; 2],
    used_by_bank: Vec<[u64; 2]>,
    /// By site: the writes minus the reads of its pages. Our programs have no code, so a site is a program's
    /// reading or its writing, where hardware would use the address of the instruction.
    write_surplus: [i64; 2 * MOST_PROGRAMS],
}

impl PageMap {
    pub fn new(spec: &PcmSpec, geometry: Geometry) -> Self {
        Self {
            geometry,
            predicts: spec.map_pages,
            most_lead: spec.free_pages.into(),
            places: FxHashMap::default(),
            used: [0; 2],
            used_by_bank: vec![[0; 2]; geometry.banks()],
            write_surplus: [0; 2 * MOST_PROGRAMS],
        }
    }

    pub fn size_bytes(&self) -> usize {
        self.places.capacity() * size_of::<(u64, (u64, usize))>()
    }

    pub fn translate(&mut self, request: &mut Request) {
        let turn = self.places.len() / if self.predicts { 1 } else { 2 };
        let (page_lines, bank) = (self.geometry.row_lines() / 2, turn % self.geometry.banks());
        let (first, site) = *self.places.entry(request.line / page_lines).or_insert_with(|| {
            let site = 2 * usize::from(request.source) + usize::from(request.is_write);
            let wanted = usize::from(self.write_surplus[site] > 0);
            let is_free = self.used[wanted] < self.used[1 - wanted] + self.most_lead;
            let in_bank = &mut self.used_by_bank[bank];
            let half = match self.predicts {
                true if is_free => wanted,
                true => 1 - wanted,
                false => usize::from(in_bank[1] < in_bank[0]),
            };
            let first = self.geometry.line_at(bank, in_bank[half], half as u64 * page_lines);
            in_bank[half] += 1;
            self.used[half] += 1;
            (first, site)
        });
        self.write_surplus[site] += if request.is_write { 1 } else { -1 };
        request.line = first + request.line % page_lines;
    }
}
