//! Small scenarios, and running them.

use numalab_base::Result;
use numalab_controller::MemoryController;
use numalab_controller::run::Run;
use numalab_lab::{Document, InputStore, Lab, Scenario, Simulation, playback};

/// `keys` is TOML.
pub fn start(scheduler: &str, keys: &str) -> Result<Run> {
    let text =
        format!("version = 1\nlab = \"controller\"\nvariants = [{{ name = \"{scheduler}\" }}]\n{keys}");
    let experiment =
        MemoryController.experiment(Scenario::read(Document::parse(&text)?)?, &InputStore::default())?;
    Ok(Run::new(experiment.variants[0].plan.clone()))
}

pub fn finish(scheduler: &str, keys: &str) -> Run {
    let mut run = start(scheduler, keys).unwrap();
    playback::advance(&mut run, u64::MAX, &mut || true);
    run
}

pub fn metric(run: &Run, key: &str) -> f64 {
    MemoryController::metrics(run)[key].unwrap()
}
