//! What `calibrate` plans on hosts that are not at hand.

use crate::tree::{GIB, Tree};
use numalab_host::calibration::{Asker, Home, Plan};
use std::collections::BTreeSet;
use std::time::Duration;

fn host(name: &str, cpus: &str, memories: &str) -> Tree {
    let tree = Tree::new(name);
    tree.put("proc/self/status", &format!("Cpus_allowed_list:\t{cpus}\nMems_allowed_list:\t{memories}\n"));
    tree
}

fn plan(tree: &Tree) -> Plan {
    Plan::new(&tree.0, Duration::from_secs(45), None).unwrap()
}

fn sizes(tree: &Tree) -> Vec<u64> {
    plan(tree).homes.iter().map(|home| home.bytes).collect()
}

#[test]
fn takes_one_thread_of_each_core_and_outgrows_all_caches_of_a_node() {
    let tree = host("smt", "0-3", "0,8");
    for (cpu, siblings) in [(0, "0-1"), (1, "0-1"), (2, "2"), (3, "3")] {
        let put = |file, text| tree.put(&format!("sys/devices/system/cpu/cpu{cpu}/{file}"), text);
        put("topology/thread_siblings_list", siblings);
        put("cache/index3/shared_cpu_list", siblings);
        put("cache/index3/size", "98304K\n");
    }
    let plan = plan(&tree);
    assert_eq!(plan.askers, [Asker { id: 0, cores: vec![0] }, Asker { id: 8, cores: vec![2, 3] }]);
    // Node 8 has two caches of 96 MiB.
    assert_eq!(sizes(&tree), [6 * GIB; 2]);
    assert!(plan.pairs.len() == 4 && plan.loads_whole_host && plan.warnings.is_empty());
}

#[test]
fn keeps_within_its_cpuset() {
    let plan = plan(&host("cpuset", "1", "8"));
    assert_eq!(plan.askers, [Asker { id: 0, cores: vec![1] }]);
    assert_eq!(plan.homes, [Home { id: 8, bytes: GIB }]);
    assert!(!plan.loads_whole_host);
    assert_eq!(plan.warnings.len(), 3, "{:?}", plan.warnings);
}

#[test]
fn a_node_without_memory_only_asks_and_one_without_cpus_only_answers() {
    let tree = host("odd", "0-3", "8");
    tree.put("sys/devices/system/node/node0/cpulist", "0-3");
    tree.put("sys/devices/system/node/node0/meminfo", "Node 0 MemTotal: 0 kB\nNode 0 MemFree: 0 kB\n");
    tree.put("sys/devices/system/node/node8/cpulist", "\n");
    let plan = plan(&tree);
    assert_eq!((plan.askers[0].id, plan.homes[0].id, plan.pairs.len()), (0, 8, 1));
    assert!(plan.warnings.is_empty() && !plan.loads_whole_host);
}

#[test]
fn takes_at_most_half_of_what_is_free_and_skips_a_full_node() {
    let tree = host("full", "0-3", "0,8");
    tree.free(0, GIB);
    tree.free(8, GIB / 16);
    assert_eq!(plan(&tree).homes, [Home { id: 0, bytes: GIB / 2 }]);
    assert!(
        plan(&tree).warnings[0].starts_with("Node 8 is not measured. Its free memory leaves only 32 MiB")
    );
    tree.free(0, 0);
    assert!(Plan::new(&tree.0, Duration::from_secs(45), None).is_err());
}

#[test]
fn keeps_within_the_tightest_cgroup_above_it() {
    let tree = host("cgroup", "0-3", "0,8");
    tree.put("proc/self/cgroup", "0::/jobs/one\n");
    let put = |file: &str, bytes: u64| tree.put(&format!("sys/fs/cgroup/jobs/{file}"), &bytes.to_string());
    tree.put("sys/fs/cgroup/jobs/one/memory.max", "max\n");
    put("one/memory.current", 0);
    put("memory.max", 4 * GIB);
    put("memory.current", 3 * GIB);
    assert_eq!(sizes(&tree), [GIB / 4; 2]);
    tree.put("sys/fs/cgroup/jobs/memory.stat", &format!("anon 5\ninactive_file {GIB}\n"));
    assert_eq!(sizes(&tree), [GIB / 2; 2]);
}

#[test]
fn many_nodes_get_a_pair_at_each_distance() {
    let tree = host("many", "0-63", "0-63");
    tree.put("sys/devices/system/cpu/online", "0-63\n");
    let distance = |a: u32, b: u32| if a == b { "10" } else { ["32", "12"][usize::from(a / 4 == b / 4)] };
    for id in 0..64 {
        let row = Vec::from_iter((0..64).map(|other| distance(id, other)));
        tree.put(&format!("sys/devices/system/node/node{id}/cpulist"), &id.to_string());
        tree.put(&format!("sys/devices/system/node/node{id}/distance"), &row.join(" "));
        tree.free(id, 32 * GIB);
    }
    let pairs = plan(&tree).pairs;
    let kinds = BTreeSet::from_iter(pairs.iter().map(|&(from, to)| (to, distance(from as u32, to as u32))));
    assert_eq!((pairs.len(), kinds.len()), (3 * 64, 3 * 64));
    assert_eq!(Plan::new(&tree.0, Duration::from_secs(600), None).unwrap().pairs.len(), 64 * 64);
}

#[test]
fn another_system_is_refused() {
    let refusal = Plan::new(&Tree::new("elsewhere").0, Duration::from_secs(45), None).err().unwrap();
    assert!(refusal.message.contains("needs Linux"));
}
