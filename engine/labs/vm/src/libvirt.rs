//! A VM's mapping as elements of a libvirt domain.

use crate::host::Host;
use crate::layout::Seat;
use crate::run::Run;
use itertools::Itertools;
use numalab_model::machine::cpu_list;

/// None if the VM is not running.
pub fn of_vm(run: &Run, vm: usize) -> Option<String> {
    let (seat, host, work) = (run.layout.seat(vm)?, &run.plan.host, &run.plan.work);
    // A comment ends at two hyphens, and holds only what XML counts as characters.
    let name = work.requests[vm].name.replace("--", "- - ").replace(['\u{fffe}', '\u{ffff}'], " ");
    let cpus: Vec<u32> = seat.cores.iter().map(|&core| host.cpu(core)).collect();
    let mut lines = vec![
        format!("<!-- {name} -->"),
        format!("<vcpu placement='static'>{}</vcpu>", cpus.len()),
        "<cputune>".into(),
    ];
    lines.extend(
        cpus.iter().enumerate().map(|(vcpu, cpu)| format!("  <vcpupin vcpu='{vcpu}' cpuset='{cpu}'/>")),
    );
    let all_cpus = cpu_list::format(&cpus.into_iter().sorted().dedup().collect::<Vec<_>>());
    let homes = host.machine.ids(seat.memory_nodes());
    lines.extend([
        format!("  <emulatorpin cpuset='{all_cpus}'/>"),
        "</cputune>".into(),
        "<numatune>".into(),
        format!("  <memory mode='strict' nodeset='{}'/>", cpu_list::format(&homes)),
    ]);
    if work.numa_aware {
        lines.extend(
            homes
                .iter()
                .enumerate()
                .map(|(cell, id)| format!("  <memnode cellid='{cell}' mode='strict' nodeset='{id}'/>")),
        );
    }
    lines.push("</numatune>".into());
    if work.numa_aware {
        lines.extend(
            ["<cpu>".into(), "  <numa>".into()]
                .into_iter()
                .chain(cells(host, seat))
                .chain(["  </numa>".into(), "</cpu>".into()]),
        );
    }
    Some(lines.join("\n") + "\n")
}

/// A guest node for each host node that has some of its memory, with the vCPUs nearest to that.
fn cells<'a>(host: &'a Host, seat: &'a Seat) -> impl Iterator<Item = String> + 'a {
    seat.memory_nodes().enumerate().map(|(cell, home)| {
        let nearest = |first: usize| seat.memory_nodes().min_by_key(|&other| host.distance(first, other));
        let vcpus: Vec<u32> = seat
            .first_nodes
            .iter()
            .positions(|&first| nearest(first) == Some(home))
            .map(|vcpu| vcpu as u32)
            .collect();
        let cpus =
            if vcpus.is_empty() { String::new() } else { format!(" cpus='{}'", cpu_list::format(&vcpus)) };
        format!("    <cell id='{cell}'{cpus} memory='{}' unit='MiB'/>", seat.memory_mib[home])
    })
}
