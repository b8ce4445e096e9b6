//! What the shipped scenarios must show.

use crate::common::ask;
use crate::support::built_in;
use numalab_lab::Lab;
use numalab_paging::Paging;
use numalab_session::{Session, labs};
use serde_json::{Value, json};
use std::collections::BTreeSet;

#[test]
fn every_claim_holds_but_those_with_an_explanation() {
    let (mut session, mut claims) = (Session::default(), Vec::new());
    for (_, text) in Paging::SCENARIOS {
        claims.extend(
            ask(&mut session, json!({ "kind": "claims", "text": text }))["claims"]
                .as_array()
                .unwrap()
                .clone(),
        );
    }
    let missed: Vec<&Value> = claims.iter().filter(|claim| claim["holds"] == false).collect();
    assert!(missed.iter().all(|claim| claim["explanation"].is_string()));
    let ids: Vec<_> = missed.iter().map(|claim| &claim["id"]).collect();
    assert_eq!(ids, ["raid1-like-raid0", "one-thread-rate", "detected-failure-over-copies"]);
    assert_eq!(claims.len(), 25);
}

#[test]
fn the_invented_scenarios_answer_their_questions() {
    let faults = |id| {
        let reply = ask(&mut Session::default(), json!({ "kind": "compare", "text": built_in(id) }));
        let rows = reply["comparison"]["rows"].as_array().unwrap().iter();
        (
            rows.map(|row| row["metrics"]["faults"].as_f64().unwrap()).collect::<Vec<_>>(),
            reply["comparison"]["headline"].clone(),
        )
    };
    let (counts, headline) = faults("belady");
    assert_eq!(counts, [9.0, 10.0, 10.0, 8.0, 7.0, 6.0]);
    assert_eq!(headline, "With more memory, FIFO faults more: Belady's anomaly.");
    let [_, lru, _, _, s3_fifo, opt] = faults("scan").0[..] else { panic!("six variants") };
    assert!(s3_fifo < 1.05 * opt && lru > 1.3 * opt);
}

#[test]
fn a_name_means_one_built_in() {
    let all = labs::scenarios();
    assert_eq!(all.iter().map(|(id, _)| id).collect::<BTreeSet<_>>().len(), all.len());
}
