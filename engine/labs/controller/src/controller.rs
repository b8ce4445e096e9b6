//! The memory controller: its queues, the draining of writes, refresh, and the choice of each command.
//!
//! Each bank puts forward its best request. Of those whose next command is allowed soonest, the best goes. The
//! choice stands until something changes, so clocks in which nothing can happen cost nothing.

use crate::channel::{Channel, Command, Gate};
use crate::queued::{ID_BITS, Queued};
use crate::request::{Clock, NEVER, Request};
use crate::schedulers::{Backlog, Scheduler};
use crate::spec::QueueSpec;
use numalab_base::{Problem, Result};

/// The best offer is the least of some words, which takes no branches to find. From the top, a word holds the clocks
/// until its command is allowed, its priority, its request's id, and which offer it is. The limits on timings, traces
/// and durations keep each within its bits.
const OFFER_BITS: u32 = 7;
const WAIT_SHIFT: u32 = u8::BITS + ID_BITS + OFFER_BITS;

/// A command on the channel.
#[derive(Debug, Clone, Copy)]
pub struct Issued {
    pub at: Clock,
    pub ends: Clock,
    pub command: Command,
    pub bank: usize,
    /// None for the commands of a refresh.
    pub queued: Option<Queued>,
    /// The last of the constraints that it waited for.
    pub gate: Gate,
    /// The controller turned to its queue in this very clock.
    pub after_turn: bool,
}

/// A command that a bank puts forward.
#[derive(Clone, Copy)]
struct Offer {
    command: Command,
    /// Its request's place among the bank's.
    index: Option<u16>,
    order: u64,
}

#[derive(Clone, Copy)]
struct Choice {
    at: Clock,
    bank: usize,
    offer: Offer,
}

pub enum Admission {
    Queued,
    /// A read of a line that waits to be written is answered from the write queue.
    Forwarded,
    Full,
}

#[derive(Clone)]
pub struct Controller {
    pub channel: Channel,
    pub scheduler: Box<dyn Scheduler>,
    pub by_bank: Vec<Vec<Queued>>,
    pub is_draining: bool,
    /// Of the read queue and the write queue.
    lengths: [usize; 2],
    capacities: [usize; 2],
    /// Log writes in the write queue. Their programs stand at a barrier, and send nothing that would start a drain.
    awaited_writes: usize,
    /// Once one of them has waited this long, it starts a drain itself.
    log_wait: Clock,
    drain_above: usize,
    drain_below: usize,
    holds_rows: bool,
    turned_at: Clock,
    next_id: u64,
    /// By rank.
    refresh_due: Vec<Clock>,
    /// By bank: its best request, and a miss that may close the row if that one has to wait.
    offers: Vec<[Option<Offer>; 2]>,
    /// Sets of banks: those with requests, and those whose offers are out of date.
    occupied: u64,
    stale: u64,
    choice: Option<Choice>,
    /// When the choice must be made again.
    choice_expires: Clock,
}

fn members(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let member = (set != 0).then(|| set.trailing_zeros() as usize);
        set &= set.wrapping_sub(1);
        member
    })
}

