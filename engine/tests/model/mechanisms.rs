//! Each mechanism alone, against the figure that follows from its definition.

use crate::support::{assert_near, metric, mib_per_node, run, try_experiment};

/// Sixteen threads that would swamp any station. Each makes 25 million misses.
const FLOOD: &str = r#"
version = 1
lab = "placement"
variants = [{ name = "first-touch" }, { name = "bind:0" }, { name = "bind:1" }, { name = "bind:2" }, { name = "interleave:0-1" }, { name = "autonuma" }]
[machine]
nodes = [
  { id = 0, cpus = "0-15", memory_gib = 64 },
  { id = 1, cpus = "16-31", memory_gib = 64 },
  { id = 2, memory_gib = 64, bandwidth_gbps = 20 },
]
memory = { latency_ns = 100, bandwidth_gbps = 100, queue_ns = 0, write_cost = 1.5, slow_write_cost = 0.5, directory = false }
interconnect = { latency_ns = 100, bandwidth_gbps = 60, request_bytes = 0, store_hold = 1, snoop_bytes = 0 }
[workload]
threads = 16
nodes = "0"
mpki = 250
base_cpi = 0.05
outstanding_misses = 256
regions = [{ name = "data", size_mib = 1024 }]
phases = [{ name = "run", instructions_billion = 0.1, uses = [{ region = "data", pattern = "sliced" }] }]
"#;
const STORES: &str = "workload.phases.run.uses.0.read_pct=0";
const BOTH_SOCKETS: [&str; 2] = ["workload.threads=32", "workload.nodes=\"0-1\""];

fn seconds(policy: &str, settings: &[&str]) -> f64 {
    metric(&run(FLOOD, policy, settings), "runtime_s")
}

/// Of the lines that sixteen of the threads fetch.
fn gbps(policy: &str, settings: &[&str]) -> f64 {
    16.0 * 0.025 * 64.0 / seconds(policy, settings)
}

#[test]
fn a_store_is_a_read_and_a_write_back() {
    let cases: [(&str, &[&str], f64); 7] = [
        ("bind:0", &[], 100.0),
        ("bind:0", &[STORES], 100.0 / 2.5),
        ("bind:1", &[], 60.0),
        ("bind:1", &[STORES, "machine.memory.bandwidth_gbps=1000"], 60.0),
        ("bind:1", &[STORES, "machine.memory.directory=true"], 100.0 / 4.0),
        ("bind:1", &[STORES, "machine.interconnect.store_hold=3"], 60.0 / 3.0),
        ("bind:2", &[STORES], 20.0 / 1.5),
    ];
    for (policy, settings, expected) in cases {
        assert_near(gbps(policy, settings), expected, 0.02, &format!("{policy} with {settings:?}"));
    }
}

#[test]
fn the_wait_that_a_controller_shows_explains_the_latency_of_stores() {
    let run = run(FLOOD, "bind:0", &[STORES]);
    let controller = &run.total.traffic.stations[0];
    assert_near(
        100.0 + controller.wait_ns / controller.requests,
        metric(&run, "latency_ns"),
        0.02,
        "latency",
    );
}

#[test]
fn awaited_snoops_limit_the_local_reads_of_all_sockets_together() {
    let limit = "machine.interconnect.snoop_limit_gbps=150";
    assert_near(gbps("first-touch", &[&BOTH_SOCKETS[..], &[limit]].concat()), 75.0, 0.02, "both sockets");
    assert_near(gbps("bind:0", &[limit]), 100.0, 0.02, "one socket");
    assert_near(gbps("bind:1", &["machine.interconnect.snoop_limit_gbps=10"]), 60.0, 0.02, "remote");
}

#[test]
fn snoops_take_room_from_remote_requests_but_never_hold_up_local_ones() {
    let snooping = ["machine.interconnect.snoop_bytes=64", "machine.interconnect.bandwidth_gbps=20"];
    let settings = [&BOTH_SOCKETS[..], &snooping].concat();
    assert_near(gbps("first-touch", &settings), 100.0, 0.02, "local");
    assert_near(gbps("interleave:0-1", &settings), 2.0 * 0.8 * 20.0, 0.02, "interleaved");
}

#[test]
fn a_core_and_a_cluster_keep_only_so_many_misses_in_flight() {
    let core = ["machine.cores.misses=2"];
    let cluster = ["machine.cores.cluster_cpus=8", "machine.cores.cluster_misses=16"];
    for settings in [&core[..], &cluster] {
        assert_near(gbps("bind:0", settings), 32.0 * 64.0 / 100.0, 0.02, "local");
        assert_near(gbps("bind:1", settings), 32.0 * 64.0 / 200.0, 0.02, "remote");
    }
}

