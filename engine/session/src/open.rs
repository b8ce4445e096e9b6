//! Opening a file in slices, and what it does to the scenario on screen: it replaces it, or joins it.

use crate::handler::Handler;
use crate::host_files::HostFile;
use crate::labs::{self, Listing};
use crate::protocol::{FileRole, OpenedFile};
use numalab_base::{KeepGoing, Problem, Progress, Result, progress};
use numalab_lab::scenario::document::locate;
use numalab_lab::scenario::file_keys::File;
use numalab_lab::scenario::{self, own_machine};
use numalab_lab::{Document, InputStore};
use numalab_model::trace::Trace;
use numalab_readers::{ByteSource, Content, Opened, Opener};

/// Reading takes about this share of the time that opening a trace does.
const READING_SHARE: f64 = 0.7;

pub type FindNames = fn(&mut Trace);

pub enum Opening {
    Attached(Box<dyn ByteSource>),
    Reading(Box<Opener>, Option<FindNames>),
    /// The store has the trace, and the lab on screen takes it up.
    Joining {
        hash: String,
        warnings: Vec<String>,
    },
}

impl Opening {
    pub fn advance(
        &mut self,
        inputs: &mut InputStore,
        handlers: &[Box<dyn Handler>],
        name: &str,
        on_screen: Option<&str>,
        keep_going: KeepGoing,
        floats: &mut Vec<f32>,
    ) -> Result<Progress<OpenedFile>> {
        let on_screen = on_screen.and_then(|text| Document::parse(text).ok());
        let on_screen = on_screen.as_ref();
        loop {
            match self {
                Self::Attached(_) => return Err(Problem::new("this file has not been looked at")),
                Self::Reading(opener, find_names) => match progress::in_slice(keep_going, || {
                    opener.advance()
                })? {
                    Progress::Working(share) => return Ok(Progress::Working(READING_SHARE * share)),
                    Progress::Done(Opened { inspection, hash, content, .. }) => {
                        let warnings =
                            Vec::from_iter(inspection.warnings.iter().map(|warning| warning.text.clone()));
                        let (what, text) = match content {
                            Content::Trace(mut trace) => {
                                find_names.inspect(|find| find(&mut trace));
                                inputs.add(&hash, inspection, trace);
                                *self = Self::Joining { hash, warnings };
                                continue;
                            }
                            Content::Unusable(problem, _) => return Err(problem),
                            Content::Trial(trial) => {
                                let opened = OpenedFile::new(FileRole::Trial, String::new(), warnings);
                                return Ok(Progress::Done(OpenedFile { trial: Some(trial), ..opened }));
                            }
                            Content::Graph(graph) => {
                                inputs.add_graph(&hash, graph);
                                let (handler, file) = (
                                    &handlers[lab_with("graph", on_screen).index],
                                    File { name, hash: &hash, is_graph: true },
                                );
                                let document = progress::complete(|| {
                                    handler.on_file(&file, on_screen, inputs, &mut || true)
                                })?;
                                (FileRole::Graph, document.text())
                            }
                            Content::Toml(text) => with_toml(on_screen, handlers, text)?,
                            Content::Counters(_)
                            | Content::Session(_)
                            | Content::Machine(_)
                            | Content::Measured(..) => {
                                let file = HostFile { name, content, pasted: opener.pasted(), warnings };
                                let awaiting = || awaiting_machine(on_screen, handlers);
                                return file.open(on_screen, awaiting, inputs, floats).map(Progress::Done);
                            }
                        };
                        return Ok(Progress::Done(OpenedFile::new(what, text, warnings)));
                    }
                },
                Self::Joining { hash, warnings } => {
                    let file = File { name, hash, is_graph: false };
                    let step = handlers[lab_with("trace", on_screen).index]
                        .on_file(&file, on_screen, inputs, keep_going)?;
                    return Ok(match step {
                        Progress::Working(share) => {
                            Progress::Working(READING_SHARE + (1.0 - READING_SHARE) * share)
                        }
                        Progress::Done(document) => Progress::Done(OpenedFile::new(
                            FileRole::Trace,
                            document.text(),
                            warnings.clone(),
                        )),
                    });
                }
            }
        }
    }
}

fn with_toml(
    on_screen: Option<&Document>,
    handlers: &[Box<dyn Handler>],
    text: String,
) -> Result<(FileRole, String)> {
    let document = Document::parse(&text)?;
    match document.to_json()["kind"].as_str() {
        Some("lesson") => return Ok((FileRole::Lesson, text)),
        Some("assignment") => return Ok((FileRole::Assignment, text)),
        _ if !scenario::is_machine_file(&document) => return Ok((FileRole::Scenario, text)),
        _ => {}
    }
    let machine = scenario::machine_file(&document).map_err(|problem| locate(problem, &text))?;
    let mut document = awaiting_machine(on_screen, handlers)?;
    own_machine::set_machine(&mut document, &machine)?;
    Ok((FileRole::Machine, document.text()))
}

/// The lab on screen if its scenarios have this key, or else the first lab whose scenarios do.
fn lab_with(key: &str, on_screen: Option<&Document>) -> Listing {
    let (current, all) = (on_screen.and_then(|document| labs::of(document).ok()), labs::listed());
    current.into_iter().chain(all.iter().copied()).find(|lab| lab.has_key(key)).unwrap_or(all[0])
}

/// The scenario that a new machine joins, without what it said of its old machine.
fn awaiting_machine(on_screen: Option<&Document>, handlers: &[Box<dyn Handler>]) -> Result<Document> {
    let lab = lab_with("machine", on_screen);
    let current = on_screen.filter(|document| labs::of(document).is_ok_and(|own| own.id == lab.id));
    let mut document = current.cloned().map_or_else(|| Document::parse(lab.scenarios[0].1), Ok)?;
    handlers[lab.index].forget_machine(&mut document)?;
    Ok(document)
}
