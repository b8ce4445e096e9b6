//! The engine API as the app uses it in the paging lab.

use crate::common::{ask, open, repository_file};
use crate::editing::{compute, each, edit, load};
use crate::support::{built_in, document, try_experiment};
use numalab_model::graph::Graph;
use numalab_paging::work::{Job, Source, WorkloadSpec};
use numalab_session::Session;
use serde_json::{Value, json};
use std::rc::Rc;

fn small(keys: Value) -> String {
    let mut scenario =
        json!({ "client": { "frames": 8 }, "workload": { "kind": "zipf", "pages": 40, "references": 600 } });
    keys.as_object().unwrap().iter().for_each(|(key, value)| scenario[key] = value.clone());
    document(scenario).text()
}

#[test]
fn the_table_and_the_close_up_agree_at_every_reference() {
    let mut session = Session::default();
    let text = edit(
        &mut session,
        built_in("belady"),
        json!({ "kind": "set", "key": "client.access_ns", "value": 10 }),
    );
    let text = edit(
        &mut session,
        &text,
        json!({ "kind": "swap_policy", "variant": 0, "policy": "lru", "at_s": 0.0004 }),
    );
    let (result, run) = compute(&mut session, &text, 0);
    let table = result["paging"]["table"].as_array().unwrap();
    assert_eq!(each(&table[6]["frames"], "name"), ["5", "1", "2"]);
    assert_eq!(
        table.iter().filter(|column| column["fault"] == true).count() as f64,
        result["metrics"]["faults"]
    );
    for (index, column) in table.iter().enumerate() {
        let reply = ask(&mut session, json!({ "kind": "close_up", "run": run, "time_s": column["time_s"] }));
        let order = reply["close_up"]["paging"]["slices"][0]["order"].as_array().unwrap();
        assert!(
            order
                .iter()
                .all(|frame| column["frames"][frame["slot"].as_u64().unwrap() as usize]["page"]
                    == frame["page"])
        );
        if let Some(next) = table.get(index + 1).filter(|next| next["victim"].is_object()) {
            assert_eq!(order[0]["page"], next["victim"]["page"], "after reference {index}");
        }
    }
    let story =
        ask(&mut session, json!({ "kind": "explain_page", "run": run, "region": 0, "cell": 3, "time_s": 1 }));
    assert_eq!(each(&story["story"]["steps"], "title"), ["Fetched", "Evicted", "Fetched"]);
}

#[test]
fn a_click_fails_a_server_and_the_labels_follow() {
    let mut session = Session::default();
    let mut text = small(json!({ "variants": [{ "name": "lru" }, { "name": "other", "policy": "lru" }] }));
    for (variant, level) in ["raid0", "raid5"].into_iter().enumerate() {
        let change =
            json!({ "kind": "set_variant", "variant": variant, "key": "raid.level", "value": level });
        text = edit(&mut session, &text, change);
    }
    let fail = |variant| json!({ "kind": "add_event", "variant": variant, "action": { "fail_server": 2 }, "at_s": 0.01 });
    let one = edit(&mut session, &text, fail(json!(1)));
    assert_eq!(each(&load(&mut session, &one)["variants"], "label"), ["RAID 0", "RAID 5, server 2 fails"]);
    let both = edit(&mut session, &text, fail(Value::Null));
    let headline = ask(&mut session, json!({ "kind": "headline", "text": both }));
    assert_eq!(headline["headline"], "RAID 0 loses 32 pages; RAID 5 loses none.");
    let (lost, run) = compute(&mut session, &both, 0);
    assert_eq!(
        (&lost["metrics"]["runtime_s"], &lost["metrics"]["faults"], &lost["duration_s"]),
        (&Value::Null, &Value::Null, &json!(0.01))
    );
    assert_eq!(lost["paging"]["lost"].as_array().unwrap().len(), 32);
    let close_up =
        ask(&mut session, json!({ "kind": "close_up", "run": run, "time_s": 5 }))["close_up"]["paging"]
            .take();
    assert_eq!(each(&close_up["servers"], "state"), ["up", "up", "failed", "up"]);
    assert!(
        close_up["stripes"]
            .as_array()
            .unwrap()
            .iter()
            .all(|row| row["lost"] != row["local"] && row["pieces"][2]["missing"] == true)
    );
}

