//! FIRM: classes of programs, batches of requests, long turns for reads and for writes, and striding of logs.
//!
//! Its abstract names these parts and gives no numbers. Every threshold here is an assumption, and a parameter.

use super::{Backlog, Entry, Scheduler, Standing};
use crate::channel::Channel;
use crate::channel::buffer::Part;
use crate::channel::timing::Constraint;
use crate::queued::Queued;
use crate::request::{Clock, Request};
use crate::spec::MOST_PROGRAMS;
use numalab_lab::{ParameterInfo, PolicyInfo};

const STRIDING: ParameterInfo = ParameterInfo::switch("striding", "Striding", "Puts each next row of a log in the next bank.");
const TURNING: ParameterInfo = ParameterInfo::number("turnaround_pct", "Time for turnarounds", [0.1, 2.0, 100.0], "%", "Turns last so long that the bus spends this share on turning around. Assumed.");
const INTERVAL: ParameterInfo = ParameterInfo::number("interval_clocks", "Classify every", [100.0, 10_000.0, 1e7], "clocks", "How often it sorts the programs into kinds. The default is assumed.");
const LIGHT: ParameterInfo = ParameterInfo::number("light_mpki", "Non-intensive below", [0.0, 1.0, 1000.0], "MPKI", "Requests per 1,000 instructions. Assumed.");
const HITS: ParameterInfo = ParameterInfo::number("streaming_hit_pct", "Streaming above", [0.0, 70.0, 100.0], "%", "A program counts as streaming only if more of its requests than this hit an open row. This changes its label, and not its turn. The default is assumed.");
const BANKS: ParameterInfo = ParameterInfo::number("streaming_banks", "Streaming below", [1.0, 4.0, 64.0], "banks", "Banks in use at once. This changes a program's label, and not its turn. Assumed.");
const BATCH: ParameterInfo = ParameterInfo::number("persistent_batch", "Persistent above", [0.0, 30.0, 512.0], "writes", "The mean batch of log writes. Assumed.");

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(["firm", "FIRM"], true, &[STRIDING, TURNING, INTERVAL, LIGHT, HITS, BANKS, BATCH], "Serves reads and writes in long turns of whole batches, and spreads logs over the banks."),
    build: |parameters, channel| {
        let turnarounds = channel.timing.gap(Constraint::ReadToWrite) + channel.timing.gap(Constraint::WtrS);
        Box::new(Firm {
            strides: parameters.switch(&STRIDING),
            round: turnarounds as f64 * 100.0 / parameters.number(&TURNING),
            interval: parameters.number(&INTERVAL) as Clock,
            thresholds: [LIGHT, HITS, BANKS, BATCH].map(|info| parameters.number(&info)),
            programs: vec![Program { waiting_by_bank: vec![0; channel.geometry.banks()], ..Program::default() }; MOST_PROGRAMS],
            ..Firm::default()
        })
    },
};

/// Streaming and random programs are scheduled alike: the one that was served least goes first.
#[derive(Clone, Copy, PartialEq)]
enum Class {
    NonIntensive,
    Streaming,
    Random,
    Persistent,
}

/// One program's requests in one direction to one row.
#[derive(Clone, Copy, PartialEq)]
struct Batch {
    source: u8,
    is_write: bool,
    bank: u8,
    part: Part,
}

impl Batch {
    fn of(&Queued { request, bank, part, .. }: &Queued) -> Self {
        Self { source: request.source, is_write: request.is_write, bank, part }
    }
}

/// What a program has done since it was last classified.
#[derive(Clone, Copy, Default)]
struct Behaviour {
    requests: f64,
    instructions: f64,
    served: f64,
    hits: f64,
    /// Summed over its requests: the banks at which it was waiting.
    banks: f64,
    log_writes: f64,
    log_batches: f64,
}

#[derive(Clone, Default)]
struct Program {
    class: Option<Class>,
    /// How many programs were served less in the last interval.
    place: u8,
    recent: Behaviour,
    instruction: u64,
    last_log_batch: Option<Batch>,
    waiting_by_bank: Vec<u16>,
    busy_banks: u32,
}

#[derive(Clone, Default)]
struct Firm {
    strides: bool,
    /// The clocks that a turn of reads and a turn of writes should last together.
    round: f64,
    interval: Clock,
    thresholds: [f64; 4],
    programs: Vec<Program>,
    next_review: Clock,
    turn_ends: Clock,
    /// The batch that was last served within the turn's time. It is finished before the bus turns.
    last_batch: Option<Batch>,
    is_overtime: bool,
}

