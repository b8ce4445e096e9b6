//! Nodes that are short of memory, what fills them, and processes that a binding has starved.

use super::{Case, DiagnosisKind, HostFinding, Level, Notes, nodes_have};
use crate::advice::program::Program;
use crate::advice::{FULL_FREE_SHARE, ROOMY_FREE_SHARE};
use numalab_base::{prose, ratio};
use numalab_readers::snapshot::NodeMemory;
use numalab_tuning::{Invocation, huge_pages, page_cache};

/// Of a node.
const SHORT_FREE_SHARE: f64 = 0.1;
/// What takes this much of a node is named as the cause.
const FILLING_SHARE: f64 = 0.2;
/// Of the allocations that were meant for a node.
const SPILLED_SHARE: f64 = 0.1;

type Measure = fn(&NodeMemory) -> Option<f64>;

const FREE: Measure = |node| node.free;
/// What a program can have without swapping.
const AVAILABLE: Measure = |node| Some(node.free? + node.cache()?);

impl Case<'_> {
    fn share(&self, id: u32, measure: Measure) -> Option<f64> {
        let node = self.memory.get(&id)?;
        Some(measure(node)? / node.total.filter(|&total| total > 0.0)?)
    }

    fn sum(&self, ids: &[u32], measure: Measure) -> String {
        prose::bytes(ids.iter().filter_map(|id| measure(self.memory.get(id)?)).sum())
    }

    fn is_below(&self, id: u32, measure: Measure, share: f64) -> bool {
        self.share(id, measure).is_some_and(|own| own < share)
    }

    /// Memory without CPUs is free on most hosts, and no place for a program to go.
    fn roomy(&self) -> Vec<u32> {
        let hosts = self.evidence.nodes().iter().filter(|node| node.may_have_cpus()).map(|node| node.id);
        hosts.filter(|&id| self.share(id, FREE) > Some(ROOMY_FREE_SHARE)).collect()
    }

    pub(super) fn room_elsewhere(&self, full: &[u32]) -> String {
        let roomy = Vec::from_iter(self.roomy().into_iter().filter(|id| !full.contains(id)));
        match roomy.is_empty() {
            true => String::new(),
            false => format!(" {} {} free.", prose::capitalised(&nodes_have(&roomy)), self.sum(&roomy, FREE)),
        }
    }
}

