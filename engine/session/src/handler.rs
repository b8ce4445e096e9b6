//! Answers the requests that concern one lab's scenarios and runs.

use crate::labs::LabVisitor;
use crate::protocol::{LoadOutcome, Reply, Request, WithOwn, erased};
use crate::runs::{self, Runs};
use numalab_base::{KeepGoing, Problem, Progress, Result, Task, limits, progress};
use numalab_lab::scenario::document::locate;
use numalab_lab::scenario::file_keys::File;
use numalab_lab::scenario::{edit, own_machine};
use numalab_lab::{
    Document, Edit, ExperimentOf, InputStore, Lab, LabKeys, Scenario, Simulation, contest, playback,
};
use serde_json::Value;
use std::rc::Rc;

/// A [`LabHandler`], whatever its lab.
pub trait Handler {
    fn schema(&self) -> &'static Value;
    fn has_run(&self, id: &str) -> bool;
    /// Another lab is in use, and the labs share one budget of memory.
    fn make_room(&mut self);
    fn edit(&self, document: &mut Document, edit: &Edit) -> Result<()>;
    fn forget_machine(&self, document: &mut Document) -> Result<()>;
    /// The scenario for an opened trace or graph. That is the one on screen, if it was waiting for this file.
    fn on_file(
        &self,
        file: &File,
        on_screen: Option<&Document>,
        inputs: &InputStore,
        keep_going: KeepGoing,
    ) -> Result<Progress<Document>>;
    fn answer(
        &mut self,
        request: &Request,
        inputs: &InputStore,
        keep_going: KeepGoing,
        floats: &mut Vec<f32>,
    ) -> Result<Reply>;
}

impl LabVisitor for Vec<Box<dyn Handler>> {
    fn visit<L: Lab>(&mut self) {
        self.push(Box::new(LabHandler::<L>::new()));
    }
}

pub struct LabHandler<L: Lab> {
    lab: L,
    runs: Runs<L>,
    /// The latest scenario text and what it resolved to, since every slice of a request brings it again.
    resolved: Option<(String, Rc<ExperimentOf<L>>)>,
    /// Runs that replay for one page's history. They keep up with the playhead instead of restarting.
    watchers: Unfinished<(String, u32, u32), L::Run>,
    studies: Unfinished<(String, String), Task<L::Study>>,
}

/// Work to go on with: a piece for each variant on stage, the latest last.
struct Unfinished<K, T>(Vec<(K, T)>);

impl<K: PartialEq, T> Unfinished<K, T> {
    fn take(&mut self, key: &K) -> Option<T> {
        Some(self.0.remove(self.0.iter().position(|(known, _)| known == key)?).1)
    }

    fn keep(&mut self, key: K, work: T) {
        if self.0.len() == limits::VARIANTS_ON_STAGE {
            self.0.remove(0);
        }
        self.0.push((key, work));
    }
}

impl<L: Lab> Handler for LabHandler<L> {
    fn schema(&self) -> &'static Value {
        L::Keys::schema()
    }

    fn has_run(&self, id: &str) -> bool {
        self.runs.has(id)
    }

    fn make_room(&mut self) {
        self.runs.trim(0);
    }

    fn edit(&self, document: &mut Document, edit: &Edit) -> Result<()> {
        match edit {
            Edit::Set { key, value } if key == "machine" => {
                L::forget_machine(document)?;
                return own_machine::set_machine(document, value);
            }
            Edit::Set { key, value: Value::Null } => L::forget_key(document, key)?,
            _ => {}
        }
        edit::apply::<L::Keys>(document, edit, &L::policies())
    }

    fn forget_machine(&self, document: &mut Document) -> Result<()> {
        L::forget_machine(document)
    }

    fn on_file(
        &self,
        file: &File,
        on_screen: Option<&Document>,
        inputs: &InputStore,
        keep_going: KeepGoing,
    ) -> Result<Progress<Document>> {
        match on_screen.and_then(|document| Scenario::<L::Keys>::read(document.clone()).ok()) {
            Some(waiting) if L::file(&waiting.spec).is_some_and(|(_, hash)| hash == file.hash) => {
                Ok(Progress::Done(waiting.document))
            }
            other => L::on_file(file, other.as_ref(), inputs, keep_going),
        }
    }

    fn answer(
        &mut self,
        request: &Request,
        inputs: &InputStore,
        keep_going: KeepGoing,
        floats: &mut Vec<f32>,
    ) -> Result<Reply> {
        let step = match request {
            Request::Load { text } => self.load(text, inputs, keep_going)?,
            Request::Headline { text } | Request::Compare { text } | Request::Claims { text } => {
                match self.resolve(text, inputs, keep_going)? {
                    Progress::Working(_) => Progress::Working(0.0),
                    Progress::Done(experiment) => self.judge(request, &experiment, keep_going)?,
                }
            }
            Request::Compute { run } => {
                let playback = self.runs.playback(run)?;
                match playback.finish(keep_going) {
                    true => Progress::Done(Reply::Compute {
                        result: WithOwn::new(
                            L::ID,
                            (L::result(playback, floats), L::outcome(playback.head())),
                        ),
                    }),
                    false => Progress::Working(playback.head().progress()),
                }
            }
            Request::CloseUp { run, time_s } => {
                let playback = self.runs.watch(run)?;
                let steps = playback::steps_through(*time_s, playback.plan().epoch_s);
                let run = playback.seek(steps, keep_going);
                run.map_or(Progress::Working(0.0), |run| {
                    Progress::Done(Reply::CloseUp {
                        close_up: WithOwn::new(L::ID, L::close_up(run, *time_s, floats)),
                    })
                })
            }
            Request::ExplainPage { run, region, cell, time_s } => {
                self.explain_page((run.clone(), *region, *cell), *time_s, keep_going)?
            }
            Request::Study { run, study } => self.study((run.clone(), study.clone()), keep_going)?,
            _ => {
                return Err(Problem::new("this request concerns no single lab"));
            }
        };
        Ok(step.into())
    }
}

