//! Fits a machine and its load to the latencies that a trace measured on it. `docs/explanation/advice.md` gives the method.

mod load;
mod observed;
mod waits;

use crate::fidelity::Fidelity;
use crate::spec::TraceSpec;
use numalab_base::{Result, ratio};
use numalab_model::machine::origin::Origin;
use numalab_model::machine::spec::MachineSpec;
use numalab_model::machine::{LINE_BYTES, Machine};
use numalab_model::workload::recording::Recording;
use observed::{Latency, Observed, observe};
use waits::{Queue, Waits};

/// A bandwidth below this share of the assumed one is not believed: the waits have another cause.
const LEAST_BELIEVED: f64 = 0.25;

/// The fitted machine, and the `trace.scale` that gives the fitted load.
pub fn anchored(machine: Machine, recording: &Recording, spec: &TraceSpec) -> Result<(Machine, f64)> {
    let fidelity = Fidelity::new(recording, spec);
    if !fidelity.anchored {
        return Ok((machine, spec.scale));
    }
    let mut observed = observe(&machine, recording, spec);
    // A scale that the user set is kept.
    let may_miss_load = spec.scale == 1.0 && recording.trace.timed;
    let factor = may_miss_load.then(|| load::factor(&machine, &observed, recording)).flatten();
    observed.loads.iter_mut().for_each(|load| *load *= factor.unwrap_or(1.0));
    let machine = match fidelity.load_known || factor.is_some() {
        true => Machine::new(with_bandwidths(&machine, &observed))?,
        false => machine,
    };
    let latencies_ns = Some(idle_latencies(&machine, &observed));
    let mut fitted = MachineSpec { latencies_ns, ..machine.spec };
    fitted.set_origin("latencies_ns", Origin::Inferred);
    Ok((Machine::new(fitted)?, factor.unwrap_or(spec.scale)))
}

/// `capacity` is the one at which a load causes a wait. One below `believed` is not taken.
fn fit(assumed: f64, believed: f64, queues: &[Queue], capacity: impl Fn(f64, f64) -> f64) -> f64 {
    let least = queues.iter().map(|queue| capacity(queue.load, queue.longest_wait_ns())).fold(0.0, f64::max);
    let queued = queues.iter().any(Queue::is_telling);
    if queued && least >= believed { least } else { least.max(assumed) }
}

/// Fits the bandwidths that are assumed or looked up, and controllers that a benchmark measured: samples miss a part of the load that those carry.
fn with_bandwidths(machine: &Machine, observed: &Observed) -> MachineSpec {
    let Observed { latencies, loads, .. } = observed;
    let (count, mut spec) = (machine.nodes.len(), machine.spec.clone());
    let is_typical = |key| machine.spec.origin(key).is_typical();
    let (waits, service_ns) = (Waits::new(observed, count), spec.memory.queue_ns);
    let queues = Vec::from_iter((0..count).filter_map(|node| waits.controller(node)));
    let fitted = |assumed: f64| {
        // A quiet controller without the wait shows that load causes it.
        let believed = if waits.has_quiet_controller() { 0.0 } else { LEAST_BELIEVED * assumed };
        // Also a controller whose own node asked nothing of it carried what it did.
        fit(assumed, believed, &queues, |load, wait_ns| load * (1.0 + service_ns / wait_ns))
            .max(waits.peak_load)
    };
    if spec.latencies_ns.is_some() {
        let widest = machine.nodes.iter().map(|node| node.bandwidth_gbps).fold(0.0, f64::max);
        let factor = fitted(widest) / widest;
        let stated = spec.nodes.iter_mut().filter_map(|node| node.bandwidth_gbps.as_mut());
        stated.chain([&mut spec.memory.bandwidth_gbps]).for_each(|gbps| *gbps *= factor);
    } else if is_typical("memory.bandwidth_gbps") {
        spec.memory.bandwidth_gbps = fitted(spec.memory.bandwidth_gbps);
    }
    if is_typical("memory.slow_bandwidth_gbps") {
        // A slow tier has no CPUs whose waits would show its width, but it carried what it did.
        let carried = (0..count).filter(|&node| machine.nodes[node].is_slow_tier()).map(|node| loads[node]);
        spec.memory.slow_bandwidth_gbps =
            spec.memory.slow_bandwidth_gbps.map(|gbps| carried.fold(gbps, f64::max));
    }
    if machine.links_inferred && is_typical("interconnect.bandwidth_gbps") {
        let crossing = machine.links.iter().zip(&loads[count..]);
        let crossing =
            crossing.filter(|(link, _)| machine.nodes[link.from].socket != machine.nodes[link.to].socket);
        // A line comes back from its home, so it waits on the link that leaves the home.
        let queues = crossing.filter_map(|(link, &load)| {
            let before_ns = waits.controller(link.from).map_or(0.0, |queue| queue.wait_ns);
            Some(waits.queue(load, latencies[link.to * count + link.from]?, before_ns))
        });
        let assumed = spec.interconnect.bandwidth_gbps;
        spec.interconnect.bandwidth_gbps =
            fit(assumed, LEAST_BELIEVED * assumed, &Vec::from_iter(queues), |load, wait_ns| {
                load + LINE_BYTES / wait_ns
            });
    }
    mark_changes(&machine.spec, &mut spec);
    spec
}

