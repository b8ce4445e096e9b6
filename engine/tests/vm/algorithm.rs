//! Each part of Algorithm 1, on the smallest cloud that calls for it.

use crate::common::assert_near;
use crate::support::{cloud, finish, machine, nodes, speed, start, titles, until};
use numalab_vm::metrics;
use numalab_vm::views::DecisionStep::{Affected, Learn, Remap, Reshuffle, Stay};
use serde_json::{Value, json};

fn vm(name: &str, application: &str, more: Value) -> Value {
    let mut vm = json!({ "name": name, "application": application });
    vm.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    vm
}

#[test]
fn a_vm_with_much_memory_leaves_some_for_small_ones_and_less_if_it_is_sensitive() {
    let local_gib = |application: &str, kept: u32| {
        let mut scenario = cloud(
            machine(1, 2),
            "sm-ipc",
            json!([vm("heavy", application, json!({ "vcpus": 2, "memory_gib": 32 }))]),
        );
        scenario["variants"][0]["parameters"] = json!({ "kept_gib_per_core": kept });
        let run = finish(&scenario);
        run.layout.seat(0).unwrap().memory_mib[nodes(&run, 0)[0]] >> 10
    };
    // Six cores are left, for which 24 GiB are kept; a sensitive VM takes half of that.
    assert_eq!([local_gib("sockshop", 4), local_gib("derby", 4), local_gib("sockshop", 0)], [8, 20, 32]);
}

#[test]
fn of_two_that_arrive_together_the_sensitive_one_gets_the_local_memory() {
    let mut machine = machine(1, 2);
    machine["nodes"][1]["cpus"] = json!("");
    let both = [("shop", "sockshop"), ("db", "derby")]
        .map(|(name, application)| vm(name, application, json!({ "vcpus": 4, "memory_gib": 24 })));
    let mut scenario = cloud(machine, "sm-ipc", json!(both));
    scenario["variants"][0]["parameters"] = json!({ "kept_gib_per_core": 0 });
    let run = finish(&scenario);
    assert_eq!([0, 1].map(|vm| run.layout.seat(vm).unwrap().memory_mib[0] >> 10), [8, 24]);
}

#[test]
fn an_arrival_reshuffles_running_vms_only_if_it_must_and_may() {
    // A Rabbit and a Sheep have a node each, and a Devil wants a whole one.
    let vms = json!([
        vm("rabbit", "mpegaudio", json!({ "nodes": [0] })),
        vm("sheep", "sockshop", json!({ "nodes": [1] })),
        vm("devil", "fft", json!({ "size": "medium", "arrives_s": 1 })),
    ]);
    let mut scenario = cloud(machine(1, 2), "sm-ipc", vms);
    let run = until(start(&scenario), 2);
    assert_eq!((titles(&run, Reshuffle).len(), run.clashes().len(), run.counts.remaps), (2, 0, 1.0));
    assert_eq!(nodes(&run, 0), nodes(&run, 1));

    // Whichever of the two joins the other leaves its memory behind.
    let mut sensitive = scenario.clone();
    sensitive["workload"]["applications"] =
        json!(["mpegaudio", "sockshop"].map(|name| json!({ "name": name, "sensitive": true })));
    assert_eq!(until(start(&sensitive), 2).counts.remaps, 0.0);

    scenario["classes"] = json!({ "rabbit_devil": true });
    assert_eq!(until(start(&scenario), 2).counts.remaps, 0.0);
    scenario["classes"] = json!({});
    scenario["variants"][0]["parameters"] = json!({ "most_moves": 0 });
    assert_eq!(until(start(&scenario), 2).clashes(), [0]);
}

#[test]
fn a_devil_moved_beside_a_rabbit_is_found_and_sent_back() {
    for mapper in ["sm-ipc", "sm-mpi", "compact"] {
        let vms = json!([
            vm("rabbit", "mpegaudio", json!({ "nodes": [0] })),
            vm("devil", "fft", json!({ "nodes": [1] }))
        ]);
        let mut scenario = cloud(machine(1, 4), mapper, vms);
        scenario["events"] = json!([{ "at_s": 6.5, "move_vm": { "vm": "devil", "node": 0 } }]);
        let hurt = until(start(&scenario), 8);
        assert!(speed(&hurt, 0) < 0.8 && hurt.clashes() == [0], "{}", speed(&hurt, 0));
        let run = until(hurt, 20);
        if mapper == "compact" {
            assert!(speed(&run, 0) < 0.8);
            continue;
        }
        assert_eq!(titles(&run, Remap), ["devil moves to node 1"]);
        assert_near(speed(&run, 0) * speed(&run, 1), 1.0, 0.01, mapper);
        assert!(run.benefit[1][0] > 5.0 && !titles(&run, Learn).is_empty(), "{:?}", run.benefit);
    }
}

#[test]
fn the_worst_comes_first_and_the_threshold_spares_the_mild() {
    let vms = json!([
        vm("mild", "mpegaudio", json!({ "nodes": [0] })),
        vm("sheep", "neo4j", json!({ "nodes": [0] })),
        vm("bad", "mpegaudio", json!({ "nodes": [1] })),
        vm("devil", "fft", json!({ "nodes": [1] })),
    ]);
    let affected = |threshold_pct: f64| {
        let mut scenario = cloud(machine(1, 2), "sm-mpi", vms.clone());
        scenario["variants"][0]["parameters"] = json!({ "threshold_pct": threshold_pct });
        titles(&until(start(&scenario), 4), Affected)
            .into_iter()
            .map(|title| title.replace(" is slowed down", ""))
            .collect::<Vec<_>>()
    };
    let all = affected(0.1);
    assert!(all[0] == "bad" && all.contains(&"mild".into()), "{all:?}");
    assert_eq!(affected(500.0), ["bad"]);
}

