//! Turns an epoch's samples into clients of the traffic model, and counts what they waited.

use super::Replayed;
use super::demands::{Demands, Stream};
use crate::fidelity::Fidelity;
use crate::frame::{Detail, Frame};
use crate::kernel::Kernel;
use numalab_base::ratio;
use numalab_model::machine::{Machine, Node};
use numalab_model::trace::Sample;
use numalab_model::traffic::network::Network;
use numalab_model::traffic::{Client, Homes, Routing};
use rustc_hash::FxHashSet;
use std::collections::BTreeSet;
use std::rc::Rc;

/// How the recorded threads fared in an epoch.
pub(super) struct Pace {
    /// By recorded node: the cycles that memory took, and the samples that say so.
    measured: Vec<(f64, f64)>,
    /// By node: the recorded CPUs of the threads that the policy has brought there.
    displaced: Vec<FxHashSet<u16>>,
}

impl Pace {
    pub fn new(machine: &Machine) -> Self {
        let count = machine.nodes.len();
        Self { measured: vec![(0.0, 0.0); count], displaced: vec![FxHashSet::default(); count] }
    }

    /// The trace shows the thread on node `shown`, and the replay has it on `node`.
    #[inline]
    pub fn note(&mut self, sample: &Sample, shown: usize, node: usize) {
        if sample.source.is_memory() && sample.latency_cycles > 0 {
            self.measured[shown].0 += f64::from(sample.latency_cycles);
            self.measured[shown].1 += 1.0;
        }
        if shown != node {
            // Without CPU numbers, each thread is taken to have had a CPU of its own.
            self.displaced[node].insert(sample.cpu.unwrap_or(sample.thread as u16));
        }
    }
}

impl Replayed {
    pub(super) fn settle(
        &mut self,
        demands: &Demands,
        pace: &Pace,
        kernel: &mut Kernel,
        span_s: f64,
        frame: &mut Frame,
        detail: &mut Detail,
    ) {
        let (machine, fidelity) = (kernel.machine.clone(), Fidelity::new(&self.recording, &self.spec));
        let (cpu_shares, running) =
            (self.cpu_shares(&machine, demands, pace), self.running_shares(&machine, demands));
        let (streams, homes): (Vec<Stream>, Vec<Homes>) = demands.streams().unzip();
        let scale = self.recording.scored_scale();
        let requests = Vec::from_iter(
            streams.iter().map(|stream| if stream.is_scored { scale * stream.weight } else { 0.0 }),
        );
        let client = |(stream, homes): (&Stream, Homes)| Client {
            node: stream.node,
            compute_ns: 0.0,
            outstanding: 1.0,
            active: running[stream.node] * cpu_shares[stream.node] * stream.weight / stream.thread_weight,
            write_share: stream.writes / stream.weight,
            homes,
        };
        let mut clients = Vec::from_iter(streams.iter().zip(homes).map(client));
        let routing = Rc::new(Routing::new(&machine, &clients));
        frame.traffic.time_s += span_s;
        kernel.charge_shootdowns();
        frame.time.kernel +=
            kernel.debts_s.iter_mut().map(std::mem::take).sum::<f64>() + std::mem::take(&mut kernel.daemon_s);
        frame.time.crowding +=
            demands.askers().map(|(_, node)| span_s * (1.0 / cpu_shares[node] - 1.0)).sum::<f64>();
        let mut latencies = Vec::new();
        if self.recording.is_faults() {
            frame.traffic.count(&machine, &routing, &requests, &mut detail.matrix);
        } else {
            let recorded = Vec::from_iter(
                streams.iter().map(|stream| self.as_recorded(&machine, stream, pace, fidelity)),
            );
            let mut solve = |network: &mut Network, load: f64| {
                for ((client, stream), recorded) in clients.iter_mut().zip(&streams).zip(&recorded) {
                    recorded.set_pace(client, load * stream.thread_weight / (span_s * 1e9));
                }
                network.solve_routed(&machine, routing.clone(), &clients, &[], span_s * 1e9)
            };
            let solution = solve(&mut kernel.network, 1.0);
            let carried: Vec<f64> = solution.rates.iter().map(|rate| rate * span_s * 1e9).collect();
            frame.add_requests(&machine, &solution, &requests, detail);
            frame.traffic.add_load(&machine, &solution, &carried, span_s);
            kernel.network.elapse(&machine, &solution, span_s * 1e9);
            let mean = |latencies: &[f64]| {
                latencies.iter().zip(&requests).map(|(ns, count)| ns * count).sum::<f64>()
            };
            let [low, high] = [0, 1].map(|end| {
                mean(&solve(&mut self.range_networks[end], fidelity.load_range()[end]).latency_ns)
            });
            frame.latency_range_ns =
                [low.min(mean(&solution.latency_ns)), high.max(mean(&solution.latency_ns))];
            latencies = solution.latency_ns;
        }
        let local_shares = routing.local_shares();
        for (index, stream) in streams.iter().enumerate().filter(|(_, stream)| stream.is_scored) {
            let view = &mut detail.threads[stream.thread];
            (view.latency_ns, view.local_pct) =
                (latencies.get(index).copied(), Some(100.0 * local_shares[index]));
            view.requests_per_s += requests[index] / span_s;
        }
    }

