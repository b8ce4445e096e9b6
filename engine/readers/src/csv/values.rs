//! What a cell means. Where that depends on the file's habits, they are learnt from its first rows.

use super::columns::{Columns, Role};
use super::times::{Timeline, Unit, infer_unit};
use crate::cells::{Cells, comment, plain_name};
use crate::number::Decimal;
use numalab_base::prose::excerpt;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result};
use numalab_model::trace::Op;

/// Enough rows to learn from, and few enough for one slice of work.
const ROWS_STUDIED: usize = 5000;

/// Completes "`value` ...".
pub type Parsed<T> = std::result::Result<T, &'static str>;

/// Whether it is a spreadsheet's row of sums. A sum is never hexadecimal, and a function's name seldom has a capital.
pub fn is_sum(cells: &[impl AsRef<str>]) -> bool {
    let mut filled = cells.iter().map(AsRef::as_ref).filter(|cell| !cell.is_empty());
    let is_label = |cell: &str| {
        cell.starts_with(['T', 'S', 'G'])
            && ["total", "totals", "subtotal", "grandtotal", "sum"].contains(&plain_name(cell).as_str())
    };
    filled.next().is_some_and(is_label) && !filled.any(|cell| cell.starts_with("0x"))
}

/// The rows from which a file's habits are learnt.
pub struct FirstRows(Vec<Vec<String>>);

impl FirstRows {
    pub fn of(text: &str, columns: &Columns) -> Self {
        let mut splitter = Cells::new(columns.delimiter);
        let lines = text.lines().skip(columns.preamble as usize).filter(|line| comment(line).is_none());
        let rows =
            lines.take(ROWS_STUDIED).map(|line| splitter.split(line).into_iter().map(String::from).collect());
        Self(rows.filter(|row: &Vec<String>| *row != columns.names && !is_sum(row)).collect())
    }

    /// Those of one column that are not empty.
    pub fn cells(&self, place: usize) -> impl Iterator<Item = &str> {
        self.0
            .iter()
            .filter_map(move |row| row.get(place))
            .map(String::as_str)
            .filter(|cell| !cell.is_empty())
    }
}

pub struct Habits {
    decimal_mark: char,
    /// The power of ten that turns a bare time into nanoseconds.
    time_power: i32,
    /// Addresses without `0x` are hexadecimal.
    bare_hex: bool,
    /// What the unit of time was taken to be, if the file gives none.
    pub assumed_unit: Option<Unit>,
    pub warnings: Vec<Warning>,
}

impl Habits {
    pub fn learn(rows: &FirstRows, columns: &Columns) -> Result<Self> {
        let column = |role| columns.place(role).into_iter().flat_map(|place| rows.cells(place));
        let mut warnings = Vec::new();

        let numeric = [Role::Time, Role::Period, Role::Latency, Role::Address, Role::Thread];
        let numbers = numeric
            .into_iter()
            .flat_map(column)
            .map(|cell| cell.trim_end_matches(char::is_alphabetic).trim());
        let decimal_mark = decimal_mark(numbers, columns.delimiter, &mut warnings);

        let times: Vec<Decimal> =
            column(Role::Time).filter_map(|cell| Decimal::parse(cell, decimal_mark)).collect();
        let unitless =
            columns.place(Role::Time).filter(|_| columns.time_power.is_none() && !times.is_empty());
        let assumed_unit = unitless.map(|place| infer_unit(&times, &columns.names[place])).transpose();
        let assumed_unit =
            assumed_unit.map_err(|problem| Problem { line: Some(columns.preamble.max(1)), ..problem })?;

        let is_hex = |cell: &str| cell.chars().all(|c| c.is_ascii_hexdigit());
        let padded = |cell: &str| cell.len() >= 8 && cell.starts_with('0') && cell.contains(|c| c != '0');
        let proof = column(Role::Address)
            .find(|cell| is_hex(cell) && (cell.contains(char::is_alphabetic) || padded(cell)));
        let bare_hex = proof.is_some();
        warnings.extend(proof.map(|cell| {
            Warning::quoting(&format!(", like {}", excerpt(cell)), "", |example| {
                format!("Addresses without 0x are read as hexadecimal{example}.")
            })
        }));
        let time_power = columns.time_power.or(assumed_unit.map(|unit| unit.power)).unwrap_or(0);
        Ok(Self { decimal_mark, time_power, bare_hex, assumed_unit, warnings })
    }

