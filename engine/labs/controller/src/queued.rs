//! A request in one of the controller's queues, and its place in the scheduler's order.

use crate::channel::buffer::Part;
use crate::request::{Clock, Request};

/// The bits of [`Queued::order`] that lie below the priority.
pub const ID_BITS: u32 = 30;

#[derive(Debug, Clone, Copy, Default)]
pub struct Queued {
    pub request: Request,
    /// In order of arrival.
    pub id: u64,
    pub arrived: Clock,
    pub bank: u8,
    pub part: Part,
    pub in_write_queue: bool,
    /// It then gives up its place in the queue, and is its bank's next request whatever else comes.
    pub has_opened_row: bool,
    /// The requests that its bank has served since it arrived.
    pub passed_by: u32,
    /// As a miss and as a hit.
    pub priorities: [u8; 2],
}

impl Queued {
    /// Whether it holds a place in the write queue while its program waits for it.
    pub fn is_awaited_write(&self) -> bool {
        self.request.is_persistent && self.in_write_queue && !self.has_opened_row
    }

    /// Lower goes first.
    pub fn order(&self, is_hit: bool) -> u64 {
        let priority =
            if self.has_opened_row { 0 } else { self.priorities[usize::from(is_hit)].saturating_add(1) };
        u64::from(priority) << ID_BITS | self.id
    }
}
