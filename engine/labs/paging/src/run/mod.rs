//! One variant's run. Threads, the rebuild and the scenario's events act in the order of their times, so
//! the length of a step changes no result.

mod chores;
pub(crate) mod loss;

use crate::cores::{Cores, Turn};
use crate::frame::{Counts, Frame, ServerFrame};
use crate::journal::{FEW, Journal, TABLE_FRAMES, Watched};
use crate::pager::{Pager, Slice};
use crate::plan::{Period, Plan, slice_of};
use crate::rack::Rack;
use crate::rack::layout::{ServerSet, members};
use crate::rack::store::{Lost, Store};
use crate::replacement::{Cache, Choice};
use crate::run::loss::Loss;
use crate::work::{PAGE_BYTES, Program, Status, Stopped};
use numalab_base::{Random, prose};
use numalab_lab::{EventSource, RunEvent, Simulation};
use std::rc::Rc;

#[derive(Clone)]
pub struct Run {
    pub plan: Rc<Plan>,
    /// By thread.
    pub programs: Vec<Program>,
    pub slices: Vec<Slice>,
    pub cores: Cores,
    pub rack: Rack,
    pub counts: Counts,
    pub journal: Journal,
    pub loss: Option<Rc<Loss>>,
    /// Index of the plan's period in force.
    period: usize,
    steps: u64,
    /// All that starts before this time has been done.
    reached_us: f64,
    /// Those that an event has announced.
    suspected: ServerSet,
    phase: String,
    events: Vec<RunEvent>,
}

/// A thread's empty slice of `frames`.
pub fn cache(plan: &Plan, policy: &Choice, frames: usize, thread: usize) -> Cache {
    let (job, client) = (&plan.job, &plan.periods[0].client);
    // The first thread draws as `numalab page` does.
    let stream = if thread == 0 { "replacement".into() } else { format!("replacement {thread}") };
    let (frames, future) = (
        slice_of(frames, client.threads as usize, thread),
        policy.needs_future().then(|| job.future(thread)),
    );
    Cache::new(policy, frames, job.work.pages, client.seeing, Random::new(plan.seed, &stream), future)
}

impl Run {
    /// A run from the start to just past a time, which need not be the end of a step.
    pub fn through(plan: Rc<Plan>, time_s: f64) -> Self {
        let mut run = Self::new(plan);
        // Links round their times.
        run.run_until(1e6 * time_s * (1.0 + 1e-6) + 1e-9);
        run
    }

    /// The same run, writing down what happens to one page from now on.
    pub fn watching(&self, page: u32) -> Self {
        let mut run = self.clone();
        run.journal.watched = Some(Watched { page, ..Watched::default() });
        run
    }

    pub fn period(&self) -> &Period {
        &self.plan.periods[self.period]
    }

    /// The end of the latest step, or of the run.
    pub fn time_us(&self) -> f64 {
        self.end_us().unwrap_or(f64::INFINITY).min(self.reached_us)
    }

    pub fn frame(&self) -> Frame {
        let rack = &self.rack;
        let server = |server| ServerFrame {
            state: rack.state(server),
            stored_bytes: rack.store.stored_bytes(server) as f64,
            rebuilt_pct: rack.rebuilt_pct(server),
        };
        Frame {
            time_us: self.time_us(),
            counts: self.counts,
            repairs: rack.repairs,
            timeouts: rack.timeouts,
            pages_lost: self.loss.as_ref().map_or(0.0, |loss| loss.pages.len() as f64),
            local_bytes: self.slices.iter().map(|slice| slice.cache.occupied() as f64).sum::<f64>()
                * PAGE_BYTES as f64,
            servers: (0..rack.servers.len()).map(server).collect(),
            links: rack.network.carried.clone(),
            events: Vec::new(),
        }
    }

    fn end_us(&self) -> Option<f64> {
        self.loss
            .as_ref()
            .map(|loss| loss.time_us)
            .or_else(|| self.cores.is_done().then(|| self.cores.latest_us()))
    }

    fn run_until(&mut self, end_us: f64) {
        self.reached_us = end_us;
        while self.loss.is_none() {
            let (turn, chore) = (self.cores.next_turn(self.period().client.time_slice_us), self.next_chore());
            let chore_us = chore.map_or(f64::INFINITY, |(time_us, _)| time_us);
            let turn_us = turn.as_ref().map_or_else(|| self.cores.latest_us(), |turn| turn.clock_us);
            let time_us = chore_us.min(turn_us);
            let thread = turn.as_ref().map(|turn| turn.thread);
            let outcome = match (chore, turn) {
                _ if time_us >= end_us => return,
                (Some((_, chore)), _) if chore_us <= turn_us => self.do_chore(chore, time_us),
                (_, Some(turn)) => {
                    self.take_turn(Turn { until_us: turn.until_us.min(chore_us).min(end_us), ..turn })
                }
                (_, None) => return,
            };
            if let Err(time_us) = outcome {
                self.stop(Loss::of(self, time_us));
            } else if let Some(problem) = thread.and_then(|thread| self.slices[thread].cache.failure()) {
                self.loss = Some(Rc::new(Loss::of_policy(problem, time_us)));
            }
        }
    }

