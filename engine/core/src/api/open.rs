//! Opening a file in slices, and what it does to the scenario on screen: it replaces it, or joins it.

use super::library::Library;
use super::views::{FileRole, OpenedFile};
use crate::counters::Counters;
use crate::input::{ByteSource, Content, Opened, Opener, Step};
use crate::labs::placement::trace_scenario;
use crate::labs::{self, Lab as _, coherence, paging, persistence, vm};
use crate::playback::{self, KeepGoing};
use crate::problem::{Problem, Result};
use crate::scenario::document::{Document, locate};
use crate::scenario::spec::{Lab, LabKeys};
use crate::scenario::{self, Scenario, builtin, edit, own_machine};
use crate::with_lab;

/// Reading takes about this share of the time that opening a trace does.
const READING_SHARE: f64 = 0.7;

pub enum Opening {
    Attached(Box<dyn ByteSource>),
    Reading(Box<Opener>),
    /// The library has the trace, and the lab on screen takes it up.
    Joining {
        hash: String,
        warnings: Vec<String>,
    },
}

impl Opening {
    pub fn advance(
        &mut self,
        library: &mut Library,
        name: &str,
        on_screen: Option<&str>,
        keep_going: KeepGoing,
        floats: &mut Vec<f32>,
    ) -> Result<Step<OpenedFile>> {
        let on_screen = on_screen.and_then(|text| Document::parse(text).ok());
        let on_screen = on_screen.as_ref();
        loop {
            match self {
                Self::Attached(_) => return Err(Problem::new("this file has not been looked at")),
                Self::Reading(opener) => match playback::in_slice(keep_going, || opener.advance())? {
                    Step::Working(share) => return Ok(Step::Working(READING_SHARE * share)),
                    Step::Done(Opened { inspection, hash, content, .. }) => {
                        let mut warnings =
                            Vec::from_iter(inspection.warnings.iter().map(|warning| warning.text.clone()));
                        let (what, text) = match content {
                            Content::Trace(trace) => {
                                library.add(&hash, inspection, trace);
                                *self = Self::Joining { hash, warnings };
                                continue;
                            }
                            Content::Unusable(problem, _) => return Err(problem),
                            Content::Counters(counters) => {
                                return with_counters(&counters, on_screen, warnings, floats).map(Step::Done);
                            }
                            Content::Graph(graph) => {
                                library.add_graph(&hash, graph);
                                (FileRole::Graph, on_graph(name, &hash, on_screen)?.text())
                            }
                            Content::Toml(text) => with_toml(on_screen, text)?,
                            Content::Machine(ref topology) | Content::Measured(ref topology, _) => {
                                let mut document = awaiting_machine(on_screen)?;
                                library.check_listing(&document, topology)?;
                                warnings.extend(own_machine::adopt_host(
                                    &mut document,
                                    name,
                                    topology,
                                    content.speeds(),
                                )?);
                                (FileRole::Machine, document.text())
                            }
                        };
                        return Ok(Step::Done(OpenedFile { what, text, warnings, counters: None }));
                    }
                },
                Self::Joining { hash, warnings } => {
                    let lab = on_screen.and_then(|document| scenario::lab_of(document).ok());
                    let lab = lab.filter(|lab| matches!(lab, Lab::Paging | Lab::Coherence));
                    let step = with_lab!(lab.unwrap_or(Lab::Placement), L => match awaiting::<L>(on_screen, hash) {
                        Some(document) => Step::Done(document),
                        None => L::on_trace(name, hash, checked(on_screen).as_ref(), library, keep_going)?,
                    });
                    return Ok(match step {
                        Step::Working(share) => Step::Working(READING_SHARE + (1.0 - READING_SHARE) * share),
                        Step::Done(document) => Step::Done(OpenedFile {
                            what: FileRole::Trace,
                            text: document.text(),
                            warnings: warnings.clone(),
                            counters: None,
                        }),
                    });
                }
            }
        }
    }
}

