//! What an opened file does to the scenario on screen: it replaces it, or joins it.

use super::library::Library;
use super::views::{FileRole, OpenedFile};
use crate::input::{Content, Opened};
use crate::labs::placement::trace_scenario;
use crate::machine::cpu_list;
use crate::machine::spec::MachineSpec;
use crate::problem::Result;
use crate::scenario::document::{Document, locate};
use crate::scenario::{self, Scenario, builtin};
use crate::workload::recording::Recording;
use serde_json::Value;

pub fn adopt(
    library: &mut Library,
    name: &str,
    opened: Opened,
    on_screen: Option<&str>,
) -> Result<OpenedFile> {
    let Opened { inspection, hash, content, .. } = opened;
    let warnings = inspection.warnings.clone();
    let (what, text) = match content {
        Content::Unusable(problem) => return Err(problem),
        Content::Machine(topology) => (
            FileRole::Machine,
            on_machine(on_screen, &MachineSpec::from_topology(name, &topology)?.to_brief_json())?,
        ),
        Content::Toml(text) => match Document::parse(&text)? {
            document if scenario::is_machine_file(&document) => {
                let machine = scenario::machine_file(&document).map_err(|problem| locate(problem, &text))?;
                (FileRole::Machine, on_machine(on_screen, &machine)?)
            }
            _ => (FileRole::Scenario, text),
        },
        Content::Trace(trace) => {
            let recording = library.add(&hash, inspection, trace);
            (FileRole::Trace, with_trace(on_screen, name, &hash, &recording)?)
        }
    };
    Ok(OpenedFile { what, text, warnings })
}

fn on_machine(on_screen: Option<&str>, machine: &Value) -> Result<String> {
    let mut document = Document::parse(on_screen.unwrap_or(builtin::SCENARIOS[0].1))?;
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
        Some(current) if is_its_host(&current.spec.machine, recording) => {
            trace_scenario::set_machine(&mut document, &current.spec.machine.to_brief_json())?;
        }
        _ => {}
    }
    Ok(document.text())
}

/// Whether a machine that the user brought, with its distances, is the one that made the trace.
fn is_its_host(machine: &MachineSpec, recording: &Recording) -> bool {
    let nodes: Vec<(u32, Vec<u32>)> =
        machine.nodes.iter().map(|node| (node.id, cpu_list::parse(&node.cpus).unwrap_or_default())).collect();
    let node_of = |cpu: &u16| nodes.iter().position(|(_, cpus)| cpus.contains(&u32::from(*cpu)));
    machine.distances.is_some()
        && match &recording.trace.topology {
            Some(topology) => topology
                .nodes
                .iter()
                .map(|node| (node.id, node.cpus.clone().unwrap_or_default()))
                .eq(nodes.iter().cloned()),
            // With all of its CPUs on one node, a trace gives no sign of belonging to this machine.
            None => {
                let used: Option<std::collections::BTreeSet<usize>> =
                    recording.cpus.iter().map(node_of).collect();
                used.is_some_and(|used| {
                    used.len() > 1 && recording.layout.threads.len() <= 4 * recording.cpus.len()
                })
            }
        }
}
