//! The lab through the API: its scenarios, crashes, studies and bad input.

use crate::common::{ask, assert_near, open, repository_file};
use crate::editing::{compute, each, edit, load, pick, table};
use numalab_base::Random;
use numalab_lab::{Document, Lab};
use numalab_persistence::Persistence;
use numalab_persistence::engines::REGISTRY;
use numalab_persistence::spec::PersistenceKeys;
use numalab_session::Session;
use serde_json::{Value, json};

fn built_in(id: &str) -> &'static str {
    Persistence::SCENARIOS.iter().find(|(known, _)| *known == id).unwrap().1
}

fn with(session: &mut Session, text: &str, values: Value) -> String {
    let values = values.as_object().unwrap().iter();
    values.fold(text.into(), |text, (key, value)| {
        edit(session, &text, json!({ "kind": "set", "key": key, "value": value }))
    })
}

fn study(session: &mut Session, run: &Value, kind: &str) -> Value {
    ask(session, json!({ "kind": "study", "run": run, "study": kind }))["study"].take()
}

#[test]
fn every_claim_holds_or_says_why_not() {
    let claims = Persistence::SCENARIOS.iter().map(|(_, text)| {
        ask(&mut Session::default(), json!({ "kind": "claims", "text": text }))["claims"].take()
    });
    let claims: Vec<Value> = claims.flat_map(|claims| claims.as_array().unwrap().clone()).collect();
    let missed = claims.iter().filter(|claim| claim["holds"] == false);
    let missed = missed.map(|claim| (claim["id"].as_str().unwrap(), claim["explanation"].is_string()));
    assert_eq!(Vec::from_iter(missed), [("strict-overhead", true), ("loc-overhead", true)]);
    assert_eq!(claims.len(), 35);
}

#[test]
fn a_dropped_machine_joins_the_scenario() {
    let mut session = Session::default();
    let remote = with(&mut session, built_in("crash"), json!({ "device.node": 1 }));
    let listing = "available: 2 nodes (4,9)\nnode 4 cpus: 0\nnode 4 size: 512 MB\nnode 9 cpus: 1\nnode 9 size: 512 MB\n";
    let text = open(&mut session, "host.txt", listing, Some(&remote))["opened"]["text"].take();
    let scenario = load(&mut session, text.as_str().unwrap());
    assert_eq!(scenario["lab"], "persistence");
    assert_eq!(each(&scenario["document"]["machine"]["nodes"], "id"), [4, 9]);
}

#[test]
fn the_walk_through_is_all_or_nothing_at_every_step_and_says_which() {
    let mut session = Session::default();
    for variant in 0..6 {
        let (plain, _) = compute(&mut session, built_in("crash"), variant);
        let steps = each(&plain["persistence"]["steps"], "text");
        let acknowledged = steps.iter().position(|text| *text == "Acknowledges 1 commit").unwrap();
        for step in 0..steps.len() + 2 {
            let text =
                with(&mut session, built_in("crash"), json!({ "events": [{ "at_s": step, "crash": {} }] }));
            let (result, run) = compute(&mut session, &text, variant);
            assert_eq!(result["persistence"]["steps"][step + 1]["kind"], "crash");
            assert_eq!(result["persistence"]["crashes"][0]["sound"], true);
            // At step 0 the transaction has yet to begin. The last fence comes just before the acknowledgement.
            let is_kept = step == 0 || step + 1 >= acknowledged;
            assert_eq!(
                result["metrics"]["acknowledged"],
                f64::from(u8::from(is_kept)),
                "variant {variant}, step {step}"
            );
            let end =
                ask(&mut session, json!({ "kind": "close_up", "run": run, "time_s": 1000 }))["close_up"]
                    .to_string();
            assert_eq!(
                [end.contains("2 Bob"), end.contains("5 Eva")],
                [is_kept; 2],
                "variant {variant}, step {step}: {end}"
            );
        }
    }
}

