//! Tries every order of steps, shortest first.

use super::evictions::evictions;
use super::fingerprint::Fingerprinter;
use super::moves::Move;
use super::world::World;
use crate::memory::Line;
use crate::views::{AnomalyKind, Counterexample, Search};
use numalab_base::{Progress, prose};
use std::collections::{HashSet, VecDeque};

const MOST_STATES: usize = 400_000;
/// Of the worlds that wait their turn. Those beyond are built again from their steps.
const KEPT_BYTES: usize = 48 << 20;
/// Steps of a world in one call, counting those that build one again.
const SLICE_STEPS: usize = 500;

pub struct Explorer {
    start: World,
    evicts: bool,
    fingerprinter: Fingerprinter,
    seen: HashSet<u128>,
    /// By state, in the order found: the state before, and the move from there. The start has none.
    trail: Vec<Option<(u32, Move)>>,
    /// The states from `expanded` on.
    frontier: VecDeque<Option<Box<World>>>,
    expanded: usize,
    /// How many more worlds the frontier may keep.
    room: usize,
    failures: Vec<Counterexample>,
    /// Whether the time that steps take has made a timer ring by itself.
    was_hurried: bool,
}

impl Explorer {
    pub fn new(start: World, evicts: bool) -> Self {
        let mut fingerprinter = Fingerprinter::default();
        let (rack, threads) = (&start.chains.runtime.rack, start.threads.len());
        // As if the cache of every thread were full.
        let world_bytes =
            (1 + threads) * rack.memory.lines() * size_of::<Line>() + 600 * (4 + start.timers.len());
        Self {
            seen: HashSet::from([fingerprinter.of(&start)]),
            room: KEPT_BYTES / world_bytes,
            start,
            evicts,
            fingerprinter,
            trail: vec![None],
            frontier: VecDeque::from([None]),
            expanded: 0,
            failures: Vec::new(),
            was_hurried: false,
        }
    }

    pub fn advance(&mut self) -> Progress<Search> {
        let mut steps = 0;
        while steps < SLICE_STEPS {
            if self.frontier.is_empty() || self.trail.len() >= MOST_STATES {
                return Progress::Done(self.conclude());
            }
            let world = match self.frontier.pop_front().flatten() {
                Some(world) => {
                    self.room += 1;
                    *world
                }
                None => {
                    let (mut world, path) = (self.start.clone(), self.path_to(self.expanded));
                    steps += path.len() / 8;
                    path.into_iter().for_each(|next| _ = world.step(next));
                    world
                }
            };
            steps += 1 + self.expand(&world);
            self.expanded += 1;
        }
        Progress::Working(self.trail.len().min(MOST_STATES) as f64 / MOST_STATES as f64)
    }

    /// Says how many moves it tried.
    fn expand(&mut self, world: &World) -> usize {
        let mut moves: Vec<Move> = world.runnable().map(|call| Move::Step(call.thread as u8)).collect();
        let has_timers = world.chains.runtime.rules().is_bi();
        if world.calls().next().is_some() {
            moves.extend(has_timers.then_some(Move::Tick));
            moves.extend(if self.evicts { evictions(world) } else { Vec::new() });
        }
        for &next in &moves {
            let mut after = world.clone();
            self.was_hurried |= after.step(next) && has_timers && next != Move::Tick;
            self.note_failures(&after, next);
            if self.seen.insert(self.fingerprinter.of(&after)) {
                self.trail.push(Some((self.expanded as u32, next)));
                self.frontier.push_back((self.room > 0).then(|| Box::new(after)));
                self.room = self.room.saturating_sub(1);
            }
        }
        moves.len()
    }

    fn note_failures(&mut self, after: &World, last: Move) {
        let runtime = &after.chains.runtime;
        for fault in &runtime.monitor.faults {
            let kind = fault.kind();
            if kind != AnomalyKind::StaleRead && self.failures.iter().all(|known| known.kind != kind) {
                let path = self.path_to(self.expanded).into_iter().chain([last]);
                let tokens: Vec<String> =
                    path.map(|next| next.token(&after.program, &runtime.heap)).collect();
                let (text, steps) = (fault.in_words(&runtime.heap), tokens.join(" "));
                self.failures.push(Counterexample { kind, text, steps, length: tokens.len() as u32 });
            }
        }
    }

    fn path_to(&self, state: usize) -> Vec<Move> {
        let back = std::iter::successors(self.trail[state], |&(before, _)| self.trail[before as usize]);
        let mut path: Vec<Move> = back.map(|(_, next)| next).collect();
        path.reverse();
        path
    }

    fn conclude(&self) -> Search {
        let (exhausted, mut parts) = (self.frontier.is_empty(), vec!["the threads' steps".to_owned()]);
        parts.extend(self.start.chains.runtime.rules().is_bi().then(|| "the timers".into()));
        parts.extend(self.evicts.then(|| "evictions".into()));
        let limit = prose::whole(MOST_STATES as f64);
        let mut method =
            format!("Every order of {}, shortest first, up to {limit} states.", prose::and(&parts));
        if self.was_hurried {
            method += " It leaves out orders with more steps in one period than there is time for.";
        }
        Search {
            method,
            states: self.trail.len() as u32,
            exhausted,
            depth: self.path_to(self.expanded.min(self.trail.len() - 1)).len() as u32,
            failures: self.failures.clone(),
        }
    }
}
