//! One sentence on who wins, and one on why, from the results alone.

use crate::run::Run;
use numalab_base::prose;
use numalab_lab::contest::{self, Contender, Pair, Race};
use numalab_lab::{FactKind, Headline, Statement};

type Engine<'a> = Contender<'a, Run>;

/// The ones with the least and with the most of a metric.
fn ends<'a>(all: &[&'a Engine<'a>], key: &str) -> [&'a Engine<'a>; 2] {
    let order = |a: &&Engine, b: &&Engine| a.amount(key).total_cmp(&b.amount(key));
    [all.iter().copied().min_by(order), all.iter().copied().max_by(order)].map(|end| end.unwrap_or(all[0]))
}

pub fn headline(shown: &[Pair<Run>]) -> Headline {
    let all = &contest::on_stage(shown);
    if let Some((engine, failure)) =
        all.iter().find_map(|engine| Some((engine, engine.run.failure.as_ref()?)))
    {
        return match engine.run.crashes.last().filter(|crash| !crash.sound) {
            Some(crash) => engine.fails(format!("{} loses data in the crash.", engine.label), &crash.text),
            None => engine.fails(format!("{} does not finish.", engine.label), failure),
        };
    }
    let full: Vec<_> = all.iter().filter(|engine| engine.amount("aborted") > 0.0).collect();
    let [_, fullest] = ends(all, "aborted");
    let aborted = prose::counted(fullest.amount("aborted"), "transaction");
    let facts = [fullest.fact(FactKind::HasSome, &["aborted"]), fullest.quoted("aborted")];
    match full.len() {
        0 => {}
        1 => {
            let reason = format!("It aborts {aborted}, and keeps all that had committed.");
            return Headline::new(
                format!("{} runs out of space on the device.", fullest.label),
                Statement::new(reason, facts),
            );
        }
        count => {
            let reason =
                format!("{} aborts the most, {aborted}. Each keeps all that had committed.", fullest.label);
            return Headline::new(
                format!("{count} engines run out of space on the device."),
                Statement::new(reason, facts),
            );
        }
    }
    match all[0].run.plan.is_stepped() {
        _ if all.iter().all(|engine| !engine.run.crashes.is_empty()) => recovery(all),
        true => stores(all),
        false => throughput(all),
    }
}

fn recovery(all: &[&Engine]) -> Headline {
    let ends = ends(all, "recovery_s");
    let [quick, slow] = ends.map(|engine| (&engine.label, prose::duration(engine.amount("recovery_s"))));
    let headline = match quick.1 == slow.1 {
        true if all.len() > 1 => format!("Each recovers in {}.", quick.1),
        true => format!("{} recovers in {}.", quick.0, quick.1),
        false => format!("{} recovers in {}, and {} in {}.", quick.0, quick.1, slow.0, slow.1),
    };
    Headline::new(
        Statement::new(headline, ends.map(|engine| engine.quoted("recovery_s"))),
        Statement::new(
            "Every acknowledged commit is kept. A commit that was under way is kept completely or not at all.",
            Vec::from_iter(all.iter().map(|engine| engine.fact(FactKind::Finishes, &[]))),
        ),
    )
}

fn stores(all: &[&Engine]) -> Headline {
    let [least, most] = ends(all, "nvm_stores");
    let lines = |engine: &Engine| prose::counted(engine.amount("nvm_stores"), "cache line");
    let than = (least.amount("nvm_stores") < most.amount("nvm_stores"))
        .then(|| format!(", and {} writes {}", most.label, prose::whole(most.amount("nvm_stores"))));
    let waiting = all
        .iter()
        .map(|engine| (engine, engine.run.moment().unsaved_lines().count()))
        .max_by_key(|(_, lines)| *lines);
    let reason = match waiting.filter(|(_, lines)| *lines > 0) {
        Some((engine, lines)) => format!(
            "{} also leaves {} in the cache, to be written back later.",
            engine.label,
            prose::counted(lines as f64, "dirty line")
        ),
        None => "Step through it, and pull the power at any step.".into(),
    };
    let verdict =
        format!("{} writes {} to the device{}.", least.label, lines(least), than.unwrap_or_default());
    Headline::new(Statement::new(verdict, [least, most].map(|engine| engine.quoted("nvm_stores"))), reason)
}

fn throughput(all: &[&Engine]) -> Headline {
    let race = Race::of(all).unwrap_or(Race { winner: all[0], rival: all[0], factor: 1.0 });
    let Race { winner: fast, rival: slow, factor: gain } = race;
    let uses = [
        ("storage_pct", "reading and writing data"),
        ("recovery_pct", "logs and checkpoints"),
        ("index_pct", "its index"),
        ("other_pct", "compaction and the rest"),
    ];
    let spent = |engine: &Engine, key: &str| engine.amount(key) / engine.amount("transactions_per_s");
    let excess =
        |(key, _): &(&str, &str)| spent(slow, key) - if race.is_tie() { 0.0 } else { spent(fast, key) };
    let (key, what) = uses.into_iter().max_by(|a, b| excess(a).total_cmp(&excess(b))).unwrap_or(uses[0]);
    let more = slow.amount("nvm_stores") / fast.amount("nvm_stores");
    let wear =
        (more.is_finite() && more >= 1.1).then(|| format!(", and writes {more:.1}× as much to the device"));
    let mut facts = vec![slow.quoted(key)];
    facts.extend(wear.is_some().then(|| fast.has_less(&["nvm_stores"], slow)));
    let reason = format!(
        "{} spends {} of its time on {what}{}.",
        slow.label,
        prose::percent(slow.amount(key)),
        wear.unwrap_or_default()
    );
    let spared = all.iter().find_map(|engine| {
        let chore = engine.run.counts.left_undone?;
        Some(format!("{} has no room for {chore}, and is faster for leaving it out.", engine.label))
    });
    let rate = prose::whole((fast.amount("transactions_per_s") / 100.0).round() * 100.0);
    let than = if all.len() > 2 { format!(" as {}", slow.label) } else { String::new() };
    let headline = match gain {
        _ if all.len() == 1 => format!("{} commits {rate} transactions a second.", fast.label),
        _ if race.is_tie() => format!("The engines tie, at {rate} transactions a second."),
        _ => format!("{} is {:.*}× as fast{than}.", fast.label, if gain < 1.1 { 2 } else { 1 }, gain),
    };
    Headline::new(race.outcome(headline), Statement::new(reason, facts)).or_because(spared)
}
