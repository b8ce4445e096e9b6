//! The tables of a finished survey.

use super::Survey;
use super::hot::Users;
use super::tally::Tally;
use crate::explore::views::{Focus, Listing};
use crate::labels::Labels;
use numalab_base::{Order, prose};
use numalab_model::trace::part::Part;
use std::collections::BTreeMap;
use std::ops::Range;

const ROWS: usize = 40;

fn of_pages(pages: Range<usize>) -> Part {
    Part { from_page: Some(pages.start as u32), to_page: Some(pages.end as u32), ..Part::default() }
}

impl Survey {
    /// The busiest of those that have samples.
    pub(super) fn ranked<'a, K>(&self, all: impl Iterator<Item = (K, &'a Tally)>) -> Listing<(K, &'a Tally)> {
        let mut rows: Vec<_> = all.filter(|(_, tally)| tally.samples > 0).collect();
        rows.order_by(|a, b| b.1.traffic.total_cmp(&a.1.traffic));
        let count = rows.len() as u32;
        rows.truncate(ROWS);
        Listing { count, rows }
    }

    /// Only the rows that are shown are described.
    fn listing<'a, K>(
        &self,
        all: impl Iterator<Item = (K, &'a Tally)>,
        describe: impl Fn(K) -> ([String; 2], Part),
    ) -> Listing {
        self.ranked(all).map(|(key, tally)| {
            let (words, part) = describe(key);
            tally.row(words, part, &self.total, &self.index)
        })
    }

    pub fn processes(&self, labels: Labels) -> Listing {
        let mut by_pid: BTreeMap<u32, (Tally, f64)> = BTreeMap::new();
        for (thread, tally) in
            labels.recording.trace.threads.iter().zip(&self.threads).filter(|(_, tally)| tally.samples > 0)
        {
            let (sum, threads) = by_pid.entry(thread.pid).or_default();
            sum.merge(tally);
            *threads += 1.0;
        }
        let all = by_pid.iter().map(|(&pid, (tally, threads))| ((pid, *threads), tally));
        self.listing(all, |(pid, threads)| {
            let words = [labels.process(pid), prose::counted(threads, "thread")];
            (words, Part { pid: Some(pid), ..Part::default() })
        })
    }

    pub fn threads(&self, labels: Labels) -> Listing {
        self.listing(self.threads.iter().enumerate(), |at| {
            let thread = &labels.recording.trace.threads[at];
            let nodes = self.index.machine.ids(self.thread_nodes[at].iter());
            let place = (!nodes.is_empty()).then(|| format!("runs on {}", prose::nodes(&nodes)));
            ([labels.thread(at), place.unwrap_or("node unknown".into())], Focus::on_thread(thread).part)
        })
    }

    pub fn mappings(&self, labels: Labels) -> Listing {
        self.listing(self.regions.iter().enumerate(), |at| {
            let pages = labels.recording.layout.regions[at].pages.clone();
            ([labels.region(at), labels.about_region(at)], of_pages(pages))
        })
    }

    fn describe(&self, labels: Labels, (page, offset): (usize, u64), users: &Users) -> ([String; 2], Part) {
        let region = labels.region(labels.recording.layout.pages[page].region as usize);
        let mut detail = format!("{region}, {}", prose::counted(users.threads.len() as f64, "thread"));
        if !users.nodes.is_empty() {
            detail += &format!(" on {}", prose::counted(users.nodes.len() as f64, "node"));
        }
        ([labels.address(page, offset), detail], of_pages(page..page + 1))
    }

    pub fn pages(&self, labels: Labels) -> Listing {
        let all = self.hot.pages.iter().map(|(&page, users)| ((page, users), &users.tally));
        let listing = self.listing(all, |(page, users)| self.describe(labels, (page, 0), users));
        Listing { count: self.hot.busy_pages as u32, ..listing }
    }

    pub fn lines(&self, labels: Labels) -> Listing {
        let all = self.hot.contended_lines().map(|(&line, users)| ((line, users), &users.tally));
        self.listing(all, |(line, users)| self.describe(labels, line, users))
    }
}
