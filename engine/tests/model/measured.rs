//! The model against timings from real servers.

use crate::support::ask;
use numalab_advisor::advice::model_error;
use numalab_session::Session;
use serde_json::{Value, json};

fn claims() -> Vec<Value> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../scenarios/measured")).unwrap();
    let judged = |text: String| {
        ask(&mut Session::default(), json!({ "kind": "claims", "text": text }))["claims"].take()
    };
    let files = folder.map(|entry| judged(std::fs::read_to_string(entry.unwrap().path()).unwrap()));
    files.flat_map(|claims| claims.as_array().unwrap().clone()).collect()
}

/// The measured and the modelled speed, over that of the run that it is set against.
fn speeds(claim: &Value) -> [f64; 2] {
    ["published", "model"].map(|key| 1.0 + claim[key].as_f64().unwrap() / 100.0)
}

#[test]
fn exactly_the_explained_cases_are_missed_and_verdicts_allow_for_the_errors() {
    let claims = claims();
    let missed = Vec::from_iter(claims.iter().filter(|claim| claim["holds"] == false));
    assert!(missed.iter().all(|claim| claim["explanation"].is_string()), "{missed:?}");
    assert_eq!((missed.len(), claims.len()), (13, 50));

    let kinds: [(&[&str], f64); 2] = [
        (&["interleave", "cxl-both"], model_error::OF_INTERLEAVING),
        (&["remote", "serial"], model_error::OF_DISTANCE),
    ];
    for (words, allowed) in kinds {
        let alike = claims
            .iter()
            .filter(|claim| words.iter().any(|word| claim["id"].as_str().unwrap().contains(word)));
        let effects = alike.map(speeds).filter(|[real, _]| (real - 1.0).abs() > 0.1);
        let errors = Vec::from_iter(effects.map(|[real, model]| (model.ln() / real.ln() - 1.0).abs()));
        let covered =
            errors.iter().filter(|&&error| error <= allowed + 0.005).count() as f64 / errors.len() as f64;
        assert!((0.75..0.9).contains(&covered), "{words:?}: {errors:?}");
    }
}
