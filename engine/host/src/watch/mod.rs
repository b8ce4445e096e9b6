//! The chosen process: its threads at every tick, its memory on a budget, and its samples.

pub mod demo;
mod feed;
mod homes;
pub(crate) mod modelled;
mod tally;
mod window;

pub use window::Cut;

use crate::events::refusal::Refusal;
use crate::nodes::Nodes;
use crate::rates::rounded;
use crate::root::{Root, number_after};
use crate::sampler::{Sampler, Target, Wish};
use crate::tenants::cgroups::Cgroups;
use crate::tenants::numa_maps;
use crate::tenants::process::{Process, Stat};
use crate::views::{SampleKind, Watched};
use demo::Demo;
use feed::{Feed, Origin};
use numalab_base::{Problem, Result};
use numalab_model::machine::{Machine, cpu_list};
use std::time::{Duration, Instant};
use window::Allowed;

/// A process that `numa_maps` would stall for longer is read only on request.
const LONGEST_STALL_S: f64 = 0.25;
/// A reading is followed by a rest this many times as long.
const REST_FACTOR: u32 = 200;
/// Balancing comes round this rarely at times, so a shorter silence needs no reason.
const QUIET_TICKS: u32 = 3;

pub(crate) struct Watch {
    process: Process,
    is_demo: bool,
    /// How it ended.
    pub end: Option<String>,
    maps_due: Instant,
    /// The user accepts one stall, however long.
    pub insists: bool,
    feed: std::result::Result<Feed, Refusal>,
    quiet_ticks: u32,
}

impl Watch {
    pub fn of_process(root: &Root, nodes: &Nodes, pid: u32, wish: Wish) -> Result<Self> {
        let owner = root.status(&format!("proc/{pid}")).and_then(|status| number_after(&status, "Tgid:"));
        // A thread's id stands for its process.
        let pid = owner.map_or(pid, |owner| owner as u32);
        Self::new(root, nodes, pid, || {
            Sampler::open(root, nodes, Target::Process(pid), wish)
                .map(|sampler| Origin::Kernel(Box::new(sampler)))
        })
    }

    pub fn of_demo(root: &Root, nodes: &Nodes) -> Result<Self> {
        let demo =
            Demo::start().map_err(|error| Problem::new(format!("the demo load did not start: {error}")))?;
        Ok(Self { is_demo: true, ..Self::new(root, nodes, demo.pid(), || Ok(Origin::Demo(demo)))? })
    }

    /// Once the process has ended, its id may be another's.
    pub fn follows(&self, pid: u32) -> bool {
        self.end.is_none() && self.process.seen.pid == pid
    }

    fn new(
        root: &Root,
        nodes: &Nodes,
        pid: u32,
        open: impl FnOnce() -> std::result::Result<Origin, Refusal>,
    ) -> Result<Self> {
        Ok(Self {
            process: Process::new(root, nodes, pid, stat_of(root, pid)?),
            is_demo: false,
            end: None,
            maps_due: Instant::now(),
            insists: false,
            feed: open().map(|origin| Feed::new(root, nodes, pid, origin)),
            quiet_ticks: QUIET_TICKS,
        })
    }

    pub fn feed(&mut self) -> Result<&mut Feed> {
        self.feed.as_mut().map_err(|refusal| Problem::new(format!("There are no samples. {refusal}")))
    }

    pub fn window(&mut self, root: &Root, cgroups: &Cgroups, cut: Cut) -> Result<Vec<u8>> {
        let (seen, parsed) =
            (&self.process.seen, |list: &str| cpu_list::parse(list.trim()).unwrap_or_default());
        let cpus = cgroups.cpuset(root, seen.pid).map(|(_, cpus)| parsed(&cpus)).unwrap_or_default();
        let allowed = Allowed { nodes: parsed(&seen.allowed_nodes), cpus };
        self.feed()?.window_recording(root, cut, &allowed)
    }

    pub fn process(&self) -> &Process {
        &self.process
    }

    pub fn is_recording(&self) -> bool {
        self.feed.as_ref().is_ok_and(|feed| feed.is_open() && feed.recorder.is_some())
    }

