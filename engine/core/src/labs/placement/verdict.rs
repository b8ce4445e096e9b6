//! What to do on the real host, as far as a replay can say. Only stock Linux policies are advised.

use super::advice;
use super::comparison::Contender;
use super::fidelity::{Fidelity, todays_policy};
use crate::api::advice_views::{Fit, Gain, Outcome, Prediction, Standing, Verdict};
use crate::input::RECORD_HINT;
use crate::order::Order;
use crate::prose;
use crate::scenario::spec::TraceSpec;
use crate::workload::recording::Recording;

/// A predicted gain below this is within the model's error.
const WORTHWHILE_GAIN_PCT: f64 = 5.0;
/// Threads that wait for each other go at the pace of the slowest, so evening latencies out by this much pays.
const WORTHWHILE_EVENING_PCT: f64 = 15.0;
const WORTHWHILE_LOCAL_POINTS: f64 = 10.0;
/// With this much local, moving pages has nothing left to win.
const WELL_PLACED_PCT: f64 = 90.0;

struct Ruling {
    outcome: Outcome,
    text: String,
    policy: Option<String>,
    commands: Vec<String>,
}

/// A prediction that saves a worthwhile share of today's cost.
type Gainer<'a> = (&'a Prediction, Gain);

pub fn verdict(recording: &Recording, spec: &TraceSpec, all: &[Contender]) -> Verdict {
    // No host can be told to run a script.
    let is_plain = |contender: &&Contender| {
        contender.run.plan.stages.len() == 1 && contender.policy().entry.info.id != crate::script::POLICY
    };
    let plain: Vec<&Contender> = all.iter().filter(is_plain).collect();
    let (fidelity, id) = (Fidelity::new(recording, spec), todays_policy(recording));
    let today = plain.iter().copied().find(|contender| contender.policy().entry.info.id == id);
    let predictions = advice::predictions(recording, spec, today, &plain);
    let Ruling { outcome, mut text, policy, commands } =
        match (untellable(recording, fidelity, &plain), today) {
            (Some(ruling), _) => ruling,
            (_, None) => ruling(
                Outcome::CannotTell,
                format!("Cannot tell: add the policy `{id}`, which stands for the host as it is."),
            ),
            (_, Some(today)) if recording.is_faults() => {
                let others = plain.iter().zip(&predictions).filter(|(_, other)| {
                    other.standing != Standing::Today && other.fit == Fit::Fits && other.local_pct.is_some()
                });
                judge_faults(today, &Vec::from_iter(others.map(|(other, _)| *other)))
            }
            (_, Some(today)) if today.cost().is_none() => {
                cannot_tell("the trace shows the real place of too few of its pages.")
            }
            (_, Some(today)) => judge_accesses(today, &plain, &predictions, fidelity),
        };
    for misfit in plain.iter().filter(|contender| contender.run.failure.is_some()) {
        text += &format!(" {} does not fit.", misfit.label);
    }
    let is_live = |prediction: &&Prediction| prediction.recipes.iter().any(|recipe| !recipe.lasting);
    let advised = predictions.iter().filter(|prediction| policy.as_ref() == Some(&prediction.policy));
    let safe =
        gainers(&predictions, Standing::Stock).into_iter().filter(is_safe).map(|(prediction, _)| prediction);
    let without_restart = advised.chain(safe).find(is_live).filter(|_| outcome == Outcome::Change);
    Verdict {
        without_restart: without_restart.map(|prediction| prediction.policy.clone()),
        ideal_latency_ns: today.filter(|today| today.metric("latency_ns").is_some()).and_then(|today| {
            let machine = &today.run.kernel.machine;
            machine
                .cpu_nodes()
                .map(|node| machine.idle_ns(node, machine.spill_order(node)[0]))
                .reduce(f64::min)
        }),
        cost: cost(fidelity),
        policy,
        text,
        commands,
        outcome,
        predictions,
    }
}

fn cost(fidelity: Fidelity) -> &'static str {
    if fidelity.load_known { "memory stall" } else { "latency" }
}

fn ruling(outcome: Outcome, text: String) -> Ruling {
    Ruling { outcome, text, policy: None, commands: Vec::new() }
}

fn leave(text: String) -> Ruling {
    ruling(Outcome::Leave, text)
}

fn advise(contender: &Contender, text: String) -> Ruling {
    let choice = contender.policy();
    let commands = choice.commands(&contender.run.kernel.machine);
    Ruling { outcome: Outcome::Change, policy: Some(choice.typed.clone()), text, commands }
}

