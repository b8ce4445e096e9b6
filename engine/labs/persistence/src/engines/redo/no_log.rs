//! The same table with no log and no flush: the baseline against which the cost of persistence is measured.

use super::{Redo, claim_table};
use crate::engines::{Entry, Opened};
use crate::nvm::{Area, Nvm};
use crate::structures::redo_log::RedoLog;
use numalab_lab::PolicyInfo;

pub const ENTRY: Entry = Entry {
    info: PolicyInfo::new(
        ["no-persistence", "No persistence"],
        false,
        &[],
        "A baseline that never logs, flushes or waits. A crash can lose commits that it has acknowledged.",
    ),
    structures: &[Area::Root, Area::Index, Area::Tuples],
    load: |nvm, tuples| super::load(nvm, tuples, None),
    recover,
};

fn recover(nvm: &mut Nvm) -> Opened {
    let root = claim_table(nvm)?;
    nvm.tell("There is no log to repair it from.", || "Takes the table as it finds it".into());
    Ok(Box::new(Redo::new(root, RedoLog::default(), None)))
}
