//! The busy programs of the host, each with what is known of its threads and its memory.
//!
//! A program is a family of processes. Where one family is all that a container, a VM or a service holds, the group
//! stands for it: a cgroup tells any user where its memory lies, at no cost, and counts shared pages once.

use super::families::families;
use super::{Clues, starter};
use crate::tenants::cgroups::Group;
use crate::tenants::process::{Process, oldest};
use crate::tenants::{BUSY_PCT, Tenants, is_busy, presence};
use crate::views::{ByNode, Tenant, TenantKind};
use numalab_advisor::advice::program::{LEAST_BYTES, Program, pinned_to};
use numalab_model::machine::cpu_list;
use numalab_readers::snapshot::{add, total};
use numalab_tuning::{Cpuset, Invocation, Starter, Subject};
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

const MOST_SUSPECTS: usize = 64;
/// A family with less of its group's memory and CPU time is a helper, such as a shell script.
const MINOR_SHARE: f64 = 0.1;
/// The processes whose `numa_maps` were read must hold this share of a family's memory.
const READ_SHARE: f64 = 0.7;

pub struct Suspect<'a> {
    /// As the advisor takes it. The habits replace the latest reading of its CPUs with an average. Its memory is without
    /// the page cache that no process maps: no command moves that, and it may be cold.
    pub program: Program,
    /// Ascending by id.
    pub processes: Vec<&'a Process>,
    /// The process that has run longest, which outlives its workers.
    pub main: &'a Process,
    /// The path of the group that stands for it.
    pub cgroup: Option<String>,
    /// Why it is unknown where its memory lies.
    pub why_unseen: Option<String>,
    is_told_by_cgroup: bool,
}

/// The busiest first.
pub fn busiest<'a>(clues: &Clues<'a>) -> Vec<Suspect<'a>> {
    let mut by_group: BTreeMap<Option<String>, Vec<Vec<&Process>>> = BTreeMap::new();
    for family in families(clues.root, clues.tenants) {
        let is_in_one = family.iter().all(|process| process.group == family[0].group);
        by_group.entry(family[0].group.clone().filter(|_| is_in_one)).or_default().push(family);
    }
    let mut suspects = Vec::new();
    for (path, families) in by_group {
        let is_its_group = |group: &&Tenant| group.kind != TenantKind::Process && group.cgroup == path;
        match clues.ranked.iter().find(is_its_group) {
            Some(group) => suspects.extend(in_group(clues, group, families)),
            None => suspects.extend(families.into_iter().filter(|own| was_busy(own)).map(Suspect::of_family)),
        }
    }
    // The monitor's own load ends with it, so no advice should steer round it.
    suspects.retain(|suspect| suspect.processes.iter().any(|process| process.seen.pid != std::process::id()));
    suspects.sort_by(|a, b| b.busy_cpus().total_cmp(&a.busy_cpus()));
    suspects.truncate(MOST_SUSPECTS);
    suspects.iter_mut().for_each(|suspect| suspect.read_settings(clues));
    // The order of the findings should not change with the load.
    suspects.sort_by_key(|suspect| suspect.main.seen.pid);
    suspects
}

fn cpu_pct(family: &[&Process]) -> f64 {
    family.iter().filter_map(|process| process.seen.cpu_pct).sum()
}

/// Now, or so recently that a pause in its load should not clear a finding.
fn was_busy(family: &[&Process]) -> bool {
    family.iter().map(|process| process.recent_cpu_pct).sum::<f64>() >= BUSY_PCT
}

/// What the processes have to themselves, and the largest part that one of them shares.
fn size(family: &[&Process]) -> u64 {
    let own: u64 =
        family.iter().map(|process| process.seen.bytes.saturating_sub(process.shareable_bytes())).sum();
    own + family.iter().map(|process| process.shareable_bytes()).max().unwrap_or(0)
}

