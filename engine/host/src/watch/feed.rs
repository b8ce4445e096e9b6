//! The samples of a chosen process, on their way to the tally, the window and a file.

use super::demo::Demo;
use super::tally::Tally;
use super::window::{Allowed, Cut, Window};
use crate::events::stream::{self, Described};
use crate::names::Search;
use crate::nodes::Nodes;
use crate::recorder::Recorder;
use crate::root::Root;
use crate::sampler::Sampler;
use crate::views::SampleKind;
use numalab_base::{Problem, Result};
use std::path::Path;

/// A recording for a download is held in memory on both sides.
const MOST_DOWNLOAD_BYTES: u64 = 100 << 20;

pub enum Origin {
    Kernel(Box<Sampler>),
    Demo(Demo),
}

impl Origin {
    fn introduce(&mut self, root: &Root, pid: u32) -> Vec<u8> {
        match self {
            Self::Kernel(sampler) => sampler.introduce(root, pid),
            Self::Demo(_) => stream::introduction(root, pid),
        }
    }
}

pub struct Feed {
    /// Gone once the process has exited.
    origin: Option<Origin>,
    pid: u32,
    pub kind: SampleKind,
    header: Vec<u8>,
    /// Kept, since it cannot be read after an exit.
    introduction: Vec<u8>,
    records: Vec<u8>,
    /// Has the binaries that the process ran.
    search: Search,
    is_for_download: bool,
    pub tally: Tally,
    pub window: Window,
    pub recorder: Option<Recorder>,
    /// Why the recording ended by itself.
    pub mishap: Option<String>,
}

impl Feed {
    pub fn new(root: &Root, nodes: &Nodes, pid: u32, mut origin: Origin) -> Self {
        let (kind, events): (_, Vec<Described>) = match &origin {
            Origin::Kernel(sampler) => (sampler.kind, sampler.events().to_vec()),
            Origin::Demo(_) => (SampleKind::Accesses, vec![Demo::event()]),
        };
        let mut tally = Tally::new(root, nodes, pid, kind, &events);
        tally.homes.survey(root);
        let command_line = ["numalab", "live", "--pid", &pid.to_string()].map(String::from);
        Self {
            introduction: origin.introduce(root, pid),
            origin: Some(origin),
            search: Search::default(),
            is_for_download: false,
            pid,
            kind,
            header: stream::header(root, nodes, &events, &command_line),
            records: Vec::new(),
            tally,
            window: Window::default(),
            recorder: None,
            mishap: None,
        }
    }

    pub fn is_open(&self) -> bool {
        self.origin.is_some()
    }

    pub fn close(&mut self) {
        self.finish_recording();
        self.origin = None;
        // A download waits to be fetched.
        self.recorder.take_if(|_| !self.is_for_download);
    }

    fn update_search(&mut self) {
        if let Some(Origin::Kernel(sampler)) = &self.origin {
            self.search = sampler.search();
        }
    }

    pub fn finish_recording(&mut self) {
        self.update_search();
        if let Some(Err(error)) = self.recorder.as_mut().map(|recorder| recorder.finish(&self.search)) {
            self.mishap = Some(format!(
                "The trace has no function names or line numbers: {error}. Its samples can still be opened."
            ));
        }
    }

    pub fn drain(&mut self, nodes: &Nodes, balances: bool) {
        match &mut self.origin {
            Some(Origin::Kernel(sampler)) => sampler.drain(&mut self.records),
            Some(Origin::Demo(demo)) => demo.drain(&mut self.records),
            None => return,
        }
        self.window.add(&self.records, self.tally.add(nodes, &self.records, balances));
        if let Some(Err(error)) = self.recorder.as_mut().map(|recorder| recorder.add(&self.records)) {
            self.recorder = None;
            self.mishap =
                Some(format!("The recording has stopped: {error}. What was written can be opened."));
        }
        let is_full = |recorder: &Recorder| recorder.bytes > MOST_DOWNLOAD_BYTES && !recorder.is_finished();
        if self.is_for_download && self.recorder.as_ref().is_some_and(is_full) {
            self.mishap = Some(format!(
                "The recording has ended at its limit of {} MiB. For more, run `numalab record` on the host.",
                MOST_DOWNLOAD_BYTES >> 20
            ));
            self.finish_recording();
        }
    }

    fn start(&mut self, root: &Root) -> Vec<u8> {
        let fresh = self.origin.as_mut().map(|origin| origin.introduce(root, self.pid));
        if let Some(fresh) = fresh.filter(|fresh| !fresh.is_empty()) {
            self.introduction = fresh;
        }
        [self.header.as_slice(), &self.introduction].concat()
    }

    /// Without a path, it is for a download.
    pub fn record(&mut self, root: &Root, path: Option<&Path>) -> Result<()> {
        let start = self.start(root);
        let created = path.map_or_else(|| Recorder::temporary(&start), |path| Recorder::create(path, &start));
        let place = path.map_or_else(std::env::temp_dir, Path::to_owned);
        self.recorder = Some(created.map_err(|error| Problem::new(format!("{}: {error}", place.display())))?);
        self.is_for_download = path.is_none();
        self.mishap = None;
        Ok(())
    }

    pub fn window_recording(&mut self, root: &Root, cut: Cut, allowed: &Allowed) -> Result<Vec<u8>> {
        let start = self.start(root);
        self.update_search();
        self.window.recording(start, (self.pid, &self.tally.homes), cut, allowed, &self.search)
    }
}
