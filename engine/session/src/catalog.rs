//! What ships with the engine: labs with their scenarios, policies and metrics, and machines.

use crate::labs::{LabVisitor, for_each_lab};
use numalab_base::Result;
use numalab_lab::scenario::builtin;
use numalab_lab::{Document, Lab, MetricInfo, PolicyInfo};
use numalab_readers::{Recorded, own_recording_command, recording_command};

use serde::Serialize;
use serde_json::Value;

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct Catalog {
    pub labs: Vec<LabEntry>,
    pub machines: Vec<MachineEntry>,
    /// The families that a machine's key `cpu` may name.
    pub cpus: Vec<&'static str>,
    /// How to record a host of each kind.
    pub recording_commands: Vec<numalab_readers::RecordingCommand>,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct LabEntry {
    /// A scenario's key `lab`.
    pub id: &'static str,
    pub name: &'static str,
    pub scenarios: Vec<ScenarioEntry>,
    pub policies: Vec<PolicyInfo>,
    pub metrics: Vec<MetricInfo>,
    /// JSON Schema of its scenarios. A key with `x-when` applies only while its siblings have those values.
    /// Null from the first screen's engine, for the labs that it cannot run.
    #[ts(type = "unknown")]
    pub schema: Value,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct ScenarioEntry {
    pub id: String,
    pub title: String,
    pub question: String,
    pub text: String,
}

/// Chosen by setting the key `machine` to `id`.
#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct MachineEntry {
    pub id: String,
    pub name: String,
    pub summary: String,
}

impl LabVisitor for Vec<Result<LabEntry>> {
    fn visit<L: Lab>(&mut self) {
        self.push(entry::<L>());
    }
}

/// `schemas` are those of the first labs.
pub fn catalog(schemas: impl Iterator<Item = &'static Value>) -> Result<Catalog> {
    let machines = builtin::MACHINES.iter().map(|&(id, _)| {
        let machine = builtin::machine(id)?;
        let text = |key: &str| machine[key].as_str().unwrap_or_default().to_owned();
        Ok(MachineEntry { id: id.into(), name: text("name"), summary: text("summary") })
    });
    let mut labs: Vec<Result<LabEntry>> = Vec::new();
    for_each_lab(&mut labs);
    labs.iter_mut().flatten().zip(schemas).for_each(|(lab, schema)| lab.schema = schema.clone());
    let mut recording_commands = recording_command(None, None, Recorded::USUAL);
    recording_commands.push(own_recording_command(Recorded::USUAL));
    Ok(Catalog {
        labs: labs.into_iter().collect::<Result<_>>()?,
        machines: machines.collect::<Result<_>>()?,
        cpus: numalab_model::machine::cpus::families(),
        recording_commands,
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
        id: L::ID,
        name: L::NAME,
        scenarios: scenarios.collect::<Result<_>>()?,
        policies: L::policies(),
        metrics: L::METRICS.to_vec(),
        schema: Value::Null,
    })
}
