//! Writes the files that arguments name: whole or not at all, and no more readable than what was read.

use crate::failure::{Failure, Outcome};
use numalab_host::draft::{Draft, Existing, Readers};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

/// Every file that this command has read. It is kept here so that no command can forget one.
static INPUTS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

pub fn note_input(path: &str) {
    let path = if path == "-" { "/dev/stdin" } else { path };
    INPUTS.lock().unwrap_or_else(PoisonError::into_inner).push(path.into());
}

/// `flag` is the argument that named the file.
pub fn bytes(flag: &str, path: &str, bytes: impl AsRef<[u8]>) -> Outcome<()> {
    with(flag, path, Existing::Replace, |out| out.write_all(bytes.as_ref()))
}

pub fn with(
    flag: &str,
    path: &str,
    existing: Existing,
    write: impl FnOnce(&mut BufWriter<Draft>) -> io::Result<()>,
) -> Outcome<()> {
    let mut out = BufWriter::new(draft(flag, path, existing)?);
    let written = write(&mut out).and_then(|()| out.into_inner()?.publish());
    written.map(drop).map_err(|error| io::Error::new(error.kind(), format!("{path}: {error}")).into())
}

/// Fails as `with` would at its start, so that a wrong name is found before long work.
pub fn check(flag: &str, path: &str, existing: Existing) -> Outcome<()> {
    // To open a pipe and close it would end its reader.
    if Path::new(path).metadata().is_ok_and(|about| !about.is_file() && !about.is_dir()) {
        return Ok(());
    }
    draft(flag, path, existing).map(drop)
}

fn draft(flag: &str, path: &str, existing: Existing) -> Outcome<Draft> {
    Draft::create(Path::new(path), readers_of_inputs(flag, path)?, existing).map_err(|error| {
        match error.kind() {
            io::ErrorKind::AlreadyExists => Failure::Input(format!(
                "{path} exists already\nChoose another name, or add --force to replace it."
            )),
            _ => Failure::Input(format!("{flag}: {path}: {error}")),
        }
    })
}

/// For a check before any long work, when the inputs have not been read yet.
pub fn protect<'a>(
    flag: &str,
    output: &Option<String>,
    inputs: impl IntoIterator<Item = &'a String>,
) -> Outcome<()> {
    let input = inputs.into_iter().find(|input| output.as_ref().is_some_and(|out| are_one(out, input)));
    input.map_or(Ok(()), |input| Err(overwriting(flag, input)))
}

pub fn overwriting(flag: &str, input: &str) -> Failure {
    Failure::Input(format!("{flag} would overwrite the input {input}. Choose another name."))
}

/// Those who may read all inputs. Fails if the output is one of them.
fn readers_of_inputs(flag: &str, output: &str) -> Outcome<Readers> {
    let inputs = INPUTS.lock().unwrap_or_else(PoisonError::into_inner);
    inputs.iter().try_fold(Readers::Everyone, |readers, input| match input.metadata() {
        Ok(about) if about.is_file() && are_one(output, &input.to_string_lossy()) => {
            Err(overwriting(flag, &input.to_string_lossy()))
        }
        Ok(about) if about.is_file() || about.is_dir() => Ok(readers.and(Readers::of(&about))),
        // Nothing tells who may read what came through a pipe.
        _ => Ok(Readers::Owner),
    })
}

/// Whether both exist, and are one file under any links.
pub fn are_one(a: &str, b: &str) -> bool {
    std::fs::canonicalize(a).is_ok_and(|a| std::fs::canonicalize(b).is_ok_and(|b| a == b))
}
