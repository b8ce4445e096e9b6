//! The rings that carry requests and lines between 16 nodes, flit by flit.
//!
//! This file has what all designs share: the layout, routing, and the queues at which flits enter a ring.

mod buffered;
mod deflecting;

use crate::request::Clock;
use crate::spec::{RingDesign, RingSpec};
use std::collections::VecDeque;

pub const NODES: usize = 16;
const LOCAL_RINGS: usize = 4;
/// Each way.
const GLOBAL_LANES: usize = 2;

#[derive(Debug, Clone, Copy)]
pub struct Flit {
    pub id: u64,
    /// The sender's name for what it is a part of.
    pub packet: u32,
    pub to: u8,
    pub sent: Clock,
    pub deflections: u32,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Node(usize),
    /// Bridges `2r` and `2r + 1` join local ring `r` to the global ring.
    Bridge(usize),
}

#[derive(Clone)]
pub struct Ring {
    pub stops: Vec<Stop>,
    pub hop: usize,
    /// Even lanes run towards higher stops, and odd lanes back.
    pub lanes: usize,
    /// By destination and stop: whether a flit leaves the ring there, and otherwise whether odd lanes are its shorter way.
    ways: [Vec<(bool, bool)>; NODES],
}

impl Ring {
    fn new(stops: Vec<Stop>, hop: u32, lanes: usize) -> Self {
        let count = stops.len();
        let ways = std::array::from_fn(|to| {
            let is_global = !stops.iter().any(|stop| matches!(stop, Stop::Node(_)));
            let leaves = |at: usize| match stops[at % count] {
                Stop::Node(node) => node == to,
                Stop::Bridge(bridge) if is_global => bridge / 2 == to / (NODES / LOCAL_RINGS),
                Stop::Bridge(_) => !stops.contains(&Stop::Node(to)),
            };
            let hops = |at: usize, stride: usize| (1..count).find(|hops| leaves(at + hops * stride));
            // Ties go both ways, by destination.
            let is_back =
                |at| hops(at, count - 1) < hops(at, 1) || hops(at, count - 1) == hops(at, 1) && to % 2 == 1;
            (0..count).map(|at| (leaves(at), is_back(at))).collect()
        });
        Self { stops, hop: hop as usize, lanes, ways }
    }

    fn leaves_at(&self, flit: &Flit, stop: usize) -> bool {
        self.ways[usize::from(flit.to)][stop].0
    }

    fn suits(&self, flit: &Flit, stop: usize, lane: usize) -> bool {
        self.ways[usize::from(flit.to)][stop].1 == (lane % 2 == 1)
    }
}

/// Flits that wait to enter a ring: at a node, or in a bridge.
#[derive(Clone, Default)]
pub struct Entrance {
    pub flits: VecDeque<Flit>,
    capacity: usize,
    /// Clocks since its first flit could first have entered.
    starved: u32,
}

impl Entrance {
    fn has_room(&self) -> bool {
        self.flits.len() < self.capacity
    }

    fn take(&mut self) -> Option<Flit> {
        self.starved = 0;
        self.flits.pop_front()
    }
}

#[derive(Debug, Clone, Copy, Default)]
pub struct FlitTally {
    pub sent: u64,
    pub arrived: u64,
    /// Summed over those that arrived.
    pub clocks: u64,
    pub longest: Clock,
    pub deflections: u64,
}

/// All but the flits that are on their way round.
#[derive(Clone)]
pub struct Layout {
    /// The global ring, if there is one, is last.
    pub rings: Vec<Ring>,
    /// By ring and stop. A node has one for each direction, and a bridge one for each lane of its other ring.
    pub entrances: Vec<Vec<Vec<Entrance>>>,
    pub tally: FlitTally,
    arrivals: Vec<Flit>,
}

impl Layout {
    fn new(spec: &RingSpec) -> Self {
        use Stop::{Bridge, Node};
        let local = |ring: usize| {
            let (node, bridge) = (ring * NODES / LOCAL_RINGS, 2 * ring);
            let stops = [
                Bridge(bridge),
                Node(node),
                Node(node + 1),
                Bridge(bridge + 1),
                Node(node + 2),
                Node(node + 3),
            ];
            Ring::new(stops.into(), spec.local_hop, 2)
        };
        let global = Ring::new((0..2 * LOCAL_RINGS).map(Bridge).collect(), spec.global_hop, 2 * GLOBAL_LANES);
        let rings: Vec<Ring> = match spec.design {
            RingDesign::Single => vec![Ring::new((0..NODES).map(Node).collect(), spec.local_hop, 2)],
            _ => (0..LOCAL_RINGS).map(local).chain([global]).collect(),
        };
        let at_stop = |ring: usize, stop: &Stop| {
            let (count, capacity) = match stop {
                Node(_) => (2, usize::MAX),
                Bridge(_) if ring == LOCAL_RINGS => (2, spec.up_queue as usize),
                Bridge(_) => (2 * GLOBAL_LANES, spec.down_queue as usize),
            };
            vec![Entrance { capacity, ..Entrance::default() }; count]
        };
        let of_ring =
            |(index, ring): (usize, &Ring)| ring.stops.iter().map(|stop| at_stop(index, stop)).collect();
        let entrances = rings.iter().enumerate().map(of_ring).collect();
        Self { rings, entrances, tally: FlitTally::default(), arrivals: Vec::new() }
    }

