//! `valgrind --tool=lackey --trace-mem=yes`: `I  0401ab70,3`, ` L 1fff000d58,8`, and `S` or `M` likewise.

use super::Access;
use crate::lines::fields::{decimal, fields, hexadecimal};
use crate::lines::{Grammar, Lines};
use crate::registry::{Format, Head, Open};
use numalab_base::prose;
use numalab_base::warning::Warning;
use numalab_model::trace::Op;

pub const FORMAT: Format = Format {
    id: "lackey",
    summary: "valgrind lackey",
    sniff,
    open: Open::Listing(|file, head| {
        let has_banner = head.text.lines().any(is_valgrinds);
        Ok(Box::new(Lines::new(
            file,
            Lackey { has_banner, output_lines: 0, first_pid: None, has_forked: false },
            0,
        )?))
    }),
};

const PREFIXES: [&str; 4] = ["I  ", " L ", " S ", " M "];

struct Lackey {
    /// Without it the file was cleaned or written by hand, and a foreign line is a mistake.
    has_banner: bool,
    output_lines: u64,
    first_pid: Option<String>,
    has_forked: bool,
}

fn sniff(head: &Head) -> bool {
    let is_ours = |line: &[u8]| record(line).is_some() || is_valgrinds(&String::from_utf8_lossy(line));
    let has_records = head.glimpse.after(0).any(|line| record(line).is_some());
    head.glimpse.mentions("== lackey, an example") || has_records && head.glimpse.mostly(0, is_ours)
}

fn record(line: &[u8]) -> Option<Access> {
    let mut fields = fields(line);
    let (kind, address, _size) = (fields.next()?, hexadecimal(fields.next()?)?, decimal(fields.next()?)?);
    match kind {
        _ if fields.next().is_some() || !line.contains(&b',') => None,
        b"I" => Some(Access::fetch(address)),
        b"L" => Some(Access::new(address, Op::Read)),
        // The load of a modify is on the page that its store dirties, so one write stands for both.
        b"S" | b"M" => Some(Access::new(address, Op::Write)),
        _ => None,
    }
}

fn is_valgrinds(line: &str) -> bool {
    valgrinds_pid(line).is_some()
}

/// Of `==3194== ...`, or `--3194-- ...` with `-v`. `--time-stamp` puts a time before it.
fn valgrinds_pid(line: &str) -> Option<&str> {
    ["==", "--", "**"].iter().find_map(|mark| {
        let (inner, _) = line.trim_start().strip_prefix(mark)?.split_once(mark)?;
        inner.split_whitespace().last().filter(|pid| pid.ends_with(char::is_numeric))
    })
}

/// Whether it is more likely a damaged record than something that the program printed.
fn resembles_record(line: &str) -> bool {
    let words: Vec<&str> = line.split_whitespace().collect();
    let has_size =
        |word: &str| word.split_once(',').is_some_and(|(_, size)| decimal(size.as_bytes()).is_some());
    match words[..] {
        [kind, rest] => {
            PREFIXES.iter().any(|prefix| line.starts_with(prefix))
                || kind.len() == 1 && rest.len() >= 10 && has_size(rest)
        }
        _ => false,
    }
}

impl Grammar for Lackey {
    type Record = Access;

    fn parse(&self, line: &[u8]) -> Option<Access> {
        record(line)
    }

    fn expected(&self) -> String {
        "I, L, S or M, a hexadecimal address and a size, as in `L 04222cac,4`".into()
    }

    fn hint(&self, line: &str) -> Option<String> {
        let hint = "If the program printed this, record again with valgrind's `--log-file=app.trace`.";
        (!self.has_banner && !resembles_record(line)).then(|| hint.into())
    }

    fn excuses(&mut self, line: &str, records: &mut Vec<Access>) -> bool {
        if let Some(pid) = valgrinds_pid(line) {
            self.has_forked |= self.first_pid.get_or_insert_with(|| pid.into()) != pid;
            return true;
        }
        // From `--trace-superblocks`.
        if line.strip_prefix("SB ").is_some_and(|at| hexadecimal(at.as_bytes()).is_some()) {
            return true;
        }
        if !self.has_banner || resembles_record(line) {
            return false;
        }
        // Output with no line end has the next record behind it. Lackey pads addresses to eight digits.
        let tail =
            PREFIXES.iter().filter_map(|prefix| line.rfind(prefix)).max().map(|at| line[at..].trim_end());
        records.extend(tail.filter(|tail| tail.len() >= 13).and_then(|tail| record(tail.as_bytes())));
        self.output_lines += 1;
        true
    }

    fn warnings(&self) -> Vec<Warning> {
        let count = prose::whole(self.output_lines as f64);
        let output =
            (self.output_lines > 0).then(|| format!("Lines left out as the program's own output: {count}."));
        let forked = "Several processes wrote to this log, and their pages cannot be told apart. Record each in a \
                      file of its own, with `--log-file=app.%p.trace`.";
        output.into_iter().chain(self.has_forked.then(|| forked.into())).map(Warning::note).collect()
    }
}
