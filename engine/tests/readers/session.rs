//! Pasted sessions: each tool's output, and any mix of them. The fixtures are all of one made-up host.

use crate::{open, savings, text_fixture};
use numalab_advisor::diagnose::{Diagnosis, Notes, diagnose};
use numalab_model::machine::cpu_list;
use numalab_model::machine::topology::Topology;
use numalab_readers::SessionReader;
use numalab_readers::evidence::Evidence;
use rand_xoshiro::SplitMix64;
use rand_xoshiro::rand_core::{Rng, SeedableRng};
use serde_json::{Value, json};

/// Each fixture, with the command that prints it.
pub const PARTS: [(&str, &str); 19] = [
    ("numactl", "numactl -H"),
    ("lscpu", "lscpu"),
    ("lstopo", "lstopo"),
    ("likwid-topology", "likwid-topology"),
    ("virsh", "virsh capabilities"),
    ("sysfs", "grep -r . /sys/devices/system/node"),
    ("mlc", "./mlc --latency_matrix"),
    ("nvidia-smi", "nvidia-smi topo -m"),
    ("taskset", "taskset -p 900"),
    ("proc-status", "cat /proc/900/status"),
    ("ps", "ps -Lo pid,tid,psr,pcpu,comm -p 900"),
    ("numastat-p", "numastat -p 900"),
    ("numa-maps", "sudo cat /proc/900/numa_maps"),
    ("numastat-m", "numastat -m"),
    ("numastat", "numastat"),
    ("vmstat", "grep numa /proc/vmstat"),
    ("pcm-memory", "sudo pcm-memory"),
    ("perf-stat", "perf stat -e cycles,node-loads,node-load-misses -p 900"),
    ("numactl-show", "numactl --show"),
];

pub fn part(name: &str) -> String {
    text_fixture(&format!("session/{name}.txt"))
}

pub fn evidence(text: impl Into<Vec<u8>>) -> Evidence {
    let mut reader = SessionReader::default();
    assert!(reader.add_file(None, Box::new(text.into())).unwrap().is_none(), "not taken for pasted output");
    reader.finish()
}

pub fn diagnosed(text: &str) -> Diagnosis {
    diagnose(&evidence(text), Vec::new(), Notes::default())
}

fn answer(diagnosis: &Diagnosis) -> Value {
    json!([
        diagnosis.machine,
        diagnosis.devices,
        diagnosis.findings,
        diagnosis.unseen,
        diagnosis.left_out,
        diagnosis.next
    ])
}

fn machine(text: &str) -> Topology {
    open(text).unwrap().topology().unwrap().clone()
}

fn cpus(topology: &Topology) -> Vec<Option<String>> {
    topology.nodes.iter().map(|node| node.cpus.as_deref().map(cpu_list::format)).collect()
}

fn devices(topology: &Topology) -> Vec<(&str, Option<u32>)> {
    topology.devices.iter().map(|device| (device.name.as_str(), device.node)).collect()
}

#[test]
fn each_tool_is_known_by_itself_however_it_was_saved() {
    for name in PARTS.map(|(name, _)| name).into_iter().chain(["uprof", "kernel"]) {
        let format = name.trim_end_matches("-p").trim_end_matches("-m");
        assert_eq!(open(part(name)).unwrap().inspection.format, format);
        assert_eq!(evidence(part(name)).formats(), [format]);
        let quoted = String::from_iter(part(name).lines().map(|line| format!("> {line}\n")));
        for (saving, bytes) in savings(&part(name)).into_iter().chain([("quoted", quoted.into())]) {
            let saved = diagnose(&evidence(bytes), Vec::new(), Notes::default());
            assert_eq!(answer(&saved), answer(&diagnosed(&part(name))), "{name}, {saving}");
        }
    }
}

#[test]
fn every_listing_gives_the_machine_that_numactl_does() {
    let truth = machine(&part("numactl"));
    for name in ["lstopo", "likwid-topology", "virsh"] {
        let read = machine(&part(name));
        assert_eq!(cpus(&read), cpus(&truth), "{name}");
        assert!(read.nodes.iter().all(|node| node.memory_bytes == Some(32 << 30)), "{name}");
        assert_eq!(read.distances, truth.distances.clone().filter(|_| name != "lstopo"), "{name}");
        assert_eq!(read.sockets, Some(2), "{name}");
    }
}

