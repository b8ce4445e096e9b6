//! What a trace measured between each pair of nodes while it was busy.

use crate::node_resolver::NodeResolver;
use crate::spec::TraceSpec;
use numalab_base::{Basis, ratio};
use numalab_model::machine::Machine;
use numalab_model::trace::Op;
use numalab_model::traffic::stations::Loads;
use numalab_model::traffic::{Client, Routing};
use numalab_model::workload::recording::{Recording, reaches_memory};

const MOST_SAMPLES: usize = 200_000;
/// Windows are as short as chance allows: one that mixed a burst with a lull would understate the burst's load.
const SAMPLES_PER_WINDOW: usize = 1000;
const FEWEST_WINDOWS: usize = 20;
/// A window with this share of the highest load counts as busy. A mean over all would hide the queues.
const BUSY_SHARE: f64 = 0.7;
const SAMPLES_PER_PAIR: usize = 30;

#[derive(Clone, Copy)]
pub struct Latency {
    pub mean_ns: f64,
    /// The fifth percentile: requests that met no queue.
    pub floor_ns: f64,
}

pub struct Observed {
    /// By asking node and home.
    pub latencies: Vec<Option<Latency>>,
    /// Per station, in GB/s.
    pub loads: Vec<f64>,
    /// By Little's law: how many requests were under way at a time.
    pub in_flight: f64,
}

pub fn observe(machine: &Machine, recording: &Recording, spec: &TraceSpec) -> Observed {
    let (all, count) = (&recording.trace.samples, machine.nodes.len());
    let stride = all.len().div_ceil(MOST_SAMPLES) | 1;
    let samples = all.iter().step_by(stride).filter(|sample| reaches_memory(sample));
    let windows = FEWEST_WINDOWS.max(samples.clone().count() / SAMPLES_PER_WINDOW);
    let window_ns = (recording.duration_s() * 1e9 + 1.0) / windows as f64;
    let window = |time_ns: u64| ((time_ns as f64 / window_ns) as usize).min(windows - 1);
    let mut by_window = vec![0.0; windows];
    samples.clone().for_each(|sample| by_window[window(sample.time_ns)] += f64::from(sample.weight));
    let busy_from = BUSY_SHARE * by_window.iter().copied().fold(0.0, f64::max);
    let busy_ns = window_ns * by_window.iter().filter(|&&load| load >= busy_from).count() as f64;

    let mut resolver = NodeResolver::new(machine, recording);
    let (mut cycles, mut rates) = (vec![Vec::new(); count * count], vec![0.0; count * count]);
    let mut writes = 0.0;
    for sample in samples.filter(|sample| by_window[window(sample.time_ns)] >= busy_from) {
        let from = resolver.follow(sample, spec.threads);
        let Some(evidence) = resolver.evidence(sample, spec.threads, machine) else { continue };
        let pair = from * count + evidence.node;
        let rate = f64::from(sample.weight) * spec.scale * stride as f64 / busy_ns;
        rates[pair] += rate;
        writes += if sample.op == Op::Write { rate } else { 0.0 };
        if evidence.basis != Basis::Unknown && sample.source.is_memory() && sample.latency_cycles > 0 {
            cycles[pair].push(sample.latency_cycles);
        }
    }
    let write_share = ratio(writes, rates.iter().sum()).unwrap_or(0.0);
    let client = |(node, homes): (usize, &[f64])| Client {
        node,
        compute_ns: 0.0,
        outstanding: 1.0,
        active: 1.0,
        write_share,
        homes: homes.iter().copied().collect(),
    };
    let clients: Vec<Client> = rates.chunks(count).enumerate().map(client).collect();
    let latency = |mut cycles: Vec<u16>| {
        let (length, ghz) = (cycles.len(), machine.spec.clock_ghz);
        (length >= SAMPLES_PER_PAIR).then(|| Latency {
            mean_ns: cycles.iter().copied().map(f64::from).sum::<f64>() / length as f64 / ghz,
            floor_ns: f64::from(*cycles.select_nth_unstable(length / 20).1) / ghz,
        })
    };
    let latencies: Vec<Option<Latency>> = cycles.into_iter().map(latency).collect();
    Observed {
        in_flight: latencies
            .iter()
            .zip(&rates)
            .filter_map(|(latency, rate)| Some((*latency)?.mean_ns * rate))
            .sum(),
        latencies,
        loads: Loads::new(machine, &Routing::new(machine, &clients), &vec![1.0; count])
            .as_reads(machine, 1.0),
    }
}
