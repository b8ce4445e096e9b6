//! A pasted process as a program that the advisor can judge.

use super::{Case, Notes};
use crate::advice::program::{LEAST_BYTES, Program};
use numalab_base::Order;
use numalab_model::machine::{Machine, Node};
use numalab_readers::evidence::{Launch, Process, Thread};
use numalab_readers::snapshot::{ByNode, Holding, add, total};
use numalab_tuning::{Invocation, Starter, Subject};
use std::collections::BTreeSet;
use std::rc::Rc;

const MOST_PROGRAMS: usize = 64;
/// Of one CPU.
const BUSY_PCT: f64 = 5.0;
/// One thread uses no more, with room for rounding.
const ONE_THREAD_PCT: f64 = 110.0;
/// A `numa_maps` with less than this share of what `numastat` counts is an excerpt.
const WHOLE_MAPS_SHARE: f64 = 0.8;
/// Processes of one name whose sizes differ by less than this share are taken to map one segment.
const ALIKE_SHARE: f64 = 0.05;

pub fn name(process: &Process) -> String {
    match (&process.name, process.pid) {
        (Some(name), Some(pid)) => format!("{name} ({pid})"),
        (Some(name), None) => name.clone(),
        (None, Some(pid)) => format!("process {pid}"),
        (None, None) => "the process".into(),
    }
}

/// The snapshots by one tool, since two tools' figures are no before and after. The earliest comes first.
pub fn snapshots(process: &Process) -> Vec<&Holding> {
    let (maps, sums): (Vec<&Holding>, Vec<&Holding>) =
        process.holdings.iter().partition(|own| own.kinds.is_some());
    let size = |snapshots: &[&Holding]| snapshots.last().map_or(0.0, |last| total(&last.bytes) as f64);
    if maps.len() >= sums.len() && size(&maps) >= WHOLE_MAPS_SHARE * size(&sums) { maps } else { sums }
}

/// The largest, by ascending id.
pub fn programs(case: &Case, notes: &mut Notes) -> Vec<Program> {
    let mut processes =
        Vec::from_iter(case.evidence.processes.iter().map(|process| (size(process), process)));
    processes.order_by_key(|(bytes, _)| std::cmp::Reverse(*bytes));
    let unjudged = processes.iter().skip(MOST_PROGRAMS).filter(|(bytes, _)| *bytes >= LEAST_BYTES).count();
    if unjudged > 0 && !case.has_one_node() {
        notes.unseen.push(format!(
            "Only the {MOST_PROGRAMS} largest processes were checked. Paste the other {unjudged} separately."
        ));
    }
    processes.truncate(MOST_PROGRAMS);
    processes.order_by_key(|(_, process)| process.pid);
    let program = |&(bytes, process): &(u64, &Process)| {
        let is_alike = |(size, other): &&(u64, &Process)| {
            other.name == process.name && (size.abs_diff(bytes) as f64) < ALIKE_SHARE * bytes as f64
        };
        program(case, process, processes.iter().filter(is_alike).count() > 1)
    };
    processes.iter().map(program).collect()
}

fn size(process: &Process) -> u64 {
    snapshots(process).last().map_or(0, |last| total(&last.bytes))
}

/// The line that started it. `numactl --show` is of a shell, and says nothing certain of any process.
fn launch<'a>(case: &Case<'a>, process: &Process) -> Option<&'a Launch> {
    let starts_it = |launch: &&Launch| match (&launch.program, &process.name) {
        // Linux keeps 15 bytes of the name.
        (Some(program), Some(name)) => {
            program == name || name.len() == 15 && program.starts_with(name.as_str())
        }
        (program, _) => program.is_some() && case.evidence.processes.len() == 1,
    };
    if let Some(job) = case.evidence.launches.iter().rfind(|own| own.pid.is_some() && own.pid == process.pid)
    {
        return Some(job);
    }
    // Of several lines for one name, it is unknown which is this process's.
    let mut launches = case.evidence.launches.iter().filter(starts_it);
    launches
        .next()
        .filter(|first| launches.all(|other| Launch { pid: first.pid, ..other.clone() } == **first))
}

pub fn launch_cpus(machine: &Machine, launch: &Launch) -> Option<Vec<u32>> {
    let nodes = launch.cpu_nodes.iter().flatten().filter_map(|&id| machine.index_of(id).ok());
    let cpus = BTreeSet::from_iter(nodes.flat_map(|node| machine.nodes[node].cpus.iter().copied()));
    launch.cpus.clone().or(Some(Vec::from_iter(cpus))).filter(|cpus| !cpus.is_empty())
}

