//! Tells the states of a search apart by what can matter to their future. Clocks count only relative to one
//! another, and no further than makes a difference, so that the states are finitely many.

use super::world::World;
use crate::memory::{Line, LineState};
use crate::structures::words::link_address;
use std::hash::{Hash, Hasher};

/// Ages are told apart up to so many ticks, which is well beyond the bound unless steps are long.
const OLDEST_TICKS: i64 = 3;

/// Keeps its buffer from one state to the next.
#[derive(Default)]
pub struct Fingerprinter(Vec<u8>);

impl Hasher for Fingerprinter {
    fn write(&mut self, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn finish(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(&self.0)
    }
}

impl Fingerprinter {
    pub fn of(&mut self, world: &World) -> u128 {
        let (chains, runtime) = (&world.chains, &world.chains.runtime);
        self.0.clear();
        (&world.threads, &chains.turns, &runtime.heap, &runtime.monitor.truth).hash(self);
        self.memory(world);
        self.queues(world);
        if runtime.rules().is_bi() {
            self.clocks(world);
        }
        xxhash_rust::xxh3::xxh3_128(&self.0)
    }

    fn memory(&mut self, world: &World) {
        let (chains, rack) = (&world.chains, &world.chains.runtime.rack);
        (0..rack.memory.lines() as u32)
            .for_each(|line| self.copy(world, &rack.memory.in_memory(line), false));
        for (socket, own) in rack.memory.sockets.iter().enumerate() {
            let is_dirty = own.cache.entries().iter().any(|entry| entry.state == LineState::Modified);
            let matters = is_dirty || has_work_left(world, socket);
            matters.hash(self);
            if !matters {
                continue;
            }
            let excused = rack.memory.monitor.excused >> socket & 1 == 1;
            for line in 0..world.program.layout.lines() {
                rack.memory.state(socket, line).map_or(0, |state| state as u8 + 1).hash(self);
                rack.memory.cached(socket, line).iter().for_each(|words| self.copy(world, words, excused));
            }
            let domain = &rack.quiescence.domains[socket];
            [&domain.modified, &domain.accessed, &chains.runtime.unflushed[socket], &chains.touched[socket]]
                .map(|set| set.lines().iter().fold(0u8, |bits, line| bits | 1 << line))
                .hash(self);
        }
    }

    fn copy(&mut self, world: &World, words: &Line, excused: bool) {
        let runtime = &world.chains.runtime;
        let has_bound = !excused && runtime.monitor.bound_ns.is_some_and(|bound_ns| bound_ns > 0.0);
        for word in &words[..=link_address(0) as usize] {
            let age = (has_bound && word.is_stale()).then(|| {
                let since =
                    runtime.rack.quiescence.logical_time(runtime.rack.setting(), 0, word.superseded_ns);
                (world.timers[0].counter - since).min(OLDEST_TICKS) as u8
            });
            (word.value, age.unwrap_or(u8::MAX)).hash(self);
        }
    }

    /// For each freed object, who has yet to let it go, and how many ticks it will be until they can.
    fn queues(&mut self, world: &World) {
        let runtime = &world.chains.runtime;
        let margin = i64::from(runtime.rack.setting().runtime.margin_ticks);
        for queue in &runtime.queues {
            queue.len().hash(self);
            for freed in queue {
                freed.line.hash(self);
                if runtime.rules().is_bi() {
                    let needed = freed.at + margin + 1;
                    for (domain, timer) in runtime.rack.quiescence.domains.iter().zip(&world.timers) {
                        (domain.quiesced < needed, (needed - timer.counter).max(0)).hash(self);
                    }
                } else {
                    for section in &runtime.sections {
                        section.is_some_and(|section| section.frees_before <= freed.at).hash(self);
                    }
                }
            }
        }
    }

    fn clocks(&mut self, world: &World) {
        let (rack, runtime) = (&world.chains.runtime.rack, world.chains.setting().runtime);
        // A Qi that lags by more can let no object go that has yet to be freed.
        let telling_lag = (runtime.skew_ticks.ceil() as i64 - i64::from(runtime.margin_ticks)).max(1);
        for (domain, timer) in rack.quiescence.domains.iter().zip(&world.timers) {
            let lag = (timer.counter - domain.quiesced).min(telling_lag);
            (timer.counter - world.timers[0].counter, lag).hash(self);
        }
    }
}

/// Socket 0 owns the list, and may be asked to run the others' operations.
fn has_work_left(world: &World, socket: usize) -> bool {
    let serves = socket == 0 && world.chains.runtime.rules().goes_to_owner(true);
    world.calls().any(|call| serves || world.socket_of(call.thread) == socket)
}
