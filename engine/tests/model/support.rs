pub use crate::common::{ask, assert_near, open, repository_file};
use numalab_base::Result;
use numalab_lab::scenario::builtin;
use numalab_lab::scenario::document::{locate, parse_value};
use numalab_lab::{Document, InputStore, Lab, Scenario, Simulation, playback};
use numalab_model::machine::Machine;
use numalab_placement::experiment::Experiment;
use numalab_placement::run::Run;
use numalab_placement::{Placement, metrics};
use serde_json::Value;

pub fn built_in(id: &str) -> &'static str {
    Placement::SCENARIOS.iter().find(|(known, _)| *known == id).unwrap().1
}

pub fn machine(id: &str) -> Machine {
    machine_from(builtin::machine(id).unwrap())
}

pub fn machine_from(spec: Value) -> Machine {
    Machine::new(serde_json::from_value(spec).unwrap()).unwrap()
}

/// `settings` are as `--set` takes them.
pub fn try_experiment(text: &str, settings: &[&str]) -> Result<Experiment> {
    let mut document = Document::parse(text)?;
    for (key, value) in settings.iter().map(|setting| setting.split_once('=').unwrap()) {
        document.set(key, &parse_value(value))?;
    }
    Scenario::read(document)
        .and_then(|scenario| Placement.experiment(scenario, &InputStore::default()))
        .map_err(|problem| locate(problem, text))
}

pub fn start(text: &str, variant: &str, settings: &[&str]) -> Run {
    let experiment = try_experiment(text, settings).unwrap();
    Run::new(experiment.variants[experiment.scenario.variant_named(variant).unwrap()].plan.clone())
}

pub fn until(mut run: Run, time_s: f64) -> Run {
    let steps = playback::steps_through(time_s, run.plan.epoch_s);
    playback::advance(&mut run, steps, &mut || true);
    run
}

pub fn run(text: &str, variant: &str, settings: &[&str]) -> Run {
    until(start(text, variant, settings), f64::MAX)
}

pub fn metric(run: &Run, key: &str) -> f64 {
    metrics::of_run(run)[key].unwrap_or_else(|| panic!("{key} is unknown"))
}

/// The workload's memory on each node.
pub fn mib_per_node(run: &Run) -> Vec<u64> {
    let nodes = run.kernel.machine.nodes.iter().enumerate();
    nodes.map(|(index, node)| (run.kernel.memory.used_bytes(index) - node.reserved_bytes) >> 20).collect()
}
