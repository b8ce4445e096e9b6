//! Finished runs against each other: who wins on stage, and the table of all variants.

use crate::variant::{Plan, Variant};
use crate::{Comparison, ComparisonRow, Finished, Lab};
use numalab_base::{Order, ratio};

pub use crate::lab::{Contender, Pair};

/// Costs that differ by less than this share are a tie, in every lab.
pub const TIE: f64 = 0.02;

fn pair<'a, L: Lab>(variant: &Variant<L::Plan>, finished: Finished<'_, 'a, L::Run>) -> Pair<'a, L::Run> {
    let contender = |label, plan: &L::Plan| Contender::new::<L>(label, finished(plan.id()));
    let ghost =
        variant.ghost.as_ref().map(|plan| contender(format!("{}, unchanged", variant.ghost_label), plan));
    (contender(variant.label.clone(), &variant.plan), ghost)
}

/// Who wins on stage, and why. It needs only the variants on stage to be finished.
pub fn headline<L: Lab>(experiment: &L::Experiment, finished: Finished<L::Run>) -> (String, String) {
    let shown = L::scenario(experiment).shown.iter();
    L::headline(&Vec::from_iter(shown.map(|&variant| pair::<L>(&L::variants(experiment)[variant], finished))))
}

/// The runs on stage, the baseline first.
pub fn on_stage<'c, 'a, R>(shown: &'c [Pair<'a, R>]) -> Vec<&'c Contender<'a, R>> {
    shown.iter().map(|(own, _)| own).collect()
}

/// The same, but a changed run that is alone on stage has its run without the change for a baseline.
pub fn on_stage_with_rival<'c, 'a, R>(shown: &'c [Pair<'a, R>]) -> Vec<&'c Contender<'a, R>> {
    match shown {
        [(only, Some(ghost))] => vec![ghost, only],
        _ => on_stage(shown),
    }
}

/// The cheapest run on stage, against the one that a headline should set it beside.
pub struct Race<'c, 'a, R> {
    pub winner: &'c Contender<'a, R>,
    /// The baseline, unless that is as good as any. Then it is the costliest run.
    pub rival: &'c Contender<'a, R>,
    /// The rival's cost over the winner's.
    pub factor: f64,
}

impl<'c, 'a, R> Race<'c, 'a, R> {
    /// None if fewer than two runs have a cost.
    pub fn of(stage: &[&'c Contender<'a, R>]) -> Option<Self> {
        let mut ranked = Vec::from_iter(stage.iter().filter_map(|own| Some((own.cost?, *own))));
        ranked.order_by(|a, b| a.0.total_cmp(&b.0));
        let [(least, winner), .., worst] = ranked[..] else { return None };
        let baseline = stage[0].cost.filter(|cost| cost / least > 1.0 + TIE);
        let (cost, rival) = baseline.map_or(worst, |cost| (cost, stage[0]));
        Some(Self { winner, rival, factor: cost / least })
    }

    pub fn is_tie(&self) -> bool {
        self.factor <= 1.0 + TIE
    }
}

/// The table of all variants. Each is followed by its run without the latest event.
pub fn compare<L: Lab>(experiment: &L::Experiment, finished: Finished<L::Run>) -> Comparison {
    let all = Vec::from_iter(L::variants(experiment).iter().map(|variant| pair::<L>(variant, finished)));
    let baseline = &all[L::scenario(experiment).shown[0]].0;
    let row = |variant: usize, own: &Contender<L::Run>, ghost: bool| {
        let costs = baseline.cost.zip(own.cost).filter(|_| L::are_comparable(own.run, baseline.run));
        ComparisonRow {
            variant: variant as u32,
            ghost,
            label: own.label.clone(),
            metrics: own.metrics.clone(),
            speedup: costs.and_then(|(baseline, own)| ratio(baseline, own)),
            bytes_per_node: L::bytes_per_node(own),
            failure: L::failure(own.run),
        }
    };
    let rows = all.iter().enumerate().flat_map(|(variant, (own, ghost))| {
        [Some(row(variant, own, false)), ghost.as_ref().map(|ghost| row(variant, ghost, true))]
    });
    let (headline, reason) = headline::<L>(experiment, finished);
    Comparison { headline, reason, rows: rows.flatten().collect() }
}
