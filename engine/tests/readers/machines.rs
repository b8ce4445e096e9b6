//! hwloc, lscpu, sysfs and Intel MLC, and the machine that several such files make.

use crate::{gzip, open, refusal, savings, text_fixture};
use numalab_model::machine::import::{Cpus, Imported, import};
use numalab_model::machine::origin::Origin;
use numalab_model::machine::spec::MachineSpec;
use numalab_model::machine::topology::Topology;
use numalab_model::machine::{Machine, cpu_list};
use numalab_model::traffic::curve::loaded_latency;
use numalab_readers::Content;

fn topology(bytes: impl Into<Vec<u8>>) -> (Topology, String) {
    let opened = open(bytes).unwrap();
    (opened.topology().expect("no machine").clone(), crate::warnings_of(&opened.inspection))
}

/// Each node as `id:cpus:MiB`.
fn brief(topology: &Topology) -> String {
    let nodes = topology.nodes.iter().map(|node| {
        let cpus = node.cpus.as_deref().map_or("?".into(), cpu_list::format);
        format!(
            "{}:{cpus}:{}",
            node.id,
            node.memory_bytes.map_or("?".into(), |bytes| (bytes >> 20).to_string())
        )
    });
    nodes.collect::<Vec<_>>().join(" ")
}

fn imported(text: &str, earlier: Option<&MachineSpec>) -> Imported {
    let opened = open(text).unwrap();
    import("host", opened.topology().unwrap(), opened.content.speeds(), earlier).unwrap()
}

const SYSFS: [(&str, &str); 7] = [
    ("cpu/online", "0-2\n"),
    ("node/node10/cpumap", "00000000,0000000c\n"),
    ("node/node10/distance", "21 10\n"),
    ("node/node10/meminfo", "\nNode 10 MemTotal:    2048 kB\nNode 10 MemFree:    1024 kB\n"),
    ("node/node2/cpulist", "0-1\n"),
    ("node/node2/distance", "10 20\n"),
    ("node/node2/meminfo", "Node 2 MemTotal:    4096 kB\n"),
];

pub fn sysfs_tar() -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, text) in SYSFS {
        let (mut header, mut padded) = (tar::Header::new_gnu(), text.as_bytes().to_vec());
        padded.resize(4096, 0);
        header.set_size(4096);
        archive.append_data(&mut header, format!("host/sys/devices/system/{path}"), &padded[..]).unwrap();
    }
    archive.into_inner().unwrap()
}

#[test]
fn hwloc_gives_each_cpu_to_one_node_and_orders_the_latency_table() {
    let text = text_fixture("machines/two-sockets.xml");
    let (machine, warnings) = topology(text.clone());
    assert_eq!((brief(&machine).as_str(), warnings.as_str()), ("2::4096 3:0-1:1024 8:32-33:2048", ""));
    assert_eq!(machine.distances.unwrap(), [[10, 15, 25], [14, 10, 21], [24, 22, 10]]);
    let problem = refusal(text.replace("1073741824", "1 GB"));
    assert!(problem.line == Some(10) && problem.message.contains("`1 GB`"), "{problem}");
    let (cut, warnings) = topology(&text[..text.find("subtype").unwrap()]);
    assert!(brief(&cut) == "8:32-33:2048" && cut.distances.is_none() && warnings.contains("cut off"));
}

#[test]
fn lscpu_reads_alike_in_every_form() {
    let text = text_fixture("machines/lscpu.txt");
    let rows = |separator: &str| {
        (0..16).map(|cpu| format!("{cpu}{separator}0{separator}{}\n", cpu % 2)).collect::<String>()
    };
    let json = r#"{"lscpu": [{"field": "NUMA:", "data": null, "children": [
        {"field": "NUMA node0 CPU(s):", "data": "0-14:2"}, {"field": "NUMA node1 CPU(s):", "data": "1-15:2"}]}]}"#;
    let forms = [
        text.clone(),
        text.lines().map(|line| format!("> {line}\n")).collect(),
        "Nœud NUMA\u{a0}0 de processeur(s)\u{a0}: 0-14:2\n12:00:01 NUMA 节点1 CPU：1-15:2\n".into(),
        json.into(),
        "On-line CPU(s) mask: ffff\nNUMA node0 CPU(s): 5555\nNUMA node1 CPU(s): aaaa\n".into(),
        format!("CPU NODE\n{}", rows(" ").replace(" 0 ", " ")),
        format!("# CPU,Socket,Node\n{}", rows(",")),
        format!("CPU SOCKET NODE\n{}", rows("  ")),
    ];
    for form in forms {
        assert_eq!(
            brief(&topology(form.clone()).0),
            "0:0,2,4,6,8,10,12,14:? 1:1,3,5,7,9,11,13,15:?",
            "{form}"
        );
    }
    let (cut, warnings) = topology(text.replace("1-15:2\n", "1"));
    assert!(brief(&cut).ends_with("1:?:?") && warnings.contains("cut short"));
}

