//! What must be said about counting the faults of a trace.

use numalab_model::trace::Trace;

pub const SAMPLED: &str = "This trace is sampled, so these counts are not the program's: it lacks most \
                           accesses, and with them most reuse of pages.";
const NO_WRITES: &str =
    "The trace does not tell reads from writes. All count as reads, so write-backs are unknown.";

pub fn of_trace(trace: &Trace) -> Vec<String> {
    let warnings = [trace.is_sampled().then_some(SAMPLED), (!trace.knows_writes()).then_some(NO_WRITES)];
    warnings.into_iter().flatten().map(str::to_owned).collect()
}
