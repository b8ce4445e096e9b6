//! The scenarios that a dropped trace or graph leads to.

use crate::spec::PagingKeys;
use numalab_base::Result;
pub use numalab_lab::scenario::file_keys::run_on;
use numalab_lab::scenario::spec::VERSION;
use numalab_lab::{Document, Scenario};
use serde_json::json;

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
