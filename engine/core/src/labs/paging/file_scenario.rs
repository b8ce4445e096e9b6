//! The scenarios that a dropped trace or graph leads to.

use super::spec::PagingKeys;
use crate::problem::Result;
use crate::scenario::document::Document;
use crate::scenario::spec::VERSION;
use crate::scenario::{Scenario, flatten};
use serde_json::{Value, json};

const POLICIES: [&str; 7] = ["fifo", "lru", "clock", "s3-fifo", "lfu", "random", "opt"];

/// Compares the policies on the rack that is on screen.
pub fn of_trace(name: &str, hash: &str, on_screen: Option<&Scenario<PagingKeys>>) -> Result<Document> {
    let mut document =
        comparing_policies(name, "Which policy keeps the right pages of this trace?", on_screen)?;
    run_on(&mut document, "trace", name, hash)?;
    Ok(document)
}

pub fn of_graph(name: &str, hash: &str, on_screen: Option<&Scenario<PagingKeys>>) -> Result<Document> {
    let mut document = comparing_policies(name, "How does PageRank on this graph page?", on_screen)?;
    run_on(&mut document, "graph", name, hash)?;
    Ok(document)
}

/// Replaces a scenario's work with a file: `table` is `trace` or `graph`. What held for the old work goes.
pub fn run_on(document: &mut Document, table: &str, name: &str, hash: &str) -> Result<()> {
    let before = document.to_json();
    if before[table]["hash"] == hash {
        return Ok(());
    }
    let keeps_workload =
        table == "graph" && before["workload"]["kind"].as_str().is_none_or(|kind| kind == "pagerank");
    for key in ["trace", "graph", "claims", "note"].into_iter().chain((!keeps_workload).then_some("workload"))
    {
        document.set(key, &Value::Null)?;
    }
    for (index, variant) in before["variants"].as_array().into_iter().flatten().enumerate() {
        let overrides = variant["set"].as_object().map(flatten).unwrap_or_default();
        let is_kept = |key: &str| keeps_workload && key != "workload.kind" || !key.starts_with("workload.");
        if overrides.iter().any(|(key, _)| !is_kept(key)) {
            let kept = overrides
                .into_iter()
                .filter(|(key, _)| is_kept(key))
                .map(|(key, value)| (key, value.clone()));
            document.set(&format!("variants.{index}.set"), &Value::Object(kept.collect()))?;
        }
    }
    if table == "graph" {
        document.set("workload.kind", &"pagerank".into())?;
    }
    document.set(table, &json!({ "name": name, "hash": hash }))
}

fn comparing_policies(
    name: &str,
    question: &str,
    on_screen: Option<&Scenario<PagingKeys>>,
) -> Result<Document> {
    let mut document = Document::from_json(&json!({
        "version": VERSION,
        "lab": "paging",
        "title": name,
        "question": question,
        "show": POLICIES[..2],
        "client": { "local_pct": 33 },
        "variants": POLICIES.map(|policy| json!({ "name": policy })),
    }));
    let current = on_screen.map(|scenario| scenario.document.to_json()).unwrap_or_default();
    ["rack", "raid"].into_iter().try_for_each(|table| document.set(table, &current[table]))?;
    Ok(document)
}
