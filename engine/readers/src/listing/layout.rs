//! Finds where a plain listing keeps its number and its operation, and guesses what the number is.

use crate::lines::Glimpse;
use crate::lines::fields::{after_prefix, decimal, fields, hexadecimal, looks_hexadecimal};
use numalab_model::trace::Op;
use std::collections::BTreeSet;

/// In plain form. Where a header has several, the earlier wins.
const ADDRESS_NAMES: &str = "address addresses addr vaddr virtualaddress memoryaddress va";
const PAGE_NAMES: &str = "page pages pageid pagenumber pageno vpn pfn lbn lba block blockid objid objectid";
/// These make a trace only of a table that has nothing else.
const VAGUE_NAMES: &str = "id ids key reference references";
const OP_NAMES: &str = "op rw readwrite operation access accesstype type mode";
/// So many different hexadecimal addresses would have shown a letter.
const MANY: usize = 100;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    HexAddress,
    DecimalAddress,
    Page,
}

/// A memory simulator whose lines have a count beside the address. The count is not read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Simulator {
    /// `0x40 READ 10`, with a clock.
    Dramsim,
    /// `3 R 0x40 0x400123`, with the instructions since the last line, and for a read its own instruction's address.
    Usimm,
}

impl Simulator {
    fn split(self, line: &[u8]) -> Option<(&[u8], Op, bool)> {
        let mut all = fields(line);
        let (first, (op, is_fetch), third) = (all.next()?, op(all.next()?)?, all.next()?);
        let (address, count) = if self == Self::Dramsim { (first, third) } else { (third, first) };
        let ends = all
            .next()
            .is_none_or(|code| self == Self::Usimm && hexadecimal(code).is_some() && all.next().is_none());
        (ends && decimal(count).is_some() && after_prefix(address).is_some())
            .then_some((address, op, is_fetch))
    }

    /// A table with a header or with commas is left to the reader of tables.
    fn layout(self, glimpse: &Glimpse) -> Option<Layout> {
        let first = glimpse.after(0).next().filter(|line| !line.iter().any(|byte| b",;|".contains(byte)))?;
        let number = if self == Self::Dramsim { 0 } else { 2 };
        self.split(first).map(|_| Layout { simulator: Some(self), ..Layout::bare(3, number, Some(1)) })
    }
}

pub struct Layout {
    /// Lines up to the header, if there is one.
    pub preamble: u32,
    pub header: Vec<String>,
    /// Fields on a line, and the places of the two that are read.
    pub width: usize,
    pub number: usize,
    pub op: Option<usize>,
    pub simulator: Option<Simulator>,
    /// Whether the header calls the numbers addresses, or pages.
    named_address: Option<bool>,
}

/// The operation, and whether it is an instruction fetch.
pub fn op(field: &[u8]) -> Option<(Op, bool)> {
    let is = |words: &[&str]| words.iter().any(|word| field.eq_ignore_ascii_case(word.as_bytes()));
    match field {
        b"R" => Some((Op::Read, false)),
        b"W" => Some((Op::Write, false)),
        _ if is(&["r", "read", "l", "load", "ld"]) => Some((Op::Read, false)),
        _ if is(&["w", "write", "s", "store", "st", "p_mem_wr"]) => Some((Op::Write, false)),
        // DRAMsim's fetches have missed the caches, so they are reads of memory like any other.
        _ if is(&["p_mem_rd", "ifetch", "p_fetch"]) => Some((Op::Read, false)),
        _ => is(&["i"]).then_some((Op::Read, true)),
    }
}

/// Block traces give SCSI's codes for READ and WRITE, of 6, 10, 12 or 16 bytes.
pub fn scsi_op(field: &[u8]) -> Option<(Op, bool)> {
    match hexadecimal(field)? {
        0x08 | 0x28 | 0xa8 | 0x88 => Some((Op::Read, false)),
        0x0a | 0x2a | 0xaa | 0x8a => Some((Op::Write, false)),
        _ => None,
    }
}

impl Layout {
    pub fn bare(width: usize, number: usize, op: Option<usize>) -> Self {
        Self { preamble: 0, header: Vec::new(), width, number, op, simulator: None, named_address: None }
    }

    pub fn find(glimpse: &Glimpse) -> Option<Self> {
        let named = || glimpse.headers().filter_map(|(line, names)| Self::named(glimpse, line, names));
        // The third field of `R 7ffc10 8` is a size.
        let bare = [(2, 0, Some(1)), (2, 1, Some(0)), (3, 1, Some(0)), (1, 0, None)];
        let bare = bare.map(|(width, number, op)| Self::bare(width, number, op));
        let simulated = [Simulator::Dramsim, Simulator::Usimm]
            .into_iter()
            .filter_map(|simulator| simulator.layout(glimpse));
        let fitting = named().chain(bare).chain(simulated).find(|layout| {
            let is_row = |line: &[u8]| {
                layout
                    .split(line)
                    .is_some_and(|(number, ..)| hexadecimal(number).or(decimal(number)).is_some())
            };
            glimpse.mostly(layout.preamble, is_row)
        });
        // Under a header that leaves no doubt, rows that do not fit deserve an error that names one.
        let is_sure = |layout: &Self| {
            let only_words = !layout.header.iter().any(|name| name.starts_with(char::is_numeric));
            only_words && (layout.width == 1 || layout.op.is_some()) && glimpse.is_content(layout.preamble)
        };
        fitting.or_else(|| named().find(is_sure))
    }

