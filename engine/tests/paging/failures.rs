//! Real programs on racks whose servers fail at seeded random times.

use crate::support::{metric, racks, run};
use numalab_base::Random;
use numalab_lab::Lab;
use numalab_paging::Paging;
use numalab_paging::replacement::REGISTRY;
use numalab_paging::run::Run;
use numalab_paging::views::ServerState;
use serde_json::{Value, json};

fn programs() -> [Value; 2] {
    [
        json!({ "kind": "pagerank", "vertices": 300, "edges": 1200, "iterations": 1 }),
        json!({ "kind": "sort", "items": 3000 }),
    ]
}

fn has_the_unpaged_answer(run: &Run) -> bool {
    Paging::outcome(run).answer.is_some_and(|answer| answer.same_as_unpaged)
}

#[test]
fn tolerated_failures_change_no_answer_and_one_more_is_a_loss() {
    for ((level, servers, survived), workload) in
        racks().flat_map(|rack| programs().map(|program| (rack, program)))
    {
        let mut random = Random::new(servers as u64, &format!("{level} {workload}"));
        let threads = 1 + random.below(3);
        let scenario = json!({
            "client": { "threads": threads, "cores": 2, "frames": 3 * threads },
            "rack": { "servers": servers },
            "raid": { "level": level, "detector": random.chance(0.5), "stripes": (["ideal", "padded"][random.below(2)]) },
            "workload": workload,
            "variants": [{ "name": (["fifo", "lru", "clock", "random", "opt"][random.below(5)]) }],
        });
        let healthy = run(scenario.clone());
        // Without RAID, a large rack has servers that hold none of these few pages.
        let holders = if level == "none" { servers.min(healthy.plan.job.work.pages) } else { servers };
        let mut order: Vec<usize> = (0..holders).collect();
        random.shuffle(&mut order);
        let mut times: Vec<f64> =
            (0..=survived).map(|_| 0.2 * random.unit() * metric(&healthy, "runtime_s")).collect();
        times.sort_by(f64::total_cmp);
        let failing = |count: usize| {
            let events = order
                .iter()
                .zip(&times)
                .take(count)
                .map(|(server, at_s)| json!({ "at_s": at_s, "fail_server": server }));
            let mut scenario = scenario.clone();
            scenario["events"] = events.collect();
            run(scenario)
        };
        let (tolerated, beyond) = (failing(survived), failing(survived + 1));
        assert!(has_the_unpaged_answer(&healthy) && has_the_unpaged_answer(&tolerated), "{scenario}");
        assert_eq!(metric(&tolerated, "pages_lost"), 0.0);
        assert!(order[..survived].iter().all(|&server| tolerated.rack.state(server) == ServerState::Failed));
        match &beyond.loss {
            Some(loss) => {
                assert!(!loss.pages.is_empty() && loss.time_us >= 1e6 * times[survived], "{scenario}");
                assert!(Paging::outcome(&beyond).answer.is_none());
            }
            // The server's one or two pages may be in frames, and stay there.
            None => assert!(level == "none" && has_the_unpaged_answer(&beyond), "{scenario}"),
        }
    }
}

#[test]
fn a_rebuilt_server_bears_the_next_failure() {
    for level in ["raid1", "raid4", "raid5"] {
        let servers = if level == "raid1" { 2 } else { 4 };
        let after = |second_s: f64, rebuild: bool| {
            run(json!({
                "client": { "frames": 3, "access_ns": 1000 },
                "rack": { "servers": servers },
                "raid": { "level": level, "rebuild": rebuild },
                "workload": { "kind": "sort", "items": 9000 },
                "events": [
                    { "at_s": 0.001, "fail_server": 1 },
                    { "at_s": 0.002, "replace_server": 1 },
                    { "at_s": second_s, "fail_server": 0 },
                ],
            }))
        };
        assert!(has_the_unpaged_answer(&after(0.01, true)), "{level}");
        let [early, never] = [after(0.003, true), after(0.003, false)].map(|run| metric(&run, "pages_lost"));
        assert!(0.0 < early && early < never, "{level}: {early} and {never}");
    }
}

#[test]
fn a_loss_names_the_failed_servers_pages_that_are_not_local() {
    let lost = run(json!({
        "client": { "frames": 2 },
        "rack": { "servers": 2 },
        "workload": { "kind": "string", "string": "a b c d e f a b c d" },
        "events": [{ "at_s": 0.0002, "fail_server": 0 }],
    }));
    // Server 0 has a, c and e, and c has just come into a frame.
    assert_eq!(
        lost.loss.unwrap().message,
        "2 pages lost at 200 µs: a and e. A page without RAID has one copy, and server 0 lost its memory."
    );
}

#[test]
fn a_page_whose_last_copy_is_in_a_frame_lives_until_it_must_leave() {
    let after = |event: &str| {
        run(json!({
            "client": { "frames": 1 },
            "rack": { "servers": 2 },
            "workload": { "kind": "string", "string": "a a b a" },
            "events": [{ "at_s": 0.00001, event: 0 }],
        }))
    };
    let (failed, replaced) = (after("fail_server"), after("replace_server"));
    assert_eq!((failed.counts.references, &failed.loss.as_ref().unwrap().pages[..]), (2.0, &[0][..]));
    assert_eq!((metric(&replaced, "write_backs"), metric(&replaced, "faults")), (1.0, 3.0));
}

#[test]
fn changes_of_policy_and_memory_in_mid_run_change_no_byte() {
    let mut random = Random::new(3, "changes");
    let zipf = json!({ "kind": "zipf", "pages": 30, "references": 1500, "write_pct": 40 });
    for workload in programs().into_iter().chain([zipf]) {
        for threads in [1, 3, 7] {
            let plain = json!({ "client": { "threads": threads, "local_pct": 100, "access_ns": 100 }, "workload": workload });
            let (unchanged, mut scenario) = (run(plain.clone()), plain);
            let events = (0..8).map(|_| {
                json!({
                    "at_s": random.unit() * metric(&unchanged, "runtime_s"),
                    "policy": REGISTRY[random.below(REGISTRY.len())].info.id,
                    "set": { "client.frames": threads * (3 + random.below(6)) },
                })
            });
            (scenario["events"], scenario["raid"]) = (events.collect(), json!({ "level": "raid5" }));
            let changed = run(scenario);
            let digests = |run: &Run| run.programs.iter().map(|program| program.digest()).collect::<Vec<_>>();
            assert_eq!(digests(&changed), digests(&unchanged), "{workload} on {threads}");
            assert_eq!(changed.counts.references, unchanged.counts.references);
        }
    }
}

#[test]
fn a_replacement_is_refilled_from_the_frames_of_every_thread() {
    let scenario = |event: &str| {
        let mut scenario = json!({
            "client": { "threads": 2, "frames": 1000, "access_ns": 100 },
            "raid": { "level": "raid0" },
            "workload": { "kind": "sort", "items": 8000 },
        });
        // When each thread has all its own pages, and has yet to read the other's.
        let at_s = 0.6 * metric(&run(scenario.clone()), "runtime_s");
        scenario["events"] = json!([{ "at_s": at_s, event: 1 }]);
        run(scenario)
    };
    assert!(has_the_unpaged_answer(&scenario("replace_server")));
    assert!(scenario("fail_server").loss.is_some());
}
