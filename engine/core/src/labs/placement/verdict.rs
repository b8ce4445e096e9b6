//! What to do on the real host, as far as a replay can say. Only stock Linux policies are advised.

use super::comparison::Contender;
use super::fidelity::{Fidelity, todays_policy};
use super::policies::Choice;
use crate::api::views::Verdict;
use crate::input::RECORD_HINT;
use crate::prose;
use crate::scenario::spec::TraceSpec;
use crate::workload::recording::Recording;

/// A predicted gain below this share is within the model's error.
const WORTHWHILE_GAIN: f64 = 0.05;
const WORTHWHILE_LOCAL_POINTS: f64 = 10.0;
/// With this much local, moving pages has nothing left to win.
const WELL_PLACED_PCT: f64 = 90.0;

pub fn verdict(recording: &Recording, spec: &TraceSpec, all: &[Contender]) -> Verdict {
    let plain: Vec<&Contender> =
        all.iter().filter(|contender| contender.run.plan.stages.len() == 1).collect();
    let mut verdict = judge(recording, Fidelity::new(recording, spec), &plain);
    for misfit in plain.iter().filter(|contender| contender.run.failure.is_some()) {
        verdict.text += &format!(" {} does not fit.", misfit.label);
    }
    verdict
}

fn no_change(text: String) -> Verdict {
    Verdict { policy: None, text, commands: Vec::new() }
}