impl<L: Lab> LabHandler<L> {
    pub fn new() -> Self {
        let (watchers, studies) = (Unfinished(Vec::new()), Unfinished(Vec::new()));
        Self { lab: L::default(), runs: Runs::default(), resolved: None, watchers, studies }
    }

    fn read(text: &str) -> Result<Scenario<L::Keys>> {
        Scenario::read(Document::parse(text)?).map_err(|problem| locate(problem, text))
    }

    fn resolve(
        &mut self,
        text: &str,
        inputs: &InputStore,
        keep_going: KeepGoing,
    ) -> Result<Progress<Rc<ExperimentOf<L>>>> {
        let experiment = match &self.resolved {
            Some((known, experiment)) if known == text => experiment.clone(),
            _ => {
                let (scenario, here) = (Self::read(text)?, |problem| locate(problem, text));
                if let Progress::Working(share) =
                    self.lab.prepare(&scenario, inputs, keep_going).map_err(here)?
                {
                    return Ok(Progress::Working(share));
                }
                Rc::new(self.lab.experiment(scenario, inputs).map_err(here)?)
            }
        };
        self.resolved = Some((text.to_owned(), experiment.clone()));
        self.runs.register(&experiment);
        Ok(Progress::Done(experiment))
    }

    fn load(&mut self, text: &str, inputs: &InputStore, keep_going: KeepGoing) -> Result<Progress<Reply>> {
        if let Some((name, hash)) = L::file(&Self::read(text)?.spec).filter(|(_, hash)| !inputs.has(hash)) {
            let outcome = LoadOutcome::NeedsTrace { name: name.into(), hash: hash.into() };
            return Ok(Progress::Done(Reply::Load { outcome }));
        }
        Ok(self.resolve(text, inputs, keep_going)?.map(|experiment| Reply::Load {
            outcome: LoadOutcome::Ready { scenario: Box::new(L::view(&experiment, inputs)) },
        }))
    }

    /// Finishes the runs that a headline, a comparison or the claims need, and answers from them.
    fn judge(
        &mut self,
        request: &Request,
        experiment: &ExperimentOf<L>,
        keep_going: KeepGoing,
    ) -> Result<Progress<Reply>> {
        let needed = match request {
            Request::Headline { .. } => runs::plans(experiment.on_stage()),
            Request::Claims { .. } if experiment.scenario.spec.claims.is_empty() => {
                return Ok(Progress::Done(Reply::Claims { claims: Vec::new() }));
            }
            _ => runs::plans(&experiment.variants),
        };
        if let Some(share) = self.runs.finish_all(&needed, keep_going)? {
            return Ok(Progress::Working(share));
        }
        let finished = &|id: &str| self.runs.finished(id);
        Ok(Progress::Done(match request {
            Request::Headline { .. } => {
                let said = contest::headline::<L>(experiment, finished);
                Reply::Headline { headline: said.verdict.text, reason: said.reason.text }
            }
            Request::Claims { .. } => {
                let step = numalab_lab::judge_claims(&mut self.lab, experiment, finished, keep_going)?;
                return Ok(step.map(|claims| Reply::Claims { claims }));
            }
            _ => Reply::Compare { comparison: contest::compare::<L>(experiment, finished) },
        }))
    }

    /// `key` is the run's id, a region and a cell.
    fn explain_page(
        &mut self,
        key: (String, u32, u32),
        time_s: f64,
        keep_going: KeepGoing,
    ) -> Result<Progress<Reply>> {
        let playback = self.runs.playback(&key.0)?;
        let steps = playback::steps_through(time_s, playback.plan().epoch_s);
        let known = self.watchers.take(&key).filter(|run| run.steps() <= steps);
        let mut run = known.map_or_else(|| L::watching(playback.start(), key.1, key.2), Ok)?;
        let story = playback::advance(&mut run, steps, keep_going).then(|| L::story(&run)).flatten();
        let share = run.steps() as f64 / steps as f64;
        self.watchers.keep(key, run);
        Ok(story.map_or(Progress::Working(share), |story| Progress::Done(Reply::ExplainPage { story })))
    }

    fn study(&mut self, key: (String, String), keep_going: KeepGoing) -> Result<Progress<Reply>> {
        let plan = self.runs.playback(&key.0)?.plan();
        let kind = serde_json::from_value(key.1.as_str().into());
        let kind = kind.map_err(|_| Problem::new(format!("this lab has no study `{}`", key.1)))?;
        let mut task = self.studies.take(&key).map_or_else(|| self.lab.study(plan, kind), Ok)?;
        let step = progress::in_slice(keep_going, &mut task)?;
        if let Progress::Working(_) = step {
            self.studies.keep(key, task);
        }
        Ok(step.map(|study| Reply::Study { study: erased(&study) }))
    }
}
