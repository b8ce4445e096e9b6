//! Runs a generated workload: its threads work through the phases as fast as memory lets them.

use super::frame::{Detail, Frame};
use super::kernel::{Access, Kernel};
use super::memory::{Home, NodeSet};
use super::page_events::PageEvents;
use super::policies::Policy;
use crate::api::views::{EventSource, ThreadView};
use crate::problem::Result;
use crate::random::Random;
use crate::traffic::Client;
use crate::traffic::network::Solution;
use crate::traffic::tally::ratio;
use crate::workload::program::{Flow, Phase, Program};
use crate::workload::spec::{Balance, FirstTouch};
use std::rc::Rc;

/// Work within this share of a phase's end counts as done, so rounding leaves no remainder.
const DONE: f64 = 1.0 - 1e-9;

#[derive(Debug, Clone)]
pub struct Generated {
    program: Rc<Program>,
    random: Random,
    /// Phases finished, counting repeats.
    finished: usize,
    started: bool,
    /// Per thread, instructions executed in this phase.
    executed: Vec<f64>,
    clients: Vec<Client>,
    page_walk_ns: Vec<f64>,
    /// The memory version and thread nodes that `clients` were derived from.
    derived_from: Option<(u64, Vec<Option<usize>>)>,
}

impl Generated {
    pub fn new(program: Rc<Program>, kernel: &mut Kernel, seed: u64) -> Self {
        kernel.thread_nodes = program.start_nodes.iter().map(|&node| Some(node)).collect();
        Self {
            executed: vec![0.0; program.start_nodes.len()],
            program,
            random: Random::new(seed, "workload"),
            finished: 0,
            started: false,
            clients: Vec::new(),
            page_walk_ns: Vec::new(),
            derived_from: None,
        }
    }

    pub fn retune(&mut self, program: Rc<Program>) {
        // New flows may reach pages that nobody has touched yet, which `derive_clients` allocates.
        (self.program, self.derived_from) = (program, None);
    }

    fn phase_count(&self) -> usize {
        self.program.phases.len() * self.program.spec.repeat as usize
    }

    pub fn is_done(&self) -> bool {
        self.finished >= self.phase_count()
    }

    pub fn phase(&self) -> &Phase {
        &self.program.phases[self.finished.min(self.phase_count() - 1) % self.program.phases.len()]
    }

    pub fn progress(&self) -> f64 {
        let phases = &self.program.phases;
        let cycle: f64 = phases.iter().map(|phase| phase.instructions).sum();
        let earlier: f64 =
            phases[..self.finished % phases.len()].iter().map(|phase| phase.instructions).sum();
        let workers = self.clients.iter().filter(|client| client.compute_ns > 0.0).count().max(1);
        let current = if self.started { self.executed.iter().sum::<f64>() / workers as f64 } else { 0.0 };
        (((self.finished / phases.len()) as f64 + (earlier + current) / cycle)
            / f64::from(self.program.spec.repeat))
        .min(1.0)
    }

    /// The nodes whose threads use the page in this phase.
    pub fn users(&self, kernel: &Kernel, page: usize) -> NodeSet {
        let phase = self.phase();
        let threads =
            phase.flows_of_page[page].iter().flat_map(|&(flow, _)| &phase.flows[flow as usize].threads);
        threads.filter_map(|&(thread, _)| kernel.thread_node(thread as usize)).collect()
    }

    /// Advances by `span_s`, or less if the work ends sooner.
    pub fn advance(
        &mut self,
        kernel: &mut Kernel,
        policy: &mut dyn Policy,
        span_s: f64,
        frame: &mut Frame,
        detail: &mut Detail,
    ) -> Result<()> {
        let mut left_s = span_s;
        while left_s > span_s * 1e-9 && !self.is_done() {
            if !self.started {
                self.start_phase(kernel, policy)?;
            }
            self.derive_clients(kernel, policy)?;
            left_s -= self.work(kernel, policy, left_s, frame, detail);
        }
        Ok(())
    }

