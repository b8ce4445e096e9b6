//! Answers requests. Long work advances while the host's `keep_going` allows, and resumes when the
//! same request comes again.

use super::catalog;
use super::library::Library;
use super::open::Opening;
use super::protocol::{Edit, Reply, Request};
use super::runs::{self, Runs};
use super::views::{FileRole, LoadOutcome};
use crate::input::{ByteSource, Opener, Step};
use crate::labs::placement::plan::Experiment;
use crate::labs::placement::run::Run;
use crate::labs::placement::{close_up, comparison, headline, outcome, overview, trace_scenario};
use crate::playback::{self, KeepGoing, Simulation};
use crate::problem::{Problem, Result};
use crate::scenario::document::{Document, locate};
use crate::scenario::{Scenario, edit};
use std::collections::BTreeMap;
use std::rc::Rc;

/// Pages whose history can be followed at once: one in each variant on stage.
const WATCHED_PAGES: usize = crate::limits::VARIANTS_ON_STAGE;
const WAITING_FILES: usize = 8;

pub struct Answer {
    pub reply: Reply,
    /// What the reply's spans point into.
    pub floats: Vec<f32>,
}

#[derive(Default)]
pub struct Session {
    library: Library,
    runs: Runs,
    files: BTreeMap<u32, Result<Opening>>,
    /// The latest scenario text and what it resolved to, since every slice of a request brings it again.
    resolved: Option<(String, Rc<Experiment>)>,
    /// Runs that replay for one page's history. They keep up with the playhead instead of restarting.
    watchers: Vec<(usize, Run)>,
}

impl Session {
    pub fn attach(&mut self, file: u32, source: Box<dyn ByteSource>) {
        // A cancelled read is never asked for again, and may hold a lot.
        while self.files.len() >= WAITING_FILES {
            self.files.pop_first();
        }
        self.files.insert(file, Opener::new(source, None).map(|opener| Opening::Reading(Box::new(opener))));
    }

    pub fn handle(&mut self, request: &Request, keep_going: KeepGoing) -> Answer {
        let mut floats = Vec::new();
        let reply =
            self.answer(request, keep_going, &mut floats).unwrap_or_else(|problem| Reply::Failed { problem });
        Answer { reply, floats }
    }

    fn answer(&mut self, request: &Request, keep_going: KeepGoing, floats: &mut Vec<f32>) -> Result<Reply> {
        Ok(match request {
            Request::Catalog => Reply::Catalog { catalog: catalog::catalog()? },
            Request::Load { text } => self.load(text, keep_going)?,
            Request::Edit { text, edits } => self.edit(text, edits, keep_going)?,
            Request::Compute { run } => {
                let playback = self.runs.playback(run)?;
                match playback.finish(keep_going) {
                    true => Reply::Compute { result: outcome::result(playback, floats) },
                    false => Reply::Pending { progress: playback.head().total.progress },
                }
            }
            Request::Headline { text } => self.headline(text, keep_going)?,
            Request::Compare { text } => self.when_finished(text, keep_going, |experiment, runs| {
                Ok(Reply::Compare { comparison: comparison::compare(experiment, |id| runs.finished(id)) })
            })?,
            Request::Claims { text } if self.resolve(text)?.scenario.spec.claims.is_empty() => {
                Reply::Claims { claims: Vec::new() }
            }
            Request::Claims { text } => self.when_finished(text, keep_going, |experiment, runs| {
                Ok(Reply::Claims { claims: comparison::judge_claims(experiment, |id| runs.finished(id))? })
            })?,
            Request::CloseUp { run, time_s } => {
                let playback = self.runs.playback(run)?;
                let steps = playback.start().plan.steps_through(*time_s);
                let run = playback.seek(steps, keep_going);
                run.map_or(Reply::Pending { progress: 0.0 }, |run| Reply::CloseUp {
                    close_up: close_up::close_up(run, floats),
                })
            }
            Request::ExplainPage { run, region, cell, time_s } => {
                self.explain_page(run, (*region, *cell), *time_s, keep_going)?
            }
            Request::Study { .. } => return Err(Problem::new("this lab has no studies")),
            Request::Open { file, name, text } => self.open(*file, name, text.as_deref(), keep_going)?,
        })
    }

    fn resolve(&mut self, text: &str) -> Result<Rc<Experiment>> {
        let experiment = match &self.resolved {
            Some((known, experiment)) if known == text => experiment.clone(),
            _ => {
                let experiment = Scenario::new(Document::parse(text)?)
                    .and_then(|scenario| self.library.experiment(scenario));
                Rc::new(experiment.map_err(|problem| locate(problem, text))?)
            }
        };
        self.resolved = Some((text.to_owned(), experiment.clone()));
        self.runs.register(&experiment);
        Ok(experiment)
    }

