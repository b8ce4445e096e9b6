//! Writes samples to a file as they come. Nothing is held back, so a kill loses only what the kernel still had.

use crate::draft::{Draft, Existing, Readers};
use crate::events::sampler::{Sampler, Target};
use crate::events::stream;
use crate::nodes::Nodes;
use crate::root::Root;
use crate::views::SampleKind;
use numalab_base::{Problem, Result};
use numalab_model::trace::export::perf_records::{FINISHED_ROUND, SAMPLE, record};
use std::fs::File;
use std::io::{self, Seek, Write};
use std::path::Path;
use std::time::Duration;

const LONGEST_WAIT: Duration = Duration::from_millis(200);

pub struct Recorder {
    file: File,
    pub bytes: u64,
    pub samples: u64,
    pub lost: u64,
}

/// The start of a recording, which has not yet taken the place of an earlier one.
pub struct Prepared {
    draft: Draft,
    bytes: u64,
}

impl Prepared {
    /// Addresses and paths are the recorded user's business, so only the owner may read it.
    fn new(path: &Path, start: &[u8]) -> io::Result<Self> {
        let mut draft = Draft::create(path, Readers::Owner, Existing::KeepAsOld)?;
        draft.write_all(start)?;
        Ok(Self { draft, bytes: start.len() as u64 })
    }

    /// From here on the file has its name, and opens wherever it ends.
    pub fn begin(self) -> io::Result<Recorder> {
        Ok(Recorder { file: self.draft.publish()?, bytes: self.bytes, samples: 0, lost: 0 })
    }
}

impl Recorder {
    pub(crate) fn create(path: &Path, start: &[u8]) -> io::Result<Self> {
        Prepared::new(path, start)?.begin()
    }

    pub(crate) fn add(&mut self, records: &[u8]) -> io::Result<()> {
        if records.is_empty() {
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
}

impl Session {
    /// Without a `kind`, the best that the host allows.
    pub fn open(target: Target, kind: Option<SampleKind>, command: &[String]) -> Result<Self> {
        let root = Root::default();
        let nodes = Nodes::find(&root)?;
        let sampler = kind.map_or_else(
            || Sampler::best(&root, &nodes.cpus(), target),
            |kind| Sampler::open(&root, &nodes.cpus(), target, kind),
        );
        let sampler = sampler.map_err(|refusal| {
            Problem::new(refusal.to_string()).hint("`numalab doctor` lists what works here.")
        })?;
        let pids = match target {
            Target::Process(pid) => vec![pid],
            Target::NextCommand => Vec::new(),
            Target::Host => root.numbered("proc", ""),
        };
        let mut start = stream::header(&root, &nodes, &sampler.events, command);
        start.extend(pids.into_iter().flat_map(|pid| stream::introduction(&root, pid)));
        Ok(Self { sampler, start, records: Vec::new() })
    }

    pub fn prepare(&self, path: &Path) -> io::Result<Prepared> {
        Prepared::new(path, &self.start)
    }

    /// Writes what has come, after waiting a moment for it if `waits`.
    pub fn advance(&mut self, recorder: &mut Recorder, waits: bool) -> io::Result<()> {
        if waits {
            self.sampler.wait(LONGEST_WAIT);
        }
        self.sampler.drain(&mut self.records);
        recorder.add(&self.records)
    }
}
