//! A running program without samples: where its threads run and its memory lies. Its traffic has to be assumed.
//! The monitor and `diagnose` both describe programs this way.

use super::{Action, Blocked, Flow, Held, Load, Proposal, Room, Search, Situation, Target};
use itertools::Itertools;
use numalab_base::prose;
use numalab_model::machine::{BASE_SHIFT, LINE_BYTES, Machine, cpu_list};
use numalab_readers::snapshot::{ByNode, Kinds, total};
use numalab_tuning::{Change, Subject};
use std::collections::BTreeSet;
use std::rc::Rc;

/// Less memory than this is not worth a finding, wherever it lies.
pub const LEAST_BYTES: u64 = 32 << 20;
const FAR_SHARE: f64 = 0.4;
/// Memory whose nodes differ by less than this factor was interleaved on purpose.
pub const EVEN_FACTOR: f64 = 1.15;
/// A node with less of a program's time or memory is not counted among its nodes.
const MINOR_SHARE: f64 = 0.1;
/// A node whose CPUs are all busy is assumed to ask for this share of its controller's bandwidth.
const ASSUMED_LOAD_SHARE: f64 = 0.5;
const ASSUMED_OUTSTANDING_MISSES: f64 = 4.0;
/// With this share of a program's memory on one node, moving it all back there undoes a move.
const ONE_NODE_SHARE: f64 = 0.95;

#[derive(Debug, Clone, Default)]
pub struct Program {
    pub name: String,
    pub subject: Subject,
    /// How many CPUs it keeps busy. Empty if it is unknown where it runs.
    pub cpus: ByNode<f64>,
    /// Without libraries, where those can be told apart. Empty if it is unknown.
    pub memory: ByNode<u64>,
    pub bytes: u64,
    pub hugetlb_bytes: u64,
    /// From its `numa_maps`, without which its policy is unknown too.
    pub kinds: Option<Kinds>,
    /// As `numa_maps` shows it, such as `bind:3`. `None` for the default.
    pub policy: Option<String>,
    /// The nodes on which its cpuset allows memory. Empty if they are unknown.
    pub allowed_nodes: Vec<u32>,
    pub has_unseen_sharers: bool,
    pub trouble: Option<Trouble>,
    /// The change that was advised last.
    pub advised: Option<Change>,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Trouble {
    FarMemory,
    /// Automatic balancing moves so many of its pages a second, without end.
    Churn {
        pages_per_s: f64,
    },
}

/// What to do about each of a host's programs.
pub struct Judgement {
    pub situation: Situation,
    pub changes: Vec<Proposal>,
    /// One for each change.
    pub actions: Vec<Action>,
    pub blocked: Vec<Blocked>,
}

/// The share of the memory that nodes hold beyond their share of the CPU time. Threads that each have their own
/// memory nearby give 0.
pub fn far_share(bytes: &ByNode<u64>, cpus: &ByNode<f64>) -> Option<f64> {
    let (all_bytes, all_cpus) = (total(bytes) as f64, cpus.values().sum::<f64>());
    let excess = |(node, &held): (&u32, &u64)| {
        (held as f64 / all_bytes.max(1.0) - cpus.get(node).unwrap_or(&0.0) / all_cpus).max(0.0)
    };
    (all_cpus > 0.0).then(|| bytes.iter().map(excess).sum())
}

/// The nodes that threads with these CPUs are held to, unless those are all the nodes that have CPUs.
pub fn pinned_to(machine: &Machine, affinity: &[u32]) -> Option<Vec<usize>> {
    let allowed = BTreeSet::from_iter(affinity);
    let nodes =
        machine.cpu_nodes().filter(|&node| machine.nodes[node].cpus.iter().any(|cpu| allowed.contains(cpu)));
    Some(Vec::from_iter(nodes)).filter(|nodes| (1..machine.cpu_nodes().count()).contains(&nodes.len()))
}

/// Among many nodes none has a tenth, so the mark is relative to the largest share.
pub fn major(amounts: impl Iterator<Item = (u32, f64)> + Clone) -> Vec<u32> {
    let values = amounts.clone().map(|(_, amount)| amount);
    let least = (MINOR_SHARE * values.clone().sum::<f64>()).min(values.fold(0.0, f64::max) / 2.0);
    amounts.filter(|(_, amount)| *amount >= least && *amount > 0.0).map(|(node, _)| node).collect()
}

impl Program {
    /// Unknown for memory that is interleaved: that makes most accesses remote on purpose, and only samples can tell
    /// whether it pays. The threads of a node without memory count as being at the nearest one that has some.
    pub fn far_share(&self, machine: &Machine) -> Option<f64> {
        let (largest, all) = (self.memory.values().copied().max()? as f64, total(&self.memory) as f64);
        let like_it = self.memory.values().filter(|&&bytes| EVEN_FACTOR * bytes as f64 >= largest);
        let holds_nearly_all = like_it.clone().map(|&bytes| bytes as f64).sum::<f64>() >= 0.9 * all;
        let is_even = holds_nearly_all && like_it.count() >= machine.cpu_nodes().count().max(2);
        let is_spread =
            largest < 0.9 * all && self.policy.as_ref().is_some_and(|own| own.contains("interleave"));
        let mut cpus = ByNode::new();
        for (node, busy) in
            self.cpus.iter().filter_map(|(&id, busy)| Some((machine.index_of(id).ok()?, busy)))
        {
            *cpus.entry(machine.nodes[machine.nearest_memory(node)].id).or_default() += busy;
        }
        far_share(&self.memory, &cpus).filter(|_| !is_even && !is_spread)
    }

