//! Who wins on stage, and why: first what goes wrong, then what is slow.

use crate::run::Run;
use crate::schemes::{Quiescing, Reuse, Sharing};
use crate::views::FIRST_BEYOND_BOUND;
use numalab_base::prose::{self, counted, duration};
use numalab_lab::contest::{self, Pair, Race};
use numalab_lab::{Fact, FactKind, Headline, Simulation, Statement};

type Contender<'a> = contest::Contender<'a, Run>;

/// The worst first: the metric, what happens when there are any, and the noun to count them by.
const HARMS: [(&str, &str, &str); 4] = [
    ("dangling_references", "A pointer leads into freed memory", "dangling reference"),
    ("type_inconsistencies", "An object is read as the wrong type", "wrong-type read"),
    ("lost_updates", "An update is lost", "lost update"),
    ("resolution_failures", "A lookup misses its key", "missed key"),
];
/// A variant that holds back this many times what another does is the news.
const HOARDING: f64 = 3.0;

pub fn headline(pairs: &[Pair<Run>]) -> Headline {
    let shown = contest::on_stage_with_rival(pairs);
    if shown[0].run.work.findings().writes_unknown {
        let reason = "A stale read needs both a write and a read, and the trace does not show both.";
        return Headline::new("This trace cannot show stale reads.", reason);
    }
    let stories = [stopped, harmed, overdue, stalled, replayed, faster];
    stories.into_iter().find_map(|story| story(&shown)).unwrap_or_else(|| unharmed(&shown))
}

/// Its label, for the middle of a sentence. An acronym keeps its capitals, and “Flush every access”, which is no noun, its quotes.
fn name(contender: &Contender) -> String {
    let mut letters = contender.label.chars();
    match (letters.next(), letters.as_str()) {
        _ if contender.run.plan.scheme.sharing == Sharing::Flushed => contender.name(),
        (Some(first), rest) if rest.starts_with(char::is_lowercase) => {
            format!("{}{rest}", first.to_lowercase())
        }
        _ => contender.label.clone(),
    }
}

fn stopped(shown: &[&Contender]) -> Option<Headline> {
    shown.iter().find_map(|own| {
        Some(own.fails(format!("With {}, the work does not finish.", name(own)), &own.run.failure()?))
    })
}

fn harms(contender: &Contender) -> Vec<String> {
    let found = HARMS.into_iter().filter(|(key, ..)| contender.amount(key) > 0.0);
    found.map(|(key, _, noun)| counted(contender.amount(key), noun)).collect()
}

fn harmed(shown: &[&Contender]) -> Option<Headline> {
    // BI is what the lab is about, so of several it is the one to name.
    let other_schemes = |own: &&Contender| own.run.plan.scheme.reuse != Reuse::AfterQuiescence;
    let (key, deed, broken) = HARMS.into_iter().find_map(|(key, deed, _)| {
        Some((
            key,
            deed,
            shown.iter().copied().filter(|own| own.amount(key) > 0.0).min_by_key(other_schemes)?,
        ))
    })?;
    let found = prose::and(&harms(broken));
    let sound = shown
        .iter()
        .copied()
        .filter(|own| harms(own).is_empty())
        .filter_map(|own| Some((own, defence(own, key)?)));
    let sound = sound.min_by_key(|(own, _)| other_schemes(own));
    let (verdict, reason) = match sound {
        Some((sound, defence)) if other_schemes(&broken) => (
            format!("{deed} with {}, but not with {}.", name(broken), name(sound)),
            format!("{found}. With {}, {defence}.", name(sound)),
        ),
        Some((sound, defence)) => (
            format!("{deed} with {}.", name(broken)),
            format!("{found}. With {} there are none: {defence}.", name(sound)),
        ),
        None => (format!("{deed} with {}.", name(broken)), format!("{found}: {}.", weakness(broken))),
    };
    let mut facts = vec![broken.fact(FactKind::HasSome, &[key]), broken.quoted(key)];
    facts.extend(sound.map(|(sound, _)| is_unharmed(sound)));
    Some(Headline::new(verdict, Statement::new(reason, facts)))
}

fn is_unharmed(contender: &Contender) -> Fact {
    contender.fact(FactKind::HasNone, &HARMS.map(|(key, ..)| key))
}

/// Words that say that nothing breaks in any of these runs.
fn all_is_well(text: &str, shown: &[&Contender]) -> Statement {
    let facts = |own: &&Contender| {
        [
            is_unharmed(own),
            own.fact(FactKind::AvoidsEvent, &[FIRST_BEYOND_BOUND]),
            own.fact(FactKind::Finishes, &[]),
        ]
    };
    Statement::new(text, Vec::from_iter(shown.iter().flat_map(facts)))
}