#[test]
fn frames_and_a_share_of_memory_replace_each_other() {
    let mut session = Session::default();
    let frames = |session: &mut Session, text: &str| {
        compute(session, text, 0).0["paging"]["setups"].as_array().unwrap().last().unwrap()["frames"].clone()
    };
    for change in [
        json!({ "kind": "set" }),
        json!({ "kind": "set_from", "at_s": 0.01 }),
        json!({ "kind": "set_variant", "variant": 0 }),
    ] {
        let mut text = small(json!({}));
        for (key, value, expected) in
            [("client.local_pct", 50, 20), ("client.frames", 5, 5), ("client.local_pct", 25, 10)]
        {
            let mut change = change.clone();
            (change["key"], change["value"]) = (json!(key), json!(value));
            text = edit(&mut session, &text, change);
            assert_eq!(frames(&mut session, &text), expected, "{text}");
        }
    }
}

#[test]
fn studies_pass_through_the_variants_own_run() {
    let mut session = Session::default();
    let text = small(json!({ "raid": { "level": "raid5" } }));
    let (result, run) = compute(&mut session, &text, 0);
    let mut study =
        |kind| ask(&mut session, json!({ "kind": "study", "run": run, "study": kind }))["study"].take();
    let curves = study("fault_curves");
    assert_eq!(curves, study("fault_curves"));
    let at_eight = |curve: &Value| {
        curve["points"].as_array().unwrap().iter().find(|point| point[0] == 8.0).unwrap()[1].as_f64().unwrap()
    };
    let faults: Vec<f64> = curves["curves"].as_array().unwrap().iter().map(at_eight).collect();
    assert_eq!((faults.len(), json!(faults[1])), (8, result["metrics"]["faults"].clone()));
    assert!(faults.iter().all(|count| *count >= faults[7]));

    let threads = study("threads");
    let gbit = |curve: usize, threads_count: usize| {
        threads["curves"][curve]["points"][threads_count - 1][1].as_f64().unwrap()
    };
    assert!(gbit(0, 9) < gbit(0, 8) && gbit(0, 57) < gbit(0, 64) && gbit(1, 8) < gbit(0, 8));

    let levels = study("tradeoff")["levels"].take();
    assert_eq!(each(&levels, "failures_survived"), [0, 0, 3, 1, 1]);
    assert_eq!(
        each(&levels, "degraded_slowdown").iter().map(|value| value.is_null()).collect::<Vec<_>>(),
        [true, true, false, false, false]
    );
    let plain = compute(&mut session, &small(json!({})), 0).0["duration_s"].as_f64().unwrap();
    assert_eq!(levels[4]["slowdown"], result["duration_s"].as_f64().unwrap() / plain);
}

#[test]
fn a_dropped_trace_joins_the_lab_on_screen_and_can_move_to_the_other() {
    let mut session = Session::default();
    let lackey = "I  00400000,3\n L 00010000,8\nI  00400003,3\n S 00020000,8\n";
    let text = open(&mut session, "t.lackey", lackey, Some(built_in("belady")))["opened"]["text"].take();
    let mut text = text.as_str().unwrap().to_owned();
    for lab in ["paging", "placement"] {
        let with =
            edit(&mut session, &text, json!({ "kind": "set", "key": "trace.instructions", "value": true }));
        for (text, pages) in [(&text, 2), (&with, 3)] {
            let view = load(&mut session, text);
            assert_eq!(
                json!([view["lab"], view["trace"]["pages"], view["trace"]["fetches"]]),
                json!([lab, pages, 2.0])
            );
        }
        text = edit(&mut session, &text, json!({ "kind": "move_to_lab", "lab": "placement" }));
    }
}

