//! The report of AMD's `AMDuProfPcm -m memory`, in GB a second: a row for each metric, or a row for each interval.

use super::{Lines, counted, id_after, number, read};
use crate::cells::{Cells, plain_name};
use crate::counter_log::{Counters, Meaning};
use crate::registry::{Format, Open};
use numalab_base::Result;
use numalab_base::warning::Warning;
use numalab_model::machine::LINE_BYTES;

pub const FORMAT: Format = Format {
    id: "uprof",
    summary: "",
    sniff: |head| head.mentions(&["amduprofpcm report"]) || head.mentions(&["total mem rdbw"]),
    open: Open::AtOnce(|file, _| read(file, "the report of AMD uProf, which counts traffic", parse)),
};

/// A metric's name here, its meaning, and what one GB of it amounts to.
fn metric(name: &str) -> Option<(String, Meaning, f64)> {
    let plain = plain_name(name);
    let channel = plain.strip_prefix("memch").and_then(|rest| rest.strip_suffix("bwgbs"));
    let of_channel = |way: &str| Some(channel?.strip_suffix(way)?.to_uppercase());
    Some(match (plain.as_str(), of_channel("rd"), of_channel("wr")) {
        ("totalmemrdbwgbs", ..) => ("Memory read".into(), Meaning::MemoryRead, 1e9),
        ("totalmemwrbwgbs", ..) => ("Memory written".into(), Meaning::MemoryWrite, 1e9),
        ("localdramreaddatabytesgbs", ..) => ("Local DRAM accesses".into(), Meaning::Other, 1e9 / LINE_BYTES),
        ("remotedramreaddatabytesgbs", ..) => {
            ("Remote DRAM accesses".into(), Meaning::Other, 1e9 / LINE_BYTES)
        }
        (_, Some(channel), _) => (format!("Per channel: Ch{channel}Read"), Meaning::ChannelRead, 1e9),
        (_, _, Some(channel)) => (format!("Per channel: Ch{channel}Write"), Meaning::OtherBytes, 1e9),
        _ => return None,
    })
}

/// By column, `Some` of its socket, or of `None` for the whole host. A name holds until the next one.
fn places(cells: &[&str]) -> Vec<Option<Option<u32>>> {
    let place = |cell: &str| match id_after(&plain_name(cell), &["package", "socket"]) {
        Some((id, _)) => Some(Some(id)),
        None => plain_name(cell).starts_with("system").then_some(None),
    };
    let named = cells.iter().scan(None, |latest, cell| {
        *latest = if cell.is_empty() { *latest } else { place(cell) };
        Some(*latest)
    });
    let mut places = Vec::from_iter(named);
    // The host's column is the sum of the sockets'.
    if places.iter().flatten().any(Option::is_some) {
        places.iter_mut().for_each(|place| _ = place.take_if(|id| id.is_none()));
    }
    places
}

/// The report shows rates, so each interval counts as a second.
fn parse(lines: Lines, counters: &mut Counters, warnings: &mut Vec<Warning>) -> Result<()> {
    let first =
        lines.iter().find(|(_, line)| line.to_lowercase().contains("mem rdbw")).map_or("", |(_, line)| line);
    let separator = [b';', b'\t', b'|'].into_iter().find(|&mark| first.contains(char::from(mark)));
    let mut cells = Cells::new(separator.unwrap_or(b','));
    let (mut columns, mut names, mut seen) = (Vec::new(), Vec::new(), Vec::new());
    for (at, &(line, text)) in lines.iter().enumerate() {
        let row = cells.split(text);
        let metrics = Vec::from_iter(row.iter().map(|cell| metric(cell)));
        let figures = match &metrics[..] {
            // A row of intervals has the places above it, and its first cells may be a time.
            _ if metrics.iter().flatten().count() > 1 => {
                names = metrics;
                columns.resize(names.len(), columns.last().copied().unwrap_or(Some(None)));
                continue;
            }
            [Some(own), ..] => {
                if seen.is_empty() || seen.contains(&own.0) {
                    counters.spans_s.push(Some(1.0));
                    seen.clear();
                }
                seen.push(own.0.clone());
                Vec::from_iter((0..columns.len()).map(|column| Some(own).filter(|_| column > 0)))
            }
            _ if !names.is_empty() && text.starts_with(|c: char| c.is_ascii_digit()) => {
                counters.spans_s.push(Some(1.0));
                names.iter().map(Option::as_ref).collect()
            }
            _ => {
                let is_heading = row.iter().all(|cell| !cell.ends_with(':'));
                columns = Some(places(&row))
                    .filter(|own| is_heading && own.iter().any(Option::is_some))
                    .unwrap_or(columns);
                continue;
            }
        };
        for (column, (metric, place)) in figures.into_iter().zip(&columns).enumerate() {
            let (Some((name, meaning, scale)), Some(place)) = (metric, place) else { continue };
            let Some(cell) = row.get(column) else {
                warnings
                    .extend((at + 1 == lines.len()).then(|| Warning::damage("The last row is cut short.")));
                continue;
            };
            if let Some(gbps) = counted(cell, line, column, |cell| number(cell, false))? {
                counters.add((name.clone(), *place), (*meaning, ""), Some(gbps * scale))?;
            }
        }
    }
    warnings.dedup();
    Ok(())
}
