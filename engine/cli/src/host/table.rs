//! One tick in 80 columns.

use crate::output::wrapped;
use itertools::Itertools;
use numalab_base::prose;
use numalab_host::views::{ByNode, Host, LiveFinding, SampleKind, Tenant, Tick, Watched};
use numalab_model::machine::cpu_list;
use unicode_truncate::UnicodeTruncateStr;
use unicode_width::UnicodeWidthStr;

const TENANTS: usize = 6;
const UNKNOWN: &str = "?";

fn clipped(text: &str, width: usize) -> String {
    let text = text.replace('\n', " ");
    if text.width() <= width { text } else { format!("{}…", text.unicode_truncate(width - 1).0) }
}

fn size(bytes: Option<u64>) -> String {
    bytes.map_or(UNKNOWN.into(), |bytes| if bytes == 0 { "0".into() } else { prose::bytes(bytes as f64) })
}

fn rate(per_s: Option<f64>) -> String {
    match per_s {
        None => UNKNOWN.into(),
        Some(rate) if rate >= 1e9 => format!("{:.1}G", rate / 1e9),
        Some(rate) if rate >= 1e6 => format!("{:.1}M", rate / 1e6),
        Some(rate) if rate >= 1e4 => format!("{:.0}k", rate / 1e3),
        Some(rate) => format!("{rate:.0}"),
    }
}

fn percent(pct: Option<f64>) -> String {
    pct.map_or(UNKNOWN.into(), |pct| format!("{pct:.0}%"))
}

/// The nodes that have a tenth or more of the largest amount.
fn main_nodes(amounts: ByNode<f64>) -> String {
    let largest = amounts.values().copied().fold(0.0, f64::max);
    cpu_list::format_set(
        amounts.into_iter().filter(|(_, amount)| *amount >= largest / 10.0).map(|(node, _)| node),
    )
}

fn by_node(bytes: &ByNode<u64>) -> String {
    bytes.iter().map(|(node, bytes)| format!("{} on node {node}", size(Some(*bytes)))).join(", ")
}

pub fn screen(host: &Host, tick: &Tick) -> String {
    let own = tick.overhead.cpu_pct.map_or(UNKNOWN.into(), prose::percent);
    let (name, memory) = (clipped(&host.name, 24), size(tick.overhead.memory_bytes));
    let mut lines = vec![format!("{name} (numalab itself uses {own} of a core and {memory})"), String::new()];
    lines.extend(nodes(tick));
    lines.push(String::new());
    lines.extend(tenants(tick));
    let blocks = tick.process.iter().map(process).chain(tick.findings.iter().map(finding));
    lines.extend(blocks.flat_map(|block| [String::new(), block.join("\n")]));
    let confirmation = tick.verdict.as_deref().and_then(crate::advice::confirmation);
    lines.extend(confirmation.into_iter().flat_map(|line| [String::new(), line]));
    let key = "Remote is inferred: the memory that is on other nodes than the threads. The rest is measured. ? is unknown. Age is the time since the row was read. `numalab live --help` explains each column.";
    let notes =
        tick.notes.iter().map(String::as_str).chain(host.is_guest.then_some(super::GUEST_NOTE)).chain([key]);
    lines.push(String::new());
    lines.extend(notes.map(|note| wrapped(note, 0)));
    lines.join("\n")
}

fn nodes(tick: &Tick) -> Vec<String> {
    let row = |[id, cpu, all, free, cache, huge, allocations, misses, promoted]: [&str; 9]| {
        format!(
            "{id:<4}{cpu:>5}{all:>11}{free:>11}{cache:>11}{huge:>11}{allocations:>9}{misses:>9}{promoted:>9}"
        )
    };
    let mut lines =
        vec![row(["Node", "CPU", "Size", "Free", "Cache", "Hugetlb", "Allocs/s", "Misses/s", "Promos/s"])];
    for node in &tick.nodes {
        let (id, cpu) = (node.id.to_string(), percent(node.cpu_pct));
        let [all, free, cache, huge] =
            [node.memory_bytes, node.free_bytes(), node.file_bytes, node.hugetlb_bytes].map(size);
        let [allocations, misses, promoted] =
            [node.allocations_per_s, node.misses_per_s, node.promotions_per_s].map(rate);
        lines.push(row([&id, &cpu, &all, &free, &cache, &huge, &allocations, &misses, &promoted]));
    }
    for node in tick.nodes.iter().filter(|node| !node.events_per_s.is_empty()) {
        let mut counts =
            node.events_per_s.iter().map(|(name, per_s)| format!("{} {name}", rate(Some(*per_s))));
        lines.push(wrapped(&format!("Node {}, each second: {}.", node.id, counts.join(", ")), 0));
    }
    for socket in &tick.sockets {
        let [read, written, sent] =
            [socket.read_bytes_per_s, socket.written_bytes_per_s, socket.sent_bytes_per_s]
                .map(|rate| rate.map_or(UNKNOWN.into(), |rate| format!("{:.1}", rate / 1e9)));
        let place = format!("Socket {} ({})", socket.id, prose::nodes(&socket.nodes));
        let traffic = format!("{read} read, {written} written, {sent} sent to other sockets");
        lines.push(wrapped(&format!("{place}, in GB/s: {traffic}."), 0));
    }
    let balancing = &tick.balancing;
    let [faults, remote, migrated] =
        [balancing.hint_faults_per_s, balancing.remote_hint_faults_per_s, balancing.migrated_pages_per_s]
            .map(rate);
    lines.extend(balancing.mode.map(|mode| match mode {
        0 => "Automatic NUMA balancing (AutoNUMA) is off.".into(),
        _ => {
            format!("AutoNUMA: {faults} hint faults/s, {remote} of them remote; {migrated} pages migrated/s.")
        }
    }));
    lines
}

