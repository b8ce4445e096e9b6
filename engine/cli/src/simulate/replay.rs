//! `replay`: a trace under placement policies.

use super::{Common, open_trace};
use crate::failure::{Failure, Outcome};
use crate::{report, scripts};
use numalab_advisor::advice::trace::every_policy;
use numalab_base::{Problem, limits};
use numalab_lab::{Document, InputStore, Lab, Scenario};
use numalab_placement::Placement;
use numalab_placement::plan::Work;
use numalab_placement::spec::PlacementKeys;
use serde_json::{Value, json};

#[derive(clap::Args)]
pub struct ReplayArgs {
    /// A trace: a file from `numalab record` or perf, perf's text output, or a CSV of accesses. `-` is standard input
    trace: String,
    /// A policy: recorded, first-touch, interleave, weighted-interleave, bind:N, preferred:N, autonuma, tiering,
    /// carrefour, confine:N or a script's FILE.rhai. N is a node. Repeat to compare; the first is the baseline
    #[arg(long = "policy", value_name = "P")]
    policies: Vec<String>,
    #[command(flatten)]
    common: Common,
}

pub fn replay(args: &ReplayArgs, json: bool) -> Outcome<()> {
    let mut inputs = InputStore::default();
    args.common.protect(&[Some(&args.trace)])?;
    let mut document = open_trace(&args.trace, &args.common.read, &mut inputs)?;
    if !args.policies.is_empty() {
        let repeated = |index: usize| args.policies[..index].contains(&args.policies[index]);
        let name = |index: usize, policy: &String| {
            if repeated(index) { format!("{policy}-{index}") } else { policy.clone() }
        };
        let variants =
            args.policies.iter().enumerate().map(|(index, policy)| match scripts::is_script(policy) {
                true => scripts::variant(&name(index, policy), policy),
                false => Ok(json!({ "name": name(index, policy), "policy": policy })),
            });
        document.set("variants", &variants.collect::<Outcome<Value>>()?)?;
    }
    document.set("show", &Value::Null)?;
    args.common.apply::<PlacementKeys>(&mut document, &inputs)?;
    if args.policies.is_empty() {
        add_every_policy(&mut document, &inputs);
    }
    let experiment = Scenario::read(document)
        .and_then(|scenario| Placement.experiment(scenario, &inputs))
        .map_err(|problem| {
            let about_policy =
                problem.key.as_ref().is_some_and(|key| key == "variants" || key.ends_with(".policy"));
            if about_policy {
                Failure::of("--policy", &Problem { key: None, ..problem })
            } else {
                scripts::blame(&problem, 0, &args.policies)
                    .unwrap_or_else(|| args.common.blame(problem, Failure::from))
            }
        })?;
    let variants = experiment.scenario.spec.variants.iter().enumerate();
    let names = Vec::from_iter(
        variants.map(|(at, own)| args.policies.get(at).cloned().unwrap_or(own.policy().into())),
    );
    report::placement::report(experiment, names, &inputs, args.common.pages_csv.as_deref(), json)
}

/// Which nodes to bind to depends on the machine. A scenario that is at fault is left for the caller to report.
fn add_every_policy(document: &mut Document, inputs: &InputStore) -> Option<()> {
    let usual = Placement.experiment(Scenario::read(document.clone()).ok()?, inputs).ok()?;
    let (Work::Recording(recording, spec), variants) = (&usual.base.work, &usual.scenario.spec.variants)
    else {
        return None;
    };
    let mut more = every_policy(recording, spec, &usual.base.machine);
    more.retain(|policy| variants.iter().all(|variant| variant.policy() != policy));
    let mut places = (variants.len()..limits::VARIANTS).zip(more);
    places.try_for_each(|(at, name)| document.set(&format!("variants.{at}"), &json!({ "name": name }))).ok()
}
