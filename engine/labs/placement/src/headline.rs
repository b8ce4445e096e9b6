//! Who wins and why, in sentences built from the results alone.

use crate::fidelity::Fidelity;
use crate::frame::ThreadTime;
use crate::metrics;
use crate::plan::Work;
use crate::run::Run;
use crate::score::{self, Contender, Score};
use numalab_base::{Order, prose, ratio};
use numalab_lab::contest::{self, Pair, Race};
use numalab_lab::{FactKind, Headline, Statement};

/// On a trace of faults, shares of local ones that differ by fewer points are alike.
const LEVEL_POINTS: f64 = 2.0;

pub fn headline(shown: &[Pair<Run>]) -> Headline {
    let stage = contest::on_stage_with_rival(shown);
    let work = &shown[0].0.run.plan.periods[0].work;
    let headline = match work.fidelity() {
        _ if !metrics::is_timed(work) => fault_headline(&stage),
        _ if work.is_typed() && stage.iter().all(|own| own.cost.is_some()) => typed_headline(&stage),
        Some(fidelity) if fidelity.too_sparse => cannot_tell(
            "Too few of its samples reach memory for a page that was sampled before. Record for longer, or sample more often.",
        ),
        fidelity => unequal_work(&stage).unwrap_or_else(|| timed_headline(&stage, fidelity)),
    };
    // Whoever has just changed a run wants to know what that did.
    let changed = shown
        .iter()
        .filter(|_| shown.len() > 1)
        .filter_map(|(own, ghost)| effect_of_change(own, ghost.as_ref()?));
    headline.or_because(changed.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, effect)| effect))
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
fn typed_headline(stage: &[&Contender]) -> Headline {
    let waited = |own: &Contender| format!("{} ns", prose::whole(1e9 * own.run.total.time.stall()));
    let remote = |own: &Contender| own.run.total.traffic.requests - own.run.total.traffic.local_requests;
    let (first, others) = (stage[0], &stage[1..]);
    let rest = |of: &dyn Fn(&Contender) -> String| {
        others.iter().map(|own| format!("; {}, {}", own.label, of(own))).collect::<String>()
    };
    let requests = prose::counted(first.run.total.traffic.requests, "request");
    Headline::new(
        format!("{} waits {} in total{}.", first.label, waited(first), rest(&waited)),
        format!(
            "Of {requests}, {} sends {} to another node{}.",
            first.label,
            remote(first),
            rest(&|own| remote(own).to_string())
        ),
    )
}

/// A run with less to do ends sooner without being faster, so such runs are ranked by their instructions a second.
fn unequal_work(stage: &[&Contender]) -> Option<Headline> {
    let speed = |own: &Contender| ratio(score::instructions(own.run)?, own.metric("runtime_s")?);
    let mut ranked = Vec::from_iter(stage.iter().filter_map(|own| Some((speed(own)?, *own))));
    ranked.order_by(|a, b| b.0.total_cmp(&a.0));
    let [(most, fastest), .., (least, slowest)] = ranked[..] else { return None };
    if ranked.iter().all(|(_, own)| score::do_same_work(own.run, fastest.run)) {
        return None;
    }
    let headline: String = match most / least {
        factor if factor <= 1.0 + contest::TIE => "They work equally fast.".into(),
        factor => format!("{} works {factor:.2}× as fast as {}.", fastest.label, slowest.label),
    };
    let reason =
        "They do different amounts of work, so this compares instructions a second, and not run times.";
    Some(Headline::new(headline, reason))
}

fn cannot_tell(why: &str) -> Headline {
    Headline::new("This trace cannot tell who wins.", why)
}

