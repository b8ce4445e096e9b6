//! The traces and graphs that have been opened, by hash. Their contents never leave the engine.

use crate::scenario::file_keys;
use crate::{Document, TraceView};
use numalab_base::{KeepGoing, Problem, Progress, Result, progress};
use numalab_model::graph::Graph;
use numalab_model::machine::topology::Topology;
use numalab_model::trace::part::Part;
use numalab_model::trace::{Inspection, Trace, TraceKind, host_match};
use numalab_model::workload::recording::{Builder, Recording};
use numalab_model::workload::spec::PageSize;
use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

const OPEN_IT: &str = "Drop that file on the app, or name it with `--input`.";

/// Older traces are forgotten once they hold this many samples; a scenario then asks for its file.
const KEPT_SAMPLES: usize = 10_000_000;
const KEPT_GRAPHS: usize = 4;

#[derive(Default)]
pub struct InputStore {
    /// Latest last.
    traces: Vec<StoredTrace>,
    graphs: Vec<(String, Rc<Graph>)>,
}

struct StoredTrace {
    hash: String,
    inspection: Inspection,
    trace: Rc<Trace>,
    with_fetches: OnceCell<Rc<Trace>>,
    elsewhere: OnceCell<Rc<Trace>>,
    /// The latest part that was cut from it.
    part: RefCell<Option<(Part, Rc<Trace>)>>,
    /// For each form; with the recorded, small and huge page sizes. Each is laid out when first needed.
    layouts: RefCell<[[Option<Laid>; 3]; 3]>,
}

impl StoredTrace {
    fn new(hash: String, inspection: Inspection, trace: Rc<Trace>) -> Self {
        let (with_fetches, elsewhere, part, layouts) = Default::default();
        Self { hash, inspection, trace, with_fetches, elsewhere, part, layouts }
    }
}

/// The ways to replay one trace.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TraceForm {
    Recorded,
    WithFetches,
    /// See [`Trace::elsewhere`]. A trace that is not portable stays as it was recorded.
    Elsewhere,
}

impl TraceForm {
    pub fn with_fetches_if(instructions: bool) -> Self {
        if instructions { Self::WithFetches } else { Self::Recorded }
    }

    fn of(self, trace: &Trace) -> Self {
        match self {
            Self::WithFetches if trace.fetches.is_empty() => Self::Recorded,
            Self::Elsewhere if !trace.is_portable() => Self::Recorded,
            form => form,
        }
    }
}

enum Laid {
    Partly(Box<Builder>),
    Fully(Rc<Recording>),
}

fn unopened() -> Problem {
    Problem::at_key("trace", "the scenario's trace has not been opened").hint(OPEN_IT)
}

impl InputStore {
    pub fn add(&mut self, hash: &str, inspection: Inspection, trace: Trace) {
        if self.stored(hash).is_err() {
            while self.traces.len() > 1
                && self.traces.iter().map(|stored| stored.trace.samples.len()).sum::<usize>() > KEPT_SAMPLES
            {
                self.traces.remove(0);
            }
            self.traces.push(StoredTrace::new(hash.into(), inspection, Rc::new(trace)));
        }
    }

    /// For names that come after their trace. What was worked out from the trace before is dropped.
    pub fn rename<T>(&mut self, hash: &str, change: impl FnOnce(&mut Trace) -> T) -> Result<T> {
        let at = self.traces.iter().position(|stored| stored.hash == hash).ok_or_else(unopened)?;
        let (hash, inspection, mut trace) = {
            let StoredTrace { hash, inspection, trace, .. } = self.traces.remove(at);
            (hash, inspection, trace)
        };
        let changed = change(Rc::make_mut(&mut trace));
        self.traces.insert(at, StoredTrace::new(hash, inspection, trace));
        Ok(changed)
    }

    pub fn add_graph(&mut self, hash: &str, graph: Graph) {
        self.graphs.retain(|(known, _)| known != hash);
        self.graphs.drain(..self.graphs.len().saturating_sub(KEPT_GRAPHS - 1));
        self.graphs.push((hash.into(), Rc::new(graph)));
    }

    pub fn has(&self, hash: &str) -> bool {
        self.stored(hash).is_ok() || self.graph(hash).is_ok()
    }

    pub fn graph(&self, hash: &str) -> Result<Rc<Graph>> {
        let graph = self.graphs.iter().find(|(known, _)| known == hash).map(|(_, graph)| graph.clone());
        graph
            .ok_or_else(|| Problem::at_key("graph", "the scenario's graph has not been opened").hint(OPEN_IT))
    }

    pub fn trace(&self, hash: &str, form: TraceForm) -> Result<Rc<Trace>> {
        let StoredTrace { trace, with_fetches, elsewhere, .. } = self.stored(hash)?;
        Ok(Rc::clone(match form.of(trace) {
            TraceForm::Recorded => trace,
            TraceForm::WithFetches => with_fetches.get_or_init(|| Rc::new(trace.with_fetches())),
            TraceForm::Elsewhere => elsewhere.get_or_init(|| Rc::new(trace.elsewhere())),
        }))
    }

