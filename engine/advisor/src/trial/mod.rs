//! Judges the timings of `numalab try`: who won, what may have spoiled the comparison, and what the model expected.

pub mod candidates;
mod doubts;
pub mod prediction;
pub mod statistics;

pub use candidates::Candidate;

use numalab_base::{prose, ratio};
use numalab_readers::snapshot::{ByNode, add, total};
use numalab_readers::trial::{self, Trial, TrialMetric, TrialRank, TrialResult, TrialWarningKind};
use numalab_tuning::command_line;
use statistics::{LEAST_RUNS, Ranking};
use std::collections::BTreeMap;

/// One candidate's timed runs.
#[derive(Debug, Clone, Default)]
pub struct Runs {
    pub times_s: Vec<f64>,
    /// Of the metric.
    pub values: Vec<f64>,
    /// What each run read from storage.
    pub disk_bytes: Vec<u64>,
    /// Why a run failed. The candidate is not run again.
    pub failure: Option<String>,
    pub footprint: Option<Footprint>,
}

/// A program and its children, when they held most memory.
#[derive(Debug, Clone, Default)]
pub struct Footprint {
    pub anonymous: ByNode<u64>,
    /// Large files and shared segments. Libraries are left out.
    pub shared: ByNode<u64>,
    /// The mapped files that are older than the run, by path.
    pub old_files: BTreeMap<String, ByNode<u64>>,
    /// The largest such file that it had open, and all the bytes that its system calls read.
    pub read: Option<(String, u64)>,
    /// Of the largest process.
    pub kernel_policy: Option<String>,
    pub allowed_cpus: Option<String>,
}

impl Footprint {
    pub fn bytes_by_node(&self) -> ByNode<u64> {
        let mut all = self.anonymous.clone();
        add(&mut all, &self.shared);
        all.retain(|_, bytes| *bytes > 0);
        all
    }

    pub fn bytes(&self) -> u64 {
        total(&self.anonymous) + total(&self.shared)
    }
}

pub struct Timings<'a> {
    pub command: &'a [String],
    /// The ids of the host's nodes.
    pub nodes: Vec<u32>,
    pub metric: Option<TrialMetric>,
    pub candidates: &'a [Candidate],
    /// For each candidate.
    pub runs: Vec<Runs>,
    pub is_interrupted: bool,
}

