//! Seeded random scenarios under every policy: what must hold after each step, whatever the input.

use crate::support::{assert_near, start};
use numalab_base::Random;
use numalab_lab::{Document, ParameterKind, Simulation};
use numalab_placement::plan::Work;
use numalab_placement::policies::{Entry, REGISTRY};
use numalab_placement::run::Run;
use numalab_placement::{close_up, metrics};
use serde_json::{Value, json};

struct Dice(Random);

impl Dice {
    fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.0.below(choices.len())].clone()
    }

    /// The first node has CPUs and the last has memory; any other may lack either.
    fn machine(&mut self, count: usize) -> Value {
        let nodes: Vec<Value> = (0..count)
            .map(|node| {
                let cpus = if node == 0 { 2 } else { self.pick(&[0, 1, 2, 4]) };
                let memory_gib = if node == count - 1 { 1.0 } else { self.pick(&[0.0, 0.02, 0.1, 1.0]) };
                let cpus = if cpus == 0 { String::new() } else { format!("{}-{}", 4 * node, 4 * node + cpus - 1) };
                json!({ "id": 3 * node, "cpus": cpus, "memory_gib": memory_gib, "bandwidth_gbps": self.pick(&[0.05, 2.0, 50.0]) })
            })
            .collect();
        let mut row = |from: usize| {
            (0..count).map(|to| if from == to { 10 } else { self.pick(&[11, 21, 21, 32, 255]) }).collect()
        };
        let distances: Vec<Vec<u32>> = (0..count).map(&mut row).collect();
        let interconnect =
            json!({ "bandwidth_gbps": self.pick(&[0.1, 3.0, 40.0]), "probe_bytes": self.pick(&[0, 0, 4]) });
        json!({ "nodes": nodes, "distances": distances, "interconnect": interconnect })
    }

    fn workload(&mut self) -> Value {
        let regions = ["a", "b"].map(|name| {
            let (first_touch, backing) = (self.pick(&["main", "users"]), self.pick(&["anonymous", "anonymous", "shared", "hugetlb"]));
            json!({ "name": name, "size_mib": self.pick(&[0.004, 0.5, 30.0, 200.0]), "first_touch": first_touch, "backing": backing })
        });
        let phases = ["p", "q"].map(|name| {
            let uses = ["a", "b"].map(|region| {
                let (pattern, read_pct) = (self.pick(&["shared", "sliced", "striped"]), self.pick(&[0.0, 99.99, 100.0]));
                json!({ "region": region, "pattern": pattern, "read_pct": read_pct, "rotate_pct": self.pick(&[0, 50]), "to_pct": self.pick(&[0.002, 3.0, 100.0, 100.0]) })
            });
            json!({ "name": name, "instructions_billion": self.pick(&[0.001, 0.02]), "renew": self.pick(&[vec![], vec!["a"]]), "uses": uses })
        });
        json!({
            "threads": self.pick(&[1, 3, 9]), "mpki": self.pick(&[0.1, 5.0, 40.0]), "outstanding_misses": self.pick(&[1.0, 2.5, 30.0]),
            "balance": self.pick(&["static", "dynamic"]), "pages_per_region": 32, "repeat": 2, "regions": regions, "phases": phases,
        })
    }

    /// Any policy, eager enough to act within these short runs, with its switches at random.
    fn policy(&mut self, turn: usize, machine: &Value) -> Value {
        let nodes = machine["nodes"].as_array().unwrap();
        let memory_node = &nodes[nodes.len() - 1]["id"];
        let host = nodes
            .iter()
            .find(|node| node["cpus"] != "" && node["memory_gib"] == 1.0)
            .map_or(&Value::Null, |node| &node["id"]);
        let applies =
            |entry: &&&Entry| !entry.info.needs_trace && (entry.info.id != "confine" || !host.is_null());
        let generated: Vec<_> = REGISTRY.iter().filter(applies).collect();
        let info = &generated[turn % generated.len()].info;
        let parameters = info.parameters.iter().filter_map(|parameter| match parameter.kind {
            ParameterKind::Switch { .. } => Some((parameter.name.to_owned(), json!(self.0.chance(0.8)))),
            ParameterKind::Number { min, .. }
                if parameter.name.ends_with("_s") || parameter.name.starts_with("min_") =>
            {
                Some((parameter.name.to_owned(), json!(min)))
            }
            _ => None,
        });
        let policy = match info.id {
            "confine" => format!("confine:{host}"),
            id if info.takes_node => format!("{id}:{memory_node}"),
            id => id.into(),
        };
        json!({ "policy": policy, "parameters": Value::Object(parameters.collect()) })
    }
}

