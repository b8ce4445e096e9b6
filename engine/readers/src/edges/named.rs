//! Edges between vertices that have names in place of numbers.

use super::ends_in;
use crate::cells::{Cells, DELIMITERS, comment, filled, plain_name};
use crate::file::File;
use crate::lines::fields::decimal;
use crate::lines::tidy;
use crate::registry::Head;
use crate::text::{Text, check_letters};
use numalab_base::prose::excerpt;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Progress, Result};
use std::collections::{BTreeMap, BTreeSet};

const STUDIED_LINES: usize = 1000;
/// How far down a header may be.
const TITLE_LINES: usize = 20;
const MOST_NAME_BYTES: usize = 256 << 20;
const STEPS_PER_SLICE: usize = 1 << 16;

pub struct Layout {
    delimiter: u8,
    /// Titles and the header, or a line of counts.
    preamble: u32,
    header: Vec<String>,
    ends: (usize, usize),
    width: usize,
}

fn is_number(cell: &str) -> bool {
    cell.strip_prefix('-').unwrap_or(cell).starts_with(char::is_numeric)
        && cell.chars().all(|c| c.is_numeric() || "-+.,eE".contains(c))
}

/// Without NetworkX's attributes in braces, and the empty cells that a spreadsheet leaves at the end.
fn cells(splitter: &mut Cells, line: &str) -> Vec<String> {
    let line =
        line.split_once(" {").filter(|_| line.trim_end().ends_with('}')).map_or(line, |(edge, _)| edge);
    filled(&splitter.split(line)).iter().map(|cell| cell.replace(char::is_whitespace, " ")).collect()
}

impl Layout {
    /// Any table of words could be such a list. So it needs a header that names the ends, or else must look like a
    /// graph: pairs of names, of which some recur on the other side.
    pub fn find(head: &Head) -> Option<Self> {
        let lines = (1..).zip(head.text.lines()).filter(|(_, line)| !line.trim().is_empty());
        let lines = Vec::from_iter(lines.take(STUDIED_LINES));
        let with_header = DELIMITERS.into_iter().find_map(|delimiter| Self::under_header(&lines, delimiter));
        with_header
            .or_else(|| DELIMITERS.into_iter().find_map(|delimiter| Self::bare(&lines, delimiter, head)))
    }

    fn rows(lines: &[(u32, &str)], delimiter: u8) -> Vec<(u32, Vec<String>)> {
        let (mut splitter, content) =
            (Cells::new(delimiter), lines.iter().filter(|(_, line)| tidy(line).is_some()));
        content.map(|(number, line)| (*number, cells(&mut splitter, line))).collect()
    }

    fn under_header(lines: &[(u32, &str)], delimiter: u8) -> Option<Self> {
        lines.iter().enumerate().take(TITLE_LINES).find_map(|(at, &(preamble, line))| {
            let names = cells(&mut Cells::new(delimiter), comment(line).unwrap_or(line));
            let header = Vec::from_iter(names.iter().map(|name| plain_name(name)));
            // Prose has a "from" and a "to" too.
            let is_plain = comment(line).is_none() && delimiter != b' ';
            let ends = ends_in(&header).filter(|(from, to)| is_plain || from + to == 1)?;
            let layout = Self { delimiter, preamble, width: header.len(), header, ends };
            layout.is_mostly_named(&Self::rows(&lines[at + 1..], delimiter)).then_some(layout)
        })
    }

    fn bare(lines: &[(u32, &str)], delimiter: u8, head: &Head) -> Option<Self> {
        let mut rows = Self::rows(lines, delimiter);
        let is_counts =
            |row: &[String]| row.len() <= 2 && row.iter().all(|cell| decimal(cell.as_bytes()).is_some());
        let preamble = if is_counts(&rows.first()?.1) { rows.remove(0).0 } else { 0 };
        let width = rows.first()?.1.len();
        let is_edge = |row: &[String]| {
            row.len() == width
                && !row.iter().take(2).any(|cell| is_number(cell))
                && row.iter().skip(2).all(|cell| is_number(cell))
        };
        // With nine in ten, a faulty line is reported as such.
        let edges = Vec::from_iter(rows.iter().map(|(_, row)| row).filter(|row| is_edge(row)));
        let fits =
            (2..=4).contains(&width) && is_edge(&rows[0].1) && 10 * (edges.len() + 1) >= 9 * rows.len();
        let side = |end: usize| BTreeSet::from_iter(edges.iter().map(|row| &row[end]));
        (fits && (head.format_is_named || !side(0).is_disjoint(&side(1)))).then_some(Self {
            delimiter,
            preamble,
            header: Vec::new(),
            ends: (0, 1),
            width,
        })
    }

