//! Seeded scenarios with every number at an end of its range or at its default.

use crate::common::ask;
use crate::editing::{pick, table};
use numalab_base::Random;
use numalab_coherence::schemes::REGISTRY;
use numalab_coherence::spec::CoherenceKeys;
use numalab_lab::Document;
use numalab_session::Session;
use serde_json::{Value, json};

#[test]
fn every_scenario_is_refused_at_a_key_or_runs_to_its_end() {
    let (mut random, mut session, mut finished) = (Random::new(3, "extremes"), Session::default(), 0);
    let workloads = [
        json!({ "kind": "list" }),
        json!({ "kind": "list", "steps": "tick writer reader tick" }),
        json!({ "kind": "hash-table", "keys": 4, "buckets": 1, "operations": 60, "update_pct": 60 }),
        json!({ "kind": "loads", "working_set_kib": 64 }),
        json!({ "kind": "pagerank", "vertices": 1, "edges": 1 }),
        json!({ "kind": "pagerank", "vertices": 12, "edges": 30, "max_iterations": 40 }),
    ];
    for _ in 0..120 {
        let events: Vec<Value> = (0..random.below(3))
            .map(|_| {
                let changes = [
                    json!({ "rack.stalled": [0] }),
                    json!({ "rack.stalled": [] }),
                    json!({ "runtime.period_us": 0.1 }),
                    json!({ "runtime.period_us": 1e6, "safeguards.delay_reuse": false }),
                ];
                json!({ "at_s": ([0.0, 1e-5, 1.0, 1e12][random.below(4)]), "set": pick(&mut random, &changes) })
            })
            .collect();
        let mut scenario =
            json!({ "version": 1, "lab": "coherence", "workload": pick(&mut random, &workloads) });
        for name in ["rack", "costs", "runtime", "safeguards"] {
            scenario[name] = table::<CoherenceKeys>(&mut random, name);
        }
        scenario["variants"] =
            json!([{ "name": REGISTRY[random.below(REGISTRY.len())].info.id, "events": events }]);
        let text = Document::from_json(&scenario).text();
        let loaded = ask(&mut session, json!({ "kind": "load", "text": text }));
        if loaded["kind"] == "failed" {
            assert!(loaded["problem"]["key"].is_string(), "{text}");
            continue;
        }
        let run = &loaded["outcome"]["scenario"]["variants"][0]["run"];
        let result = ask(&mut session, json!({ "kind": "compute", "run": run }))["result"].take();
        assert_eq!(result["failure"].is_string(), result["metrics"]["runtime_s"].is_null(), "{text}");
        for time_s in [0.0, result["duration_s"].as_f64().unwrap() / 2.0, 1e15] {
            let reply = ask(&mut session, json!({ "kind": "close_up", "run": run, "time_s": time_s }));
            assert_eq!(reply["kind"], "close_up");
        }
        let headline = ask(&mut session, json!({ "kind": "headline", "text": text })).to_string();
        assert!(!headline.contains("NaN") && !headline.contains(" inf"), "{headline}\n{text}");
        finished += 1;
    }
    assert!(finished > 60, "only {finished} ran");
}
