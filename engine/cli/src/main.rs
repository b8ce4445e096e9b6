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

const WHERE_TO_START: &str = "\
Where to start:
  numalab diagnose                     Is anything wrong with this host?
  numalab record -o run.data -- ./app  Record your program, and then:
  numalab explore run.data             Which line or numactl option would help it?
  numalab run streamcluster            Compare four policies in a simulation";

/// A lab for NUMA memory traffic: run scenarios, replay traces under placement policies, and watch a host.
#[derive(Parser)]
#[command(name = "numalab", version, after_help = WHERE_TO_START)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print JSON instead of a table: one document, or for `live` one line for each reading
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Simulate a scenario under each of its variants (policies), and compare them
    Run(simulate::RunArgs),
    /// Replay a trace of memory accesses under several placement policies, and compare them
    Replay(simulate::ReplayArgs),
    /// Find the placement problems in a trace, and print the commands that fix them
    Explore(simulate::ExploreArgs),
    /// Rank the ways to run an LLM, a database, VMs or an OpenMP program on a host, and print the commands
    Plan(plan::Args),
    /// Find NUMA problems on this host, or in saved output of tools such as numactl -H and numastat
    Diagnose(diagnose::Args),
    /// Count a trace's page faults and write-backs under replacement policies
    Page(page::Args),
    /// Say what a file is and whether it can be replayed
    Inspect(describe::FileArgs),
    /// Show a machine's nodes and memory speeds
    Machine(show_machine::Args),
    /// Print a machine's modelled latency under rising load
    Curve(curve::Args),
    /// Write a trace as CSV, Parquet or a compact recording
    Convert(convert::Args),
    /// Watch this host's nodes, and find processes that run on a different node from their memory
    Live(host::live::Args),
    /// Record a trace of a program's memory accesses, for `explore`. It needs no root and no hardware counters
    Record(host::record::Args),
    /// Measure this host's memory latency and bandwidth, and write a machine file. It loads the host for under a minute
    Calibrate(host::calibrate::Args),
    /// Time a command under several placement policies, and name the fastest
    Try(host::trial::Args),
    /// Serve the web app with a live view of this host, on 127.0.0.1. Reach it through an ssh tunnel
    Serve(host::serve::Args),
    /// List what numalab can measure on this host, and how to enable the rest
    Doctor,
    /// The monitor's demo load, which writes its samples to standard output
    #[command(hide = true, name = numalab_host::watch::demo::ARGUMENT)]
    DemoLoad,
    /// Check a lesson: run its steps, and compare its text, predictions and goals with the results
    Lesson(classroom::lesson::Args),
    /// Print one student's problems, with worked answers
    Homework(classroom::homework::Args),
    /// Mark a folder of students' answer files, and print the marks as CSV
    Grade(classroom::grade::Args),
    /// Compare the model's results with published figures
    Reproduce(reproduce::Args),
    /// List the built-in scenarios and machines, and the policies with their parameters
    List,
    /// Print the JSON Schema of a scenario file
    Schema {
        /// The lab: placement, paging, coherence, vm, persistence or controller
        #[arg(default_value = "placement")]
        lab: String,
    },
    /// Print a shell's completions, for `source <(numalab completions bash)`
    Completions { shell: clap_complete::Shell },
    /// Answer engine API requests from standard input, one JSON document per line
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