    /// The trace that a scenario names, or the part of it that it selects.
    pub fn selected(&self, spec: &file_keys::TraceSpec) -> Result<Rc<Trace>> {
        let Some(only) = spec.only else {
            return self.trace(&spec.hash, TraceForm::with_fetches_if(spec.instructions));
        };
        if spec.instructions {
            return Err(Problem::at_key(
                "trace.instructions",
                "a part of a trace has no instruction fetches",
            )
            .hint("Remove `trace.only` first."));
        }
        let latest = &mut *self.stored(&spec.hash)?.part.borrow_mut();
        if let Some((_, trace)) = latest.as_ref().filter(|(known, _)| *known == only) {
            return Ok(trace.clone());
        }
        let whole = self.recording(&spec.hash, None)?;
        let trace = only.cut(&whole.trace, &whole.pages);
        let trace =
            trace.ok_or_else(|| Problem::at_key("trace.only", "this part of the trace holds no sample"))?;
        Ok(latest.insert((only, Rc::new(trace))).1.clone())
    }

    fn stored(&self, hash: &str) -> Result<&StoredTrace> {
        self.traces.iter().find(|stored| stored.hash == hash).ok_or_else(unopened)
    }

    /// Refuses a host's listing if the scenario's trace was recorded on another host.
    pub fn check_listing(&self, document: &Document, listing: &Topology) -> Result<()> {
        let stored = document.to_json()["trace"]["hash"].as_str().and_then(|hash| self.stored(hash).ok());
        stored.map_or(Ok(()), |stored| host_match::check_listing(&stored.trace, listing))
    }

    pub fn inspection(&self, hash: &str) -> Option<&Inspection> {
        self.stored(hash).ok().map(|stored| &stored.inspection)
    }

    /// Without a caution, which is the lab's to give.
    pub fn trace_view(&self, spec: &file_keys::TraceSpec, pages: u32) -> Option<TraceView> {
        let StoredTrace { inspection, trace, .. } = self.stored(&spec.hash).ok()?;
        let trace = spec.only.and_then(|_| self.selected(spec).ok()).unwrap_or(trace.clone());
        let samples = spec.only.map(|_| trace.samples.len() as u64);
        Some(TraceView {
            name: spec.name.clone(),
            hash: spec.hash.clone(),
            faults: trace.kind == TraceKind::Faults,
            inspection: Inspection {
                samples: samples.or(inspection.samples),
                samples_with_address: samples.or(inspection.samples_with_address),
                ..inspection.clone()
            },
            duration_s: trace.samples.last().filter(|_| trace.timed).map(|last| last.time_ns as f64 / 1e9),
            threads: trace.threads.len() as u32,
            pages,
            fetches: trace.fetches.len() as f64,
            simulated: trace.is_simulated(),
            caution: None,
        })
    }

    /// [`Self::lay_out`], as it was recorded.
    pub fn prepare(
        &self,
        hash: &str,
        page_size: Option<PageSize>,
        keep_going: KeepGoing,
    ) -> Result<Progress<Rc<Recording>>> {
        self.lay_out(hash, TraceForm::Recorded, page_size, keep_going)
    }

    /// Works on the layout for as long as the slice lasts.
    pub fn lay_out(
        &self,
        hash: &str,
        form: TraceForm,
        page_size: Option<PageSize>,
        keep_going: KeepGoing,
    ) -> Result<Progress<Rc<Recording>>> {
        let (stored, trace) = (self.stored(hash)?, self.trace(hash, form)?);
        let slot = &mut stored.layouts.borrow_mut()[form.of(&stored.trace) as usize]
            [page_size.map_or(0, |size| 1 + size as usize)];
        let laid = slot.get_or_insert_with(|| Laid::Partly(Box::new(Builder::new(trace, page_size))));
        loop {
            match laid {
                Laid::Fully(recording) => return Ok(Progress::Done(recording.clone())),
                Laid::Partly(builder) => match builder.advance() {
                    Progress::Done(recording) => *laid = Laid::Fully(Rc::new(recording)),
                    Progress::Working(share) if !keep_going() => return Ok(Progress::Working(share)),
                    Progress::Working(_) => {}
                },
            }
        }
    }

    pub fn recording(&self, hash: &str, page_size: Option<PageSize>) -> Result<Rc<Recording>> {
        self.laid_out(hash, TraceForm::Recorded, page_size)
    }

    pub fn laid_out(
        &self,
        hash: &str,
        form: TraceForm,
        page_size: Option<PageSize>,
    ) -> Result<Rc<Recording>> {
        progress::complete(|| self.lay_out(hash, form, page_size, &mut || true))
    }
}
