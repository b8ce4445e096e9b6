//! Every order of steps. `Case::search` also plays each counterexample.

use super::support::*;
use numalab_base::Random;
use numalab_coherence::views::AnomalyKind::*;
use serde_json::{Value, json};

/// It frees an item and reuses it as another, which the reader may reach.
fn small(scheme: &str) -> Case {
    let program = json!({
        "workload.initial_keys": "30",
        "workload.writer": "remove 30; insert 20",
        "workload.reader": "find 30; find 20",
        "workload.steps": null,
    });
    Case::of("list", scheme).with(program)
}

fn two_writers(scheme: &str) -> Case {
    let program = json!({ "workload.steps": null, "workload.reader": "", "rack.sockets": 2 });
    Case::of("two-writers", scheme).with(program)
}

fn without(safeguard: &str) -> Value {
    json!({ format!("safeguards.{safeguard}"): false })
}

#[test]
fn the_shipped_programs_are_sound_under_bi_and_the_coherent_schemes() {
    for scheme in ["bi", "bi-on-demand", "hardware", "flush-always", "message-passing"] {
        Case::of("list", scheme).assert_sound();
        two_writers(scheme).assert_sound();
    }
    Case::of("two-writers", "bi").assert_sound();
}

#[test]
fn without_coherence_the_shortest_failure_is_a_dangling_reference() {
    let shortest = |scheme| {
        Case::of("list", scheme).search().failures.iter().map(|f| (f.kind, f.length)).collect::<Vec<_>>()
    };
    assert_eq!(shortest("none"), [(DanglingReference, 15), (ResolutionFailure, 17), (TypeInconsistency, 20)]);
    assert_eq!(shortest("rcu"), [(ResolutionFailure, 17), (DanglingReference, 23), (TypeInconsistency, 26)]);
}

#[test]
fn the_shipped_list_needs_each_safeguard_of_a_lone_writer() {
    for (safeguard, kinds) in [
        ("write_back_contents", &[TypeInconsistency][..]),
        ("write_back_pointer", &[ResolutionFailure, BeyondBound]),
        ("delay_reuse", &[DanglingReference]),
        ("wait_for_readers", &[DanglingReference, TypeInconsistency]),
        ("flush_freed", &[TypeInconsistency]),
        ("flush_stale", &[DanglingReference, BeyondBound]),
        ("lazy_invalidation", &[ResolutionFailure]),
    ] {
        Case::of("list", "bi").with(without(safeguard)).assert_fails(kinds);
    }
}

#[test]
fn two_writers_need_both_of_theirs() {
    two_writers("bi").with(without("exclude_writers")).assert_fails(&[LostUpdate]);
    two_writers("bi").with(without("writers_invalidate")).assert_fails(&[LostUpdate]);
    let partitioned = two_writers("bi").with(json!({ "runtime.writers": "partitioned" }));
    partitioned.clone().with(without("writers_invalidate")).assert_sound();
    partitioned.with(without("exclude_writers")).assert_fails(&[LostUpdate]);
}

#[test]
fn the_margin_must_cover_the_skew() {
    for (skew, least) in [(0.0, 0), (0.5, 1), (1.0, 1), (3.0, 3)] {
        let case = |margin: u32| {
            small("bi").with(json!({ "runtime.skew_ticks": skew, "runtime.margin_ticks": margin }))
        };
        case(least).assert_sound();
        if least > 0 {
            case(least - 1).assert_fails(&[DanglingReference]);
        }
    }
}

#[test]
fn bi_is_sound_in_every_mode() {
    let hardships = [
        json!({ "runtime.skew_ticks": 0.5 }),
        json!({ "runtime.skew_ticks": 1 }),
        json!({ "rack.stalled": [1] }),
        json!({ "rack.stalled": [0] }),
        json!({ "rack.cache_kib": 0.0625 }),
        json!({ "rack.cache_kib": 0.125 }),
        json!({ "rack.sockets": 1 }),
        json!({ "workload.evictions": true }),
        json!({ "workload.self_managed": true }),
        json!({ "workload.writer": "replace 30; replace 30" }),
        json!({ "workload.writer": "remove 30; reuse", "workload.reader": "find 30", "workload.reader2": "find 30" }),
    ];
    for (scheme, lines) in
        [("bi", "all"), ("bi", "accessed"), ("bi", "modified"), ("bi-on-demand", "modified")]
    {
        let mode = json!({ "runtime.invalidate": lines, "runtime.margin_ticks": 1 });
        for hardship in &hardships {
            small(scheme).with(mode.clone()).with(hardship.clone()).assert_sound();
        }
        for writers in ["exclusive", "partitioned"] {
            let program = json!({ "workload.writer": "remove 40", "workload.reader": "find 20", "runtime.writers": writers });
            two_writers(scheme).with(mode.clone()).with(program).assert_sound();
        }
    }
    // The small program is enough to show the subtler mistakes.
    for safeguard in ["flush_freed", "wait_for_readers"] {
        small("bi").with(without(safeguard)).assert_fails(&[TypeInconsistency]);
    }
}

#[test]
fn some_failures_need_an_eviction() {
    // Nothing is ever written back, so the reader sees the new link only if the writer's cache lets it go.
    let keys = json!({
        "workload.writer": "insert 20",
        "safeguards.write_back_pointer": false,
        "safeguards.write_back_contents": false,
    });
    let case = small("bi").with(keys);
    assert!(case.search().failures.iter().all(|failure| failure.kind != TypeInconsistency));
    let failures = case.with(json!({ "workload.evictions": true })).search().failures;
    assert!(
        failures
            .iter()
            .any(|failure| failure.kind == TypeInconsistency && failure.steps.contains("evict0:head"))
    );
}

#[test]
fn the_search_agrees_with_playing_every_order() {
    let case = small("none").with(json!({ "workload.reader": "find 30" }));
    let first_failure = |order: u32| {
        let tokens: Vec<&str> =
            (0..8).map(|step| ["reader", "writer"][(order >> step & 1) as usize]).collect();
        let steps = result(&case.after(&tokens.join(" "))).steps;
        steps
            .iter()
            .position(|step| step.anomalies.contains(&DanglingReference))
            .map(|index| index as u32 + 1)
    };
    let shortest = &case.search().failures[0];
    assert_eq!(
        (shortest.kind, Some(shortest.length)),
        (DanglingReference, (0..256).filter_map(first_failure).min())
    );
}

#[test]
fn no_random_order_fails_in_a_way_or_at_a_step_that_the_search_rules_out() {
    let mut random = Random::new(1, "orders");
    for safeguard in ["delay_reuse", "flush_stale", "write_back_pointer"] {
        let case = small("bi").with(without(safeguard)).with(json!({ "runtime.margin_ticks": 0 }));
        let (failures, mut met) = (case.search().failures, 0);
        for _ in 0..50 {
            let mut burst = || {
                ["reader ", "writer ", "writer writer ", "tick "][random.below(4)].repeat(1 + random.below(3))
            };
            let steps = result(&case.after(&(0..20).map(|_| burst()).collect::<String>())).steps;
            for (index, step) in steps.iter().enumerate() {
                for &kind in step.anomalies.iter().filter(|&&kind| kind != StaleRead) {
                    let is_foreseen =
                        failures.iter().any(|found| found.kind == kind && found.length as usize <= index + 1);
                    assert!(is_foreseen, "{kind:?} without {safeguard}: {:?}", &steps[..=index]);
                    met += 1;
                }
            }
        }
        assert!(met > 0, "no order failed without {safeguard}");
    }
}
