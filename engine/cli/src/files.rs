//! Reads the files that arguments name. `-` is standard input, and built-ins go by their names.

use crate::failure::{About, Failure, Outcome};
use crate::progress::ProgressLine;
use crate::{folder, output, parquet, save};
use numalab_base::{Problem, Progress, Result};
use numalab_host::file::FileSource;
use numalab_host::names::Search;
use numalab_model::trace::{Inspection, Trace};
use numalab_readers::{ByteSource, COLUMN_ROLES, Content, Opened, Opener, formats, record_hint};
use numalab_session::labs;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

/// A pipe has to be held in memory, since readers need random access.
const PIPE_LIMIT: u64 = 4 << 30;

#[derive(clap::Args, Default)]
pub struct ReadOptions {
    #[arg(long, help = format!("Read the file as this format instead of detecting it: {}", formats().join(", ")))]
    pub format: Option<String>,
    /// Keep one sample in every N, for a trace that is too large to read whole
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    thin: Option<u32>,
    #[arg(long = "column", value_name = "ROLE=NAME", value_parser = pick, help = format!("Say which column of a table holds what, as in address=where. The roles are: {}", COLUMN_ROLES.join(", ")))]
    columns: Vec<(String, String)>,
    /// A folder with the program's binaries, debug information, sources or perf map files, to name its code. It may be repeated
    #[arg(long, value_name = "DIR", value_parser = existing_folder)]
    symbols: Vec<PathBuf>,
}

fn existing_folder(typed: &str) -> std::result::Result<PathBuf, &'static str> {
    Some(PathBuf::from(typed)).filter(|path| path.is_dir()).ok_or("this is not a folder")
}

impl ReadOptions {
    /// Names the trace's code from the binaries that are at hand.
    pub fn name_code(&self, trace: &mut Trace) {
        output::warn(&Search::within(self.symbols.clone()).name(trace));
    }
}

fn pick(typed: &str) -> std::result::Result<(String, String), &'static str> {
    let (role, name) = typed.split_once('=').ok_or("expected ROLE=NAME, such as address=where")?;
    Ok((role.trim().to_lowercase(), name.trim().into()))
}

pub fn source(path: &str) -> Outcome<Box<dyn ByteSource>> {
    save::note_input(path);
    let drained = |stream: &mut dyn Read| -> io::Result<Box<dyn ByteSource>> {
        let mut bytes = Vec::new();
        // One byte more in the vector would double it.
        let most = PIPE_LIMIT - 1;
        if Read::take(&mut *stream, most).read_to_end(&mut bytes)? as u64 == most
            && stream.read(&mut [0])? > 0
        {
            return Err(io::Error::other(
                "a pipe can pass at most 4 GiB. Save the data to a file, and name that file",
            ));
        }
        Ok(Box::new(bytes))
    };
    let opened = || {
        if path == "-" {
            return drained(&mut io::stdin());
        }
        if Path::new(path).is_dir() {
            return Ok(Box::new(folder::listing(Path::new(path))?) as Box<dyn ByteSource>);
        }
        let mut file = File::open(path)?;
        match file.metadata()? {
            _ if is_parquet(path) => {
                // The library panics on some damage, which must not read as a crash.
                let report_panic = std::panic::take_hook();
                std::panic::set_hook(Box::new(|_| {}));
                let csv = std::panic::catch_unwind(|| {
                    parquet::as_csv(file, PIPE_LIMIT).map_err(|error| error.to_string())
                });
                std::panic::set_hook(report_panic);
                let csv = csv.unwrap_or_else(|_| Err("the Parquet file is damaged".into()));
                Ok(Box::new(csv.map_err(io::Error::other)?) as Box<dyn ByteSource>)
            }
            about if about.is_file() => Ok(Box::new(FileSource(file, about.len())) as Box<dyn ByteSource>),
            _ => drained(&mut file),
        }
    };
    opened().map_err(|error| Failure::Input(format!("{path}: {error}")))
}

fn is_parquet(path: &str) -> bool {
    let mut magic = [0; parquet::MAGIC.len()];
    Path::new(path).is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == parquet::MAGIC
}

