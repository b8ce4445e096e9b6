//! First ready, then first come, first served.

use super::{Entry, Scheduler};
use crate::channel::Channel;
use crate::request::Request;
use numalab_lab::{ParameterInfo, ParameterKind, PolicyInfo};

const LOG_AS_READS: ParameterInfo = ParameterInfo {
    name: "log_as_reads",
    label: "Queue log writes with reads",
    help: "A program waits for its log writes, so they compete with reads instead of waiting for a drain.",
    kind: ParameterKind::Switch { default: false },
};

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(["fr-fcfs", "FR-FCFS"], false, &[LOG_AS_READS], "Requests to an open row go first, and then the oldest."),
    build: |parameters, _| Box::new(FrFcfs { log_as_reads: parameters.switch(&LOG_AS_READS) }),
};

#[derive(Clone)]
struct FrFcfs {
    log_as_reads: bool,
}

impl Scheduler for FrFcfs {
    fn priority(&self, _: &Request, is_hit: bool) -> u8 {
        u8::from(!is_hit)
    }

    fn route(&self, request: &mut Request, _: &Channel) -> bool {
        request.is_write && !(request.is_persistent && self.log_as_reads)
    }
}