    /// By node: the share of its threads that run at once. On another machine, a program may have more threads than CPUs.
    fn running_shares(&self, machine: &Machine, demands: &Demands) -> Vec<f64> {
        let (trace, mut seats) = (&self.recording.trace, vec![BTreeSet::new(); machine.nodes.len()]);
        for (thread, node) in demands.askers().filter(|_| trace.is_elsewhere) {
            seats[node].insert(trace.threads[thread].seat.ok_or(thread));
        }
        let share = |(node, seats): (&Node, BTreeSet<_>)| {
            (node.cpus.len().max(1) as f64 / seats.len() as f64).min(1.0)
        };
        machine.nodes.iter().zip(seats).map(share).collect()
    }

    /// By node: the share of a CPU that each thread gets, against what it had when it was recorded.
    fn cpu_shares(&self, machine: &Machine, demands: &Demands, pace: &Pace) -> Vec<f64> {
        let (mut natives, mut guests) = (vec![0; machine.nodes.len()], vec![0; machine.nodes.len()]);
        for (thread, node) in demands.askers() {
            let crowd =
                if self.resolver.shown_nodes[thread] == Some(node) { &mut natives } else { &mut guests };
            crowd[node] += 1;
        }
        let share = |node: usize| {
            let cpus = machine.nodes[node].cpus.len().max(1);
            let wanted = natives[node].min(cpus) + guests[node].min(pace.displaced[node].len());
            cpus as f64 / wanted.max(cpus) as f64
        };
        (0..machine.nodes.len()).map(share).collect()
    }

    fn as_recorded(&self, machine: &Machine, stream: &Stream, pace: &Pace, fidelity: Fidelity) -> AsRecorded {
        let (cycles, samples) =
            pace.measured[self.resolver.shown_nodes[stream.thread].unwrap_or(stream.node)];
        let measured_ns = ratio(cycles / machine.spec.clock_ghz, samples).filter(|_| fidelity.anchored);
        let idle_ns = machine.idle_ns(stream.node, machine.nearest_memory(stream.node));
        AsRecorded {
            latency_ns: measured_ns.unwrap_or(idle_ns),
            // A timer's estimate is a rate that the thread did reach, however many requests that takes at once.
            reached_its_rate: measured_ns.is_some() || fidelity.load_uncertainty.is_some(),
            usual_outstanding: self.spec.outstanding_misses,
        }
    }
}

/// How a thread fared while it was recorded.
struct AsRecorded {
    /// As measured, or else that of idle local memory.
    latency_ns: f64,
    reached_its_rate: bool,
    usual_outstanding: f64,
}

impl AsRecorded {
    /// Lets the client make `rate` requests a nanosecond at the recorded latency.
    fn set_pace(&self, client: &mut Client, rate: f64) {
        // By Little's law, it had at least so many requests in flight.
        let least = if self.reached_its_rate { rate * self.latency_ns } else { 0.0 };
        client.outstanding = self.usual_outstanding.max(least);
        client.compute_ns = (1.0 / rate - self.latency_ns / client.outstanding).max(0.0);
    }
}
