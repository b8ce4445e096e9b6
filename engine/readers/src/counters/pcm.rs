//! The CSV of Intel's `pcm`, `pcm-memory` and `pcm-raw`: a row of groups, a row of names, and a row for each interval.

use super::{Lines, counted, id_after, number, pcm_intervals, pcm_numa, read};
use crate::cells::{Cells, plain_name};
use crate::clock::Stamp;
use crate::counter_log::{Counters, Meaning};
use crate::registry::{Format, Open};
use numalab_base::prose::excerpt;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result};

pub const FORMAT: Format = Format {
    id: "pcm",
    summary: "",
    sniff: |head| {
        let has_group = |line: &str| {
            let start = plain_name(&line.chars().take(4000).collect::<String>());
            ["skt0skt0", "skt0c0", "systemsystem", "socket0socket0"].iter().any(|group| start.contains(group))
                || start.starts_with("systemsystemcore")
        };
        head.mentions(&["local dram accesses", "remote dram accesses"])
            || head.text.lines().take(40).any(has_group)
                && (["date", "time", "mem read"].iter().any(|name| head.mentions(&[name])))
    },
    open: Open::AtOnce(|file, _| read(file, "the output of Intel PCM, which counts traffic", parse)),
};

struct Column {
    at: usize,
    key: (String, Option<u32>),
    meaning: Meaning,
    scale: f64,
    /// Its cells are rates, not the amounts of their intervals.
    is_rate: bool,
}

/// `pcm` gives memory in GB and links in MB for each interval; `pcm-memory` gives MB a second.
fn column(at: usize, group: &str, name: &str) -> Option<Column> {
    let (socket, rest) = id_after(group, &["socket", "skt"])?;
    let (rest, plain) = (plain_name(rest), plain_name(name));
    let is_channel = id_after(&plain, &["ch"]).is_some_and(|(_, rest)| rest == "read" || rest == "write");
    let (label, meaning, scale, is_rate) = match (rest.as_str(), plain.as_str()) {
        ("", "read") => ("Memory read".into(), Meaning::MemoryRead, 1e9, false),
        ("", "write") => ("Memory written".into(), Meaning::MemoryWrite, 1e9, false),
        ("", "memreadmbs") => ("Memory read".into(), Meaning::MemoryRead, 1e6, true),
        ("", "memwritembs") => ("Memory written".into(), Meaning::MemoryWrite, 1e6, true),
        ("", _) if is_channel => {
            let meaning = if plain.ends_with("read") { Meaning::ChannelRead } else { Meaning::OtherBytes };
            (format!("Per channel: {name}"), meaning, 1e6, true)
        }
        ("datain", _) => (format!("{name}: data in"), Meaning::LinkIn, 1e6, false),
        ("datainpercent", _) => {
            (format!("{name}: data in, of its capacity"), Meaning::LinkInUsage, 1.0, true)
        }
        ("trafficout", _) => (format!("{name}: data and control out"), Meaning::OtherBytes, 1e6, false),
        // The units of `pcm-raw`, such as the caching agents, are summed over their socket.
        (unit, _) if unit.ends_with(|c: char| c.is_ascii_digit()) => {
            (name.into(), Meaning::Other, 1.0, false)
        }
        _ => return None,
    };
    Some(Column { at, key: (label, Some(socket)), meaning, scale, is_rate })
}

fn columns(groups: &[String], names: &[String]) -> Vec<Column> {
    // Old versions name a group only above its first column.
    let groups = groups.iter().scan("", |latest, group| {
        *latest = if group.is_empty() { latest } else { group };
        Some(*latest)
    });
    groups.zip(names).enumerate().filter_map(|(at, (group, name))| column(at, group, name)).collect()
}

/// The position of the row of names, the columns that are known, and all the names.
fn header(
    lines: Lines,
    split: &mut impl FnMut(&str) -> Vec<String>,
) -> Option<(usize, Vec<Column>, Vec<String>)> {
    let is_clock = |name: &&String| ["date", "time", "ms"].contains(&plain_name(name).as_str());
    (1..lines.len().min(60)).find_map(|at| {
        // The first line has lost any tabs that it started with.
        let (mut groups, names) = (split(lines[at - 1].1), split(lines[at].1));
        if groups.first().is_some_and(|first| id_after(first, &["skt"]).is_some()) {
            groups.splice(..0, names.iter().take_while(is_clock).map(|_| String::new()));
        }
        Some((at, columns(&groups, &names), names)).filter(|(_, columns, _)| !columns.is_empty())
    })
}

