//! PageRank that reads stale values: it may take longer, but it never stops with wrong ranks.

use super::support::{Bench, assert_ranks, assert_within_bound, metric, plain_ranks, random_graph};
use numalab_base::Random;
use serde_json::{Value, json};

fn iterations(result: &Value) -> &[Value] {
    result["coherence"]["iterations"].as_array().unwrap()
}

#[test]
fn one_quiet_iteration_is_not_convergence() {
    let edges = random_graph(100, 600, 1);
    let (mut bench, ranks) = (Bench::with_graph(&edges), plain_ranks(&edges));
    for (scheme, slack) in [("bi-periodic", 0), ("bi-on-demand", 25)] {
        let keys = json!({
            "rack": { "sockets": 8 },
            "runtime": { "period_us": 25 },
            "workload": { "slack": slack, "max_iterations": 3000 },
        });
        let result = bench.run(keys, scheme);
        let first_quiet =
            iterations(&result).iter().find(|each| each["change"].as_f64() <= Some(1e-12)).unwrap();
        assert!(first_quiet["error"].as_f64() > Some(0.01), "{scheme}: {first_quiet}");
        assert_ranks(&result, &ranks, scheme);
        assert_within_bound(&result, scheme);
    }
}

#[test]
fn any_period_or_slack_gives_the_right_ranks_within_the_bound() {
    let ring_with_tail: Vec<_> = (0..12).map(|vertex| (vertex, (vertex + 1) % 11)).collect();
    let star: Vec<_> = (1..30).flat_map(|leaf| [(0, leaf), (leaf, 0)]).collect();
    let mut random = Random::new(1, "settings");
    for edges in [random_graph(60, 300, 2), ring_with_tail, star] {
        let (mut bench, ranks, mut stale_runs) = (Bench::with_graph(&edges), plain_ranks(&edges), 0);
        for scheme in ["bi-periodic", "bi-on-demand"].repeat(5) {
            let keys = json!({
                "rack": { "sockets": 2 + random.below(5), "cores": 1 + random.below(8) },
                "runtime": { "period_us": 0.1 * 50f64.powf(random.unit()), "skew_ticks": 2.0 * random.unit() },
                "workload": { "slack": random.below(4), "max_iterations": 3000 },
            });
            let (result, what) = (bench.run(keys.clone(), scheme), format!("{scheme} with {keys}"));
            assert_ranks(&result, &ranks, &what);
            assert_within_bound(&result, &what);
            stale_runs += usize::from(metric(&result, "stale_reads") > 0.0);
        }
        assert!(stale_runs >= 5, "only {stale_runs} runs read anything stale");
    }
}

#[test]
fn slack_leaves_only_the_iterations_between_quiescences_stale() {
    let result = Bench::with_graph(&random_graph(100, 600, 3))
        .run(json!({ "workload": { "slack": 2 } }), "bi-on-demand");
    let stale: Vec<_> = iterations(&result)[..9].iter().map(|each| each["stale_reads"] != 0.0).collect();
    assert_eq!(stale, [false, true, true].repeat(3));
}

#[test]
fn a_stalled_socket_holds_the_run_until_it_resumes() {
    let edges = random_graph(100, 600, 4);
    let (mut bench, ranks) = (Bench::with_graph(&edges), plain_ranks(&edges));
    for scheme in ["bi-periodic", "bi-on-demand"] {
        let mut keys = json!({
            "rack": { "sockets": 3, "stalled": [1] },
            "runtime": { "period_us": 0.5 },
            "workload": { "max_iterations": 200 },
        });
        let stuck = bench.run(keys.clone(), scheme);
        assert!(stuck["failure"].as_str().unwrap().contains("stalled socket"), "{scheme}");
        assert!(
            iterations(&stuck)[99]["change"].as_f64() < Some(1e-12) && metric(&stuck, "rank_error") > 0.01
        );
        keys["events"] = json!([{ "at_s": iterations(&stuck)[99]["time_s"], "set": { "rack.stalled": [] } }]);
        let resumed = bench.run(keys, scheme);
        assert_ranks(&resumed, &ranks, scheme);
        assert_within_bound(&resumed, scheme);
    }
}

#[test]
fn a_period_longer_than_the_run_is_a_failure() {
    let keys = json!({ "runtime": { "period_us": 1e6 }, "workload": { "max_iterations": 100 } });
    let result = Bench::with_graph(&random_graph(100, 600, 5)).run(keys, "bi");
    assert!(result["failure"].as_str().unwrap().contains("not converged after 100 iterations"));
}
