//! A plan's options in the placement lab, and the keys of a workload that they need.

use crate::plan::{WORKLOADS, form, planned, spec};
use crate::support::{ask, assert_near, built_in, metric, mib_per_node, run, start, try_experiment, until};
use numalab_advisor::plan;
use numalab_session::Session;
use serde_json::{Value, json};

fn scenario(machine: &str, fields: &Value, ids: [&str; 2]) -> String {
    plan::scenario(spec(&json!(machine)), &form(fields.clone()), &ids.map(String::from)).unwrap()
}

fn compared(text: &str) -> Value {
    ask(&mut Session::default(), json!({ "kind": "compare", "text": text }))["comparison"].take()
}

/// The lab places single pages and runs single threads, where the plan solves once for whole nodes.
#[test]
fn the_lab_gives_every_option_the_lead_that_the_plan_does() {
    for (machine, size) in [("epyc-nps1", "40GB"), ("xeon-snc", "150GB"), ("cxl", "20GB")] {
        for workload in WORKLOADS {
            let fields = json!({ "workload": workload, "size": size, "users": "4" });
            let options = planned(machine, fields.clone()).options;
            let [best, others @ ..] = &options[..] else { unreachable!() };
            for other in others.iter().filter(|other| other.speed.is_some()) {
                let text = scenario(machine, &fields, [best.id, other.id]);
                let time = |id| metric(&run(&text, id, &["epoch_ms=1000"]), "runtime_s");
                let lead = best.speed.unwrap() / other.speed.unwrap();
                assert_near(
                    time(other.id) / time(best.id),
                    lead,
                    0.06,
                    &format!("{machine} {workload} {}", other.id),
                );
            }
        }
    }
}

#[test]
fn the_lab_takes_as_long_as_the_plan_s_tokens_a_second_say() {
    let fields = json!({ "size": "300GB", "active": "8/256", "gpu": "14GB" });
    let text = scenario("epyc-nps1", &fields, ["one-socket", "replicate"]);
    let tokens: f64 =
        text.split("first to write ").nth(1).unwrap().split(' ').next().unwrap().parse().unwrap();
    let plan = planned("epyc-nps1", fields);
    for id in ["one-socket", "replicate"] {
        assert_near(
            tokens / metric(&run(&text, id, &[]), "runtime_s"),
            plan.option(id).unwrap().speed.unwrap(),
            0.02,
            id,
        );
    }
    assert!(compared(&text)["headline"].as_str().unwrap().starts_with("“A copy on each node” is"));
}

#[test]
fn fewer_threads_take_longer_over_a_built_in_s_work() {
    let all = run(built_in("swaptions"), "first-touch", &[]);
    let few = run(built_in("swaptions"), "first-touch", &["workload.threads=4"]);
    assert_near(few.total.instructions, all.total.instructions, 1e-9, "the same work");
    assert_near(metric(&few, "runtime_s"), 4.0 * metric(&all, "runtime_s"), 0.02, "a quarter of the threads");
}

const EIGHT_AGAINST_ALL: &str = r#"
version = 1
lab = "placement"
machine = "two-socket"
variants = [
  { name = "all", label = "All", policy = "first-touch" },
  { name = "eight", label = "Eight", policy = "first-touch", set = { "workload.threads" = 8 } },
]
[workload]
mpki = 200
outstanding_misses = 16
regions = [{ name = "data", size_mib = 1024 }]
phases = [{ name = "run", instructions_billion = 0.1, uses = [{ region = "data", pattern = "sliced" }] }]
"#;

#[test]
fn a_run_with_less_to_do_does_not_win_by_ending_sooner() {
    let unequal = compared(EIGHT_AGAINST_ALL);
    assert!(
        unequal["rows"][1]["metrics"]["runtime_s"].as_f64()
            < unequal["rows"][0]["metrics"]["runtime_s"].as_f64()
    );
    assert!(unequal["headline"].as_str().unwrap().starts_with("All works"), "{unequal}");
    assert!(unequal["rows"][1]["speedup"].is_null());
    let fixed = compared(&EIGHT_AGAINST_ALL.replace("[workload]", "[workload]\ninstructions_for = \"cpu\""));
    assert!(fixed["headline"].as_str().unwrap().starts_with("All is"), "{fixed}");
    assert_eq!(fixed["reason"], "72 threads share its work, against 8.");
}

#[test]
fn a_pause_adds_its_time_even_when_memory_is_full() {
    let time = |pause: &str| {
        metric(&run(EIGHT_AGAINST_ALL, "all", &["workload.barriers_per_billion=1000", pause]), "runtime_s")
    };
    // A thread meets 100 barriers.
    assert_near(
        time("workload.barrier_pause_us=2000") - time("workload.barrier_pause_us=0"),
        0.2,
        0.01,
        "100 pauses",
    );
}

#[test]
fn a_region_that_the_program_places_ignores_the_policy() {
    let placed = |nodes: &str| format!("workload.regions.data.on_nodes=\"{nodes}\"");
    let bytes = |nodes| mib_per_node(&until(start(EIGHT_AGAINST_ALL, "eight", &[&placed(nodes)]), 0.01));
    assert_eq!([bytes("1"), bytes("0-1")], [[0, 1024], [512, 512]]);
    for nodes in ["", "7"] {
        let problem = try_experiment(EIGHT_AGAINST_ALL, &[&placed(nodes)]).err().unwrap();
        assert_eq!(problem.key.as_deref(), Some("workload.regions.0.on_nodes"));
    }
}
