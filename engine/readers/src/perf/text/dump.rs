//! A line of `perf mem report -D`, with spaces or with the separator of `-x`.

use super::{Line, Row, hexadecimal, page_bytes};
use crate::cells::plain_name;
use crate::lines::fields::{after_prefix, bare_hexadecimal};

const FIRST_NAMES: [&str; 4] = ["pid", "tid", "ip", "addr"];

pub struct Layout {
    /// In plain form, without the last, the symbol.
    names: Vec<String>,
}

fn cells(line: &str) -> impl Iterator<Item = &str> {
    line.split([' ', '\t', ',', ';', '|', ':', '"']).filter(|cell| !cell.is_empty())
}

impl Layout {
    pub fn of(text: &str) -> Option<Self> {
        text.lines().take(200).find_map(|line| {
            let mut names: Vec<String> = line.split([',', ';', '\t']).map(plain_name).collect();
            names.truncate(names.iter().position(|name| name == "symbol")?);
            names.iter().take(FIRST_NAMES.len()).eq(FIRST_NAMES).then_some(Self { names })
        })
    }

    pub fn parse<'a>(&self, line: &'a str, is_first: bool) -> Line<'a> {
        match line.contains("0x") || cells(line).next().is_some_and(|pid| pid.parse::<i32>().is_ok()) {
            true => self.row(line, is_first).map_or(Line::Malformed, Line::Sample),
            false => Line::Foreign,
        }
    }

    fn row<'a>(&self, line: &str, is_first: bool) -> Option<Row<'a>> {
        let (mut row, mut cells) = (Row { has_pid: true, has_data_src: true, ..Row::default() }, cells(line));
        let hex = |cell: &str| bare_hexadecimal(after_prefix(cell.as_bytes())?);
        for name in &self.names {
            let (cell, raw) = (cells.next()?, &mut row.raw);
            match name.as_str() {
                "pid" => raw.pid = cell.parse::<i32>().ok()? as u32,
                "tid" => raw.tid = cell.parse::<i32>().ok()? as u32,
                // A misplaced width in perf's format puts "016" before the address on the first line.
                "addr" if is_first && cell.starts_with("0x016") => raw.address = hexadecimal(&cell[5..])?,
                "addr" => raw.address = hex(cell)?,
                "physaddr" => raw.physical_address = hex(cell)?,
                "datapagesize" => raw.page_bytes = page_bytes(cell)?,
                "localweight" => raw.latency_cycles = cell.parse().ok()?,
                "dsrc" => raw.data_src = hex(cell)?,
                _ => {}
            }
        }
        Some(row)
    }
}
