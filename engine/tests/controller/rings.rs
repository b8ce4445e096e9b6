//! The rings alone, under the worst loads.

use numalab_base::Random;
use numalab_controller::rings::{NODES, Rings, Stop};
use numalab_controller::spec::{RingDesign, RingSpec};

const CLOCKS: u64 = 4000;

/// Every node that has a destination always has a flit to send. Then the flood stops, and every flit must have
/// arrived, once. Returns the longest time that one took.
fn flood(spec: &RingSpec, mut destination: impl FnMut(usize) -> Option<usize>) -> u64 {
    let (mut rings, mut sent, mut longest) = (Rings::new(spec).unwrap(), Vec::new(), 0);
    let is_waiting = |rings: &Rings, node| {
        let mut stops = rings
            .layout
            .rings
            .iter()
            .flat_map(|ring| &ring.stops)
            .zip(rings.layout.entrances.iter().flatten());
        stops.any(|(stop, entrances)| {
            *stop == Stop::Node(node) && entrances.iter().any(|entrance| !entrance.flits.is_empty())
        })
    };
    for now in 0..3 * CLOCKS {
        for node in (0..NODES).filter(|_| now < CLOCKS) {
            if let Some(to) = destination(node).filter(|_| !is_waiting(&rings, node)) {
                rings.send(node, to, sent.len() as u32, now);
                sent.push(Some(to));
            }
        }
        for flit in rings.tick(now) {
            assert_eq!(sent[flit.packet as usize].take(), Some(flit.to.into()));
            longest = longest.max(now - flit.sent);
        }
    }
    assert!(rings.is_empty() && sent.iter().all(Option::is_none), "{spec:?}");
    longest
}

/// Rings 0 and 2 flood each other, past rings 1 and 3, which send to each other too.
fn opposite(node: usize) -> Option<usize> {
    Some((node + NODES / 2) % NODES)
}

/// Three rings send all that they have to the fourth.
fn hot_ring(node: usize) -> Option<usize> {
    Some(if node < 4 { (node + 2) % 4 } else { node % 4 })
}

/// Three rings send all that they have to two nodes of the fourth.
fn hot_pair(node: usize) -> Option<usize> {
    (node >= 4).then_some(node % 2)
}

fn hird(injection_guarantee: bool, transfer_guarantee: bool) -> RingSpec {
    RingSpec { design: RingDesign::Hird, injection_guarantee, transfer_guarantee, ..RingSpec::default() }
}

#[test]
fn every_flit_arrives_soon_under_the_worst_loads() {
    for design in [RingDesign::Hird, RingDesign::Single, RingDesign::Buffered] {
        let (spec, mut random) = (RingSpec { design, ..RingSpec::default() }, Random::new(1, "flood"));
        let longest = [
            flood(&spec, opposite),
            flood(&spec, hot_ring),
            flood(&spec, hot_pair),
            flood(&spec, |node| (node > 0).then_some(0)),
            flood(&spec, |node| Some((node + 1 + random.below(NODES - 1)) % NODES)),
        ];
        // Buffered rings promise only that they never deadlock.
        assert!(
            design == RingDesign::Buffered || longest.iter().all(|&clocks| clocks < CLOCKS / 4),
            "{design:?}: {longest:?}"
        );
    }
}

#[test]
fn a_flit_starves_when_the_guarantees_are_off() {
    // It arrives only once the flood has stopped.
    assert!(flood(&hird(false, false), hot_ring) > CLOCKS - 200);
    // Here the injection guarantee alone does not help, since the flit is on a ring and keeps losing at a bridge.
    assert!(flood(&hird(true, false), hot_pair) > CLOCKS - 200);
}