#[test]
fn sysfs_reads_alike_from_a_tar_and_from_grep() {
    let lines = SYSFS.iter().flat_map(|(path, text)| {
        text.lines().map(move |line| format!("/sys/devices/system/{path}:{line}\n"))
    });
    for bytes in [sysfs_tar(), gzip(&sysfs_tar()), lines.collect::<String>().into()] {
        let (machine, warnings) = topology(bytes);
        assert_eq!((brief(&machine).as_str(), warnings.as_str()), ("2:0-1:4 10:2:2", ""));
        assert_eq!(machine.distances.unwrap(), [[10, 20], [21, 10]]);
    }
    let (cut, warnings) = topology(&sysfs_tar()[..4 * 4608 + 600]);
    assert!(brief(&cut) == "10:2:2" && warnings.contains("cut off"), "{warnings}");
}

#[test]
fn a_machine_reads_the_same_however_it_was_saved() {
    for name in ["two-sockets.xml", "lscpu.txt", "mlc.txt"] {
        let text = text_fixture(&format!("machines/{name}"));
        for (how, bytes) in savings(&text) {
            let (saved, plain) = (open(bytes).unwrap(), open(text.clone()).unwrap());
            assert_eq!(
                (saved.topology(), saved.content.speeds()),
                (plain.topology(), plain.content.speeds()),
                "{name}, {how}"
            );
        }
    }
}

#[test]
fn sockets_that_read_less_together_than_one_by_one_get_that_limit() {
    let text = text_fixture("machines/mlc.txt");
    let with_peak = |mbps: f64| {
        let is_kept = |line: &&str| {
            let cells = Vec::from_iter(line.split_whitespace().filter_map(|cell| cell.parse::<f64>().ok()));
            !matches!(cells[..], [_, _, load] if load > mbps)
        };
        imported(&Vec::from_iter(text.lines().filter(is_kept)).join("\n"), None).spec
    };
    let limits = [194_000.0, 180_000.0, 150_000.0, 100_000.0]
        .map(|mbps| with_peak(mbps).interconnect.snoop_limit_gbps);
    assert_eq!(limits, [None, None, Some(150.0), None]);
    let curve = loaded_latency(&Machine::new(with_peak(150_000.0)).unwrap());
    assert!((curve.last().unwrap().bandwidth_mbps / 150_000.0 - 1.0).abs() < 0.02);
}

#[test]
fn mlc_gives_back_the_speeds_that_its_figures_were_made_from() {
    let text = text_fixture("machines/mlc.txt");
    let Imported { spec, cpus, notes } = imported(&text.replace('.', ",").replace(",,,", "..."), None);
    assert!(cpus == Cpus::Assumed && notes.join("").contains("16 CPUs are assumed for node 0-1"));
    assert_eq!(spec.memory.queue_ns, 20.0);
    let machine = Machine::new(spec).unwrap();
    assert_eq!(
        [(0, 0), (0, 1), (1, 0), (1, 2)].map(|(from, home)| machine.idle_ns(from, home)),
        [80.0, 140.0, 130.0, 300.0]
    );
    let bandwidth = |from, to| {
        machine.links.iter().find(|link| (link.from, link.to) == (from, to)).map(|link| link.bandwidth_gbps)
    };
    assert_eq!([bandwidth(0, 1), bandwidth(1, 0), bandwidth(2, 0)], [Some(50.0), Some(40.0), None]);
    let points = loaded_latency(&machine);
    assert!(points.last().unwrap().bandwidth_mbps > 190_000.0);
    for point in points.iter().filter(|point| point.bandwidth_mbps < 180_000.0) {
        let load = point.bandwidth_mbps / 200_000.0;
        assert!((point.latency_ns / (80.0 + 20.0 * load / (1.0 - load)) - 1.0).abs() < 0.01, "{point:?}");
    }
    assert_eq!(refusal(text.replace(" 130.0", "lots")).line, Some(7));
    let with_writes = open(text.replace("Read-only", "2:1 read-write")).unwrap();
    assert!(with_writes.content.speeds().unwrap().bandwidths_mbps.is_empty());
    assert!(matches!(
        open("Intel(R) Memory Latency Checker - v3.11\n").unwrap().content,
        Content::Unusable(..)
    ));
}

