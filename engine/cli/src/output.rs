//! Standard output: JSON, text and aligned tables. Warnings go to standard error.

use crate::failure::Outcome;
use numalab_core::prose;
use serde::Serialize;
use std::io::{self, Write};

pub fn json(value: &impl Serialize) -> Outcome<()> {
    let text = serde_json::to_string_pretty(value).map_err(io::Error::from)?;
    Ok(writeln!(io::stdout(), "{text}")?)
}

pub fn line(text: &str) -> Outcome<()> {
    Ok(writeln!(io::stdout(), "{}", printable(text))?)
}

pub fn warn(warnings: &[impl AsRef<str>]) {
    warnings.iter().for_each(|warning| note(&format!("warning: {}", warning.as_ref())));
}

/// A line on standard error. If nobody reads that, the work goes on.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{}", printable(text));
}

/// Names from a user's file must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.chars().map(|c| if c.is_control() && c != '\n' { '\u{fffd}' } else { c }).collect()
}

/// The first `text_columns` are aligned left, the rest right.
pub fn table(rows: &[Vec<String>], text_columns: usize) -> Outcome<()> {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(&widths).enumerate();
        let cells = cells.map(|(column, (cell, width))| {
            if column < text_columns { format!("{cell:<width$}") } else { format!("{cell:>width$}") }
        });
        line(cells.collect::<Vec<_>>().join("  ").trim_end())
    })
}

/// About three significant digits.
pub fn number(value: Option<f64>) -> String {
    match value {
        None => "unknown".into(),
        Some(value) if value.abs() >= 100.0 || value == value.round() => prose::whole(value),
        Some(value) if value.abs() >= 10.0 => format!("{value:.1}"),
        Some(value) if value.abs() >= 0.005 => format!("{value:.2}"),
        Some(value) if value.abs() >= 1e-4 => format!("{value:.5}"),
        Some(value) => format!("{value:.1e}"),
    }
}
