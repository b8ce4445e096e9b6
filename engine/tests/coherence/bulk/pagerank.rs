use super::support::{Bench, SCHEMES, assert_ranks, assert_within_bound, metric, plain_ranks, random_graph};
use crate::common::assert_near;
use serde_json::json;

#[test]
fn every_sound_scheme_gives_the_ranks_of_a_plain_solver() {
    let edges = random_graph(150, 900, 1);
    let (mut bench, ranks) = (Bench::with_graph(&edges), plain_ranks(&edges));
    for (sockets, cache_kib, invalidate) in [
        (1, 64.0, "modified"),
        (2, 0.5, "modified"),
        (3, 64.0, "all"),
        (5, 64.0, "accessed"),
        (16, 64.0, "modified"),
    ] {
        for scheme in &SCHEMES[2..] {
            let keys = json!({
                "rack": { "sockets": sockets, "cores": 2, "cache_kib": cache_kib },
                "runtime": { "period_us": 1, "invalidate": invalidate, "skew_ticks": 0.7 },
            });
            let (result, what) = (bench.run(keys, scheme), format!("{scheme} on {sockets}"));
            assert_ranks(&result, &ranks, &what);
            assert_within_bound(&result, &what);
            assert!(*scheme == "bi-periodic" || metric(&result, "stale_reads") == 0.0, "{what}");
        }
    }
}

#[test]
fn without_invalidation_the_run_fails_with_wrong_ranks() {
    let mut bench = Bench::with_graph(&random_graph(150, 900, 2));
    let unguarded = json!({ "runtime": { "period_us": 1 }, "safeguards": { "flush_stale": false } });
    for scheme in &SCHEMES[..4] {
        let result = bench.run(unguarded.clone(), scheme);
        assert!(result["failure"].as_str().unwrap().contains("off by"), "{scheme}");
        assert!(metric(&result, "rank_error") > 0.01 && result["metrics"]["runtime_s"].is_null(), "{scheme}");
    }
}

/// In a complete graph every vertex has a replica on every socket.
#[test]
fn traffic_follows_from_the_cut() {
    let edges: Vec<_> = (0..64).flat_map(|from| (0..64).map(move |to| (from, to))).collect();
    let mut bench = Bench::with_graph(&edges);
    let keys = |costs| json!({ "rack": { "sockets": 3, "cores": 1 }, "costs": costs });
    let passing = bench.run(keys(json!({})), "message-passing");
    assert_eq!(passing["coherence"]["replication_factor"], 3.0);
    assert_eq!(
        ["iterations", "messages", "flushes"].map(|key| metric(&passing, key)),
        [1.0, 2.0 * 3.0 * 2.0, 0.0]
    );
    let shared = bench.run(keys(json!({})), "bi-on-demand");
    assert_eq!(metric(&shared, "messages"), 0.0);

    // With hits far the dearest, the time tells how many accesses the busiest socket made.
    let [copies, references] = ["message-passing", "bi-on-demand"].map(|scheme| {
        let costs = json!({ "hit_ns": 1000, "miss_ns": 1, "record_ns": 0, "message_ns": 0 });
        metric(&bench.run(keys(costs), scheme), "runtime_s") / 1e-6
    });
    assert_near(references - copies, 4096.0 / 3.0 + 4.0 * 64.0, 0.1, "one more load for each edge");
}

#[test]
fn cores_share_the_work() {
    let time = |cores| {
        let workload = json!({ "vertices": 1000, "edges": 10_000, "tolerance": 1e-3 });
        let keys = json!({ "rack": { "cores": cores }, "workload": workload });
        metric(&Bench::new().run(keys, "bi-on-demand"), "runtime_s")
    };
    assert_near(time(1) / time(4), 4.0, 0.05, "the gain from four cores");
}

#[test]
fn the_period_follows_the_size_of_the_graph() {
    let mut bench = Bench::with_graph(&random_graph(150, 900, 3));
    let keys = json!({ "runtime": { "period_us": 20 }, "workload": { "period_edges": 9000 } });
    let warnings = bench.load(keys.clone(), "bi")["scenario"]["warnings"].to_string();
    assert!(warnings.contains("set for 9,000 edges and this graph has 900"), "{warnings}");
    let unscaled = bench.run(json!({ "runtime": { "period_us": 2 } }), "bi");
    assert_eq!(bench.run(keys, "bi")["metrics"], unscaled["metrics"]);
}

#[test]
fn the_smallest_graphs_and_the_ends_of_the_ranges_run() {
    for (vertices, edges, leaf_pct, damping) in
        [(1, 1, 99, 0.85), (2, 4, 0, 0.99), (50, 1, 65, 0.5), (9, 12, 50, 0.0)]
    {
        for (scheme, cost) in SCHEMES[2..].iter().flat_map(|scheme| [(scheme, 0), (scheme, 1000)]) {
            let keys = json!({
                "rack": { "sockets": 16, "cores": 256, "cache_kib": 0.0625 },
                "runtime": { "period_us": 0.1 },
                "costs": { "clflushopt_ns": cost, "fence_ns": cost, "queue_ns": cost, "record_ns": cost },
                "workload": { "vertices": vertices, "edges": edges, "leaf_pct": leaf_pct, "damping": damping },
            });
            let result = Bench::new().run(keys, scheme);
            assert!(
                result["failure"].is_null() && metric(&result, "rank_error") < 1e-9,
                "{scheme} on {vertices}"
            );
        }
    }
}

#[test]
fn impossible_work_is_refused_by_its_key() {
    let crowded = json!({ "workload": { "vertices": 10, "edges": 101, "leaf_pct": 0 } });
    let hurried = json!({
        "rack": { "cores": 1 },
        "runtime": { "period_us": 0.1 },
        "costs": { "miss_ns": 100_000, "hit_ns": 1000 },
        "workload": { "vertices": 100_000, "edges": 300_000, "damping": 0.1 },
    });
    for (keys, key) in [(crowded, "workload.edges"), (hurried, "runtime.period_us")] {
        let outcome = Bench::new().load(keys, "bi").to_string();
        assert!(outcome.contains("\"problem\"") && outcome.contains(key), "{outcome}");
    }
}
