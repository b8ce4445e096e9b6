//! Where a process may run and allocate: `taskset`, `/proc/PID/status`, `ps`, `numactl --show`, and lines that start one.

use super::join::Facts;
use super::split::{Part, of_process, plain};
use crate::evidence::{Launch, Process, Thread};
use crate::prompt;
use numalab_base::{Problem, Result};
use numalab_model::machine::cpu_list;

/// As `numactl --show` starts them.
pub const MODES: [&str; 6] = ["default", "bind", "preferred", "interleave", "local", "weighted"];

fn at_line<T>(index: usize, parsed: Result<T>) -> Result<T> {
    parsed.map_err(|problem| problem.on_line(index as u32 + 1))
}

fn with_cpus(pid: Option<u32>, tid: Option<u32>, cpus: Vec<u32>) -> Process {
    let thread = Thread { allowed_cpus: Some(cpus), ..Thread::default() };
    Process { pid, threads: [(tid.or(pid).unwrap_or(0), thread)].into(), ..Process::default() }
}

/// What a shell says of itself is inherited by its programs, but tells nothing of one that runs already.
fn add(part: &Part, facts: &mut Facts, process: Process) {
    if part.command.is_some_and(|command| command.contains("/proc/self/") || command.contains("$$")) {
        let cpus = process.threads.into_values().find_map(|thread| thread.allowed_cpus);
        facts.told.launches.push(Launch { cpus, ..Launch::default() });
    } else {
        facts.told.processes.push(process);
    }
}

/// `pid 7's current affinity list: 0-5`, or `mask: 3f`. With `-a` there is a line for each thread.
pub fn taskset(part: &Part, facts: &mut Facts) -> Result<()> {
    let mut options =
        prompt::words(part.command.unwrap_or_default()).into_iter().filter(|word| word.starts_with('-'));
    let has_threads =
        options.any(|word| word == "--all-tasks" || !word.starts_with("--") && word.contains('a'));
    let mut first = None;
    for (index, line) in part.lines.iter().enumerate() {
        let line = prompt::unquoted(line).to_lowercase();
        let id = line.strip_prefix("pid ").and_then(|rest| rest.split(|c: char| !c.is_ascii_digit()).next());
        let Some((id, (label, value))) = id.and_then(|id| id.parse::<u32>().ok()).zip(line.split_once(':'))
        else {
            continue;
        };
        let cpus =
            if label.ends_with("mask") { cpu_list::parse_long_mask(value) } else { cpu_list::parse(value) };
        let pid = if has_threads { *first.get_or_insert(id) } else { id };
        let process = with_cpus(Some(pid), Some(id), at_line(index, cpus)?);
        add(part, facts, Process { lists_threads: has_threads, ..process });
    }
    Ok(())
}

/// The whole file or some lines of it, for any number of processes and threads.
pub fn status(part: &Part, facts: &mut Facts) -> Result<()> {
    #[derive(Default)]
    struct File {
        path: String,
        labels: Vec<String>,
        process: Process,
        tid: Option<u32>,
        cpus: Option<Vec<u32>>,
    }
    let mut files: Vec<File> = Vec::new();
    for (index, line) in part.lines.iter().enumerate() {
        let (path, line) = of_process(line);
        let Some((label, value)) = prompt::unquoted(line).split_once(':') else { continue };
        let (label, value, path) = (label.to_ascii_lowercase(), value.trim(), path.unwrap_or_default());
        if !["name", "tgid", "pid", "threads"].contains(&label.as_str()) && !label.contains("_allowed") {
            continue;
        }
        if files.last().is_none_or(|file| file.path != path || file.labels.contains(&label)) {
            let tid = path.split_once("/task/").and_then(|(_, rest)| rest.split('/').next()?.parse().ok());
            let process = Process { pid: part.pid, lists_threads: tid.is_some(), ..Process::default() };
            files.push(File { path: path.into(), tid, process, ..File::default() });
        }
        let last = files.len() - 1;
        let file = &mut files[last];
        match label.as_str() {
            "name" => file.process.name = Some(value.into()),
            "tgid" => file.process.pid = value.parse().ok(),
            "pid" => file.tid = value.parse().ok(),
            "threads" => file.process.thread_count = value.parse().ok(),
            "cpus_allowed_list" => file.cpus = Some(at_line(index, cpu_list::parse(value))?),
            "cpus_allowed" => file.cpus = file.cpus.take().or(cpu_list::parse_mask(value).ok()),
            "mems_allowed_list" => file.process.allowed_nodes = Some(at_line(index, cpu_list::parse(value))?),
            _ => {}
        }
        file.labels.push(label);
    }
    if files
        .iter()
        .all(|file| file.cpus.is_none() && file.process.allowed_nodes.is_none() && file.tid.is_none())
    {
        return Err(Problem::new("it looks like a process's `status`, but has no line `Cpus_allowed_list`"));
    }
    for File { mut process, tid, cpus, .. } in files {
        process.pid = process.pid.or(tid);
        // A thread has a name of its own.
        process.name = process.name.filter(|_| tid.is_none() || tid == process.pid);
        process.threads = cpus.map(|cpus| with_cpus(process.pid, tid, cpus).threads).unwrap_or_default();
        add(part, facts, process);
    }
    Ok(())
}

