//! The engines against a plain map: on random transactions, and across crashes.

use crate::device::setting;
use itertools::Itertools;
use numalab_base::Random;
use numalab_lab::Parameters;
use numalab_persistence::database::{Answer, Database};
use numalab_persistence::engines::{Entry, REGISTRY, named};
use numalab_persistence::history::first_tuples;
use numalab_persistence::nvm::{Action, Area, Moment, Nvm, Safeguards, Watch};
use numalab_persistence::statement::{self, Change, Statement, Text};
use serde_json::json;
use std::collections::BTreeMap;

type Map = BTreeMap<u64, Vec<u8>>;

/// A database beside a plain map, with the map as each commit that wrote has left it.
struct Twin {
    database: Database,
    keys: u64,
    now: Map,
    committed: Vec<Map>,
    has_written: bool,
    random: Random,
}

impl Twin {
    /// Checkpoints, flushes and compactions come after a few changes, and the cache is small enough to evict.
    fn new(entry: &'static Entry, seed: u64, keys: u64, capacity_kib: usize) -> Self {
        let (mut random, mut parameters) = (Random::new(seed, "twin"), Parameters::defaults(&entry.info));
        let scale = keys.div_ceil(20) as usize;
        let wanted = json!({
            "group_commit": 1 + random.below(3), "checkpoint_every": scale * (3 + random.below(20)),
            "memtable_keys": scale * (1 + random.below(5)), "most_runs": 1 + random.below(3),
            "group_blocks": 7 - seed % 7, "log_groups": scale as u64 * (4 + 9 * (seed % 5)),
        });
        parameters.0.iter_mut().for_each(|(name, value)| *value = wanted[name].clone());
        let (nvm, tuples) =
            (Nvm::new(setting(), capacity_kib << 10, 1024 << random.below(6)), first_tuples(keys / 2));
        let now: Map = tuples.iter().map(|tuple| (tuple.key, tuple.values().to_vec())).collect();
        let database = Database::load(entry, parameters, nvm, &tuples);
        Self { database, keys, committed: vec![now.clone()], now, has_written: false, random }
    }

    fn statement(&mut self) -> Statement {
        let (key, text) = (
            1 + self.random.below(self.keys as usize) as u64,
            Text::new(&format!("w{}", self.random.below(99_999))),
        );
        match self.random.below(20) {
            0..3 => Statement::Read(key),
            3..8 => Statement::Write(Change::Insert(key, text)),
            8..13 => Statement::Write(Change::Update(key, self.random.below(10), text)),
            13..15 => Statement::Write(Change::Delete(key)),
            15..19 => Statement::Commit,
            _ => Statement::Abort,
        }
    }

    fn execute(&mut self, statement: Statement) -> Answer {
        let answer = self.database.execute(statement);
        let old = statement.key().and_then(|key| self.now.get(&key));
        match (statement, &answer, old) {
            (_, Answer::Skipped, _) => {}
            (Statement::Abort, Answer::Done, _) | (_, Answer::Full, _) => {
                (self.now, self.has_written) = (self.committed.last().unwrap().clone(), false);
            }
            (Statement::Commit, Answer::Done, _) => {
                self.committed.extend(std::mem::take(&mut self.has_written).then(|| self.now.clone()))
            }
            (Statement::Read(_), Answer::Found(tuple), Some(old)) => assert_eq!(tuple.values(), old),
            (Statement::Write(Change::Insert(..)), Answer::Duplicate, Some(_)) => {}
            (
                Statement::Read(_) | Statement::Write(Change::Update(..) | Change::Delete(_)),
                Answer::Missing,
                None,
            ) => {}
            (Statement::Write(change), Answer::Done, old) => {
                assert_eq!(old.is_none(), matches!(change, Change::Insert(..)));
                self.has_written = true;
                match change {
                    Change::Insert(key, _) => drop(self.now.insert(key, change.patch().values().to_vec())),
                    Change::Update(key, field, text) => {
                        self.now.get_mut(&key).unwrap()[100 * field..][..100].copy_from_slice(&text.field())
                    }
                    Change::Delete(key) => drop(self.now.remove(&key)),
                }
            }
            _ => panic!("{}: `{statement}` gives {answer:?}", self.database.entry.info.id),
        }
        answer
    }

    fn step(&mut self) -> Answer {
        let statement = self.statement();
        self.execute(statement)
    }

    /// The recovered database and its number of commits, if it holds all that were acknowledged and no part of any other.
    fn crash(
        &self,
        moment: &Moment,
        watch: Watch,
        arrived: impl FnMut(usize) -> bool,
    ) -> Option<(Database, usize)> {
        let mut before = self.database.clone();
        before.nvm.watch = watch;
        let recovered = before.recover(moment.survivors(arrived), moment.counts).ok()?;
        let mut reader = recovered.clone();
        reader.nvm.watch = Watch::Nothing;
        let found = (1..=self.keys).filter_map(|key| match reader.execute(Statement::Read(key)) {
            Answer::Found(tuple) => Some((key, tuple.values().to_vec())),
            _ => None,
        });
        let found: Map = found.collect();
        let commits = (moment.counts.acknowledged as usize..=moment.counts.commits as usize)
            .rfind(|&commits| self.committed[commits] == found)?;
        Some((recovered, commits))
    }

