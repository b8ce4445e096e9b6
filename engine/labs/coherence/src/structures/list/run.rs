//! The list under way, in the order that the scenario or the seed gives.

use super::evictions::evictions;
use super::moves::Move;
use super::narration::{faults, hindrance, narrate};
use super::world::World;
use super::{List, board};
use crate::rack::Rack;
use crate::setting::Setting;
use crate::structures::fault::Firsts;
use crate::structures::runtime_view;
use crate::views::{Board, CoherenceResult, RuntimeView, StepView};
use crate::work::{Ending, Findings, Work};
use numalab_base::Random;
use numalab_lab::RunEvent;
use std::rc::Rc;

/// Of a seeded order's moves.
pub const TICK_SHARE: f64 = 0.125;
const EVICTION_SHARE: f64 = 0.125;
/// A seeded run stops once all its threads have waited for so many periods.
pub const PATIENCE_PERIODS: i64 = 32;

#[derive(Clone)]
pub struct ListRun {
    list: Rc<List>,
    world: World,
    random: Random,
    /// Chosen, and not yet due.
    next: Option<Move>,
    taken: usize,
    reached_ns: f64,
    /// Socket 0's logical time, since which no thread could run.
    stuck_since: Option<i64>,
    steps: Vec<Rc<StepView>>,
    firsts: Firsts,
    ending: Option<Ending>,
}

impl ListRun {
    pub fn new(list: Rc<List>, setting: Setting) -> Self {
        Self {
            world: World::new(list.program.clone(), setting),
            random: Random::new(list.seed, "order of steps"),
            list,
            next: None,
            taken: 0,
            reached_ns: 0.0,
            stuck_since: None,
            steps: Vec::new(),
            firsts: Firsts::default(),
            ending: None,
        }
    }

    fn choose(&mut self) -> Option<Move> {
        if let Some(script) = &self.list.script {
            return script.get(self.taken).copied();
        }
        let (world, random) = (&self.world, &mut self.random);
        let runnable: Vec<usize> = world.runnable().map(|call| call.thread).collect();
        if runnable.is_empty() {
            let now = world.timers[0].counter;
            let is_patient = now - *self.stuck_since.get_or_insert(now) < PATIENCE_PERIODS;
            return (is_patient && world.calls().next().is_some()).then_some(Move::Tick);
        }
        self.stuck_since = None;
        // To jump ahead while a quiescence waits would stall its socket.
        if random.chance(TICK_SHARE) && world.timers.iter().all(|timer| timer.deferred_ns.is_none()) {
            return Some(Move::Tick);
        }
        let evicts = self.list.evictions && random.chance(EVICTION_SHARE);
        let choices = if evicts { evictions(world) } else { Vec::new() };
        let eviction = choices.get(random.below(choices.len())).copied();
        eviction.or(Some(Move::Step(runnable[random.below(runnable.len())] as u8)))
    }

    fn take(&mut self, next: Move, beat: u64, events: &mut Vec<RunEvent>) {
        let is_followed = self.list.is_followed();
        let before = is_followed.then(|| self.world.clone());
        self.world.arrive(beat);
        let arrived = is_followed.then(|| self.world.clone());
        self.world.act(next);
        self.taken += 1;
        let (world, runtime) = (&self.world, &self.world.chains.runtime);
        self.firsts.note(runtime, world.now_ns(), events);
        if let Some((before, arrived)) = before.zip(arrived) {
            self.steps.push(Rc::new(StepView {
                time_s: world.now_ns() / 1e9,
                token: next.token(&world.program, &runtime.heap),
                actor: next.actor(&world.program).into(),
                text: narrate(next, &before, &arrived, world),
                anomalies: faults(world).into_iter().map(|fault| fault.kind()).collect(),
            }));
        }
    }

    fn end(&mut self) {
        let world = &self.world;
        let stuck = world.calls().next().filter(|_| self.list.script.is_none());
        let failure = stuck.and_then(|call| {
            let label = world.program.threads[call.thread].label;
            Some(format!("{label} gives up after {PATIENCE_PERIODS} periods. {}", hindrance(world, &call)?))
        });
        self.ending = Some(Ending { time_ns: world.now_ns().max(world.program.step_ns), failure });
    }

    fn operations_done(&self) -> usize {
        self.world.threads.iter().map(|thread| thread.done).sum()
    }
}

impl Work for ListRun {
    fn rack(&self) -> &Rack {
        &self.world.chains.runtime.rack
    }

    fn rack_mut(&mut self) -> &mut Rack {
        &mut self.world.chains.runtime.rack
    }

    fn advance(&mut self, until_ns: f64, events: &mut Vec<RunEvent>) {
        self.world.cover_setting();
        let step_ns = self.world.program.step_ns;
        // A change of period cannot move a timer into the past.
        let earliest = (self.reached_ns / step_ns - 1e-6).ceil() as u64;
        self.reached_ns = until_ns;
        while self.ending.is_none() {
            let Some(next) = self.next.take().or_else(|| self.choose()) else { return self.end() };
            let beat = self.world.beat_of(next).max(earliest);
            if beat as f64 * step_ns >= until_ns {
                self.next = Some(next);
                return;
            }
            self.take(next, beat, events);
        }
    }

    fn ending(&self) -> Option<Ending> {
        self.ending.clone()
    }

    fn progress(&self) -> f64 {
        match &self.list.script {
            Some(script) if script.is_empty() => 1.0,
            Some(script) => self.taken as f64 / script.len() as f64,
            None => self.operations_done() as f64 / self.world.program.operation_count() as f64,
        }
    }

    fn findings(&self) -> Findings {
        Findings {
            staleness_bound_ns: self.world.bound.promised_ns(self.world.chains.setting()),
            operations: self.operations_done() as f64,
            untimed: true,
            ..self.world.chains.findings()
        }
    }

    fn size_bytes(&self) -> usize {
        size_of::<Self>() + self.world.chains.size_bytes() + size_of_val(&self.steps[..])
    }

    fn describe(&self, result: &mut CoherenceResult) {
        result.steps = self.steps.iter().map(|step| StepView::clone(step)).collect();
        result.anomalies = self.firsts.anomalies.clone();
    }

    fn board(&self) -> Option<Board> {
        Some(board::board(&self.world, self.taken))
    }

    fn describe_runtime(&self, runtime: &mut RuntimeView) {
        runtime_view::describe(&self.world.chains, runtime);
        // A timer rings with the step that follows it.
        runtime
            .clocks
            .iter_mut()
            .zip(&self.world.timers)
            .for_each(|(clock, timer)| clock.now = timer.counter as f64);
    }
}
