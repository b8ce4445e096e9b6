//! `perf stat`, once or at intervals, for the host or by socket or node.

mod rows;

use super::{Lines, id_after, number, read};
use crate::counter_log::{Counters, Meaning};
use crate::registry::{Format, Open};
use numalab_base::Result;
use numalab_base::warning::Warning;
use numalab_model::machine::LINE_BYTES;
use rows::Count;
use std::collections::BTreeSet;

pub const FORMAT: Format = Format {
    id: "perf-stat",
    summary: "",
    sniff: |head| {
        let forms: [&[&str]; 3] =
            [&["performance counter stats"], &["counts", "unit events"], &["\"counter-value\""]];
        forms.iter().any(|marks| head.mentions(marks)) || head.text.lines().take(20).any(is_row)
    },
    open: Open::AtOnce(|file, _| read(file, "the output of `perf stat`, which counts events", parse)),
};

/// How the names of events start. A count and any other word could be a row of anything.
const EVENTS: [&str; 17] = [
    "cycles",
    "cpu-c",
    "instructions",
    "task-clock",
    "node-",
    "cache-",
    "llc-",
    "l1-",
    "dtlb-",
    "branch-",
    "page-faults",
    "mem_load",
    "unc_",
    "uncore_",
    "ls_",
    "ocr.",
    "cpu_core/",
];

fn names_event(count: &Count) -> bool {
    EVENTS.iter().any(|start| count.event.to_ascii_lowercase().starts_with(start))
}

fn is_row(line: &str) -> bool {
    // A table of accesses can look like a row too, but does not end in perf's empty cells or its percentage.
    let is_csv = (line.trim_end_matches(' ').ends_with([',', ';', '\t']) || line.contains("100.00"))
        && rows::csv(line).is_some_and(|count| count.event.len() > 3);
    is_csv || rows::text(crate::prompt::unquoted(line)).is_some_and(|count| names_event(&count))
}

/// For a line in lower case, among other tools' lines.
pub fn is_own(line: &str) -> bool {
    ["performance counter stats", "counts unit events", "\"counter-value\""]
        .iter()
        .any(|mark| line.contains(mark))
        || line.starts_with(|c: char| c.is_ascii_digit() || c == '<' || c == 's' || c == 'n')
            && rows::text(line).or_else(|| rows::csv(line)).is_some_and(|count| names_event(&count))
}

/// What an event counts, and the bytes that go with one of it.
fn meaning(event: &str) -> (Meaning, f64) {
    let name = event.to_lowercase();
    let name = name.trim_end_matches('/');
    let ends = |endings: &[&str]| endings.iter().any(|ending| name.ends_with(ending));
    let is_column_access = name.contains("cas_count") || name.contains("cas_cmd");
    if is_column_access && ends(&[".rd", "_read"]) {
        (Meaning::MemoryRead, LINE_BYTES)
    } else if is_column_access && ends(&[".wr", "_write"]) {
        (Meaning::MemoryWrite, LINE_BYTES)
    } else if is_column_access && ends(&[".all"]) {
        (Meaning::MemoryBoth, LINE_BYTES)
    } else if ends(&["/cmem_rd_data"]) {
        // NVIDIA Grace counts reads in beats of 32 bytes.
        (Meaning::MemoryRead, 32.0)
    } else if ends(&["/cmem_wr_total_bytes"]) {
        (Meaning::MemoryWrite, 1.0)
    } else if ends(&["upi_rxl_flits.all_data"]) {
        // Nine flits carry a line.
        (Meaning::LinkIn, LINE_BYTES / 9.0)
    } else if ends(&["upi_txl_flits.all_data"]) {
        (Meaning::LinkOut, LINE_BYTES / 9.0)
    } else {
        (Meaning::Other, 1.0)
    }
}

fn count_in(line: &str, in_block: bool) -> Option<Count> {
    // A program's own lines may stand between those of perf.
    let is_perfs =
        |count: &Count| in_block || count.time_s.is_some() || names_event(count) || line.ends_with("%)");
    rows::json(line).or_else(|| rows::text(line).filter(is_perfs)).or_else(|| rows::csv(line))
}

