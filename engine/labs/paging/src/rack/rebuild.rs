//! Filling replaced servers, one page at a time, beside the program and over the same links.

use super::exchange::Round;
use super::layout::members;
use super::{Rack, Stopwatch};
use crate::views::SpanKind;

#[derive(Debug, Clone, Copy)]
pub(super) struct Rebuild {
    next_page: u32,
    at_us: f64,
}

impl Rack {
    /// From the first page, since pages already passed may be lacking on another new server.
    pub fn start_rebuild(&mut self, time_us: f64) {
        let at_us = self.rebuild.map_or(time_us, |rebuild| rebuild.at_us.max(time_us));
        self.rebuild = self.raid.rebuild.then_some(Rebuild { next_page: 0, at_us });
    }

    /// When the next page's turn comes.
    pub fn rebuild_due_us(&self) -> Option<f64> {
        self.rebuild.map(|rebuild| rebuild.at_us)
    }

    /// Returns the page, or none once all are done.
    pub fn rebuild_page(&mut self) -> Option<u32> {
        let Rebuild { next_page, at_us } = self.rebuild.take()?;
        let (layout, alive) = (self.store.layout, self.alive());
        let lacking = |page| layout.holders(page) & alive & !self.store.held(page);
        let page = (next_page..self.store.page_count())
            .find(|&page| lacking(page) != 0 && self.store.is_readable(page))?;
        let (targets, mut watch) = (lacking(page), Stopwatch::new(at_us));
        let asked = members(self.store.held(page)).take(layout.needed()).map(|server| 1 << server).sum();
        let read = Round { page, asked, writes: false, rebuilds: true, needed: layout.needed(), awaited: 0 };
        self.exchange(&read, &mut watch);
        if layout.level.has_parity() {
            watch.spend(SpanKind::Repair, self.raid.parity_us);
        }
        let needed = targets.count_ones() as usize;
        self.exchange(&Round { asked: targets, writes: true, needed, ..read }, &mut watch);
        members(targets).for_each(|server| self.store.restore(page, server));
        self.rebuild = Some(Rebuild { next_page: page + 1, at_us: watch.now_us() });
        Some(page)
    }
}
