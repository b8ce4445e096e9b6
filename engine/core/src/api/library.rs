//! The traces that have been opened, by hash. Their samples never leave the engine.

use crate::input::Inspection;
use crate::labs::placement::plan::Experiment;
use crate::problem::{Problem, Result};
use crate::scenario::Scenario;
use crate::scenario::spec::TraceSpec;
use crate::trace::Trace;
use crate::workload::recording::Recording;
use crate::workload::spec::PageSize;
use std::cell::OnceCell;
use std::rc::Rc;

/// Older traces are forgotten once the rest hold this many samples; a scenario then asks for its file.
const KEPT_SAMPLES: usize = 10_000_000;

#[derive(Default)]
pub struct Library {
    /// Latest last.
    shelves: Vec<Shelf>,
}

struct Shelf {
    hash: String,
    inspection: Inspection,
    trace: Rc<Trace>,
    /// Laid out with the recorded, small and huge page sizes.
    recordings: [OnceCell<Rc<Recording>>; 3],
}

impl Library {
    pub fn add(&mut self, hash: &str, inspection: Inspection, trace: Trace) -> Rc<Recording> {
        if self.inspection(hash).is_none() {
            while self.shelves.len() > 1
                && self.shelves.iter().map(|shelf| shelf.trace.samples.len()).sum::<usize>() > KEPT_SAMPLES
            {
                self.shelves.remove(0);
            }
            self.shelves.push(Shelf {
                hash: hash.into(),
                inspection,
                trace: Rc::new(trace),
                recordings: Default::default(),
            });
        }
        self.recording(hash, None).expect("it has just been shelved")
    }

    pub fn inspection(&self, hash: &str) -> Option<&Inspection> {
        self.shelves.iter().find(|shelf| shelf.hash == hash).map(|shelf| &shelf.inspection)
    }

    pub fn recording(&self, hash: &str, page_size: Option<PageSize>) -> Option<Rc<Recording>> {
        let shelf = self.shelves.iter().find(|shelf| shelf.hash == hash)?;
        let slot = &shelf.recordings[page_size.map_or(0, |size| 1 + size as usize)];
        Some(slot.get_or_init(|| Rc::new(Recording::new(shelf.trace.clone(), page_size))).clone())
    }

    pub fn experiment(&self, scenario: Scenario) -> Result<Experiment> {
        Experiment::new(scenario, &|spec: &TraceSpec, page_size| {
            let missing =
                || Problem::at_key("trace", format!("the trace “{}” has not been opened", spec.name));
            self.recording(&spec.hash, page_size).ok_or_else(missing)
        })
    }
}
