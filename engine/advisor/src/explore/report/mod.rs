//! One HTML file with the verdict and its evidence. It has no script and fetches nothing.

pub mod cells;
mod html;

use super::case::Case;
use crate::advice::{Fit, Prediction, Verdict};
use crate::explore::views::{Contrast, Exploration, Overview};
use crate::traffic::Moment;
use html::{Html, leaf, prose, table, tag, text};
use numalab_base::Basis;
use numalab_base::prose::duration;
use numalab_tuning::Recipe;

const ROWS: usize = 10;
const HEAD: &str = "<!doctype html><html lang=\"en\"><meta charset=\"utf-8\">\
    <meta name=\"viewport\" content=\"width=device-width\">\
    <meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src 'unsafe-inline'\">";

/// The case has reached its verdict. An `anonymous` report has no name, id or address from the trace.
pub fn report(case: &Case, contrast: Option<&Contrast>, anonymous: bool) -> String {
    let verdict = &case.verdict_to_share(anonymous);
    let (overview, whole) = (case.overview(anonymous), case.whole_view(anonymous, &mut Vec::new()));
    let simulated = if overview.simulated { " (simulated)" } else { "" };
    let title = format!("Memory placement report: {}{simulated}", overview.name);
    let measured = cells::basis(Basis::Measured, overview.simulated);
    let mut body = vec![leaf("h1", &title), prose("p class=\"verdict\"", &verdict.text)];
    body.extend(verdict.commands.iter().map(|command| leaf("pre", command)));
    if let Some(line) = &verdict.confirm {
        body.extend([leaf("p", "To confirm it, time the program on the host:"), leaf("pre", line)]);
    }
    body.extend(overview.damage.iter().map(|text| leaf("p", text)));
    body.push(leaf("p", cells::BASIS_KEY));
    let bases = cells::CommonBasis::of(overview.findings.iter().map(|own| own.basis), overview.simulated);
    body.push(match overview.findings.is_empty() {
        true => leaf("h2", "Findings"),
        false => heading("h2", "Findings", &bases.note()),
    });
    for finding in &overview.findings {
        body.extend([leaf("h3", &bases.marked(&finding.title, finding.basis)), prose("p", &finding.text)]);
    }
    body.extend(overview.findings.is_empty().then(|| leaf("p", overview.no_findings)));
    body.extend(what_if(verdict, anonymous));
    if let Some(contrast) = contrast {
        let rows = contrast.rows.iter().map(cells::contrast);
        let after = cells::basis(Basis::Measured, contrast.after_simulated);
        let bases = format!("{measured} before, {after} after");
        body.push(heading("h2", "Before and after", if contrast.is_modelled { "modelled" } else { &bases }));
        body.extend([leaf("p", &contrast.text), table(&cells::CONTRAST_HEADS, rows)]);
    }
    body.push(heading("h2", "Evidence", measured));
    body.extend(charts(&case.whole().timeline.moments(&case.whole().index), whole.traffic.noun, &overview));
    body.extend(evidence(&whole, &overview));
    body.extend(quality(&overview));
    format!(
        "{HEAD}{}<style>{}</style>{}</html>\n",
        leaf("title", &title).0,
        include_str!("report.css"),
        tag("body", body).0
    )
}

fn heading(level: &'static str, title: &str, basis: &str) -> Html {
    tag(level, [text(title), leaf("span class=\"basis\"", basis)])
}

fn what_if(verdict: &Verdict, anonymous: bool) -> Vec<Html> {
    // The reason for a misfit may name a mapping.
    let remark = |own: &Prediction| {
        let remark = own.remark.as_ref().filter(|_| !anonymous || own.fit != Fit::DoesNotFit)?;
        Some(prose("li", &format!("{}: {remark}", own.label)))
    };
    let mut parts = vec![
        heading("h2", "What if you changed the policy?", "modelled"),
        leaf("p", &cells::prediction_key(verdict.cost)),
        table(&cells::PREDICTION_HEADS, verdict.predictions.iter().map(cells::prediction)),
        tag("ul", verdict.predictions.iter().filter_map(remark)),
    ];
    parts.extend(verdict.ideal_latency_ns.map(|ns| {
        leaf("p", &format!("No placement can bring latency below {ns:.0} ns, that of idle local memory."))
    }));
    for action in &verdict.actions {
        parts.push(leaf("h2", &action.title));
        parts.extend(action.recipes.is_empty().then(|| prose("p", &action.text)));
        parts.extend(action.recipes.iter().flat_map(recipe));
    }
    parts
}

