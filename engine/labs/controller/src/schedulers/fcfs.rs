//! First come, first served.

use super::{Entry, Scheduler};
use crate::request::Request;
use numalab_lab::PolicyInfo;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(["fcfs", "FCFS"], false, &[], "First come, first served: each bank takes its oldest request, whichever row is open."),
    build: |_, _| Box::new(Fcfs),
};

#[derive(Clone)]
struct Fcfs;

impl Scheduler for Fcfs {
    fn priority(&self, _: &Request, _: bool) -> u8 {
        0
    }
}