/// No structure is harmed, but a scheme fails to keep its promise.
fn overdue(shown: &[&Contender]) -> Option<Headline> {
    let (late, count) = shown.iter().find_map(|own| {
        Some((own, own.run.work.findings().reads_beyond_bound.filter(|count| *count > 0.0)?))
    })?;
    let oldest = duration(late.amount("max_staleness_s"));
    Some(Headline::new(
        Statement::new(
            format!("With {}, a read is more out of date than promised.", name(late)),
            [late.fact(FactKind::MeetsEvent, &[FIRST_BEYOND_BOUND])],
        ),
        Statement::new(
            format!(
                "{} beyond the staleness bound. The oldest is {oldest} out of date.",
                counted(count, "read")
            ),
            [late.quoted("max_staleness_s")],
        ),
    ))
}

/// What rules this harm out. A run that only happened to be spared has nothing.
fn defence(contender: &Contender, harm: &str) -> Option<&'static str> {
    let plan = &contender.run.plan;
    let is_whole = plan.periods.iter().all(|period| {
        let runtime = period.setting.runtime;
        period.safeguards_off().is_empty() && f64::from(runtime.margin_ticks) >= runtime.skew_ticks
    });
    Some(match (plan.scheme.sharing, harm) {
        (Sharing::Directory, _) => "the hardware removes every other cached copy before a write",
        (Sharing::Flushed, _) => "every load goes to memory",
        (Sharing::Messages, _) => "only its owner touches the data",
        _ if plan.scheme.reuse != Reuse::AfterQuiescence || !is_whole => return None,
        (_, "lost_updates") => "one writer at a time changes a line, and never a stale copy of it",
        (_, "resolution_failures") => "a lookup that fails is tried again with fresh data from memory",
        _ => "memory is reused only once every cache has dropped it",
    })
}

fn weakness(contender: &Contender) -> &'static str {
    let (scheme, periods) = (contender.run.plan.scheme, &contender.run.plan.periods);
    match scheme.reuse {
        _ if periods.iter().any(|period| !period.safeguards_off().is_empty()) => "a safeguard is off",
        _ if periods[0].keys.trace.is_some() => {
            "a write sends its whole cache line back to memory, including any stale parts"
        }
        Reuse::AtOnce => "nothing removes stale data from a cache, and freed memory is reused at once",
        Reuse::AfterReaders => "reuse waits for the readers, but not for their caches",
        Reuse::AfterQuiescence => "the sockets' clocks differ by more than the safety margin",
    }
}

fn stalled(shown: &[&Contender]) -> Option<Headline> {
    let stalls = |own: &&Contender| own.run.plan.periods.iter().any(|period| period.setting.stalled != 0);
    let held = |own: &Contender| own.amount("held_back_bytes");
    let hoarder = shown.iter().copied().filter(stalls).max_by(|a, b| held(a).total_cmp(&held(b)))?;
    let other = shown.iter().copied().find(|own| !stalls(own) && held(own) > 0.0)?;
    (held(hoarder) >= HOARDING * held(other)).then(|| {
        let (most, usual) = (prose::bytes(held(hoarder)), prose::bytes(held(other)));
        Headline::new(
            all_is_well("A stalled socket delays the reuse of memory, but breaks nothing.", shown),
            Statement::new(
                format!(
                    "Its cache may still point to freed objects, so up to {most} wait for reuse, against {usual} under {}.",
                    name(other)
                ),
                [other.has_less(&["held_back_bytes"], hoarder), hoarder.quoted("held_back_bytes")],
            ),
        )
    })
}

/// A trace goes its own way whatever it reads, so stale reads are the news and not its time.
fn replayed(shown: &[&Contender]) -> Option<Headline> {
    shown[0].run.plan.periods[0].keys.trace.as_ref()?;
    let stale = |own: &Contender| own.amount("stale_reads");
    let worst = shown.iter().copied().rev().max_by(|a, b| stale(a).total_cmp(&stale(b)))?;
    let sampled = super::outcome::findings(worst.run).lower_bounds;
    let least = if sampled { "at least " } else { "" };
    let traffic = |own: &Contender| {
        let count = |key, [one, many]: [&str; 2]| match own.amount(key) {
            0.0 => None,
            count => Some(format!("{} {}", prose::whole(count), if count == 1.0 { one } else { many })),
        };
        let counts = [count("flushes", ["flush", "flushes"]), count("messages", ["message", "messages"])];
        match &counts.into_iter().flatten().collect::<Vec<_>>()[..] {
            [] => "no flush or message".to_owned(),
            counts => format!("{least}{}", prose::and(counts)),
        }
    };
    let other = shown.iter().copied().rfind(|own| !std::ptr::eq(*own, worst));
    if stale(worst) == 0.0 {
        let headline = if sampled { "None of the sampled reads is stale." } else { "No read is stale." };
        let last = other.unwrap_or(worst);
        let facts = Vec::from_iter(shown.iter().map(|own| own.fact(FactKind::HasNone, &["stale_reads"])));
        let reason = format!("With {}, that takes {}.", name(last), traffic(last));
        return Some(Headline::new(Statement::new(headline, facts), reason));
    }
    let oldest = |own: &Contender| duration(own.amount("max_staleness_s"));
    let rest = other.map_or(String::new(), |other| match stale(other) > 0.0 {
        true => format!(" With {} it is {}, at a cost of {}.", name(other), oldest(other), traffic(other)),
        false => format!(" With {} there are none, at a cost of {}.", name(other), traffic(other)),
    });
    Some(Headline::new(
        Statement::new(
            format!(
                "With {}, the program makes {least}{}.",
                name(worst),
                counted(stale(worst), "stale read")
            ),
            [worst.quoted("stale_reads")],
        ),
        format!("The oldest is {least}{} out of date.{rest}", oldest(worst)),
    ))
}

