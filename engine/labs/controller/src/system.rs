//! The whole path of a request: core, rings, cache, controller, and back.

use crate::cache::Cache;
use crate::channel::{Channel, Command};
use crate::controller::{Admission, Controller, Issued};
use crate::cores::{Core, List};
use crate::pages::PageMap;
use crate::programs::{Program, Requests};
use crate::request::{Clock, NEVER, Request};
use crate::rings::{NODES, Rings};
use crate::schedulers::Entry;
use crate::spec::{Device, Keys, MOST_PROGRAMS};
use numalab_base::Result;
use numalab_lab::Parameters;
use std::collections::VecDeque;

const CONTROLLER_NODE: usize = 0;
/// The cache takes no more requests while this many wait for room in the controller.
const CACHE_BACKLOG: usize = 128;
/// How far a list may run ahead of the controller, where rings lie between them.
const LIST_LEAD: usize = 64;

#[derive(Debug, Clone, Copy, Default)]
pub struct Served {
    pub requests: u64,
    pub hits: u64,
}

#[derive(Debug, Clone, Default)]
pub struct Tally {
    /// Reads and writes.
    pub by_direction: [Served; 2],
    pub by_source: [Served; MOST_PROGRAMS],
    /// Summed over reads, from entering the queue to the end of the data.
    pub read_clocks: u64,
    pub forwarded: u64,
    pub activates: u64,
    /// Activates that read only the high bits of phase-change cells.
    pub fast_activates: u64,
    pub refreshes: u64,
    pub turnarounds: u64,
    pub last_data_ends: Clock,
    last_was_write: Option<bool>,
}

/// Where a message on the rings is going.
#[derive(Clone, Copy)]
enum Leg {
    Cache,
    Controller,
    Core,
}

#[derive(Clone, Copy)]
pub struct Packet {
    pub request: Request,
    leg: Leg,
    missing_flits: u32,
}

#[derive(Clone)]
pub struct System {
    pub now: Clock,
    pub cores: Vec<Core>,
    pub controller: Controller,
    pub cache: Option<Cache>,
    pub pages: Option<PageMap>,
    pub rings: Option<Rings>,
    pub tally: Tally,
    /// By the number that their flits carry.
    pub packets: Vec<Packet>,
    free_packets: Vec<u32>,
    list: Option<List>,
    /// Of the list.
    pub offered: usize,
    /// The cache has yet to write back what the list leaves dirty.
    owes_flush: bool,
    line_flits: u32,
    hit_clocks: Clock,
    at_cache: VecDeque<Request>,
    /// Reads and writes that wait for room in the controller.
    pub at_controller: [VecDeque<Request>; 2],
    /// Answers that are being made, each line in the order in which they are ready: the controller's, and the cache's.
    answers: [VecDeque<(Clock, Request)>; 2],
    scratch: VecDeque<Request>,
}

fn slice_of(request: &Request) -> usize {
    (request.line % NODES as u64) as usize
}

impl System {
    /// It has no work yet.
    pub fn new(keys: &Keys, scheduler: &Entry, parameters: &Parameters) -> Result<Self> {
        let channel = Channel::new(keys)?;
        let scheduler = (scheduler.build)(parameters, &channel);
        Ok(Self {
            now: 0,
            cores: Vec::new(),
            cache: Cache::new(&keys.cache)?,
            pages: (keys.channel.device == Device::Pcm).then(|| PageMap::new(&keys.pcm, channel.geometry)),
            rings: Rings::new(&keys.rings),
            tally: Tally::default(),
            packets: Vec::new(),
            free_packets: Vec::new(),
            list: None,
            offered: 0,
            owes_flush: false,
            line_flits: keys.rings.line_flits,
            hit_clocks: channel.timing.clocks(keys.cache.hit_ns).ceil() as Clock,
            at_cache: VecDeque::new(),
            at_controller: Default::default(),
            answers: Default::default(),
            scratch: VecDeque::new(),
            controller: Controller::new(channel, &keys.queues, scheduler)?,
        })
    }

    pub fn channel(&self) -> &Channel {
        &self.controller.channel
    }

