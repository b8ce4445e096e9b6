//! The epoch model against the request-by-request simulator, and both against exact answers.

use crate::support::{assert_near, machine, machine_from};
use numalab_model::machine::Machine;
use numalab_model::traffic::network::Network;
use numalab_model::traffic::stations::{Loads, capacities};
use numalab_model::traffic::{Client, Homes, imbalance_pct, requests};
use serde_json::json;

/// The share of a node's requests that a home serves.
type Share<'a> = &'a dyn Fn(usize, usize) -> f64;

/// Requests per nanosecond, mean latency, and the load of the busiest station.
fn solve(machine: &Machine, clients: &[Client]) -> (f64, f64, f64) {
    let solution = Network::new(machine).solve(machine, clients, 5e7);
    let rate: f64 = solution.rates.iter().sum();
    let latency =
        solution.rates.iter().zip(&solution.latency_ns).map(|(rate, ns)| rate * ns).sum::<f64>() / rate;
    let loads = Loads::new(machine, &solution.routing, &solution.rates)
        .as_reads(machine, 1.0)
        .into_iter()
        .zip(capacities(machine));
    (rate, latency, loads.map(|(bytes, capacity)| bytes / capacity).fold(0.0, f64::max))
}

fn one_per_cpu(
    machine: &Machine,
    compute_ns: f64,
    outstanding: f64,
    homes: impl Fn(usize, usize) -> f64,
) -> Vec<Client> {
    let seats =
        machine.cpu_nodes().flat_map(|node| std::iter::repeat_n(node, machine.nodes[node].cpus.len()));
    let homes = |node| (0..machine.nodes.len()).map(|home| homes(node, home)).collect();
    seats
        .map(|node| Client {
            node,
            compute_ns,
            outstanding,
            active: 1.0,
            write_share: 0.2,
            homes: homes(node),
        })
        .collect()
}

#[test]
fn agrees_with_the_simulator_from_idle_to_saturation() {
    let mut worst: f64 = 0.0;
    for (id, outstanding) in [("opteron", 3.5), ("two-socket", 10.0), ("eight-node", 10.0), ("cxl", 16.0)] {
        let machine = machine(id);
        let even = 1.0 / machine.nodes.len() as f64;
        let placements: [(&str, Share); 3] = [
            ("all on node 0", &|_, home| f64::from(home == 0)),
            ("interleaved", &|_, _| even),
            ("local", &|node, home| f64::from(node == home)),
        ];
        let mut loads = Vec::new();
        for (placement, homes) in placements {
            for compute_ns in [3000.0, 300.0, 100.0, 30.0, 10.0, 1.0] {
                let clients = one_per_cpu(&machine, compute_ns, outstanding, homes);
                let (rate, latency, load) = solve(&machine, &clients);
                let observed = requests::simulate(&machine, &clients, 30_000, 1);
                let case = format!("{id}, {placement}, {compute_ns} ns between requests");
                assert_near(rate, observed.requests_per_ns, 0.10, &format!("throughput on {case}"));
                assert_near(latency, observed.latency_ns, 0.10, &format!("latency on {case}"));
                assert_eq!(observed.issued, observed.completed + observed.in_flight, "{case}");
                worst = worst
                    .max((rate / observed.requests_per_ns - 1.0).abs())
                    .max((latency / observed.latency_ns - 1.0).abs());
                loads.push(load);
            }
        }
        assert!(
            loads.iter().any(|load| *load < 0.05) && loads.iter().any(|load| *load > 0.95),
            "{id}: {loads:?}"
        );
    }
    println!("largest difference: {:.1}%", 100.0 * worst);
}

