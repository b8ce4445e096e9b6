//! Processes that map one segment share its pages. Those are counted once, where the first to use them has them.

use crate::trace::{Sample, Trace};
use std::collections::BTreeMap;

/// So many different parts of one segment are compared; a later one stands alone.
const PARTS: usize = 64;

/// Where a sample's page is counted.
#[derive(Clone, Copy)]
pub struct Place {
    pub pid: u32,
    pub address: u64,
    pub mapping: u32,
}

#[derive(Default)]
pub struct Segments {
    /// By mapping: where its start is counted.
    starts: Vec<Option<Place>>,
    /// By segment: the mappings that are counted in their own place.
    owners: BTreeMap<u64, Vec<Place>>,
}

impl Segments {
    pub fn place(&mut self, trace: &Trace, sample: &Sample) -> Place {
        let pid = trace.threads[sample.thread as usize].pid;
        let own = Place { pid, address: sample.address, mapping: sample.mapping };
        let Some(mapping) = trace.mappings.get(sample.mapping as usize) else { return own };
        let Some(segment) = mapping.segment else { return own };
        self.starts.resize(trace.mappings.len(), None);
        let start = *self.starts[sample.mapping as usize].get_or_insert_with(|| {
            let owners = self.owners.entry(segment.id).or_default();
            let within = |owner: &Place| {
                let whole = &trace.mappings[owner.mapping as usize];
                let address = whole.start.checked_add(segment.offset.checked_sub(whole.segment?.offset)?)?;
                let fits = mapping.end - mapping.start <= whole.end.checked_sub(address)?;
                fits.then_some(Place { address, ..*owner })
            };
            owners.iter().take(PARTS).find_map(within).unwrap_or_else(|| {
                owners.push(Place { address: mapping.start, ..own });
                owners[owners.len() - 1]
            })
        });
        Place { address: start.address + (sample.address - mapping.start), ..start }
    }
}
