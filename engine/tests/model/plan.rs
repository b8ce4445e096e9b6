//! Plans against closed forms and the rules of advice.

use crate::support::{ask, assert_near};
use numalab_advisor::plan::{self, Fit, Form, Plan, PlanOption};
use numalab_lab::scenario::builtin;
use numalab_model::machine::Machine;
use numalab_model::machine::spec::MachineSpec;
use numalab_session::Session;
use serde_json::{Value, json};

pub const WORKLOADS: [&str; 4] = ["llm", "database", "instances", "openmp"];

/// From the id of a built-in machine, or from its keys.
pub fn spec(machine: &Value) -> MachineSpec {
    MachineSpec::from_json(machine.as_str().map_or(machine.clone(), |id| builtin::machine(id).unwrap()))
        .unwrap()
}

pub fn form(fields: Value) -> Form {
    serde_json::from_value(fields).unwrap()
}

pub fn planned(machine: impl Into<Value>, fields: Value) -> Plan {
    plan::plan(spec(&machine.into()), &form(fields)).unwrap()
}

fn option<'a>(plan: &'a Plan, id: &str) -> &'a PlanOption {
    plan.option(id).unwrap()
}

fn speed(plan: &Plan, id: &str) -> f64 {
    option(plan, id).speed.unwrap()
}

fn lines(plan: &Plan, id: &str) -> Vec<String> {
    option(plan, id).launch.commands.clone()
}

/// Cores to spare, 10 GB/s on each node, and a link of 2 GB/s without overheads.
fn narrow(free_gib: [f64; 2]) -> Value {
    json!({
        "nodes": [
            { "id": 0, "cpus": "0-15", "memory_gib": 100, "free_gib": free_gib[0] },
            { "id": 1, "cpus": "16-31", "memory_gib": 100, "free_gib": free_gib[1] },
        ],
        "memory": { "bandwidth_gbps": 10 },
        "interconnect": { "bandwidth_gbps": 2, "request_bytes": 0, "snoop_bytes": 0 },
    })
}

fn pasted(text: &str, fields: Value) -> Value {
    ask(
        &mut Session::default(),
        json!({ "kind": "plan", "host": { "text": text, "cpu": "" }, "form": fields }),
    )
}

#[test]
fn a_token_takes_its_bytes_over_the_narrowest_bandwidth() {
    let plan = planned(narrow([100.0; 2]), json!({ "size": "20GB" }));
    // Remote threads read half of an untuned file, and a quarter of an interleaved one in each direction.
    // Of a split one, those of node 1 read 30% of their half from node 0.
    for (id, gbps) in [
        ("replicate", 20.0),
        ("split", 4.0 / 0.3),
        ("one-socket", 10.0),
        ("interleave", 8.0),
        ("untuned", 4.0),
    ] {
        assert_near(speed(&plan, id), gbps / 20.0, 0.04, id);
    }
    assert_eq!(
        Vec::from_iter(plan.options.iter().map(|own| own.id)),
        ["replicate", "split", "one-socket", "interleave", "untuned"]
    );
    assert!(option(&plan, "interleave").why.contains("The link between the sockets"));
}

#[test]
fn users_share_the_reads_of_a_dense_model_and_hardly_those_of_a_mixture() {
    let one_socket = |fields: Value| speed(&planned(narrow([100.0; 2]), fields), "one-socket");
    assert_near(one_socket(json!({ "size": "20GB", "users": "4" })), 0.5, 0.03, "dense");
    assert_near(one_socket(json!({ "size": "20GB", "active": "1/10" })), 5.0, 0.03, "one user");
    let touched = 1.0 - 0.9 * 0.9 * 0.9 * 0.9;
    assert_near(
        one_socket(json!({ "size": "20GB", "active": "10%", "users": "4" })),
        0.5 / touched,
        0.03,
        "four",
    );
    assert_near(
        one_socket(json!({ "size": "20GB", "gpu": "10GB", "gpu_ms": "1000" })),
        0.5,
        0.03,
        "beside a GPU",
    );
}

#[test]
fn no_range_passes_the_machine_s_bandwidth() {
    for (id, _) in builtin::MACHINES {
        let machine = Machine::new(spec(&json!(id))).unwrap();
        let gbps: f64 = machine.memory_nodes().map(|node| machine.nodes[node].bandwidth_gbps).sum();
        for (workload, bound) in [("llm", gbps / 9.0), ("openmp", gbps)] {
            for own in planned(*id, json!({ "workload": workload, "size": "9GB", "written": "0" })).options {
                assert!(
                    own.high.is_none_or(|high| high <= bound),
                    "{id} {workload} {}: {:?}",
                    own.id,
                    own.high
                );
            }
        }
    }
}

