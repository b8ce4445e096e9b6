//! Remote memory: servers behind a switch, the RAID over them, and what fetching or storing a page takes.

mod exchange;
pub mod layout;
pub(crate) mod network;
pub mod pointer;
mod rebuild;
pub mod store;

pub use exchange::Stopwatch;

use crate::spec::{RackSpec, RaidSpec, ServerEvent};
use crate::views::ServerState;
use layout::ServerSet;
use network::Network;
use rebuild::Rebuild;
use store::Store;

#[derive(Clone)]
pub struct Rack {
    pub spec: RackSpec,
    pub raid: RaidSpec,
    pub store: Store,
    pub network: Network,
    pub servers: Vec<Server>,
    /// Stripes rebuilt from parity for a fault.
    pub repairs: f64,
    pub timeouts: f64,
    /// The page that could not be fetched or stored.
    pub refused: Option<u32>,
    rebuild: Option<Rebuild>,
}

#[derive(Debug, Clone, Copy, Default)]
pub struct Server {
    pub failed: bool,
    pub delay_us: f64,
    /// Since when the detector has had the chance to notice.
    pub since_us: f64,
}

impl Rack {
    pub fn new(spec: RackSpec, raid: RaidSpec, store: Store) -> Self {
        let count = store.layout.servers;
        let (network, servers) = (Network::new(count), vec![Server::default(); count]);
        Self {
            spec,
            raid,
            store,
            network,
            servers,
            repairs: 0.0,
            timeouts: 0.0,
            refused: None,
            rebuild: None,
        }
    }

    pub fn change(&mut self, spec: &RackSpec, raid: &RaidSpec, event: &ServerEvent, time_us: f64) {
        let (turns_detector_on, turns_rebuild) =
            (raid.detector && !self.raid.detector, raid.rebuild != self.raid.rebuild);
        (self.spec, self.raid) = (spec.clone(), raid.clone());
        if turns_detector_on {
            self.servers.iter_mut().for_each(|server| server.since_us = time_us);
        }
        if turns_rebuild {
            self.start_rebuild(time_us);
        }
        event.fail_server.into_iter().for_each(|server| self.fail(server as usize, time_us));
        event.replace_server.into_iter().for_each(|server| self.replace(server as usize, time_us));
        event
            .slow_server
            .into_iter()
            .for_each(|slow| self.slow_down(slow.server as usize, slow.delay_us, time_us));
    }

    pub fn fail(&mut self, server: usize, time_us: f64) {
        if !self.servers[server].failed {
            self.servers[server] = Server { failed: true, delay_us: 0.0, since_us: time_us };
            self.store.erase(server);
        }
    }

    /// What a working server held is gone with it.
    pub fn replace(&mut self, server: usize, time_us: f64) {
        self.fail(server, time_us);
        self.servers[server] = Server::default();
        self.start_rebuild(time_us);
    }

    pub fn slow_down(&mut self, server: usize, delay_us: f64, time_us: f64) {
        if !self.servers[server].failed {
            self.servers[server] = Server { failed: false, delay_us, since_us: time_us };
        }
    }

    /// When the detector marks a server that has failed, or whose replies come after the timeout.
    pub(crate) fn suspected_from_us(&self, server: usize) -> Option<f64> {
        let Server { failed, delay_us, since_us } = self.servers[server];
        (self.raid.detector && (failed || delay_us > self.raid.timeout_us))
            .then_some(since_us + self.raid.detection_us)
    }

    pub(crate) fn suspected(&self, time_us: f64) -> ServerSet {
        self.servers_where(|server| self.suspected_from_us(server).is_some_and(|from_us| from_us <= time_us))
    }

    pub fn alive(&self) -> ServerSet {
        self.servers_where(|server| !self.servers[server].failed)
    }

    pub fn state(&self, server: usize) -> ServerState {
        match self.servers[server] {
            Server { failed: true, .. } => ServerState::Failed,
            _ if self.store.stored_bytes(server) < self.store.due_bytes(server) => ServerState::Rebuilding,
            Server { delay_us, .. } if delay_us > 0.0 => ServerState::Slow,
            _ => ServerState::Up,
        }
    }

    pub(crate) fn rebuilt_pct(&self, server: usize) -> Option<f64> {
        (self.state(server) == ServerState::Rebuilding)
            .then(|| 100.0 * self.store.stored_bytes(server) as f64 / self.store.due_bytes(server) as f64)
    }

    fn servers_where(&self, holds: impl Fn(usize) -> bool) -> ServerSet {
        (0..self.servers.len()).filter(|&server| holds(server)).map(|server| 1 << server).sum()
    }
}