#[test]
fn a_listing_that_is_cut_anywhere_never_gives_a_wrong_figure() {
    let truth = machine(&part("numactl"));
    for text in ["lstopo", "likwid-topology", "virsh"].map(part) {
        for end in 0..text.len() {
            let Some(read) = open(&text[..end]).ok().and_then(|opened| opened.topology().cloned()) else {
                continue;
            };
            for (node, whole) in read.nodes.iter().zip(&truth.nodes) {
                assert!(node.cpus.is_none() || node.cpus == whole.cpus, "{}", &text[..end]);
                assert!(
                    node.memory_bytes.is_none() || node.memory_bytes == whole.memory_bytes,
                    "{}",
                    &text[..end]
                );
            }
        }
    }
}

#[test]
fn gpus_and_cards_are_on_their_nodes_and_a_console_is_no_gpu() {
    for (name, card) in [("nvidia-smi", "mlx5_0"), ("lstopo", "ib0"), ("sysfs", "NIC0")] {
        assert_eq!(
            devices(&machine(&part(name))),
            [("GPU0", Some(0)), ("GPU1", Some(1)), (card, Some(1))],
            "{name}"
        );
    }
}

#[test]
fn an_old_drivers_gpus_find_their_nodes_by_their_cpus() {
    let old = "\tGPU0\tGPU1\tCPU Affinity\nGPU0\t X \tSOC\t4-7\nGPU1\tSOC\t X \t0-3\n";
    assert_eq!(devices(&machine(&(part("numactl") + old))), [("GPU0", Some(1)), ("GPU1", Some(0))]);
    assert_eq!(diagnosed(old).findings[0].commands[0], "numactl --physcpubind=4-7 --localalloc");
    let in_a_vm =
        "\tGPU0\tGPU1\tCPU Affinity\tNUMA Affinity\nGPU0\t X \tPHB\t0-7\t0-1\nGPU1\tPHB\t X \t0-7\t0-1\n";
    let unknown = diagnosed(&(part("numactl") + in_a_vm));
    assert!(unknown.devices.iter().all(|own| own.device.node.is_none() && own.command.is_none()));
    assert!(unknown.unseen[0].contains("no node for any GPU"));
}

#[test]
fn hwloc_1_nests_cpus_and_cards_under_their_node() {
    let text = "Machine (64GB)\n  NUMANode L#0 (P#0 32GB) + Socket L#0\n    Core L#0 + PU L#0 (P#0)\n  NUMANode L#1 (P#2 32GB)\n    \
                Socket L#1 + Core L#1 + PU L#1 (P#1)\n    HostBridge L#0\n      PCI 8086:1521\n        Net L#0 \"eth0\"\n  \
                HostBridge L#1\n    PCI 8086:1521\n      Net L#1 \"eth1\"\n";
    assert_eq!(cpus(&machine(text)), [Some("0".into()), Some("1".into())]);
    assert_eq!(devices(&machine(text)), [("eth0", Some(2)), ("eth1", None)]);
}

#[test]
fn uprof_reads_alike_by_metric_and_by_interval() {
    let series = "DF METRICS\nPackage-0,,,Package-1,,\nTotal Mem Bw (GB/s),Total Mem RdBw (GB/s),Total Mem WrBw (GB/s),\
                  Total Mem Bw (GB/s),Total Mem RdBw (GB/s),Total Mem WrBw (GB/s)\n2.6,2.0,0.6,26.0,20.0,6.0\n4.6,4.0,0.6,34.0,28.0,6.0\n";
    for text in
        [part("uprof"), series.into(), part("uprof").replace(',', ";").replace('.', ","), part("pcm-memory")]
    {
        assert!(diagnosed(&text).findings[0].text.contains("30.0 of the host's 33.6 GB/s"), "{text}");
    }
}

