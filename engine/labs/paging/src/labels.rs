//! Names a variant by what sets it apart from the others, so that the name stays true through edits.

use crate::plan::{Plan, server_changes};
use crate::replacement::Seeing;
use crate::spec::{Level, PagingKeys};
use numalab_base::prose;
use numalab_lab::Scenario;
use numalab_lab::scenario::flatten;
use numalab_lab::scenario::wording::override_in_words;
use numalab_lab::wording::number_in_words;

/// The overrides that [`aspects`] speaks for.
const NAMED_KEYS: [&str; 7] = [
    "raid.level",
    "raid.stripes",
    "raid.detector",
    "client.threads",
    "client.frames",
    "client.local_pct",
    "client.seeing",
];

/// `all` are the plans of the scenario's variants; `plan` is this variant's, or that of its run without the latest change.
pub fn label(scenario: &Scenario<PagingKeys>, index: usize, plan: &Plan, all: &[&Plan]) -> String {
    let spec = &scenario.spec.variants[index];
    let (own, others) = (aspects(plan), all.iter().map(|other| aspects(other)).collect::<Vec<_>>());
    let differs = |at: &usize| others.iter().any(|other| other[*at].0 != own[*at].0);
    let mut telling: Vec<_> = (0..own.len()).filter(differs).map(|at| own[at].clone()).collect();
    // Beside a variant with RAID, one without must say so: it does less work.
    telling.retain(|(text, notable)| *notable || text == Level::None.label());
    let mut parts: Vec<String> = telling.into_iter().map(|(text, _)| text).collect();
    // A mere attribute, such as "padded", needs something to follow: the level or else the policy.
    if parts.first().is_none_or(|first| first.starts_with(char::is_lowercase)) {
        parts.insert(0, own[usize::from(own[1].1)].0.clone());
    }
    let unnamed = flatten(&spec.set).into_iter().filter(|(key, _)| !NAMED_KEYS.contains(&key.as_str()));
    parts.extend(unnamed.map(|(key, value)| override_in_words::<PagingKeys>(&key, value)));
    let mut label = spec.label.clone().unwrap_or_else(|| parts.join(", "));
    for pair in
        plan.periods.windows(2).filter(|pair| pair[0].policy.entry.info.id != pair[1].policy.entry.info.id)
    {
        label += &format!(" → {}", pair[1].policy.entry.info.label);
    }
    let periods = scenario.events_of(index).into_iter().zip(&plan.periods[1..]);
    let own_periods =
        periods.filter(|((place, _), _)| place.starts_with("variants.") && spec.label.is_none());
    match &own_periods.flat_map(|(_, period)| server_changes(&period.servers)).collect::<Vec<_>>()[..] {
        [] => label,
        [(_, server, what)] | [("fail_server", ..), ("replace_server", server, what)] => {
            format!("{label}, server {server} {what}")
        }
        several => format!("{label}, {} server changes", several.len()),
    }
}

/// Each in words, and whether it is worth saying beside another.
fn aspects(plan: &Plan) -> [(String, bool); 7] {
    let (first, level) = (&plan.periods[0], plan.layout.level);
    let (policy, client) = (&first.policy, &first.client);
    let tuned = if policy.parameters.are_tuned(&policy.entry.info) { " (tuned)" } else { "" };
    let attribute = |on: bool, text: &str| (if on { text } else { "" }.to_owned(), on);
    let memory = client.frames.map_or(format!("{}% local", number_in_words(client.local_pct)), |frames| {
        prose::counted(frames.into(), "frame")
    });
    [
        (format!("{}{tuned}", policy.entry.info.label), true),
        (level.label().into(), level != Level::None),
        (prose::counted(client.threads.into(), "thread"), true),
        (memory, true),
        attribute(client.seeing == Seeing::FaultsOnly, "sees faults only"),
        attribute(plan.layout.padded, "padded"),
        attribute(first.raid.detector, "detector"),
    ]
}
