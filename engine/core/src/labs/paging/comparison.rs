//! Finished runs side by side: the table of all variants against the baseline.

use super::experiment::{Experiment, Variant};
use super::run::Run;
use super::{headline, metrics};
use crate::api::views::{Comparison, ComparisonRow};
use crate::labs::{Finished, variant};
use crate::traffic::tally::ratio;

/// A finished run under its label.
pub struct Contender<'a> {
    pub label: String,
    pub run: &'a Run,
}

impl Contender<'_> {
    /// Microseconds for each reference, so that variants with more work to do compare fairly.
    pub fn cost(&self) -> Option<f64> {
        ratio(self.run.time_us(), self.run.counts.references).filter(|_| self.run.loss.is_none())
    }
}

/// A variant's run and its old future.
pub fn contenders<'a>(
    variant: &Variant,
    finished: Finished<'_, 'a, Run>,
) -> (Contender<'a>, Option<Contender<'a>>) {
    variant.with_ghost(|label, plan| Contender { label, run: finished(&plan.id) })
}

pub fn compare(experiment: &Experiment, finished: Finished<Run>) -> Comparison {
    let (all, ghosts): (Vec<_>, Vec<_>) =
        experiment.variants.iter().map(|variant| contenders(variant, finished)).unzip();
    let (headline, reason) = headline::headline(experiment, finished);
    let baseline = all[experiment.scenario.shown[0]].cost();
    let row = |variant: usize, contender: &Contender, ghost| {
        let end = contender.run.frame();
        let servers = end.servers.iter().map(|server| Some(server.stored_bytes));
        ComparisonRow {
            variant: variant as u32,
            ghost,
            label: contender.label.clone(),
            metrics: metrics::of_run(contender.run),
            speedup: baseline.zip(contender.cost()).and_then(|(baseline, own)| ratio(baseline, own)),
            bytes_per_node: [Some(end.local_bytes), None].into_iter().chain(servers).collect(),
            failure: contender.run.loss.as_ref().map(|loss| loss.message.clone()),
        }
    };
    Comparison { headline, reason, rows: variant::rows(&all, &ghosts, row), verdict: None }
}
