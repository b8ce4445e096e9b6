//! The host's nodes, and what any user can read of them.

use crate::rates::{Rates, percent, rounded};
use crate::root::{Root, kib_after, number_after};
use crate::views::{Balancing, NodeTick};
use itertools::Itertools;
use numalab_base::{Problem, Result};
use numalab_model::machine::device::Device;
use numalab_model::machine::topology::Topology;
use numalab_readers::{PCI_FILES, SysfsTree};
use std::collections::BTreeMap;

pub const NODES: &str = "sys/devices/system/node";
const ONLINE_CPUS: &str = "sys/devices/system/cpu/online";

/// By node id, the numbers of its blocks.
type Blocks = Vec<(u32, Vec<u64>)>;

pub struct Nodes {
    pub topology: Topology,
    node_of_cpu: BTreeMap<u32, u32>,
    /// A kernel without NUMA has no folder for its one node.
    pub has_folders: bool,
}

impl Nodes {
    pub fn find(root: &Root) -> Result<Self> {
        let (ids, mut tree) = (root.numbered(NODES, "node"), SysfsTree::default());
        let mut add = |name: &str, path: &str| root.text(path).map(|text| tree.add(name, &text));
        add("cpu/online", ONLINE_CPUS).ok_or_else(|| {
            Problem::new("live monitoring reads Linux's /proc and /sys, and this system has none")
                .hint("Run `numalab serve` on a Linux host, and open the address that it prints.")
        })?;
        for (id, file) in ids.iter().flat_map(|id| ["cpulist", "distance", "meminfo"].map(|file| (id, file)))
        {
            add(&format!("node{id}/{file}"), &format!("{NODES}/node{id}/{file}"));
        }
        add("cpuinfo", "proc/cpuinfo");
        if ids.is_empty() {
            add("node0/cpulist", ONLINE_CPUS);
            add("node0/meminfo", "proc/meminfo");
        }
        let topology = tree.topology()?;
        Ok(Self { node_of_cpu: topology.nodes_of_cpus(), topology, has_folders: !ids.is_empty() })
    }

    pub fn of_cpu(&self, cpu: u32) -> Option<u32> {
        self.node_of_cpu.get(&cpu).copied()
    }

    pub fn cpus(&self) -> Vec<u32> {
        self.node_of_cpu.keys().copied().collect()
    }

    /// The id of the only node, if there is but one.
    pub fn only(&self) -> Option<u32> {
        self.topology.nodes.iter().map(|node| node.id).exactly_one().ok()
    }

    /// The size of one of the largest caches.
    pub fn cache_bytes(&self, root: &Root) -> Option<u64> {
        root.caches_of(*self.cpus().first()?).map(|(_, bytes)| bytes).max()
    }

    /// The size of a block of physical memory, and each node's blocks.
    pub fn blocks(&self, root: &Root) -> Option<(u64, Blocks)> {
        let size = root.text("sys/devices/system/memory/block_size_bytes")?;
        let of_node = |id| root.numbered(&format!("{NODES}/node{id}"), "memory").into_iter().map(u64::from);
        let blocks = self.topology.nodes.iter().map(|node| (node.id, of_node(node.id).collect()));
        Some((u64::from_str_radix(size.trim(), 16).ok().filter(|&size| size > 0)?, blocks.collect()))
    }

