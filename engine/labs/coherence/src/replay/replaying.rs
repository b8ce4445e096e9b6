//! A trace under way. Each access starts at its recorded time, whatever those before it cost.

use super::Replay;
use crate::memory::{Flush, LINE_WORDS};
use crate::rack::Rack;
use crate::schemes::{Quiescing, Sharing};
use crate::setting::Setting;
use crate::spec::Writers;
use crate::views::CoherenceResult;
use crate::work::{Ending, Findings, Job, Work};
use numalab_lab::RunEvent;
use std::rc::Rc;

#[derive(Clone)]
pub struct Replaying {
    job: Rc<Replay>,
    rack: Rack,
    replayed: usize,
    reached_ns: f64,
    lost_updates: u64,
    longest_period_ns: f64,
    /// A safeguard that the bound rests on has been off.
    bound_is_void: bool,
}

fn is_partitioned(setting: &Setting) -> bool {
    setting.runtime.writers == Writers::Partitioned && setting.safeguards.exclude_writers
}

/// A writer with a stale line writes it back, and no quiescence makes memory itself right again.
fn keeps_bound(setting: &Setting) -> bool {
    setting.safeguards.flush_stale && (is_partitioned(setting) || setting.safeguards.writers_invalidate)
}

impl Replaying {
    pub(super) fn new(job: Rc<Replay>, setting: Setting) -> Self {
        let rack = Rack::new(job.survey.owners.len(), setting);
        Self {
            job,
            rack,
            replayed: 0,
            reached_ns: 0.0,
            lost_updates: 0,
            longest_period_ns: setting.period_ns(),
            bound_is_void: !keeps_bound(&setting),
        }
    }

    fn set_clock(&mut self, socket: usize, time_ns: f64) {
        self.rack.memory.sockets[socket].now_ns = time_ns;
    }

    /// Fires the timers that are due by `time_ns`, and gives the time of the next.
    fn fire_timers(&mut self, time_ns: f64) -> f64 {
        let setting = *self.rack.setting();
        for socket in 0..setting.sockets {
            if self.rack.due_ns(socket) > time_ns {
                continue;
            }
            // A socket that has just resumed owes one quiescence, not one for each tick that it missed.
            self.set_clock(socket, self.rack.due_ns(socket).max(self.reached_ns));
            self.rack.quiesce_by_timer(socket, |_| {});
            let last = self.rack.quiescence.logical_time(&setting, socket, time_ns);
            let idle_ticks = last - self.rack.quiescence.domains[socket].quiesced;
            if idle_ticks > 0 {
                self.quiesce_idly(socket, time_ns, idle_ticks as u64);
            }
        }
        (0..setting.sockets).map(|socket| self.rack.due_ns(socket)).fold(f64::INFINITY, f64::min)
    }

    /// With no access between them, quiescences are all alike, so one stands for the rest.
    fn quiesce_idly(&mut self, socket: usize, time_ns: f64, ticks: u64) {
        let flushes_before = self.rack.memory.sockets[socket].counts.flushes;
        let flushing_before_ns = self.rack.memory.sockets[socket].counts.flushing_ns;
        self.set_clock(socket, time_ns);
        self.rack.quiesce_by_timer(socket, |_| {});
        let counts = &mut self.rack.memory.sockets[socket].counts;
        counts.flushes += (ticks - 1) * (counts.flushes - flushes_before);
        counts.flushing_ns += (ticks - 1) as f64 * (counts.flushing_ns - flushing_before_ns);
        self.rack.quiescence.domains[socket].quiescences += ticks - 1;
    }

