//! Replays a trace, sample by sample, under a policy.
//!
//! Each sample is scored against where its page lies before the policy learns of it, and a page's
//! first sample only adds to the load. The trace's clock is kept: latency changes, throughput is not predicted.

mod demands;
mod traffic;

use crate::fidelity::Fidelity;
use crate::frame::{Detail, Frame};
use crate::kernel::{Access, Kernel};
use crate::memory::{Home, NodeSet};
use crate::node_resolver::NodeResolver;
use crate::policies::Policy;
use crate::spec::TraceSpec;
use demands::Demands;
use numalab_base::{Random, Result};
use numalab_model::trace::{Op, Sample, Source};
use numalab_model::traffic::network::Network;
use numalab_model::workload::recording::{Recording, Role, reaches_memory};
use std::rc::Rc;
use traffic::Pace;

const FETCHED_AHEAD: usize = 64;

#[derive(Debug, Clone)]
pub struct Replayed {
    recording: Rc<Recording>,
    spec: TraceSpec,
    random: Random,
    next: usize,
    resolver: NodeResolver,
    users: Vec<Users>,
    range_networks: [Network; 2],
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Users {
    None,
    /// Only the first touch has been seen.
    Toucher(u8),
    One(u8),
    Several,
}

impl Replayed {
    pub fn new(recording: Rc<Recording>, spec: TraceSpec, kernel: &mut Kernel, seed: u64) -> Self {
        kernel.counters.take_if(|_| recording.is_faults());
        Self {
            spec,
            random: Random::new(seed, "trace"),
            next: 0,
            resolver: NodeResolver::new(&kernel.machine, &recording),
            users: vec![Users::None; recording.layout.pages.len()],
            range_networks: [kernel.network.clone(), kernel.network.clone()],
            recording,
        }
    }

    pub fn retune(&mut self, spec: TraceSpec) {
        self.spec = spec;
    }

    pub fn is_done(&self) -> bool {
        self.next == self.recording.pages.len()
    }

    pub fn progress(&self, now_s: f64) -> f64 {
        if self.is_done() { 1.0 } else { now_s / self.recording.duration_s() }
    }

    /// The nodes seen to use the page so far; all of them stand for "several".
    pub fn users(&self, page: usize) -> NodeSet {
        match self.users[page] {
            Users::None => NodeSet::default(),
            Users::Toucher(node) | Users::One(node) => NodeSet::from_iter([node.into()]),
            Users::Several => NodeSet::ALL,
        }
    }

    pub fn size_bytes(&self) -> usize {
        size_of_val(&self.users[..])
    }

    /// The policy has had the first of the epoch's `ticks`.
    pub fn advance(
        &mut self,
        kernel: &mut Kernel,
        policy: &mut dyn Policy,
        (span_s, ticks): (f64, u32),
        frame: &mut Frame,
        detail: &mut Detail,
    ) -> Result<()> {
        let (start_s, tick_s) = (kernel.now_s, span_s / f64::from(ticks));
        let mut demands = Demands::new(kernel.machine.nodes.len(), kernel.layout.threads.len());
        let mut pace = Pace::new(&kernel.machine);
        for tick in 1..=ticks {
            if tick > 1 {
                policy.tick(tick_s, kernel);
            }
            let end_s = start_s + span_s * (f64::from(tick) / f64::from(ticks));
            self.replay_until(end_s, kernel, policy, (&mut demands, &mut pace), frame)?;
            kernel.now_s = end_s;
        }
        self.settle(&demands, &pace, kernel, span_s, frame, detail);
        Ok(())
    }

    /// The policy's own sampling is paid for in full, and it sees no more of the trace than that. Gives that share.
    fn charge_sampling(samples: &[Sample], span_s: f64, kernel: &mut Kernel) -> f64 {
        let Some(cycles) = kernel.sample_period_cycles else { return 0.0 };
        let own_samples = span_s * kernel.machine.spec.clock_ghz * 1e9 / cycles;
        let (mut has_run, mut running) = (vec![false; kernel.layout.threads.len()], 0.0);
        for thread in samples.iter().map(|sample| sample.thread as usize) {
            if !std::mem::replace(&mut has_run[thread], true) {
                kernel.charge(thread, own_samples * kernel.machine.spec.kernel.sample_us);
                running += 1.0;
            }
        }
        own_samples * running / samples.len().max(1) as f64
    }

