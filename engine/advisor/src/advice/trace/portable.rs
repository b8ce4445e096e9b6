//! Verdicts that follow from a timer's samples alone, and the wording for a machine that the trace did not run on.

use crate::advice::situation::WELL_PLACED_PCT;
use crate::advice::{Outcome, Verdict};
use crate::code::SerialFill;
use crate::labels::Labels;
use numalab_base::{prose, ratio};
use numalab_model::trace::{Trace, TraceKind};
use numalab_readers::perf::own;
use numalab_readers::{Recorded, own_recording_command};

/// About two hundred samples at the usual rate.
const LEAST_CPU_NS: f64 = 0.2e9;
/// With fewer equally busy threads than this, one does nearly all the work.
pub const ONE_THREAD: f64 = 1.2;

fn record_again(why: &str) -> Verdict {
    Verdict::cannot_tell(why, vec![own_recording_command(Recorded::Program).command])
}

/// The timer ran, and left nothing but the faults of a program's start.
pub fn is_too_brief(trace: &Trace) -> bool {
    trace.kind == TraceKind::Faults && trace.capture.events.iter().any(|event| event == own::TIMER)
}

pub fn too_brief() -> Verdict {
    let why = "the program ran too briefly for any of its memory accesses to be sampled. Record a run that computes for a few seconds, on data of the real size.";
    Verdict::cannot_tell(why, Vec::new())
}

pub fn too_few_ticks(trace: &Trace) -> Option<Verdict> {
    let timer = trace.capture.timer.as_ref().filter(|timer| timer.sampled_ns < LEAST_CPU_NS)?;
    let time = prose::duration(timer.sampled_ns / 1e9);
    Some(record_again(&format!(
        "only {time} of the program's own code were sampled. Record a run of a few seconds. If its threads each live for under a millisecond, also raise `--rate`."
    )))
}

/// Where no replay could change the answer.
pub fn plain_answer(labels: Labels) -> Option<Verdict> {
    let trace = &labels.recording.trace;
    if let Some(timer) = &trace.capture.timer {
        let share = |time_ns: f64| prose::percent(ratio(100.0 * time_ns, timer.sampled_ns).unwrap_or(0.0));
        if timer.fits_in_cache() && timer.lost_ns > timer.addressed_ns {
            let text = format!(
                "for {} of the program's time, numalab could not work out which address it was using. Record it on a host with hardware sampling (Intel PEBS, AMD IBS or Arm SPE).",
                share(timer.lost_ns)
            );
            return Some(Verdict::cannot_tell(&text, Vec::new()));
        }
        if timer.fits_in_cache() {
            return Some(Verdict::leave(&format!(
                "its data fits in the cache. It spends only {} of its time on data too large for the cache ({}) of the host that recorded it. If real runs use more data, record a run of that size.",
                share(timer.beyond_cache_ns),
                prose::bytes(timer.cache_bytes as f64)
            )));
        }
    }
    if trace.is_elsewhere && labels.code.machine.cpu_nodes().count() == 1 {
        return Some(Verdict::leave(&format!(
            "on {}, all CPUs are on one node, so it does not matter which thread fills the data.",
            labels.machine()
        )));
    }
    (trace.is_elsewhere && labels.code.usage().even_users() < ONE_THREAD)
        .then(|| Verdict::leave("one thread makes nearly all of its memory accesses, and Linux keeps a single thread near its memory."))
}

/// A serial fill that seems harmless only because its threads' slices could not be seen.
pub fn too_fleeting(fill: &SerialFill, labels: Labels) -> Verdict {
    let mut verdict = record_again(&format!(
        "{}, but the threads end too soon to show which part each one uses. Record again with a higher `--rate`.",
        fill.title(labels).replacen("One", "one", 1)
    ));
    verdict.commands.iter_mut().for_each(|line| *line = line.replacen(" -- ", " --rate 10000 -- ", 1));
    verdict
}

/// For a trace on another machine, where no action was found.
pub fn without_action(labels: Labels, first_touches_known: bool, local_pct: Option<f64>) -> Verdict {
    let (machine, recording) = (labels.machine(), labels.recording);
    if !first_touches_known && recording.trace.capture.lost_samples.is_some_and(|lost| lost > 0) {
        return record_again(
            "too many page faults were lost to show which thread first touched the memory. Record again while the machine is less busy.",
        );
    }
    if !first_touches_known {
        let seen = match 100.0 * recording.first_touch_share {
            ..1.0 => "does not show which thread first touched".into(),
            pct => format!("shows which thread first touched only {} of", prose::percent(pct)),
        };
        return record_again(&format!(
            "the trace {seen} the memory in use. The first touch decides which node a page would be on in {machine}. Record the program from its start. If a system call such as `read` fills the pages, record with `sudo`. The first touches of mapped files are never seen."
        ));
    }
    Verdict::leave(&match local_pct {
        Some(pct) if pct >= WELL_PLACED_PCT => {
            format!(
                "each thread uses the memory that it first touched. On {machine}, {pct:.0}% of the accesses would be local, as long as the threads stay on the nodes where they start."
            )
        }
        Some(pct) => format!(
            "on {machine}, {pct:.0}% of its accesses would be local. No policy would cut its memory stall by 5% or more."
        ),
        None => format!("on {machine}, no placement would cut its memory stall by 5% or more."),
    })
}

/// Says what the verdict rests on. A machine that is not the user's own belongs in the first sentence.
pub fn on_other_machine(mut verdict: Verdict, labels: Labels, first_touches_known: bool) -> Verdict {
    let is_built_in = labels.code.machine_is_built_in;
    if verdict.outcome == Outcome::Change {
        if !first_touches_known {
            let seen = prose::percent(100.0 * labels.recording.first_touch_share);
            verdict.add(&format!("The first touch is known for only {seen} of the memory in use, so the sizes and the gain may be off."));
        }
        // The story of a serial fill names the machine itself.
        if is_built_in && !verdict.cause.as_ref().is_some_and(|cause| cause.contains(&labels.machine())) {
            let with_assumption = |text: &String| format!("This advice is for {}. {text}", labels.machine());
            (verdict.text, verdict.cause) =
                (with_assumption(&verdict.text), verdict.cause.as_ref().map(with_assumption));
        }
        verdict.add("This assumes that the threads are spread evenly over the nodes.");
    }
    if is_built_in && verdict.text.contains(&labels.machine()) {
        verdict.add("For advice on your own server, add that server's `numactl -H` output.");
    }
    verdict
}
