//! What the client has been promised, kept outside the engines, and the check of a recovery against it.

use crate::database::{Answer, Database};
use crate::nvm::{Counts, Watch};
use crate::statement::{self, Change, Statement, Text};
use crate::structures::patch::Patch;
use std::collections::BTreeMap;

const NAMES: [&str; 12] = ["Ann", "Ben", "Cy", "Dee", "Eve", "Fay", "Gus", "Hal", "Ida", "Jo", "Kim", "Lou"];

/// A new database has the keys from 1 on.
pub fn first_tuples(count: u64) -> Vec<Patch> {
    (1..=count)
        .map(|key| Change::Insert(key, Text::new(NAMES[(key - 1) as usize % NAMES.len()])).patch())
        .collect()
}

#[derive(Debug, Clone)]
pub struct History {
    tuples: u64,
    /// Those of the committed transactions, then those of the open one.
    changes: Vec<Change>,
    /// Where each committed transaction that writes ends.
    ends: Vec<usize>,
    /// All that were ever named beyond the first tuples.
    other_keys: Vec<u64>,
}

type State = BTreeMap<u64, Patch>;

impl History {
    pub fn new(tuples: u64) -> Self {
        Self { tuples, changes: Vec::new(), ends: Vec::new(), other_keys: Vec::new() }
    }

    pub fn note(&mut self, statement: Statement, answer: &Answer) {
        self.other_keys
            .extend(statement.key().filter(|key| *key > self.tuples && !self.other_keys.contains(key)));
        let committed = self.ends.last().copied().unwrap_or(0);
        match (statement, answer) {
            (Statement::Write(change), Answer::Done) => self.changes.push(change),
            (Statement::Commit, Answer::Done) if self.changes.len() > committed => {
                self.ends.push(self.changes.len())
            }
            (Statement::Abort, _) | (_, Answer::Full) => self.changes.truncate(committed),
            _ => {}
        }
    }

    /// After a crash at `counts`, the database must be as some number of commits left it: all that were acknowledged,
    /// or more. Returns that number, or what is wrong.
    pub fn check(&self, recovered: &Database, counts: &Counts) -> Result<usize, String> {
        let (mut reader, mut found) = (recovered.clone(), State::new());
        reader.nvm.watch = Watch::Nothing;
        for key in (1..=self.tuples).chain(self.other_keys.iter().copied()) {
            if let Answer::Found(tuple) = reader.execute(Statement::Read(key)) {
                found.insert(key, tuple);
            }
        }
        let (least, most) = (counts.acknowledged as usize, (counts.commits as usize).min(self.ends.len()));
        let mut state: State =
            first_tuples(self.tuples).into_iter().map(|tuple| (tuple.key, tuple)).collect();
        let (mut matched, mut complaint) = (None, String::new());
        for commits in 0..=most {
            let start = commits.checked_sub(2).map_or(0, |before| self.ends[before]);
            self.changes[start..commits.checked_sub(1).map_or(0, |last| self.ends[last])]
                .iter()
                .for_each(|change| apply(&mut state, *change));
            match (commits >= least).then(|| first_difference(&found, &state)) {
                Some(None) => matched = Some(commits),
                Some(Some(key)) if commits == least => {
                    complaint = self.complaint(key, &found, &state, most > least)
                }
                _ => {}
            }
        }
        matched.ok_or(complaint)
    }

    fn complaint(&self, key: u64, found: &State, promised: &State, some_may_count: bool) -> String {
        let words = |state: &State| state.get(&key).map_or("missing".into(), statement::in_words);
        let rest = if some_may_count { ", and no later commit explains the whole table" } else { "" };
        format!(
            "Tuple {key} is {}, but the acknowledged commits made it {}{rest}.",
            words(found),
            words(promised)
        )
    }

    /// Forgets what a crash has taken.
    pub fn keep(&mut self, commits: usize) {
        self.ends.truncate(commits);
        self.changes.truncate(self.ends.last().copied().unwrap_or(0));
    }

    pub fn size_bytes(&self) -> usize {
        size_of_val(&self.changes[..]) + size_of_val(&self.ends[..])
    }
}

fn apply(state: &mut State, change: Change) {
    let older = state.remove(&change.key());
    state.extend(Some(change.patch().over(older)).filter(Patch::is_tuple).map(|tuple| (tuple.key, tuple)));
}

fn first_difference(found: &State, promised: &State) -> Option<u64> {
    found.keys().chain(promised.keys()).copied().find(|key| found.get(key) != promised.get(key))
}