fn mark_changes(before: &MachineSpec, fitted: &mut MachineSpec) {
    let changes = [
        ("nodes.bandwidth_gbps", before.nodes != fitted.nodes),
        ("memory.bandwidth_gbps", before.memory.bandwidth_gbps != fitted.memory.bandwidth_gbps),
        (
            "memory.slow_bandwidth_gbps",
            before.memory.slow_bandwidth_gbps != fitted.memory.slow_bandwidth_gbps,
        ),
        ("interconnect.bandwidth_gbps", before.interconnect != fitted.interconnect),
    ];
    for (key, _) in changes.into_iter().filter(|(_, is_changed)| *is_changed) {
        fitted.set_origin(key, Origin::Inferred);
    }
}

/// What is left of each measured mean once the model's own waits are taken off, in the spec's order of nodes.
fn idle_latencies(machine: &Machine, Observed { latencies, loads, .. }: &Observed) -> Vec<Vec<f64>> {
    let count = machine.nodes.len();
    let slowdown = |station: usize, capacity: f64| {
        let busy = (loads[station] / capacity).min(0.999);
        busy / (1.0 - busy)
    };
    let idle = |from: usize, home: usize| {
        let (Latency { mean_ns, floor_ns }, node) = (latencies[from * count + home]?, &machine.nodes[home]);
        let on_link = |link: usize| {
            let capacity = machine.links[link].bandwidth_gbps;
            LINE_BYTES / capacity * slowdown(count + link, capacity)
        };
        let wait_ns = node.service_ns * slowdown(home, node.bandwidth_gbps)
            + machine.route(home, from).map(on_link).sum::<f64>();
        Some((mean_ns - wait_ns).max(floor_ns))
    };
    // Each measured pair as its stated and its idle latency.
    let known = (0..count * count).map(|pair| (pair / count, pair % count));
    let known: Vec<(f64, f64)> =
        known.filter_map(|(from, home)| Some((machine.idle_ns(from, home), idle(from, home)?))).collect();
    let shift = |stated: Option<f64>| {
        let alike = known.iter().filter(|(other, _)| stated.is_none_or(|stated| *other == stated));
        ratio(alike.clone().map(|(stated, idle)| idle - stated).sum(), alike.count() as f64)
    };
    let (mut rows, overall) = (vec![vec![0.0; count]; count], shift(None).unwrap_or(0.0));
    for (from, asker) in machine.nodes.iter().enumerate() {
        for (home, holder) in machine.nodes.iter().enumerate() {
            let stated = machine.idle_ns(from, home);
            let reverse = || idle(home, from).filter(|_| machine.idle_ns(home, from) == stated);
            let ns = idle(from, home)
                .or_else(reverse)
                .unwrap_or_else(|| stated + shift(Some(stated)).unwrap_or(overall));
            rows[asker.spec_index][holder.spec_index] = ns.clamp(1.0, 1e6);
        }
    }
    rows
}
