//! The lab through the API: its scenarios, edits, studies and bad input.

use crate::common::{ask, assert_near, open, repository_file};
use crate::editing::{compute, each, edit, load, pick, table};
use crate::support::{built_in, cloud, finish, machine};
use numalab_base::Random;
use numalab_lab::{Document, Lab};
use numalab_session::Session;
use numalab_vm::spec::VmKeys;
use numalab_vm::{VmMapping, metrics};
use serde_json::{Value, json};

#[test]
fn every_claim_holds_but_those_with_an_explanation() {
    let (mut held, mut missed) = (0, Vec::new());
    for (_, text) in VmMapping::SCENARIOS {
        for claim in ask(&mut Session::default(), json!({ "kind": "claims", "text": text }))["claims"]
            .as_array()
            .unwrap()
        {
            assert!(
                claim["model"].is_number() && (claim["holds"] == true || claim["explanation"].is_string()),
                "{claim}"
            );
            match claim["holds"] == true {
                true => held += 1,
                false => missed.push(claim["id"].as_str().unwrap().to_owned()),
            }
        }
    }
    assert!(missed.iter().all(|id| id.contains("-gain") || id.ends_with("-paper")), "{missed:?}");
    assert_eq!((held, missed.len()), (28, 20));
}

#[test]
fn the_cloud_has_the_papers_machine_and_mix() {
    let mut session = Session::default();
    let machine = load(&mut session, built_in("cloud"))["machine"].take();
    let mut from_first: Vec<u64> =
        machine["distances"][0].as_array().unwrap().iter().filter_map(Value::as_u64).collect();
    from_first.sort_unstable();
    let counts: Vec<_> = from_first.chunk_by(|a, b| a == b).map(|equal| (equal[0], equal.len())).collect();
    assert_eq!(counts, [(10, 1), (16, 1), (22, 4), (160, 18), (200, 12)]);
    assert_eq!(each(&machine["nodes"], "cpu_count"), [&json!(8); 36]);
    let (result, _) = compute(&mut session, built_in("cloud"), 0);
    assert_eq!(each(&result["vm"]["sizes"], "vms"), [12, 4, 2, 2]);
    assert_eq!(result["vm"]["applications"].as_array().unwrap().len(), 8);
    let metric = |key: &str| result["metrics"][key].as_f64().unwrap();
    let product = metric("overbooking_factor") * metric("distance_factor") * metric("interference_factor");
    assert_near(product, metric("relative_performance"), 1e-9, "the split");
    assert!(metric("overbooked_cores") > 10.0 && metric("remaps") > 100.0);
}

#[test]
fn a_move_by_hand_keeps_the_past_and_the_old_future() {
    let mut session = Session::default();
    let text = built_in("co-location");
    let moved = edit(
        &mut session,
        text,
        json!({ "kind": "add_event", "variant": 0, "action": { "move_vm": { "vm": "fft-1", "node": 3 } }, "at_s": 10.2 }),
    );
    let (before, variant) =
        (compute(&mut session, text, 0).1, load(&mut session, &moved)["variants"][0].take());
    assert_eq!(
        (&variant["ghost"]["run"], &variant["ghost"]["change"]),
        (&before, &json!("fft-1 moved to node 3"))
    );
    let mut seats = |run: &Value, time_s: f64| {
        ask(&mut session, json!({ "kind": "close_up", "run": run, "time_s": time_s }))["close_up"]["vm"]["vms"].take()
    };
    let later = seats(&variant["run"], 10.2);
    assert_eq!((&later[1]["cores"], &later[1]["memory"][0][0]), (&json!([24, 25, 26, 27]), &json!(0)));
    assert_eq!(seats(&variant["run"], 9.9), seats(&before, 9.9));
    // Seeking back and forth equals playing.
    assert_eq!(seats(&variant["run"], 10.2), later);
    let without =
        edit(&mut session, &moved, json!({ "kind": "set", "key": "workload.vms.1", "value": null }));
    assert!(!without.contains("fft-1"), "{without}");
}

#[test]
fn a_mapper_that_takes_over_clears_what_vanilla_overbooked() {
    let mut session = Session::default();
    let swap = json!({ "kind": "swap_policy", "variant": 0, "policy": "sm-ipc", "at_s": 22 });
    let text = edit(&mut session, built_in("cloud"), swap);
    assert_eq!(load(&mut session, &text)["variants"][0]["label"], "Vanilla → SM-IPC");
    let run = finish(&Document::parse(&text).unwrap().to_json());
    assert!(run.peaks.overbooked_cores > 10.0 && run.counts.overbooked_cores == 0.0);
}