    pub fn timeline(&self) -> Timeline {
        Timeline::new(self.decimal_mark, self.time_power)
    }

    pub fn address(&self, cell: &str) -> Parsed<u64> {
        const WRONG: &str = "is not a 64-bit address in hexadecimal or decimal";
        const ROUNDED: &str = "is an address that a spreadsheet has rounded: use the original file, or import the \
                               column as text";
        if let Some(digits) = cell.strip_prefix("0x").or_else(|| cell.strip_prefix("0X")) {
            return u64::from_str_radix(digits, 16).map_err(|_| WRONG);
        }
        if let Ok(address) = u64::from_str_radix(cell, if self.bare_hex { 16 } else { 10 }) {
            return Ok(address);
        }
        if cell == "(nil)" {
            return Ok(0);
        }
        if cell.contains(['e', 'E']) && ['.', ','].iter().any(|&mark| Decimal::parse(cell, mark).is_some()) {
            return Err(ROUNDED);
        }
        if u64::from_str_radix(cell, 16).is_ok() {
            return Err("is hexadecimal, but the first rows were decimal: write addresses with 0x");
        }
        // Databases and data frames have only signed integers, so kernel addresses come out negative.
        let whole = self.whole(cell).filter(|_| !self.bare_hex).ok_or(WRONG)?;
        let kernel = i64::try_from(whole).ok().filter(|&signed| signed < -4095).map(i64::cast_unsigned);
        u64::try_from(whole).ok().or(kernel).ok_or(WRONG)
    }

    /// Also `3.0`, as a data frame writes a column with gaps, and `[003]`, as perf writes a CPU.
    pub fn whole(&self, cell: &str) -> Option<i128> {
        let cell = cell.strip_prefix('[').and_then(|cell| cell.strip_suffix(']')).unwrap_or(cell);
        Decimal::parse(cell, self.decimal_mark)?.whole()
    }

    pub fn amount(&self, cell: &str) -> Option<f64> {
        Decimal::parse(cell, self.decimal_mark)
            .map(Decimal::to_f64)
            .filter(|amount| (0.0..1e18).contains(amount))
    }
}

/// The first number that can be read only one way decides. Without one, the delimiter does.
fn decimal_mark<'a>(
    numbers: impl Iterator<Item = &'a str>,
    delimiter: u8,
    warnings: &mut Vec<Warning>,
) -> char {
    let mut ambiguous = None;
    for cell in numbers.filter(|cell| cell.contains(['.', ','])) {
        match (Decimal::parse(cell, '.'), Decimal::parse(cell, ',')) {
            (Some(_), None) => return '.',
            (None, Some(_)) => return ',',
            (Some(_), Some(_)) => ambiguous = ambiguous.or(Some(cell)),
            (None, None) => {}
        }
    }
    let (mark, name) = if delimiter == b';' { (',', "comma") } else { ('.', "point") };
    if let Some(cell) = ambiguous.filter(|cell| delimiter != b',' || cell.contains(',')) {
        warnings.push(Warning::quoting(&excerpt(cell), "A number", |number| {
            format!("{number} can be read two ways; the {name} is taken as the decimal mark.")
        }));
    }
    mark
}

fn is_one_of(cell: &str, words: &[&str]) -> bool {
    words.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

pub fn is_blank(cell: &str) -> bool {
    !cell.starts_with(|first: char| first.is_ascii_digit())
        && is_one_of(cell, &["", "-", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown", "\\n"])
}

/// An operation that both reads and writes needs the line for itself, like a write.
pub fn op(cell: &str) -> Option<Op> {
    if is_one_of(cell, &["r", "read", "l", "load", "ld", "rd"]) {
        Some(Op::Read)
    } else {
        is_one_of(cell, &["w", "write", "s", "store", "st", "wr", "m", "modify", "rw", "rmw"])
            .then_some(Op::Write)
    }
}

pub fn flag(cell: &str) -> Option<bool> {
    if is_one_of(cell, &["1", "1.0", "true", "t", "yes", "y"]) {
        Some(true)
    } else {
        is_one_of(cell, &["0", "0.0", "false", "f", "no", "n"]).then_some(false)
    }
}