impl Controller {
    pub fn new(channel: Channel, spec: &QueueSpec, scheduler: Box<dyn Scheduler>) -> Result<Self> {
        if spec.drain_below_pct > spec.drain_above_pct {
            let message = "a drain cannot stop at a fuller queue than it starts at (`drain_above_pct`)";
            return Err(Problem::at_key("queues.drain_below_pct", message));
        }
        let (banks, ranks) = (channel.geometry.banks(), channel.geometry.ranks as Clock);
        // Ranks take turns, so that the channel never stands wholly still.
        let due = |rank| {
            channel.timing.refresh_interval.map_or(NEVER, |interval| interval - rank * interval / ranks)
        };
        Ok(Self {
            scheduler,
            by_bank: vec![Vec::new(); banks],
            is_draining: false,
            lengths: [0; 2],
            awaited_writes: 0,
            log_wait: channel.timing.clocks(spec.log_wait_ns).ceil() as Clock,
            capacities: [spec.reads as usize, spec.writes as usize],
            drain_above: (spec.writes * spec.drain_above_pct / 100) as usize,
            drain_below: (spec.writes * spec.drain_below_pct / 100) as usize,
            holds_rows: spec.hold_rows,
            turned_at: NEVER,
            next_id: 0,
            refresh_due: (0..ranks).map(due).collect(),
            offers: vec![[None; 2]; banks],
            occupied: 0,
            stale: 0,
            choice: None,
            choice_expires: 0,
            channel,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.occupied == 0
    }

    pub(crate) fn swap_scheduler(&mut self, scheduler: Box<dyn Scheduler>) {
        self.scheduler = scheduler;
        self.reprioritise();
    }

    pub fn admit(&mut self, mut request: Request, now: Clock) -> Admission {
        let in_write_queue = self.scheduler.route(&mut request, &self.channel);
        if self.lengths[usize::from(in_write_queue)] >= self.capacities[usize::from(in_write_queue)] {
            return Admission::Full;
        }
        let (bank, part) = self.channel.locate(request.line);
        let has_line = |queued: &Queued| queued.request.is_write && queued.request.line == request.line;
        if !request.is_write && self.by_bank[bank].iter().any(has_line) {
            return Admission::Forwarded;
        }
        let priorities = [false, true].map(|is_hit| self.scheduler.priority(&request, is_hit));
        let (id, arrived) = (self.next_id, now);
        let queued = Queued {
            request,
            id,
            arrived,
            bank: bank as u8,
            part,
            in_write_queue,
            priorities,
            ..Queued::default()
        };
        self.scheduler.arrived(&queued);
        self.by_bank[bank].push(queued);
        self.lengths[usize::from(in_write_queue)] += 1;
        self.awaited_writes += usize::from(queued.is_awaited_write());
        self.next_id += 1;
        self.occupied |= 1 << bank;
        self.stale |= 1 << bank;
        self.choice_expires = 0;
        Admission::Queued
    }

    /// No clock before this one needs a [`Self::tick`], unless a request is admitted.
    pub(crate) fn next_event(&self) -> Clock {
        self.choice.map_or(NEVER, |choice| choice.at).min(self.choice_expires)
    }

    #[inline]
    pub fn tick(&mut self, now: Clock) -> Option<Issued> {
        if now >= self.choice_expires {
            self.choose(now);
        }
        self.choice.filter(|choice| choice.at <= now).map(|choice| self.issue(choice, now))
    }

    /// Whether a rank waits for its refresh, and so opens no row.
    pub(crate) fn awaits_refresh(&self, rank: usize, now: Clock) -> bool {
        self.refresh_due[rank] <= now
    }

    fn reprioritise(&mut self) {
        for queued in self.by_bank.iter_mut().flatten() {
            queued.priorities = [false, true].map(|is_hit| self.scheduler.priority(&queued.request, is_hit));
        }
        (self.stale, self.choice_expires) = (self.occupied, 0);
    }

    /// When the oldest log write has waited long enough.
    fn log_due(&self) -> Clock {
        if self.awaited_writes == 0 {
            return NEVER;
        }
        let awaited = self.by_bank.iter().flatten().filter(|queued| queued.is_awaited_write());
        awaited.map(|queued| queued.arrived + self.log_wait).min().unwrap_or(NEVER)
    }

    fn choose_queue(&mut self, now: Clock, is_log_due: bool) {
        let Self { lengths: lengths @ [reads, writes], is_draining, .. } = *self;
        let write_queue_is_full = writes >= self.capacities[1];
        let backlog = Backlog {
            now,
            channel: &self.channel,
            by_bank: &self.by_bank,
            lengths,
            write_queue_is_full,
            is_draining,
        };
        let by_thresholds = match is_draining {
            true => writes >= self.drain_below,
            false => writes > self.drain_above,
        };
        let is_due = reads == 0 || by_thresholds || is_log_due;
        let drains = self.scheduler.drains(&backlog).unwrap_or(writes > 0 && is_due);
        if drains != is_draining {
            (self.is_draining, self.turned_at, self.stale) = (drains, now, self.occupied);
        }
    }

    fn offers_of(&self, bank: usize) -> [Option<Offer>; 2] {
        let (waiting, buffer) = (&self.by_bank[bank], &self.channel.buffers[bank]);
        // The order and the index of the best miss, and of the best hit.
        let mut best = [(u64::MAX, 0); 2];
        for (index, queued) in waiting.iter().enumerate() {
            if queued.in_write_queue == self.is_draining || queued.has_opened_row {
                let is_hit = buffer.holds(queued.part);
                let order = queued.order(is_hit);
                if order < best[usize::from(is_hit)].0 {
                    best[usize::from(is_hit)] = (order, index);
                }
            }
        }
        let offer = |(order, index): (u64, usize)| {
            let queued = waiting.get(index).filter(|_| order != u64::MAX)?;
            let command = self.channel.next_command(bank, queued.part, queued.request.is_write);
            Some(Offer { command, index: Some(index as u16), order })
        };
        match best {
            [miss, hit] if hit >= miss => [offer(miss), None],
            [_, hit] if self.holds_rows || waiting[hit.1].has_opened_row => [offer(hit), None],
            [miss, hit] => [offer(hit), offer(miss)],
        }
    }

    fn choose(&mut self, now: Clock) {
        if now >= self.scheduler.next_review() {
            self.scheduler.review(now);
            self.reprioritise();
        }
        let log_due = self.log_due();
        self.choose_queue(now, log_due <= now);
        for bank in members(std::mem::take(&mut self.stale)) {
            self.offers[bank] = self.offers_of(bank);
        }
        let (mut offering, mut expires) = (self.occupied, self.scheduler.next_review());
        if log_due > now {
            expires = expires.min(log_due);
        }
        for rank in 0..self.refresh_due.len() {
            match self.awaits_refresh(rank, now) {
                true => self.offer_refresh(rank, &mut offering),
                false => expires = expires.min(self.refresh_due[rank]),
            }
        }
        let mut best = u64::MAX;
        for bank in members(offering) {
            for (place, offer) in self.offers[bank].iter().enumerate() {
                let Some(offer) = offer else { break };
                let wait = self.channel.gate(offer.command, bank).opens().saturating_sub(now);
                best = best.min(wait << WAIT_SHIFT | offer.order << OFFER_BITS | (2 * bank + place) as u64);
            }
        }
        let (bank, place) = ((best % (1 << OFFER_BITS) / 2) as usize, (best % 2) as usize);
        let offer = if best == u64::MAX { None } else { self.offers[bank][place] };
        self.choice = offer.map(|offer| Choice { at: now + (best >> WAIT_SHIFT), bank, offer });
        self.choice_expires = expires;
    }

    /// A request that has opened its row is still served. Then every row closes, and the rank refreshes.
    fn offer_refresh(&mut self, rank: usize, offering: &mut u64) {
        let banks = self.channel.banks_of(rank);
        let is_open = |bank: usize| !self.channel.buffers[bank].has_room(self.channel.cells);
        let refreshing = (!banks.clone().any(is_open)).then_some(banks.start);
        for bank in banks.filter(|&bank| !self.by_bank[bank].iter().any(|queued| queued.has_opened_row)) {
            let command = if refreshing == Some(bank) {
                Some(Command::Refresh)
            } else {
                is_open(bank).then_some(Command::Precharge)
            };
            self.offers[bank] = [command.map(|command| Offer { command, index: None, order: 0 }), None];
            *offering |= 1 << bank;
            self.stale |= 1 << bank;
        }
    }

    fn issue(
        &mut self,
        Choice { bank, offer: Offer { command, index, .. }, .. }: Choice,
        now: Clock,
    ) -> Issued {
        let (gate, waiting, index) =
            (self.channel.gate(command, bank), &mut self.by_bank[bank], index.map(usize::from));
        let queued = index.map(|index| waiting[index]);
        let ends = self.channel.issue(command, bank, queued.map_or(0, |queued| queued.part), now);
        self.stale |= 1 << bank;
        (self.choice, self.choice_expires) = (None, now + 1);
        if let Some((index, queued)) = index.zip(queued).filter(|_| command != Command::Precharge) {
            self.lengths[usize::from(queued.in_write_queue)] -= usize::from(!queued.has_opened_row);
            self.awaited_writes -= usize::from(queued.is_awaited_write());
            waiting[index].has_opened_row = true;
            if command.moves_data() {
                waiting.swap_remove(index);
                waiting.iter_mut().for_each(|other| other.passed_by = other.passed_by.saturating_add(1));
                self.occupied &= !(u64::from(waiting.is_empty()) << bank);
                if self.scheduler.served(&queued) {
                    self.reprioritise();
                }
            }
        } else if let Some(interval) =
            self.channel.timing.refresh_interval.filter(|_| command == Command::Refresh)
        {
            self.refresh_due[self.channel.geometry.rank_of(bank)] += interval;
        }
        Issued { at: now, ends, command, bank, queued, gate, after_turn: self.turned_at == now }
    }
}
