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