#[test]
fn the_work_is_the_same_for_any_number_of_threads() {
    let split = |threads: &str| {
        speed(
            &planned("epyc-nps4", json!({ "workload": "openmp", "size": "64G", "threads": threads })),
            "split",
        )
    };
    assert_near(split("2"), 2.0 * split("1"), 0.02, "two threads");
    assert!(split("64") > 4.0 * split("8"));
}

#[test]
fn an_option_fits_in_what_is_free_and_takes_the_socket_with_room() {
    let fields = json!({ "size": "40GiB" });
    let plan = planned(narrow([30.0, 90.0]), fields.clone());
    assert!(
        lines(&plan, "one-socket")[1].starts_with("numactl --cpunodebind=1 --preferred=1 -- llama-server")
    );
    let copies = option(&plan, "replicate");
    assert_eq!(
        (copies.fit, copies.fits, plan.options.last().unwrap().id),
        (Fit::Tight, Some(false), "replicate")
    );
    let emptied = planned(narrow([30.0, 90.0]), json!({ "size": "40GiB", "empty_host": true }));
    assert_eq!((emptied.options[0].id, emptied.options[0].fits), ("replicate", Some(true)));
    assert_eq!(
        option(&planned(narrow([44.0, 44.0]), fields), "one-socket").fit,
        Fit::Tight,
        "a margin is kept"
    );
}

#[test]
fn what_is_too_large_has_no_speed_and_no_commands() {
    let plan = planned("epyc-nps1", json!({ "size": "500GB" }));
    for id in ["one-socket", "replicate"] {
        let own = option(&plan, id);
        assert_eq!((own.fits, own.speed, own.launch.commands.len()), (Some(false), None, 0));
    }
    assert_eq!(plan.options[0].fits, Some(true));
    for workload in WORKLOADS {
        let plan = planned("epyc-nps1", json!({ "workload": workload, "size": "2TB" }));
        assert_eq!(plan.title, "The workload is too large for this host.");
    }
}

#[test]
fn a_pool_that_is_larger_than_a_node_is_never_left_untuned() {
    let plan = planned("two-socket", json!({ "workload": "database", "size": "160GiB" }));
    assert_eq!(option(&plan, "untuned").fit, Fit::FillsNode);
    assert_eq!(plan.options.iter().find(|own| own.needs.is_none()).unwrap().id, "interleave");
    assert_eq!(lines(&plan, "interleave"), ["numactl --interleave=all -- ./app"]);
    assert!(option(&plan, "interleave").launch.recipes[0].apply.concat().contains("NUMAPolicy=interleave"));
}

#[test]
fn instances_are_dealt_to_the_nodes_that_have_room() {
    let plan = planned(narrow([25.0, 90.0]), json!({ "workload": "instances", "size": "10G", "count": "6" }));
    let started = |count, node| {
        format!("for i in $(seq {count}); do numactl --cpunodebind={node} --preferred={node} -- ./app & done")
    };
    assert_eq!(lines(&plan, "per-node"), [started(2, 0), started(4, 1)]);
    let vms = planned("two-socket", json!({ "workload": "instances", "size": "10G", "vms": true }));
    assert!(lines(&vms, "per-node").concat().contains("--mode preferred --nodeset 1 --config"));
    assert!(!option(&vms, "per-node").launch.undo.is_empty());
}

#[test]
fn no_cpu_is_named_by_a_number_that_was_assumed() {
    let plan = planned("epyc-nps4", json!({ "workload": "instances", "size": "10G", "vms": true }));
    assert_eq!(lines(&plan, "firmware"), ["numactl --hardware"]);
    let mut unlisted = narrow([100.0; 2]);
    unlisted["origins"] = json!({ "nodes.cpus": "assumed" });
    let plan = planned(unlisted, json!({ "workload": "database", "size": "10G" }));
    assert!(option(&plan, "one-socket").launch.recipes.is_empty());
}

#[test]
fn a_database_is_not_interleaved_onto_a_node_without_room() {
    let plan = planned(narrow([5.0, 90.0]), json!({ "workload": "database", "size": "40G" }));
    assert_eq!((plan.options[0].id, option(&plan, "interleave").fit), ("one-socket", Fit::Tight));
    assert!(
        option(&plan, "interleave")
            .fit_text
            .contains("on node 0, and a tenth should stay free. Only 5 GiB of 100 GiB is free")
    );
}

