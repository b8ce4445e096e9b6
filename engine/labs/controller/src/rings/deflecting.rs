//! Rings without buffers: HiRD, and the single ring. A flit never stops. If a bridge is full, it goes round again.

use super::{Flit, LOCAL_RINGS, Lanes, Layout, Riding, Stop};
use crate::request::Clock;
use crate::spec::RingSpec;

/// The clocks that word of a starving sender takes to reach a coordinator and then every node.
const SIGNAL_CLOCKS: u32 = 20;

/// The deflected flit that a bridge keeps an eye on in one lane.
#[derive(Clone, Copy)]
struct Watch {
    slot: usize,
    flit: u64,
    laps: u32,
}

#[derive(Clone)]
struct Lane {
    /// One for each clock of a lap. They stay in place here, and the stops move past them.
    slots: Vec<Option<Flit>>,
    /// By stop.
    watches: Vec<Option<Watch>>,
}

#[derive(Clone)]
pub struct Deflecting {
    /// By ring.
    lanes: Vec<Vec<Lane>>,
    spec: RingSpec,
    /// The flits that found their bridge full in this clock: bridge, ring, lane and slot.
    blocked: Vec<[usize; 4]>,
}

/// The slot that is at a stop, when the ring has turned by so many clocks of a lap.
fn slot_at(stop: usize, hop: usize, lane: usize, turned: usize, lap: usize) -> usize {
    let slot = stop * hop + if lane % 2 == 1 { turned } else { lap - turned };
    if slot >= lap { slot - lap } else { slot }
}

impl Deflecting {
    pub fn new(layout: &Layout, spec: &RingSpec) -> Self {
        let lanes = layout.rings.iter().map(|ring| {
            let stops = ring.stops.len();
            vec![Lane { slots: vec![None; stops * ring.hop], watches: vec![None; stops] }; ring.lanes]
        });
        Self { lanes: lanes.collect(), spec: spec.clone(), blocked: Vec::new() }
    }

    /// Calls `visit` with each ring, lane and stop, and the slot that is there.
    fn at_stops(
        &mut self,
        layout: &mut Layout,
        now: Clock,
        mut visit: impl FnMut(&mut Layout, &mut Lane, [usize; 4]),
    ) {
        for (ring, lanes) in self.lanes.iter_mut().enumerate() {
            let (hop, stops) = (layout.rings[ring].hop, layout.rings[ring].stops.len());
            let turned = (now % (hop * stops) as Clock) as usize;
            for (lane, own) in lanes.iter_mut().enumerate() {
                (0..stops).for_each(|stop| {
                    visit(layout, own, [ring, lane, stop, slot_at(stop, hop, lane, turned, hop * stops)])
                });
            }
        }
    }

    fn leave(&mut self, layout: &mut Layout, now: Clock) {
        let (guards, laps, mut blocked) =
            (self.spec.transfer_guarantee, self.spec.laps, std::mem::take(&mut self.blocked));
        blocked.clear();
        self.at_stops(layout, now, |layout, own, [ring, lane, stop, slot]| {
            let (watch, riding) = (&mut own.watches[stop], &mut own.slots[slot]);
            // The watched flit may have left by another bridge.
            watch.take_if(|watch| watch.slot == slot && riding.is_none_or(|flit| flit.id != watch.flit));
            let Some(flit) = riding.as_mut().filter(|flit| layout.rings[ring].leaves_at(flit, stop)) else {
                return;
            };
            let Stop::Bridge(bridge) = layout.rings[ring].stops[stop] else {
                return layout.arrivals.extend(riding.take());
            };
            let is_reserved = watch.is_some_and(|watch| watch.laps >= laps && watch.slot != slot);
            let queue = layout.transfer_queue(ring, bridge, lane);
            if queue.has_room() && !is_reserved {
                watch.take_if(|watch| watch.slot == slot);
                return queue.flits.extend(riding.take());
            }
            if guards {
                let watch = watch.get_or_insert(Watch { slot, flit: flit.id, laps: 0 });
                watch.laps += u32::from(watch.slot == slot);
            }
            blocked.push([bridge, ring, lane, slot]);
        });
        self.blocked = blocked;
    }

    /// If both rings of a bridge were full of flits for each other, none could ever move. So when a flit is
    /// blocked on each side, each takes a place in its queue, and the queues' first flits take their slots.
    fn swap_or_deflect(&mut self, layout: &mut Layout) {
        let jammed = |layout: &mut Layout, [bridge, ring, lane, _]: [usize; 4]| {
            !layout.transfer_queue(ring, bridge, lane).has_room()
        };
        while let Some(one) = self.blocked.pop() {
            let faces = |other: &[usize; 4]| {
                other[0] == one[0] && (other[1] == LOCAL_RINGS) != (one[1] == LOCAL_RINGS)
            };
            let partner = self
                .blocked
                .iter()
                .position(|other| faces(other) && jammed(layout, *other) && jammed(layout, one));
            let Some(other) = partner.map(|at| self.blocked.swap_remove(at)) else {
                let [_, ring, lane, slot] = one;
                self.lanes[ring][lane].slots[slot].iter_mut().for_each(|flit| flit.deflections += 1);
                layout.tally.deflections += 1;
                continue;
            };
            let heads =
                [other, one].map(|[bridge, ring, lane, _]| layout.transfer_queue(ring, bridge, lane).take());
            for ([bridge, ring, lane, slot], head) in [one, other].into_iter().zip(heads) {
                let leaving = std::mem::replace(&mut self.lanes[ring][lane].slots[slot], head);
                layout.transfer_queue(ring, bridge, lane).flits.extend(leaving);
            }
        }
    }
}

impl Lanes for Deflecting {
    fn tick(&mut self, layout: &mut Layout, now: Clock, longest_wait: u32) {
        self.leave(layout, now);
        self.swap_or_deflect(layout);
        // While anyone starves, a node may send only if it has waited as long. Bridges go on, since they empty the rings.
        let throttles =
            self.spec.injection_guarantee && longest_wait > self.spec.starving_clocks + SIGNAL_CLOCKS;
        self.at_stops(layout, now, |layout, own, [ring, lane, stop, slot]| {
            if own.slots[slot].is_none() {
                let is_throttled = throttles && matches!(layout.rings[ring].stops[stop], Stop::Node(_));
                own.slots[slot] = layout
                    .admit(ring, stop, lane, |entrance, _| !is_throttled || entrance.starved == longest_wait);
            }
        });
    }

    fn riding(&self, layout: &Layout, now: Clock) -> Vec<Riding> {
        let mut all = Vec::new();
        for (ring, lanes) in self.lanes.iter().enumerate() {
            for (lane, Lane { slots, .. }) in lanes.iter().enumerate() {
                let (lap, hop) = (slots.len(), layout.rings[ring].hop as f64);
                let turned = (now % lap as Clock) as usize;
                let at = |place| {
                    Some(Riding {
                        ring,
                        lane,
                        position: place as f64 / hop,
                        flit: slots[slot_at(place, 1, lane, turned, lap)]?,
                    })
                };
                all.extend((0..lap).filter_map(at));
            }
        }
        all
    }
}