#[test]
fn studies_agree_with_the_scenarios_that_play_them() {
    let mut session = Session::default();
    let mut study = |id: &str, kind: &str| {
        let (result, run) = compute(&mut session, built_in(id), 0);
        (
            ask(&mut session, json!({ "kind": "study", "run": run, "study": kind }))["study"].take(),
            result["vm"]["vms"].clone(),
        )
    };
    let relative = |vm: &Value| vm["performance"]["relative"].as_f64().unwrap();
    let (pairs, vms) = study("co-location", "co_location");
    // mpegaudio beside fft.
    assert_near(
        pairs["performances"][3][5].as_f64().unwrap(),
        relative(&vms[0]),
        0.02,
        "a Rabbit beside a Devil",
    );
    let (distance, vms) = study("distance", "distance");
    for (point, vm) in distance["curves"][3]["points"].as_array().unwrap().iter().zip(vms.as_array().unwrap())
    {
        assert_eq!(vm["name"], format!("at-{}", point[0].as_f64().unwrap()));
        assert_near(point[1].as_f64().unwrap(), 100.0 * relative(vm), 0.01, "mpegaudio at a distance");
    }
    let (seeds, vms) = study("co-location", "seeds");
    assert_eq!(seeds["vms"][0]["performances"][0], relative(&vms[0]));
    assert_ne!(seeds["vms"][0]["performances"][9], relative(&vms[0]));
    let stream = study("distance", "miss_curves").0["curves"][7]["points"].take();
    assert!(stream.as_array().unwrap().iter().all(|point| point[1] == 40.0));
}

#[test]
fn another_machine_takes_the_place_of_the_papers() {
    let mut session = Session::default();
    let listing = "available: 3 nodes (0,4,9)\nnode 0 cpus: 0 2 4 6 8 10 12 14\nnode 0 size: 65536 MB\nnode 4 cpus: 1 3 5 7 9 11 13 15\nnode 4 size: 0 MB\nnode 9 cpus:\nnode 9 size: 65536 MB\n";
    let text =
        open(&mut session, "host.txt", listing, Some(built_in("co-location")))["opened"]["text"].take();
    let (result, run) = compute(&mut session, text.as_str().unwrap(), 1);
    assert_eq!(
        (&result["metrics"]["running_vms"], &result["metrics"]["refused_vms"]),
        (&json!(4.0), &json!(8.0))
    );
    let seats =
        ask(&mut session, json!({ "kind": "close_up", "run": run, "time_s": 0 }))["close_up"]["vm"]["vms"]
            .take();
    let xml = seats[1]["libvirt"].as_str().unwrap();
    assert!(xml.contains("<emulatorpin cpuset='0,2,4,6'/>") && xml.contains("nodeset='0'"), "{xml}");
    for machine in ["opteron", "two-socket", "eight-node", "cxl"] {
        let text = edit(
            &mut session,
            built_in("distance"),
            json!({ "kind": "set", "key": "machine", "value": machine }),
        );
        assert!(
            compute(&mut session, &text, 2).0["metrics"]["relative_performance"].is_number(),
            "{machine}"
        );
    }
}

#[test]
fn mappers_that_admit_different_vms_get_no_ratio() {
    let mut scenario = cloud(
        machine(1, 1),
        "vanilla",
        json!(["a", "b", "c"].map(|name| json!({ "name": name, "memory_gib": 1 }))),
    );
    scenario["variants"] = json!([{ "name": "vanilla" }, { "name": "sm-ipc" }, { "name": "compact" }]);
    let compare = |scenario: &Value| {
        ask(
            &mut Session::default(),
            json!({ "kind": "compare", "text": Document::from_json(scenario).text() }),
        )["comparison"]
            .take()
    };
    let comparison = compare(&scenario);
    assert_eq!(
        comparison["headline"],
        "Vanilla admits 3 VMs and SM-IPC 2, so their speeds cannot be compared."
    );
    assert_eq!(each(&comparison["rows"], "speedup"), [&json!(1.0), &Value::Null, &Value::Null]);
    scenario["show"] = json!(["compact", "sm-ipc"]);
    assert!(compare(&scenario)["rows"][1]["speedup"].is_number());
}