    fn named(glimpse: &Glimpse, preamble: u32, header: Vec<String>) -> Option<Self> {
        let place =
            |names: &str| names.split(' ').find_map(|name| header.iter().position(|other| other == name));
        let (width, op, address) = (header.len(), place(OP_NAMES), place(ADDRESS_NAMES));
        let vague = place(VAGUE_NAMES).filter(|_| width == 1 + usize::from(op.is_some()));
        let number = address.or(place(PAGE_NAMES)).or(vague)?;
        // A row above it would be lost as a title.
        let mut above = glimpse.after(0).take(glimpse.after(0).count() - glimpse.after(preamble).count());
        let is_row = |line: &[u8]| fields(line).next().and_then(self::op).is_some();
        (!above.any(is_row)).then_some(Self {
            preamble,
            header,
            width,
            number,
            op,
            simulator: None,
            named_address: Some(address.is_some()),
        })
    }

    /// The number as it is written, the operation, and whether that is a fetch.
    pub fn split<'a>(&self, line: &'a [u8]) -> Option<(&'a [u8], Op, bool)> {
        if let Some(simulator) = self.simulator {
            return simulator.split(line);
        }
        let (mut number, mut kind, mut width) = (None, (Op::Unknown, false), 0);
        let has_header = !self.header.is_empty();
        for field in fields(line) {
            if width == self.number {
                number = Some(field);
            } else if Some(width) == self.op {
                kind = op(field).or_else(|| scsi_op(field).filter(|_| has_header))?;
            } else if !has_header {
                decimal(field).filter(|&size| size <= 4096)?;
            }
            width += 1;
        }
        number.filter(|_| width == self.width).map(|number| (number, kind.0, kind.1))
    }

    fn numbers<'a>(&self, glimpse: &'a Glimpse) -> Vec<&'a [u8]> {
        glimpse.after(self.preamble).filter_map(|line| Some(self.split(line)?.0)).collect()
    }

    /// One odd number among many is a mistake, and must not change how the others are read.
    fn shows_hexadecimal(&self, glimpse: &Glimpse) -> bool {
        let numbers = self.numbers(glimpse);
        let showing = numbers.iter().filter(|number| looks_hexadecimal(number)).count();
        showing > 0 && showing * if self.op.is_some() { 4 } else { 2 } >= numbers.len()
    }

    /// Zeros alone do not show it, since ids are padded too.
    pub fn shows_hexadecimal_ids(&self, glimpse: &Glimpse) -> bool {
        self.shows_hexadecimal(glimpse)
            && self.numbers(glimpse).iter().any(|number| decimal(number).is_none())
    }

    /// What the numbers most likely are, and a warning if the file does not settle it.
    pub fn guess(&self, glimpse: &Glimpse) -> (Meaning, Option<&'static str>) {
        let distinct: BTreeSet<&[u8]> = self.numbers(glimpse).into_iter().collect();
        let small = distinct.iter().all(|number| number.len() <= 3);
        match (self.named_address, self.op, self.shows_hexadecimal(glimpse)) {
            (Some(false), ..) => (Meaning::Page, None),
            (None, None, _) if !self.shows_hexadecimal_ids(glimpse) => (
                Meaning::Page,
                Some(
                    "Each number is read as a page id. If they are addresses, use `--format decimal-addresses`, or \
                     `--format addresses` for hexadecimal.",
                ),
            ),
            (None, None, _) => (
                Meaning::HexAddress,
                Some(
                    "Hexadecimal numbers are read as addresses. If they are page ids, use `--format pages`.",
                ),
            ),
            (_, _, true) => (Meaning::HexAddress, None),
            (None, ..) if small => (
                Meaning::Page,
                Some(
                    "Numbers this small are read as page ids. If they are addresses, use `--format addresses`.",
                ),
            ),
            // Courses write `%x %c`.
            (None, Some(1), _) if distinct.len() < MANY => (
                Meaning::HexAddress,
                Some("Addresses are read as hexadecimal. If they are not, use `--format decimal-addresses`."),
            ),
            _ => (
                Meaning::DecimalAddress,
                Some(
                    "Numbers are read as decimal addresses. Use `--format addresses` if they are hexadecimal, or \
                     `--format pages` if they are page ids.",
                ),
            ),
        }
    }
}