#[test]
fn agrees_with_the_simulator_on_stores_clusters_and_awaited_snoops() {
    let nodes =
        json!([{ "id": 0, "cpus": "0-15", "memory_gib": 1 }, { "id": 1, "cpus": "16-31", "memory_gib": 1 }]);
    for keys in [
        json!({ "nodes": nodes }),
        json!({ "nodes": nodes, "cores": { "cluster_cpus": 8, "cluster_misses": 50 } }),
        json!({ "nodes": nodes, "interconnect": { "snoop_limit_gbps": 60 } }),
    ] {
        let machine = machine_from(keys.clone());
        for (local, compute_ns) in [(1.0, 1.0), (0.5, 1.0), (0.0, 1.0), (0.5, 30.0)] {
            let mut clients =
                one_per_cpu(
                    &machine,
                    compute_ns,
                    16.0,
                    |node, home| if node == home { local } else { 1.0 - local },
                );
            clients.iter_mut().for_each(|client| client.write_share = 1.0);
            let observed = requests::simulate(&machine, &clients, 30_000, 1).requests_per_ns;
            assert_near(solve(&machine, &clients).0, observed, 0.10, &format!("{local} local with {keys}"));
        }
    }
}

/// Exact mean value analysis of customers that alternate between a delay and one queue.
fn exact_rate(customers: u32, delay_ns: f64, service_ns: f64) -> f64 {
    let (mut queue, mut rate) = (0.0, 0.0);
    for population in 1..=customers {
        let residence = service_ns * (1.0 + queue);
        rate = f64::from(population) / (delay_ns + residence);
        queue = rate * residence;
    }
    rate
}

#[test]
fn both_match_the_closed_form_for_one_queue() {
    let machine = machine_from(json!({
        "nodes": [{ "id": 0, "cpus": "0-7", "memory_gib": 1 }],
        "memory": { "latency_ns": 100, "bandwidth_gbps": 6.4, "queue_ns": 0 },
    }));
    for compute_ns in [1000.0, 200.0, 50.0, 5.0] {
        let mut clients = one_per_cpu(&machine, compute_ns, 2.0, |_, _| 1.0);
        clients.iter_mut().for_each(|client| client.write_share = 0.0);
        let exact = exact_rate(16, 2.0 * compute_ns + 90.0, 10.0);
        assert_near(
            requests::simulate(&machine, &clients, 100_000, 2).requests_per_ns,
            exact,
            0.015,
            "simulator",
        );
        // Bard–Schweitzer is least exact at the knee of the curve.
        assert_near(solve(&machine, &clients).0, exact, 0.07, "epoch model");
    }
}

#[test]
fn a_lone_request_meets_the_idle_latency() {
    let machine = machine("two-socket");
    let client = Client {
        node: 0,
        compute_ns: 57.0,
        outstanding: 1.0,
        active: 1.0,
        write_share: 0.0,
        homes: Homes::on(1),
    };
    let (rate, latency, _) = solve(&machine, &[client]);
    assert_eq!((latency, rate), (143.0, 1.0 / 200.0));
}

#[test]
fn page_copies_slow_requests_and_drain() {
    let machine = machine("opteron");
    let clients = one_per_cpu(&machine, 100.0, 2.0, |_, _| 0.25);
    let mut network = Network::new(&machine);
    let quiet = network.solve(&machine, &clients, 5e7).latency_ns[0];
    network.copy(&machine, 0, 1, 1e8);
    let latencies: Vec<f64> = (0..3)
        .map(|_| {
            let solution = network.solve(&machine, &clients, 5e7);
            network.elapse(&machine, &solution, 5e7);
            solution.latency_ns[0]
        })
        .collect();
    assert!(latencies[0] > 1.05 * quiet && latencies[1] > quiet, "{latencies:?} against {quiet}");
    assert_near(latencies[2], quiet, 0.001, "after the copy");
}

#[test]
fn imbalance_is_the_population_form() {
    assert_near(
        imbalance_pct([1.0, 0.0, 0.0, 0.0].into_iter()).unwrap(),
        100.0 * 3f64.sqrt(),
        1e-9,
        "one of four",
    );
    assert_eq!(imbalance_pct([0.0, 0.0].into_iter()), None);
}