    pub fn is_far(&self, machine: &Machine) -> bool {
        let is_much =
            |share: f64| share >= FAR_SHARE && share * total(&self.memory) as f64 >= LEAST_BYTES as f64;
        self.far_share(machine).is_some_and(is_much)
    }

    pub fn running_on(&self) -> Vec<u32> {
        major(self.cpus.iter().map(|(&node, &cpus)| (node, cpus)))
    }

    pub fn holding_on(&self) -> Vec<u32> {
        major(self.memory.iter().map(|(&node, &bytes)| (node, bytes as f64)))
    }

    /// The nodes that its policy names, and whether it may use no others.
    pub fn policy_nodes(&self) -> Option<(Vec<u32>, bool)> {
        let (mode, nodes) =
            self.policy.as_ref()?.split_once(':').filter(|(mode, _)| !mode.contains("interleave"))?;
        Some((cpu_list::parse(nodes).ok()?, mode.starts_with("bind")))
    }

    /// Its threads are on several nodes, and among them on all that hold its memory. One thread that the scheduler
    /// moves about has been on many nodes too, but is never spread over them.
    pub fn is_less_spread(&self) -> bool {
        let running = self.running_on();
        self.holding_on().iter().all(|node| running.contains(node)) && self.cpus.values().sum::<f64>() > 1.5
    }

    /// A title, and what was seen with its cause.
    pub fn trouble_in_words(&self, machine: &Machine) -> (String, String) {
        let (who, all) = (&self.name, total(&self.memory) as f64);
        if let Some(Trouble::Churn { pages_per_s }) = self.trouble {
            let facts = format!(
                "AutoNUMA moves about {} pages a second. That is the program's whole memory ({}) every {}. Threads on several nodes use the same pages, so the pages never settle.",
                prose::whole(pages_per_s),
                prose::bytes(all),
                prose::duration(all / (pages_per_s * f64::from(1 << BASE_SHIFT)))
            );
            return (format!("AutoNUMA keeps moving the memory of {who}"), facts);
        }
        let far = self.far_share(machine).unwrap_or(0.0);
        let running = self.running_on();
        let elsewhere = Vec::from_iter(self.holding_on().into_iter().filter(|node| !running.contains(node)));
        let facts = format!(
            "It runs on {}, but its {} of memory are mostly on {}. So about {} ({:.0}%) are remote. {}",
            prose::nodes(&running),
            prose::bytes(all),
            prose::nodes(&if far > 0.5 && !elsewhere.is_empty() { elsewhere } else { self.holding_on() }),
            prose::bytes(far * all),
            100.0 * far,
            self.cause(machine)
        );
        match self.is_less_spread() {
            true => (format!("The memory of {who} is on fewer nodes than its threads"), facts),
            false => (format!("The threads of {who} run on a different node from its memory"), facts),
        }
    }

    /// The settings that hold the memory and the threads where they are.
    fn cause(&self, machine: &Machine) -> String {
        let is_confined = (1..machine.memory_nodes().count()).contains(&self.allowed_nodes.len());
        let is_one_file =
            self.kinds.as_ref().is_some_and(|kinds| kinds.largest_file.0 > total(&self.memory) / 2);
        let has_spilled = self
            .policy_nodes()
            .is_some_and(|(nodes, _)| self.holding_on().iter().any(|own| !nodes.contains(own)));
        let memory = match &self.policy {
            _ if is_one_file => {
                "Most of its memory is a mapped file, whose pages stay on the node that first cached them"
                    .into()
            }
            Some(policy) if has_spilled => {
                format!(
                    "Its memory policy is `{policy}`, but the pages were placed before that was set, or the node was full"
                )
            }
            Some(policy) => format!("Its memory policy is `{policy}`"),
            None if is_confined => {
                format!("Its cpuset allows memory only on {}", prose::nodes(&self.allowed_nodes))
            }
            None if self.kinds.is_some() => "Its pages stayed where they were first touched".into(),
            None => "Its memory policy is unknown".into(),
        };
        let Some(cpus) = &self.subject.affinity else { return format!("{memory}.") };
        if cpus.len() >= machine.cpu_count() {
            return format!("{memory}, and its threads are not pinned.");
        }
        let (noun, list) = (if cpus.len() == 1 { "CPU" } else { "CPUs" }, cpu_list::format(cpus));
        let is_unbound = self.policy.is_none() && !is_confined;
        let moves_none = if is_unbound { " Pinning threads does not move their memory." } else { "" };
        format!("{memory}, and its threads may use only {noun} {list}.{moves_none}")
    }

