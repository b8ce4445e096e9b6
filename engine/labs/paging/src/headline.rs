//! Who wins and why, in sentences built from the results alone.

use crate::run::Run;
use crate::views::SpanKind;
use numalab_base::prose::{self, counted, duration, whole};
use numalab_base::ratio;
use numalab_lab::contest::{self, Pair, Race};
use numalab_lab::{FactKind, Headline, Statement};

type Contender<'a> = contest::Contender<'a, Run>;

pub fn headline(shown: &[Pair<Run>]) -> Headline {
    let stage = contest::on_stage(shown);
    if let Some(sentences) = loss(&stage).or_else(|| anomaly(&stage)) {
        return sentences;
    }
    race(&stage).or_because(effect_of_latest_change(shown))
}

fn time(contender: &Contender) -> String {
    duration(contender.run.time_us() / 1e6)
}

/// Whoever has just changed a run wants to know what that did.
fn effect_of_latest_change(shown: &[Pair<Run>]) -> Option<String> {
    let changed =
        shown.iter().filter_map(|(own, ghost)| Some((own.run.plan.periods.last()?, own, ghost.as_ref()?)));
    let (latest, ..) = changed.clone().max_by(|a, b| a.0.at_s.total_cmp(&b.0.at_s))?;
    let alike: Vec<_> =
        changed.filter(|(last, ..)| (last.at_s, &last.change) == (latest.at_s, &latest.change)).collect();
    let effects = alike.iter().take(2).map(|(_, own, ghost)| match ghost.cost {
        _ if 1e6 * latest.at_s > own.run.time_us() => format!("{} has finished by then", own.name()),
        Some(_) => format!("{} takes {} instead of {}", own.name(), time(own), time(ghost)),
        None => format!("{} would lose pages without that", own.name()),
    });
    let survival = if let [(_, only, _)] = alike[..] { survival(only.run) } else { String::new() };
    Some(format!(
        "{} at {}: {}.{survival}",
        latest.change,
        duration(latest.at_s),
        effects.collect::<Vec<_>>().join("; ")
    ))
}

fn survival(run: &Run) -> String {
    match run.rack.repairs {
        0.0 => String::new(),
        repairs => format!(" Parity repairs {}, and nothing is lost.", counted(repairs, "stripe")),
    }
}

fn loss(stage: &[&Contender]) -> Option<Headline> {
    let (loser, loss) = stage.iter().find_map(|contender| Some((contender, contender.run.loss.as_ref()?)))?;
    if loss.pages.is_empty() {
        return Some(loser.fails(format!("{} does not finish.", loser.label), &loss.message));
    }
    let hit = |run: &Run| {
        run.plan
            .periods
            .iter()
            .any(|period| period.servers.fail_server.is_some() && 1e6 * period.at_s < run.time_us())
    };
    let survivor = stage.iter().find(|contender| contender.run.loss.is_none() && hit(contender.run));
    let level = |contender: &Contender| {
        contender.run.plan.layout.level.label().replace("No RAID", "Plain remote memory")
    };
    let short_name = |own: &Contender| match stage.iter().filter(|other| level(other) == level(own)).count() {
        1 => level(own),
        _ => own.name(),
    };
    let mut text = format!("{} loses {}", short_name(loser), counted(loss.pages.len() as f64, "page"));
    let mut facts = vec![loser.fact(FactKind::Fails, &[]), loser.quoted("pages_lost")];
    if let Some(survivor) = survivor.filter(|survivor| level(survivor) != level(loser)) {
        text += &format!("; {} loses none", short_name(survivor));
        facts.push(survivor.fact(FactKind::HasNone, &["pages_lost"]));
    }
    Some(Headline::new(Statement::new(text + ".", facts), &*loss.message))
}

/// The same policy on the same work faults more with more frames.
fn anomaly(stage: &[&Contender]) -> Option<Headline> {
    let pairs = stage.iter().flat_map(|small| stage.iter().map(move |large| (*small, *large)));
    let (small, large) = pairs.into_iter().find(|(small, large)| {
        let (small, large) = (small.run, large.run);
        match (&small.plan.periods[..], &large.plan.periods[..]) {
            ([a], [b]) => {
                small.plan.job.identity == large.plan.job.identity
                    && (a.policy.entry.info.id, &a.policy.parameters, a.client.seeing)
                        == (b.policy.entry.info.id, &b.policy.parameters, b.client.seeing)
                    && a.frames < b.frames
                    && small.counts.faults < large.counts.faults
            }
            _ => false,
        }
    })?;
    let facts = [small.has_less(&["faults"], large), small.quoted("faults"), large.quoted("faults")];
    let (small, large) = (small.run, large.run);
    let with = |run: &Run| {
        format!(
            "{} with {}",
            counted(run.counts.faults, "fault"),
            counted(run.period().frames as f64, "frame")
        )
    };
    Some(Headline::new(
        format!(
            "With more memory, {} faults more: Belady's anomaly.",
            small.period().policy.entry.info.label
        ),
        Statement::new(
            format!(
                "{}, but {}. The larger memory does not always hold every page that the smaller one holds.",
                with(small),
                with(large)
            ),
            facts,
        ),
    ))
}

