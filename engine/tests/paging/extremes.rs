//! Seeded scenarios with every number at an end of its range or at its default.

use crate::common::ask;
use crate::editing::{pick, table};
use crate::support::document;
use numalab_base::Random;
use numalab_paging::replacement::REGISTRY;
use numalab_paging::spec::PagingKeys;
use numalab_session::Session;
use serde_json::{Value, json};

#[test]
fn every_scenario_is_refused_at_a_key_or_runs_to_finite_figures() {
    let (mut random, mut session, mut finished) = (Random::new(5, "extremes"), Session::default(), 0);
    let workloads = [
        json!({ "kind": "string", "string": "a" }),
        json!({ "kind": "string", "string": "1w 2 3w 1 4 2w" }),
        json!({ "kind": "pagerank", "vertices": 1, "edges": 1, "iterations": 1 }),
        json!({ "kind": "sort", "items": 1 }),
        json!({ "kind": "zipf", "pages": 9, "references": 12, "write_pct": 100 }),
    ];
    for _ in 0..120 {
        let events: Vec<Value> = (0..random.below(4))
            .map(|_| {
                let changes = [
                    json!({ "fail_server": random.below(2) }),
                    json!({ "replace_server": random.below(2) }),
                    json!({ "slow_server": { "server": 0, "delay_us": 100_000 } }),
                    json!({ "set": { "client.local_pct": 0.01, "raid.detector": true } }),
                    json!({ "set": { "rack.round_trip_us": 100_000 }, "policy": "opt" }),
                ];
                let mut event = pick(&mut random, &changes);
                event["at_s"] = json!([0.0, 1e-4, 1.0, 1e12][random.below(4)]);
                event
            })
            .collect();
        let text = document(json!({
            "client": table::<PagingKeys>(&mut random, "client"),
            "rack": table::<PagingKeys>(&mut random, "rack"),
            "raid": table::<PagingKeys>(&mut random, "raid"),
            "workload": pick(&mut random, &workloads),
            "variants": [{ "name": REGISTRY[random.below(REGISTRY.len())].info.id, "events": events }, { "name": "b", "policy": "lru" }],
        }))
        .text();
        let loaded = ask(&mut session, json!({ "kind": "load", "text": text }));
        if loaded["kind"] == "failed" {
            assert!(loaded["problem"]["key"].is_string(), "{text}");
            continue;
        }
        let run = &loaded["outcome"]["scenario"]["variants"][0]["run"];
        let result = ask(&mut session, json!({ "kind": "compute", "run": run }))["result"].take();
        let (metrics, duration_s) = (&result["metrics"], result["duration_s"].as_f64().unwrap());
        assert_eq!(result["failure"].is_string(), metrics["pages_lost"] != 0.0, "{text}");
        assert!(
            result["failure"].is_string() || metrics.as_object().unwrap().values().all(Value::is_number),
            "{text}"
        );
        for time_s in [0.0, duration_s / 2.0, 1e15] {
            assert_eq!(
                ask(&mut session, json!({ "kind": "close_up", "run": run, "time_s": time_s }))["kind"],
                "close_up"
            );
        }
        let headline = ask(&mut session, json!({ "kind": "headline", "text": text })).to_string();
        assert!(!headline.contains("NaN") && !headline.contains("inf"), "{headline}\n{text}");
        finished += 1;
    }
    assert!(finished > 60, "only {finished} ran");
}
