//! Finds the table in a file, and which column is which.

use super::values;
use crate::cells::{Cells, DELIMITERS, comment, plain_name};
use crate::number::unit_power;
use numalab_model::trace::export::description;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Time,
    Thread,
    Cpu,
    Address,
    Op,
    Process,
    Period,
    Home,
    Latency,
    /// Operations again, as flags.
    IsWrite,
    IsRead,
    /// perf's word of bits.
    DataSrc,
    ServedBy,
    PageBytes,
    Function,
    /// Of the source code.
    File,
    Line,
    Variable,
    /// These are in tables from `numalab convert`.
    ChainId,
    MappingId,
    Description,
}

/// Names without case, spaces or punctuation. Where a file has several for a role, the earlier wins.
const NAMES: [(Role, &str); 21] = [
    (Role::Time, "time timestamp ts t elapsed elapsedtime datetime"),
    (Role::Thread, "tid threadid thread threadname lwp thr"),
    (Role::Cpu, "cpu cpuid core coreid processor"),
    (
        Role::Address,
        "address addr vaddr virtualaddress virtaddr dataaddress dataaddr daddr memoryaddress memaddr va \
         addresshex addrhex",
    ),
    (Role::Op, "op rw readwrite readorwrite operation accesstype optype loadstore access type kind mode"),
    (Role::Process, "pid processid tgid"),
    (Role::Period, "period sampleperiod accesses count"),
    (Role::Home, "home homenode memorynode memnode pagenode node numanode"),
    (Role::Latency, "latency lat loadlatency memlatency memorylatency accesslatency"),
    (Role::IsWrite, "iswrite isstore write store"),
    (Role::IsRead, "isread isload read load"),
    (Role::DataSrc, "datasrc"),
    (Role::ServedBy, "servedby"),
    (Role::PageBytes, "pagebytes"),
    (Role::Function, "function func symbol sym"),
    (Role::File, "sourcefile srcfile file source"),
    (Role::Line, "line lineno linenumber"),
    (Role::Variable, "variable"),
    (Role::ChainId, "chainid"),
    (Role::MappingId, "mappingid"),
    (Role::Description, description::COLUMN),
];
/// How far down the table may start, not counting blank lines.
pub const TITLE_LINES: usize = 200;

pub struct Columns {
    pub delimiter: u8,
    /// Lines before the first row.
    pub preamble: u32,
    /// As in the file; made up if it has no header.
    pub names: Vec<String>,
    pub has_header: bool,
    /// The power of ten that turns a time into nanoseconds, if the header gives a unit.
    pub time_power: Option<i32>,
    /// The same for latencies. Without a unit they are in cycles.
    pub latency_power: Option<i32>,
    /// A column with the same name as an earlier one that is read.
    pub duplicate: Option<usize>,
    places: [Option<usize>; NAMES.len()],
}

impl Columns {
    /// Prefers a header, then one in a comment, then five bare columns. Failing those, a header that
    /// lacks a column is worth an error that says so.
    pub fn find(text: &str) -> Option<Self> {
        let lines = (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).take(TITLE_LINES);
        let mut splitters = DELIMITERS.map(|delimiter| (delimiter, Cells::new(delimiter)));
        let mut best: Option<(u8, Self)> = None;
        let mut table_like = None;
        for (number, line) in lines {
            let commented = comment(line);
            // Settings are no header, though perf's hold `IP|TID|TIME|ADDR`.
            if commented.is_some_and(|comment| comment.contains('=')) {
                continue;
            }
            for (delimiter, splitter) in &mut splitters {
                let cells = splitter.split(commented.unwrap_or(line));
                let header = Self::named(&cells, *delimiter, number);
                let known = header.places[..Role::Function as usize].iter().flatten().count();
                // Prose has spaces too, and may well mention a time and an address.
                let plausible = *delimiter != b' ' || (known >= 3 && known * 3 >= cells.len() * 2);
                let bare = commented.is_none() && cells.len() == 5;
                if bare && cells[0].starts_with(|c: char| c.is_ascii_digit()) && *delimiter != b' ' {
                    table_like.get_or_insert(number);
                }
                let candidate = if plausible && header.missing().is_none() {
                    (if commented.is_none() { 3 } else { 2 }, header)
                } else if bare && is_bare_row(&cells) {
                    // Under a header with a misspelt name, the columns need not be in the usual order.
                    if best
                        .as_ref()
                        .is_some_and(|(rank, header)| *rank == 0 && header.names.len() == cells.len())
                    {
                        return best.map(|(_, columns)| columns);
                    }
                    // A faulty first row must give an error, not pass for a title.
                    (1, Self::bare(*delimiter, table_like.unwrap_or(number) - 1))
                } else if plausible && known >= 3 {
                    (0, header)
                } else {
                    continue;
                };
                let rank = candidate.0;
                if best.as_ref().is_none_or(|(best, _)| rank > *best) {
                    best = Some(candidate);
                }
                if rank == 3 || rank == 1 {
                    return best.map(|(_, columns)| columns);
                }
            }
        }
        best.map(|(_, columns)| columns)
    }