fn timed_headline(stage: &[&Contender], fidelity: Option<Fidelity>) -> Headline {
    let failed = stage.iter().find_map(|contender| Some((contender, contender.run.failure.as_ref()?)));
    let race = match (Race::of(stage), failed) {
        (Some(race), _) => race,
        (_, Some((failed, problem))) => {
            return failed.fails(format!("{} does not finish.", failed.label), &problem.message);
        }
        _ if stage.len() == 1 && stage[0].cost.is_some() => return alone(stage[0]),
        _ if fidelity.is_some_and(|fidelity| fidelity.homes_without_threads) => {
            return cannot_tell(
                "It shows where its pages were, but not on which nodes its threads ran. Add the host's `numactl -H`.",
            );
        }
        _ => return cannot_tell("It shows the real node of too few of its pages."),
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
        return Headline::new(contest::tie(stage, "The policies", |own| own.label.clone()), reason);
    }
    let link = if on_trace { "than" } else { "as" };
    let than = if stage.len() > 2 { format!(" {link} {}", rival.name()) } else { String::new() };
    let margin = match (on_trace, factor >= 1.95) {
        (true, _) if winner.metric("stall_s").is_none() => {
            format!("has {:.0}% lower latency", 100.0 * (1.0 - 1.0 / factor))
        }
        (true, _) => format!("waits for memory {:.0}% less", 100.0 * (1.0 - 1.0 / factor)),
        (false, true) => format!("is {factor:.1}× as fast"),
        (false, false) => format!("is {factor:.2}× as fast"),
    };
    if fidelity.is_some_and(|fidelity| fidelity.is_optimistic_for(winner.policy())) {
        let reason = "This is a best case. The trace may lack the real first touches, so each page goes to the first thread that was sampled using it.";
        return Headline::new(race.outcome(format!("At best, {} {margin}{than}.", winner.name())), reason);
    }
    let reason = other_work(winner, rival, factor).unwrap_or_else(|| why(winner, rival));
    Headline::new(race.outcome(format!("{} {margin}{than}.", winner.name())), reason)
}

/// The reason, if the winner's number of threads or of cache misses accounts for most of its lead.
fn other_work<'a>(winner: &Contender<'a>, rival: &Contender<'a>, factor: f64) -> Option<Statement> {
    let [own, other] = [winner, rival].map(|contender| contender.run.kernel.layout.threads.len());
    let gain = own.min(winner.run.kernel.machine.cpu_count()) as f64 / other as f64;
    if gain * gain >= factor {
        return Some(format!("{own} threads share its work, against {other}.").into());
    }
    let (own, other) = winner.metric("mpki").zip(rival.metric("mpki"))?;
    ((other / own) * (other / own) >= factor).then(|| {
        let text = format!("It has {own:.2} cache misses per 1,000 instructions, against {other:.2}.");
        Statement::new(text, [winner.has_less(&["mpki"], rival), winner.quoted("mpki")])
    })
}

fn alone(only: &Contender) -> Headline {
    let latency = prose::whole(only.metric("latency_ns").unwrap_or(0.0));
    let headline = match only.metric("runtime_s") {
        Some(runtime_s) => format!("{} takes {runtime_s:.1} s.", only.label),
        None => format!("{} takes {latency} ns per request.", only.label),
    };
    let reason = format!("{:.0}% of its requests are local. Add a policy to compare.", only.local_pct());
    Headline::new(headline, Statement::new(reason, [only.quoted("local_pct")]))
}

/// Names the part of the threads' time in which the rival loses most.
fn why<'a>(winner: &Contender<'a>, rival: &Contender<'a>) -> Statement {
    let each = |contender: &Contender, part: fn(&ThreadTime) -> f64| {
        // Programs do the same work, but replays may score different numbers of requests.
        let requests = contender.run.total.traffic.requests;
        part(&contender.run.total.time) / if contender.metric("runtime_s").is_some() { 1.0 } else { requests }
    };
    let lost = |part| each(rival, part) - each(winner, part);
    let (rival_name, how) = (&rival.label, method(winner));
    // Links queue because requests are remote, so far better locality is the deeper cause.
    let queues = queueing(winner, rival, how)
        .filter(|(on_link, _)| !(*on_link && winner.local_pct() > rival.local_pct() + 20.0));
    let queue_loss = lost(|time| time.queues);
    let distance_loss = lost(|time| time.distance) + if queues.is_none() { queue_loss } else { 0.0 };
    let causes = [
        (queue_loss, queues.map(|(_, reason)| reason.into())),
        (distance_loss, nearness(winner, rival, how)),
        (lost(|time| time.kernel), rival.metric("stall_s").map(|_| kernel_work(winner, rival))),
        (lost(|time| time.crowding), Some(format!("Under {rival_name}, threads wait for a CPU.").into())),
        (lost(|time| time.page_walks), Some("Its threads lose less time to TLB misses.".into())),
        (lost(|time| time.computing), Some("Its threads have less to compute.".into())),
    ];
    let (mut loss, mut reason) = (0.0, Statement::from("No single cause stands out."));
    for (lost, cause) in causes {
        if let Some(cause) = cause.filter(|_| lost > loss) {
            (loss, reason) = (lost, cause);
        }
    }
    // Threads that share a CPU also stand idle, for as long as the others take.
    let crowded = rival.run.kernel.layout.threads.len() > rival.run.kernel.machine.cpu_count();
    if !crowded && lost(|time| time.idle) > 10.0 * loss {
        let shares_lines =
            matches!(&rival.run.plan.periods[0].work, Work::Program(own) if own.spec.shared_writes_pki > 0.0);
        match shares_lines {
            true => format!(
                "Under {rival_name}, threads wait longer for each other, and for the cache lines that they all write."
            ),
            false => format!("Under {rival_name}, threads stand idle while the slowest finish."),
        }.into()
    } else {
        reason
    }
}

