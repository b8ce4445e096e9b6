use crate::tree::{GIB, PID, Tree};
use numalab_host::agent::Agent;
use numalab_host::monitor::Monitor;
use numalab_host::root::Root;
use numalab_host::views::TenantKind;
use std::time::Duration;

#[test]
fn a_system_without_sysfs_is_told_where_to_go() {
    let problem = Monitor::new(Root("no such folder".into()), Duration::from_secs(1)).err().unwrap();
    assert!(problem.to_string().contains("numalab serve"));
}

#[test]
fn what_is_missing_or_reset_is_unknown_and_not_zero() {
    let tree = Tree::new("reset");
    let counts = |hits: u64, working: u64| {
        tree.put("sys/devices/system/node/node8/numastat", &format!("numa_hit {hits}\nnuma_miss 0\n"));
        tree.put(
            "proc/stat",
            &format!("cpu  9 9 9 9\ncpu2 {working} 0 0 {} 0 0 0 0 {working} 0\nintr 1\n", 3 * working),
        );
    };
    counts(1000, 0);
    let mut monitor = tree.monitor();
    counts(5, 100);
    let tick = monitor.tick();
    assert_eq!(
        Vec::from_iter(tick.nodes.iter().map(|node| (node.id, node.cpu_pct))),
        [(0, None), (8, Some(25.0))]
    );
    assert_eq!((tick.nodes[1].allocations_per_s, tick.balancing.hint_faults_per_s), (None, None));
    assert!(tick.notes[0].contains("numa_hit of node 8"), "{:?}", tick.notes);
    counts(50, 200);
    let tick = monitor.tick();
    assert!(tick.nodes[1].allocations_per_s > Some(0.0) && tick.notes.is_empty());
}

#[test]
fn an_idle_process_is_ranked_but_not_flagged() {
    let tree = Tree::new("idle");
    tree.process("idle", 7, 0, 2);
    let tick = tree.monitor().tick();
    assert_eq!((tick.tenants[0].far_bytes, tick.findings.len()), (Some(2 * GIB), 0));
}

#[test]
fn a_large_process_is_stalled_only_on_request() {
    let tree = Tree::new("large");
    tree.process("database", 7, 0, 50);
    let mut monitor = tree.monitor();
    monitor.watch(Some(PID)).unwrap();
    let tick = monitor.tick();
    let process = tick.process.unwrap();
    assert_eq!(
        (process.stall_s, process.tenant.bytes_by_node, &tick.tenants[0].bytes_by_node),
        (Some(1.0), None, &None)
    );
    monitor.insist().unwrap();
    assert_eq!(monitor.tick().process.unwrap().tenant.bytes_by_node, Some([(8, 50 * GIB)].into()));
}

#[test]
fn a_reused_pid_is_not_followed() {
    let tree = Tree::new("reused");
    tree.process("first", 7, 0, 1);
    let mut monitor = tree.monitor();
    monitor.watch(Some(PID)).unwrap();
    assert!(!monitor.tick().process.unwrap().has_exited);
    tree.process("second", 8, 0, 2);
    let tick = monitor.tick();
    let process = tick.process.unwrap();
    assert_eq!(
        (process.has_exited, process.tenant.name.as_str(), process.tenant.bytes),
        (true, "first", GIB)
    );
    assert!(tick.notes[0].contains("now belongs to second"));
}

#[test]
fn groups_are_known_by_their_cgroups() {
    let id = "0123456789ab".repeat(6);
    let cases = [
        (format!("/system.slice/docker-{}.scope", &id[..64]), TenantKind::Container, "0123456789ab"),
        (format!("/kubepods/burstable/pod1/{}", &id[..64]), TenantKind::Container, "0123456789ab"),
        ("/lxc.payload.web/system.slice/cron.service".into(), TenantKind::Container, "web"),
        (
            "/machine.slice/machine-qemu\\x2d3\\x2ddb\\x2d1.scope/libvirt/emulator".into(),
            TenantKind::Vm,
            "db-1",
        ),
        (
            "/system.slice/system-postgresql.slice/postgresql@15-main.service".into(),
            TenantKind::Service,
            "postgresql@15-main.service",
        ),
        (
            "/user.slice/user-1000.slice/user@1000.service/app.slice/shell.scope".into(),
            TenantKind::Cgroup,
            "shell.scope",
        ),
    ];
    for (path, kind, name) in cases {
        let tree = Tree::new("groups");
        tree.in_cgroup(&path);
        let tick = tree.busy(1);
        let group = tick.tenants.iter().find(|tenant| tenant.kind != TenantKind::Process).unwrap();
        assert_eq!((group.kind, group.name.as_str(), &group.bytes_by_node), (kind, name, &None));
    }
}