#[test]
fn a_trace_says_what_it_cannot_tell() {
    let mut session = Session::default();
    let ids = open(&mut session, "ids.txt", "1\n2\n3\n1\n", Some(built_in("raid")))["opened"]["text"].take();
    let metrics = compute(&mut session, ids.as_str().unwrap(), 0).0["metrics"].take();
    assert_eq!(json!([metrics["faults"], metrics["write_backs"]]), json!([4.0, null]));
    let rows = "time_ns,thread,address,op,period\n1,1,0x1000,R,500\n2,1,0x2000,W,500\n";
    let sampled = open(&mut session, "samples.csv", rows, Some(built_in("raid")))["opened"]["text"].take();
    assert!(
        load(&mut session, sampled.as_str().unwrap())["trace"]["caution"]
            .as_str()
            .unwrap()
            .contains("sampled")
    );
}

#[test]
fn a_graph_leads_to_pagerank_and_a_link_waits_for_it() {
    let (mut session, edges) =
        (Session::default(), "# FromNodeId\tToNodeId\n10\t70\n20\t70\n30\t70\n70\t10\n");
    let text = open(&mut session, "star.txt", edges, None)["opened"]["text"].take();
    let answer = compute(&mut session, text.as_str().unwrap(), 0).0["paging"]["answer"].take();
    assert_eq!(json!([answer["top"][0][0], answer["same_as_unpaged"]]), json!(["70", true]));

    let text = edit(
        &mut session,
        text.as_str().unwrap(),
        json!({ "kind": "set", "key": "rack.servers", "value": 9 }),
    );
    let mut elsewhere = Session::default();
    assert_eq!(ask(&mut elsewhere, json!({ "kind": "load", "text": text }))["outcome"]["name"], "star.txt");
    assert_eq!(open(&mut elsewhere, "copy.txt", edges, Some(&text))["opened"]["text"], text);
}

#[test]
fn bad_scenarios_name_the_key_and_the_cause() {
    let event = |event: Value| json!({ "events": [event] });
    for (keys, key, words) in [
        (json!({ "client": { "frames": 0 } }), "client.frames", "needs at least one"),
        (json!({ "client": { "frames": 3, "threads": 4 } }), "client.frames", "each of the 4 threads"),
        (
            json!({ "rack": { "servers": 2 }, "raid": { "level": "raid5" } }),
            "raid.level",
            "RAID 5 needs at least 3 servers",
        ),
        (
            json!({ "rack": { "servers": 2 }, "variants": [{ "name": "lru", "set": { "raid.level": "raid4" } }] }),
            "variants.0.set.raid.level",
            "RAID 4 needs",
        ),
        (json!({ "rack": { "servers": 17 } }), "rack.servers", "maximum of 16"),
        (json!({ "raid": { "level": 5 } }), "raid.level", "raid5"),
        (json!({ "variants": [{ "name": "lur" }] }), "variants.0.name", "lru"),
        (
            json!({ "variants": [{ "name": "lru", "set": { "rack.servers": 5 } }] }),
            "variants.0.set.rack.servers",
            "share",
        ),
        (json!({ "machine": "opteron" }), "machine", "unknown key"),
        (event(json!({ "at_s": 0, "fail_server": 4 })), "events.0.fail_server", "0 to 3"),
        (event(json!({ "at_s": 0, "set": { "raid.level": "raid1" } })), "events.0.set", "from the start"),
        (event(json!({ "at_s": 0 })), "events.0", "changes nothing"),
    ] {
        let mut scenario = json!({ "workload": { "kind": "string" } });
        keys.as_object().unwrap().iter().for_each(|(key, value)| scenario[key] = value.clone());
        let problem = try_experiment(scenario).err().unwrap_or_else(|| panic!("{keys} passes"));
        assert!(
            problem.key.as_deref() == Some(key) && problem.to_string().contains(words),
            "{keys}: {problem}"
        );
    }
}