#[test]
fn misses_cannot_show_distance_and_neither_counter_shows_overbooking() {
    let outcome = |mapper: &str, other_node: u32, vcpus: u32| {
        let vms = json!([
            vm("db", "stream", json!({ "nodes": [0], "vcpus": vcpus })),
            vm("shop", "sockshop", json!({ "nodes": [1] }))
        ]);
        let mut scenario = cloud(machine(2, 2), mapper, vms);
        scenario["events"] = json!([{ "at_s": 2, "move_vm": { "vm": "db", "node": other_node } }]);
        if vcpus == 8 {
            scenario["variants"][0]["parameters"] = json!({ "threshold_pct": 1000 });
        }
        finish(&scenario)
    };
    assert_eq!([nodes(&outcome("sm-ipc", 2, 4), 0), nodes(&outcome("sm-mpi", 2, 4), 0)], [[0], [2]]);
    let crowded = outcome("sm-mpi", 1, 8);
    assert_eq!((crowded.peaks.overbooked_cores, crowded.counts.overbooked_cores), (4.0, 0.0));
}

#[test]
fn the_benefit_matrix_decides_who_gets_a_place_of_its_own() {
    let outcome = |benefit: Value| {
        let vms = json!([
            vm("rabbit", "mpegaudio", json!({ "nodes": [0] })),
            vm("sheep", "neo4j", json!({ "nodes": [0] }))
        ]);
        let mut scenario = cloud(machine(1, 4), "sm-mpi", vms);
        scenario["benefit"] = benefit;
        // A wolf in Sheep's clothing, so the class matrix sees nothing wrong.
        scenario["workload"]["applications"] = json!([{ "name": "neo4j", "like": "fft", "class": "sheep" }]);
        finish(&scenario)
    };
    let own_node = outcome(json!({}));
    assert_eq!(nodes(&own_node, 0), [1]);
    // The move removes all of the extra misses, so the score goes 30% of the way from 5 to 10.
    assert_near(own_node.benefit[1][0], 6.5, 0.03, "the learned score");
    assert_eq!(nodes(&outcome(json!({ "rabbit_socket": 9 })), 0), [2]);
    let unmoved = outcome(json!({ "rabbit_node": 1, "rabbit_socket": 1, "rabbit_server": 1 }));
    assert_eq!((unmoved.counts.remaps, titles(&unmoved, Stay)[0]), (0.0, "rabbit stays"));
}

#[test]
fn an_affinity_keeps_later_arrivals_away() {
    let vms = json!([
        vm("first", "sockshop", json!({ "affinity": "socket" })),
        vm("second", "sockshop", json!({ "arrives_s": 1 }))
    ]);
    let run = finish(&cloud(machine(1, 4), "sm-ipc", vms));
    assert_eq!([nodes(&run, 0), nodes(&run, 1)], [[0], [2]]);
}

#[test]
fn memory_that_follows_takes_its_time_and_then_pays() {
    let vms = json!([vm("db", "derby", json!({ "size": "medium", "nodes": [0, 2] }))]);
    let mut scenario = cloud(machine(2, 2), "sm-follow", vms.clone());
    scenario["variants"][0]["parameters"] = json!({ "copy_gbps": 2 });
    // The mapper acts at 3 s. Half of the memory is 17.2 GB, which takes 8.6 s.
    let copying = until(start(&scenario), 8);
    assert_near(copying.counts.copied_mib * 1_048_576.0, 5.0 * 2e9, 1e-6, "bytes after five seconds");
    assert!(speed(&copying, 0) < 0.9);
    let run = until(copying, 20);
    assert_eq!(metrics::of_run(&run)["copied_bytes"], Some((16u64 << 30) as f64));
    assert_near(speed(&run, 0), 1.0, 0.01, "gathered");
    assert!(speed(&finish(&cloud(machine(2, 2), "sm-ipc", vms)), 0) < 0.7);
}

#[test]
fn a_vm_that_does_not_fit_is_refused_and_the_others_stay() {
    let refusal = |mapper: &str, late: Value| {
        let run = finish(&cloud(
            machine(1, 2),
            mapper,
            json!([vm("first", "derby", json!({ "vcpus": 12 })), vm("late", "fft", late)]),
        ));
        assert!(run.layout.seat(0).is_some() && run.vms[1].refusal.is_some() == run.layout.seat(1).is_none());
        run.vms[1].refusal.clone().unwrap_or_default()
    };
    let medium = json!({ "size": "medium", "arrives_s": 1 });
    assert_eq!(refusal("sm-ipc", medium.clone()), "It needs 8 cores, and 4 are free.");
    assert_eq!(refusal("vanilla", medium), "");
    assert_eq!(
        refusal("vanilla", json!({ "memory_gib": 50, "arrives_s": 1 })),
        "It needs 50 GiB of memory, and 48 GiB are free."
    );
    assert_eq!(
        refusal("compact", json!({ "size": "huge" })),
        "It needs 72 cores, and the whole machine has 16."
    );
}
