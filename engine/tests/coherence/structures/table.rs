//! The hash table.

use super::support::*;
use crate::built_in;
use crate::common::{ask, assert_near};
use numalab_coherence::run::Run;
use numalab_lab::{Simulation, playback};
use numalab_session::Session;
use serde_json::json;

fn short(scheme: &str) -> Case {
    Case::of("hash-table", scheme).with(json!({ "workload.operations": 20_000, "runtime.period_us": 200 }))
}

#[test]
fn only_the_schemes_that_ignore_caches_break_the_shipped_table() {
    for variant in ["none", "rcu"] {
        let run = shipped("hash-table", variant);
        assert!(run.failure().is_none() && HARMS.iter().all(|key| metric(&run, key) > 0.0));
        assert_eq!(known(&run, "staleness_bound_s"), None);
    }
    let sound = "flush-always bi bi-accessed bi-all bi-partitioned bi-on-demand message-passing hardware";
    for variant in sound.split(' ') {
        let run = shipped("hash-table", variant);
        assert_unharmed(&run, &variant);
        assert_eq!(metric(&run, "stale_reads") > 0.0, variant.starts_with("bi"));
    }
}

#[test]
fn lookups_on_one_socket_cost_what_their_loads_do() {
    let keys = json!({
        "rack.sockets": 1, "workload.keys": 1, "workload.update_pct": 0, "workload.work_ns": 100,
        "costs.hit_ns": 5, "costs.miss_ns": 300, "costs.clflush_ns": 40, "costs.invalid_factor": 1,
    });
    let time_ns = |scheme| 1e9 * metric(&short(scheme).with(keys.clone()).run(), "runtime_s");
    // Each loads the head's link and the item's key.
    assert_near(time_ns("none"), 20_000.0 * (100.0 + 2.0 * 5.0) + 2.0 * 300.0, 1e-9, "cached");
    assert_near(time_ns("flush-always"), 20_000.0 * (100.0 + 2.0 * (40.0 + 300.0 + 5.0)), 1e-9, "flushed");
}

#[test]
fn operations_on_other_sockets_buckets_take_two_messages_and_pay_for_them() {
    let even = json!({ "workload.key_skew": 0, "workload.update_pct": 20 });
    let passing = short("message-passing").with(even.clone());
    let run = passing.run();
    assert_near(metric(&run, "messages"), 2.0 * 0.75 * 20_000.0, 0.02, "all operations");
    let partitioned = short("bi").with(even).with(json!({ "runtime.writers": "partitioned" })).run();
    assert_near(metric(&partitioned, "messages"), 2.0 * 0.75 * 4000.0, 0.06, "updates alone");
    let free = passing.with(json!({ "costs.message_ns": 0 })).run();
    let paid_s = metric(&run, "messages") * 2.0 * run.work.rack().setting().costs.message_ns / 1e9 / 4.0;
    assert!(metric(&run, "runtime_s") > metric(&free, "runtime_s") + 0.9 * paid_s);
}

#[test]
fn memory_is_held_back_for_the_margin_and_about_a_period_more() {
    // Nine updates in ten are of keys, and five in six of those free an item.
    for (margin, period_us) in [(2, 200.0), (5, 200.0), (2, 500.0)] {
        let keys = json!({ "runtime.margin_ticks": margin, "runtime.period_us": period_us, "workload.update_pct": 40 });
        let run = short("bi").with(keys).with(json!({ "workload.keys": 64 })).run();
        let frees =
            0.4 * 0.9 * 5.0 / 6.0 * metric(&run, "throughput_mops") * period_us * f64::from(margin + 1);
        assert_near(metric(&run, "held_back_bytes"), 64.0 * frees, 0.15, "held back");
    }
}

#[test]
fn a_socket_that_only_sends_its_updates_still_quiesces() {
    let keys = json!({
        "workload.keys": 4, "workload.buckets": 1, "workload.update_pct": 100, "workload.spare_objects": 2000,
        "runtime.writers": "partitioned",
    });
    for scheme in ["bi", "bi-on-demand"] {
        assert_unharmed(&short(scheme).with(keys.clone()).run(), &scheme);
    }
}

#[test]
fn a_stall_holds_memory_back_until_it_ends_and_breaks_nothing() {
    let (mut session, text) = (Session::default(), built_in("stall"));
    let claims = ask(&mut session, json!({ "kind": "claims", "text": text }))["claims"].take();
    assert!(
        claims.as_array().is_some_and(|all| all.len() == 5 && all.iter().all(|claim| claim["holds"] == true))
    );
    let headline = ask(&mut session, json!({ "kind": "headline", "text": text })).to_string();
    assert!(
        headline.contains("A stalled socket delays the reuse of memory, but breaks nothing."),
        "{headline}"
    );
    let end = shipped("stall", "stalled");
    assert_unharmed(&end, &"stalled");
    assert!(end.work.findings().held_back_bytes.unwrap() < metric(&end, "held_back_bytes") / 3.0);
    let bound_s = metric(&end, "staleness_bound_s");
    assert!(result(&end).ages.iter().any(|bin| bin.stalled_reads > 0.0 && bin.from_s > 5.0 * bound_s));
    let (mut run, mut titles) = (Run::new(end.plan.clone()), Vec::new());
    while !run.is_over() {
        titles.extend(run.step().events.into_iter().map(|event| event.title));
    }
    let story =
        ["First stale read", "Socket 3 stalls", "A stall blocks reuse", "Socket 3 resumes", "Reuse goes on"];
    assert_eq!(titles, story);
}

#[test]
fn a_stall_that_exhausts_the_heap_ends_the_run_and_says_so() {
    let case = short("bi").with(json!({ "workload.spare_objects": 200 }));
    assert_eq!(case.run().failure(), None);
    let failure = case.with(json!({ "rack.stalled": [2] })).run().failure().unwrap();
    assert!(
        failure.starts_with("The heap of 1,224 objects is full.") && failure.contains("Socket 2 is stalled.")
    );
}

#[test]
fn the_bound_keeps_the_longest_period_and_goes_with_a_safeguard() {
    let bound = |set| {
        known(&short("bi").with_events(json!([{ "at_s": 0.002, "set": set }])).run(), "staleness_bound_s")
    };
    let usual = metric(&short("bi").run(), "staleness_bound_s");
    assert_eq!(bound(json!({ "runtime.period_us": 50 })), Some(usual));
    assert_near(bound(json!({ "runtime.period_us": 700 })).unwrap(), usual + 500e-6, 1e-9, "longer");
    assert_eq!(bound(json!({ "safeguards.lazy_invalidation": false })), Some(usual));
    assert_eq!(bound(json!({ "safeguards.flush_stale": false })), None);
}

#[test]
fn a_clone_goes_on_as_the_original_does() {
    let mut run = short("bi").with(json!({ "runtime.writers": "partitioned" })).start();
    playback::advance(&mut run, 100, &mut || true);
    let [clone, original] = [run.clone(), run].map(|run| json!(close_up(&finish(run))));
    assert_eq!(clone, original);
}

#[test]
fn invalidating_all_lines_flushes_each_that_the_heap_has_used() {
    let keys = json!({ "runtime.invalidate": "all", "workload.update_pct": 0 });
    let run = short("bi").with(keys).run();
    let quiescences: u64 = run.work.rack().quiescence.domains.iter().map(|domain| domain.quiescences).sum();
    assert!(quiescences > 100);
    assert_eq!(metric(&run, "flushes"), quiescences as f64 * (512.0 + 1024.0));
}
