//! One row of cells as one sample.

use super::columns::{Columns, Role};
use super::times::Timeline;
use super::values::{self, Habits, Parsed};
use crate::cells::is_spreadsheet_error;
use crate::perf::source;
use numalab_base::prose::excerpt;
use numalab_base::{Problem, Result, limits};
use numalab_model::trace::code::NO_CHAIN;
use numalab_model::trace::collector::ThreadKey;
use numalab_model::trace::{Op, Sample, Source, Trace};

/// Samples keep latencies in cycles, so one in nanoseconds is counted in those of this clock.
pub const LATENCY_CLOCK_MHZ: u32 = 2500;

const OTHER_DIGITS: &str = "is not written in the digits 0 to 9";

pub struct Row<'a> {
    pub cells: &'a [&'a str],
    pub columns: &'a Columns,
    pub habits: &'a Habits,
    pub line: u32,
}

impl Row<'_> {
    /// Whether it ends before one of the five main columns, or the description. Others are often left off when empty.
    pub fn is_short(&self) -> bool {
        let main = [
            Role::Time,
            Role::Thread,
            Role::Cpu,
            Role::Address,
            Role::Op,
            Role::IsWrite,
            Role::IsRead,
            Role::Description,
        ];
        main.iter().filter_map(|&role| self.columns.place(role)).any(|place| place >= self.cells.len())
    }

    /// The process, the thread and the sample; `None` for a row without an address.
    pub fn read(&self, timeline: &mut Timeline) -> Result<Option<(u32, ThreadKey, Sample)>> {
        let (found, expected) = (self.cells.len(), self.columns.names.len());
        if self.is_short() || self.cells.iter().skip(expected).any(|cell| !cell.is_empty()) {
            let start = excerpt(self.cells[0]);
            return Err(Problem::new(format!(
                "expected {expected} cells, but the row that starts {start} has {found}"
            )));
        }
        let habits = self.habits;
        let time_ns = self.required(Role::Time, |cell| timeline.read(cell, self.line))?;
        let address = self.optional(Role::Address, |cell| habits.address(cell))?;
        let cpu = self.id(Role::Cpu, limits::CPUS as u32 - 1, "is not a CPU number from 0 to 8191")?;
        let period = |cell: &str| habits.amount(cell).filter(|&n| n >= 1e-6).ok_or("is not a number above 0");
        let latency = |cell: &str| match self.columns.latency_power {
            Some(power) => {
                let cycles_each = libm::exp10((power - 3).into()) * f64::from(LATENCY_CLOCK_MHZ);
                habits.amount(cell).map(|time| time * cycles_each).ok_or("is not a latency")
            }
            None => habits.amount(cell).ok_or("is not a number of cycles"),
        };
        let page_shift = |cell: &str| {
            let bytes = habits.whole(cell).and_then(|bytes| u64::try_from(bytes).ok());
            bytes
                .filter(|bytes| bytes.is_power_of_two())
                .map(|bytes| bytes.ilog2() as u8)
                .ok_or("is not a power of two")
        };
        // Other tools use the name for words of their own, which stay unread.
        let (op, data_src) = (
            self.op()?,
            data_src(self.cell(Role::DataSrc)).or_else(|| self.whole(Role::DataSrc)).unwrap_or(0),
        );
        let latency_cycles = self.optional(Role::Latency, latency)?.map_or(0, |cycles| cycles.round() as u16);
        let sample = Sample {
            cpu: cpu.map(|cpu| cpu as u16),
            op: if op == Op::Unknown { source::op(data_src) } else { op },
            source: self.optional(Role::ServedBy, served_by)?.unwrap_or(source::source(
                data_src,
                latency_cycles.into(),
                None,
            )),
            page_shift: self.optional(Role::PageBytes, page_shift)?.unwrap_or(0),
            weight: self.optional(Role::Period, period)?.unwrap_or(1.0) as f32,
            home: self
                .id(Role::Home, (u16::MAX - 1).into(), "is not a node number")?
                .and_then(|node| nonmax::NonMaxU16::new(node as u16)),
            latency_cycles,
            ..Sample::new(time_ns, address.unwrap_or(0))
        };
        let pid = self.id(Role::Process, u32::MAX, "is not a process id")?.unwrap_or(0);
        Ok(Some((pid, self.thread(cpu)?, sample)).filter(|_| sample.address != 0))
    }

    /// Its place among the description's mappings.
    pub fn mapping(&self) -> Result<u32> {
        Ok(self.id(Role::MappingId, u32::MAX, "is not a mapping's number")?.unwrap_or(Sample::NO_MAPPING))
    }

    /// Its place among the description's chains.
    pub fn chain(&self) -> Result<u32> {
        Ok(self.id(Role::ChainId, u32::MAX, "is not a chain's number")?.unwrap_or(NO_CHAIN))
    }

    /// Its line in the source. Words such as `??` stand for an unknown one.
    pub fn source_line(&self) -> Result<Option<u32>> {
        if has_other_digits(self.cell(Role::Line)) {
            return Err(self.problem(Role::Line, OTHER_DIGITS));
        }
        Ok(self.whole(Role::Line).filter(|&line| line > 0))
    }

    pub fn description(&self) -> &str {
        self.cell(Role::Description)
    }

    /// Whether it is there only for a piece of the description.
    pub fn is_description_alone(&self) -> bool {
        [Role::Time, Role::Address].iter().all(|&role| values::is_blank(self.cell(role)))
            && !self.description().is_empty()
    }

    pub fn is_fault(&self) -> bool {
        self.cell(Role::ServedBy).eq_ignore_ascii_case(Trace::PAGE_FAULT)
    }

    fn thread(&self, cpu: Option<u32>) -> Result<ThreadKey> {
        if self.columns.place(Role::Thread).is_none() {
            return self.required(Role::Cpu, |_| cpu.map(ThreadKey::Id).ok_or("is not a CPU number"));
        }
        crate::text::check_letters(self.cell(Role::Thread), self.line)?;
        self.required(Role::Thread, |cell| match self.habits.whole(cell).map(u32::try_from) {
            Some(Ok(tid)) => Ok(ThreadKey::Id(tid)),
            _ if is_spreadsheet_error(cell) => Err("is a spreadsheet's error, not a thread"),
            _ if has_other_digits(cell) => Err(OTHER_DIGITS),
            _ => Ok(ThreadKey::Name(cell.to_owned())),
        })
    }

    fn op(&self) -> Result<Op> {
        // Tools disagree on whether 1 is a read or a write, so only a column's name can settle it.
        let named = |cell: &str| match (values::op(cell), values::flag(cell)) {
            (Some(op), _) => Ok(op),
            (None, Some(_)) => {
                Err("could mean a read or a write: use R and W, or name the column `is_write`")
            }
            (None, None) => Err("is not R, W, read, write, load or store"),
        };
        let flagged = |role, yes, no| {
            self.optional(role, |cell| match values::flag(cell) {
                Some(set) => Ok(if set { yes } else { no }),
                None => values::op(cell).ok_or("is not 1, 0, true or false"),
            })
        };
        let op = if self.columns.place(Role::IsWrite).is_some() {
            flagged(Role::IsWrite, Op::Write, Op::Read)
        } else if self.columns.place(Role::Op).is_some() {
            self.optional(Role::Op, named)
        } else {
            flagged(Role::IsRead, Op::Read, Op::Write)
        };
        Ok(op?.unwrap_or(Op::Unknown))
    }

    /// -1 is the kernel's way to say unknown.
    fn id(&self, role: Role, highest: u32, wrong: &'static str) -> Result<Option<u32>> {
        let id = self.optional(role, |cell| match self.habits.whole(cell).ok_or(wrong)? {
            -1 => Ok(None),
            id => u32::try_from(id).ok().filter(|&id| id <= highest).map(Some).ok_or(wrong),
        });
        Ok(id?.flatten())
    }

    fn required<T>(&self, role: Role, parse: impl FnOnce(&str) -> Parsed<T>) -> Result<T> {
        self.optional(role, parse)?
            .ok_or_else(|| self.problem(role, "is blank, and every row needs a value here"))
    }

    fn optional<T>(&self, role: Role, parse: impl FnOnce(&str) -> Parsed<T>) -> Result<Option<T>> {
        let cell = self.cell(role);
        if values::is_blank(cell) {
            return Ok(None);
        }
        parse(cell).map(Some).map_err(|why| self.problem(role, why))
    }

    /// For a column whose other values are no error. pandas writes `51.0` once a column has a gap.
    pub fn whole<T: TryFrom<i128>>(&self, role: Role) -> Option<T> {
        self.habits.whole(self.cell(role))?.try_into().ok()
    }

    pub fn cell(&self, role: Role) -> &str {
        self.columns.place(role).and_then(|place| self.cells.get(place)).unwrap_or(&"")
    }

    fn problem(&self, role: Role, why: &str) -> Problem {
        let place = self.columns.place(role).unwrap_or(0);
        let value = if self.cell(role).is_empty() { "the cell".into() } else { excerpt(self.cell(role)) };
        Problem::new(format!("column {} ({}): {value} {why}", place + 1, excerpt(&self.columns.names[place])))
    }
}

fn has_other_digits(cell: &str) -> bool {
    !cell.is_ascii() && cell.chars().all(char::is_numeric)
}

fn data_src(cell: &str) -> Option<u64> {
    cell.strip_prefix("0x")
        .or(cell.strip_prefix("0X"))
        .map_or_else(|| cell.parse().ok(), |digits| u64::from_str_radix(digits, 16).ok())
}

fn served_by(cell: &str) -> Parsed<Source> {
    let mut names = Source::NAMES.into_iter().chain([(Source::Unknown, Trace::PAGE_FAULT)]);
    let found = names.find(|(_, name)| cell.eq_ignore_ascii_case(name));
    found
        .map(|(source, _)| source)
        .ok_or("is not cache, peer-cache, remote-cache, fill-buffer, local-memory, remote-memory, uncached, unsourced-store, beyond-cache, first-touch or page-fault")
}
