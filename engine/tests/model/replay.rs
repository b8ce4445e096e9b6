//! Replaying traces, with the care that sampling needs.

use crate::support::{ask, assert_near, open, repository_file};
use numalab_base::Random;
use numalab_session::Session;
use serde_json::{Value, json};

/// The comparison with its verdict, and each default variant's metrics by its name. A trace that lacks a machine gets
/// the Opteron.
fn replay(bytes: impl Into<Vec<u8>>) -> (Value, Value) {
    let mut session = Session::default();
    let mut opened = open(&mut session, "trace", bytes, None);
    let mut text = opened["opened"]["text"].take();
    if text.as_str().unwrap_or_else(|| panic!("{opened}")).contains("two-socket") {
        let edits = json!([{ "kind": "set", "key": "machine", "value": "opteron" }]);
        text = ask(&mut session, json!({ "kind": "edit", "text": text, "edits": edits }))["text"].take();
    }
    let scenario = ask(&mut session, json!({ "kind": "load", "text": text }))["outcome"]["scenario"].take();
    let mut comparison = ask(&mut session, json!({ "kind": "compare", "text": text }))["comparison"].take();
    comparison["verdict"] = ask(&mut session, json!({ "kind": "verdict", "text": text }))["verdict"].take();
    let named = scenario["variants"].as_array().unwrap().iter().zip(comparison["rows"].as_array().unwrap());
    let metrics = named
        .map(|(variant, row)| (variant["name"].as_str().unwrap().to_owned(), row["metrics"].clone()))
        .collect();
    (comparison, Value::Object(metrics))
}

/// Rows of thread, page and period, a millisecond apart. Four threads go to the Opteron's four nodes.
fn csv(rows: impl Iterator<Item = (u64, u64, u64)>) -> String {
    let rows = rows.enumerate().map(|(time, (thread, page, period))| {
        format!("{time},{thread},{:#x},R,{period}\n", 0x10_0000 + (page << 12))
    });
    rows.fold("time_ms,thread,address,op,period\n".into(), |text: String, row| text + &row)
}

#[test]
fn no_policy_is_scored_on_the_sample_that_placed_the_page() {
    let (comparison, metrics) = replay(csv((0..400).map(|page| (page % 4, page, 1000))));
    assert_eq!(
        (&metrics["first-touch"]["local_pct"], &metrics["first-touch"]["latency_ns"]),
        (&Value::Null, &Value::Null)
    );
    assert_eq!(comparison["verdict"]["policy"], Value::Null);
    assert!(comparison["verdict"]["text"].as_str().unwrap().starts_with("Cannot tell"));
}

#[test]
fn samples_count_by_their_period() {
    // Thread 0 touches the page. Then it weighs 3 against the 1 of each of three remote threads.
    let (_, metrics) = replay(csv([(0, 0, 1)]
        .into_iter()
        .chain((0..400).map(|row| (row % 4, 0, if row % 4 == 0 { 3 } else { 1 })))));
    assert_near(metrics["first-touch"]["local_pct"].as_f64().unwrap(), 50.0, 1e-9, "local");
    assert_eq!(
        (&metrics["first-touch"]["runtime_s"], &metrics["first-touch"]["ipc"]),
        (&Value::Null, &Value::Null)
    );
}

#[test]
fn private_data_on_an_assumed_machine_gets_no_firm_verdict() {
    let (comparison, metrics) = replay(csv(
        (0..4000).map(|row| (row % 4, row % 4 * 64 + row / 4 % 64, if row < 256 { 1 } else { 10_000 }))
    ));
    assert_eq!(metrics["first-touch"]["local_pct"], 100.0);
    assert_near(metrics["interleave"]["local_pct"].as_f64().unwrap(), 25.0, 0.01, "interleaved");
    assert!(
        comparison["verdict"]["text"]
            .as_str()
            .unwrap()
            .starts_with("Cannot tell: nothing is worth changing on the machine “")
    );
}

#[test]
fn without_a_period_congestion_cannot_be_ruled_out() {
    let rows = (0..1000).map(|row| format!("{row},{},{:#x},R\n", row % 4, 0x10_0000 + (row % 4) * 4096));
    let (comparison, _) =
        replay(rows.fold("time_ms,thread,address,op\n".to_owned(), |text, row| text + &row));
    assert!(comparison["verdict"]["text"].as_str().unwrap().starts_with("Cannot tell"));
}

