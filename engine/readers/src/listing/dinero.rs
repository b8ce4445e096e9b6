//! Dinero's traditional `din`: a label and a hexadecimal address. The rest of a line is a comment.

use super::Access;
use crate::lines::fields::{fields, hexadecimal, looks_hexadecimal};
use crate::lines::{Glimpse, Grammar, Lines};
use crate::registry::{Format, Open};
use numalab_base::prose;
use numalab_base::warning::Warning;
use numalab_model::trace::Op;

pub const FORMAT: Format = Format {
    id: "dinero",
    summary: "Dinero din",
    sniff: |head| likeness(&head.glimpse) != Likeness::None,
    open: Open::Listing(|file, head| {
        let doubtful = !head.format_is_named && likeness(&head.glimpse) == Likeness::Likely;
        Ok(Box::new(Lines::new(file, Dinero { doubtful, flushes: 0 }, 0)?))
    }),
};

/// So many hexadecimal addresses would have shown a letter.
const MANY: usize = 200;

/// An edge list has two numbers on a line too, and may start with the edges of vertices 0 to 4.
#[derive(PartialEq)]
enum Likeness {
    None,
    Likely,
    Certain,
}

fn likeness(glimpse: &Glimpse) -> Likeness {
    let addresses: Vec<&[u8]> = glimpse.after(0).filter_map(|line| Some(split(line)?.1)).collect();
    let count = |test: fn(&[u8]) -> bool| addresses.iter().filter(|address| test(address)).count();
    let total = addresses.len();
    if !glimpse.mostly(0, |line| split(line).is_some()) || glimpse.mentions("fromnodeid") {
        Likeness::None
    } else if count(looks_hexadecimal) * 4 >= total {
        Likeness::Certain
    } else if total < MANY
        && count(|address| address.len() >= 3) * 4 >= total * 3
        && !glimpse.mentions("graph")
    {
        Likeness::Likely
    } else {
        Likeness::None
    }
}

/// The label, and the address as it is written.
fn split(line: &[u8]) -> Option<(u8, &[u8])> {
    let mut fields = line.split(u8::is_ascii_whitespace).filter(|field| !field.is_empty());
    let (&[label @ b'0'..=b'4'], address) = (fields.next()?, fields.next()?) else { return None };
    hexadecimal(address).map(|_| (label, address))
}

struct Dinero {
    doubtful: bool,
    flushes: u64,
}

impl Grammar for Dinero {
    type Record = Access;

    fn parse(&self, line: &[u8]) -> Option<Access> {
        let mut fields = fields(line);
        let (label, address) = (fields.next()?, hexadecimal(fields.next()?)?);
        match label {
            b"0" => Some(Access::new(address, Op::Read)),
            b"1" => Some(Access::new(address, Op::Write)),
            b"2" => Some(Access::fetch(address)),
            b"3" => Some(Access::new(address, Op::Unknown)),
            _ => None,
        }
    }

    fn expected(&self) -> String {
        "a label from 0 to 4 and a hexadecimal address, as in `0 10019d94`".into()
    }

    fn hint(&self, _: &str) -> Option<String> {
        self.doubtful.then(|| "If this file is a graph, use `--format edge-list`.".into())
    }

    fn excuses(&mut self, line: &str, _: &mut Vec<Access>) -> bool {
        let is_flush = split(line.as_bytes()).is_some_and(|(label, _)| label == b'4');
        self.flushes += u64::from(is_flush);
        is_flush
    }

    fn warnings(&self) -> Vec<Warning> {
        let doubt = "Read as a Dinero trace. If it is a graph, use `--format edge-list`.";
        let flushes = format!("Cache flushes (label 4) left out: {}.", prose::whole(self.flushes as f64));
        [self.doubtful.then(|| doubt.into()), (self.flushes > 0).then_some(flushes)]
            .into_iter()
            .flatten()
            .map(Warning::note)
            .collect()
    }
}
