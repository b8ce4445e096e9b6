//! A host as the advisor sees it, whatever the evidence was. Nodes are indexes into the machine's.

use numalab_base::ratio;
use numalab_model::machine::Machine;
use numalab_tuning::{Change, Job, Memory, Subject};
use std::rc::Rc;

/// With this much local, moving single pages has nothing left to win.
pub const WELL_PLACED_PCT: f64 = 90.0;

#[derive(Debug, Clone)]
pub struct Situation {
    pub machine: Rc<Machine>,
    /// The machine is not known to be the host, so its node numbers mean nothing there.
    pub machine_is_assumed: bool,
    /// Major and minor version.
    pub kernel: Option<(u32, u32)>,
    pub load: Load,
    /// By node.
    pub rooms: Vec<Room>,
    pub targets: Vec<Target>,
    pub flows: Vec<Flow>,
}

/// How far the rates of the flows can be trusted.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Load {
    /// They come from samples, so stall can be stated in seconds.
    Sampled,
    /// Only their proportions are known.
    Unknown,
}

/// What a node has free. `None` is unknown.
#[derive(Debug, Clone, Copy, Default)]
pub struct Room {
    pub free_bytes: Option<f64>,
    pub free_hugetlb_bytes: Option<f64>,
}

/// A process, or all the processes that share a large part of their memory. Advice treats them as one.
#[derive(Debug, Clone, Default)]
pub struct Target {
    pub name: String,
    pub subject: Subject,
    /// False for one that is only there to be protected: it is healthy, or too little is known of it.
    pub may_change: bool,
    /// By node: how many CPUs its threads keep busy.
    pub cpus: Vec<f64>,
    /// The nodes that its threads are held to. `None` if the scheduler moves them freely.
    pub pinned_to: Option<Vec<usize>>,
    pub held: Held,
    /// It has a memory policy of its own, which new pages follow and automatic balancing skips.
    pub has_policy: bool,
    /// Processes that the evidence does not show may use its memory too.
    pub has_unseen_sharers: bool,
    /// What a request took when the rates were measured.
    pub latency_ns: Option<f64>,
    pub outstanding_misses: f64,
    /// The share of its requests that are stores, if the evidence tells.
    pub store_share: Option<f64>,
    /// Seconds a second that automatic balancing spends on moving its pages.
    pub balancing_cost: f64,
    /// The change that was advised last. It is kept while it is about as good as the best.
    pub advised: Option<Change>,
}

/// How much memory a target has, and where. Samples miss cold pages, so the size is a range.
#[derive(Debug, Clone, Default)]
pub struct Held {
    /// By node: what is known to be there.
    pub bytes: Vec<f64>,
    /// The most that it can have in all.
    pub most_bytes: Option<f64>,
    /// The size comes from a snapshot of its processes, so another snapshot would tell no more.
    pub is_from_snapshot: bool,
    /// The part of `bytes` that is hugetlb pages, which come from a pool of their own.
    pub hugetlb_share: f64,
}

/// Requests from one target's threads to one target's memory.
#[derive(Debug, Clone, Copy)]
pub struct Flow {
    pub user: usize,
    pub owner: usize,
    pub from: usize,
    pub home: usize,
    pub per_ns: f64,
}

impl Held {
    pub fn least_bytes(&self) -> f64 {
        self.bytes.iter().sum()
    }
}

impl Situation {
    pub fn job<'a>(&'a self, target: usize, change: &'a Change) -> Job<'a> {
        Job { change, subject: &self.targets[target].subject, machine: &self.machine }
    }

    /// The share of a target's requests that its own node serves, in percent.
    pub fn local_pct(&self, target: usize) -> Option<f64> {
        self.local_pct_of(|flow| flow.user == target)
    }

    /// Whether moving single pages could still win much for the target.
    pub fn is_much_remote(&self, target: usize) -> bool {
        self.local_pct(target).is_none_or(|pct| pct < WELL_PLACED_PCT)
    }

    /// The same for all targets together.
    pub fn has_much_remote(&self) -> bool {
        self.local_pct_of(|_| true).is_none_or(|pct| pct < WELL_PLACED_PCT)
    }

    fn local_pct_of(&self, counts: impl Fn(&Flow) -> bool) -> Option<f64> {
        let flows = self.flows.iter().filter(|flow| counts(flow));
        let local = flows.clone().filter(|flow| self.machine.nearest_memory(flow.from) == flow.home);
        ratio(100.0 * local.map(|flow| flow.per_ns).sum::<f64>(), flows.map(|flow| flow.per_ns).sum())
    }

