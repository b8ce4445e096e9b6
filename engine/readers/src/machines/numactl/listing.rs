//! The statements in `numactl -H` output, found among whatever else was pasted with them.

use super::tokens::Token;
use itertools::Itertools;
use numalab_base::prose::excerpt;
use numalab_base::{Problem, Result, limits};
use numalab_model::machine::cpu_list;
use numalab_model::machine::topology::TopologyNode;
use std::collections::{BTreeMap, BTreeSet};

#[derive(Default)]
pub struct Listing {
    /// The ids in the `available:` line.
    pub announced: Vec<u32>,
    pub nodes: BTreeMap<u32, TopologyNode>,
    /// The ids above the matrix; empty if some may be missing.
    pub columns: Vec<u32>,
    pub rows: BTreeMap<u32, Vec<u32>>,
    /// Where a second listing starts.
    pub next_listing: Option<u32>,
    stated: BTreeSet<(u32, String)>,
    node_of_cpu: BTreeMap<u32, u32>,
}

impl Listing {
    pub fn parse(tokens: &[Token]) -> Result<Self> {
        let mut listing = Self::default();
        for (at, token) in tokens.iter().enumerate() {
            let word = |ahead: usize| tokens.get(at + ahead).map_or("", |token| token.text.as_str());
            let repeated = match (word(0), word(1).parse::<u32>(), word(2)) {
                ("available:", Ok(_), "nodes" | "node") => listing.announce(&tokens[at + 3..]),
                ("node", Ok(id), what @ ("cpus:" | "size:" | "free:")) => listing
                    .describe(id, what, token.line, &tokens[at + 3..])
                    .map_err(|problem| problem.on_line(token.line))?,
                ("node", _, "node") if word(1) == "distances:" => listing.matrix(&tokens[at + 3..]),
                _ => false,
            };
            if repeated {
                listing.next_listing = Some(token.line);
                break;
            }
        }
        Ok(listing)
    }

    /// Like the two below, true if this belongs to a second listing.
    fn announce(&mut self, rest: &[Token]) -> bool {
        if !self.announced.is_empty() || !self.nodes.is_empty() {
            return true;
        }
        let end = rest.iter().take(limits::READ_NODES).position(|token| token.text.ends_with(')'));
        let list: String =
            rest[..end.map_or(0, |end| end + 1)].iter().map(|token| token.text.as_str()).collect();
        self.announced = cpu_list::parse(list.trim_matches(['(', ')'])).unwrap_or_default();
        false
    }

    fn describe(&mut self, id: u32, what: &str, line: u32, rest: &[Token]) -> Result<bool> {
        if !self.stated.insert((id, what.to_owned())) {
            return Ok(true);
        }
        let node = self.nodes.entry(id).or_insert_with(|| TopologyNode::unknown(id));
        match what {
            "size:" => node.memory_bytes = size(rest, line)?,
            "free:" => node.free_bytes = size(rest, line)?,
            _ => {
                node.cpus = cpus(rest, line)?;
                for &cpu in node.cpus.iter().flatten() {
                    if cpu as usize >= limits::CPUS {
                        return Err(Problem::new(format!(
                            "CPU {cpu} is beyond the limit of {} CPUs",
                            limits::CPUS
                        )));
                    }
                    if let Some(other) = self.node_of_cpu.insert(cpu, id) {
                        return Err(Problem::new(format!(
                            "CPU {cpu} is listed for both node {other} and node {id}"
                        )));
                    }
                }
            }
        }
        Ok(false)
    }

    fn matrix(&mut self, mut rest: &[Token]) -> bool {
        if !self.columns.is_empty() {
            return true;
        }
        self.columns = numbers(&mut rest, usize::MAX);
        // Without a row after them, the ids may be cut short.
        if !rest.first().is_some_and(|token| token.text.ends_with(':')) {
            self.columns.clear();
        }
        while let Some(id) =
            rest.split_off_first().and_then(|token| token.text.strip_suffix(':')?.parse().ok())
        {
            self.rows.insert(id, numbers(&mut rest, self.columns.len()));
        }
        false
    }
}

/// Goes on to the next line only until there are `enough`, since prose may start with a number.
fn numbers(rest: &mut &[Token], enough: usize) -> Vec<u32> {
    let (mut numbers, mut line) = (Vec::new(), 0);
    while let Some(token) = rest.first().filter(|token| numbers.len() < enough || token.line == line) {
        let Ok(number) = token.text.parse() else { break };
        numbers.push(number);
        (line, *rest) = (token.line, &rest[1..]);
    }
    numbers
}

fn is_elision(token: &Token) -> bool {
    token.text.contains("..") || token.text.contains("snip")
}

/// A list may wrap over several lines. It is unknown if it breaks off at anything but a new statement.
fn cpus(rest: &[Token], line: u32) -> Result<Option<Vec<u32>>> {
    let is_list = |token: &&Token| {
        token.text.starts_with(|c: char| c.is_ascii_digit())
            && token.text.chars().all(|c| c.is_ascii_digit() || c == ',' || c == '-')
    };
    let items: Vec<&Token> = rest.iter().take_while(is_list).collect();
    let last_line = items.last().map_or(line, |token| token.line);
    // `--cpu-compress` ends the list with a count in brackets.
    let is_count = |token: &Token| {
        token.text.starts_with('(') && token.text.trim_matches(['(', ')']).parse::<u32>().is_ok()
    };
    let whole = rest.get(items.len()).is_some_and(|next| {
        !is_elision(next) && (next.text == "node" || next.line > last_line || is_count(next))
    });
    whole.then(|| cpu_list::parse(&items.iter().map(|token| &token.text).join(" "))).transpose()
}

/// numactl's MB are MiB.
fn size(rest: &[Token], line: u32) -> Result<Option<u64>> {
    let Some(first) = rest.first().filter(|token| token.text.starts_with(|c: char| c.is_ascii_digit()))
    else {
        return Ok(None);
    };
    let (number, unit) =
        first.text.split_at(first.text.find(char::is_alphabetic).unwrap_or(first.text.len()));
    let unit = if unit.is_empty() { rest.get(1).map(|token| token.text.as_str()) } else { Some(unit) };
    let shift = match unit {
        Some("kb" | "kib") => Some(10),
        Some("mb" | "mib") => Some(20),
        Some("gb" | "gib") => Some(30),
        // The paste ends here, perhaps in the middle of the number.
        _ if rest.len() <= 2 => return Ok(None),
        _ => None,
    };
    let bytes = shift.and_then(|shift| number.parse::<u64>().ok()?.checked_mul(1 << shift));
    let problem =
        || Problem::at_line(line, format!("{} is not a size such as 64502 MB", excerpt(&first.text)));
    bytes.map(Some).ok_or_else(problem)
}