/// In a divided socket, a run with fewer local requests may still send fewer to another socket.
fn nearness<'a>(winner: &Contender<'a>, rival: &Contender<'a>, how: &str) -> Option<Statement> {
    let both = |key| [winner, rival].map(|contender| contender.amount(key).round());
    let facts =
        |key, less, more| [winner.quoted(key), rival.quoted(key), Contender::has_less(less, &[key], more)];
    match (both("local_pct"), both("latency_ns")) {
        ([own, other], _) if own > other => Some(Statement::new(
            format!("{how}{own}% of its requests are local, against {other}%."),
            facts("local_pct", rival, winner),
        )),
        (_, [own, other]) if own < other => Some(Statement::new(
            format!("Its requests travel less far, and take {own} ns against {other} ns."),
            facts("latency_ns", winner, rival),
        )),
        _ => None,
    }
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
fn queueing(winner: &Contender, rival: &Contender, how: &str) -> Option<(bool, String)> {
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
        ratio(station.wait_ns, station.requests).unwrap_or(0.0).round()
    });
    if long <= short {
        return None;
    }
    let [long, short] = [long, short].map(prose::whole);
    let reason = match how {
        "" => format!("The mean wait {place} is {short} ns, against {long} ns."),
        _ => format!("{how}the mean wait {place} falls from {long} to {short} ns."),
    };
    Some((worst >= kernel.machine.nodes.len(), reason))
}

/// Why the rival's policy takes more of its threads' time. A count is blamed only if the winner's is lower.
fn kernel_work<'a>(winner: &Contender<'a>, rival: &Contender<'a>) -> Statement {
    const MOVES: &[&str] = &["migrations", "replications"];
    const FAULTS: &[&str] = &["hint_faults"];
    let count = |own: &Contender, keys: &[&str]| keys.iter().map(|key| own.amount(key)).sum::<f64>().round();
    let (keys, deed, noun) = match 8.0 * count(rival, MOVES) > count(rival, FAULTS) {
        true => (MOVES, "moving ", "page"),
        false => (FAULTS, "", "hint fault"),
    };
    let (name, own, other) = (&rival.label, count(winner, keys), count(rival, keys));
    if other <= own {
        let [own, other] = [winner, rival].map(|contender| prose::duration(contender.run.total.time.kernel));
        return format!("The policy's own work costs the threads {own}, against {other} under {name}.")
            .into();
    }
    let work = prose::counted(other, noun);
    let text = match own {
        0.0 => format!("{name} spends more time on {deed}{work} than it gains."),
        _ => format!("{name} loses time on {deed}{work}, against {}.", prose::whole(own)),
    };
    Statement::new(text, [winner.has_less(keys, rival), rival.fact(FactKind::Quoted, keys)])
}

fn fault_headline(stage: &[&Contender]) -> Headline {
    if let Some((failed, problem)) =
        stage.iter().find_map(|contender| Some((contender, contender.run.failure.as_ref()?)))
    {
        return failed.fails(format!("{} does not fit.", failed.label), &problem.message);
    }
    let mut ranked: Vec<(f64, &Contender)> =
        stage.iter().filter_map(|contender| Some((contender.metric("local_pct")?, *contender))).collect();
    ranked.order_by(|a, b| b.0.total_cmp(&a.0));
    let limit = "A repeat fault is any fault on a page after its first. Faults show which thread uses a page, not bandwidth or latency.";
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
        [(best, winner), .., (worst, rival)] if best - worst > LEVEL_POINTS => Headline::new(
            Statement::new(
                format!("{}: {best:.0}% of repeat faults are local.", winner.label),
                [winner.quoted("local_pct")],
            ),
            Statement::new(
                format!("Under {}, {worst:.0}% are. {limit}", rival.label),
                [rival.quoted("local_pct")],
            ),
        ),
        [(best, _), ..] => Headline::new(format!("{best:.0}% of repeat faults are local."), limit),
    }
}
