//! A file named `*.rhai` in the place of a policy.

use crate::failure::{Failure, Outcome};
use crate::files;
use numalab_base::{Problem, limits};
use numalab_lab::{Document, script};
use serde_json::{Map, Value, json};

pub fn is_script(typed: &str) -> bool {
    typed.to_lowercase().ends_with(".rhai")
}

pub fn parameters(path: &str) -> Outcome<Map<String, Value>> {
    Ok(Map::from_iter([("source".into(), files::text(path)?.into())]))
}

pub fn variant(name: &str, path: &str) -> Outcome<Value> {
    let label = files::file_name(path);
    Ok(json!({ "name": name, "label": label, "policy": script::POLICY, "parameters": parameters(path)? }))
}

/// Adds a variant for each script, and puts it on stage beside the baseline.
pub fn join(document: &mut Document, paths: &[String]) -> Outcome<()> {
    for path in paths {
        let json = document.to_json();
        let count = json["variants"].as_array().map_or(0, Vec::len);
        document.set(&format!("variants.{count}"), &variant(path, path)?)?;
        if let Some(shown) = json["show"].as_array() {
            let kept = shown.iter().take(limits::VARIANTS_ON_STAGE - 1).cloned();
            document.set("show", &kept.chain([json!(path)]).collect())?;
        }
    }
    Ok(())
}

/// Names the script's file, if the problem is with one. `typed` are the policies of the variants from `first` on.
pub fn blame(problem: &Problem, first: usize, typed: &[String]) -> Option<Failure> {
    let index = problem.key.as_ref()?.strip_prefix("variants.")?.strip_suffix(".parameters.source")?;
    let path = typed.get(index.parse::<usize>().ok()?.checked_sub(first)?)?;
    Some(Failure::of(path, &Problem { key: None, place: None, ..problem.clone() }))
}
