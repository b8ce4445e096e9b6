//! The scenario that a step sets.

use super::spec::Changes;
use numalab_base::{Problem, Result};
use numalab_lab::Document;
use numalab_lab::scenario::flatten;
use numalab_session::labs;
use serde_json::json;

/// A built-in's id, or a whole scenario's text.
pub fn named(scenario: &str) -> Result<String> {
    if scenario.contains('\n') {
        return Ok(scenario.into());
    }
    let known = labs::scenarios();
    let unknown = || {
        Problem::new(format!("there is no built-in scenario `{scenario}`"))
            .suggest(scenario, known.iter().map(|(id, _)| *id))
    };
    known.iter().find(|(id, _)| *id == scenario).map(|(_, text)| (*text).into()).ok_or_else(unknown)
}

pub fn changed(text: &str, Changes { set, variants, show }: &Changes) -> Result<String> {
    let mut document = Document::parse(text).map_err(in_scene)?;
    // Published figures are about the scenario as it was.
    if !set.is_empty() || !variants.is_empty() {
        document.set("claims", &json!(null))?;
    }
    for (key, value) in flatten(set) {
        document.set(&key, value).map_err(|problem| problem.under("set"))?;
    }
    for variant in variants {
        let json = document.to_json();
        let known = json["variants"].as_array().map_or(&[][..], Vec::as_slice);
        let index = known.iter().position(|other| other.get("name") == variant.get("name"));
        let key = format!("variants.{}", index.unwrap_or(known.len()));
        document.set(&key, &json!({ "name": variant.get("name") }))?;
        variant.iter().try_for_each(|(name, value)| document.set(&format!("{key}.{name}"), value))?;
    }
    if let Some(names) = show {
        document.set("show", &json!(names))?;
    }
    Ok(document.text())
}

/// A line or key of the scene is none of the lesson's, so it goes into the message.
pub fn in_scene(problem: Problem) -> Problem {
    if problem.missing_part.is_some() {
        return problem;
    }
    let place =
        problem.place_to_show().map(str::to_owned).or(problem.line.map(|line| format!("line {line}")));
    let message =
        format!("in its scene, {}{}", place.map(|place| place + ": ").unwrap_or_default(), problem.message);
    Problem { hint: problem.hint, ..Problem::new(message) }
}