fn recipe(recipe: &Recipe) -> Vec<Html> {
    let steps =
        [("Apply", recipe.commands()), ("Check", recipe.check.clone()), ("Undo", recipe.undo.clone())];
    // Apart, so that nobody pastes the undo along with the change.
    let steps = steps.into_iter().filter(|(_, lines)| !lines.is_empty());
    let steps =
        steps.flat_map(|(step, lines)| [leaf("dt", step), tag("dd", [leaf("pre", &lines.join("\n"))])]);
    let title = format!("{} ({})", recipe.title(), recipe.launcher.name());
    vec![leaf("h3", &title), prose("p", &recipe.note), tag("dl", steps)]
}

fn charts(moments: &[Moment], noun: &str, &Overview { duration_s, faults, .. }: &Overview) -> Vec<Html> {
    let chart = |title: &str, unit: &str, value: fn(&Moment) -> Option<f64>| {
        let peak = moments.iter().filter_map(value).reduce(f64::max).filter(|&peak| peak > 0.0)?;
        let bars = moments.iter().enumerate().filter_map(|(at, moment)| {
            Some(format!("M{at} 100v-{:.1}h1V100z", 100.0 * value(moment)? / peak))
        });
        let caption = format!(
            "{title}, from 0 to {} (the peak is {})",
            duration(duration_s),
            cells::amount(Some(peak), unit)
        );
        let svg = format!(
            "<svg role=\"img\" aria-label=\"{}\" viewBox=\"0 0 {} 100\" preserveAspectRatio=\"none\"><path d=\"{}\"/></svg>",
            text(title).0,
            moments.len(),
            bars.collect::<String>()
        );
        Some([leaf("h4", &caption), Html(svg)])
    };
    let charts = [
        chart(cells::counted(faults), &format!("{noun}s a second"), |moment| moment.total.events_per_s),
        chart("Latency", "ns", |moment| moment.latency_ns),
    ];
    charts.into_iter().flatten().flatten().collect()
}

fn evidence(whole: &Exploration, &Overview { simulated, faults, has_code, .. }: &Overview) -> Vec<Html> {
    let names = &whole.traffic.names;
    let heads: Vec<&str> = ["Asks ↓, holds →"].into_iter().chain(names.iter().map(String::as_str)).collect();
    let matrix = names.iter().zip(&whole.matrix).map(|(name, row)| {
        [name.clone()].into_iter().chain(row.iter().map(|&pct| cells::amount(pct, "%"))).collect()
    });
    let (basis, sources) = (cells::basis(whole.traffic.result.basis, simulated), whole.sources.iter());
    let mut parts = vec![
        heading("h3", &format!("{} between nodes", cells::counted(faults)), basis),
        table(&heads, matrix),
        leaf("h3", "Latency by data source"),
        table(&cells::SOURCE_HEADS, sources.filter(|source| source.samples > 0).map(cells::source)),
    ];
    let (objects, code) = (whole.objects.clone().map(|own| own.row), whole.code.clone().map(|own| own.row));
    let listings = [
        ("Objects", &objects),
        ("Code", &code),
        ("Processes", &whole.processes),
        ("Threads", &whole.threads),
        ("Mappings", &whole.mappings),
        ("Hot pages", &whole.pages),
        ("Contended cache lines", &whole.lines),
    ];
    parts.push(leaf("p", &format!("In the tables below: {}", cells::row_key(faults))));
    for (title, listing) in
        listings.into_iter().skip(if has_code { 0 } else { 2 }).filter(|(_, listing)| listing.count > 0)
    {
        let (rows, count) =
            (listing.rows.iter().take(ROWS), numalab_base::prose::whole(listing.count.into()));
        parts.push(leaf("h3", &format!("{title} ({} of {count})", rows.len())));
        parts.push(table(&cells::row_heads(faults), rows.map(cells::row)));
    }
    parts
}

fn quality(overview: &Overview) -> [Html; 4] {
    let bases = cells::CommonBasis::of(overview.facts.iter().map(|fact| fact.basis), overview.simulated);
    let facts =
        overview.facts.iter().map(|fact| vec![fact.label.into(), bases.marked(&fact.value, fact.basis)]);
    let abilities = overview
        .abilities
        .iter()
        .map(|own| leaf("li", &format!("It {} tell {}.", if own.able { "can" } else { "cannot" }, own.text)));
    [
        heading("h2", "What this trace can tell", &bases.note()),
        table(&["Fact", "Value"], facts),
        tag("ul", abilities),
        tag("ul", overview.assumptions.iter().map(|assumption| prose("li", assumption))),
    ]
}
