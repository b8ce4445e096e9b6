//! Finished runs against each other: who wins on stage, and the table of all variants.

use crate::variant::{Plan, Variant};
use crate::{
    Comparison, ComparisonRow, ExperimentOf, Fact, FactKind, Finished, Headline, Lab, Simulation, Statement,
};
use numalab_base::{Order, prose, ratio};

pub use crate::lab::{Contender, Pair};

/// Costs that differ by less than this share are a tie, in every lab.
pub const TIE: f64 = 0.02;

fn pair<'a, L: Lab>(variant: &Variant<L::Settings>, finished: Finished<'_, 'a, L::Run>) -> Pair<'a, L::Run> {
    let contender = |label, plan: &Plan<L::Settings>| Contender::new::<L>(label, finished(&plan.id));
    let ghost = variant
        .ghost
        .as_ref()
        .map(|plan| contender(format!("{}, without this change", variant.ghost_label), plan));
    (contender(variant.label.clone(), &variant.plan), ghost)
}

/// Who wins on stage, and why. It needs only the variants on stage to be finished.
pub fn headline<L: Lab>(experiment: &ExperimentOf<L>, finished: Finished<L::Run>) -> Headline {
    L::headline(&Vec::from_iter(experiment.on_stage().map(|variant| pair::<L>(variant, finished))))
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

    /// Words that give the outcome: a tie, or the winner's lead.
    pub fn outcome(&self, text: String) -> Statement {
        let kind = if self.is_tie() { FactKind::Ties } else { FactKind::Wins };
        Statement::new(text, [self.winner.fact_against(self.rival, kind, &[])])
    }
}

/// That the runs with a cost tie. `all` stands for their names if they are more than two and fill the stage.
pub fn tie<R>(stage: &[&Contender<R>], all: &str, name: fn(&Contender<R>) -> String) -> Statement {
    let tied = Vec::from_iter(stage.iter().copied().filter(|own| own.cost.is_some()));
    let names = match tied.len() > 2 && tied.len() == stage.len() {
        true => all.into(),
        false => prose::and(&Vec::from_iter(tied.iter().map(|own| name(own)))),
    };
    let facts = tied[1..].iter().map(|own| own.fact_against(tied[0], FactKind::Ties, &[]));
    Statement::new(format!("{names} tie."), Vec::from_iter(facts))
}

impl<R> Contender<'_, R> {
    pub fn fact(&self, kind: FactKind, about: &[&'static str]) -> Fact {
        Fact { of: self.label.clone(), kind, about: about.into(), against: None }
    }

    pub(crate) fn fact_against(&self, other: &Self, kind: FactKind, about: &[&'static str]) -> Fact {
        Fact { against: Some(other.label.clone()), ..self.fact(kind, about) }
    }

    /// Its label within a sentence. One that is itself a phrase stands in quotes.
    pub fn name(&self) -> String {
        let head = self.label.split(['(', '→']).next().unwrap_or_default();
        let is_phrase =
            head.contains(", ") || head.split_whitespace().count() > 2 && !self.label.contains('→');
        if is_phrase { format!("“{}”", self.label) } else { self.label.clone() }
    }

    pub fn quoted(&self, key: &'static str) -> Fact {
        self.fact(FactKind::Quoted, &[key])
    }

    pub fn has_less(&self, keys: &[&'static str], than: &Self) -> Fact {
        self.fact_against(than, FactKind::HasLess, keys)
    }

    /// That it stops early, and why.
    pub fn fails(&self, verdict: String, why: &str) -> Headline {
        Headline::new(Statement::new(verdict, [self.fact(FactKind::Fails, &[])]), why)
    }
}

/// The table of all variants. Each is followed by its run without the latest event.
pub fn compare<L: Lab>(experiment: &ExperimentOf<L>, finished: Finished<L::Run>) -> Comparison {
    let all = Vec::from_iter(experiment.variants.iter().map(|variant| pair::<L>(variant, finished)));
    let baseline = &all[experiment.scenario.shown[0]].0;
    let row = |variant: usize, own: &Contender<L::Run>, ghost: bool| {
        let costs = baseline.cost.zip(own.cost).filter(|_| L::are_comparable(own.run, baseline.run));
        ComparisonRow {
            variant: variant as u32,
            ghost,
            label: own.label.clone(),
            metrics: own.metrics.clone(),
            speedup: costs.and_then(|(baseline, own)| ratio(baseline, own)),
            bytes_per_node: L::bytes_per_node(own),
            failure: own.run.failure(),
        }
    };
    let rows = all.iter().enumerate().flat_map(|(variant, (own, ghost))| {
        [Some(row(variant, own, false)), ghost.as_ref().map(|ghost| row(variant, ghost, true))]
    });
    let Headline { verdict, reason } = headline::<L>(experiment, finished);
    Comparison {
        headline: verdict.text,
        reason: reason.text,
        facts: [verdict.facts, reason.facts].concat(),
        rows: rows.flatten().collect(),
    }
}
