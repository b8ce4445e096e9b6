//! The monitor's findings and commands, on hosts whose answer is plain.

use crate::tree::{GIB, PID, Tree};
use numalab_advisor::advice::Outcome;
use numalab_advisor::explore::views::FindingKind;
use numalab_host::views::Tick;

const MOVE_MEMORY: &str = "sudo migratepages 5000000 8 0";
const MOVE_THREADS: &str = "sudo taskset -apc 2-3 5000000";

/// The last line of the recipe that acts at once.
fn change(tick: &Tick) -> &str {
    tick.findings[0].recipes[0].apply.last().unwrap()
}

/// All the lines and the note of the recipe that lasts.
fn lasting(tick: &Tick) -> String {
    let recipe = tick.findings[0].recipes.last().unwrap();
    format!("{}\n{}\n{}", recipe.commands().join("\n"), recipe.undo.join("\n"), recipe.note)
}

fn outcome(tick: &Tick) -> Outcome {
    tick.verdict.as_ref().unwrap().outcome
}

/// Changes what `Tree::process` wrote.
fn rewrite(tree: &Tree, file: &str, old: &str, new: &str) {
    let path = format!("proc/{file}");
    tree.put(&path, &tree.0.text(&path).unwrap().replace(old, new));
}

fn group(name: &str, path: &str) -> Tree {
    let tree = Tree::new(name);
    tree.in_cgroup(&format!("/{path}"));
    tree.put(&format!("sys/fs/cgroup/{path}/memory.numa_stat"), &format!("anon N0=0 N8={GIB}\n"));
    tree
}

#[test]
fn memory_moves_to_the_threads_if_it_fits_with_a_margin_and_else_the_threads_move() {
    let tree = Tree::new("remedy");
    let tick = tree.busy(2);
    assert_eq!((tick.tenants[0].name.as_str(), tick.tenants[0].far_bytes), ("a) R (b", Some(2 * GIB)));
    assert_eq!(change(&tick), MOVE_MEMORY);
    assert_eq!(tick.findings[0].recipes[0].undo, ["sudo migratepages 5000000 0 8"]);
    for free in [2 * GIB + (1 << 20), GIB] {
        tree.free(0, free);
        let tick = tree.busy(2);
        assert!(change(&tick).ends_with(MOVE_THREADS), "{:?}", tick.findings);
        assert!(tick.findings[0].text.contains("OOM killer"));
        assert_eq!(tick.findings.iter().any(|finding| finding.kind == FindingKind::FullNode), free == GIB);
    }
}

#[test]
fn page_cache_is_not_counted_as_room() {
    let tree = Tree::new("cached");
    let sizes = [("MemTotal", 64), ("MemFree", 1), ("FilePages", 60)];
    let meminfo = sizes.map(|(key, gib)| format!("Node 0 {key}: {} kB\n", (gib * GIB) >> 10));
    tree.put("sys/devices/system/node/node0/meminfo", &meminfo.concat());
    assert!(change(&tree.busy(2)).ends_with(MOVE_THREADS));
}

#[test]
fn only_mapped_cache_counts_as_far() {
    for (mapped, findings) in [(0, 0), (GIB, 1)] {
        let stat = format!("anon N0=9 N8=0\nfile N0=0 N8={GIB}\nfile_mapped N0=0 N8={mapped}\n");
        assert_eq!(Tree::service("cache", &stat).busy(0).findings.len(), findings);
    }
}

#[test]
fn a_cpuset_is_found_from_the_cgroup_alone() {
    let tree = Tree::new("cpuset");
    tree.free(0, GIB);
    tree.in_cgroup("/outer/inner");
    tree.put("sys/fs/cgroup/outer/cpuset.cpus.effective", "0-2\n");
    assert!(change(&tree.busy(2)).contains("taskset -apc 2 "));
}

#[test]
fn a_finding_names_the_policy_that_causes_it() {
    let tree = Tree::new("cause");
    let tick = tree.tick_after_work(|ticks| {
        tree.process("redis", 7, ticks, 2);
        rewrite(&tree, &format!("{PID}/numa_maps"), "default", "bind:8");
    });
    assert!(tick.findings[0].text.contains("Its memory policy is `bind:8`"));
    // New pages would go on following the policy, so the threads join them.
    assert!(change(&tick).ends_with(MOVE_THREADS));
}

#[test]
fn threads_that_are_not_pinned_are_pinned_where_the_memory_is() {
    let tree = Tree::new("unpinned");
    let tick = tree.tick_after_work(|ticks| {
        tree.process("redis", 7, ticks, 2);
        rewrite(&tree, &format!("{PID}/status"), "0-1", "0-3");
    });
    assert!(change(&tick).ends_with(MOVE_THREADS));
    assert!(lasting(&tick).starts_with("numactl --cpunodebind=8 --preferred=8 "));
}