pub fn opener_of(source: Box<dyn ByteSource>, path: &str, options: &ReadOptions) -> Outcome<Opener> {
    let opener =
        Opener::with_columns(source, options.format.as_deref(), options.columns.iter().cloned().collect());
    let mut opener = opener.about(path)?;
    opener.thin(options.thin.unwrap_or(1));
    Ok(opener)
}

pub fn open(path: &str, options: &ReadOptions) -> Outcome<Opened> {
    let mut opener = opener_of(source(path)?, path, options)?;
    let mut opened = read(path, || opener.advance())?;
    if is_parquet(path) {
        opened.inspection.format = "parquet".into();
    }
    Ok(opened)
}

/// Advances until the reading is done, showing its progress.
pub fn read<T>(path: &str, mut advance: impl FnMut() -> Result<Progress<T>>) -> Outcome<T> {
    let mut progress = ProgressLine::start();
    loop {
        match advance().about(path)? {
            Progress::Working(share) => progress.show(&format!("Reading {path}"), share),
            Progress::Done(result) => return Ok(result),
        }
    }
}

pub fn trace_in(path: &str, content: Content, inspection: &Inspection) -> Outcome<Trace> {
    let problem = match content {
        Content::Trace(trace) => return Ok(trace),
        Content::Unusable(problem, _) => problem,
        Content::Counters(counters) => counters.refusal(),
        Content::Session(_) => Problem::new("this is the output of commands, not a trace")
            .hint("To see what it shows, run `numalab diagnose` on it."),
        Content::Graph(_) => Problem::new("this is a graph, not a trace")
            .hint("To run PageRank on it in the paging lab: numalab run policies --input FILE"),
        _ => Problem::new(format!("this is a {} file, not a trace", inspection.format)).hint(record_hint()),
    };
    Err(Failure::of(path, &problem))
}

pub fn file_name(path: &str) -> String {
    Path::new(path).file_name().map_or(path.into(), |name| name.to_string_lossy().into())
}

/// The text of a built-in, unless a file has that name. A bare word that is neither gets a suggestion.
pub fn built_in(name: &str, known: &[(&'static str, &'static str)]) -> Outcome<Option<&'static str>> {
    if name == "-" || name.contains(['.', '/', '\\']) || Path::new(name).exists() {
        return Ok(None);
    }
    let unknown = Problem::new("there is no such file, and nothing built in has that name");
    let found = known.iter().find(|(id, _)| *id == name).map(|(_, text)| Some(*text));
    found.ok_or_else(|| unknown.suggest(name, known.iter().map(|(id, _)| *id))).about(name)
}

/// Runs that were timed on real hardware. The app bundles them apart, so they are not among a lab's own.
const MEASURED: &[(&str, &str)] = numalab_lab::built_in!("../../../scenarios/measured":
    "epyc-rome-daxpy",
    "thunderx2-triad",
    "xeon-4216-fio",
    "xeon-5218-stores",
    "xeon-6548y-dir-read",
    "xeon-6548y-dir-update",
    "xeon-6548y-snoop-read",
    "xeon-6548y-snoop-update",
    "xeon-6548y-threads",
    "xeon-6787p-cxl",
);

pub fn built_in_scenarios() -> Vec<(&'static str, &'static str)> {
    [MEASURED, &labs::scenarios()].concat()
}

pub fn scenario_text(name: &str) -> Outcome<String> {
    if let Some(text) = built_in(name, &built_in_scenarios())? {
        return Ok(text.into());
    }
    let hint = "To compare policies on a trace, use `numalab replay`; to run on a machine, use `--machine`.";
    // Whatever no reader claims is read as TOML, so that a badly broken scenario still gets its line.
    let detected = if name == "-" { None } else { Opener::new(source(name)?, None).ok() };
    let opener = match detected {
        Some(opener) => Ok(opener),
        None => Opener::new(source(name)?, Some("toml")),
    };
    match opener.and_then(Opener::finish).about(name)?.content {
        Content::Toml(text) => Ok(text),
        _ => Err(Failure::of(name, &Problem::new("this is not a scenario").hint(hint))),
    }
}

/// A small text file, however it was saved.
pub fn text(path: &str) -> Outcome<String> {
    numalab_readers::whole_text(source(path)?).about(path)
}
