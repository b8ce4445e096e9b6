//! Counters as traffic on the stage. With more than two places, a counter does not say which is at the other end of
//! a link, so all meet at one card.

use crate::traffic::{self, Load, Moment, Traffic};
use numalab_base::{Basis, limits};
use numalab_model::machine::LINE_BYTES;
use numalab_model::machine::view::{LinkView, MachineView, NodeView};
use numalab_readers::counter_log::{Counters, Meaning};

const MOST_FRAMES: usize = 600;

/// Bytes in each interval, and the usage that goes with them.
struct Flow(Vec<Option<f64>>, Vec<Option<f64>>);

pub fn traffic(counters: &Counters, floats: &mut Vec<f32>) -> Option<Traffic> {
    let has_bytes = |place: &Option<u32>| {
        let links = [Meaning::LinkIn, Meaning::LinkOut].map(|meaning| counters.summed(*place, meaning));
        links.iter().chain([&counters.memory_bytes(*place)]).any(|bytes| counters.mean_rate(bytes).is_some())
    };
    let mut places: Vec<Option<u32>> =
        counters.places().into_iter().take(limits::SIMULATED_NODES).filter(has_bytes).collect();
    if places.len() > 1 {
        places.retain(Option::is_some);
    }
    let mut names: Vec<String> = places.iter().map(|&place| counters.name_of(place)).collect();
    let mut memories: Vec<Flow> =
        places.iter().map(|&place| Flow(counters.memory_bytes(place), Vec::new())).collect();
    let links = links(counters, &places);
    if links.iter().any(|((from, _), _)| *from == places.len()) {
        names.push("Interconnect".into());
        memories.push(Flow(Vec::new(), Vec::new()));
    }

    // Intervals differ a little in length; each frame takes those that start in it.
    let (duration_s, timed) =
        (counters.spans_s.iter().flatten().sum::<f64>(), counters.spans_s.iter().flatten().count());
    let per_frame = timed.div_ceil(MOST_FRAMES).max(1);
    let intervals: Vec<usize> =
        (0..counters.spans_s.len()).filter(|&at| counters.spans_s[at].is_some()).collect();
    let moment = |intervals: &[usize]| {
        let rate = |amounts: &[Option<f64>]| {
            let known = intervals
                .iter()
                .filter_map(|&at| amounts.get(at).copied().flatten().zip(counters.spans_s[at]));
            known.reduce(|a, b| (a.0 + b.0, a.1 + b.1)).map(|(amount, span_s)| amount / span_s)
        };
        let load = |bytes_per_s: Option<f64>, busy_pct| Load {
            events_per_s: bytes_per_s.map(|rate| rate / LINE_BYTES),
            gbps: bytes_per_s.map(|rate| rate / 1e9),
            busy_pct,
        };
        let of_flow = |Flow(bytes, usage): &Flow| load(rate(bytes), rate(usage));
        Moment {
            total: load(memories.iter().filter_map(|Flow(bytes, _)| rate(bytes)).reduce(|a, b| a + b), None),
            nodes: memories.iter().map(of_flow).collect(),
            links: links.iter().map(|(_, flow)| of_flow(flow)).collect(),
            ..Moment::default()
        }
    };
    let moments: Vec<Moment> = intervals.chunks(per_frame).map(moment).collect();
    (!places.is_empty()).then(|| Traffic {
        machine: machine(names.len(), links.iter().map(|(ends, _)| *ends)),
        names,
        noun: "line",
        result: traffic::result(&moments, duration_s / moments.len() as f64, Basis::Measured, floats),
    })
}

/// Each with its two ends, and followed by its reverse.
fn links(counters: &Counters, places: &[Option<u32>]) -> Vec<((usize, usize), Flow)> {
    let arriving = |at: usize| {
        let ports = counters
            .series
            .iter()
            .filter(|((_, own), series)| *own == places[at] && series.meaning == Meaning::LinkInUsage)
            .count();
        let usage = counters
            .summed(places[at], Meaning::LinkInUsage)
            .into_iter()
            .map(|sum| Some(sum? / ports as f64));
        Flow(counters.summed(places[at], Meaning::LinkIn), usage.collect())
    };
    let leaving = |at: usize| Flow(counters.summed(places[at], Meaning::LinkOut), Vec::new());
    let is_known = |Flow(bytes, _): &Flow| bytes.iter().any(Option::is_some);
    let between = |from: usize, to: usize| {
        ((from, to), Some(arriving(to)).filter(is_known).unwrap_or_else(|| leaving(from)))
    };
    let links: Vec<_> = match places.len() {
        0 | 1 => Vec::new(),
        2 => vec![between(0, 1), between(1, 0)],
        hub => (0..hub).flat_map(|at| [((hub, at), arriving(at)), ((at, hub), leaving(at))]).collect(),
    };
    if links.iter().any(|(_, flow)| is_known(flow)) { links } else { Vec::new() }
}

/// Counters tell nothing of sizes or speeds.
fn machine(cards: usize, links: impl Iterator<Item = (usize, usize)>) -> MachineView {
    let links = links.map(|(from, to)| LinkView::unknown((from as u32, to as u32))).collect();
    let nodes = (0..cards as u32).map(NodeView::unknown).collect();
    MachineView { links_inferred: true, ..MachineView::sketch("Counted host".into(), nodes, links) }
}