/// With the command that records what is missing.
fn cannot_tell(why: &str) -> Ruling {
    let commands =
        RECORD_HINT.lines().filter(|line| line.contains("perf mem")).map(|line| line.trim().to_owned());
    Ruling { commands: commands.collect(), ..ruling(Outcome::CannotTell, format!("Cannot tell: {why}")) }
}

/// Where no replay could change the answer.
fn untellable(recording: &Recording, fidelity: Fidelity, plain: &[&Contender]) -> Option<Ruling> {
    if plain.first().is_some_and(|first| first.run.kernel.machine.nodes.len() == 1) {
        return Some(leave("The machine has one node, so placement cannot matter.".into()));
    }
    let why = match () {
        _ if recording.is_faults() && !recording.shows_balancing() => {
            "first touches alone cannot tell who uses the pages later. One thread filling what all then read \
             would look perfectly local here. Record accesses, or faults with automatic balancing on."
        }
        _ if fidelity.too_sparse => {
            "too few samples go to memory for a page seen before. Record for longer, under load, or with a smaller `-c` than before."
        }
        _ if fidelity.homes_without_threads && recording.cpus.is_empty() => {
            "the trace does not show on which nodes its threads ran. It needs their CPUs, and the host's `numactl -H`."
        }
        _ if fidelity.homes_without_threads => {
            let text = "Cannot tell: the trace does not say which CPUs belong to which node. Add the host's `numactl -H` output.";
            return Some(Ruling {
                commands: vec!["numactl -H > machine.txt".into()],
                ..ruling(Outcome::CannotTell, text.into())
            });
        }
        _ => return None,
    };
    Some(cannot_tell(why))
}

/// The best first.
fn gainers(predictions: &[Prediction], standing: Standing) -> Vec<Gainer<'_>> {
    let alike = predictions.iter().filter(|prediction| prediction.standing == standing);
    let mut gainers: Vec<Gainer> =
        alike.filter_map(|prediction| Some((prediction, prediction.gain?))).collect();
    gainers.retain(|(_, gain)| gain.pct >= WORTHWHILE_GAIN_PCT);
    gainers.order_by(|a, b| b.1.pct.total_cmp(&a.1.pct));
    gainers
}

fn is_safe((prediction, gain): &Gainer) -> bool {
    prediction.fit == Fit::Fits && gain.low_pct > 0.0
}

fn judge_accesses(
    today: &Contender,
    plain: &[&Contender],
    predictions: &[Prediction],
    fidelity: Fidelity,
) -> Ruling {
    let (cost, stock) = (cost(fidelity), gainers(predictions, Standing::Stock));
    let ideal = gainers(predictions, Standing::Bound).first().map(|(_, gain)| gain.pct);
    let forecast = |(winner, gain): &Gainer| {
        let [before, after] =
            [today.metric("latency_ns"), winner.latency_ns].map(|ns| prose::whole(ns.unwrap_or(f64::NAN)));
        let Gain { pct, low_pct, high_pct } = gain;
        format!(
            "{} should cut {cost} by {pct:.0}% ({low_pct:.0}% to {high_pct:.0}%), from {before} ns a request to {after} ns.",
            winner.label
        )
    };
    let safe = stock.iter().filter(|gainer| is_safe(gainer)).filter_map(|gainer| {
        Some((gainer, *plain.iter().zip(predictions).find(|(_, own)| std::ptr::eq(*own, gainer.0))?.0))
    });
    // A replay moves only the sampled pages, so it understates what moving costs.
    let worth = |&((_, gain), contender): &(&Gainer, &Contender)| {
        gain.pct - if contender.policy().entry.adaptive { WORTHWHILE_GAIN_PCT } else { 0.0 }
    };
    let winner = safe.rev().max_by(|a, b| worth(a).total_cmp(&worth(b)));
    let evening = evening(today, plain, predictions, fidelity).filter(|_| winner.is_none());
    let mut ruling = evening.unwrap_or_else(|| match (winner, stock.first()) {
        (Some((gainer, contender)), _) if !fidelity.load_known && contender.policy().entry.adaptive => {
            advise(
                contender,
                format!(
                    "{} Without a sampling period, what its page moves cost cannot be set against that.",
                    forecast(gainer)
                ),
            )
        }
        (Some((gainer, contender)), _) => advise(contender, forecast(gainer)),
        (_, Some((best, gain))) if best.fit != Fit::Fits => {
            let (outcome, start) = match best.fit {
                Fit::DoesNotFit => (Outcome::DoesNotFit, "Does not fit"),
                _ => (Outcome::CannotTell, "Cannot tell whether it fits"),
            };
            let why = best.remark.as_deref().unwrap_or_default();
            ruling(outcome, format!("{start}: {} would cut {cost} by {:.0}%. {why}", best.label, gain.pct))
        }
        (_, Some(best)) => ruling(
            Outcome::TooClose,
            format!("Too close to call. {} At one end of that range it would lose.", forecast(best)),
        ),
        _ if ideal.is_some() => leave(format!("None of the stock policies replayed cuts {cost} by 5%.")),
        _ => without_gain(today, predictions.len() > 1, fidelity),
    });
    let is_ahead = |(other, gain): &&Gainer| {
        other.fit == Fit::Unsure
            && winner.is_some_and(|((_, won), _)| gain.pct - won.pct >= WORTHWHILE_GAIN_PCT)
    };
    if let Some((other, gain)) = stock.iter().find(is_ahead) {
        ruling.text += &format!(
            " {} would cut it by {:.0}% if the memory fits; the output of `numastat -p` would tell.",
            other.label, gain.pct
        );
    }
    let advised_pct = winner
        .filter(|(_, contender)| !contender.policy().entry.adaptive)
        .map_or(0.0, |((_, gain), _)| gain.pct);
    if let Some(pct) = ideal.filter(|pct| pct - advised_pct >= WORTHWHILE_GAIN_PCT) {
        ruling.text += &format!(
            " Pages lie away from their users. If each thread first touched its own data, {cost} could fall by up to {pct:.0}%."
        );
    }
    if let Some((patch, gain)) = gainers(predictions, Standing::Research).first() {
        ruling.text += &format!(
            " {} would cut {cost} by {:.0}%, but is a research patch, not stock Linux.",
            patch.label, gain.pct
        );
    }
    if !fidelity.threads_located {
        ruling.text += " This assumes threads spread evenly over the machine shown.";
    }
    ruling
}

