//! One tick after another: all that the host can tell, and what follows from it.

use crate::diagnosis::{Clues, Diagnosis};
use crate::events::counters::Counters;
use crate::events::refusal::is_guest;
use crate::nodes::{self, Nodes};
use crate::rates::{Key, Rates, percent, unix_time_s};
use crate::recorder::Recorder;
use crate::root::{Root, kib_after};
use crate::sampler::Wish;
use crate::tenants::Tenants;
use crate::views::{Host, Overhead, Tenant, Tick, VERSION};
use crate::watch::{self, Cut, Watch};
use crate::{doctor, kernel};
use numalab_base::{Problem, Result};
use numalab_model::machine::Machine;
use numalab_model::machine::spec::MachineSpec;
use numalab_model::machine::view::machine_view;
use std::collections::VecDeque;
use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

/// How often rings are emptied.
const DRAIN_EVERY: Duration = Duration::from_millis(25);
/// A tick that comes this many intervals late leaves a gap.
const LATE_INTERVALS: f64 = 3.0;
/// However long the interval, something shows this soon.
const FIRST_TICK_S: f64 = 1.0;
const OVERHEAD_TICKS: usize = 60;

pub struct Monitor {
    pub host: Host,
    /// For the next process that is chosen.
    pub wish: Wish,
    root: Root,
    nodes: Nodes,
    machine: Rc<Machine>,
    rates: Rates,
    counters: Counters,
    tenants: Tenants,
    ranked: Arc<Vec<Tenant>>,
    diagnosis: Diagnosis,
    /// Pages that balancing has moved since the last sweep.
    migrated_pages: f64,
    watch: Option<Watch>,
    balances: bool,
    sequence: u64,
    ticked_at: Instant,
    own_times: VecDeque<(Instant, Duration)>,
}

impl Monitor {
    /// Takes the first readings, so that the first tick has rates.
    pub fn new(root: Root, interval: Duration) -> Result<Self> {
        let nodes = Nodes::find(&root)?;
        let name: String = root.value("proc/sys/kernel/hostname").unwrap_or("this host".into());
        let topology = nodes.topology.clone().with_devices(nodes::devices(&root));
        let machine = Machine::new(MachineSpec::from_topology(&name, &topology)?)?;
        let (counters, tenants) = (Counters::open(&root, &nodes), Tenants::new(&root, &nodes));
        let modelled = nodes.only().map(|_| watch::modelled::machine()).transpose()?;
        let host = Host {
            version: VERSION,
            name,
            kernel: root.value("proc/sys/kernel/osrelease").unwrap_or_default(),
            is_guest: is_guest(&root),
            interval_s: interval.as_secs_f64(),
            machine: machine_view(&machine),
            sources: doctor::sources(&root, &nodes, &tenants.cgroups, &counters),
            modelled_machine: modelled.as_ref().map(machine_view),
        };
        let mut monitor = Self {
            host,
            wish: Wish::default(),
            root,
            nodes,
            machine: machine.into(),
            rates: Rates::default(),
            counters,
            tenants,
            ranked: Arc::default(),
            diagnosis: Diagnosis::default(),
            migrated_pages: 0.0,
            watch: None,
            balances: false,
            sequence: 0,
            ticked_at: Instant::now(),
            own_times: VecDeque::new(),
        };
        monitor.read_host(1.0);
        Ok(monitor)
    }

    pub fn watch(&mut self, pid: Option<u32>) -> Result<()> {
        // Starting afresh would throw the samples away, and end a demo load.
        if self.watch.as_ref().zip(pid).is_some_and(|(watch, pid)| watch.follows(pid)) {
            return Ok(());
        }
        pid.map(|pid| watch::stat_of(&self.root, pid)).transpose()?;
        self.keep_recording()?;
        // The old rings go first, since locked memory may not allow both.
        self.watch = None;
        self.watch = pid.map(|pid| Watch::of_process(&self.root, &self.nodes, pid, self.wish)).transpose()?;
        Ok(())
    }

