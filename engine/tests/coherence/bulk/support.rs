use crate::common::{ask, open};
use numalab_base::Random;
use numalab_lab::Document;
use numalab_session::Session;
use serde_json::{Value, json};
use std::collections::BTreeSet;

pub const SCHEMES: [&str; 7] =
    ["none", "rcu", "bi-periodic", "bi-on-demand", "flush-always", "hardware", "message-passing"];

/// A session, with the file that its scenarios run on.
pub struct Bench {
    pub session: Session,
    file_keys: Value,
}

impl Bench {
    pub fn new() -> Self {
        Self { session: Session::default(), file_keys: json!({}) }
    }

    pub fn with_file(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        let mut session = Session::default();
        let on_screen = text(json!({ "workload": { "kind": "loads" } }), "none");
        let opened = open(&mut session, name, bytes, Some(&on_screen));
        let text = opened["opened"]["text"].as_str().unwrap_or_else(|| panic!("{opened}"));
        let keys = Document::parse(text).unwrap().to_json();
        let table = if keys["trace"].is_null() { "graph" } else { "trace" };
        Self { session, file_keys: json!({ table: keys[table] }) }
    }

    pub fn with_graph(edges: &[(usize, usize)]) -> Self {
        let lines = edges.iter().map(|(from, to)| format!("{from}\t{to}\n"));
        Self::with_file("graph.txt", format!("# FromNodeId\tToNodeId\n{}", lines.collect::<String>()))
    }

    /// The checked scenario, or its problem.
    pub fn load(&mut self, mut keys: Value, scheme: &str) -> Value {
        keys.as_object_mut().unwrap().extend(self.file_keys.as_object().unwrap().clone());
        let mut reply = ask(&mut self.session, json!({ "kind": "load", "text": text(keys, scheme) }));
        if reply["kind"] == "failed" { reply } else { reply["outcome"].take() }
    }

    pub fn run(&mut self, keys: Value, scheme: &str) -> Value {
        let loaded = self.load(keys, scheme);
        let run = &loaded["scenario"]["variants"][0]["run"];
        assert!(run.is_string(), "{loaded}");
        ask(&mut self.session, json!({ "kind": "compute", "run": run }))["result"].take()
    }
}

fn text(mut keys: Value, scheme: &str) -> String {
    (keys["version"], keys["lab"]) = (json!(1), json!("coherence"));
    keys["variants"] = json!([{ "name": scheme }]);
    Document::from_json(&keys).text()
}

#[track_caller]
pub fn metric(result: &Value, key: &str) -> f64 {
    result["metrics"][key].as_f64().unwrap_or_else(|| panic!("{key} is unknown: {}", result["failure"]))
}

/// With hubs, loops and dangling vertices. Every vertex has an edge.
pub fn random_graph(vertices: usize, edges: usize, seed: u64) -> Vec<(usize, usize)> {
    let mut random = Random::new(seed, "test graph");
    let mut all: BTreeSet<_> = (1..vertices).map(|vertex| (random.below(vertex), vertex)).collect();
    while all.len() < edges {
        all.insert((random.below(vertices * 3 / 4), (random.unit().powi(3) * vertices as f64) as usize));
    }
    all.into_iter().collect()
}

/// The textbook's iteration, with the dangling rank added up by itself.
pub fn plain_ranks(edges: &[(usize, usize)]) -> Vec<f64> {
    let count = edges.iter().map(|&(from, to)| from.max(to) + 1).max().unwrap();
    let (mut degrees, mut ranks) = (vec![0.0; count], vec![1.0 / count as f64; count]);
    edges.iter().for_each(|&(from, _)| degrees[from] += 1.0);
    for _ in 0..220 {
        let dangling: f64 =
            (0..count).filter(|&vertex| degrees[vertex] == 0.0).map(|vertex| ranks[vertex]).sum();
        let mut next = vec![(0.15 + 0.85 * dangling) / count as f64; count];
        edges.iter().for_each(|&(from, to)| next[to] += 0.85 * ranks[from] / degrees[from]);
        ranks = next;
    }
    ranks
}

#[track_caller]
pub fn assert_ranks(result: &Value, ranks: &[f64], what: &str) {
    assert_eq!(result["failure"], Value::Null, "{what}");
    let mut highest = ranks.to_vec();
    highest.sort_by(|a, b| b.total_cmp(a));
    let top: Vec<(usize, f64)> = serde_json::from_value(result["coherence"]["top_vertices"].clone()).unwrap();
    assert_eq!(top.len(), ranks.len().min(10), "{what}");
    for ((vertex, rank), expected) in top.into_iter().zip(highest) {
        assert!(
            (rank - expected).abs().max((rank - ranks[vertex]).abs()) < 1e-10,
            "{what}: {vertex} has {rank}"
        );
    }
    assert!(metric(result, "rank_error") < 1e-9, "{what}");
}

#[track_caller]
pub fn assert_within_bound(result: &Value, what: &str) {
    let (oldest, bound) = (metric(result, "max_staleness_s"), metric(result, "staleness_bound_s"));
    assert!(oldest <= bound, "{what}: {oldest} is beyond {bound}");
}
