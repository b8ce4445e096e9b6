//! The `numactl` policies on cases small enough to work out by hand.

use crate::support::{assert_near, metric, mib_per_node, run};

/// Four nodes of 64 MiB, at the distances of the test guest. The main thread, on node 0, fills the data.
fn scenario(policy: &str, size_mib: u32) -> String {
    format!(
        r#"
version = 1
lab = "placement"
variants = [{{ name = "only", policy = "{policy}" }}]

[machine]
nodes = [
  {{ id = 0, cpus = "0", memory_gib = 0.0625 }},
  {{ id = 1, cpus = "1", memory_gib = 0.0625 }},
  {{ id = 2, cpus = "2", memory_gib = 0.0625 }},
  {{ id = 3, cpus = "3", memory_gib = 0.0625 }},
]
distances = [[10, 16, 22, 32], [16, 10, 32, 22], [22, 32, 10, 16], [32, 22, 16, 10]]
memory.bandwidth_gbps = 120

[workload]
pages_per_region = {pages}
regions = [{{ name = "data", size_mib = {size_mib}, first_touch = "main" }}]
phases = [{{ name = "work", instructions_billion = 1, uses = [{{ region = "data", pattern = "sliced" }}] }}]
"#,
        pages = (4 * size_mib).max(16)
    )
}

fn placed(policy: &str, size_mib: u32, settings: &[&str]) -> Vec<u64> {
    mib_per_node(&run(&scenario(policy, size_mib), "only", settings))
}

#[test]
fn first_touch_spills_by_distance() {
    assert_eq!(placed("first-touch", 160, &[]), [64, 64, 32, 0]);
    assert_eq!(placed("first-touch", 160, &["workload.regions.data.first_touch=users"]), [40, 40, 40, 40]);
    assert_eq!(placed("first-touch", 32, &["machine.nodes.0.used_gib=0.046875"]), [16, 16, 0, 0]);
}

#[test]
fn interleave_deals_by_page_number_and_spills_like_any_other() {
    assert_eq!(placed("interleave", 160, &[]), [40, 40, 40, 40]);
    assert_eq!(placed("interleave:2,3", 160, &[]), [16, 16, 64, 64]);
    assert_eq!(placed("interleave", 6, &["page_size=2M"]), [2, 2, 2, 0]);
}

#[test]
fn weights_are_given_or_follow_bandwidth() {
    assert_eq!(
        placed("weighted-interleave", 80, &["variants.0.parameters.weights=\"4,3,2,1\""]),
        [32, 24, 16, 8]
    );
    assert_eq!(placed("weighted-interleave", 80, &["machine.nodes.3.bandwidth_gbps=600"]), [10, 10, 10, 50]);
}

#[test]
fn preferred_spills_from_the_preferred_node_not_from_the_toucher() {
    assert_eq!(placed("preferred:2", 96, &[]), [0, 0, 64, 32]);
    assert_eq!(placed("preferred:2-3", 160, &[]), [32, 0, 64, 64]);
}

#[test]
fn bind_takes_the_nearest_allowed_node_and_never_leaves_the_set() {
    assert_eq!(placed("bind:1,3", 96, &[]), [0, 64, 0, 32]);
    let overfull = run(&scenario("bind:1", 96), "only", &[]);
    assert_eq!(overfull.failure.unwrap().message, "Does not fit: there is no room for “data” on node 1.");
}

#[test]
fn run_time_follows_from_cpi_and_latency() {
    let alone = run(&scenario("bind:3", 1), "only", &["workload.threads=1", "workload.outstanding_misses=1"]);
    // Distance 32 is two hops' worth: 90 + 2 × 55 ns, ten times in a thousand instructions at 2.5 GHz.
    assert_near(metric(&alone, "latency_ns"), 200.0, 1e-9, "latency");
    assert_near(metric(&alone, "runtime_s"), 1.0 / 2.5 + 0.01 * 200.0, 1e-6, "run time");
    assert_eq!((metric(&alone, "local_pct"), metric(&alone, "migrations")), (0.0, 0.0));
}

#[test]
fn threads_beyond_a_nodes_cpus_share_them() {
    let time = |threads: &str| {
        metric(&run(&scenario("first-touch", 1), "only", &["workload.nodes=\"0\"", threads]), "runtime_s")
    };
    assert_near(time("workload.threads=3"), 3.0 * time("workload.threads=1"), 0.001, "three on one CPU");
}

#[test]
fn huge_pages_spare_page_walks_on_random_access() {
    let settings =
        |size| ["workload.phases.0.uses.0.order=random", "workload.regions.0.first_touch=users", size];
    let time = |size| metric(&run(&scenario("first-touch", 128), "only", &settings(size)), "runtime_s");
    // A slice of 8,192 pages against 2,048 entries: three misses in four walk for 25 ns.
    assert_near(time("page_size=4K") - time("page_size=2M"), 0.01 * 0.75 * 25.0, 0.01, "page walks");
}

#[test]
fn a_policy_swapped_in_moves_old_pages_at_its_rate() {
    let swap = |rate: u32| {
        format!(
            "variants.0.events=[{{ at_s = 0.1, policy = \"interleave\", parameters = {{ move_rate_mbps = {rate} }} }}]"
        )
    };
    assert_eq!(placed("first-touch", 32, &[&swap(1000)]), [8, 8, 8, 8]);
    assert_eq!(placed("first-touch", 32, &[&swap(0)]), [32, 0, 0, 0]);
    let slow = run(&scenario("first-touch", 32), "only", &[&swap(10)]);
    assert_near(
        metric(&slow, "migrations") * 4096.0,
        10e6 * (metric(&slow, "runtime_s") - 0.1),
        0.1,
        "bytes moved",
    );
}
