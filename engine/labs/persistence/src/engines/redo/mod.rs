//! Redo logging in hardware, as in Loose-Ordering Consistency (Lu et al., 2014). The table and its index change in
//! place, but the cache holds the changed lines until the log has them. The engines differ in how they write the log.

pub mod commit_record;
pub mod eager_commit;
pub mod no_log;
pub mod speculative;

use super::nvm_in_place::store_all;
use super::{Chore, Engine, Opened, SPARE_PAGES};
use crate::nvm::{Address, Area, Damage, Duty, LINE, Nvm, PAGE, Site, Watch};
use crate::structures::MASTER_RECORD;
use crate::structures::patch::Patch;
use crate::structures::redo_log::{self, MOST_TAGS, RedoLog, Tag};
use crate::structures::table::{INDEX, Table};
use crate::structures::tree::{Mode, Tree};
use numalab_base::prose;
use numalab_lab::{ParameterInfo, Parameters};
use std::collections::BTreeSet;

const GROUP_BLOCKS: ParameterInfo = ParameterInfo::number(
    "group_blocks",
    "Blocks in a group",
    [1.0, MOST_TAGS as f64, MOST_TAGS as f64],
    "blocks",
    "How many logged cache lines share one line of metadata. The default is an assumption.",
);

const LOG_GROUPS: ParameterInfo = ParameterInfo::number(
    "log_groups",
    "Checkpoint after",
    [1.0, 2048.0, 1e6],
    "groups",
    "How long the log grows before the table is flushed and the log is emptied. The default is an assumption.",
);

const STRUCTURES: &[Area] = &[Area::Root, Area::Index, Area::Tuples, Area::Redo];

/// Makes transactions durable, given the lines that each has changed, and the most tags for a group.
type Persist = fn(&mut Nvm, &mut RedoLog, &[Vec<usize>], usize);

#[derive(Clone)]
struct Redo {
    /// None if it keeps no log.
    persist: Option<Persist>,
    index: Tree,
    log: RedoLog,
    /// The lines of each transaction that has committed and is not yet in the log.
    waiting: Vec<Vec<usize>>,
    /// Lines that have been let go since the last checkpoint.
    unflushed: BTreeSet<usize>,
    /// Deleted tuples: by the open transaction, and by committed ones. Recovery may still redo a line of one, so
    /// their space is not used again before a checkpoint.
    deleting: Vec<Address>,
    deleted: Vec<Address>,
}

fn load(nvm: &mut Nvm, tuples: &[Patch], persist: Option<Persist>) -> Opened {
    let entries = store_all(nvm, Area::Tuples, tuples);
    let root = Tree::build(nvm, INDEX, Mode::Durable(MASTER_RECORD), &entries).root;
    nvm.publish(Site::Commit, MASTER_RECORD, root as u64);
    let mut engine = Redo::new(root, RedoLog::default(), persist);
    if persist.is_some() {
        engine.log.clear(nvm);
    }
    Ok(Box::new(engine))
}

fn claim_table(nvm: &mut Nvm) -> Result<Address, Damage> {
    Ok(Table::claim(nvm, MASTER_RECORD, Area::Tuples)?.0.tree.root)
}

fn recover(nvm: &mut Nvm, persist: Persist) -> Opened {
    let (log, contents) = RedoLog::open(nvm)?;
    let (redone, dropped) = contents.tags.split_at(redo_log::redone(&contents.tags));
    // Only the redone table tells which blocks are in use, and no step can be shown before that is known.
    let watch = std::mem::replace(&mut nvm.watch, Watch::Nothing);
    nvm.holding(|nvm| {
        for (home, &block) in redone.iter().filter_map(Tag::home).zip(&contents.blocks) {
            let bytes = nvm.bytes(block, LINE);
            nvm.write(home * LINE, &bytes);
        }
    });
    nvm.watch = watch;
    let mut engine = Redo::new(claim_table(nvm)?, log, Some(persist));
    engine.unflushed.extend(nvm.let_go());
    nvm.tell("It keeps transactions in order, and stops before the first that is not complete.", || {
        let count = |tags: &[Tag]| tags.chunk_by(|a, b| a.transaction == b.transaction).count() as f64;
        let rest = if dropped.is_empty() { String::new() } else { format!(", and drops {}", count(dropped)) };
        format!("Redoes {} from the log{rest}", prose::counted(count(redone), "transaction"))
    });
    engine.checkpoint(nvm);
    Ok(Box::new(engine))
}

