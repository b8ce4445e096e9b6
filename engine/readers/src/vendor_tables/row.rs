//! A table's header, and the cells of a row by their columns' names.

use super::Decoder;
use crate::cells::{Cells, DELIMITERS, comment, filled, is_filler, plain_name};
use crate::csv::{flag, is_blank, is_sum};
use crate::lines::fields::hexadecimal;
use crate::number::Decimal;
use numalab_base::prose::excerpt;
use numalab_base::{Problem, Result, limits};

/// How far down the table may start, not counting blank lines.
const TITLE_LINES: usize = 50;

pub struct Header {
    line: u32,
    delimiter: u8,
    /// As in the file, without the empty ones at the end.
    names: Vec<String>,
    /// By the decoder's name for a column.
    places: Vec<(&'static str, usize)>,
    has_free_text: bool,
}

impl Header {
    pub fn find(text: &str, decoder: &Decoder) -> Option<Self> {
        let is_marked = |has: &dyn Fn(&str) -> bool| {
            decoder.marks.iter().any(|marks| marks.iter().all(|mark| has(&plain_name(mark))))
        };
        let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).take(TITLE_LINES);
        let mut likely = lines.filter(|(_, line)| {
            let plain = plain_name(line);
            is_marked(&|mark| plain.contains(mark))
        });
        likely.find_map(|(line, text)| {
            DELIMITERS.into_iter().find_map(|delimiter| {
                let mut splitter = Cells::new(delimiter);
                let cells = splitter.split(comment(text).unwrap_or(text));
                let plain = Vec::from_iter(cells.iter().map(|cell| plain_name(cell)));
                let place = |name: &str| plain.iter().position(|own| *own == plain_name(name));
                let known = decoder.needed.iter().chain(decoder.optional);
                is_marked(&|mark| place(mark).is_some()).then(|| Self {
                    line,
                    delimiter,
                    names: filled(&cells).iter().map(|&cell| cell.into()).collect(),
                    places: known
                        .filter_map(|&names| Some((names, names.split(' ').find_map(place)?)))
                        .collect(),
                    has_free_text: place(decoder.free_text).is_some(),
                })
            })
        })
    }

    fn place(&self, column: &str) -> Option<usize> {
        self.places.iter().find(|(name, _)| *name == column).map(|(_, place)| *place)
    }

    pub fn has(&self, column: &str) -> bool {
        self.place(column).is_some()
    }

    pub fn check(&self, decoder: &Decoder) -> Result<()> {
        if let Some(names) = decoder.needed.iter().find(|names| !self.has(names)) {
            let name = names.split(' ').next().unwrap_or(names);
            return Err(Problem::at_line(self.line, format!("this table lacks the column `{name}`"))
                .hint("Keep all the columns that the decoder wrote."));
        }
        let is_repeated =
            |name: &&String| self.names.iter().filter(|own| plain_name(own) == plain_name(name)).count() > 1;
        match self.places.iter().map(|(_, place)| &self.names[*place]).find(is_repeated) {
            Some(name) => {
                Err(Problem::at_line(self.line, format!("two columns are named {}", excerpt(name))))
            }
            None => Ok(()),
        }
    }

    pub fn splitter(&self) -> Cells {
        Cells::new(self.delimiter)
    }

    /// `None` for a title, a comment, a rule, a spreadsheet's sums, or the header again where files were joined.
    pub fn row<'a>(&self, line: u32, text: &str, splitter: &'a mut Cells) -> Option<Row<'a, '_>> {
        let cells = (line > self.line && comment(text).is_none()).then(|| splitter.split(text))?;
        let is_other = is_filler(&cells) || is_sum(&cells);
        (!is_other && filled(&cells) != self.names).then_some(Row { header: self, cells, line })
    }
}

pub struct Row<'a, 'b> {
    header: &'b Header,
    cells: Vec<&'a str>,
    line: u32,
}

impl Row<'_, '_> {
    pub fn is_short(&self) -> bool {
        self.header.places.iter().any(|(_, place)| *place >= self.cells.len())
    }