    fn start_phase(&mut self, kernel: &mut Kernel, policy: &mut dyn Policy) -> Result<()> {
        let program = self.program.clone();
        let phase = &program.phases[self.finished % program.phases.len()];
        let regions = &program.layout.regions;
        for page in phase.renewed_regions.iter().flat_map(|&region| regions[region].pages.clone()) {
            if kernel.memory.state(page) != Home::Unallocated {
                kernel.memory.set(page, Home::Unallocated);
                kernel.marked_s.get_mut(page).map(Option::take);
                kernel.note(page, |_| {
                    ("Freed".into(), format!("The phase “{}” renews its region.", phase.name))
                });
                policy.freed(page);
            }
        }
        for (region, _) in
            regions.iter().zip(&program.spec.regions).filter(|(_, spec)| spec.first_touch == FirstTouch::Main)
        {
            region.pages.clone().try_for_each(|page| touch(kernel, policy, page, 0))?;
        }
        if self.finished > 0 {
            let renewed: Vec<&str> =
                phase.renewed_regions.iter().map(|&region| regions[region].name.as_str()).collect();
            let reason = if renewed.is_empty() {
                "The workload moves on.".into()
            } else {
                format!("It renews “{}”.", renewed.join("”, “"))
            };
            kernel.event(EventSource::Workload, format!("Phase: {}", phase.name), reason);
        }
        self.executed.fill(0.0);
        (self.started, self.derived_from) = (true, None);
        Ok(())
    }

    /// Lets the flows touch their new pages in step with each other, as parallel threads do, so that a
    /// node which fills up is shared fairly.
    fn touch_new_pages(&mut self, kernel: &mut Kernel, policy: &mut dyn Policy) -> Result<()> {
        let program = self.program.clone();
        let flows = &program.phases[self.finished % program.phases.len()].flows;
        let mut touches = Vec::new();
        for flow in flows {
            let new = flow
                .pages
                .iter()
                .enumerate()
                .filter(|(_, (page, _))| kernel.memory.state(*page as usize) == Home::Unallocated);
            for (position, &(page, _)) in new {
                let thread = flow.threads[self.random.below(flow.threads.len())].0;
                touches.push((
                    (position as f64 + self.random.unit()) / flow.pages.len() as f64,
                    page,
                    thread,
                ));
            }
        }
        touches.sort_by(|a, b| a.0.total_cmp(&b.0));
        touches
            .into_iter()
            .try_for_each(|(_, page, thread)| touch(kernel, policy, page as usize, thread as usize))
    }

    fn derive_clients(&mut self, kernel: &mut Kernel, policy: &mut dyn Policy) -> Result<()> {
        match &self.derived_from {
            Some((version, nodes))
                if *version == kernel.memory.version() && *nodes == kernel.thread_nodes =>
            {
                return Ok(());
            }
            Some(_) => {}
            None => self.touch_new_pages(kernel, policy)?,
        }
        let (machine, spec, phase) = (&kernel.machine, &self.program.spec, self.phase());
        let idle = |node: &Option<usize>| Client {
            node: node.unwrap_or(0),
            compute_ns: 0.0,
            outstanding: spec.outstanding_misses,
            active: 0.0,
            write_share: 0.0,
            homes: vec![0.0; machine.nodes.len()],
        };
        let mut clients: Vec<Client> = kernel.thread_nodes.iter().map(idle).collect();
        let mut page_walk_ns = vec![0.0; clients.len()];
        let compute_ns = spec.base_cpi / machine.spec.clock_ghz / phase.misses_per_instruction;
        for flow in &phase.flows {
            let walk_ns = flow.page_walks_per_miss * machine.spec.page_walk_ns;
            let mut homes_from: Vec<Option<Vec<f64>>> = vec![None; machine.nodes.len()];
            for &(thread, share) in &flow.threads {
                let client = &mut clients[thread as usize];
                // Without copies, a flow's pages lie in the same place for everyone.
                let view = if kernel.memory.may_have_copies() { client.node } else { 0 };
                let homes = homes_from[view].get_or_insert_with(|| homes_of(flow, kernel, view));
                client.homes.iter_mut().zip(homes).for_each(|(total, part)| *total += share * *part);
                client.write_share += share * flow.write_share;
                client.compute_ns += share * (compute_ns + walk_ns);
                page_walk_ns[thread as usize] += share * walk_ns;
            }
        }
        (self.clients, self.page_walk_ns) = (clients, page_walk_ns);
        self.derived_from = Some((kernel.memory.version(), kernel.thread_nodes.clone()));
        Ok(())
    }

