//! An engine on its device, as a client meets it: statements, group commit, and a device that may be full.

use crate::engines::{Chore, Engine, Entry, GROUP, SPARE_PAGES};
use crate::nvm::{Counts, Damage, Duty, Memory, Nvm};
use crate::statement::{self, Change, Statement};
use crate::structures::patch::Patch;
use numalab_base::prose;
use numalab_lab::Parameters;

#[derive(Debug, Clone, PartialEq)]
pub enum Answer {
    Done,
    Found(Patch),
    /// Nothing has changed, and the transaction goes on.
    Missing,
    Duplicate,
    /// The transaction is aborted.
    Full,
    /// It belongs to a transaction that was.
    Skipped,
}

#[derive(Clone)]
pub struct Database {
    pub entry: &'static Entry,
    pub parameters: Parameters,
    pub nvm: Nvm,
    engine: Box<dyn Engine>,
    /// Of the open transaction.
    has_written: bool,
    is_aborted: bool,
    /// Since they were last taken, with the time at which each began.
    pub chores: Vec<(f64, Chore)>,
}

impl Database {
    /// Counting starts once the tuples are in and durable. They may have taken more than the device has.
    pub fn load(entry: &'static Entry, parameters: Parameters, mut nvm: Nvm, tuples: &[Patch]) -> Self {
        let engine = (entry.load)(&mut nvm, tuples).expect("a new database is whole");
        nvm.settle();
        nvm.moments.clear();
        Self { entry, parameters, nvm, engine, has_written: false, is_aborted: false, chores: Vec::new() }
    }

    /// Starts the machine again on the bytes that survived. On damage it also returns the machine, as far as it got.
    pub fn recover(&self, survivors: Memory, counts: Counts) -> Result<Self, (Damage, Box<Nvm>)> {
        let mut nvm = self.nvm.restarted(survivors, counts);
        match nvm.as_duty(Duty::Recovery, self.entry.recover) {
            Ok(engine) => {
                let (entry, parameters) = (self.entry, self.parameters.clone());
                Ok(Self {
                    entry,
                    parameters,
                    nvm,
                    engine,
                    has_written: false,
                    is_aborted: false,
                    chores: Vec::new(),
                })
            }
            Err(damage) => Err((damage, Box::new(nvm))),
        }
    }

    pub(crate) fn is_durable(&self) -> bool {
        self.engine.is_durable()
    }

    pub fn execute(&mut self, statement: Statement) -> Answer {
        if self.is_aborted {
            self.is_aborted = statement.key().is_some();
            return Answer::Skipped;
        }
        match statement {
            Statement::Read(key) => {
                let tuple = self.engine.read(&mut self.nvm, key);
                self.nvm.tell("A read stores nothing.", || {
                    format!("Finds {}", tuple.as_ref().map_or("no such tuple".into(), statement::in_words))
                });
                return tuple.map_or(Answer::Missing, Answer::Found);
            }
            Statement::Write(change) => return self.write(change),
            Statement::Commit => self.commit(),
            Statement::Abort => self.abort(),
            Statement::Checkpoint => {
                self.sync();
                if !self.tidy(true) {
                    self.nvm.tell("It has no log or memtable to empty, or no room to do so.", || {
                        "Takes no checkpoint".into()
                    });
                }
            }
        }
        Answer::Done
    }

    fn write(&mut self, change: Change) -> Answer {
        let is_there = self.engine.contains(&mut self.nvm, change.key());
        if is_there == matches!(change, Change::Insert(..)) {
            let (what, answer) =
                if is_there { ("already", Answer::Duplicate) } else { ("not", Answer::Missing) };
            self.nvm.tell("Nothing changes, and the transaction goes on.", || {
                format!("Tuple {} is {what} there", change.key())
            });
            return answer;
        }
        if self.nvm.heap.free_pages() < SPARE_PAGES + self.engine.pages_needed(&self.nvm) {
            self.nvm.counts.refused += 1.0;
            self.nvm.tell("What is left is kept for rolling back and for recovery.", || {
                "The device is full".into()
            });
            self.abort();
            self.sync();
            self.tidy(true);
            self.is_aborted = true;
            return Answer::Full;
        }
        self.has_written = true;
        self.engine.write(&mut self.nvm, change.patch());
        Answer::Done
    }

    fn commit(&mut self) {
        self.nvm.work(Duty::Other, self.nvm.setting.costs.transaction_ns);
        self.nvm.counts.transactions += 1.0;
        if !std::mem::take(&mut self.has_written) {
            return self
                .nvm
                .tell("It has changed nothing, so there is nothing to make durable.", || "Commits".into());
        }
        self.nvm.counts.commits += 1.0;
        self.engine.commit(&mut self.nvm);
        let group = self.parameters.0.get(GROUP.name).and_then(|size| size.as_f64()).map_or(1.0, f64::ceil);
        let waiting = self.nvm.counts.commits - self.nvm.counts.acknowledged;
        if waiting < group {
            return self
                .nvm
                .tell("It is not durable yet, and the client has not been told that it is.", || {
                    format!("Waits for a group commit, as number {waiting} of {group}")
                });
        }
        self.sync();
        self.tidy(false);
    }

    fn abort(&mut self) {
        self.nvm.work(Duty::Other, self.nvm.setting.costs.transaction_ns);
        self.engine.abort(&mut self.nvm);
        self.has_written = false;
        self.nvm.tell("Nothing of the transaction is left.", || "Has aborted".into());
    }

    /// Makes the waiting commits durable and acknowledges them, unless an open transaction has written.
    pub fn sync(&mut self) {
        let waiting = self.nvm.counts.commits - self.nvm.counts.acknowledged;
        if waiting > 0.0 && !self.has_written {
            self.engine.sync(&mut self.nvm, &self.parameters);
            self.nvm.counts.acknowledged = self.nvm.counts.commits;
            self.nvm.tell("From now on, no crash may lose any of it.", || {
                format!("Acknowledges {}", prose::counted(waiting, "commit"))
            });
        }
    }

    /// After the last statement.
    pub fn finish(&mut self) {
        self.sync();
        if self.has_written {
            self.nvm.tell(
                "Without `commit` it never becomes durable, nor does a commit that waits for its group.",
                || "Leaves a transaction open".into(),
            );
        }
    }

    fn tidy(&mut self, forced: bool) -> bool {
        let (start_ns, count) = (self.nvm.counts.now_ns(), self.chores.len());
        self.chores.extend(
            self.engine
                .tidy(&mut self.nvm, &self.parameters, forced)
                .into_iter()
                .map(|chore| (start_ns, chore)),
        );
        self.chores.len() > count
    }
}
