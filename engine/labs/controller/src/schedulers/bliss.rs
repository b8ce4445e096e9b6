//! BLISS, the blacklisting scheduler.

use super::{Entry, Scheduler, Standing};
use crate::queued::Queued;
use crate::request::{Clock, Request};
use crate::spec::MOST_PROGRAMS;
use numalab_lab::{ParameterInfo, PolicyInfo};

const STREAK: ParameterInfo = ParameterInfo::number("streak", "Longest streak", [1.0, 4.0, 1000.0], "requests", "A program that is served more often in a row is blacklisted.");
const CLEARING: ParameterInfo = ParameterInfo::number("clearing_clocks", "Clear the blacklist every", [100.0, 10_000.0, 1e7], "clocks", "Every program then starts afresh.");

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(["bliss", "BLISS"], true, &[STREAK, CLEARING], "Blacklists a program that is served many times in a row, and serves the others first."),
    build: |parameters, _| {
        Box::new(Bliss {
            longest_streak: parameters.number(&STREAK) as u32,
            interval: parameters.number(&CLEARING) as Clock,
            ..Bliss::default()
        })
    },
};

#[derive(Clone, Default)]
struct Bliss {
    longest_streak: u32,
    interval: Clock,
    next_clearing: Clock,
    last_served: u8,
    streak: u32,
    blacklisted: [bool; MOST_PROGRAMS],
}

impl Scheduler for Bliss {
    fn priority(&self, request: &Request, is_hit: bool) -> u8 {
        2 * u8::from(self.blacklisted[usize::from(request.source)]) + u8::from(!is_hit)
    }

    fn served(&mut self, queued: &Queued) -> bool {
        let source = queued.request.source;
        self.streak = if source == self.last_served { self.streak + 1 } else { 1 };
        self.last_served = source;
        if self.streak <= self.longest_streak {
            return false;
        }
        self.streak = 1;
        !std::mem::replace(&mut self.blacklisted[usize::from(source)], true)
    }

    fn next_review(&self) -> Clock {
        self.next_clearing
    }

    fn review(&mut self, now: Clock) {
        self.blacklisted.fill(false);
        self.next_clearing = (now / self.interval + 1) * self.interval;
    }

    fn standing(&self, source: usize) -> Option<Standing> {
        self.blacklisted[source].then_some(Standing { label: "blacklisted", is_held_back: true })
    }
}
