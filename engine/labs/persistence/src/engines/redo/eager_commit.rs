//! Eager Commit: a count in the metadata takes the place of the commit record, and saves one wait.

use super::{GROUP_BLOCKS, LOG_GROUPS, STRUCTURES};
use crate::engines::Entry;
use crate::nvm::{Nvm, Site};
use crate::structures::redo_log::{Record, RedoLog, Tag};
use numalab_lab::PolicyInfo;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(
        ["eager-commit", "Eager Commit"],
        true,
        &[GROUP_BLOCKS, LOG_GROUPS],
        "A redo log without commit records. Recovery counts a transaction's logged lines, so a commit waits only once.",
    ),
    structures: STRUCTURES,
    load: |nvm, tuples| super::load(nvm, tuples, Some(persist)),
    recover: |nvm| super::recover(nvm, persist),
};

fn persist(nvm: &mut Nvm, log: &mut RedoLog, transactions: &[Vec<usize>], group_blocks: usize) {
    let why = "The metadata gives each transaction's total of blocks. If recovery finds them all, it has committed.";
    for lines in transactions {
        let tags = counted(log.tags(lines.iter().map(|&home| Record::Block { home })), lines.len());
        write_and_wait(nvm, log, &tags, group_blocks, why);
    }
}

/// Puts a transaction's total into its last tag.
pub(super) fn counted(mut tags: Vec<Tag>, total: usize) -> Vec<Tag> {
    if let Some(last) = tags.last_mut() {
        last.total = total;
    }
    tags
}

pub(super) fn write_and_wait(
    nvm: &mut Nvm,
    log: &mut RedoLog,
    tags: &[Tag],
    group_blocks: usize,
    why: &'static str,
) {
    tags.chunks(group_blocks).for_each(|group| log.append(nvm, group, Site::Commit, why));
    nvm.why = "The only wait: the log must have arrived before the client is told.";
    nvm.fence(Site::Commit);
}
