//! Tells when a stall holds memory back, and why the heap ran out.

use crate::structures::chains::Chains;
use crate::structures::runtime_view::{oldest, why};
use numalab_base::prose;
use numalab_lab::{EventSource, RunEvent};

#[derive(Clone, Default)]
pub struct Hoard {
    is_growing: bool,
}

impl Hoard {
    pub fn watch(&mut self, chains: &Chains, now_ns: f64, events: &mut Vec<RunEvent>) {
        let is_growing = is_held_by_stall(chains);
        if std::mem::replace(&mut self.is_growing, is_growing) == is_growing {
            return;
        }
        let (title, reason) = match is_growing {
            true => (
                "A stall blocks reuse",
                "The stalled socket's cache may still point to freed objects, so they pile up.",
            ),
            false => {
                ("Reuse goes on", "The socket has quiesced again, so the freed objects are safe to reuse.")
            }
        };
        let (time_s, source) = (now_ns / 1e9, EventSource::Policy);
        events.push(RunEvent { time_s, source, title: title.into(), reason: reason.into() });
    }
}

/// Whether some object would be reusable by now but for the stalled sockets.
fn is_held_by_stall(chains: &Chains) -> bool {
    let (runtime, stalled) = (&chains.runtime, chains.runtime.rack.memory.monitor.excused);
    if stalled == 0 || !runtime.rules().is_bi() {
        return false;
    }
    let running =
        runtime.rack.quiescence.domains.iter().enumerate().filter(|(socket, _)| stalled >> socket & 1 == 0);
    let slowest = running.map(|(_, domain)| domain.quiesced).min().unwrap_or(i64::MAX);
    let horizon = slowest - i64::from(chains.setting().runtime.margin_ticks);
    let mut queues = runtime.queues.iter().enumerate();
    queues.any(|(socket, queue)| queue.get(runtime.reusable(socket)).is_some_and(|freed| freed.at < horizon))
}

pub fn exhaustion(chains: &Chains) -> String {
    let (objects, held) = (prose::whole(chains.layout.objects.into()), chains.runtime.held_back_bytes());
    let cause =
        oldest(chains).first().map_or("Lost updates have leaked the spare ones.".into(), |&(_, freed)| {
            format!("{} are held back. {}", prose::bytes(held), why(chains, freed))
        });
    format!(
        "The heap of {objects} objects is full. {cause} Allow more spare objects in the workload's settings."
    )
}
