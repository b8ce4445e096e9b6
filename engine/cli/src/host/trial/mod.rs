//! `try`: a command timed under each candidate placement.

mod metric;
mod table;

use crate::failure::{About, Failure, Outcome};
use crate::progress::ProgressLine;
use crate::{files, machines, output, save, simulate};
use metric::Metric;
use numalab_advisor::trial::{Timings, prediction};
use numalab_base::prose;
use numalab_host::draft::Existing;
use numalab_host::interrupt::Deferral;
use numalab_host::root::Root;
use numalab_host::trial::{self, ReadMetric, Schedule};
use numalab_readers::trial::{Trial, TrialMetric, TrialRank};
use std::io;

/// So that the output stays a file that the app opens.
const MOST_RUNS_IN_ALL: usize = 10_000;
const MOST_CANDIDATES: usize = 64;

#[derive(clap::Args)]
#[command(mut_arg("cpu", |cpu| cpu.requires("trace")))]
pub struct Args {
    /// A policy to time: first-touch, local, interleave[:N], weighted-interleave[:N], bind:N, preferred:N, confine:N, autonuma or tiering.
    /// N is a list of nodes, such as 0-1. Add @N to keep the threads on those nodes. Repeat the option to compare
    /// policies; the first is the baseline. By default, the usual policies for this host
    #[arg(long = "policy", value_name = "P")]
    policies: Vec<String>,
    /// Timed runs under each policy
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u32).range(1..=1000))]
    runs: u32,
    /// Untimed warm-up runs under each policy
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(..=1000))]
    warmup: u32,
    /// Compare a number in the command's output instead of the run time. The number is the first group of the pattern's last match
    #[arg(long, value_name = "REGEX", value_parser = Metric::new)]
    metric: Option<Metric>,
    /// Whether a higher or a lower metric is better
    #[arg(long, value_parser = ["higher", "lower"], default_value = "higher", requires = "metric")]
    better: String,
    /// A shell command to run before each run, untimed, such as one that drops a file from the cache
    #[arg(long, value_name = "COMMAND")]
    prepare: Option<String>,
    /// A trace of the program. The model's predictions from it are shown next to the results
    #[arg(long, value_name = "FILE")]
    trace: Option<String>,
    /// The machine for those predictions, such as the file from `calibrate`. By default, this host's nodes
    #[arg(long, value_name = "FILE", requires = "trace")]
    machine: Vec<String>,
    #[command(flatten)]
    cpu: machines::CpuOption,
    /// Also write the result as JSON, for the app. An existing file is renamed to FILE.old
    #[arg(short, long, value_name = "FILE")]
    output: Option<String>,
    /// Show the command's output, on standard error
    #[arg(long)]
    show_output: bool,
    /// The seed for the random order of the runs, to repeat that order
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// The command to time. It is run directly, without a shell
    #[arg(last = true, required = true)]
    command: Vec<String>,
}

pub fn try_placements(args: &Args, json: bool) -> Outcome<()> {
    if args.policies.len() > MOST_CANDIDATES || args.policies.len() * args.runs as usize > MOST_RUNS_IN_ALL {
        return Err(Failure::Input(format!(
            "a trial can have at most {MOST_CANDIDATES} policies and {MOST_RUNS_IN_ALL} runs in all. Name fewer policies, or lower --runs."
        )));
    }
    let host = trial::host(&Root::default()).map_err(Failure::of_host)?;
    let candidates = host.candidates(&args.policies).about("--policy")?;
    // Whatever can be wrong with the arguments shows before the long work.
    let modelled = Vec::from_iter(candidates.iter().filter_map(prediction::policy_of));
    let machine = if args.machine.is_empty() { &["/sys".to_owned()] } else { &args.machine[..] };
    let verdict =
        args.trace.as_ref().map(|path| simulate::predict(path, machine, &args.cpu, &modelled)).transpose()?;
    args.output.iter().try_for_each(|path| save::check("--output", path, Existing::KeepAsOld))?;

    let nodes = Vec::from_iter(host.usable.nodes.iter().map(|node| node.id));
    let names = Vec::from_iter(candidates.iter().map(|candidate| candidate.name.clone()));
    output::note(&format!(
        "Timing {} under {}. Ctrl+C keeps what has finished.",
        prose::counted(args.runs.into(), "run"),
        prose::and(&names)
    ));
    if nodes.len() == 1 {
        output::note(
            "This host has one node, so all policies behave the same here. Run this on the server. Or record the program here with `numalab record`, which can predict how it would run there.",
        );
    }
    let read_metric = args.metric.as_ref().map(|metric| |output: &str| metric.find_in(output));
    let schedule = Schedule {
        host: &host,
        candidates: &candidates,
        command: &args.command,
        prepare: args.prepare.as_deref(),
        metric: read_metric.as_ref().map(|read| read as ReadMetric),
        shows_output: args.show_output,
        warmup: args.warmup,
        runs: args.runs,
        seed: args.seed.map_or_else(getrandom::u64, Ok).map_err(|error| Failure::Host(error.to_string()))?,
    };
    let (deferral, mut progress) = (Deferral::begin()?, ProgressLine::start());
    let runs = schedule
        .run(&deferral, |candidate, share| progress.show(&format!("Running {}:", candidate.name), share))?;
    let is_interrupted = deferral.take_signal().is_some();
    drop((progress, deferral));

    let metric = args
        .metric
        .as_ref()
        .map(|metric| TrialMetric { pattern: metric.pattern(), higher_is_better: args.better == "higher" });
    let mut trial =
        Timings { command: &args.command, nodes, metric, candidates: &candidates, runs, is_interrupted }
            .judge();
    if let Some((verdict, path)) = verdict.zip(args.trace.as_ref()) {
        prediction::add(&mut trial, &candidates, &verdict, &files::file_name(path));
    }
    report(&trial, args.output.as_deref(), json)
}

/// Neither a full disk nor a closed pipe loses the result in both places.
fn report(trial: &Trial, path: Option<&str>, json: bool) -> Outcome<()> {
    let write = |path| {
        save::with("--output", path, Existing::KeepAsOld, |out| {
            serde_json::to_writer_pretty(out, trial).map_err(io::Error::from)
        })
    };
    let saved = path.map(write).transpose();
    output::warn(&Vec::from_iter(trial.warnings.iter().map(|warning| &warning.text)));
    let printed = if json { output::json(trial) } else { table::print(trial) };
    saved.and(printed)?;
    if trial.is_interrupted {
        Err(Failure::Host("interrupted".into()))
    } else if trial.results.iter().all(|result| result.rank == TrialRank::Failed) {
        Err(Failure::Host("the command failed under every policy".into()))
    } else {
        Ok(())
    }
}
