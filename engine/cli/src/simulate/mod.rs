//! `run` and `replay`, which both build one scenario from their arguments, and the options that they share.

mod brief;
mod explore;
mod predict;
mod record;
mod replay;
mod run;

pub use explore::{ExploreArgs, Explored, explore};
pub use predict::predict;
pub use replay::{ReplayArgs, replay};
pub use run::{RunArgs, run};

use crate::failure::{About, Failure, Outcome};
use crate::files::{self, ReadOptions, trace_in};
use crate::{machines, output, save};
use numalab_base::Problem;
use numalab_lab::scenario::document::parse_value;
use numalab_lab::{Document, InputStore, LabKeys, scenario};
use numalab_placement::trace_scenario;
use numalab_readers::Opened;

#[derive(clap::Args, Default)]
struct Common {
    /// The machine, in any form that `numalab machine` reads, or a process's numastat or numa_maps output. Repeat it to combine several files
    #[arg(long, value_name = "FILE")]
    machine: Vec<String>,
    #[command(flatten)]
    cpu: machines::CpuOption,
    /// The page size. By default, a trace keeps the page sizes that it was recorded with
    #[arg(long, value_parser = ["4K", "2M"], ignore_case = true)]
    page_size: Option<String>,
    /// Set a key of the scenario, such as workload.mpki=5 or variants.carrefour.parameters.replication=false
    #[arg(long = "set", value_name = "KEY=VALUE")]
    settings: Vec<String>,
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Write the first variant's final placement as a CSV of pid,address,node
    #[arg(long, value_name = "OUT")]
    pages_csv: Option<String>,
    #[command(flatten)]
    read: ReadOptions,
}

/// Adds the trace to the store of inputs, and returns the scenario that replays it.
fn open_trace(path: &str, options: &ReadOptions, inputs: &mut InputStore) -> Outcome<Document> {
    add_trace(path, files::open(path, options)?, options, inputs)
}

fn add_trace(
    path: &str,
    opened: Opened,
    options: &ReadOptions,
    inputs: &mut InputStore,
) -> Outcome<Document> {
    let Opened { inspection, hash, content, .. } = opened;
    let mut trace = trace_in(path, content, &inspection)?;
    output::warn(&inspection.warnings);
    options.name_code(&mut trace);
    inputs.add(&hash, inspection, trace);
    let recording = inputs.recording(&hash, None)?;
    trace_scenario::document(&files::file_name(path), &hash, &recording).about(path)
}

impl Common {
    fn protect(&self, inputs: &[Option<&String>]) -> Outcome<()> {
        save::protect("--pages-csv", &self.pages_csv, inputs.iter().copied().flatten().chain(&self.machine))
    }

    fn apply<K: LabKeys>(&self, document: &mut Document, inputs: &InputStore) -> Outcome<()> {
        machines::adopt(document, &self.machine, &self.cpu, inputs)?;
        if let Some(size) = &self.page_size {
            document.set("page_size", &size.to_uppercase().into())?;
        }
        if let Some(seed) = self.seed {
            document.set("seed", &seed.into())?;
        }
        self.settings.iter().try_for_each(|setting| {
            let malformed = Problem::new(format!("expected KEY=VALUE, found `{setting}`"));
            let (key, value) = setting.split_once('=').ok_or(malformed).about("--set")?;
            scenario::set::<K>(document, key.trim(), &parse_value(value)).about("--set")
        })
    }

    /// A value from the command line has no line in the scenario's file.
    fn blame(&self, problem: Problem, in_file: impl Fn(Problem) -> Failure) -> Failure {
        let leaf = problem.key.as_ref().and_then(|key| key.rsplit('.').next());
        let mut keys = self.settings.iter().filter_map(|setting| setting.split('=').next());
        match leaf {
            Some(leaf) if keys.any(|key| key.trim().split('.').any(|part| part == leaf)) => {
                Failure::of("--set", &problem)
            }
            Some("seed") if self.seed.is_some() => Failure::of("--seed", &problem),
            _ => in_file(problem),
        }
    }
}
