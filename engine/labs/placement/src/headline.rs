//! Who wins and why, in sentences built from the results alone.

use crate::fidelity::Fidelity;
use crate::frame::ThreadTime;
use crate::metrics;
use crate::plan::Work;
use crate::run::Run;
use crate::score::{self, Contender, Score};
use numalab_base::{Order, prose, ratio};
use numalab_lab::contest::{self, Pair, Race};

/// On a trace of faults, shares of local ones that differ by fewer points are alike.
const LEVEL_POINTS: f64 = 2.0;

pub fn headline(shown: &[Pair<Run>]) -> (String, String) {
    let stage = contest::on_stage_with_rival(shown);
    let work = &shown[0].0.run.plan.periods[0].work;
    let (headline, reason) = match work.fidelity() {
        _ if !metrics::is_timed(work) => fault_headline(&stage),
        _ if work.is_typed() && stage.iter().all(|own| own.cost.is_some()) => typed_headline(&stage),
        Some(fidelity) if fidelity.too_sparse => {
            cannot_tell("Too few of its samples go to memory for a page seen before.")
        }
        fidelity => unequal_work(&stage).unwrap_or_else(|| timed_headline(&stage, fidelity)),
    };
    // Whoever has just changed a run wants to know what that did.
    let changed = shown
        .iter()
        .filter(|_| shown.len() > 1)
        .filter_map(|(own, ghost)| effect_of_change(own, ghost.as_ref()?));
    (headline, changed.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(reason, |(_, effect)| effect))
}

/// When the latest change took place, and what came of it.
fn effect_of_change(changed: &Contender, ghost: &Contender) -> Option<(f64, String)> {
    let at_s = changed.run.plan.periods.last()?.at_s;
    if at_s >= changed.run.total.traffic.time_s && changed.run.failure.is_none() {
        return Some((
            at_s,
            format!("The change at {at_s:.1} s comes after its run has ended, and does nothing."),
        ));
    }
    let both = |key| changed.metric(key).zip(ghost.metric(key));
    let effect = match both("runtime_s") {
        Some((now, before)) => format!("takes {now:.1} s; without it, {before:.1} s"),
        None => both("latency_ns")
            .map(|(now, before)| format!("averages {now:.0} ns; without it, {before:.0} ns"))?,
    };
    Some((at_s, format!("With the change at {at_s:.1} s, {} {effect}.", changed.label)))
}

/// Typed requests are few enough to count.
fn typed_headline(stage: &[&Contender]) -> (String, String) {
    let waited = |own: &Contender| format!("{} ns", prose::whole(1e9 * own.run.total.time.stall()));
    let remote = |own: &Contender| own.run.total.traffic.requests - own.run.total.traffic.local_requests;
    let (first, others) = (stage[0], &stage[1..]);
    let rest = |of: &dyn Fn(&Contender) -> String| {
        others.iter().map(|own| format!("; {}, {}", own.label, of(own))).collect::<String>()
    };
    let requests = prose::counted(first.run.total.traffic.requests, "request");
    (
        format!("{} waits {} in all{}.", first.label, waited(first), rest(&waited)),
        format!(
            "Of {requests}, {} sends {} to another node{}.",
            first.label,
            remote(first),
            rest(&|own| remote(own).to_string())
        ),
    )
}

/// A run with less to do ends sooner without being faster, so such runs are ranked by their instructions a second.
fn unequal_work(stage: &[&Contender]) -> Option<(String, String)> {
    let speed = |own: &Contender| ratio(score::instructions(own.run)?, own.metric("runtime_s")?);
    let mut ranked = Vec::from_iter(stage.iter().filter_map(|own| Some((speed(own)?, *own))));
    ranked.order_by(|a, b| b.0.total_cmp(&a.0));
    let [(most, fastest), .., (least, slowest)] = ranked[..] else { return None };
    if ranked.iter().all(|(_, own)| score::do_same_work(own.run, fastest.run)) {
        return None;
    }
    let headline = match most / least {
        factor if factor <= 1.0 + contest::TIE => "They work equally fast.".into(),
        factor => format!("{} works {factor:.2}× as fast as {}.", fastest.label, slowest.label),
    };
    let reason =
        "They do different amounts of work, so this compares instructions a second, and not run times.";
    Some((headline, reason.into()))
}

fn cannot_tell(why: &str) -> (String, String) {
    ("This trace cannot tell who wins.".into(), why.into())
}

