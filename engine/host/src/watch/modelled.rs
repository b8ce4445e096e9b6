//! A process of a one-node host, as it would run on a server with two sockets.
//!
//! Its threads are dealt to the nodes in turn. A page lies with the thread that first touched it. Pages from before
//! the process was followed are taken to lie with its main thread, on the first node.

use crate::rates::rounded;
use crate::views::{Modelled, Outlook, SampledFlow};
use numalab_advisor::advice::ONE_THREAD;
use numalab_base::{Ranges, Result, ratio};
use numalab_model::machine::Machine;
use numalab_model::machine::spec::MachineSpec;
use numalab_model::machine::topology::{Topology, TopologyNode};
use std::collections::BTreeMap;

const NODES: u32 = 2;
const CPUS_PER_NODE: u32 = 32;
const NODE_BYTES: u64 = 128 << 30;
/// Beyond so many threads or ranges of pages, they are forgotten and learnt afresh.
const MOST_KNOWN: usize = 1 << 16;
/// The outlook's sums fade by a factor of e in this time, so that it does not flicker from tick to tick.
const MEMORY_S: f64 = 4.0;
const FEWEST_SAMPLES: f64 = 30.0;
const SEEN_PCT: f64 = 80.0;
const HARMLESS_REMOTE_PCT: f64 = 10.0;
/// Threads that keep to their own parts give 0, and threads that share all data 50.
const SHARED_REMOTE_PCT: f64 = 25.0;

pub fn machine() -> Result<Machine> {
    let node = |id| TopologyNode {
        cpus: Some((id * CPUS_PER_NODE..(id + 1) * CPUS_PER_NODE).collect()),
        memory_bytes: Some(NODE_BYTES),
        ..TopologyNode::unknown(id)
    };
    let topology = Topology::new((0..NODES).map(node).collect(), None);
    Machine::new(MachineSpec::from_topology("a modelled server", &topology)?)
}

/// Fading sums of the samples that left the cache.
#[derive(Default)]
struct Recent {
    by_thread: BTreeMap<u32, f64>,
    remote: f64,
    remote_at_best: f64,
    first_touch_seen: f64,
}

impl Recent {
    fn all(&self) -> f64 {
        self.by_thread.values().sum()
    }

    fn pct(&self, part: f64) -> Option<f64> {
        ratio(100.0 * part, self.all()).map(rounded)
    }

    fn outlook(&self) -> Outlook {
        let (all, squares) = (self.all(), self.by_thread.values().map(|own| own * own).sum::<f64>());
        let reaches = |part: f64, pct: f64| 100.0 * part >= pct * all;
        let is_seen = reaches(self.first_touch_seen, SEEN_PCT);
        if all < FEWEST_SAMPLES {
            Outlook::TooFewSamples
        } else if all * all < ONE_THREAD * squares {
            Outlook::OneThread
        } else if is_seen && !reaches(self.remote, HARMLESS_REMOTE_PCT) {
            Outlook::Local
        } else if reaches(self.remote_at_best, SHARED_REMOTE_PCT) {
            Outlook::Shared
        } else if is_seen {
            Outlook::Misplaced
        } else {
            Outlook::DependsOnFill
        }
    }

    fn fade(&mut self, span_s: f64) {
        let kept = (-span_s / MEMORY_S).exp();
        let sums = [&mut self.remote, &mut self.remote_at_best, &mut self.first_touch_seen];
        self.by_thread.values_mut().chain(sums).for_each(|sum| *sum *= kept);
        self.by_thread.retain(|_, sum| *sum > 1e-3);
    }
}

pub struct Server {
    machine: Machine,
    main_thread: u32,
    nodes_of_threads: BTreeMap<u32, u32>,
    homes: Ranges<u32>,
    /// By sampled address: the node that asked for it.
    askers: BTreeMap<u64, u32>,
    recent: Recent,
    /// Of this tick: the samples by the node that asks and the node that holds, and the threads that ran.
    samples: BTreeMap<(u32, u32), f64>,
    ran: BTreeMap<u32, u32>,
}

impl Server {
    pub fn new(main_thread: u32) -> Result<Self> {
        let (nodes_of_threads, homes, askers, recent, samples, ran) = Default::default();
        Ok(Self { machine: machine()?, main_thread, nodes_of_threads, homes, askers, recent, samples, ran })
    }

    fn node_of(&mut self, tid: u32) -> u32 {
        if self.nodes_of_threads.len() > MOST_KNOWN {
            self.nodes_of_threads.clear();
        }
        let next = (self.nodes_of_threads.len() as u32 + 1) % NODES;
        if tid == self.main_thread { 0 } else { *self.nodes_of_threads.entry(tid).or_insert(next) }
    }

