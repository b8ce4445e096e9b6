//! The load that the measured waiting shows.
//!
//! Samples times their period is not the load. Intel follows only some loads, AMD's period counts cycles, and no
//! vendor samples prefetches or write-backs. A queue at a controller is evidence that does not depend on the period.

use super::LEAST_BELIEVED;
use super::observed::Observed;
use super::waits::Waits;
use numalab_model::machine::Machine;
use numalab_model::workload::recording::Recording;

/// A core has about this many fill buffers, so a few threads cannot swamp a controller.
const MOST_IN_FLIGHT_PER_CPU: f64 = 16.0;
/// No sampler is taken to miss more. A program that is nearly idle stays so, however slow its few loads are.
const MOST_UNSAMPLED: f64 = 256.0;

/// What the sampled load must be multiplied by to cause the measured waits. `None` if nothing waits, if the sampled
/// load explains the waits, or if the recorded threads could not have caused them.
pub fn factor(machine: &Machine, observed: &Observed, recording: &Recording) -> Option<f64> {
    let waits = Waits::new(observed, machine.nodes.len());
    let queues =
        machine.nodes.iter().enumerate().filter_map(|(at, node)| Some((node, waits.controller(at)?)));
    queues.clone().find(|(_, queue)| queue.is_telling())?;
    // No controller may come out busier than its own wait allows.
    let allowed = queues.map(|(node, queue)| {
        node.bandwidth_gbps / (1.0 + node.service_ns / queue.longest_wait_ns()) / queue.load
    });
    let needed = allowed.reduce(f64::min)?;
    let cpus = recording.cpus.len().min(recording.layout.threads.len()) as f64;
    let most_unsampled = if recording.trace.weighted { MOST_UNSAMPLED } else { f64::INFINITY };
    let possible = needed.min(most_unsampled).min(MOST_IN_FLIGHT_PER_CPU * cpus / observed.in_flight);
    // A narrower controller than the assumed one explains the rest, within the same bound as for any trace.
    (possible > 1.0 && possible > LEAST_BELIEVED * needed).then_some(possible)
}
