//! Prometheus's text format: base units, counters rather than rates, and no series for what is unknown.
//! Processes come and go too fast to be labels, so only groups are.

use crate::rates::Key;
use crate::views::{Host, NodeTick, Tenant, TenantKind, Tick};
use std::collections::BTreeMap;

/// The monitor's name for it, the metric's, the label of its place, its worth, and its help.
const COUNTERS: [(&str, &str, &str, f64, &str); 17] = [
    ("busy_ticks", "node_cpu_busy_seconds", "node", 0.01, "Time that the node's CPUs were busy."),
    (
        "idle_ticks",
        "node_cpu_idle_seconds",
        "node",
        0.01,
        "Time that the node's CPUs were idle, waiting or stolen.",
    ),
    (
        "numa_hit",
        "node_allocations",
        "node",
        1.0,
        "Pages allocated on the node. This does not count accesses.",
    ),
    (
        "numa_foreign",
        "node_allocation_misses",
        "node",
        1.0,
        "Allocations that were meant for the node and went to another.",
    ),
    (
        "pgpromote_success",
        "node_promoted_pages",
        "node",
        1.0,
        "Pages promoted to the node from slower memory.",
    ),
    ("pgdemote_kswapd", "node_demoted_pages", "node", 1.0, "Pages demoted from the node to slower memory."),
    ("cycles", "node_cycles", "node", 1.0, "Cycles of the node's CPUs."),
    ("instructions", "node_instructions", "node", 1.0, "Instructions of the node's CPUs."),
    ("cache-misses", "node_cache_misses", "node", 1.0, "perf's cache-misses."),
    ("node-loads", "node_loads", "node", 1.0, "perf's node-loads."),
    ("node-load-misses", "node_load_misses", "node", 1.0, "perf's node-load-misses."),
    (
        "numa_hint_faults",
        "hint_faults",
        "",
        1.0,
        "Hint faults, with which automatic NUMA balancing samples page use.",
    ),
    (
        "numa_hint_faults_local",
        "local_hint_faults",
        "",
        1.0,
        "Hint faults that left their page on the faulting node.",
    ),
    ("numa_pages_migrated", "migrated_pages", "", 1.0, "Pages that automatic NUMA balancing moved."),
    ("read_bytes", "socket_read_bytes", "socket", 1.0, "Bytes read from the socket's memory controllers."),
    (
        "written_bytes",
        "socket_written_bytes",
        "socket",
        1.0,
        "Bytes written to the socket's memory controllers.",
    ),
    ("sent_bytes", "socket_sent_bytes", "socket", 1.0, "Data sent to other sockets."),
];

#[derive(Default)]
struct Families(BTreeMap<String, String>);

impl Families {
    fn add(&mut self, name: &str, help: &str, labels: &[(&str, &dyn ToString)], value: Option<f64>) {
        let Some(value) = value else { return };
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let family = self
            .0
            .entry(name.into())
            .or_insert_with(|| format!("# HELP numalab_{name} {help}\n# TYPE numalab_{name} {kind}\n"));
        let escaped = |text: String| text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        let labels = Vec::from_iter(
            labels.iter().map(|(label, text)| format!("{label}=\"{}\"", escaped(text.to_string()))),
        );
        *family += &format!("numalab_{name}{{{}}} {value}\n", labels.join(","));
    }

    fn add_node(&mut self, node: &NodeTick) {
        let gauges = [
            ("node_memory_bytes", "The size of the node's memory.", node.memory_bytes),
            (
                "node_memory_used_bytes",
                "The node's memory that is not free, including the page cache.",
                node.memory_used_bytes,
            ),
            ("node_file_bytes", "Page cache, without shared memory.", node.file_bytes),
            ("node_hugetlb_bytes", "Memory reserved for hugetlb pages.", node.hugetlb_bytes),
        ];
        for (name, help, bytes) in gauges {
            self.add(name, help, &[("node", &node.id)], bytes.map(|bytes| bytes as f64));
        }
    }

    fn add_group(&mut self, group: &Tenant) {
        let (kind, path) = (group.kind.noun().to_lowercase(), group.cgroup.clone().unwrap_or_default());
        let labels: [(&str, &dyn ToString); 3] = [("cgroup", &path), ("kind", &kind), ("name", &group.name)];
        let help = "Inferred: the group's remote memory, which is what would have to move to be on the nodes where its threads run.";
        self.add("group_far_bytes", help, &labels, group.far_bytes.map(|bytes| bytes as f64));
        for (node, bytes) in group.bytes_by_node.iter().flatten() {
            self.add(
                "group_memory_bytes",
                "The group's memory on the node, including page cache and hugetlb pages.",
                &[&labels[..], &[("node", node)]].concat(),
                Some(*bytes as f64),
            );
        }
        for (node, count) in &group.threads_by_node {
            self.add(
                "group_threads",
                "The group's threads that last ran on the node.",
                &[&labels[..], &[("node", node)]].concat(),
                Some((*count).into()),
            );
        }
    }
}

pub fn text(
    Host { machine, name, kernel, is_guest, .. }: &Host,
    tick: Option<&Tick>,
    totals: &[(Key, u64)],
) -> String {
    let mut all = Families::default();
    all.add(
        "host_info",
        "The host's name and kernel, and whether it is a VM.",
        &[("hostname", name), ("kernel", kernel), ("guest", is_guest)],
        Some(1.0),
    );
    for node in &machine.nodes {
        all.add(
            "node_cpus",
            "The number of CPUs on the node.",
            &[("node", &node.id), ("socket", &node.socket)],
            Some(node.cpu_count.into()),
        );
    }
    for link in &machine.links {
        let [from, to] = [link.from, link.to].map(|end| machine.nodes[end as usize].id);
        all.add(
            "link_info",
            "A link, inferred from the firmware's distances.",
            &[("from", &from), ("to", &to)],
            Some(1.0),
        );
    }
    for ((own, place), count) in totals {
        let Some((_, name, label, worth, help)) = COUNTERS.iter().find(|counter| counter.0 == *own) else {
            continue;
        };
        let labels = Vec::from_iter(place.iter().map(|id| (*label, id as &dyn ToString)));
        all.add(&format!("{name}_total"), help, &labels, Some(*count as f64 / worth.recip()));
    }
    if let Some(tick) = tick {
        tick.nodes.iter().for_each(|node| all.add_node(node));
        tick.tenants
            .iter()
            .filter(|tenant| tenant.kind != TenantKind::Process)
            .for_each(|group| all.add_group(group));
        all.add("balancing_mode", "kernel.numa_balancing.", &[], tick.balancing.mode.map(f64::from));
        all.add("findings", "How many findings the live view shows.", &[], Some(tick.findings.len() as f64));
    }
    all.0.into_values().collect()
}
