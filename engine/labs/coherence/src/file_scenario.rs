//! The scenarios that a dropped trace or graph leads to.

use crate::spec::CoherenceKeys;
use numalab_base::Result;
use numalab_lab::scenario::file_keys::File;
use numalab_lab::scenario::spec::VERSION;
use numalab_lab::{Document, Scenario};
use serde_json::json;

/// Compares the schemes, with the sockets and costs that are on screen.
pub fn of_file(file: &File, on_screen: Option<&Scenario<CoherenceKeys>>) -> Result<Document> {
    let (question, schemes): (_, &[&str]) = match file.is_graph {
        true => (
            "Should PageRank on this graph share memory, or pass messages?",
            &["message-passing", "bi-on-demand", "bi-periodic"],
        ),
        false => (
            "What would this program read if its sockets' caches were not coherent?",
            &["none", "bi-periodic", "bi-on-demand", "flush-always", "hardware", "message-passing"],
        ),
    };
    let mut document = Document::from_json(&json!({
        "version": VERSION,
        "lab": "coherence",
        "title": file.name,
        "question": question,
        "show": schemes[..2],
        "rack": { "sockets": on_screen.map_or(2, |scenario| scenario.spec.rack.sockets.max(2)) },
        "variants": schemes.iter().map(|scheme| json!({ "name": scheme })).collect::<Vec<_>>(),
    }));
    let current = on_screen.map(|scenario| scenario.document.to_json()).unwrap_or_default();
    document.set("costs", &current["costs"])?;
    if file.is_graph {
        // The built-in period suits its graph, and grows with this one.
        let built_in =
            Document::parse(include_str!("../../../../scenarios/coherence/pagerank-2.toml"))?.to_json();
        ["runtime", "workload"].into_iter().try_for_each(|table| document.set(table, &built_in[table]))?;
    }
    file.replace_work(&mut document)?;
    Ok(document)
}