#[test]
fn extreme_settings_give_finite_figures() {
    for seed in 0..60 {
        let mut random = Random::new(seed, "extremes");
        let mut either = |low: f64, high: f64| if random.chance(0.5) { low } else { high };
        let application = json!({
            "name": "odd", "base_cpi": either(0.1, 100.0), "accesses_pki": either(0.01, 1000.0), "working_set_mib": either(0.0, 1e5),
            "streaming_pct": either(0.01, 100.0), "outstanding_misses": either(1.0, 64.0), "write_pct": either(0.0, 100.0),
        });
        let vms: Value = (0..5)
            .map(|index| json!({ "name": format!("{index}"), "application": pick(&mut random, &[json!("odd"), json!("mpegaudio")]), "vcpus": 1 + random.below(12), "memory_gib": 0.125 + 30.0 * random.below(2) as f64 }))
            .collect();
        let mapper = ["vanilla", "compact", "sm-ipc", "sm-mpi", "sm-follow"][seed as usize % 5];
        let mut scenario = cloud(machine(2, 2), mapper, vms);
        for name in ["cache", "classes", "benefit"] {
            scenario[name] = table::<VmKeys>(&mut random, name);
        }
        scenario["workload"]["applications"] = json!([application]);
        (scenario["workload"]["jitter_pct"], scenario["workload"]["numa_aware"]) =
            (json!(50), json!(random.chance(0.5)));
        scenario["events"] = json!([{ "at_s": 5, "move_vm": { "vm": "0", "node": 3 } }]);
        let found = metrics::of_run(&finish(&scenario));
        assert!(
            found.values().all(|value| value.is_some_and(|value| value.is_finite() && value >= 0.0)),
            "{seed}: {found:?}"
        );
    }
}

#[test]
fn bad_input_is_refused_with_its_key() {
    let mut session = Session::default();
    for (key, value, place, words) in [
        ("workload.vms.1.application", json!("ffts"), "workload.vms.1.application", "Did you mean `fft`"),
        ("workload.vms.1.name", json!("mpeg"), "workload.vms.1.name", "is taken"),
        ("workload.vms.1.name", json!("a\nb"), "workload.vms.1.name", "on one line"),
        ("workload.vms.1.nodes", json!([36]), "workload.vms.1.nodes", "no node 36"),
        ("workload.vms.1.leaves_s", json!(0), "workload.vms.1.leaves_s", "only arrives at 0 s"),
        ("workload.vms.1.vcpus", json!(0), "workload.vms.1.vcpus", "minimum of 1"),
        ("duration_s", json!(10_001), "duration_s", "at most 20000"),
        ("variants.0.policy", json!("sm"), "variants.0.policy", "no mapper"),
        (
            "events",
            json!([{ "at_s": 1, "move_vm": { "vm": "mpg", "node": 0 } }]),
            "events.0.move_vm.vm",
            "`mpeg`",
        ),
        ("events", json!([{ "at_s": 1, "set": { "workload.jitter_pct": 1 } }]), "events.0.set", "mid-run"),
        ("claims.0.metric", json!("performance:rabit"), "claims.0.metric", "`performance:rabbit`"),
    ] {
        let edits = json!([{ "kind": "set", "key": key, "value": value }]);
        let problem = ask(
            &mut session,
            json!({ "kind": "edit", "text": built_in("co-location"), "edits": edits }),
        )["problem"]
            .take();
        assert!(problem["key"] == place && problem.to_string().contains(words), "{key}: {problem}");
    }
}

#[test]
fn a_version_1_file_opens_whole() {
    let text = String::from_utf8(repository_file("tests/fixtures/scenario/v1-vm.toml")).unwrap();
    let mut session = Session::default();
    assert_eq!(load(&mut session, &text)["variants"][1]["label"], "Pinned → SM-Follow (tuned)");
    let (result, _) = compute(&mut session, &text, 1);
    assert_eq!(each(&result["vm"]["vms"], "vcpus"), [3, 8]);
    assert_eq!(each(&result["vm"]["vms"], "class"), ["rabbit", "devil"]);
    assert_eq!(
        each(&ask(&mut session, json!({ "kind": "claims", "text": text }))["claims"], "holds"),
        [true, true]
    );
}

#[test]
fn a_lab_that_is_left_keeps_its_last_two_scenarios_alone() {
    let (mut session, text) = (Session::default(), repository_file("scenarios/vm/distance.toml"));
    let runs = [3, 4, 5].map(|seconds| {
        let change = json!({ "kind": "set", "key": "duration_s", "value": seconds });
        let text = edit(&mut session, std::str::from_utf8(&text).unwrap(), change);
        compute(&mut session, &text, 0).1
    });
    let kept = |session: &mut Session| {
        runs.clone().map(|run| ask(session, json!({ "kind": "compute", "run": run }))["kind"] == "compute")
    };
    assert_eq!(kept(&mut session), [true; 3]);
    load(&mut session, std::str::from_utf8(&repository_file("scenarios/placement/pca.toml")).unwrap());
    assert_eq!(kept(&mut session), [false, true, true]);
}
