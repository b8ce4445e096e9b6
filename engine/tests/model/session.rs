//! The engine API, in the order that the app uses it.

use crate::support::{ask, built_in, open, repository_file};
use numalab_session::Session;
use serde_json::{Value, json};

struct App {
    session: Session,
    text: String,
}

impl App {
    fn new(id: &str) -> Self {
        Self { session: Session::default(), text: built_in(id).into() }
    }

    fn scenario(&mut self) -> Value {
        ask(&mut self.session, json!({ "kind": "load", "text": self.text }))["outcome"]["scenario"].take()
    }

    fn edit(&mut self, edit: Value) -> Value {
        let reply = ask(&mut self.session, json!({ "kind": "edit", "text": self.text, "edits": [edit] }));
        self.text = reply["text"].as_str().unwrap_or(&self.text).into();
        reply
    }

    fn comparison(&mut self) -> Value {
        ask(&mut self.session, json!({ "kind": "compare", "text": self.text }))["comparison"].take()
    }

    fn close_up(&mut self, run: &Value, time_s: f64) -> Value {
        ask(&mut self.session, json!({ "kind": "close_up", "run": run, "time_s": time_s }))
    }
}

#[test]
fn a_swap_changes_the_headline_and_recomputes_nothing_else() {
    let mut app = App::new("streamcluster");
    let before = app.scenario();
    assert_eq!(app.comparison()["headline"], "Carrefour is 2.3× as fast.");
    app.edit(json!({ "kind": "swap_policy", "variant": 3, "policy": "bind:0", "at_s": null }));
    let after = app.scenario();
    assert_eq!(after["shown"], json!([0, 4]));
    assert_eq!(after["variants"].as_array().unwrap()[..4], before["variants"].as_array().unwrap()[..]);
    assert_eq!(app.comparison()["headline"], "First-touch and Bind (node 0) tie.");
}

#[test]
fn seeking_equals_playing_in_any_order() {
    let (mut played, mut sought) = (App::new("page-bouncing"), App::new("page-bouncing"));
    let run = played.scenario()["variants"][2]["run"].take();
    sought.comparison();
    let times = [0.0, 3.3, 17.05, 40.0, 1e9];
    let in_order = times.map(|time_s| played.close_up(&run, time_s));
    for index in [3, 1, 4, 0, 2] {
        assert_eq!(sought.close_up(&run, times[index]), in_order[index], "at {} s", times[index]);
    }
    assert_ne!(in_order[1], in_order[2]);
}

#[test]
fn a_change_in_mid_run_keeps_the_past_and_the_old_future() {
    let changes = [
        json!({ "kind": "swap_policy", "variant": 0, "policy": "carrefour", "at_s": 10.0 }),
        json!({ "kind": "add_event", "variant": 0, "action": { "move_thread": { "thread": 5, "node": 0 } }, "at_s": 10.0 }),
        json!({ "kind": "set_from", "key": "machine.links.0.bandwidth_gbps", "value": 0.5, "at_s": 10.0 }),
        json!({ "kind": "set_from", "key": "workload.mpki", "value": 2, "at_s": 10.0 }),
    ];
    for change in changes {
        let mut app = App::new("streamcluster");
        let (original, old) = (app.text.clone(), app.scenario()["variants"][0]["run"].take());
        app.edit(change.clone());
        let variant = app.scenario()["variants"][0].take();
        assert_eq!(variant["ghost"]["run"], old, "{change}");
        assert_eq!(app.close_up(&variant["run"], 9.97), app.close_up(&old, 9.97), "{change}");
        assert_ne!(
            app.close_up(&variant["run"], 13.0)["floats"],
            app.close_up(&old, 13.0)["floats"],
            "{change}"
        );
        assert_eq!(app.comparison()["rows"][1]["ghost"], true);
        let reason = ask(&mut app.session, json!({ "kind": "headline", "text": app.text }))["reason"].take();
        assert!(reason.as_str().unwrap().starts_with("With the change at 10.0 s"), "{reason}");
        app.edit(json!({ "kind": "clear_changes", "variant": 0 }));
        assert_eq!(app.text, original);
    }
}

#[test]
fn a_parameter_changed_in_mid_run_keeps_the_policys_state() {
    let mut app = App::new("streamcluster");
    app.edit(
        json!({ "kind": "set_parameter", "variant": 3, "name": "replication", "value": false, "at_s": 10.0 }),
    );
    let run = app.scenario()["variants"][3]["run"].take();
    let close_up = app.close_up(&run, 12.0)["close_up"].take();
    assert_eq!(close_up["readings"][1]["on"], false);
    assert_eq!(
        close_up["placement"]["regions"][0]["copies"]["length"],
        256 * 3 * 2,
        "the copies made so far stay"
    );
}