#[test]
fn cxl_gets_weights_by_its_bandwidth_and_is_left_out_of_plain_interleaving() {
    let machine = json!({
        "nodes": [
            { "id": 0, "cpus": "0-63", "memory_gib": 100, "bandwidth_gbps": 40 },
            { "id": 4, "memory_gib": 100, "bandwidth_gbps": 20, "latency_ns": 200 },
        ],
    });
    let plan = planned(machine, json!({ "workload": "openmp", "size": "50G", "written": "0" }));
    assert_eq!(plan.options[0].id, "with-cxl");
    assert_near(speed(&plan, "with-cxl"), 60.0, 0.03, "both nodes' bandwidth");
    let script = lines(&plan, "with-cxl").join("\n");
    assert!(
        script.contains("echo 2 | sudo tee /sys/kernel/mm/mempolicy/weighted_interleave/node0"),
        "{script}"
    );
    assert!(
        plan.options[0].launch.notes.concat().contains("whole host")
            && plan.options[0].launch.undo.len() == 1
    );
    let slight = planned(
        json!({ "nodes": [
        { "id": 0, "cpus": "0-63", "memory_gib": 100, "bandwidth_gbps": 40 },
        { "id": 4, "memory_gib": 100, "bandwidth_gbps": 1.95 },
    ] }),
        json!({ "workload": "openmp", "size": "50G", "written": "0" }),
    );
    assert_eq!(slight.options[0].id, "untuned", "{}", slight.title);
    assert!(slight.notes.concat().contains("gain is too small"));
    assert!(lines(&planned("cxl", json!({ "size": "9GB" })), "interleave")[1].contains("--interleave=0-1 "));
}

#[test]
fn the_other_firmware_mode_is_as_fast_as_a_host_that_has_it() {
    for (now, other, name) in [("epyc-nps1", "epyc-nps4", "NPS4"), ("epyc-nps4", "epyc-nps1", "NPS1")] {
        let [plan, real] = [now, other].map(|id| planned(id, json!({ "size": "40GB" })));
        assert_eq!(option(&plan, "firmware").name, format!("{name}: split by node"));
        assert_near(speed(&plan, "firmware"), speed(&real, "split"), 0.02, now);
    }
    // Two copies of 200 GB fit, and eight do not.
    assert_eq!(planned("epyc-nps4", json!({ "size": "200GB" })).options[0].name, "NPS1: a copy on each node");
    let slight = planned("epyc-nps1", json!({ "workload": "openmp", "size": "64G" }));
    assert_eq!([slight.options[0].id, slight.options[1].id], ["split", "firmware"]);
    assert_eq!(speed(&slight, "split"), speed(&slight, "firmware"));
}

#[test]
fn a_model_runs_beside_its_gpu() {
    let mut machine = narrow([100.0; 2]);
    machine["devices"] = json!([{ "name": "GPU0", "kind": "gpu", "node": 1 }]);
    let partly = planned(machine.clone(), json!({ "size": "60GB", "gpu": "10GB", "active": "8/256" }));
    let line = &lines(&partly, "one-socket")[1];
    assert!(line.contains("--cpunodebind=1") && line.contains("--n-cpu-moe"), "{line}");
    assert!(lines(&partly, "split-experts")[0].contains("--kt-cpuinfer 32 --kt-threadpool-count 2"));
    let wholly = planned(machine, json!({ "size": "10GB", "gpu": "24GB" }));
    assert_eq!((wholly.options[0].name.as_str(), wholly.options[0].speed), ("On the GPUs' nodes", None));
    assert_eq!(
        lines(&wholly, "one-socket"),
        ["numactl --cpunodebind=1 --preferred=1 -- llama-server --model model.gguf --numa numactl"]
    );
}

#[test]
fn servers_each_load_their_own_copy_and_names_stay_text() {
    let plan = planned("epyc-nps1", json!({ "size": "40GB", "users": "5", "model": "a b';$(x).gguf" }));
    let commands = lines(&plan, "per-node");
    assert_eq!(commands[0], r"dd 'if=a b'\'';$(x).gguf' iflag=nocache count=0");
    assert_eq!(
        commands[2],
        r"numactl --cpunodebind=1 --preferred=1 -- llama-server --model 'a b'\'';$(x).gguf' --threads 32 --numa numactl --load-mode none --parallel 3 --port 8081 &"
    );
}

