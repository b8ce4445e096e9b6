//! AutoNUMA's fault statistics, for each thread and for each group of threads that share pages.

use numalab_model::machine::Machine;

/// Scanning slows when at least this many tenths of the faults are local or private.
const SETTLED_TENTHS: f64 = 7.0;

pub struct Fault {
    pub cpu_node: usize,
    pub found_on: usize,
    pub ended_on: usize,
    pub private: bool,
    pub failed: bool,
    /// In 4 KiB pages.
    pub pages: f64,
}

/// Faults by the node of the page, and by the node of the CPU.
#[derive(Clone, Default)]
pub struct Counts {
    pub by_memory: Vec<f64>,
    pub by_cpu: Vec<f64>,
}

impl Counts {
    fn new(nodes: usize) -> Self {
        Self { by_memory: vec![0.0; nodes], by_cpu: vec![0.0; nodes] }
    }

    fn add(&mut self, other: &Self, factor: f64) {
        let own = self.by_memory.iter_mut().chain(&mut self.by_cpu);
        own.zip(other.by_memory.iter().chain(&other.by_cpu))
            .for_each(|(own, other)| *own = (*own + factor * other).max(0.0));
    }

    fn memory_share(&self, node: usize) -> f64 {
        self.by_memory[node] / self.by_memory.iter().sum::<f64>().max(1.0)
    }

    /// Whether the group does a good part of its work on the node.
    fn is_active_on(&self, node: usize) -> bool {
        3.0 * self.by_cpu[node] > self.by_cpu.iter().copied().fold(0.0, f64::max)
    }
}

#[derive(Clone, Default)]
pub struct Task {
    /// The pass that its statistics were last summed up in.
    pub pass: u32,
    pub preferred: Option<usize>,
    pub retry_s: f64,
    group: Option<usize>,
    decayed: Counts,
    fresh: Counts,
    local: f64,
    private: f64,
    total: f64,
    failed: bool,
}

#[derive(Clone, Default)]
pub struct Tasks {
    pub all: Vec<Task>,
    /// With the number of members.
    groups: Vec<(Counts, usize)>,
}

impl Tasks {
    pub fn new(threads: usize, nodes: usize) -> Self {
        let task = Task { decayed: Counts::new(nodes), fresh: Counts::new(nodes), ..Task::default() };
        Self { all: vec![task; threads], groups: Vec::new() }
    }

    pub fn group_of(&self, thread: usize) -> Option<&Counts> {
        self.all[thread].group.map(|group| &self.groups[group].0)
    }

    /// How strongly a node attracts a thread: the share of its own faults there, plus its group's.
    pub fn weight(&self, thread: usize, node: usize) -> f64 {
        self.all[thread].decayed.memory_share(node)
            + self.group_of(thread).map_or(0.0, |group| group.memory_share(node))
    }

    /// The thread has faulted on a page that `other` faulted on last. It joins the larger group.
    pub fn share(&mut self, thread: usize, other: usize) {
        let own = *self.all[thread].group.get_or_insert(self.groups.len());
        if own == self.groups.len() {
            self.groups.push((self.all[thread].decayed.clone(), 1));
        }
        if let Some(theirs) = self.all[other]
            .group
            .filter(|&theirs| (self.groups[theirs].1, own) > (self.groups[own].1, theirs))
        {
            let task = &mut self.all[thread];
            self.groups[own].0.add(&task.decayed, -1.0);
            self.groups[own].1 -= 1;
            self.groups[theirs].0.add(&task.decayed, 1.0);
            self.groups[theirs].1 += 1;
            task.group = Some(theirs);
        }
    }

    pub fn count(&mut self, thread: usize, fault: &Fault) {
        // Sharing among the nodes that a group works on is as local as it can get.
        let within =
            |group: &Counts| group.is_active_on(fault.cpu_node) && group.is_active_on(fault.ended_on);
        let local =
            fault.found_on == fault.cpu_node || !fault.private && self.group_of(thread).is_some_and(within);
        let task = &mut self.all[thread];
        task.fresh.by_memory[fault.ended_on] += fault.pages;
        task.fresh.by_cpu[fault.cpu_node] += fault.pages;
        task.total += fault.pages;
        task.local += if local { fault.pages } else { 0.0 };
        task.private += if fault.private { fault.pages } else { 0.0 };
        task.failed |= fault.failed;
    }

    /// Halves the old counts, adds the new, and returns what to multiply the scan gap by.
    pub fn end_pass(&mut self, thread: usize, pass: u32, machine: &Machine) -> f64 {
        let task = &mut self.all[thread];
        let fresh = std::mem::replace(&mut task.fresh, Counts::new(machine.nodes.len()));
        let old = task.decayed.clone();
        for counts in
            [Some(&mut task.decayed), task.group.map(|group| &mut self.groups[group].0)].into_iter().flatten()
        {
            counts.add(&old, -0.5);
            counts.add(&fresh, 1.0);
        }
        let tenths = |part: f64| (10.0 * part / task.total).floor();
        let factor = if task.failed {
            2.0
        } else if task.total == 0.0 {
            // A small process is scanned whole before its first fault, which is no reason to slow down.
            if task.pass == 0 { 1.0 } else { 2.0 }
        } else {
            let (private, local) = (tenths(task.private), tenths(task.local));
            let settled = [private, local].into_iter().find(|&tenths| tenths >= SETTLED_TENTHS);
            1.0 + settled
                .map_or(private.max(local) - SETTLED_TENTHS, |tenths| (tenths - SETTLED_TENTHS).max(1.0))
                / 10.0
        };
        (task.pass, task.local, task.private, task.total, task.failed) = (pass, 0.0, 0.0, 0.0, false);
        let weights = machine
            .cpu_nodes()
            .map(|node| (node, self.weight(thread, node)))
            .filter(|(_, weight)| *weight > 0.0);
        self.all[thread].preferred =
            weights.reduce(|best, next| if next.1 > best.1 { next } else { best }).map(|(node, _)| node);
        factor
    }

    pub fn size_bytes(&self) -> usize {
        self.all.iter().map(|task| size_of::<Task>() + 6 * size_of_val(&task.fresh.by_cpu[..])).sum()
    }
}