    pub fn watch_demo(&mut self) -> Result<()> {
        self.keep_recording()?;
        self.watch = Some(Watch::of_demo(&self.root, &self.nodes)?);
        Ok(())
    }

    fn keep_recording(&self) -> Result<()> {
        if self.watch.as_ref().is_some_and(Watch::is_recording) {
            return Err(
                Problem::new("the followed process is being recorded").hint("Stop the recording first.")
            );
        }
        Ok(())
    }

    /// Reads the chosen process's `numa_maps` once, however long that stalls it.
    pub fn insist(&mut self) -> Result<()> {
        chosen(&mut self.watch).map(|watch| watch.insists = true)
    }

    pub fn window(&mut self, cut: Cut) -> Result<Vec<u8>> {
        chosen(&mut self.watch)?.window(&self.root, &self.tenants.cgroups, cut)
    }

    /// Without a path, it ends the recording.
    pub fn record(&mut self, path: Option<&Path>) -> Result<()> {
        self.end_recording()?;
        path.map_or(Ok(()), |path| chosen(&mut self.watch)?.feed()?.record(&self.root, Some(path)))
    }

    /// For a client on another computer, who gets the recording from [`Self::take_recording`].
    pub fn record_for_download(&mut self) -> Result<()> {
        self.keep_recording()?;
        self.end_recording()?;
        chosen(&mut self.watch)?.feed()?.record(&self.root, None)
    }

    pub fn take_recording(&mut self) -> Result<Vec<u8>> {
        let recorder = self.end_recording()?.ok_or_else(|| Problem::new("nothing is being recorded"))?;
        recorder.into_bytes().map_err(|error| Problem::new(error.to_string()))
    }

    fn end_recording(&mut self) -> Result<Option<Recorder>> {
        let feed = chosen(&mut self.watch)?.feed()?;
        feed.drain(&self.nodes, self.balances);
        feed.finish_recording();
        Ok(feed.recorder.take())
    }

    /// The counters behind the rates, as they stood at the latest tick.
    pub(crate) fn totals(&self) -> Vec<(Key, u64)> {
        self.rates.latest.clone().into_iter().chain(self.counters.totals()).collect()
    }

    /// Does what is due. Without a tick, it says how long nothing will be.
    pub fn poll(&mut self) -> std::result::Result<Tick, Duration> {
        let wait_s =
            if self.sequence == 0 { self.host.interval_s.min(FIRST_TICK_S) } else { self.host.interval_s };
        let left = Duration::from_secs_f64(wait_s).saturating_sub(self.ticked_at.elapsed());
        if left.is_zero() {
            return Ok(self.tick());
        }
        let Some(feed) =
            self.watch.as_mut().and_then(|watch| watch.feed().ok()).filter(|feed| feed.is_open())
        else {
            return Err(left);
        };
        feed.drain(&self.nodes, self.balances);
        Err(left.min(DRAIN_EVERY))
    }

    pub fn tick(&mut self) -> Tick {
        let span_s = std::mem::replace(&mut self.ticked_at, Instant::now()).elapsed().as_secs_f64();
        let mut tick = self.read_host(span_s);
        self.sequence += 1;
        tick.sequence = self.sequence;
        if let Some(watch) = &mut self.watch {
            tick.process = Some(watch.tick(&self.root, &self.nodes, &self.machine, self.balances, span_s));
            tick.notes.extend(
                watch.end.clone().into_iter().chain(watch.feed().ok().and_then(|feed| feed.mishap.clone())),
            );
        }
        if let Some(lost @ 1..) =
            tick.process.as_ref().and_then(|process| Some(process.samples.as_ref()?.lost))
        {
            tick.notes.push(format!(
                "Samples came faster than they could be read, and {lost} were lost. So all rates are too low."
            ));
        }
        self.migrated_pages += tick.balancing.migrated_pages_per_s.unwrap_or(0.0) * span_s;
        self.diagnose(&tick);
        let Diagnosis { findings, verdict, blind_spots, .. } = &self.diagnosis;
        tick.notes.extend(blind_spots.clone());
        Tick { tenants: self.ranked.clone(), findings: findings.clone(), verdict: verdict.clone(), ..tick }
    }

