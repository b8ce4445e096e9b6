//! Two snapshots of the same thing, as before and after.

use super::{DiagnosisKind, Level, Notes, pasted, traffic};
use numalab_base::{prose, ratio};
use numalab_readers::evidence::{Evidence, Process};
use numalab_readers::snapshot::{ByNode, total};

const MOST_TOLD: usize = 6;
/// A node whose free memory changed by less than this share is not named.
const NOTICEABLE_SHARE: f64 = 0.01;

pub fn compare(evidence: &Evidence, notes: &mut Notes) {
    let moves = Vec::from_iter(evidence.processes.iter().filter_map(moved).take(MOST_TOLD));
    let title = match moves.iter().filter(|(has_moved, _)| *has_moved).count() {
        _ if moves.is_empty() => "The later snapshot is compared with the first".into(),
        0 => "No memory moved between the snapshots".into(),
        1 => "The memory of one process moved between the snapshots".into(),
        count => format!("The memory of {count} processes moved between the snapshots"),
    };
    let sentences = Vec::from_iter(
        moves.into_iter().map(|(_, text)| text).chain(freed(evidence)).chain(counted(evidence)),
    );
    if !sentences.is_empty() {
        notes.add(DiagnosisKind::BeforeAndAfter, Level::Note, Vec::new(), &title, sentences.join(" "));
    }
}

/// Whether its memory moved, and a sentence on the node that now has most of it.
fn moved(process: &Process) -> Option<(bool, String)> {
    let [before, .., after] = pasted::snapshots(process)[..] else { return None };
    let (&node, _) = after.bytes.iter().max_by_key(|(_, bytes)| **bytes)?;
    let pct = |bytes: &ByNode<u64>| {
        ratio(100.0 * *bytes.get(&node).unwrap_or(&0) as f64, total(bytes) as f64).map(f64::round)
    };
    let (name, size) = (pasted::name(process), prose::bytes(total(&after.bytes) as f64));
    Some(match (pct(&before.bytes)?, pct(&after.bytes)?) {
        (old, new) if old == new => {
            (false, format!("Node {node} still holds {new}% of the {size} of {name}."))
        }
        (old, new) => {
            (true, format!("Node {node} held {old}% of {name}, and now holds {new}% of its {size}."))
        }
    })
}

fn freed(evidence: &Evidence) -> Vec<String> {
    let [before, .., after] = &evidence.memory[..] else { return Vec::new() };
    let changed = after.iter().filter_map(|(id, node)| {
        let (old, new) = (before.get(id)?.free?, node.free?);
        ((new - old).abs() >= NOTICEABLE_SHARE * node.total?)
            .then(|| format!("Node {id} had {} free, and now has {}.", prose::bytes(old), prose::bytes(new)))
    });
    changed.take(MOST_TOLD).collect()
}

/// Two tools that ran side by side are no before and after.
fn counted(evidence: &Evidence) -> Option<String> {
    let last = evidence.logs.iter().rfind(|log| !log.series.is_empty())?;
    let first = evidence
        .logs
        .iter()
        .find(|log| log.series.keys().eq(last.series.keys()))
        .filter(|first| !std::ptr::eq(*first, last))?;
    if let Some((old, new)) = traffic::remote(first).zip(traffic::remote(last)) {
        return Some(format!("Remote loads went from {:.0}% to {:.0}%.", old.least_pct, new.least_pct));
    }
    let busiest_pct =
        |rates: ByNode<f64>| ratio(100.0 * rates.values().copied().reduce(f64::max)?, rates.values().sum());
    let (old, new) = (busiest_pct(traffic::served(first))?, busiest_pct(traffic::served(last))?);
    Some(format!(
        "The busiest {}'s share of the traffic went from {old:.0}% to {new:.0}%.",
        last.place.to_lowercase()
    ))
}