    /// An error is the time at which a page turned out to be lost.
    fn take_turn(&mut self, Turn { thread, clock_us, until_us }: Turn) -> Result<(), f64> {
        self.rack.network.forget_before(clock_us);
        let plan = self.plan.clone();
        let (program, mut pager) = self.pager(&plan, thread);
        let progress = loop {
            match program.step(&mut pager).map_err(|Stopped| *pager.clock_us)? {
                Status::Working if *pager.clock_us < until_us => {}
                progress => break progress,
            }
        };
        match progress {
            Status::Working => self.cores.share(thread, self.period().client.time_slice_us),
            Status::Done => self.cores.finish(thread),
            Status::Barrier => {
                pager.write_back_dirty().map_err(|Lost| *pager.clock_us)?;
                if self.cores.wait_at_barrier(thread) {
                    self.slices.iter_mut().for_each(|slice| slice.mark_stale(&self.rack.store));
                }
            }
        }
        Ok(())
    }

    fn pager<'a>(&'a mut self, plan: &'a Plan, thread: usize) -> (&'a mut Program, Pager<'a>) {
        let pager = Pager {
            thread,
            client: &plan.periods[self.period].client,
            clock_us: self.cores.clock_us(thread),
            slice: &mut self.slices[thread],
            rack: &mut self.rack,
            counts: &mut self.counts,
            journal: &mut self.journal,
        };
        (&mut self.programs[thread], pager)
    }

    fn stop(&mut self, loss: Loss) {
        let servers: Vec<u32> = members(loss.servers).map(|server| server as u32).collect();
        for &page in &loss.pages {
            self.journal.note(page, loss.time_us, || {
                ("Lost", format!("It cannot be rebuilt without {}.", prose::listed("server", &servers)))
            });
        }
        let title = format!("{} lost", prose::counted(loss.pages.len() as f64, "page"));
        self.event(loss.time_us, EventSource::Policy, title, loss.cause.clone());
        self.loss = Some(Rc::new(loss));
    }

    fn event(&mut self, time_us: f64, source: EventSource, title: String, reason: String) {
        self.events.push(RunEvent { time_s: time_us / 1e6, source, title, reason });
    }
}

impl Simulation for Run {
    type Plan = Plan;
    type Frame = Frame;

    fn new(plan: Rc<Plan>) -> Self {
        let (job, first) = (&plan.job, &plan.periods[0]);
        let (work, threads) = (&job.work, job.work.programs.len());
        let mut random = Random::new(plan.seed, "contents");
        let zeroed: Vec<_> = work.regions.iter().filter(|region| region.zeroed).collect();
        let store = Store::new(plan.layout, work.pages, job.page_length(), |page, contents| {
            if !zeroed.iter().any(|region| region.pages.contains(&page)) {
                random.fill(contents);
            }
        });
        let is_small = threads == 1
            && job.references() <= FEW as f64
            && plan.periods.iter().all(|period| period.frames.min(work.pages) <= TABLE_FRAMES);
        Self {
            programs: work.programs.clone(),
            slices: (0..threads)
                .map(|thread| Slice::new(cache(&plan, &first.policy, first.frames, thread)))
                .collect(),
            cores: Cores::new(first.client.cores as usize, threads),
            rack: Rack::new(first.rack.clone(), first.raid.clone(), store),
            counts: Counts::default(),
            journal: Journal { table: is_small.then(Vec::new), ..Journal::default() },
            loss: None,
            period: 0,
            steps: 0,
            reached_us: 0.0,
            suspected: 0,
            phase: work.programs[0].phase(),
            events: Vec::new(),
            plan,
        }
    }

    fn time_s(&self) -> f64 {
        self.time_us() / 1e6
    }

    fn progress(&self) -> f64 {
        self.counts.references / self.plan.job.references()
    }

    fn failure(&self) -> Option<String> {
        self.loss.as_ref().map(|loss| loss.message.clone())
    }

    fn steps(&self) -> u64 {
        self.steps
    }

    fn is_over(&self) -> bool {
        self.steps > 0 && self.end_us().is_some_and(|end_us| end_us <= self.reached_us)
    }

    fn step(&mut self) -> Frame {
        self.steps += 1;
        self.run_until(self.steps as f64 * self.plan.epoch_us);
        let phase = self.programs[0].phase();
        if phase != self.phase && self.end_us().is_none() && !self.cores.has_finished(0) {
            self.event(self.time_us(), EventSource::Workload, phase.clone(), String::new());
            self.phase = phase;
        }
        Frame { events: std::mem::take(&mut self.events), ..self.frame() }
    }

    fn size_bytes(&self) -> usize {
        self.rack.store.size_bytes() + self.slices.iter().map(Slice::size_bytes).sum::<usize>()
    }
}
