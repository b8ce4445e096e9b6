//! Prometheus's text format: base units, counters rather than rates, and no series for what is unknown.
//! Processes come and go too fast to be labels, so only groups are.

use crate::rates::Key;
use crate::views::{Host, NodeTick, Tenant, TenantKind, Tick};
use itertools::Itertools;
use std::collections::BTreeMap;

/// The kernel's `USER_HZ`.
const TICKS_PER_S: f64 = 100.0;

/// The metric for one of the monitor's counters, and its help. Its name starts with the label of its place.
fn metric_of(counter: &str) -> Option<(&'static str, &'static str)> {
    Some(match counter {
        "busy_ticks" => ("node_cpu_busy_seconds", "Time that the node's CPUs were busy."),
        "idle_ticks" => ("node_cpu_idle_seconds", "Time that the node's CPUs were idle, waiting or stolen."),
        "numa_hit" => ("node_allocations", "Pages allocated on the node. This does not count accesses."),
        "numa_foreign" => {
            ("node_allocation_misses", "Allocations that were meant for the node and went to another.")
        }
        "pgpromote_success" => ("node_promoted_pages", "Pages promoted to the node from slower memory."),
        "pgdemote_kswapd" => ("node_demoted_pages", "Pages demoted from the node to slower memory."),
        "cycles" => ("node_cycles", "Cycles of the node's CPUs."),
        "instructions" => ("node_instructions", "Instructions of the node's CPUs."),
        "cache-misses" => ("node_cache_misses", "perf's cache-misses."),
        "node-loads" => ("node_loads", "perf's node-loads."),
        "node-load-misses" => ("node_load_misses", "perf's node-load-misses."),
        "numa_hint_faults" => {
            ("hint_faults", "Hint faults, with which automatic NUMA balancing samples page use.")
        }
        "numa_hint_faults_local" => {
            ("local_hint_faults", "Hint faults that left their page on the faulting node.")
        }
        "numa_pages_migrated" => ("migrated_pages", "Pages that automatic NUMA balancing moved."),
        "read_bytes" => ("socket_read_bytes", "Bytes read from the socket's memory controllers."),
        "written_bytes" => ("socket_written_bytes", "Bytes written to the socket's memory controllers."),
        "sent_bytes" => ("socket_sent_bytes", "Data sent to other sockets."),
        _ => return None,
    })
}

#[derive(Default)]
struct Families(BTreeMap<String, String>);

impl Families {
    fn add(&mut self, name: &str, help: &str, labels: &[(&str, &dyn ToString)], value: Option<f64>) {
        let Some(value) = value else { return };
        let kind = if name.ends_with("_total") { "counter" } else { "gauge" };
        let heading = || format!("# HELP numalab_{name} {help}\n# TYPE numalab_{name} {kind}\n");
        let escaped = |text: String| text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n");
        let labels =
            labels.iter().map(|(label, text)| format!("{label}=\"{}\"", escaped(text.to_string()))).join(",");
        *self.0.entry(name.into()).or_insert_with(heading) +=
            &format!("numalab_{name}{{{labels}}} {value}\n");
    }

    fn add_node(&mut self, node: &NodeTick) {
        let mut gauge = |name, bytes: Option<u64>, help| {
            self.add(name, help, &[("node", &node.id)], bytes.map(|bytes| bytes as f64))
        };
        gauge("node_memory_bytes", node.memory_bytes, "The size of the node's memory.");
        let help = "The node's memory that is not free, including the page cache.";
        gauge("node_memory_used_bytes", node.memory_used_bytes, help);
        gauge("node_file_bytes", node.file_bytes, "Page cache, without shared memory.");
        gauge("node_hugetlb_bytes", node.hugetlb_bytes, "Memory reserved for hugetlb pages.");
    }

    fn add_group(&mut self, group: &Tenant) {
        let (kind, path) = (group.kind.noun().to_lowercase(), group.cgroup.clone().unwrap_or_default());
        let labels: [(&str, &dyn ToString); 3] = [("cgroup", &path), ("kind", &kind), ("name", &group.name)];
        let help = "Inferred: the group's remote memory, which is what would have to move to be on the nodes where its threads run.";
        self.add("group_far_bytes", help, &labels, group.far_bytes.map(|bytes| bytes as f64));
        let mut on_node = |name, help, node: u32, value| {
            self.add(name, help, &[&labels[..], &[("node", &node)]].concat(), Some(value))
        };
        for (&node, &bytes) in group.bytes_by_node.iter().flatten() {
            let help = "The group's memory on the node, including page cache and hugetlb pages.";
            on_node("group_memory_bytes", help, node, bytes as f64);
        }
        for (&node, &count) in &group.threads_by_node {
            on_node("group_threads", "The group's threads that last ran on the node.", node, count.into());
        }
    }
}

pub fn text(
    Host { machine, name, kernel, is_guest, .. }: &Host,
    tick: Option<&Tick>,
    totals: &[(Key, u64)],
) -> String {
    let mut all = Families::default();
    let help = "The host's name and kernel, and whether it is a VM.";
    all.add("host_info", help, &[("hostname", name), ("kernel", kernel), ("guest", is_guest)], Some(1.0));
    for node in &machine.nodes {
        let (help, count) = ("The number of CPUs on the node.", Some(node.cpu_count.into()));
        all.add("node_cpus", help, &[("node", &node.id), ("socket", &node.socket)], count);
    }
    for link in &machine.links {
        let [from, to] = [link.from, link.to].map(|end| machine.nodes[end as usize].id);
        let help = "A link, inferred from the firmware's distances.";
        all.add("link_info", help, &[("from", &from), ("to", &to)], Some(1.0));
    }
    for ((counter, place), count) in totals {
        let Some((name, help)) = metric_of(counter) else { continue };
        let label = name.split('_').next().unwrap_or_default();
        let labels = Vec::from_iter(place.iter().map(|id| (label, id as &dyn ToString)));
        let per_unit = if counter.ends_with("_ticks") { TICKS_PER_S } else { 1.0 };
        all.add(&format!("{name}_total"), help, &labels, Some(*count as f64 / per_unit));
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
