//! What threads lose by working together: at barriers, and on the cache lines that all of them write.

use super::Client;
use super::network::Solution;
use crate::machine::Machine;

const BISECTIONS: usize = 24;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Teamwork {
    pub barriers_per_instruction: f64,
    /// Writes that must first take their line from another thread's cache.
    pub shared_writes_per_instruction: f64,
    /// Each of these lines makes one such move at a time.
    pub shared_lines: f64,
}

/// The threads of a team that one client stands for.
pub struct Member {
    pub client: usize,
    pub threads: f64,
    pub misses_per_instruction: f64,
}

impl Teamwork {
    pub fn new(barriers_per_billion: f64, shared_writes_pki: f64, shared_lines: u32) -> Self {
        Self {
            barriers_per_instruction: barriers_per_billion / 1e9,
            shared_writes_per_instruction: shared_writes_pki / 1e3,
            shared_lines: shared_lines.into(),
        }
    }
}

/// Threads that wait for each other.
pub struct Team {
    work: Teamwork,
    members: Vec<Member>,
    threads: f64,
    /// For an instruction: at barriers, and by member for shared lines that nobody else waits for.
    barrier_ns: f64,
    writing_ns: Vec<f64>,
}

impl Team {
    /// None if nothing makes them wait.
    pub fn new(
        work: Teamwork,
        machine: &Machine,
        members: impl Iterator<Item = Member>,
        clients: &[Client],
    ) -> Option<Self> {
        if work.barriers_per_instruction == 0.0 && work.shared_writes_per_instruction == 0.0 {
            return None;
        }
        let members = Vec::from_iter(members.filter(|member| clients[member.client].active > 0.0));
        let threads = Some(members.iter().map(|member| member.threads).sum::<f64>())
            .filter(|&threads| threads > 1.0)?;
        let transfer_ns = transfer_times(machine, &members, clients);
        let mean_ns =
            members.iter().zip(&transfer_ns).map(|(member, ns)| member.threads * ns).sum::<f64>() / threads;
        // Word of the arrivals goes up a tree, and word of the release comes down.
        let barrier_ns = work.barriers_per_instruction * 2.0 * libm::log2(threads) * mean_ns;
        let writing_ns = transfer_ns.iter().map(|ns| work.shared_writes_per_instruction * ns).collect();
        Some(Self { work, members, threads, barrier_ns, writing_ns })
    }

    /// Lowers the rates that the members would reach alone.
    pub(super) fn hold_back(&self, clients: &[Client], solution: &mut Solution) {
        // By member: a thread's share of a CPU, and its own time for an instruction.
        let alone =
            Vec::from_iter(self.members.iter().map(|&Member { client, threads, misses_per_instruction }| {
                let active = clients[client].active;
                (active / threads, misses_per_instruction * active / solution.rates[client])
            }));
        // The instructions of each member's threads in a nanosecond, if a write finds its line so busy.
        let speeds = |busy: f64| {
            let free = alone.iter().zip(&self.writing_ns).map(move |((share, own_ns), writing_ns)| {
                share / (own_ns + writing_ns / (1.0 - busy) + self.barrier_ns)
            });
            let slowest = (self.work.barriers_per_instruction > 0.0)
                .then(|| free.clone().fold(f64::INFINITY, f64::min));
            free.zip(&self.members).map(move |(own, member)| member.threads * slowest.unwrap_or(own))
        };
        let (mut low, mut high) = (0.0, 1.0);
        for _ in 0..if self.work.shared_writes_per_instruction > 0.0 { BISECTIONS } else { 0 } {
            let busy = (low + high) / 2.0;
            let moving: f64 = speeds(busy).zip(&self.writing_ns).map(|(speed, ns)| speed * ns).sum();
            // A write never waits for itself.
            let caused = moving / self.work.shared_lines * (1.0 - 1.0 / self.threads);
            *(if caused > busy { &mut low } else { &mut high }) = busy;
        }
        for (speed, member) in speeds(low).zip(&self.members) {
            let rate = speed * member.misses_per_instruction;
            solution.undisturbed[member.client] =
                rate / std::mem::replace(&mut solution.rates[member.client], rate);
        }
    }
}

/// By member: the mean time to take a line from another thread of the team.
fn transfer_times(machine: &Machine, members: &[Member], clients: &[Client]) -> Vec<f64> {
    let mut threads = vec![0.0; machine.nodes.len()];
    members.iter().for_each(|member| threads[clients[member.client].node] += member.threads);
    let by_node = transfer_times_by_node(machine, &threads);
    members.iter().map(|member| by_node[clients[member.client].node]).collect()
}

/// The same by node, for a team of two or more with so many threads on each.
pub fn transfer_times_by_node(machine: &Machine, threads: &[f64]) -> Vec<f64> {
    let others = threads.iter().sum::<f64>() - 1.0;
    let from = |node: usize| {
        let further = |(other, count): (usize, &f64)| {
            count * (machine.idle_ns(node, other) - machine.idle_ns(node, node)).max(0.0)
        };
        machine.spec.cores.transfer_ns + threads.iter().enumerate().map(further).sum::<f64>() / others
    };
    Vec::from_iter((0..threads.len()).map(|node| if threads[node] > 0.0 { from(node) } else { 0.0 }))
}
