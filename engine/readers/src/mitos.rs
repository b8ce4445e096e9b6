//! Early Mitos tables, which name a variable and an index in place of an address. Later ones are plain CSV.

use crate::cells::plain_name;
use crate::file::File;
use crate::registry::{Counts, Findings, Format, Open, Reader};
use crate::text::Text;
use crate::{Content, record_hint};
use numalab_base::{Problem, Progress, Result};

pub const FORMAT: Format = Format {
    id: "mitos",
    summary: "",
    sniff: |head| head.text.lines().take(20).any(is_header),
    open: Open::Reader(|file, _, _| Ok(Box::new(Counter { text: Text::new(file)?, rows: None }))),
};

fn is_header(line: &str) -> bool {
    let names: Vec<String> = line.split([',', ';', '\t']).take(100).map(plain_name).collect();
    ["variable", "datasource", "latency"].iter().all(|name| names.iter().any(|found| found == name))
}

struct Counter {
    text: Text,
    /// From the header on.
    rows: Option<u64>,
}

impl Reader for Counter {
    fn advance(&mut self, file: &mut File) -> Result<Progress<Findings>> {
        self.text.fill(file)?;
        while let Some(line) = self.text.line()? {
            match &mut self.rows {
                Some(rows) => *rows += u64::from(line.contains(|c: char| c.is_ascii_digit())),
                None => self.rows = is_header(line).then_some(0),
            }
        }
        if !self.text.ended() {
            return Ok(Progress::Working(self.text.progress(file)));
        }
        let message =
            "This Mitos table names variables but no addresses, so it does not show which pages were used.";
        Ok(Progress::Done(Findings {
            content: Content::Unusable(
                Problem::new(message)
                    .hint(format!("Later versions of Mitos write an `addr` column.\n{}", record_hint())),
                None,
            ),
            counts: Some(Counts { samples: self.rows.unwrap_or(0), with_address: 0 }),
            warnings: Vec::new(),
        }))
    }
}
