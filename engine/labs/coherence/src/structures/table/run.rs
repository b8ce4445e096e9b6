//! The table under way. The socket whose clock is furthest behind runs its next line, so sections overlap.

use super::demand::Demand;
use super::hoard::{Hoard, exhaustion};
use super::worker::{Message, Worker};
use super::{Table, board};
use crate::rack::Rack;
use crate::setting::Setting;
use crate::structures::bound::Bound;
use crate::structures::call::{Call, Obstacle};
use crate::structures::chains::Chains;
use crate::structures::fault::Firsts;
use crate::structures::runtime_view;
use crate::views::{Board, CoherenceResult, RuntimeView};
use crate::work::{Ending, Findings, Work};
use numalab_lab::RunEvent;
use std::rc::Rc;

#[derive(Clone)]
pub struct TableRun {
    table: Rc<Table>,
    chains: Chains,
    demand: Demand,
    workers: Vec<Worker>,
    done: u32,
    reached_ns: f64,
    bound: Bound,
    firsts: Firsts,
    hoard: Hoard,
    ending: Option<Ending>,
}

impl TableRun {
    pub fn new(table: Rc<Table>, setting: Setting) -> Self {
        let mut run = Self {
            chains: Chains::new(table.layout, 1..=table.spec.keys, setting),
            demand: Demand::new(&table),
            workers: vec![Worker::default(); setting.sockets],
            table,
            done: 0,
            reached_ns: 0.0,
            bound: Bound::default(),
            firsts: Firsts::default(),
            hoard: Hoard::default(),
            ending: None,
        };
        run.cover_setting();
        run
    }

    fn cover_setting(&mut self) {
        let (setting, table) = (self.chains.setting(), &self.table);
        self.bound.cover(
            setting,
            table.longest_flush_ns(&setting.costs) + table.longest_section_ns(&setting.costs),
        );
        self.chains.runtime.monitor.bound_ns = self.bound.nominal_ns(setting);
    }

    fn earliest(&self) -> Option<(usize, f64)> {
        let ready = |(socket, worker): (usize, &Worker)| {
            Some((socket, worker.ready_ns(self.chains.runtime.now_ns(socket), self.demand.left > 0)?))
        };
        self.workers
            .iter()
            .enumerate()
            .filter_map(ready)
            .reduce(|best, next| if next.1 < best.1 { next } else { best })
    }

    /// Says whether the socket quiesced. It does so only outside a section.
    fn serve_timer(&mut self, socket: usize, now_ns: f64) -> bool {
        let worker = &mut self.workers[socket];
        let is_due = !worker.has_just_quiesced && self.chains.runtime.rack.due_ns(socket) <= now_ns;
        worker.has_just_quiesced = is_due && self.chains.quiesce(socket);
        worker.has_just_quiesced
    }

    /// Answers a message, or else takes up an operation of its own.
    fn find_work(&mut self, socket: usize, now_ns: f64) {
        let (worker, memory) = (&mut self.workers[socket], &mut self.chains.runtime.rack.memory);
        if let Some(&(sent_ns, message)) = worker.inbox.front()
            && sent_ns <= now_ns
        {
            worker.inbox.pop_front();
            memory.spend(socket, memory.costs.message_ns + memory.costs.record_ns);
            match message {
                Message::Request { operation, from } => worker.begin(operation, socket, from),
                Message::Reply => {
                    worker.awaits_reply = false;
                    if self.chains.runtime.rules().is_on_demand() {
                        self.chains.quiesce(socket);
                    }
                }
            }
        } else if let Some(operation) = self.demand.next(&self.table) {
            memory.spend(socket, self.table.spec.work_ns);
            match self.chains.place_of(operation, socket) {
                place if place == socket => worker.begin(operation, socket, socket),
                owner => {
                    worker.awaits_reply = true;
                    self.send(socket, owner, Message::Request { operation, from: socket });
                }
            }
        }
    }

    fn send(&mut self, from: usize, to: usize, message: Message) {
        let memory = &mut self.chains.runtime.rack.memory;
        memory.spend(from, memory.costs.message_ns + memory.costs.record_ns);
        memory.count_messages(from, to, 1);
        self.workers[to].inbox.push_back((memory.sockets[from].now_ns, message));
    }

    fn run_line(&mut self, mut call: Call, client: usize, now_ns: f64, events: &mut Vec<RunEvent>) {
        let socket = call.socket;
        match call.obstacle(&self.chains) {
            Some(Obstacle::Turn(holder)) => {
                let memory = &mut self.chains.runtime.rack.memory;
                memory.wait_until(socket, memory.sockets[holder].now_ns + memory.costs.miss_ns);
                return;
            }
            Some(Obstacle::FullHeap | Obstacle::HeldBack) => {
                self.ending = Some(Ending { time_ns: now_ns, failure: Some(exhaustion(&self.chains)) });
                return;
            }
            None => call.step(&mut self.chains),
        }
        self.firsts.note(&self.chains.runtime, now_ns, events);
        self.chains.runtime.monitor.faults.clear();
        self.workers[socket].under_way = call.line.map(|_| (call, client));
        if call.line.is_none() {
            self.done += 1;
            self.hoard.watch(&self.chains, now_ns, events);
            if client != socket {
                self.send(socket, client, Message::Reply);
            }
        }
    }
}

impl Work for TableRun {
    fn rack(&self) -> &Rack {
        &self.chains.runtime.rack
    }

    fn rack_mut(&mut self) -> &mut Rack {
        &mut self.chains.runtime.rack
    }

    fn advance(&mut self, until_ns: f64, events: &mut Vec<RunEvent>) {
        self.cover_setting();
        self.reached_ns = until_ns;
        while self.ending.is_none() {
            let Some((socket, now_ns)) = self.earliest() else {
                let time_ns =
                    self.rack().memory.sockets.iter().map(|socket| socket.now_ns).fold(0.0, f64::max);
                self.ending = (time_ns <= until_ns).then_some(Ending { time_ns, failure: None });
                return;
            };
            if now_ns >= until_ns {
                return;
            }
            self.chains.runtime.rack.memory.wait_until(socket, now_ns);
            if self.serve_timer(socket, now_ns) {
                continue;
            }
            match self.workers[socket].under_way {
                Some((call, client)) => self.run_line(call, client, now_ns, events),
                None => self.find_work(socket, now_ns),
            }
        }
    }

    fn ending(&self) -> Option<Ending> {
        self.ending.clone()
    }

    fn progress(&self) -> f64 {
        f64::from(self.done) / f64::from(self.table.spec.operations)
    }

    fn findings(&self) -> Findings {
        Findings {
            staleness_bound_ns: self.bound.promised_ns(self.chains.setting()),
            operations: self.done.into(),
            ..self.chains.findings()
        }
    }

    fn size_bytes(&self) -> usize {
        size_of::<Self>() + self.chains.size_bytes() + self.table.spec.keys as usize
    }

    fn describe(&self, result: &mut CoherenceResult) {
        result.anomalies = self.firsts.anomalies.clone();
    }

    fn board(&self) -> Option<Board> {
        Some(board::board(
            &self.chains,
            self.ending.as_ref().map_or(self.reached_ns, |ending| ending.time_ns),
        ))
    }

    fn describe_runtime(&self, runtime: &mut RuntimeView) {
        runtime_view::describe(&self.chains, runtime);
    }
}