#[test]
fn both_versions_of_cgroups_count_cache_locked_memory_and_hugetlb() {
    let pages = GIB / 4096;
    let versions = [
        (
            "4:memory:/a\n0::/\n",
            "cgroup /cg cgroup rw,memory,hugetlb 0 0",
            format!(
                "hierarchical_file={pages} N0={pages} N8=0\nhierarchical_anon=0 N0=0 N8=0\nhierarchical_unevictable={pages} N0=0 N8={pages}\n"
            ),
        ),
        (
            "0::/a\n",
            "cgroup2 /cg cgroup2 rw 0 0",
            format!("anon N0=0 N8={GIB}\nfile N0={GIB} N8=0\nfile_mapped N0=5 N8=5\nhugetlb N0=0 N8={GIB}\n"),
        ),
        (
            "4:memory:/a\n0::/\n",
            "cgroup /cg cgroup rw,memory,hugetlb 0 0",
            format!(
                "anon=1 N0=1 N8=0\nhierarchical_total=9 N0=4 N8=5\nhierarchical_file={pages} N0={pages} N8=0\nhierarchical_anon={pages} N0=0 N8={pages}\n"
            ),
        ),
    ];
    for (listing, mounts, stat) in versions {
        let tree = Tree::new("versions");
        tree.put(&format!("proc/{PID}/cgroup"), listing);
        tree.put("proc/self/mounts", mounts);
        tree.put("cg/a/memory.numa_stat", &stat);
        tree.put("cg/a/hugetlb.2MB.numa_stat", &format!("total={GIB} N0=0 N8={GIB}\n"));
        let tick = tree.busy(1);
        let group = tick.tenants.iter().find(|tenant| tenant.kind == TenantKind::Cgroup).unwrap();
        assert_eq!(
            (&group.bytes_by_node, group.file_bytes, group.hugetlb_bytes),
            (&Some([(0, GIB), (8, 2 * GIB)].into()), Some(GIB), GIB)
        );
    }
}

#[test]
fn a_name_stays_text_in_a_command_and_in_a_label() {
    let (tree, name) = (Tree::new("names"), "it's \"$(x)\\.service");
    tree.in_cgroup(&format!("/{name}"));
    tree.put(&format!("sys/fs/cgroup/{name}/memory.numa_stat"), &format!("anon N0=0 N8={GIB}\n"));
    let findings = tree.busy(1).findings;
    assert_eq!(findings.len(), 1, "the service speaks for its process");
    assert!(findings[0].recipes[1].apply[0].ends_with(r#"restart 'it'\''s "$(x)\.service'"#));
    let agent = Agent::start(tree.0.clone(), Duration::from_millis(1)).unwrap();
    std::thread::sleep(Duration::from_millis(2));
    // A tick that is due comes between two requests.
    let metrics = agent.metrics().and_then(|_| agent.metrics()).unwrap();
    assert!(
        metrics.contains(r#"kind="service",name="it's \"$(x)\\.service",node="8"} 1073741824"#),
        "{metrics}"
    );
}

#[test]
fn larger_idle_processes_do_not_hide_a_busy_one() {
    let tree = Tree::new("crowd");
    (1..=12).for_each(|other| tree.numbered_process(PID + other, "idle", 7, 0, 2));
    let tick = tree.busy(1);
    assert_eq!(Vec::from_iter(tick.findings.iter().map(|finding| finding.pid)), [Some(PID)]);
}

#[test]
fn a_groups_huge_pages_are_unknown_without_their_controller() {
    let tree = Tree::service("no-controller", "anon N0=4096 N8=0\n");
    tree.process("a", 7, 0, 0);
    tree.put(&format!("proc/{PID}/status"), "Name:\ta\nHugetlbPages:\t2048 kB\n");
    let tenants = tree.monitor().tick().tenants;
    let group = tenants.iter().find(|tenant| tenant.kind == TenantKind::Service).unwrap();
    assert_eq!((group.bytes, group.far_bytes), (4096 + (2 << 20), None));
    assert!(group.unread.as_ref().unwrap().contains("hugetlb controller"));
}

#[test]
fn a_group_is_busy_by_the_time_of_workers_that_have_gone() {
    let tree = Tree::service("workers", &format!("anon N0=0 N8={GIB}\n"));
    tree.process("parent", 7, 0, 0);
    tree.put("sys/fs/cgroup/a.service/cpu.stat", "usage_usec 0\n");
    let mut monitor = tree.monitor();
    tree.put("sys/fs/cgroup/a.service/cpu.stat", "usage_usec 9000000\n");
    assert_eq!(monitor.tick().findings[0].cgroup.as_deref(), Some("/a.service"));
}

#[test]
fn a_process_that_cannot_be_followed_leaves_the_chosen_one() {
    let tree = Tree::new("kept");
    tree.process("kept", 7, 0, 1);
    let mut monitor = tree.monitor();
    monitor.watch(Some(PID)).unwrap();
    assert!(monitor.watch(Some(PID + 1)).is_err());
    assert_eq!(monitor.tick().process.unwrap().tenant.pid, PID);
}