    /// Per thread, the share of a CPU that it gets, and the part of that left after kernel work.
    fn schedule(&mut self, kernel: &mut Kernel, left_s: f64) -> Vec<f64> {
        let limit = if self.program.spec.balance == Balance::Static {
            self.phase().instructions * DONE
        } else {
            f64::MAX
        };
        let working = |thread: usize| self.clients[thread].compute_ns > 0.0 && self.executed[thread] < limit;
        let working: Vec<bool> = (0..self.clients.len()).map(working).collect();
        let mut crowds = vec![0.0; kernel.machine.nodes.len()];
        self.clients
            .iter()
            .zip(&working)
            .filter(|(_, working)| **working)
            .for_each(|(client, _)| crowds[client.node] += 1.0);
        // A daemon finds an idle CPU if there is one, and otherwise takes its time from the threads.
        let (crowd, daemon_s) = (crowds.iter().sum::<f64>(), std::mem::take(&mut kernel.daemon_s));
        let daemon_each_s = if crowd >= kernel.machine.cpu_count() as f64 { daemon_s / crowd } else { 0.0 };
        let sampling = kernel.sample_period_cycles.map_or(0.0, |cycles| {
            (kernel.machine.spec.kernel.sample_us * 1e3 * kernel.machine.spec.clock_ghz / cycles).min(0.9)
        });
        let shares = self.clients.iter_mut().zip(&mut kernel.debts_s).zip(working).map(
            |((client, debt_s), working)| {
                let share = if working {
                    (kernel.machine.nodes[client.node].cpus.len() as f64 / crowds[client.node]).min(1.0)
                } else {
                    0.0
                };
                *debt_s += if working { daemon_each_s } else { 0.0 };
                client.active = (share - *debt_s / left_s).max(0.0) * (1.0 - sampling);
                share
            },
        );
        shares.collect()
    }

