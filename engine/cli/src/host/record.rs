//! `record`: samples of a process, a command or the whole host, as a `perf.data` that is whole wherever it ends.

use super::sampling::Sampling;
use crate::failure::{Failure, Outcome};
use crate::output;
use numalab_base::{prose, ratio};
use numalab_host::interrupt::Deferral;
use numalab_host::recorder::{Recorder, Session};
use numalab_host::root::Root;
use numalab_host::sampler::Target;
use numalab_host::views::SampleKind;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};
use std::time::{Duration, Instant};

/// Ctrl+C reaches the command too. It has this long to end by itself before it gets SIGTERM.
const GRACE: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// The file to write. An existing file is renamed to FILE.old
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Record this running process. Without --pid or a command, the whole host is recorded
    #[arg(long, conflicts_with = "command")]
    pid: Option<u32>,
    /// Stop after this many seconds. A command is recorded until it ends, so this is for --pid or the whole host
    #[arg(long, value_name = "SECONDS", value_parser = super::seconds, conflicts_with = "command")]
    duration: Option<Duration>,
    #[command(flatten)]
    sampling: Sampling,
    /// The command to run and record
    #[arg(last = true)]
    command: Vec<String>,
}

pub fn record(args: &Args, json: bool) -> Outcome<()> {
    record_and(args, json, |session, recorder, path| report(session, recorder, path, json))
}

/// With the usual settings, and without a summary.
pub fn record_command(output: &Path, command: &[String], json: bool) -> Outcome<()> {
    let args = Args {
        output: output.into(),
        pid: None,
        duration: None,
        sampling: Sampling::default(),
        command: command.into(),
    };
    record_and(&args, json, |_, _, _| Ok(()))
}

fn record_and(
    args: &Args,
    json: bool,
    report: impl Fn(&Session, &Recorder, &str) -> Outcome<()>,
) -> Outcome<()> {
    let started = |pid| numalab_host::start_time(&Root::default(), pid);
    let process = args
        .pid
        .map(|pid| {
            started(pid)
                .map(|at| (pid, at))
                .ok_or(Failure::Input(format!("--pid: there is no process {pid}")))
        })
        .transpose()?;
    let target = args
        .pid
        .map_or(if args.command.is_empty() { Target::Host } else { Target::NextCommand }, Target::Process);
    let words = [&["numalab".into(), "record".into(), "--".into()], &args.command[..]].concat();
    let mut session = Session::open(target, args.sampling.wish(), &words).map_err(Failure::of_host)?;
    let path = args.output.display();
    let unwritable = |error| Failure::Input(format!("{path}: {error}"));
    // A mistyped file does not start the command, and a mistyped command does not displace an earlier recording.
    let prepared = session.prepare(&args.output).map_err(unwritable)?;
    let deferral = Deferral::begin()?;
    let mut child =
        args.command.split_first().map(|(program, rest)| start(program, rest, json)).transpose()?;
    let mut recorder = prepared.begin().map_err(|error| {
        child.iter_mut().for_each(numalab_host::ask_to_end);
        unwritable(error)
    })?;
    if child.is_none() && args.duration.is_none() {
        output::note(&format!("Recording to {path}. Stop with Ctrl+C."));
    }

    let began = Instant::now();
    let is_over = |child: &mut Option<Child>| {
        deferral.is_interrupted()
            || args.duration.is_some_and(|duration| began.elapsed() >= duration)
            || child.as_mut().is_some_and(|child| !matches!(child.try_wait(), Ok(None)))
            || process.is_some_and(|(pid, at)| started(pid) != Some(at))
    };
    let recorded = loop {
        let is_last = is_over(&mut child);
        match session.advance(&mut recorder, !is_last) {
            Ok(()) if !is_last => {}
            outcome => break outcome,
        }
    };
    let reported = match recorded {
        Ok(()) => {
            let unnamed = recorder.finish(&session.sampler.search()).err();
            output::warn(&Vec::from_iter(
                unnamed.map(|error| format!("the trace has no function names or line numbers: {error}.")),
            ));
            report(&session, &recorder, &path.to_string())
        }
        Err(error) => {
            output::warn(&[format!("the recording has stopped: {error}.")]);
            let samples = recorder.samples;
            Err(Failure::Host(format!(
                "{path}: {error}. The {samples} samples before that were saved, and can be opened."
            )))
        }
    };
    drop(session);
    let is_interrupted = deferral.take_signal().is_some();
    // A second Ctrl+C ends the wait for the command.
    drop(deferral);
    match child.map(|child| finish(child, is_interrupted)).transpose()? {
        Some(status) if !status.success() && !matches!(reported, Err(Failure::Host(_))) => {
            Err(Failure::Command(status))
        }
        _ => reported,
    }
}