#[test]
fn the_picture_tells_what_the_cpu_sees_from_what_would_survive() {
    let mut session = Session::default();
    let (result, run) = compute(&mut session, built_in("crash"), 3);
    let step = each(&result["persistence"]["steps"], "text")
        .iter()
        .position(|text| *text == "Stores 100 bytes in the table")
        .unwrap();
    let mut tuple = |step: usize| {
        let cell = &structures(&mut session, &run, step)[2]["blocks"][1]["cells"][0];
        json!([cell["seen"]["text"], cell["durable"]["text"], cell["state"], cell["touched"]])
    };
    assert_eq!(tuple(step - 1), json!(["2 Ben", "2 Ben", "safe", false]));
    assert_eq!(tuple(step), json!(["2 Bob", "2 Ben", "dirty", true]));
    assert_eq!(tuple(step + 1), json!(["2 Bob", "2 Ben", "flushing", true]));
    assert_eq!(tuple(step + 4), json!(["2 Bob", "2 Bob", "safe", true]));

    // The lengths of InP's two files share a line, and its commit changes only that of the log.
    let run = compute(&mut session, built_in("crash"), 0).1;
    let rows = structures(&mut session, &run, 10);
    assert_eq!([3, 4].map(|row| rows[row]["blocks"][0]["cells"][0]["touched"] == true), [true, false]);
}

#[test]
fn a_close_up_has_the_device_that_its_own_variant_has_at_that_time() {
    let mut session = Session::default();
    let values = json!({
        "device.latency_ns": 300,
        "variants.1.set": { "device.latency_ns": 500 },
        "events": [{ "at_s": 4, "set": { "device.latency_ns": 900 } }],
    });
    let text = with(&mut session, built_in("crash"), values);
    let latencies = [(0, 0), (1, 0), (0, 8)].map(|(variant, step)| {
        let run = compute(&mut session, &text, variant).1;
        let mut reply = ask(&mut session, json!({ "kind": "close_up", "run": run, "time_s": step }));
        reply["close_up"]["persistence"]["device"]["latency_ns"].take()
    });
    assert_eq!(latencies, [300.0, 500.0, 900.0]);
}

fn structures(session: &mut Session, run: &Value, step: usize) -> Value {
    let mut reply = ask(session, json!({ "kind": "close_up", "run": run, "time_s": step }));
    reply["close_up"]["persistence"]["structures"].take()
}

/// With a tree that splits, a rollback, a checkpoint, a compaction and a recovery.
#[test]
fn at_every_step_of_every_engine_the_picture_is_whole_and_holds_what_was_acknowledged() {
    let mut session = Session::default();
    let statements = "insert 50 Ida; insert 51 Jo; update 2 Bob; commit; checkpoint; delete 3; update 4 Di; abort; \
                      update 5 Eva; delete 1; commit; checkpoint";
    let values = json!({
        "workload.tuples": 30,
        "workload.statements": statements,
        "variants.2.parameters.most_runs": 2,
        "variants.5.parameters.most_runs": 2,
        "events": [{ "at_s": 250, "crash": {} }],
    });
    let text = with(&mut session, built_in("crash"), values);
    let list = |value: &Value| value.as_array().unwrap().clone();
    for variant in 0..6 {
        let (result, run) = compute(&mut session, &text, variant);
        let mut is_acknowledged = false;
        for (step, about) in list(&result["persistence"]["steps"]).iter().enumerate() {
            let words = about["text"].as_str().unwrap();
            if about["kind"] == "other" && about["statement"].is_null() && about["recovering"] == false {
                continue;
            }
            let place = format!("variant {variant}, step {step}: {words}");
            let rows = list(&structures(&mut session, &run, step));
            let blocks: Vec<Value> = rows.iter().flat_map(|row| list(&row["blocks"])).collect();
            let cells: Vec<Value> = blocks.iter().flat_map(|block| list(&block["cells"])).collect();
            let found = || cells.iter().filter(|cell| cell["reachable"] == true).map(|cell| &cell["durable"]);
            for target in found().map(|content| &content["target"]).filter(|target| !target.is_null()) {
                assert!(blocks.iter().any(|block| block["address"] == *target), "{place}");
            }
            if about["kind"] == "store" || about["kind"] == "flush" {
                let is_shown = cells.iter().any(|cell| cell["touched"] == true && cell["state"] != "safe");
                assert!(is_shown || words.contains("file table"), "{place}");
            }
            is_acknowledged |= words.starts_with("Acknowledges");
            let has_bob = found().any(|content| content["text"].as_str().unwrap().starts_with("2 Bob"));
            assert!(has_bob || !is_acknowledged, "{place}");
        }
        assert!(is_acknowledged);
    }
}