fn random_run(seed: u64, nodes: usize) -> Run {
    let mut dice = Dice(Random::new(seed, "scenario"));
    let later = dice.0.below(100);
    let machine = dice.machine(nodes);
    let (mut variant, mut swap) = (dice.policy(seed as usize, &machine), dice.policy(later, &machine));
    swap["at_s"] = dice.pick(&[0.03, 1e6]).into();
    variant["name"] = "only".into();
    variant["events"] = json!([swap, { "at_s": 0.02, "move_thread": { "thread": 0, "node": 0 } }]);
    let scenario = json!({
        "version": 1, "lab": "placement", "seed": seed, "epoch_ms": 10, "page_size": dice.pick(&["4K", "4K", "2M"]),
        "machine": machine, "workload": dice.workload(), "variants": [variant],
    });
    start(&Document::from_json(&scenario).text(), "only", &[])
}

fn check_pages(run: &Run, case: &str) {
    let (kernel, mut held) = (&run.kernel, vec![0; run.kernel.machine.nodes.len()]);
    for (index, page) in kernel.layout.pages.iter().enumerate() {
        let holders = kernel.memory.home(index).into_iter().chain(kernel.memory.copies(index).iter());
        holders.for_each(|node| held[node] += page.bytes());
        assert!(
            kernel.memory.home(index).is_none_or(|home| !kernel.memory.copies(index).contains(home)),
            "{case}"
        );
    }
    for (index, node) in kernel.machine.nodes.iter().enumerate() {
        assert_eq!(kernel.memory.used_bytes(index), held[index], "{case}: pages on node {}", node.id);
        assert!(held[index] <= node.memory_bytes, "{case}: node {} is overfull", node.id);
    }
}

/// Returns the run, at its end or after `steps`.
fn check_run(seed: u64, nodes: usize, steps: u64) -> Run {
    let (mut run, case) = (random_run(seed, nodes), format!("seed {seed}, {nodes} nodes"));
    while !run.is_over() && run.steps() < steps {
        let frame = run.step();
        let traffic = &frame.traffic;
        let served: f64 = traffic.stations[..nodes].iter().map(|controller| controller.requests).sum();
        assert_near(served, traffic.requests, 1e-9, &format!("{case}: requests served"));
        assert_near(run.latest.matrix.iter().sum(), traffic.requests, 1e-9, &format!("{case}: matrix"));
        assert!(
            traffic.stations.iter().all(|station| station.busy_s <= traffic.time_s * (1.0 + 1e-9)),
            "{case}: over capacity"
        );
        let thread_time = traffic.time_s * run.kernel.layout.threads.len() as f64;
        assert_near(
            frame.time.running() + frame.time.idle,
            thread_time,
            1e-6,
            &format!("{case}: threads' time"),
        );
        check_pages(&run, &case);
    }
    assert!(
        metrics::of_run(&run).values().flatten().all(|value| value.is_finite() && *value >= -1e-9),
        "{case}"
    );
    if let Work::Program(program) = &run.plan.periods[0].work {
        assert!(program.phases.iter().all(|phase| phase.flows.len() >= 2), "{case}: a use was lost");
    }
    close_up::close_up(&run, &mut Vec::new());
    run
}

#[test]
fn requests_time_and_pages_are_conserved_and_no_capacity_is_exceeded() {
    let seeds = std::env::var("NUMALAB_SEEDS").map_or(240, |seeds| seeds.parse().unwrap());
    let runs: Vec<Run> = (0..seeds).map(|seed| check_run(seed, 1 + seed as usize % 7, 300)).collect();
    let count = |key: &str| {
        runs.iter().filter(|run| metrics::of_run(run)[key].is_some_and(|value| value > 0.0)).count()
    };
    for exercised in ["runtime_s", "migrations", "replications", "collapses", "hint_faults", "thread_moves"] {
        assert!(count(exercised) > 0, "no run had any {exercised}");
    }
}

#[test]
fn the_same_holds_on_128_nodes() {
    (0..8).for_each(|seed| drop(check_run(seed, 128, 4)));
}

#[test]
fn every_policy_does_exactly_the_fixed_work() {
    let experiment = crate::support::try_experiment(crate::support::built_in("nas-is"), &[]).unwrap();
    for variant in experiment.variants {
        let run = crate::support::until(Run::new(variant.plan), f64::MAX);
        assert_near(run.total.instructions, 16.0 * 12.0 * (5.0 + 0.9) * 1e9, 1e-8, &variant.label);
        assert_near(
            run.total.traffic.requests,
            16.0 * 12.0 * (5.0 * 0.5 + 0.9 * 22.0) * 1e6,
            1e-8,
            &variant.label,
        );
    }
}
