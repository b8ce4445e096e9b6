//! The one way in which numalab creates a file: under a hidden name beside its place, and renamed once it is whole.

mod readers;

pub use readers::Readers;

use crate::interrupt::Deferral;
use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use tempfile::{NamedTempFile, TempPath};

/// Linux gives up after as many.
const MOST_LINKS: usize = 40;

/// What becomes of a file that already has the name.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Existing {
    Replace,
    /// Fail with `AlreadyExists`.
    Refuse,
    /// Rename it to `NAME.old`, as perf does.
    KeepAsOld,
}

/// A file that is being written. If it is dropped or interrupted before `publish`, nothing is left of it.
pub struct Draft {
    file: File,
    /// `None` for a device or a pipe, which is written directly.
    rename: Option<Rename>,
}

struct Rename {
    from: TempPath,
    to: PathBuf,
    existing: Existing,
    /// Last, so that the hidden file is removed before a signal ends the process.
    deferral: Deferral,
}

impl Draft {
    /// The file is no more readable than `readers` allows, nor than the file that it replaces.
    pub fn create(path: &Path, mut readers: Readers, existing: Existing) -> io::Result<Self> {
        let Some(to) = regular_file_behind(path)? else {
            return Ok(Self { file: OpenOptions::new().append(true).open(path)?, rename: None });
        };
        if let Ok(previous) = to.metadata() {
            match existing {
                Existing::Refuse => return Err(io::ErrorKind::AlreadyExists.into()),
                // A rename would ignore that the file is write-protected.
                Existing::Replace => drop(OpenOptions::new().write(true).open(&to)?),
                Existing::KeepAsOld => {}
            }
            readers = readers.and(Readers::of(&previous));
        }
        let deferral = Deferral::begin()?;
        let mut hidden = hidden_file_beside(&to, readers)?;
        // The system chooses a new file's group, which may not be the one that is allowed to read.
        let actual = Readers::of(&hidden.as_file().metadata()?);
        if readers != Readers::Owner && actual.and(readers) != actual {
            hidden = hidden_file_beside(&to, Readers::Owner)?;
        }
        let (file, from) = hidden.into_parts();
        Ok(Self { file, rename: Some(Rename { from, to, existing, deferral }) })
    }

    /// Gives the file its name. It stays open, for a recording that goes on growing.
    pub fn publish(self) -> io::Result<File> {
        // After a power cut, an empty file must not stand in place of the previous one. A recording keeps
        // that as `.old`, and would lose samples while it waited here.
        if self.rename.as_ref().is_some_and(|rename| rename.existing != Existing::KeepAsOld) {
            self.file.sync_all()?;
        }
        self.check_interrupt()?;
        let Some(Rename { from, to, existing, deferral: _deferral }) = self.rename else {
            return Ok(self.file);
        };
        if existing == Existing::KeepAsOld && to.metadata().is_ok_and(|previous| previous.len() > 0) {
            let mut old = to.clone().into_os_string();
            old.push(".old");
            fs::rename(&to, &old).map_err(|error| {
                io::Error::new(error.kind(), format!("cannot keep it as {}: {error}", old.display()))
            })?;
        }
        if existing == Existing::Refuse {
            from.persist_noclobber(to)?
        } else {
            from.persist(to)?
        }
        Ok(self.file)
    }

    fn check_interrupt(&self) -> io::Result<()> {
        match &self.rename {
            // Not `ErrorKind::Interrupted`, which writers retry.
            Some(rename) if rename.deferral.is_interrupted() => Err(io::Error::other("interrupted")),
            _ => Ok(()),
        }
    }
}

impl Write for Draft {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.check_interrupt()?;
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Follows links to the file that is to be replaced or created. `None` if the path names a stream.
fn regular_file_behind(path: &Path) -> io::Result<Option<PathBuf>> {
    if path.metadata().is_ok_and(|about| !about.is_file()) {
        return Ok(None);
    }
    let mut path = std::path::absolute(path)?;
    for _ in 0..MOST_LINKS {
        let folder = path.parent().unwrap_or(&path).canonicalize()?;
        // `/dev/stdout` leads here. It is a stream even when the shell has redirected it to a file.
        if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
            return Ok(None);
        }
        match path.read_link() {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(Some(path)),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

fn hidden_file_beside(path: &Path, readers: Readers) -> io::Result<NamedTempFile> {
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    readers.restrict(&mut options);
    let folder = path.parent().unwrap_or(path);
    tempfile::Builder::new().prefix(".numalab-").suffix(".part").make_in(folder, |name| options.open(name))
}
