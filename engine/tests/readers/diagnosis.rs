//! What `diagnose` says of pasted output, and when it stays silent.

use crate::session::{diagnosed, part};
use numalab_advisor::diagnose::DiagnosisKind::*;
use numalab_advisor::diagnose::{DiagnosisKind, Health, HostFinding, Level};

fn kinds(text: &str) -> Vec<DiagnosisKind> {
    diagnosed(text).findings.iter().map(|finding| finding.kind).collect()
}

fn only(text: &str, kind: DiagnosisKind) -> HostFinding {
    assert_eq!(kinds(text), [kind], "{text}");
    diagnosed(text).findings.remove(0)
}

fn is_healthy(text: &str) -> bool {
    let diagnosis = diagnosed(text);
    diagnosis.health == Health::Healthy && diagnosis.findings.is_empty()
}

fn pinned(cpus: &str) -> String {
    format!("{}pid 900's current affinity list: {cpus}\n", part("numactl"))
}

/// Node 1 is roomy, and node 0 has these MiB of its 32,768.
fn meminfo(free: u32, files: u32, shmem: u32, huge: u32, huge_free: u32) -> String {
    let rows = [
        ("MemTotal", 32768, 32768),
        ("MemFree", free, 20000),
        ("FilePages", files, 100),
        ("Shmem", shmem, 1),
    ];
    let rows = rows.into_iter().chain([("HugePages_Total", huge, 0), ("HugePages_Free", huge_free, 0)]);
    let rows = rows.map(|(label, first, second)| format!("{label} {first} {second} {}\n", first + second));
    format!("Per-node system memory usage (in MBs):\n Node 0 Node 1 Total\n{}", String::from_iter(rows))
}

#[test]
fn memory_is_brought_to_pinned_threads() {
    for memory in ["numastat-p", "numa-maps"] {
        let finding = only(&(pinned("0-3") + &part(memory)), ThreadsAwayFromMemory);
        assert!(finding.text.contains("6 GiB (75%) are remote"), "{}", finding.text);
        assert_eq!((finding.commands, finding.pids), (vec!["sudo migratepages 900 1 0".into()], vec![900]));
        assert!(is_healthy(&(pinned("4-7") + &part(memory))));
    }
}

#[test]
fn memory_is_never_sent_to_a_node_without_room() {
    let finding = only(
        &(pinned("0-3").replace("free: 24576", "free: 4000") + &part("numastat-p")),
        ThreadsAwayFromMemory,
    );
    assert!(
        finding.commands.iter().all(|line| !line.contains("migratepages 900 1 0")),
        "{:?}",
        finding.commands
    );
    assert!(
        finding.commands.iter().any(|line| line.contains("taskset -apc 4-7 900")),
        "{:?}",
        finding.commands
    );
}

#[test]
fn a_segment_that_others_map_is_not_moved_for_one_of_them() {
    let segment = "7f0000000000 default file=/SYSV00000000\\040(deleted) dirty=2000000 mapmax=9 N1=2000000 kernelpagesize_kB=4\n";
    let finding = only(&(pinned("0-3") + segment), ThreadsAwayFromMemory);
    assert!(finding.commands.iter().all(|line| !line.contains("migratepages")), "{:?}", finding.commands);
}

#[test]
fn a_pinned_main_thread_does_not_speak_for_workers_that_run_elsewhere() {
    let workers = "PID TID PSR %CPU\n900 900 0 99.0\n900 901 5 99.0\n900 902 6 99.0\n900 903 7 99.0\n";
    assert!(is_healthy(&(pinned("0") + workers + &part("numastat-p"))));
}

#[test]
fn unknown_threads_are_not_healthy_threads() {
    for text in [part("numastat-p"), pinned("0-7") + &part("numastat-p"), pinned("0-3")] {
        let diagnosis = diagnosed(&text);
        assert_eq!((diagnosis.health, diagnosis.findings.len()), (Health::CouldNotSee, 0), "{text}");
        assert!(diagnosis.next[0].command.contains(" 900"));
    }
}

#[test]
fn a_binding_holds_when_only_cached_files_are_elsewhere() {
    let own = "7f0000000000 bind:1 anon=262144 dirty=262144 N1=262144 kernelpagesize_kB=4\n";
    let file = |name: &str, pages: u32| {
        format!("7f8000000000 bind:1 file={name} mapped={pages} N0={pages} kernelpagesize_kB=4\n")
    };
    let library = only(&(own.to_owned() + &file("/lib/libc.so.6", 400)), BindingHolds);
    assert_eq!((library.level, library.commands.len()), (Level::Note, 0));
    let model = only(&(own.to_owned() + &file("/srv/it's\\040$(x).gguf", 1 << 20)), BindingHolds);
    assert_eq!(
        (model.level, &model.commands[0][..]),
        (Level::Warning, r"dd 'if=/srv/it'\''s $(x).gguf' iflag=nocache count=0")
    );
    assert_eq!(kinds(&(own.replace("N1", "N0") + &file("/lib/libc.so.6", 400))), []);
}

