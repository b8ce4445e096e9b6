//! The SM mappers over random arrivals, against exhaustive searches.

use crate::support::{cloud, finish, machine, start};
use itertools::Itertools;
use numalab_base::Random;
use numalab_lab::Simulation;
use numalab_vm::layout::{Layout, Seat};
use numalab_vm::run::Run;
use numalab_vm::steady::steady;
use serde_json::{Value, json};

const APPLICATIONS: [&str; 8] =
    ["neo4j", "sockshop", "derby", "mpegaudio", "sunflow", "fft", "sor", "stream"];
const MAPPERS: [&str; 3] = ["sm-ipc", "sm-mpi", "sm-follow"];
/// No VM comes or goes from here on.
const CALM_S: usize = 40;
/// Fifteen decision intervals without a move.
const QUIET_S: usize = 30;

/// One VM a second, of any shape, until more have come than fit. Some leave again.
fn random_cloud(seed: u64) -> Value {
    let mut random = Random::new(seed, "cloud");
    let (machine, cores) = match seed % 8 {
        0 => (json!("numaconnect"), 288),
        _ => {
            let (servers, nodes) = (1 + random.below(4), 1 + random.below(4));
            (machine(servers, nodes), 8 * servers * nodes)
        }
    };
    let vms = (0..(cores / 5).clamp(4, 30)).map(|index| {
        let vcpus = [1, 2, 4, 4, 4, 6, 8, 8, 16, cores / 4][random.below(10)];
        let mut vm = json!({
            "name": format!("vm{index}"), "application": APPLICATIONS[random.below(8)], "arrives_s": index,
            "vcpus": vcpus, "memory_gib": vcpus * [1, 4, 4, 4, 9][random.below(5)],
        });
        if random.chance(0.3) {
            vm["leaves_s"] = json!(index + 1 + random.below(CALM_S - index - 1));
        }
        if random.chance(0.1) {
            vm["affinity"] = json!(["node", "socket", "server"][random.below(3)]);
        }
        vm
    });
    let mut scenario = cloud(machine, MAPPERS[seed as usize % 3], vms.collect());
    scenario["workload"]["jitter_pct"] = json!(10);
    scenario["variants"][0]["parameters"] = json!({ "interval_s": 2, "threshold_pct": 1 + random.below(15) });
    if seed % 3 == 2 {
        scenario["variants"][0]["parameters"]["copy_gbps"] = json!(100);
    }
    scenario["classes"] = json!({ "devil_devil": random.chance(0.5), "sheep_devil": random.chance(0.8) });
    (scenario["seed"], scenario["duration_s"]) = (json!(seed), json!(2000));
    scenario
}

/// The fewest servers on which the VM would fit beside the others, using only the nodes that `usable` allows.
fn fewest_servers(run: &Run, others: &Layout, vm: usize, usable: impl Fn(usize) -> bool) -> Option<usize> {
    let (host, request) = (&run.plan.host, &run.plan.work.requests[vm]);
    let holds = |servers: &Vec<&Vec<usize>>| {
        let nodes = || servers.iter().copied().flatten().copied();
        nodes().filter(|&node| usable(node)).map(|node| others.free_cores(host, node).count()).sum::<usize>()
            >= request.vcpus
            && nodes().map(|node| others.room_mib()[node]).sum::<u64>() >= request.memory_mib
    };
    host.servers.iter().powerset().find(holds).map(|servers| servers.len())
}

fn check_room(run: &Run, seed: u64) {
    let host = &run.plan.host;
    assert!(
        run.layout.seated().flat_map(|(_, seat)| &seat.cores).all_unique(),
        "{seed}: a core is overbooked"
    );
    for node in host.nodes() {
        let granted: u64 = run.layout.seated().map(|(_, seat)| seat.memory_mib[node]).sum();
        let most = (granted as f64).max(run.residence.used_mib(node));
        assert!(most <= host.capacity_mib[node] as f64 + 1e-3, "{seed}: node {node} holds {most} MiB");
    }
    for (vm, seat) in run.layout.seated() {
        let request = &run.plan.work.requests[vm];
        assert_eq!(
            (seat.cores.len(), seat.memory_mib.iter().sum()),
            (request.vcpus, request.memory_mib),
            "{seed}"
        );
        assert!(
            (run.residence.mib[vm].iter().sum::<f64>() - request.memory_mib as f64).abs() < 1e-3,
            "{seed}"
        );
    }
}

/// Says whether the newcomer was refused, and whether it has a hostile neighbour.
fn check_arrival(run: &Run, vm: usize, seed: u64) -> (bool, bool) {
    let mut others = run.layout.clone();
    others.set(vm, None);
    let fewest = fewest_servers(run, &others, vm, |_| true);
    let Some(seat) = run.layout.seat(vm) else {
        assert!(fewest.is_none() && run.vms[vm].refusal.is_some(), "{seed}: VM {vm} would fit");
        return (true, false);
    };
    let servers = seat.servers(&run.plan.host).len();
    assert_eq!(Some(servers), fewest, "{seed}: VM {vm} is sliced");
    let class = |vm: usize| run.plan.work.requests[vm].class;
    let is_friendly = |node: usize| {
        others.seated().all(|(other, seat)| {
            !seat.core_nodes().contains(&node) || run.period().classes.allows(class(vm), class(other))
        })
    };
    let clashes = !seat.core_nodes().all(is_friendly);
    assert!(
        !clashes || fewest_servers(run, &others, vm, is_friendly) != fewest,
        "{seed}: VM {vm} had a compatible slot"
    );
    (false, clashes)
}