/// The decimal mark, if a cell shows it. One that three digits follow may separate thousands.
fn decimal_mark(cell: &str) -> Option<char> {
    let at = cell.rfind(['.', ','])?;
    cell[at..].chars().next().filter(|_| cell.len() - at != 4 && number(cell, false).is_some())
}

fn stamp(line: u32, row: &[String], clock: Option<usize>) -> Result<(u32, Option<Stamp>)> {
    let Some((at, cell)) = clock.and_then(|at| Some((at, row.get(at).filter(|cell| !cell.is_empty())?)))
    else {
        return Ok((line, None));
    };
    let wrong = |why| Problem::at_line(line, format!("{} in column {} {why}", excerpt(cell), at + 1));
    Ok((line, Some(Stamp::parse(cell).map_err(wrong)?)))
}

fn parse(lines: Lines, counters: &mut Counters, warnings: &mut Vec<Warning>) -> Result<()> {
    if lines.iter().take(200).any(|(_, line)| line.to_lowercase().contains("remote dram accesses")) {
        return pcm_numa::parse(lines, counters, warnings);
    }
    let widest = |mark: &u8| {
        lines.iter().take(60).map(|(_, line)| line.bytes().filter(|byte| byte == mark).count()).max()
    };
    // Decimal commas are fewer than the separators between them.
    let mut cells = Cells::new([b',', b';', b'\t'].into_iter().max_by_key(widest).unwrap_or(b','));
    let mut split = |line: &str| Vec::from_iter(cells.split(line).into_iter().map(str::to_owned));
    let Some((at, columns, names)) = header(lines, &mut split) else { return Ok(()) };
    let width = columns[columns.len() - 1].at + 1;
    // A spreadsheet may write the date with the month's name first.
    let is_row = |row: &[String]| {
        row.first().is_some_and(|first| first.starts_with(|c: char| c.is_ascii_digit()))
            || row.get(1).is_some_and(|time| Stamp::parse(time).is_ok())
    };
    let mut rows = &lines[at + 1..];
    if let [whole @ .., (line, last)] = rows
        && is_row(&split(last))
        && split(last).len() < names.iter().rposition(|name| !name.is_empty()).map_or(width, |last| last + 1)
    {
        warnings.push(Warning::damage(format!(
            "The file is cut off at line {line}. The rows before it were read."
        )));
        rows = whole;
    }
    let first = rows.iter().map(|(_, line)| split(line)).find(|row| is_row(row)).unwrap_or_default();
    let named_clock = names.iter().position(|name| plain_name(name) == "time");
    let clock = named_clock.or_else(|| first.iter().take(columns[0].at).position(|cell| cell.contains(':')));
    let (mut stamps, mut mark) = (Vec::new(), None);
    for (line, row) in rows.iter().map(|(line, text)| (*line, split(text))).filter(|(_, row)| is_row(row)) {
        stamps.push(stamp(line, &row, clock)?);
        mark = mark.or_else(|| columns.iter().find_map(|column| decimal_mark(row.get(column.at)?)));
    }
    let spans_s = pcm_intervals::spans_s(&stamps)?.unwrap_or_else(|| {
        warnings.push(Warning::note(
            "The interval between rows cannot be worked out from their times, so one second is assumed.",
        ));
        vec![1.0; stamps.len()]
    });
    let figure = |cell: &str| {
        number(cell.trim_end_matches('%').trim_end(), mark.is_none_or(|mark| !cell.contains(mark)))
    };
    let rows = rows.iter().map(|(line, text)| (*line, split(text))).filter(|(_, row)| is_row(row));
    for ((line, row), span_s) in rows.zip(spans_s) {
        counters.spans_s.push(Some(span_s));
        for Column { at, key, meaning, scale, is_rate } in &columns {
            let cell = row.get(*at).ok_or_else(|| {
                Problem::at_line(line, format!("this row has {} of {width} cells", row.len()))
            })?;
            if let Some(value) = counted(cell, line, *at, figure)? {
                let amount = value * scale * if *is_rate { span_s } else { 1.0 };
                counters.add(key.clone(), (*meaning, ""), Some(amount))?;
            }
        }
    }
    Ok(())
}
