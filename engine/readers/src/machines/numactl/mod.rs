//! `numactl -H` as people paste it: with prompts, quoted, wrapped, or with parts left out.

mod listing;
mod tokens;

use super::{check_node_count, gaps};
use crate::Content;
use crate::registry::{Format, Head, Open, Reading};
use listing::Listing;
use numalab_base::warning::Warning;
use numalab_base::{Problem, Result};
use numalab_model::machine::cpu_list;
use numalab_model::machine::topology::{Topology, TopologyNode};
use std::collections::BTreeSet;

pub const FORMAT: Format = Format {
    id: "numactl",
    summary: "the output of `numactl -H`",
    sniff,
    open: Open::AtOnce(|_, head| read(head.whole_text("the output of `numactl -H`")?)),
};

fn sniff(head: &Head) -> bool {
    // Splitting a megabyte of some other format into words would be a waste.
    let Ok(text) = head.whole_text("") else { return false };
    let lower = text.to_ascii_lowercase();
    if !["available:", "cpus:", "size:", "distances:"].iter().any(|word| lower.contains(word)) {
        return false;
    }
    let found = |listing: Listing| listing.announced.len() + listing.nodes.len() + listing.columns.len() > 0;
    // A trace may describe its machine in comments.
    Listing::parse(&tokens::split(text)).map_or(true, found) && !(crate::csv::FORMAT.sniff)(head)
}

fn read(text: &str) -> Result<Reading> {
    let (mut listing, mut warnings) = (Listing::parse(&tokens::split(text))?, Vec::new());
    // Some versions of numactl announce nodes that they do not list, so a matrix has the last word.
    let listed = if listing.columns.is_empty() { &listing.announced } else { &listing.columns };
    let ids = Vec::from_iter(BTreeSet::from_iter(listed.iter().chain(listing.nodes.keys()).copied()));
    if ids.is_empty() {
        return Err(Problem::new("this text lists no nodes").hint("Paste all that `numactl -H` prints."));
    }
    check_node_count(ids.len())?;
    if !listing.announced.is_empty() && listing.announced != ids {
        let (announced, listed) = (cpu_list::format(&listing.announced), cpu_list::format(&ids));
        warnings.push(Warning::note(format!(
            "The output says that there are nodes {announced}, but lists nodes {listed}. The listed nodes are used."
        )));
    }
    let distances = distances(&listing, &ids);
    let nodes = ids.iter().map(|&id| listing.nodes.remove(&id).unwrap_or(TopologyNode::unknown(id)));
    let topology = Topology::new(nodes.collect(), distances);
    warnings.extend(gaps(&topology));
    if let Some(line) = listing.next_listing {
        warnings
            .push(Warning::note(format!("A second listing starts at line {line}; only the first is read.")));
    }
    Ok((Content::Machine(topology), warnings))
}

/// All of them or none.
fn distances(listing: &Listing, ids: &[u32]) -> Option<Vec<Vec<u32>>> {
    let column_of = |id: &u32| listing.columns.iter().position(|column| column == id);
    let columns: Vec<usize> = ids.iter().map(column_of).collect::<Option<_>>()?;
    let row = |id: &u32| {
        let row = listing.rows.get(id).filter(|row| row.len() == listing.columns.len())?;
        // Nothing is nearer than local, which is 10: a smaller figure is a placeholder or cut short.
        columns.iter().map(|&column| Some(row[column]).filter(|&distance| distance >= 10)).collect()
    };
    ids.iter().map(row).collect()
}
