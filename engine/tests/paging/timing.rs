//! The rack's times against closed forms.

use crate::common::assert_near;
use crate::support::{finish, metric, run, try_experiment};
use numalab_lab::{Lab, Simulation};
use numalab_paging::Paging;
use numalab_paging::plan::{Fixed, Plan};
use numalab_paging::replacement::{REGISTRY, replay};
use numalab_paging::run::Run;
use serde_json::{Value, json};
use std::rc::Rc;

const TRAP: f64 = 2.0;
const TRIP: f64 = 55.0;
const REQUEST: f64 = 15.0;
const PARITY: f64 = 8.0;
const TIMEOUT: f64 = 100.0;

/// The last fault of a string, on four servers with links so fast that bytes take no time.
fn fault_us(string: &str, raid: Value, event: Value) -> f64 {
    let run = run(json!({
        "client": { "frames": 1 },
        "rack": { "link_gbps": 1600 },
        "raid": raid,
        "workload": { "kind": "string", "string": string },
        "events": event.as_object().into_iter().collect::<Vec<_>>(),
    }));
    let watch = &run.journal.latest.as_ref().unwrap().watch;
    let own = watch.spans.iter().filter(|span| span.server.is_none());
    let end_us = own.fold(0.0, |end_us, span| {
        assert_eq!(span.start_us, end_us, "the client's line has a gap");
        span.end_us
    });
    assert_eq!(end_us, watch.elapsed_us);
    end_us
}

#[test]
fn a_fault_costs_its_requests_one_round_trip_and_its_parity() {
    let round = |requests: f64| requests * REQUEST + TRIP;
    for (level, each_way) in
        [("none", round(1.0)), ("raid0", round(4.0)), ("raid1", round(4.0)), ("raid5", round(4.0) + PARITY)]
    {
        let raid = json!({ "level": level });
        assert_near(fault_us("1 2", raid.clone(), Value::Null), TRAP + each_way, 1e-3, level);
        assert_near(fault_us("1w 2", raid, Value::Null), TRAP + 2.0 * each_way, 1e-3, level);
    }
    let unchecked = json!({ "level": "raid4", "check_reads": false });
    assert_near(fault_us("1 2", unchecked, Value::Null), TRAP + round(4.0), 1e-3, "unchecked");
}

#[test]
fn a_missing_reply_costs_the_timeout_until_a_detector_knows() {
    let healthy = TRAP + 4.0 * REQUEST + TRIP + PARITY;
    let fail = |server| json!({ "at_s": 0, "fail_server": server });
    let slow = |delay_us| json!({ "at_s": 0, "slow_server": { "server": 0, "delay_us": delay_us } });
    let raid = |level, detector| json!({ "level": level, "detector": detector, "detection_us": 50 });
    for (what, raid, event, expected) in [
        ("a stripe is repaired", raid("raid4", false), fail(0), healthy + TIMEOUT),
        ("parity is not missed", raid("raid4", false), fail(3), healthy + TIMEOUT - PARITY),
        ("no request and no wait", raid("raid4", true), fail(0), healthy - REQUEST),
        ("the first copy is enough", raid("raid1", false), fail(0), healthy - PARITY),
        ("a late reply is awaited", raid("raid4", true), slow(40), healthy + 40.0),
        ("a later one is not", raid("raid4", false), slow(900), healthy + TIMEOUT),
        ("nor by a detector", raid("raid4", true), slow(900), healthy),
        ("without parity it must be", raid("raid0", true), slow(900), healthy - PARITY + 900.0),
    ] {
        assert_near(fault_us("1 2", raid, event), expected, 1e-3, what);
    }
}

fn throughput(threads: usize, link_gbps: f64) -> f64 {
    let run = run(json!({
        "client": { "threads": threads, "frames": threads },
        "rack": { "link_gbps": link_gbps },
        "workload": { "kind": "loop", "pages": 4, "references": 200, "write_pct": 0 },
    }));
    metric(&run, "throughput_gbit")
}

#[test]
fn the_fullest_core_sets_the_throughput_until_the_link_does() {
    let wire_us = (4096.0 + 2.0 * 62.0) * 8.0 / 1e4;
    let one = 4096.0 * 8.0 / 1e3 / (TRAP + REQUEST + TRIP + wire_us + 0.01);
    assert_near(throughput(1, 10.0), one, 1e-9, "one thread");
    for threads in 2..=64_usize {
        assert_near(
            throughput(threads, 10.0),
            one * threads as f64 / threads.div_ceil(8) as f64,
            0.01,
            &format!("{threads} threads"),
        );
    }
    assert_near(throughput(8, 1.0), 4096.0 / (4096.0 + 62.0), 0.01, "a saturated link");
}

#[test]
fn a_run_counts_what_replacement_alone_does() {
    for (entry, seeing) in
        REGISTRY.iter().flat_map(|entry| ["every-access", "faults-only"].map(|seeing| (entry, seeing)))
    {
        let run = run(json!({
            "client": { "frames": 12, "seeing": seeing },
            "workload": { "kind": "zipf", "pages": 60, "references": 2000 },
            "variants": [{ "name": entry.info.id }],
        }));
        let (period, work) = (run.period(), &run.plan.job.work);
        let alone = replay(&period.policy, work.references(0), work.pages, 12, period.client.seeing, 0);
        assert_eq!(
            (run.counts.faults, run.counts.write_backs),
            (alone.faults as f64, alone.write_backs as f64)
        );
    }
}

#[test]
fn the_scan_costs_its_time_for_each_frame_and_victim() {
    let [scanning, lru] = ["scanning-fifo", "lru"].map(|policy| {
        run(json!({
            "client": { "frames": 50, "seeing": "faults-only" },
            "workload": { "kind": "zipf", "pages": 200, "references": 2000 },
            "variants": [{ "name": policy }],
        }))
    });
    assert_eq!(scanning.counts.faults, lru.counts.faults);
    assert_near(
        scanning.time_us() - lru.time_us(),
        (lru.counts.faults - 50.0) * 50.0 * 0.005,
        1e-6,
        "the scans",
    );
}

#[test]
fn the_length_of_a_step_changes_no_result() {
    let experiment = try_experiment(json!({
        "client": { "threads": 5, "cores": 2, "frames": 20 },
        "rack": { "link_gbps": 1 },
        "raid": { "level": "raid5", "detector": true },
        "workload": { "kind": "sort", "items": 20_000 },
        "events": [{ "at_s": 0.003, "fail_server": 2 }, { "at_s": 0.01, "replace_server": 2, "set": { "client.frames": 15 } }],
    }));
    let plan = &experiment.unwrap().variants[0].plan;
    let results = [1.0, 0.37, 1000.0].map(|factor| {
        let (id, job, periods) = (plan.id.clone(), plan.job.clone(), plan.periods.clone());
        let fixed = Fixed { epoch_us: factor * plan.epoch_us, job, ..plan.fixed };
        let plan = Plan { id, epoch_s: factor * plan.epoch_s, fixed, periods };
        Paging::metrics(&finish(Run::new(Rc::new(plan))))
    });
    assert!(results[0]["repairs"] > Some(0.0));
    assert_eq!([&results[1], &results[2]], [&results[0]; 2]);
}
