//! `grade`: solves every student's problems again, and writes a row for each file.

use super::roster;
use crate::failure::{About, Failure, Outcome};
use crate::{files, output, save};
use itertools::Itertools;
use numalab_classroom::homework::{self, Answers, Marks, student_key};
use numalab_host::draft::Existing;
use numalab_host::file::FileSource;
use numalab_model::trace::export::table::write_text;
use serde::Serialize;
use serde_json::json;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

/// Learning platforms hand files back in a folder for each student.
const FOLDER_DEPTH: usize = 4;

#[derive(clap::Args)]
pub struct Args {
    /// The folder of answer files
    folder: String,
    /// The class list: one id per line, or a CSV. Students without a file get a row too
    #[arg(long, value_name = "FILE")]
    roster: Option<String>,
    /// The assignment that was set. By default, the one that most files answer
    #[arg(long, value_name = "FILE")]
    assignment: Option<String>,
    /// Write the CSV here instead of to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<String>,
}

#[derive(Default, Serialize)]
struct Row {
    student: String,
    name: String,
    /// Empty if all is well.
    flags: Vec<&'static str>,
    note: String,
    file: String,
    marks: Option<Marks>,
    reasoning: Vec<String>,
}

pub fn grade(args: &Args, json: bool) -> Outcome<()> {
    let mut paths = Vec::new();
    collect(Path::new(&args.folder), FOLDER_DEPTH, &mut paths)
        .map_err(|error| Failure::Input(format!("{}: cannot list this folder: {error}", args.folder)))?;
    save::note_input(&args.folder);
    let is_one_of = |path: &str, others: &[&Option<String>]| {
        others.iter().copied().flatten().any(|other| save::are_one(path, other))
    };
    if let Some(out) = &args.output
        && (is_one_of(out, &[&args.roster, &args.assignment]) || holds_answers(out))
    {
        return Err(save::overwriting("-o", out));
    }
    paths.retain(|path| !is_one_of(&path.to_string_lossy(), &[&args.roster, &args.assignment, &args.output]));
    paths.sort();
    let mut rows: Vec<Row> = paths.iter().map(|path| row_of(path, &args.folder)).collect();
    if rows.is_empty() && args.roster.is_none() {
        return Err(Failure::Input(format!(
            "{}: the folder has no files. Name the folder that holds the students' answer files.",
            args.folder
        )));
    }
    flag_duplicates(&mut rows);
    flag_other_assignments(&mut rows, args.assignment.as_deref())?;
    if let Some(path) = &args.roster {
        join_roster(&mut rows, path)?;
    }
    match &args.output {
        Some(path) => save::with("-o", path, Existing::Replace, |out| write_csv(&rows, out))?,
        None if !json => write_csv(&rows, io::stdout().lock())?,
        None => {}
    }
    output::note(&summary(&rows));
    if json { output::json(&json!({ "rows": rows })) } else { Ok(()) }
}

/// It avoids `files`, which would count the marks of an earlier run as an input.
fn holds_answers(path: &str) -> bool {
    let text = || {
        let size = Path::new(path).metadata().ok().filter(|about| about.is_file())?.len();
        numalab_readers::whole_text(Box::new(FileSource(File::open(path).ok()?, size))).ok()
    };
    text().is_some_and(|text| Answers::read(&text).is_ok())
}

fn collect(folder: &Path, depth: usize, paths: &mut Vec<PathBuf>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        // What file managers and zip tools leave behind.
        if name.starts_with('.') || ["__MACOSX", "Thumbs.db", "desktop.ini"].contains(&name.as_str()) {
            continue;
        }
        if !entry.file_type()?.is_dir() || depth == 0 || collect(&entry.path(), depth - 1, paths).is_err() {
            paths.push(entry.path());
        }
    }
    Ok(())
}

fn row_of(path: &Path, folder: &str) -> Row {
    let file = path.strip_prefix(folder).unwrap_or(path).to_string_lossy().into_owned();
    let damaged = |row: Row, note: String| Row { flags: vec!["damaged"], note, ..row };
    let row = Row { file, ..Row::default() };
    let name = path.to_string_lossy();
    let text = match path.is_file().then(|| files::text(&name)) {
        Some(Ok(text)) => text,
        Some(Err(Failure::Input(message))) => {
            return damaged(row, message.replacen(&format!("{name}: "), "", 1));
        }
        _ => return damaged(row, "this is not a file that can be read".into()),
    };
    match Answers::read(&text) {
        Err(problem) => {
            damaged(Row { student: student_in(&text).unwrap_or_default(), ..row }, problem.message)
        }
        Ok(answers) => {
            let marks = homework::mark(&answers, 0);
            let row =
                Row { student: answers.student, name: answers.name, reasoning: answers.reasoning, ..row };
            match marks {
                Ok(marks) => Row { note: unread(&marks), marks: Some(marks), ..row },
                Err(problem) => damaged(row, problem.message),
            }
        }
    }
}

