//! What a trace cannot tell, and what its replay assumes. The weightiest comes first.

use super::Replay;
use super::survey::Survey;
use crate::work::Job;
use numalab_base::prose;
use numalab_model::trace::{Trace, TraceKind};

const HOW_TO_RECORD: &str = "Record loads and stores with `perf mem record --sample-cpu -- ./app`, or with Pin's pinatrace and thread ids.";

pub(super) fn of(replay: &Replay) -> Vec<String> {
    let Replay { trace, survey, .. } = replay;
    if replay.writes_unknown() {
        return vec![format!(
            "{}, so stale reads, flushes and messages are unknown. {HOW_TO_RECORD}",
            lack(trace, survey)
        )];
    }
    let unknown = trace.samples.len() - survey.loads - survey.stores;
    let warnings = [
        trace.is_sampled().then(|| {
            "The trace is sampled, so stale reads, their ages, flushes and messages are lower bounds: they count only the recorded accesses, and are not scaled up.".into()
        }),
        unshared(trace, survey).map(|cause| format!("{cause}, so no read can be stale.")),
        (unknown > 0).then(|| {
            format!("Samples that are marked as neither a load nor a store count as loads: {}.", prose::whole(unknown as f64))
        }),
        (!trace.timed).then(|| {
            format!("The trace has no times, so ages assume an access every {} ns.", Trace::ASSUMED_SPACING_NS)
        }),
        placement(trace, survey),
        Some("The replay keeps the trace's times under every scheme. BI on demand quiesces just before a read that would be stale, which is the best that a program could do.".into()),
    ];
    warnings.into_iter().flatten().collect()
}

fn lack(trace: &Trace, survey: &Survey) -> &'static str {
    match (trace.kind, survey.loads, survey.stores) {
        (TraceKind::Faults, ..) => "The trace holds page faults, not the reads and writes that follow them",
        (_, 0, 0) => "The trace does not tell reads from writes",
        (_, _, 0) => "The trace holds reads but no writes",
        _ => "The trace holds writes but no reads",
    }
}

fn unshared(trace: &Trace, survey: &Survey) -> Option<&'static str> {
    (survey.handovers == 0).then_some(match (trace.threads.len(), survey.sockets_in_rack) {
        (1, _) => "The trace has one thread",
        (_, 1) => "The rack has one socket",
        _ => "No socket reads a line that another has written",
    })
}

fn placement(trace: &Trace, survey: &Survey) -> Option<String> {
    if survey.located < trace.samples.len() {
        let in_turn =
            "Where the trace does not spread its threads over nodes, they go to the sockets in turn.";
        return (trace.threads.len() > 1).then(|| in_turn.into());
    }
    (survey.nodes != survey.sockets_in_rack).then(|| {
        let (nodes, sockets) = (survey.nodes, prose::counted(survey.sockets_in_rack as f64, "socket"));
        format!("The trace was recorded on {nodes} nodes, which go to the rack's {sockets} in turn.")
    })
}
