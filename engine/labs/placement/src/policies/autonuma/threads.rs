//! AutoNUMA's thread placement (`task_numa_migrate`): a thread takes an idle CPU on its preferred
//! node, or swaps with a thread there if both together gain. CPU load never becomes less even.

use super::tasks::Tasks;
use crate::kernel::Kernel;
use numalab_base::prose;

/// A smaller gain in fault share is not worth the cold caches.
const SMALLEST_GAIN: f64 = 0.03;

pub fn follow_memory(tasks: &mut Tasks, scan_gaps_s: &[Option<f64>], kernel: &mut Kernel) {
    let mut residents = vec![Vec::new(); kernel.machine.nodes.len()];
    (0..tasks.all.len()).for_each(|thread| {
        kernel.thread_node(thread).into_iter().for_each(|node| residents[node].push(thread))
    });
    let mut moves = Vec::new();
    for (thread, gap_s) in scan_gaps_s.iter().enumerate() {
        let task = &mut tasks.all[thread];
        let (Some(from), Some(to)) = (kernel.thread_node(thread), task.preferred) else { continue };
        if from == to || task.retry_s > kernel.now_s {
            continue;
        }
        task.retry_s = kernel.now_s + gap_s.map_or(1.0, |gap_s| (gap_s / 16.0).min(1.0));
        let gain =
            |thread: usize, from: usize, to: usize| tasks.weight(thread, to) - tasks.weight(thread, from);
        let idle_cpu = residents[to].len() < kernel.machine.nodes[to].cpus.len();
        let partners =
            residents[to].iter().filter(|_| !idle_cpu).map(|&other| (other, gain(other, to, from)));
        let partner = partners.reduce(|best, next| if next.1 > best.1 { next } else { best });
        if gain(thread, from, to) + partner.map_or(0.0, |(_, gain)| gain) > SMALLEST_GAIN {
            for (thread, from, to) in
                [(thread, from, to)].into_iter().chain(partner.map(|(other, _)| (other, to, from)))
            {
                residents[from].retain(|&resident| resident != thread);
                residents[to].push(thread);
                kernel.move_thread(thread, to);
                moves.push((thread, to));
            }
        }
    }
    let title = match moves[..] {
        [] => return,
        [(thread, to)] => format!("{} moves to node {}", kernel.layout.threads[thread].name, kernel.id(to)),
        _ => format!("{} change nodes", prose::counted(moves.len() as f64, "thread")),
    };
    kernel.announce(title, "A thread follows the memory that it faults on most.".into());
}
