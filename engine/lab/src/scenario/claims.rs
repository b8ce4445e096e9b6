//! Published figures set beside the model's.

use super::spec::{ClaimComparison, ClaimRole, ClaimSpec};
use crate::{LabKeys, MetricInfo, Metrics, Scenario};
use numalab_base::{Problem, Result, ratio};

use serde::Serialize;

const GAIN: &str = "gain_pct";
/// A claim that gives a number, but leaves one side of it open, holds only within this share of the number.
const NEAR: f64 = 0.25;

/// How hard a test a claim is, the easiest first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, ts_rs::TS)]
#[serde(rename_all = "snake_case")]
pub enum ClaimKind {
    /// Parameters were chosen with it in view.
    Fitted,
    /// A predicted finding in words, or a bound.
    Direction,
    /// A predicted number.
    Number,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct ClaimResult {
    pub id: String,
    pub text: String,
    pub source: String,
    pub unit: String,
    /// `null` for a finding that the source gives in words only.
    pub published: Option<f64>,
    pub model: Option<f64>,
    /// The values that count as holding; `null` is unbounded.
    pub low: Option<f64>,
    pub high: Option<f64>,
    /// `fitted` or `predicted`.
    pub role: String,
    pub kind: ClaimKind,
    pub holds: bool,
    /// Why it is missed.
    pub explanation: Option<String>,
}

/// A lab's own figures for claims, by key. They have no unit.
pub type Further = std::collections::BTreeMap<String, f64>;

/// Checks that each claim names real variants and a real metric, and says what would make it hold.
pub(crate) fn check<K: LabKeys>(
    scenario: &Scenario<K>,
    known: &[MetricInfo],
    further: &[String],
) -> Result<()> {
    scenario.spec.claims.iter().enumerate().try_for_each(|(index, claim)| {
        let place = format!("claims.{index}");
        let keys =
            known.iter().map(|metric| metric.key).chain([GAIN]).chain(further.iter().map(String::as_str));
        if !keys.clone().any(|key| key == claim.metric) {
            // There may be hundreds of further ones, so they are offered only to whoever wrote such a key.
            let alike =
                keys.filter(|key| key.contains(':') == claim.metric.contains(':') || further.is_empty());
            return Err(Problem::at_key("metric", "there is no such metric")
                .suggest(&claim.metric, alike)
                .under(&place));
        }
        if claim.metric == GAIN && claim.compare.is_some() {
            return Err(Problem::at_key("compare", "`gain_pct` is a comparison already").under(&place));
        }
        if bounds(claim) == (None, None) {
            return Err(Problem::at_key(
                place,
                "a claim needs `published` with a tolerance, `at_least` or `at_most`",
            ));
        }
        variants(scenario, claim).map(drop).map_err(|problem| problem.under(&place))
    })
}

/// `metrics` has an entry for each variant.
pub(crate) fn judge<K: LabKeys>(
    scenario: &Scenario<K>,
    metrics: &[Metrics],
    known: &[MetricInfo],
    further: &[Further],
) -> Result<Vec<ClaimResult>> {
    let judged = scenario.spec.claims.iter().map(|claim| {
        let (variant, against) = variants(scenario, claim)?;
        let value = |variant: usize, key: &str| {
            metrics[variant].get(key).copied().flatten().or_else(|| further.get(variant)?.get(key).copied())
        };
        let over = |top: usize, bottom: usize, key: &str| ratio(value(top, key)?, value(bottom, key)?);
        let excess_pct = |ratio: f64| 100.0 * (ratio - 1.0);
        let (model, unit) = match (claim.metric.as_str(), claim.compare) {
            (GAIN, _) => (over(against, variant, "runtime_s").map(excess_pct), "%"),
            (key, Some(ClaimComparison::Ratio)) => (over(variant, against, key), "×"),
            (key, Some(ClaimComparison::ExcessPct)) => (over(variant, against, key).map(excess_pct), "%"),
            (key, None) => (
                value(variant, key),
                known.iter().find(|metric| metric.key == key).map_or("", |metric| metric.unit),
            ),
        };
        let (low, high) = bounds(claim);
        let holds = model
            .is_some_and(|model| low.is_none_or(|low| model >= low) && high.is_none_or(|high| model <= high));
        Ok(ClaimResult {
            id: claim.id.clone(),
            text: claim.text.clone(),
            source: claim.source.clone(),
            unit: unit.into(),
            published: claim.published,
            model,
            low,
            high,
            role: if claim.role == ClaimRole::Fitted { "fitted" } else { "predicted" }.into(),
            kind: match claim.role {
                ClaimRole::Fitted => ClaimKind::Fitted,
                ClaimRole::Predicted if low.is_some() && high.is_some() && claim.published.is_some() => {
                    ClaimKind::Number
                }
                ClaimRole::Predicted => ClaimKind::Direction,
            },
            holds,
            explanation: claim.explanation.clone().filter(|_| !holds),
        })
    });
    judged.collect()
}

fn variants<K: LabKeys>(scenario: &Scenario<K>, claim: &ClaimSpec) -> Result<(usize, usize)> {
    let find = |name: &str, key| scenario.variant_named(name).map_err(|problem| problem.under(key));
    Ok((
        find(&claim.variant, "variant")?,
        claim.against.as_deref().map_or(Ok(0), |name| find(name, "against"))?,
    ))
}

fn bounds(claim: &ClaimSpec) -> (Option<f64>, Option<f64>) {
    let relative =
        claim.tolerance_pct.zip(claim.published).map(|(pct, published)| published.abs() * pct / 100.0);
    let signed = claim.metric == GAIN || claim.compare == Some(ClaimComparison::ExcessPct);
    // A number that is itself the bound, as in "more than 0.4", leaves its other side open.
    let has_other_bound =
        [claim.at_least, claim.at_most].into_iter().flatten().any(|bound| Some(bound) != claim.published);
    let near = claim.published.filter(|_| has_other_bound).map(|published| NEAR * published.abs());
    let band = claim.published.zip(claim.tolerance.or(relative).or(near));
    (
        claim.at_least.or(band.map(|(mid, by)| if signed { mid - by } else { (mid - by).max(0.0) })),
        claim.at_most.or(band.map(|(mid, by)| mid + by)),
    )
}