#[test]
fn the_search_finds_the_crash_that_a_missing_flush_allows_and_it_replays() {
    let mut session = Session::default();
    let text = built_in("missing-flush");
    let [sound, careless] = [0, 1].map(|variant| {
        let run = compute(&mut session, text, variant).1;
        study(&mut session, &run, "find_crash")
    });
    assert_eq!((&sound["found"], &sound["exhaustive"]), (&Value::Null, &json!(true)));
    let found = &careless["found"];
    let crashed = with(
        &mut session,
        text,
        json!({ "events": [{ "at_s": found["step"], "crash": { "lines": found["lines"] } }] }),
    );
    assert_eq!(
        compute(&mut session, &crashed, 1).0["failure"],
        format!("Data is lost. {}", found["text"].as_str().unwrap())
    );
    assert_eq!(compute(&mut session, &crashed, 0).0["failure"], Value::Null);
}

#[test]
fn the_picture_shows_a_redo_log_and_the_search_finds_metadata_that_overtakes_its_blocks() {
    let mut session = Session::default();
    let text = with(&mut session, built_in("loose-ordering"), json!({ "workload.kind": "typed" }));
    let (result, run) = compute(&mut session, &text, 2);
    let steps = each(&result["persistence"]["steps"], "text");
    let fence = steps.iter().position(|text| text.as_str().unwrap().starts_with("Fences")).unwrap();
    let mut log = |step: usize| {
        let rows = structures(&mut session, &run, step);
        let cells = rows[3]["blocks"][1]["cells"].as_array().unwrap().iter();
        let tuple = &rows[2]["blocks"][1]["cells"][0];
        assert_eq!(
            [&tuple["seen"]["text"], &tuple["durable"]["text"], &tuple["state"]],
            ["2 Bea", "2 Ben", "dirty"]
        );
        Value::from_iter(cells.map(|cell| json!([cell["durable"]["text"], cell["reachable"]])))
    };
    assert_eq!(log(fence - 1), json!([["Eva, Bea", false], [null, false], [null, false], [null, false]]));
    let cells = ["Eva, Bea", "T1: 2 in T3, total 2", "T2: total 2", "T3: total 2"];
    assert_eq!(log(fence), json!(cells.map(|text| json!([text, true]))));

    let unordered = with(&mut session, &text, json!({ "safeguards.fence_log": false }));
    for variant in 0..3 {
        let found = [&text, &unordered].map(|text| {
            let run = compute(&mut session, text, variant).1;
            study(&mut session, &run, "find_crash")["found"].is_object()
        });
        assert_eq!(found, [false, true], "variant {variant}");
    }
}

#[test]
fn ycsb_goes_on_after_crashes_also_during_a_recovery() {
    let mut session = Session::default();
    let crashes = [0.002, 0.002_000_1, 0.004, 9.0]
        .map(|at_s| json!({ "at_s": at_s, "crash": { "survivors": "some" } }));
    let text = with(
        &mut session,
        built_in("ycsb-balanced"),
        json!({ "workload.tuples": 200, "workload.transactions": 3000, "events": crashes }),
    );
    for variant in 0..6 {
        let (result, _) = compute(&mut session, &text, variant);
        assert_eq!(each(&result["persistence"]["crashes"], "sound"), [true; 4], "{variant}");
        assert_near(result["metrics"]["acknowledged"].as_f64().unwrap(), 1500.0, 0.06, "commits");
    }
}

#[test]
fn a_device_across_a_link_is_as_slow_as_a_local_one_with_that_latency() {
    let mut session = Session::default();
    let small = with(
        &mut session,
        built_in("ycsb-write-heavy"),
        json!({ "workload.tuples": 500, "workload.transactions": 1000 }),
    );
    let mut rate = |values: Value| {
        let text = with(&mut session, &small, values);
        compute(&mut session, &text, 3).0["metrics"]["transactions_per_s"].as_f64().unwrap()
    };
    // The link of `two-socket` adds 54 ns.
    assert_near(
        rate(json!({ "device.node": 1 })),
        rate(json!({ "device.latency_ns": 374 })),
        1e-9,
        "across the link",
    );
    let (slow, high_skew) = (
        rate(json!({ "device.latency_ns": 1280 })),
        rate(json!({ "workload.skew": "high", "workload.mix": "balanced" })),
    );
    let run = compute(&mut session, &small, 3).1;
    let curves = study(&mut session, &run, "mixes")["curves"].take();
    assert_near(curves[4]["points"][3][1].as_f64().unwrap(), slow, 1e-9, "the study at 1,280 ns");
    assert_near(curves[3]["points"][2][1].as_f64().unwrap(), high_skew, 1e-9, "the study at high skew");
}