#[test]
fn nodes_and_speeds_join_in_either_order() {
    let nodes = "node 0 cpus: 0 2\nnode 0 size: 1024 MB\nnode 1 cpus: 1 3\nnode 1 size: 2048 MB\nnode 2 cpus:\nnode 2 size: 512 MB\n";
    let mlc = text_fixture("machines/mlc.txt");
    for [first, second] in [[nodes, &mlc], [&mlc, nodes]] {
        let Imported { spec, cpus, .. } = imported(second, Some(&imported(first, None).spec));
        let machine = Machine::new(spec).unwrap();
        assert!(cpus != Cpus::Assumed);
        assert_eq!(
            (brief(&machine.topology()).as_str(), machine.idle_ns(0, 1)),
            ("0:0,2:1024 1:1,3:2048 2::512", 140.0)
        );
    }
    let other_host = imported(
        "NUMA node0 CPU(s): 0-1\nNUMA node1 CPU(s): 2-3\nNUMA node2 CPU(s):\n",
        Some(&imported(nodes, None).spec),
    );
    assert_eq!(other_host.spec.nodes[1].memory_gib, 64.0);
    assert!(imported("NUMA node0 CPU(s): 0-1\n", Some(&other_host.spec)).notes[0].contains("replaces"));
}

#[test]
fn a_trace_may_describe_its_machine_in_comments() {
    for comment in ["NUMA node0 CPU(s): 0-3", "Intel(R) Memory Latency Checker - v3.9"] {
        assert!(open(format!("# {comment}\n0x1000 R\n0x2000 W\n")).unwrap().inspection.usable, "{comment}");
    }
}

#[test]
fn files_name_their_cpu_and_count_its_sockets() {
    let nodes = "NUMA node0 CPU(s): 0-1\nNUMA node1 CPU(s): 2-3\n";
    let grep = "node0/cpulist:0\n/proc/cpuinfo:";
    let xml = r#"<topology><object type="Package"><info name="CPUModel" value="AMD EPYC 9654  96-Core "/>
        <object type="NUMANode" os_index="0" cpuset="0x1"/></object></topology>"#;
    let cases = [
        (
            format!("Model name: Intel(R) Xeon(R) Platinum 8480+\nSocket(s): 1\n{nodes}"),
            "Intel(R) Xeon(R) Platinum 8480+",
            Some(1),
        ),
        (
            format!("Kern(e) pro Sockel: 8\nSockel: 2\nModellname: AMD EPYC 7302\n{nodes}"),
            "AMD EPYC 7302",
            Some(2),
        ),
        (format!("Model name: Neoverse-V2\nBIOS Model name: AWS Graviton4\n{nodes}"), "AWS Graviton4", None),
        (format!("Model name: POWER9\n{nodes}"), "POWER9", None),
        (xml.into(), "AMD EPYC 9654 96-Core", Some(1)),
        (format!("{grep}model name\t: AMD EPYC 7543\n"), "AMD EPYC 7543", None),
        (format!("{grep}CPU implementer\t: 0x48\ncpuinfo:CPU part\t: 0xd01\n"), "Kunpeng-920", None),
    ];
    for (text, name, sockets) in cases {
        let (read, _) = topology(text);
        assert_eq!((read.cpu.as_deref(), read.sockets), (Some(name), sockets));
    }
    assert_eq!(topology("# CPU,Core,Socket,Node\n0,0,0,0\n1,1,0,1\n2,2,1,2\n3,3,1,3\n").0.sockets, Some(2));
}

#[test]
fn measured_speeds_overrule_those_of_the_cpu_and_its_other_constants_stay() {
    let nodes = "Model name: Intel(R) Xeon(R) Gold 6548Y+\nNUMA node0 CPU(s): 0\nNUMA node1 CPU(s): 1\nNUMA node2 CPU(s):\n";
    let peaks = "Measuring Peak Memory Bandwidths\nALL Reads : 200000.0\n1:1 Reads-Writes : 160000.0\n";
    let mlc = text_fixture("machines/mlc.txt") + peaks;
    for [first, second] in [[nodes, &mlc], [&mlc, nodes]] {
        let saved = imported(second, Some(&imported(first, None).spec)).spec.to_brief_json();
        let machine = Machine::new(MachineSpec::from_json(saved).unwrap()).unwrap();
        let figures = machine.figures();
        let figure = |key| figures.iter().find(|figure| figure.key == key).map(|it| (it.most, it.origin));
        assert_eq!(figure("node_bandwidth_gbps"), Some((100.0, Origin::Measured)));
        assert_eq!(figure("socket_link_gbps"), Some((50.0, Origin::Measured)));
        assert_eq!(figure("memory.write_cost"), Some((1.5, Origin::Measured)));
        assert_eq!(figure("interconnect.store_hold"), Some((1.2, Origin::LookedUp)));
        assert_eq!(figure("cores.misses"), Some((24.0, Origin::Assumed)));
    }
}
