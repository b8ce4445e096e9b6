//! Gives page ids addresses, so that they can stand in a trace.

use super::{Access, Scan};
use crate::file::File;
use numalab_base::warning::Warning;
use numalab_base::{Progress, Result, prose};
use numalab_model::machine::BASE_SHIFT;
use std::collections::BTreeMap;

/// Ids from here on, such as hashes, are numbered from here in the order in which they appear. That
/// leaves room in 64 bits for all of them.
const FIRST_RENUMBERED: u64 = 1 << (63 - BASE_SHIFT);

/// Wraps a scan whose "addresses" are ids.
pub struct Ids<S> {
    scan: S,
    renumbered: BTreeMap<u64, u64>,
}

impl<S> Ids<S> {
    pub fn new(scan: S) -> Self {
        Self { scan, renumbered: BTreeMap::new() }
    }
}

impl<S: Scan> Scan for Ids<S> {
    fn scan(&mut self, file: &mut File, accesses: &mut Vec<Access>) -> Result<Progress<Vec<Warning>>> {
        let before = accesses.len();
        let mut step = self.scan.scan(file, accesses)?;
        for Access { address, .. } in &mut accesses[before..] {
            if *address >= FIRST_RENUMBERED {
                let next = FIRST_RENUMBERED + self.renumbered.len() as u64;
                *address = *self.renumbered.entry(*address).or_insert(next);
            }
            *address <<= BASE_SHIFT;
        }
        if let (Progress::Done(warnings), 1..) = (&mut step, self.renumbered.len()) {
            let count = prose::whole(self.renumbered.len() as f64);
            warnings.push(Warning::note(format!(
                "Ids that are too large for a page number, and were given new distinct numbers: {count}."
            )));
        }
        Ok(step)
    }

    fn names_pages(&self) -> bool {
        true
    }
}
