//! The paper's Algorithm 1: map each arrival, then watch the counters and remap the VMs that suffer.

mod arrival;
mod faults;
mod memory;
mod monitor;
mod remap;
mod rules;
mod slots;
mod tuning;

use super::{Cloud, Entry, Mapper};
use crate::guest::Request;
use crate::host::Host;
use crate::layout::{Layout, Seat};
use crate::spec::ClassMatrix;
use monitor::{Gauge, Monitor};
use numalab_lab::{Parameters, PolicyInfo};
use rules::Rules;

pub const BY_IPC: Entry = Entry {
    info: PolicyInfo::new(
        ["sm-ipc", "SM-IPC"],
        true,
        tuning::PINNING,
        "Pins each VM to as few servers as it can, and keeps incompatible VMs apart. It moves a VM whose instructions per cycle (IPC) fall.",
    ),
    start: || SharedMemory::start(Gauge::Ipc, false),
};

pub const BY_MPI: Entry = Entry {
    info: PolicyInfo::new(
        ["sm-mpi", "SM-MPI"],
        true,
        tuning::PINNING,
        "Like SM-IPC, but it watches cache misses per instruction (MPI). Those reveal a bad neighbour, but not distant memory.",
    ),
    start: || SharedMemory::start(Gauge::Misses, false),
};

pub const FOLLOWING: Entry = Entry {
    info: PolicyInfo::new(
        ["sm-follow", "SM-Follow"],
        true,
        tuning::COPYING,
        "Like SM-IPC, but when it moves a VM, it moves the VM's memory too. The copy takes time and bandwidth.",
    ),
    start: || SharedMemory::start(Gauge::Ipc, true),
};

#[derive(Clone)]
struct SharedMemory {
    memory_follows: bool,
    monitor: Monitor,
}

impl SharedMemory {
    fn start(gauge: Gauge, memory_follows: bool) -> Box<dyn Mapper> {
        Box::new(Self { memory_follows, monitor: Monitor::new(gauge) })
    }
}

impl Mapper for SharedMemory {
    fn copy_gbps(&self, parameters: &Parameters) -> Option<f64> {
        self.memory_follows.then(|| parameters.number(&tuning::COPY_RATE))
    }

    fn rank(&self, request: &Request) -> u8 {
        u8::from(!request.sensitive)
    }

    fn admit(&mut self, cloud: &mut Cloud, vm: usize) {
        arrival::admit(cloud, &Rules::of(cloud, self.memory_follows), vm);
    }

    fn tick(&mut self, cloud: &mut Cloud) {
        self.monitor.tick(cloud, self.memory_follows);
    }

    fn disturbed(&mut self) {
        self.monitor.start_afresh();
    }

    fn deviation(&self, vm: usize) -> Option<f64> {
        self.monitor.deviation(vm)
    }
}

/// The best seat on an empty machine, with no memory kept for others.
pub fn alone(host: &Host, request: &Request) -> Option<Seat> {
    let requests = [Request { sensitive: true, ..request.clone() }];
    let rules = Rules {
        host,
        requests: &requests,
        classes: ClassMatrix::default(),
        isolation: vec![None],
        kept_mib_per_core: 0,
        sensitive_share: 0.0,
        memory_follows: false,
        most_moves: 0,
    };
    slots::best(&rules, &Layout::empty(host, 1), 0, None)
}
