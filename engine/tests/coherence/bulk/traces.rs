use super::support::{Bench, SCHEMES, assert_within_bound, metric};
use crate::common::repository_file;
use numalab_base::Random;
use serde_json::{Value, json};
use std::collections::{BTreeMap, BTreeSet};

const PERIOD_NS: u64 = 5000;

/// Time, thread, address, and whether it is a store.
type Access = (u64, usize, u64, bool);

fn bench(accesses: &[Access]) -> Bench {
    let row = |&(time_ns, thread, address, is_store): &Access| {
        format!("{time_ns},{},{:#x},{}\n", thread + 1, 0x10000 + address, if is_store { "W" } else { "R" })
    };
    Bench::with_file(
        "trace.csv",
        format!("time_ns,tid,address,op\n{}", accesses.iter().map(row).collect::<String>()),
    )
}

fn keys(sockets: usize) -> Value {
    json!({ "rack": { "sockets": sockets }, "runtime": { "period_us": PERIOD_NS / 1000 } })
}

fn random_accesses(seed: u64) -> Vec<Access> {
    let (mut random, mut time_ns) = (Random::new(seed, "accesses"), 0);
    let access = |_| {
        let access = (time_ns, random.below(5), 8 * random.below(48) as u64, random.chance(0.2));
        let longest_gap_ns = if random.chance(0.01) { 4_000_000 } else { 200 };
        time_ns += 1 + random.below(longest_gap_ns) as u64;
        access
    };
    (0..3000).map(access).collect()
}

/// Stale reads, the oldest's age and flushes, with each cache a map from a line to the time of its copy.
fn naive_bi(accesses: &[Access], sockets: usize) -> [f64; 3] {
    let mut stores: BTreeMap<u64, Vec<u64>> = BTreeMap::new();
    let (mut caches, mut queues) = (vec![BTreeMap::new(); sockets], vec![BTreeSet::new(); sockets]);
    let (mut stale, mut oldest_ns, mut flushes, mut tick) = (0, 0, 0, 0);
    for &(time_ns, thread, address, is_store) in accesses {
        if std::mem::replace(&mut tick, time_ns / PERIOD_NS) < tick {
            for (cache, queue) in caches.iter_mut().zip(&mut queues) {
                flushes += queue.len();
                std::mem::take(queue).iter().for_each(|line| _ = cache.remove(line));
            }
        }
        let (socket, line, history) = (thread % sockets, address / 64, stores.entry(address).or_default());
        if is_store {
            history.push(time_ns);
            caches[socket].insert(line, time_ns);
            (0..sockets).filter(|&other| other != socket).for_each(|other| _ = queues[other].insert(line));
            flushes += 2;
        } else {
            let copied_ns = *caches[socket].entry(line).or_insert(time_ns);
            if let Some(missed_ns) = history.iter().find(|&&stored_ns| stored_ns > copied_ns) {
                (stale, oldest_ns) = (stale + 1, oldest_ns.max(time_ns - missed_ns));
            }
        }
    }
    [stale as f64, oldest_ns as f64 / 1e9, flushes as f64]
}

#[test]
fn periodic_bi_agrees_with_a_naive_twin() {
    for (seed, sockets) in [(1, 2), (2, 3), (3, 5)] {
        let accesses = random_accesses(seed);
        let result = bench(&accesses).run(keys(sockets), "bi");
        let found = ["stale_reads", "max_staleness_s", "flushes"].map(|key| metric(&result, key));
        assert_eq!(found, naive_bi(&accesses, sockets));
        assert!(found[0] > 20.0, "{found:?}");
    }
}

#[test]
fn each_scheme_keeps_its_promise() {
    let accesses = random_accesses(4);
    let mut bench = bench(&accesses);
    for (invalidate, writers) in
        [("modified", "exclusive"), ("accessed", "partitioned"), ("all", "exclusive")]
    {
        let runtime =
            json!({ "period_us": 5, "skew_ticks": 0.4, "invalidate": invalidate, "writers": writers });
        for (index, scheme) in SCHEMES.iter().enumerate() {
            let result = bench.run(json!({ "rack": { "sockets": 3 }, "runtime": runtime }), scheme);
            assert_eq!(metric(&result, "stale_reads") > 0.0, index < 3, "{scheme}");
            assert_eq!(metric(&result, "lost_updates") > 0.0, index < 2, "{scheme}");
            assert_eq!(result["coherence"]["lower_bounds"], false);
            if index >= 2 {
                assert_within_bound(&result, scheme);
            }
        }
    }
    let mut owners = BTreeMap::new();
    let remote =
        accesses.iter().filter(|access| *owners.entry(access.2 / 64).or_insert(access.1 % 3) != access.1 % 3);
    assert_eq!(metric(&bench.run(keys(3), "message-passing"), "messages"), 2.0 * remote.count() as f64);
    let stores = accesses.iter().filter(|access| access.3).count();
    assert_eq!(metric(&bench.run(keys(3), "flush-always"), "flushes"), (accesses.len() + stores) as f64);
}