/// The scenario of another lab for this one's trace.
pub fn moved(
    document: &Document,
    lab: Lab,
    library: &Library,
    keep_going: KeepGoing,
) -> Result<Step<Document>> {
    let trace = &document.to_json()["trace"];
    let (name, hash) = (trace["name"].as_str().unwrap_or_default(), trace["hash"].as_str());
    let hash = hash.ok_or_else(|| Problem::new("only a scenario with a trace can move to another lab"))?;
    with_lab!(lab, L => L::on_trace(name, hash, None, library, keep_going))
}

/// The scenario on screen, if it is a valid one of this lab.
fn checked<K: LabKeys>(on_screen: Option<&Document>) -> Option<Scenario<K>> {
    Scenario::read(on_screen?.clone()).ok()
}

/// The scenario on screen, if it runs on this file.
fn awaiting<L: labs::Lab>(on_screen: Option<&Document>, hash: &str) -> Option<Document> {
    let scenario = checked::<L::Keys>(on_screen)?;
    (L::file(&scenario.spec)?.1 == hash).then_some(scenario.document)
}

/// Two labs run PageRank. A graph goes to the paging lab unless the other is on screen.
fn on_graph(name: &str, hash: &str, on_screen: Option<&Document>) -> Result<Document> {
    match on_screen.and_then(|document| scenario::lab_of(document).ok()) {
        Some(Lab::Coherence) => awaiting::<coherence::Coherence>(on_screen, hash)
            .map_or_else(|| coherence::file_scenario::of_graph(name, hash, checked(on_screen).as_ref()), Ok),
        _ => awaiting::<paging::Paging>(on_screen, hash)
            .map_or_else(|| paging::file_scenario::of_graph(name, hash, checked(on_screen).as_ref()), Ok),
    }
}

/// A snapshot of a process also tells the replay on screen how much memory must fit.
fn with_counters(
    counters: &Counters,
    on_screen: Option<&Document>,
    mut warnings: Vec<String>,
    floats: &mut Vec<f32>,
) -> Result<OpenedFile> {
    warnings.retain(|warning| *warning != counters.refusal().to_string());
    let mut document = on_screen.cloned().map_or_else(|| Document::parse(builtin::SCENARIOS[0].1), Ok)?;
    if scenario::lab_of(&document) == Ok(Lab::Placement)
        && trace_scenario::adopt_snapshot(&mut document, counters)?
    {
        warnings.push("The snapshot now bounds the memory held, if it is of this trace's processes.".into());
    }
    Ok(OpenedFile {
        what: FileRole::Counters,
        text: document.text(),
        warnings,
        counters: Some(Box::new(counters.view(floats))),
    })
}

fn with_toml(on_screen: Option<&Document>, text: String) -> Result<(FileRole, String)> {
    let document = Document::parse(&text)?;
    match document.to_json()["kind"].as_str() {
        Some("lesson") => return Ok((FileRole::Lesson, text)),
        Some("assignment") => return Ok((FileRole::Assignment, text)),
        _ if !scenario::is_machine_file(&document) => return Ok((FileRole::Scenario, text)),
        _ => {}
    }
    let machine = scenario::machine_file(&document).map_err(|problem| locate(problem, &text))?;
    let mut document = awaiting_machine(on_screen)?;
    own_machine::set_machine(&mut document, &machine)?;
    Ok((FileRole::Machine, document.text()))
}

fn awaiting_machine(on_screen: Option<&Document>) -> Result<Document> {
    let has_machine = |document: &&Document| {
        matches!(scenario::lab_of(document), Ok(Lab::Placement | Lab::Vm | Lab::Persistence))
    };
    let mut document = on_screen
        .filter(has_machine)
        .cloned()
        .map_or_else(|| Document::parse(builtin::SCENARIOS[0].1), Ok)?;
    match scenario::lab_of(&document)? {
        Lab::Vm => vm::drop_node_choices(&mut document)?,
        Lab::Persistence => persistence::drop_node_choices(&mut document)?,
        _ => edit::drop_machine_events(&mut document)?,
    }
    Ok(document)
}
