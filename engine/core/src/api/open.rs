//! Opening a file in slices, and what it does to the scenario on screen: it replaces it, or joins it.

use super::library::Library;
use super::views::{FileRole, OpenedFile};
use crate::input::{Content, Opened, Opener, Step};
use crate::labs::placement::trace_scenario;
use crate::machine::cpu_list;
use crate::machine::spec::MachineSpec;
use crate::playback::KeepGoing;
use crate::problem::{Problem, Result};
use crate::scenario::document::{Document, locate};
use crate::scenario::spec::ScenarioSpec;
use crate::scenario::{self, Scenario, builtin, edit};
use crate::workload::recording::Recording;
use serde_json::Value;

/// Reading takes about this share of the time that opening a trace does.
const READING_SHARE: f64 = 0.7;

pub enum Opening {
    Reading(Box<Opener>),
    /// The library has the trace, and lays it out in pages.
    LayingOut {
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
    ) -> Result<Step<OpenedFile>> {
        loop {
            match self {
                Self::Reading(opener) => match opener.advance()? {
                    Step::Working(share) if !keep_going() => return Ok(Step::Working(READING_SHARE * share)),
                    Step::Working(_) => {}
                    Step::Done(Opened { inspection, hash, content, .. }) => {
                        let warnings = inspection.warnings.clone();
                        let (what, text) = match content {
                            Content::Trace(trace) => {
                                library.add(&hash, inspection, trace);
                                *self = Self::LayingOut { hash, warnings };
                                continue;
                            }
                            Content::Unusable(problem, _) => return Err(problem),
                            Content::Graph(_) => return Err(Problem::new("this is a graph, not a trace")),
                            Content::Toml(text) => with_toml(on_screen, text)?,
                            Content::Machine(topology) => {
                                let machine = MachineSpec::from_topology(name, &topology)?.to_brief_json();
                                (FileRole::Machine, on_machine(on_screen, &machine)?)
                            }
                        };
                        return Ok(Step::Done(OpenedFile { what, text, warnings }));
                    }
                },
                Self::LayingOut { hash, warnings } => {
                    return Ok(match library.prepare(hash, None, keep_going)? {
                        Step::Working(share) => Step::Working(READING_SHARE + (1.0 - READING_SHARE) * share),
                        Step::Done(recording) => {
                            let text = with_trace(on_screen, name, hash, &recording)?;
                            Step::Done(OpenedFile { what: FileRole::Trace, text, warnings: warnings.clone() })
                        }
                    });
                }
            }
        }
    }
}

fn with_toml(on_screen: Option<&str>, text: String) -> Result<(FileRole, String)> {
    let document = Document::parse(&text)?;
    if !scenario::is_machine_file(&document) {
        return Ok((FileRole::Scenario, text));
    }
    let machine = scenario::machine_file(&document).map_err(|problem| locate(problem, &text))?;
    Ok((FileRole::Machine, on_machine(on_screen, &machine)?))
}

fn on_machine(on_screen: Option<&str>, machine: &Value) -> Result<String> {
    let mut document = Document::parse(on_screen.unwrap_or(builtin::SCENARIOS[0].1))?;
    edit::drop_machine_events(&mut document)?;
    trace_scenario::set_machine(&mut document, machine)?;
    Ok(document.text())
}

fn with_trace(on_screen: Option<&str>, name: &str, hash: &str, recording: &Recording) -> Result<String> {
    let current = on_screen.and_then(|text| Scenario::new(Document::parse(text).ok()?).ok());
    let mut document = trace_scenario::document(name, hash, recording)?;
    match &current {
        Some(current) if current.spec.trace.as_ref().is_some_and(|awaited| awaited.hash == hash) => {
            return Ok(current.document.text());
        }
        Some(current) if is_its_host(&current.spec, recording) => {
            trace_scenario::set_machine(&mut document, &current.spec.machine.to_brief_json())?;
        }
        _ => {}
    }
    Ok(document.text())
}

/// Whether the machine on screen is one that the user brought, with its distances, and fits the trace.
fn is_its_host(current: &ScenarioSpec, recording: &Recording) -> bool {
    let nodes =
        current.machine.nodes.iter().map(|node| (node.id, cpu_list::parse(&node.cpus).unwrap_or_default()));
    let nodes: Vec<(u32, Vec<u32>)> = nodes.collect();
    let has = |cpu: &u16| nodes.iter().any(|(_, cpus)| cpus.contains(&u32::from(*cpu)));
    current.machine.distances.is_some()
        && match &recording.trace.topology {
            Some(topology) => topology
                .nodes
                .iter()
                .map(|node| (node.id, node.cpus.clone().unwrap_or_default()))
                .eq(nodes.iter().cloned()),
            // The host of another trace is kept only if this one's CPUs speak for it.
            None => recording.cpus.iter().all(has) && (current.trace.is_none() || !recording.cpus.is_empty()),
        }
}
