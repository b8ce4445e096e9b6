//! What to do on the real host, as far as a replay can say. Only stock Linux policies are advised.

use super::comparison::Contender;
use super::plan::Work;
use super::policies::Choice;
use crate::api::views::Verdict;
use crate::input::RECORD_HINT;
use crate::prose;
use crate::scenario::spec::TraceThreads;
use crate::workload::recording::Recording;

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

    if plain.first().is_some_and(|first| first.run.kernel.machine.nodes.len() == 1) {
        return no_change("The machine has one node, so placement cannot matter.".into());
    }
    if recording.is_faults() && !recording.shows_balancing() {
        return cannot_tell(
            "the trace holds first touches only, and they cannot tell who uses the pages later. One thread filling what \
             all then read would look perfectly local here. Record accesses, or faults with automatic balancing on.",
        );
    }
    if recording.scored_samples < ENOUGH_SAMPLES {
        return cannot_tell(
            "too few samples go to memory for a page seen before. Record for longer, or with a shorter period.",
        );
    }
    if recording.is_faults() {
        return judge_faults(&scored);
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
        policy(baseline).entry.info.needs_trace && policy(contender).entry.info.id == "first-touch"
    };
    let others = scored.iter().copied().filter(|other| {
        !std::ptr::eq(*other, baseline) && !policy(other).entry.info.needs_trace && !foresees(other)
    });
    let (research, stock): (Vec<&Contender>, Vec<&Contender>) =
        others.partition(|contender| policy(contender).entry.info.research);
    let Work::Recording(_, spec) = &baseline.run.plan.stages[0].work else {
        unreachable!("a verdict is about a trace")
    };
    let mut verdict = judge_accesses(baseline, &stock, recording.trace.weighted || spec.scale != 1.0);
    if let Some((patch, gain)) = best(baseline, &research).filter(|(_, gain)| *gain > WORTHWHILE_STALL) {
        verdict.text += &format!(
            " {} would cut it by {:.0}%, but is a research patch, not stock Linux.",
            patch.label,
            100.0 * gain
        );
    }
    if spec.threads == TraceThreads::Spread || recording.cpus.is_empty() {
        verdict.text += " This assumes threads spread evenly over the machine shown.";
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

fn judge_accesses(baseline: &Contender, stock: &[&Contender], load_known: bool) -> Verdict {
    let ns = |contender: &Contender, key| prose::whole(contender.metric(key).unwrap_or(f64::NAN));
    let Some((winner, gain)) = best(baseline, stock) else {
        return no_change(format!(
            "No other stock policy was replayed to set against the memory stall of {}.",
            baseline.label
        ));
    };
    if gain < WORTHWHILE_STALL && !load_known {
        return cannot_tell(
            "no stock policy shortens the distances, and without a sampling period the trace cannot show congestion.",
        );
    }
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

/// Repeat faults come from automatic balancing, so that is what the host runs today.
fn judge_faults(scored: &[&Contender]) -> Verdict {
    let local = |contender: &Contender| contender.metric("local_pct").unwrap_or(0.0);
    let with_id = |id: &str| scored.iter().find(|contender| policy(contender).entry.info.id == id);
    let congestion =
        "Faults do not show congestion, which is what interleaving cures; for that, record accesses.";
    let Some(today) = with_id("recorded").or(with_id("autonuma")) else {
        return cannot_tell(
            "automatic balancing was on, so replay `recorded` or `autonuma` to compare with it.",
        );
    };
    let now = local(today);
    let is_fixed = |contender: &&&Contender| {
        !["recorded", "autonuma", "tiering", "carrefour"].contains(&policy(contender).entry.info.id)
    };
    match scored
        .iter()
        .filter(is_fixed)
        .reduce(|best, next| if local(next) > local(best) { next } else { best })
    {
        Some(fixed) if local(fixed) > now + WORTHWHILE_LOCAL_POINTS => {
            let gain = format!(
                "{} would make {:.0}% of repeat faults local, against {now:.0}% with automatic balancing.",
                fixed.label,
                local(fixed)
            );
            advise(
                fixed,
                format!(
                    "{gain} Faults do not show whether memory is the bottleneck, so measure before and after."
                ),
            )
        }
        Some(fixed) if now > local(fixed) + WORTHWHILE_LOCAL_POINTS => no_change(format!(
            "Keep automatic balancing on: {now:.0}% of repeat faults are local with it, and at best {:.0}% without. {congestion}",
            local(fixed)
        )),
        _ => cannot_tell(&format!(
            "{now:.0}% of repeat faults are local, and no policy replayed is clearly better or worse. {congestion}"
        )),
    }
}