fn timed_headline(stage: &[&Contender], fidelity: Option<Fidelity>) -> (String, String) {
    let failed = stage.iter().find_map(|contender| Some((contender, contender.run.failure.as_ref()?)));
    let race = match (Race::of(stage), failed) {
        (Some(race), _) => race,
        (_, Some((failed, problem))) => {
            return (format!("{} does not finish.", failed.label), problem.message.clone());
        }
        _ if stage.len() == 1 && stage[0].cost.is_some() => return alone(stage[0]),
        _ if fidelity.is_some_and(|fidelity| fidelity.homes_without_threads) => {
            return cannot_tell(
                "It shows where its pages lay, but not on which nodes its threads ran. Add the host's `numactl -H`.",
            );
        }
        _ => return cannot_tell("It shows the real place of too few of its pages."),
    };
    let Race { winner, rival, factor } = race;
    let on_trace = winner.metric("runtime_s").is_none();
    if race.is_tie() {
        let time = &rival.run.total.time;
        let reason = match ratio(100.0 * time.stall(), time.running())
            .filter(|waiting| !on_trace && *waiting < 15.0)
        {
            Some(waiting) => format!(
                "Threads wait for memory only {waiting:.0}% of the time, so placement hardly matters."
            ),
            None if factor == 1.0 => "Their results are the same.".into(),
            None => format!("They are within {:.1}% of each other.", (100.0 * (factor - 1.0)).max(0.1)),
        };
        return (
            if stage.len() == 2 {
                format!("{} and {} tie.", stage[0].label, stage[1].label)
            } else {
                "The policies tie.".into()
            },
            reason,
        );
    }
    let than = if stage.len() > 2 { format!(" than {}", rival.label) } else { String::new() };
    let margin = match (on_trace, factor >= 1.95) {
        (true, _) if winner.metric("stall_s").is_none() => {
            format!("has {:.0}% lower latency", 100.0 * (1.0 - 1.0 / factor))
        }
        (true, _) => format!("stalls {:.0}% less", 100.0 * (1.0 - 1.0 / factor)),
        (false, true) => format!("finishes {factor:.1}× sooner"),
        (false, false) => format!("finishes {factor:.2}× sooner"),
    };
    if fidelity.is_some_and(|fidelity| fidelity.is_optimistic_for(winner.policy())) {
        let reason =
            "A bound: the trace may lack the first touches, so each page goes to its first sampled user.";
        return (format!("At best, {} {margin}{than}.", winner.label), reason.into());
    }
    let reason = more_threads(winner, rival, factor).unwrap_or_else(|| why(winner, rival));
    (format!("{} {margin}{than}.", winner.label), reason)
}

/// The reason, if the winner's number of threads accounts for most of its lead.
fn more_threads(winner: &Contender, rival: &Contender, factor: f64) -> Option<String> {
    let [own, other] = [winner, rival].map(|contender| contender.run.kernel.layout.threads.len());
    let gain = own.min(winner.run.kernel.machine.cpu_count()) as f64 / other as f64;
    (gain * gain >= factor).then(|| format!("{own} threads share its work, against {other}."))
}

fn alone(only: &Contender) -> (String, String) {
    let latency = prose::whole(only.metric("latency_ns").unwrap_or(0.0));
    let headline = match only.metric("runtime_s") {
        Some(runtime_s) => format!("{} takes {runtime_s:.1} s.", only.label),
        None => format!("{}: {latency} ns a request.", only.label),
    };
    (headline, format!("{:.0}% of its requests are local. Add a policy to compare.", only.local_pct()))
}

/// Names the part of the threads' time in which the rival loses most.
fn why(winner: &Contender, rival: &Contender) -> String {
    let each = |contender: &Contender, part: fn(&ThreadTime) -> f64| {
        part(&contender.run.total.time) / contender.run.total.traffic.requests
    };
    let lost = |part| each(rival, part) - each(winner, part);
    let (rival_name, how) = (&rival.label, method(winner));
    // Links queue because requests are remote, so far better locality is the deeper cause.
    let queues = Some(queueing(winner, rival, how))
        .filter(|(on_link, _)| !(*on_link && winner.local_pct() > rival.local_pct() + 20.0));
    let queue_loss = lost(|time| time.queues);
    let causes = [
        queues.clone().map_or((0.0, String::new()), |(_, reason)| (queue_loss, reason)),
        (
            lost(|time| time.distance) + if queues.is_none() { queue_loss } else { 0.0 },
            nearness(winner, rival, how),
        ),
        (
            if rival.metric("stall_s").is_some() { lost(|time| time.kernel) } else { 0.0 },
            format!("{rival_name} spends more on {} than it gains.", kernel_work(rival)),
        ),
        (lost(|time| time.crowding), format!("Under {rival_name}, threads wait for a CPU.")),
        (lost(|time| time.page_walks), "Its larger pages miss the TLB less often.".into()),
        (lost(|time| time.computing), "Its threads have less to compute for each request.".into()),
    ];
    let (loss, reason) = causes
        .into_iter()
        .reduce(|worst, next| if next.0 > worst.0 { next } else { worst })
        .unwrap_or_default();
    // Threads that share a CPU also stand idle, for as long as the others take.
    let crowded = rival.run.kernel.layout.threads.len() > rival.run.kernel.machine.cpu_count();
    if !crowded && lost(|time| time.idle) > 10.0 * loss {
        let shares_lines =
            matches!(&rival.run.plan.periods[0].work, Work::Program(own) if own.spec.shared_writes_pki > 0.0);
        match shares_lines {
            true => format!(
                "Under {rival_name}, threads wait longer for each other, and for the lines that they all write."
            ),
            false => format!("Under {rival_name}, threads stand idle while the slowest finish."),
        }
    } else {
        reason
    }
}

