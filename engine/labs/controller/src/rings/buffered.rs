//! The same hierarchy with buffers at every stop. A flit moves on only when the next buffer has room.
//!
//! Two rules prevent deadlock. Flits that have yet to climb to the global ring have buffers of their own, and a
//! flit enters a ring only if it leaves a place free.

use super::{Flit, LOCAL_RINGS, Lanes, Layout, NODES, Riding, Stop};
use crate::request::Clock;
use crate::spec::RingSpec;
use std::collections::VecDeque;

/// The flits on the link into a stop and in its buffer, each with the clock at which it gets there.
type Buffer = VecDeque<(Clock, Flit)>;

#[derive(Clone)]
pub struct Buffered {
    /// By ring, lane and stop: for flits that need not climb, and for those that must.
    buffers: Vec<Vec<Vec<[Buffer; 2]>>>,
    /// A link holds a flit for each clock of its hop, beside these.
    places: usize,
}

impl Buffered {
    pub fn new(layout: &Layout, spec: &RingSpec) -> Self {
        let buffers =
            layout.rings.iter().map(|ring| vec![vec![Default::default(); ring.stops.len()]; ring.lanes]);
        Self { buffers: buffers.collect(), places: spec.buffer as usize }
    }

    fn serve(&mut self, layout: &mut Layout, [ring, lane, stop]: [usize; 3], now: Clock) {
        let (hop, stops, kind) =
            (layout.rings[ring].hop, layout.rings[ring].stops.len(), layout.rings[ring].stops[stop]);
        let (buffers, places) = (&mut self.buffers[ring][lane], self.places + hop);
        let next = (stop + if lane % 2 == 1 { stops - 1 } else { 1 }) % stops;
        let class_of = |flit: &Flit| {
            usize::from(ring != LOCAL_RINGS && usize::from(flit.to) / (NODES / LOCAL_RINGS) != ring)
        };
        let room = [0, 1].map(|class| places - buffers[next][class].len());
        let mut passing = None;
        for class in [0, 1] {
            let Some(&(_, flit)) = buffers[stop][class].front().filter(|(there, _)| *there <= now) else {
                continue;
            };
            match kind {
                _ if !layout.rings[ring].leaves_at(&flit, stop) => {
                    // Of two that could go on, the older does.
                    passing = passing
                        .into_iter()
                        .chain((room[class] > 0).then_some(flit))
                        .min_by_key(|flit: &Flit| flit.id);
                    continue;
                }
                Stop::Node(_) => layout.arrivals.push(flit),
                Stop::Bridge(bridge) => match layout.transfer_queue(ring, bridge, lane) {
                    queue if queue.has_room() => queue.flits.push_back(flit),
                    _ => continue,
                },
            }
            buffers[stop][class].pop_front();
        }
        let may_enter =
            |_: &_, flit: &Flit| room[class_of(flit)] > 1 && passing.is_none_or(|other| flit.id < other.id);
        let onward = layout
            .admit(ring, stop, lane, may_enter)
            .or_else(|| Some(buffers[stop][class_of(&passing?)].pop_front()?.1));
        if let Some(flit) = onward {
            buffers[next][class_of(&flit)].push_back((now + hop as Clock, flit));
        }
    }
}

impl Lanes for Buffered {
    fn tick(&mut self, layout: &mut Layout, now: Clock, _: u32) {
        // Local rings are served first, so a flit climbs in the clock in which it reaches a bridge, and descends in the next.
        for ring in 0..layout.rings.len() {
            for lane in 0..layout.rings[ring].lanes {
                (0..layout.rings[ring].stops.len())
                    .for_each(|stop| self.serve(layout, [ring, lane, stop], now));
            }
        }
    }

    fn riding(&self, layout: &Layout, now: Clock) -> Vec<Riding> {
        let mut all = Vec::new();
        for (ring, lanes) in self.buffers.iter().enumerate() {
            for (lane, stops) in lanes.iter().enumerate() {
                let per_clock = if lane % 2 == 1 { -1.0 } else { 1.0 } / layout.rings[ring].hop as f64;
                for (stop, buffers) in stops.iter().enumerate() {
                    let position = |there: Clock| stop as f64 - there.saturating_sub(now) as f64 * per_clock;
                    all.extend(buffers.iter().flatten().map(|&(there, flit)| Riding {
                        ring,
                        lane,
                        position: position(there),
                        flit,
                    }));
                }
            }
        }
        all
    }
}