    /// The ring and the stop on the other side of a bridge.
    fn across(&self, ring: usize, bridge: usize) -> (usize, usize) {
        if ring == LOCAL_RINGS { (bridge / 2, 3 * (bridge % 2)) } else { (LOCAL_RINGS, bridge) }
    }

    /// The queue that a flit joins when it leaves a lane at a bridge.
    fn transfer_queue(&mut self, ring: usize, bridge: usize, lane: usize) -> &mut Entrance {
        let (other, stop) = self.across(ring, bridge);
        &mut self.entrances[other][stop][lane]
    }

    /// Of the queues at a stop whose first flit wants this lane and is `allowed`, takes from the one that has waited longest.
    fn admit(
        &mut self,
        ring: usize,
        stop: usize,
        lane: usize,
        allowed: impl Fn(&Entrance, &Flit) -> bool,
    ) -> Option<Flit> {
        let wants = |entrance: &&mut Entrance| {
            entrance
                .flits
                .front()
                .is_some_and(|flit| self.rings[ring].suits(flit, stop, lane) && allowed(entrance, flit))
        };
        self.entrances[ring][stop].iter_mut().filter(wants).max_by_key(|entrance| entrance.starved)?.take()
    }
}

/// A flit on a ring. Its position counts stops.
pub struct Riding {
    pub ring: usize,
    pub lane: usize,
    pub position: f64,
    pub flit: Flit,
}

trait Lanes: dyn_clone::DynClone {
    /// `longest_wait` is that of the entrance that has starved longest.
    fn tick(&mut self, layout: &mut Layout, now: Clock, longest_wait: u32);
    fn riding(&self, layout: &Layout, now: Clock) -> Vec<Riding>;
}

dyn_clone::clone_trait_object!(Lanes);

#[derive(Clone)]
pub struct Rings {
    pub layout: Layout,
    lanes: Box<dyn Lanes>,
}

impl Rings {
    pub fn new(spec: &RingSpec) -> Option<Self> {
        let layout = Layout::new(spec);
        let lanes: Box<dyn Lanes> = match spec.design {
            RingDesign::None => return None,
            RingDesign::Buffered => Box::new(buffered::Buffered::new(&layout, spec)),
            RingDesign::Single | RingDesign::Hird => Box::new(deflecting::Deflecting::new(&layout, spec)),
        };
        Some(Self { layout, lanes })
    }

    pub fn is_empty(&self) -> bool {
        self.layout.tally.sent == self.layout.tally.arrived
    }

    /// `from` and `to` differ.
    pub fn send(&mut self, from: usize, to: usize, packet: u32, now: Clock) {
        let Layout { rings, entrances, tally, .. } = &mut self.layout;
        let flit = Flit { id: tally.sent, packet, to: to as u8, sent: now, deflections: 0 };
        for (ring, entrances) in rings.iter().zip(entrances) {
            if let Some(stop) = ring.stops.iter().position(|stop| *stop == Stop::Node(from)) {
                entrances[stop][usize::from(ring.suits(&flit, stop, 1))].flits.push_back(flit);
            }
        }
        tally.sent += 1;
    }

    /// Returns the flits that arrive. It must be called in every clock in which the rings are not empty.
    pub fn tick(&mut self, now: Clock) -> &[Flit] {
        let (layout, mut longest_wait) = (&mut self.layout, 0);
        for entrance in
            layout.entrances.iter_mut().flatten().flatten().filter(|entrance| !entrance.flits.is_empty())
        {
            entrance.starved = entrance.starved.saturating_add(1);
            longest_wait = longest_wait.max(entrance.starved);
        }
        layout.arrivals.clear();
        self.lanes.tick(layout, now, longest_wait);
        for flit in &layout.arrivals {
            layout.tally.arrived += 1;
            layout.tally.clocks += now - flit.sent;
            layout.tally.longest = layout.tally.longest.max(now - flit.sent);
        }
        &layout.arrivals
    }

    pub(crate) fn riding(&self, now: Clock) -> Vec<Riding> {
        self.lanes.riding(&self.layout, now)
    }
}
