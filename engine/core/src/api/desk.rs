//! Answers the requests that concern one lab's scenarios and runs.

use super::library::Library;
use super::protocol::{Edit, Reply, Request};
use super::runs::{self, Runs};
use super::study_views::{Study, StudyKind};
use super::views::LoadOutcome;
use crate::input::Step;
use crate::labs::variant::Plan;
use crate::labs::{self, Lab, Task};
use crate::limits;
use crate::playback::{self, KeepGoing, Simulation};
use crate::problem::{Problem, Result};
use crate::scenario::Scenario;
use crate::scenario::document::{Document, locate};
use std::rc::Rc;

/// A [`LabDesk`], whatever its lab.
pub trait Desk {
    fn has_run(&self, id: &str) -> bool;
    /// Another lab is in use, and the labs share one budget of memory.
    fn make_room(&mut self);
    fn edit(&self, document: &mut Document, edit: &Edit) -> Result<()>;
    fn answer(
        &mut self,
        request: &Request,
        library: &Library,
        keep_going: KeepGoing,
        floats: &mut Vec<f32>,
    ) -> Result<Reply>;
}

pub struct LabDesk<L: Lab> {
    lab: L,
    runs: Runs<L>,
    /// The latest scenario text and what it resolved to, since every slice of a request brings it again.
    resolved: Option<(String, Rc<L::Experiment>)>,
    /// Runs that replay for one page's history. They keep up with the playhead instead of restarting.
    watchers: Unfinished<(String, u32, u32), L::Run>,
    studies: Unfinished<(String, StudyKind), Task<Study>>,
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

impl<L: Lab> Desk for LabDesk<L> {
    fn has_run(&self, id: &str) -> bool {
        self.runs.has(id)
    }

    fn make_room(&mut self) {
        self.runs.trim(0);
    }

    fn edit(&self, document: &mut Document, edit: &Edit) -> Result<()> {
        L::edit(document, edit)
    }

    fn answer(
        &mut self,
        request: &Request,
        library: &Library,
        keep_going: KeepGoing,
        floats: &mut Vec<f32>,
    ) -> Result<Reply> {
        let step = match request {
            Request::Load { text } => self.load(text, library, keep_going)?,
            Request::Headline { text } | Request::Compare { text } | Request::Claims { text } => {
                match self.resolve(text, library, keep_going)? {
                    Step::Working(_) => Step::Working(0.0),
                    Step::Done(experiment) => self.judge(request, &experiment, keep_going)?,
                }
            }
            Request::Compute { run } => {
                let playback = self.runs.playback(run)?;
                match playback.finish(keep_going) {
                    true => Step::Done(Reply::Compute { result: L::result(playback, floats) }),
                    false => Step::Working(L::progress(playback.head())),
                }
            }
            Request::CloseUp { run, time_s } => {
                let playback = self.runs.watch(run)?;
                let steps = playback::steps_through(*time_s, L::plan(playback.start()).epoch_s());
                let run = playback.seek(steps, keep_going);
                run.map_or(Step::Working(0.0), |run| {
                    Step::Done(Reply::CloseUp { close_up: L::close_up(run, *time_s, floats) })
                })
            }
            Request::ExplainPage { run, region, cell, time_s } => {
                self.explain_page((run.clone(), *region, *cell), *time_s, keep_going)?
            }
            Request::Study { run, study } => self.study((run.clone(), *study), keep_going)?,
            _ => {
                return Err(Problem::new("this request concerns no single lab"));
            }
        };
        Ok(match step {
            Step::Working(progress) => Reply::Pending { progress },
            Step::Done(reply) => reply,
        })
    }
}

impl<L: Lab> LabDesk<L> {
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
        library: &Library,
        keep_going: KeepGoing,
    ) -> Result<Step<Rc<L::Experiment>>> {
        let experiment = match &self.resolved {
            Some((known, experiment)) if known == text => experiment.clone(),
            _ => {
                let (scenario, here) = (Self::read(text)?, |problem| locate(problem, text));
                if let Step::Working(share) =
                    self.lab.prepare(&scenario, library, keep_going).map_err(here)?
                {
                    return Ok(Step::Working(share));
                }
                Rc::new(self.lab.experiment(scenario, library).map_err(here)?)
            }
        };
        self.resolved = Some((text.to_owned(), experiment.clone()));
        self.runs.register(&experiment);
        Ok(Step::Done(experiment))
    }

