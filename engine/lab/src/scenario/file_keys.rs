//! The keys that name a user's file. Doc comments here become the labels and help of the forms.

use super::flatten;
use crate::Document;
use numalab_base::Result;
use numalab_model::trace::part::Part;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// # Trace
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct TraceSpec {
    /// # File name
    #[schemars(extend("readOnly" = true))]
    pub name: String,
    /// # Hash of the file
    #[schemars(extend("readOnly" = true))]
    pub hash: String,
    /// # Include instruction fetches
    /// For a trace that has them.
    pub instructions: bool,
    pub only: Option<Part>,
}

/// # Graph
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct GraphSpec {
    /// # File name
    #[schemars(extend("readOnly" = true))]
    pub name: String,
    /// # Hash of the file
    #[schemars(extend("readOnly" = true))]
    pub hash: String,
}

/// The name and hash of the file that a scenario runs on.
pub fn named<'a>(trace: &'a Option<TraceSpec>, graph: &'a Option<GraphSpec>) -> Option<(&'a str, &'a str)> {
    let trace = trace.as_ref().map(|trace| (trace.name.as_str(), trace.hash.as_str()));
    trace.or(graph.as_ref().map(|graph| (graph.name.as_str(), graph.hash.as_str())))
}

/// A trace or a graph that the store of inputs holds.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub name: &'a str,
    pub hash: &'a str,
    pub is_graph: bool,
}

impl File<'_> {
    /// Replaces a scenario's work with this file. What held for the old work goes.
    pub fn replace_work(&self, document: &mut Document) -> Result<()> {
        let Self { name, hash, is_graph } = *self;
        let table = if is_graph { "graph" } else { "trace" };
        let before = document.to_json();
        if before[table]["hash"] == hash {
            return Ok(());
        }
        let keeps_workload =
            is_graph && before["workload"]["kind"].as_str().is_none_or(|kind| kind == "pagerank");
        for key in
            ["trace", "graph", "claims", "note"].into_iter().chain((!keeps_workload).then_some("workload"))
        {
            document.set(key, &Value::Null)?;
        }
        for (index, variant) in before["variants"].as_array().into_iter().flatten().enumerate() {
            let overrides = variant["set"].as_object().map(flatten).unwrap_or_default();
            let is_kept =
                |key: &str| keeps_workload && key != "workload.kind" || !key.starts_with("workload.");
            if overrides.iter().any(|(key, _)| !is_kept(key)) {
                let kept = overrides
                    .into_iter()
                    .filter(|(key, _)| is_kept(key))
                    .map(|(key, value)| (key, value.clone()));
                document.set(&format!("variants.{index}.set"), &Value::Object(kept.collect()))?;
            }
        }
        if is_graph {
            document.set("workload.kind", &"pagerank".into())?;
        }
        document.set(table, &json!({ "name": name, "hash": hash }))
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum TraceThreads {
    Recorded,
    Spread,
}
