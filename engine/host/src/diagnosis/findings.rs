//! Findings in words: what was seen, what causes it, and what to do.

use super::suspects::Suspect;
use crate::views::{LiveFinding, NodeTick};
use numalab_advisor::advice::program::{Judgement, Trouble};
use numalab_advisor::advice::{FULL_FREE_SHARE, ROOMY_FREE_SHARE};
use numalab_advisor::explore::views::FindingKind;
use numalab_base::{Basis, prose};

/// `index` is the program's place in the judgement.
pub fn of_suspect(suspect: &Suspect, judgement: &Judgement, index: usize) -> LiveFinding {
    let program = &suspect.program;
    let ((title, facts), (action, advice)) =
        (program.trouble_in_words(&judgement.situation.machine), judgement.advice(index));
    LiveFinding {
        kind: match program.trouble {
            Some(Trouble::Churn { .. }) => FindingKind::BalancingChurn,
            _ if program.is_less_spread() => FindingKind::OneNodeServes,
            _ => FindingKind::ThreadsAway,
        },
        title,
        text: format!("{facts} {advice}"),
        basis: Basis::Inferred,
        pid: Some(suspect.main.seen.pid),
        cgroup: suspect.cgroup.clone(),
        recipes: action.map(|action| action.recipes.clone()).unwrap_or_default(),
    }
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
        format!(" Each second, {} go to another node.", prose::counted(misses.round(), "allocation"))
    } else {
        String::new()
    };
    (!full.is_empty() && !roomy.is_empty()).then(|| LiveFinding {
        kind: FindingKind::FullNode,
        title: format!("Memory is full on {}", named(&full)),
        text: format!(
            "{} are free there and {} are page cache, while {} are free on {}.{spill} A program that is bound there may swap, or the OOM killer may end it.",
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
