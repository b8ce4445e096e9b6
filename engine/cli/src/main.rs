//! The `numalab` command: parses arguments, reads files and prints what the engine computes.

// The print macros panic when their stream is closed. `output` has what to use instead.
#![deny(clippy::print_stdout, clippy::print_stderr)]

mod advice;
mod api;
mod classroom;
mod convert;
mod curve;
mod describe;
mod diagnose;
mod failure;
mod files;
mod folder;
mod host;
mod machines;
mod output;
mod page;
mod parquet;
mod plan;
mod progress;
mod report;
mod reproduce;
mod save;
mod scripts;
mod show_machine;
mod simulate;
mod terminal;

use clap::{CommandFactory, Parser, Subcommand};
use failure::Outcome;
use std::process::ExitCode;

/// A lab for NUMA memory traffic: run scenarios, replay traces under placement policies, and watch a host.
#[derive(Parser)]
#[command(name = "numalab", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print JSON instead of a table: one document, or for `live` a line for each tick
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Run a scenario's variants and compare them
    Run(simulate::RunArgs),
    /// Replay a trace under placement policies and say what to do
    Replay(simulate::ReplayArgs),
    /// Find what a trace shows, what to do about it, and how a later trace compares
    Explore(simulate::ExploreArgs),
    /// Rank the ways to deploy an LLM, a database, instances or an OpenMP program on a host, with their launch lines
    Plan(plan::Args),
    /// Say what is wrong with a host, from pasted output such as numactl -H and numastat, or by examining this one
    Diagnose(diagnose::Args),
    /// Count a trace's page faults and write-backs under replacement policies
    Page(page::Args),
    /// Say what a file is and whether it can be replayed
    Inspect(describe::FileArgs),
    /// Show the nodes and speeds of a machine: numactl, lscpu, hwloc or MLC output, sysfs, a perf.data, TOML or a built-in
    Machine(show_machine::Args),
    /// Print a machine's modelled latency under rising load
    Curve(curve::Args),
    /// Write a trace as CSV, Parquet or a compact recording
    Convert(convert::Args),
    /// Watch this host: its nodes, who is far from their memory, and what to do
    Live(host::live::Args),
    /// Record which memory a program uses, from which line, for `explore`. It needs no root and no counters
    Record(host::record::Args),
    /// Measure this host's memory latency and bandwidth, and write a machine file. It loads the host for under a minute
    Calibrate(host::calibrate::Args),
    /// Time a command under several placements, and name the winner if there is one
    Try(host::trial::Args),
    /// Serve the app with a live view of this host, on loopback, for an ssh tunnel
    Serve(host::serve::Args),
    /// List what can be read on this host, why the rest cannot, and the smallest fix
    Doctor,
    /// The monitor's demo load, which writes its samples to standard output
    #[command(hide = true, name = numalab_host::watch::demo::ARGUMENT)]
    DemoLoad,
    /// Run a lesson's steps, and check its text, predictions and goals against the engine
    Lesson(classroom::lesson::Args),
    /// Print one student's problems, with worked answers
    Homework(classroom::homework::Args),
    /// Mark a folder of answer files, as CSV
    Grade(classroom::grade::Args),
    /// Set the published figures beside the model's
    Reproduce(reproduce::Args),
    /// List the built-in scenarios and machines, and the policies with their parameters
    List,
    /// Print the JSON Schema of a scenario file
    Schema {
        /// placement, paging, coherence, vm or persistence
        #[arg(default_value = "placement")]
        lab: String,
    },
    /// Print a shell's completions, for `source <(numalab completions bash)`
    Completions { shell: clap_complete::Shell },
    /// Answer engine API requests, one JSON document a line, from standard input
    Api(api::Args),
}

fn dispatch(Cli { command, json }: Cli) -> Outcome<()> {
    match command {
        Command::Run(args) => simulate::run(&args, json),
        Command::Replay(args) => simulate::replay(&args, json),
        Command::Explore(args) => simulate::explore(&args, json),
        Command::Plan(args) => plan::plan(args, json),
        Command::Diagnose(args) => diagnose::run(&args, json),
        Command::Page(args) => page::page(args, json),
        Command::Inspect(args) => describe::inspect(&args, json),
        Command::Machine(args) => show_machine::machine(&args, json),
        Command::Curve(args) => curve::curve(&args, json),
        Command::Convert(args) => convert::convert(&args, json),
        Command::Live(args) => host::live::live(&args, json),
        Command::Record(args) => host::record::record(&args, json),
        Command::Calibrate(args) => host::calibrate::calibrate(&args, json),
        Command::Try(args) => host::trial::try_placements(&args, json),
        Command::Serve(args) => host::serve::serve(&args, json),
        Command::Doctor => host::doctor::doctor(json),
        Command::DemoLoad => Ok(numalab_host::watch::demo::run()?),
        Command::Lesson(args) => classroom::lesson::check(&args, json),
        Command::Homework(args) => classroom::homework::print(&args, json),
        Command::Grade(args) => classroom::grade::grade(&args, json),
        Command::Reproduce(args) => reproduce::reproduce(&args, json),
        Command::List => describe::list(json),
        Command::Schema { lab } => describe::schema(&lab),
        Command::Completions { shell } => {
            // The generator would panic on a closed pipe.
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "numalab", &mut script);
            output::line(&String::from_utf8_lossy(&script).replace('\t', " "))
        }
        Command::Api(args) => api::serve_lines(&args),
    }
}

fn main() -> ExitCode {
    numalab_classroom::script::install();
    dispatch(Cli::parse()).map_or_else(failure::Failure::report, |()| ExitCode::SUCCESS)
}
