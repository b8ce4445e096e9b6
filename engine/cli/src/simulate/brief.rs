//! `explore` in about ten lines, for a trace that tells of a program's own code.

use crate::advice;
use crate::failure::Outcome;
use crate::output::{self, wrapped};
use numalab_advisor::advice::{ActionKind, Verdict};
use numalab_advisor::explore::report::cells;
use numalab_advisor::explore::views::{Exploration, FindingKind, Overview, SourceFile};
use numalab_base::Basis;
use numalab_model::trace::code::file_name;
use numalab_tuning::Launcher;

const QUOTED_LINES: usize = 3;

/// Commands for another machine cannot name a running process, so the line that starts the program is enough.
pub fn print(overview: &Overview, whole: &Exploration, verdict: &Verdict, launcher: Launcher) -> Outcome<()> {
    let is_elsewhere = whole.traffic.result.basis == Basis::Modelled;
    output::lines(&overview.damage)?;
    let serial = overview.findings.iter().filter(|finding| finding.kind == FindingKind::SerialFirstTouch);
    let quoted =
        serial.filter_map(|finding| quote(&whole.source, finding.place.file.as_ref()?, finding.place.line?));
    let quoted = Vec::from_iter(quoted.take(QUOTED_LINES));
    let paragraph = |text: &str, lines: &[String]| {
        output::line(&wrapped(text, 0))?;
        lines.iter().try_for_each(|line| output::line(&format!("    {line}")))
    };
    let mut closing = "";
    match &verdict.cause {
        _ if !is_elsewhere || launcher != Launcher::Shell => {
            advice::print_actions(verdict, launcher)?;
            quoted.iter().try_for_each(|line| output::line(&format!("\n    {line}")))?;
        }
        Some(cause) => {
            paragraph(cause, &quoted)?;
            for (at, action) in verdict.actions.iter().enumerate() {
                let follows_fix = at == 1 && verdict.actions[0].kind == ActionKind::FixCode;
                let opening = if follows_fix { "Until then: " } else { "" };
                paragraph(&format!("{opening}{} {}", action.title, action.text), &action.start_commands)?;
            }
            closing = &verdict.remarks;
        }
        None => paragraph(&verdict.text, &verdict.commands)?,
    }
    // With a change, the other findings are mostly what it cures. On another machine the verdict has weighed them.
    for finding in overview.findings.iter().filter(|finding| {
        verdict.actions.is_empty() && !is_elsewhere || finding.kind == FindingKind::ContendedLines
    }) {
        let basis = cells::basis(finding.basis, overview.simulated);
        paragraph(&format!("{} ({basis}). {}", finding.title, finding.text), &[])?;
    }
    if let Some(hint) = overview.unnamed_code.as_ref().filter(|_| !verdict.actions.is_empty()) {
        paragraph(hint, &[])?;
    }
    let samples = match overview.addressed_pct {
        Some(pct) => format!("samples of CPU time, {pct:.0}% at a known address"),
        None => "hardware samples".into(),
    };
    let key = if verdict.text.contains("memory stall") { cells::STALL_KEY } else { "" };
    paragraph(
        &format!("{closing} {key} The figures are modelled from {samples}. For the tables, add --details."),
        &[],
    )?;
    output::lines(advice::confirmation(verdict))
}

fn quote(source: &[SourceFile], path: &str, number: u32) -> Option<String> {
    let line =
        source.iter().find(|file| file.path == path)?.lines.iter().find(|line| line.number == number)?;
    Some(format!("{}:{number}:  {}", file_name(path), line.text.as_ref()?.trim()))
}

/// Each file that is at hand, with the share of the traffic that each line makes or places.
pub fn print_source(source: &[SourceFile]) -> Outcome<()> {
    let share = |pct: Option<f64>| pct.map_or(String::new(), |pct| cells::amount(Some(pct), "%"));
    if source.iter().any(|file| file.is_at_hand) {
        let key = "In the source, Traffic is a line's own share of the accesses. Placed is the share that goes to pages which the line touched first.";
        output::paragraph(key)?;
    }
    for file in source.iter().filter(|file| file.is_at_hand) {
        output::line(&format!("\n{}\n{:>6} {:>7} {:>7}", file.path, "Line", "Traffic", "Placed"))?;
        for line in &file.lines {
            let text = line.text.as_deref().unwrap_or_default().replace('\t', "    ");
            let [traffic, placed] = [line.share_pct, line.fills_pct].map(share);
            output::line(format!("{:>6} {traffic:>7} {placed:>7}  {text}", line.number).trim_end())?;
        }
    }
    Ok(())
}
