//! One run of a command under one placement.

use super::footprint::{self, Watcher};
use crate::allowance::CONTAINER_HINT;
use crate::interrupt::Deferral;
use crate::kernel::{self, MemoryMode};
use numalab_advisor::trial::Footprint;
use numalab_base::{Problem, Result};
use numalab_model::machine::topology::Topology;
use numalab_tuning::{Mode, Placement};
use std::io::{self, Read, Write};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};
use std::time::{Duration, Instant};

/// The end of each stream is kept: at least this much.
const KEPT_BYTES: usize = 1 << 20;
const QUOTED_CHARACTERS: usize = 200;
/// How often an interrupt is looked for.
const POLL: Duration = Duration::from_millis(50);
/// Ctrl+C reaches the command too. It has this long to end by itself, and as long again after SIGTERM.
const GRACE: Duration = Duration::from_secs(1);

#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub words: &'a [String],
    pub placement: Option<&'a Placement>,
    pub host: &'a Topology,
    /// Whether standard output is needed. Standard error always is, to explain a failure.
    pub keeps_output: bool,
    pub shows_output: bool,
    pub is_watched: bool,
}

pub enum Ending {
    Done(Done),
    Failed(String),
    Interrupted,
}

pub struct Done {
    pub time: Duration,
    pub disk_bytes: u64,
    /// Standard output, if it is kept, and standard error.
    pub outputs: Vec<String>,
    pub footprint: Option<Footprint>,
}

struct Exit {
    status: ExitStatus,
    time: Duration,
    streams: Vec<Tail>,
}

impl Launch<'_> {
    /// `tick` is called now and then while the command runs.
    pub fn run(&self, deferral: &Deferral, tick: &mut dyn FnMut()) -> Result<Ending> {
        let (pid, disk_before) = (OnceLock::new(), kernel::children_disk_bytes());
        let (mut watcher, (sender, exited)) = (self.is_watched.then(Watcher::new), mpsc::channel());
        let exit = std::thread::scope(|scope| {
            // Policy and affinity belong to a thread, and its children inherit them. So only this one has them.
            scope.spawn(|| {
                let sender = sender;
                sender.send(self.place().map(|()| self.start_and_wait(&pid)))
            });
            loop {
                match exited.recv_timeout(watcher.as_ref().map_or(POLL, |watcher| watcher.due_in().min(POLL)))
                {
                    Err(RecvTimeoutError::Timeout) => tick(),
                    exit => return exit.ok(),
                }
                match (pid.get(), &mut watcher) {
                    (Some(&pid), _) if deferral.is_interrupted() => return end(pid, &exited),
                    (Some(&pid), Some(watcher)) => watcher.look_if_due(pid),
                    _ => {}
                }
            }
        });
        let Exit { status, time, streams } = match exit.filter(|_| !deferral.is_interrupted()) {
            None => return Ok(Ending::Interrupted),
            Some(Err(refusal)) => return Ok(Ending::Failed(refusal)),
            Some(Ok(exit)) => exit.map_err(|error| Problem::new(format!("{}: {error}", self.words[0])))?,
        };
        let outputs = Vec::from_iter(streams.into_iter().map(Tail::text));
        if !status.success() {
            let last_line = outputs.last().and_then(|errors| errors.trim_end().lines().next_back());
            let quote = last_line.map(|line| {
                format!(". It said: {}", String::from_iter(line.chars().take(QUOTED_CHARACTERS)))
            });
            return Ok(Ending::Failed(format!("it ended with {status}{}", quote.unwrap_or_default())));
        }
        let disk_bytes = kernel::children_disk_bytes() - disk_before;
        Ok(Ending::Done(Done { time, disk_bytes, outputs, footprint: watcher.and_then(Watcher::finish) }))
    }

    /// Gives the calling thread the placement, or says why Linux refused.
    fn place(&self) -> std::result::Result<(), String> {
        let Some(Placement { mode, nodes, threads, .. }) = self.placement else { return Ok(()) };
        if let Some(seats) = threads {
            let nodes = self.host.nodes.iter().filter(|node| seats.contains(&node.id));
            let cpus = Vec::from_iter(nodes.flat_map(|node| node.known_cpus().iter().copied()));
            kernel::run_on(&cpus).map_err(|error| format!("Linux refuses its CPUs: {error}"))?;
        }
        let (mode, since) = match mode {
            Mode::Default => return Ok(()),
            Mode::Local => (MemoryMode::Local, None),
            Mode::Interleave => (MemoryMode::Interleave, None),
            Mode::WeightedInterleave => (MemoryMode::WeightedInterleave, Some("6.9")),
            Mode::Bind => (MemoryMode::Bind, None),
            Mode::Preferred if nodes.len() == 1 => (MemoryMode::Preferred, None),
            Mode::Preferred => (MemoryMode::PreferredMany, Some("5.15")),
        };
        kernel::set_memory_policy(mode, nodes).map_err(|error| match (error.kind(), since) {
            (io::ErrorKind::InvalidInput, Some(version)) => format!("this policy needs Linux {version}"),
            (io::ErrorKind::PermissionDenied, _) => {
                format!("Linux refuses the policy: {error}. {CONTAINER_HINT}")
            }
            _ => format!("Linux refuses the policy: {error}"),
        })
    }

    fn start_and_wait(&self, pid: &OnceLock<u32>) -> io::Result<Exit> {
        let mut command = Command::new(&self.words[0]);
        let output = if self.keeps_output || self.shows_output { Stdio::piped() } else { Stdio::null() };
        command.args(&self.words[1..]).stdin(Stdio::null()).stdout(output).stderr(Stdio::piped());
        let began = Instant::now();
        let mut child = command.spawn()?;
        pid.get_or_init(|| child.id());
        let output = child.stdout.take().map(|stream| Tail::of(stream, self.shows_output));
        let errors = child.stderr.take().map(|stream| Tail::of(stream, self.shows_output));
        let streams = output.into_iter().chain(errors).collect();
        Ok(Exit { status: child.wait()?, time: began.elapsed(), streams })
    }
}