fn in_group<'a>(clues: &Clues<'a>, group: &Tenant, families: Vec<Vec<&'a Process>>) -> Vec<Suspect<'a>> {
    let everyone = families.concat();
    let (all_pct, all_bytes) = (cpu_pct(&everyone), families.iter().map(|own| size(own)).sum::<u64>());
    let is_major = |own: &&Vec<&Process>| {
        cpu_pct(own) > MINOR_SHARE * all_pct || size(own) as f64 > MINOR_SHARE * all_bytes as f64
    };
    let majors = Vec::from_iter(families.iter().filter(is_major));
    let path = group.cgroup.as_deref().unwrap_or_default();
    let busiest = families.iter().max_by(|a, b| cpu_pct(a).total_cmp(&cpu_pct(b)));
    let program = majors.first().copied().or(busiest);
    let starter =
        program.and_then(|program| starter::of_group(clues.root, &Group::of(path), &everyone, program));
    // Pages count for the group that first touched them, which may not be this one.
    let charged = mapped_memory(group)
        .filter(|memory| 2 * memory.values().sum::<u64>() >= all_bytes / everyone.len() as u64);
    let is_alone = majors.len() == 1 || families.len() == 1;
    let mut busy =
        Vec::from_iter(families.iter().filter(|own| was_busy(own)).cloned().map(Suspect::of_family));
    let is_unseen = |suspect: &Suspect| suspect.is_large() && suspect.why_unseen.is_some();
    let is_blind = busy.iter().any(is_unseen);
    match starter {
        Some(starter)
            if (is_alone || is_blind && charged.is_some()) && (is_busy(group) || !busy.is_empty()) =>
        {
            let mut whole = Suspect::of_family(everyone);
            whole.processes.sort_by_key(|process| process.seen.pid);
            whole.program.name =
                format!("the {} {}", group.kind.noun(), group.name.trim_end_matches(".service"));
            // The group's time includes that of workers which came and went between two sweeps.
            let cpus = group.cpu_pct.unwrap_or(0.0) / 100.0;
            whole.program.cpus =
                presence(group).into_iter().map(|(node, share)| (node, share * cpus)).collect();
            whole.take_memory(charged);
            whole.program.subject.starter = starter;
            vec![Suspect { cgroup: group.cgroup.clone(), ..whole }]
        }
        _ => {
            let unseen = busy.iter_mut().filter(|suspect| is_alone && is_unseen(suspect));
            unseen.for_each(|suspect| suspect.take_memory(charged.clone()));
            busy
        }
    }
}

fn mapped_memory(group: &Tenant) -> Option<ByNode<u64>> {
    let mapped = |(&node, &bytes): (&u32, &u64)| {
        (node, bytes.saturating_sub(group.unmapped_by_node.get(&node).copied().unwrap_or(0)))
    };
    Some(group.bytes_by_node.as_ref()?.iter().map(mapped).collect())
}

/// Shared memory is counted once, from the latest reading that shows most of it.
fn memory_of(family: &[&Process]) -> Result<ByNode<u64>, String> {
    let read = family.iter().copied().filter(|process| process.readable_placement().is_some());
    let placements = read.clone().filter_map(Process::readable_placement);
    if (size(&Vec::from_iter(read)) as f64) < READ_SHARE * size(family) as f64
        || placements.clone().next().is_none()
    {
        let unread = family.iter().filter(|process| process.readable_placement().is_none());
        let largest = unread.max_by_key(|process| process.seen.bytes);
        return Err(largest.map_or(String::new(), |own| own.why_unread()));
    }
    let most_shared =
        placements.clone().map(|placement| total(&placement.kinds.shareable)).max().unwrap_or(0);
    let showing_most =
        placements.clone().filter(|placement| 5 * total(&placement.kinds.shareable) >= 4 * most_shared);
    let shared =
        showing_most.max_by(|a, b| a.read_s.total_cmp(&b.read_s)).map(|placement| &placement.kinds.shareable);
    let mut memory = ByNode::new();
    placements
        .map(|placement| &placement.kinds.private)
        .chain(shared)
        .for_each(|part| add(&mut memory, part));
    Ok(memory)
}

