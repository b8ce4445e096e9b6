//! Tables whose columns the user names, because their header does not make them clear.

use super::columns::{Columns, Role, TITLE_LINES};
use crate::TablePreview;
use crate::cells::{Cells, DELIMITERS, comment, plain_name};
use crate::registry::Picks;
use numalab_base::prose::excerpt;
use numalab_base::{Problem, Result};

pub const PICK_HINT: &str = "If this is a table of accesses, name its columns: `--column time_us=when --column address=where --column thread=who`.";

pub const ROLES: [&str; 15] = [
    "time",
    "time_s",
    "time_ms",
    "time_us",
    "time_ns",
    "address",
    "thread",
    "cpu",
    "op",
    "pid",
    "period",
    "node",
    "latency",
    "latency_ns",
    "data_src",
];
const SHOWN_ROWS: usize = 5;
const MOST_COLUMNS: usize = 200;

fn lines(text: &str) -> impl Iterator<Item = (u32, &str)> + Clone {
    (1..).zip(text.lines()).filter(|(_, line)| !line.trim().is_empty()).take(TITLE_LINES)
}

/// The role that a name of [`ROLES`] stands for, and the unit that it gives.
fn role_of(name: &str) -> Option<(Role, Option<i32>)> {
    let alone = Columns::named(&[name], b',', 0);
    alone.role_at(0).map(|role| (role, alone.power(role)))
}

pub fn columns(text: &str, picks: &Picks) -> Result<Columns> {
    let wanted: Vec<String> =
        picks.values().filter(|name| !name.is_empty()).map(|name| plain_name(name)).collect();
    let headers = lines(text).flat_map(|(number, line)| {
        DELIMITERS.map(|delimiter| {
            Columns::named(&Cells::new(delimiter).split(comment(line).unwrap_or(line)), delimiter, number)
        })
    });
    let matches = |header: &Columns| {
        let found =
            wanted.iter().filter(|wanted| header.names.iter().any(|name| plain_name(name) == **wanted));
        (found.count(), header.names.len() > 1)
    };
    let best = headers.reduce(|best, next| if matches(&next) > matches(&best) { next } else { best });
    let mut columns = best.ok_or_else(|| Problem::new("this file is empty"))?;
    for (name, column) in picks {
        let (role, power) = role_of(name).filter(|_| ROLES.contains(&name.as_str())).ok_or_else(|| {
            Problem::new(format!("{} is not a role that a column can have", excerpt(name)))
                .suggest(name, ROLES)
        })?;
        let names = || columns.names.iter().map(String::as_str);
        let place = names()
            .position(|name| name == column)
            .or_else(|| names().position(|name| plain_name(name) == plain_name(column)));
        if place.is_none() && !column.is_empty() {
            let problem =
                Problem::at_line(columns.preamble, format!("the header has no column {}", excerpt(column)));
            return Err(problem.suggest(column, names().take(MOST_COLUMNS)));
        }
        columns.assign(role, place.filter(|_| !column.is_empty()), power);
    }
    Ok(columns)
}

/// The first line of words that is followed by rows of as many cells, with numbers in them.
pub fn preview(text: &str) -> Option<TablePreview> {
    let is_number = |cell: &String| cell.starts_with(|c: char| c.is_ascii_digit());
    let table = |delimiter: u8| {
        let split = |(_, line): (u32, &str)| -> Vec<String> {
            Cells::new(delimiter).split(comment(line).unwrap_or(line)).into_iter().map(Into::into).collect()
        };
        let all: Vec<Vec<String>> = lines(text).map(split).collect();
        (0..all.len()).find_map(|at| {
            let (names, rows) = (&all[at], &all[at + 1..all.len().min(at + 1 + SHOWN_ROWS)]);
            let is_row = |row: &Vec<String>| {
                row.len() == names.len() && row.iter().filter(|cell| is_number(cell)).count() >= 2
            };
            let is_header = (3..=MOST_COLUMNS).contains(&names.len()) && !names.iter().any(is_number);
            (is_header && !rows.is_empty() && rows.iter().all(is_row)).then(|| (names.clone(), rows.to_vec()))
        })
    };
    let (names, rows) = DELIMITERS.into_iter().find_map(table)?;
    let clear = Columns::named(&Vec::from_iter(names.iter().map(String::as_str)), b',', 0);
    let guess = |name: &'static str| {
        let (role, power) = role_of(name)?;
        let is_meant = power == clear.power(role) || (name == "latency" && clear.power(role) != Some(0));
        Some((name, names[clear.place(role).filter(|_| is_meant)?].clone()))
    };
    Some(TablePreview { guesses: ROLES.into_iter().filter_map(guess).collect(), names, rows })
}
