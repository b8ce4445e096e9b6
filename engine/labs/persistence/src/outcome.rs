//! A finished run as the app plays it: its frames as one array, its steps and its crashes.

use crate::metrics;
use crate::plan::Work;
use crate::run::{Frame, Run};
use crate::views::{PersistenceResult, StepView};
use numalab_base::ratio;
use numalab_lab::{FrameWriter, Playback, RunResult, history};

/// Throughput is taken over about this share of a run, or it would show each group commit.
const WINDOW: usize = 60;

pub fn result(playback: &Playback<Run>, floats: &mut Vec<f32>) -> RunResult {
    let (run, frames, start) = (playback.head(), playback.frames(), Frame::default());
    let earlier = |index: usize, by: usize| index.checked_sub(by).map_or(&start, |index| &frames[index]);
    let write_frame = |writer: &mut FrameWriter, index: usize| {
        let frame = &frames[index];
        let (known, before) =
            (metrics::of_stretch(earlier(index, frames.len().div_ceil(WINDOW)), frame), earlier(index, 1));
        let progress = if run.plan.is_stepped() {
            ratio(index as f64, (frames.len() - 1) as f64)
        } else {
            Some(frame.progress)
        };
        let progress = ("progress_pct", Some(100.0 * progress.unwrap_or(1.0)));
        writer.metrics(metrics::frame_keys().map(|key| (key, known[key])).chain([progress]));
        let (now, then) = (&frame.counts, &before.counts);
        for (now, then) in [
            (now.cpu_stores, then.cpu_stores),
            (now.cpu_loads, then.cpu_loads),
            (now.stores, then.stores),
            (now.loads, then.loads),
        ] {
            let [data, log, index] = [0, 1, 2].map(|kind| now[kind] - then[kind]);
            let lines = [
                ("events_per_s", data + log + index),
                ("data_per_s", data),
                ("log_per_s", log),
                ("index_per_s", index),
            ];
            writer.link(lines.map(|(key, lines)| (key, ratio(lines, frame.time_s - before.time_s))));
        }
    };
    let events = history::timeline(run.events.iter().map(|event| &**event));
    playback.result(metrics::of_run(run), events, floats, write_frame)
}

pub fn findings(run: &Run) -> PersistenceResult {
    PersistenceResult {
        steps: run.steps.iter().map(|step| StepView::clone(step)).collect(),
        statements: match &run.plan.work {
            Work::Typed(statements) => statements.iter().map(ToString::to_string).collect(),
            Work::Ycsb { .. } => Vec::new(),
        },
        crashes: run.crashes.clone(),
    }
}