/// In a divided socket, a run with fewer local requests may still send fewer to another socket.
fn nearness(winner: &Contender, rival: &Contender, how: &str) -> String {
    let [own, other] = [winner, rival].map(|contender| contender.local_pct());
    if own < other {
        let [own, other] = [winner, rival].map(|contender| contender.metric("latency_ns").unwrap_or(0.0));
        return format!("Its requests travel less far, and take {own:.0} ns against {other:.0} ns.");
    }
    format!("{how}{own:.0}% of its requests are local, against {other:.0}%.")
}

/// What the winner mostly does, as the start of a sentence.
fn method(winner: &Contender) -> &'static str {
    let actions = &winner.run.kernel.actions;
    if actions.replications > 0.0 && actions.replications >= actions.migrations {
        "It copies the shared pages, so "
    } else if actions.migrations > 0.0 {
        "It moves pages as it runs, so "
    } else if actions.thread_moves > 0.0 {
        "Its threads move, so "
    } else {
        ""
    }
}

/// Whether the queue that the winner escapes is on a link, and the sentence that says so.
fn queueing(winner: &Contender, rival: &Contender, how: &str) -> (bool, String) {
    let (stations, kernel) = (&rival.run.total.traffic.stations, &rival.run.kernel);
    let gained =
        |station: usize| stations[station].wait_ns - winner.run.total.traffic.stations[station].wait_ns;
    let worst = (0..stations.len()).max_by(|&a, &b| gained(a).total_cmp(&gained(b))).unwrap_or(0);
    let imbalance = |contender: &Contender| contender.metric("controller_imbalance_pct").unwrap_or(0.0);
    let how = if how.is_empty() && imbalance(winner) + 20.0 < imbalance(rival) {
        "It spreads the load, so "
    } else {
        how
    };
    let place = match worst.checked_sub(kernel.machine.nodes.len()).map(|link| &kernel.machine.links[link]) {
        None => format!("at node {}", kernel.id(worst)),
        Some(link) => format!("on the link from node {} to {}", kernel.id(link.from), kernel.id(link.to)),
    };
    let [long, short] = [rival, winner].map(|contender| {
        let station = &contender.run.total.traffic.stations[worst];
        prose::whole(ratio(station.wait_ns, station.requests).unwrap_or(0.0))
    });
    let reason = match how {
        "" => format!("The mean wait {place} is {short} ns, against {long} ns."),
        _ => format!("{how}the mean wait {place} falls from {long} to {short} ns."),
    };
    (worst >= kernel.machine.nodes.len(), reason)
}

fn kernel_work(contender: &Contender) -> String {
    let actions = &contender.run.kernel.actions;
    match (actions.migrations + actions.replications, actions.hint_faults) {
        (moves, faults) if moves > 0.0 && 8.0 * moves > faults => {
            format!("moving {}", prose::counted(moves, "page"))
        }
        (_, faults) if faults > 0.0 => prose::counted(faults, "hint fault"),
        _ => "sampling".into(),
    }
}

fn fault_headline(stage: &[&Contender]) -> (String, String) {
    if let Some((failed, problem)) =
        stage.iter().find_map(|contender| Some((contender, contender.run.failure.as_ref()?)))
    {
        return (format!("{} does not fit.", failed.label), problem.message.clone());
    }
    let mut ranked: Vec<(f64, &Contender)> =
        stage.iter().filter_map(|contender| Some((contender.metric("local_pct")?, *contender))).collect();
    ranked.order_by(|a, b| b.0.total_cmp(&a.0));
    let limit = "Faults show who touches what, not bandwidth or latency.";
    match &ranked[..] {
        [] => {
            let fullest = stage[0]
                .fullest_node()
                .filter(|_| stage[0].run.policy_basis().is_some())
                .map(|(id, pct)| format!("{}: {pct:.0}% of the pages are on node {id}. ", stage[0].label));
            cannot_tell(&format!(
                "{}First touches do not show who uses a page later.",
                fullest.unwrap_or_default()
            ))
        }
        [(best, winner), .., (worst, rival)] if best - worst > LEVEL_POINTS => (
            format!("{}: {best:.0}% of repeat faults are local.", winner.label),
            format!("Under {}, {worst:.0}% are. {limit}", rival.label),
        ),
        [(best, _), ..] => (format!("{best:.0}% of repeat faults are local."), limit.into()),
    }
}
