//! Built-in scenarios with random variants, settings and events. `NUMALAB_TRIALS` sets how many for each lab.

use crate::common::ask;
use crate::editing::pick;
use crate::oracle::audit;
use numalab_base::Random;
use numalab_lab::scenario::flatten;
use numalab_lab::{Document, Lab};
use numalab_session::Session;
use serde_json::{Value, json};

/// One to three of a built-in scenario's variants, of which some get another policy.
fn draw<L: Lab>(random: &mut Random) -> String {
    let mut scenario = Document::parse(L::SCENARIOS[random.below(L::SCENARIOS.len())].1).unwrap().to_json();
    let policies =
        Vec::from_iter(L::policies().into_iter().filter(|info| !info.needs_trace && info.id != "script"));
    let variants = Vec::from_iter((0..[1, 2, 2, 2, 3][random.below(5)]).map(|index| {
        let mut variant = pick(random, scenario["variants"].as_array().unwrap());
        if random.chance(0.4) {
            let policy = &policies[random.below(policies.len())];
            variant =
                json!({ "name": format!("{}{}", policy.id, if policy.takes_node { ":0" } else { "" }) });
        }
        variant["policy"] = variant.get("policy").unwrap_or(&variant["name"]).clone();
        variant["name"] = json!(["a", "b", "c"][index]);
        variant
    }));
    scenario["variants"] = json!(variants);
    scenario.as_object_mut().unwrap().retain(|key, _| key != "claims" && key != "show");
    Document::from_json(&scenario).text()
}

/// Flips a switch or scales a number, in all variants or in one, or among a policy's parameters.
fn change(random: &mut Random, view: &Value, tables: &[&str]) -> Value {
    let variant = random.below(view["variants"].as_array().unwrap().len());
    let mut keys = flatten(view["document"].as_object().unwrap());
    keys.retain(|(key, _)| tables.iter().any(|table| key.starts_with(table)));
    let parameters = flatten(view["variants"][variant]["policies"][0]["parameters"].as_object().unwrap());
    let tunes = !parameters.is_empty() && random.chance(0.3);
    let mut keys = if tunes { parameters } else { keys };
    keys.retain(|(_, value)| value.is_number() || value.is_boolean());
    let Some((key, old)) = keys.get(random.below(keys.len().max(1))) else {
        return json!({ "kind": "set", "key": "seed", "value": random.below(100) });
    };
    let factor = [0.1, 0.5, 2.0][random.below(3)];
    let value = match old {
        Value::Bool(on) => json!(!on),
        _ if old.is_f64() => json!(old.as_f64().unwrap() * factor),
        _ => json!((old.as_f64().unwrap() * factor).ceil() as u64),
    };
    match random.chance(0.5) {
        _ if tunes => json!({ "kind": "set_parameter", "variant": variant, "name": key, "value": value }),
        true => json!({ "kind": "set_variant", "variant": variant, "key": key, "value": value }),
        false => json!({ "kind": "set", "key": key, "value": value }),
    }
}

/// Each of `twists` is an edit that half of the scenarios get. Edits that the lab refuses are left out.
fn check<L: Lab>(trials: usize, tables: &[&str], always: &[Value], twists: &[Value]) {
    let trials = std::env::var("NUMALAB_TRIALS").map_or(trials, |count| count.parse().unwrap());
    let (mut random, mut session) = (Random::new(1, L::NAME), Session::default());
    let (mut facts, mut faults) = (0, Vec::new());
    for _ in 0..trials {
        let mut text = draw::<L>(&mut random);
        let view = ask(&mut session, json!({ "kind": "load", "text": text }))["outcome"]["scenario"].take();
        if view.is_null() {
            continue;
        }
        let mut edits = always.to_vec();
        edits.extend((0..random.below(5)).map(|_| change(&mut random, &view, tables)));
        edits.extend(twists.iter().filter(|_| random.chance(0.5)).cloned());
        for edit in edits {
            let reply = ask(&mut session, json!({ "kind": "edit", "text": text, "edits": [edit] }));
            text = reply["text"].as_str().map_or(text, str::to_owned);
        }
        let (comparison, found) = audit(&mut session, &text);
        println!("{} {}", comparison["headline"], comparison["reason"]);
        facts += comparison["facts"].as_array().unwrap().len();
        faults.extend(found.into_iter().map(|fault| format!("{fault}\n{text}")));
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    assert!(facts >= trials, "only {facts} facts were checked");
}

fn set(key: &str, value: Value) -> Value {
    json!({ "kind": "set", "key": key, "value": value })
}

#[test]
fn placement() {
    check::<numalab_placement::Placement>(40, &["workload."], &[], &[]);
}

#[test]
fn paging() {
    let failure = json!({ "kind": "add_event", "action": { "fail_server": 0 }, "at_s": 0.001 });
    check::<numalab_paging::Paging>(24, &["client.", "rack.", "raid."], &[], &[failure]);
}

#[test]
fn coherence() {
    let stale_forever = set("safeguards.flush_stale", json!(false));
    check::<numalab_coherence::Coherence>(60, &["runtime.", "safeguards.", "costs."], &[], &[stale_forever]);
}

#[test]
fn vm_mapping() {
    check::<numalab_vm::VmMapping>(16, &["cache.", "benefit."], &[], &[]);
}

#[test]
fn persistence() {
    let crash = json!({ "kind": "add_event", "action": { "crash": {} }, "at_s": 0.001 });
    let short = set("workload.transactions", json!(1000));
    check::<numalab_persistence::Persistence>(30, &["device.", "costs.", "safeguards."], &[short], &[crash]);
}

#[test]
fn memory_controller() {
    let short = set("workload.duration_us", json!(10));
    let swap = json!({ "kind": "swap_policy", "variant": 0, "policy": "bliss", "at_s": 4e-6 });
    check::<numalab_controller::MemoryController>(40, &["queues.", "cache.", "cores."], &[short], &[swap]);
}
