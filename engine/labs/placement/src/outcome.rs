//! A finished run as the app plays it: its frames as one array, its events and its metrics.

use crate::frame::Frame;
use crate::metrics;
use crate::run::Run;
use numalab_base::{Basis, ratio};
use numalab_lab::playback::Frame as _;
use numalab_lab::{FrameWriter, Playback, RunResult, history};
use numalab_model::traffic::tally::StationTally;

pub fn result(playback: &Playback<Run>, floats: &mut Vec<f32>) -> RunResult {
    let run = playback.head();
    let (machine, timed) = (&run.plan.periods[0].machine, metrics::is_timed(&run.plan.periods[0].work));
    let (frames, placed) = (playback.frames(), run.policy_basis() != Some(Basis::Unknown));
    let whole_run = metrics::of_run(run);
    let mut so_far = Frame::new(machine);
    let write_frame = |writer: &mut FrameWriter, index: usize| {
        // Faults come in bursts with nothing between, so their shares are those of the run so far.
        let window = if timed {
            &frames[index]
        } else {
            so_far.merge(&frames[index]);
            &so_far
        };
        // What the whole run cannot tell, no part of it can.
        let is_known = |key| run.failure.is_some() || whole_run.get(key) != Some(&None);
        writer.metrics(
            metrics::of_frame(window, machine, timed)
                .map(|(key, value)| (key, value.filter(|_| is_known(key)))),
        );
        write_stations(writer, &frames[index], window, timed, placed);
    };
    // Latency and load are modelled even where the placement under them was measured.
    let basis =
        run.policy_basis().filter(|basis| !timed || *basis == Basis::Unknown).unwrap_or(Basis::Modelled);
    let events = history::timeline(frames.iter().flat_map(|frame| &frame.events));
    RunResult { basis, ..playback.result(whole_run.clone(), events, floats, write_frame) }
}

/// Shares are taken from `window`, which ends with `frame`.
fn write_stations(writer: &mut FrameWriter, frame: &Frame, window: &Frame, timed: bool, placed: bool) {
    let traffic = &frame.traffic;
    let known = timed && traffic.requests > 0.0;
    let load = |station: &StationTally| {
        station.load(traffic.time_s).map(|(key, value)| (key, value.filter(|_| known)))
    };
    let (controllers, links) = traffic.stations.split_at(frame.used_bytes.len());
    for (node, (controller, &used_bytes)) in controllers.iter().zip(&frame.used_bytes).enumerate() {
        let share =
            ("share_pct", ratio(100.0 * window.traffic.stations[node].requests, window.traffic.requests));
        writer.node(
            [share]
                .into_iter()
                .chain(load(controller))
                .chain([("memory_bytes", placed.then_some(used_bytes as f64))]),
        );
    }
    for link in links {
        writer.link([("events_per_s", ratio(link.requests, traffic.time_s))].into_iter().chain(load(link)));
    }
}