    fn load(&mut self, text: &str, keep_going: KeepGoing) -> Result<Reply> {
        let spec = Scenario::new(Document::parse(text)?).map_err(|problem| locate(problem, text))?.spec;
        if let Some(trace) = &spec.trace {
            if self.library.inspection(&trace.hash).is_none() {
                return Ok(Reply::Load {
                    outcome: LoadOutcome::NeedsTrace { name: trace.name.clone(), hash: trace.hash.clone() },
                });
            }
            if let Step::Working(progress) = self.library.prepare(&trace.hash, spec.page_size, keep_going)? {
                return Ok(Reply::Pending { progress });
            }
        }
        let experiment = self.resolve(text)?;
        let inspection = spec.trace.and_then(|trace| self.library.inspection(&trace.hash));
        Ok(Reply::Load {
            outcome: LoadOutcome::Ready { scenario: Box::new(overview::view(&experiment, inspection)) },
        })
    }

    fn edit(&mut self, text: &str, edits: &[Edit], keep_going: KeepGoing) -> Result<Reply> {
        let mut document = Document::parse(text)?;
        for edit in edits {
            match edit {
                Edit::Set { key, value } if key == "machine" => {
                    edit::drop_machine_events(&mut document)?;
                    trace_scenario::set_machine(&mut document, value)?;
                }
                _ => edit::apply(&mut document, edit)?,
            }
        }
        let text = document.text();
        Ok(match self.load(&text, keep_going).map_err(without_place)? {
            Reply::Pending { progress } => Reply::Pending { progress },
            _ => Reply::Edit { text },
        })
    }

    fn headline(&mut self, text: &str, keep_going: KeepGoing) -> Result<Reply> {
        let experiment = self.resolve(text)?;
        let on_stage =
            runs::plans(experiment.scenario.shown.iter().map(|&variant| &experiment.variants[variant]));
        if let Some(progress) = self.runs.finish_all(&on_stage, keep_going)? {
            return Ok(Reply::Pending { progress });
        }
        let (headline, reason) = headline::headline(&experiment, &|id| self.runs.finished(id));
        Ok(Reply::Headline { headline, reason })
    }

    fn when_finished(
        &mut self,
        text: &str,
        keep_going: KeepGoing,
        reply: impl FnOnce(&Experiment, &Runs) -> Result<Reply>,
    ) -> Result<Reply> {
        let experiment = self.resolve(text)?;
        match self.runs.finish_all(&runs::plans(&experiment.variants), keep_going)? {
            Some(progress) => Ok(Reply::Pending { progress }),
            None => reply(&experiment, &self.runs),
        }
    }

    fn explain_page(
        &mut self,
        id: &str,
        (region, cell): (u32, u32),
        time_s: f64,
        keep_going: KeepGoing,
    ) -> Result<Reply> {
        let start = self.runs.playback(id)?.start();
        let (page, steps) =
            (close_up::page_in_cell(&start.kernel.layout, region, cell)?, start.plan.steps_through(time_s));
        let known = self
            .watchers
            .iter()
            .position(|(watched, run)| *watched == page && run.plan.id == id && run.steps() <= steps);
        let (_, mut run) =
            known.map_or_else(|| (page, start.watching(page)), |index| self.watchers.remove(index));
        let story = playback::advance(&mut run, steps, keep_going).then(|| close_up::story(&run)).flatten();
        let progress = run.steps() as f64 / steps as f64;
        if self.watchers.len() == WATCHED_PAGES {
            self.watchers.remove(0);
        }
        self.watchers.push((page, run));
        Ok(story.map_or(Reply::Pending { progress }, |story| Reply::ExplainPage { story }))
    }

    fn open(
        &mut self,
        file: u32,
        name: &str,
        on_screen: Option<&str>,
        keep_going: KeepGoing,
    ) -> Result<Reply> {
        let mut opening = self
            .files
            .remove(&file)
            .ok_or_else(|| Problem::new("no file is attached under this number"))??;
        match opening.advance(&mut self.library, name, on_screen, keep_going)? {
            Step::Working(progress) => {
                self.files.insert(file, Ok(opening));
                Ok(Reply::Pending { progress })
            }
            Step::Done(opened) => {
                let checked = self.load(&opened.text, keep_going);
                checked.map_err(|problem| {
                    if opened.what == FileRole::Scenario { problem } else { without_place(problem) }
                })?;
                Ok(Reply::Open { opened })
            }
        }
    }
}

/// For a problem in a text that the engine wrote and the user never saw.
fn without_place(problem: Problem) -> Problem {
    Problem { line: None, column: None, ..problem }
}