impl<'a> Suspect<'a> {
    fn of_family(processes: Vec<&'a Process>) -> Self {
        let main = oldest(&processes).unwrap_or(processes[0]);
        let mut cpus = ByNode::new();
        for (&node, pct) in processes.iter().flat_map(|process| &process.seen.cpu_pct_by_node) {
            *cpus.entry(node).or_default() += pct / 100.0;
        }
        let workers = if processes.len() > 1 { " and its workers" } else { "" };
        let starter = main.group.as_deref().map_or(Starter::Other, starter::of_part);
        let memory = memory_of(&processes);
        let program = Program {
            name: format!("{} ({}){workers}", main.seen.name, main.seen.pid),
            subject: Subject { starter, ..Subject::default() },
            cpus,
            memory: memory.clone().unwrap_or_default(),
            bytes: size(&processes),
            hugetlb_bytes: processes.iter().map(|process| process.seen.hugetlb_bytes).max().unwrap_or(0),
            ..Program::default()
        };
        Self { program, processes, main, cgroup: None, why_unseen: memory.err(), is_told_by_cgroup: false }
    }

    fn take_memory(&mut self, memory: Option<ByNode<u64>>) {
        if let Some(memory) = memory {
            (self.program.bytes, self.program.memory) = (total(&memory), memory);
            (self.why_unseen, self.is_told_by_cgroup) = (None, true);
        }
    }

    fn read_settings(&mut self, clues: &Clues) {
        let running = Vec::from_iter(self.processes.iter().filter(|process| process.recent_cpu_pct > 0.0));
        let running = if running.is_empty() { vec![&self.main] } else { running };
        let cpus = running.iter().flat_map(|process| process.affinity(clues.root, clues.nodes));
        self.program.subject.affinity =
            Some(Vec::from_iter(BTreeSet::from_iter(cpus))).filter(|cpus| !cpus.is_empty());
        self.program.allowed_nodes = cpu_list::parse(&self.main.seen.allowed_nodes).unwrap_or_default();
        let largest = self.processes.iter().max_by_key(|process| process.seen.bytes);
        self.program.policy = largest.and_then(|process| process.memory_policy(clues.root));
        let read = self.processes.iter().filter_map(|own| Some((own.seen.bytes, own.readable_placement()?)));
        self.program.kinds =
            read.max_by_key(|(bytes, _)| *bytes).map(|(_, placement)| placement.kinds.clone());
    }

    /// The fewest of its processes that tell where its memory lies, as far as they are still to be read.
    pub fn wanted_readings(&self, tenants: &Tenants) -> Vec<u32> {
        if !self.is_large() || self.is_told_by_cgroup {
            return Vec::new();
        }
        let mut largest = self.processes.clone();
        // Those that were read before go first, so that workers which trade places by size are not all read in turn.
        largest.sort_by_key(|process| (process.readable_placement().is_none(), Reverse(process.seen.bytes)));
        let enough = READ_SHARE * size(&largest) as f64;
        let counts = Vec::from_iter(1..largest.len());
        largest.truncate(1 + counts.partition_point(|&count| (size(&largest[..count]) as f64) < enough));
        largest
            .into_iter()
            .filter(|process| tenants.needs_reading(process))
            .map(|process| process.seen.pid)
            .collect()
    }

    pub fn busy_cpus(&self) -> f64 {
        self.program.cpus.values().sum()
    }

    pub fn is_large(&self) -> bool {
        self.program.bytes >= LEAST_BYTES
    }

    /// The nodes that its threads are held to, unless those are all the nodes that have CPUs.
    pub fn pinned_to(&self, clues: &Clues) -> Option<Vec<u32>> {
        pinned_to(clues.machine, self.program.subject.affinity.as_ref()?)
            .map(|nodes| clues.machine.ids(nodes))
    }

    /// Adds what only commands need.
    pub fn prepare_for_commands(&mut self, clues: &Clues) {
        let (Program { subject, allowed_nodes, .. }, main) = (&mut self.program, self.main.seen.pid);
        let pids = Vec::from_iter(self.processes.iter().map(|own| own.seen.pid));
        let children = clues.tenants.processes.values().filter(|process| process.stat.parent == main);
        let is_whole_brood =
            children.map(|child| child.seen.pid).eq(pids.iter().copied().filter(|&pid| pid != main));
        subject.cpuset = clues.tenants.cgroups.cpuset(clues.root, main).map(|(folder, cpus)| Cpuset {
            folder,
            cpus: cpu_list::parse(&cpus).unwrap_or_default(),
            node_ids: allowed_nodes.clone(),
        });
        subject.parent = (pids.len() > 1 && is_whole_brood).then_some(main);
        (subject.pids, subject.invocation) = (pids, Invocation::named(&self.main.seen.name));
    }
}
