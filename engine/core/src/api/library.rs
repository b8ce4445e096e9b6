//! The traces that have been opened, by hash. Their samples never leave the engine.

use crate::input::{Inspection, Step};
use crate::labs::placement::plan::Experiment;
use crate::playback::KeepGoing;
use crate::problem::{Problem, Result};
use crate::scenario::Scenario;
use crate::scenario::spec::TraceSpec;
use crate::trace::Trace;
use crate::workload::recording::{Builder, Recording};
use crate::workload::spec::PageSize;
use std::cell::RefCell;
use std::rc::Rc;

/// Older traces are forgotten once they hold this many samples; a scenario then asks for its file.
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
    /// With the recorded, small and huge page sizes, each laid out when first needed.
    layouts: RefCell<[Option<Laid>; 3]>,
}

enum Laid {
    Partly(Box<Builder>),
    Fully(Rc<Recording>),
}

impl Library {
    pub fn add(&mut self, hash: &str, inspection: Inspection, trace: Trace) {
        if self.shelf(hash).is_err() {
            while self.shelves.len() > 1
                && self.shelves.iter().map(|shelf| shelf.trace.samples.len()).sum::<usize>() > KEPT_SAMPLES
            {
                self.shelves.remove(0);
            }
            self.shelves.push(Shelf {
                hash: hash.into(),
                inspection,
                trace: Rc::new(trace),
                layouts: RefCell::default(),
            });
        }
    }

    fn shelf(&self, hash: &str) -> Result<&Shelf> {
        let shelf = self.shelves.iter().find(|shelf| shelf.hash == hash);
        shelf.ok_or_else(|| Problem::at_key("trace", "the scenario's trace has not been opened"))
    }

    pub fn inspection(&self, hash: &str) -> Option<&Inspection> {
        self.shelf(hash).ok().map(|shelf| &shelf.inspection)
    }

    /// Works on the layout for as long as the slice lasts.
    pub fn prepare(
        &self,
        hash: &str,
        page_size: Option<PageSize>,
        keep_going: KeepGoing,
    ) -> Result<Step<Rc<Recording>>> {
        let shelf = self.shelf(hash)?;
        let slot = &mut shelf.layouts.borrow_mut()[page_size.map_or(0, |size| 1 + size as usize)];
        let laid =
            slot.get_or_insert_with(|| Laid::Partly(Box::new(Builder::new(shelf.trace.clone(), page_size))));
        loop {
            match laid {
                Laid::Fully(recording) => return Ok(Step::Done(recording.clone())),
                Laid::Partly(builder) => match builder.advance() {
                    Step::Done(recording) => *laid = Laid::Fully(Rc::new(recording)),
                    Step::Working(share) if !keep_going() => return Ok(Step::Working(share)),
                    Step::Working(_) => {}
                },
            }
        }
    }

    pub fn recording(&self, hash: &str, page_size: Option<PageSize>) -> Result<Rc<Recording>> {
        loop {
            if let Step::Done(recording) = self.prepare(hash, page_size, &mut || true)? {
                return Ok(recording);
            }
        }
    }

    pub fn experiment(&self, scenario: Scenario) -> Result<Experiment> {
        Experiment::new(scenario, &|spec: &TraceSpec, page_size| self.recording(&spec.hash, page_size))
    }
}