    fn load(&mut self, text: &str, library: &Library, keep_going: KeepGoing) -> Result<Step<Reply>> {
        if let Some((name, hash)) = L::file(&Self::read(text)?.spec).filter(|(_, hash)| !library.has(hash)) {
            let outcome = LoadOutcome::NeedsTrace { name: name.into(), hash: hash.into() };
            return Ok(Step::Done(Reply::Load { outcome }));
        }
        Ok(self.resolve(text, library, keep_going)?.map(|experiment| Reply::Load {
            outcome: LoadOutcome::Ready { scenario: Box::new(L::view(&experiment, library)) },
        }))
    }

    /// Finishes the runs that a headline, a comparison or the claims need, and answers from them.
    fn judge(
        &mut self,
        request: &Request,
        experiment: &L::Experiment,
        keep_going: KeepGoing,
    ) -> Result<Step<Reply>> {
        let (scenario, variants) = (L::scenario(experiment), L::variants(experiment));
        let needed = match request {
            Request::Headline { .. } => runs::plans(scenario.shown.iter().map(|&variant| &variants[variant])),
            Request::Claims { .. } if scenario.spec.claims.is_empty() => {
                return Ok(Step::Done(Reply::Claims { claims: Vec::new() }));
            }
            _ => runs::plans(variants),
        };
        if let Some(share) = self.runs.finish_all(&needed, keep_going)? {
            return Ok(Step::Working(share));
        }
        let finished = &|id: &str| self.runs.finished(id);
        Ok(Step::Done(match request {
            Request::Headline { .. } => {
                let (headline, reason) = L::headline(experiment, finished);
                Reply::Headline { headline, reason }
            }
            Request::Claims { .. } => {
                let step = labs::judge_claims_in_slices(&mut self.lab, experiment, finished, keep_going)?;
                return Ok(step.map(|claims| Reply::Claims { claims }));
            }
            _ => Reply::Compare { comparison: L::compare(experiment, finished) },
        }))
    }

    /// `key` is the run's id, a region and a cell.
    fn explain_page(
        &mut self,
        key: (String, u32, u32),
        time_s: f64,
        keep_going: KeepGoing,
    ) -> Result<Step<Reply>> {
        let start = self.runs.playback(&key.0)?.start();
        let steps = playback::steps_through(time_s, L::plan(start).epoch_s());
        let known = self.watchers.take(&key).filter(|run| run.steps() <= steps);
        let mut run = known.map_or_else(|| L::watching(start, key.1, key.2), Ok)?;
        let story = playback::advance(&mut run, steps, keep_going).then(|| L::story(&run)).flatten();
        let share = run.steps() as f64 / steps as f64;
        self.watchers.keep(key, run);
        Ok(story.map_or(Step::Working(share), |story| Step::Done(Reply::ExplainPage { story })))
    }

    fn study(&mut self, key: (String, StudyKind), keep_going: KeepGoing) -> Result<Step<Reply>> {
        let plan = L::plan(self.runs.playback(&key.0)?.start());
        let mut task = self.studies.take(&key).map_or_else(|| self.lab.study(plan, key.1), Ok)?;
        let step = playback::in_slice(keep_going, &mut task)?;
        if let Step::Working(_) = step {
            self.studies.keep(key, task);
        }
        Ok(step.map(|study| Reply::Study { study }))
    }
}
