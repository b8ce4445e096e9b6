//! The engine API as the app uses it in the coherence lab.

use crate::built_in;
use crate::common::{ask, assert_near, open, repository_file};
use crate::editing::{compute, each, edit, load};
use numalab_session::Session;
use serde_json::{Value, json};

fn set(session: &mut Session, text: &str, key: &str, value: Value) -> String {
    edit(session, text, json!({ "kind": "set", "key": key, "value": value }))
}

fn small_pagerank(session: &mut Session) -> String {
    let text = set(session, built_in("pagerank-2"), "workload.edges", json!(6000));
    set(session, &text, "workload.vertices", json!(300))
}

fn headline(session: &mut Session, text: &str) -> String {
    ask(session, json!({ "kind": "headline", "text": text }))["headline"].as_str().unwrap().into()
}

#[test]
fn seeking_to_a_time_equals_playing_to_it() {
    let mut session = Session::default();
    for (text, variant) in
        [(built_in("list").into(), 2), (built_in("stall").into(), 1), (small_pagerank(&mut session), 1)]
    {
        let (result, run) = compute(&mut session, &text, variant);
        let at = |session: &mut Session, share: f64| {
            let time_s = share * result["duration_s"].as_f64().unwrap();
            ask(session, json!({ "kind": "close_up", "run": run, "time_s": time_s }))["close_up"].take()
        };
        let (late, sought) = (at(&mut session, 0.9), at(&mut session, 0.6));
        let mut fresh = Session::default();
        load(&mut fresh, &text);
        assert_eq!(at(&mut fresh, 0.6), sought);
        assert_ne!(late, sought);
    }
}

#[test]
fn a_stall_in_mid_run_leaves_the_old_future_and_the_past_alone() {
    let mut session = Session::default();
    let (before, run) = compute(&mut session, built_in("stall"), 0);
    let at_s = (before["duration_s"].as_f64().unwrap() * 5e5).round() / 1e6;
    let stall =
        json!({ "kind": "set_variant", "variant": 0, "key": "rack.stalled", "value": [1], "at_s": at_s });
    let text = edit(&mut session, built_in("stall"), stall);
    let variant = load(&mut session, &text)["variants"][0].take();
    assert_eq!(variant["ghost"], json!({ "run": run, "from_s": at_s, "change": "Socket 1 stalls" }));
    let (after, changed) = compute(&mut session, &text, 0);
    assert!(after["metrics"]["held_back_bytes"].as_f64() > before["metrics"]["held_back_bytes"].as_f64());
    let [old, new] = [run, changed]
        .map(|run| ask(&mut session, json!({ "kind": "close_up", "run": run, "time_s": 0.9 * at_s })));
    assert_eq!(old, new);
}

#[test]
fn a_point_of_a_sweep_is_the_run_that_its_key_leads_to() {
    let mut session = Session::default();
    let text = small_pagerank(&mut session);
    let run = load(&mut session, &text)["variants"][1]["run"].take();
    for (study, curve, metric) in [("sockets", 1, "runtime_s"), ("period", 0, "flushing_pct")] {
        let sweep = ask(&mut session, json!({ "kind": "study", "run": run, "study": study }))["study"].take();
        let point = &sweep["charts"][0]["curves"][curve]["points"][2];
        let x = point[0].as_f64().unwrap();
        let text = set(
            &mut session,
            &text,
            sweep["key"].as_str().unwrap(),
            if x == x.round() { json!(x as u32) } else { json!(x) },
        );
        let found = compute(&mut session, &text, 1).0["metrics"][metric].as_f64().unwrap();
        assert_near(found, point[1].as_f64().unwrap(), 1e-12, study);
    }
}

#[test]
fn a_dropped_graph_or_trace_joins_this_lab() {
    let (mut session, on_screen) = (Session::default(), Some(built_in("list")));
    let opened = open(&mut session, "ring.txt", "# FromNodeId ToNodeId\n7 8\n8 9\n9 7\n", on_screen);
    let (result, _) = compute(&mut session, opened["opened"]["text"].as_str().unwrap(), 1);
    let top = result["coherence"]["top_vertices"].as_array().unwrap();
    assert_eq!(top.len(), 3);
    top.iter()
        .for_each(|vertex| assert_near(vertex[1].as_f64().unwrap(), 1.0 / 3.0, 1e-9, "a rank on a ring"));

    let opened = open(&mut session, "kmeans.csv", repository_file("public/samples/kmeans.csv"), on_screen);
    let scenario = load(&mut session, opened["opened"]["text"].as_str().unwrap());
    assert_eq!(scenario["lab"], "coherence");
    assert!(each(&scenario["variants"], "name").contains(&&json!("hardware")));
    assert!(scenario["trace"]["caution"].as_str().unwrap().contains("lower bounds"));
}

