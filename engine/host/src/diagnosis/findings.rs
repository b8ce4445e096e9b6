//! Findings in words: what was seen, what causes it, and what to do.

use super::suspects::{Suspect, Trouble};
use crate::kernel;
use crate::tenants::far_share;
use crate::views::{ByNode, LiveFinding, NodeTick};
use numalab_advisor::advice::{Action, Blocked};
use numalab_advisor::explore::views::FindingKind;
use numalab_base::{Basis, prose};
use numalab_model::machine::{Machine, cpu_list};

/// A node with less of a program's time or memory is not counted among its nodes.
const MINOR_SHARE: f64 = 0.1;
const FULL_FREE_SHARE: f64 = 0.03;
const ROOMY_FREE_SHARE: f64 = 0.2;

pub fn of_suspect(
    machine: &Machine,
    suspect: &Suspect,
    action: Option<&Action>,
    blocked: Option<&Blocked>,
) -> LiveFinding {
    let (who, memory) = (&suspect.name, suspect.memory.clone().unwrap_or_default());
    let all = memory.values().sum::<u64>() as f64;
    let (running, holding) =
        (major(&suspect.cpus), major(&memory.iter().map(|(&node, &own)| (node, own as f64)).collect()));
    let is_pinned = suspect.affinity.len() < machine.cpu_count();
    let (kind, title, facts) = match suspect.trouble {
        Some(Trouble::Churn { pages_per_s }) => (
            FindingKind::BalancingChurn,
            format!("Automatic balancing keeps moving the memory of {who}"),
            format!(
                "It moves about {} pages a second, which is all {} every {}. Threads on several nodes use the same pages, so they never settle.",
                prose::whole(pages_per_s),
                prose::bytes(all),
                prose::duration(all / (pages_per_s * kernel::page_bytes() as f64))
            ),
        ),
        _ => {
            let far = far_share(&memory, &suspect.cpus).unwrap_or(0.0);
            let facts = format!(
                "It runs on {}, and its {} lie mostly on {}, so about {} ({:.0}%) are far from its threads. {}",
                prose::nodes(&running),
                prose::bytes(all),
                prose::nodes(&holding),
                prose::bytes(far * all),
                100.0 * far,
                cause(machine, suspect, is_pinned)
            );
            // One thread that the scheduler moves about has been on many nodes, but is never spread over them.
            match holding.iter().all(|node| running.contains(node)) && suspect.busy_cpus() > 1.5 {
                true => (
                    FindingKind::OneNodeServes,
                    format!("The memory of {who} is less spread than its threads"),
                    facts,
                ),
                false => (
                    FindingKind::ThreadsAway,
                    format!("The threads of {who} are away from its memory"),
                    facts,
                ),
            }
        }
    };
    let advice = match (action, blocked) {
        (Some(action), _) => format!("{} {}", action.title, action.text),
        (None, Some(blocked)) => format!("No safe change helps. {}", blocked.reasons()),
        (None, None) => "No change would clearly help.".into(),
    };
    LiveFinding {
        kind,
        title,
        text: format!("{facts} {advice}"),
        basis: Basis::Inferred,
        pid: Some(suspect.main.seen.pid),
        cgroup: suspect.cgroup.clone(),
        recipes: action.map(|action| action.recipes.clone()).unwrap_or_default(),
    }
}

/// The settings that hold the memory and the threads where they are.
fn cause(machine: &Machine, suspect: &Suspect, is_pinned: bool) -> String {
    let allowed = cpu_list::parse(&suspect.main.seen.allowed_nodes).unwrap_or_default();
    let is_confined = (1..machine.memory_nodes().count()).contains(&allowed.len());
    let memory = match &suspect.policy {
        Some(policy) => format!("Its memory policy is `{policy}`"),
        None if is_confined => format!("Its cpuset allows memory only on {}", prose::nodes(&allowed)),
        None if suspect.processes.iter().all(|process| process.readable_placement().is_none()) => {
            "Its memory policy is unknown".into()
        }
        None => "Its pages stayed where they were first touched".into(),
    };
    match is_pinned {
        true => {
            let noun = if suspect.affinity.len() == 1 { "CPU" } else { "CPUs" };
            format!("{memory}, and its threads may use only {noun} {}.", cpu_list::format(&suspect.affinity))
        }
        false => format!("{memory}, and its threads are not pinned."),
    }
}

/// Among many nodes none has a tenth, so the mark is relative to the largest share.
fn major(amounts: &ByNode<f64>) -> Vec<u32> {
    let (all, largest) = (amounts.values().sum::<f64>(), amounts.values().copied().fold(0.0, f64::max));
    let least = (MINOR_SHARE * all).min(largest / 2.0);
    amounts.iter().filter(|(_, amount)| **amount >= least).map(|(&node, _)| node).collect()
}

/// Page cache fills every node of a busy host, so a node counts only beside one with room.
pub fn full_nodes(ticks: &[NodeTick]) -> Option<LiveFinding> {
    let free_share =
        |node: &NodeTick| Some(node.free_bytes()? as f64 / node.memory_bytes.filter(|&all| all > 0)? as f64);
    let among = |test: fn(f64) -> bool| {
        Vec::from_iter(ticks.iter().filter(|node| free_share(node).is_some_and(test)))
    };
    let (full, roomy) = (among(|share| share < FULL_FREE_SHARE), among(|share| share > ROOMY_FREE_SHARE));
    let sum = |nodes: &[&NodeTick], bytes: fn(&NodeTick) -> Option<u64>| {
        prose::bytes(nodes.iter().filter_map(|node| bytes(node)).sum::<u64>() as f64)
    };
    let named = |nodes: &[&NodeTick]| prose::nodes(&Vec::from_iter(nodes.iter().map(|node| node.id)));
    let misses: f64 = full.iter().filter_map(|node| node.misses_per_s).sum();
    let spill = if misses >= 1.0 {
        format!(" {} a second go to another node.", prose::counted(misses.round(), "allocation"))
    } else {
        String::new()
    };
    (!full.is_empty() && !roomy.is_empty()).then(|| LiveFinding {
        kind: FindingKind::FullNode,
        title: format!("There is no room on {}", named(&full)),
        text: format!(
            "{} are free there and {} are page cache, while {} are free on {}.{spill} A program that is bound there may swap, or be ended by the OOM killer.",
            sum(&full, NodeTick::free_bytes),
            sum(&full, |node| node.file_bytes),
            sum(&roomy, NodeTick::free_bytes),
            named(&roomy)
        ),
        basis: Basis::Measured,
        pid: None,
        cgroup: None,
        recipes: Vec::new(),
    })
}
