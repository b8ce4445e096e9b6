//! Answers requests. Long work advances while the host's `keep_going` allows, and resumes when the
//! same request comes again.

use crate::catalog;
use crate::code_files::CodeFile;
use crate::explorer::Explorer;
use crate::handler::{Handler, LabHandler};
use crate::labs::{self, FirstLab};
use crate::open::{FindNames, Opening};
use crate::protocol::{FileRole, OpenedFile, Reply, Request, erased};
use numalab_advisor::diagnose::{Notes, SNIPPET, diagnose};
use numalab_advisor::plan;
use numalab_base::problem::Part;
use numalab_base::{KeepGoing, Problem, Progress, Result};
use numalab_lab::scenario::document::locate;
use numalab_lab::scenario::file_keys::File;
use numalab_lab::{Document, Edit, InputStore};
use numalab_readers::{ByteSource, Opener, SessionReader};
use std::collections::BTreeMap;

const WAITING_FILES: usize = 8;

pub struct Answer {
    pub reply: Reply,
    /// What the reply's spans point into.
    pub floats: Vec<f32>,
}

pub struct Session {
    inputs: InputStore,
    /// In the order of the labs' list.
    handlers: Vec<Box<dyn Handler>>,
    explorer: Explorer,
    files: BTreeMap<u32, Opening>,
    /// See [`CodeFile::add_to`].
    half_binary: Option<Vec<u8>>,
    /// For a host with files of its own, in which it can look for a trace's binaries.
    pub find_names: Option<FindNames>,
    /// The way to the readers and the explorer. A build that never sets it leaves their code out.
    on_files: Option<AnswerOnFiles>,
}

type AnswerOnFiles = fn(&mut Session, &Request, KeepGoing, &mut Vec<f32>) -> Result<Reply>;

impl Default for Session {
    fn default() -> Self {
        let mut handlers = Vec::new();
        labs::for_each_lab(&mut handlers);
        Self { handlers, on_files: Some(Self::answer_on_files), ..Self::starter() }
    }
}

impl Session {
    /// Enough for the first screen: the placement lab, without files.
    pub fn starter() -> Self {
        Self {
            inputs: InputStore::default(),
            handlers: vec![Box::new(LabHandler::<FirstLab>::new())],
            explorer: Explorer::default(),
            files: BTreeMap::new(),
            half_binary: None,
            find_names: None,
            on_files: None,
        }
    }

    pub fn attach(&mut self, file: u32, source: Box<dyn ByteSource>) {
        // A cancelled read is never asked for again, and may hold a lot.
        while self.files.len() >= WAITING_FILES {
            self.files.pop_first();
        }
        self.files.insert(file, Opening::Attached(source));
    }

    pub fn handle(&mut self, request: &Request, keep_going: KeepGoing) -> Answer {
        let mut floats = Vec::new();
        let reply =
            self.answer(request, keep_going, &mut floats).unwrap_or_else(|problem| Reply::Failed { problem });
        Answer { reply, floats }
    }

    fn answer(&mut self, request: &Request, keep_going: KeepGoing, floats: &mut Vec<f32>) -> Result<Reply> {
        let handler = match request {
            Request::Catalog => {
                let schemas = self.handlers.iter().map(|handler| handler.schema());
                return Ok(Reply::Catalog { catalog: catalog::catalog(schemas)? });
            }
            Request::Edit { text, edits } => return self.edit(text, edits, keep_going),
            Request::Open { .. }
            | Request::Preview { .. }
            | Request::Plan { .. }
            | Request::PlanScenario { .. }
            | Request::Diagnose { .. }
            | Request::Overview { .. }
            | Request::Views { .. }
            | Request::Verdict { .. }
            | Request::Contrast { .. }
            | Request::Report { .. } => {
                return self.on_files.ok_or_else(|| Part::Labs.missing())?(self, request, keep_going, floats);
            }
            Request::Load { text }
            | Request::Headline { text }
            | Request::Compare { text }
            | Request::Claims { text } => {
                labs::of(&Document::parse(text)?).map_err(|problem| locate(problem, text))?.index
            }
            Request::Compute { run }
            | Request::CloseUp { run, .. }
            | Request::ExplainPage { run, .. }
            | Request::Study { run, .. } => {
                // Any handler refuses a run that none has.
                self.handlers.iter().position(|handler| handler.has_run(run)).unwrap_or(0)
            }
        };
        if matches!(request, Request::Load { .. }) {
            let others = self.handlers.iter_mut().enumerate().filter(|(other, _)| *other != handler);
            others.for_each(|(_, other)| other.make_room());
        }
        let handler = self.handlers.get_mut(handler).ok_or_else(|| Part::Labs.missing())?;
        handler.answer(request, &self.inputs, keep_going, floats)
    }

    fn handler(&self, index: usize) -> Result<&dyn Handler> {
        self.handlers.get(index).map(Box::as_ref).ok_or_else(|| Part::Labs.missing())
    }

