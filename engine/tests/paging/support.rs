use numalab_base::Result;
use numalab_lab::{Document, ExperimentOf, InputStore, Lab, Scenario, Simulation, playback};
use numalab_paging::Paging;
use numalab_paging::run::Run;
use serde_json::{Value, json};

pub fn built_in(id: &str) -> &'static str {
    Paging::SCENARIOS.iter().find(|(known, _)| *known == id).unwrap().1
}

/// A scenario with these keys and, unless they say otherwise, one variant under LRU.
pub fn document(mut keys: Value) -> Document {
    (keys["version"], keys["lab"]) = (json!(1), json!("paging"));
    if keys["variants"].is_null() {
        keys["variants"] = json!([{ "name": "lru" }]);
    }
    Document::from_json(&keys)
}

pub fn try_experiment(keys: Value) -> Result<ExperimentOf<Paging>> {
    Paging::default().experiment(Scenario::read(document(keys))?, &InputStore::default())
}

pub fn finish(mut run: Run) -> Run {
    playback::advance(&mut run, u64::MAX, &mut || true);
    run
}

pub fn run(keys: Value) -> Run {
    finish(Run::new(try_experiment(keys).unwrap().variants[0].plan.clone()))
}

pub fn metric(run: &Run, key: &str) -> f64 {
    Paging::metrics(run)[key].unwrap_or_else(|| panic!("{key} is unknown"))
}

/// Every level with every number of servers that it allows, and the failures that it survives.
pub fn racks() -> impl Iterator<Item = (&'static str, usize, usize)> {
    (2..=16).flat_map(|servers| {
        let levels = [("none", 0), ("raid0", 0), ("raid1", servers - 1), ("raid4", 1), ("raid5", 1)];
        levels
            .into_iter()
            .take(if servers == 2 { 3 } else { 5 })
            .map(move |(level, survived)| (level, servers, survived))
    })
}