#[test]
fn interleaved_memory_is_left_alone() {
    let tree = Tree::new("interleaved");
    let tick = tree.tick_after_work(|ticks| {
        tree.process("postgres", 7, ticks, 2);
        let maps = "7f0000000000 interleave:0,8 anon=524288 N0=262144 N8=262144 kernelpagesize_kB=4\n";
        tree.put(&format!("proc/{PID}/numa_maps"), maps);
    });
    assert_eq!((tick.findings.len(), outcome(&tick)), (0, Outcome::Leave));
}

#[test]
fn a_server_with_more_workers_than_are_ranked_is_one_target_and_is_seen_at_once() {
    let tree = Tree::new("workers");
    let tick = tree.tick_after_work(|ticks| {
        tree.process("server", 7, ticks, 1);
        for worker in PID + 1..=PID + 40 {
            tree.numbered_process(worker, "server", 8, 0, 1);
            rewrite(&tree, &format!("{worker}/stat"), ") R 1 ", &format!(") R {PID} "));
        }
    });
    let actions = &tick.verdict.as_ref().unwrap().actions;
    assert_eq!(Vec::from_iter(actions.iter().map(|action| action.pids.len())), [41]);
    assert!(change(&tick).contains("for pid in 5000000 $(pgrep -P 5000000)"));
    let confirm = tick.verdict.as_ref().unwrap().confirm.as_deref();
    assert_eq!(confirm, Some("numalab try --policy first-touch --policy confine:8 -- ./server"));
}

#[test]
fn blind_does_not_look_like_healthy() {
    let tree = Tree::new("blind");
    let tick = tree.tick_after_work(|ticks| {
        tree.process("redis", 7, ticks, 2);
        std::fs::remove_file(tree.0.path(&format!("proc/{PID}/numa_maps"))).unwrap();
    });
    assert_eq!((tick.findings.len(), outcome(&tick)), (0, Outcome::CannotTell));
    assert!(tick.notes.iter().any(|note| note.contains("memory of redis (5000000)")), "{:?}", tick.notes);
}

#[test]
fn balancing_that_never_settles_is_a_finding_and_one_that_moves_each_page_once_is_not() {
    let pages = GIB / 4096;
    for (moved, kinds) in [(pages / 2, vec![]), (3 * pages, vec![FindingKind::BalancingChurn])] {
        let tree = Tree::new("churn");
        let tick = tree.tick_after_work(|ticks| {
            tree.process("redis", 7, ticks, 1);
            rewrite(&tree, &format!("{PID}/numa_maps"), "N8=", "N0=");
            tree.put("proc/vmstat", &format!("numa_pages_migrated {}\n", moved * ticks.min(1)));
        });
        assert_eq!(Vec::from_iter(tick.findings.iter().map(|finding| finding.kind)), kinds);
    }
}

#[test]
fn lasting_commands_are_for_what_started_the_program() {
    let id = "a".repeat(64);
    for (path, expected) in [
        ("machine.slice/machine-qemu\\x2d3\\x2ddbprod.scope", "--domain 'db_prod,1'"),
        (&format!("system.slice/docker-{id}.scope"), "docker update --cpuset-cpus=0-1"),
        (&format!("kubepods/burstable/pod1/{id}"), "Topology Manager"),
        (&format!("kubepods.slice/kubepods-pod1.slice/docker-{id}.scope"), "Topology Manager"),
        (&format!("machine.slice/libpod-{id}.scope"), "numactl --cpunodebind=0 --preferred=0"),
        ("qemu.slice/100.scope", "numactl --cpunodebind=0 --preferred=0"),
        ("system.slice/mysql.service", "sudo systemctl restart 'mysql.service'"),
        (
            "user.slice/user-1000.slice/user@1000.service/app.slice/mysql.service",
            "/run/user/1000 systemctl --user restart 'mysql.service'",
        ),
    ] {
        let tree = group("starters", path);
        tree.put(&format!("proc/{PID}/cmdline"), "qemu\0-name\0guest=db_prod,,1,debug-threads=on\0-S\0");
        let lasting = lasting(&tree.busy(1));
        assert!(lasting.contains(expected), "{path}: {lasting}");
        assert_eq!(lasting.contains("docker "), expected.contains("docker "), "{path}");
    }
}

#[test]
fn cron_jobs_do_not_get_cron_bound() {
    for jobs in [1, 12] {
        let tree = group("cron", "system.slice/cron.service");
        let tick = tree.tick_after_work(|ticks| {
            tree.numbered_process(PID + jobs, "cron", 1, 0, 0);
            (PID..PID + jobs).for_each(|job| tree.numbered_process(job, "job", 7, ticks, 1));
            for pid in PID..=PID + jobs {
                tree.put(&format!("proc/{pid}/cgroup"), "0::/system.slice/cron.service\n");
            }
        });
        // The jobs are alike, so the clock decides which comes first and which finds room. Every action counts.
        let actions = &tick.verdict.as_ref().unwrap().actions;
        assert!(!actions.is_empty(), "{jobs}");
        for recipe in actions.iter().flat_map(|action| &action.recipes) {
            let text =
                [recipe.commands().join("\n"), recipe.undo.join("\n"), recipe.note.to_string()].concat();
            assert!(!text.contains("cron"), "{text}");
        }
    }
}
