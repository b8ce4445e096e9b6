//! Measures this host's memory: latency and bandwidth for each pair of nodes, one core's limit, and latency under load.
//!
//! Every figure is taken in several rounds, and the best counts, since other programs can only make one worse.

mod loops;
mod plan;

pub use plan::{Asker, Home, Plan};

use crate::allowance::CONTAINER_HINT;
use crate::kernel::{self, Region};
use loops::{Loop, Tally, Worker};
use numalab_base::{Problem, Result, prose};
use numalab_model::machine::speeds::{Matrix, Speeds};
use std::collections::BTreeMap;
use std::io;
use std::time::{Duration, Instant};

const MOST_ROUNDS: u32 = 7;
/// The time of one measurement.
const LONGEST: Duration = Duration::from_millis(120);
const USUAL: Duration = Duration::from_millis(40);
const SHORTEST: Duration = Duration::from_millis(5);
/// The points of the curve, as shares of each node's own peak. At 1 nothing holds the readers back.
const LOADS: [f64; 8] = [0.05, 0.2, 0.35, 0.5, 0.65, 0.78, 0.88, 1.0];
/// So many pages of each node's memory are asked for their node.
const CHECKED_PAGES: usize = 4096;
const LEAST_ON_NODE_PCT: f64 = 98.0;
/// A thread that had less of its CPU than this was disturbed.
const UNDISTURBED: f64 = 0.93;
/// If a node's cores together get this share of what each gets alone, they are the limit, and not the memory.
const CORE_BOUND: f64 = 0.8;

pub struct Calibration {
    pub speeds: Speeds,
    /// By node id, the share of its test memory that `move_pages` found there afterwards.
    pub on_node_pct: BTreeMap<u32, f64>,
    /// Whether the threads had their CPUs at every load. If not, no curve should be fitted to `speeds.loaded`.
    pub is_curve_sound: bool,
    /// Whether other programs held up any of the other figures.
    pub is_disturbed: bool,
    pub warnings: Vec<String>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Test {
    /// Each has the index of a pair.
    Latency(usize),
    Reads(usize),
    Updates(usize),
    OneCore(usize),
    /// The index of a load.
    Loaded(usize),
}

#[derive(Clone, Copy)]
struct Reading {
    mbps: f64,
    /// Of the first worker.
    latency_ns: f64,
    is_disturbed: bool,
}

struct Bench<'a> {
    plan: &'a Plan,
    /// For each home: its memory, and where the last test stopped. The next goes on there, far from what is cached.
    memories: Vec<(Region, f64)>,
    best: BTreeMap<Test, Reading>,
    /// By pair: the idle latency of every round, ascending.
    latencies_ns: BTreeMap<usize, Vec<f64>>,
}

/// `progress` is told the share that is done.
pub fn calibrate(plan: &Plan, mut progress: impl FnMut(f64)) -> Result<Calibration> {
    let deadline = Instant::now() + plan.budget;
    let failed = |error: io::Error| match error.kind() {
        io::ErrorKind::PermissionDenied => {
            Problem::new(format!("Linux refuses to place memory on a node: {error}")).hint(CONTAINER_HINT)
        }
        _ => Problem::new(format!("the measurement failed: {error}")),
    };
    let mut bench =
        Bench { plan, memories: Vec::new(), best: BTreeMap::new(), latencies_ns: BTreeMap::new() };
    for home in &plan.homes {
        progress(0.0);
        bench.memories.push((bench.memory_on(home).map_err(failed)?, 0.0));
    }
    let tests = bench.tests();
    let time_left = || deadline.saturating_duration_since(Instant::now());
    let rounds = (time_left().div_duration_f64(USUAL * tests.len() as u32) as u32).clamp(1, MOST_ROUNDS);
    let total = rounds as usize * tests.len();
    for (done, &test) in tests.iter().cycle().take(total).enumerate() {
        if done >= tests.len() && time_left().is_zero() {
            break;
        }
        progress(done as f64 / total as f64);
        let time = (time_left() / (total - done) as u32).clamp(SHORTEST, LONGEST);
        bench.take(test, time).map_err(failed)?;
    }
    bench.finish().map_err(failed)
}