    fn replay_until(
        &mut self,
        end_s: f64,
        kernel: &mut Kernel,
        policy: &mut dyn Policy,
        (demands, pace): (&mut Demands, &mut Pace),
        frame: &mut Frame,
    ) -> Result<()> {
        let recording = self.recording.clone();
        let waiting = &recording.trace.samples[self.next..];
        let due = waiting.iter().take_while(|sample| sample.time_ns as f64 / 1e9 < end_s).count();
        let samples = &waiting[..due];
        let seen_share = Self::charge_sampling(samples, end_s - kernel.now_s, kernel);
        let (is_witness, is_faults) = (policy.is_witness(), recording.is_faults());
        let blind = is_witness && Fidelity::new(&recording, &self.spec).homes_without_threads;
        for sample in samples {
            if self.next.is_multiple_of(FETCHED_AHEAD) {
                recording.fetch_ahead(self.next, FETCHED_AHEAD);
            }
            let (page, role) = (recording.pages[self.next] as usize, recording.roles[self.next]);
            self.next += 1;
            kernel.now_s = sample.time_ns as f64 / 1e9;
            let (thread, node) = (sample.thread as usize, self.locate_thread(sample, kernel, policy));
            pace.note(sample, self.resolver.shown_nodes[thread].unwrap_or(node), node);
            let access = Access { page, thread, node, write: sample.op == Op::Write, time_s: kernel.now_s };
            if role == Role::First {
                let origin =
                    self.resolver.origin(&recording, sample, page, self.spec.threads, &kernel.machine);
                policy.allocate(&access, origin, kernel)?;
            } else if is_witness && !is_faults {
                self.testify(sample, page, role, kernel, policy);
            }
            let is_load = role == Role::Repeat || role == Role::First && !is_faults;
            if is_load && reaches_memory(sample) && !blind {
                self.count(sample, &access, role, kernel, demands, frame);
            }
            if role != Role::Noise {
                self.observe(&access, role, seen_share, kernel, policy);
            }
            // A fault's physical address is where the page ended up, so it counts only afterwards.
            if is_witness && is_faults && kernel.memory.state(page) != Home::Unallocated {
                self.testify(sample, page, role, kernel, policy);
            }
        }
        Ok(())
    }

    /// A thread that the policy has moved stays where it was put.
    fn locate_thread(&mut self, sample: &Sample, kernel: &mut Kernel, policy: &dyn Policy) -> usize {
        let (thread, shown) = (sample.thread as usize, self.resolver.thread_node(sample, self.spec.threads));
        if kernel.thread_nodes[thread] == self.resolver.shown_nodes[thread].replace(shown) {
            kernel.thread_nodes[thread] = Some(shown);
        }
        let node = policy.seat(thread, kernel.thread_nodes[thread].unwrap_or(shown));
        *kernel.thread_nodes[thread].insert(node)
    }

    fn testify(
        &self,
        sample: &Sample,
        page: usize,
        role: Role,
        kernel: &mut Kernel,
        policy: &mut dyn Policy,
    ) {
        if let Some(evidence) = self.resolver.evidence(sample, self.spec.threads, &kernel.machine) {
            let before = kernel.memory.home(page);
            policy.witness(page, evidence, kernel);
            // A page that changes node as it is first written is a private copy, not a migration.
            if role == Role::Repeat && before.is_some() && before != kernel.memory.home(page) {
                kernel.actions.migrations += 1.0;
            }
        }
    }

    fn count(
        &self,
        sample: &Sample,
        access: &Access,
        role: Role,
        kernel: &Kernel,
        demands: &mut Demands,
        frame: &mut Frame,
    ) {
        let weight = self.recording.weight_of(sample, access.page) * self.spec.scale;
        let server = kernel.memory.server(access.page, access.node);
        // Dropping remote samples whose node is unknown would make the rest look local.
        let others = || kernel.machine.memory_nodes().filter(|&node| node != access.node);
        if server.is_none() && (sample.source != Source::RemoteMemory || others().count() == 0) {
            frame.unplaced_requests +=
                if role == Role::Repeat { weight * self.recording.scored_scale() } else { 0.0 };
            return;
        }
        let mut add = |home, weight| demands.add(access, role == Role::Repeat, home, weight);
        match server {
            Some(server) => add(server, weight),
            None => {
                let each = weight / others().count() as f64;
                others().for_each(|node| add(node, each));
            }
        }
    }

    fn observe(
        &mut self,
        access: &Access,
        role: Role,
        seen_share: f64,
        kernel: &mut Kernel,
        policy: &mut dyn Policy,
    ) {
        let node = access.node as u8;
        self.users[access.page] = match self.users[access.page] {
            _ if role == Role::First => Users::Toucher(node),
            Users::None | Users::Toucher(_) => Users::One(node),
            Users::One(user) if user == node => Users::One(node),
            _ => Users::Several,
        };
        kernel.last_used_s.get_mut(access.page).into_iter().for_each(|used_s| *used_s = access.time_s as f32);
        if access.write && kernel.memory.copies(access.page).count() > 0 {
            kernel.collapse(access);
            policy.collapsed(access.page);
        }
        if let Some(waited_s) = kernel.take_mark(access) {
            policy.hint_fault(access, waited_s, kernel);
        }
        if seen_share > 0.0 && !self.recording.is_faults() && self.random.chance(seen_share) {
            policy.sample(access, 1.0, kernel);
        }
    }
}