/// An instruction takes 1 ns, and memory costs nothing.
const COMPUTING: [&str; 2] = ["workload.mpki=0.001", "workload.base_cpi=2.5"];

#[test]
fn a_barrier_costs_two_trips_through_a_tree_of_the_threads() {
    let settings = [&COMPUTING[..], &["workload.barriers_per_billion=1000000"]].concat();
    assert_near(
        seconds("first-touch", &settings),
        0.1 * (1.0 + 2.0 * 4.0 * 55.0 / 1000.0),
        0.01,
        "one socket",
    );
}

#[test]
fn barriers_hold_fast_threads_to_the_pace_of_the_slowest() {
    let cpu_pct = |barriers: &str| {
        let settings = [&BOTH_SOCKETS[..], &["workload.outstanding_misses=1", barriers]].concat();
        let run = run(FLOOD, "bind:0", &settings);
        (metric(&run, "runtime_s"), metric(&run, "ipc"))
    };
    let [(free_s, free_ipc), (held_s, held_ipc)] =
        ["workload.barriers_per_billion=0", "workload.barriers_per_billion=1"].map(cpu_pct);
    // The local half needs half of the time, and then spins where it would have left its CPUs.
    assert_near(held_s, free_s, 0.02, "run time");
    assert_near(held_ipc, 0.75 * free_ipc, 0.02, "instructions for each cycle");
}

#[test]
fn one_hot_line_makes_two_sockets_slower_than_one() {
    let hot = [&COMPUTING[..], &["workload.shared_writes_pki=100", "workload.shared_lines=1"]].concat();
    let writes = |threads: f64| threads * 0.1e9 * 0.1;
    assert_near(seconds("first-touch", &hot), writes(16.0) * 55e-9, 0.02, "one socket");
    let transfer_s = (55.0 + 100.0 * 16.0 / 31.0) * 1e-9;
    assert_near(
        seconds("first-touch", &[&hot[..], &BOTH_SOCKETS].concat()),
        writes(32.0) * transfer_s,
        0.02,
        "two",
    );
}

#[test]
fn a_cached_file_stays_where_it_was_read_whatever_the_policy() {
    let cached = ["workload.regions.data.cached_on=1", "workload.regions.data.backing=\"read-only-file\""];
    for policy in ["bind:0", "interleave:0-1", "autonuma"] {
        assert_eq!(
            mib_per_node(&run(FLOOD, policy, &[cached[0], cached[1], LONG])),
            [0, 1024, 0],
            "{policy}"
        );
    }
    let refusal = try_experiment(FLOOD, &cached[..1]).err().unwrap();
    assert!(refusal.to_string().contains("only a file can be cached"), "{refusal}");
}

const LONG: &str = "workload.phases.run.instructions_billion=2";
const MISPLACED: [&str; 4] =
    [BOTH_SOCKETS[0], BOTH_SOCKETS[1], "workload.regions.data.first_touch=\"main\"", LONG];

#[test]
fn each_move_interrupts_every_other_thread() {
    let kernel_s = |shootdown: &str| {
        let run = run(FLOOD, "autonuma", &[&MISPLACED[..], &[shootdown]].concat());
        (run.total.time.kernel, metric(&run, "migrations"))
    };
    let [(without_s, _), (with_s, moves)] =
        ["machine.kernel.shootdown_us=0", "machine.kernel.shootdown_us=2"].map(kernel_s);
    assert!(moves > 100_000.0);
    assert_near(with_s - without_s, moves * 31.0 * 2e-6, 0.1, "time in the kernel");
}

#[test]
fn balancing_skips_pinned_pages_and_a_lone_threads_local_ones() {
    let pinned = [&MISPLACED[..], &["workload.regions.data.unbalanced=true"]].concat();
    let alone = ["workload.outstanding_misses=4", "workload.phases.run.instructions_billion=1"];
    let faults = |settings: &[&str]| metric(&run(FLOOD, "autonuma", settings), "hint_faults");
    assert_eq!([faults(&pinned), faults(&[alone[0], alone[1], "workload.threads=1"])], [0.0; 2]);
    assert!(faults(&[alone[0], alone[1], "workload.threads=2"]) > 0.0);
}
