//! Small clouds, and running them.

use numalab_lab::{Document, InputStore, Lab, Scenario, Simulation, playback};
use numalab_vm::VmMapping;
use numalab_vm::run::Run;
use numalab_vm::views::DecisionStep;
use serde_json::{Value, json};

pub fn built_in(id: &str) -> &'static str {
    VmMapping::SCENARIOS.iter().find(|(known, _)| *known == id).unwrap().1
}

/// Nodes of 8 cores and 32 GiB, two to a socket, with the paper's nearer distances.
pub fn machine(servers: usize, nodes_each: usize) -> Value {
    let all = 0..servers * nodes_each;
    let socket = |node: usize| (node / nodes_each, node % nodes_each / 2);
    let distance = |a: usize, b: usize| match (socket(a), socket(b)) {
        _ if a == b => 10,
        (one, other) if one == other => 16,
        ((one, _), (other, _)) if one == other => 22,
        _ => 160,
    };
    let nodes = all.clone().map(|id| {
        let (server, within) = socket(id);
        json!({ "id": id, "cpus": format!("{}-{}", 8 * id, 8 * id + 7), "memory_gib": 32, "server": server, "socket": 8 * server + within })
    });
    let distances: Vec<Vec<u32>> =
        all.clone().map(|a| all.clone().map(|b| distance(a, b)).collect()).collect();
    json!({ "nodes": nodes.collect::<Vec<_>>(), "distances": distances, "memory": { "bandwidth_gbps": 15 } })
}

pub fn cloud(machine: Value, mapper: &str, vms: Value) -> Value {
    json!({
        "version": 1, "lab": "vm", "duration_s": 20, "epoch_ms": 1000, "machine": machine,
        "workload": { "jitter_pct": 0, "vms": vms }, "variants": [{ "name": mapper }],
    })
}

pub fn start(scenario: &Value) -> Run {
    let experiment = Scenario::read(Document::from_json(scenario))
        .and_then(|scenario| VmMapping::default().experiment(scenario, &InputStore::default()));
    Run::new(experiment.unwrap_or_else(|problem| panic!("{problem}\n{scenario}")).variants[0].plan.clone())
}

pub fn until(mut run: Run, steps: u64) -> Run {
    playback::advance(&mut run, steps, &mut || true);
    run
}

pub fn finish(scenario: &Value) -> Run {
    until(start(scenario), u64::MAX)
}

pub fn nodes(run: &Run, vm: usize) -> Vec<usize> {
    run.layout.seat(vm).unwrap().core_nodes().collect()
}

/// In the latest epoch.
pub fn speed(run: &Run, vm: usize) -> f64 {
    run.vms[vm].latest.performance().unwrap().relative
}

pub fn titles(run: &Run, step: DecisionStep) -> Vec<&str> {
    run.decisions
        .iter()
        .filter(|decision| decision.step == step)
        .map(|decision| decision.title.as_str())
        .collect()
}
