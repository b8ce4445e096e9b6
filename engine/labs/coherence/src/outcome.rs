//! A finished run as the app plays it: its frames as one array, its events, its metrics and its findings.

use crate::frame::Frame;
use crate::memory::{AGE_BINS, Ages, Counts, LINE_BYTES, Monitor};
use crate::run::Run;
use crate::views::{AgeBin, CoherenceResult};
use crate::{metrics, plan};
use numalab_base::ratio;
use numalab_lab::{FrameWriter, Playback, RunResult, history};

/// Flushes and phases come in bursts, so rates look back over this share of the run.
const WINDOW_SHARE: f64 = 0.04;

pub fn result(playback: &Playback<Run>, floats: &mut Vec<f32>) -> RunResult {
    let (run, frames, start) = (playback.head(), playback.frames(), playback.start().frame());
    let window = (WINDOW_SHARE * frames.len() as f64).ceil() as usize;
    let write = |writer: &mut FrameWriter, index: usize| {
        write_frame(writer, index.checked_sub(window).map_or(&start, |index| &frames[index]), &frames[index])
    };
    let events = history::timeline(frames.iter().flat_map(|frame| &frame.events));
    playback.result(metrics::of_run(run), events, floats, write)
}

pub fn findings(run: &Run) -> CoherenceResult {
    let mut result = CoherenceResult {
        setups: plan::setups(&run.plan),
        ages: ages(&run.work.rack().memory.monitor),
        ..Default::default()
    };
    run.work.describe(&mut result);
    result
}

fn ages(Monitor { running, stalled, .. }: &Monitor) -> Vec<AgeBin> {
    let mut used = (0..AGE_BINS).filter(|&bin| running.bins[bin] > 0 || stalled.bins[bin] > 0);
    let Some(first) = used.next() else { return Vec::new() };
    let bin = |bin| AgeBin {
        from_s: Ages::edge_ns(bin) / 1e9,
        to_s: Ages::edge_ns(bin + 1) / 1e9,
        reads: running.bins[bin].into(),
        stalled_reads: stalled.bins[bin].into(),
    };
    (first..=used.next_back().unwrap_or(first)).map(bin).collect()
}

fn write_frame(writer: &mut FrameWriter, from: &Frame, to: &Frame) {
    let known = |value: f64| Some(value).filter(|_| !to.findings.writes_unknown);
    let rate = |socket: usize, count: fn(&Counts) -> u64| {
        let gain = count(&to.sockets[socket]) - count(&from.sockets[socket]);
        ratio(1e9 * gain as f64, to.time_ns - from.time_ns).unwrap_or(0.0)
    };
    let stretch = metrics::of_stretch(from, to);
    writer.metrics(
        metrics::frame_keys()
            .map(|key| (key, stretch[key]))
            .chain([("progress_pct", Some(100.0 * to.progress))]),
    );
    let node = |socket: usize| {
        let counts = &to.sockets[socket];
        [
            ("stalled", Some(f64::from(to.stalled >> socket & 1))),
            ("stale_reads", known(counts.stale_reads as f64)),
            ("flushes", known(counts.flushes as f64)),
            ("misses", known(counts.misses as f64)),
            ("accesses_per_s", Some(rate(socket, |counts| counts.loads + counts.stores))),
            ("stale_reads_per_s", known(rate(socket, |counts| counts.stale_reads))),
            ("flushes_per_s", known(rate(socket, |counts| counts.flushes))),
        ]
    };
    (0..to.sockets.len()).for_each(|socket| writer.node(node(socket)));
    // Global memory is the last node, and has none of these figures.
    writer.node(node(0).map(|(key, _)| (key, None)));
    for socket in 0..to.sockets.len() {
        let out = (rate(socket, |counts| counts.write_backs), rate(socket, |counts| counts.messages_out));
        let back = (rate(socket, |counts| counts.misses), rate(socket, |counts| counts.messages_in));
        for (lines, messages) in [out, back] {
            writer.link([
                ("events_per_s", known(lines + messages)),
                ("lines_per_s", known(lines)),
                ("messages_per_s", known(messages)),
                ("bandwidth_gbps", known(lines * LINE_BYTES as f64 / 1e9)),
            ]);
        }
    }
}