/// Answers that score nothing, but that a person might accept.
fn unread(marks: &Marks) -> String {
    let mut labels = (1..).zip(&marks.problems).flat_map(|(number, marks)| {
        let unread =
            ('a'..).zip(marks).filter(|(_, mark)| mark.read.is_none() && !mark.given.trim().is_empty());
        unread.map(move |(letter, _)| format!("{number}{letter}"))
    });
    let labels = labels.join(", ");
    if labels.is_empty() { labels } else { format!("not read as a number: {labels}") }
}

/// A damaged file may still say whose it is.
fn student_in(text: &str) -> Option<String> {
    serde_json::Deserializer::from_str(text.split_once("\"student\":")?.1).into_iter().next()?.ok()
}

fn with_ids(rows: &mut [Row]) -> impl Iterator<Item = &mut Row> {
    rows.iter_mut().filter(|row| !row.student.trim().is_empty())
}

fn flag_duplicates(rows: &mut [Row]) {
    let counts = rows.iter().counts_by(|row| student_key(&row.student));
    for row in with_ids(rows).filter(|row| counts[&student_key(&row.student)] > 1) {
        row.flags.push("duplicate");
    }
}

fn flag_other_assignments(rows: &mut [Row], assignment: Option<&str>) -> Outcome<()> {
    let counts = rows.iter().flat_map(|row| &row.marks).counts_by(|marks| marks.fingerprint.clone());
    let set = match assignment {
        Some(path) => Some(homework::sheet(&files::text(path)?, "", 0).about(path)?.fingerprint),
        None => counts.keys().max_by_key(|&fingerprint| (counts[fingerprint], fingerprint)).cloned(),
    };
    for row in rows {
        if let Some(marks) = row.marks.take_if(|marks| Some(&marks.fingerprint) != set.as_ref()) {
            row.flags.push("other assignment");
            row.note = format!(
                "the file answers a different assignment, “{}”: {} of {} right",
                marks.assignment, marks.score, marks.out_of
            );
        }
    }
    Ok(())
}

fn join_roster(rows: &mut Vec<Row>, path: &str) -> Outcome<()> {
    let handed_in: BTreeSet<String> = with_ids(rows).map(|row| student_key(&row.student)).collect();
    let students = roster::read(path, &handed_in)?;
    let listed: BTreeSet<String> = students.iter().map(|student| student_key(&student.id)).collect();
    for row in with_ids(rows).filter(|row| !listed.contains(&student_key(&row.student))) {
        row.flags.push("not on roster");
    }
    let absent = students.into_iter().filter(|student| !handed_in.contains(&student_key(&student.id)));
    rows.extend(absent.map(|student| Row {
        student: student.id,
        name: student.name,
        flags: vec!["missing"],
        ..Row::default()
    }));
    Ok(())
}

fn write_csv(rows: &[Row], out: impl Write) -> io::Result<()> {
    let marked = rows.iter().find_map(|row| row.marks.as_ref());
    let shape = Vec::from_iter(marked.iter().flat_map(|marks| &marks.problems).map(Vec::len));
    let mut head =
        Vec::from(["student", "name", "status", "score", "out_of", "note", "file"].map(String::from));
    for (number, &questions) in (1..).zip(&shape) {
        for letter in ('a'..='z').take(questions) {
            head.extend([format!("{number}{letter}_given"), format!("{number}{letter}_expected")]);
        }
        head.push(format!("{number}_reasoning"));
    }
    let lines = rows.iter().map(|row| {
        let status = if row.flags.is_empty() { "ok".into() } else { row.flags.join("; ") };
        let [score, out_of] = row.marks.as_ref().map_or_else(Default::default, |marks| {
            [marks.score, marks.out_of].map(|count| count.to_string())
        });
        let mut cells = Vec::from(
            [&row.student, &row.name, &status, &score, &out_of, &row.note, &row.file].map(String::clone),
        );
        for (index, marks) in row.marks.iter().flat_map(|marks| &marks.problems).enumerate() {
            cells.extend(marks.iter().flat_map(|mark| [mark.given.clone(), mark.expected.to_string()]));
            cells.push(row.reasoning.get(index).cloned().unwrap_or_default());
        }
        cells.resize(head.len(), String::new());
        cells
    });
    let mut out = io::BufWriter::new(out);
    for cells in [head.clone()].into_iter().chain(lines) {
        for (place, cell) in cells.iter().enumerate() {
            // One line a row, and nothing that steers a terminal.
            write_text(&mut out, &cell.replace(char::is_control, " "))?;
            out.write_all(if place + 1 == cells.len() { b"\n" } else { b"," })?;
        }
    }
    out.flush()
}

fn summary(rows: &[Row]) -> String {
    let counts = BTreeMap::from_iter(rows.iter().flat_map(|row| &row.flags).counts());
    let flagged: String = counts.iter().map(|(flag, count)| format!(", {count} {flag}")).collect();
    format!("{} marked{flagged}.", rows.iter().filter(|row| row.marks.is_some()).count())
}
