//! What the client runs. PageRank and sort really execute through a [`Memory`]; patterns, typed strings
//! and traces only refer to pages.
//!
//! A [`Job`] checks a [`Source`], and its [`Rehearsal`] turns it into [`Work`]. Nothing here knows of
//! frames or policies, and no thread's references depend on timing.

mod job;
mod layout;
mod pagerank;
mod patterns;
mod program;
mod recorded;
mod rehearsal;
mod script;
mod sort;
mod spec;
mod typed;

pub use job::{Job, Source};
pub use layout::Region;
pub use program::{Answer, Memory, Program, Status, Stopped};
pub use rehearsal::Rehearsal;
pub use spec::{Kind, WorkloadSpec};
pub use typed::references_if_typed;

use rehearsal::Listing;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

pub const PAGE_BYTES: usize = 4096;
const WORD_BYTES: usize = size_of::<u32>();
const PAGE_WORDS: usize = PAGE_BYTES / WORD_BYTES;

/// How many references, edges or steps one call of [`Rehearsal::advance`] deals with.
const SLICE: usize = 1 << 14;

/// A workload that is ready to run, and what an unpaged run of it does.
#[derive(Clone)]
pub struct Work {
    /// By thread, at their start.
    pub programs: Vec<Program>,
    /// By thread. PageRank and sort make theirs as they run, so those are listed only on demand.
    listed: OnceCell<Vec<Rc<[u32]>>>,
    listing: Rc<RefCell<Option<Listing>>>,
    /// By thread: how many references it makes.
    pub lengths: Vec<usize>,
    /// The size of the address space, which starts at page 0.
    pub pages: usize,
    /// By thread: how many distinct pages it refers to.
    pub footprints: Vec<usize>,
    /// They cover the address space, in order.
    pub regions: Vec<Region>,
    pub answer: Option<Answer>,
    names: Names,
}

/// What the user calls the pages.
#[derive(Clone)]
enum Names {
    Numbers,
    /// One thread's; the next thread's pages have the same names.
    Typed(Vec<String>),
    /// By page: its address in the trace.
    Recorded(Vec<u64>),
}

impl Work {
    /// Every reference that the thread's program makes, as `page << 1 | write`.
    pub fn references(&self, thread: usize) -> &Rc<[u32]> {
        while !self.advance_listing() {}
        &self.listed.get().expect("they have just been listed")[thread]
    }

    /// Does a slice of what [`Self::references`] would otherwise do at once, and says whether that is done.
    pub fn advance_listing(&self) -> bool {
        if self.listed.get().is_none() {
            let mut listing = self.listing.take().unwrap_or_else(|| Listing::new(self));
            match listing.advance() {
                Some(lists) => _ = self.listed.set(lists),
                None => _ = self.listing.replace(Some(listing)),
            }
        }
        self.listed.get().is_some()
    }

    pub fn size_bytes(&self) -> usize {
        let listed = self.listed.get().into_iter().flatten().map(|own| size_of_val(&own[..])).sum::<usize>();
        // A program keeps its input, which is about as large as its pages.
        listed + if self.answer.is_some() { self.pages * PAGE_BYTES } else { 0 }
    }

    pub fn page_name(&self, page: u32) -> String {
        match &self.names {
            Names::Numbers => page.to_string(),
            Names::Typed(names) => names[page as usize % names.len()].clone(),
            Names::Recorded(_) => format!("{:#x}", self.address(page) / PAGE_BYTES as u64),
        }
    }

    /// Where the page starts for the user. For a trace that differs from the dense address which the
    /// programs give to [`Memory`].
    pub fn address(&self, page: u32) -> u64 {
        match &self.names {
            Names::Recorded(addresses) => addresses[page as usize],
            _ => u64::from(page) * PAGE_BYTES as u64,
        }
    }
}
