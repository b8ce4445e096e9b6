//! The scenarios that a dropped trace or graph leads to.

use crate::spec::CoherenceKeys;
use numalab_base::Result;
use numalab_lab::scenario::file_keys::run_on;
use numalab_lab::scenario::spec::VERSION;
use numalab_lab::{Document, Scenario};
use serde_json::json;

pub fn of_trace(name: &str, hash: &str, on_screen: Option<&Scenario<CoherenceKeys>>) -> Result<Document> {
    let schemes = ["none", "bi-periodic", "bi-on-demand", "flush-always", "hardware", "message-passing"];
    let question = "What would this program read if its sockets' caches were not coherent?";
    let mut document = comparing(name, question, &schemes, on_screen)?;
    run_on(&mut document, "trace", name, hash)?;
    Ok(document)
}

pub fn of_graph(name: &str, hash: &str, on_screen: Option<&Scenario<CoherenceKeys>>) -> Result<Document> {
    let schemes = ["message-passing", "bi-on-demand", "bi-periodic"];
    let question = "Should PageRank on this graph share memory, or pass messages?";
    let mut document = comparing(name, question, &schemes, on_screen)?;
    // The built-in period suits its graph, and grows with this one.
    let built_in =
        Document::parse(include_str!("../../../../scenarios/coherence/pagerank-2.toml"))?.to_json();
    ["runtime", "workload"].into_iter().try_for_each(|table| document.set(table, &built_in[table]))?;
    run_on(&mut document, "graph", name, hash)?;
    Ok(document)
}

/// With the sockets and costs that are on screen.
fn comparing(
    name: &str,
    question: &str,
    schemes: &[&str],
    on_screen: Option<&Scenario<CoherenceKeys>>,
) -> Result<Document> {
    let mut document = Document::from_json(&json!({
        "version": VERSION,
        "lab": "coherence",
        "title": name,
        "question": question,
        "show": schemes[..2],
        "rack": { "sockets": on_screen.map_or(2, |scenario| scenario.spec.rack.sockets.max(2)) },
        "variants": schemes.iter().map(|scheme| json!({ "name": scheme })).collect::<Vec<_>>(),
    }));
    let current = on_screen.map(|scenario| scenario.document.to_json()).unwrap_or_default();
    document.set("costs", &current["costs"])?;
    Ok(document)
}