/// How long a queue would take if the banks worked side by side: a miss for each batch, and a hit for the rest.
fn duration(backlog: &Backlog, of_writes: bool) -> f64 {
    let gap = |constraint| backlog.channel.timing.gap(constraint) as usize;
    let of_bank = |waiting: &Vec<Queued>| {
        let own = || waiting.iter().filter(|queued| queued.in_write_queue == of_writes);
        let leads = |queued: &&Queued| !own().any(|other| other.id < queued.id && Batch::of(other) == Batch::of(queued));
        own().count() * gap(Constraint::CcdL) + own().filter(leads).count() * (gap(Constraint::Rp) + gap(Constraint::Rcd))
    };
    backlog.by_bank.iter().map(of_bank).max().unwrap_or(0) as f64
}

impl Scheduler for Firm {
    fn priority(&self, request: &Request, is_hit: bool) -> u8 {
        let program = &self.programs[usize::from(request.source)];
        // Light programs lead the reads, and logs the writes. Hits come next, which keeps a batch together.
        let leader = if request.is_write { Class::Persistent } else { Class::NonIntensive };
        (2 * u8::from(program.class != Some(leader)) + u8::from(!is_hit)) * MOST_PROGRAMS as u8 + program.place
    }

    fn route(&self, request: &mut Request, channel: &Channel) -> bool {
        if self.strides && request.is_persistent {
            request.line = channel.geometry.stride(request.line);
        }
        request.is_write
    }

    fn arrived(&mut self, queued: &Queued) {
        let (request, batch) = (queued.request, Batch::of(queued));
        let program = &mut self.programs[usize::from(request.source)];
        let waiting = &mut program.waiting_by_bank[usize::from(queued.bank)];
        program.busy_banks += u32::from(*waiting == 0);
        *waiting += 1;
        program.recent.requests += 1.0;
        program.recent.banks += f64::from(program.busy_banks);
        program.recent.instructions += request.instruction.saturating_sub(program.instruction) as f64;
        program.instruction = program.instruction.max(request.instruction);
        if request.is_persistent {
            program.recent.log_writes += 1.0;
            program.recent.log_batches += f64::from(program.last_log_batch.replace(batch) != Some(batch));
        }
    }

    fn served(&mut self, queued: &Queued) -> bool {
        let program = &mut self.programs[usize::from(queued.request.source)];
        let waiting = &mut program.waiting_by_bank[usize::from(queued.bank)];
        // It may have arrived before this scheduler was swapped in.
        program.busy_banks -= u32::from(*waiting == 1);
        *waiting = waiting.saturating_sub(1);
        program.recent.served += 1.0;
        program.recent.hits += f64::from(!queued.has_opened_row);
        if !self.is_overtime {
            self.last_batch = Some(Batch::of(queued));
        }
        false
    }

    fn next_review(&self) -> Clock {
        self.next_review
    }

    fn review(&mut self, now: Clock) {
        let [light_mpki, hit_pct, banks, batch] = self.thresholds;
        let served = Vec::from_iter(self.programs.iter().map(|program| program.recent.served));
        for program in &mut self.programs {
            let seen = std::mem::take(&mut program.recent);
            program.place = served.iter().filter(|&&other| other < seen.served).count() as u8;
            program.class = if seen.requests == 0.0 {
                program.class
            } else if seen.log_writes > batch * seen.log_batches {
                Some(Class::Persistent)
            } else if 1e3 * seen.requests < light_mpki * seen.instructions {
                Some(Class::NonIntensive)
            } else if seen.banks < banks * seen.requests && 100.0 * seen.hits > hit_pct * seen.served {
                Some(Class::Streaming)
            } else {
                Some(Class::Random)
            };
        }
        self.next_review = now + self.interval;
    }

    fn drains(&mut self, backlog: &Backlog) -> Option<bool> {
        let writing = backlog.is_draining;
        let (own, other) = (backlog.lengths[usize::from(writing)], backlog.lengths[usize::from(!writing)]);
        self.is_overtime = backlog.now >= self.turn_ends;
        let is_unfinished = |batch: Batch| backlog.by_bank[usize::from(batch.bank)].iter().any(|queued| Batch::of(queued) == batch && queued.arrived < self.turn_ends);
        let is_over = own == 0
|| self.is_overtime && (!writing && backlog.write_queue_is_full || !self.last_batch.is_some_and(is_unfinished));
        if other == 0 || !is_over {
            return Some(writing);
        }
        // Each direction gets a share of the round in proportion to its work.
        let (next, last) = (duration(backlog, !writing), duration(backlog, writing));
        self.turn_ends = backlog.now + (self.round * next / (next + last)).ceil() as Clock;
        (self.last_batch, self.is_overtime) = (None, false);
        Some(!writing)
    }

    fn standing(&self, source: usize) -> Option<Standing> {
        let label = match self.programs[source].class? {
            Class::NonIntensive => "non-intensive",
            Class::Streaming => "streaming",
            Class::Random => "random",
            Class::Persistent => "persistent",
        };
        Some(Standing { label, is_held_back: false })
    }
}
