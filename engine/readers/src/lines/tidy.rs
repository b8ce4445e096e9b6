//! Lines without what editors and spreadsheets add to them, and the first such lines of a file.

use super::fields::{decimal, fields};
use crate::cells::{comment, plain_name};

/// The lines that detection looks at, not counting blank ones and comments.
const GLIMPSED_LINES: usize = 1000;
/// How far down a header may be.
const TITLE_LINES: usize = 20;

/// `None` for a line that says nothing.
pub fn tidy(line: &str) -> Option<String> {
    let visible = line.chars().filter(|c| !matches!(c, '\u{feff}' | '\u{200b}' | '\x1a'));
    let visible: String = visible.map(|c| if c.is_whitespace() { ' ' } else { c }).collect();
    // Every second piece stood in quotes.
    let pieces =
        visible.split('"').enumerate().map(|(place, piece)| match place % 2 == 1 && is_grouped(piece) {
            true => piece.replace(',', ""),
            false => piece.to_owned(),
        });
    let unquoted: String = pieces.collect();
    let text = unquoted.trim();
    let is_filler = text.chars().all(|c| " ,;|-=:+`".contains(c)) && text != "-";
    if is_filler || comment(text).is_some() || text.starts_with('%') {
        return None;
    }
    let record = text.split_once(" # ").map_or(text, |(record, _)| record);
    Some(record.split_inclusive([' ', ',', ';', '|']).flat_map(without_zero_fraction).collect())
}

/// Data frames write whole numbers as `12.0`. Three zeros could be a thousand.
fn without_zero_fraction(field: &str) -> [&str; 2] {
    let number = field.trim_end_matches([' ', ',', ';', '|']);
    let whole = number
        .strip_suffix(".0")
        .or(number.strip_suffix(".00"))
        .filter(|whole| decimal(whole.as_bytes()).is_some());
    [whole.unwrap_or(number), &field[number.len()..]]
}

/// Such as `1,234,567`.
fn is_grouped(number: &str) -> bool {
    let fits = |(place, group): (usize, &str)| {
        (group.len() == 3 || place == 0 && group.len() < 3) && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    number.split(',').enumerate().all(fits)
}

/// The start of a text, from which its format is told.
pub struct Glimpse {
    /// Tidied, with their numbers.
    lines: Vec<(u32, String)>,
    /// The first lines that are not blank, as they were written.
    top: Vec<(u32, String)>,
}

impl Glimpse {
    pub fn new(text: &str) -> Self {
        let numbered = || (1..).zip(text.lines());
        let lines = numbered().filter_map(|(number, line)| Some((number, tidy(line)?)));
        let top = numbered().filter(|(_, line)| !line.trim().is_empty()).take(TITLE_LINES);
        Self {
            lines: lines.take(GLIMPSED_LINES).collect(),
            top: top.map(|(number, line)| (number, line.to_owned())).collect(),
        }
    }

    /// The lines after a preamble of so many.
    pub fn after(&self, preamble: u32) -> impl Iterator<Item = &[u8]> {
        self.lines.iter().filter(move |(number, _)| *number > preamble).map(|(_, line)| line.as_bytes())
    }

    pub fn numbered(&self) -> impl Iterator<Item = (u32, &[u8])> {
        self.lines.iter().map(|(number, line)| (*number, line.as_bytes()))
    }

    /// Whether the line is neither blank nor a comment.
    pub fn is_content(&self, line: u32) -> bool {
        self.lines.iter().any(|(number, _)| *number == line)
    }

    /// Half is enough, so that a malformed line is reported as such and does not hide the format.
    pub fn mostly(&self, preamble: u32, fits: impl Fn(&[u8]) -> bool) -> bool {
        let fitting = self.after(preamble).filter(|line| fits(line)).count();
        fitting > 0 && fitting * 2 >= self.after(preamble).count()
    }

    /// The most common number of fields; of two as common, the one that comes first.
    pub fn width(&self, preamble: u32) -> usize {
        let widths: Vec<usize> = self.after(preamble).map(|line| fields(line).count()).collect();
        let mut counts = std::collections::BTreeMap::new();
        widths.iter().for_each(|&width| *counts.entry(width).or_insert(0) += 1);
        widths.into_iter().rev().max_by_key(|width| counts[width]).unwrap_or(0)
    }

    pub fn mentions(&self, phrase: &str) -> bool {
        self.top.iter().any(|(_, line)| line.to_lowercase().contains(phrase))
    }

    /// Lines that could be a header, commented or not: the number of each, and its names in plain form.
    /// None lies below a line that starts with a digit, which may be a record.
    pub fn headers(&self) -> impl Iterator<Item = (u32, Vec<String>)> {
        let starts_with_digit =
            |line: &str| line.trim_start_matches([' ', '"']).starts_with(char::is_numeric);
        self.top.iter().take_while(move |(_, line)| !starts_with_digit(line)).flat_map(|(number, line)| {
            [&[',', ';', '\t', '|'][..], &[' ', '\t']].map(|separators| {
                let names = line.split(separators).map(plain_name).filter(|name| !name.is_empty());
                (*number, names.collect())
            })
        })
    }
}

/// Whether a line is the header again, as where files were joined.
pub fn repeats(header: &[String], line: &str) -> bool {
    !header.is_empty() && plain_name(line) == header.concat()
}