#[test]
fn the_line_that_started_a_program_tells_its_binding() {
    let started =
        |options: &str| format!("{}$ numactl {options} /usr/bin/indexer &\n[1] 900\n", part("numactl"));
    let table = part("numastat-p").replace("2058.00", "10.00");
    only(&(started("-N 1 --membind=1") + "$ numastat -p 900\n" + &table), BindingHolds);
    assert_eq!(
        only(&started("--cpunodebind 0 -m1"), LaunchedApart).commands,
        ["numactl --cpunodebind=0 --localalloc -- ./indexer"]
    );
    let shell = "policy: bind\npreferred node: 1\nphyscpubind: 0 1 2 3\nnodebind: 0\nmembind: 1\n";
    only(&(part("numactl") + shell), LaunchedApart);
}

#[test]
fn a_short_node_gets_its_cause() {
    assert_eq!(only(&meminfo(500, 300, 0, 30000, 28000), HugePagesReserved).nodes, [0]);
    only(&meminfo(500, 25000, 10, 0, 0), PageCacheFillsNode);
    only(&meminfo(500, 25000, 24800, 0, 0), TmpfsFillsNode);
    only(&meminfo(500, 300, 0, 30000, 0), NodeFull);
    assert!(is_healthy(&meminfo(9000, 20000, 10, 0, 0)));
    assert!(
        is_healthy(
            &meminfo(500, 25000, 10, 0, 0)
                .replace("500 20000", "500 500")
                .replace("25000 100", "25000 25000")
        ),
        "a cache that fills all nodes is normal"
    );
    let unexplained = diagnosed(&part("numactl").replace("free: 24576", "free: 100"));
    assert_eq!((unexplained.findings.len(), &unexplained.next[0].command[..]), (0, "numastat -m"));
}

#[test]
fn huge_pages_of_any_size_count_as_what_they_are() {
    let node = "/sys/devices/system/node/node0";
    let text = format!(
        "{node}/meminfo:Node 0 MemTotal: 33554432 kB\n{node}/meminfo:Node 0 MemFree: 500000 kB\n{node}/meminfo:Node 0 HugePages_Total: 30\n\
         {node}/hugepages/hugepages-1048576kB/nr_hugepages:30\n{node}/hugepages/hugepages-1048576kB/free_hugepages:28\n"
    );
    assert!(
        only(&text, HugePagesReserved)
            .text
            .starts_with("30 GiB are reserved as huge pages on node 0, and 28 GiB")
    );
}

#[test]
fn running_out_under_a_bind_is_told_from_the_log_and_foreseen_from_the_node() {
    let killed = only(&(part("numactl") + &part("kernel")), OutOfMemoryUnderBind);
    assert!(
        killed.text.contains("ended loader") && killed.text.contains("Node 0 has 24 GiB free"),
        "{}",
        killed.text
    );
    assert_eq!((killed.level, killed.nodes), (Level::Problem, vec![1]));
    assert_eq!(
        only(&(part("kernel") + "/proc/uptime:900000.0 1.0\n"), OutOfMemoryUnderBind).level,
        Level::Note
    );
    assert_eq!(
        kinds(
            &(part("numactl") + &part("kernel").replace("MEMORY_POLICY,nodemask=1", "MEMCG,nodemask=(null)"))
        ),
        [OutOfMemory]
    );
    let bound = "7f0000000000 bind:0 anon=8000000 dirty=8000000 N0=8000000 kernelpagesize_kB=4\n";
    assert_eq!(kinds(&(meminfo(200, 100, 0, 0, 0) + bound)), [OutOfMemoryUnderBind, NodeFull]);
}

#[test]
fn numa_is_off_where_sockets_outnumber_the_one_node_of_a_real_host() {
    let one = part("lscpu")
        .replace("NUMA node(s):        2", "NUMA node(s):        1")
        .replace("0-3\nNUMA node1 CPU(s):   4-7", "0-7");
    only(&one, NumaOff);
    assert!(is_healthy(&(one.clone() + "Hypervisor vendor:   KVM\n")));
    assert!(is_healthy(&one.replace("Socket(s):           2", "Socket(s):           1")));
    let by_socket = part("mlc").replace("\t\tNuma node", "\tMemory node").replace("Numa node", "Socket");
    assert!(is_healthy(&by_socket), "old versions of MLC always write `Socket`");
    only(&by_socket.replace("139.", "80."), NumaOff);
}

