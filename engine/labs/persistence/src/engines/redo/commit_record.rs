//! Strict ordering: the log, a wait, a commit record, and another wait.

use super::{GROUP_BLOCKS, LOG_GROUPS, STRUCTURES};
use crate::engines::Entry;
use crate::nvm::{Nvm, Site};
use crate::structures::redo_log::{Record, RedoLog};
use numalab_lab::PolicyInfo;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(
        ["redo", "Redo log"],
        false,
        &[GROUP_BLOCKS, LOG_GROUPS],
        "It logs each changed cache line and waits. Then it logs a commit record and waits again.",
    ),
    structures: STRUCTURES,
    load: |nvm, tuples| super::load(nvm, tuples, Some(persist)),
    recover: |nvm| super::recover(nvm, persist),
};

fn persist(nvm: &mut Nvm, log: &mut RedoLog, transactions: &[Vec<usize>], group_blocks: usize) {
    for lines in transactions {
        let tags = log.tags(lines.iter().map(|&home| Record::Block { home }).chain([Record::Commit]));
        let (blocks, record) = tags.split_at(lines.len());
        for group in blocks.chunks(group_blocks) {
            log.append(
                nvm,
                group,
                Site::Log,
                "A line of metadata says where in the table each block belongs.",
            );
        }
        nvm.why = "The first wait: all blocks must have arrived before the commit record is written.";
        nvm.fence(Site::Log);
        log.append(
            nvm,
            record,
            Site::Commit,
            "The commit record tells recovery that the transaction is complete.",
        );
        nvm.why = "The second wait: the commit record must have arrived before the client is told.";
        nvm.fence(Site::Commit);
    }
}
