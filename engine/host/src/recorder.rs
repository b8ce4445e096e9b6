//! Writes samples to a file as they come. Nothing is held back, so a kill loses only what the kernel still had.

use crate::draft::{Draft, Existing, Readers};
use crate::events::stream;
use crate::file::{FileSource, open_regular};
use crate::names::Search;
use crate::nodes::Nodes;
use crate::root::Root;
use crate::sampler::{Sampler, Target, Wish};
use crate::views::SampleKind;
use crate::waits::Waits;
use numalab_base::{Problem, Result};
use numalab_model::trace::export::perf_records::{FINISHED_ROUND, SAMPLE, record};
use numalab_model::trace::names::Names;
use numalab_readers::perf::own::{names_note, queue_note};
use numalab_readers::{Content, Opener};
use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

/// A page's node can be asked for only while its process lives, so samples do not wait long.
const PAUSE: Duration = Duration::from_millis(25);
const PAUSE_IN_FILL: Duration = Duration::from_millis(10);
/// Most programs start by filling memory, which is slow until the recorder has seen it. So the first pauses are short.
const FIRST_PAUSE: Duration = Duration::from_millis(3);
const FIRST_PAUSES: u64 = 16;

pub struct Recorder {
    file: File,
    /// The same file, unless it is a pipe or a device.
    readable: Option<File>,
    /// The names have been added, and nothing more will be.
    is_finished: bool,
    pub bytes: u64,
    pub samples: u64,
    pub lost: u64,
}

/// The start of a recording, which has not yet taken the place of an earlier one.
pub struct Prepared {
    draft: Draft,
    path: PathBuf,
    bytes: u64,
}

impl Prepared {
    /// Addresses and paths are the recorded user's business, so only the owner may read it.
    fn new(path: &Path, start: &[u8]) -> io::Result<Self> {
        let mut draft = Draft::create(path, Readers::Owner, Existing::KeepAsOld)?;
        draft.write_all(start)?;
        Ok(Self { draft, path: path.into(), bytes: start.len() as u64 })
    }

    /// From here on the file has its name, and opens wherever it ends.
    pub fn begin(self) -> io::Result<Recorder> {
        let file = self.draft.publish()?;
        Ok(Recorder {
            file,
            readable: open_regular(&self.path),
            is_finished: false,
            bytes: self.bytes,
            samples: 0,
            lost: 0,
        })
    }
}

impl Recorder {
    pub(crate) fn create(path: &Path, start: &[u8]) -> io::Result<Self> {
        Prepared::new(path, start)?.begin()
    }

    /// In a file without a name, which is gone once this is dropped.
    pub(crate) fn temporary(start: &[u8]) -> io::Result<Self> {
        let mut file = tempfile::tempfile()?;
        file.write_all(start)?;
        Ok(Self {
            readable: Some(file.try_clone()?),
            file,
            is_finished: false,
            bytes: start.len() as u64,
            samples: 0,
            lost: 0,
        })
    }

    /// Reads the recording back, and adds the names of its code and data. It then needs no binaries.
    pub fn finish(&mut self, search: &Search) -> io::Result<()> {
        let Some(file) = self.readable.as_ref().filter(|_| !std::mem::replace(&mut self.is_finished, true))
        else {
            return Ok(());
        };
        let opened =
            Opener::new(Box::new(FileSource(file.try_clone()?, self.bytes)), None).and_then(Opener::finish);
        let Content::Trace(mut trace) = opened.map_err(io::Error::other)?.content else { return Ok(()) };
        search.name(&mut trace);
        let note = names_note(&Names::of(&trace.code));
        self.file.seek(io::SeekFrom::Start(self.bytes))?;
        self.file.write_all(&note)?;
        self.bytes += note.len() as u64;
        Ok(())
    }

    pub(crate) fn is_finished(&self) -> bool {
        self.is_finished
    }

    pub(crate) fn into_bytes(self) -> io::Result<Vec<u8>> {
        let (mut file, mut bytes) = (self.readable.ok_or(io::ErrorKind::Unsupported)?, Vec::new());
        file.rewind()?;
        file.read_to_end(&mut bytes).map(|_| bytes)
    }

    pub(crate) fn add(&mut self, records: &[u8]) -> io::Result<()> {
        if records.is_empty() || self.is_finished {
            return Ok(());
        }
        let written =
            self.file.write_all(records).and_then(|()| self.file.write_all(&record(FINISHED_ROUND, &[])));
        // On a full disk, some of them may have fitted.
        let before = self.bytes;
        self.bytes = match written {
            Ok(()) => before + (records.len() + record(FINISHED_ROUND, &[]).len()) as u64,
            Err(_) => self.file.stream_position().unwrap_or(before).max(before),
        };
        for record in stream::records(&records[..records.len().min((self.bytes - before) as usize)]) {
            self.samples += u64::from(record.kind == SAMPLE);
            self.lost += record.lost();
        }
        written
    }
}

/// A sampler that is ready, and the start of its file.
pub struct Session {
    pub sampler: Sampler,
    start: Vec<u8>,
    records: Vec<u8>,
    waits: Waits,
    pauses: u64,
}

impl Session {
    pub fn open(target: Target, wish: Wish, command: &[String]) -> Result<Self> {
        let root = Root::default();
        let nodes = Nodes::find(&root)?;
        let mut sampler = Sampler::open(&root, &nodes, target, wish).map_err(|refusal| {
            Problem::new(refusal.to_string()).hint("`numalab doctor` lists what works here.")
        })?;
        let pids = match target {
            Target::Process(pid) => vec![pid],
            Target::NextCommand => Vec::new(),
            Target::Host => root.numbered("proc", ""),
        };
        let mut start = stream::header(&root, &nodes, sampler.events(), command);
        start.extend(pids.into_iter().flat_map(|pid| sampler.introduce(&root, pid)));
        Ok(Self { sampler, start, records: Vec::new(), waits: Waits::default(), pauses: 0 })
    }

    pub fn prepare(&self, path: &Path) -> io::Result<Prepared> {
        Prepared::new(path, &self.start)
    }

    /// Writes what has come, and then pauses for a moment if it `waits`.
    pub fn advance(&mut self, recorder: &mut Recorder, waits: bool) -> io::Result<()> {
        self.pauses += 1;
        let pause = match self.sampler.drain_sparingly(&mut self.records) {
            true => PAUSE_IN_FILL,
            false if self.pauses <= FIRST_PAUSES => FIRST_PAUSE,
            false => PAUSE,
        };
        let queued = self.waits.look(&self.records).filter(|_| self.sampler.kind == SampleKind::Timer);
        self.records.extend(queued.map(queue_note).unwrap_or_default());
        recorder.add(&self.records)?;
        std::thread::sleep(if waits { pause } else { Duration::ZERO });
        Ok(())
    }
}