    pub fn read(&self, root: &Root, rates: &mut Rates, span_s: f64) -> Vec<NodeTick> {
        let times = self.cpu_times(&root.text("proc/stat").unwrap_or_default());
        // With `vm.numa_stat=0` the counts stand still, which would read as no allocations.
        let counts_allocations = root.value("proc/sys/vm/numa_stat") != Some(0);
        let read = |id: u32| {
            let file = |name: &str| root.text(&format!("{NODES}/node{id}/{name}")).unwrap_or_default();
            let meminfo = if self.has_folders { Some(file("meminfo")) } else { root.text("proc/meminfo") };
            let bytes = |key| kib_after(meminfo.as_ref()?, key);
            let (vmstat, numastat) =
                (file("vmstat"), if counts_allocations { file("numastat") } else { String::new() });
            let mut growth = |name, count| rates.growth((name, Some(id)), count);
            let [working, idle] = [("busy_ticks", 0), ("idle_ticks", 1)]
                .map(|(name, at)| growth(name, times.get(&id).map(|times| times[at])));
            let mut rate = |text: &str, keys: &[&'static str]| {
                let sum = keys.iter().filter_map(|key| number_after(text, key)).reduce(u64::saturating_add);
                growth(keys[0], sum).map(|grown| rounded(grown / span_s))
            };
            let [hugetlb_bytes, hugetlb_free_bytes] = huge_pages(root, id);
            let (all, free, files) =
                (bytes("MemTotal:"), bytes("MemFree:"), bytes("FilePages:").or(bytes("Cached:")));
            NodeTick {
                id,
                memory_bytes: all,
                memory_used_bytes: all.zip(free).and_then(|(all, free)| all.checked_sub(free)),
                // Linux counts shared memory with the files, but cannot drop it.
                file_bytes: files.map(|all| all.saturating_sub(bytes("Shmem:").unwrap_or(0))),
                hugetlb_bytes,
                hugetlb_free_bytes,
                cpu_pct: working.zip(idle).and_then(|(working, idle)| percent(working, working + idle)),
                allocations_per_s: rate(&numastat, &["numa_hit", "numa_miss"]),
                misses_per_s: rate(&numastat, &["numa_foreign"]),
                promotions_per_s: rate(&vmstat, &["pgpromote_success"]),
                demotions_per_s: rate(
                    &vmstat,
                    &["pgdemote_kswapd", "pgdemote_direct", "pgdemote_khugepaged", "pgdemote_proactive"],
                ),
                events_per_s: BTreeMap::new(),
            }
        };
        self.topology.nodes.iter().map(|node| node.id).map(read).collect()
    }

    /// By node: the ticks at work and the ticks idle. Guest time is part of user time already.
    fn cpu_times(&self, stat: &str) -> BTreeMap<u32, [u64; 2]> {
        let mut times = BTreeMap::new();
        for line in stat.lines().take_while(|line| line.starts_with("cpu")) {
            let mut words = line.split_whitespace();
            let Some(node) = words.next().and_then(|name| self.of_cpu(name[3..].parse().ok()?)) else {
                continue;
            };
            let sums: &mut [u64; 2] = times.entry(node).or_default();
            for (column, ticks) in words.take(8).enumerate() {
                // Idle, waiting for I/O, and stolen by the hypervisor.
                sums[usize::from([3, 4, 7].contains(&column))] += ticks.parse().unwrap_or(0);
            }
        }
        times
    }
}

/// [`Nodes`] and so recordings do without them, since their names may be private.
pub fn devices(root: &Root) -> Vec<Device> {
    let mut tree = SysfsTree::default();
    for path in device_files(root) {
        root.text(&path).inspect(|text| tree.add(&path, text));
    }
    tree.devices()
}

/// The files that show the GPUs and the network cards.
pub fn device_files(root: &Root) -> Vec<String> {
    let folders =
        root.names("sys/bus/pci/devices").into_iter().map(|address| format!("sys/bus/pci/devices/{address}"));
    let cards = folders.flat_map(|folder| PCI_FILES.map(|file| format!("{folder}/{file}")));
    let interfaces =
        root.names("sys/class/net").into_iter().map(|name| format!("sys/class/net/{name}/device/numa_node"));
    cards.chain(interfaces).collect()
}

/// All, and the free ones, in bytes. `meminfo` counts only the default size.
fn huge_pages(root: &Root, id: u32) -> [Option<u64>; 2] {
    let folder = format!("{NODES}/node{id}/hugepages");
    let sizes = root.names(&folder);
    ["nr_hugepages", "free_hugepages"].map(|file| {
        let bytes = |size: &String| {
            let kib: u64 = size.strip_prefix("hugepages-")?.strip_suffix("kB")?.parse().ok()?;
            Some(1024 * kib * root.value::<u64>(&format!("{folder}/{size}/{file}"))?)
        };
        sizes.iter().filter_map(bytes).reduce(|sum, bytes| sum + bytes)
    })
}

pub fn balancing_mode(root: &Root) -> Option<u32> {
    root.value("proc/sys/kernel/numa_balancing")
}

pub fn balancing(root: &Root, rates: &mut Rates, span_s: f64) -> Balancing {
    let vmstat = root.text("proc/vmstat").unwrap_or_default();
    let [all, local, migrated] = ["numa_hint_faults", "numa_hint_faults_local", "numa_pages_migrated"]
        .map(|key| rates.growth((key, None), number_after(&vmstat, key)).map(|grown| grown / span_s));
    Balancing {
        mode: balancing_mode(root),
        hint_faults_per_s: all.map(rounded),
        remote_hint_faults_per_s: all.zip(local).map(|(all, local)| rounded((all - local).max(0.0))),
        migrated_pages_per_s: migrated.map(rounded),
    }
}