#[test]
fn empty_nodes_and_channels_are_named() {
    let bare = only(
        &part("numactl").replace("node 1 size: 32768", "node 1 size: 0").replace("free: 16384", "free: 0"),
        CpusWithoutMemory,
    );
    assert!(bare.nodes == [1] && bare.text.starts_with("4 of the 8 CPUs"));
    assert_eq!(
        only(&part("numactl").replace("node 1 size: 32768", "node 1 size: 24576"), UnevenChannels).nodes,
        [1]
    );
    let even = part("pcm-memory").replace(" 3000.00", "24000.00");
    assert!(is_healthy(&even));
    let emptied = even.replacen("Mem Ch  5: Reads (MB/s):   500.00", "Mem Ch  5: Reads (MB/s):     0.00", 1);
    assert_eq!(only(&emptied, UnevenChannels).title, "Socket 0 uses 5 of 6 memory channels");
}

#[test]
fn counters_raise_an_alarm_only_when_there_is_traffic_to_gain_from() {
    assert_eq!(only(&part("uprof"), TrafficImbalance).title, "Socket 1 carries 89% of the memory traffic");
    assert!(is_healthy(&part("uprof").replace("3.00,24.00", "0.01,1.00").replace("0.60,6.00", "0.01,0.50")));
    assert!(only(&part("perf-stat"), RemoteLoads).text.starts_with("75% of"));
    assert!(is_healthy(&part("perf-stat").replace("75,000,000", "2,000,000")));
    assert!(is_healthy(&(part("perf-stat") + "  5000.0 seconds time elapsed\n")));
}

#[test]
fn balancing_is_blamed_only_when_it_costs_much_and_does_not_settle() {
    assert!(is_healthy(&part("vmstat")));
    let churn = "numa_hit 30000000\nnuma_hint_faults 60000000\nnuma_hint_faults_local 20000000\nnuma_pages_migrated 25000000\n";
    let finding = only(churn, BalancingCosts);
    assert!(
        finding.commands[1].ends_with("sysctl kernel.numa_balancing=0")
            && finding.recipes[0].note.contains("every program on the host")
    );
    for innocent in [
        "kernel.numa_balancing = 0\n",
        "$ cat /proc/sys/kernel/numa_balancing\n2\n",
        "$ cat /proc/uptime\n9000000.5 1.0\n",
        churn,
    ] {
        assert!(is_healthy(&format!("{churn}{innocent}")), "{innocent}");
    }
}

#[test]
fn the_later_of_two_snapshots_is_judged() {
    let moved = part("numastat-p").replace("2058.00         6144.00", "8202.00            0.00");
    let fixed = only(&(pinned("0-3") + &part("numastat-p") + &moved), BeforeAndAfter);
    assert_eq!(fixed.text, "Node 0 held 25% of indexer (900), and now holds 100% of its 8 GiB.");
    assert_eq!(
        kinds(&(pinned("0-3") + &moved + &part("numastat-p"))),
        [ThreadsAwayFromMemory, BeforeAndAfter]
    );
}

fn health(text: &str) -> Health {
    diagnosed(text).health
}

#[test]
fn what_is_not_known_to_hold_for_the_process_moves_nothing() {
    let (host, memory) = (part("numactl"), part("numastat-p"));
    let affinity = |cpus| format!("pid 900's current affinity list: {cpus}\n");
    let unsure = [
        format!(
            "{host}$ grep allowed_list /proc/self/status\nCpus_allowed_list:\t0-3\n$ numastat -p 900\n{memory}"
        ),
        format!(
            "{host}$ taskset -cp $$\npid 7's current affinity list: 0-3\n$ cat /proc/$(pidof a)/numa_maps\n{}",
            part("numa-maps")
        ),
        // OpenMP leaves its main thread on the first core.
        format!("{host}{}{memory}", affinity("0")),
        format!("{host}{}{}", affinity("0-3"), memory.replace("(indexer)", "(qemu-kvm)")),
        format!("{host}{memory}\nI have not yet tried\n\n    numactl --cpunodebind=0 --membind=0 indexer\n"),
    ];
    for text in unsure {
        assert_eq!((health(&text), kinds(&text)), (Health::CouldNotSee, vec![]), "{text}");
    }
    only(
        &format!("{host}$ taskset -acp 900\n{}$ numastat -p 900\n{memory}", affinity("0")),
        ThreadsAwayFromMemory,
    );
    only(&format!("{host}{}{memory}", affinity("0-3")).replace(' ', "\u{a0}"), ThreadsAwayFromMemory);
}

#[test]
fn a_job_number_tells_which_line_started_a_process() {
    let started = |first, second| {
        let line = |node| format!("$ numactl -N {node} ./indexer &\n");
        format!(
            "{}{}[1] 900\n{}[2] 901\n$ numastat -p 900\n{}",
            part("numactl"),
            line(first),
            line(second),
            part("numastat-p")
        )
    };
    only(&started(0, 1), ThreadsAwayFromMemory);
    assert!(is_healthy(&started(1, 0)));
}