impl Timings<'_> {
    pub fn judge(&self) -> Trial {
        let working = Vec::from_iter((0..self.runs.len()).filter(|&at| self.runs[at].failure.is_none()));
        let sign =
            if self.metric.as_ref().is_some_and(|metric| metric.higher_is_better) { -1.0 } else { 1.0 };
        let costs = |&at: &usize| self.figures(at).iter().map(|figure| sign * figure).collect();
        let Ranking { best, behind, has_winner } =
            statistics::rank(&Vec::from_iter(working.iter().map(costs)));
        let best = best.map(|at| working[at]);
        let rank = |at: usize| match working.iter().position(|&own| own == at) {
            None => TrialRank::Failed,
            Some(_) if has_winner && best == Some(at) => TrialRank::Winner,
            Some(place) if behind.contains(&place) => TrialRank::Behind,
            Some(_) => TrialRank::Contender,
        };
        let results = Vec::from_iter((0..self.runs.len()).map(|at| self.result(at, rank(at))));
        let (title, mut text) = self.outcome(&results, best);
        let warnings = doubts::about(self);
        if self.is_interrupted {
            text += " The trial was interrupted, so only the finished runs are counted.";
        }
        let is_of_cache = |kind| matches!(kind, TrialWarningKind::CachedFiles | TrialWarningKind::ColdRuns);
        if warnings.iter().any(|own| is_of_cache(own.kind)) {
            text += " Cached files may have spoiled the comparison.";
        }
        let (winner, command) =
            (best.filter(|_| has_winner).map(|at| &results[at]), command_line(self.command));
        let start = |winner: &TrialResult| {
            winner.numactl.as_ref().map_or(command.clone(), |numactl| format!("{numactl} -- {command}"))
        };
        Trial {
            format: trial::NAME.into(),
            version: trial::VERSION,
            nodes: self.nodes.clone(),
            metric: self.metric.clone(),
            is_interrupted: self.is_interrupted,
            winner: winner.map(|winner| winner.policy.clone()),
            commands: winner.map(start).into_iter().collect(),
            prediction_basis: None,
            command,
            results,
            title,
            text,
            warnings,
        }
    }

    /// What is judged.
    fn figures(&self, at: usize) -> &[f64] {
        if self.metric.is_some() { &self.runs[at].values } else { &self.runs[at].times_s }
    }

    fn result(&self, at: usize, rank: TrialRank) -> TrialResult {
        let (candidate, runs) = (&self.candidates[at], &self.runs[at]);
        // The runs before a failure may have done less than the whole work, too.
        let estimate =
            |at: usize, figures| statistics::estimate(figures).filter(|_| self.runs[at].failure.is_none());
        let (own, baseline) = (estimate(at, self.figures(at)), estimate(0, self.figures(0)));
        TrialResult {
            policy: candidate.name.clone(),
            numactl: candidate.placement.numactl(),
            rank,
            times_s: runs.times_s.clone(),
            median_s: estimate(at, &runs.times_s).map(|estimate| estimate.median),
            values: self.metric.as_ref().map(|_| runs.values.clone()),
            estimate: own,
            change_pct: own
                .zip(baseline)
                .and_then(|(own, first)| ratio(100.0 * (own.median - first.median), first.median.abs())),
            failure: runs.failure.clone(),
            bytes_by_node: runs.footprint.as_ref().map(Footprint::bytes_by_node),
            kernel_policy: runs.footprint.as_ref().and_then(|own| own.kernel_policy.clone()),
            allowed_cpus: runs.footprint.as_ref().and_then(|own| own.allowed_cpus.clone()),
            prediction: None,
        }
    }

    /// The title and the text.
    fn outcome(&self, results: &[TrialResult], best: Option<usize>) -> (String, String) {
        let named = |rank: TrialRank| {
            Vec::from_iter(
                results.iter().filter(|own| own.rank == rank).map(|own| format!("`{}`", own.policy)),
            )
        };
        let (contenders, behind) = (named(TrialRank::Contender), named(TrialRank::Behind));
        let tie = format!("{} are too close to tell apart.", prose::and(&contenders));
        let one_node = " This host has one node, so placement cannot matter here.";
        let text = match best.map(|at| &results[at]) {
            Some(winner) if winner.rank == TrialRank::Winner => {
                return (format!("{} wins", winner.policy), self.margin(results, winner));
            }
            Some(_) if self.nodes.len() == 1 => tie,
            Some(best) if !behind.is_empty() => {
                format!("`{}` beats {}. But {tie}", best.policy, prose::and(&behind))
            }
            Some(_) => format!("{tie} More runs can reveal a small difference: raise `--runs`."),
            None if contenders.is_empty() => {
                let title = "The command failed under every policy";
                return (title.into(), "There is nothing to compare.".into());
            }
            None if contenders.len() == 1 => {
                format!("Only {} ran, so there is nothing to compare.", contenders[0])
            }
            None => format!("Each policy needs at least {LEAST_RUNS} runs for a comparison. Raise `--runs`."),
        };
        ("No winner".into(), text + if self.nodes.len() == 1 { one_node } else { "" })
    }

    /// Against the baseline, or against the runner-up if the baseline won or failed.
    fn margin(&self, results: &[TrialResult], winner: &TrialResult) -> String {
        let median = |result: &TrialResult| result.estimate.map_or(f64::NAN, |own| own.median);
        let gap = |other: &TrialResult| (median(other) - median(winner)).abs();
        let mut behind = results.iter().filter(|own| own.rank == TrialRank::Behind);
        let rival = if results[0].rank == TrialRank::Behind {
            behind.next()
        } else {
            behind.min_by(|a, b| gap(a).total_cmp(&gap(b)))
        };
        let rival = rival.expect("a winner has beaten another");
        let by = ratio(100.0 * gap(rival), median(rival).abs())
            .map_or(String::new(), |pct| prose::percent(pct) + " ");
        match &self.metric {
            None => format!("It takes {by}less time than `{}`.", rival.policy),
            Some(metric) => {
                let direction = if metric.higher_is_better { "higher" } else { "lower" };
                format!(
                    "Its metric is {by}{direction} than that of `{}`, and {direction} counts as better.",
                    rival.policy
                )
            }
        }
    }
}
