//! A handful of requests, typed as `A read 0 5; B write 1 7`: a program's letter, a bank and a row.

use crate::channel::geometry::Geometry;
use crate::request::{Clock, Request};
use crate::spec::MOST_PROGRAMS;
use numalab_base::{Problem, Result, prose};

const MOST_REQUESTS: usize = 64;
const ROWS: u64 = 65_536;

pub fn parse(text: &str, geometry: &Geometry) -> Result<Vec<(Clock, Request)>> {
    let refuse = |message: String| {
        Problem::at_key("workload.requests", message)
            .hint("Write requests as `A read 0 5; B write 1 7`: a program's letter, a bank and a row.")
    };
    let typed = Vec::from_iter(
        text.split([';', ',', '\n']).map(str::trim).filter(|one| !one.is_empty()).take(MOST_REQUESTS + 1),
    );
    if !(1..=MOST_REQUESTS).contains(&typed.len()) {
        return Err(refuse(format!("type 1 to {MOST_REQUESTS} requests")));
    }
    // Each has a column of its own, so that no read is answered from the write queue.
    let request =
        |(index, one): (usize, &&str)| match request(one, index as u64 % geometry.row_lines(), geometry) {
            Ok(request) => Ok((0, request)),
            Err(fault) => Err(refuse(format!("request {}, {}: {fault}", index + 1, prose::excerpt(one)))),
        };
    typed.iter().enumerate().map(request).collect()
}

fn request(text: &str, column: u64, geometry: &Geometry) -> std::result::Result<Request, String> {
    let text = text.to_ascii_lowercase();
    let words =
        Vec::from_iter(text.split([' ', '\t', ':']).filter(|word| !["", "bank", "row"].contains(word)));
    let (program, action, bank, row) = match words[..] {
        [program, action, bank, row] => (program, action, bank, row),
        [action, bank, row] if bank.starts_with(|first: char| first.is_ascii_digit()) => {
            ("a", action, bank, row)
        }
        _ => return Err("it needs `read` or `write`, a bank and a row".into()),
    };
    let source = match program.as_bytes() {
        [letter @ b'a'..=b'z'] if usize::from(letter - b'a') < MOST_PROGRAMS => letter - b'a',
        _ => return Err("a program is a letter from A to P".into()),
    };
    let is_write = match action {
        "read" | "r" => false,
        "write" | "w" => true,
        _ => return Err("it must say `read` or `write`".into()),
    };
    let below = |word: &str, noun: &str, count: u64| {
        word.parse()
            .ok()
            .filter(|&number| number < count)
            .ok_or_else(|| format!("a {noun} is a number from 0 to {}", count - 1))
    };
    let line = geometry.line_at(
        below(bank, "bank", geometry.banks() as u64)? as usize,
        below(row, "row", ROWS)?,
        column,
    );
    Ok(Request { line, source, is_write, ..Request::default() })
}
