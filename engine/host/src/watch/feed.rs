//! The samples of a chosen process, on their way to the tally, the window and a file.

use super::demo::Demo;
use super::tally::Tally;
use super::window::{Allowed, Cut, Window};
use crate::events::sampler::Sampler;
use crate::events::stream::{self, Described};
use crate::nodes::Nodes;
use crate::recorder::Recorder;
use crate::root::Root;
use crate::views::SampleKind;
use numalab_base::{Problem, Result};
use std::path::Path;

pub enum Origin {
    Kernel(Sampler),
    Demo(Demo),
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
    pub tally: Tally,
    pub window: Window,
    pub recorder: Option<Recorder>,
    /// Why the recording ended by itself.
    pub mishap: Option<String>,
}

impl Feed {
    pub fn new(root: &Root, nodes: &Nodes, pid: u32, origin: Origin) -> Self {
        let (kind, events): (_, Vec<Described>) = match &origin {
            Origin::Kernel(sampler) => (sampler.kind, sampler.events.clone()),
            Origin::Demo(_) => (SampleKind::Accesses, vec![Demo::event()]),
        };
        let mut tally = Tally::new(root, nodes, pid, kind, &events);
        tally.homes.survey(root);
        Self {
            origin: Some(origin),
            pid,
            kind,
            header: stream::header(
                root,
                nodes,
                &events,
                &["numalab", "live", "--pid", &pid.to_string()].map(String::from),
            ),
            introduction: stream::introduction(root, pid),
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
        (self.origin, self.recorder) = (None, None);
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
    }

    fn start(&mut self, root: &Root) -> Vec<u8> {
        if let Some(fresh) =
            self.is_open().then(|| stream::introduction(root, self.pid)).filter(|fresh| !fresh.is_empty())
        {
            self.introduction = fresh;
        }
        [self.header.as_slice(), &self.introduction].concat()
    }

    pub fn record(&mut self, root: &Root, path: &Path) -> Result<()> {
        let created = Recorder::create(path, &self.start(root));
        self.recorder = Some(created.map_err(|error| Problem::new(format!("{}: {error}", path.display())))?);
        self.mishap = None;
        Ok(())
    }

    pub fn window_recording(&mut self, root: &Root, cut: Cut, allowed: &Allowed) -> Result<Vec<u8>> {
        let start = self.start(root);
        self.window.recording(start, (self.pid, &self.tally.homes), cut, allowed)
    }
}
