//! A monitor on a thread of its own, for the server and the desktop app. Clients ask for the ticks that they lack,
//! so a slow or absent one holds nothing here.

use crate::history::History;
use crate::monitor::Monitor;
use crate::rates::unix_time_s;
use crate::root::Root;
use crate::views::{Host, Tick};
use numalab_base::{Problem, Result};
use serde::{Deserialize, Serialize};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::time::Duration;

const TICKS_PER_REPLY: usize = 200;

#[derive(Debug, Clone, Serialize, Deserialize, ts_rs::TS)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum LiveRequest {
    /// Those with a higher sequence number, oldest first.
    Ticks {
        after: u64,
    },
    /// Without a `pid`, nothing is watched, and the demo load ends.
    Watch {
        pid: Option<u32>,
    },
    Demo,
    /// Reads the chosen process's `numa_maps`, however long that stalls it.
    Insist,
}

#[derive(Debug, Clone, Serialize, ts_rs::TS)]
pub struct LiveReply {
    /// Another value means another monitor, whose sequence numbers start again.
    pub started_s: f64,
    /// With the first ticks.
    pub host: Option<Host>,
    pub ticks: Vec<Arc<Tick>>,
    pub has_more: bool,
}

type Job = Box<dyn FnOnce(&mut Monitor, &History) + Send>;

#[derive(Clone)]
pub struct Agent {
    jobs: Sender<Job>,
    started_s: f64,
}

impl Agent {
    pub fn start(root: Root, interval: Duration) -> Result<Self> {
        let ((jobs, waiting), (ready, started)) = (mpsc::channel::<Job>(), mpsc::channel());
        std::thread::spawn(move || {
            let mut history = History::default();
            let monitor = Monitor::new(root, interval);
            let _ = ready.send(monitor.as_ref().map(drop).map_err(Problem::clone));
            let Ok(mut monitor) = monitor else { return };
            loop {
                let rest =
                    monitor.poll().map_or_else(|rest| rest, |tick| (history.add(tick), Duration::ZERO).1);
                match waiting.recv_timeout(rest) {
                    Ok(job) => job(&mut monitor, &history),
                    Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => return,
                }
            }
        });
        started.recv().map_err(|_| stopped())??;
        Ok(Self { jobs, started_s: unix_time_s() })
    }

    fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Monitor, &History) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let (sender, answer) = mpsc::channel();
        self.jobs
            .send(Box::new(move |monitor, history| drop(sender.send(job(monitor, history)))))
            .map_err(|_| stopped())?;
        answer.recv().map_err(|_| stopped())?
    }

    pub fn with<T: Send + 'static>(
        &self,
        job: impl FnOnce(&mut Monitor) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        self.run(|monitor, _| job(monitor))
    }

    /// In Prometheus's text format.
    pub fn metrics(&self) -> Result<String> {
        self.run(|monitor, history| {
            Ok(crate::metrics::text(&monitor.host, history.latest().as_deref(), &monitor.totals()))
        })
    }

    pub fn answer(&self, request: LiveRequest) -> Result<LiveReply> {
        let mut reply =
            LiveReply { started_s: self.started_s, host: None, ticks: Vec::new(), has_more: false };
        self.run(move |monitor, history| {
            match request {
                LiveRequest::Ticks { after } => {
                    let mut ticks = history.after(after);
                    reply.host = (after == 0).then(|| monitor.host.clone());
                    reply.ticks = ticks.by_ref().take(TICKS_PER_REPLY).cloned().collect();
                    reply.has_more = ticks.next().is_some();
                }
                LiveRequest::Watch { pid } => monitor.watch(pid)?,
                LiveRequest::Demo => monitor.watch_demo()?,
                LiveRequest::Insist => monitor.insist()?,
            }
            Ok(reply)
        })
    }
}

fn stopped() -> Problem {
    Problem::new("the monitor has stopped").hint("Start it again.")
}
