//! Standard output: JSON, text and aligned tables. Warnings go to standard error.

pub use crate::terminal::{note, printable};

use crate::failure::Outcome;
use itertools::Itertools;
use numalab_base::prose;
use serde::Serialize;
use std::io::{self, Write};
use unicode_width::UnicodeWidthStr;

const COLUMNS: usize = 80;

pub fn json(value: &impl Serialize) -> Outcome<()> {
    let text = serde_json::to_string_pretty(value).map_err(io::Error::from)?;
    Ok(writeln!(io::stdout(), "{text}")?)
}

pub fn line(text: &str) -> Outcome<()> {
    Ok(writeln!(io::stdout(), "{}", printable(text))?)
}

pub fn lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Outcome<()> {
    lines.into_iter().try_for_each(|text| line(text.as_ref()))
}

/// Wrapped, after an empty line.
pub fn paragraph(text: &str) -> Outcome<()> {
    line(&format!("\n{}", wrapped(text, 0)))
}

pub fn warn(warnings: &[impl AsRef<str>]) {
    warnings.iter().for_each(|warning| note(&format!("warning: {}", warning.as_ref())));
}

/// The first `text_columns` are aligned left, the rest right.
pub fn table(rows: &[Vec<String>], text_columns: usize) -> Outcome<()> {
    let width = |column: usize| {
        rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.width()).max().unwrap_or(0)
    };
    let widths: Vec<usize> = (0..rows.iter().map(Vec::len).max().unwrap_or(0)).map(width).collect();
    rows.iter().try_for_each(|row| {
        let cells = row.iter().zip(&widths).enumerate();
        let mut cells = cells.map(|(column, (cell, width))| {
            let padding = " ".repeat(width - cell.width());
            if column < text_columns { format!("{cell}{padding}") } else { format!("{padding}{cell}") }
        });
        line(cells.join("  ").trim_end())
    })
}

pub fn headed_table(
    heads: &[&str],
    rows: impl Iterator<Item = Vec<String>>,
    text_columns: usize,
) -> Outcome<()> {
    let heads = heads.iter().map(|&head| head.to_owned()).collect();
    table(&Vec::from_iter([heads].into_iter().chain(rows)), text_columns)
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

pub fn wrapped(text: &str, indent: usize) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        match lines.last_mut().filter(|line| line.width() + word.width() < COLUMNS) {
            Some(line) => *line += &format!(" {word}"),
            None => lines.push(format!("{:indent$}{word}", "")),
        }
    }
    lines.join("\n")
}