fn start(program: &str, arguments: &[String], json: bool) -> Outcome<Child> {
    let mut command = Command::new(program);
    if json {
        // Standard output holds the JSON alone.
        command.stdout(io::stderr());
    }
    command.args(arguments).spawn().map_err(|error| Failure::Input(format!("{program}: {error}")))
}

/// Waits for the command. Like perf, an interrupted `record` does not leave it running.
fn finish(mut child: Child, is_interrupted: bool) -> io::Result<ExitStatus> {
    if is_interrupted {
        let deadline = Instant::now() + GRACE;
        while child.try_wait()?.is_none() && Instant::now() < deadline {
            std::thread::sleep(Duration::from_millis(10));
        }
        numalab_host::ask_to_end(&mut child);
    }
    child.wait()
}

fn report(
    session: &Session,
    &Recorder { samples, lost, bytes, .. }: &Recorder,
    path: &str,
    json: bool,
) -> Outcome<()> {
    let (kind, no_physical, counts) =
        (session.sampler.kind, &session.sampler.no_physical, session.sampler.counts());
    let is_timer = kind == SampleKind::Timer;
    let silent = "A running process faults only on new pages, or while AutoNUMA scans it. Record it from its start: numalab record -o FILE -- COMMAND";
    let warnings = [
        counts.homeless.as_ref().map(|error| format!("The pages' nodes are unknown, because Linux refused the move_pages call: {error}. In a container, add --cap-add SYS_NICE.")),
        (is_timer && counts.ticks == 0).then(|| "Nothing was sampled, because the program ran none of its own code while it was recorded.".into()),
        no_physical.as_ref().filter(|_| kind == SampleKind::Faults).map(|refusal| {
            format!("There are no physical addresses, so the pages' nodes will be inferred. {refusal}")
        }),
        (lost > 0).then(|| format!("Samples came faster than they could be written, and {lost} were lost.")),
        (samples == 0 && kind == SampleKind::Faults).then(|| format!("There were no page faults. {silent}")),
    ];
    output::warn(&Vec::from_iter(warnings.into_iter().flatten()));
    if json {
        let (physical, addressed) =
            (no_physical.is_none() && !is_timer, is_timer.then_some(counts.ticks_with_address));
        return output::json(&serde_json::json!({
            "file": path, "kind": kind, "samples": samples, "lost": lost, "bytes": bytes, "physical_addresses": physical,
            "ticks": is_timer.then_some(counts.ticks), "ticks_with_address": addressed,
        }));
    }
    // Standard output is the command's.
    let counted = |count: u64| prose::counted(count as f64, "sample");
    let what = match (kind, ratio(100.0 * counts.ticks_with_address as f64, counts.ticks as f64)) {
        (SampleKind::Faults, _) => format!("{} of page faults", counted(samples)),
        (SampleKind::Accesses, _) => format!("{} of accesses and first touches", counted(samples)),
        (SampleKind::Timer, Some(pct)) => {
            format!("{} of CPU time, {pct:.0}% with an address", counted(counts.ticks))
        }
        (SampleKind::Timer, None) => "no sample of CPU time".into(),
    };
    output::note(&format!("{path}: {what}, {}.", prose::bytes(bytes as f64)));
    Ok(())
}
