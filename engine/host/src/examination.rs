//! One look at this host, for `diagnose`. The host's files go through the readers of pasted output, so the two agree.

use crate::diagnosis::{self, Clues};
use crate::events::refusal::is_guest;
use crate::kernel;
use crate::nodes::{NODES, Nodes, device_files};
use crate::root::Root;
use crate::tenants::Tenants;
use itertools::Itertools;
use numalab_advisor::diagnose::{Diagnosis, Notes, diagnose};
use numalab_base::{Problem, Result};
use numalab_model::machine::Machine;
use numalab_model::machine::spec::MachineSpec;
use numalab_readers::SessionReader;
use numalab_readers::evidence::Evidence;
use std::collections::BTreeSet;
use std::time::Duration;

/// Whose programs are judged.
pub enum Scope<'a> {
    /// The busy ones.
    Host,
    Process(u32),
    /// A systemd unit, or any other cgroup by its last name.
    Unit(&'a str),
}

/// The processes that a scope names, or `None` for the whole host.
fn chosen(scope: &Scope, tenants: &Tenants) -> Result<Option<Vec<u32>>> {
    match *scope {
        Scope::Host => Ok(None),
        Scope::Process(pid) if tenants.processes.contains_key(&pid) => Ok(Some(vec![pid])),
        Scope::Process(pid) => Err(Problem::new(format!("there is no process {pid}"))),
        Scope::Unit(unit) => in_unit(unit, tenants).map(Some),
    }
}

fn in_unit(unit: &str, tenants: &Tenants) -> Result<Vec<u32>> {
    let bare = |name| str::trim_end_matches(name, ".service");
    let paths = tenants.processes.values().filter_map(|own| Some((own.seen.pid, own.seen.cgroup.as_ref()?)));
    let is_wanted = |name| !bare(unit).is_empty() && bare(name) == bare(unit);
    let pids =
        Vec::from_iter(paths.clone().filter(|(_, path)| path.split('/').any(is_wanted)).map(|(pid, _)| pid));
    if pids.is_empty() {
        let running = BTreeSet::from_iter(paths.filter_map(|(_, path)| path.rsplit('/').next()).map(bare));
        return Err(
            Problem::new(format!("no process runs in a unit called `{unit}`")).suggest(bare(unit), running)
        );
    }
    Ok(pids)
}

/// It watches for `span`, to see which programs are busy and where.
pub fn examine(root: &Root, scope: &Scope, span: Duration) -> Result<Diagnosis> {
    let nodes = Nodes::find(root)?;
    let mut tenants = Tenants::new(root, &nodes);
    let chosen = chosen(scope, &tenants)?;
    let (mut programs, mut notes) = (Vec::new(), Notes::default());
    if nodes.only().is_none() {
        let machine = Machine::new(MachineSpec::from_topology("this host", &nodes.topology)?)?.into();
        std::thread::sleep(span);
        let ranked = tenants.sweep(root, &nodes, false).unwrap_or_default();
        tenants.choose(root, chosen.as_deref().unwrap_or_default());
        let clues = Clues::without_ticks(root, &nodes, &machine, &tenants, &ranked);
        let wanted = diagnosis::wanted_readings(&clues);
        tenants.read_wanted(root, &wanted);
        let ranked = tenants.with_latest_placements(&nodes, &ranked);
        let clues = Clues::without_ticks(root, &nodes, &machine, &tenants, &ranked);
        let blind_spots;
        (programs, blind_spots) = diagnosis::programs(&clues, chosen.as_deref());
        notes.unseen.extend(blind_spots);
        notes.judged.extend(programs.is_empty().then(|| "its programs (no large one is busy)".into()));
    }
    // All that could be pasted has been read.
    Ok(Diagnosis { next: Vec::new(), ..diagnose(&evidence(root, &nodes)?, programs, notes) })
}

fn evidence(root: &Root, nodes: &Nodes) -> Result<Evidence> {
    let mut paths = vec!["sys/devices/system/cpu/online".to_owned()];
    for id in nodes.topology.nodes.iter().map(|node| node.id) {
        paths.extend(["cpulist", "distance", "meminfo"].map(|file| format!("{NODES}/node{id}/{file}")));
        let pools = format!("{NODES}/node{id}/hugepages");
        let files =
            |size: String| ["nr_hugepages", "free_hugepages"].map(|file| format!("{pools}/{size}/{file}"));
        paths.extend(root.names(&pools).into_iter().flat_map(files));
    }
    paths.extend(device_files(root));
    paths.extend(["proc/uptime", "proc/sys/kernel/numa_balancing"].map(String::from));
    let mut text = String::new();
    for path in paths {
        text.extend(root.text(&path).unwrap_or_default().lines().map(|line| format!("/{path}:{line}\n")));
    }
    // The kernel's log is often closed to users, and then no kill is seen.
    text.extend(kernel::log(&root.path("dev/kmsg")).iter().filter_map(|record| kill_message(record)));
    let counts = root.text("proc/vmstat").unwrap_or_default();
    text.extend(counts.split_inclusive('\n').filter(|line| line.starts_with("numa_")));
    let memory = root.text("proc/meminfo").unwrap_or_default();
    let is_about_promises =
        |line: &&str| line.starts_with("HugePages_Rsvd") || line.starts_with("Hugepagesize");
    text.extend(memory.split_inclusive('\n').filter(is_about_promises));

    let mut reader = SessionReader::default();
    reader.add_text(Some("this host's files"), &text)?;
    let mut evidence = reader.finish();
    let sockets = nodes.cpus().into_iter().filter_map(|cpu| root.socket_of(cpu)).unique().count();
    let topology = evidence.topology.take().unwrap_or(nodes.topology.clone());
    evidence.topology = Some(topology.with_cpu(nodes.topology.cpu.as_deref(), sockets));
    Ok(Evidence { is_guest: is_guest(root), lists_every_node: true, ..evidence })
}

/// As `dmesg` would print it. A record starts with its level, its number and its time in microseconds.
fn kill_message(record: &str) -> Option<String> {
    let (head, message) = record.split_once(';').filter(|(_, message)| message.starts_with("oom-kill:"))?;
    Some(format!("[{}] {message}\n", head.split(',').nth(2)?.parse::<f64>().ok()? / 1e6))
}