#[test]
fn recovery_grows_until_a_checkpoint() {
    let mut session = Session::default();
    let values = json!({ "workload.tuples": 100, "workload.transactions": 3200, "variants.0.parameters.checkpoint_every": 2000 });
    let text = with(&mut session, built_in("ycsb-write-heavy"), values);
    let run = compute(&mut session, &text, 0).1;
    let points = study(&mut session, &run, "recovery")["curves"][0]["points"].take();
    let times: Vec<f64> = points.as_array().unwrap().iter().map(|point| point[1].as_f64().unwrap()).collect();
    // Nine in ten write, so the checkpoint comes after about 2,222.
    assert_eq!(Vec::from_iter((1..times.len()).filter(|&at| times[at] < times[at - 1])), [23]);
}

#[test]
fn a_full_device_is_told_and_keeps_its_commits() {
    let mut session = Session::default();
    let events = json!({ "events": [{ "at_s": 1, "crash": { "survivors": "some" } }] });
    let text = with(&mut session, built_in("full-device"), events);
    let (result, _) = compute(&mut session, &text, 0);
    assert!(
        result["metrics"]["aborted"].as_f64() > Some(100.0)
            && result["metrics"]["acknowledged"].as_f64() > Some(100.0)
    );
    assert!(each(&result["events"], "title").contains(&&json!("The device is full")));
    assert_eq!(
        (&result["persistence"]["crashes"][0]["sound"], &result["failure"]),
        (&json!(true), &Value::Null)
    );
    let text = with(&mut session, built_in("full-device"), json!({ "device.capacity_mib": 1.5 }));
    assert!(
        compute(&mut session, &text, 0).0["failure"].as_str().unwrap().starts_with("The device is too small")
    );
}

#[test]
fn a_checkpoint_without_room_is_told() {
    let mut session = Session::default();
    let values = json!({ "device.capacity_mib": 3, "workload.tuples": 1200, "workload.transactions": 300 });
    let text = with(&mut session, built_in("full-device"), values);
    let titles = |session: &mut Session, text: &str| compute(session, text, 0).0["events"].to_string();
    assert!(!titles(&mut session, &text).contains("No room"));
    let text = with(&mut session, &text, json!({ "variants.0.parameters.checkpoint_every": 100 }));
    assert_eq!(titles(&mut session, &text).matches("No room for a checkpoint").count(), 1);
}

#[test]
fn a_commit_that_a_crash_takes_is_no_throughput() {
    let mut session = Session::default();
    let text = with(
        &mut session,
        built_in("crash"),
        json!({ "workload.statements": "update 2 Bob; commit; read 2", "variants.0.parameters.group_commit": 2 }),
    );
    let plain = compute(&mut session, &text, 0).0;
    let steps = each(&plain["persistence"]["steps"], "text");
    let waiting =
        steps.iter().position(|text| text.to_string().contains("Waits for a group commit")).unwrap();
    assert!(plain["metrics"]["transactions_per_s"].as_f64() > Some(0.0));
    let text = with(&mut session, &text, json!({ "events": [{ "at_s": waiting, "crash": {} }] }));
    assert_eq!(compute(&mut session, &text, 0).0["metrics"]["transactions_per_s"], 0.0);
}

#[test]
fn a_transaction_left_open_is_told() {
    let mut session = Session::default();
    let text = with(&mut session, built_in("crash"), json!({ "workload.statements": "update 2 Bob" }));
    let (result, _) = compute(&mut session, &text, 3);
    assert_eq!(each(&result["persistence"]["steps"], "text").pop().unwrap(), "Leaves a transaction open");
}

