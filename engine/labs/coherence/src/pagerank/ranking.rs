//! PageRank under way. All sockets work up to the next timer of any, so a quiescence finds on the queues what
//! was written before it.

use super::barrier::Unseen;
use super::mail::Mail;
use super::phases::{Cursor, Phase, Worker};
use super::window::Window;
use super::{Pagerank, estimate, verdict};
use crate::rack::Rack;
use crate::schemes::Sharing;
use crate::setting::Setting;
use crate::views::{CoherenceResult, IterationView};
use crate::work::{Ending, Findings, Work};
use numalab_lab::RunEvent;
use std::rc::Rc;

#[derive(Clone)]
pub struct Ranking {
    pub(super) job: Rc<Pagerank>,
    pub(super) rack: Rack,
    pub(super) mail: Option<Mail>,
    pub(super) phase: Phase,
    /// These three go by socket.
    pub(super) cursors: Vec<Cursor>,
    pub(super) unseen: Vec<Unseen>,
    /// A socket works for as long as its last quiescence took before it starts another.
    rested_ns: Vec<f64>,
    pub(super) window: Window,
    pub(super) even_rank: f64,
    /// Both of the last apply phase.
    pub(super) change: f64,
    pub(super) error: f64,
    pub(super) iterations: Vec<IterationView>,
    /// Up to the last iteration's end.
    pub(super) stale_reads: u64,
    /// Up to the last barrier.
    pub(super) edges_gathered: f64,
    pub(super) progress: f64,
    pub(super) ending: Option<Ending>,
    /// All that begins before this has been done.
    reached_ns: f64,
    /// The greatest of the settings so far.
    bound_ns: Option<f64>,
}

impl Ranking {
    pub(super) fn new(job: Rc<Pagerank>, setting: Setting) -> Self {
        let (cut, rank) = (&job.cut, 1.0 / job.exact.len() as f64);
        let mail = (setting.scheme.sharing == Sharing::Messages).then(|| Mail::new(cut));
        let share =
            |master: u32| (rank / f64::from(cut.masters[master as usize].out_degree.max(1))).to_bits();
        let mut rack = Rack::new(cut.lines(), setting);
        for (socket, part) in cut.parts.iter().enumerate() {
            rack.memory.sockets[socket].pace = 1.0 / f64::from(setting.cores);
            for master in part.masters.clone() {
                rack.memory.preset(cut.rank_address(master), rank.to_bits());
                rack.memory.preset(cut.share_address(master), share(master));
            }
            for source in part.sources.clone() {
                let master = cut.source_masters[source as usize];
                let held = if mail.is_some() { share(master) } else { cut.share_address(master).into() };
                rack.memory.preset(cut.source_address(source), held);
            }
        }
        Self {
            rack,
            mail,
            phase: Phase::Gather,
            cursors: cut.parts.iter().map(|part| Cursor::new(part, Phase::Gather, false)).collect(),
            unseen: vec![Unseen::default(); setting.sockets],
            rested_ns: vec![0.0; setting.sockets],
            window: Window::new(),
            even_rank: 0.0,
            change: 0.0,
            error: job.exact.iter().map(|exact| (exact - rank).abs()).sum(),
            iterations: Vec::new(),
            stale_reads: 0,
            edges_gathered: 0.0,
            progress: 0.0,
            ending: None,
            reached_ns: 0.0,
            bound_ns: estimate::staleness_bound_ns(cut, &setting, job.spec.slack),
            job,
        }
    }

    pub(super) fn operations(&self) -> f64 {
        self.edges_gathered + self.cursors.iter().map(|cursor| f64::from(cursor.edges_gathered)).sum::<f64>()
    }

    fn next_timer(&self) -> (usize, f64) {
        let due_ns = |socket| self.rack.due_ns(socket).max(self.rested_ns[socket]).max(self.reached_ns);
        let timers = (0..self.cursors.len()).map(|socket| (socket, due_ns(socket)));
        timers.fold((0, f64::INFINITY), |first, timer| if timer.1 < first.1 { timer } else { first })
    }

    /// When the barrier opens, if all have got to it.
    fn work_until(&mut self, until_ns: f64) -> Option<f64> {
        for (socket, cursor) in self.cursors.iter_mut().enumerate() {
            if cursor.finished_ns.is_none() {
                let (job, rack, mail) = (&*self.job, &mut self.rack, self.mail.as_mut());
                Worker { job, rack, mail, cursor, socket, even_rank: self.even_rank }
                    .work(self.phase, until_ns);
            }
        }
        let last_ns =
            self.cursors.iter().try_fold(0.0, |last, cursor| Some(cursor.finished_ns?.max(last)))?;
        Some(last_ns + estimate::barrier_ns(self.rack.setting()))
    }
}

impl Work for Ranking {
    fn rack(&self) -> &Rack {
        &self.rack
    }

    fn rack_mut(&mut self) -> &mut Rack {
        &mut self.rack
    }

    fn advance(&mut self, until_ns: f64, events: &mut Vec<RunEvent>) {
        let bound_ns = estimate::staleness_bound_ns(&self.job.cut, self.rack.setting(), self.job.spec.slack);
        self.bound_ns = self.bound_ns.zip(bound_ns).map(|(before, now)| before.max(now));
        while self.ending.is_none() {
            let (socket, due_ns) = self.next_timer();
            let horizon_ns = due_ns.min(until_ns);
            if let Some(opens_ns) = self.work_until(horizon_ns).filter(|&opens_ns| opens_ns <= horizon_ns) {
                self.pass_barrier(opens_ns.max(self.reached_ns), events);
                continue;
            }
            self.reached_ns = horizon_ns;
            if due_ns >= until_ns {
                return;
            }
            self.rack.memory.wait_until(socket, due_ns);
            let took_ns = self.rack.quiesce_by_timer(socket, |_| {});
            self.rested_ns[socket] = self.rack.memory.sockets[socket].now_ns + took_ns;
        }
    }

    fn ending(&self) -> Option<Ending> {
        self.ending.clone()
    }

    fn progress(&self) -> f64 {
        if self.ending.is_some() { 1.0 } else { self.progress }
    }

    fn findings(&self) -> Findings {
        Findings {
            staleness_bound_ns: self.bound_ns,
            operations: self.operations(),
            iterations: Some(self.iterations.len() as f64),
            rank_error: Some(self.error),
            ..Findings::default()
        }
    }

    fn size_bytes(&self) -> usize {
        size_of_val(&self.iterations[..]) + self.mail.as_ref().map_or(0, Mail::size_bytes)
    }

    fn describe(&self, result: &mut CoherenceResult) {
        let replicas = self.job.cut.parts.iter().map(|part| f64::from(part.replicas)).sum::<f64>();
        result.replication_factor = Some(replicas / self.job.exact.len() as f64);
        result.top_vertices = verdict::top_vertices(&self.job, &self.rack.memory);
        result.iterations = self.iterations.clone();
    }

    fn phase(&self) -> Option<String> {
        let name = match self.phase {
            Phase::Gather => "reading the neighbours' ranks",
            Phase::Combine => "adding up each vertex's sums",
            Phase::Apply => "computing the new ranks",
            Phase::Scatter => "sharing the new ranks",
        };
        self.ending.is_none().then(|| format!("Iteration {}: {name}", self.iterations.len() + 1))
    }
}
