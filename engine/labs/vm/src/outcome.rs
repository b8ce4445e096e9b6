//! A finished run as the app plays it: its frames as one array, its decisions, and each VM's result.

use crate::account::Account;
use crate::frame::Frame;
use crate::guest::Guest;
use crate::host::MIB;
use crate::metrics;
use crate::run::Run;
use crate::views::{ApplicationView, Decision, DecisionStep, Size, VmGroup, VmResult, VmView};
use numalab_base::ratio;
use numalab_lab::{EventSource, FrameWriter, Playback, RunEvent, RunResult, history};

pub fn result(playback: &Playback<Run>, floats: &mut Vec<f32>) -> RunResult {
    let (run, frames) = (playback.head(), playback.frames());
    let events: Vec<RunEvent> = run.decisions.iter().filter_map(|decision| event(decision)).collect();
    let write = |writer: &mut FrameWriter, index: usize| write_frame(writer, &frames[index]);
    playback.result(metrics::of_run(run), history::timeline(events.iter()), floats, write)
}

/// The chart marks what moves something.
fn event(Decision { time_s, step, title, reason, .. }: &Decision) -> Option<RunEvent> {
    let source = match step {
        DecisionStep::Affected | DecisionStep::Stay | DecisionStep::Learn => return None,
        DecisionStep::Map | DecisionStep::Place | DecisionStep::Leave => EventSource::Workload,
        DecisionStep::Reshuffle | DecisionStep::Remap | DecisionStep::Refuse => EventSource::Policy,
        DecisionStep::ByHand => EventSource::Scenario,
    };
    Some(RunEvent { time_s: *time_s, source, title: title.clone(), reason: reason.clone() })
}

fn write_frame(writer: &mut FrameWriter, frame: &Frame) {
    let (known, traffic) = (metrics::of_frame(frame), &frame.traffic);
    writer.metrics(
        metrics::frame_keys()
            .map(|key| (key, known[key]))
            .chain([("progress_pct", Some(100.0 * frame.progress))]),
    );
    for (index, station) in traffic.stations.iter().enumerate() {
        let load = station.load(traffic.time_s);
        match frame.used_mib.get(index) {
            Some(mib) => writer.node([("memory_bytes", Some(mib * MIB))].into_iter().chain(load)),
            None => writer
                .link([("events_per_s", ratio(station.requests, traffic.time_s))].into_iter().chain(load)),
        }
    }
}

/// The mean of the VMs that have run and belong to it.
pub fn group(run: &Run, name: &str, belongs: impl Fn(&Guest) -> bool) -> Option<VmGroup> {
    let members = run.plan.work.guests.iter().zip(&run.vms).filter(|(guest, _)| belongs(guest));
    let mean = Account::mean(members.map(|(_, vm)| &vm.total));
    Some(VmGroup { name: name.into(), vms: mean.solo.round() as u32, performance: mean.performance()? })
}

pub fn findings(run: &Run) -> VmResult {
    let work = &run.plan.work;
    let vms = work.guests.iter().zip(&run.vms).zip(&run.solos).map(|((guest, vm), solo)| VmView {
        name: guest.request.name.clone(),
        application: guest.application.name.clone(),
        class: guest.request.class,
        sensitive: guest.request.sensitive,
        size: guest.size,
        vcpus: guest.request.vcpus as u32,
        memory_bytes: guest.request.memory_mib as f64 * MIB,
        arrives_s: guest.arrives_s,
        leaves_s: guest.leaves_s,
        refusal: vm.refusal.clone(),
        performance: vm.total.performance(),
        solo_ipc: solo.map(|solo| solo.ipc),
        solo_mpki: solo.map(|solo| 1e3 * solo.misses_per_instruction),
        remaps: vm.remaps,
    });
    let applications = work.applications.iter();
    VmResult {
        vms: vms.collect(),
        applications: applications
            .clone()
            .filter_map(|one| group(run, &one.name, |guest| guest.application == *one))
            .collect(),
        sizes: Size::ALL
            .into_iter()
            .filter_map(|size| group(run, size.name(), |guest| guest.size == Some(size)))
            .collect(),
        offered: applications
            .map(|one| ApplicationView { name: one.name.clone(), class: one.class })
            .collect(),
        decisions: run.decisions.iter().map(|decision| Decision::clone(decision)).collect(),
        decisions_left_out: run.decisions_left_out as u32,
    }
}
