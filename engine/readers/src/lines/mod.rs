//! Text with one record on each line. What all such formats share: blank lines and comments, stray
//! characters, a last line cut short, and the error for a line that is none of these.

pub mod fields;
mod tidy;

pub use tidy::{Glimpse, repeats, tidy};

use crate::file::File;
use crate::text::Text;
use numalab_base::prose::excerpt;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Progress, Result};

pub trait Grammar {
    type Record;

    fn parse(&self, line: &[u8]) -> Option<Self::Record>;

    /// Completes "expected ...".
    fn expected(&self) -> String;

    fn hint(&self, _line: &str) -> Option<String> {
        None
    }

    /// Whether a line that is no record belongs in the file all the same.
    fn excuses(&mut self, _line: &str, _records: &mut Vec<Self::Record>) -> bool {
        false
    }

    /// Asked once the file is read.
    fn warnings(&self) -> Vec<Warning> {
        Vec::new()
    }
}

pub fn cut_off(line: u32) -> Warning {
    Warning::damage(format!("The file is cut off at line {line}. The lines before it were read."))
}

pub struct Lines<G> {
    text: Text,
    grammar: G,
    /// Titles and a header, in lines.
    preamble: u32,
    /// Some whole record, as it was written.
    example: Vec<u8>,
    cut_short: bool,
}

impl<G: Grammar> Lines<G> {
    pub fn new(file: &mut File, grammar: G, preamble: u32) -> Result<Self> {
        Ok(Self { text: Text::new(file)?, grammar, preamble, example: Vec::new(), cut_short: false })
    }

    /// Adds the records of one slice. Ends with the warnings.
    pub fn advance(
        &mut self,
        file: &mut File,
        records: &mut Vec<G::Record>,
    ) -> Result<Progress<Vec<Warning>>> {
        self.text.fill(file)?;
        while self.text.line_number < self.preamble && self.text.line()?.is_some() {}
        while let Some(line) = self.text.line()? {
            match self.grammar.parse(line.as_bytes()) {
                Some(record) if !self.example.is_empty() => records.push(record),
                _ => {
                    let line = line.to_owned();
                    self.read_with_care(&line, records)?;
                }
            }
        }
        if !self.text.ended() {
            return Ok(Progress::Working(self.text.progress(file)));
        }
        let mut warnings = self.grammar.warnings();
        if self.cut_short || self.text.cut_off() {
            warnings.push(cut_off(self.text.line_number));
        }
        Ok(Progress::Done(warnings))
    }

    #[cold]
    fn read_with_care(&mut self, line: &str, records: &mut Vec<G::Record>) -> Result<()> {
        let Some(tidied) = tidy(line) else { return Ok(()) };
        if let Some(record) = self.grammar.parse(tidied.as_bytes()) {
            records.push(record);
            self.example = tidied.into_bytes();
        } else if self.text.ends_in_mid_line && self.starts_a_record(&tidied) {
            self.cut_short = true;
        } else if !self.grammar.excuses(line, records) {
            let message = format!("expected {}, found {}", self.grammar.expected(), excerpt(line.trim()));
            let may_be_title =
                self.example.is_empty() && self.preamble == 0 && !tidied.starts_with(char::is_numeric);
            let title_hint = may_be_title.then(|| "If this is a title, start it with `#`.".to_owned());
            let hint = self.grammar.hint(&tidied).or(title_hint);
            return Err(Problem { hint, ..Problem::at_line(self.text.line_number, message) });
        }
        Ok(())
    }

    /// Whether the end of another record would complete it.
    fn starts_a_record(&self, line: &str) -> bool {
        let ends = (1..self.example.len()).rev().take(200).map(|at| &self.example[at..]);
        ends.map(|end| [line.as_bytes(), end].concat()).any(|whole| self.grammar.parse(&whole).is_some())
    }
}