    pub fn touch(&mut self, tid: u32, address: u64, bytes: u64) {
        if self.homes.count() > MOST_KNOWN {
            self.homes = Ranges::default();
        }
        let node = self.node_of(tid);
        self.homes.insert(address..address.saturating_add(bytes), node);
    }

    /// Only an access that `leaves_cache` is traffic.
    pub fn access(&mut self, tid: u32, address: u64, leaves_cache: bool) {
        let (node, seen_home) = (self.node_of(tid), self.homes.get(address).map(|(_, home)| *home));
        self.ran.insert(tid, node);
        if !leaves_cache {
            return;
        }
        let home = seen_home.unwrap_or(0);
        *self.samples.entry((node, home)).or_default() += 1.0;
        // A sample must not choose its own page's node, so the nearest earlier one below it does.
        let neighbour = self.askers.range(..=address).next_back().map_or(node, |(_, asker)| *asker);
        if self.askers.len() > MOST_KNOWN {
            self.askers.clear();
        }
        self.askers.insert(address, node);
        *self.recent.by_thread.entry(tid).or_default() += 1.0;
        self.recent.remote += f64::from(node != home);
        self.recent.remote_at_best += f64::from(node != neighbour);
        self.recent.first_touch_seen += f64::from(seen_home.is_some());
    }

    /// What was added since the last call.
    pub fn take(&mut self, span_s: f64, fits_in_cache: bool) -> Modelled {
        let (mut samples, ran) = (std::mem::take(&mut self.samples), std::mem::take(&mut self.ran));
        if fits_in_cache {
            (samples, self.recent) = Default::default();
        }
        let outlook = if fits_in_cache { Outlook::FitsInCache } else { self.recent.outlook() };
        let mut remote = [self.recent.remote, self.recent.remote_at_best];
        // Linux keeps a lone thread near its memory.
        if outlook == Outlook::OneThread {
            remote = [0.0; 2];
            for ((node, _), count) in std::mem::take(&mut samples) {
                *samples.entry((node, node)).or_default() += count;
            }
        }
        let flows = SampledFlow::within(span_s, samples);
        let modelled = Modelled {
            links_per_s: SampledFlow::over_links(&flows, &self.machine),
            threads: (0..NODES).map(|node| ran.values().filter(|&&own| own == node).count() as u32).collect(),
            flows,
            outlook,
            remote_pct: self.recent.pct(remote[0]),
            remote_at_best_pct: self.recent.pct(remote[1]),
            first_touch_seen_pct: self.recent.pct(self.recent.first_touch_seen),
        };
        self.recent.fade(span_s);
        modelled
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use numalab_base::Random;

    const SLICE: u64 = 1 << 28;

    /// Four threads, numbered from 0, and a slice for each. `user` picks between a random thread and the slice's own.
    fn run(filler: Option<fn(u32) -> u32>, user: fn(u32, u32) -> u32) -> Modelled {
        let mut server = Server::new(0).unwrap();
        for slice in 0..4 {
            filler.inspect(|filler| server.touch(filler(slice), u64::from(slice) * SLICE, SLICE));
        }
        let mut random = Random::new(1, "samples");
        for slice in (0..4).cycle().take(4000) {
            let address = u64::from(slice) * SLICE + random.below(SLICE as usize) as u64;
            server.access(user(random.below(4) as u32, slice), address, true);
        }
        server.take(1.0, false)
    }

    #[test]
    fn the_outlook_follows_from_who_fills_and_who_uses() {
        let (own, any): (fn(_, _) -> _, fn(_, _) -> _) = (|_, own| own, |any, _| any);
        let cases = [
            (run(Some(|slice| slice), own), Outlook::Local, 0.0, 0.0),
            (run(Some(|_| 0), own), Outlook::Misplaced, 50.0, 0.0),
            (run(None, own), Outlook::DependsOnFill, 50.0, 0.0),
            (run(None, any), Outlook::Shared, 50.0, 50.0),
            (run(None, |_, _| 1), Outlook::OneThread, 0.0, 0.0),
        ];
        for (modelled, outlook, remote_pct, at_best_pct) in cases {
            assert_eq!(modelled.outlook, outlook);
            assert!((modelled.remote_pct.unwrap() - remote_pct).abs() < 4.0, "{modelled:?}");
            assert!((modelled.remote_at_best_pct.unwrap() - at_best_pct).abs() < 4.0, "{modelled:?}");
            assert_eq!(modelled.links_per_s.iter().any(|&rate| rate > 0.0), remote_pct > 0.0);
        }
    }
}