    fn bare(delimiter: u8, preamble: u32) -> Self {
        Self {
            has_header: false,
            ..Self::named(&["time", "thread", "cpu", "address", "op"], delimiter, preamble)
        }
    }

    pub fn named(cells: &[&str], delimiter: u8, preamble: u32) -> Self {
        let plain: Vec<String> = cells.iter().map(|cell| plain_name(cell)).collect();
        let mut places = [None; NAMES.len()];
        for (role, names) in NAMES {
            places[role as usize] = names.split(' ').find_map(|name| {
                let with_unit = plain.iter().position(|cell| unit_after(name, role, cell).is_some());
                let is_plain = |cell: &String| match cell.strip_prefix(name) {
                    Some("cycles" | "incycles" | "cyc") => role == Role::Latency,
                    rest => rest == Some(""),
                };
                // Cycles are what a sample keeps, so they win over a latency in another unit.
                let without = plain.iter().position(is_plain);
                if role == Role::Latency { without.or(with_unit) } else { with_unit.or(without) }
            });
        }
        let power = |role| unit_in(&plain[places[role as usize]?], role);
        let (mut time_power, latency_power) = (power(Role::Time), power(Role::Latency));
        if places[Role::Time as usize].is_none() {
            let unit_alone =
                plain.iter().enumerate().find(|(_, cell)| cell.len() > 1 && unit_power(cell).is_some());
            places[Role::Time as usize] = unit_alone.map(|(place, _)| place);
            time_power = unit_alone.and_then(|(_, cell)| unit_power(cell));
        }
        // A trace can do without its code, so a repeated name there is no reason to refuse it.
        let needed = places
            .iter()
            .enumerate()
            .filter(|(role, _)| !(Role::Function as usize..=Role::Variable as usize).contains(role));
        let duplicate = needed
            .filter_map(|(_, place)| place.as_ref())
            .find_map(|&at| (at + 1..plain.len()).find(|&n| plain[n] == plain[at]));
        let names = cells.iter().map(|&cell| cell.to_owned()).collect();
        Self { delimiter, preamble, names, has_header: true, time_power, latency_power, duplicate, places }
    }

    pub fn place(&self, role: Role) -> Option<usize> {
        self.places[role as usize]
    }

    /// The power of ten that turns the role's values into nanoseconds, if the header gives a unit.
    pub fn power(&self, role: Role) -> Option<i32> {
        match role {
            Role::Time => self.time_power,
            Role::Latency => self.latency_power,
            _ => None,
        }
    }

    pub fn role_at(&self, place: usize) -> Option<Role> {
        NAMES.iter().map(|(role, _)| *role).find(|&role| self.place(role) == Some(place))
    }

    /// Gives a role to a column, which loses any other. A time or a latency keeps its header's unit unless `power` gives one.
    pub fn assign(&mut self, role: Role, place: Option<usize>, power: Option<i32>) {
        if role == Role::Time {
            self.time_power = power.or(self.time_power.filter(|_| self.place(role) == place));
        }
        if role == Role::Latency {
            self.latency_power = power.or_else(|| unit_in(&plain_name(&self.names[place?]), role));
        }
        self.places.iter_mut().filter(|taken| **taken == place).for_each(|taken| *taken = None);
        self.places[role as usize] = place;
    }

    /// Names a column that a trace cannot do without.
    pub fn missing(&self) -> Option<&'static str> {
        let lacks = |role| self.place(role).is_none();
        let needs = [
            ("address", lacks(Role::Address)),
            ("time", lacks(Role::Time)),
            ("thread", lacks(Role::Thread) && lacks(Role::Cpu)),
        ];
        needs.iter().find(|(_, lacking)| *lacking).map(|(name, _)| *name)
    }

    pub fn unread(&self) -> impl Iterator<Item = &str> {
        // These are there for people; the description has the same names.
        let is_described =
            |name: &str| self.place(Role::Description).is_some() && ["comm", "mapping"].contains(&name);
        let unread = self.names.iter().enumerate().filter(|(place, _)| !self.places.contains(&Some(*place)));
        unread.map(|(_, name)| name.as_str()).filter(move |name| !name.is_empty() && !is_described(name))
    }
}

/// The unit of time that follows `name` in a column's plain name, for the roles that have one.
fn unit_after(name: &str, role: Role, plain: &str) -> Option<i32> {
    // `ts` is a timestamp, not `t` in seconds.
    let rest =
        plain.strip_prefix(name).filter(|_| matches!(role, Role::Time | Role::Latency) && plain != "ts")?;
    unit_power(rest.strip_prefix("in").unwrap_or(rest))
}

fn unit_in(plain: &str, role: Role) -> Option<i32> {
    NAMES[role as usize].1.split(' ').find_map(|name| unit_after(name, role, plain))
}

fn is_bare_row(cells: &[&str]) -> bool {
    let has_digit = |cell: &str| cell.contains(|c: char| c.is_ascii_digit());
    has_digit(cells[0]) && has_digit(cells[3]) && values::op(cells[4]).is_some()
}