    /// Crashes at the moment, and goes on from what is recovered.
    fn survive(&mut self, moment: &Moment) {
        let mut random = self.random.clone();
        let (mut database, commits) =
            self.crash(moment, Watch::Nothing, |_| random.chance(0.5)).expect(self.database.entry.info.id);
        (database.nvm.counts.commits, database.nvm.counts.acknowledged) = (commits as f64, commits as f64);
        self.committed.truncate(commits + 1);
        (self.database, self.now, self.has_written) = (database, self.committed[commits].clone(), false);
    }
}

/// All but the baseline, which promises nothing.
fn durable_engines() -> impl Iterator<Item = &'static Entry> {
    REGISTRY.iter().copied().filter(|entry| entry.info.id != "no-persistence")
}

#[test]
fn each_engine_equals_a_plain_map() {
    for (entry, seed) in REGISTRY.iter().flat_map(|entry| (0..6).map(move |seed| (entry, seed))) {
        // Beyond 961 keys, a tree of 512-byte nodes has three levels.
        let mut twin = Twin::new(entry, seed, [6, 40, 2400][seed as usize % 3], 64 << 10);
        for _ in 0..[600, 1500, 1500][seed as usize % 3] {
            twin.step();
            twin.committed.drain(..twin.committed.len() - 1);
        }
        (1..=twin.keys).for_each(|key| drop(twin.execute(Statement::Read(key))));
    }
}

/// Crashes a small run after every step, with none, all and some of the unsafe lines arrived, and crashes some of
/// those recoveries after each of their steps. Returns how many crashes it tried, or none at the first that loses data.
fn crash_everywhere(entry: &'static Entry, seed: u64, safeguards: Safeguards) -> Option<usize> {
    let (mut twin, mut random, mut crashes) =
        (Twin::new(entry, seed, if seed == 0 { 62 } else { 10 }, 4096), Random::new(seed, "lines"), 0);
    (twin.database.nvm.watch, twin.database.nvm.setting.safeguards) = (Watch::EveryStep, safeguards);
    for _ in 0..70 {
        twin.step();
        for moment in std::mem::take(&mut twin.database.nvm.moments) {
            for odds in [0.0, 1.0, 0.5, 0.85] {
                let watch = if random.chance(0.03) { Watch::EveryStep } else { Watch::Nothing };
                let (recovered, _) = twin.crash(&moment, watch, |_| random.chance(odds))?;
                for again in &recovered.nvm.moments {
                    twin.crash(again, Watch::Nothing, |_| random.chance(0.5))?;
                }
                crashes += 1 + recovered.nvm.moments.len();
            }
        }
    }
    Some(crashes)
}

#[test]
fn no_crash_loses_an_acknowledged_commit_or_keeps_part_of_another() {
    for entry in durable_engines() {
        // A redo log has several times as many steps to crash after.
        let seeds = if entry.structures.contains(&Area::Redo) { 4 } else { 10 };
        let crashes = (0..seeds).map(|seed| {
            crash_everywhere(entry, seed, Safeguards::default())
                .unwrap_or_else(|| panic!("{}, seed {seed}", entry.info.id))
        });
        println!("{}: {} crashes", entry.info.id, crashes.sum::<usize>());
    }
}

#[test]
fn without_a_flush_or_a_fence_that_an_engine_uses_some_crash_does() {
    let all = [
        "flush_data",
        "fence_data",
        "flush_log",
        "fence_log",
        "flush_index",
        "fence_index",
        "flush_commit",
        "fence_commit",
    ];
    for entry in durable_engines() {
        let unused: &[&str] = match entry.info.id {
            "inp" | "log" => &["flush_index", "fence_index"],
            "cow" | "nvm-cow" => &["flush_log", "fence_log", "fence_index"],
            // The log's fence comes between its data and the pointer to that.
            "nvm-log" => &["fence_data"],
            // A checkpoint has one fence, for the table and the index.
            "redo" | "eager-commit" | "loc" => &["fence_index"],
            _ => &[],
        };
        for key in all.into_iter().filter(|key| !unused.contains(key)) {
            let safeguards = serde_json::from_value(json!({ key: false })).unwrap();
            assert!(
                (1..8).any(|seed| crash_everywhere(entry, seed, safeguards).is_none()),
                "{} needs no {key}",
                entry.info.id
            );
        }
    }
}