fn advise(contender: &Contender, text: String) -> Verdict {
    let choice = contender.policy();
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

fn judge(recording: &Recording, fidelity: Fidelity, plain: &[&Contender]) -> Verdict {
    if plain.first().is_some_and(|first| first.run.kernel.machine.nodes.len() == 1) {
        return no_change("The machine has one node, so placement cannot matter.".into());
    }
    if recording.is_faults() && !recording.shows_balancing() {
        return cannot_tell(
            "first touches alone cannot tell who uses the pages later. One thread filling what all then read \
             would look perfectly local here. Record accesses, or faults with automatic balancing on.",
        );
    }
    if fidelity.too_sparse {
        return cannot_tell(
            "too few samples go to memory for a page seen before. Record for longer, or with a shorter period.",
        );
    }
    if fidelity.homes_without_threads {
        return cannot_tell(
            "the trace names its pages' nodes but not its threads'. It needs their CPUs, and the host's `numactl -H`.",
        );
    }
    let id = todays_policy(recording);
    let Some(&today) = plain.iter().find(|contender| contender.policy().entry.info.id == id) else {
        return no_change(format!("Cannot tell: add the policy `{id}`, which stands for the host as it is."));
    };
    let scored = plain
        .iter()
        .filter(|other| other.policy().entry.info.id != id && other.metric("local_pct").is_some());
    let others: Vec<&Contender> = scored.copied().collect();
    match recording.is_faults() {
        true => judge_faults(today, &others),
        false if today.cost().is_none() => {
            cannot_tell("the trace shows the real place of too few of its pages.")
        }
        false => judge_accesses(today, &others, fidelity),
    }
}

/// The contender that costs least, if it saves a worthwhile share of today's cost, and that share.
fn best<'a, 'b>(
    today: &Contender,
    contenders: &[&'a Contender<'b>],
    admit: impl Fn(&Choice) -> bool,
) -> Option<(&'a Contender<'b>, f64)> {
    let admitted = contenders.iter().filter(|contender| admit(contender.policy()));
    let gains = admitted.filter_map(|&contender| Some((contender, 1.0 - contender.cost()? / today.cost()?)));
    gains
        .filter(|(_, gain)| *gain >= WORTHWHILE_GAIN)
        .reduce(|best, next| if next.1 > best.1 { next } else { best })
}

fn judge_accesses(today: &Contender, others: &[&Contender], fidelity: Fidelity) -> Verdict {
    let foresees = |choice: &Choice| fidelity.flatters(choice);
    let cost = if fidelity.load_known { "memory stall" } else { "latency" };
    let ideal = best(today, others, foresees);
    let mut verdict = match best(today, others, |choice| !choice.entry.info.research && !foresees(choice)) {
        Some((winner, gain)) => {
            recommend(today, winner, &format!("{cost} by {:.0}%", 100.0 * gain), fidelity)
        }
        None if ideal.is_some() => {
            no_change(format!("None of the stock policies replayed cuts {cost} by 5%."))
        }
        None if foresees(today.policy()) => cannot_tell(
            "the trace does not show where its pages are and may lack their first touches, so today's placement \
             is a guess. Record with physical addresses.",
        ),
        None if !fidelity.load_known => cannot_tell(
            "no stock policy replayed shortens the distances, and without a sampling period the trace cannot show congestion.",
        ),
        None if fidelity.too_short && today.local_pct() < WELL_PLACED_PCT => cannot_tell(
            "no fixed policy replayed helps, and the trace is too short for balancing to act. Record ten seconds or more.",
        ),
        None if others.is_empty() => no_change("Cannot tell: no other policy was replayed.".into()),
        None => no_change(format!("Leave it: none of the stock policies replayed cuts {cost} by 5%.")),
    };
    if let Some((_, gain)) = ideal {
        verdict.text += &format!(
            " Pages lie away from their users. If each thread first touched its own data, {cost} could fall by up to {:.0}%.",
            100.0 * gain
        );
    }
    if let Some((patch, gain)) = best(today, others, |choice| choice.entry.info.research) {
        verdict.text += &format!(
            " {} would cut {cost} by {:.0}%, but is a research patch, not stock Linux.",
            patch.label,
            100.0 * gain
        );
    }
    if !fidelity.threads_located {
        verdict.text += " This assumes threads spread evenly over the machine shown.";
    }
    verdict
}

fn recommend(today: &Contender, winner: &Contender, gain: &str, fidelity: Fidelity) -> Verdict {
    let ns = |contender: &Contender, key| prose::whole(contender.metric(key).unwrap_or(f64::NAN));
    let mut prediction = format!(
        "{} should cut {gain}, from {} ns a request to {} ns ({} to {} ns at half or twice the load).",
        winner.label,
        ns(today, "latency_ns"),
        ns(winner, "latency_ns"),
        ns(winner, "latency_low_ns"),
        ns(winner, "latency_high_ns"),
    );
    if !fidelity.load_known && winner.policy().entry.adaptive {
        prediction += " Without a sampling period, what its page moves cost cannot be set against that.";
    }
    let holds_at = |key| winner.metric(key) < today.metric(key);
    if holds_at("latency_low_ns") && holds_at("latency_high_ns") {
        advise(winner, prediction)
    } else {
        no_change(format!("Too close to call. {prediction} At one end of that range it would lose."))
    }
}

/// Repeat faults come from automatic balancing, so that is what the host runs today.
fn judge_faults(today: &Contender, others: &[&Contender]) -> Verdict {
    let congestion =
        "Faults do not show congestion, which is what interleaving cures; for that, record accesses.";
    let (now, fixed) = (today.local_pct(), others.iter().filter(|other| !other.policy().entry.adaptive));
    match fixed
        .reduce(|best, next| if next.local_pct() > best.local_pct() { next } else { best })
        .map(|fixed| (fixed, fixed.local_pct()))
    {
        Some((fixed, then)) if then > now + WORTHWHILE_LOCAL_POINTS => {
            let gain = format!(
                "{} would make {then:.0}% of repeat faults local, against {now:.0}% with automatic balancing.",
                fixed.label
            );
            advise(
                fixed,
                format!(
                    "{gain} Faults do not show whether memory is the bottleneck, so measure before and after."
                ),
            )
        }
        Some((_, then)) if now > then + WORTHWHILE_LOCAL_POINTS => no_change(format!(
            "Keep automatic balancing on: {now:.0}% of repeat faults are local with it, and at best {then:.0}% without. {congestion}"
        )),
        _ => cannot_tell(&format!(
            "{now:.0}% of repeat faults are local, and no policy replayed is clearly better or worse. {congestion}"
        )),
    }
}
