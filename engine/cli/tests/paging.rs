//! `run` on the paging lab's scenarios.

mod support;

use serde_json::{Value, json};
use support::{json, names, numalab};

const SMALL: &str = "--set workload.vertices=4000 --set workload.edges=40000";

#[test]
fn the_shipped_scenarios_have_their_variants_and_metrics() {
    let policies = json(&format!("run scenarios/paging/policies.toml {SMALL}"));
    assert_eq!(names(&policies), ["fifo", "lru", "lfu", "random"]);
    assert!(["faults", "runtime_s"].iter().all(|key| policies["variants"][0]["metrics"][key].is_number()));

    let raid = json(&format!("run raid {SMALL}"));
    assert_eq!(names(&raid), ["plain", "raid0", "raid1", "raid4", "raid5", "raid4-failure", "raid0-failure"]);
    let (repaired, lost) = (&raid["variants"][5], &raid["variants"][6]);
    assert_eq!(repaired["answer"], raid["variants"][0]["answer"]);
    assert_eq!(
        json!([repaired["metrics"]["pages_lost"], repaired["answer"]["same_as_unpaged"]]),
        json!([0, true])
    );
    assert!(repaired["metrics"]["repairs"].as_u64().unwrap() > 0);
    assert_eq!(json!(lost["lost_pages"].as_array().unwrap().len()), lost["metrics"]["pages_lost"]);
    assert!(lost["failure"].is_string() && lost["metrics"]["remote_bytes_stored"].is_number());
    assert_eq!([&lost["answer"], &lost["metrics"]["runtime_s"]], [&Value::Null; 2]);
}

#[test]
fn run_takes_a_trace_and_counts_as_page_does() {
    let trace = "public/samples/matrix.lackey.gz";
    let run = json(&format!("run scan --input {trace} --set client.frames=16"));
    let policies = names(&run).join(" --policy ");
    let page = json(&format!("page {trace} --frames 16 --policy {policies}"));
    for (variant, key) in (0..6).flat_map(|variant| [(variant, "faults"), (variant, "write_backs")]) {
        assert_eq!(
            run["variants"][variant]["metrics"][key].as_u64().unwrap(),
            page["variants"][variant]["metrics"][key]
        );
    }
}

#[test]
fn bad_input_exits_with_2_and_says_why() {
    for (arguments, words) in [
        ("run policies --set client.frames=0", "needs at least one"),
        ("run belady --set raid.level=raid5", "RAID 5 needs at least 3 servers"),
        ("run policies --input tests/fixtures/listings/malformed.trace", "line "),
        ("run policies --machine opteron", "--machine"),
        ("run swaptions --input tests/fixtures/edge-list/snap.txt", "run policies --input"),
        ("schema pagin", "Did you mean `paging`?"),
    ] {
        let (status, output, errors) = numalab(arguments);
        assert!(status == 2 && output.is_empty() && errors.contains(words), "{arguments}: {errors}");
    }
}

fn scratch(name: &str, text: &str) -> String {
    std::fs::write(format!("{}/{name}", env!("CARGO_TARGET_TMPDIR")), text).unwrap();
    format!("{}/{name}", env!("CARGO_TARGET_TMPDIR"))
}

#[test]
fn page_takes_strings_as_people_type_them() {
    for (text, expected) in [
        ("A B C D A B E A B C D E", json!([9, null])),
        ("[1, 2, 3, 4, 1, 2, 5,\n 1, 2, 3, 4, 5]\n", json!([9, null])),
        ("1R 2W 3r 4 5 1*", json!([6, 1])),
        ("7 0 1", json!([3, null])),
    ] {
        let report = json(&format!("page {} --policy fifo --frames 3", scratch("typed.txt", text)));
        let metrics = &report["variants"][0]["metrics"];
        assert_eq!(json!([metrics["faults"], metrics["write_backs"]]), expected, "{text}");
    }
    let (status, _, errors) = numalab(&format!("page {} --frames 3", scratch("typo.txt", "1 2 3 x 4 5")));
    assert!(status == 2 && errors.contains("reference 4, `x`"), "{errors}");
}

#[test]
fn overrides_of_variants_yield_to_an_input_and_are_named_when_they_beat_a_setting() {
    let (_, _, errors) = numalab("run belady --set client.local_pct=50");
    assert!(errors.contains("have their own value: fifo-4, lru-4, opt-4"), "{errors}");
    let text = "version = 1\nlab = 'paging'\nworkload.kind = 'zipf'\n\
                variants = [{ name = 'lru', set = { workload.skew = 2, client.frames = 7 } }]";
    let report = json(&format!("run {} --input public/samples/matrix.lackey.gz", scratch("skew.toml", text)));
    assert_eq!(report["variants"][0]["frames"], 7);
}

#[test]
fn a_lackey_log_of_several_processes_gets_a_warning() {
    for (second_pid, warned) in [(7, false), (8, true)] {
        let log =
            format!("==7== Lackey, an example Valgrind tool\n L 04222cac,4\n=={second_pid}== Exit code: 0\n");
        let warnings = json(&format!("inspect {}", scratch("fork.trace", &log)))["warnings"].to_string();
        assert_eq!(warnings.contains("Several processes"), warned, "{warnings}");
    }
}