#[test]
fn headlines_tell_what_breaks_before_what_is_slow() {
    let mut session = Session::default();
    assert_eq!(
        headline(&mut session, built_in("list")),
        "A pointer leads into freed memory with no coherence, but not with BI."
    );
    let reason = |session: &mut Session, text: &str| {
        ask(session, json!({ "kind": "headline", "text": text })).to_string()
    };
    assert!(reason(&mut session, built_in("two-writers")).contains("one writer at a time"));
    let unsafe_bi = set(&mut session, built_in("list"), "safeguards.delay_reuse", json!(false));
    assert_eq!(headline(&mut session, &unsafe_bi), "A pointer leads into freed memory with BI.");
    let untouched = set(&mut session, built_in("list"), "workload.steps", json!(""));
    assert_eq!(headline(&mut session, &untouched), "Nothing breaks in this order of steps.");
    assert_eq!(
        headline(&mut session, built_in("stall")),
        "A stalled socket delays the reuse of memory, but breaks nothing."
    );
}

#[test]
fn pagerank_promises_no_bound_without_flushing() {
    let mut session = Session::default();
    let text = small_pagerank(&mut session);
    let text = set(&mut session, &text, "safeguards.flush_stale", json!(false));
    let bounds = [0, 1, 2]
        .map(|variant| compute(&mut session, &text, variant).0["metrics"]["staleness_bound_s"].as_f64());
    assert_eq!(bounds, [Some(0.0), None, None]);
}

#[test]
fn what_cannot_be_done_is_refused_at_its_key() {
    let mut session = Session::default();
    for (change, key, words) in [
        (json!({ "kind": "set", "key": "rack.stalled", "value": [16] }), "rack.stalled", "numbered 0 to"),
        (
            json!({ "kind": "swap_policy", "variant": 0, "policy": "mesi", "at_s": null }),
            "name",
            "no scheme `mesi`",
        ),
        (json!({ "kind": "swap_policy", "variant": 0, "policy": "rcu", "at_s": 0.001 }), "policy", "mid-run"),
        (json!({ "kind": "set_from", "key": "rack.cache_kib", "value": 1, "at_s": 0.001 }), "set", "mid-run"),
        (
            json!({ "kind": "set_variant", "variant": 0, "key": "rack.sockets", "value": 15, "at_s": null }),
            "rack.sockets",
            "share",
        ),
    ] {
        let reply =
            ask(&mut session, json!({ "kind": "edit", "text": built_in("stall"), "edits": [change] }));
        let problem = &reply["problem"];
        assert!(problem["key"].as_str().unwrap().ends_with(key), "{problem}");
        assert!(problem["message"].as_str().unwrap().contains(words), "{problem}");
    }
}

#[test]
fn the_frozen_scenario_opens_whole() {
    let text = String::from_utf8(repository_file("tests/fixtures/scenario/v1-coherence.toml")).unwrap();
    let mut session = Session::default();
    assert_eq!(each(&load(&mut session, &text)["variants"], "name"), ["mine", "table", "loads", "ranks"]);
    let [list, table, loads, ranks] = [0, 1, 2, 3].map(|variant| compute(&mut session, &text, variant).0);
    assert_eq!(list["coherence"]["steps"].as_array().unwrap().len(), 8);
    assert_eq!(each(&table["events"], "source").iter().filter(|source| **source == "scenario").count(), 2);
    assert!(loads["metrics"]["flushing_pct"].as_f64() > Some(0.0));
    assert_eq!(ranks["coherence"]["top_vertices"].as_array().unwrap().len(), 10);
    assert_eq!(ask(&mut session, json!({ "kind": "claims", "text": text }))["claims"][0]["holds"], true);
}