#[test]
fn the_frozen_scenario_opens_whole() {
    let text = String::from_utf8(repository_file("tests/fixtures/scenario/v1-paging.toml")).unwrap();
    let mut session = Session::default();
    let view = load(&mut session, &text);
    assert_eq!(each(&view["variants"], "label"), ["Mine → LFU", "Optimum, RAID 1, 6 frames"]);
    let (result, _) = compute(&mut session, &text, 0);
    assert_eq!(each(&result["events"], "source").iter().filter(|source| **source == "scenario").count(), 5);
    assert_eq!(ask(&mut session, json!({ "kind": "claims", "text": text }))["claims"][0]["holds"], true);
}

#[test]
fn a_lone_variants_headline_names_its_latest_change() {
    let reason = |event: Value| {
        let text = small(json!({ "raid": { "level": "raid5" }, "events": [event] }));
        ask(&mut Session::default(), json!({ "kind": "headline", "text": text }))["reason"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let roomier = reason(json!({ "at_s": 0.01, "set": { "client.local_pct": 100 } }));
    assert!(roomier.starts_with("Local memory set to 100% at 10 ms: RAID 5 takes "), "{roomier}");
    assert_eq!(
        reason(json!({ "at_s": 9, "fail_server": 0 })),
        "Server 0 fails at 9 s: RAID 5 has finished by then."
    );
}

#[test]
fn pagerank_says_when_the_limit_cuts_it_short() {
    let caveat = |edges: usize| {
        let graph = Rc::new(Graph { ids: vec![0, 1], edges: vec![(0, 1); edges], ..Graph::default() });
        Job::new(Source::Graph(WorkloadSpec::default(), graph), 1, 0).unwrap().caveat()
    };
    assert_eq!(caveat(100_000), None);
    assert!(caveat(3_000_000).unwrap().contains("iterations of PageRank and not 30"));
}

#[test]
fn a_swapped_policy_meets_the_same_failures_and_swapping_back_adds_nothing() {
    let events = json!([{ "at_s": 0.01, "slow_server": { "server": 1, "delay_us": 9 } }, { "at_s": 0.02, "fail_server": 1 }]);
    let variant = json!({ "name": "lru", "set": { "raid.level": "raid5" }, "events": events });
    let (mut session, mut text) = (Session::default(), small(json!({ "variants": [variant] })));
    for (variant, policy) in [(0, "fifo"), (1, "lru"), (0, "fifo")] {
        text =
            edit(&mut session, &text, json!({ "kind": "swap_policy", "variant": variant, "policy": policy }));
    }
    let view = load(&mut session, &text);
    assert_eq!(each(&view["variants"], "label"), ["LRU, 2 server changes", "FIFO, 2 server changes"]);
    assert_eq!(view["shown"], json!([1]));
    assert!(compute(&mut session, &text, 1).0["metrics"]["repairs"].as_f64() > Some(0.0));
}

#[test]
fn too_few_servers_are_blamed_on_a_level_on_stage() {
    let edits = json!([{ "kind": "set", "key": "rack.servers", "value": 2 }]);
    let reply =
        ask(&mut Session::default(), json!({ "kind": "edit", "text": built_in("raid"), "edits": edits }));
    assert!(reply["problem"]["message"].as_str().unwrap().starts_with("RAID 5 needs"), "{reply}");
}

#[test]
fn a_run_on_screen_outlives_any_number_of_later_scenarios() {
    let mut session = Session::default();
    let [watched, unseen] = [1, 2].map(|seed| compute(&mut session, &small(json!({ "seed": seed })), 0).1);
    let close_up =
        |session: &mut Session, run| ask(session, json!({ "kind": "close_up", "run": run, "time_s": 0.001 }));
    let before = close_up(&mut session, &watched);
    assert_eq!(before["kind"], "close_up");
    for seed in 3..80 {
        load(&mut session, &small(json!({ "seed": seed })));
    }
    assert_eq!(close_up(&mut session, &watched), before);
    assert_eq!(close_up(&mut session, &unseen)["kind"], "failed");
}