pub fn judge(case: &Case, programs: &[Program], notes: &mut Notes) {
    // Each node gets the first cause that fits.
    let mut open = Vec::from_iter(case.memory.keys().copied());
    let mut take = |fits: &dyn Fn(u32) -> bool| {
        Some(Vec::from_iter(open.extract_if(.., |id| fits(*id)))).filter(|ids| !ids.is_empty())
    };
    let is_filled_by = |id: u32, measure: Measure| case.share(id, measure) >= Some(FILLING_SHARE);
    let is_uneven = |id: u32| case.is_below(id, FREE, FULL_FREE_SHARE) && !case.roomy().is_empty();

    let pooled =
        take(&|id| is_filled_by(id, |node| node.huge_free) && case.is_below(id, FREE, SHORT_FREE_SHARE));
    notes.findings.extend(pooled.map(|ids| huge_pages(case, ids)));
    let is_short = |id: u32| {
        case.is_below(id, AVAILABLE, FULL_FREE_SHARE)
            || is_uneven(id) && case.is_below(id, AVAILABLE, SHORT_FREE_SHARE)
    };
    let shared = take(&|id| is_filled_by(id, |node| node.shmem) && is_short(id));
    notes.findings.extend(shared.map(|ids| tmpfs(case, ids)));
    let cached = take(&|id| is_filled_by(id, NodeMemory::cache) && is_uneven(id));
    notes.findings.extend(cached.map(|ids| cache(case, ids)));
    if let Some(ids) = take(&|id| is_uneven(id) && case.memory[&id].files.is_some()) {
        let (free, elsewhere) = (case.sum(&ids, FREE), case.room_elsewhere(&ids));
        let text = format!(
            "Only {free} are free there.{elsewhere} Programs use the rest. When a thread there allocates a page, the page goes to another node."
        );
        let title = format!("Programs fill {}", prose::nodes(&ids));
        notes.add(DiagnosisKind::NodeFull, Level::Warning, ids, &title, text);
        notes.ask("which programs those are", "sudo numastat -czs ''");
    }
    if let Some(ids) = take(&|id| case.memory.len() > 1 && case.is_below(id, AVAILABLE, FULL_FREE_SHARE)) {
        let text = format!(
            "Only {} are free or page cache there, and no other node has much room. Placement cannot help: the host needs more memory, or less work.",
            case.sum(&ids, AVAILABLE)
        );
        let title = format!("{} almost no memory left", nodes_have(&ids));
        notes.add(DiagnosisKind::NodeFull, Level::Warning, ids, &title, text);
    }
    // `numactl -H` counts the page cache as used, so it shows most busy hosts as full.
    let unexplained =
        take(&|id| case.is_below(id, FREE, FULL_FREE_SHARE) && case.memory[&id].files.is_none());
    match unexplained.filter(|_| case.memory.len() > 1) {
        Some(ids) => {
            notes.unseen.push(format!(
                "{} only {} free. That is harmless if the rest is page cache, but the output does not show that.",
                prose::capitalised(&nodes_have(&ids)),
                case.sum(&ids, FREE)
            ));
            notes.ask(&format!("what fills {}", prose::nodes(&ids)), "numastat -m")
        }
        None if case.memory.len() > 1 && case.memory.values().all(|node| node.free.is_some()) => {
            notes.judged.push("the nodes' free memory".into())
        }
        None => {}
    }
    spilled(case, notes);
    notes.findings.extend(programs.iter().filter_map(|program| cornered(case, program)));
}

/// From plain `numastat`, which counts for each node the allocations that it had no room for.
fn spilled(case: &Case, notes: &mut Notes) {
    let tables =
        case.evidence.logs.iter().flat_map(|log| &log.tables).filter(|table| table.columns.len() > 1);
    let counts = tables
        .filter_map(|table| Some((table.by_node("numa_hit")?, table.by_node("numa_foreign")?)))
        .next_back();
    let Some((hits, turned_away)) = counts else { return };
    let share = |id: &u32| ratio(turned_away[id] as f64, turned_away[id] as f64 + *hits.get(id)? as f64);
    let ids = Vec::from_iter(turned_away.keys().copied().filter(|id| share(id) >= Some(SPILLED_SHARE)));
    notes.judged.push("the allocations since boot".into());
    let Some(most) = ids.iter().filter_map(share).reduce(f64::max) else { return };
    let text = format!(
        "Since boot, up to {:.0}% of the pages meant for it went to another node, because it was full at the time. This counts allocations, not memory accesses. It may have happened long ago.",
        100.0 * most
    );
    let title = format!("{} often been full", nodes_have(&ids));
    notes.add(DiagnosisKind::NodeFull, Level::Note, ids, &title, text);
    notes.ask("what fills it now", "numastat -m");
}

fn huge_pages(case: &Case, ids: Vec<u32>) -> HostFinding {
    let used = Vec::from_iter(
        ids.iter().copied().filter(|id| case.memory[id].huge_total > case.memory[id].huge_free),
    );
    let in_use = match used.is_empty() {
        true => "None of them is in use.".into(),
        false => format!(
            "Only {} are in use, on {}.",
            case.sum(&used, |node| Some(node.huge_total? - node.huge_free?)),
            prose::nodes(&used)
        ),
    };
    let text = format!(
        "{} are reserved as huge pages on {}, and {} of those are unused. {in_use} That leaves {} of ordinary memory free. Only programs that ask for huge pages can use the reserved pool. If no program is going to, shrink the pool.",
        case.sum(&ids, |node| node.huge_total),
        prose::nodes(&ids),
        case.sum(&ids, |node| node.huge_free),
        case.sum(&ids, FREE)
    );
    let has_cache_to_give = ids.iter().all(|&id| case.share(id, AVAILABLE) >= Some(SHORT_FREE_SHARE));
    let title = format!("Unused huge pages leave {} short of ordinary memory", prose::nodes(&ids));
    let level = if has_cache_to_give { Level::Warning } else { Level::Problem };
    HostFinding::new(DiagnosisKind::HugePagesReserved, level, ids.clone(), &title, text)
        .with_recipes(vec![huge_pages::release(&ids)])
}

