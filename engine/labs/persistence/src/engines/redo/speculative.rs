//! Speculative Persistence on top of Eager Commit, which together are Loose-Ordering Consistency. A window of
//! transactions shares one wait, and a line that several of them change is logged once.

use super::eager_commit::{counted, write_and_wait};
use super::{GROUP_BLOCKS, LOG_GROUPS, STRUCTURES};
use crate::engines::{Entry, GROUP};
use crate::nvm::Nvm;
use crate::structures::redo_log::{Record, RedoLog};
use numalab_lab::PolicyInfo;
use std::collections::BTreeMap;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(
        ["loc", "LOC"],
        true,
        &[GROUP, GROUP_BLOCKS, LOG_GROUPS],
        "Loose-Ordering Consistency: Eager Commit with Speculative Persistence. Several commits share one wait, and a line that they overwrite is logged once.",
    ),
    structures: STRUCTURES,
    load: |nvm, tuples| super::load(nvm, tuples, Some(persist)),
    recover: |nvm| super::recover(nvm, persist),
};

fn persist(nvm: &mut Nvm, log: &mut RedoLog, window: &[Vec<usize>], group_blocks: usize) {
    let mut last_writer = BTreeMap::new();
    for (index, lines) in window.iter().enumerate() {
        last_writer.extend(lines.iter().map(|&line| (line, index)));
    }
    let mut tags = Vec::new();
    for (index, lines) in window.iter().enumerate() {
        let (mut records, mut overwritten) = (Vec::new(), BTreeMap::new());
        for &home in lines {
            match last_writer[&home] - index {
                0 => records.push(Record::Block { home }),
                later => *overwritten.entry(later).or_insert(0) += 1,
            }
        }
        records.extend(overwritten.into_iter().map(|(later, blocks)| Record::Overwritten { later, blocks }));
        tags.extend(counted(log.tags(records), lines.len()));
    }
    let why =
        "The metadata gives each transaction's total of blocks, and names any later one that overwrote some.";
    write_and_wait(nvm, log, &tags, group_blocks, why);
}
