//! Fetching and storing one page: the requests, the wait for their replies, and parity.

use super::Rack;
use super::layout::{MOST_SERVERS, ServerSet, members};
use super::network::{CLIENT, Cargo};
use super::pointer::Pointer;
use super::store::Lost;
use crate::views::{FaultSpan, PieceKind, RepairView, SpanKind};

/// A clock that notes what its time was spent on.
#[derive(Debug, Clone)]
pub struct Stopwatch {
    pub start_us: f64,
    pub elapsed_us: f64,
    pub spans: Vec<FaultSpan>,
    writing: bool,
}

impl Stopwatch {
    pub fn new(start_us: f64) -> Self {
        Self { start_us, elapsed_us: 0.0, spans: Vec::with_capacity(16), writing: false }
    }

    pub fn now_us(&self) -> f64 {
        self.start_us + self.elapsed_us
    }

    pub fn spend(&mut self, kind: SpanKind, duration_us: f64) {
        if duration_us > 0.0 {
            self.note(kind, None, self.elapsed_us, self.elapsed_us + duration_us);
            self.elapsed_us += duration_us;
        }
    }

    fn note(&mut self, kind: SpanKind, server: Option<usize>, start_us: f64, end_us: f64) {
        let server = server.map(|server| server as u32);
        self.spans.push(FaultSpan { kind, server, write_back: self.writing, start_us, end_us });
    }
}

/// Requests that go out together.
pub(super) struct Round {
    pub page: u32,
    pub asked: ServerSet,
    pub writes: bool,
    pub rebuilds: bool,
    /// How many replies the client cannot do without.
    pub needed: usize,
    /// The servers for which it waits beyond that, until the timeout.
    pub awaited: ServerSet,
}

impl Rack {
    /// Returns the close-up of a repair, if it took one.
    pub fn fetch(
        &mut self,
        page: u32,
        contents: &mut [u8],
        watch: &mut Stopwatch,
    ) -> Result<Option<RepairView>, Lost> {
        if !self.store.is_readable(page) {
            self.refused = Some(page);
            return Err(Lost);
        }
        let (layout, suspected) = (self.store.layout, self.suspected(watch.now_us()));
        // The client knows what a new server still lacks, but of a failure only through the detector.
        let asked = self.store.held(page) | layout.holders(page) & !self.alive() & !suspected;
        // Copies are equal, so the first to come is enough.
        let awaited = if layout.needed() == 1 { 0 } else { asked & !suspected };
        let round = Round { page, asked, writes: false, rebuilds: false, needed: layout.needed(), awaited };
        let heard = self.exchange(&round, watch);
        let Some(missing) = self.store.read(page, heard, contents)? else {
            if layout.level.has_parity() && self.raid.check_reads && heard == layout.holders(page) {
                watch.spend(SpanKind::Parity, self.raid.parity_us);
            }
            return Ok(None);
        };
        watch.spend(SpanKind::Repair, self.raid.parity_us);
        self.repairs += 1.0;
        Ok(Some(self.store.repair_view(page, heard, missing, contents)))
    }

    pub fn can_store(&self, page: u32) -> bool {
        (self.store.layout.holders(page) & self.alive()).count_ones() as usize >= self.store.layout.needed()
    }

    pub fn store(&mut self, page: u32, contents: &[u8], watch: &mut Stopwatch) -> Result<(), Lost> {
        let (layout, suspected) = (self.store.layout, self.suspected(watch.now_us()));
        let reached = layout.holders(page) & self.alive();
        if !self.can_store(page) {
            self.refused = Some(page);
            return Err(Lost);
        }
        watch.writing = true;
        if layout.level.has_parity() {
            watch.spend(SpanKind::Parity, self.raid.parity_us);
        }
        // A slow server still gets its piece, or it would later answer with an old one.
        let asked = reached | layout.holders(page) & !suspected;
        let (needed, awaited) = (layout.needed(), asked & !suspected);
        self.exchange(&Round { page, asked, writes: true, rebuilds: false, needed, awaited }, watch);
        self.store.write(page, contents, reached);
        watch.writing = false;
        Ok(())
    }

    /// Returns the servers that have answered when the client goes on. Enough of those asked are alive.
    pub(super) fn exchange(&mut self, round: &Round, watch: &mut Stopwatch) -> ServerSet {
        watch.spend(SpanKind::Requests, self.spec.request_us * f64::from(round.asked.count_ones()));
        let (sent_us, mut replies) = (watch.now_us(), [(f64::INFINITY, 0); MOST_SERVERS]);
        let replies = &mut replies[..round.asked.count_ones() as usize];
        for (reply, server) in replies.iter_mut().zip(members(round.asked)) {
            *reply = (
                self.round_trip(round, Pointer::to(&self.store.layout, round.page, server), sent_us)
                    - sent_us,
                server,
            );
        }
        replies.sort_by(|a, b| a.0.total_cmp(&b.0));

        let (mut waited_us, mut heard, mut timed_out) = (0.0, 0, false);
        for (count, &(after_us, server)) in replies.iter().enumerate() {
            if count >= round.needed && after_us > waited_us {
                let still_waiting = round.awaited & !heard != 0;
                timed_out = still_waiting && after_us > waited_us + self.raid.timeout_us;
                if timed_out || !still_waiting {
                    break;
                }
            }
            (waited_us, heard) = (after_us, heard | 1 << server);
        }
        let sent_at_us = watch.elapsed_us;
        watch.spend(SpanKind::Network, waited_us);
        if timed_out {
            watch.spend(SpanKind::Timeout, self.raid.timeout_us);
            self.timeouts += 1.0;
        }
        for &(after_us, server) in &*replies {
            let kind = match self.store.layout.piece(round.page, server).kind {
                _ if heard >> server & 1 == 0 => SpanKind::Unanswered,
                PieceKind::Parity => SpanKind::ParityTrip,
                _ => SpanKind::Network,
            };
            watch.note(kind, Some(server), sent_at_us, watch.elapsed_us.min(sent_at_us + after_us));
        }
        heard
    }

    /// When the reply reaches the client: never, from a failed server.
    fn round_trip(&mut self, round: &Round, pointer: Pointer, sent_us: f64) -> f64 {
        let (server, layout) = (pointer.route(), self.store.layout);
        let cargo = match layout.piece(round.page, server).kind {
            _ if round.rebuilds => Cargo::Rebuild,
            PieceKind::Parity => Cargo::Parity,
            _ => Cargo::Data,
        };
        let (piece, bare) = ((cargo, layout.stored_bytes(round.page, server)), (Cargo::None, 0));
        let (request, reply) = if round.writes { (piece, bare) } else { (bare, piece) };
        let arrived_us = self.network.send(&self.spec, [CLIENT, 1 + server], request, sent_us);
        match self.servers[server] {
            server if server.failed => f64::INFINITY,
            slow => self.network.send(&self.spec, [1 + server, CLIENT], reply, arrived_us + slow.delay_us),
        }
    }
}