#[test]
fn every_try_line_names_policies_that_try_takes() {
    for (id, _) in builtin::MACHINES {
        let topology = Machine::new(spec(&json!(id))).unwrap().topology();
        for workload in WORKLOADS {
            let plan = planned(*id, json!({ "workload": workload, "size": "2GB", "users": "2" }));
            for own in plan.options.iter().filter(|own| own.id != "firmware" && own.fit != Fit::TooLarge) {
                let words = Vec::from_iter(own.launch.try_line.as_ref().unwrap().split(' '));
                let policies = Vec::from_iter(words.windows(2).filter(|pair| pair[0] == "--policy"));
                assert!(!policies.is_empty());
                for pair in policies {
                    numalab_tuning::Placement::parse(pair[1], &topology).unwrap();
                }
            }
        }
    }
}

#[test]
fn sizes_that_no_file_gave_rule_nothing_out() {
    let lscpu = "Architecture: x86_64\nCPU(s): 64\nModel name: AMD EPYC 7302 16-Core Processor\nNUMA node(s): 2\n\
                 NUMA node0 CPU(s): 0-15,32-47\nNUMA node1 CPU(s): 16-31,48-63\n";
    let reply = pasted(lscpu, json!({ "size": "400GB" }));
    let options = reply["plan"]["options"].as_array().unwrap();
    assert!(options.iter().all(|own| own["fits"].is_null() && own["speed"].is_f64()), "{reply}");
    assert_eq!(options[0]["threads"], 32, "one thread for each core, and not for each CPU");
}

#[test]
fn an_assumed_bandwidth_is_in_the_first_sentence() {
    let listing = "available: 1 nodes (0)\nnode 0 cpus: 0 1\nnode 0 size: 64000 MB\nnode 0 free: 60000 MB\n";
    let plan = &pasted(listing, json!({ "size": "4GB" }))["plan"];
    assert!(plan["title"].as_str().unwrap().contains("assumed"));
    assert!(plan["text"].as_str().unwrap().contains("placement cannot matter"));
    assert_eq!(plan["options"].as_array().unwrap().len(), 1);
}

#[test]
fn units_are_read_as_people_write_them() {
    let described = |size: &str| planned("two-socket", json!({ "size": size })).workload;
    for size in ["40GB", "40 gb", "40", "40,000,000,000", "0.04TB", "37.25GiB", "37.25G", "38147 Mi"] {
        assert_eq!(described(size), "40 GB of weights, 1 user", "{size}");
    }
    let refusals = [
        ("size", "70B", "count of parameters"),
        ("size", "4,5GB", "not a size"),
        ("size", "-4GB", "between"),
        ("size", "1e400", "not a size"),
        ("size", "4 éB", "not a size"),
        ("size", "", "needed"),
        ("active", "37", "not a share"),
        ("active", "0/0", "not a share"),
        ("active", "0", "at least"),
        ("users", "1.5", "whole number"),
        ("threads", "0", "whole number"),
        ("model", "a\nb", "control character"),
    ];
    for (key, text, words) in refusals {
        let mut fields = json!({ "size": "40GB" });
        fields[key] = text.into();
        let problem = &pasted("two-socket", fields)["problem"];
        assert!(
            problem["key"] == key && problem["message"].as_str().unwrap().contains(words),
            "{text}: {problem}"
        );
    }
    assert_eq!(pasted("good morning", json!({ "size": "4GB" }))["problem"]["key"], "host");
}

#[test]
fn one_list_of_cpus_is_not_taken_for_pairs_without_a_name() {
    let cores = |cpu: Value| {
        let machine = json!({ "cpu": cpu, "nodes": [{ "id": 0, "cpus": "0-63", "memory_gib": 256 }] });
        planned(machine, json!({ "workload": "openmp", "size": "8G" })).host
    };
    assert!(cores(Value::Null).contains("64 cores"));
    assert!(cores("AMD EPYC 7543".into()).contains("32 cores"));
}

#[test]
fn the_memory_of_a_gpu_is_not_taken_for_cxl() {
    let offers_cxl = |distance: u32| {
        let nodes = json!([{ "id": 0, "cpus": "0-63", "memory_gib": 256 }, { "id": 1, "cpus": "", "memory_gib": 96 }]);
        let plan = planned(
            json!({ "nodes": nodes, "distances": [[10, distance], [distance, 10]] }),
            json!({ "workload": "openmp", "size": "8G" }),
        );
        plan.option("with-cxl").is_ok() || plan.notes.iter().any(|note| note.contains("CXL"))
    };
    assert_eq!([14, 50, 80, 13].map(offers_cxl), [true, true, false, false]);
}
