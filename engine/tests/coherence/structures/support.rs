use crate::built_in;
use numalab_base::{Progress, Result, progress};
use numalab_coherence::Coherence;
use numalab_coherence::run::Run;
use numalab_coherence::views::{AnomalyKind, CoherenceCloseUp, CoherenceResult, Search, Study, StudyKind};
use numalab_lab::{Document, ExperimentOf, InputStore, Lab, Scenario, Simulation, playback};
use serde_json::{Value, json};

pub const HARMS: [&str; 4] =
    ["resolution_failures", "dangling_references", "type_inconsistencies", "lost_updates"];

/// One variant under a scheme, with keys that are written with dots.
#[derive(Debug, Clone)]
pub struct Case(Value);

impl Case {
    /// The tables of a built-in scenario.
    pub fn of(id: &str, scheme: &str) -> Self {
        let mut keys = Document::parse(built_in(id)).unwrap().to_json();
        keys.as_object_mut().unwrap().retain(|key, _| !["show", "claims"].contains(&key.as_str()));
        keys["variants"] = json!([{ "name": scheme }]);
        Self(keys)
    }

    /// Null leaves a key out.
    pub fn with(mut self, changes: Value) -> Self {
        for (path, value) in changes.as_object().unwrap() {
            let (table, key) = path.split_once('.').unwrap_or((path, ""));
            match value {
                _ if key.is_empty() => self.0[table] = value.clone(),
                Value::Null => drop(self.0[table].as_object_mut().and_then(|table| table.remove(key))),
                _ => self.0[table][key] = value.clone(),
            }
        }
        self
    }

    pub fn with_events(mut self, events: Value) -> Self {
        self.0["variants"][0]["events"] = events;
        self
    }

    pub fn experiment(&self) -> Result<ExperimentOf<Coherence>> {
        experiment(Document::from_json(&self.0))
    }

    pub fn start(&self) -> Run {
        let experiment = self.experiment().unwrap_or_else(|problem| panic!("{problem} in {self:?}"));
        Run::new(experiment.variants[0].plan.clone())
    }

    pub fn run(&self) -> Run {
        finish(self.start())
    }

    pub fn after(&self, steps: &str) -> Run {
        self.clone().with(json!({ "workload.steps": steps })).run()
    }

    /// Each failure that it reports is played, and must happen at the last step and no sooner.
    pub fn search(&self) -> Search {
        let task = Coherence::default().study(&self.start().plan, StudyKind::FindBug).unwrap();
        let Progress::Done(Study::FindBug(search)) = progress::in_slice(&mut || true, task).unwrap() else {
            panic!("the search gave no result");
        };
        for failure in &search.failures {
            let steps = result(&self.after(&failure.steps)).steps;
            let first = steps.iter().position(|step| step.anomalies.contains(&failure.kind));
            assert_eq!(first, Some(failure.length as usize - 1), "{failure:?} in {self:?}");
            assert_eq!(steps.len(), failure.length as usize);
        }
        search
    }

    #[track_caller]
    pub fn assert_sound(&self) {
        let search = self.search();
        assert!(search.exhausted && search.failures.is_empty(), "{search:?} in {self:?}");
    }

    #[track_caller]
    pub fn assert_fails(&self, kinds: &[AnomalyKind]) {
        let search = self.search();
        let is_found = |kind: &AnomalyKind| search.failures.iter().any(|failure| failure.kind == *kind);
        assert!(kinds.iter().all(is_found), "{search:?} in {self:?}");
    }
}

fn experiment(document: Document) -> Result<ExperimentOf<Coherence>> {
    Coherence::default().experiment(Scenario::read(document)?, &InputStore::default())
}

/// A variant of a built-in scenario, run to its end.
pub fn shipped(id: &str, variant: &str) -> Run {
    let experiment = experiment(Document::parse(built_in(id)).unwrap()).unwrap();
    let index = experiment.scenario.spec.variants.iter().position(|spec| spec.name == variant).unwrap();
    finish(Run::new(experiment.variants[index].plan.clone()))
}

pub fn finish(mut run: Run) -> Run {
    playback::advance(&mut run, u64::MAX, &mut || true);
    run
}

pub fn result(run: &Run) -> CoherenceResult {
    Coherence::outcome(run)
}

pub fn close_up(run: &Run) -> CoherenceCloseUp {
    Coherence::close_up(run, 0.0, &mut Vec::new()).1
}

pub fn known(run: &Run, key: &str) -> Option<f64> {
    Coherence::metrics(run)[key]
}

pub fn metric(run: &Run, key: &str) -> f64 {
    known(run, key).unwrap_or_else(|| panic!("{key} is unknown"))
}

/// It finishes, breaks nothing, and keeps to its bound if it has one.
#[track_caller]
pub fn assert_unharmed(run: &Run, what: &dyn std::fmt::Debug) {
    assert_eq!(run.failure(), None, "{what:?}");
    assert_eq!(HARMS.map(|key| metric(run, key)), [0.0; 4], "{:?} in {what:?}", result(run).anomalies);
    let (oldest, bound) = (metric(run, "max_staleness_s"), known(run, "staleness_bound_s"));
    assert!(bound.is_none_or(|bound| oldest <= bound), "{oldest} is beyond {bound:?} in {what:?}");
}