impl Redo {
    /// The tree takes no care of its own, since the log covers its lines like any others.
    fn new(root: Address, log: RedoLog, persist: Option<Persist>) -> Self {
        let (waiting, unflushed, deleting, deleted) = Default::default();
        Self {
            persist,
            index: Tree::at(root, INDEX, Mode::Volatile),
            log,
            waiting,
            unflushed,
            deleting,
            deleted,
        }
    }

    fn apply(&mut self, nvm: &mut Nvm, change: &Patch) {
        let root = self.index.root;
        match self.index.pointer(nvm, change.key) {
            Some(tuple) if change.is_deletion() => {
                self.index.remove(nvm, change.key);
                self.deleting.push(tuple);
            }
            Some(tuple) => {
                change.fields().for_each(|(field, value)| nvm.write(tuple + Patch::offset_of(field), value))
            }
            None => {
                let tuple = nvm.allocate(Area::Tuples, change.size());
                nvm.write(tuple, &change.encode());
                self.index.point(nvm, change.key, Some(tuple));
            }
        }
        if self.index.root != root {
            nvm.write(MASTER_RECORD, &(self.index.root as u64).to_le_bytes());
        }
    }

    fn checkpoint(&mut self, nvm: &mut Nvm) {
        nvm.why = "A checkpoint sends the changed lines to their own places on the device.";
        let lines = Vec::from_iter(std::mem::take(&mut self.unflushed));
        for run in lines.chunk_by(|&line, &next| next == line + 1 && !(next * LINE).is_multiple_of(PAGE)) {
            let site = if nvm.heap.area_of(run[0] * LINE) == Area::Index { Site::Index } else { Site::Data };
            nvm.flush(site, run[0] * LINE, run.len() * LINE);
        }
        nvm.fence(Site::Data);
        self.log.clear(nvm);
        self.free_deleted(nvm);
    }

    fn free_deleted(&mut self, nvm: &mut Nvm) {
        self.deleted.drain(..).for_each(|tuple| nvm.heap.release(tuple));
    }
}

impl Engine for Redo {
    fn read(&mut self, nvm: &mut Nvm, key: u64) -> Option<Patch> {
        self.index.pointer(nvm, key).and_then(|tuple| Patch::load(nvm, tuple))
    }

    fn contains(&mut self, nvm: &mut Nvm, key: u64) -> bool {
        self.index.find(nvm, key).is_some()
    }

    fn write(&mut self, nvm: &mut Nvm, change: Patch) {
        nvm.why = "The cache holds the changed lines back, so none of them can reach the device yet.";
        nvm.holding(|nvm| self.apply(nvm, &change));
    }

    fn commit(&mut self, nvm: &mut Nvm) {
        self.waiting.push(nvm.held.commit());
        self.deleted.append(&mut self.deleting);
    }

    fn abort(&mut self, nvm: &mut Nvm) {
        nvm.abort_held();
        self.index.root = nvm.memory.word(MASTER_RECORD) as Address;
        self.deleting.clear();
    }

    fn sync(&mut self, nvm: &mut Nvm, parameters: &Parameters) {
        let waiting = std::mem::take(&mut self.waiting);
        let Some(persist) = self.persist else {
            nvm.let_go();
            return self.free_deleted(nvm);
        };
        persist(nvm, &mut self.log, &waiting, parameters.number(&GROUP_BLOCKS) as usize);
        let lines = nvm.let_go();
        nvm.tell("The log can redo them now, so they may reach the table at any time.", || {
            format!("Stops holding {}", prose::counted(lines.len() as f64, "line"))
        });
        self.unflushed.extend(lines);
    }

    fn tidy(&mut self, nvm: &mut Nvm, parameters: &Parameters, forced: bool) -> Vec<Chore> {
        let groups = self.log.written_groups() as f64;
        let is_short_of_room = nvm.heap.free_pages() < 2 * SPARE_PAGES;
        if groups == 0.0 || !(forced || is_short_of_room || groups >= parameters.number(&LOG_GROUPS)) {
            return Vec::new();
        }
        nvm.as_duty(Duty::Recovery, |nvm| self.checkpoint(nvm));
        let groups = prose::counted(groups, "group");
        vec![("Checkpoint", format!("It flushes the changed lines, so that the log's {groups} can go."))]
    }

    fn pages_needed(&self, nvm: &Nvm) -> usize {
        let waiting: usize = self.waiting.iter().map(Vec::len).sum();
        self.persist.map_or(0, |_| redo_log::pages_for(waiting + nvm.held.open_lines()))
    }

    fn is_durable(&self) -> bool {
        self.persist.is_some()
    }
}
