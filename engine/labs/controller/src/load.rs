//! Latency against load: requests that arrive at random times, at a rate that no wait slows down.

use crate::cores::List;
use crate::metrics;
use crate::plan::{Plan, Work};
use crate::programs::{self, Program, Requests};
use crate::request::{Clock, LINE_BYTES, NEVER, Request};
use crate::spec::{CoreSpec, ProgramKind, ProgramSpec};
use crate::system::System;
use crate::views::Study;
use numalab_base::{Progress, Random, Result, Task, ratio};
use numalab_lab::scenario::typed;
use numalab_lab::study::{Curve, Figures, in_turn};
use numalab_model::machine::Machine;
use numalab_model::traffic::curve;
use serde_json::json;
use std::rc::Rc;

/// For each point. They last for a few refreshes.
const REQUESTS: usize = 6000;
/// Shares of the highest bandwidth that the channel sustains.
const LOADS: [f64; 12] = [0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.87, 0.93, 0.97];

/// The first requests of the programs, in the order in which they would ask if none had to wait.
pub fn mix(programs: &[Program], seed: u64) -> Vec<Request> {
    let mut all = Vec::from_iter(programs.iter().enumerate().map(|(source, program)| {
        let mut requests = Requests::new(program, source, seed);
        (requests.draw(), requests)
    }));
    let next = || {
        let (request, requests) = all.iter_mut().min_by_key(|(request, _)| request.instruction)?;
        Some(std::mem::replace(request, requests.draw()))
    };
    std::iter::from_fn(next).take(REQUESTS).collect()
}

/// Offers the requests to the controller alone, so many clocks apart on average. Gives GB/s, and the mean
/// time from a read's arrival to the end of its data, which includes any wait for room in the queue.
fn offer(hardware: &System, requests: &[Request], spacing: f64, seed: u64) -> (f64, Option<f64>) {
    let (mut random, mut time) = (Random::new(seed, "arrivals"), 0.0);
    // Nothing runs these requests' instructions, so that field can carry their arrival to the controller.
    let timed = requests.iter().map(|&request| {
        time += random.exponential(spacing);
        (time as Clock, Request { instruction: time as Clock, ..request })
    });
    let mut system = hardware.offering(List::Timed(timed.collect()));
    (system.cache, system.rings) = (None, None);
    let mut outside = 0;
    system.run_until(NEVER, |issued| {
        let read = issued.queued.filter(|queued| issued.command.moves_data() && !queued.request.is_write);
        outside += read.map_or(0, |read| read.arrived - read.request.instruction);
    });
    system.tally.read_clocks += outside;
    let ns = system.channel().timing.ns(system.now as f64);
    ((requests.len() as u64 * LINE_BYTES) as f64 / ns, metrics::latency_ns(&system))
}

/// The clocks per request, when the controller always has more.
pub fn least_spacing(hardware: &System, requests: &[Request]) -> f64 {
    hardware.channel().timing.clocks(LINE_BYTES as f64 / offer(hardware, requests, 0.0, 0).0)
}

/// The placement lab's latency at the loads of `ours`, for a node with the same idle latency and highest bandwidth.
fn assumed(ours: &[(f64, f64)]) -> Option<Vec<(f64, f64)>> {
    let &(lightest, idle_ns) = ours.first()?;
    let memory = json!({ "latency_ns": idle_ns, "bandwidth_gbps": lightest / LOADS[0] });
    let spec = json!({ "nodes": [{ "id": 0, "cpus": "0", "memory_gib": 1 }], "memory": memory });
    let points = curve::loaded_latency(&Machine::new(typed(spec).ok()?).ok()?);
    let between = |&(gbps, _): &(f64, f64)| {
        let pair = points.windows(2).find(|pair| pair[1].bandwidth_mbps >= 1e3 * gbps)?;
        let share =
            ratio(1e3 * gbps - pair[0].bandwidth_mbps, pair[1].bandwidth_mbps - pair[0].bandwidth_mbps)?;
        Some((gbps, pair[0].latency_ns + share * (pair[1].latency_ns - pair[0].latency_ns)))
    };
    Some(ours.iter().filter_map(between).collect())
}

pub fn study(plan: &Rc<Plan>) -> Result<Task<Study>> {
    let random = [ProgramSpec { kind: ProgramKind::Random, ..ProgramSpec::default() }];
    let mut loads =
        vec![("random", "Random reads", mix(&programs::resolve(&random, &CoreSpec::default())?, plan.seed))];
    let own = match &plan.work {
        Work::Programs { programs, .. } => mix(programs, plan.seed),
        Work::List(list) => (0..REQUESTS).map_while(|index| Some(list.get(index)?.1)).collect(),
    };
    // A short list has no steady state, and one without reads no latency.
    if own.len() == REQUESTS && own.iter().any(|request| !request.is_write) {
        loads.insert(0, ("own", "This workload", own));
    }
    let names = Vec::from_iter(loads.iter().map(|&(id, label, _)| (id, label)));
    let (plan, per_curve, mut spacing) = (plan.clone(), LOADS.len(), 0.0);
    let point = move |index: usize| -> Result<Task<Figures>> {
        let (requests, load) = (&loads[index / per_curve].2, LOADS[index % per_curve]);
        if load == LOADS[0] {
            spacing = least_spacing(&plan.hardware, requests);
        }
        let peak = LINE_BYTES as f64 / plan.hardware.channel().timing.ns(spacing);
        let latency = offer(&plan.hardware, requests, spacing / load, plan.seed).1;
        Ok(Box::new(move || Ok(Progress::Done(vec![Some(load * peak), latency]))))
    };
    Ok(in_turn(names.len() * per_curve, point, move |points| {
        let curve = |(&(id, label), points): (&(&str, &str), &[Figures])| Curve {
            id: id.into(),
            label: label.into(),
            points: points.iter().filter_map(|point| point[0].zip(point[1])).collect(),
        };
        let mut curves = Vec::from_iter(names.iter().zip(points.chunks(per_curve)).map(curve));
        let points = assumed(&curves[0].points);
        curves.extend(points.map(|points| Curve {
            id: "assumed".into(),
            label: "Placement lab".into(),
            points,
        }));
        let method = format!(
            "Each point sends 6,000 requests straight to the controller, at random times. The placement lab's queueing formula is given the idle latency and the highest bandwidth of “{}”.",
            names[0].1
        );
        Study::LoadedLatency { method, curves }
    }))
}