#[test]
fn any_order_with_or_without_prompts_gives_one_answer() {
    let prompts = ["$ ", "ops@box:~$ ", "[root@box ~]# ", "# "];
    let chatter = ["", "\nAnd this is what I get on the 2 nodes:\n\n", "```\n```\n"];
    for seed in 0..150 {
        let mut random = SplitMix64::seed_from_u64(seed);
        let mut below = |limit: usize| (random.next_u64() % limit as u64) as usize;
        // Without its prompt a `numa_maps` names no process, so `taskset` is always there to name it.
        let mut chosen = Vec::from_iter(
            PARTS.into_iter().filter(|(name, _)| *name == "taskset" || seed % 3 == 0 || below(2) == 0),
        );
        let expected = diagnosed(&String::from_iter(
            chosen.iter().map(|(name, command)| format!("$ {command}\n{}", part(name))),
        ));
        let mut text = String::new();
        while !chosen.is_empty() {
            let (name, command) = chosen.swap_remove(below(chosen.len()));
            let prompt = prompts.get(below(8)).map_or(String::new(), |prompt| format!("{prompt}{command}\n"));
            text += &[chatter[below(3)], &prompt, &part(name)].concat();
        }
        assert_eq!(answer(&diagnosed(&text)), answer(&expected), "seed {seed}:\n{text}");
        assert_eq!(expected.left_out, [""; 0], "seed {seed}");
    }
}

#[test]
fn a_command_between_two_tables_is_no_row() {
    let table = |sizes: &str| {
        format!(
            "Per-node process memory usage (in MBs)\nPID  Node 0 Node 1 Total\n7 (kvm) {sizes}\nTotal {sizes}\n"
        )
    };
    for between in
        ["# migratepages 333578 0 1", "migratepages 333578 0 1", "root@box:~# migratepages 333578 0 1"]
    {
        let text = format!("{}{between}\n{}", table("100 300 400"), table("0 400 400"));
        assert_eq!(open(text.clone()).unwrap().content.residents(), [(Some(7), f64::from(400 << 20))]);
        assert!(diagnosed(&text).findings[0].text.contains("held 75% of kvm (7), and now holds 100%"));
    }
}

#[test]
fn output_that_is_not_understood_is_listed_with_its_lines() {
    let free = "               total        used        free\nMem:            62Gi        22Gi        40Gi\nSwap:             0B          0B          0B\n";
    let listed = diagnosed(&format!(
        "{}$ free -h\n{free}$ numastat -p 900\nbash: numastat: command not found\n",
        part("numactl")
    ));
    assert!(listed.left_out[0].starts_with("Lines 12 to 15 (`free -h`): "), "{:?}", listed.left_out);
    assert!(listed.unseen[0].starts_with("Lines 16 to 17 (`numastat -p 900`): "), "{:?}", listed.unseen);
    let unprompted = diagnosed(&(part("numastat-m") + free));
    assert!(unprompted.left_out[0].starts_with("Lines 10 to 12: "), "{:?}", unprompted.left_out);
}

#[test]
fn another_hosts_listing_is_not_mixed_in() {
    let other = part("lscpu").replace("0-3", "0,2,4,6").replace("4-7", "1,3,5,7");
    let diagnosis = diagnosed(&(other + &part("numactl")));
    assert_eq!(cpus(&diagnosis.machine.unwrap()), cpus(&machine(&part("numactl"))));
    assert!(diagnosis.unseen[0].contains("another host"));
}

#[test]
fn a_broken_part_names_its_line_and_spares_the_rest() {
    let diagnosis =
        diagnosed(&format!("{}$ taskset -cp 900\npid 900's current affinity list: 3-1\n", part("numactl")));
    assert!(diagnosis.machine.is_some() && diagnosis.unseen[0].contains("line 13"), "{:?}", diagnosis.unseen);
}

#[test]
fn zero_bytes_and_no_break_spaces_lose_no_part() {
    let text = ["numactl", "taskset", "numastat-p"].map(part).concat();
    for pasted in [text.replace("(indexer)", "(indexer)\0"), text.replace(' ', "\u{a0}")] {
        assert_eq!(answer(&diagnosed(&pasted)), answer(&diagnosed(&text)));
    }
}

#[test]
fn too_many_commands_are_refused() {
    let problem = SessionReader::default().add_text(None, &"$ true\n".repeat(5000)).unwrap_err();
    assert!(problem.message.contains("at most 4096 commands"));
}