#[test]
fn edits_keep_comments_and_a_bad_one_changes_nothing() {
    let mut app = App::new("nas-mg");
    app.edit(json!({ "kind": "set", "key": "machine.nodes.2.memory_gib", "value": 4 }));
    app.edit(json!({ "kind": "set", "key": "workload.phases.1.uses.2", "value": { "region": "grids" } }));
    app.edit(json!({ "kind": "add_policy", "policy": "tiering" }));
    assert!(app.text.contains("# The faces of the next thread's slab."));
    let scenario = app.scenario();
    assert_eq!((&scenario["machine_id"], &scenario["shown"]), (&Value::Null, &json!([0, 1, 4])));
    assert_eq!(scenario["machine"]["nodes"][2]["memory_bytes"], 4.0 * f64::from(1 << 30));
    let refused = app.edit(json!({ "kind": "set", "key": "workload.threads", "value": 0 }));
    assert_eq!(refused["problem"]["key"], "workload.threads");
}

#[test]
fn the_seed_fixes_the_result() {
    let rows = |seed: u32| {
        let mut app = App::new("handoff");
        app.edit(json!({ "kind": "set", "key": "seed", "value": seed }));
        app.comparison()["rows"].take()
    };
    assert_eq!(rows(1), rows(1));
    assert_ne!(rows(1), rows(2));
}

#[test]
fn a_link_asks_for_its_trace_and_takes_the_hosts_distances_in_either_order() {
    let (trace, host) = (
        repository_file("public/samples/autonuma.perf.data"),
        repository_file("public/samples/autonuma.numactl.txt"),
    );
    let text_of = |reply: Value| reply["opened"]["text"].as_str().unwrap().to_owned();
    let mut app = App::new("streamcluster");
    app.text = text_of(open(&mut app.session, "host", host.clone(), Some(&app.text)));
    app.text = text_of(open(&mut app.session, "a.data", trace.clone(), Some(&app.text)));
    assert_eq!(app.scenario()["machine"]["distances"][0], json!([10, 16, 22, 32]));

    let mut other = App { session: Session::default(), text: app.text.clone() };
    let outcome = ask(&mut other.session, json!({ "kind": "load", "text": other.text }))["outcome"].take();
    assert_eq!((&outcome["status"], &outcome["name"]), (&json!("needs_trace"), &json!("a.data")));
    assert_eq!(text_of(open(&mut other.session, "renamed", trace.clone(), Some(&other.text))), app.text);

    other.text = text_of(open(&mut other.session, "a.data", trace, None));
    other.text = text_of(open(&mut other.session, "host", host, Some(&other.text)));
    assert_eq!(other.comparison(), app.comparison());
}

#[test]
fn swapping_through_a_double_leaves_none_behind() {
    let mut app = App::new("streamcluster");
    app.edit(json!({ "kind": "swap_policy", "variant": 3, "policy": "first-touch", "at_s": null }));
    app.edit(json!({ "kind": "swap_policy", "variant": 4, "policy": "interleave", "at_s": null }));
    let scenario = app.scenario();
    assert_eq!((scenario["variants"].as_array().unwrap().len(), &scenario["shown"]), (4, &json!([0, 1])));
}

#[test]
fn another_machine_ends_the_moves_made_on_the_old_one() {
    let mut app = App::new("streamcluster");
    app.edit(json!({ "kind": "add_event", "variant": 0, "action": { "move_thread": { "thread": 0, "node": 3 } }, "at_s": 1.0 }));
    app.edit(json!({ "kind": "swap_policy", "variant": 0, "policy": "autonuma", "at_s": 2.0 }));
    assert_eq!(app.edit(json!({ "kind": "set", "key": "machine", "value": "two-socket" }))["kind"], "edit");
    assert!(!app.text.contains("move_thread") && app.text.contains("at_s = 2"), "{}", app.text);
}

#[test]
fn a_csv_keeps_the_host_that_was_opened_before_it() {
    let mut app = App::new("streamcluster");
    for (name, bytes) in [
        ("host", repository_file("public/samples/autonuma.numactl.txt")),
        ("rows", b"0,1,0,0x1000,R\n5,1,4,0x1000,W\n".to_vec()),
    ] {
        app.text =
            open(&mut app.session, name, bytes, Some(&app.text))["opened"]["text"].as_str().unwrap().into();
    }
    let scenario = app.scenario();
    assert_eq!(
        (&scenario["machine"]["name"], &scenario["document"]["trace"]["threads"]),
        (&json!("host"), &json!("recorded"))
    );
}
