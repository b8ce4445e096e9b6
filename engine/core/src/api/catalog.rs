//! What ships with the engine: labs with their scenarios, policies and metrics, and machines.

use super::views::{Catalog, LabEntry, MachineEntry, ScenarioEntry};
use crate::input::{Recorded, fault_recording_command, recording_command};
use crate::labs::Lab;
use crate::problem::Result;
use crate::scenario::builtin;
use crate::scenario::document::Document;
use crate::scenario::spec::{self, LabKeys};
use crate::with_lab;

pub fn catalog() -> Result<Catalog> {
    let machines = builtin::MACHINES.iter().map(|&(id, _)| {
        let machine = builtin::machine(id)?;
        let text = |key: &str| machine[key].as_str().unwrap_or_default().to_owned();
        Ok(MachineEntry { id: id.into(), name: text("name"), summary: text("summary") })
    });
    let labs = spec::Lab::ALL.into_iter().map(|lab| with_lab!(lab, L => entry::<L>()));
    let labs: Vec<LabEntry> = labs.collect::<Result<_>>()?;
    let LabEntry { scenarios, policies, metrics, schema, .. } = labs[spec::Lab::Placement as usize].clone();
    let mut recording_commands = recording_command(None, None, Recorded::USUAL);
    recording_commands.push(fault_recording_command(None, Recorded::USUAL));
    Ok(Catalog {
        labs,
        scenarios,
        machines: machines.collect::<Result<_>>()?,
        policies,
        metrics,
        recording_commands,
        schema,
    })
}

fn entry<L: Lab>() -> Result<LabEntry> {
    let scenarios = L::SCENARIOS.iter().map(|&(id, text)| {
        // Not through the lab's own types, whose code the first screen's engine leaves out.
        let json = Document::parse(text)?.to_json();
        let [title, question] =
            ["title", "question"].map(|key| json[key].as_str().unwrap_or_default().into());
        Ok(ScenarioEntry { id: id.into(), title, question, text: text.into() })
    });
    Ok(LabEntry {
        id: L::Keys::LAB.id(),
        name: L::NAME,
        scenarios: scenarios.collect::<Result<_>>()?,
        policies: L::policies(),
        metrics: L::METRICS.to_vec(),
        schema: L::Keys::schema().clone(),
    })
}
