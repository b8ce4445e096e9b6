//! A trace as columns, which CSV and Parquet share and the CSV reader knows by name.

use super::description::{self, Description};
use crate::trace::{Op, Sample, Trace, TraceKind};
use numalab_base::warning::Warning;
use std::io::{self, Write};

pub struct Column {
    pub name: &'static str,
    pub cells: Cells,
}

/// `None` is unknown.
#[derive(Clone, Copy)]
pub enum Cells {
    Whole(fn(&Trace, &Sample) -> Option<u64>),
    Address,
    Real(fn(&Sample) -> f32),
    Text(for<'a> fn(&'a Trace, &Sample) -> Option<&'a str>),
    /// See [`Description`].
    Description,
}

/// A trace without periods has no such column, since a period of 1 would say that nothing was skipped.
pub fn columns(trace: &Trace) -> Vec<Column> {
    let all = [
        ("time_ns", Cells::Whole(|_, sample| Some(sample.time_ns))),
        (
            "pid",
            Cells::Whole(|trace, sample| {
                Some(trace.threads[sample.thread as usize].pid.into()).filter(|&pid| pid != 0)
            }),
        ),
        ("tid", Cells::Whole(|trace, sample| Some(trace.threads[sample.thread as usize].tid.into()))),
        ("cpu", Cells::Whole(|_, sample| sample.cpu.map(u64::from))),
        ("address", Cells::Address),
        ("op", Cells::Text(|_, sample| op(sample.op))),
        ("period", Cells::Real(|sample| sample.weight)),
        ("home", Cells::Whole(|_, sample| sample.home().map(u64::from))),
        (
            "latency_cycles",
            Cells::Whole(|_, sample| Some(sample.latency_cycles.into()).filter(|&cycles| cycles != 0)),
        ),
        ("served_by", Cells::Text(served_by)),
        ("page_bytes", Cells::Whole(|_, sample| (sample.page_shift != 0).then(|| 1 << sample.page_shift))),
        ("comm", Cells::Text(|trace, sample| trace.threads[sample.thread as usize].name.as_deref())),
        (
            "mapping",
            Cells::Text(|trace, sample| {
                trace.mappings.get(sample.mapping as usize).map(|mapping| &*mapping.name)
            }),
        ),
        (
            "mapping_id",
            Cells::Whole(|_, sample| {
                Some(sample.mapping).filter(|&id| id != Sample::NO_MAPPING).map(u64::from)
            }),
        ),
        (description::COLUMN, Cells::Description),
    ];
    let has_periods = trace.weighted || trace.samples.iter().any(|sample| sample.weight != 1.0);
    all.into_iter()
        .filter(|(name, _)| *name != "period" || has_periods)
        .map(|(name, cells)| Column { name, cells })
        .collect()
}

fn op(op: Op) -> Option<&'static str> {
    match op {
        Op::Unknown => None,
        Op::Read => Some("R"),
        Op::Write => Some("W"),
    }
}

fn served_by<'a>(trace: &'a Trace, sample: &Sample) -> Option<&'a str> {
    if trace.kind == TraceKind::Faults { Some(Trace::PAGE_FAULT) } else { sample.source.name() }
}

/// What a table has no place for, in words.
pub fn losses(trace: &Trace) -> Vec<String> {
    let losses = [
        (!trace.fetches.is_empty(), "Instruction fetches are not kept."),
        (
            trace.samples.iter().any(|sample| sample.address == 0),
            "Rows with address 0 are written, but a table's reader leaves them out.",
        ),
        (!trace.timed, "The trace has no times, so those in the table only keep its order."),
    ];
    losses.into_iter().filter(|(applies, _)| *applies).map(|(_, loss)| loss.into()).collect()
}

/// A row for each sample. A description with more pieces than that goes on in rows that hold nothing else.
pub fn row_count(trace: &Trace, description: &Description) -> usize {
    trace.samples.len().max(description.pieces.len())
}

/// `warnings` are kept with it, and come back when it is opened.
pub fn write_csv(trace: &Trace, warnings: &[Warning], out: impl Write) -> io::Result<()> {
    let (mut out, columns) = (io::BufWriter::with_capacity(1 << 16, out), columns(trace));
    let description = Description::of(trace, warnings)?;
    writeln!(out, "{}", columns.iter().map(|column| column.name).collect::<Vec<_>>().join(","))?;
    for row in 0..row_count(trace, &description) {
        for (place, column) in columns.iter().enumerate() {
            match (column.cells, trace.samples.get(row)) {
                (Cells::Description, _) => write_text(&mut out, description.cell(row)),
                (_, None) => Ok(()),
                (Cells::Whole(cell), Some(sample)) => {
                    cell(trace, sample).map_or(Ok(()), |value| write!(out, "{value}"))
                }
                (Cells::Address, Some(sample)) => write!(out, "{:#x}", sample.address),
                (Cells::Real(cell), Some(sample)) => write!(out, "{}", cell(sample)),
                (Cells::Text(cell), Some(sample)) => {
                    write_text(&mut out, cell(trace, sample).unwrap_or_default())
                }
            }?;
            out.write_all(if place + 1 == columns.len() { b"\n" } else { b"," })?;
        }
    }
    out.flush()
}

/// A spreadsheet would run a name that starts like a formula, so such a name gets an apostrophe.
pub fn write_text(out: &mut impl Write, text: &str) -> io::Result<()> {
    let guard = if text.trim_start().starts_with(['=', '+', '-', '@']) { "'" } else { "" };
    match text.contains([',', ';', '"', '\t', '\r', '\n']) {
        true => write!(out, "\"{guard}{}\"", text.replace('"', "\"\"")),
        false => write!(out, "{guard}{text}"),
    }
}
