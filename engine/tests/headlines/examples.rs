//! Statements that were once wrong, and edits that once changed more than they said.

use crate::common::{ask, repository_file};
use crate::editing::{each, edit, load};
use crate::oracle::audit;
use numalab_session::Session;
use serde_json::{Value, json};

fn built_in(path: &str) -> String {
    String::from_utf8(repository_file(&format!("scenarios/{path}.toml"))).unwrap()
}

fn audited(text: &str) -> Value {
    let (comparison, faults) = audit(&mut Session::default(), text);
    assert_eq!(faults, [""; 0]);
    comparison
}

fn on_stage(text: &str, pane: usize) -> Value {
    let mut view = load(&mut Session::default(), text);
    let variant = view["shown"][pane].as_u64().unwrap() as usize;
    view["variants"][variant].take()
}

fn edited(text: &str, change: Value) -> String {
    edit(&mut Session::default(), text, change)
}

#[test]
fn variants_of_one_policy_go_by_their_names() {
    let mut text = built_in("placement/swaptions");
    let variants = json!([
        { "name": "few", "policy": "first-touch", "set": { "workload.threads": 2 } },
        { "name": "many", "policy": "first-touch" },
        { "name": "interleave" },
        { "name": "interleave-2", "policy": "interleave" },
    ]);
    let mut scenario = numalab_lab::Document::parse(&text).unwrap().to_json();
    scenario.as_object_mut().unwrap().retain(|key, _| key != "claims" && key != "show");
    scenario["variants"] = variants;
    text = numalab_lab::Document::from_json(&scenario).text();
    let comparison = audited(&text);
    let labels = ["First-touch (few)", "First-touch (many)", "Interleave", "Interleave (2)"];
    assert_eq!(each(&comparison["rows"], "label"), labels);
    assert!(comparison["headline"].as_str().unwrap().ends_with("as fast as First-touch (few)."));
}

#[test]
fn a_read_beyond_the_bound_is_the_news() {
    let mut text = edited(&built_in("coherence/list"), json!({ "kind": "show", "variants": [2] }));
    let steps = format!(
        "{}{}{}{}",
        "reader ".repeat(6),
        "writer ".repeat(7),
        "tick ".repeat(9),
        "reader reader reader"
    );
    for (key, value) in [("safeguards.flush_stale", json!(false)), ("workload.steps", json!(steps))] {
        text = edited(&text, json!({ "kind": "set", "key": key, "value": value }));
    }
    assert_eq!(audited(&text)["headline"], "With BI, a read is more out of date than promised.");
}

#[test]
fn a_swapped_engine_keeps_the_group_commit() {
    let group = |text: &str, pane| on_stage(text, pane)["policies"][0]["parameters"]["group_commit"].as_f64();
    let swap =
        |variant: u32, policy: &str| json!({ "kind": "swap_policy", "variant": variant, "policy": policy });
    let text = built_in("persistence/crash");
    assert_eq!(group(&edited(&text, swap(0, "cow")), 0), Some(1.0));
    // This engine has no group commit of its own to hand on.
    assert_eq!(group(&edited(&text, swap(3, "inp")), 1), Some(1.0));
    assert_eq!(group(&edited(&text, json!({ "kind": "add_policy", "policy": "log" })), 2), Some(1.0));
    let tuned =
        edited(&text, json!({ "kind": "set_parameter", "variant": 0, "name": "group_commit", "value": 4 }));
    assert_eq!(group(&edited(&tuned, swap(0, "cow")), 0), Some(4.0));
}

#[test]
fn an_added_policy_runs_on_the_baselines_raid() {
    let text = edited(&built_in("paging/raid"), json!({ "kind": "show", "variants": [4] }));
    let text = edited(&text, json!({ "kind": "add_policy", "policy": "opt" }));
    assert_eq!(on_stage(&text, 1)["label"], "Optimum, RAID 5");
}

#[test]
fn an_error_names_its_place_in_words() {
    let change = json!({ "kind": "set", "key": "variants.5.events.0.fail_server", "value": 15 });
    let request = json!({ "kind": "edit", "text": built_in("paging/raid"), "edits": [change] });
    let problem = ask(&mut Session::default(), request)["problem"].take();
    assert_eq!(problem["place"], "variant “raid4-failure”, event 1, fail server");
    assert!(problem["hint"].is_string());
}