#[test]
fn long_runs_survive_crashes_at_random_points_and_go_on() {
    for (entry, seed) in durable_engines().flat_map(|entry| (0..2).map(move |seed| (entry, seed))) {
        let mut twin = Twin::new(entry, seed, 300, 16 << 10);
        for _ in 0..25 {
            twin.database.nvm.watch =
                Watch::From(twin.database.nvm.counts.now_ns() + 4e6 * twin.random.unit());
            while twin.database.nvm.moments.is_empty() {
                twin.step();
            }
            let moment = twin.database.nvm.moments.remove(0);
            twin.survive(&moment);
        }
        assert!(twin.committed.len() > 100, "{}: {}", entry.info.id, twin.committed.len());
    }
}

#[test]
fn a_full_device_aborts_the_transaction_and_loses_nothing() {
    for (entry, seed) in durable_engines().flat_map(|entry| (0..3).map(move |seed| (entry, seed))) {
        let (mut twin, mut refused) =
            (Twin::new(entry, seed, 200, if entry.info.id == "inp" { 340 } else { 224 }), 0);
        for _ in 0..2000 {
            let is_full = twin.step() == Answer::Full;
            refused += usize::from(is_full);
            if is_full && refused % 20 == 1 {
                twin.survive(&twin.database.nvm.moment(Action::NoFence));
                assert_eq!(twin.database.nvm.counts.commits as usize + 1, twin.committed.len());
            }
            let heap = &twin.database.nvm.heap;
            assert!(heap.used_pages() <= heap.capacity_pages, "{} outgrows the device", entry.info.id);
        }
        assert!(
            refused > 0 && twin.committed.len() > 5,
            "{}: {refused} refused, {} commits",
            entry.info.id,
            twin.committed.len()
        );
    }
}

/// The first commit's blocks are all overwritten by the third's, and the fourth stands alone.
const WINDOW: &str = "update 1 a; commit; update 2 b; commit; update 1 c; commit; update 3 d; commit";

/// Runs [`WINDOW`] in groups of three blocks, with a cache that evicts nothing.
fn run_window(id: &str, safeguards: Safeguards) -> Twin {
    let (entry, mut twin) = (named(id).unwrap(), Twin::new(named(id).unwrap(), 0, 6, 4096));
    let mut parameters = Parameters::defaults(&entry.info);
    for (name, value) in [("group_commit", 4), ("group_blocks", 3)] {
        parameters.0.entry(name).and_modify(|old| *old = json!(value));
    }
    twin.database =
        Database::load(entry, parameters, Nvm::new(setting(), 4 << 20, 64 << 10), &first_tuples(3));
    (twin.database.nvm.watch, twin.database.nvm.setting.safeguards) = (Watch::EveryStep, safeguards);
    statement::parse(WINDOW).unwrap().into_iter().for_each(|statement| drop(twin.execute(statement)));
    twin
}

/// The numbers of commits that crashes keep, after every step and with every subset of the unsafe lines. None
/// stands for a crash that leaves no prefix of the commits, or loses an acknowledged one.
fn prefixes_kept(id: &str, safeguards: Safeguards) -> Vec<Option<usize>> {
    let mut twin = run_window(id, safeguards);
    let moments = std::mem::take(&mut twin.database.nvm.moments);
    let crashes = moments.iter().flat_map(|moment| {
        moment.lines_that_matter().into_iter().powerset().map(move |arrived| (moment, arrived))
    });
    let kept = crashes
        .map(|(moment, arrived)| Some(twin.crash(moment, Watch::Nothing, |line| arrived.contains(&line))?.1));
    kept.sorted().dedup().collect()
}

#[test]
fn a_redo_log_keeps_exactly_a_prefix_whichever_lines_arrive() {
    let unordered = Safeguards { fence_log: false, ..Safeguards::default() };
    // With its blocks left out of the log, the first commit cannot be kept without the third.
    for (id, prefixes) in
        [("redo", &[0, 1, 2, 3, 4][..]), ("eager-commit", &[0, 1, 2, 3, 4]), ("loc", &[0, 3, 4])]
    {
        let expected = prefixes.iter().copied().map(Some).collect_vec();
        assert_eq!(prefixes_kept(id, Safeguards::default()), expected, "{id}");
        assert!(prefixes_kept(id, unordered).contains(&None), "{id} needs no order");
    }
    assert!(prefixes_kept("no-persistence", Safeguards::default()).contains(&None));
}

#[test]
fn loose_ordering_saves_waits_and_log_lines() {
    let counts = |id| run_window(id, Safeguards::default()).database.nvm.counts;
    let baseline = counts("no-persistence");
    let costs =
        ["redo", "eager-commit", "loc"].map(counts).map(|own| [own.waits - baseline.waits, own.stores[1]]);
    // Each commit changes two lines. LOC logs six of the eight, and its seven tags take three groups.
    assert_eq!(costs, [[8.0, 4.0 * (2.0 + 1.0 + 1.0)], [4.0, 4.0 * (2.0 + 1.0)], [1.0, 6.0 + 3.0]]);
    assert_eq!(baseline.flushes + baseline.fences, 0.0);
}
