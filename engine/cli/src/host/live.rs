//! `live`: a screen of figures, or a line of JSON, at every tick.

use super::sampling::Sampling;
use crate::failure::{Failure, Outcome};
use crate::output;
use numalab_host::monitor::Monitor;
use numalab_host::root::Root;
use numalab_host::views::{Host, Tick};
use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;
use std::time::Duration;

const HOME_AND_CLEAR: &str = "\x1b[H\x1b[J";

const COLUMNS: &str = "\
Columns of a node:
  CPU        How busy its CPUs are
  Cache      Page cache: files kept in memory, which Linux can drop
  Hugetlb    Memory reserved for huge pages
  Allocs/s   Pages allocated on the node. These are not memory accesses
  Misses/s   Allocations that were meant for the node and went to another
  Promos/s   Pages promoted to the node from slower memory, such as CXL

Columns of a process or group:
  CPU        Its CPU use. 100% is one CPU
  Runs on    The nodes where its threads mostly run
  Memory on  The nodes that hold most of its memory
  Remote     The memory that would have to move to be where its threads run
  Age        The time since the row was read

A hint fault is a page fault that AutoNUMA causes to see which node uses a page.";

#[derive(clap::Args)]
#[command(after_help = COLUMNS)]
pub struct Args {
    /// Follow this process: show its threads and mappings, and sample its memory accesses
    #[arg(long, group = "chosen")]
    pid: Option<u32>,
    /// Start the built-in demo load, and follow it
    #[arg(long, group = "chosen")]
    demo: bool,
    /// Read the process's numa_maps once, however long that pauses the process
    #[arg(long, requires = "chosen")]
    stall: bool,
    /// Also record the process's samples to a file
    #[arg(short, long, value_name = "FILE", requires = "chosen")]
    output: Option<PathBuf>,
    /// Stop after N readings
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    count: Option<u64>,
    /// Seconds between readings
    #[arg(long, value_name = "SECONDS", default_value = "1", value_parser = super::seconds)]
    interval: Duration,
    #[command(flatten)]
    sampling: Sampling,
}

#[derive(serde::Serialize)]
struct Line<'a> {
    #[serde(flatten)]
    tick: &'a Tick,
    /// On the first line only.
    #[serde(skip_serializing_if = "Option::is_none")]
    host: Option<&'a Host>,
}

pub fn live(args: &Args, json: bool) -> Outcome<()> {
    let mut monitor = Monitor::new(Root::default(), args.interval).map_err(Failure::of_host)?;
    monitor.wish = args.sampling.wish();
    if args.demo {
        monitor.watch_demo().map_err(Failure::of_host)?
    } else {
        monitor.watch(args.pid)?
    }
    if args.stall {
        monitor.insist()?;
    }
    if let Some(path) = &args.output {
        monitor.record(Some(path))?;
    }
    loop {
        let Ok(tick) = monitor.poll().map_err(std::thread::sleep) else { continue };
        if json {
            let line = Line { tick: &tick, host: Some(&monitor.host).filter(|_| tick.sequence == 1) };
            writeln!(io::stdout(), "{}", serde_json::to_string(&line).map_err(io::Error::from)?)?;
        } else {
            let redraws = io::stdout().is_terminal() && args.count.is_none();
            let gap = if tick.sequence > 1 { "\n" } else { "" };
            write!(io::stdout(), "{}", if redraws { HOME_AND_CLEAR } else { gap })?;
            output::line(&super::table::screen(&monitor.host, &tick))?;
        }
        if Some(tick.sequence) == args.count {
            return Ok(args.output.iter().try_for_each(|_| monitor.record(None))?);
        }
    }
}