impl Bench<'_> {
    /// One node needs no policy, so its host can be measured where policies are refused.
    fn has_one_node(&self) -> bool {
        self.plan.topology.nodes.len() == 1
    }

    fn memory_on(&self, home: &Home) -> io::Result<Region> {
        let mut region = Region::new(home.bytes as usize)?;
        if !self.has_one_node() {
            region.prefer(home.id)?;
        }
        let askers = &self.plan.askers;
        let nearest = askers.iter().find(|asker| asker.id == home.id).unwrap_or(&askers[0]);
        loops::fill(region.words(), &nearest.cores)?;
        Ok(region)
    }

    fn ids(&self, pair: usize) -> (u32, u32) {
        let (asker, home) = self.plan.pairs[pair];
        (self.plan.askers[asker].id, self.plan.homes[home].id)
    }

    fn cores(&self, pair: usize) -> &[u32] {
        &self.plan.askers[self.plan.pairs[pair].0].cores
    }

    /// By ascending home.
    fn local_pairs(&self) -> Vec<usize> {
        (0..self.plan.pairs.len()).filter(|&pair| self.ids(pair).0 == self.ids(pair).1).collect()
    }

    /// The loads come last, since they are shares of the peaks.
    fn tests(&self) -> Vec<Test> {
        let (pairs, local) = (0..self.plan.pairs.len(), self.local_pairs());
        let can_load =
            self.plan.loads_whole_host && local.iter().map(|&pair| self.cores(pair).len()).sum::<usize>() > 1;
        let of_pairs = pairs.flat_map(|pair| [Test::Latency(pair), Test::Reads(pair), Test::Updates(pair)]);
        let loaded = (0..LOADS.len()).map(Test::Loaded).filter(|_| can_load);
        of_pairs.chain(local.first().copied().map(Test::OneCore)).chain(loaded).collect()
    }

    fn take(&mut self, test: Test, time: Duration) -> io::Result<()> {
        let tallies = match test {
            Test::Latency(pair) => self.run_pair(pair, Loop::Chase, 1, time),
            Test::OneCore(pair) => self.run_pair(pair, Loop::Read, 1, time),
            Test::Reads(pair) => self.run_pair(pair, Loop::Read, usize::MAX, time),
            Test::Updates(pair) => self.run_pair(pair, Loop::Update, usize::MAX, time),
            Test::Loaded(load) => self.run_loaded(LOADS[load], time),
        }?;
        let new = Reading {
            mbps: loops::mbps(&tallies),
            latency_ns: tallies[0].latency_ns(),
            is_disturbed: tallies.iter().map(|tally| tally.on_cpu).sum::<f64>()
                < UNDISTURBED * tallies.len() as f64,
        };
        if let Test::Latency(pair) = test {
            // Time without the CPU is taken off a latency, so a round can err either way, and the median counts.
            let all = self.latencies_ns.entry(pair).or_default();
            all.insert(all.partition_point(|ns| *ns < new.latency_ns), new.latency_ns);
            let is_disturbed = new.is_disturbed && self.best.get(&test).is_none_or(|old| old.is_disturbed);
            self.best.insert(test, Reading { latency_ns: all[(all.len() - 1) / 2], is_disturbed, ..new });
            return Ok(());
        }
        let is_better = |old: &Reading| match test {
            // A reader that lost its CPU makes the latency better, so the load counts too.
            Test::Loaded(_) => new.mbps / new.latency_ns > old.mbps / old.latency_ns,
            _ => new.mbps > old.mbps,
        };
        if self.best.get(&test).is_none_or(is_better) {
            self.best.insert(test, new);
        }
        Ok(())
    }

    fn run_pair(
        &mut self,
        pair: usize,
        work: Loop,
        most_cores: usize,
        time: Duration,
    ) -> io::Result<Vec<Tally>> {
        let (asker, home) = self.plan.pairs[pair];
        let (cores, (region, from)) = (&self.plan.askers[asker].cores, &mut self.memories[home]);
        // The first CPU of a node takes most of its interrupts, so a lone thread gets the last.
        let parts = loops::divided(region.words(), &cores[cores.len().saturating_sub(most_cores)..]);
        let tallies =
            loops::run(parts.map(|(cpu, words)| Worker { cpu, work, words, from: *from }).collect(), time)?;
        *from = tallies[0].reached;
        Ok(tallies)
    }

    /// One core chases through half of its node's memory. All other cores read their own node's.
    fn run_loaded(&mut self, load: f64, time: Duration) -> io::Result<Vec<Tally>> {
        let (plan, mut workers) = (self.plan, Vec::new());
        let local = self.local_pairs();
        for (home, (region, from)) in self.memories.iter_mut().enumerate() {
            let Some(&pair) = local.iter().find(|&&pair| plan.pairs[pair].1 == home) else { continue };
            let (mut cores, mut words, from) =
                (&plan.askers[plan.pairs[pair].0].cores[..], region.words(), *from);
            let peak_mbps = self.best[&Test::Reads(pair)].mbps / cores.len() as f64;
            if let Some((&cpu, others)) = cores.split_last().filter(|_| workers.is_empty()) {
                let (chased, rest) = words.split_at_mut(words.len() / 2);
                workers.push(Worker { cpu, work: Loop::Chase, words: chased, from });
                (cores, words) = (others, rest);
            }
            let work = if load < 1.0 { Loop::PacedRead(load * peak_mbps) } else { Loop::Read };
            for (cpu, words) in loops::divided(words, cores) {
                workers.push(Worker { cpu, work, words, from });
            }
        }
        let tallies = loops::run(workers, time)?;
        self.memories[plan.pairs[local[0]].1].1 = tallies[0].reached;
        Ok(tallies)
    }

    fn on_node_pct(&mut self, home: usize) -> io::Result<f64> {
        if self.has_one_node() {
            return Ok(100.0);
        }
        let words = self.memories[home].0.words();
        let checked = words.iter().step_by(words.len() / CHECKED_PAGES);
        let nodes =
            kernel::page_nodes(0, &Vec::from_iter(checked.map(|word| std::ptr::from_ref(word) as u64)))?;
        let there = nodes.iter().filter(|&&node| node == Some(self.plan.homes[home].id)).count();
        Ok(100.0 * there as f64 / nodes.len() as f64)
    }

    /// The figures of memory that did not lie on its node are dropped.
    fn finish(mut self) -> io::Result<Calibration> {
        let homes = self.plan.homes.iter().enumerate();
        let on_node_pct: BTreeMap<u32, f64> =
            homes.map(|(at, home)| Ok((home.id, self.on_node_pct(at)?))).collect::<io::Result<_>>()?;
        let is_placed = |pair: usize| on_node_pct[&self.ids(pair).1] >= LEAST_ON_NODE_PCT;
        let mut speeds = Speeds::default();
        for (&test, &Reading { mbps, latency_ns, .. }) in &self.best {
            let (mbps, latency_ns) = (mbps.round().max(1.0), (10.0 * latency_ns).round() / 10.0);
            let set = |matrix: &mut Matrix, pair, figure| {
                matrix.extend(is_placed(pair).then(|| (self.ids(pair), figure)))
            };
            match test {
                Test::Latency(pair) => set(&mut speeds.latencies_ns, pair, latency_ns),
                Test::Reads(pair) => set(&mut speeds.bandwidths_mbps, pair, mbps),
                Test::Updates(pair) => set(&mut speeds.updates_mbps, pair, mbps),
                Test::OneCore(pair) => speeds.core_mbps = is_placed(pair).then_some(mbps),
                Test::Loaded(_) if self.local_pairs().into_iter().all(is_placed) => {
                    speeds.loaded.push((mbps, latency_ns))
                }
                Test::Loaded(_) => {}
            }
        }
        let strayed = on_node_pct.iter().filter(|(_, pct)| **pct < LEAST_ON_NODE_PCT);
        let mut warnings = Vec::from_iter(strayed.map(|(id, pct)| {
            format!("Only {pct:.0}% of the test memory for node {id} was placed on that node, so its figures are left out. The node is short of free memory.")
        }));
        warnings.extend(self.doubts(&speeds));
        let is_curve_sound =
            !self.best.iter().any(|(test, reading)| matches!(test, Test::Loaded(_)) && reading.is_disturbed);
        warnings.extend(
            (!is_curve_sound)
                .then(|| "Other programs disturbed the measurement of latency under load, so the machine file uses a typical curve instead.".into()),
        );
        let is_disturbed =
            self.best.iter().any(|(test, reading)| !matches!(test, Test::Loaded(_)) && reading.is_disturbed);
        Ok(Calibration { speeds, on_node_pct, is_curve_sound, is_disturbed, warnings })
    }

    fn doubts(&self, speeds: &Speeds) -> impl Iterator<Item = String> {
        let disturbed = self.best.values().filter(|reading| reading.is_disturbed).count();
        let is_core_bound = |&pair: &usize| {
            let figures = speeds.bandwidths_mbps.get(&self.ids(pair)).zip(speeds.core_mbps);
            figures.is_some_and(|(&all, one)| all >= CORE_BOUND * one * self.cores(pair).len() as f64)
        };
        let core_bound =
            Vec::from_iter(self.local_pairs().into_iter().filter(is_core_bound).map(|pair| self.ids(pair).0));
        let doubts = [
            (disturbed > 0).then(|| {
                format!(
                    "Other programs took CPU time during {disturbed} of the {} measurements, so the bandwidths are too low. Measure again when the host is idle.",
                    self.best.len()
                )
            }),
            (!core_bound.is_empty() && disturbed == 0).then(|| {
                format!("There are too few cores on {} to saturate the memory. The bandwidths are the limit of those cores, not of the memory.", prose::nodes(&core_bound))
            }),
            speeds.loaded.is_empty().then(|| {
                "Latency under load was not measured. That needs at least two cores, and access to every node that has CPUs and memory.".into()
            }),
        ];
        doubts.into_iter().flatten()
    }
}