fn faster(shown: &[&Contender]) -> Option<Headline> {
    let baseline = shown.first().filter(|own| own.cost.is_some())?;
    let Some(race @ Race { winner, rival: loser, factor }) = Race::of(shown) else {
        let time = duration(baseline.amount("runtime_s"));
        return Some(Headline::new(
            Statement::new(
                format!("With {}, the work takes {time}.", name(baseline)),
                [baseline.quoted("runtime_s")],
            ),
            format!("It {}.", burden(baseline)),
        ));
    };
    let (won, lost) = (name(winner), name(loser));
    let headline = match factor {
        _ if race.is_tie() => format!("It runs as fast with {won} as with {lost}."),
        ..2.0 => format!("It runs {:.0}% faster with {won} than with {lost}.", 100.0 * (factor - 1.0)),
        ..10.0 => format!("It runs {factor:.1}× as fast with {won} as with {lost}."),
        _ => format!("It runs {factor:.0}× as fast with {won} as with {lost}."),
    };
    Some(Headline::new(race.outcome(headline), why_faster(&race)))
}

fn why_faster(race: &Race<Run>) -> Statement {
    let Race { winner, rival, factor } = *race;
    let [own, other] = [winner, rival].map(|contender| contender.amount("iterations"));
    if !race.is_tie() && own < other && (other / own) * (other / own) >= factor {
        let text = format!("With {} it needs {}, against {other}.", name(winner), counted(own, "iteration"));
        return Statement::new(text, [winner.has_less(&["iterations"], rival), winner.quoted("iterations")]);
    }
    let burdens =
        format!("With {} it {}. With {} it {}.", name(winner), burden(winner), name(rival), burden(rival));
    let flushes = |own: &Contender| own.amount("flushing_pct") > 0.0;
    let is_lighter = |key| winner.amount(key) * (1.0 + contest::TIE) < rival.amount(key);
    let is_heavier =
        flushes(winner) && flushes(rival) && !is_lighter("flushing_pct") && !is_lighter("miss_pct");
    match is_heavier && !race.is_tie() {
        true => format!("That is in spite of its flushes. {burdens}").into(),
        false => burdens.into(),
    }
}

/// What the scheme pays for sharing.
fn burden(contender: &Contender) -> String {
    let scheme = contender.run.plan.scheme;
    let share = |key| prose::percent(contender.amount(key));
    match (scheme.sharing, scheme.quiescing) {
        (Sharing::Messages | Sharing::Directory, _) => {
            format!("sends {}", counted(contender.amount("messages"), "message"))
        }
        (Sharing::Cached, Quiescing::Never) => "never drops stale data from its caches".into(),
        _ => format!(
            "flushes for {} of the time, and {} of accesses miss the cache",
            share("flushing_pct"),
            share("miss_pct")
        ),
    }
}

/// For a run that is followed step by step, and in which nothing has gone wrong.
fn unharmed(shown: &[&Contender]) -> Headline {
    let reason = shown.iter().copied().find(|own| own.amount("stale_reads") > 0.0).map_or(
        Statement::new(
            "No read is stale.",
            Vec::from_iter(shown.iter().map(|own| own.fact(FactKind::HasNone, &["stale_reads"]))),
        ),
        |own| {
            let bound = own.metrics["staleness_bound_s"]
                .map_or("and nothing limits that age".into(), |bound| {
                    format!("against a promised bound of {}", duration(bound))
                });
            let (count, oldest) =
                (counted(own.amount("stale_reads"), "stale read"), duration(own.amount("max_staleness_s")));
            Statement::new(
                format!("With {}: {count}, up to {oldest} old, {bound}.", name(own)),
                [own.quoted("stale_reads"), own.quoted("max_staleness_s")],
            )
        },
    );
    Headline::new(all_is_well("Nothing breaks in this order of steps.", shown), reason)
}
