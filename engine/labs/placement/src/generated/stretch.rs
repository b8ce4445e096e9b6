//! A stretch of time in which nothing changes: who has a CPU, how fast each runs, and what that adds up to.

use super::demand::Demand;
use crate::frame::{Detail, Frame};
use crate::kernel::Kernel;
use crate::views::ThreadView;
use numalab_base::ratio;
use numalab_model::traffic::network::Solution;
use numalab_model::traffic::teamwork::{Member, Team};
use numalab_model::workload::program::{Phase, Program};
use numalab_model::workload::spec::Balance;

/// Work within this share of a phase's end counts as done, so rounding leaves no remainder.
const DONE: f64 = 1.0 - 1e-9;
/// However often it samples, the kernel leaves a thread some time.
const MAX_SAMPLING_SHARE: f64 = 0.9;

pub struct Stretch {
    pub span_s: f64,
    pub ends_phase: bool,
    /// These are per thread.
    pub cpu_shares: Vec<f64>,
    pub instructions: Vec<f64>,
    pub requests: Vec<f64>,
    /// Instructions a second.
    speeds: Vec<f64>,
    solution: Solution,
    /// The time over which debts to the kernel were spread.
    planned_s: f64,
}

impl Stretch {
    /// Lasts `left_s`, or until the phase ends. `executed` is each thread's work in the phase so far.
    pub fn solve(
        program: &Program,
        phase: &Phase,
        demand: &mut Demand,
        executed: &[f64],
        left_s: f64,
        kernel: &mut Kernel,
    ) -> Self {
        let pooled = program.spec.balance == Balance::Dynamic;
        let working = |thread: usize| {
            demand.has_work(thread) && (pooled || executed[thread] < phase.instructions * DONE)
        };
        let working: Vec<bool> = (0..executed.len()).map(working).collect();
        let cpu_shares = schedule(demand, &working, left_s, kernel);
        let members = (0..executed.len()).map(|client| Member {
            client,
            threads: 1.0,
            misses_per_instruction: phase.misses_per_instruction,
        });
        let team = Team::new(program.teamwork(), &kernel.machine, members, &demand.clients);
        let mut solution = kernel.network.solve_routed(
            &kernel.machine,
            demand.routing.clone(),
            &demand.clients,
            team.as_slice(),
            left_s * 1e9,
        );
        if let Some(pause_us) = program.spec.barrier_pause_us {
            let barriers_per_miss =
                program.teamwork().barriers_per_instruction / phase.misses_per_instruction;
            solution.pause(1e3 * pause_us * barriers_per_miss);
        }
        let speeds: Vec<f64> =
            solution.rates.iter().map(|rate| rate * 1e9 / phase.misses_per_instruction).collect();

        let workers = (0..executed.len()).filter(|&thread| working[thread]);
        let remaining = |thread: usize| phase.instructions - executed[thread];
        let needed_s = match pooled {
            true => workers.map(remaining).sum::<f64>().max(0.0) / speeds.iter().sum::<f64>(),
            false => workers.map(|thread| remaining(thread) / speeds[thread]).fold(0.0, f64::max),
        };
        let ends_phase = needed_s <= left_s;
        let span_s = if ends_phase { needed_s } else { left_s };
        let allowed = |thread: usize| if pooled { f64::MAX } else { remaining(thread).max(0.0) };
        let instructions: Vec<f64> =
            speeds.iter().enumerate().map(|(thread, speed)| (speed * span_s).min(allowed(thread))).collect();
        let requests = instructions.iter().map(|count| count * phase.misses_per_instruction).collect();
        Self { span_s, ends_phase, cpu_shares, instructions, requests, speeds, solution, planned_s: left_s }
    }

    pub fn record(&self, demand: &Demand, kernel: &mut Kernel, frame: &mut Frame, detail: &mut Detail) {
        let machine = kernel.machine.clone();
        frame.add_requests(&machine, &self.solution, &self.requests, detail);
        frame.traffic.add_load(&machine, &self.solution, &self.requests, self.span_s);
        frame.traffic.time_s += self.span_s;
        kernel.network.elapse(&machine, &self.solution, self.span_s * 1e9);
        for (thread, debt_s) in kernel.debts_s.iter_mut().enumerate() {
            let busy_s = ratio(self.instructions[thread], self.speeds[thread]).unwrap_or(self.span_s);
            let cpu_share = self.cpu_shares[thread];
            // A thread with no work pays off its debt in time that nobody misses.
            let paid_s = if cpu_share > 0.0 {
                (*debt_s / self.planned_s).min(cpu_share) * busy_s
            } else {
                self.span_s
            };
            *debt_s = (*debt_s - paid_s).max(0.0);
            detail.threads[thread] = self.account(thread, demand, busy_s, machine.spec.clock_ghz, frame);
        }
    }

    fn account(
        &self,
        thread: usize,
        demand: &Demand,
        busy_s: f64,
        clock_ghz: f64,
        frame: &mut Frame,
    ) -> ThreadView {
        let (client, requests) = (&demand.clients[thread], self.requests[thread]);
        let cpu_s = self.cpu_shares[thread] * busy_s;
        let kernel_s = cpu_s - client.active * busy_s;
        let walking_s = requests * demand.page_walk_ns[thread] / 1e9;
        let computing_s = requests * client.compute_ns / 1e9 - walking_s;
        let cycles = cpu_s * clock_ghz * 1e9;
        frame.instructions += self.instructions[thread];
        frame.cycles += cycles;
        frame.time.computing += computing_s;
        frame.time.page_walks += walking_s;
        frame.time.kernel += kernel_s;
        frame.time.idle +=
            self.span_s - cpu_s + (1.0 - self.solution.undisturbed[thread]) * client.active * busy_s;
        ThreadView {
            computing_pct: ratio(100.0 * computing_s, self.span_s),
            kernel_pct: ratio(100.0 * kernel_s, self.span_s),
            ipc: ratio(self.instructions[thread], cycles),
            latency_ns: (requests > 0.0).then(|| self.solution.latency_ns[thread]),
            local_pct: (requests > 0.0).then(|| 100.0 * demand.local_shares[thread]),
            requests_per_s: ratio(requests, self.span_s).unwrap_or(0.0),
            ..ThreadView::default()
        }
    }
}

/// Returns each thread's share of a CPU, and leaves its client active for what the kernel spares of it.
fn schedule(demand: &mut Demand, working: &[bool], left_s: f64, kernel: &mut Kernel) -> Vec<f64> {
    kernel.charge_shootdowns();
    let machine = &kernel.machine;
    let mut crowds = vec![0.0; machine.nodes.len()];
    demand
        .clients
        .iter()
        .zip(working)
        .filter(|(_, working)| **working)
        .for_each(|(client, _)| crowds[client.node] += 1.0);
    // A daemon finds an idle CPU if there is one, and otherwise takes its time from the threads.
    let (crowd, daemon_s) = (crowds.iter().sum::<f64>(), std::mem::take(&mut kernel.daemon_s));
    let daemon_each_s = if crowd >= machine.cpu_count() as f64 { daemon_s / crowd } else { 0.0 };
    let sample_cycles = machine.spec.kernel.sample_us * 1e3 * machine.spec.clock_ghz;
    let sampling =
        kernel.sample_period_cycles.map_or(0.0, |period| (sample_cycles / period).min(MAX_SAMPLING_SHARE));
    let shares = demand.clients.iter_mut().zip(&mut kernel.debts_s).zip(working).map(
        |((client, debt_s), &working)| {
            let share = if working {
                (machine.nodes[client.node].cpus.len() as f64 / crowds[client.node]).min(1.0)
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
