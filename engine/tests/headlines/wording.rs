//! Every figure and setting of every lab explains itself, and no label or error shows a raw key.

use crate::common::ask;
use crate::editing::load;
use numalab_lab::scenario::document::locate;
use numalab_session::Session;
use serde_json::{Value, json};

fn labs() -> Vec<Value> {
    let reply = ask(&mut Session::default(), json!({ "kind": "catalog" }));
    reply["catalog"]["labs"].as_array().unwrap().clone()
}

fn is_sentence(text: &Value, least_words: usize) -> bool {
    text.as_str().is_some_and(|text| text.ends_with('.') && text.split(' ').count() >= least_words)
}

#[test]
fn every_metric_policy_and_parameter_has_an_explanation() {
    let mut unexplained = Vec::new();
    for lab in labs() {
        let all = |list: &Value| list.as_array().unwrap().clone();
        let policies = all(&lab["policies"]);
        let parameters = policies.iter().flat_map(|policy| all(&policy["parameters"]));
        for each in all(&lab["metrics"]).into_iter().chain(parameters).chain(policies.clone()) {
            if !is_sentence(each.get("help").unwrap_or(&each["summary"]), 5) {
                unexplained.push(format!("{}: {}", lab["id"], each["label"]));
            }
        }
    }
    assert_eq!(unexplained, [""; 0]);
}

/// Numbers and switches need words of their own, unless they are the cells of a table that has some.
fn find_unexplained(schema: &Value, key: &str, found: &mut Vec<String>) {
    let fields = schema.get("items").unwrap_or(schema)["properties"].as_object();
    for (name, field) in fields.into_iter().flatten().filter(|(name, _)| *name != "claims") {
        let key = format!("{key}.{name}");
        let is_setting =
            ["number", "integer", "boolean"].iter().any(|kind| field["type"].to_string().contains(kind));
        let is_cell = schema["title"].as_str().is_some_and(|title| title.ends_with("matrix"));
        let help = if is_cell { &schema["description"] } else { &field["description"] };
        if field["title"].is_null() || is_setting && name != "version" && !is_sentence(help, 2) {
            found.push(key.clone());
        }
        find_unexplained(field, &key, found);
    }
}

#[test]
fn every_setting_of_a_scenario_has_a_title_and_an_explanation() {
    let mut found = Vec::new();
    for lab in labs() {
        find_unexplained(&lab["schema"], lab["id"].as_str().unwrap(), &mut found);
    }
    assert_eq!(found, [""; 0]);
}

#[test]
fn a_label_names_a_setting_as_its_form_does() {
    let label = |lab: &str, policy: &str, set: &str| {
        let variants =
            format!("[{{ name = '{policy}' }}, {{ name = 'own', policy = '{policy}', set = {{ {set} }} }}]");
        let text =
            format!("version = 1\nlab = '{lab}'\nworkload = {{ kind = 'pagerank' }}\nvariants = {variants}");
        load(&mut Session::default(), &text)["variants"][1]["label"].take()
    };
    assert_eq!(label("paging", "lru", "'client.local_pct' = 3.3000000000000003"), "3.3% local");
    assert_eq!(label("paging", "lru", "'raid.timeout_us' = 50.0"), "LRU, timeout 50 µs");
    assert_eq!(label("paging", "lru", "'raid.check_reads' = false"), "LRU, without “check parity on reads”");
    assert_eq!(label("coherence", "rcu", "'costs.miss_ns' = 330.00000000000006"), "RCU, cache miss 330 ns");
}

#[test]
fn an_error_in_a_list_names_its_place_in_words() {
    let text = "variants = [{ name = 'slow', events = [{ at_s = 1, fail_server = 9 }] }]";
    let problem = numalab_base::Problem::at_key("variants.0.events.0.fail_server", "there is no such server");
    let shown = locate(problem, text).to_string();
    assert!(
        shown.starts_with("line 1: variant “slow”, event 1, fail server: there is no such server\n"),
        "{shown}"
    );
}