/// A fixed policy that gains a little in the mean, and relieves the node that waits longest.
fn evening(
    today: &Contender,
    plain: &[&Contender],
    predictions: &[Prediction],
    fidelity: Fidelity,
) -> Option<Ruling> {
    let before = today.slowest_node_ns().filter(|_| fidelity.threads_located)?;
    let harmless = plain.iter().zip(predictions).filter(|(contender, own)| {
        (own.standing, own.fit) == (Standing::Stock, Fit::Fits)
            && !contender.policy().entry.adaptive
            && own.gain.is_some_and(|gain| gain.low_pct > 0.0)
    });
    let (contender, after) = harmless
        .filter_map(|(contender, own)| Some((contender, own.slowest_node_ns?)))
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .filter(|(_, after)| 100.0 * (1.0 - after / before) >= WORTHWHILE_EVENING_PCT)?;
    let text = format!(
        "{} leaves {} about as it is, but on the slowest node a request should take {} ns, not {}. That pays if threads wait for each other.",
        contender.label,
        cost(fidelity),
        prose::whole(after),
        prose::whole(before)
    );
    Some(advise(contender, text))
}

/// That no policy gains means "leave it" only if the trace could have shown a gain.
fn without_gain(today: &Contender, has_rivals: bool, fidelity: Fidelity) -> Ruling {
    match () {
        _ if fidelity.flatters(today.policy()) => cannot_tell(
            "the trace does not show where its pages are and may lack their first touches, so today's placement \
             is a guess. Record with physical addresses.",
        ),
        _ if !fidelity.load_known => cannot_tell(
            "no stock policy replayed shortens the distances, and without a sampling period the trace cannot show congestion.",
        ),
        _ if fidelity.too_short && today.local_pct() < WELL_PLACED_PCT => cannot_tell(
            "no fixed policy replayed helps, and the trace is too short for balancing to act. Record ten seconds or more.",
        ),
        _ if !has_rivals => ruling(Outcome::CannotTell, "Cannot tell: no other policy was replayed.".into()),
        _ => leave(format!("Leave it: none of the stock policies replayed cuts {} by 5%.", cost(fidelity))),
    }
}

/// Repeat faults come from automatic balancing, so that is what the host runs today.
fn judge_faults(today: &Contender, others: &[&Contender]) -> Ruling {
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
        Some((_, then)) if now > then + WORTHWHILE_LOCAL_POINTS => leave(format!(
            "Keep automatic balancing on: {now:.0}% of repeat faults are local with it, and at best {then:.0}% without. {congestion}"
        )),
        _ => cannot_tell(&format!(
            "{now:.0}% of repeat faults are local, and no policy replayed is clearly better or worse. {congestion}"
        )),
    }
}
