//! Where some clients' requests go: the pairs of nodes that they use, and the stations on each pair's way.
//!
//! It is worked out once, so that a step of the solver costs only as much as there is traffic.

use super::Client;
use super::homes::Shares;
use super::stations::{self, Visit};
use crate::machine::Machine;
use rustc_hash::FxHashMap;
use std::ops::Range;

const UNUSED: u32 = u32::MAX;

/// A figure for all requests, and one for the stores among them.
pub(super) type AllAndStores = [f64; 2];

#[derive(Debug, Default)]
pub struct Routing {
    pub(super) pairs: Vec<Pair>,
    pub(super) visits: Vec<Visit>,
    /// Those that any request visits, each once.
    pub(super) stations: Vec<usize>,
    /// A fan is the requests of one node to the homes of some data. It is a range of `branches`.
    fans: Vec<Range<u32>>,
    /// A pair, and its share of the fan's requests.
    branches: Vec<(u32, f64)>,
    /// In the order of the clients.
    uses: Vec<Use>,
    clients: usize,
}

#[derive(Debug)]
pub(super) struct Pair {
    pub from: usize,
    pub home: usize,
    pub visits: Range<usize>,
}

/// A client's share of requests that go to a fan, and the share that are stores there.
#[derive(Debug)]
struct Use {
    client: u32,
    fan: u32,
    shares: AllAndStores,
}

impl Routing {
    pub fn new(machine: &Machine, clients: &[Client]) -> Self {
        let count = machine.nodes.len();
        let mut routing = Self { clients: clients.len(), ..Self::default() };
        let (mut pair_numbers, mut shared_fans) = (vec![UNUSED; count * count], FxHashMap::default());
        for (at, client) in clients.iter().enumerate() {
            let used =
                |fan, share: f64| Use { client: at as u32, fan, shares: [share, share * client.write_share] };
            let fan = routing.add_fan(machine, client.node, &client.homes.own, &mut pair_numbers);
            routing.uses.push(used(fan, 1.0));
            for (share, part) in &client.homes.shared {
                let fan = *shared_fans
                    .entry((client.node, part.as_ptr()))
                    .or_insert_with(|| routing.add_fan(machine, client.node, part, &mut pair_numbers));
                routing.uses.push(used(fan, *share));
            }
        }
        let mut is_visited = vec![false; stations::count(machine)];
        let visited = routing.visits.iter().map(|visit| visit.station).chain(stations::probed(machine));
        routing.stations =
            visited.filter(|&station| !std::mem::replace(&mut is_visited[station], true)).collect();
        routing
    }

    fn add_fan(&mut self, machine: &Machine, from: usize, homes: &Shares, pair_numbers: &mut [u32]) -> u32 {
        let first_branch = self.branches.len() as u32;
        for &(home, share) in homes {
            let number = &mut pair_numbers[from * machine.nodes.len() + home];
            if *number == UNUSED {
                *number = self.pairs.len() as u32;
                let first_visit = self.visits.len();
                stations::add_visits(machine, from, home, &mut self.visits);
                self.pairs.push(Pair { from, home, visits: first_visit..self.visits.len() });
            }
            self.branches.push((*number, share));
        }
        self.fans.push(first_branch..self.branches.len() as u32);
        self.fans.len() as u32 - 1
    }

    #[inline]
    fn branches_of(&self, fan: &Range<u32>) -> &[(u32, f64)] {
        &self.branches[fan.start as usize..fan.end as usize]
    }

    /// By pair: what it carries when each client makes its number of requests.
    pub(super) fn requests_by_pair(&self, by_client: &[f64]) -> Vec<AllAndStores> {
        let add = |sums: &mut AllAndStores, [all, stores]: AllAndStores, times: f64| {
            *sums = [sums[0] + times * all, sums[1] + times * stores];
        };
        let (mut by_fan, mut by_pair) = (vec![[0.0; 2]; self.fans.len()], vec![[0.0; 2]; self.pairs.len()]);
        for used in &self.uses {
            add(&mut by_fan[used.fan as usize], used.shares, by_client[used.client as usize]);
        }
        for (fan, requests) in self.fans.iter().zip(by_fan) {
            for &(pair, share) in self.branches_of(fan) {
                add(&mut by_pair[pair as usize], requests, share);
            }
        }
        by_pair
    }

    /// By client: the mean over its requests of a figure that each pair gives any request, and adds for a store.
    pub(super) fn means(&self, of_pair: impl Fn(&Pair) -> AllAndStores) -> Vec<f64> {
        let by_pair = Vec::from_iter(self.pairs.iter().map(of_pair));
        let by_fan = Vec::from_iter(self.fans.iter().map(|fan| {
            self.branches_of(fan).iter().fold([0.0; 2], |[all, stores], &(pair, share)| {
                [all + share * by_pair[pair as usize][0], stores + share * by_pair[pair as usize][1]]
            })
        }));
        let mut by_client = vec![0.0; self.clients];
        for Use { client, fan, shares } in &self.uses {
            let [all, stores] = by_fan[*fan as usize];
            by_client[*client as usize] += shares[0] * all + shares[1] * stores;
        }
        by_client
    }

    /// By client: the share of its requests that its own node serves.
    pub fn local_shares(&self) -> Vec<f64> {
        self.means(|pair| [f64::from(pair.from == pair.home), 0.0])
    }
}