    fn access(&mut self, time_ns: f64) {
        let (survey, index, setting) = (&self.job.survey, self.replayed, self.rack.setting());
        let (line, is_store) = (survey.references[index] >> 1, survey.references[index] & 1 == 1);
        let address = line * LINE_WORDS + (self.job.trace.samples[index].address / 8) as u32 % LINE_WORDS;
        let (issuer, owner) = (usize::from(survey.sockets[index]), usize::from(survey.owners[line as usize]));
        let (quiescing, safeguards) = (setting.scheme.quiescing, setting.safeguards);
        let guards_store = is_store && quiescing != Quiescing::Never;
        let is_partitioned = is_partitioned(setting);
        let asks_owner = setting.scheme.sharing == Sharing::Messages || guards_store && is_partitioned;
        // A store changes one word of a line, so the rest must be fresh.
        let invalidates_first = setting.scheme.sharing == Sharing::Flushed
            || guards_store && !is_partitioned && safeguards.writers_invalidate;
        let socket = if asks_owner { owner } else { issuer };
        let asks_to_quiesce = quiescing == Quiescing::OnDemand && !setting.is_stalled(socket);
        if socket != issuer {
            self.rack.memory.count_messages(issuer, owner, 1);
            self.rack.memory.count_messages(owner, issuer, 1);
        }
        self.set_clock(socket, time_ns);
        if is_store {
            if invalidates_first {
                self.rack.memory.flush(socket, line, Flush::Clflush);
            }
            self.store(socket, address, time_ns);
        } else {
            if asks_to_quiesce && self.rack.memory.copy_seen(socket, address).is_stale() {
                self.rack.quiesce(socket, |_| {});
            }
            self.at_once(socket, time_ns, |rack| _ = rack.read(socket, address));
        }
    }

    /// The whole line is written back, so a word that is stale in it undoes another socket's store.
    fn store(&mut self, socket: usize, address: u32, time_ns: f64) {
        let (line, value) = (address / LINE_WORDS, self.replayed as u64 + 1);
        if self.rack.setting().scheme.sharing == Sharing::Cached {
            self.lost_updates += u64::from(self.rack.memory.words_behind_memory(socket, address));
        }
        self.at_once(socket, time_ns, |rack| rack.write(socket, address, value));
        self.rack.write_back(socket, line);
        self.rack.record(socket, line);
    }

    /// Ages go by the trace's times alone, so the access must not move the clock before the monitor reads it.
    fn at_once(&mut self, socket: usize, time_ns: f64, access: impl FnOnce(&mut Rack)) {
        let can_go_stale = self.rack.setting().scheme.sharing == Sharing::Cached;
        self.set_clock(socket, time_ns);
        self.rack.memory.sockets[socket].pace = if can_go_stale { 0.0 } else { 1.0 };
        access(&mut self.rack);
        self.rack.memory.sockets[socket].pace = 1.0;
    }
}

impl Work for Replaying {
    fn rack(&self) -> &Rack {
        &self.rack
    }

    fn rack_mut(&mut self) -> &mut Rack {
        &mut self.rack
    }

    fn advance(&mut self, until_ns: f64, _: &mut Vec<RunEvent>) {
        self.longest_period_ns = self.longest_period_ns.max(self.rack.setting().period_ns());
        self.bound_is_void |= !keeps_bound(self.rack.setting());
        let (job, mut timer_ns) = (self.job.clone(), 0.0);
        let times = job.trace.samples[self.replayed..].iter().map(|sample| sample.time_ns as f64);
        let is_last = until_ns >= job.duration_ns();
        for time_ns in times.take_while(|&time_ns| is_last || time_ns < until_ns) {
            if timer_ns <= time_ns {
                timer_ns = self.fire_timers(time_ns);
            }
            self.access(time_ns);
            self.replayed += 1;
        }
        let reached_ns = until_ns.min(job.duration_ns());
        self.fire_timers(reached_ns);
        self.reached_ns = reached_ns;
    }

    fn ending(&self) -> Option<Ending> {
        (self.reached_ns == self.job.duration_ns())
            .then_some(Ending { time_ns: self.reached_ns, failure: None })
    }

    fn progress(&self) -> f64 {
        self.replayed as f64 / self.job.trace.samples.len() as f64
    }

    fn findings(&self) -> Findings {
        let scheme = self.rack.setting().scheme;
        Findings {
            staleness_bound_ns: match (scheme.sharing, scheme.quiescing) {
                (_, Quiescing::Periodic | Quiescing::OnDemand) if self.bound_is_void => None,
                (_, Quiescing::Periodic) => Some(self.longest_period_ns),
                (Sharing::Cached, Quiescing::Never) => None,
                _ => Some(0.0),
            },
            lost_updates: Some(self.lost_updates as f64),
            operations: self.replayed as f64,
            paced_by_trace: true,
            writes_unknown: self.job.writes_unknown(),
            ..Findings::default()
        }
    }

    fn size_bytes(&self) -> usize {
        size_of::<Self>()
    }

    fn describe(&self, result: &mut CoherenceResult) {
        result.lower_bounds = self.job.trace.is_sampled();
    }
}
