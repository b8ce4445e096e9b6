//! Splits lines into cells. Lines come one at a time, so that a stray quote in a title or a comment
//! cannot swallow the table.

use csv_core::{ReadRecordResult, Reader, ReaderBuilder};

pub const DELIMITERS: [u8; 5] = [b',', b';', b'\t', b'|', b' '];
const SPREADSHEET_ERRORS: [&str; 7] = ["DIV/0!", "N/A", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!"];

pub struct Cells {
    delimiter: u8,
    reader: Reader,
    bytes: Vec<u8>,
    ends: Vec<usize>,
    length: usize,
    count: usize,
    in_quotes: bool,
}

impl Cells {
    /// A space as `delimiter` stands for any run of white space.
    pub fn new(delimiter: u8) -> Self {
        let reader = ReaderBuilder::new().delimiter(delimiter).build();
        Self {
            delimiter,
            reader,
            bytes: vec![0; 256],
            ends: vec![0; 16],
            length: 0,
            count: 0,
            in_quotes: false,
        }
    }

    /// Whether the last line ended inside a quoted cell, which the next line continues.
    pub fn in_quotes(&self) -> bool {
        self.in_quotes
    }

    pub fn bytes_held(&self) -> usize {
        self.length
    }

    /// Splits a line that stands alone.
    pub fn split(&mut self, line: &str) -> Vec<&str> {
        self.reader.reset();
        self.in_quotes = false;
        self.feed(line);
        self.row()
    }

    pub fn feed(&mut self, line: &str) {
        if !self.in_quotes {
            (self.length, self.count) = (0, 0);
        }
        if self.delimiter == b' ' {
            self.read(line.split_whitespace().collect::<Vec<_>>().join(" ").as_bytes());
        } else {
            self.read(line.as_bytes());
        }
        self.in_quotes = !self.read(b"\n") && (self.in_quotes || !line.trim().is_empty());
    }

    /// True at the end of a row.
    fn read(&mut self, mut input: &[u8]) -> bool {
        // To the parser, empty input is the end of the file.
        while !input.is_empty() {
            let (result, read, written, ended) =
                self.reader.read_record(input, &mut self.bytes[self.length..], &mut self.ends[self.count..]);
            (input, self.length, self.count) = (&input[read..], self.length + written, self.count + ended);
            match result {
                ReadRecordResult::OutputFull => self.bytes.resize(self.bytes.len() * 2, 0),
                ReadRecordResult::OutputEndsFull => self.ends.resize(self.ends.len() * 2, 0),
                ReadRecordResult::Record => return true,
                ReadRecordResult::InputEmpty | ReadRecordResult::End => {}
            }
        }
        false
    }

    /// Without padding, or the marks that keep a spreadsheet from converting a value: `'1`, `="1"`.
    pub fn row(&self) -> Vec<&str> {
        let text = str::from_utf8(&self.bytes[..self.length]).unwrap_or_default();
        let mut start = 0;
        let cell = |&end: &usize| {
            let cell = text.get(std::mem::replace(&mut start, end)..end).unwrap_or_default();
            let is_bare = |byte: Option<&u8>| byte.is_none_or(u8::is_ascii_alphanumeric);
            if is_bare(cell.as_bytes().first()) && is_bare(cell.as_bytes().last()) {
                return cell;
            }
            let is_padding =
                |c: char| c.is_whitespace() || matches!(c, '"' | '\'' | '\0' | '\u{feff}' | '\u{200b}');
            cell.strip_prefix("=\"").unwrap_or(cell).trim_matches(is_padding)
        };
        self.ends[..self.count].iter().map(cell).collect()
    }
}

/// Whether the text starts with what a spreadsheet shows for a failed formula.
pub fn is_spreadsheet_error(text: &str) -> bool {
    text.strip_prefix('#').is_some_and(|rest| SPREADSHEET_ERRORS.iter().any(|error| rest.starts_with(error)))
}

/// The text of a comment line. A row that starts with a spreadsheet's error is none.
pub fn comment(line: &str) -> Option<&str> {
    let line = line.trim_start();
    line.strip_prefix('#').filter(|_| !is_spreadsheet_error(line)).or_else(|| line.strip_prefix("//"))
}

/// Whether a row is blank, a rule or a fence, a quoted comment, or the end-of-file mark of DOS.
pub fn is_filler(row: &[&str]) -> bool {
    row.iter().all(|cell| cell.chars().all(|c| "-=:+`\x1a".contains(c))) || row[0].starts_with("# ")
}

/// Without the empty cells at its end.
pub fn filled<'a, 'b>(row: &'a [&'b str]) -> &'a [&'b str] {
    &row[..row.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)]
}

/// Without case, spaces or punctuation.
pub fn plain_name(cell: &str) -> String {
    cell.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}
