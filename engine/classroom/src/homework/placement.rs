//! Two threads and a few requests: how many are remote, and what do they cost?

use super::{Exercise, Question};
use numalab_base::{Random, Result};
use numalab_lab::{Document, InputStore, Lab, Scenario, Simulation};
use numalab_placement::Placement;
use numalab_placement::run::Run;
use serde_json::json;

pub const POLICIES: [&str; 2] = ["first-touch", "interleave"];
const PAGES: usize = 5;

pub fn exercise(policy: &str, length: u32, random: &mut Random) -> Result<Exercise> {
    let (local_ns, link_ns) = (70 + 10 * random.below(5), 40 + 10 * random.below(5));
    let requests: Vec<String> =
        (0..length).map(|_| format!("{}:{}", random.below(2), random.below(PAGES))).collect();
    let node = |id: u32| json!({ "id": id, "cpus": id.to_string(), "memory_gib": 1 });
    let document = Document::from_json(&json!({
        "version": 1,
        "lab": "placement",
        "title": "A homework problem",
        "machine": {
            "name": "Two small nodes",
            "nodes": [node(0), node(1)],
            "links": [{ "from": 0, "to": 1 }],
            "memory": { "latency_ns": local_ns },
            "interconnect": { "latency_ns": link_ns },
        },
        "workload": { "requests": requests.join(" ") },
        "variants": [{ "name": policy }],
    }));
    let experiment = Placement.experiment(Scenario::read(document.clone())?, &InputStore::default())?;
    let (mut run, mut worked) = (Run::new(experiment.variants[0].plan.clone()), Vec::new());
    while !run.is_over() {
        worked.extend(run.step().events.iter().map(|event| format!("{}. {}", event.title, event.reason)));
    }
    let traffic = &run.total.traffic;
    let rule = match policy {
        "interleave" => "Even pages are on node 0, and odd pages are on node 1.",
        _ => "A page is put on the node of the thread that touches it first.",
    };
    Ok(Exercise {
        title: format!("Placement: {}", experiment.variants[0].label),
        statement: format!(
            "Thread 0 runs on node 0 and thread 1 on node 1. {rule} A local request takes {local_ns} ns and a remote one {} ns. \
             These requests are made in turn, each written thread:page.",
            local_ns + link_ns
        ),
        given: requests,
        questions: vec![
            Question::new(
                "How many requests are remote?",
                "",
                (traffic.requests - traffic.local_requests) as u32,
            ),
            Question::new("How long do all requests take together?", "ns", traffic.latency_ns.round() as u32),
        ],
        worked,
        scenario: Some(document.text()),
    })
}
