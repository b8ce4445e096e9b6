//! A diagnosis on one screen: the verdict, its cause, the command with its undo, and what to paste next.

use crate::advice;
use crate::failure::Outcome;
use crate::output::{self, wrapped};
use itertools::Itertools;
use numalab_advisor::diagnose::{Diagnosis, DiagnosisKind, Health, HostFinding, Level, PlacedDevice};
use numalab_advisor::explore::report::cells;
use numalab_base::prose;
use std::collections::BTreeSet;

/// Without `--details`: so many findings in full, and so many of each list.
const IN_FULL: usize = 2;
const LISTED: usize = 3;

pub fn print(diagnosis: &Diagnosis, details: bool) -> Outcome<()> {
    let most = |count: usize| if details { usize::MAX } else { count };
    let label = match diagnosis.health {
        Health::Healthy => "Healthy",
        Health::CouldNotSee => "Incomplete",
        Health::Warning => "Warning",
        Health::Problem => "Problem",
    };
    // A note answers a question, and is no ruling on the host.
    let leads_with_note = diagnosis.findings.first().is_some_and(|first| first.level == Level::Note);
    let opening =
        if leads_with_note { diagnosis.verdict.clone() } else { format!("{label}: {}", diagnosis.verdict) };
    let mut lines = vec![wrapped(&opening, 0)];
    for (index, finding) in diagnosis.findings.iter().enumerate().take(most(IN_FULL + LISTED)) {
        if !diagnosis.verdict.starts_with(&finding.title) {
            let level = ["Note", "Warning", "Problem"][finding.level as usize];
            lines.extend([String::new(), wrapped(&format!("{level}: {}.", finding.title), 0)]);
        }
        if index < most(IN_FULL) {
            lines.push(wrapped(&format!("{} ({})", finding.text, cells::basis(finding.basis, false)), 0));
            lines.extend(steps(finding, &diagnosis.devices, details));
        }
    }
    let untold = diagnosis.findings.len().saturating_sub(most(IN_FULL + LISTED));
    lines.extend((untold > 0).then(|| format!("\nAnd {}.", prose::counted(untold as f64, "more finding"))));
    let mut listed = |title: &str, items: Vec<String>| {
        let more = items.len().saturating_sub(most(LISTED));
        lines.extend((!items.is_empty()).then(|| format!("\n{title}")));
        lines.extend(
            items.into_iter().take(most(LISTED)).chain((more > 0).then(|| format!("  and {more} more"))),
        );
    };
    let sentences = |items: &[String]| Vec::from_iter(items.iter().map(|item| wrapped(item, 2)));
    listed("Could not be checked:", sentences(&diagnosis.unseen));
    listed("Input that was not read:", sentences(&diagnosis.left_out));
    let next = diagnosis.next.iter().take(most(2));
    listed(
        "To learn more, run these and add their output:",
        next.map(|step| format!("  {}  # {}", step.command, step.to_see)).collect(),
    );
    let formats = BTreeSet::from_iter(diagnosis.sections.iter().filter_map(|section| section.format));
    let formats = Vec::from_iter(formats.into_iter().map(String::from));
    let has_more =
        diagnosis.findings.len() > IN_FULL || diagnosis.findings.iter().any(|own| own.recipes.len() > 1);
    let more = if has_more && !details { " For every finding in full, add --details." } else { "" };
    lines.extend([String::new(), wrapped(&format!("Sources read: {}.{more}", prose::and(&formats)), 0)]);
    output::line(&lines.join("\n"))
}

fn steps(finding: &HostFinding, devices: &[PlacedDevice], details: bool) -> Vec<String> {
    if finding.kind == DiagnosisKind::DeviceLocality {
        return by_node(devices);
    }
    let confirm = finding.confirm.iter().filter(|_| details || finding.recipes.is_empty());
    let lines = match finding.recipes.split_first() {
        Some(_) if details => advice::recipes(&finding.recipes),
        Some((first, _)) => advice::recipes(std::slice::from_ref(first)),
        None => finding.commands.iter().map(|line| format!("    {line}")).collect(),
    };
    lines.into_iter().chain(confirm.map(|line| format!("  To confirm: {line}"))).collect()
}

/// Devices with the same line share an entry.
fn by_node(devices: &[PlacedDevice]) -> Vec<String> {
    let entry = |first: &PlacedDevice| {
        let names =
            devices.iter().filter(|own| own.command == first.command).map(|own| &own.device.name).join(" ");
        let node = first.device.node.map_or("node unknown".into(), |id| format!("node {id}"));
        let cpus = first.cpus.as_ref().map_or(String::new(), |cpus| format!(", CPUs {cpus}"));
        let command = first.command.as_ref().map(|line| format!("    {line}"));
        [wrapped(&format!("{names}: {node}{cpus}"), 2)].into_iter().chain(command)
    };
    devices.iter().unique_by(|own| &own.command).flat_map(entry).collect()
}
