//! `run --perf-data`: a simulated run, written as if perf had sampled it.

use crate::failure::{About, Outcome};
use crate::{files, save};
use numalab_host::draft::Existing;
use numalab_model::trace::export::perf_data::{self, Shape};
use numalab_placement::experiment::Experiment;
use numalab_placement::sampler::{self, Sampling};

#[derive(clap::Args)]
pub struct RecordOptions {
    /// Write the baseline's run as a simulated perf.data
    #[arg(long, value_name = "OUT")]
    pub perf_data: Option<String>,
    /// The CPU vendor whose sampling the file imitates
    #[arg(long, requires = "perf_data", value_parser = ["intel", "amd"], default_value = "intel")]
    shape: String,
    /// One access in N is sampled
    #[arg(long, requires = "perf_data", value_name = "N", default_value_t = 10_007, value_parser = clap::value_parser!(u32).range(1000..=1 << 24))]
    period: u32,
    /// Divide the threads among N processes, which share the shared and hugetlb regions
    #[arg(long, requires = "perf_data", value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    processes: u32,
}

impl RecordOptions {
    pub fn write(&self, experiment: &Experiment, scenario_path: &str) -> Outcome<()> {
        let Some(path) = &self.perf_data else { return Ok(()) };
        save::check("--perf-data", path, Existing::Replace)?;
        let plan = experiment.baseline().clone();
        let name = files::file_name(scenario_path);
        let sampling = Sampling { period: self.period, processes: self.processes };
        let trace = sampler::record(plan, name.trim_end_matches(".toml"), sampling).about("--perf-data")?;
        let shape = if self.shape == "amd" { Shape::Amd } else { Shape::Intel };
        save::with("--perf-data", path, Existing::Replace, |out| perf_data::write(&trace, shape, out))
    }
}
