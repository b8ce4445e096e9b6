//! The queues as the app shows them, and why an object cannot be reused yet.

use super::chains::Chains;
use super::runtime::Freed;
use crate::spec::Invalidation;
use crate::views::{RuntimeView, WaitingObject};
use numalab_base::{Order, prose};
use std::collections::{BTreeMap, BTreeSet};

const SHOWN: usize = 8;
const TICK_GROUPS: i64 = 40;

pub fn describe(chains: &Chains, view: &mut RuntimeView) {
    let runtime = &chains.runtime;
    for (socket, clock) in view.clocks.iter_mut().enumerate() {
        let pending = pending(chains, socket);
        clock.readers_inside = runtime.readers_inside(socket) as u32;
        clock.pending_lines = pending.len() as u32;
        clock.pending = pending.iter().take(SHOWN).map(|&line| runtime.heap.name(line)).collect();
    }
    let waiting = |(socket, freed): (usize, Freed)| WaitingObject {
        name: runtime.heap.name(freed.line),
        socket: socket as u32,
        freed_at: runtime.rules().is_bi().then_some(freed.at as f64),
        reusable: freed.at < runtime.synchronize_bi(),
        why: why(chains, freed),
    };
    view.waiting = oldest(chains).into_iter().map(waiting).collect();
    view.waiting_count = runtime.queues.iter().map(|queue| queue.len() as u32).sum();
    if runtime.rules().is_bi() {
        view.freed_by_tick = by_tick(runtime.queues.iter().flatten().map(|freed| freed.at));
    }
}

fn by_tick(ticks: impl Iterator<Item = i64> + Clone) -> Vec<(f64, u32)> {
    let (first, last) = (ticks.clone().min().unwrap_or(0), ticks.clone().max().unwrap_or(0));
    let (width, mut counts) = ((last - first) / TICK_GROUPS + 1, BTreeMap::new());
    ticks.for_each(|tick| *counts.entry(tick - (tick - first) % width).or_insert(0) += 1);
    counts.into_iter().map(|(tick, count)| (tick as f64, count)).collect()
}

/// With the sockets that freed them.
pub fn oldest(chains: &Chains) -> Vec<(usize, Freed)> {
    let queues = chains.runtime.queues.iter().enumerate();
    let mut fronts: Vec<_> = queues
        .flat_map(|(socket, queue)| queue.iter().take(SHOWN).map(move |&freed| (socket, freed)))
        .collect();
    fronts.order_by_key(|(_, freed)| freed.at);
    fronts.truncate(SHOWN);
    fronts
}

/// What the socket's next quiescence will flush.
fn pending(chains: &Chains, socket: usize) -> BTreeSet<u32> {
    let (runtime, setting, mut lines) = (&chains.runtime, chains.setting(), BTreeSet::new());
    if setting.safeguards.flush_freed {
        lines.extend(runtime.unflushed[socket].lines());
    }
    if setting.safeguards.flush_stale {
        let domain = &runtime.rack.quiescence.domains[socket];
        lines.extend(
            [&domain.accessed, &domain.modified, &chains.touched[socket]].iter().flat_map(|set| set.lines()),
        );
        if setting.runtime.invalidate == Invalidation::All {
            lines.extend(0..runtime.heap.lines_in_use());
        }
    }
    lines
}

pub fn why(chains: &Chains, freed: Freed) -> String {
    let runtime = &chains.runtime;
    let horizon = runtime.synchronize_bi();
    match (runtime.rules().is_bi(), freed.at < horizon) {
        (true, true) => format!(
            "It was freed at tick {}, before the safe tick {horizon}, so no cache still holds it.",
            freed.at
        ),
        (true, false) => laggards(chains, freed.at + i64::from(chains.setting().runtime.margin_ticks) + 1),
        (false, true) => "Every reader that was active when it was freed has finished.".into(),
        (false, false) => {
            let open = runtime.sections.iter().flatten().filter(|section| section.frees_before <= freed.at);
            let sockets: BTreeSet<u32> = open.map(|section| section.socket as u32).collect();
            format!(
                "A reader that started earlier is still active on {}.",
                prose::listed("socket", &Vec::from_iter(sockets))
            )
        }
    }
}

/// Names the sockets with the weightiest reason for not having quiesced at that tick.
fn laggards(chains: &Chains, tick: i64) -> String {
    let (rack, setting) = (&chains.runtime.rack, chains.setting());
    let is_deferred =
        |socket| chains.is_held_by_readers(socket) && rack.due_ns(socket) <= chains.runtime.now_ns(socket);
    let such = |holds: &dyn Fn(usize) -> bool, [one, many]: [&str; 2], rest: &str| {
        let behind = (0..setting.sockets).filter(|&socket| rack.quiescence.domains[socket].quiesced < tick);
        let sockets: Vec<u32> = behind.filter(|&socket| holds(socket)).map(|socket| socket as u32).collect();
        let verb = if sockets.len() == 1 { one } else { many };
        (!sockets.is_empty()).then(|| format!("{} {verb} {rest}.", prose::listed("Socket", &sockets)))
    };
    such(&|socket| setting.is_stalled(socket), ["is", "are"], "stalled")
        .or_else(|| such(&is_deferred, ["waits", "wait"], "for a critical section to end before quiescing"))
        .or_else(|| such(&|_| true, ["has", "have"], &format!("yet to quiesce at tick {tick}")))
        .unwrap_or_default()
}
