//! One address or page id on each line, perhaps with R or W: the traces of courses and cache simulators.

use super::ids::Ids;
use super::layout::{Layout, Meaning, Simulator};
use super::{Access, Scan};
use crate::file::File;
use crate::lines::fields::{after_prefix, decimal, fields, hexadecimal};
use crate::lines::{Grammar, Lines, repeats};
use crate::registry::{Format, Head, Open};
use numalab_base::prose::excerpt;
use numalab_base::warning::Warning;
use numalab_base::{Progress, Result};
use numalab_model::trace::Op;

pub const ADDRESSES: Format = Format {
    id: "addresses",
    summary: "`address R|W` lines",
    sniff: |head| guess(head) == Some(Meaning::HexAddress),
    open: Open::Listing(|file, head| open(file, head, Meaning::HexAddress)),
};

pub const DECIMAL_ADDRESSES: Format = Format {
    id: "decimal-addresses",
    summary: "`address R|W` lines in decimal",
    sniff: |head| guess(head) == Some(Meaning::DecimalAddress),
    open: Open::Listing(|file, head| open(file, head, Meaning::DecimalAddress)),
};

pub const PAGES: Format = Format {
    id: "pages",
    summary: "one page id on each line",
    sniff: |head| guess(head) == Some(Meaning::Page) || ReferenceString::find(head).is_some(),
    open: Open::Listing(|file, head| match ReferenceString::find(head) {
        Some(string) => Ok(Box::new(Ids::new(string))),
        None => open(file, head, Meaning::Page),
    }),
};

fn guess(head: &Head) -> Option<Meaning> {
    Layout::find(&head.glimpse).map(|layout| layout.guess(&head.glimpse).0)
}

fn open(file: &mut File, head: &Head, meaning: Meaning) -> Result<Box<dyn Scan>> {
    let glimpse = &head.glimpse;
    let layout = Layout::find(glimpse).unwrap_or_else(|| match glimpse.width(0) {
        2.. if meaning != Meaning::Page => Layout::bare(2, 0, Some(1)),
        _ => Layout::bare(1, 0, None),
    });
    let is_hexadecimal = match meaning {
        Meaning::Page => layout.shows_hexadecimal_ids(glimpse),
        _ => meaning == Meaning::HexAddress,
    };
    let doubt = layout.guess(glimpse).1.filter(|_| !head.format_is_named);
    let preamble = layout.preamble;
    let lines = Lines::new(file, Plain { layout, meaning, is_hexadecimal, doubt }, preamble)?;
    Ok(if meaning == Meaning::Page { Box::new(Ids::new(lines)) } else { Box::new(lines) })
}

struct Plain {
    layout: Layout,
    meaning: Meaning,
    is_hexadecimal: bool,
    doubt: Option<&'static str>,
}

impl Plain {
    #[inline]
    fn number(&self, field: &[u8]) -> Option<u64> {
        match self.is_hexadecimal {
            true => hexadecimal(field),
            false => decimal(field).or_else(|| after_prefix(field).and_then(|_| hexadecimal(field))),
        }
    }
}

impl Grammar for Plain {
    type Record = Access;

    #[inline]
    fn parse(&self, line: &[u8]) -> Option<Access> {
        // Most long traces have nothing but the number, and need not be split.
        if self.layout.width == 1
            && let Some(number) = self.number(line)
        {
            return Some(Access::new(number, Op::Unknown));
        }
        let (number, op, is_fetch) = self.layout.split(line)?;
        Some(Access { is_fetch, ..Access::new(self.number(number)?, op) })
    }

    fn expected(&self) -> String {
        let (what, example) = match self.meaning {
            Meaning::HexAddress => ("a hexadecimal address", "0041f7a0"),
            Meaning::DecimalAddress => ("a decimal address", "4323232"),
            Meaning::Page => ("a page id", "42"),
        };
        let Layout { width, number, op, simulator, .. } = self.layout;
        match op {
            _ if simulator == Some(Simulator::Dramsim) => {
                "an address, READ or WRITE and a clock, as in `0x40 READ 10`".into()
            }
            _ if simulator == Some(Simulator::Usimm) => {
                "a count, R or W and an address, as in `3 W 0x40`".into()
            }
            _ if width == 1 => format!("{what}, a whole number of at most 64 bits such as `{example}`"),
            _ if !self.layout.header.is_empty() => {
                let op = op.map(|op| format!(" and R or W in column {}", op + 1)).unwrap_or_default();
                format!("{width} columns, with {what} in column {}{op}", number + 1)
            }
            Some(0) if width == 3 => format!("R or W, {what} and a size, as in `R {example} 4`"),
            Some(0) => format!("R or W and {what}, as in `R {example}`"),
            _ => format!("{what} and R or W, as in `{example} R`"),
        }
    }

    fn hint(&self, line: &str) -> Option<String> {
        let (number, ..) = self.layout.split(line.as_bytes())?;
        let has_letter = number.iter().any(u8::is_ascii_alphabetic) && hexadecimal(number).is_some();
        has_letter.then(|| "If the file holds hexadecimal addresses, use `--format addresses`.".into())
    }

    fn excuses(&mut self, line: &str, _: &mut Vec<Access>) -> bool {
        repeats(&self.layout.header, line)
    }

    fn warnings(&self) -> Vec<Warning> {
        let Layout { header, number, op, .. } = &self.layout;
        let unread = header.iter().enumerate().filter(|(place, _)| place != number && Some(*place) != *op);
        let unread: Vec<String> = unread.take(20).map(|(_, name)| excerpt(name)).collect();
        let columns = Warning::quoting(&unread.join(", "), &unread.len().to_string(), |columns| {
            format!("Columns not read: {columns}. Each row is one access to one page.")
        });
        self.doubt.map(Warning::note).into_iter().chain((!unread.is_empty()).then_some(columns)).collect()
    }
}

/// A textbook's `7 0 1 2 0 3`, as the file's only line. A shorter line could be an edge of a graph.
struct ReferenceString(Vec<Access>);

impl ReferenceString {
    fn find(head: &Head) -> Option<Self> {
        let mut lines = head.glimpse.after(0);
        let line = lines.next().filter(|_| lines.next().is_none() && head.is_whole)?;
        let accesses = fields(line).map(|id| Some(Access::new(decimal(id)?, Op::Unknown)));
        accesses.collect::<Option<Vec<_>>>().filter(|all| all.len() > 3 || head.format_is_named).map(Self)
    }
}

impl Scan for ReferenceString {
    fn scan(&mut self, _: &mut File, accesses: &mut Vec<Access>) -> Result<Progress<Vec<Warning>>> {
        accesses.append(&mut self.0);
        Ok(Progress::Done(Vec::new()))
    }
}
