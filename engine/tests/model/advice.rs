//! What the explorer advises, on traces whose answer is plain.

use crate::explorer::{Access, Explored, database, private};
use crate::support::{assert_near, open, repository_file};
use numalab_base::Random;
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

fn all_recipes() -> Vec<Value> {
    let recipes_in = |rows: &Value| {
        Vec::from_iter(
            rows.as_array().unwrap().iter().flat_map(|row| row["recipes"].as_array().unwrap().clone()),
        )
    };
    let verdicts = [
        database().ask("verdict", json!({})),
        verdict(&private(|_| 0, 1000)),
        verdict(&private(|_| 3, 9000)),
    ];
    verdicts
        .iter()
        .flat_map(|verdict| ["actions", "predictions"].map(|key| recipes_in(&verdict[key])))
        .flatten()
        .collect()
}

#[test]
fn every_recipe_has_an_undo_or_says_what_stays() {
    let recipes = all_recipes();
    for launcher in ["shell", "systemd", "container", "libvirt", "kubernetes"] {
        assert!(recipes.iter().any(|recipe| recipe["launcher"] == launcher), "{launcher}");
    }
    for recipe in recipes.iter().filter(|recipe| recipe["apply"][0].is_string()) {
        let note = recipe["note"].as_str().unwrap();
        assert!(recipe["check"][0].is_string(), "{recipe}");
        assert_eq!(recipe["undoes_all"] == false, note.contains("cannot be undone"), "{recipe}");
        assert!(recipe["undo"][0].is_string() || note.contains("undo"), "{recipe}");
    }
}

#[test]
fn no_recipe_touches_a_container_but_to_update_it_or_binds_memory_strictly() {
    for recipe in all_recipes().iter().map(Value::to_string) {
        let mut verbs = recipe.split("docker ").skip(1);
        assert!(
            verbs.all(|rest| rest.starts_with("update ") || rest.starts_with("container inspect ")),
            "{recipe}"
        );
        assert!(
            !["--membind", "NUMAPolicy=bind", "--mode strict"].iter().any(|bind| recipe.contains(bind)),
            "{recipe}"
        );
    }
}

#[test]
fn a_program_that_has_followed_the_advice_is_left_alone() {
    let later = repository_file("public/samples/database-after.perf.data.gz");
    let verdict = Explored::file("after", later).ask("verdict", json!({}));
    assert_eq!(verdict["outcome"], "leave", "{}", verdict["text"]);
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
    // The fitted load is close to the controller's limit, where chance in an epoch's samples lengthens the mean wait.
    assert_near(
        prediction(&verdict, "recorded")["latency_ns"].as_f64().unwrap(),
        latency("before"),
        0.07,
        "today",
    );
    assert_near(latency("predicted"), latency("after"), 0.15, "interleaved");
}
