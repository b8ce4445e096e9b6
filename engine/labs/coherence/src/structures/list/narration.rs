//! Says what a step did, by comparing the world before it with the world after.

use super::line_narration;
use super::moves::Move;
use super::world::World;
use crate::structures::call::{Call, Obstacle};
use crate::structures::fault::Fault;
use crate::structures::runtime_view::{oldest, why};
use crate::views::AnomalyKind;
use numalab_base::{Order, prose};

pub const NOTHING_LEFT: &str = "Has nothing left to do.";

/// `arrived` is the world between the two halves of the step.
pub fn narrate(next: Move, before: &World, arrived: &World, after: &World) -> String {
    let deed = match next {
        Move::Tick => return tick(before, after),
        Move::Evict { socket, line } => {
            let (runtime, socket, line) = (&arrived.chains.runtime, socket.into(), line.into());
            match (runtime.rack.memory.state(socket, line), runtime.heap.name(line)) {
                (Some(_), name) => format!("Evicts {name} on socket {socket}, as it may at any time."),
                (None, name) => format!("Has no copy of {name} to evict on socket {socket}."),
            }
        }
        Move::Step(thread) | Move::GoOn(thread) => match arrived.call(thread.into()) {
            None => NOTHING_LEFT.into(),
            Some(_) if next != Move::Step(thread) && arrived.threads[thread as usize].under_way.is_none() => {
                "Pauses between two operations.".into()
            }
            Some(call) => {
                hindrance(arrived, &call).unwrap_or_else(|| line_narration::narrate(&call, arrived, after))
            }
        },
    };
    let heap = &after.chains.runtime.heap;
    let mut faults = faults(after);
    // A stale read is no news beside a failure.
    faults.truncate(faults.iter().filter(|fault| fault.kind() != AnomalyKind::StaleRead).count().max(1));
    let faults = faults.into_iter().rev().map(|fault| fault.in_words(heap));
    let sentences = [deed]
        .into_iter()
        .chain(faults)
        .chain(quiescences(before, arrived))
        .chain(quiescences(arrived, after));
    sentences.collect::<Vec<_>>().join(" ")
}

/// One of each kind that the last step had, the worst first.
pub fn faults(world: &World) -> Vec<Fault> {
    let mut faults = world.chains.runtime.monitor.faults.clone();
    faults.order_by_key(|fault| fault.kind());
    faults.dedup_by_key(|fault| fault.kind());
    faults
}

pub fn hindrance(world: &World, call: &Call) -> Option<String> {
    let (chains, runtime) = (&world.chains, &world.chains.runtime);
    let freed = match call.obstacle(chains)? {
        Obstacle::Turn(thread) => {
            let (other, is_lock) = (world.program.threads[thread].label, runtime.rules().takes_lock(true));
            return Some(match is_lock {
                true => format!("Waits for the lock, which {other} holds."),
                false => format!("Waits for socket {}, which is serving {other}.", call.socket),
            });
        }
        Obstacle::FullHeap => oldest(chains).first().map(|(_, freed)| *freed),
        Obstacle::HeldBack => runtime.queues[call.socket].front().copied(),
    };
    Some(freed.map_or("Waits for memory: every object is in use.".into(), |freed| {
        format!("Cannot reuse {} yet. {}", runtime.heap.name(freed.line), why(chains, freed))
    }))
}

fn tick(before: &World, after: &World) -> String {
    let (setting, runtime) = (after.chains.setting(), &after.chains.runtime);
    let time = prose::duration(after.now_ns() / 1e9);
    if !runtime.rules().is_bi() {
        return format!("Moves on to {time}. This scheme does nothing when time passes.");
    }
    let mut sentences = vec![format!("Moves on to {time}.")];
    sentences.extend(quiescences(before, after));
    let rang =
        (0..setting.sockets).filter(|&socket| after.timers[socket].counter != before.timers[socket].counter);
    for socket in rang.filter(|&socket| !has_quiesced(before, after, socket)) {
        sentences.push(match after.timers[socket].deferred_ns {
            Some(_) => format!("Socket {socket} cannot quiesce until its critical section ends."),
            None if setting.is_stalled(socket) => format!("Socket {socket} is stalled."),
            None => format!("Socket {socket} quiesces only when its program asks."),
        });
    }
    sentences.push(format!("The safe tick is {}.", runtime.synchronize_bi()).replace('-', "−"));
    sentences.join(" ")
}

fn has_quiesced(before: &World, after: &World, socket: usize) -> bool {
    let count = |world: &World| world.chains.runtime.rack.quiescence.domains[socket].quiescences;
    count(after) > count(before)
}

fn quiescences(before: &World, after: &World) -> Option<String> {
    let sockets: Vec<usize> =
        (0..after.timers.len()).filter(|&socket| has_quiesced(before, after, socket)).collect();
    let dropped = |socket: usize| {
        let holds = |world: &World, line| world.chains.runtime.rack.memory.state(socket, line).is_some();
        let lines =
            (0..after.program.layout.lines()).filter(|&line| holds(before, line) && !holds(after, line));
        let names: Vec<String> = lines.map(|line| after.chains.runtime.heap.name(line)).collect();
        (!names.is_empty()).then(|| prose::and(&names))
    };
    match sockets[..] {
        [] => None,
        [socket] => Some(match dropped(socket) {
            Some(names) => format!("Socket {socket} quiesces, and drops {names}."),
            None => format!("Socket {socket} quiesces."),
        }),
        _ => {
            let ids: Vec<u32> = sockets.iter().map(|&socket| socket as u32).collect();
            let drops =
                sockets.iter().filter_map(|&socket| Some(format!("; {socket} drops {}", dropped(socket)?)));
            Some(format!("{} quiesce{}.", prose::listed("Socket", &ids), drops.collect::<String>()))
        }
    }
}
