//! Where an option puts threads and memory, and where that memory ends up when nodes fill.

use super::host::Host;
use crate::advice::MARGIN_SHARE;
use serde::Serialize;

/// Rounding may leave this share of some memory without a place.
const DUST: f64 = 1e-9;

#[derive(Clone)]
pub struct Layout {
    pub crews: Vec<Crew>,
    /// Whether all crews are threads of one program, and wait for each other.
    pub is_one_program: bool,
    /// Whether it is a fault if a node fills, and the rest of its memory spills to another.
    pub must_not_spill: bool,
}

/// Threads and the memory that they use. Nodes are indexes.
#[derive(Clone)]
pub struct Crew {
    /// Nodes, each with its number of threads.
    pub seats: Vec<(usize, u32)>,
    pub bytes: f64,
    /// This share of the memory lies with the thread that uses it.
    pub local_share: f64,
    /// The rest is dealt out to these nodes, by weight.
    pub spread: Vec<(usize, f64)>,
    /// The nodes that its memory may take. It does not fit if it needs others.
    pub within: Vec<usize>,
}

/// From the best to the worst.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, ts_rs::TS)]
#[ts(rename = "PlanFit")]
#[serde(rename_all = "snake_case")]
pub enum Fit {
    /// In what is free, with a margin.
    Fits,
    /// No file gave the nodes' sizes.
    Unknown,
    /// The nodes are large enough, but too little of them is free.
    Tight,
    /// It fills a node, which this workload must not.
    FillsNode,
    TooLarge,
}

pub struct Settled {
    /// By crew and seat: the share of its requests that each node serves.
    pub homes: Vec<Vec<Vec<f64>>>,
    /// By node.
    pub bytes: Vec<f64>,
    /// The nodes that were asked for more than they had.
    pub filled: Vec<usize>,
}

/// Memory that is meant for one node. Only the threads of `seat` use it, or else the whole crew.
struct Wish {
    crew: usize,
    seat: Option<usize>,
    node: usize,
    bytes: f64,
}

impl Crew {
    /// With its memory dealt out evenly.
    pub fn over(seats: Vec<(usize, u32)>, bytes: f64, memory: &[usize]) -> Self {
        let spread = memory.iter().map(|&node| (node, 1.0)).collect();
        Self { seats, bytes, local_share: 0.0, spread, within: memory.to_vec() }
    }

    pub fn threads(&self) -> u32 {
        self.seats.iter().map(|(_, threads)| threads).sum()
    }

    pub fn spread_shares(&self) -> impl Iterator<Item = (usize, f64)> + '_ {
        let total: f64 = self.spread.iter().map(|(_, weight)| weight).sum();
        self.spread.iter().map(move |&(node, weight)| (node, (1.0 - self.local_share) * weight / total))
    }

    /// The share of the crew's work that a seat does.
    pub fn share_of(&self, seat: usize) -> f64 {
        f64::from(self.seats[seat].1) / f64::from(self.threads())
    }
}

impl Layout {
    pub fn of(crew: Crew) -> Self {
        Self { crews: vec![crew], is_one_program: true, must_not_spill: false }
    }

    pub fn threads(&self) -> u32 {
        self.crews.iter().map(Crew::threads).sum()
    }

    pub fn with_local_share(&self, local_share: f64) -> Self {
        let crews = self.crews.iter().map(|crew| Crew { local_share, ..crew.clone() }).collect();
        Self { crews, ..*self }
    }

    /// Whether it fits, and where its memory would lie: in what is free, or else in the emptied nodes.
    pub fn fit(&self, host: &Host) -> (Fit, Option<Settled>) {
        let is_sound = |settled: &Settled| !self.must_not_spill || settled.filled.is_empty();
        let with_margin = Vec::from_iter(host.free_bytes.iter().map(|free| free * (1.0 - MARGIN_SHARE)));
        if self.settle(host, &with_margin).is_some_and(|settled| is_sound(&settled)) {
            return (
                if host.knows_sizes { Fit::Fits } else { Fit::Unknown },
                self.settle(host, &host.free_bytes),
            );
        }
        let sizes = Vec::from_iter(host.machine.nodes.iter().map(|node| node.memory_bytes as f64));
        match self.settle(host, &sizes) {
            Some(settled) if is_sound(&settled) => (Fit::Tight, Some(settled)),
            Some(settled) => (Fit::FillsNode, Some(settled)),
            None => (Fit::TooLarge, None),
        }
    }

    fn wishes(&self, host: &Host) -> Vec<Wish> {
        let mut wishes = Vec::new();
        for (at, crew) in self.crews.iter().enumerate() {
            wishes.extend(crew.seats.iter().enumerate().map(|(seat, &(node, _))| Wish {
                crew: at,
                seat: Some(seat),
                node: host.machine.nearest_memory(node),
                bytes: crew.bytes * crew.local_share * crew.share_of(seat),
            }));
            let spread = crew.spread_shares();
            wishes.extend(spread.map(|(node, share)| Wish {
                crew: at,
                seat: None,
                node,
                bytes: crew.bytes * share,
            }));
        }
        wishes.retain(|wish| wish.bytes > 0.0);
        wishes
    }

    /// A node that is asked for too much serves all wishes in the same proportion. The rest spills in Linux's order.
    fn settle(&self, host: &Host, room: &[f64]) -> Option<Settled> {
        let (wishes, count) = (self.wishes(host), room.len());
        let mut asked = vec![0.0; count];
        wishes.iter().for_each(|wish| asked[wish.node] += wish.bytes);
        let mut bytes = Vec::from_iter((0..count).map(|node| asked[node].min(room[node])));
        let mut homes =
            Vec::from_iter(self.crews.iter().map(|crew| vec![vec![0.0; count]; crew.seats.len()]));
        for wish in &wishes {
            let crew = &self.crews[wish.crew];
            let mut place = |node: usize, placed: f64| match wish.seat {
                Some(seat) => homes[wish.crew][seat][node] += placed / crew.bytes / crew.share_of(seat),
                None => homes[wish.crew].iter_mut().for_each(|seat| seat[node] += placed / crew.bytes),
            };
            let mut left = wish.bytes * (1.0 - room[wish.node] / asked[wish.node]).max(0.0);
            place(wish.node, wish.bytes - left);
            for &node in host.machine.spill_order(wish.node) {
                if left > 0.0 && crew.within.contains(&node) {
                    let taken = left.min(room[node] - bytes[node]).max(0.0);
                    place(node, taken);
                    (bytes[node], left) = (bytes[node] + taken, left - taken);
                }
            }
            if left > DUST * wish.bytes {
                return None;
            }
        }
        Some(Settled { homes, bytes, filled: (0..count).filter(|&node| asked[node] > room[node]).collect() })
    }
}