fn tenants(tick: &Tick) -> Vec<String> {
    let row = |[who, cpu, all, threads, memory, far, age]: [&str; 7]| {
        format!(
            "{:<29}{cpu:>6}{all:>11}{:>9}{:>10}{far:>10}{age:>5}",
            clipped(who, 28),
            clipped(threads, 8),
            clipped(memory, 9)
        )
    };
    let of_tenant = |tenant: &Tenant| {
        let who = match tenant.kind.noun() {
            "process" => format!("{} {}", tenant.pid, tenant.name),
            noun => format!("{noun} {}", tenant.name),
        };
        let threads = main_nodes(numalab_host::presence(tenant));
        let holders =
            |bytes: &ByNode<u64>| main_nodes(bytes.iter().map(|(&node, &own)| (node, own as f64)).collect());
        let memory = tenant.bytes_by_node.as_ref().map_or(UNKNOWN.into(), holders);
        let read_s = tenant.memory_read_s.unwrap_or(f64::MAX).min(tenant.threads_read_s);
        let age = format!("{:.0}s", f64::max(tick.time_s - read_s, 0.0));
        let [all, far] = [Some(tenant.bytes), tenant.far_bytes].map(size);
        row([&who, &percent(tenant.cpu_pct), &all, &threads, &memory, &far, &age])
    };
    let head = row(["Process or group", "CPU", "Memory", "Runs on", "Memory on", "Remote", "Age"]);
    [head].into_iter().chain(tick.tenants.iter().take(TENANTS).map(of_tenant)).collect()
}

fn process(Watched { tenant, mappings, samples, silence, unsampled, stall_s, .. }: &Watched) -> Vec<String> {
    let threads =
        tenant.threads_by_node.iter().map(|(node, count)| format!("{count} on node {node}")).join(", ");
    let mut lines = vec![format!("Threads: {threads}.")];
    lines.extend(tenant.bytes_by_node.iter().map(|bytes| format!("Memory: {}.", by_node(bytes))));
    lines.extend(tenant.unread.iter().map(|why| {
        format!("{why}{}", if stall_s.is_some() { " To read it anyway, add --stall." } else { "" })
    }));
    lines.extend(mappings.iter().take(3).map(|mapping| {
        format!("{} ({}): {}.", clipped(&mapping.name, 40), mapping.policy, by_node(&mapping.bytes_by_node))
    }));
    lines.extend(silence.clone().or(samples.as_ref().map(|samples| match samples.kind {
        SampleKind::Faults => format!(
            "Page faults: {} first touches, {} local, {} remote. Pages migrated: {}.",
            samples.first_touches, samples.local, samples.remote, samples.migrated_pages
        ),
        SampleKind::Timer if samples.fits_in_cache => {
            format!("Samples of CPU time: {}. Its data fits in the cache.", samples.count)
        }
        SampleKind::Timer => format!(
            "Samples of CPU time: {}. On data too large for the cache, {} are local and {} are remote.",
            samples.count, samples.local, samples.remote
        ),
        SampleKind::Accesses => format!(
            "Samples: {}. Of these, {} are local and {} are remote.",
            samples.count, samples.local, samples.remote
        ),
    })));
    lines.extend(unsampled.clone());
    [wrapped(&format!("{} ({})", tenant.name, tenant.pid), 0)]
        .into_iter()
        .chain(lines.iter().map(|line| wrapped(line, 2)))
        .collect()
}

fn finding(LiveFinding { title, text, recipes, .. }: &LiveFinding) -> Vec<String> {
    [vec![wrapped(&format!("! {title}"), 0), wrapped(text, 2)], crate::advice::recipes(recipes)].concat()
}
