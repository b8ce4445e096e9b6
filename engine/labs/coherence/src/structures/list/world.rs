//! The list, its threads and its timers. A run and a search move it by the same steps.
//!
//! It goes in slow motion: each move takes one beat of `step_us`, and what the memory does takes no time.

use super::moves::Move;
use super::program::Program;
use crate::setting::Setting;
use crate::structures::bound::Bound;
use crate::structures::call::Call;
use crate::structures::chains::Chains;

use std::rc::Rc;

#[derive(Clone)]
pub struct World {
    pub program: Rc<Program>,
    pub chains: Chains,
    pub threads: Vec<Thread>,
    pub timers: Vec<Timer>,
    pub bound: Bound,
    beat: u64,
}

#[derive(Clone, Copy, Default, Hash)]
pub struct Thread {
    /// Operations.
    pub done: usize,
    pub under_way: Option<Call>,
}

#[derive(Clone, Copy)]
pub struct Timer {
    /// The socket's logical time.
    pub counter: i64,
    /// Since when a quiescence has waited for a section to end.
    pub deferred_ns: Option<f64>,
}

impl World {
    pub fn new(program: Rc<Program>, setting: Setting) -> Self {
        let mut chains = Chains::new(program.layout, program.keys.iter().copied(), setting);
        let rack = &mut chains.runtime.rack;
        rack.memory.sockets.iter_mut().for_each(|socket| socket.pace = 0.0);
        let timer = |socket| Timer {
            counter: rack.quiescence.logical_time(&setting, socket, 0.0),
            deferred_ns: None,
        };
        let timers = (0..setting.sockets).map(timer).collect();
        let threads = vec![Thread::default(); program.threads.len()];
        let mut world = Self { program, chains, threads, timers, bound: Bound::default(), beat: 0 };
        world.cover_setting();
        world
    }

    /// A flush takes a beat.
    pub fn cover_setting(&mut self) {
        self.bound.cover(self.chains.setting(), self.program.step_ns + self.program.longest_section_ns());
        self.chains.runtime.monitor.bound_ns = self.bound.nominal_ns(self.chains.setting());
    }

    pub fn now_ns(&self) -> f64 {
        self.beat as f64 * self.program.step_ns
    }

    pub fn socket_of(&self, thread: usize) -> usize {
        thread % self.timers.len()
    }

    /// The operation that is under way or next.
    pub fn call(&self, thread: usize) -> Option<Call> {
        self.threads[thread].under_way.or_else(|| {
            let operation = self.program.operation(thread, self.threads[thread].done)?;
            Some(Call::new(operation, thread, self.chains.place_of(operation, self.socket_of(thread))))
        })
    }

    pub fn calls(&self) -> impl Iterator<Item = Call> {
        (0..self.threads.len()).filter_map(|thread| self.call(thread))
    }

    pub fn runnable(&self) -> impl Iterator<Item = Call> {
        self.calls().filter(|call| call.obstacle(&self.chains).is_none())
    }

    /// Says whether a timer rang.
    pub fn step(&mut self, next: Move) -> bool {
        let rang = self.arrive(self.beat_of(next));
        self.act(next);
        rang
    }

    pub fn beat_of(&self, next: Move) -> u64 {
        if next != Move::Tick {
            return self.beat + 1;
        }
        let rack = &self.chains.runtime.rack;
        let ring = |(socket, timer): (usize, &Timer)| {
            rack.quiescence.time_of(rack.setting(), socket, timer.counter + 1)
        };
        let ring_ns = self.timers.iter().enumerate().map(ring).fold(f64::INFINITY, f64::min);
        ((ring_ns / self.program.step_ns - 1e-9).ceil() as u64).max(self.beat + 1)
    }

    /// The first half of a step: time passes. Says whether a timer rang.
    pub fn arrive(&mut self, beat: u64) -> bool {
        self.beat = beat;
        self.chains.runtime.monitor.faults.clear();
        let (now_ns, rack, mut rang) = (self.now_ns(), &mut self.chains.runtime.rack, false);
        for (socket, timer) in self.timers.iter_mut().enumerate() {
            rack.memory.wait_until(socket, now_ns);
            let counter = rack.quiescence.logical_time(rack.setting(), socket, now_ns);
            rang |= std::mem::replace(&mut timer.counter, counter) != counter;
        }
        self.serve_timers();
        rang
    }

    /// The second half. The monitor's faults are then those of this step.
    pub fn act(&mut self, next: Move) {
        match next {
            Move::GoOn(thread) if self.threads[thread as usize].under_way.is_none() => {}
            Move::Step(thread) | Move::GoOn(thread) => self.run_line(thread as usize),
            Move::Tick => {}
            Move::Evict { socket, line } => {
                let memory = &mut self.chains.runtime.rack.memory;
                if memory.state(socket.into(), line.into()).is_some() {
                    memory.evict(socket.into(), line.into());
                }
            }
        }
    }

    fn run_line(&mut self, thread: usize) {
        let Some(mut call) = self.call(thread).filter(|call| call.obstacle(&self.chains).is_none()) else {
            return;
        };
        call.step(&mut self.chains);
        let (own, state) = (self.socket_of(thread), &mut self.threads[thread]);
        let memory = &mut self.chains.runtime.rack.memory;
        if call.socket != own {
            memory.count_messages(own, call.socket, state.under_way.is_none().into());
            memory.count_messages(call.socket, own, call.line.is_none().into());
        }
        state.under_way = call.line.map(|_| call);
        state.done += usize::from(call.line.is_none());
        self.serve_timers();
    }

    /// On demand, only a socket with nothing to run asks for quiescence at its timer.
    fn serve_timers(&mut self) {
        let now_ns = self.now_ns();
        for socket in 0..self.timers.len() {
            let (rules, rack) = (self.chains.runtime.rules(), &self.chains.runtime.rack);
            let is_due = rules.is_bi()
                && !rack.setting().is_stalled(socket)
                && rack.quiescence.domains[socket].quiesced < self.timers[socket].counter
                && !(rules.is_on_demand() && self.runnable().any(|call| call.socket == socket));
            let is_deferred = is_due && !self.chains.quiesce(socket);
            let deferred_ns = &mut self.timers[socket].deferred_ns;
            *deferred_ns = is_deferred.then(|| deferred_ns.unwrap_or(now_ns));
            // A thread that is left inside its section stalls its socket.
            if deferred_ns.is_some_and(|since_ns| now_ns - since_ns > self.program.longest_section_ns()) {
                self.chains.runtime.rack.memory.monitor.excused |= 1 << socket;
            }
        }
    }
}
