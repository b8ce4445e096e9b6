//! What the explorer advises, on traces whose answer is plain.

use crate::explorer::{Access, Explored, database, private};
use crate::support::{assert_near, open, repository_file};
use numalab_core::random::Random;
use serde_json::{Value, json};

fn verdict(accesses: &[Access]) -> Value {
    Explored::new(accesses).ask("verdict", json!({}))
}

fn prediction<'a>(verdict: &'a Value, start: &str) -> &'a Value {
    let mut all = verdict["predictions"].as_array().unwrap().iter();
    all.find(|own| own["policy"].as_str().unwrap().starts_with(start)).unwrap()
}

#[test]
fn local_pages_are_left_alone() {
    assert_eq!(verdict(&private(|thread| thread, 1000))["outcome"], "leave");
}

#[test]
fn with_one_sample_a_page_no_policy_learns_its_way_to_locality() {
    let mut random = Random::new(1, "test");
    // A few pages are seen twice, by threads that have nothing to do with each other.
    for again in [0.0, 0.05] {
        let access = |row: usize| {
            let page = if random.chance(again) { random.below(row + 1) } else { row };
            Access { thread: random.below(2), page, home: page % 2, write: false, period: 10_007 }
        };
        let verdict = verdict(&Vec::from_iter((0..20_000).map(access)));
        for policy in ["first-touch", "autonuma", "carrefour"] {
            let local = prediction(&verdict, policy)["local_pct"].as_f64();
            assert!(
                if again == 0.0 { local.is_none() } else { local.unwrap() < 55.0 },
                "{policy}: {local:?}"
            );
        }
        assert!(again > 0.0 || verdict["outcome"] == "cannot_tell");
    }
}

#[test]
fn every_way_to_apply_a_policy_has_an_undo_and_a_check() {
    let verdict = verdict(&private(|_| 0, 1000));
    for (policy, ways) in [("interleave", 4), ("autonuma", 8), ("bind", 8)] {
        let recipes = prediction(&verdict, policy)["recipes"].as_array().unwrap();
        assert_eq!(recipes.len(), ways, "{policy}");
        assert!(
            recipes
                .iter()
                .all(|recipe| ["apply", "undo", "check"].iter().all(|step| recipe[step][0].is_string()))
        );
    }
}

#[test]
fn a_container_gives_up_its_name_before_another_takes_it() {
    let verdict = verdict(&private(|_| 0, 1000));
    let recipes = prediction(&verdict, "interleave")["recipes"].as_array().unwrap();
    let recipe = recipes.iter().find(|recipe| recipe["launcher"] == "container").unwrap();
    let verbs = |step: &str| {
        let commands = recipe[step].to_string();
        Vec::from_iter(
            commands.split("docker ").skip(1).map(|rest| rest.split(' ').next().unwrap().to_owned()),
        )
    };
    assert_eq!(verbs("apply"), ["stop", "rename", "run"]);
    assert_eq!(verbs("undo"), ["stop", "stop", "rm", "rename", "start"]);
}

#[test]
fn a_snapshot_bounds_the_memory_of_the_processes_that_it_names() {
    let mut explored = database();
    assert_eq!(prediction(&explored.ask("verdict", json!({})), "bind")["fit"], "unsure");
    let cases = [
        (4000..4001, 200, "does_not_fit"),
        (9000..9001, 200, "unsure"),
        (4000..4001, 10, "unsure"),
        (4000..4008, 10, "fits"),
        // They may well share it.
        (4000..4008, 60, "unsure"),
        // The trace alone shows more.
        (4000..4008, 0, "unsure"),
    ];
    for (pids, gib, fit) in cases {
        let rows =
            String::from_iter(pids.clone().map(|pid| format!("{pid} (database) {0} 0 {0}\n", gib * 1024)));
        let head = "Per-node process memory usage (in MBs)\nPID Node 0 Node 1 Total";
        explored.add(format!("{head}\n{rows}Total {0} 0 {0}\n", gib * 1024 * pids.len()).into());
        assert_eq!(prediction(&explored.ask("verdict", json!({})), "bind")["fit"], fit, "{pids:?} {gib}");
    }
}

#[test]
fn a_file_that_has_lost_its_machine_asks_for_it() {
    let mut whole = Vec::new();
    let packed = repository_file("public/samples/database.perf.data.gz");
    std::io::copy(&mut flate2::read::GzDecoder::new(packed.as_slice()), &mut whole).unwrap();
    let mut explored = Explored::file("cut", &whole[..whole.len() / 2]);
    assert!(explored.ask("overview", json!({}))["damage"][0].as_str().unwrap().contains("cut off"));
    let verdict = explored.ask("verdict", json!({}));
    assert_eq!(
        (&verdict["outcome"], &verdict["commands"][0]),
        (&json!("cannot_tell"), &json!("numactl -H > machine.txt"))
    );
    let cpus = |from: u32| String::from_iter((from..from + 24).map(|cpu| format!(" {cpu}")));
    let node = |id: u32| format!("node {id} cpus:{}\nnode {id} size: 131072 MB\n", cpus(24 * id));
    explored.add(format!("available: 2 nodes (0-1)\n{}{}", node(0), node(1)).into());
    assert_eq!(explored.ask("verdict", json!({}))["policy"], "interleave");
}

#[test]
fn a_roomy_measured_controller_does_not_turn_a_queue_into_distance() {
    let mut explored = database();
    let edits = json!([
        { "kind": "set", "key": "machine.latencies_ns", "value": [[85, 140], [140, 85]] },
        { "kind": "set", "key": "machine.memory.bandwidth_gbps", "value": 500 },
    ]);
    explored.text = crate::support::ask(
        &mut explored.session,
        json!({ "kind": "edit", "text": explored.text, "edits": edits }),
    )["text"]
        .take();
    let verdict = explored.ask("verdict", json!({}));
    assert_eq!(verdict["policy"], "interleave");
    assert!(prediction(&verdict, "bind")["gain"]["pct"].as_f64().unwrap() < 2.0);
}

#[test]
fn the_baseline_meets_the_measured_latency_and_the_prediction_the_later_trace() {
    let mut explored = database();
    let later = repository_file("public/samples/database-after.perf.data.gz");
    let after = open(&mut explored.session, "after", later, None)["opened"]["text"].take();
    let (verdict, contrast) =
        (explored.ask("verdict", json!({})), explored.ask("contrast", json!({ "after": after })));
    let latency = |key: &str| contrast["rows"][0][key].as_f64().unwrap();
    assert_eq!(verdict["policy"], "interleave");
    assert_eq!(contrast["after_simulated"], true);
    assert_near(
        prediction(&verdict, "recorded")["latency_ns"].as_f64().unwrap(),
        latency("before"),
        0.05,
        "today",
    );
    assert_near(latency("predicted"), latency("after"), 0.15, "interleaved");
}
