//! One count of `perf stat`, from a line of its text, of its CSV (`-x`) or of its JSON (`-j`).

use crate::counters::{id_after, number};

pub struct Count {
    /// When its interval ended, with `-I`.
    pub time_s: Option<f64>,
    /// Such as `S0`, `N1`, `S0-D0-C3` or `CPU7`; empty for the whole host.
    pub place: String,
    /// Unknown if it was not counted or is not supported.
    pub value: Option<f64>,
    pub unit: String,
    pub event: String,
    /// The PMU, with `--no-merge`, or the cgroup. An event's parts add up.
    pub part: String,
    pub is_multiplexed: bool,
}

/// `name [pmu]` as its two parts.
fn with_pmu(text: &str) -> (&str, &str) {
    text.split_once(" [").unwrap_or((text, ""))
}

/// Seconds with nanoseconds, of which a spreadsheet may have dropped some. Counts have two decimals at most.
fn time(word: &str) -> Option<f64> {
    word.rsplit_once(['.', ',']).filter(|(_, fraction)| fraction.len() >= 4).and_then(|_| number(word, false))
}

fn value(word: &str) -> Option<Option<f64>> {
    if word.starts_with('<') { Some(None) } else { number(word, true).map(Some) }
}

/// The time and the place at the start of a row, and the rest.
fn prefix<'a, 'b>(mut words: &'a [&'b str]) -> (Option<f64>, String, &'a [&'b str]) {
    let time_s = words.first().and_then(|word| time(word));
    words = &words[usize::from(time_s.is_some())..];
    match words {
        [cpu, rest @ ..] if id_after(cpu, &["cpu"]).is_some() => (time_s, cpu.to_string(), rest),
        [place, _cpus, rest @ ..] if id_after(place, &["s", "n"]).is_some() => {
            (time_s, place.to_string(), rest)
        }
        _ => (time_s, String::new(), words),
    }
}

pub fn text(line: &str) -> Option<Count> {
    let counts = line.split(['#', '(']).next()?.replace("<not ", "<not-");
    let (counts, pmu) = with_pmu(&counts);
    // A page that was copied from pads with no-break spaces; within a number they group its digits.
    let words = counts.split_ascii_whitespace().map(|word| word.trim_matches('\u{a0}'));
    let words: Vec<&str> = words.filter(|word| !word.is_empty()).collect();
    let (time_s, place, rest) = prefix(&words);
    let (amount, unit, event, cgroup) = match *rest {
        [amount, event] => (amount, "", event, ""),
        // With a unit, or with a cgroup after the event.
        [amount, first, second] if first.len() <= 6 && !first.contains(['-', '/']) && first != "cycles" => {
            (amount, first, second, "")
        }
        [amount, event, cgroup] => (amount, "", event, cgroup),
        _ => return None,
    };
    let is_multiplexed =
        line.ends_with("%)") && !["100.00%)", "100,00%)"].iter().any(|all| line.ends_with(all));
    let count = Count {
        time_s,
        place,
        value: value(amount)?,
        unit: unit.into(),
        event: event.into(),
        part: [pmu.trim(), cgroup].concat(),
        is_multiplexed,
    };
    Some(count).filter(|_| event.starts_with(char::is_alphabetic) && unit != "seconds")
}

pub fn csv(line: &str) -> Option<Count> {
    let separator = [';', '\t', ','].into_iter().find(|&mark| line.matches(mark).count() >= 4)?;
    let cells: Vec<&str> = line.split(separator).map(|cell| cell.trim().trim_matches('"').trim()).collect();
    let (time_s, place, rest) = prefix(&cells);
    let is_digits = |cell: &str| !cell.is_empty() && cell.bytes().all(|byte| byte.is_ascii_digit());
    // A decimal comma splits the value in two.
    let (amount, unit, rest) = match rest {
        [whole, fraction, unit, rest @ ..] if is_digits(fraction) => {
            (format!("{whole}.{fraction}"), unit, rest)
        }
        [amount, unit, rest @ ..] => (amount.to_string(), unit, rest),
        _ => return None,
    };
    // So do the commas within a raw event's slashes.
    let length = (1..=rest.len().min(16)).find(|&length| {
        rest[..length].iter().map(|cell| cell.matches('/').count()).sum::<usize>() % 2 == 0
    })?;
    let mut timing = rest[length..].iter().skip_while(|cell| !is_digits(cell)).skip(1);
    let running_pct = number(timing.next()?, false).filter(|&pct| pct <= 100.0)?;
    let (value, name) = (value(&amount)?, rest[..length].join(","));
    let (event, pmu) = with_pmu(&name);
    let cgroup = rest.get(length).filter(|cell| !is_digits(cell) && !cell.ends_with('%'));
    let count = Count {
        time_s,
        place,
        value,
        unit: unit.to_string(),
        event: event.into(),
        part: [pmu, cgroup.unwrap_or(&"")].concat(),
        is_multiplexed: running_pct < 99.0 && value.is_some(),
    };
    Some(count).filter(|count| count.event.len() > 1 && count.event.starts_with(char::is_alphabetic))
}

/// Under a decimal comma it is not valid JSON, so each key is looked up by itself.
pub fn json(line: &str) -> Option<Count> {
    let lower = line.to_ascii_lowercase();
    let field = |key: &str| {
        let rest = line[lower.find(&format!("\"{key}\""))? + key.len() + 2..]
            .trim_start()
            .strip_prefix(':')?
            .trim_start();
        match rest.strip_prefix('"') {
            Some(quoted) => Some(quoted.split_once('"')?.0),
            None => Some(rest.split([' ', '"', '}']).next()?.trim_end_matches(',')),
        }
    };
    let cpu = field("cpu").map(|cpu| format!("CPU{cpu}"));
    let place = ["node", "socket", "die", "core"].into_iter().find_map(field).map(Into::into).or(cpu);
    let amount = field("counter-value")?;
    let (event, pmu) = with_pmu(field("event")?);
    Some(Count {
        time_s: field("interval").and_then(|time| number(time, false)),
        place: place.unwrap_or_default(),
        value: if amount.starts_with('<') { None } else { Some(number(amount, false)?) },
        unit: field("unit")?.into(),
        event: event.into(),
        part: [pmu, field("cgroup").unwrap_or_default()].concat(),
        is_multiplexed: field("pcnt-running")
            .and_then(|pct| number(pct, false))
            .is_some_and(|pct| pct > 0.0 && pct < 99.0),
    })
}
