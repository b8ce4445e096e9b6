//! `diagnose`: what pasted output, this host or a program shows, and what to do about it.

mod screen;

use crate::failure::{About, Failure, Outcome};
use crate::machines::{CpuOption, with_cpu};
use crate::simulate::Explored;
use crate::{files, host, output};
use itertools::Itertools;
use numalab_advisor::advice::Outcome as Ruling;
use numalab_advisor::diagnose::{Diagnosis, HostFinding, Level, Notes, SNIPPET, diagnose};
use numalab_base::Problem;
use numalab_host::examination::{Scope, examine};
use numalab_host::root::Root;
use numalab_readers::{Content, Opened, SessionReader};
use std::time::Duration;

/// Long enough for the kernel's counts of CPU time, which go in hundredths of a second.
const WATCHED: Duration = Duration::from_secs(1);

#[derive(clap::Args)]
pub struct Args {
    /// Saved output of commands that were run on one host, or a trace. `-` is standard input. Without files, this host is examined
    files: Vec<String>,
    /// Examine this running process, even if it is idle. Reading its pages' nodes pauses it for about 20 ms per GiB
    #[arg(long, conflicts_with_all = ["files", "unit", "command"])]
    pid: Option<u32>,
    /// Examine the processes of this systemd unit, in the same way
    #[arg(long, value_name = "NAME", conflicts_with_all = ["files", "command"])]
    unit: Option<String>,
    /// Exit with status 1 if there is a finding of this level or above, or if something could not be checked
    #[arg(long, value_name = "LEVEL", value_enum)]
    fail_on: Option<Gate>,
    /// Print every finding in full, with each way to make its change
    #[arg(long)]
    details: bool,
    /// Only print shell commands that collect everything `diagnose` can use, to run on another host
    #[arg(long, exclusive = true)]
    snippet: bool,
    /// For a command or a trace: the machine that the advice is for
    #[arg(long, value_name = "FILE", conflicts_with_all = ["pid", "unit"])]
    machine: Vec<String>,
    #[command(flatten)]
    cpu: CpuOption,
    /// A command to record and explore
    #[arg(last = true)]
    command: Vec<String>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Gate {
    #[value(alias = "info")]
    Note,
    #[value(alias = "warn")]
    Warning,
    #[value(alias = "error", alias = "critical")]
    Problem,
}

pub fn run(args: &Args, json: bool) -> Outcome<()> {
    if args.snippet {
        return output::line(SNIPPET.trim_end());
    }
    let (diagnosis, explored) = match args.files.len() + args.command.len() + args.machine.len() {
        0 => (of_this_host(args)?, None),
        _ => of_files(args, json)?,
    };
    match (json, explored) {
        (true, _) => output::json(&diagnosis)?,
        (false, Some(explored)) => explored.print(args.details)?,
        (false, None) => screen::print(&diagnosis, args.details)?,
    }
    args.fail_on.map_or(Ok(()), |gate| gate.check(&diagnosis))
}

fn of_this_host(args: &Args) -> Outcome<Diagnosis> {
    let scope = args.pid.map(Scope::Process).or(args.unit.as_deref().map(Scope::Unit));
    let blame = if scope.is_some() { Failure::from } else { Failure::of_host };
    examine(&Root::default(), &scope.unwrap_or(Scope::Host), WATCHED).map_err(blame)
}

fn of_files(args: &Args, json: bool) -> Outcome<(Diagnosis, Option<Explored>)> {
    let (mut reader, mut trace, mut hosts) = (SessionReader::default(), None, args.machine.clone());
    let folder = (!args.command.is_empty()).then(tempfile::tempdir).transpose()?;
    let recording = folder.as_ref().map(|folder| folder.path().join("run.data"));
    recording.iter().try_for_each(|path| host::record::record_command(path, &args.command, json))?;
    let mut paths =
        Vec::from_iter(args.files.iter().cloned().chain(recording.map(|path| path.display().to_string())));
    if paths.is_empty() {
        paths.append(&mut hosts);
    }
    for path in &paths {
        let name = Some(files::file_name(path)).filter(|_| paths.len() > 1);
        let other = reader.add_file(name.as_deref(), files::source(path)?).about(path)?;
        match other.map(|mut opener| files::read(path, || opener.advance())).transpose()? {
            Some(opened @ Opened { content: Content::Trace(_), .. }) if trace.is_none() => {
                let shown = opened.topology().cloned().map(Content::Machine);
                reader.add_content(name.as_deref(), &opened.inspection.format, shown);
                trace = Some((path, opened));
                continue;
            }
            Some(Opened { content: Content::Trace(_), .. }) => {
                return Err(Failure::Input(format!(
                    "{path}: `diagnose` reads only one trace. To compare two, run `numalab explore FIRST --after SECOND`."
                )));
            }
            Some(opened) => {
                reader.add_content(name.as_deref(), &opened.inspection.format, Some(opened.content))
            }
            None => {}
        }
        hosts.push(path.clone());
    }
    let mut evidence = reader.finish();
    if evidence.sections.iter().all(|section| section.format.is_none() || section.is_missed)
        && evidence.is_empty()
        && trace.is_none()
    {
        let remedy = "Paste the output of `numactl -H`, `numastat -p PID` or `nvidia-smi topo -m`. `numalab diagnose --snippet` prints shell commands that collect everything.";
        let why = evidence.sections.iter().filter_map(|section| section.left_out()).take(3);
        let problem =
            Problem::new("nothing in it describes a host.").hint(why.chain([remedy.into()]).join("\n"));
        return Err(problem).about(&paths.join(", "));
    }
    let cpu = args.cpu.checked()?;
    evidence.topology = evidence.topology.map(|topology| with_cpu(&topology, cpu));
    let explored = trace.map(|(path, opened)| Explored::new(path, opened, hosts, &args.cpu)).transpose()?;
    let mut notes = Notes::default();
    if let Some(Explored { overview, verdict, .. }) = &explored {
        notes.findings = HostFinding::of_trace(&overview.findings, verdict);
        notes.judged.push("the program's placement".into());
        notes.unseen.extend(matches!(verdict.outcome, Ruling::CannotTell).then(|| verdict.text.clone()));
    }
    Ok((diagnose(&evidence, Vec::new(), notes), explored))
}

impl Gate {
    fn check(self, diagnosis: &Diagnosis) -> Outcome<()> {
        let least = match self {
            Self::Note => Level::Note,
            Self::Warning => Level::Warning,
            Self::Problem => Level::Problem,
        };
        let found = diagnosis.findings.iter().find(|finding| finding.level >= least);
        match (found, diagnosis.unseen.first()) {
            (Some(finding), _) => Err(Failure::Host(format!("--fail-on: {}.", finding.title))),
            (None, Some(unseen)) => {
                Err(Failure::Host(format!("--fail-on: not everything could be checked. {unseen}")))
            }
            (None, None) => Ok(()),
        }
    }
}
