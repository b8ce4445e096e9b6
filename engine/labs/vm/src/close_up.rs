//! A run in detail at one time: where each VM sits, and how it fares there.

use crate::host::MIB;
use crate::libvirt;
use crate::run::Run;
use crate::views::{Class, SeatView, VmCloseUp};
use numalab_lab::{CloseUp, Simulation};
use numalab_model::machine::LINE_BYTES;

pub fn close_up(run: &Run) -> (CloseUp, VmCloseUp) {
    let period = run.period();
    let details = VmCloseUp {
        vms: (0..run.vms.len()).map(|vm| seat(run, vm)).collect(),
        clashes: run.clashes().into_iter().map(|node| node as u32).collect(),
        classes: Class::ALL.map(|one| Class::ALL.map(|other| period.classes.allows(one, other))),
        benefit_set: period.benefit.scores(),
        benefit: run.benefit,
    };
    (CloseUp { time_s: run.time_s(), ..CloseUp::default() }, details)
}

fn seat(run: &Run, vm: usize) -> Option<SeatView> {
    let (seat, host) = (run.layout.seat(vm)?, &run.plan.host);
    let memory = run.residence.mib[vm].iter().enumerate().filter(|(_, mib)| **mib >= 1.0);
    let groups = run.groups.iter().filter(|group| group.vm == vm);
    Some(SeatView {
        cores: seat.cores.iter().map(|&core| core as u32).collect(),
        memory: memory.map(|(node, mib)| (node as u32, mib * MIB)).collect(),
        cache: groups.map(|group| (group.node as u32, group.cache_lines * LINE_BYTES)).collect(),
        moving_bytes: run.residence.misplaced_mib(&run.layout, vm) * MIB,
        servers: seat.servers(host).len() as u32,
        performance: run.vms[vm].latest.performance()?,
        deviation_pct: run.mapper.deviation(vm).map(|deviation| 100.0 * deviation),
        libvirt: libvirt::of_vm(run, vm)?,
    })
}
