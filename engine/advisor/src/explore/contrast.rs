//! A trace from before a change and one from after it, beside the prediction.

use super::case::Case;
use super::survey::Survey;
use super::survey::tally::largest;
use crate::advice::{Prediction, Standing, Verdict};
use crate::explore::views::{Contrast, ContrastRow};
use numalab_base::{Basis, ratio};
use numalab_model::machine::Machine;
use numalab_model::workload::recording::Role;

/// Both cases are prepared, and `verdict` is that of `before`. Without a `policy`, the advised one is meant.
pub fn contrast(
    before: &Case,
    after: &Case,
    verdict: &Verdict,
    policy: Option<&str>,
    anonymous: bool,
) -> Contrast {
    let of_standing =
        |standing| verdict.predictions.iter().find(|prediction| prediction.standing == standing);
    // A later run under `numactl` has tried the setting, and one without it the fix in the code.
    let fixed =
        of_standing(Standing::Code).filter(|_| after.whole().index.recording.trace.policy_option().is_none());
    let together = fixed.or(of_standing(Standing::Advised));
    let policy = policy.or(together.map(|together| together.policy.as_str())).or(verdict.policy.as_deref());
    let chosen = verdict.predictions.iter().find(|prediction| Some(prediction.policy.as_str()) == policy);
    let chosen = chosen.filter(|chosen| chosen.standing != Standing::Today);
    let row = |label, unit, measure: fn(&Survey) -> Option<f64>, predict: fn(&Prediction) -> Option<f64>| {
        ContrastRow {
            label,
            unit,
            before: measure(before.whole()),
            predicted: chosen.and_then(predict),
            after: measure(after.whole()),
        }
    };
    let rows = vec![
        row("Memory latency", "ns", memory_latency_ns, |chosen| chosen.latency_ns),
        match before.whole().index.recording.is_faults() {
            true => row("Local hint faults", "%", local_repeat_faults_pct, |chosen| chosen.local_pct),
            false => row("Local accesses", "%", local_pct, |chosen| chosen.local_pct),
        },
        row("Busiest node’s share of traffic", "%", |whole| Some(largest(&whole.total.by_home)?.1), |_| None),
        row("Sampled bandwidth", "GB/s", bandwidth_gbps, |_| None),
    ];
    let (old, new) = (&before.whole().index, &after.whole().index);
    let cpus = |machine: &Machine| Vec::from_iter(machine.nodes.iter().map(|node| node.cpus.len()));
    let mut text = sentence(&rows);
    if !before.serial_fills().is_empty() && new.fidelity.first_touches_known {
        let labels = after.labels(anonymous);
        text += &match after.serial_fills().first() {
            Some(fill) if fill.is_by_one => {
                format!(" One thread still fills data that many threads use{}.", labels.at_site(fill.site))
            }
            Some(fill) => format!(" It is not fixed yet. {}.", fill.title(labels)),
            None => " No thread fills data that many threads use any more.".into(),
        };
    }
    if old.recording.is_faults() != new.recording.is_faults() || cpus(&old.machine) != cpus(&new.machine) {
        text += " The two traces sample different events or come from different machines, so they do not compare well.";
    } else if new.fidelity.too_sparse {
        text += " The later trace has too few samples to rely on.";
    } else if old.spec.hash == new.spec.hash {
        text += " Both are the same file.";
    }
    Contrast {
        after_name: new.spec.name.clone(),
        after_simulated: new.recording.trace.is_simulated(),
        is_modelled: old.recording.trace.is_elsewhere || new.recording.trace.is_elsewhere,
        policy: chosen.map(|chosen| chosen.label.clone()),
        text,
        rows,
    }
}

/// Of what the model predicts too: memory, and not transfers between caches.
fn memory_latency_ns(whole: &Survey) -> Option<f64> {
    whole.sources.memory_cycles().map(|cycles| whole.index.nanoseconds(cycles))
}

/// As the model counts them. A first fault is local nearly always, whoever uses the page afterwards.
fn local_repeat_faults_pct(Survey { index, .. }: &Survey) -> Option<f64> {
    let (recording, mut weights) = (&index.recording, [0.0; 2]);
    for at in
        (0..recording.pages.len()).filter(|&at| recording.is_faults() && recording.roles[at] == Role::Repeat)
    {
        let weight = recording.weight_of(&recording.trace.samples[at], recording.pages[at] as usize);
        index.ends(at).remote.into_iter().for_each(|remote| weights[usize::from(remote)] += weight);
    }
    ratio(100.0 * weights[0], weights[0] + weights[1])
}

fn local_pct(whole: &Survey) -> Option<f64> {
    let (total, index) = (&whole.total, &whole.index);
    if index.recording.is_faults() {
        return None;
    }
    let local: f64 = whole.matrix.iter().step_by(index.machine.nodes.len() + 1).sum();
    let located = ratio(100.0 * local, whole.matrix.iter().sum())
        .filter(|_| index.basis != Basis::Modelled || index.recording.trace.is_elsewhere);
    located.or(total.remote_pct().map(|remote| 100.0 - remote).filter(|_| index.recording.memory_sources))
}

fn bandwidth_gbps(Survey { total, index, .. }: &Survey) -> Option<f64> {
    ratio(total.traffic * numalab_model::machine::LINE_BYTES / 1e9, index.recording.duration_s())
        .filter(|_| index.knows_bandwidth())
}

fn sentence(rows: &[ContrastRow]) -> String {
    let Some((row, before, after)) = rows[..2].iter().find_map(|row| Some((row, row.before?, row.after?)))
    else {
        return "The two traces cannot be compared: they have neither latency nor the share of local accesses in common.".into();
    };
    let unit = if row.unit == "%" { "%" } else { " ns" };
    let change = format!("{} went from {before:.0}{unit} to {after:.0}{unit}.", row.label);
    let Some(predicted) = row.predicted else { return change };
    if (predicted - after).abs() < 0.5 {
        return format!("{change} The prediction was right.");
    }
    let error = match row.unit {
        "%" => numalab_base::prose::counted((predicted - after).abs().round(), "point"),
        _ => format!("{:.0}%", 100.0 * (predicted / after - 1.0).abs()),
    };
    format!(
        "{change} The prediction, {predicted:.0}{unit}, was {error} too {}.",
        if predicted < after { "low" } else { "high" }
    )
}