    /// With a cell too many or too few, the others would be read from the wrong columns.
    pub fn check_width(&self) -> Result<()> {
        let (expected, found) = (self.header.names.len(), filled(&self.cells).len());
        if self.is_short() || found > expected && !self.header.has_free_text {
            return Err(Problem::at_line(
                self.line,
                format!("expected {expected} cells, but this row has {found}"),
            ));
        }
        Ok(())
    }

    /// `None` if the table lacks the column, or the cell is blank. `wrong` completes "`value` is not ...".
    pub fn read<T>(
        &self,
        column: &str,
        wrong: &str,
        parse: impl FnOnce(&str) -> Option<T>,
    ) -> Result<Option<T>> {
        let parsed = self.text(column).map(|cell| {
            parse(cell).ok_or_else(|| self.problem(column, &format!("{} is not {wrong}", excerpt(cell))))
        });
        parsed.transpose()
    }

    pub fn text(&self, column: &str) -> Option<&str> {
        self.cells.get(self.header.place(column)?).copied().filter(|cell| !is_blank(cell))
    }

    pub fn has(&self, column: &str) -> bool {
        self.header.has(column)
    }

    /// Gives the value that `read` found, where a row cannot do without.
    pub fn required<T>(
        &self,
        column: &str,
        read: impl FnOnce(&Self, &str) -> Result<Option<T>>,
    ) -> Result<T> {
        read(self, column)?.ok_or_else(|| self.problem(column, "the cell is blank"))
    }

    /// -1 is the kernel's way to say unknown.
    pub fn number<T: TryFrom<i128>>(&self, column: &str) -> Result<Option<T>> {
        let number = self.read(column, "a whole number with all its digits", |cell| {
            // A spreadsheet drops digits when it writes an exponent. `1.000` is a thousand, since no decoder writes a fraction.
            let reading =
                |mark| Decimal::parse(cell, mark).filter(|own| own.last_digit().to_f64() <= 1.0)?.whole();
            let whole = cell.parse().ok().or_else(|| reading('.').max(reading(',')))?;
            if whole == -1 { Some(None) } else { T::try_from(whole).ok().map(Some) }
        });
        Ok(number?.flatten())
    }

    pub fn cpu(&self, column: &str) -> Result<Option<u16>> {
        match self.number::<u16>(column)? {
            Some(cpu) if usize::from(cpu) >= limits::CPUS => {
                Err(self.problem(column, &format!("{cpu} is beyond the last CPU, {}", limits::CPUS - 1)))
            }
            cpu => Ok(cpu),
        }
    }

    pub fn latency(&self, column: &str) -> Result<u16> {
        Ok(self.number::<u64>(column)?.map_or(0, |cycles| cycles.try_into().unwrap_or(u16::MAX)))
    }

    /// 0 means none. Without its `0x`, a number may have been turned into decimal.
    pub fn hexadecimal(&self, column: &str) -> Result<Option<u64>> {
        let parse = |cell: &str| {
            hexadecimal(cell.as_bytes()).filter(|&value| value == 0 || cell.contains(['x', 'X']))
        };
        Ok(self.read(column, "a hexadecimal number with `0x`", parse)?.filter(|&value| value != 0))
    }

    pub fn flag(&self, column: &str) -> Result<Option<bool>> {
        self.read(column, "0 or 1", |cell| flag(cell).or_else(|| flag(cell.strip_suffix(",0")?)))
    }

    /// The value of the word that the cell holds.
    pub fn word<T: Copy>(&self, column: &str, words: &[(&str, T)]) -> Result<Option<T>> {
        let Some(cell) = self.text(column) else { return Ok(None) };
        let found = words.iter().find(|(word, _)| word.eq_ignore_ascii_case(cell));
        found.map(|(_, value)| Some(*value)).ok_or_else(|| {
            let problem =
                self.problem(column, &format!("{} is not a value that the decoder writes", excerpt(cell)));
            problem.suggest(cell, words.iter().map(|(word, _)| *word))
        })
    }

    fn problem(&self, column: &str, why: &str) -> Problem {
        let place = self.header.place(column).unwrap_or(0);
        Problem::at_line(
            self.line,
            format!("column {} ({}): {why}", place + 1, excerpt(&self.header.names[place])),
        )
    }
}