#[test]
fn sm_mappers_keep_their_promises_over_random_arrivals() {
    let (mut arrivals, mut refused, mut clashing, mut remaps, mut latest_s) = (0, 0, 0, 0.0, 0);
    for seed in 0..160 {
        let mut run = start(&random_cloud(seed));
        let mut since_calm: Vec<Layout> = Vec::new();
        let mut quiet_s = 0;
        while quiet_s < QUIET_S {
            assert!(!run.is_over(), "{seed}: the mapper does not settle");
            let copied_mib = run.counts.copied_mib;
            let (now, before) = (run.steps() as usize, run.layout.clone());
            run.step();
            check_room(&run, seed);
            if now < run.vms.len() {
                let (is_refused, clashes) = check_arrival(&run, now, seed);
                (arrivals, refused, clashing) =
                    (arrivals + 1, refused + usize::from(is_refused), clashing + usize::from(clashes));
            }
            for (vm, seat) in run.layout.seated() {
                let servers = |seat: &Seat| seat.servers(&run.plan.host).len();
                assert!(
                    before.seat(vm).is_none_or(|old| servers(seat) <= servers(old)),
                    "{seed}: a remap slices VM {vm}"
                );
            }
            let is_quiet = now > CALM_S && run.layout == before && run.counts.copied_mib == copied_mib;
            quiet_s = if is_quiet { quiet_s + 1 } else { 0 };
            if now >= CALM_S && since_calm.last() != Some(&run.layout) {
                assert!(!since_calm.contains(&run.layout), "{seed}: a layout returns at {now} s");
                since_calm.push(run.layout.clone());
                latest_s = latest_s.max(now);
            }
        }
        remaps += run.counts.remaps;
    }
    println!(
        "{arrivals} arrivals, {refused} refused, {clashing} with no compatible slot; {remaps} remaps, the last at {latest_s} s"
    );
    assert!(refused > 50 && clashing > 50 && remaps > 200.0, "the clouds are too easy");
}

/// Five to eight small VMs on two servers of two nodes, against every way to give each a node with its memory.
#[test]
fn sm_mappers_come_close_to_the_best_mapping() {
    let mut gaps: Vec<Vec<f64>> = vec![Vec::new(); 4];
    for seed in 0..40 {
        let mut random = Random::new(seed, "best");
        let vms: Value = (0..5 + seed % 4)
            .map(|index| json!({ "name": format!("vm{index}"), "application": APPLICATIONS[random.below(8)], "arrives_s": index }))
            .collect();
        let runs = ["sm-ipc", "sm-mpi", "sm-follow", "compact"].map(|mapper| {
            let mut scenario = cloud(machine(2, 2), mapper, vms.clone());
            scenario["duration_s"] = json!(120);
            finish(&scenario)
        });
        let (host, guests) = (&runs[0].plan.host, &runs[0].plan.work.guests);
        let worth = |layout: &Layout| {
            let steady =
                steady(host, layout, &guests.iter().map(|guest| &guest.application).collect_vec(), false);
            let shares = steady
                .iter()
                .zip(&runs[0].solos)
                .map(|(own, solo)| own.instructions_per_ns / solo.unwrap().instructions_per_ns);
            shares.sum::<f64>() / guests.len() as f64
        };
        // With local memory the nodes are alike, so they are taken into use in order.
        let choices = guests.iter().map(|_| host.nodes()).multi_cartesian_product();
        let fitting = choices.filter(|nodes| {
            nodes.iter().counts().values().all(|&count| count <= 2) && nodes.iter().unique().is_sorted()
        });
        let layouts = fitting.map(|nodes| {
            let mut layout = Layout::empty(host, guests.len());
            for (vm, node) in nodes.into_iter().enumerate() {
                layout.set(
                    vm,
                    Some(layout.touched_from(host, layout.cores_by_hand(host, &[node], 4), 16 << 10)),
                );
            }
            layout
        });
        let best = layouts.map(|layout| worth(&layout)).fold(0.0, f64::max);
        gaps.iter_mut()
            .zip(&runs)
            .for_each(|(gaps, run)| gaps.push(100.0 * (1.0 - worth(&run.layout) / best)));
    }
    let means = gaps.iter().map(|gaps| gaps.iter().sum::<f64>() / gaps.len() as f64).collect_vec();
    for ((mapper, gaps), mean) in MAPPERS.iter().chain(&["compact"]).zip(&gaps).zip(&means) {
        println!(
            "{mapper}: {mean:.1}% below the best on average, {:.1}% at worst",
            gaps.iter().copied().fold(0.0, f64::max)
        );
    }
    assert!(means[..3].iter().all(|mean| (0.0..5.0).contains(mean) && *mean < means[3] / 2.0), "{means:?}");
}