/// Any table of `ps` with the columns PID and PSR, the CPU on which a thread last ran.
pub fn ps(part: &Part, facts: &mut Facts) -> Result<()> {
    let mut columns: Vec<String> = Vec::new();
    for line in &part.lines {
        let cells = Vec::from_iter(prompt::unquoted(line).split_whitespace());
        if cells.iter().any(|cell| cell.eq_ignore_ascii_case("psr")) {
            columns = cells.iter().map(|cell| cell.to_ascii_lowercase()).collect();
            continue;
        }
        let cell =
            |names: &[&str]| cells.get(columns.iter().position(|name| names.contains(&name.as_str()))?);
        let id = |names: &[&str]| cell(names)?.parse::<u32>().ok();
        let Some((pid, cpu)) = id(&["pid"]).zip(id(&["psr"])) else { continue };
        let busy_pct = cell(&["%cpu", "c"]).and_then(|pct| pct.replace(',', ".").parse().ok());
        let thread = Thread {
            cpu: Some(cpu),
            busy_pct: busy_pct.filter(|pct| (0.0..1e6).contains(pct)),
            allowed_cpus: None,
        };
        let tid = id(&["tid", "lwp", "spid"]).unwrap_or(pid);
        let name = cell(&["command", "cmd"]).filter(|_| tid == pid).and_then(|path| path.rsplit('/').next());
        let threads = [(tid, thread)].into();
        facts.told.processes.push(Process {
            pid: Some(pid),
            name: name.map(Into::into),
            threads,
            lists_threads: id(&["tid", "lwp", "spid"]).is_some(),
            ..Process::default()
        });
    }
    Ok(())
}

fn policy(mode: &str, nodes: &[u32]) -> String {
    format!("{mode}:{}", cpu_list::format(nodes))
}

/// It describes the shell that ran it, whose programs inherit all of it.
pub fn show(part: &Part, facts: &mut Facts) -> Result<()> {
    let lines = Vec::from_iter(part.lines.iter().map(|line| prompt::unquoted(line).to_lowercase()));
    let value = |label: &str| lines.iter().rev().find_map(|line| line.strip_prefix(label)).map(str::trim);
    let list = |label: &str| cpu_list::parse(value(label)?).ok().filter(|ids| !ids.is_empty());
    let policy = match value("policy:").map(plain).as_deref() {
        Some("bind") => list("membind:").map(|nodes| policy("bind", &nodes)),
        Some("interleave" | "weighted-interleave") => {
            list("interleavemask:").map(|nodes| policy("interleave", &nodes))
        }
        Some("preferred" | "preferred-many") => {
            list("preferred node:").or(list("preferred:")).map(|nodes| policy("prefer", &nodes))
        }
        _ => None,
    };
    let (cpus, cpu_nodes) = (list("physcpubind:"), list("nodebind:"));
    facts.told.launches.push(Launch { cpus, cpu_nodes, policy, ..Launch::default() });
    Ok(())
}

/// The id of a job in the background follows as `[1] 222`.
pub fn launch(part: &Part) -> Option<Launch> {
    let job = part.lines.first().and_then(|line| prompt::unquoted(line).strip_prefix('[')?.split_once("] "));
    Some(Launch { pid: job.and_then(|(_, pid)| pid.parse().ok()), ..launch_line(part.command?)? })
}

/// Such as `numactl -N 0 --membind=0 ./app` or `taskset -c 0-5 ./app`.
fn launch_line(command: &str) -> Option<Launch> {
    let (mut words, mut launch) = (prompt::words(command).into_iter(), Launch::default());
    let mut starter = words.next().filter(|program| ["numactl", "taskset"].contains(program))?;
    while let Some(word) = words.next() {
        let (option, joined) = match word.split_once('=') {
            _ if !word.starts_with('-') => (word, None),
            Some((option, value)) => (option, Some(value)),
            None if word.starts_with("--") => (word, None),
            None => (word.get(..2)?, word.get(2..).filter(|value| !value.is_empty())),
        };
        let mut list = || {
            let typed = joined.or_else(|| words.next())?;
            cpu_list::parse(typed).ok()
        };
        match (starter, option) {
            (_, "numactl" | "taskset") => starter = option,
            ("numactl", "-N" | "--cpunodebind" | "--cpubind") => launch.cpu_nodes = list(),
            ("numactl", "-C" | "--physcpubind") | ("taskset", "-c" | "--cpu-list") => launch.cpus = list(),
            ("numactl", "-m" | "--membind") => launch.policy = list().map(|nodes| policy("bind", &nodes)),
            ("numactl", "-p" | "--preferred") => launch.policy = list().map(|nodes| policy("prefer", &nodes)),
            ("numactl", "-i" | "--interleave") => {
                launch.policy = Some(list().map_or("interleave".into(), |nodes| policy("interleave", &nodes)))
            }
            ("numactl", "--" | "-l" | "--localalloc") => {}
            _ if option.starts_with('-') || option.parse::<u32>().is_ok() => return None,
            _ => {
                let is_set = launch != Launch::default();
                launch.program = option.rsplit('/').next().map(Into::into);
                return is_set.then_some(launch);
            }
        }
    }
    None
}
