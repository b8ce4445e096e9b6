//! `reproduce`: every published figure that the scenarios list, beside the model's.

use crate::failure::{Failure, Outcome};
use crate::{files, output, report};
use numalab_base::{Result, progress};
use numalab_lab::scenario::document::locate;
use numalab_lab::{ClaimKind, ClaimResult, Document, InputStore, Lab, Scenario, judge_claims};
use numalab_session::labs::{self, LabTask};
use serde_json::json;

#[derive(clap::Args)]
pub struct Args {
    /// Scenario files, or names of built-in scenarios. By default, all built-in scenarios
    scenarios: Vec<String>,
}

/// Runs a scenario, if it has any claims, and judges them.
struct Judge(Document);

impl LabTask for Judge {
    type Output = Result<Vec<ClaimResult>>;

    fn run<L: Lab>(self) -> Self::Output {
        let mut lab = L::default();
        let experiment = lab.experiment(Scenario::read(self.0)?, &InputStore::default())?;
        if experiment.scenario.spec.claims.is_empty() {
            return Ok(Vec::new());
        }
        let runs = report::compute::<L>(&experiment);
        progress::complete(|| judge_claims(&mut lab, &experiment, &|id| &runs[id], &mut || true))
    }
}

pub fn reproduce(args: &Args, json: bool) -> Outcome<()> {
    let mut texts = args
        .scenarios
        .iter()
        .map(|name| Ok((name.as_str(), files::scenario_text(name)?)))
        .collect::<Outcome<Vec<_>>>()?;
    if texts.is_empty() {
        texts = files::built_in_scenarios().into_iter().map(|(id, text)| (id, text.to_owned())).collect();
    }
    let mut claims = Vec::new();
    for (name, text) in &texts {
        let judged = Document::parse(text).and_then(|document| labs::of(&document)?.run(Judge(document)));
        claims.extend(judged.map_err(|problem| Failure::of(name, &locate(problem, text)))?);
    }
    if json {
        return output::json(&json!({ "claims": claims }));
    }
    let mut rows =
        vec![["Figure", "Role", "Result", "Published", "Model", "Accepted range"].map(String::from).to_vec()];
    rows.extend(claims.iter().map(|claim| {
        let figure = |value: Option<f64>| {
            format!("{} {}", output::number(value), claim.unit).trim().replace(" %", "%").replace(" ×", "×")
        };
        let bounds = match (claim.low, claim.high) {
            (low, None) => format!("at least {}", figure(low)),
            (None, high) => format!("at most {}", figure(high)),
            (low, high) => format!("{} to {}", output::number(low), figure(high)),
        };
        let published = if claim.published.is_some() { figure(claim.published) } else { "no number".into() };
        let result = if claim.holds { "in range" } else { "MISSED" };
        vec![claim.id.clone(), claim.role.clone(), result.into(), published, figure(claim.model), bounds]
    }));
    output::table(&rows, 3)?;
    let held = |kind: ClaimKind| {
        let alike = claims.iter().filter(|claim| claim.kind == kind);
        format!("{} of {}", alike.clone().filter(|claim| claim.holds).count(), alike.count())
    };
    let [fitted, directions, numbers] =
        [ClaimKind::Fitted, ClaimKind::Direction, ClaimKind::Number].map(held);
    output::line(&format!(
        "\nWithin the accepted range: {fitted} fitted figures, {directions} predicted directions and {numbers} predicted numbers.\nA fitted figure was used to choose the model's parameters. A direction says which of two is larger or faster."
    ))?;
    claims.iter().try_for_each(|claim| {
        claim.explanation.iter().try_for_each(|why| output::line(&format!("{}: {why}", claim.id)))
    })
}