fn tmpfs(case: &Case, ids: Vec<u32>) -> HostFinding {
    let text = format!(
        "Shared memory segments and files in tmpfs, such as `/dev/shm`, take {} there, and {} are free.{} Tools count them as cache, but Linux cannot drop them. Remove those that are not needed, or create them under `numactl --interleave=all`. The command below lists them.",
        case.sum(&ids, |node| node.shmem),
        case.sum(&ids, FREE),
        case.room_elsewhere(&ids)
    );
    let title = format!("Shared memory and tmpfs fill {}", prose::nodes(&ids));
    HostFinding::new(DiagnosisKind::TmpfsFillsNode, Level::Warning, ids, &title, text)
        .with_commands(["df -h -t tmpfs; ipcs -m".into()])
}

fn cache(case: &Case, ids: Vec<u32>) -> HostFinding {
    let text = format!(
        "Cached files take {} there, and {} are free.{} Linux would rather put a new page on another node than drop cached files. So a program that starts there gets remote memory. Before you start one, drop the large files that were read last from the cache.",
        case.sum(&ids, NodeMemory::cache),
        case.sum(&ids, FREE),
        case.room_elsewhere(&ids)
    );
    let title = format!("The page cache fills {}", prose::nodes(&ids));
    HostFinding::new(DiagnosisKind::PageCacheFillsNode, Level::Warning, ids, &title, text)
        .with_recipes(vec![page_cache::evict(None)])
}

/// The line that keeps a program on its nodes while they have room.
pub fn gentler_start(nodes: &[u32], Invocation { line, .. }: &Invocation) -> String {
    match nodes {
        [node] => format!("numactl --preferred={node} -- {line}"),
        _ => format!("numactl --interleave={} -- {line}", numalab_model::machine::cpu_list::format(nodes)),
    }
}

/// A program that may allocate only on nodes that have nothing left.
fn cornered(case: &Case, program: &Program) -> Option<HostFinding> {
    let strict = program.policy_nodes().filter(|(_, is_strict)| *is_strict).map(|(nodes, _)| nodes);
    let nodes = strict.clone().unwrap_or(program.allowed_nodes.clone());
    let is_out =
        |&id: &u32| case.is_below(id, |node| Some(node.free? + node.cache().unwrap_or(0.0)), FULL_FREE_SHARE);
    let elsewhere = case.room_elsewhere(&nodes);
    if nodes.is_empty() || !nodes.iter().all(is_out) || elsewhere.is_empty() {
        return None;
    }
    let knows_cache = nodes.iter().all(|id| case.memory[id].files.is_some());
    let text = format!(
        "It may allocate only on {}, where {} are free{}.{elsewhere} If it grows, it will swap, or the OOM killer will end it. {}",
        prose::nodes(&nodes),
        case.sum(&nodes, FREE),
        if knows_cache { "" } else { ", not counting any page cache" },
        if strict.is_some() {
            "Start it with a policy that can fall back to other nodes."
        } else {
            "Add nodes to its `cpuset.mems`."
        }
    );
    let title = format!("The binding of {} leaves it no room to grow", program.name);
    let level = if knows_cache { Level::Problem } else { Level::Warning };
    let finding = HostFinding::new(DiagnosisKind::OutOfMemoryUnderBind, level, nodes, &title, text);
    let start = strict.map(|nodes| gentler_start(&nodes, &program.subject.invocation));
    Some(finding.inferred().about(program).with_commands(start))
}
