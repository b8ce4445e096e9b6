//! What this host lets this user read. Each source is tried for real, and nothing is changed.

use crate::events::catalog::Direction;
use crate::events::counters::Counters;
use crate::events::refusal::Refusal;
use crate::nodes::{Nodes, balancing_mode};
use crate::root::Root;
use crate::sampler::{Sampler, Target, Wish};
use crate::tenants::cgroups::{self, Cgroups};
use crate::views::{HostSource, SampleKind};
use itertools::Itertools;
use numalab_base::prose::counted;

type Probe = Result<String, Refusal>;

fn missing(reason: &str, fix: Option<&str>) -> Probe {
    Err(Refusal { reason: reason.into(), fix: fix.map(String::from) })
}

pub(crate) fn sources(root: &Root, nodes: &Nodes, cgroups: &Cgroups, counters: &Counters) -> Vec<HostSource> {
    let sampler = |kind| {
        let open = |target| Sampler::open(root, nodes, target, Wish { kind: Some(kind), ..Wish::default() });
        // Before Linux 6.2, IBS samples only the whole host, and the monitor then does that.
        open(Target::NextCommand).or_else(|refusal| open(Target::Host).map_err(|_| refusal)).map(|sampler| {
            let events = sampler.events().iter().map(|event| &event.attributes);
            (events.filter(|own| !own.is_fault()).map(|own| &own.name).join(", "), sampler.no_physical)
        })
    };
    let faults = sampler(SampleKind::Faults);
    let physical = match &faults {
        Ok((_, None)) if nodes.blocks(root).is_none() => {
            missing("sysfs does not say which node has which physical memory.", None)
        }
        Ok((_, None)) => Ok("They show which node each sampled page is on.".into()),
        Ok((_, Some(refusal))) => Err(refusal.clone()),
        Err(refusal) => Err(Refusal {
            fix: refusal.fix.clone().map(|fix| fix.replace("paranoid=2", "paranoid=1")),
            reason: "Physical addresses are part of samples, and nothing can be sampled here.".into(),
        }),
    };
    let absent = |refusal: Option<&Refusal>, what| {
        refusal.cloned().unwrap_or_else(|| Refusal::no_hardware(root, what))
    };
    let meters = |direction, noun, what| {
        counters
            .meters(direction)
            .map(|count| format!("{}, summed by socket.", counted(count as f64, noun)))
            .map_err(|refusal| absent(refusal, what))
    };
    // The kernel checks privileges before it looks for hardware.
    let core_events = counters
        .core_events()
        .map(|names| names.iter().join(", "))
        .map_err(|refusal| absent(refusal.filter(|_| has_core_pmu(root)), "hardware counters"));
    let [node_count, cpu_count] = [nodes.topology.nodes.len(), nodes.cpus().len()].map(|count| count as f64);
    let size = format!("{}, {}.", counted(node_count, "node"), counted(cpu_count, "CPU"));
    let of_faults = "They show first touches. While AutoNUMA is on, they also show later use.";
    let of_timer = "They show which thread uses which page, in your own programs. To record one: numalab record -o run.data -- ./app";
    let channels = meters(Direction::Read, "channel", "counters of memory controllers");
    vec![
        source("nodes", "Nodes, memory and CPU load", Ok(size)),
        source("processes", "All processes and their threads", processes(root)),
        source("cgroups", "Memory of cgroups by node", cgroup_memory(root, cgroups)),
        source("numa-maps", "Memory of any process by node", numa_maps(root)),
        source("faults", "Samples of page faults", faults.map(|_| of_faults.into())),
        source("timer", "Samples of CPU time", sampler(SampleKind::Timer).map(|_| of_timer.into())),
        source("physical", "Physical addresses", physical),
        source("hint-faults", "Hint faults (AutoNUMA's samples of page use)", hint_faults(root, nodes)),
        source("counters", "Counts of cycles, instructions and cache misses", core_events),
        source(
            "accesses",
            "Samples of loads and stores",
            sampler(SampleKind::Accesses).map(|(names, _)| names),
        ),
        source("controllers", "Traffic of memory controllers", channels),
        source("links", "Traffic between sockets", meters(Direction::Sent, "link", "counters of UPI links")),
    ]
}

fn source(id: &'static str, name: &'static str, probe: Probe) -> HostSource {
    match probe {
        Ok(detail) => HostSource { id, name, available: true, detail, fix: None },
        Err(Refusal { reason, fix }) => HostSource { id, name, available: false, detail: reason, fix },
    }
}

fn has_core_pmu(root: &Root) -> bool {
    let pmus = root.names("sys/bus/event_source/devices");
    pmus.is_empty() || pmus.iter().any(|name| name.starts_with("cpu") || name.starts_with("armv"))
}

fn processes(root: &Root) -> Probe {
    match root.text("proc/1/stat") {
        Some(_) => Ok("Their sizes, CPU time by node, and allowed CPUs and nodes.".into()),
        None => missing(
            "/proc is mounted with hidepid, so only your own processes are visible.",
            Some("sudo numalab serve"),
        ),
    }
}

fn cgroup_memory(root: &Root, cgroups: &Cgroups) -> Probe {
    let own = cgroups::path_in(&root.text("proc/self/cgroup").unwrap_or_default());
    match [Some(String::new()), own].into_iter().flatten().any(|path| cgroups.memory(root, &path).is_some()) {
        true => Ok(format!(
            "Containers, services and VMs of any user, with their page cache.{}",
            cgroups.hugetlb_fix(root).map_or(String::new(), |fix| format!(
                " To count their hugetlb pages too, run `{fix}`, and do the same in each parent cgroup."
            ))
        )),
        false if cgroups.is_mounted() => {
            missing("The cgroups have no memory.numa_stat: the memory controller is off.", None)
        }
        false => {
            missing("No cgroup file system is mounted.", Some("sudo mount -t cgroup2 none /sys/fs/cgroup"))
        }
    }
}

/// Opening it reads nothing, and so stalls nothing.
fn numa_maps(root: &Root) -> Probe {
    match ["self", "1"].map(|pid| std::fs::File::open(root.path(&format!("proc/{pid}/numa_maps"))).is_ok()) {
        [true, true] => Ok("It is read from /proc/PID/numa_maps. Large processes are read only on request, because reading pauses them.".into()),
        [true, false] if root.is_superuser() => {
            missing("Even root cannot read the numa_maps of some processes here. That is usual in a container.", None)
        }
        [true, false] => missing(
            "You may read only your own processes' numa_maps. Other users' memory is shown by cgroup.",
            Some("sudo numalab serve"),
        ),
        [false, _] => missing("This kernel was built without NUMA.", None),
    }
}

fn hint_faults(root: &Root, nodes: &Nodes) -> Probe {
    match balancing_mode(root) {
        _ if nodes.only().is_some() => missing("The host has one node, so AutoNUMA does not run.", None),
        None => missing("This kernel was built without automatic NUMA balancing (AutoNUMA).", None),
        Some(0) => missing(
            "Automatic NUMA balancing (AutoNUMA) is off. If you turn it on, it also moves pages, on the whole host.",
            Some("sudo sysctl kernel.numa_balancing=1"),
        ),
        Some(_) => Ok(
            "They show which thread uses which page, except for hugetlb pages and memory that has a policy."
                .into(),
        ),
    }
}
