//! Schedulers: which waiting request goes first. One is a file here and a line in the registry.

use crate::channel::Channel;
use crate::queued::Queued;
use crate::request::{Clock, NEVER, Request};
use numalab_base::Result;
use numalab_lab::{Parameters, PolicyInfo, find_policy};

numalab_lab::policies! {
    fcfs,
    fr_fcfs,
    bliss,
    firm,
}

/// What programs are run alone under, and what is used where no scheduler is named.
pub const USUAL: &Entry = &fr_fcfs::ENTRY;

pub struct Entry {
    pub info: PolicyInfo,
    pub build: fn(&Parameters, &Channel) -> Box<dyn Scheduler>,
}

pub fn named(id: &str) -> Result<&'static Entry> {
    find_policy("scheduler", id, REGISTRY.iter().copied(), |entry| &entry.info)
}

/// What a scheduler sees when it chooses between reading and writing.
pub struct Backlog<'a> {
    pub now: Clock,
    pub channel: &'a Channel,
    pub by_bank: &'a [Vec<Queued>],
    /// The requests in the read queue, and in the write queue.
    pub lengths: [usize; 2],
    pub write_queue_is_full: bool,
    pub is_draining: bool,
}

/// What a scheduler thinks of a program.
pub struct Standing {
    pub label: &'static str,
    pub is_held_back: bool,
}

pub trait Scheduler: dyn_clone::DynClone {
    /// Lower goes first, and among equals the oldest. It may change only when a method below says so.
    fn priority(&self, request: &Request, is_hit: bool) -> u8;

    /// It may move a request to another line, and says whether it joins the write queue.
    fn route(&self, request: &mut Request, _channel: &Channel) -> bool {
        request.is_write
    }

    fn arrived(&mut self, _queued: &Queued) {}

    /// Returns whether priorities have changed.
    fn served(&mut self, _queued: &Queued) -> bool {
        false
    }

    /// When [`Self::review`] is next due.
    fn next_review(&self) -> Clock {
        NEVER
    }

    /// Priorities may change.
    fn review(&mut self, _now: Clock) {}

    /// Whether to serve the write queue. Unless it says, the queue's thresholds and waiting logs decide.
    fn drains(&mut self, _backlog: &Backlog) -> Option<bool> {
        None
    }

    fn standing(&self, _source: usize) -> Option<Standing> {
        None
    }
}

dyn_clone::clone_trait_object!(Scheduler);
