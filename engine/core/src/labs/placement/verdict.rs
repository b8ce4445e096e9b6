//! What to do on the real host, as far as a replay can say. Only stock Linux policies are advised.

use super::comparison::Contender;
use super::policies::Choice;
use crate::api::views::{Basis, Verdict};
use crate::input::RECORD_HINT;
use crate::prose;
use crate::workload::recording::{Recording, Role};

/// A predicted gain below this share of the stall is within the model's error.
const WORTHWHILE_STALL: f64 = 0.05;
const WORTHWHILE_LOCAL_POINTS: f64 = 10.0;
/// Fewer scored samples are an anecdote.
const ENOUGH_SAMPLES: usize = 100;

pub fn verdict(recording: &Recording, all: &[Contender]) -> Verdict {
    let plain: Vec<&Contender> =
        all.iter().filter(|contender| contender.run.plan.stages.len() == 1).collect();
    let mut verdict = judge(recording, &plain);
    for misfit in plain.iter().filter(|contender| contender.run.failure.is_some()) {
        verdict.text += &format!(" {} does not fit.", misfit.label);
    }
    verdict
}

fn policy<'a>(contender: &Contender<'a>) -> &'a Choice {
    &contender.run.plan.stages[0].policy
}

fn no_change(text: String) -> Verdict {
    Verdict { policy: None, text, commands: Vec::new() }
}

fn advise(contender: &Contender, text: String) -> Verdict {
    let choice = policy(contender);
    Verdict {
        policy: Some(choice.typed.clone()),
        text,
        commands: choice.commands(&contender.run.kernel.machine),
    }
}

/// With the command that records what is missing.
fn cannot_tell(why: &str) -> Verdict {
    let commands =
        RECORD_HINT.lines().filter(|line| line.contains("perf mem")).map(|line| line.trim().to_owned());
    Verdict { commands: commands.collect(), ..no_change(format!("Cannot tell: {why}")) }
}

fn judge(recording: &Recording, plain: &[&Contender]) -> Verdict {
    let scored: Vec<&Contender> =
        plain.iter().copied().filter(|contender| contender.metric("local_pct").is_some()).collect();
    let repeats = recording.roles.iter().filter(|role| **role == Role::Repeat).count();
    if plain.first().is_some_and(|first| first.run.kernel.machine.nodes.len() == 1) {
        return no_change("The machine has one node, so placement cannot matter.".into());
    }
    if recording.is_faults() && repeats == 0 {
        return cannot_tell(
            "the trace holds first touches only, so we cannot tell who uses the pages later. One thread filling what \
             all then read would look perfectly local here. Record accesses, or faults with automatic balancing on.",
        );
    }
    if repeats < ENOUGH_SAMPLES || recording.scored_share == 0.0 {
        return cannot_tell(
            "too few samples go to memory for a page seen before. Record for longer, or with a shorter period.",
        );
    }
    // Today's placement is the recorded one, or else presumably the default.
    let today = ["recorded", "first-touch"]
        .into_iter()
        .find_map(|id| scored.iter().find(|contender| policy(contender).entry.info.id == id));
    let Some(&baseline) = today.or(scored.first()) else {
        return cannot_tell("no policy could be scored on this trace.");
    };
    // On sampled accesses "first touch" is only the first sample, which knows who uses the page.
    let foresees = |contender: &Contender| {
        !recording.is_faults()
            && policy(baseline).entry.info.needs_trace
            && policy(contender).entry.info.id == "first-touch"
    };
    let others = scored.iter().copied().filter(|other| {
        !std::ptr::eq(*other, baseline) && !policy(other).entry.info.needs_trace && !foresees(other)
    });
    let (research, stock): (Vec<&Contender>, Vec<&Contender>) =
        others.partition(|contender| policy(contender).entry.info.research);
    if recording.is_faults() {
        return judge_faults(baseline, &stock);
    }
    let mut verdict = judge_accesses(baseline, &stock);
    if let Some((patch, gain)) = best(baseline, &research).filter(|(_, gain)| *gain > WORTHWHILE_STALL) {
        verdict.text += &format!(
            " {} would cut it by {:.0}%, but is a research patch, not stock Linux.",
            patch.label,
            100.0 * gain
        );
    }
    verdict
}

/// The contender that stalls least, and the share of the baseline's stall that it saves.
fn best<'a, 'b>(baseline: &Contender, contenders: &[&'a Contender<'b>]) -> Option<(&'a Contender<'b>, f64)> {
    let gains = contenders
        .iter()
        .filter_map(|&contender| Some((contender, 1.0 - contender.cost()? / baseline.cost()?)));
    gains.reduce(|best, next| if next.1 > best.1 { next } else { best })
}

fn judge_accesses(baseline: &Contender, stock: &[&Contender]) -> Verdict {
    let ns = |contender: &Contender, key| prose::whole(contender.metric(key).unwrap_or(f64::NAN));
    let Some((winner, gain)) = best(baseline, stock) else {
        return no_change(format!(
            "No other stock policy was replayed to set against the memory stall of {}.",
            baseline.label
        ));
    };
    if gain < WORTHWHILE_STALL {
        return no_change(format!(
            "Leave it: of the stock policies replayed, none cuts the memory stall of {} by 5%.",
            baseline.label
        ));
    }
    let prediction = format!(
        "{} should cut memory stall by {:.0}%, with latency going from {} ns to {} ns ({} to {} ns at half or twice the load).",
        winner.label,
        100.0 * gain,
        ns(baseline, "latency_ns"),
        ns(winner, "latency_ns"),
        ns(winner, "latency_low_ns"),
        ns(winner, "latency_high_ns"),
    );
    let holds_at = |key| winner.metric(key) < baseline.metric(key);
    if holds_at("latency_low_ns") && holds_at("latency_high_ns") {
        advise(winner, prediction)
    } else {
        no_change(format!("Too close to call. {prediction} At one end of that range it would lose."))
    }
}

fn judge_faults(baseline: &Contender, stock: &[&Contender]) -> Verdict {
    let local = |contender: &Contender| contender.metric("local_pct").unwrap_or(0.0);
    let known = match baseline.run.policy_basis() {
        Some(Basis::Inferred) => "if no page moved after its first touch",
        Some(_) => "as recorded",
        None => &format!("under {}", baseline.label),
    };
    let winner =
        stock.iter().copied().reduce(|best, next| if local(next) > local(best) { next } else { best });
    match winner.filter(|winner| local(winner) > local(baseline) + WORTHWHILE_LOCAL_POINTS) {
        Some(winner) => {
            let (label, better, now) = (&winner.label, local(winner), local(baseline));
            let caution = "Faults do not show whether memory is the bottleneck, so measure before and after.";
            advise(
                winner,
                format!(
                    "{label} would make {better:.0}% of repeat faults local, against {now:.0}% {known}. {caution}"
                ),
            )
        }
        None => cannot_tell(&format!(
            "{:.0}% of repeat faults are local {known}, and no policy replayed does clearly better. Faults do not show \
             congestion, which is what interleaving cures; for that, record accesses.",
            local(baseline)
        )),
    }
}