    pub fn tick(
        &mut self,
        root: &Root,
        nodes: &Nodes,
        machine: &Machine,
        balances: bool,
        span_s: f64,
    ) -> Watched {
        if self.end.is_none() {
            self.read_process(root, nodes);
        }
        let is_running = self.end.is_none();
        let samples = self.feed.as_mut().ok().filter(|feed| feed.is_open()).map(|feed| {
            feed.drain(nodes, balances);
            if is_running {
                feed.tally.homes.survey(root)
            } else {
                feed.close()
            }
            feed.tally.take(machine, span_s)
        });
        let has_samples = samples.as_ref().is_some_and(|samples| samples.count > 0);
        self.quiet_ticks = if has_samples { 0 } else { self.quiet_ticks.saturating_add(1) };
        let (feed, cost_s) = (self.feed.as_ref().ok(), self.process.numa_maps_cost_s());
        let stall_s = (cost_s > LONGEST_STALL_S).then(|| rounded(cost_s));
        let mut tenant = self.process.view(nodes);
        if self.is_demo {
            tenant.name = "demo load".into();
        }
        if let (Some(stall_s), None) = (stall_s, &tenant.bytes_by_node) {
            tenant.unread = Some(format!(
                "Reading its numa_maps would pause it for about {stall_s:.1} s, so that is done only on request."
            ));
        }
        let is_silent = is_running && self.quiet_ticks >= QUIET_TICKS;
        let has_hint_faults =
            balances && nodes.only().is_none() && feed.is_some_and(|feed| feed.kind == SampleKind::Faults);
        let placement = self.process.placement.as_ref();
        let unscanned = self.why_unscanned().filter(|_| has_hint_faults && !is_silent);
        Watched {
            tenant,
            has_exited: !is_running,
            is_demo: self.is_demo,
            mappings: placement.map(|placement| placement.mappings.clone()).unwrap_or_default(),
            stall_s,
            samples,
            silence: is_silent.then(|| self.why_silent(nodes, balances)),
            unsampled: unscanned.map(|why| {
                format!("Only the first touches of its largest mapping can be sampled, because {why}.")
            }),
            window_samples: feed.map_or(0, |feed| feed.window.samples()),
            window_to_s: feed.and_then(|feed| feed.window.latest_s()),
            recorded_bytes: feed.and_then(|feed| Some(feed.recorder.as_ref()?.bytes)),
        }
    }

    fn read_process(&mut self, root: &Root, nodes: &Nodes) {
        let (pid, name) = (self.process.seen.pid, &self.process.stat.name);
        match Stat::read(root, &format!("proc/{pid}")) {
            Some(stat) if stat.started == self.process.stat.started => self.process.update(root, nodes, stat),
            other => {
                let heir = other.map_or(String::new(), |stat| {
                    format!(" Its id now belongs to {}, which is not followed.", stat.name)
                });
                self.end = Some(format!(
                    "{name} ({pid}) has exited. The figures shown are the last ones read.{heir}"
                ));
                return;
            }
        }
        let insists = std::mem::take(&mut self.insists);
        if insists || self.maps_due <= Instant::now() && self.process.numa_maps_cost_s() <= LONGEST_STALL_S {
            let limit = if insists { Duration::MAX } else { Duration::from_secs_f64(4.0 * LONGEST_STALL_S) };
            let placement = numa_maps::read(root, pid, limit);
            self.maps_due = Instant::now() + placement.cost * REST_FACTOR;
            self.process.placement = Some(placement);
        }
    }

    /// Why balancing raises no faults on the largest mapping, whatever it does on the others.
    fn why_unscanned(&self) -> Option<String> {
        let largest = self.process.placement.as_ref()?.mappings.first()?;
        if largest.name.starts_with("hugetlb") {
            return Some("AutoNUMA skips hugetlb pages".into());
        }
        (largest.policy != "default" && !largest.policy.contains("balancing"))
            .then(|| format!("AutoNUMA skips memory that has a policy, here `{}`", largest.policy))
    }

    fn why_silent(&self, nodes: &Nodes, balances: bool) -> String {
        let cause = match &self.feed {
            Err(refusal) => return refusal.to_string(),
            Ok(feed) if feed.kind == SampleKind::Timer => {
                return "It has run none of its own code lately, so there are no samples.".into();
            }
            Ok(feed) if feed.kind == SampleKind::Accesses => {
                return "None of its accesses has been sampled lately.".into();
            }
            _ if nodes.only().is_some() => "AutoNUMA does not run on a host with one node".into(),
            _ if !balances => "AutoNUMA is off".into(),
            _ => self.why_unscanned().unwrap_or_else(|| "AutoNUMA has not scanned it lately".into()),
        };
        format!("Only page faults can be sampled here. It touches no new pages, and {cause}.")
    }
}

pub(crate) fn stat_of(root: &Root, pid: u32) -> Result<Stat> {
    Stat::read(root, &format!("proc/{pid}"))
        .ok_or_else(|| Problem::new(format!("there is no process {pid} with memory of its own")))
}
