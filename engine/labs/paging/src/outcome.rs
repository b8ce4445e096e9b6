//! A finished run as the app plays it: its frames as one array, its events, its metrics and its answer.

use crate::frame::Frame;
use crate::jobs::Rehearsed;
use crate::rack::network::{Cargo, Carried};
use crate::run::Run;
use crate::views::{AnswerView, PagingResult};
use crate::{metrics, plan, stories};
use numalab_base::ratio;
use numalab_lab::{Field, FrameWriter, Playback, RunResult, history};

/// A fault counts when it starts, so rates look back over this many frames, or over one fault if that is longer.
const WINDOW_FRAMES: f64 = 8.0;
const LOST_PAGES: usize = 500;

pub fn result(playback: &Playback<Run>, floats: &mut Vec<f32>) -> RunResult {
    let (run, frames, start) = (playback.head(), playback.frames(), playback.start().frame());
    let frame_us = run.plan.epoch_us * playback.steps_per_frame() as f64;
    let fault_us = ratio(run.counts.fault_us, run.counts.faults).unwrap_or(0.0);
    let window = WINDOW_FRAMES.max(fault_us / frame_us).ceil() as usize;
    let write = |writer: &mut FrameWriter, index: usize| {
        let to = &frames[index];
        // The first frames look back to before the start, so that one early fault is no burst.
        let before_start = || Frame { time_us: to.time_us - fault_us.max(to.time_us), ..start.clone() };
        let from = index.checked_sub(window).map_or_else(before_start, |index| frames[index].clone());
        write_frame(writer, &from, to, &run.plan.job)
    };
    let events = history::timeline(frames.iter().flat_map(|frame| &frame.events));
    playback.result(metrics::of_run(run), events, floats, write)
}

pub fn findings(run: &Run) -> PagingResult {
    PagingResult {
        setups: plan::setups(&run.plan),
        answer: answer(run),
        lost: run
            .loss
            .iter()
            .flat_map(|loss| &loss.pages)
            .take(LOST_PAGES)
            .map(|&page| stories::named(run, page))
            .collect(),
        table: stories::table(run),
        faults: run.journal.faults.iter().map(|fault| stories::fault(run, fault)).collect(),
    }
}

fn answer(run: &Run) -> Option<AnswerView> {
    let answer = run.programs[0].answer().filter(|_| run.loss.is_none())?;
    let same_as_unpaged = run.plan.job.work.answer.as_ref() == Some(&answer);
    Some(AnswerView { summary: answer.summary, top: answer.top, same_as_unpaged })
}

fn write_frame(writer: &mut FrameWriter, from: &Frame, to: &Frame, job: &Rehearsed) {
    let rate = |link: usize, amount: &dyn Fn(&Carried) -> f64| {
        ratio(1e6 * (amount(&to.links[link]) - amount(&from.links[link])), to.time_us - from.time_us)
            .or(Some(0.0))
    };
    let packets = |link| rate(link, &|carried| carried.packets.iter().sum());
    let known = |(key, value): Field| (key, value.filter(|_| job.knows_writes || key != "write_backs"));
    let progress = ("progress_pct", Some(100.0 * to.counts.references / job.references()));
    writer.metrics(metrics::of_stretch(from, to).map(known).into_iter().chain([progress]));
    // `state` is a position in `ServerState`. The client and the switch have none.
    let mut node = |state, memory_bytes, link, rebuilt_pct| {
        writer.node([
            ("state", state),
            ("memory_bytes", memory_bytes),
            ("requests_per_s", packets(link)),
            ("rebuilt_pct", rebuilt_pct),
        ])
    };
    node(None, Some(to.local_bytes), 0, None);
    node(None, None, 0, None);
    for (index, server) in to.servers.iter().enumerate() {
        node(
            Some(f64::from(server.state as u8)),
            Some(server.stored_bytes),
            3 + 2 * index,
            server.rebuilt_pct,
        );
    }
    for link in 0..to.links.len() {
        let with = |cargo: Cargo| rate(link, &|carried| carried.packets[cargo as usize]);
        writer.link([
            ("events_per_s", packets(link)),
            ("data_per_s", with(Cargo::Data)),
            ("parity_per_s", with(Cargo::Parity)),
            ("rebuild_per_s", with(Cargo::Rebuild)),
            ("busy_pct", rate(link, &|carried| carried.busy_us / 1e4).map(|pct| pct.min(100.0))),
            ("bandwidth_gbps", rate(link, &|carried| carried.bytes / 1e9)),
        ]);
    }
}
