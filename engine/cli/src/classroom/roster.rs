//! A class list: one id to a line, or a table as a learning platform exports it.

use crate::failure::{About, Outcome};
use crate::files;
use itertools::Itertools;
use numalab_base::Problem;
use numalab_classroom::homework::student_key;
use numalab_readers::table_rows;
use std::collections::BTreeSet;

/// Heads of a column of ids, without spaces or signs.
const ID_HEADS: [&str; 12] = [
    "id",
    "studentid",
    "idnumber",
    "studentnumber",
    "userid",
    "sisuserid",
    "username",
    "login",
    "netid",
    "student",
    "email",
    "emailaddress",
];

pub struct Student {
    pub id: String,
    pub name: String,
}

/// The ids are in the column that has most of those `handed_in`, or else in the one whose head says so.
pub fn read(path: &str, handed_in: &BTreeSet<String>) -> Outcome<Vec<Student>> {
    let rows = table_rows(&files::text(path)?);
    let width = rows.iter().map(Vec::len).max().ok_or(Problem::new("the roster is empty")).about(path)?;
    let bare = |cell: &String| cell.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    let is_known = |cell: &String| handed_in.contains(&student_key(cell));
    let is_head = |cell: &String| {
        !is_known(cell) && (ID_HEADS.contains(&bare(cell).as_str()) || bare(cell).ends_with("name"))
    };
    let head_at = rows
        .iter()
        .take_while(|row| !row.iter().any(is_known))
        .take(10)
        .position(|row| row.iter().any(is_head));
    let (heads, body) = match head_at {
        Some(at) => (rows[at].iter().map(bare).collect(), &rows[at + 1..]),
        None => (Vec::new(), &rows[..]),
    };
    let headed = ID_HEADS.iter().find_map(|wanted| heads.iter().position(|head| head == wanted)).unwrap_or(0);
    let matches = |column: usize| body.iter().filter(|row| row.get(column).is_some_and(is_known)).count();
    let id_at = (0..width).rev().max_by_key(|&column| (matches(column), column == headed)).unwrap_or(0);
    let is_name = |column: usize| {
        column != id_at
            && heads
                .get(column)
                .is_some_and(|head| head == "student" || head.ends_with("name") && head != "username")
    };
    let mut seen = BTreeSet::new();
    let students = body.iter().filter_map(|row| {
        let id = row.get(id_at).filter(|id| !id.is_empty() && seen.insert(student_key(id)))?.clone();
        let mut names = (0..row.len()).filter(|&column| is_name(column)).map(|column| &row[column]);
        Some(Student { id, name: names.join(" ") })
    });
    Ok(students.collect())
}