    /// Runs until `left_s` has passed or the phase ends, and returns the time taken.
    fn work(
        &mut self,
        kernel: &mut Kernel,
        policy: &mut dyn Policy,
        left_s: f64,
        frame: &mut Frame,
        detail: &mut Detail,
    ) -> f64 {
        let (machine, program) = (kernel.machine.clone(), self.program.clone());
        let phase = &program.phases[self.finished % program.phases.len()];
        let cpu_shares = self.schedule(kernel, left_s);
        let solution = kernel.network.solve(&machine, &self.clients, left_s * 1e9);
        let speeds: Vec<f64> =
            solution.rates.iter().map(|rate| rate * 1e9 / phase.misses_per_instruction).collect();
        let workers = (0..speeds.len()).filter(|&thread| cpu_shares[thread] > 0.0);
        let remaining = |thread: usize| phase.instructions - self.executed[thread];
        let needed_s = match program.spec.balance {
            Balance::Static => workers.map(|thread| remaining(thread) / speeds[thread]).fold(0.0, f64::max),
            Balance::Dynamic => workers.map(remaining).sum::<f64>().max(0.0) / speeds.iter().sum::<f64>(),
        };
        let span_s = if needed_s <= left_s { needed_s } else { left_s };
        let executed: Vec<f64> = (0..speeds.len())
            .map(|thread| match program.spec.balance {
                Balance::Static => (speeds[thread] * span_s).min(remaining(thread)).max(0.0),
                Balance::Dynamic => speeds[thread] * span_s,
            })
            .collect();
        let requests: Vec<f64> = executed.iter().map(|count| count * phase.misses_per_instruction).collect();

        frame.add_requests(&machine, &self.clients, &solution, &requests, detail);
        frame.traffic.add_load(&machine, &self.clients, &solution, &requests, span_s);
        frame.traffic.time_s += span_s;
        kernel.network.elapse(&machine, &solution, span_s * 1e9);
        for thread in 0..speeds.len() {
            let busy_s = if speeds[thread] > 0.0 { executed[thread] / speeds[thread] } else { span_s };
            let cpu_s = cpu_shares[thread] * busy_s;
            // A thread with no work pays off its debt in time that nobody misses.
            let paid_s = if cpu_shares[thread] > 0.0 {
                (kernel.debts_s[thread] / left_s).min(cpu_shares[thread]) * busy_s
            } else {
                span_s
            };
            kernel.debts_s[thread] = (kernel.debts_s[thread] - paid_s).max(0.0);
            let usage = Usage {
                instructions: executed[thread],
                requests: requests[thread],
                cpu_s,
                user_s: self.clients[thread].active * busy_s,
                span_s,
            };
            detail.threads[thread] = self.account(thread, &usage, &solution, machine.spec.clock_ghz, frame);
            self.executed[thread] += executed[thread];
        }
        PageEvents { program: &program, phase, executed: &executed, cpu_shares: &cpu_shares, span_s }
            .deliver(kernel, policy, &mut self.random);
        kernel.now_s += span_s;
        if needed_s <= left_s {
            (self.finished, self.started) = (self.finished + 1, false);
        }
        span_s
    }

    fn account(
        &self,
        thread: usize,
        usage: &Usage,
        solution: &Solution,
        clock_ghz: f64,
        frame: &mut Frame,
    ) -> ThreadView {
        let client = &self.clients[thread];
        let walking_s = usage.requests * self.page_walk_ns[thread] / 1e9;
        let computing_s = usage.requests * client.compute_ns / 1e9 - walking_s;
        let cycles = usage.cpu_s * clock_ghz * 1e9;
        frame.instructions += usage.instructions;
        frame.cycles += cycles;
        frame.time.computing += computing_s;
        frame.time.page_walks += walking_s;
        frame.time.kernel += usage.cpu_s - usage.user_s;
        frame.time.idle += usage.span_s - usage.cpu_s;
        let asking = usage.requests > 0.0;
        ThreadView {
            computing_pct: ratio(100.0 * computing_s, usage.span_s),
            kernel_pct: ratio(100.0 * (usage.cpu_s - usage.user_s), usage.span_s),
            ipc: ratio(usage.instructions, cycles),
            latency_ns: asking.then(|| solution.latency_ns[thread]),
            local_pct: asking.then(|| 100.0 * client.homes[client.node]),
            requests_per_s: ratio(usage.requests, usage.span_s).unwrap_or(0.0),
            ..ThreadView::default()
        }
    }
}

/// What one thread did in a stretch of `span_s`.
struct Usage {
    instructions: f64,
    requests: f64,
    cpu_s: f64,
    /// The part of `cpu_s` outside the kernel.
    user_s: f64,
    span_s: f64,
}

fn touch(kernel: &mut Kernel, policy: &mut dyn Policy, page: usize, thread: usize) -> Result<()> {
    match (kernel.memory.state(page), kernel.thread_node(thread)) {
        (Home::Unallocated, Some(node)) => {
            policy.allocate(&Access { page, thread, node, write: true, time_s: kernel.now_s }, None, kernel)
        }
        _ => Ok(()),
    }
}

fn homes_of(flow: &Flow, kernel: &Kernel, from: usize) -> Vec<f64> {
    let mut homes = vec![0.0; kernel.machine.nodes.len()];
    for &(page, share) in &flow.pages {
        if let Some(server) = kernel.memory.server(page as usize, from) {
            homes[server] += share;
        }
    }
    homes
}