    /// Reads the tenants if that is due, and judges them if anything is new.
    fn diagnose(&mut self, tick: &Tick) {
        let findings = &self.diagnosis.findings;
        let flagged = Vec::from_iter(findings.iter().filter_map(|finding| finding.cgroup.as_deref()));
        let swept = self.tenants.sweep(&self.root, &self.nodes, findings.iter().any(|own| own.pid.is_some()));
        let has_swept = swept.is_some();
        let migrated_pages = if has_swept { std::mem::take(&mut self.migrated_pages) } else { 0.0 };
        let ranked = swept.or_else(|| self.tenants.reread(&self.root, &self.nodes, &self.ranked, &flagged));
        // The chosen process's memory is read more often than a sweep reads it, and at any size on request.
        let is_fresher =
            self.watch.as_ref().is_some_and(|watch| self.tenants.adopt_placement(watch.process()));
        if ranked.is_none() && !is_fresher {
            return;
        }
        self.ranked = ranked.map_or(self.ranked.clone(), Arc::new);
        self.judge(tick, migrated_pages);
        if has_swept && self.tenants.read_wanted(&self.root, &self.diagnosis.wanted) {
            self.ranked = Arc::new(self.tenants.with_latest_placements(&self.nodes, &self.ranked));
            self.judge(tick, migrated_pages);
        }
    }

    fn judge(&mut self, tick: &Tick, migrated_pages: f64) {
        self.diagnosis.update(&Clues {
            root: &self.root,
            nodes: &self.nodes,
            machine: &self.machine,
            tenants: &self.tenants,
            ranked: &self.ranked,
            ticks: &tick.nodes,
            migrated_per_s: migrated_pages / self.tenants.latest_sweep().1,
        });
    }

    fn read_host(&mut self, span_s: f64) -> Tick {
        let (time_s, mut nodes) = (unix_time_s(), self.nodes.read(&self.root, &mut self.rates, span_s));
        let balancing = nodes::balancing(&self.root, &mut self.rates, span_s);
        self.balances = balancing.mode.is_some_and(|mode| mode > 0);
        let resets = std::mem::take(&mut self.rates.resets).join(", ");
        let note = (!resets.is_empty())
            .then(|| format!("A counter went backwards, so its rate is unknown for this reading: {resets}."));
        let covered_s =
            if span_s > LATE_INTERVALS * self.host.interval_s { self.host.interval_s } else { span_s };
        Tick {
            from_s: ((time_s - covered_s) * 1e3).floor() / 1e3,
            time_s,
            sockets: self.counters.read(&mut nodes, span_s),
            nodes,
            balancing,
            notes: Vec::from_iter(note),
            overhead: self.overhead(),
            ..Tick::default()
        }
    }

    fn overhead(&mut self) -> Overhead {
        self.own_times.extend(kernel::cpu_time(true).map(|used| (Instant::now(), used)));
        if self.own_times.len() > OVERHEAD_TICKS {
            self.own_times.pop_front();
        }
        let ends = self.own_times.front().zip(self.own_times.back());
        Overhead {
            cpu_pct: ends.and_then(|(first, last)| {
                percent((last.1 - first.1).as_secs_f64(), (last.0 - first.0).as_secs_f64())
            }),
            memory_bytes: self.root.text("proc/self/status").and_then(|status| kib_after(&status, "VmRSS:")),
        }
    }
}

fn chosen(watch: &mut Option<Watch>) -> Result<&mut Watch> {
    watch.as_mut().ok_or_else(|| {
        Problem::new("no process is being followed").hint("Choose a process to follow, or run the demo load.")
    })
}