#[test]
fn the_kmeans_recording_gets_the_full_comparison() {
    let (comparison, metrics) = replay(repository_file("public/samples/kmeans.csv"));
    let figure = |policy: &str, key: &str| metrics[policy][key].as_f64().unwrap();
    assert!(figure("first-touch", "latency_ns") > 2.0 * figure("interleave", "latency_ns"));
    assert!(figure("carrefour", "local_pct") > 75.0 && figure("carrefour", "replications") > 0.0);
    assert!(figure("interleave", "latency_low_ns") < figure("interleave", "latency_ns"));
    assert!(figure("interleave", "latency_high_ns") > figure("interleave", "latency_ns"));
    assert_eq!(comparison["verdict"]["policy"], "interleave", "Carrefour is no option on a real host");
    assert_eq!(comparison["verdict"]["commands"], json!(["numactl --interleave=all -- ./app"]));
    assert_eq!(
        comparison["verdict"]["confirm"],
        "numalab try --policy first-touch --policy interleave -- ./app"
    );
}

#[test]
fn a_fault_trace_has_no_timing_and_our_autonuma_moves_what_the_kernel_moved() {
    let (comparison, metrics) = replay(repository_file("public/samples/autonuma.perf.data"));
    for key in ["runtime_s", "latency_ns", "link_usage_pct", "controller_imbalance_pct", "stall_s"] {
        assert_eq!(metrics["autonuma"][key], Value::Null, "{key}");
    }
    for key in ["migrations", "local_pct"] {
        assert_near(
            metrics["autonuma"][key].as_f64().unwrap(),
            metrics["recorded"][key].as_f64().unwrap(),
            0.02,
            key,
        );
    }
    // The fault that moves a page is remote, although its physical address is already local.
    assert!(metrics["recorded"]["local_pct"].as_f64().unwrap() < 80.0);
    assert!(comparison["verdict"]["text"].as_str().unwrap().contains("so keep AutoNUMA on"));
}

#[test]
fn random_traces_give_finite_figures_or_none() {
    for seed in 0..60 {
        let mut random = Random::new(seed, "trace");
        let [rows, threads, pages, step_ns, period] =
            [[1, 30, 900], [1, 3, 40], [1, 20, 5000], [1, 7, 40_000_000], [1, 1000, 4_000_000_000]]
                .map(|choices: [u64; 3]| choices[random.below(3)]);
        let mut text = "time_ns,pid,thread,cpu,address,op,period,node\n".to_owned();
        for row in 0..rows {
            let [thread, page, node] = [threads, pages, 5].map(|bound| random.below(bound as usize) as u64);
            let (op, address) = (if random.chance(0.03) { "W" } else { "R" }, u64::MAX - (page << 12));
            text += &format!(
                "{},{},{thread},{},{address:#x},{op},{period},{node}\n",
                row * step_ns,
                thread % 2,
                thread % 7
            );
        }
        let (comparison, metrics) = replay(text);
        assert!(
            !comparison.to_string().contains("NaN") && !comparison.to_string().contains("-0."),
            "seed {seed}: {comparison}"
        );
        for (policy, metrics) in metrics.as_object().unwrap() {
            // JSON writes NaN as null, so it would pass for unknown.
            assert_eq!(
                metrics["local_pct"].is_null(),
                metrics["latency_ns"].is_null(),
                "seed {seed}, {policy}"
            );
            assert!(
                metrics["link_usage_pct"].as_f64().is_none_or(|usage| usage <= 100.0),
                "seed {seed}, {policy}"
            );
        }
    }
}

#[test]
fn frames_know_no_more_than_the_whole_run() {
    let mut session = Session::default();
    let text = open(&mut session, "trace", repository_file("tests/fixtures/perf-data/plain.perf.data"), None)
        ["opened"]["text"]
        .take();
    let variants =
        ask(&mut session, json!({ "kind": "load", "text": text }))["outcome"]["scenario"]["variants"].take();
    let mut first_frame_migrations = |variant: usize| {
        let reply = ask(&mut session, json!({ "kind": "compute", "run": variants[variant]["run"] }));
        let keys = reply["result"]["frames"]["metrics"].as_array().unwrap();
        reply["floats"][keys.iter().position(|key| key == "migrations").unwrap()].clone()
    };
    // First touches give AutoNUMA nothing to act on, while interleaving truly moves nothing.
    assert_eq!([2, 3].map(&mut first_frame_migrations), [json!(0.0), Value::Null]);
}
