//! `numactl --cpunodebind --membind`: threads and pages share the given nodes, and do without the other cores.

use super::{Entry, Evidence, Policy};
use crate::kernel::{Access, Kernel, Wish};
use numalab_base::{Problem, Result};
use numalab_lab::PolicyInfo;
use numalab_tuning::Command;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo {
        id: "confine",
        label: "Confine",
        summary: "Keeps threads and new pages on the given nodes. Nothing is far away, but the other nodes' cores go unused.",
        research: false,
        takes_node: true,
        needs_trace: false,
        parameters: &[],
    },
    accepts_nodes: true,
    adaptive: false,
    build: |settings, machine| {
        let hosts = Vec::from_iter(machine.cpu_nodes().filter(|node| settings.nodes.contains(node)));
        match hosts.is_empty() {
            true => Err(Problem::new("`confine` needs a node that has both CPUs and memory")),
            false => Ok(Box::new(Confine { nodes: settings.nodes.clone(), hosts })),
        }
    },
    commands: &[Command::BindThreads, Command::BindMemory],
};

#[derive(Clone)]
struct Confine {
    nodes: Vec<usize>,
    /// Those that have CPUs.
    hosts: Vec<usize>,
}

/// A thread that is outside `hosts` goes to one of them, and always to the same.
pub fn seat_among(hosts: &[usize], thread: usize, node: usize) -> usize {
    if hosts.contains(&node) { node } else { hosts[thread % hosts.len()] }
}

impl Policy for Confine {
    fn allocate(&mut self, touch: &Access, _: Option<Evidence>, kernel: &mut Kernel) -> Result<()> {
        let among = self.nodes.iter().copied().collect();
        kernel.allocate(
            touch,
            &Wish { near: touch.node, among, strict: true, rule: "Only these nodes are allowed." },
        )
    }

    fn seat(&self, thread: usize, node: usize) -> usize {
        seat_among(&self.hosts, thread, node)
    }

    fn tick(&mut self, _: f64, kernel: &mut Kernel) {
        for thread in 0..kernel.layout.threads.len() {
            if kernel.thread_node(thread).is_some_and(|node| !self.hosts.contains(&node)) {
                kernel.move_thread(thread, self.hosts[thread % self.hosts.len()]);
            }
        }
    }
}