#[test]
fn a_bound_is_either_kept_or_not_promised_whatever_safeguard_is_off() {
    let mut bench = bench(&random_accesses(5));
    for safeguard in ["flush_stale", "writers_invalidate", "exclude_writers", "delay_reuse"] {
        for (scheme, writers) in [("bi", "exclusive"), ("bi", "partitioned"), ("bi-on-demand", "exclusive")] {
            let keys = json!({ "runtime": { "period_us": 5, "writers": writers }, "safeguards": { safeguard: false } });
            let result = bench.run(keys, scheme);
            match (safeguard, writers) {
                ("flush_stale", _) | ("writers_invalidate", "exclusive") => {
                    assert!(result["metrics"]["staleness_bound_s"].is_null())
                }
                _ => assert_within_bound(&result, scheme),
            }
        }
    }
}

#[test]
fn hours_between_samples_are_counted_without_stepping_through_them() {
    const HOUR_NS: u64 = 3_600_000_000_000;
    let mut bench = bench(&[(0, 1, 0, false), (10, 0, 0, true), (5 * HOUR_NS + 10, 1, 0, false)]);
    assert_eq!(metric(&bench.run(keys(2), "none"), "max_staleness_s"), 5.0 * 3600.0);
    let result = bench.run(json!({ "runtime": { "period_us": 1, "invalidate": "all" } }), "bi");
    assert_eq!(metric(&result, "stale_reads"), 0.0);
    assert_eq!(metric(&result, "flushes"), (2 + 2 * 5 * HOUR_NS / 1000) as f64);
}

#[test]
fn a_sampled_trace_gives_lower_bounds_and_keeps_processes_apart() {
    let rows = "0,1,1,0x1000,R,500\n1,1,2,0x1000,W,500\n2,1,1,0x1000,R,500\n3,2,3,0x1008,R,500\n4,2,3,0x1000,R,500\n";
    let mut bench = Bench::with_file("trace.csv", format!("time_ns,pid,tid,address,op,period\n{rows}"));
    let (scenario, result) = (&bench.load(keys(2), "none")["scenario"], bench.run(keys(2), "none"));
    assert!(scenario["trace"]["caution"].as_str().unwrap().contains("lower bounds"));
    assert_eq!(
        (&scenario["trace"]["pages"], &result["coherence"]["lower_bounds"]),
        (&json!(2), &json!(true))
    );
    assert_eq!(metric(&result, "stale_reads"), 1.0);
}

#[test]
fn a_trace_says_what_it_lacks() {
    let lacking = [
        (Bench::with_file("perf.data", repository_file("public/samples/autonuma.perf.data")), "page faults"),
        (
            Bench::with_file("trace.csv", "tid,address\n1,0x1000\n2,0x1000\n"),
            "does not tell reads from writes",
        ),
        (bench(&[(0, 0, 0, false), (1, 1, 0, false)]), "no writes"),
    ];
    for (mut bench, lack) in lacking {
        let warning = bench.load(keys(2), "bi")["scenario"]["warnings"][0].to_string();
        assert!(warning.contains(lack) && warning.contains("perf mem record"), "{warning}");
        assert!(bench.run(keys(2), "bi")["metrics"]["stale_reads"].is_null(), "{lack}");
    }
    for (thread, address, cause) in [(0, 0, "one thread"), (1, 64, "No socket reads a line")] {
        let loaded = bench(&[(0, 0, 0, true), (1, thread, address, false)]).load(keys(2), "bi");
        assert!(loaded["scenario"]["warnings"][0].as_str().unwrap().contains(cause), "{loaded}");
    }
}
