//! One sentence on who wins, and one on why, from the results alone.

use crate::plan::Work;
use crate::run::Run;
use numalab_base::prose;
use numalab_lab::contest::{self, Pair, Race};
use numalab_lab::{Headline, Statement};

type Contender<'a> = contest::Contender<'a, Run>;

/// A metric that may explain a lead: whether more of it is better, its words, how its values are written, and
/// the least difference that is more than noise.
struct Cause(&'static str, bool, &'static str, fn(f64) -> String, fn(&Contender) -> f64);

fn times(value: f64) -> String {
    format!("{value:.1}×")
}

fn nanoseconds(value: f64) -> String {
    format!("{} ns", prose::whole(value))
}

/// The first in which the winner is clearly better is told, so the particular ones come before the general.
const CAUSES: [Cause; 7] = [
    Cause("flit_latency_ns", false, "a flit crosses the rings in", nanoseconds, |_| 1.0),
    Cause("fast_read_pct", true, "the share of rows read fast is", prose::percent, |_| 5.0),
    Cause("write_row_hit_pct", true, "the share of writes that hit an open row is", prose::percent, |_| 5.0),
    Cause("turnarounds", false, "the number of bus turnarounds is", prose::whole, |own| {
        own.amount("requests") / 1e3
    }),
    Cause("max_slowdown", false, "the worst slowdown of a program is", times, |_| 0.2),
    Cause("row_hit_pct", true, "the share of requests that hit an open row is", prose::percent, |_| 5.0),
    Cause("latency_ns", false, "a read takes", nanoseconds, |_| 5.0),
];

/// By how much a metric must differ to be told as a cause.
const CLEARLY: f64 = 1.1;
/// A smaller slowdown is no news.
const NOTICEABLE: f64 = 1.5;

pub fn headline(shown: &[Pair<Run>]) -> Headline {
    let all = &contest::on_stage_with_rival(shown);
    if all.iter().any(|other| other.run.plan.work_id != all[0].run.plan.work_id) {
        return Headline::new(
            "The variants do different work, so their speeds do not compare.",
            describe(all[0]),
        );
    }
    match Race::of(all) {
        None => alone_on_stage(all[0]),
        Some(race) if race.is_tie() => {
            Headline::new(contest::tie(all, "All the variants", |own| own.name()), describe(race.winner))
        }
        Some(race @ Race { winner, rival, factor }) => {
            let lead = if factor < 1.995 {
                format!("{:.0}% faster than", 100.0 * (factor - 1.0))
            } else {
                format!("{} as fast as", times(factor))
            };
            let verdict = match winner.run.plan.work {
                Work::Programs { .. } => {
                    let lower = 100.0 * (1.0 - 1.0 / factor);
                    format!(
                        "The mean slowdown is {lower:.0}% lower under {} than under {}.",
                        winner.name(),
                        rival.name()
                    )
                }
                Work::List(_) => format!("{} serves the requests {lead} {}.", winner.name(), rival.name()),
            };
            Headline::new(race.outcome(verdict), cause(winner, rival).unwrap_or_else(|| describe(winner)))
        }
    }
}

fn cause<'a>(winner: &Contender<'a>, rival: &Contender<'a>) -> Option<Statement> {
    CAUSES.iter().find_map(|&Cause(key, more_is_better, words, write, floor)| {
        let (own, other) = (winner.metric(key)?, rival.metric(key)?);
        let (less, more) = if more_is_better { (rival, winner) } else { (winner, rival) };
        let text = format!("Under {}, {words} {}, against {}.", winner.name(), write(own), write(other));
        let facts = [less.has_less(&[key], more), winner.quoted(key), rival.quoted(key)];
        (more.amount(key) > CLEARLY * less.amount(key)
            && (own - other).abs() >= floor(winner)
            && write(own) != write(other))
        .then(|| Statement::new(text, facts))
    })
}

fn alone_on_stage(only: &Contender) -> Headline {
    let Some(worst) = only.metric("max_slowdown") else {
        let [requests, clocks] = [("requests", "request"), ("cycles", "clock")]
            .map(|(key, noun)| prose::counted(only.amount(key), noun));
        let text = format!("{} serves {requests} in {clocks}.", only.name());
        return Headline::new(
            Statement::new(text, [only.quoted("requests"), only.quoted("cycles")]),
            describe(only),
        );
    };
    let slowdowns = only.run.slowdowns();
    let verdict = match slowdowns
        .iter()
        .position(|own| *own == Some(worst))
        .filter(|_| slowdowns.len() > 1 && worst > NOTICEABLE)
    {
        Some(at) => Statement::new(
            format!(
                "“{}” suffers most: it takes {} as long as alone.",
                only.run.plan.names[at],
                times(worst)
            ),
            [only.quoted("max_slowdown")],
        ),
        None => Statement::new(
            format!("The channel carries {:.1} GB/s.", only.amount("bandwidth_gbps")),
            [only.quoted("bandwidth_gbps")],
        ),
    };
    Headline::new(verdict, describe(only))
}

fn describe(own: &Contender) -> Statement {
    if let Some(ns) = own.metric("flit_latency_ns") {
        let text = format!("Under {}, a flit crosses the rings in {}.", own.name(), nanoseconds(ns));
        return Statement::new(text, [own.quoted("flit_latency_ns")]);
    }
    let Some(hits) = own.metric("row_hit_pct") else { return "No request reaches the banks.".into() };
    let latency = own.metric("latency_ns");
    let reads = latency.map(|ns| format!(", and a read takes {}", nanoseconds(ns))).unwrap_or_default();
    let facts = Vec::from_iter(
        [own.quoted("row_hit_pct")].into_iter().chain(latency.map(|_| own.quoted("latency_ns"))),
    );
    Statement::new(
        format!("Under {}, {} of the requests hit an open row{reads}.", own.name(), prose::percent(hits)),
        facts,
    )
}
