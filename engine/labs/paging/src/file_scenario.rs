//! The scenarios that a dropped trace or graph leads to.

use crate::spec::PagingKeys;
use numalab_base::Result;
use numalab_lab::scenario::file_keys::File;
use numalab_lab::scenario::spec::VERSION;
use numalab_lab::{Document, Scenario};
use serde_json::json;

const POLICIES: [&str; 7] = ["fifo", "lru", "clock", "s3-fifo", "lfu", "random", "opt"];

/// Compares the policies on the rack that is on screen.
pub fn of_file(file: &File, on_screen: Option<&Scenario<PagingKeys>>) -> Result<Document> {
    let question = match file.is_graph {
        true => "How does PageRank on this graph page?",
        false => "Which policy keeps the right pages of this trace?",
    };
    let mut document = Document::from_json(&json!({
        "version": VERSION,
        "lab": "paging",
        "title": file.name,
        "question": question,
        "show": POLICIES[..2],
        "client": { "local_pct": 33 },
        "variants": POLICIES.map(|policy| json!({ "name": policy })),
    }));
    let current = on_screen.map(|scenario| scenario.document.to_json()).unwrap_or_default();
    ["rack", "raid"].into_iter().try_for_each(|table| document.set(table, &current[table]))?;
    file.replace_work(&mut document)?;
    Ok(document)
}