    /// The host after a change to one target. A host-wide change acts over time, which only a replay can show.
    pub fn after(&self, target: usize, change: &Change) -> Self {
        let mut after = self.clone();
        if let Some(nodes) = &change.threads {
            after.move_threads(target, nodes);
        }
        if let Some(shares) = page_shares(&change.memory) {
            after.move_memory(target, &shares);
        }
        let changed = &mut after.targets[target];
        // Threads that are all on the node of their pages give balancing nothing to move, and it skips a policy.
        changed.balancing_cost = 0.0;
        changed.has_policy |= change.needs_restart();
        after
    }

    /// Threads that are outside `nodes` spread over them by their CPUs.
    fn move_threads(&mut self, target: usize, nodes: &[usize]) {
        let cpus = |node: usize| self.machine.nodes[node].cpus.len() as f64;
        let all: f64 = nodes.iter().map(|&node| cpus(node)).sum();
        let shares = Vec::from_iter(nodes.iter().map(|&node| (node, cpus(node) / all)));
        self.split_flows(
            |flow| flow.user == target && !nodes.contains(&flow.from),
            &shares,
            |flow, node| flow.from = node,
        );
        let moved = &mut self.targets[target];
        let outside = moved.cpus.iter_mut().enumerate().filter(|(node, _)| !nodes.contains(node));
        let arriving: f64 = outside.map(|(_, cpus)| std::mem::take(cpus)).sum();
        shares.iter().for_each(|&(node, share)| moved.cpus[node] += share * arriving);
        moved.pinned_to = Some(nodes.to_vec());
    }

    fn move_memory(&mut self, target: usize, shares: &[(usize, f64)]) {
        self.split_flows(|flow| flow.owner == target, shares, |flow, node| flow.home = node);
        let held = &mut self.targets[target].held;
        let (least, mut bytes) = (held.least_bytes(), vec![0.0; held.bytes.len()]);
        // Memory that was not seen may be anywhere, so it takes room where it goes and gives none back.
        let unseen = held.most_bytes.map_or(0.0, |most| (most - least).max(0.0));
        for &(node, share) in shares {
            bytes[node] = share * least;
            self.rooms[node].free_bytes.iter_mut().for_each(|free| *free -= share * unseen);
        }
        // Room that a move gives back is not counted, since the user may apply one action and not another.
        for ((room, new), old) in self.rooms.iter_mut().zip(&bytes).zip(&held.bytes) {
            let arriving = (new - old).max(0.0);
            room.free_bytes.iter_mut().for_each(|free| *free -= (1.0 - held.hugetlb_share) * arriving);
            room.free_hugetlb_bytes.iter_mut().for_each(|free| *free -= held.hugetlb_share * arriving);
        }
        held.bytes = bytes;
    }

    /// Replaces each chosen flow by one for each share.
    fn split_flows(
        &mut self,
        is_chosen: impl Fn(&Flow) -> bool,
        shares: &[(usize, f64)],
        redirect: impl Fn(&mut Flow, usize),
    ) {
        let (chosen, mut flows): (Vec<Flow>, Vec<Flow>) = self.flows.iter().partition(|flow| is_chosen(flow));
        // Flows that will end up alike are joined first, or a large machine would get one for every three nodes.
        let mut joined = std::collections::BTreeMap::new();
        for mut flow in chosen {
            redirect(&mut flow, 0);
            *joined.entry((flow.user, flow.owner, flow.from, flow.home)).or_insert(0.0) += flow.per_ns;
        }
        for ((user, owner, from, home), per_ns) in joined {
            flows.extend(shares.iter().map(|&(node, share)| {
                let mut part = Flow { user, owner, from, home, per_ns: share * per_ns };
                redirect(&mut part, node);
                part
            }));
        }
        self.flows = flows;
    }
}

/// The share of the pages that each node gets, if the change moves them.
pub fn page_shares(memory: &Memory) -> Option<Vec<(usize, f64)>> {
    let weights = match memory {
        Memory::Gather(node) => vec![(*node, 1)],
        Memory::Interleave(nodes) => nodes.iter().map(|&node| (node, 1)).collect(),
        Memory::Weighted(weights) => weights.clone(),
        Memory::Stay | Memory::Balance | Memory::Tier => return None,
    };
    let all = weights.iter().map(|(_, weight)| weight).sum::<usize>() as f64;
    Some(weights.into_iter().map(|(node, weight)| (node, weight as f64 / all)).collect())
}