    fn is_mostly_named(&self, rows: &[(u32, Vec<String>)]) -> bool {
        let is_named =
            |row: &[String]| self.edge(row).is_some_and(|ends| ends.iter().any(|name| !is_number(name)));
        2 * rows.iter().filter(|(_, row)| is_named(row)).count() > rows.len()
    }

    /// Under a header, further cells may be left off. A space in a name would shift the cells.
    fn edge<'a>(&self, row: &'a [String]) -> Option<[&'a String; 2]> {
        let may_be_short = !self.header.is_empty() && self.delimiter != b' ';
        let ends = [row.get(self.ends.0)?, row.get(self.ends.1)?];
        ((row.len() == self.width || row.len() < self.width && may_be_short)
            && ends.iter().all(|name| !name.is_empty()))
        .then_some(ends)
    }
}

/// Each vertex gets the next id when it first appears.
pub struct Named {
    layout: Layout,
    text: Text,
    ids: BTreeMap<String, u64>,
    name_bytes: usize,
    /// By id. They move here from `ids` after the last line.
    pub names: Vec<String>,
    /// The line of the first edge, and whether a later one has shared a vertex with it.
    first: Option<(u32, bool)>,
    is_cut_off: bool,
}

impl Named {
    pub fn new(file: &mut File, layout: Layout) -> Result<Self> {
        let (ids, names) = Default::default();
        Ok(Self { layout, text: Text::new(file)?, ids, name_bytes: 0, names, first: None, is_cut_off: false })
    }

    /// Adds the edges of one slice. Ends with the warnings.
    pub fn advance(
        &mut self,
        file: &mut File,
        edges: &mut Vec<(u64, u64)>,
    ) -> Result<Progress<Vec<Warning>>> {
        if self.text.ended() {
            self.names.resize(self.names.len().max(self.ids.len()), String::new());
            for (name, id) in std::iter::from_fn(|| self.ids.pop_first()).take(STEPS_PER_SLICE) {
                self.names[id as usize] = name;
            }
            return Ok(if self.ids.is_empty() {
                Progress::Done(self.warnings())
            } else {
                Progress::Working(1.0)
            });
        }
        self.text.fill(file)?;
        let mut splitter = Cells::new(self.layout.delimiter);
        while let Some(line) = self.text.line()?.map(String::from) {
            if self.text.line_number > self.layout.preamble && tidy(&line).is_some() {
                edges.extend(self.edge(&line, &cells(&mut splitter, &line))?);
            }
        }
        Ok(Progress::Working(self.text.progress(file)))
    }

    fn edge(&mut self, line: &str, row: &[String]) -> Result<Option<(u64, u64)>> {
        let number = self.text.line_number;
        if crate::lines::repeats(&self.layout.header, line) {
            return Ok(None);
        }
        let Some(ends) = self.layout.edge(row) else {
            self.is_cut_off = self.text.ends_in_mid_line && row.len() < self.layout.width;
            let (width, found) = (self.layout.width, excerpt(line.trim()));
            let problem =
                Problem::at_line(number, format!("expected {width} cells with two names, found {found}"));
            return if self.is_cut_off {
                Ok(None)
            } else {
                Err(problem.hint("Quote a name that holds a separator."))
            };
        };
        ends.iter().try_for_each(|name| check_letters(name, number))?;
        let [from, to] = ends.map(|name| {
            let next = self.ids.len() as u64;
            *self.ids.entry(name.clone()).or_insert_with(|| {
                self.name_bytes += name.len();
                next
            })
        });
        if self.name_bytes > MOST_NAME_BYTES {
            return Err(Problem::at_line(
                number,
                format!("the vertices' names may have {} MiB in all", MOST_NAME_BYTES >> 20),
            ));
        }
        self.first =
            Some(self.first.map_or((number, false), |(line, recurs)| (line, recurs || from.min(to) < 2)));
        Ok(Some((from, to)))
    }

    fn warnings(&self) -> Vec<Warning> {
        let Layout { preamble, header, width, .. } = &self.layout;
        let lone = self.first.filter(|(_, recurs)| !recurs && header.is_empty());
        let notes = [
            (header.is_empty() && *preamble > 0)
                .then(|| format!("Line {preamble} is read as counts, and not as an edge.")),
            lone.map(|(line, _)| {
                format!(
                    "Line {line} is read as an edge. If it is a header, name its columns `from` and `to`."
                )
            }),
            (*width > 2).then(|| super::FURTHER_COLUMNS.into()),
        ];
        let cut =
            (self.is_cut_off || self.text.cut_off()).then(|| crate::lines::cut_off(self.text.line_number));
        notes.into_iter().flatten().map(Warning::note).chain(cut).collect()
    }
}