    pub fn running<'a>(&self, programs: impl IntoIterator<Item = (usize, &'a Program)>, seed: u64) -> Self {
        let core = |(source, program)| {
            Core::new(Requests::new(program, source, seed), self.channel().timing.ns(1.0))
        };
        Self { cores: programs.into_iter().map(core).collect(), ..self.clone() }
    }

    pub fn offering(&self, list: List) -> Self {
        Self { list: Some(list), owes_flush: self.cache.is_some(), ..self.clone() }
    }

    pub fn size_bytes(&self) -> usize {
        (64 << 10)
            + self.cache.as_ref().map_or(0, Cache::size_bytes)
            + self.pages.as_ref().map_or(0, PageMap::size_bytes)
    }

    /// Whether a list has been served to its last beat of data.
    pub fn is_done(&self) -> bool {
        self.has_delivered_list()
            && !self.owes_flush
            && self.controller.is_empty()
            && self.answers.iter().all(VecDeque::is_empty)
            && self.now >= self.tally.last_data_ends
    }

    fn has_delivered_list(&self) -> bool {
        self.list.as_ref().is_some_and(|list| self.offered == list.count()) && self.on_their_way() == 0
    }

    fn on_their_way(&self) -> usize {
        let on_rings = self.packets.len() - self.free_packets.len();
        on_rings + self.at_cache.len() + self.at_controller[0].len() + self.at_controller[1].len()
    }

    /// Runs the clocks before `end`, or until a list is done. `observe` sees every command.
    pub fn run_until(&mut self, end: Clock, mut observe: impl FnMut(&Issued)) {
        while self.now < end {
            let now = self.now;
            self.answer(now);
            if self.is_done() {
                return;
            }
            self.ask(now);
            self.move_flits(now);
            self.look_in_cache(now);
            self.flush_after_list(now);
            let is_admitting = self.admit(now);
            let issued = self.controller.tick(now);
            if let Some(issued) = &issued {
                self.count(issued);
                observe(issued);
            }
            self.now = if is_admitting || issued.is_some() || self.is_done() {
                now + 1
            } else {
                self.next_event().clamp(now + 1, end)
            };
        }
    }

    fn next_event(&self) -> Clock {
        if self.rings.as_ref().is_some_and(|rings| !rings.is_empty()) {
            return 0;
        }
        let answers = self.answers.iter().filter_map(|line| Some(line.front()?.0));
        let offer = self.next_offer().map_or(NEVER, |(at, _)| at);
        let last_beat =
            Some(self.tally.last_data_ends).filter(|&end| end > self.now && self.controller.is_empty());
        answers
            .chain(self.cores.iter().map(Core::next_event))
            .chain(last_beat)
            .fold(offer.min(self.controller.next_event()), Clock::min)
    }

    fn next_offer(&self) -> Option<(Clock, Request)> {
        let lead = if self.rings.is_some() { LIST_LEAD } else { 1 };
        self.list.as_ref().filter(|_| self.on_their_way() < lead)?.get(self.offered)
    }

    fn ask(&mut self, now: Clock) {
        if let Some((_, request)) = self.next_offer().filter(|(at, _)| *at <= now) {
            self.offered += 1;
            self.dispatch(request, now);
        }
        for core in 0..self.cores.len() {
            while self.cores[core].next_event() <= now {
                let request = self.cores[core].send(now);
                self.dispatch(request, now);
            }
        }
    }

    fn dispatch(&mut self, mut request: Request, now: Clock) {
        if let Some(pages) = &mut self.pages {
            pages.translate(&mut request);
        }
        let leg = if self.cache.is_some() && !request.is_persistent { Leg::Cache } else { Leg::Controller };
        self.carry(request, request.source.into(), leg, now);
    }

    fn carry(&mut self, request: Request, from: usize, leg: Leg, now: Clock) {
        let (to, has_line) = match leg {
            Leg::Cache => (slice_of(&request), request.is_write),
            Leg::Controller => (CONTROLLER_NODE, request.is_write),
            Leg::Core => (request.source.into(), !request.is_write),
        };
        let Some(rings) = self.rings.as_mut().filter(|_| from != to) else {
            return self.deliver(request, leg, now);
        };
        let packet = Packet { request, leg, missing_flits: if has_line { self.line_flits } else { 1 } };
        let number = self.free_packets.pop().unwrap_or_else(|| {
            self.packets.push(packet);
            self.packets.len() as u32 - 1
        });
        self.packets[number as usize] = packet;
        (0..packet.missing_flits).for_each(|_| rings.send(from, to, number, now));
    }

    fn deliver(&mut self, request: Request, leg: Leg, now: Clock) {
        match leg {
            Leg::Cache => self.at_cache.push_back(request),
            Leg::Controller => self.at_controller[usize::from(request.is_write)].push_back(request),
            Leg::Core => {
                // A program that runs alone keeps its number, and has the only core.
                let core = usize::from(request.source).min(self.cores.len().saturating_sub(1));
                self.cores.get_mut(core).into_iter().for_each(|core| core.complete(&request, now));
            }
        }
    }

    fn move_flits(&mut self, now: Clock) {
        let Some(rings) = self.rings.as_mut().filter(|rings| !rings.is_empty()) else { return };
        let already_free = self.free_packets.len();
        for flit in rings.tick(now) {
            let packet = &mut self.packets[flit.packet as usize];
            packet.missing_flits -= 1;
            self.free_packets.extend((packet.missing_flits == 0).then_some(flit.packet));
        }
        for arrived in already_free..self.free_packets.len() {
            let Packet { request, leg, .. } = self.packets[self.free_packets[arrived] as usize];
            self.deliver(request, leg, now);
        }
    }

    fn look_in_cache(&mut self, now: Clock) {
        while !self.at_cache.is_empty() && self.at_controller[1].len() < CACHE_BACKLOG {
            let Some((cache, request)) = self.cache.as_mut().zip(self.at_cache.pop_front()) else { return };
            match cache.access(&request, &mut self.scratch) {
                _ if request.is_write => self.deliver(request, Leg::Core, now),
                true => self.answers[1].push_back((now + self.hit_clocks, request)),
                false => self.carry(request, slice_of(&request), Leg::Controller, now),
            }
            self.write_back(now);
        }
    }

    /// Otherwise a cache that keeps more lines dirty would seem to finish a list sooner.
    fn flush_after_list(&mut self, now: Clock) {
        if self.owes_flush && self.has_delivered_list() {
            if let Some(cache) = &mut self.cache {
                cache.flush(&mut self.scratch);
            }
            self.owes_flush = false;
            self.write_back(now);
        }
    }

    fn write_back(&mut self, now: Clock) {
        while let Some(write) = self.scratch.pop_front() {
            self.carry(write, slice_of(&write), Leg::Controller, now);
        }
    }

    /// Takes at most one read and one write in a clock. Returns whether it took any.
    fn admit(&mut self, now: Clock) -> bool {
        let mut is_admitting = false;
        for direction in [0, 1] {
            let Some(&request) = self.at_controller[direction].front() else { continue };
            match self.controller.admit(request, now) {
                Admission::Full => continue,
                Admission::Forwarded => {
                    self.tally.forwarded += 1;
                    self.carry(request, CONTROLLER_NODE, Leg::Core, now);
                }
                // Without a cache, the write is a core's, which may now forget it.
                Admission::Queued if request.is_write && !request.is_persistent && self.cache.is_none() => {
                    self.deliver(request, Leg::Core, now);
                }
                Admission::Queued => {}
            }
            self.at_controller[direction].pop_front();
            is_admitting = true;
        }
        is_admitting
    }

    fn answer(&mut self, now: Clock) {
        for maker in [0, 1] {
            while let Some(&(_, request)) = self.answers[maker].front().filter(|(ready, _)| *ready <= now) {
                self.answers[maker].pop_front();
                self.carry(request, [CONTROLLER_NODE, slice_of(&request)][maker], Leg::Core, now);
            }
        }
    }

    fn count(&mut self, &Issued { ends, command, ref queued, .. }: &Issued) {
        let (tally, channel) = (&mut self.tally, &self.controller.channel);
        tally.refreshes += u64::from(command == Command::Refresh);
        let Some(queued) = queued else { return };
        if command == Command::Activate {
            tally.activates += 1;
            tally.fast_activates += u64::from(channel.cells.has_halves() && queued.part & 1 == 0);
        }
        if !command.moves_data() {
            return;
        }
        let (request, direction) = (queued.request, usize::from(queued.request.is_write));
        for served in [&mut tally.by_direction[direction], &mut tally.by_source[usize::from(request.source)]]
        {
            served.requests += 1;
            served.hits += u64::from(!queued.has_opened_row);
        }
        tally.turnarounds +=
            u64::from(tally.last_was_write.replace(request.is_write) == Some(!request.is_write));
        tally.last_data_ends = ends;
        if !request.is_write {
            tally.read_clocks += tally.last_data_ends - queued.arrived;
        }
        if (!request.is_write || request.is_persistent) && (!self.cores.is_empty() || self.rings.is_some()) {
            self.answers[0].push_back((tally.last_data_ends, request));
        }
    }
}
