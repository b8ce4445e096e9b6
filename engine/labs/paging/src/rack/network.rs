//! The links between the client, the switch and the servers. A link carries one packet at a time.

use crate::spec::RackSpec;
use std::collections::VecDeque;

/// Ethernet, IPv6 and UDP.
pub const HEADER_BYTES: usize = 14 + 40 + 8;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Cargo {
    /// A read request, or the acknowledgement of a write.
    None,
    Data,
    Parity,
    Rebuild,
}

/// What a link has carried.
#[derive(Debug, Clone, Copy, Default)]
pub struct Carried {
    /// By [`Cargo`].
    pub packets: [f64; 4],
    pub bytes: f64,
    pub busy_us: f64,
}

#[derive(Clone)]
pub struct Network {
    /// To the switch and from it: for the client, then for each server.
    pub carried: Vec<Carried>,
    /// For each link, when it is taken, in order. A whole fault is booked at once, so a later one may find
    /// a gap before the bookings of an earlier one.
    bookings: Vec<VecDeque<(f64, f64)>>,
}

/// The place of the client among the switch's ports. Server `s` is at `1 + s`.
pub const CLIENT: usize = 0;

impl Network {
    pub fn new(servers: usize) -> Self {
        let links = 2 * (1 + servers);
        Self { carried: vec![Carried::default(); links], bookings: vec![VecDeque::new(); links] }
    }

    /// Nothing more will be sent before this time.
    pub fn forget_before(&mut self, time_us: f64) {
        for bookings in &mut self.bookings {
            while bookings.front().is_some_and(|(_, end)| *end <= time_us) {
                bookings.pop_front();
            }
        }
    }

    /// Sends a packet from one port to another, and returns when it has arrived. The switch passes it on
    /// as it comes in, or queues it while the way out is taken.
    pub fn send(
        &mut self,
        rack: &RackSpec,
        [from, to]: [usize; 2],
        (cargo, payload): (Cargo, usize),
        time_us: f64,
    ) -> f64 {
        let bytes = (HEADER_BYTES + payload) as f64;
        let wire_us = 8.0 * bytes / (1e3 * rack.link_gbps);
        let start_us = [2 * from, 2 * to + 1].into_iter().fold(time_us, |time_us, link| {
            let carried = &mut self.carried[link];
            carried.packets[cargo as usize] += 1.0;
            carried.bytes += bytes;
            carried.busy_us += wire_us;
            book(&mut self.bookings[link], time_us, wire_us)
        });
        start_us + wire_us + rack.round_trip_us / 2.0
    }
}

/// Takes the first gap from `start` on that is long enough, and returns its start.
fn book(bookings: &mut VecDeque<(f64, f64)>, mut start: f64, length: f64) -> f64 {
    let mut at = bookings.partition_point(|(_, end)| *end <= start);
    while let Some((_, end)) = bookings.get(at).filter(|(taken, _)| *taken < start + length) {
        (start, at) = (*end, at + 1);
    }
    // Joining back-to-back bookings keeps the list short on a saturated link.
    match at.checked_sub(1).map(|before| &mut bookings[before]).filter(|(_, end)| *end == start) {
        Some((_, end)) => *end += length,
        None => bookings.insert(at, (start, start + length)),
    }
    start
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packets_queue_and_fill_gaps() {
        let mut bookings = VecDeque::new();
        let starts = [(10.0, 4.0), (11.0, 2.0), (0.0, 3.0), (2.0, 8.0), (2.0, 7.0)]
            .map(|(start, length)| book(&mut bookings, start, length));
        assert_eq!(starts, [10.0, 14.0, 0.0, 16.0, 3.0]);
    }
}