/// No run on stage has lost pages.
fn race(stage: &[&Contender]) -> Headline {
    let Some(race @ Race { winner, rival, factor }) = Race::of(stage) else { return alone(stage[0]) };
    // More threads share a program's work, but each brings its own pattern.
    let [own, other] = [winner, rival].map(|contender| &contender.run.plan.job.work);
    let same_work = winner.run.counts.references == rival.run.counts.references
        || own.answer.is_some() && own.answer == other.answer;
    if race.is_tie() {
        let reason = match same_work {
            true => format!("Each takes about {}.", time(winner)),
            false => format!(
                "Each makes about {} references a second.",
                whole(1e6 * winner.run.counts.references / winner.run.time_us())
            ),
        };
        return Headline::new(contest::tie(stage, "The variants", |own| own.name()), reason);
    }
    let factor = if factor >= 1.95 { format!("{factor:.1}×") } else { format!("{factor:.2}×") };
    let headline = match same_work {
        true => format!("{} is {factor} as fast as {}.", winner.name(), rival.name()),
        false => format!("The work goes {factor} as fast with {} as with {}.", winner.name(), rival.name()),
    };
    Headline::new(race.outcome(headline), why(winner, rival))
}

fn alone(only: &Contender) -> Headline {
    let counts = &only.run.counts;
    let paging_us: f64 = counts.spent_us.iter().sum();
    let computing_us = counts.references * only.run.period().client.access_ns / 1e3;
    let share = ratio(100.0 * paging_us, paging_us + computing_us).unwrap_or(0.0);
    Headline::new(
        Statement::new(format!("{} takes {}.", only.name(), time(only)), [only.quoted("runtime_s")]),
        format!(
            "{} in {} take {share:.0}% of the time.",
            counted(counts.faults, "fault"),
            counted(counts.references, "reference")
        ),
    )
}

/// Names the largest of four factors: time for each reference, cores at work, transfers for each reference, and time for each transfer.
fn why<'a>(won: &Contender<'a>, lost: &Contender<'a>) -> Statement {
    let (winner, rival) = (won.run, lost.run);
    let transfers = |run: &Run| run.counts.faults + run.counts.write_backs;
    let spent = |run: &Run, kinds: &[SpanKind]| {
        kinds.iter().map(|&kind| run.counts.spent_us[kind as usize]).sum::<f64>() / transfers(run)
    };
    let each_us = |run: &Run| run.counts.spent_us.iter().sum::<f64>() / transfers(run);
    let busy_cores = |run: &Run| {
        (each_us(run) * transfers(run) + run.counts.references * run.period().client.access_ns / 1e3)
            / run.time_us()
    };
    let more_transfers =
        transfers(rival) / rival.counts.references / (transfers(winner) / winner.counts.references);
    let (slower, more_cores) = (each_us(rival) / each_us(winner), busy_cores(winner) / busy_cores(rival));
    let [own_ns, other_ns] = [winner, rival].map(|run| run.period().client.access_ns);
    if other_ns / own_ns > more_cores.max(more_transfers).max(slower) {
        return format!("A reference to local memory takes {own_ns} ns, against {other_ns} ns.").into();
    }
    if more_cores >= more_transfers.max(slower) {
        return format!(
            "It keeps {:.1} cores busy, against {:.1}. A thread holds its core while it waits.",
            busy_cores(winner),
            busy_cores(rival)
        )
        .into();
    }
    // Without a transfer of the winner's, `slower` is not a number.
    if more_transfers >= slower || transfers(winner) == 0.0 {
        if transfers(winner) >= transfers(rival) {
            let [own, other] =
                [winner, rival].map(|run| prose::percent(100.0 * transfers(run) / run.counts.references));
            return format!("It moves a page for {own} of its references, against {other}.").into();
        }
        let [own, other] =
            [winner, rival].map(|run| (whole(run.counts.faults), whole(run.counts.write_backs)));
        return Statement::new(
            format!("{} faults against {}, and {} write-backs against {}.", own.0, other.0, own.1, other.1),
            [won.has_less(&["faults", "write_backs"], lost), won.quoted("faults"), lost.quoted("faults")],
        );
    }
    let causes: [(&[SpanKind], &str); 5] = [
        (&[SpanKind::Requests], "each request to a server costs CPU time"),
        (&[SpanKind::Timeout], "the client waits for a server that does not answer"),
        (&[SpanKind::Parity, SpanKind::Repair], "parity takes time"),
        (&[SpanKind::Network], "replies take longer"),
        (&[SpanKind::Evict], "choosing a page to evict takes longer"),
    ];
    let extra = |kinds| spent(rival, kinds) - spent(winner, kinds);
    let cause =
        causes.into_iter().max_by(|a, b| extra(a.0).total_cmp(&extra(b.0))).map_or("", |(_, cause)| cause);
    let each = |run| prose::duration(each_us(run) / 1e6);
    format!(
        "Moving a page takes {} against {}, mostly because {cause}.{}",
        each(winner),
        each(rival),
        survival(rival)
    )
    .into()
}