#[test]
fn what_was_not_judged_is_never_healthy() {
    let rows = String::from_iter((1..=70).map(|pid| format!("{pid} (p{pid}) 900 1 901\n")));
    let many = format!(
        "{}Per-node process memory usage (in MBs)\nPID Node 0 Node 1 Total\n{rows}Total 63000 70 63070\n",
        part("numactl")
    );
    assert!(diagnosed(&many).unseen.iter().any(|text| text.contains("the other 6")));
    let uncounted = "$ perf stat -a sleep 5\n <not supported> node-loads\n <not supported> node-load-misses\n 5.0012 seconds time elapsed\n";
    assert_eq!(health(&(part("numactl") + uncounted)), Health::CouldNotSee);
    assert_eq!(health(&part("numactl").replace("free: 24576", "free: 100")), Health::CouldNotSee);
    let two_hosts = format!("a@db1:~$ numactl -H\n{0}a@db2:~$ numactl -H\n{0}", part("numactl"));
    assert!(diagnosed(&two_hosts).unseen[0].contains("another host, `db2`"));
    let container =
        format!("a@db1:~$ numactl -H\n{}a@1f2e:~$ numastat -p 900\n{}", pinned("0-3"), part("numastat-p"));
    only(&container, ThreadsAwayFromMemory);
}

#[test]
fn a_host_that_is_full_everywhere_is_no_matter_of_placement() {
    let full = meminfo(300, 100, 1, 0, 0).replace("300 20000 20300", "300 300 600");
    assert!(only(&full, NodeFull).text.contains("Placement cannot help"));
}

#[test]
fn huge_pages_that_a_program_has_mapped_are_not_unused() {
    let pool = meminfo(1000, 100, 1, 30000, 20000);
    only(&pool, HugePagesReserved);
    assert_eq!(
        kinds(&(pool + "$ grep Huge /proc/meminfo\nHugePages_Rsvd: 9900\nHugepagesize: 2048 kB\n")),
        []
    );
}

#[test]
fn a_kill_is_blamed_on_a_binding_only_if_there_was_one() {
    let old = |nodes: &str, end: &str| {
        format!(
            "[9.1] db invoked oom-killer: order=0\n[9.1] db cpuset=/ mems_allowed={nodes}\n[9.2] {end} of memory: Kill process 7 (db) score 9\n"
        )
    };
    let cases = [
        (old("1", "Out"), OutOfMemoryUnderBind, "node 1"),
        (old("0-1", "Out"), OutOfMemory, "whole host"),
        (old("1", "Memory cgroup out"), OutOfMemory, "cgroup"),
        (old("0-1", "Out").replace("order", "nodemask=0-1, order"), OutOfMemory, "whole host"),
        (
            "oom-kill:constraint=CONSTRAINT_MEMCG,nodemask=(null),cpuset=a,mems_allowed=1,task=db,pid=7\n"
                .into(),
            OutOfMemory,
            "cgroup",
        ),
        (
            "oom-kill: constraint=CONSTRAINT_MEMORY_POLICY, nodemask=1, task=db\n".into(),
            OutOfMemoryUnderBind,
            "node 1",
        ),
    ];
    for (log, kind, cause) in cases {
        let finding = only(&(part("numactl") + &log), kind);
        assert!(finding.title.contains(cause) && finding.text.contains("ended db"), "{log}");
    }
}

#[test]
fn the_sockets_of_a_vm_are_no_fault() {
    let lscpu = |name| {
        format!("$ lscpu\nModel name: {name}\nSocket(s): 2\nNUMA node(s): 1\nNUMA node0 CPU(s): 0-7\n")
    };
    only(&lscpu("Intel(R) Xeon(R) Gold 6140"), NumaOff);
    assert!(is_healthy(&lscpu("QEMU Virtual CPU version 2.5+")));
}

#[test]
fn gpus_keep_their_nodes_without_any_cpus() {
    let nodes = |text: &str| Vec::from_iter(diagnosed(text).devices.iter().map(|own| own.device.node));
    let nvidia = "\tGPU0\tGPU1\tNIC0\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID\nGPU0\t X \tNV18\tNODE\t0-3\t0\t\tN/A\n\
                  GPU1\tNV18\t X \tNODE\t\t1\t\tN/A\nNIC0\tNODE\tNODE\t X \n";
    assert_eq!(nodes(nvidia), [Some(0), Some(1), None]);
    let amd = "GPU[0]\t\t: (Topology) Numa Node: 1\nGPU[0]\t\t: (Topology) Numa Affinity: 1\nGPU[1]\t\t: (Topology) Numa Node: -1\n";
    assert_eq!(nodes(&(part("numactl") + amd)), [Some(1), None]);
}