/// Ends the command and its children, ever less politely.
fn end<T>(pid: u32, exited: &Receiver<T>) -> Option<T> {
    for at_once in [false, true] {
        if let Ok(exit) = exited.recv_timeout(GRACE) {
            return Some(exit);
        }
        footprint::family(pid).into_iter().for_each(|member| kernel::end_process(member, at_once));
    }
    exited.recv().ok()
}

/// The end of what a stream has carried.
struct Tail {
    bytes: Arc<Mutex<Vec<u8>>>,
    closed: Receiver<()>,
}

impl Tail {
    fn of(mut stream: impl Read + Send + 'static, is_shown: bool) -> Self {
        let (bytes, (open, closed)) = (Arc::new(Mutex::new(Vec::new())), mpsc::channel());
        let tail = Self { bytes: bytes.clone(), closed };
        std::thread::spawn(move || {
            let (_open, mut buffer) = (open, vec![0; 1 << 16]);
            while let Ok(count @ 1..) = stream.read(&mut buffer) {
                if is_shown {
                    // Standard output is for the result.
                    let _ = io::stderr().write_all(&buffer[..count]);
                }
                let mut bytes = bytes.lock().unwrap_or_else(PoisonError::into_inner);
                bytes.extend_from_slice(&buffer[..count]);
                if bytes.len() > 2 * KEPT_BYTES {
                    bytes.drain(..KEPT_BYTES);
                }
            }
        });
        tail
    }

    /// A process that the command left behind may hold the stream open for ever.
    fn text(self) -> String {
        let _ = self.closed.recv_timeout(GRACE);
        String::from_utf8_lossy(&self.bytes.lock().unwrap_or_else(PoisonError::into_inner)).into_owned()
    }
}