fn program(case: &Case, process: &Process, has_twins: bool) -> Program {
    let (holding, launch) = (snapshots(process).pop().cloned().unwrap_or_default(), launch(case, process));
    let maps = process.holdings.iter().rev().find_map(|own| own.kinds.clone());
    let policy = match &maps {
        Some(kinds) => Some(kinds.largest.1.clone()).filter(|policy| policy != "default"),
        None => launch.and_then(|launch| launch.policy.clone()),
    };
    let mut memory = holding.bytes.clone();
    if let Some(kinds) = &holding.kinds {
        memory.clone_from(&kinds.private);
        add(&mut memory, &kinds.shareable);
    }
    let is_busy = |thread: &&Thread| thread.busy_pct.is_some_and(|pct| pct >= BUSY_PCT);
    let any_is_busy = process.threads.values().any(|thread| is_busy(&thread));
    let threads = Vec::from_iter(process.threads.values().filter(|thread| !any_is_busy || is_busy(thread)));
    let machine = case.machine_with_cpus();
    let told = affinity(process, &threads)
        .filter(|cpus| !may_pin_each_thread(machine.map(Rc::as_ref), process, cpus));
    let affinity = told.or(machine.zip(launch).and_then(|(host, own)| launch_cpus(host, own)));
    let bytes = total(&holding.bytes);
    Program {
        name: name(process),
        cpus: machine.map(|host| presence(host, process, &threads, affinity.as_deref())).unwrap_or_default(),
        subject: Subject {
            pids: Vec::from_iter(process.pid),
            invocation: Invocation::named(process.name.as_deref().unwrap_or_default()),
            starter: if launch.is_some() { Starter::Other } else { Starter::Unknown },
            affinity,
            ..Subject::default()
        },
        memory,
        bytes,
        hugetlb_bytes: holding.hugetlb_bytes,
        has_unseen_sharers: maps.as_ref().map_or(has_twins, |kinds| kinds.shared_bytes > bytes / 4),
        kinds: holding.kinds,
        policy,
        allowed_nodes: process.allowed_nodes.clone().unwrap_or_default(),
        trouble: None,
        advised: None,
    }
}

pub fn shows_only_main_thread(process: &Process) -> bool {
    let is_all_there_is = |main: &Thread| {
        process.thread_count == Some(1) || main.busy_pct.is_some_and(|pct| pct <= ONE_THREAD_PCT)
    };
    !process.lists_threads && process.threads.len() == 1 && !process.threads.values().all(is_all_there_is)
}

/// OpenMP, DPDK and the like leave the main thread on one core, and a VM's main thread is none of its CPUs. Where it
/// may run then says nothing of the others.
fn may_pin_each_thread(machine: Option<&Machine>, process: &Process, cpus: &[u32]) -> bool {
    let is_part_of_node =
        |node: &Node| node.cpus.len() > cpus.len() && cpus.iter().all(|cpu| node.cpus.contains(cpu));
    let is_on_one_core =
        cpus.len() <= 2 && machine.is_some_and(|host| host.nodes.iter().any(is_part_of_node));
    let is_vm = process.name.as_ref().is_some_and(|name| name.starts_with("qemu") || name == "kvm");
    shows_only_main_thread(process) && (is_on_one_core || is_vm)
}

/// `taskset -p` shows only the main thread, so wherever another was seen to run counts too.
fn affinity(process: &Process, threads: &[&Thread]) -> Option<Vec<u32>> {
    let main = process.threads.values().find_map(|thread| thread.allowed_cpus.as_ref())?;
    let of_thread = |thread: &&Thread| match (&thread.allowed_cpus, thread.cpu) {
        (Some(cpus), _) => cpus.clone(),
        (None, Some(cpu)) if !main.contains(&cpu) => vec![cpu],
        (None, _) => main.clone(),
    };
    Some(Vec::from_iter(BTreeSet::from_iter(threads.iter().flat_map(of_thread))))
}

/// Busy CPUs by node. Threads that were not seen to run are assumed to keep all their CPUs busy. If they are not
/// pinned either, it is unknown where they are.
fn presence(
    machine: &Machine,
    process: &Process,
    threads: &[&Thread],
    affinity: Option<&[u32]>,
) -> ByNode<f64> {
    let homes =
        ByNode::from_iter(machine.nodes.iter().flat_map(|node| node.cpus.iter().map(|&cpu| (cpu, node.id))));
    let pinned = affinity.filter(|cpus| crate::advice::program::pinned_to(machine, cpus).is_some());
    // One line of `ps` without `-L` has the time of all threads, and the CPU of one.
    let is_one_of_many = |thread: &Thread| {
        process.threads.len() == 1
            && (thread.busy_pct > Some(ONE_THREAD_PCT) || process.thread_count > Some(1))
    };
    let seen = threads.iter().filter(|thread| !is_one_of_many(thread)).filter_map(|thread| {
        Some((thread.cpu?, thread.busy_pct.map_or(1.0, |pct| pct.max(BUSY_PCT) / 100.0)))
    });
    let mut seen = Vec::from_iter(seen);
    if let Some(cpus) = pinned.filter(|_| seen.is_empty()) {
        let each = process.thread_count.map_or(1.0, |count| (f64::from(count) / cpus.len() as f64).min(1.0));
        seen = cpus.iter().map(|&cpu| (cpu, each)).collect();
    }
    let mut busy = ByNode::new();
    for (node, share) in seen.into_iter().filter_map(|(cpu, share)| Some((*homes.get(&cpu)?, share))) {
        *busy.entry(node).or_default() += share;
    }
    busy
}