#[test]
fn the_search_follows_a_safeguard_that_an_event_switches_off() {
    let mut session = Session::default();
    let events = json!({ "events": [{ "at_s": 0, "set": { "safeguards": { "flush_data": false } } }] });
    let text = with(&mut session, built_in("crash"), events);
    let (_, run) = compute(&mut session, &text, 3);
    assert!(study(&mut session, &run, "find_crash")["found"].is_object());
}

#[test]
fn any_safeguards_and_crashes_end_in_a_verdict() {
    let (mut session, mut lost) = (Session::default(), 0);
    for seed in 0..300 {
        let mut random = Random::new(seed, "careless");
        let statements = (0..12).map(|_| {
            let key = 1 + random.below(9);
            pick(
                &mut random,
                &[
                    format!("insert {key} new"),
                    format!("update {key}.9 x"),
                    format!("delete {key}"),
                    "commit; checkpoint".into(),
                    "abort".into(),
                ]
                .map(Value::from),
            )
        });
        let statements: Vec<String> =
            statements.map(|statement| statement.as_str().unwrap().into()).collect();
        let events: Vec<Value> =
            (0..3).map(|_| json!({ "at_s": random.below(90), "crash": { "survivors": "some" } })).collect();
        let engine = REGISTRY[seed as usize % REGISTRY.len()].info.id;
        let scenario = json!({
            "version": 1, "lab": "persistence", "machine": "two-socket", "seed": seed, "events": events,
            "safeguards": table::<PersistenceKeys>(&mut random, "safeguards"), "costs": table::<PersistenceKeys>(&mut random, "costs"),
            "workload": { "kind": "typed", "statements": statements.join("\n") }, "variants": [{ "name": engine }],
        });
        let (result, run) = compute(&mut session, &Document::from_json(&scenario).text(), 0);
        lost += usize::from(result["failure"].is_string());
        for time_s in [random.below(120), 10_000] {
            assert_eq!(
                ask(&mut session, json!({ "kind": "close_up", "run": run, "time_s": time_s }))["kind"],
                "close_up"
            );
        }
    }
    assert!((30..270).contains(&lost), "{lost}");
}

#[test]
fn bad_input_is_refused_with_its_key() {
    let mut session = Session::default();
    for (key, value, words) in [
        ("workload.statements", json!("updat 2 x"), "Did you mean `update`"),
        (
            "workload.statements",
            json!("commit; update 2"),
            "statement 2, `update 2`: expected `update KEY VALUE`",
        ),
        ("workload.statements", json!("read 0"), "from 1 to 999999"),
        ("workload.statements", json!("update 1.10 x"), "from 0 to 9"),
        ("workload.statements", json!("insert 9 thirteen_long"), "up to 12 bytes"),
        ("workload.statements", json!("delete 1; checkpoint"), "still open"),
        ("workload.statements", json!("commit;".repeat(101)), "more than 100"),
        ("workload.tuples", json!(41), "at most 40"),
        ("device.node", json!(2), "no node 2"),
    ] {
        let edits = json!([{ "kind": "set", "key": key, "value": value }]);
        let problem = ask(&mut session, json!({ "kind": "edit", "text": built_in("crash"), "edits": edits }))
            ["problem"]
            .take();
        assert!(problem["key"] == key && problem.to_string().contains(words), "{key}: {problem}");
    }
}

#[test]
fn a_version_1_file_opens_whole() {
    let mut session = Session::default();
    let opened =
        open(&mut session, "v1.toml", repository_file("tests/fixtures/scenario/v1-persistence.toml"), None);
    let text = opened["opened"]["text"].as_str().unwrap().to_owned();
    assert_eq!(each(&load(&mut session, &text)["variants"], "label"), ["Log", "InP (safeguard off)"]);
    let (result, _) = compute(&mut session, &text, 0);
    let statements =
        ["insert 9 Ida", "update 9.3 red", "read 9", "commit", "delete 1", "abort", "checkpoint"];
    assert_eq!(result["persistence"]["statements"], json!(statements));
    assert!(each(&result["persistence"]["steps"], "text").contains(&&json!("Finds Ida, 3: red")));
    assert_eq!(each(&result["persistence"]["crashes"], "sound"), [true]);
}
