//! What ships with the engine: scenarios, machines, policies and metrics.

use super::views::{Catalog, MachineEntry, ScenarioEntry};
use crate::labs::placement::{metrics, policies};
use crate::problem::Result;
use crate::scenario::document::Document;
use crate::scenario::{Scenario, builtin, schema};

pub fn catalog() -> Result<Catalog> {
    let scenarios = builtin::SCENARIOS.iter().map(|&(id, text)| {
        let spec = Scenario::new(Document::parse(text)?)?.spec;
        Ok(ScenarioEntry { id: id.into(), title: spec.title, question: spec.question, text: text.into() })
    });
    let machines = builtin::MACHINES.iter().map(|&(id, _)| {
        let machine = builtin::machine(id)?;
        let text = |key: &str| machine[key].as_str().unwrap_or_default().to_owned();
        Ok(MachineEntry { id: id.into(), name: text("name"), summary: text("summary") })
    });
    let placement = super::views::LabEntry {
        id: "placement",
        name: "Page placement",
        scenarios: scenarios.collect::<Result<_>>()?,
        policies: policies::REGISTRY.iter().map(|entry| entry.info.clone()).collect(),
        metrics: metrics::METRICS.to_vec(),
        schema: schema::SCHEMA.clone(),
    };
    Ok(Catalog {
        scenarios: placement.scenarios.clone(),
        labs: vec![placement],
        machines: machines.collect::<Result<_>>()?,
        policies: policies::REGISTRY.iter().map(|entry| entry.info.clone()).collect(),
        metrics: metrics::METRICS.to_vec(),
        schema: schema::SCHEMA.clone(),
    })
}