    fn target(&self, machine: &Machine) -> Target {
        let bytes = Vec::from_iter(
            machine.nodes.iter().map(|node| self.memory.get(&node.id).map_or(0.0, |&own| own as f64)),
        );
        let all: f64 = bytes.iter().sum();
        let churn = if let Some(Trouble::Churn { pages_per_s }) = self.trouble { pages_per_s } else { 0.0 };
        let only_node = bytes.iter().position(|&own| own >= ONE_NODE_SHARE * all);
        Target {
            name: self.name.clone(),
            subject: Subject { only_node, has_hugetlb: self.hugetlb_bytes > 0, ..self.subject.clone() },
            may_change: self.trouble.is_some(),
            cpus: machine.nodes.iter().map(|node| self.cpus.get(&node.id).copied().unwrap_or(0.0)).collect(),
            pinned_to: self.subject.affinity.as_ref().and_then(|cpus| pinned_to(machine, cpus)),
            held: Held {
                most_bytes: Some(all.max(self.bytes as f64)),
                is_from_snapshot: false,
                hugetlb_share: (self.hugetlb_bytes as f64 / all.max(1.0)).min(1.0),
                bytes,
            },
            has_policy: self.policy.is_some(),
            has_unseen_sharers: self.has_unseen_sharers,
            latency_ns: None,
            outstanding_misses: ASSUMED_OUTSTANDING_MISSES,
            store_share: None,
            balancing_cost: churn * machine.spec.kernel.migrate_us / 1e6,
            advised: self.advised.clone(),
        }
    }
}

impl Judgement {
    /// Only programs with a trouble are changed. `rooms` go by node.
    pub fn new(machine: &Rc<Machine>, rooms: Vec<Room>, programs: &[Program]) -> Self {
        let targets = Vec::from_iter(programs.iter().map(|program| program.target(machine)));
        let flows = targets.iter().enumerate().flat_map(|(index, target)| flows(machine, index, target));
        let situation = Situation {
            machine: machine.clone(),
            machine_is_assumed: false,
            // Nothing that depends on the kernel's version is worth advising without samples.
            kernel: None,
            load: Load::Unknown,
            rooms,
            flows: flows.collect(),
            targets,
        };
        let found = Search::new(situation.clone()).finish();
        let actions = found.changes.iter().map(|proposal| Action::new(&situation, proposal)).collect();
        Self { situation, changes: found.changes, actions, blocked: found.blocked }
    }

    /// The action for a program, and the advice in words.
    pub fn advice(&self, program: usize) -> (Option<&Action>, String) {
        let action = self.changes.iter().position(|own| own.target == program).map(|at| &self.actions[at]);
        let text = match (action, self.blocked.iter().find(|own| own.target == program)) {
            (Some(action), _) => format!("{} {}", action.title, action.text),
            (None, Some(blocked)) => format!("No change is both safe and helpful. {}", blocked.reasons()),
            (None, None) => "No change would clearly help.".into(),
        };
        (action, text)
    }
}

/// Threads are given the benefit of the doubt: each uses the memory beside it as far as there is any. But pages that
/// balancing moves to and fro are plainly used from everywhere.
fn flows(machine: &Machine, index: usize, target: &Target) -> Vec<Flow> {
    let (cpus, bytes) = (target.cpus.iter().sum::<f64>(), target.held.least_bytes());
    if cpus == 0.0 || bytes == 0.0 {
        return Vec::new();
    }
    let gbps: f64 = machine.cpu_nodes().map(|node| machine.nodes[node].bandwidth_gbps).sum();
    let rate = cpus * ASSUMED_LOAD_SHARE * gbps / machine.cpu_count() as f64 / LINE_BYTES;
    let (asked, held) =
        (|node: usize| target.cpus[node] / cpus, |node: usize| target.held.bytes[node] / bytes);
    let matched = |node: usize| if target.balancing_cost > 0.0 { 0.0 } else { asked(node).min(held(node)) };
    let nodes = 0..machine.nodes.len();
    let unmatched = 1.0 - nodes.clone().map(matched).sum::<f64>();
    let share = |from: usize, home: usize| {
        let crossing =
            (asked(from) - matched(from)) * (held(home) - matched(home)) / unmatched.max(f64::EPSILON);
        crossing + if from == home { matched(from) } else { 0.0 }
    };
    let flow =
        |(from, home)| Flow { user: index, owner: index, from, home, per_ns: rate * share(from, home) };
    nodes.clone().cartesian_product(nodes).map(flow).filter(|flow| flow.per_ns > 0.0).collect()
}
