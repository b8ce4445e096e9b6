use crate::support::{machine, machine_from};
use numalab_model::machine::Machine;
use serde_json::{Value, json};

fn from_distances(cpus: &[&str], distances: Value) -> Machine {
    let nodes = cpus.iter().enumerate().map(|(id, cpus)| json!({ "id": id, "cpus": cpus, "memory_gib": 1 }));
    machine_from(json!({ "nodes": nodes.collect::<Vec<_>>(), "distances": distances }))
}

fn pairs(machine: &Machine) -> Vec<(usize, usize)> {
    machine.links.iter().step_by(2).map(|link| (link.from, link.to)).collect()
}

#[test]
fn opposite_corners_without_a_diagonal_are_two_hops_apart() {
    let opteron = machine("opteron");
    assert_eq!([(0, 3), (1, 2), (2, 2)].map(|(from, to)| opteron.route(from, to).count()), [1, 2, 0]);
    assert_eq!(opteron.idle_ns(1, 2) - opteron.idle_ns(1, 1), 2.0 * opteron.spec.interconnect.latency_ns);
}

#[test]
fn sub_numa_clusters_share_one_link_between_sockets() {
    let machine = from_distances(
        &["0", "1", "2", "3"],
        json!([[10, 11, 21, 21], [11, 10, 21, 21], [21, 21, 10, 11], [21, 21, 11, 10]]),
    );
    assert!(machine.links_inferred);
    assert_eq!(machine.nodes.iter().map(|node| node.socket).collect::<Vec<_>>(), [0, 0, 1, 1]);
    assert_eq!(pairs(&machine), [(0, 1), (0, 2), (2, 3)]);
}

#[test]
fn a_ring_is_inferred_and_memory_hangs_off_its_nearest_socket() {
    let ring = from_distances(
        &["0", "1", "2", "3"],
        json!([[10, 21, 31, 21], [21, 10, 21, 31], [31, 21, 10, 21], [21, 31, 21, 10]]),
    );
    assert_eq!(pairs(&ring), [(0, 1), (0, 3), (1, 2), (2, 3)]);
    let tiers = from_distances(
        &["0", "1", "", ""],
        json!([[10, 21, 17, 28], [21, 10, 28, 17], [17, 28, 10, 28], [28, 17, 28, 10]]),
    );
    assert_eq!(pairs(&tiers), [(0, 1), (0, 2), (1, 3)]);
}

#[test]
fn spilling_follows_the_kernels_fallback_order() {
    let guest = from_distances(
        &["0", "1", "2", "3"],
        json!([[10, 16, 22, 32], [16, 10, 32, 22], [22, 32, 10, 16], [32, 22, 16, 10]]),
    );
    assert_eq!(guest.spill_order(2), [2, 3, 0, 1]);
    // At equal distances, the nodes numbered below come last.
    let flat = from_distances(&["0", "1", "2"], json!([[10, 20, 20], [20, 10, 20], [20, 20, 10]]));
    assert_eq!(flat.spill_order(1), [1, 2, 0]);
}

#[test]
fn ids_are_labels_in_any_order() {
    let machine = machine_from(json!({
        "nodes": [{ "id": 252, "memory_gib": 1 }, { "id": 8, "cpus": "0", "memory_gib": 0 }],
        "distances": [[10, 80], [70, 10]],
    }));
    assert_eq!(machine.ids(0..2), [8, 252]);
    assert_eq!(machine.distances, [[10, 70], [80, 10]]);
    assert_eq!(machine.spill_order(0), [1]);
}