fn parse(lines: Lines, counters: &mut Counters, warnings: &mut Vec<Warning>) -> Result<()> {
    let (mut in_block, mut latest_s, mut restarts) = (false, None, 0);
    let (mut seen, mut multiplexed, mut missing) = (BTreeSet::new(), false, BTreeSet::new());
    let (mut usual_rows, mut unread) = (0, Vec::new());
    for (at, (line_number, line)) in lines.iter().enumerate() {
        let lower = line.to_lowercase();
        if lower.starts_with("performance counter stats") {
            (in_block, latest_s) = (true, None);
            counters.spans_s.push(None);
            seen.clear();
        } else if lower.contains("seconds time elapsed")
            && (std::mem::take(&mut in_block) || counters.spans_s == [None])
        {
            let span_s = line.split_whitespace().next().and_then(|word| number(word, false));
            counters.spans_s.last_mut().into_iter().for_each(|last| *last = span_s.filter(|&s| s > 0.0));
        }
        let Some(count) = count_in(line, in_block) else {
            unread.push((*line_number, *line));
            continue;
        };
        let is_cut = |(event, _): &(String, _)| *event != count.event && event.starts_with(&count.event);
        if at + 1 == lines.len() && count.time_s.is_some() && counters.series.keys().any(is_cut) {
            continue;
        }
        if count.time_s != latest_s || counters.spans_s.is_empty() {
            let earlier_s = latest_s.filter(|_| latest_s < count.time_s);
            restarts += usize::from(latest_s > count.time_s);
            counters.spans_s.push(
                count.time_s.map(|time_s| time_s - earlier_s.unwrap_or(0.0)).filter(|&span_s| span_s > 0.0),
            );
            (latest_s, usual_rows) = (count.time_s, seen.len());
            seen.clear();
        }
        multiplexed |= count.is_multiplexed;
        missing.extend(count.value.is_none().then(|| count.event.clone()));
        // Each metric prints the events that it needs again.
        if seen.insert((count.place.clone(), count.event.clone(), count.part.clone())) {
            add(counters, count)?;
        }
    }
    warnings.extend(damage(&unread, counters).map(Warning::damage));
    if multiplexed {
        warnings.push("Some events shared a hardware counter, so perf counted them part of the time and scaled the counts up.".into());
    }
    if let count @ 1.. = missing.len() {
        warnings
            .push(Warning::note(format!("Events that were not counted, and are shown as unknown: {count}.")));
    }
    if lines.last().is_some_and(|(_, line)| line.starts_with('{') && !line.ends_with('}')) {
        warnings.push(Warning::damage("The last line is cut short."));
    }
    if let runs @ 2.. = restarts + 1 {
        warnings
            .push(Warning::note(format!("The log holds {runs} runs, which are played one after another.")));
    }
    if in_block && !counters.series.is_empty() {
        warnings.push(Warning::damage("The output ends before its elapsed time, so it is cut off."));
    }
    if latest_s.is_some() && seen.len() < usual_rows {
        warnings.push(Warning::damage("The last interval is cut off. Its complete rows were read."));
    }
    if counters.spans_s.iter().all(Option::is_none) {
        warnings.push("The output has no elapsed time, so only totals are shown. For rates, run `perf stat` with `-I 1000`.".into());
    }
    Ok(())
}

/// A line that was not read, yet starts like a row and names one of the file's events.
fn damage(unread: Lines, counters: &Counters) -> Option<String> {
    let events = BTreeSet::from_iter(counters.series.keys().map(|(event, _)| event.as_str()));
    let is_row = |line: &str| {
        let counts = line.split('#').next().unwrap_or_default();
        let cells = counts.split([',', ';', '\t', '"']).chain(counts.split_whitespace().last());
        line.starts_with(|c: char| c.is_numeric() || "{\"".contains(c))
            && cells.map(str::trim).any(|cell| events.contains(cell))
    };
    let mut damaged = unread.iter().filter(|(_, line)| is_row(line));
    let (first, _) = damaged.next()?;
    Some(format!(
        "Rows that are damaged or cut short, and left out: {}. The first is line {first}.",
        1 + damaged.count()
    ))
}

fn add(counters: &mut Counters, Count { place, value, unit, event, .. }: Count) -> Result<()> {
    if id_after(&place, &["n"]).is_some() {
        counters.place = "Node";
    }
    let (meaning, bytes) = match (meaning(&event), unit.to_lowercase().as_str()) {
        ((Meaning::Other, _), _) => (Meaning::Other, 1.0),
        (known, "") => known,
        ((meaning, _), "mib") => (meaning, f64::from(1 << 20)),
        ((meaning, _), "mb") => (meaning, 1e6),
        ((meaning, _), "bytes") => (meaning, 1.0),
        _ => (Meaning::Other, 1.0),
    };
    let id = id_after(&place, &["s", "n"]).map(|(id, _)| id);
    counters.add((event, id), (meaning, &unit), value.map(|value| value * bytes))
}