    fn answer_on_files(
        &mut self,
        request: &Request,
        keep_going: KeepGoing,
        floats: &mut Vec<f32>,
    ) -> Result<Reply> {
        match request {
            Request::Open { file, name, text, columns } => {
                let opening = match self.take(*file)? {
                    Opening::Attached(mut source) => {
                        if let Some(code) = CodeFile::read(name, source.as_mut())? {
                            return self.open_code(code, name, text.as_deref().unwrap_or_default());
                        }
                        let opener = Opener::with_columns(source, None, columns.clone().unwrap_or_default())?;
                        Opening::Reading(Box::new(opener), self.find_names)
                    }
                    under_way => under_way,
                };
                self.open((*file, opening), name, text.as_deref(), keep_going, floats)
            }
            Request::Preview { file } => match self.take(*file)? {
                Opening::Attached(source) => {
                    Ok(Reply::Preview { table: erased(&numalab_readers::preview(source)?) })
                }
                _ => Err(Problem::new("this file is being read")),
            },
            Request::Diagnose { pasted } => {
                let mut reader = SessionReader::default();
                reader.add_file(None, Box::new(pasted.clone().into_bytes()))?;
                let diagnosis = erased(&diagnose(&reader.finish(), Vec::new(), Notes::default()));
                Ok(Reply::Diagnose { diagnosis, snippet: SNIPPET })
            }
            Request::Overview { text }
            | Request::Views { text, .. }
            | Request::Verdict { text }
            | Request::Contrast { text, .. }
            | Request::Report { text, .. } => {
                self.explorer.answer(text, request, &self.inputs, keep_going, floats)
            }
            Request::Plan { host, form } => {
                Ok(Reply::Plan { plan: erased(&plan::plan(host.machine()?, form)?) })
            }
            Request::PlanScenario { host, form, options } => {
                Ok(Reply::PlanScenario { text: plan::scenario(host.machine()?, form, options)? })
            }
            _ => Err(Problem::new("this request concerns no file")),
        }
    }

    /// `text` is the scenario on screen, which stays as it is.
    fn open_code(&mut self, code: CodeFile, name: &str, text: &str) -> Result<Reply> {
        let scenario = Document::parse(text).map(|document| document.to_json()).unwrap_or_default();
        let remark = match scenario["trace"]["hash"].as_str().filter(|hash| self.inputs.has(hash)) {
            Some(hash) => {
                self.explorer = Explorer::default();
                self.inputs.rename(hash, |trace| code.add_to(trace, name, &mut self.half_binary))??
            }
            None => "This is a program or a source file, which is used only to name the code in a trace. Open the trace first, or both together.".into(),
        };
        Ok(Reply::Open { opened: erased(&OpenedFile::new(FileRole::Code, text.into(), vec![remark])) })
    }

    fn load(&mut self, text: &str, keep_going: KeepGoing) -> Result<Reply> {
        self.answer(&Request::Load { text: text.into() }, keep_going, &mut Vec::new())
    }

    fn edit(&mut self, text: &str, edits: &[Edit], keep_going: KeepGoing) -> Result<Reply> {
        let mut document = Document::parse(text)?;
        for edit in edits {
            match edit {
                Edit::MoveToLab { lab, only } => {
                    match self.moved(&document, lab, keep_going)? {
                        Progress::Working(progress) => return Ok(Reply::Pending { progress }),
                        Progress::Done(moved) => document = moved,
                    }
                    if let Some(only) = only.filter(|only| *only != Default::default()) {
                        document.set("trace.only", &serde_json::json!(only))?;
                    }
                }
                // A text with a wrong `lab` can still be mended by setting that key.
                _ => {
                    self.handler(labs::of(&document).map_or(0, |lab| lab.index))?.edit(&mut document, edit)?
                }
            }
        }
        let text = document.text();
        Ok(match self.load(&text, keep_going).map_err(without_place)? {
            Reply::Pending { progress } => Reply::Pending { progress },
            _ => Reply::Edit { text },
        })
    }

    /// The scenario of another lab for this one's trace.
    fn moved(&self, document: &Document, lab: &str, keep_going: KeepGoing) -> Result<Progress<Document>> {
        let trace = &document.to_json()["trace"];
        let (name, hash) = (trace["name"].as_str().unwrap_or_default(), trace["hash"].as_str());
        let hash =
            hash.ok_or_else(|| Problem::new("only a scenario with a trace can move to another lab"))?;
        let file = File { name, hash, is_graph: false };
        self.handler(labs::named(lab)?.index)?.on_file(&file, None, &self.inputs, keep_going)
    }

    fn take(&mut self, file: u32) -> Result<Opening> {
        self.files.remove(&file).ok_or_else(|| Problem::new("no file is attached under this number"))
    }

    fn open(
        &mut self,
        (file, mut opening): (u32, Opening),
        name: &str,
        on_screen: Option<&str>,
        keep_going: KeepGoing,
        floats: &mut Vec<f32>,
    ) -> Result<Reply> {
        match opening.advance(&mut self.inputs, &self.handlers, name, on_screen, keep_going, floats)? {
            Progress::Working(progress) => {
                self.files.insert(file, opening);
                Ok(Reply::Pending { progress })
            }
            Progress::Done(opened)
                if matches!(
                    opened.what,
                    FileRole::Lesson | FileRole::Assignment | FileRole::Trial | FileRole::Pasted
                ) =>
            {
                Ok(Reply::Open { opened: erased(&opened) })
            }
            Progress::Done(opened) => {
                let checked = self.load(&opened.text, keep_going);
                checked.map_err(|problem| {
                    if opened.what == FileRole::Scenario { problem } else { without_place(problem) }
                })?;
                Ok(Reply::Open { opened: erased(&opened) })
            }
        }
    }
}

/// For a problem in a text that the engine wrote and the user never saw.
fn without_place(problem: Problem) -> Problem {
    Problem { line: None, column: None, ..problem }
}
